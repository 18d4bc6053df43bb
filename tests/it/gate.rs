//! The gate through Maven, which builds the base in a second run of itself.

use crate::harness::Project;

#[test]
fn a_regression_on_a_branch_fails_the_goal_and_is_annotated() {
    let mut project = Project::copy_of("examples/blog");
    project.environment = vec![("GITHUB_ACTIONS", "true"), ("GITHUB_STEP_SUMMARY", "job summary.md")];
    let git = |line: &str| {
        let identity = "-c user.name=test -c user.email=test@example.org";
        project.run("git", &format!("{identity} {line}").split(' ').collect::<Vec<_>>()).succeeds();
    };
    git("init --initial-branch=main");
    git("add .");
    git("commit --message=base");
    git("checkout -b topic");
    let slugs = "src/main/java/org/example/blog/Slugs.java";
    project.edit(slugs, "slug.isEmpty()", "String.format(\"%9000s\", slug).trim().isEmpty()");
    git("commit --all --message=slower");

    let ended = project.goal("gate", &["-Dgin.base=main", "-Dgin.workers=1"]);
    ended
        .exits_with(1)
        .says("the gate failed at org.example.blog.Slugs.")
        .says(&format!("\n::error file={slugs},line="));
    assert!(project.read("target/gin/gate/gate.csv").contains(",regressed,"));
    assert!(project.read("job summary.md").contains("Performance gate: failed"));
    git("diff --quiet HEAD");
}

#[test]
fn a_repository_of_another_user_is_named_with_its_remedy() {
    let mut project = Project::empty();
    project.write("src/main/java/A.java", "class A {}");
    project.run("git", &["init"]).succeeds();
    // Only root could really give the folder away. The user's own settings may trust every folder.
    project.environment =
        vec![("GIT_TEST_ASSUME_DIFFERENT_OWNER", "1"), ("GIT_CONFIG_GLOBAL", "none"), ("GIT_CONFIG_NOSYSTEM", "1")];
    project.gin(&["gate", "--base", "main"]).exits_with(2).says("belongs to another user").says("--add safe.directory");
}
