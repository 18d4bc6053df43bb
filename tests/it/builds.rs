//! Tests that are green in the build are green in gin.

use std::collections::{BTreeSet, HashMap};

use crate::harness::Project;

#[test]
fn tests_run_as_surefire_would_run_them() {
    let (project, proof) = (Project::fixture("reactor"), tempfile::tempdir().unwrap());
    let property = format!("-Dproof={}", proof.path().display());
    let brief = ["-Dgin.allowExternal", "-Dgin.budget=2s", "-Dgin.workers=1", "-Dgin.workload=none"];
    project.goal("improve", &[&[&*property], &brief[..]].concat()).succeeds();

    // Neither the excluded test nor JaCoCo has left its file.
    let found: BTreeSet<_> = proof.path().read_dir().unwrap().map(|file| file.unwrap().file_name()).collect();
    let expected = ["arg-line", "assertions", "environment", "folder", "junit-5.8", "junit-6"];
    assert_eq!(found, expected.map(Into::into).into());

    assert_eq!(project.json("target/gin/improve/result.json")["options"]["budget"], "2s");
    assert!(!project.root.join("app/target/gin").exists());
    // The licence check does not stumble over the results.
    project.maven(&["--non-recursive", "validate"]).succeeds();
}

#[test]
#[cfg(unix)]
fn the_baseline_agrees_with_surefire_on_modules_processors_and_executions() {
    let project = Project::fixture("depot");
    let link = project.root.with_file_name("link to it");
    std::os::unix::fs::symlink(&project.root, &link).unwrap();
    let pom = link.join("pom.xml").display().to_string();
    let sample = ["-Dgin.sampler=deletions", "-Dgin.edits=STATEMENT", "-Dgin.workers=1"];
    let ended = project.maven(&[&["--file", &pom, "test", "dev.ginrs:gin-maven-plugin:sample"][..], &sample].concat());
    ended.succeeds().says("Baseline: 6 passing, 0 set aside.").says("The build's test reports: 7 agree, 0 differ.");
    assert!(!ended.log.contains("Draft"), "{}", ended.log);

    // Tests of another module and execution see a variant that Lombok compiled, and a service sees one too.
    let mut table = csv::Reader::from_path(project.root.join("target/gin/sample/sample.csv")).unwrap();
    let rows: Vec<HashMap<String, String>> = table.deserialize().map(Result::unwrap).collect();
    for (test, actual) in [("paysByWeight", "100"), ("findsTheModulesService", " a ")] {
        let saw =
            |row: &HashMap<String, String>| row["UnitTest"].contains(test) && row["AssertionActualValue"] == actual;
        assert!(rows.iter().any(saw), "{test}: {rows:?}");
    }

    let file = "core/src/main/java/depot/core/Labels.java";
    let hunk = "@@ -8 +8,2 @@\n+        label.trim();\n         label = label.trim();\n";
    project.write("change.diff", format!("--- a/{file}\n+++ b/{file}\n{hunk}"));
    let ended = project.goal("analyse", &["-pl", "core", "-Dgin.patch=change.diff"]);
    ended.exits_with(1).says("does-not-compile").says("[ReturnValueIgnored]");
}
