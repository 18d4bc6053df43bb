use crate::generate::vet;
use crate::jobs::Job::{EvoSuite, GenerateTests, Improve};
use crate::project::Module;
use crate::testing::{Fixture, JUNIT_4, JUNIT_5, TestHost, Trial};

const PLANS: (&str, &str) = ("src/main/java/p/Plans.java", include_str!("../../generate/Plans.java"));

const RISKS: &str = r#"package p;
public class Risks {
    private static int serial;
    public static int next() { return ++serial; }
    public static long now() { return System.nanoTime(); }
    public static boolean toss() { return Math.random() < 0.5; }
    public static String shout() { return "title".toUpperCase(); }
    public static String row() { return String.format("row%n"); }
    public static int identity() { return new Object().hashCode(); }
    public static void quit() { System.exit(1); }
    public static void spin() { while (serial >= 0) { } }
    public static void scribble() throws Exception { new java.io.FileOutputStream("OUTSIDE/written").close(); }
    public static void spawn() throws Exception { new ProcessBuilder("touch", "OUTSIDE/spawned").start().waitFor(); }
    public static int open(Object key) { return key instanceof Key && key.hashCode() == "sesame 7".hashCode() ? 1 : 0; }
}"#;
/// Initialisers and libraries look at the surroundings unseen.
const PLACES: &str = r#"package p;
import java.util.*;
public class Places {
    private static final int YEAR = java.time.Year.now().getValue(), DAY = Calendar.getInstance().get(Calendar.DATE);
    private static final int CORES = Runtime.getRuntime().availableProcessors();
    private static final String USER = System.getProperty("user.name"), HERE = new java.io.File("").getAbsolutePath();
    private static final java.util.function.UnaryOperator<String> VARIABLES = System::getenv;
    public static int year() { return YEAR; }
    public static int day() { return DAY; }
    public static int cores() { return CORES; }
    public static String user() { return USER; }
    public static String here() { return HERE; }
    public static boolean hasPath() { return VARIABLES.apply("PATH") != null; }
    public static int bytes() { return "\u0141\u0444".getBytes().length; }
    public static String first() { return Set.of("a", "b").iterator().next(); }
    public static String pairs() { return Map.of("a", 1, "b", 2).toString(); }
    public static int eggs() { return Egg.count; }
    private static class Egg { static int count = Hen.count + 1; }
    private static class Hen { static int count = Egg.count + 1; }
    public static int listing() throws Exception { return read(""); }
    public static int members() throws Exception { return read("p"); }
    public static int manifest() throws Exception { return read("META-INF/MANIFEST.MF"); }
    public static int typed() throws Exception { return System.in.read(); }
    public static void stamp(StringBuilder out) { out.append(YEAR); }
    public static int magic() throws Exception { return read("p/Places.class"); }
    public static int size() { return new TreeSet<>(Set.of("a", "b", "c")).size(); }
    private static int read(String name) throws Exception { return ClassLoader.getSystemResourceAsStream(name).read(); }
}"#;
const SHARES: &str = r#"package p;
public class $Shares {
    public enum Mode { ONE; int uses; public void use() { uses = 7; } }
    public static final int[] TABLE = {1, 2};
    private static final $Shares DEFAULT = new $Shares();
    private static String title, cached;
    private int width;
    public static $Shares usual() { return DEFAULT; }
    public void setWidth(int width) { this.width = 1 + Math.abs(width % 9); }
    public static void blank(int[] cells) { cells[1] = 0; }
    public static boolean titled(String text) { title = "a" + text; return true; }
    public static int finish() { int length = title.length(); title = null; return length; }
    public static String lazy() { if (cached == null) fill(); return cached; }
    private static void fill() { cached = "filled"; }
    public static boolean isEven(Comparable<?> rank) { return rank != null; }
    public static boolean isUntouched() { return TABLE[1] == 2 && DEFAULT.width + Mode.ONE.uses == 0 && title == null; }
}"#;
const SHARES_TEST: &str = r#"package p;
public class SharesTest {
    @org.junit.Test public void proxy() {
        Class<?>[] types = {Comparable.class};
        $Shares.isEven((Comparable<?>) java.lang.reflect.Proxy.newProxyInstance(getClass().getClassLoader(), types, (a, b, c) -> 0));
    }
}"#;
const KEY: &str = r#"package p;
public class Key {
    private final String word;
    public Key(String word) { this.word = word; }
    @Override public int hashCode() { return word.hashCode(); }
    public static void example() { Risks.open(new Key("sesame 7")); }
}"#;

#[test]
fn modern_java_is_covered_mutants_are_killed_and_a_seed_repeats() {
    let trial = Trial::with(&[PLANS], JUNIT_5);
    let file = "java/p/PlansGeneratedTest.java";
    let ran = trial.run(GenerateTests, "evaluations=8000").unwrap();
    let (source, class) = (ran.read(file), &ran.result()["classes"][0]);
    assert_eq!(class["coverage"]["coveredBranches"], class["coverage"]["branches"], "{source}");
    assert_eq!(class["dropped"], serde_json::json!({}));
    let values = ["\"banner\"", "\"imperial draft\"", "\"negative radius\"", "\"cellar\""];
    // No branch asks for the tilde.
    let values = values.into_iter().chain(["~0", "void escapeWithTilde"]);
    for part in values.chain(["org.junit.jupiter.api.Test"]) {
        assert!(source.contains(part), "{part} is not in {source}");
    }
    assert!(["ancestry", "by generation", "box.width()"].iter().all(|part| ran.read("report.html").contains(part)));
    assert_eq!(trial.run(GenerateTests, "evaluations=8000").unwrap().read(file), source);
}

#[test]
fn nothing_risky_or_varying_is_kept_and_a_scenario_teaches_types() {
    let outside = tempfile::TempDir::new().unwrap();
    let risks = RISKS.replace("OUTSIDE", &outside.path().to_string_lossy().replace('\\', "/"));
    let trial = Trial::new(&[("src/main/java/p/Risks.java", &risks), ("src/main/java/p/Key.java", KEY)]);
    let ran = trial.run(GenerateTests, "methods=p.Risks scenario=p.Key.example evaluations=3000").unwrap();
    let source = ran.read("java/p/RisksGeneratedTest.java");
    assert!(source.contains("org.junit.Test") && source.contains("new Key(\"sesame 7\")"), "{source}");
    assert!(!["quit(", "spin(", "scribble(", "spawn("].iter().any(|call| source.contains(call)), "{source}");
    let varying = ["next(", "now(", "toss(", "identity(", "\"TITLE\""];
    assert!(source.contains(r#"assertEquals("row\n", Risks.row().replace("\r\n", "\n"));"#), "{source}");
    let mut assertions = source.lines().filter(|line| line.contains("assert"));
    assert!(!assertions.any(|line| varying.iter().any(|call| line.contains(call))), "{source}");
    assert_eq!(outside.path().read_dir().unwrap().count(), 0);

    let error = trial.run(GenerateTests, "scenario=p.Lock.example").err().unwrap().to_string();
    assert!(error.contains("`scenario`"), "{error}");
}

#[test]
fn nothing_is_asserted_that_another_machine_or_class_path_changes() {
    let trial = Trial::new(&[("src/main/java/p/Places.java", PLACES)]);
    let source =
        trial.run(GenerateTests, "scenario=none evaluations=500").unwrap().read("java/p/PlacesGeneratedTest.java");
    let values =
        source.lines().map(str::trim).filter(|it| it.starts_with("assert") && !it.starts_with("assertNotNull"));
    assert_eq!(values.collect::<Vec<_>>(), ["assertEquals(202, Places.magic());", "assertEquals(3, Places.size());"]);
    assert!(source.contains("Places.stamp(") && !source.contains("toString()"), "{source}");
    assert!(!["listing(", "members(", "manifest(", "typed("].iter().any(|call| source.contains(call)), "{source}");
}

#[test]
fn tests_leave_statics_as_they_were_and_compile_without_warnings() {
    let mut trial =
        Trial::new(&[("src/main/java/p/$Shares.java", SHARES), ("src/test/java/p/SharesTest.java", SHARES_TEST)]);
    trial.project.modules[0].test.compiler_arguments = vec!["-Xlint:all,-path".into(), "-Werror".into()];
    // The check is no target, so that it cannot expose a test to the generator.
    let methods = ["usual", "setWidth", "blank", "titled", "finish", "lazy", "isEven", "Mode.use"];
    let methods = methods.map(|name| format!("p.$Shares.{name}")).join(",");
    let ran = trial.run(GenerateTests, &format!("methods={methods} evaluations=2000")).unwrap();
    let source = ran.read("java/p/$SharesGeneratedTest.java");
    assert!(["\"filled\"", ".setWidth(", ".blank(", ".titled("].iter().all(|part| source.contains(part)), "{source}");
    assert_eq!(ran.result()["classes"][0]["lint"], serde_json::Value::Null);

    let check = "@org.junit.After public void untouched() { org.junit.Assert.assertTrue($Shares.isUntouched()); } }";
    let checked = source.trim_end().trim_end_matches('}').to_owned() + check;
    let Fixture { workspace, folder: _kept } = &mut Fixture::new(&[("src/main/java/p/$Shares.java", SHARES)]);
    workspace.make_room_for_tests(0, &TestHost::default()).unwrap();
    let vetted = vet(workspace, (0, 0), "p.$SharesGeneratedTest", checked).unwrap();
    assert!(vetted.dropped.is_empty(), "{:?} of {source}", vetted.dropped);
}

#[test]
fn a_test_that_the_builds_warnings_fail_is_dropped() {
    let strict = |module: &mut Module| module.test.compiler_arguments = vec!["-Xlint:divzero".into(), "-Werror".into()];
    let fixture = &mut Fixture::with(&[PLANS], JUNIT_4, strict);
    fixture.workspace.make_room_for_tests(0, &TestHost::default()).unwrap();
    let text = "public class T {
        @org.junit.Test public void good() { }
        @org.junit.Test public void bad() { int never = this == null ? 1 / 0 : 0; }
    }";
    let vetted = vet(&fixture.workspace, (0, 0), "T", text.into()).unwrap();
    assert_eq!(
        (vetted.tests.len(), vetted.lint, &*vetted.dropped["bad"]),
        (1, None, "does not compile: division by zero")
    );
}

#[test]
fn improve_reaches_a_method_without_tests() {
    let words = r#"package p; public class Words {
        public static String squeeze(String text) { return text.replaceAll("[ ,]+", " "); } }"#;
    let trial = Trial::new(&[("src/main/java/p/Words.java", words)]);
    let ran = trial.run(Improve, "generatedTests=gin edits=REWRITE budget=1s workers=1 workload=none").unwrap();
    assert_eq!(ran.columns("improve.csv", "Method"), ["p.Words.squeeze(String)"]);
    assert!(ran.read("java/p/WordsGeneratedTest.java").contains("Words.squeeze("));
}

#[test]
fn evosuite_points_to_our_generator_when_it_cannot_help() {
    let trial = Trial::new(&[PLANS, ("empty.jar", "")]);
    for (options, cause) in [("", "compiled for Java"), ("evosuiteJar=empty.jar", "EvoSuite wrote nothing")] {
        let error = trial.run(EvoSuite, options).err().unwrap().to_string();
        assert!(error.contains(cause) && error.contains("`generate-tests`"), "{error}");
    }
}
