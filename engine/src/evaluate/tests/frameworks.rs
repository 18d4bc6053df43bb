//! Each test framework, in the baseline and on variants.

use itertools::Itertools;

use super::jars::*;
use super::*;
use crate::measure::{self, Basis, Timer};
use crate::project::Module;
use crate::testing::JUNIT_4;

const SUM: &str = "p.Calc.sum(int)";

const JUPITER_TEST: &str = r#"package p;
import static org.junit.jupiter.api.Assertions.*;
import java.util.stream.*;
import org.junit.jupiter.api.*; import org.junit.jupiter.params.*; import org.junit.jupiter.params.provider.*;
class CalcTest {
    @Test void version() throws Exception {
        assertEquals(System.getProperty("platform"), Class.forName("org.junit.platform.launcher.Launcher")
            .getPackage().getImplementationVersion());
        assertEquals("main", Thread.currentThread().getName());
    }
    static Stream<Arguments> rows() { return Stream.of(1, 2).map(n -> Arguments.of(n, new Object())); }
    @ParameterizedTest(name = "{1} (a@b, c)") @MethodSource("rows") void sums(int n, Object noise) {
        assertEquals(n * (n + 1) / 2, Calc.sum(n));
    }
    @TestFactory DynamicNode made() {
        return DynamicTest.dynamicTest("x", java.net.URI.create("classpath:/x"), () -> assertEquals(6, Calc.sum(3)));
    }
    @Nested class Inner { @Test void nested() { assertEquals(10, Calc.sum(4)); } }
    static class Apart { @Test void nested() { assertEquals(15, Calc.sum(5)); } }
    @Disabled @Nested class Off { @Test void never() { fail(); } }
}"#;

/// With no launcher and no engine, and set to run in parallel.
fn on_platform(versions: [&str; 2], more: &[&str], other_test: &str) -> Fixture {
    let declared = jupiter(versions);
    let libraries = [&declared.each_ref().map(String::as_str), FOR_ANY_PLATFORM, more].concat();
    let parallel = "junit.jupiter.execution.parallel.enabled=true\n\
                    junit.jupiter.execution.parallel.mode.default=concurrent";
    let files = [
        ("src/main/java/p/Calc.java", CALC),
        ("src/test/java/p/CalcTest.java", JUPITER_TEST),
        ("src/test/java/p/OtherTest.java", other_test),
        ("resources/junit-platform.properties", parallel),
    ];
    fixture_with(&files, &libraries, |module| {
        module.test.classpath.push(module.test_run.working_directory.join("resources"));
        module.test_run.properties.insert("platform".into(), versions[1].into());
    })
}

/// `others` are the covering tests of the other class, and the last of them alone sums to 7.
fn check_platform(fixture: &Fixture, others: &[&str]) {
    let baseline = baseline(fixture);
    assert!(baseline.set_aside().is_empty(), "{:?}", baseline.set_aside());
    assert!(baseline.passing().any(|result| result.test.method == "version"));
    let own =
        ["$Apart.nested", "$Inner.nested", ".made[1]", ".sums[1]", ".sums[2]"].map(|it| format!("p.CalcTest{it}"));
    let expected = own.iter().map(String::as_str).chain(others.iter().copied()).collect_vec();
    assert_eq!(names(&baseline.covering(&fixture.target(SUM))), expected);
    let codes = [0, 2, 3, 4, 5, 7].map(|n| format!("if (n == {n}) n++;"));
    let failures = first_failures(fixture, &baseline, SUM, codes.each_ref().map(String::as_str));
    assert_eq!(failing_names(&failures), ["", &own[4], &own[2], &own[1], &own[0], others.last().unwrap_or(&"")]);
}

#[test]
fn junit_5_8_runs_with_its_own_launcher() {
    check_platform(&on_platform(PLATFORMS[0], &[], ""), &[]);
}

#[test]
fn junit_5_12_runs_older_tests_through_its_vintage_engine() {
    let old = r#"package p;
        import org.junit.*; import org.junit.runner.*; import org.junit.runners.*;
        @RunWith(Parameterized.class) public class OtherTest {
            @Parameterized.Parameters(name = "{1}") public static Object[][] data() {
                return new Object[][] {{6, System.nanoTime()}, {7, System.nanoTime()}};
            }
            @Parameterized.Parameter(0) public int n;
            @Parameterized.Parameter(1) public long noise;
            @Test public void sums() { Assert.assertEquals(n * (n + 1) / 2, Calc.sum(n)); }
        }"#;
    let libraries = [JUNIT_4, VINTAGE].concat();
    check_platform(&on_platform(PLATFORMS[1], &libraries, old), &["p.OtherTest.sums", "p.OtherTest.sums[2]"]);
}

#[test]
fn junit_6_runs_parameterized_classes() {
    let test = r#"package p;
        import org.junit.jupiter.api.*; import org.junit.jupiter.params.*; import org.junit.jupiter.params.provider.*;
        @ParameterizedClass @ValueSource(ints = {6, 7}) class OtherTest {
            @Parameter int n;
            @Test void sums() { Assertions.assertEquals(n * (n + 1) / 2, Calc.sum(n)); }
            @Test void other() { }
        }"#;
    let fixture = on_platform(PLATFORMS[2], &[], test);
    check_platform(&fixture, &["p.OtherTest.sums[1]", "p.OtherTest.sums[2]"]);
}

#[test]
fn junit_3_needs_no_later_junit() {
    let test = r#"package p;
        public class CalcTest extends junit.framework.TestCase {
            public void testSums() { assertEquals(6, Calc.sum(3)); }
            public void testVersion() { assertEquals("3.8.1", junit.runner.Version.id()); }
        }"#;
    let files = [("src/main/java/p/Calc.java", CALC), ("src/test/java/p/CalcTest.java", test)];
    let fixture = fixture_with(&files, JUNIT_3, |_| ());
    let baseline = baseline(&fixture);
    assert_eq!(baseline.passing().count(), 2);
    assert_eq!(failing_names(&first_failures(&fixture, &baseline, SUM, ["", "n++;"])), ["", "p.CalcTest.testSums"]);
}

#[test]
fn testng_runs_a_class_within_its_suite_file() {
    let suite = r#"<!DOCTYPE suite SYSTEM "https://testng.org/testng-1.0.dtd">
        <suite name="all" parallel="methods" thread-count="4">
          <test name="two">
            <parameter name="n" value="2"/>
            <groups><run><exclude name="slow"/></run></groups>
            <packages><package name="p"/></packages>
          </test>
          <test name="three">
            <parameter name="n" value="3"/>
            <classes><class name="p.CalcTest"><methods><include name="given"/></methods></class></classes>
          </test>
        </suite>"#;
    let test = r#"package p;
        import static org.testng.Assert.*; import org.testng.annotations.*;
        public class CalcTest {
            int steps;
            @Parameters("n") @Test public void given(int n) { assertTrue(SetUp.ready); assertEquals(Calc.sum(n), n * (n + 1) / 2); }
            @DataProvider(parallel = true) Object[][] rows() { return new Object[][] {{4, 10}, {5, 15}}; }
            @Test(dataProvider = "rows") public void provided(int n, int sum) { assertEquals(Calc.sum(n), sum); }
            @Test(priority = 1) public void z() { steps = 6; }
            @Test(priority = 2) public void a() { assertEquals(steps, 6); }
            @Test(dependsOnMethods = "z") public void after() { assertEquals(Calc.sum(steps), 21); }
            @Test(dependsOnGroups = "first") public void late() { assertEquals(Calc.sum(SetUp.seven), 28); }
            @Test(groups = "slow") public void slow() { fail(); }
        }"#;
    let set_up = r#"package p;
        import org.testng.annotations.*;
        public class SetUp {
            static boolean ready; static int seven;
            @BeforeSuite public void prepare() { ready = true; }
            @Test(groups = "first") public void first() { seven = 7; }
        }"#;
    let unlisted =
        "package q; public class OtherTest { @org.testng.annotations.Test public void no() { assert false; } }";
    let files = [
        ("src/main/java/p/Calc.java", CALC),
        ("src/test/java/p/CalcTest.java", test),
        ("src/test/java/p/SetUp.java", set_up),
        ("src/test/java/q/OtherTest.java", unlisted),
        ("testng.xml", suite),
    ];
    let with_suite = |it: &mut Module| it.test_run.suites = vec![it.test_run.working_directory.join("testng.xml")];
    let fixture = fixture_with(&files, TESTNG_7, with_suite);
    let baseline = baseline(&fixture);
    assert!(baseline.set_aside().is_empty(), "{:?}", baseline.set_aside());
    assert_eq!(baseline.passing().count(), 9);
    let codes = [0, 3, 5, 6, 7].map(|n| format!("if (n == {n}) n++;"));
    let failures = first_failures(&fixture, &baseline, SUM, codes.each_ref().map(String::as_str));
    let expected = ["", "p.CalcTest.given[2]", "p.CalcTest.provided[2]", "p.CalcTest.after", "p.CalcTest.late"];
    assert_eq!(failing_names(&failures), expected);
    let failure = failures[1].as_ref().unwrap();
    assert_eq!((failure.expected.as_deref(), failure.actual.as_deref()), (Some("6"), Some("10")));
}

#[test]
fn testng_6_and_junit_4_share_a_module_and_its_groups() {
    let main = "package p; public class Calc {
        public static int sum(int n) { return n * (n + 1) / 2; }
        public static int length(Thread thread) { return thread.getName().replaceAll(\"x+\", \"\").length(); } }";
    let testng = r#"package p;
        import static org.testng.Assert.*; import org.testng.annotations.*;
        public class MadeTest {
            final int n;
            @DataProvider static Object[][] rows() { return new Object[][] {{2}, {2}}; }
            @Factory(dataProvider = "rows") public MadeTest(int n) { this.n = n; }
            @Test(groups = "Fast") public void sums() { assertEquals(Calc.sum(n), 3); }
            @Test(groups = "Fast") public void names() { assertTrue(Calc.length(Thread.currentThread()) > 0); }
            @Test(groups = {"Fast", "Db"}) public void stored() { fail(); }
            @Test public void ungrouped() { fail(); }
        }"#;
    let junit = r#"package p;
        import static org.junit.Assert.*; import org.junit.*; import org.junit.experimental.categories.*;
        interface Fast { } interface Db { } interface Instant extends Fast { }
        @Category(Instant.class) public class OldTest {
            @Test public void sums() { assertEquals(6, Calc.sum(3)); }
            @Category(Db.class) @Test public void stored() { fail(); }
        }"#;
    let files = [
        ("src/main/java/p/Calc.java", main),
        ("src/test/java/p/MadeTest.java", testng),
        ("src/test/java/p/OldTest.java", junit),
    ];
    let libraries = [JUNIT_4, TESTNG_6].concat();
    let fixture = fixture_with(&files, &libraries, |it| it.test_run.groups = vec!["Fast AND NOT (Db || N.*)".into()]);
    let baseline = baseline(&fixture);
    assert!(baseline.set_aside().is_empty(), "{:?}", baseline.set_aside());
    assert_eq!(
        names(&baseline.covering(&fixture.target(SUM))),
        ["p.MadeTest.sums", "p.MadeTest.sums[2]", "p.OldTest.sums"]
    );
    let failures = first_failures(&fixture, &baseline, SUM, ["", "if (n == 2) n++;", "if (n == 3) n++;"]);
    assert_eq!(failing_names(&failures), ["", "p.MadeTest.sums", "p.OldTest.sums"]);

    // A thread cannot be recorded, so the method is timed through its tests.
    let target = fixture.target("p.Calc.length");
    let recording = measure::record(&fixture.workspace, &target, &baseline.covering(&target)).unwrap();
    assert!(matches!(recording.basis, Basis::Tests { .. }), "{:?}", recording.basis);
    let classes = fixture.workspace.compile(&opening_with(&target, "")).unwrap().unwrap();
    assert!(Timer::new(&fixture.workspace).cost(&recording, &classes).unwrap().is_some());
}

#[test]
fn a_forced_framework_overrides_the_class_path() {
    let test = "package p; public class CalcTest {
        @org.junit.Test public void old() { } @org.junit.jupiter.api.Test void recent() { assert false; } }";
    let forcing = |module: &mut Module| module.test_run.framework = Some("junit4".into());
    let fixture = fixture_with(&[("src/test/java/p/CalcTest.java", test)], &[JUNIT_4, JUNIT_5].concat(), forcing);
    let baseline = baseline(&fixture);
    assert_eq!(baseline.passing().map(|result| &*result.test.method).collect_vec(), ["old"]);
    assert!(baseline.set_aside().is_empty());
}
