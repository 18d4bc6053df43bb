//! The example project, from sources to an applied patch.

use crate::harness::Project;

#[test]
fn the_command_improves_the_example() {
    let mut project = Project::copy_of("examples/blog");
    // The suite's own options turn off the optimising compiler, and one run must measure as a user's does.
    project.environment.push(("JAVA_TOOL_OPTIONS", "-XX:TieredStopAtLevel=4"));
    project.gin(&["improve", "--release", "11", "--budget", "45s", "--evaluations", "20"]).succeeds();
    project.run("git", &["apply", "target/gin/improve/all.patch"]).succeeds();
    assert!(project.read("src/main/java/org/example/blog/Slugs.java").contains("Pattern.compile("));
    project.maven(&["test"]).succeeds();
}

#[test]
fn a_patch_to_a_file_edited_meanwhile_is_stale() {
    let project = Project::copy_of("examples/blog");
    let mut run = project.start_gin(&[
        "improve",
        "--release=11",
        "--methods=org.example.blog.Slugs.of",
        "--edits=REWRITE",
        "--workload=none",
    ]);
    run.wait_until(|run| run.log().contains("Preview"));
    project.edit("src/main/java/org/example/blog/Slugs.java", "a post needs", "every post needs");
    run.wait().succeeds().says("edited during the run");
    assert_eq!(project.json("target/gin/improve/result.json")["findings"][0]["verdict"], "stale");
    assert!(!project.root.join("target/gin/improve/all.patch").exists());
}
