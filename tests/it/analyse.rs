//! The analyse job, on patches to the example.

use crate::harness::{Ended, Project};

const SLUGS: &str = "src/main/java/org/example/blog/Slugs.java";
const ARCHIVE: &str = "src/main/java/org/example/blog/Archive.java";

/// Analyses the diff that git gives for some replacements, which are then undone.
fn analyse(workers: &str, edits: &[(&str, &str, &str)]) -> (Project, Ended) {
    let project = Project::copy_of("examples/blog");
    project.run("git", &["init", "--quiet"]).succeeds();
    project.run("git", &["add", "."]).succeeds();
    edits.iter().for_each(|(file, old, new)| project.edit(file, old, new));
    project.write("change.diff", &project.run("git", &["diff", "--no-color"]).log);
    project.run("git", &["checkout", "--quiet", "."]).succeeds();
    let ended = project.gin(&["analyse", "--release=11", "--patch", "change.diff", "--workers", workers]);
    project.run("git", &["diff", "--quiet"]).succeeds();
    (project, ended)
}

fn verdict(project: &Project) -> serde_json::Value {
    project.json("target/gin/analyse/result.json")["verdict"].clone()
}

#[test]
fn a_faster_patch_over_two_files_is_measured() {
    let (project, ended) = analyse(
        "1",
        &[
            (SLUGS, "import java.util.Locale;", "import java.util.Locale;\nimport java.util.regex.Pattern;"),
            (
                SLUGS,
                "= 40;",
                "= 40;\n    private static final Pattern MARKS = Pattern.compile(\"[\\\\p{M}'\\u2019]\");",
            ),
            (SLUGS, "slug.replaceAll(\"[\\\\p{M}'\\u2019]\", \"\")", "MARKS.matcher(slug).replaceAll(\"\")"),
            (ARCHIVE, "The published posts", "All published posts"),
        ],
    );
    ended.succeeds().says("Behaviour: the same").says("Speed: ");
    assert_eq!(project.json("target/gin/analyse/result.json")["methods"].as_array().unwrap().len(), 1);
    assert!(project.read(&format!("target/gin/analyse/sources/{ARCHIVE}")).contains("All published"));
    assert!(project.read("target/gin/analyse/analyse.csv").contains("org.example.blog.Slugs.of(String)"));
}

#[test]
fn a_difference_that_no_test_sees_fails_with_its_input() {
    let (project, ended) = analyse("2", &[(SLUGS, "[a-z][a-z0-9]*>", "[a-z]+>")]);
    ended.exits_with(1).says("differs");
    assert_eq!(verdict(&project), "differs");
}

#[test]
fn broken_and_uncheckable_patches_fail() {
    for (old, new, expected) in [
        ("String of(", "String from(", "does-not-compile"),
        ("static String of(", "static synchronized String of(", "unchecked"),
    ] {
        let (project, ended) = analyse("1", &[(SLUGS, old, new)]);
        ended.exits_with(1);
        assert_eq!(verdict(&project), expected);
    }
}

#[test]
fn a_patch_that_cannot_be_read_is_bad_input() {
    let project = Project::copy_of("examples/blog");
    project.gin(&["analyse", "--release=11"]).exits_with(2).says("`patch`");
    project.write("old.diff", format!("--- a/{SLUGS}\n+++ b/{SLUGS}\n@@ -1 +1 @@\n-no such line\n+other\n"));
    project.gin(&["analyse", "--release=11", "--patch", "old.diff"]).exits_with(2).says("Slugs.java");
}
