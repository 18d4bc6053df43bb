use std::collections::{BTreeMap, HashMap};
use std::fs;

use itertools::Itertools;
use serde_json::Value as Json;
use tempfile::TempDir;

use crate::jobs::{self, Job, Request};
use crate::project::Project;
use crate::testing::{JUNIT_4, TestHost, write_project};
use crate::{Cancel, Error, Result};

const WORDS: &str = r#"package p;
public class Words {
    public static int count(String text) {
        int count = 0;
        int i = 0;
        while (i < text.length()) {
            if (text.charAt(i) == ' ') count++;
            i++;
        }
        return count;
    }
    public static String shout(String text) {
        text = text.trim();
        return text + "!";
    }
    public static int untested() { return 1; }
}"#;

const WORDS_TEST: &str = r#"package p;
import static org.junit.Assert.*;
public class WordsTest {
    @org.junit.Test public void counts() { assertEquals(2, Words.count("a b c")); }
    @org.junit.Test public void countsNone() { assertEquals(0, Words.count("")); }
    @org.junit.Test public void shouts() { assertEquals("=1+1!", Words.shout(" =1+1")); }
    @org.junit.Test public void broken() { assertEquals(9, Words.count(" ")); }
}"#;

type Row = HashMap<String, String>;

struct Sampler {
    project: Project,
    _folder: TempDir,
}

struct Sampled {
    rows: Vec<Row>,
    result: Json,
    log: String,
}

impl Sampler {
    fn new(files: &[(&str, &str)]) -> Sampler {
        let folder = TempDir::new().unwrap();
        Sampler { project: write_project(folder.path(), files, JUNIT_4), _folder: folder }
    }

    fn of_words(more: &[(&str, &str)]) -> Sampler {
        let words = [("src/main/java/p/Words.java", WORDS), ("src/test/java/p/WordsTest.java", WORDS_TEST)];
        Sampler::new(&[&words, more].concat())
    }

    /// Takes options as `name=value`, separated by spaces.
    fn run(&self, options: &str) -> Result<Sampled> {
        let options = options.split(' ').map(|option| option.split_once('=').unwrap());
        let options = options.map(|(name, value)| (name.to_owned(), value.to_owned())).collect();
        let host = TestHost::default();
        jobs::run(Request { job: Job::Sample, project: self.project.clone(), options }, &host, &Cancel::default())?;
        let output = self.project.build_directory.join("gin/sample");
        let rows = csv::Reader::from_path(output.join("sample.csv")).unwrap().deserialize().try_collect().unwrap();
        let result = serde_json::from_slice(&fs::read(output.join("result.json")).unwrap()).unwrap();
        Ok(Sampled { rows, result, log: host.logged() })
    }

    fn refusal(&self, options: &str) -> String {
        match self.run(options) {
            Err(Error::Input(message)) => message,
            other => panic!("{options} gave {:?}", other.err()),
        }
    }
}

impl Sampled {
    /// Some columns of each row, joined by spaces.
    fn columns(&self, names: &str) -> Vec<String> {
        self.rows.iter().map(|row| names.split(' ').map(|name| &row[name]).join(" ")).collect()
    }

    /// For each patch: whether it compiled, and whether it passed.
    fn verdicts(&self) -> BTreeMap<&str, (bool, bool)> {
        let mut verdicts = BTreeMap::new();
        for row in &self.rows {
            let (_, passed) = verdicts.entry(&*row["Patch"]).or_insert((row["PatchCompiled"] == "true", true));
            *passed &= row["TestPassed"] == "true";
        }
        verdicts
    }
}

#[test]
fn a_seed_gives_the_same_patches_for_any_workers_and_they_replay() {
    let sampler = Sampler::of_words(&[]);
    let edits = "edits=LINE,STATEMENT,MODIFY_STATEMENT,INSERT_STATEMENT patchSize=2 seed=7";
    let longer = sampler.run(&format!("{edits} patchCount=150 workers=2")).unwrap();
    let shorter = sampler.run(&format!("{edits} patchCount=100 workers=1")).unwrap();
    let columns =
        "PatchIndex Patch MethodIndex UnitTest PatchValid PatchCompiled TestPassed TestTimedOut NoOp EditsValid";
    assert!(longer.columns(columns).starts_with(&shorter.columns(columns)));
    assert_eq!(shorter.rows.last().unwrap()["PatchIndex"], "100");
    assert_eq!(shorter.columns("MethodIndex").into_iter().unique().count(), 2);
    assert_eq!(shorter.verdicts().values().unique().count(), 3);

    let replayed = sampler.run("patchFile=target/gin/sample/sample.csv").unwrap();
    let columns = columns.replace("MethodIndex ", "");
    assert_eq!(replayed.columns(&columns), shorter.columns(&columns));
}

#[test]
fn deletions_are_written_in_gins_conventions() {
    let sampled = Sampler::of_words(&[]).run("sampler=deletions edits=LINE methods=p.Words.shout").unwrap();
    let file = "\"src/main/java/p/Words.java\"";
    assert_eq!(sampled.columns("Patch"), [13, 14].map(|line| format!("| gin.edit.line.DeleteLine {file}:{line} |")));
    assert_eq!(
        sampled.columns("PatchIndex PatchSize MethodIndex TestIndex UnitTest RepNumber PatchValid PatchCompiled"),
        ["1 1 1 1 p.WordsTest.shouts [] 1 true true", "2 1 1 1 p.WordsTest.shouts [] 1 true false"]
    );
    assert_eq!(
        sampled.columns("TestPassed TestTimedOut TestExceptionType AssertionExpectedValue NoOp EditsValid"),
        ["false false org.junit.ComparisonFailure '=1+1! false 1", "false false N/A N/A false 1"]
    );
    assert!(sampled.rows[0]["TestExecutionTime(ns)"].parse::<u64>().unwrap() > 0);
    assert_eq!(sampled.result["operators"]["DeleteLine"]["compiled"]["rate"], 0.5);
    assert!(sampled.log.contains("50.0% (9.5-90.5)"), "{}", sampled.log);
}

#[test]
fn a_method_file_chooses_the_tests_and_what_cannot_be_used_is_named() {
    let methods = "MethodIndex,Method,Tests
        4,p.Words.count(String),\"p.WordsTest.counts [],p.WordsTest.broken [],p.WordsTest.gone []\"
        5,p.Words.untested(),p.WordsTest.counts []
        6,p.Words$1.run(),p.WordsTest.counts []
        7,p.Deep.one(),p.WordsTest.counts []";
    let deep = "package p; class Deep { int one() { int \\u0061 = 1; return a; } }";
    let sampler = Sampler::of_words(&[("methods.csv", methods), ("src/main/java/p/Deep.java", deep)]);
    let sampled = sampler.run("sampler=empty methodFile=methods.csv repetitions=2").unwrap();
    assert_eq!(
        sampled.columns("Patch PatchSize MethodIndex TestIndex UnitTest RepNumber TestPassed NoOp"),
        ["| 0 4 1 p.WordsTest.counts [] 1 true true", "| 0 4 2 p.WordsTest.counts [] 2 true true"]
    );
    for name in ["WordsTest.broken", "WordsTest.gone", "Words.untested()", "Words$1.run()", "Deep.one()"] {
        assert_eq!(sampled.log.matches(name).count(), 1, "{name} in {}", sampled.log);
    }
}

#[test]
fn a_new_jvm_starts_as_often_as_asked() {
    let test = r#"package p;
        public class WordsTest {
            @org.junit.Test public void one() { check(); }
            @org.junit.Test public void two() { check(); }
            void check() {
                String jvm = java.lang.management.ManagementFactory.getRuntimeMXBean().getName();
                org.junit.Assert.assertEquals(jvm, "a!", Words.shout(" a"));
            }
        }"#;
    let patch = "| gin.edit.line.DeleteLine \"p/Words.java\":13 |\n";
    let sampler = Sampler::of_words(&[("src/test/java/p/WordsTest.java", test), ("patches", &patch.repeat(2))]);
    for (new_jvm, jvms) in [("never", 1), ("patch", 2), ("repetition", 4), ("test", 8)] {
        let sampled = sampler.run(&format!("patchFile=patches workers=1 repetitions=2 newJvm={new_jvm}")).unwrap();
        assert_eq!(sampled.rows.len(), 8);
        assert_eq!(sampled.columns("TestExceptionMessage").into_iter().unique().count(), jvms, "{new_jvm}");
    }
}

#[test]
fn bad_input_is_refused_with_its_cause() {
    let outside = "|\n| gin.edit.line.DeleteLine \"src/main/java/p/Words.java\":1 |";
    let sampler = Sampler::of_words(&[("outside", outside), ("blank", "\n")]);
    let refusals = [
        ("sampler=all", "random, deletions, empty"),
        ("sampler=deletions edits=MODIFY_STATEMENT", "none of `edits` deletes"),
        ("patchSize=10001", "10000 at most"),
        ("patchFile=blank", "holds no patch"),
        ("patchFile=outside", "line 2: the patch does not stay inside one method"),
        ("methods=p.Words.shuot", "p.Words.shout"),
        ("methods=p.Words.shout edits=UnaryOperatorReplacement", "every method was skipped"),
    ];
    for (options, cause) in refusals {
        let refusal = sampler.refusal(options);
        assert!(refusal.contains(cause), "{refusal}");
    }
}

/// The features that the fast path must take care with, each in a method of its own.
const SHAPES: &str = r#"package p;
import java.util.*;
import java.util.function.*;
public class Shapes {
    public enum Size { SMALL, LARGE }
    private static int tickets = 10;
    private final int start;
    private int bonus;
    public Shapes(int start) {
        this.start = start;
        bonus = 1;
        bonus += 0;
    }
    public static int ticket() {
        tickets++;
        tickets += 0;
        return tickets;
    }
    public int add(int x) {
        x += start;
        return x;
    }
    public String add(String x) {
        x += bonus;
        x = x.trim();
        return x;
    }
    public int lambda(int x) {
        int[] sum = {0};
        IntConsumer adder = y -> {
            sum[0] += y + bonus;
            sum[0] += 0;
        };
        adder.accept(x);
        return sum[0];
    }
    public int anonymous() {
        Runnable first = new Runnable() { public void run() { bonus += 0; } };
        new Runnable() { public void run() { bonus++; } }.run();
        return bonus;
    }
    public IntSupplier later() {
        return new IntSupplier() { public int getAsInt() { return 7; } };
    }
    public static int price(Size size) {
        int price = 0;
        switch (size) {
            case LARGE: price += 2;
            case SMALL: price += 1;
                break;
        }
        return price;
    }
    public class Inner {
        public int peek() {
            bonus += 2;
            bonus += 0;
            return bonus;
        }
    }
}"#;

const SHAPES_TEST: &str = r#"package p;
import static org.junit.Assert.*;
public class ShapesTest {
    @org.junit.Test public void all() {
        Shapes shapes = new Shapes(5);
        assertEquals(11, Shapes.ticket());
        assertEquals(6, shapes.add(1));
        assertEquals("a1", shapes.add("a"));
        assertEquals(3, shapes.lambda(2));
        assertEquals(2, shapes.anonymous());
        assertEquals(7, shapes.later().getAsInt());
        assertEquals(3, Shapes.price(Shapes.Size.LARGE));
        assertEquals(4, shapes.new Inner().peek());
    }
}"#;

#[test]
fn the_fast_path_agrees_with_the_reference_mode_on_awkward_code() {
    let mut sampler =
        Sampler::new(&[("src/main/java/p/Shapes.java", SHAPES), ("src/test/java/p/ShapesTest.java", SHAPES_TEST)]);
    // At this level javac still writes accessors for private members.
    sampler.project.modules[0].main.compiler_arguments = ["-source", "8", "-target", "8"].map(String::from).into();
    sampler.project.modules[0].test.compiler_arguments = sampler.project.modules[0].main.compiler_arguments.clone();
    let options = "sampler=deletions edits=LINE failFast=true";
    let (fast, reference) = (sampler.run(options).unwrap(), sampler.run(&format!("{options} reference=true")).unwrap());
    let columns = "Patch PatchCompiled TestPassed TestExceptionType AssertionActualValue NoOp";
    assert_eq!(fast.columns(columns), reference.columns(columns));
    let counts = fast.verdicts().into_values().counts();
    assert!([(false, false), (true, false), (true, true)].iter().all(|verdict| counts[verdict] >= 6), "{counts:?}");
}

#[test]
fn the_fast_path_agrees_with_the_reference_mode_on_variants_that_misbehave() {
    let dangers = [
        "while (n > 0) { }",
        "if (n > 0) return echo(n);",
        "System.exit(0);",
        "for (java.util.List<long[]> all = new java.util.ArrayList<>(); n > 0;) all.add(new long[1 << 22]);",
        "while (n > 0) System.out.println(n);",
        "n += 0;",
    ];
    let source = format!(
        "package p; public class Echo {{ public static int echo(int n) {{\n{}return n;\n}} }}",
        dangers.map(|danger| format!("if (n < 0)\n{danger}\n")).concat()
    );
    let test = "package p; public class EchoTest {
        @org.junit.Test public void echoes() { org.junit.Assert.assertEquals(1, Echo.echo(1)); } }";
    let patches =
        (1..=dangers.len()).map(|n| format!("| gin.edit.line.DeleteLine \"p/Echo.java\":{} |\n", 2 * n)).join("");
    let files =
        [("src/main/java/p/Echo.java", &*source), ("src/test/java/p/EchoTest.java", test), ("patches", &patches)];
    let mut sampler = Sampler::new(&files);
    sampler.project.modules[0].test_run.jvm_arguments.push("-Xmx128m".into());
    let options = "patchFile=patches timeout=2s";
    let columns = "PatchCompiled TestPassed TestTimedOut";
    let (hangs, fails, passes) = ("true false true", "true false false", "true true false");
    for mode in ["workers=1", "reference=true"] {
        let sampled = sampler.run(&format!("{options} {mode}")).unwrap();
        assert_eq!(sampled.columns(columns), [hangs, fails, fails, fails, hangs, passes], "{mode}");
    }
}
