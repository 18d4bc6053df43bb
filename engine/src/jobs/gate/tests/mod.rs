//! Whole runs of the gate on one small project, in a subfolder of a real repository.

#[cfg(unix)]
mod queries;

use std::collections::BTreeMap;
use std::fs;
use std::path::{Path, PathBuf};
use std::process::Command;

use serde_json::Value as Json;
use tempfile::TempDir;

use crate::jobs::{self, Job, Request};
use crate::project::Project;
use crate::testing::{Fixture, JUNIT_4, TestHost, write_project};
use crate::{Artifact, Cancel, Host, Level, Progress, Result};

const SHOP: &str = "src/main/java/p/Shop.java";
const STOCK: &str = "src/main/java/p/Stock.java";
const SHOP_TEST: &str = "src/test/java/p/ShopTest.java";
const FILES: &[(&str, &str)] = &[
    (
        SHOP,
        r#"package p;
import java.util.*;
import java.util.regex.Pattern;
public class Shop {
    private static final Pattern GAP = Pattern.compile("[ ,;]+");
    public static int known(List<String> all, List<String> wanted) {
        Collection<String> index = new HashSet<>(all);
        int found = 0;
        for (String name : wanted) if (index.contains(name)) found++;
        return found;
    }
    public static String report(List<String> all) { return "known: " + known(all, all); }
    public static String slug(String text) {
        return GAP.matcher(text).replaceAll("-");
    }
    public static int odd(int[] values) {
        int count = 0;
        for (int i = 0; i < values.length; i++) if (values[i] % 2 != 0) count++;
        return count;
    }
    public static int sum(int[] values) {
        int sum = 0;
        for (int value : values) sum += value;
        return sum;
    }
    public static int lines(String text) { return text.split("\n").length; }
    public static int pause(int n) { return n; }
    public static int untested(int n) { return n + 1; }
}"#,
    ),
    (
        STOCK,
        r#"package p;
import java.util.*;
public class Stock {
    private final Collection<Integer> items = new HashSet<>();
    public Stock(int size) { for (int i = 0; i < size; i++) items.add(i); }
    public boolean has(int item) { return items.contains(item); }
}"#,
    ),
    (
        SHOP_TEST,
        r#"package p;
import static org.junit.Assert.*;
import java.nio.file.*;
import java.util.*;
import org.junit.Test;
public class ShopTest {
    static List<String> names(int count) {
        List<String> names = new ArrayList<>();
        for (int i = 0; i < count; i++) names.add("name" + i);
        return names;
    }
    static int[] values() { return new int[500]; }
    @Test public void reports() { assertEquals("known: 300", Shop.report(names(300))); }
    @Test public void slugs() { for (String name : names(50)) assertEquals(name + "-a", Shop.slug(name + ", a")); }
    @Test public void counts() { assertEquals(0, Shop.odd(new int[2000])); }
    @Test public void sums() { assertEquals(0, Shop.sum(values())); }
    @Test public void reads() throws Exception { Shop.lines(new String(Files.readAllBytes(Paths.get("src/test/input.txt")))); }
    @Test public void pauses() { assertEquals(1, Shop.pause(1)); }
}"#,
    ),
    (
        "src/test/java/p/StockTest.java",
        r#"package p;
public class StockTest {
    @org.junit.Test public void finds() {
        Stock stock = new Stock(400);
        for (int i = 0; i < 400; i++) org.junit.Assert.assertTrue(stock.has(i));
    }
}"#,
    ),
    (
        "src/test/java/p/FarTest.java",
        "package p; public class FarTest { @org.junit.Test public void fails() { throw new Error(); } }",
    ),
    ("src/test/input.txt", "one\ntwo\n"),
    (".gitignore", "target\n"),
];

/// An extracted method, changes that cost nothing, and tests that now do far more.
const HARMLESS: &[(&str, &str, &str)] = &[
    (SHOP, "if (values[i] % 2 != 0) count++;", "if (isOdd(values[i])) count++;"),
    (
        SHOP,
        "public static int pause",
        "static boolean isOdd(int n) { return n % 2 != 0; }\n    public static int pause",
    ),
    (SHOP, "{ return text.split", "{ return text == null ? 0 : text.split"),
    (SHOP, "\"known: \" + known(all, all)", "\"known\" + (all.isEmpty() ? \" \" : \": \") + known(all, all)"),
    (SHOP, "return n + 1;", "return 1 + n;"),
    (
        SHOP_TEST,
        "@Test public void sums",
        "@Test public void more() { Shop.odd(new int[90000]); }\n@Test public void sums",
    ),
    (SHOP_TEST, "new int[500]", "new int[50000]"),
];
const SLOWER: &[(&str, &str, &str)] = &[
    (SHOP, "index = new HashSet<>(all)", "index = all"),
    (
        SHOP,
        "index.contains(name)) found++;\n        return found;\n    }",
        "has(index, name)) found++;\n        return found;\n    } static boolean has(Collection<String> all, String one) { return all.contains(one); }",
    ),
    (SHOP, "GAP.matcher(text).replaceAll(\"-\")", "text.replaceAll(\"[ ,;]+\", \"-\")"),
    (SHOP, "sum += value;", "for (int i = 0; i < 2; i++) sum += value * i;"),
    (STOCK, "new HashSet<>()", "new ArrayList<>()"),
];

struct Repository {
    folder: TempDir,
    project: Project,
    host: TestHost,
}

impl Repository {
    fn new(files: &[(&str, &str)]) -> Repository {
        let folder = TempDir::new().unwrap();
        let mut project = write_project(&folder.path().join("a, b"), files, JUNIT_4);
        let summary = folder.path().join(".git/summary").display().to_string();
        let environment = [("GITHUB_ACTIONS", "true"), ("GITHUB_STEP_SUMMARY", &summary)];
        project.modules[0].test_run.environment = environment.map(|(name, value)| (name.into(), value.into())).into();
        let repository = Repository { folder, project, host: TestHost::default() };
        repository.git("init");
        repository.git("add .");
        repository.git("-c user.name=test -c user.email=test@example.org commit -m base");
        repository
    }

    fn git(&self, arguments: &str) -> String {
        let output = Command::new("git").args(arguments.split(' ')).current_dir(&self.folder).output().unwrap();
        assert!(output.status.success(), "{}", String::from_utf8_lossy(&output.stderr));
        String::from_utf8(output.stdout).unwrap()
    }

    fn edit(&self, edits: &[(&str, &str, &str)]) {
        for (path, old, new) in edits {
            let text = self.read(path);
            assert!(text.contains(old), "{old}");
            self.write(path, &text.replace(old, new));
        }
    }

    fn write(&self, path: &str, text: &str) {
        let path = self.project.root.join(path);
        fs::create_dir_all(path.parent().unwrap()).and_then(|()| fs::write(path, text)).unwrap();
    }

    fn read(&self, path: &str) -> String {
        fs::read_to_string(self.project.root.join(path)).unwrap()
    }

    fn run(&self, job: Job, options: &[(&str, &str)]) -> Result<Option<String>> {
        let options = options
            .iter()
            .chain(&[("workers", "1"), ("workload", "none")])
            .map(|(name, text)| (name.to_string(), text.to_string()));
        let request = Request { job, project: self.project.clone(), options: options.collect() };
        Ok(jobs::run(request, self, &Cancel::default())?.failed)
    }

    /// The verdict by the class and name of each method.
    fn verdicts(&self) -> BTreeMap<String, String> {
        let table = self.read("target/gin/gate/gate.csv");
        let rows = csv::Reader::from_reader(table.as_bytes()).into_deserialize::<BTreeMap<String, String>>();
        let name = |method: &str| method.trim_start_matches("p.").split('(').next().unwrap().to_owned();
        rows.map(Result::unwrap).map(|row| (name(&row["Method"]), row["Verdict"].clone())).collect()
    }

    #[track_caller]
    fn assert_verdicts(&self, verdict: &str, methods: &[&str]) {
        let found: Vec<_> = self.verdicts().into_iter().filter(|(_, it)| it == verdict).map(|(name, _)| name).collect();
        assert_eq!(found, methods, "{}", self.read("target/gin/gate/gate.csv"));
    }
}

impl Host for Repository {
    fn log(&self, level: Level, message: &str) {
        self.host.log(level, message);
    }

    fn progress(&self, _: &Progress) {}

    fn resolve(&self, artifact: &Artifact) -> Result<PathBuf> {
        self.host.resolve(artifact)
    }

    fn describe(&self, root: &Path) -> Result<Project> {
        let mut base = write_project(root, &[], JUNIT_4);
        base.modules[0].main.classpath.clone_from(&self.project.modules[0].main.classpath);
        base.modules[0].test.classpath.clone_from(&self.project.modules[0].test.classpath);
        Ok(base)
    }
}

#[test]
fn against_a_base_the_changed_methods_that_cost_more_are_named_and_no_others() {
    let repository = Repository::new(FILES);
    repository.edit(HARMLESS);
    repository.edit(SLOWER);
    repository.write("src/test/input.txt", &"a line\n".repeat(500));
    repository.write(".gin/accepted.txt", "\u{feff}p.Shop.sum 9x # on purpose\r\np.Shop.known 1.5x\r\n");
    let status = repository.git("status --porcelain");
    let index = fs::read(repository.folder.path().join(".git/index")).unwrap();

    let failure = repository.run(Job::Gate, &[("base", "HEAD"), ("timeThreshold", "off")]).unwrap().unwrap();
    assert!(failure.contains("p.Shop.known(List<String>,List<String>)"), "{failure}");
    repository.assert_verdicts("regressed", &["Shop.known", "Shop.slug", "Stock.<init>", "Stock.has"]);
    // Its only test changed too, and so ran on the base's code.
    repository.assert_verdicts("accepted", &["Shop.sum"]);
    let verdicts = repository.verdicts();
    assert_eq!(
        [&verdicts["Shop.report"], &verdicts["Shop.lines"], &verdicts["Shop.isOdd"]],
        ["passed", "passed", "new"]
    );
    assert_eq!(verdicts["Shop.untested"], "unmeasured");
    assert_eq!(index, fs::read(repository.folder.path().join(".git/index")).unwrap());
    assert_eq!(status, repository.git("status --porcelain"));

    let result = |name: &str| repository.read(&format!("target/gin/gate/{name}"));
    let summary = result("summary.md");
    assert!(
        summary.contains("```diff") && summary.contains("+        return GAP.matcher(") && summary.contains("the 1.5x"),
        "{summary}"
    );
    assert!(summary.contains("lies in the new p.Shop.has("), "{summary}");
    assert!(repository.read("../.git/summary").ends_with(&summary));
    let patch = ["apply", "--check", "target/gin/gate/patches/01-Shop.slug.patch"];
    assert!(Command::new("git").args(patch).current_dir(&repository.project.root).status().unwrap().success());
    let logged = repository.host.logged();
    assert!(logged.contains("\n::error file=a%2C b/src/main/java/p/Shop.java,line=6,endLine=11,title="), "{logged}");
    assert!(logged.contains("2 of 3 classes of tests"), "{logged}");
    assert!(
        result("junit.xml").contains(r#"failures="4""#) && result("junit.xml").contains("p.Stock.&lt;init&gt;(int)")
    );
    assert!(result("report.html").contains("Where the cost changed"));
    let json = |name| serde_json::from_str::<Json>(&result(name)).unwrap();
    assert!(
        json("benchmark.json").as_array().unwrap().iter().all(|it| it["value"].is_number() && it["unit"].is_string())
    );
    assert_eq!(json("code-quality.json")[0]["location"]["lines"]["begin"], 6);
}

#[test]
fn against_a_baseline_only_unchanged_tests_are_compared() {
    let repository = Repository::new(FILES);
    let baseline = ("baseline", "target/gin/profile/result.json");
    let refusal = |options: &[(&str, &str)]| repository.run(Job::Gate, options).unwrap_err().to_string();
    assert!(refusal(&[baseline]).contains("does not exist. Run the profile job"));
    assert!(refusal(&[]).contains("either `base`"));
    repository.run(Job::Profile, &[("workload", "none")]).unwrap();

    repository.edit(HARMLESS);
    let failure = repository.run(Job::Gate, &[baseline, ("failOnUnmeasured", "true")]).unwrap().unwrap();
    assert!(failure.contains("unmeasured"), "{failure}");
    repository.assert_verdicts("regressed", &[]);

    repository.edit(SLOWER);
    repository.write(".gin/accepted.txt", "p.Shop.slug\np.Stock.has");
    assert!(repository.run(Job::Gate, &[baseline]).unwrap().is_some());
    repository.assert_verdicts("regressed", &["Shop.known"]);
    repository.assert_verdicts("accepted", &["Shop.slug", "Stock.<init>", "Stock.has"]);
    assert_eq!(repository.verdicts()["Shop.sum"], "unmeasured");

    let mut stored: Json = serde_json::from_str(&repository.read(baseline.1)).unwrap();
    stored["profile"]["inventory"]["modules"][0]["jdk"] = "OpenJDK 64-Bit Server VM 1.8.0_402".into();
    repository.write("target/old.json", &stored.to_string());
    assert!(refusal(&[("baseline", "target/old.json")]).contains("a different JDK"));
}

#[test]
fn an_exception_used_as_a_branch_is_a_regression() {
    // The parameters are annotated, since every reader of class files must cope with that.
    let digits = "package p; public class Digits { public static int of(@Deprecated String text) { int sum = 0;
        for (int i = 0; i < 500; i++) sum += i % 7;
        return text.contains(\".\") ? -sum : Integer.parseInt(text); } }";
    let test = "package p; public class DigitsTest { @org.junit.Test public void reads() { read(\"1.5\"); }
        static void read(@Deprecated String text) { Digits.of(text); } }";
    let repository =
        Repository::new(&[("src/main/java/p/Digits.java", digits), ("src/test/java/p/DigitsTest.java", test)]);
    let asking = "return text.contains(\".\") ? -sum : Integer.parseInt(text);";
    let trying = "try { return Integer.parseInt(text); } catch (NumberFormatException e) { return -sum; }";
    repository.edit(&[("src/main/java/p/Digits.java", asking, trying)]);
    assert!(repository.run(Job::Gate, &[("base", "HEAD"), ("allocationThreshold", "off")]).unwrap().is_some());
    repository.assert_verdicts("regressed", &["Digits.of"]);
}

#[test]
fn waiting_shows_on_the_clock() {
    // Its second pass in one class loader does nothing, so only the test as a whole can be timed.
    let once = "package p; public class OnceTest { static int runs;
        @org.junit.Test public void once() { if (runs++ == 0) Shop.untested(1); } }";
    let repository = Repository::new(&[FILES, &[("src/test/java/p/OnceTest.java", once)]].concat());
    let sleep = "{ java.util.concurrent.locks.LockSupport.parkNanos(20_000_000); return n; }";
    let longer = "java.util.concurrent.locks.LockSupport.parkNanos(300_000_000); return n + 1;";
    repository.edit(&[(SHOP, "{ return n; }", sleep), (SHOP, "return n + 1;", longer)]);
    assert!(repository.run(Job::Gate, &[("base", "HEAD"), ("tests", "ShopTest#pauses,OnceTest")]).unwrap().is_some());
    repository.assert_verdicts("regressed", &["Shop.pause", "Shop.untested"]);
    let table = repository.read("target/gin/gate/gate.csv");
    assert!(table.contains("A call costs more: time") && table.contains("p.OnceTest.once took"), "{table}");
}

#[test]
fn a_test_that_no_longer_ends_fails_the_gate() {
    let main = "package p; public class Work {
        public static int spin(int n) { return n; }
        public static int timed(int n) throws Exception { return n + 1; }
        public static int deep(int n) { return n + 2; }
        public static int large(int n) { return n + 3; }
        public static int exit(int n) { return n + 4; }
        public static int one(int n) { return n + 5; }
        public static int other(int n) { return n + 6; }
        public static int wrong(int n) { return n + 7; }
        public static int fine(int n) { return n + 8; }
        public static int rewritten(int n) { return n + 10; }
    }";
    let tests = "package p; import org.junit.*; public class WorkTest {
        @Test public void recurses() { Work.deep(1); }
        @Test public void fills() { Work.large(1); }
        @Test public void exits() { Work.exit(1); }
        @Test public void both() { Work.other(1); Work.one(1); }
        @Test public void asserts() { Assert.assertEquals(8, Work.wrong(1)); }
        @Test public void rewritten() { Work.rewritten(1); }
    }";
    let waiting = "package p; import org.junit.*; @FixMethodOrder(org.junit.runners.MethodSorters.NAME_ASCENDING)
        public class WaitTest {
            @Test public void a() { Work.spin(1); }
            @Test public void b() { Work.fine(1); }
            @Test(timeout = 1500) public void c() throws Exception { Work.timed(1); }
        }";
    let (path, test_path) = ("src/main/java/p/Work.java", "src/test/java/p/WorkTest.java");
    let repository = Repository::new(&[(path, main), (test_path, tests), ("src/test/java/p/WaitTest.java", waiting)]);
    repository.edit(&[
        (path, "return n;", "while (n > 0) java.util.concurrent.locks.LockSupport.parkNanos(1000); return n;"),
        (path, "return n + 1;", "Thread.sleep(60000); return n;"),
        (path, "return n + 2;", "return deep(n) + 2;"),
        (path, "return n + 3;", "return new long[Integer.MAX_VALUE].length;"),
        (path, "return n + 4;", "System.exit(1); return n;"),
        (path, "return n + 5;", "throw new StackOverflowError();"),
        (path, "n + 6", "6 + n"),
        (path, "n + 7", "n"),
        (path, "n + 8", "8 + n"),
        (path, "return n + 10;", "return rewritten(n) + 10;"),
        (test_path, "Work.rewritten(1)", "Work.rewritten(2)"),
    ]);
    repository.write(".gin/accepted.txt", "p.Work.deep 100x\np.Work.large");
    let options = [("base", "HEAD"), ("timeout", "2500ms"), ("timeThreshold", "off")];
    assert!(repository.run(Job::Gate, &options).unwrap().is_some());
    let regressed = ["Work.deep", "Work.exit", "Work.rewritten", "Work.spin", "Work.timed", "WorkTest.both"];
    repository.assert_verdicts("regressed", &regressed);
    repository.assert_verdicts("accepted", &["Work.large"]);
    repository.assert_verdicts("passed", &["Work.fine"]);
    repository.assert_verdicts("unmeasured", &["Work.one", "Work.other", "Work.wrong"]);
}

const KINDS_PATH: &str = "src/main/java/p/Kinds.java";
const KINDS: &[(&str, &str)] = &[
    (KINDS_PATH, include_str!("../stored/Kinds.java")),
    ("src/test/java/p/KindsTest.java", include_str!("../stored/KindsTest.java")),
];
const SLOWER_KINDS: &[(&str, &str, &str)] = &[
    (KINDS_PATH, "return turns(n + 1);", "return turns(9 * n);"),
    (KINDS_PATH, "return turns(n + 3);", "return turns(9 * n);"),
    (KINDS_PATH, "return turns(n + 4);", "return turns(9 * n);"),
    (KINDS_PATH, "return turns(n + 5);", "return turns(9 * n);"),
    (KINDS_PATH, "return turns(n + 6);", "return turns(6 + n);"),
    // It takes the number of the anonymous classes after it.
    (KINDS_PATH, "    static int turns", "    static Object first() { return new Object() {}; }\n    static int turns"),
    (KINDS_PATH, "turns(50 * n) + new int[1000].length", "turns(n) + new int[1600].length"),
    (KINDS_PATH, "turns(2 * n) + new int[1000].length", "turns(n) + new int[4000].length"),
];

#[test]
fn local_classes_have_rows_and_memory_may_buy_less_work() {
    let repository = Repository::new(KINDS);
    repository.run(Job::Profile, &[("workload", "none")]).unwrap();
    repository.edit(SLOWER_KINDS);
    assert!(repository.run(Job::Gate, &[("baseline", "target/gin/profile")]).unwrap().is_some());
    let regressed =
        ["Kinds$FIELD.of", "Kinds$Op$SLOW.of", "Kinds$anonymous$Cost.of", "Kinds$local$Mine.of", "Kinds.wasteful"];
    repository.assert_verdicts("regressed", &regressed);
    repository.assert_verdicts("passed", &["Kinds$anonymous$Cost2.of", "Kinds.thrifty"]);
    let summary = repository.read("target/gin/gate/summary.md");
    assert!(
        summary.contains("### More allocation for less work") && summary.contains("for 49.87x less work"),
        "{summary}"
    );
    assert!(repository.read("target/gin/gate/gate.csv").contains(&format!(",method,{KINDS_PATH},8,")));
}

/// The file was written by the first release, from the sources beside it compiled for Java 8.
#[test]
fn a_profile_of_the_first_format_is_still_a_baseline() {
    let mut repository = Repository::new(KINDS);
    let module = &mut repository.project.modules[0];
    for set in [&mut module.main, &mut module.test] {
        set.compiler_arguments = ["--release", "8"].map(String::from).into();
    }
    let mut stored: Json = serde_json::from_str(include_str!("../stored/result.json")).unwrap();
    assert_eq!(stored["profile"]["format"], 1);
    // Its code calls nothing in the JDK, so the counts hold on any.
    stored["profile"]["inventory"]["modules"][0]["jdk"] = Fixture::new(&[]).workspace.jdk(0).into();
    repository.write("old.json", &stored.to_string());
    repository.edit(&[SLOWER_KINDS[0], SLOWER_KINDS[3], SLOWER_KINDS[6]]);
    assert!(repository.run(Job::Gate, &[("baseline", "old.json")]).unwrap().is_some());
    repository.assert_verdicts("regressed", &["Kinds$Op.<clinit>", "Kinds.anonymous"]);
    repository.assert_verdicts("passed", &["Kinds.thrifty"]);
}

#[test]
fn far_tests_run_while_there_is_budget_and_what_is_not_measured_does_not_pass() {
    let huge = format!("static int huge(int n) {{ {} return n; }}", "if (n < 0) n++; ".repeat(7000));
    let main = format!("package p; public class Core {{ public static int of(int n) {{ return n; }} {huge} }}");
    let test = |name: &str, call: &str| {
        format!("package p; public class {name} {{ @org.junit.Test public void t() throws Exception {{ {call}; }} }}")
    };
    let near = test("NearTest", "Core.of(1); Core.huge(1)");
    let hidden =
        test("HiddenTest", r#"Class.forName("p.".concat("Core")).getMethod("of", int.class).invoke(null, 9999)"#);
    let path = "src/main/java/p/Core.java";
    let files =
        [(path, &*main), ("src/test/java/p/NearTest.java", &near), ("src/test/java/p/HiddenTest.java", &hidden)];
    let repository = Repository::new(&files);
    repository.run(Job::Profile, &[("workload", "none")]).unwrap();
    assert!(repository.host.logged().contains("The work of p.Core.huge(int) is not counted"));

    repository.edit(&[
        (path, "{ return n; }", "{ for (int i = 1; i < n; i++) {} return n; }"),
        (path, "n++;  return", "n--;  return"),
    ]);
    assert!(repository.run(Job::Gate, &[("base", "HEAD"), ("timeThreshold", "off")]).unwrap().is_some());
    repository.assert_verdicts("regressed", &["Core.of"]);
    repository.assert_verdicts("unmeasured", &["Core.huge"]);

    assert_eq!(repository.run(Job::Gate, &[("baseline", "target/gin/profile"), ("budget", "1ns")]).unwrap(), None);
    repository.assert_verdicts("passed", &[]);
    assert!(repository.read("target/gin/gate/summary.md").starts_with("## Performance gate: incomplete"));
}

#[test]
fn a_library_and_a_resource_count() {
    let library = |turns: &str| {
        let source = "package lib; public class Sums {
            public static int to(int n) { int sum = 0; for (int i = 0; i < TURNS; i++) sum += i; return sum; } }";
        Fixture::with(&[("src/main/java/lib/Sums.java", &source.replace("TURNS", turns))], &[], |_| ())
    };
    let words = r#"package p; public class Words {
        public static int sum() { return lib.Sums.to(1000); }
        public static int size() throws Exception {
            int size = 0;
            for (java.io.InputStream in = Words.class.getResourceAsStream("/words.txt"); in.read() >= 0;) size++;
            return size;
        } }"#;
    let tests = "package p; public class WordsTest {
        @org.junit.Test public void sums() { Words.sum(); }
        @org.junit.Test public void reads() throws Exception { Words.size(); } }";
    let resource = "src/main/resources/words.txt";
    let files = [("src/main/java/p/Words.java", words), ("src/test/java/p/WordsTest.java", tests), (resource, "a")];
    let (mut repository, old, new) = (Repository::new(&files), library("n"), library("2 * n"));
    let (junit, resources) =
        (repository.project.modules[0].test.classpath.clone(), repository.project.root.join("src/main/resources"));
    let depend_on = |project: &mut Project, library: &Fixture| {
        let module = &mut project.modules[0];
        module.main.classpath = vec![library.workspace.main_classes(0), resources.clone()];
        module.test.classpath = [&module.main.classpath[..], &junit].concat();
    };
    depend_on(&mut repository.project, &old);
    repository.run(Job::Profile, &[("workload", "none")]).unwrap();

    depend_on(&mut repository.project, &new);
    repository.write(resource, &"a word\n".repeat(500));
    assert!(repository.run(Job::Gate, &[("baseline", "target/gin/profile")]).unwrap().is_some());
    repository.assert_verdicts("regressed", &["Words.size", "Words.sum"]);
    assert!(repository.read("target/gin/gate/gate.csv").contains("What changed around it: classes, words.txt."));
}
