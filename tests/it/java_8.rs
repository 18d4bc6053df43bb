//! Both generators of tests, on the oldest JDK.

use crate::harness::{Ended, Project};

const GROUP: &str = r#"public class Group {
    private String name, chosen;
    private boolean required;
    public Group named(String name) { this.name = name; return this; }
    public void choose(Group other) { chosen = other.name; }
    public void require() { required = true; }
    public String getName() { return name; }
    public String getChosen() { return chosen; }
    public boolean isRequired() { return required; }
    public boolean isEmpty() { return chosen == null; }
}"#;

fn run_on(source: &str, job: &str, flags: &[&str]) -> (Project, Ended) {
    let java = xtask::tools::java_8().unwrap();
    let home = java.ancestors().nth(2).unwrap().to_str().unwrap();
    let mut project = Project::empty();
    project.write("src/main/java/Group.java", source);
    project.write("src/test/java/GroupTest.java", "class GroupTest {}");
    // The suite's own options are for a later JDK.
    project.environment.push(("JAVA_TOOL_OPTIONS", "-XX:TieredStopAtLevel=1"));
    let run = project.gin(&[&[job, "--java-home", home, "--output", "out"], flags].concat());
    (project, run)
}

/// What a job writes for `Group`.
fn generated(job: &str, flags: &[&str], file: &str) -> String {
    let (project, run) = run_on(GROUP, job, flags);
    run.succeeds();
    project.read(&format!("out/java/{file}.java"))
}

#[test]
fn our_generator_writes_tests() {
    let source = generated("generate-tests", &["--scenario", "none", "--evaluations", "300"], "GroupGeneratedTest");
    assert!(source.contains("assertTrue(group.isRequired());"), "{source}");
}

#[test]
fn evosuite_gives_the_same_tests_twice() {
    let [first, second] = [(); 2].map(|()| generated("evosuite", &["--statement-budget", "1000"], "Group_ESTest"));
    assert!(first.contains(".isRequired()"), "{first}");
    assert_eq!(first, second);
}

#[test]
fn evosuite_gives_up_on_a_class_that_it_cannot_construct() {
    let source = "public abstract class Group { public int sign(int n) { return n < 0 ? -1 : 1; } }";
    let (_project, run) = run_on(source, "evosuite", &[]);
    run.exits_with(2).says("no way to call the class").says("generate-tests");
}
