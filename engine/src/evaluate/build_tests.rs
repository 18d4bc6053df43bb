//! Ways in which a described build is awkward.

use std::env;
use std::fs::{self, File};
use std::io::Write;
use std::path::{Path, PathBuf};
use std::process::Command;
use std::sync::Arc;

use itertools::Itertools;
use tempfile::TempDir;
use zip::ZipWriter;
use zip::write::SimpleFileOptions;

use super::workspace::{files_below, slashed};
use super::*;
use crate::Cancel;
use crate::edit::{Edit, FileChange, Patch, Site, Splice, Variant, rewrite};
use crate::project::{Module, Project, SourceSet};
use crate::testing::{JUNIT_4, TestHost, jar, write_project};

fn open(project: &Project) -> Workspace {
    let scratch = project.build_directory.join("gin/scratch");
    Workspace::open(project, &scratch, &TestHost::default(), &Cancel::default()).unwrap()
}

fn target(workspace: &Workspace, pattern: &str) -> Target {
    workspace.targets(&[pattern.parse().unwrap()]).unwrap().remove(0)
}

fn opening_with(target: &Target, code: &str) -> Variant {
    let start = target.method.body.start + 1;
    Variant::of(&target.file, vec![Splice { range: start..start, text: code.into() }])
}

/// All tests must pass on the original, and `reaching` of them call the target. `None` for what does not compile.
fn judge(workspace: &Workspace, target: &Target, reaching: usize, variants: &[Variant]) -> Vec<Option<bool>> {
    let settings = Settings { workers: 1, ..Settings::default() };
    let baseline = Baseline::take(workspace, &Scope::default(), &settings, &TestHost::default()).unwrap();
    assert!(baseline.set_aside().is_empty(), "{:?}", baseline.set_aside());
    assert_eq!(baseline.covering(target).len(), reaching);
    let mut evaluator = Evaluator::new(workspace, settings);
    let test_set = evaluator.test_set(target, &baseline.covering(target)).unwrap();
    let outcomes = evaluator.evaluate(&test_set, variants).unwrap();
    outcomes.iter().map(|outcome| outcome.compiled().then(|| outcome.passed())).collect()
}

fn write_jar(path: &Path, files: impl IntoIterator<Item = (String, Vec<u8>)>) -> PathBuf {
    let mut archive = ZipWriter::new(File::create(path).unwrap());
    for (name, bytes) in files {
        archive.start_file(name, SimpleFileOptions::default()).unwrap();
        archive.write_all(&bytes).unwrap();
    }
    archive.finish().unwrap();
    path.to_owned()
}

#[test]
#[cfg(unix)]
fn links_latin_1_and_thousands_of_jars_change_no_verdict() {
    let source = "package p;
        import java.util.*;
        class Helper { static String mark() { return \"\u{e9}\"; } }
        public class Names {
            @org.apiguardian.api.API(status = org.apiguardian.api.API.Status.STABLE)
            public static Map<String, List<Integer>> index(int n) {
                return Collections.singletonMap(\"caf\" + Helper.mark(), Arrays.asList(n));
            }
        }";
    let test = r#"package p;
        import java.io.File;
        public class NamesTest {
            @org.junit.Test public void indexes() throws Exception {
                assert Names.index(1).get("café").get(0) == 1;
                assert getClass().getResource("/1999.txt") != null;
                assert getClass().getResource("/org/apiguardian/api/API.class") == null;
                assert "runtime".equals(System.getProperty("chosen"));
                assert new File("target/unpacked/data.txt").exists();
                assert new File("target").list((folder, name) -> name.startsWith("other")).length == 0;
                String.class.getDeclaredField("value").setAccessible(true);
            }
        }"#;
    let folder = TempDir::new().unwrap();
    let root = folder.path().join("my link");
    fs::create_dir(folder.path().join("my app")).unwrap();
    crate::jvm::link(&folder.path().join("my app"), &root).unwrap();
    let path = "src/main/java/p/Names.java";
    let files = [
        (path, ""),
        ("src/test/java/p/NamesTest.java", test),
        ("target/unpacked/data.txt", ""),
        ("target/other.log", ""),
    ];
    let mut project = write_project(&root, &files, JUNIT_4);
    fs::write(root.join(path), source.chars().map(|c| c as u8).collect_vec()).unwrap();

    let module = &mut project.modules[0];
    module.main.encoding = Some("ISO-8859-1".into());
    module.main.compiler_arguments = vec!["--release=8".into(), "-J-Xmx1m".into()];
    module.main.classpath = vec![jar("org.apiguardian:apiguardian-api:1.1.2")];
    module.test.classpath.extend((0..2000).map(|number| {
        let path = folder.path().join(format!("{}-{number}.jar", "long".repeat(25)));
        write_jar(&path, [(format!("{number}.txt"), Vec::new())])
    }));
    module.test_run.environment =
        env::vars().filter(|(name, _)| name == "PATH").chain([("LANG".into(), "C".into())]).collect();
    module.test_run.jvm_arguments.extend(["--add-opens", "java.base/java.lang=ALL-UNNAMED"].map(String::from));
    // The tests' Java has no compiler, as a toolchain's may not.
    let runtime = folder.path().join("java");
    let script = format!(
        "#!/bin/sh\nexec '{}' --limit-modules java.se,jdk.management,jdk.unsupported -Dchosen=runtime \"$@\"",
        module.java.display()
    );
    // A file that this process wrote could still be open in a child of another thread, and then cannot be run.
    let write =
        Command::new("sh").args(["-c", "printf %s \"$0\" > \"$1\" && chmod +x \"$1\"", &script]).arg(&runtime).status();
    assert!(write.unwrap().success());
    module.compiler_java = Some(std::mem::replace(&mut module.java, runtime));

    let workspace = open(&project);
    let index = target(&workspace, "p.Names.index(int)");
    let variants = ["\"\u{e9}\".length();", "n++;", "\"\".isBlank();"].map(|code| opening_with(&index, code));
    assert_eq!(judge(&workspace, &index, 1, &variants), [Some(true), Some(false), None]);
    assert!(variants[0].unified_diff().windows(3).any(|bytes| bytes == b"\"\xe9\""));
    assert_eq!(target(&workspace, "p.Helper.mark").file.path(), path);
}

#[test]
fn preview_features_compile_and_load() {
    let source = "package p;
        public class Kinds {
            public static String of(Object it) { return switch (it) { case String text -> text; default -> \"\"; }; }
        }";
    let test = r#"package p;
        public class KindsTest { @org.junit.Test public void names() { assert Kinds.of("a").equals("a"); } }"#;
    let folder = TempDir::new().unwrap();
    let files = [("src/main/java/p/Kinds.java", source), ("src/test/java/p/KindsTest.java", test)];
    let mut project = write_project(folder.path(), &files, JUNIT_4);
    let module = &mut project.modules[0];
    let version = String::from_utf8(Command::new(&module.java).arg("--version").output().unwrap().stdout).unwrap();
    let release = version.split(|c: char| !c.is_ascii_digit()).find(|word| !word.is_empty()).unwrap();
    // In later releases the switch is no preview, so javac is told to mark the classes anyway.
    let arguments = ["--release", release, "--enable-preview", "-XDforcePreview"].map(String::from);
    module.main.compiler_arguments = arguments.to_vec();
    module.test.compiler_arguments = arguments.to_vec();
    module.test_run.jvm_arguments.push("--enable-preview".into());

    let workspace = open(&project);
    assert_eq!(fs::read(workspace.main_classes(0).join("p/Kinds.class")).unwrap()[4..6], [0xff, 0xff]);
    let of = target(&workspace, "p.Kinds.of");
    let variants = ["it.hashCode();", "it = 1;"].map(|code| opening_with(&of, code));
    assert_eq!(judge(&workspace, &of, 1, &variants), [Some(true), Some(false)]);
}

#[test]
fn lomboks_members_and_settings_reach_rewrites_and_variants() {
    let source = r#"package p;
        @lombok.extern.slf4j.Slf4j @lombok.Getter @lombok.AllArgsConstructor
        public class Title {
            private final String text;
            public String slug() {
                LOG.debug("{}", getText());
                return getText().replaceAll("[^a-z]+", "-");
            }
        }"#;
    let test = r#"package p;
        public class TitleTest { @org.junit.Test public void slugs() { assert new Title("a b").slug().equals("a-b"); } }"#;
    let files = [
        ("src/main/java/p/Title.java", source),
        ("src/test/java/p/TitleTest.java", test),
        ("lombok.config", "lombok.log.fieldName = LOG"),
    ];
    let folder = TempDir::new().unwrap();
    let slf4j = "org.slf4j:slf4j-api:1.7.36";
    let mut project = write_project(folder.path(), &files, &[JUNIT_4, &[slf4j]].concat());
    let (main, lombok) = (&mut project.modules[0].main, jar("org.projectlombok:lombok:1.18.42"));
    main.compiler_arguments =
        ["-processorpath", lombok.to_str().unwrap(), "-Xlint:all", "-Werror"].map(String::from).into();
    main.classpath = vec![lombok, jar(slf4j)];

    let workspace = open(&project);
    let slug = target(&workspace, "p.Title.slug");
    let facts = Some(Arc::new(facts(&workspace, 0, &slug.file).unwrap()));
    let found = rewrite::find(&Site { file: slug.file.clone(), method: slug.method.clone(), facts });
    let rewritten = Patch { edits: found.into_iter().map(Edit::Rewrite).collect() }.apply(&slug.file).variant;
    assert!(rewritten.changes[0].text().contains("Pattern.compile"));
    assert!(workspace.compile_strictly(&rewritten).unwrap().is_ok());
    let variants = [rewritten, opening_with(&slug, "if (LOG != null) return getText();")];
    assert_eq!(judge(&workspace, &slug, 1, &variants), [Some(true), Some(false)]);
}

#[test]
fn groovy_tests_in_a_jar_of_another_module_judge_java_code_that_calls_groovy() {
    let files = [
        (
            "src/main/java/p/Price.java",
            "package p; public class Price { public static int of(int n) { return Tax.on(n); } }",
        ),
        ("src/main/java/p/Tax.groovy", "package p\nclass Tax { static int on(int n) { n * 2 } }"),
        (
            "checks/PriceTest.groovy",
            "package p\nclass PriceTest { @org.junit.Test void 'adds tax'() { assert Class.forName('p.Price').of(2) == 4 } }",
        ),
    ];
    let folder = TempDir::new().unwrap();
    let (root, groovy) = (folder.path(), "org.apache.groovy:groovy:4.0.28");
    let mut project = write_project(root, &files, &[JUNIT_4, &[groovy]].concat());
    let template = project.modules.remove(0);
    let mut compile = Command::new(&template.java);
    compile.args(["-XX:TieredStopAtLevel=1", "-cp"]).arg(env::join_paths(&template.test.classpath).unwrap());
    compile.args(["org.codehaus.groovy.tools.FileSystemCompiler", "-d", "target/groovy", files[1].0, files[2].0]);
    assert!(compile.current_dir(root).status().unwrap().success());
    let compiled = root.join("target/groovy");
    let tests = files_below(&compiled, "class").filter(|file| !file.ends_with("Tax.class")).collect_vec();
    let entry = |file: &PathBuf| (slashed(file.strip_prefix(&compiled).unwrap()), fs::read(file).unwrap());
    let test_jar = write_jar(&root.join("target/tests.jar"), tests.iter().map(entry));
    tests.iter().for_each(|file| fs::remove_file(file).unwrap());

    let classes = root.join("target/classes");
    let main =
        SourceSet { other_outputs: vec![compiled.clone()], classpath: vec![jar(groovy)], ..template.main.clone() };
    project.modules.push(Module { main, test: SourceSet::default(), ..template.clone() });
    fs::rename(open(&project).main_classes(0), &classes).unwrap();
    project.modules[0].main.classes = Some(classes.clone());
    let classpath = [classes, compiled, test_jar.clone()].into_iter().chain(template.test.classpath.clone());
    let test = SourceSet { classpath: classpath.collect(), ..SourceSet::default() };
    let mut checks =
        Module { main: SourceSet::default(), test, build_directory: root.join("checks/target"), ..template };
    checks.test_run.scanned = vec![test_jar];
    project.modules.push(checks);

    let workspace = open(&project);
    assert_eq!(workspace.source_paths(), [(0, files[0].0.to_owned())]);
    let of = target(&workspace, "p.Price.of");
    let variants = ["Tax.on(0);", "n++;"].map(|code| opening_with(&of, code));
    assert_eq!(judge(&workspace, &of, 1, &variants), [Some(true), Some(false)]);
}

#[test]
fn a_change_in_two_modules_compiles_against_its_own_classes() {
    let folder = TempDir::new().unwrap();
    let root = folder.path();
    let files = [
        ("src/main/java/p/Tax.java", "package p; public class Tax { public static int on(int n) { return n; } }"),
        ("shop/src/main/java/q/Price.java", "package q; class Price { int of(int n) { return n + p.Tax.on(n); } }"),
    ];
    let mut project = write_project(root, &files, JUNIT_4);
    let classes = root.join("target/classes");
    fs::rename(open(&project).main_classes(0), &classes).unwrap();
    project.modules[0].main.classes = Some(classes.clone());
    let mut shop = write_project(&root.join("shop"), &[], JUNIT_4).modules.remove(0);
    shop.main.classpath.push(classes.clone());
    shop.test.classpath.push(classes);
    project.modules.push(shop);

    let workspace = open(&project);
    let replacing = |module: usize, old: &str, new: &str| {
        let (path, text) = files[module];
        FileChange::to(&workspace.source(module, path).unwrap(), &text.replace(old, new))
    };
    let compiles = |changes| workspace.compile(&Variant { changes }).unwrap().is_ok();
    let (renamed, following) = (replacing(0, "on(", "upon("), replacing(1, "on(", "upon("));
    assert!(compiles(vec![following.clone(), renamed.clone()]));
    assert!(!compiles(vec![following]));
    assert!(!compiles(vec![renamed, replacing(1, "n + ", "n - ")]));
}
