//! The project's rules and the choice of targets, through whole runs.

use std::fs;
use std::process::Command;

use itertools::Itertools;
use serde_json::Value as Json;
use tempfile::TempDir;

use crate::jobs::{self, Job, Request};
use crate::project::{Build, Project};
use crate::testing::{JUNIT_4, TestHost, write_project};
use crate::{Cancel, Result};

const WORDS: &str = r#"package p;

public class Words {
    public static boolean isCode(String text) {
        return text.matches("[A-Z]{2}-[0-9]+|[a-fx]{4,}|(x|y|z)+[0-9]?");
    }

    @SuppressWarnings({"unused", "gin"})
    public static boolean isSuppressed(String text) {
        return text.matches("[a-z]+[0-9]");
    }

    public static void main(String[] arguments) {
        java.lang.management.ThreadMXBean clock = java.lang.management.ManagementFactory.getThreadMXBean();
        long end = clock.getCurrentThreadCpuTime() + 500_000_000L;
        for (long i = 0; i % 100_000 != 0 || clock.getCurrentThreadCpuTime() < end; i++) {
            last = Long.toString(i);
        }
    }

    static String last;
}
"#;

const WORDS_TEST: &str = r#"package p;
public class WordsTest {
    @org.junit.Test public void codes() {
        for (int i = 0; i < 20; i++) org.junit.Assert.assertTrue(Words.isCode("AB-" + i) && !Words.isCode("q" + i));
        org.junit.Assert.assertTrue(Words.isSuppressed("a1") && Made.is("a1") && Old.is("a1"));
    }
}"#;

fn improve(project: &Project, options: &[(&str, &str)]) -> Result<(Json, String)> {
    let common =
        [("edits", "REWRITE"), ("workers", "1"), ("workload", "none"), ("exclude", "**/Old.java, **/absent/**")];
    let options = common.iter().chain(options).map(|&(name, value)| (name.into(), value.into())).collect();
    let host = TestHost::default();
    jobs::run(Request { job: Job::Improve, project: project.clone(), options }, &host, &Cancel::default())?;
    let result = fs::read(project.build_directory.join("gin/improve/result.json")).unwrap();
    Ok((serde_json::from_slice(&result).unwrap(), host.logged()))
}

#[cfg(unix)]
#[test]
fn a_patch_keeps_to_the_rules_and_can_be_refused() {
    let class =
        |name| format!("package p; class {name} {{ static boolean is(String s) {{ return s.matches(\"a+1\"); }} }}");
    let files = [
        ("src/main/java/p/Words.java", WORDS),
        ("src/main/java/p/Made.java", &format!("// Generated code. DO NOT EDIT.\n{}", class("Made"))),
        ("src/main/java/p/Old.java", &class("Old")),
        ("src/test/java/p/WordsTest.java", WORDS_TEST),
    ];
    let folder = TempDir::new().unwrap();
    let mut project = write_project(folder.path(), &files, JUNIT_4);
    let formatting = ["-i.bak", "s/matcher(text)/matcher( text )/", files[0].0].map(String::from).into();
    project.build = Some(Build { program: "sed".into(), formatting, ..Build::default() });
    let read = |name: &str| fs::read_to_string(project.build_directory.join("gin/improve").join(name)).unwrap();

    let (result, log) = improve(&project, &[]).unwrap();
    assert!(log.contains("`**/absent/**` in `exclude` matches no"), "{log}");
    let skipped = result["skipped"].as_array().unwrap().iter().map(|it| it["what"].as_str().unwrap()).collect_vec();
    assert_eq!(skipped, ["src/main/java/p/Made.java", "src/main/java/p/Old.java", "p.Words.isSuppressed(String)"]);
    let [finding] = &result["findings"].as_array().unwrap()[..] else { panic!("{result:#}") };
    assert_eq!(finding["verdict"], "accepted", "{finding:#}");
    let (patch, benchmark) = (read(finding["patchFile"].as_str().unwrap()), finding["benchmarkFile"].as_str().unwrap());
    assert!(patch.contains("matcher( text )") && read("all.patch").contains("matcher( text )"), "{patch}");
    assert!(patch.contains(benchmark) && read(benchmark).contains("Words.isCode("), "{patch}");

    let entry = patch.lines().rfind(|line| line.starts_with('#')).unwrap().trim_start_matches('#');
    fs::create_dir(folder.path().join(".gin")).unwrap();
    fs::write(folder.path().join(".gin/refused.txt"), entry).unwrap();
    fs::write(folder.path().join(files[0].0), format!("// Every line has moved.\n{WORDS}")).unwrap();
    let mut record = Command::new(&project.modules[0].java);
    record.args(["-XX:StartFlightRecording=filename=app.jfr,settings=profile", files[0].0]).current_dir(folder.path());
    assert!(record.output().unwrap().status.success());
    let (result, log) = improve(&project, &[("methods", "p.Words"), ("recording", "app.jfr")]).unwrap();
    assert!(log.contains("No passing test reaches p.Words.main(String[])"), "{log}");
    assert_eq!(result["hotButUntested"][0]["method"], "p.Words.main(String[])");
    assert!(log.contains("Skipped p.Words.isSuppressed(String), although it is named"), "{log}");
    assert_eq!(result["skipped"][1]["reason"], "precompile-regex is refused by .gin/refused.txt, line 1");
    assert!(result["findings"].as_array().unwrap().is_empty(), "{result:#}");

    let message = improve(&project, &[("methods", "p.Old")]).unwrap_err().to_string();
    assert!(message.contains("every named method is excluded") && message.contains("**/Old.java"), "{message}");
}

#[test]
fn a_suite_too_quick_to_time_gives_targets_and_each_says_whether_it_was_searched() {
    let sums = "package p;
public class Sums {
    public static int to(int last) {
        int sum = 0;
        for (int i = 1; i <= last; i++) sum += i;
        return sum;
    }
    public static int one() { return 1; }
    public static void purge(java.io.File file) {
        if (file != null) {
            file.delete();
        }
    }
}";
    let test = "package p; public class SumsTest {
        @org.junit.Test public void sums() { Sums.purge(null); org.junit.Assert.assertEquals(7, Sums.to(3) + Sums.one()); } }";
    let folder = TempDir::new().unwrap();
    let files = [("src/main/java/p/Sums.java", sums), ("src/test/java/p/SumsTest.java", test)];
    let project = write_project(folder.path(), &files, JUNIT_4);
    let (result, log) = improve(&project, &[("edits", "STATEMENT"), ("evaluations", "1")]).unwrap();
    let findings = result["findings"].as_array().unwrap().iter();
    let verdicts = findings.map(|it| format!("{} {}", it["method"], it["verdict"])).sorted().collect_vec();
    assert_eq!(
        verdicts,
        [r#""p.Sums.purge(java.io.File)" "not-searched""#, r#""p.Sums.to(int)" "nothing-found""#],
        "{log}"
    );
    assert!(log.contains("Not searched: Sums.purge (it deletes files") && !log.contains("Nothing found"), "{log}");
}

const SHOP: &str = r#"package p;
public class Shop {
    public static long total(int[] prices) {
        long total = 0;
        java.util.Set<String> labels = new java.util.TreeSet<>();
        for (int price : prices) {
            labels.add("price " + price);
            total += price;
        }
        return total;
    }

    public static boolean isCode(String text) {
        return text.matches("[A-Z]{2}-[0-9]+|[a-f]{4,}|(x|y|z)+[0-9]?");
    }

    public static boolean isOldCode(String text) {
        return text.matches("[A-Z]{3}-[0-9]+|[a-f]{5,}|(x|y|z)+[0-9]?");
    }

    public static void main(String[] arguments) {
        total(new java.util.Random(1).ints(500).toArray());
    }
}
"#;

fn shop(folder: &TempDir) -> Project {
    let test = r#"package p; public class ShopTest {
        @org.junit.Test public void totals() { org.junit.Assert.assertEquals(45, Shop.total(new int[] {40, 2, 3})); }
        @org.junit.Test public void codes() { org.junit.Assert.assertTrue(Shop.isCode("AB-1") && !Shop.isOldCode("q")); }
    }"#;
    write_project(
        folder.path(),
        &[("src/main/java/p/Shop.java", SHOP), ("src/test/java/p/ShopTest.java", test)],
        JUNIT_4,
    )
}

#[test]
fn the_search_speeds_up_a_named_workload_and_minor_rewrites_share_a_patch() {
    let folder = TempDir::new().unwrap();
    let project = shop(&folder);
    let options = [("workload", "p.Shop"), ("edits", "REWRITE,DeleteStatement"), ("evaluations", "40")];
    let (result, log) = improve(&project, &options).unwrap();
    assert_eq!(result["workload"]["calls"][0]["method"], "Shop.main(String[])", "{log}");
    assert_eq!(result["targets"][0]["method"], "p.Shop.total(int[])", "{log}");
    assert!(result["workload"]["speedUp"]["low"].as_f64().unwrap() > 2.0, "{log}");

    let accepted = result["findings"].as_array().unwrap().iter().filter(|it| it["verdict"] == "accepted");
    let files = accepted.map(|it| (it["minor"] == true, it["patchFile"].as_str().unwrap())).collect_vec();
    let [(false, searched), (true, minor), (true, other_minor)] = files[..] else { panic!("{result:#}") };
    let read = |name: &str| fs::read_to_string(project.build_directory.join("gin/improve").join(name)).unwrap();
    assert_eq!(read(searched).lines().filter(|it| it.starts_with("-  ") && it.contains("labels")).count(), 2);
    assert_eq!((minor, read(minor).matches("\n-        return text.matches(").count()), (other_minor, 2));
    assert!(read("all.patch").contains("the workload is"), "{log}");

    let message = improve(&project, &[("workload", "p.Absent")]).unwrap_err().to_string();
    assert!(message.contains("`workload=p.Absent` gives no call"), "{message}");
}
