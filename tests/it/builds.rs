//! Tests that are green in the build are green in gin.

use std::collections::BTreeSet;

use crate::harness::Project;

#[test]
fn tests_run_as_surefire_would_run_them() {
    let (project, proof) = (Project::fixture("reactor"), tempfile::tempdir().unwrap());
    let property = format!("-Dproof={}", proof.path().display());
    project.goal("improve", &[&property, "-Dgin.allowExternal", "-Dgin.budget=2s", "-Dgin.workers=1"]).succeeds();

    // Neither the excluded test nor JaCoCo has left its file.
    let found: BTreeSet<_> = proof.path().read_dir().unwrap().map(|file| file.unwrap().file_name()).collect();
    let expected = ["arg-line", "assertions", "environment", "folder", "junit-5.8", "junit-6"];
    assert_eq!(found, expected.map(Into::into).into());

    assert_eq!(project.json("target/gin/improve/result.json")["options"]["budget"], "2s");
    assert!(!project.root.join("app/target/gin").exists());
    // The licence check does not stumble over the results.
    project.maven(&["--non-recursive", "validate"]).succeeds();
}
