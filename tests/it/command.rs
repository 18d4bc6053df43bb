//! The `gin` command: its flags, its messages and its folder of results.

use crate::harness::Project;

/// Sources and tests, with no build file and no libraries.
fn bare_project() -> Project {
    let project = Project::empty();
    project.write("src/main/java/A.java", "class A {}");
    project.write("src/test/java/ATest.java", "class ATest {}");
    project
}

#[test]
fn bad_flags_end_with_the_cause() {
    let project = bare_project();
    let cases: [(&[&str], &str); 8] = [
        (&["improve", "--budgte", "1s"], "--budget"),
        (&["improve", "--budget", "90"], "give a time with its unit"),
        (&["improve", "--workers", "-1"], "the option `workers` cannot be `-1`"),
        (&["improve", "--patch-count", "5"], "--patch-count"),
        (&["sample", "--edits", "STATMENT"], "`STATEMENT`"),
        (&["improve", "--classpath", "missing.jar"], "missing.jar"),
        (&["improve", "--java-home", "src"], "--java-home"),
        (&["improve", "--root", "src"], "--sources"),
    ];
    for (arguments, cause) in cases {
        project.gin(arguments).exits_with(2).says(cause);
    }
    assert!(!project.root.join("target").exists());
}

#[test]
fn a_folder_that_cannot_be_written_ends_the_run() {
    // Permissions would not stop root, but a file in the folder's place does.
    let project = bare_project();
    project.write("taken", "");
    project.gin(&["improve", "--output", "taken/results"]).exits_with(2).says("cannot write to").says("taken");
}

#[test]
fn the_users_own_patch_is_not_overwritten() {
    let project = bare_project();
    project.write("all.patch", "mine");
    project.gin(&["improve", "--output", "."]).exits_with(2).says("all.patch is in the way");
    assert_eq!(project.read("all.patch"), "mine");
}
