//! The researcher's side of the command: Gin's tools, shards from a description, the server and extensions.

use std::io::Write;
use std::process::{Command, Stdio};

use itertools::Itertools;
use serde_json::{Value as Json, json};

use crate::harness::{COMMAND, Project};

const CLAMP: &str = "public class Clamp {
    public static int of(int n) {
        for (int i = 0; i < 50; i++) n += 0;
        return n > 9 ? 9 : n;
    }
}
";
const CLAMP_TEST: &str = "public class ClampTest {
    @org.junit.Test public void clamps() { org.junit.Assert.assertEquals(9, Clamp.of(12)); }
}
";

/// Code and tests in one folder, with no build and no JUnit, as Gin's examples have them.
fn flat_project() -> Project {
    let project = Project::empty();
    project.write("flat/Clamp.java", CLAMP);
    project.write("flat/ClampTest.java", CLAMP_TEST);
    project.write("flat/methods.csv", "\"Method\",\"Tests\"\n\"Clamp.of(int)\",\"ClampTest.clamps []\"\n");
    project
}

fn words(line: &str) -> Vec<&str> {
    line.split(' ').collect()
}

#[test]
fn gins_tools_take_gins_flags_and_write_its_columns() {
    let project = flat_project();
    let gin = |line: &str| project.gin(&words(&format!("{line} -d flat/ -c flat/ -m flat/methods.csv")));
    gin("gin.util.DeleteEnumerator -j -o out/rows.csv").succeeds().says("`-j` has no effect here");
    project.gin(&words("AggregateRandomSamplerOutput -if out/rows.csv")).succeeds();
    let rows = project.read("out/rows.csv_aggregated.csv");
    let deletion = r#""1","1","| gin.edit.line.DeleteLine ""flat/Clamp.java"":3 |","1","true","true","1","true","1","#;
    assert!(rows.lines().nth(1).unwrap().starts_with(deletion), "{rows}");
    assert!(project.read("sampler_timing.csv").parse::<u64>().is_ok());

    gin("GPFix -gn 2 -indNumber 3 -et gin.edit.line.DeleteLine,STATEMENT").succeeds();
    let rows = project.read("sampler_results.csv");
    assert!(
        rows.starts_with(r#""MethodName","Patch","Compiled","AllTestsPassed","TotalExecutionTime(ms)","Fitness","#)
    );
    assert_eq!(rows.lines().count(), 8);

    gin("RandomSampler -pnn 3").exits_with(2).says("no flag `-pnn`").says("-patchNumber");
    gin("RandomSampler -o flat/Clamp.java").exits_with(2).says("never writes a source");
    let tree_edit = "| gin.edit.statement.DeleteStatement flat/Clamp.java:10 |";
    project.gin(&["PatchAnalyser", "-f", "flat/Clamp.java", "-p", tree_edit]).exits_with(2).says("JavaParser");
    assert_eq!(project.read("flat/Clamp.java"), CLAMP);
}

#[test]
fn profiles_merge_however_they_were_saved() {
    let project = Project::empty();
    project.write("p1.csv", "Project,MethodIndex,Method,Count,Tests\nx,1,A.f(),2,T.a []\nx,2,A.g(),9,T.a []\n");
    project.write("p2.csv", "\u{feff}Run 2\r\nproject;methodindex;method;count;tests\r\n\r\nx;1;A.f();3;T.b []\r\n");
    project.gin(&words("MergeProfilerFiles -if p*.csv -of all.csv")).succeeds();
    assert_eq!(project.read("all.csv").lines().skip(1).join(""), r#""x","1","A.f()","5","T.a [],T.b []""#);
    project.gin(&words("MergeProfilerFiles -if p*.csv -of all.csv -n 1")).succeeds();
    assert!(project.read("all.csv").contains(r#""1","A.g()","9""#));
    project.write("p3.csv", "Project,MethodIndex,Method,Count,Tests\nx,1,A.f(),2,T.a []\nTotal,,,2,\n");
    project.gin(&words("MergeProfilerFiles -if p*.csv -of all.csv")).exits_with(2).says("p3.csv has a row with no");
    project.gin(&words("completions bash")).succeeds().says("--patch-count").says("RandomSampler");
}

#[test]
fn a_described_build_is_served_and_extended_without_maven() {
    let project = Project::copy_of("examples/blog");
    project.gin_with_plugin(&["describe"]).succeeds().says("Asking Maven");
    assert_eq!(
        project.json("target/gin/project.json")["project"]["modules"][0]["testRun"]["environment"].get("PATH"),
        None
    );
    project.write("pom.xml", "no longer a build");

    let (method, flags) = ("org.example.blog.Slugs.of", "--project target/gin/project.json --workers 1 --methods");
    let mut server = Command::new(&*COMMAND);
    server.arg("serve").args(words(flags)).arg(method).current_dir(&project.root);
    let mut server = server.stdin(Stdio::piped()).stdout(Stdio::piped()).spawn().unwrap();
    let stale = "| DeleteStatement \"Slugs.java\":20:9 @00000000 |";
    let requests = [
        json!({ "op": "locations", "method": method, "id": 7 }),
        json!({ "op": "edits", "method": method, "count": 3 }),
        json!({ "op": "evaluate", "method": method, "patches": ["|", ["gin.edit.line.DeleteLine Slugs.java:24"]] }),
        json!({ "op": "evaluate", "method": method, "patches": [stale] }),
        json!({ "op": "fly" }),
    ];
    server.stdin.take().unwrap().write_all(requests.iter().join("\n").as_bytes()).unwrap();
    let output = server.wait_with_output().unwrap();
    let replies: Vec<Json> = serde_json::Deserializer::from_slice(&output.stdout).into_iter().try_collect().unwrap();
    assert_eq!((&replies[0]["id"], &replies[0]["result"][0]["kind"]), (&json!(7), &json!("block")));
    assert_eq!(replies[1]["result"].as_array().unwrap().len(), 3);
    assert_eq!(
        (&replies[2]["result"][0]["passed"], &replies[2]["result"][1]["compiled"]),
        (&json!(true), &json!(false))
    );
    assert!(replies[3]["error"].as_str().unwrap().contains("has changed since"));
    assert!(replies[4]["error"].as_str().unwrap().contains("`evaluate`") && output.status.success());
}

#[test]
fn the_example_extensions_run_under_their_names() {
    let project = flat_project();
    let cases = [
        ("operator", "GPFix -et flip", "| Replace "),
        ("search", "search --search annealing --objectives size", "size from 29 to 11"),
        ("objective", "search --objectives steps", "steps from 53 to 3"),
    ];
    for (example, line, expected) in cases {
        let program = COMMAND.with_file_name("examples").join(example);
        let flags = match example {
            "operator" => "-d flat -c flat -m flat/methods.csv -o steps.csv",
            _ => {
                "--sources main --test-sources test --methods Clamp --evaluations 30 --edits DeleteStatement --workers 1"
            }
        };
        project.write("main/Clamp.java", CLAMP);
        project.write("test/ClampTest.java", CLAMP_TEST);
        let junit = ["junit/junit/4.13.2", "org/hamcrest/hamcrest-core/1.3"];
        let junit = junit.map(|folder| std::env::home_dir().unwrap().join(".m2/repository").join(folder).join("*"));
        let mut command = Command::new(program);
        command.args(words(line)).args(words(flags));
        if example != "operator" {
            command.arg("--classpath").arg(std::env::join_paths(junit).unwrap());
        }
        let ended = project.start(&mut command, None).wait();
        assert!((ended.succeeds().log.clone() + &project.read("steps.csv")).contains(expected), "{}", ended.log);
    }
}
