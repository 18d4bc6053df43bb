mod as_built;
mod delivery;
mod frameworks;
mod isolation;
mod jars;
mod libraries;

use std::fs;
use std::time::Duration;

use super::*;
use crate::edit::{Splice, Variant};
use crate::testing::{Fixture, JUNIT_5, TestHost};

const CALC: &str = "package p;
public class Calc {
    static int calls;
    private static int twice(int x) { return 2 * x; }
    public static int sum(int n) { calls++; int sum = 0; for (int i = 1; i <= n; i++) { sum += i; } return sum; }
    public static String sum(String text) { return text; }
}";

const CALC_TEST: &str = r#"package p;
import static org.junit.Assert.*;
import java.nio.file.*;
import org.junit.*;
public class CalcTest {
    @Test public void sums() {
        assertEquals(6, Calc.sum(3));
        assertEquals(1, Calc.calls);
        assertNull(System.getProperty("left"));
        assertFalse(Files.exists(Paths.get("left")));
        assertTrue(Files.exists(Paths.get("data.txt")));
    }
    @Test public void other() { assertEquals("a", Calc.sum("a")); }
    @Test public void broken() { assertEquals("abc", "abd"); }
    @Test public void launches() throws Exception { new ProcessBuilder(System.getProperty("java.home") + "/bin/jar", "--version").start().waitFor(); }
    @Ignore @Test public void ignored() { }
}"#;

fn calc() -> Fixture {
    Fixture::new(&[("src/main/java/p/Calc.java", CALC), ("src/test/java/p/CalcTest.java", CALC_TEST), ("data.txt", "")])
}

fn baseline(fixture: &Fixture) -> Baseline {
    Baseline::take(&fixture.workspace, &Scope::default(), &Settings::default(), &TestHost::default()).unwrap()
}

fn reason<'b>(baseline: &'b Baseline, test: &str) -> &'b str {
    let aside = baseline.set_aside().iter().find(|aside| aside.test == test);
    &aside.unwrap_or_else(|| panic!("{test} is not among {:?}", baseline.set_aside())).reason
}

/// For each opening of a method, the first of its covering tests that then fails. None may be set aside.
fn first_failures<const N: usize>(
    fixture: &Fixture,
    baseline: &Baseline,
    method: &str,
    codes: [&str; N],
) -> [Option<TestResult>; N] {
    let target = fixture.target(method);
    let mut evaluator = Evaluator::new(&fixture.workspace, Settings { reuse: false, ..Settings::default() });
    let test_set = evaluator.test_set(&target, &baseline.covering(&target)).unwrap();
    assert!(test_set.set_aside().is_empty(), "{:?}", test_set.set_aside());
    codes.map(|code| {
        let outcome = evaluator.evaluate(&test_set, &[opening_with(&target, code)]).unwrap().remove(0);
        assert!(outcome.compiled(), "{outcome:?}");
        outcome.runs[0].iter().find(|result| !result.passed()).cloned()
    })
}

/// An empty name where all passed.
fn failing_names<const N: usize>(failures: &[Option<TestResult>; N]) -> [String; N] {
    failures.each_ref().map(|failure| failure.as_ref().map(|result| result.test.to_string()).unwrap_or_default())
}

fn opening_with(target: &Target, code: &str) -> Variant {
    let start = target.method.body.start + 1;
    Variant::of(&target.file, vec![Splice { range: start..start, text: code.into() }])
}

fn names(tests: &[Test]) -> Vec<String> {
    let mut names: Vec<String> = tests.iter().map(Test::to_string).collect();
    names.sort();
    names
}

#[test]
fn the_baseline_knows_what_passes_and_what_each_test_reaches() {
    let fixture = calc();
    let baseline = baseline(&fixture);
    assert_eq!(names(&baseline.covering(&fixture.target("p.Calc.sum(int)"))), ["p.CalcTest.sums"]);
    assert_eq!(names(&baseline.covering(&fixture.target("p.Calc.sum(String)"))), ["p.CalcTest.other"]);
    assert!(reason(&baseline, "p.CalcTest.broken").contains("ComparisonFailure"));
    assert!(reason(&baseline, "p.CalcTest.launches").contains("starts a process"));
    assert_eq!((baseline.passing().count(), baseline.set_aside().len()), (2, 2));
}

#[test]
fn a_misbehaving_variant_costs_one_outcome() {
    let fixture = calc();
    let target = fixture.target("p.Calc.sum(int)");
    let settings = Settings { timeout: Some(Duration::from_secs(5)), reuse: false, ..Settings::default() };
    let mut evaluator = Evaluator::new(&fixture.workspace, settings);
    let test_set = evaluator.test_set(&target, &baseline(&fixture).covering(&target)).unwrap();
    let outside = fixture.folder.path().join("data.txt");
    let delete_outside = format!("new java.io.File({outside:?}).delete();");
    let cases = [
        ("while (n > 0) { }", Status::TimedOut),
        ("try { while (n > 0) { } } catch (Throwable caught) { }", Status::TimedOut),
        ("if (n > 0) return sum(n);", Status::Failed),
        ("try { System.exit(0); } catch (RuntimeException caught) { }", Status::Crashed),
        (
            "java.util.List<long[]> all = new java.util.ArrayList<>(); while (n > 0) all.add(new long[1 << 22]);",
            Status::Failed,
        ),
        ("while (n > 0) System.out.println(n);", Status::TimedOut),
        ("if (n > 0) new java.util.concurrent.Semaphore(0).acquireUninterruptibly();", Status::TimedOut),
        ("System.setProperty(\"left\", \"\");", Status::Failed),
        ("new java.io.File(\"left\").mkdir(); new java.io.File(\"data.txt\").delete();", Status::Failed),
        (&delete_outside, Status::Failed),
        ("new Thread(() -> { for (;;) System.setProperty(\"left\", \"\"); }).start(); n++;", Status::Failed),
    ];
    for (code, status) in cases {
        let outcomes = evaluator.evaluate(&test_set, &[opening_with(&target, code), Variant::default()]).unwrap();
        assert_eq!(outcomes[0].runs[0][0].status, status, "{code}: {:?}", outcomes[0]);
        assert!(outcomes[1].passed() && outcomes[1].no_op, "after {code}: {:?}", outcomes[1]);
    }
    assert!(fs::exists(outside).unwrap());
}

#[test]
fn one_batch_gives_each_body_its_own_verdict() {
    let fixture = calc();
    let target = fixture.target("p.Calc.sum(int)");
    let mut evaluator = Evaluator::new(&fixture.workspace, Settings::default());
    let test_set = evaluator.test_set(&target, &baseline(&fixture).covering(&target)).unwrap();
    let codes = [
        "n = twice(n) / 2;",
        "missing();",
        "{",
        "return 0;",
        "n++;",
        "int m = n; java.util.function.IntSupplier get = () -> m; n = get.getAsInt();",
        "n = new Object() { int of(int x) { return twice(x); } }.of(n) / 2;",
        ";",
    ];
    let outcomes = evaluator.evaluate(&test_set, &codes.map(|code| opening_with(&target, code))).unwrap();
    let verdicts: Vec<_> = outcomes.iter().map(|outcome| (outcome.compiled(), outcome.passed())).collect();
    let (passes, fails, broken) = ((true, true), (true, false), (false, false));
    assert_eq!(verdicts, [passes, broken, broken, broken, fails, passes, passes, passes]);
    assert_eq!(outcomes.iter().map(|outcome| outcome.no_op).collect::<Vec<_>>(), codes.map(|code| code == ";"));
    assert_eq!(evaluator.stages().compiled_whole, 1);
    let failure = &outcomes[4].runs[0][0];
    assert_eq!((failure.expected.as_deref(), failure.actual.as_deref()), (Some("6"), Some("10")));
    assert!(failure.wall_nanos > 0 && failure.cpu_nanos > 0 && failure.allocated_bytes > 0);

    let classes = fixture.workspace.compile(&opening_with(&target, "n++;")).unwrap().unwrap();
    assert_eq!(evaluator.run_plainly(&classes, test_set.tests(), super::PATIENCE).unwrap()[0].status, Status::Failed);
}

#[test]
fn tests_that_miss_the_method_judge_nothing() {
    let fixture = calc();
    let others = baseline(&fixture).covering(&fixture.target("p.Calc.sum(String)"));
    let mut evaluator = Evaluator::new(&fixture.workspace, Settings::default());
    let test_set = evaluator.test_set(&fixture.target("p.Calc.sum(int)"), &others).unwrap();
    assert!(evaluator.evaluate(&test_set, &[Variant::default()]).unwrap_err().to_string().contains("no passing test"));
}

#[test]
fn junit_4_parameters_are_told_apart_by_position() {
    let test = r#"package p;
        import org.junit.*; import org.junit.runner.*; import org.junit.runners.*;
        @RunWith(Parameterized.class) public class CalcTest {
            @Parameterized.Parameters(name = "{1} (a@b, c)") public static Object[][] data() {
                return new Object[][] {{0, new Object()}, {1, new Object()}, {2, new Object()}};
            }
            @Parameterized.Parameter(0) public int n;
            @Parameterized.Parameter(1) public Object noise;
            @Test public void sums() { Assert.assertEquals(n, Calc.sum(n)); }
        }"#;
    let fixture = Fixture::new(&[("src/main/java/p/Calc.java", CALC), ("src/test/java/p/CalcTest.java", test)]);
    let (target, baseline) = (fixture.target("p.Calc.sum(int)"), baseline(&fixture));
    assert_eq!(baseline.set_aside()[0].test, "p.CalcTest.sums[3]");
    let mut evaluator = Evaluator::new(&fixture.workspace, Settings::default());
    let test_set = evaluator.test_set(&target, &baseline.covering(&target)).unwrap();
    assert_eq!(names(test_set.tests()), ["p.CalcTest.sums", "p.CalcTest.sums[2]"]);
    let outcomes = evaluator.evaluate(&test_set, &[opening_with(&target, "n *= 2;")]).unwrap();
    assert_eq!(outcomes[0].runs[0].iter().map(TestResult::passed).collect::<Vec<_>>(), [true, false]);
}

#[test]
fn junit_5_runs_without_a_launcher_or_engine_on_the_class_path() {
    let test = r#"package p;
        import static org.junit.jupiter.api.Assertions.*;
        import org.junit.jupiter.api.*; import org.junit.jupiter.params.*; import org.junit.jupiter.params.provider.*;
        class CalcTest {
            @ParameterizedTest @ValueSource(ints = {0, 1, 2}) void sums(int n) { assertEquals(n, Calc.sum(n)); }
            @Tag("slow") @Test void tagged() { fail(); }
            @TestFactory DynamicTest[] made() { return new DynamicTest[] {DynamicTest.dynamicTest("x", () -> Calc.sum(1))}; }
            @Nested class Inner { @Test void nested() { Calc.sum(1); } }
        }
        class SetUpTest {
            @BeforeAll static void setUp() { assertEquals(15, Calc.sum(5)); }
            @Test void empty() { }
        }"#;
    let files = [("src/main/java/p/Calc.java", CALC), ("src/test/java/p/CalcTest.java", test)];
    let fixture = Fixture::with(&files, JUNIT_5, |module| module.test_run.excluded_groups = vec!["slow".into()]);
    let (target, baseline) = (fixture.target("p.Calc.sum(int)"), baseline(&fixture));
    assert_eq!(baseline.set_aside().iter().map(|aside| &aside.test).collect::<Vec<_>>(), ["p.CalcTest.sums[3]"]);
    let mut evaluator = Evaluator::new(&fixture.workspace, Settings::default());
    let test_set = evaluator.test_set(&target, &baseline.covering(&target)).unwrap();
    assert_eq!(
        names(test_set.tests()),
        [
            "p.CalcTest$Inner.nested",
            "p.CalcTest.made[1]",
            "p.CalcTest.sums[1]",
            "p.CalcTest.sums[2]",
            "p.SetUpTest.empty"
        ]
    );
    let variants = ["", "if (n == 5) n++;", "if (n == 0) n++;"].map(|code| opening_with(&target, code));
    let outcomes = evaluator.evaluate(&test_set, &variants).unwrap();
    assert!(outcomes[0].passed());
    assert_eq!(outcomes[1].runs[0].last().unwrap().test.to_string(), "p.SetUpTest.empty");
    let failure = outcomes[2].runs[0].last().unwrap();
    assert_eq!((failure.expected.as_deref(), failure.actual.as_deref()), (Some("0"), Some("1")));
}

#[test]
fn a_batch_sees_only_the_classes_of_its_release() {
    let files = [("src/main/java/p/Calc.java", CALC), ("src/test/java/p/CalcTest.java", CALC_TEST), ("data.txt", "")];
    let codes = ["\"\".isEmpty();", "\"\".isBlank();", "var m = n;", "\"\".formatted();", "sun.misc.Unsafe unsafe;"];
    for release in [&["--release", "8"][..], &["--release=11"]] {
        let adjust = |module: &mut crate::project::Module| {
            module.main.compiler_arguments = release.iter().map(ToString::to_string).collect();
        };
        let fixture = Fixture::with(&files, crate::testing::JUNIT_4, adjust);
        let target = fixture.target("p.Calc.sum(int)");
        let mut evaluator = Evaluator::new(&fixture.workspace, Settings::default());
        let test_set = evaluator.test_set(&target, &baseline(&fixture).covering(&target)).unwrap();
        let variants = codes.map(|code| opening_with(&target, code));
        let outcomes = evaluator.evaluate(&test_set, &variants).unwrap();
        for ((code, variant), outcome) in codes.iter().zip(&variants).zip(&outcomes) {
            assert_eq!(outcome.passed(), fixture.workspace.compile(variant).unwrap().is_ok(), "{release:?}: {code}");
        }
        assert!(outcomes[0].passed() && !outcomes[3].compiled());
        assert_eq!(evaluator.stages().compiled_whole, 0);
    }
}

#[test]
fn a_test_that_runs_out_of_memory_does_not_hide_the_rest_of_its_class() {
    let test = r#"package p;
        import org.junit.jupiter.api.*;
        @TestMethodOrder(MethodOrderer.MethodName.class) class CalcTest {
            @Test void a() { }
            @Test void b() { long[] all = new long[1 << 30]; }
            @Test void c() { }
        }"#;
    let files = [("src/main/java/p/Calc.java", CALC), ("src/test/java/p/CalcTest.java", test)];
    let baseline = baseline(&Fixture::with(&files, JUNIT_5, |it| it.test_run.jvm_arguments.push("-Xmx64m".into())));
    assert_eq!(baseline.passing().map(|result| &result.test.method).collect::<Vec<_>>(), ["a", "c"]);
    assert!(baseline.set_aside()[0].reason.contains("-Xmx"));
}

#[test]
fn a_watched_variant_reports_its_own_lines() {
    let fixture = calc();
    let target = fixture.target("p.Calc.sum(int)");
    let mut evaluator = Evaluator::new(&fixture.workspace, Settings::default());
    let test_set = evaluator.test_set(&target, &baseline(&fixture).covering(&target)).unwrap();
    let test_set = test_set.watching(Watch { kind: Watched::Lines, classes: vec!["p.Calc".into()] });
    let variants = [Variant::default(), opening_with(&target, "\n"), opening_with(&target, "\n\n")];
    let outcomes = evaluator.evaluate(&test_set, &variants).unwrap();
    let seen: Vec<_> = outcomes.iter().map(|outcome| outcome.runs[0][0].seen.join(" ")).collect();
    assert_eq!(seen, ["p.Calc:5=0", "p.Calc:6=0", "p.Calc:7=0"]);
}
