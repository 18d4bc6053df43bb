//! The example project, from sources to an applied patch.

use crate::harness::Project;

#[test]
fn the_command_improves_the_example() {
    let project = Project::copy_of("examples/blog");
    project.gin(&["improve", "--release", "11", "--budget", "45s", "--evaluations", "20"]).succeeds();
    project.run("git", &["apply", "target/gin/improve/all.patch"]).succeeds();
    assert!(project.read("src/main/java/org/example/blog/Slugs.java").contains("Pattern.compile("));
    project.maven(&["test"]).succeeds();
}
