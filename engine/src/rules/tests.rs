use std::path::Path;
use std::process::Command;
use std::time::Duration;
use std::{env, fs};

use itertools::Itertools;
use rand::{RngExt, SeedableRng};
use rand_chacha::ChaCha8Rng;
use tempfile::TempDir;

use super::formatting::{is_same_program, layout_of_patch};
use super::*;
use crate::edit::Variant;
use crate::source::SourceFile;
use crate::testing::{Fixture, JUNIT_4, TestHost, write_project};
use crate::{Cancel, Error, Result};

const PATH: &str = "src/main/java/p/Work.java";
const WORK: &str = "package p;
public class Work {
    public static int spin(int turns) {
        int sum = 0;
        for (int i = 0; i < turns; i++) sum = sum * 31 + Integer.toString(sum ^ i).hashCode();
        return sum;
    }
    public static int spin(String text) {
        java.util.function.IntSupplier deep = () -> text.replaceAll(\"(a|b)+c\", \"x\").length();
        return deep.getAsInt();
    }
    public static int idle() { return 1; }
}
";

fn complaint<T>(result: Result<T>) -> String {
    match result {
        Err(Error::Input(message)) => message,
        other => panic!("no complaint, but {:?}", other.err()),
    }
}

fn source(text: &str) -> std::sync::Arc<SourceFile> {
    SourceFile::decode(PATH.into(), text.as_bytes(), None).unwrap().into()
}

fn variant(workspace: &Workspace, old: &str, new: &str) -> Variant {
    let file = workspace.source(0, PATH).unwrap();
    Variant { changes: vec![crate::edit::FileChange::to(&file, &file.text().replace(old, new))] }
}

fn succeed(command: &mut Command) {
    let output = command.output().unwrap();
    assert!(output.status.success(), "{}", String::from_utf8_lossy(&output.stderr));
}

#[test]
fn refusals_are_read_as_people_write_them() {
    let file = source(WORK);
    let refused = |text: &str, kind| {
        let refusals = Refusals::parse("list".into(), text).unwrap();
        file.methods().iter().positions(|method| refusals.of_kind(method, kind).is_some()).collect_vec()
    };
    for text in [
        "p.Work.spin(String) precompile-regex",
        "# Refused\r\n\r\n  p.Work#spin( java.lang.String ):\tsearch, Precompile-Regex  # too clever (we think)\r\n",
        "#\r\"p.Work.spin(String)\";precompile-regex;;\r;;",
    ] {
        assert_eq!(refused(text, "precompile-regex"), [1], "{text}");
        assert!(refused(text, "loop-builder").is_empty(), "{text}");
    }
    assert_eq!(refused("p.Work.spin", Refusals::SEARCH), [0, 1]);
    let message = complaint(Refusals::parse("list".into(), "\np.Work.spin precompile-regx"));
    assert!(message.contains("list, line 2") && message.contains("`precompile-regex`"), "{message}");
    assert!(Refusals::read(Path::new("absent"), None).is_ok());
    assert!(complaint(Refusals::read(Path::new("."), Some(Path::new("absent.txt")))).contains("absent.txt"));
}

#[test]
fn only_the_patchs_lines_take_the_formatters_layout() {
    let file = source("class A {\r\n\tint a=1;\r\n\tint b=2;\r\n\tint c=3;\r\n}\r\n");
    let change = crate::edit::FileChange::to(&file, &file.text().replace("b=2", "b=f(2,3)"));
    let formatted = "import x.Y;\nclass A\n{\n  int a = 1;\n\n  int b =\n      f(2, 3);\n  final int c = 3;\n}\n";
    let expected = "class A {\r\n\tint a=1;\r\n  int b =\r\n      f(2, 3);\r\n\tint c=3;\r\n}\r\n";
    assert_eq!(layout_of_patch(&change, formatted), expected);
}

#[test]
fn any_layout_folds_into_the_same_program() {
    let file = source(WORK);
    let change = crate::edit::FileChange::to(&file, &WORK.replace("int sum = 0;", "int sum = 1;\n        sum--;"));
    let mut rng = ChaCha8Rng::seed_from_u64(1);
    for _ in 0..200 {
        let gaps = [" ", " ", "  ", "\n", "\n\n\t"];
        let formatted = change.text().split(' ').map(|word| word.to_owned() + gaps[rng.random_range(0..5)]).join("");
        let folded = layout_of_patch(&change, &formatted);
        assert!(is_same_program(&change.text(), &folded), "{folded}");
        assert!(folded.ends_with(&WORK[WORK.find("        for").unwrap()..]), "{folded}");
        assert_eq!(crate::edit::FileChange::to(&file, &folded).text(), folded);
    }
    assert!(!is_same_program(WORK, &WORK.replace("\"x\"", "\" x\"")));
    assert!(is_same_program("import a.B; import a.C; class A {}", "import a.C;\nimport a.B;\nclass A { /* A. */ }"));
}

#[cfg(unix)]
#[test]
fn a_command_vets_and_formats_a_copy() {
    let fixture = Fixture::with(&[("shared/java/p/Work.java", WORK)], &[], |module| {
        // The sources lie behind an absolute link, through which a plain copy would write to the original.
        let root = &module.test_run.working_directory;
        fs::create_dir(root.join("src")).unwrap();
        crate::jvm::link(&root.join("shared"), &root.join("src/main")).unwrap();
    });
    let workspace = &fixture.workspace;
    let files = [workspace.source(0, PATH).unwrap()];
    let patch = variant(workspace, "int sum = 0;", "int  sum = 1;");
    let vet = |command: &str| Vetter::new(workspace, command, &files).unwrap().vet(&patch).unwrap();
    let sed = |script: &str| vet(&format!("sed -i.bak '{script}' $GIN_FILES")).unwrap();

    let tidy = sed("s/int  sum/int sum/");
    assert_eq!(tidy.variant.changes[0].text(), WORK.replace("sum = 0", "sum = 1"));
    assert!(tidy.is_same_program);
    assert_eq!(sed("s/ = /=/").variant.changes[0].text(), WORK.replace("int sum = 0", "int  sum=1"));
    assert!(!sed("s/sum = 1/sum = 2/").is_same_program);
    let why = vet("! grep 'int  ' $GIN_FILES").err().unwrap();
    assert!(why.contains("fails") && why.ends_with("int  sum = 1;"), "{why}");
    let message = complaint(Vetter::new(workspace, "echo broken; exit 3", &files));
    assert!(message.contains("unpatched") && message.contains("broken"), "{message}");
    assert_eq!(fs::read_to_string(fixture.folder.path().join(PATH)).unwrap(), WORK);
}

const RECORDER: &str = r#"package p;
public class Recorder {
    public static void main(String[] arguments) throws Exception {
        record("empty", "jdk.JVMInformation", () -> { });
        record("foreign", "jdk.ExecutionSample", () -> "abab".replaceAll("(a|b)+c", "x"));
        record("busy", "jdk.ExecutionSample", () -> { Work.spin(20000); Work.spin("ab".repeat(150)); });
    }
    static void record(String name, String event, Runnable work) throws Exception {
        try (jdk.jfr.Recording recording = new jdk.jfr.Recording()) {
            recording.enable(event).with("period", "1 ms");
            recording.start();
            java.lang.management.ThreadMXBean clock = java.lang.management.ManagementFactory.getThreadMXBean();
            long end = clock.getCurrentThreadCpuTime() + 500_000_000L;
            while (clock.getCurrentThreadCpuTime() < end) for (int i = 0; i < 20; i++) work.run();
            recording.dump(java.nio.file.Paths.get(name + ".jfr"));
        }
    }
}"#;

#[test]
fn a_recording_charges_library_time_to_the_projects_methods() {
    let fixture = Fixture::with(&[(PATH, WORK), ("src/test/java/p/Recorder.java", RECORDER)], &[], |_| ());
    let (workspace, folder) = (&fixture.workspace, fixture.folder.path());
    let classpath = env::join_paths([workspace.main_classes(0), workspace.test_classes(0)]).unwrap();
    let java = &workspace.project.modules[0].java;
    succeed(Command::new(java).arg("-cp").arg(classpath).arg("p.Recorder").current_dir(folder));
    let read = |name: &str| Production::read(workspace, &folder.join(name));

    let busy = read("busy.jfr").unwrap();
    let hot = busy.hot_methods.iter().map(|hotspot| &*hotspot.method).sorted().collect_vec();
    assert_eq!(hot, ["p.Work.spin(String)", "p.Work.spin(int)"]);
    assert!(busy.hot_methods[0].share >= busy.hot_methods[1].share);
    assert!(complaint(read("empty.jfr")).contains("no execution samples"));
    assert!(complaint(read("foreign.jfr")).contains("none in a method of the main sources"));
    let whole = fs::read(folder.join("busy.jfr")).unwrap();
    fs::write(folder.join("cut.jfr"), &whole[..whole.len() / 2]).unwrap();
    for name in ["cut.jfr", PATH] {
        assert!(complaint(read(name)).contains("not a whole JFR file"), "{name}");
    }
    assert!(complaint(Benchmarks::find(workspace, ".", Duration::from_secs(1), false)).contains("JMH is not on"));
}

#[test]
fn a_slowdown_needs_more_than_noise() {
    let judge = |ratios: [f64; 5]| benchmarks::verdict([("b".to_owned(), ratios.to_vec())].into());
    assert!(judge([0.8, 0.85, 0.78, 0.9, 0.82]).is_err());
    assert!(judge([0.8, 1.1, 0.95, 1.05, 0.9]).is_ok());
    assert!(judge([0.99, 0.991, 0.989, 0.99, 0.99]).is_ok());
    assert!(judge([2.0, 2.1, 1.9, 2.0, 2.0]).unwrap()[0].speed_up.low > 1.5);
}

#[test]
fn the_projects_benchmark_rejects_a_slower_variant() {
    const JMH: &[&str] = &[
        "org.openjdk.jmh:jmh-core:1.37",
        "org.openjdk.jmh:jmh-generator-annprocess:1.37",
        "net.sf.jopt-simple:jopt-simple:5.0.4",
        "org.apache.commons:commons-math3:3.6.1",
    ];
    let bench = "package p; public class Bench { @org.openjdk.jmh.annotations.Benchmark public int idle() { return Work.idle(); } }";
    let folder = TempDir::new().unwrap();
    let files = [(PATH, WORK), ("src/test/java/p/Bench.java", bench)];
    let mut project = write_project(folder.path(), &files, &[JUNIT_4, JMH].concat());
    let module = &mut project.modules[0];
    let classes = module.test.classes.insert(module.build_directory.join("test-classes"));
    let mut javac = Command::new(module.java.with_file_name("javac"));
    javac.args(["-processor", "org.openjdk.jmh.generators.BenchmarkProcessor", "-d"]).arg(classes);
    javac.arg("-cp").arg(env::join_paths(&module.test.classpath).unwrap());
    succeed(javac.args(files.map(|(path, _)| path)).current_dir(folder.path()));
    fs::remove_file(module.build_directory.join("test-classes/p/Work.class")).unwrap();
    module.test_run.jvm_arguments.push("-XX:TieredStopAtLevel=1".into());
    let scratch = project.build_directory.join("scratch");
    let workspace = &Workspace::open(&project, &scratch, &TestHost::default(), &Cancel::default()).unwrap();

    let time = Duration::from_millis(30);
    assert!(complaint(Benchmarks::find(workspace, "Absent", time, false)).contains("no benchmark matches `Absent`"));
    let slower = variant(workspace, "return 1;", "return spin(20000);");
    let classes = workspace.compile(&slower).unwrap().unwrap();
    let why =
        Benchmarks::find(workspace, "Bench.idle", time, false).unwrap().judge(&slower, &classes).unwrap().unwrap_err();
    assert!(why.contains("slows down") && why.contains("p.Bench.idle (thrpt)"), "{why}");
}
