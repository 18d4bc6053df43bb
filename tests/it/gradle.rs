//! The Gradle plugin. A daemon is slow to start, so each version of Gradle gets one test and one daemon.

use std::env;
use std::path::PathBuf;
use std::process::Command;

use gin::project;

use crate::harness::{Ended, INSTALLED, Project, Started, eventually};

const TIDY: &str = "-Pgin.methods=shop.Names.tidy";

/// A project with its daemon, which is stopped when this is dropped.
struct Build {
    project: Project,
    launcher: PathBuf,
}

impl Build {
    fn new(project: Project, major: &str) -> Build {
        let settings = "org.gradle.configuration-cache=true\norg.gradle.vfs.watch=false";
        project.write("gradle.properties", format!("{settings}\norg.gradle.jvmargs=-Xmx1g {}\n", xtask::BRIEF_BUILD));
        Build { project, launcher: xtask::tools::gradle(major).unwrap() }
    }

    fn gradle(&self, arguments: &[&str]) -> Ended {
        self.start(Command::new(&self.launcher).args(arguments)).wait()
    }

    fn with_init_script(&self, arguments: &[&str]) -> Ended {
        self.gradle(&[&["-I", INSTALLED.join("gin.init.gradle").to_str().unwrap()], arguments].concat())
    }

    fn start(&self, command: &mut Command) -> Started {
        let path = env::var_os("PATH").unwrap();
        let folders = self.launcher.parent().map(PathBuf::from).into_iter().chain(env::split_paths(&path));
        command.env("PATH", env::join_paths(folders).unwrap());
        self.project.start(command.env("GRADLE_USER_HOME", xtask::target().join("test-gradle-home")), None)
    }

    fn daemons(&self) -> Vec<String> {
        let status = self.gradle(&["--status"]).log;
        status.lines().filter(|line| line.contains("IDLE") || line.contains("BUSY")).map(str::to_owned).collect()
    }
}

impl Drop for Build {
    fn drop(&mut self) {
        self.gradle(&["--stop"]);
    }
}

fn description(ended: &Ended) -> project::Project {
    let line = ended.log.lines().find_map(|line| line.strip_prefix("The build as gin sees it: "));
    serde_json::from_str(line.unwrap_or_else(|| panic!("{}", ended.log))).unwrap()
}

#[test]
fn gradle_8_runs_jobs_on_a_groovy_build_that_does_not_mention_the_plugin() {
    let build = Build::new(Project::fixture("gradle"), "8");
    let (project, root) = (&build.project, &build.project.root);

    // Each test that the build leaves out would fail, and so would the others without their settings.
    let sample = ["ginSample", TIDY, "-Pgin.sampler=empty", "-Pgin.workers=1"];
    build.with_init_script(&sample).succeeds().says("Configuration cache entry stored");
    let again = build.with_init_script(&sample);
    again.succeeds().says("Reusing configuration cache");
    assert_eq!(again.log.matches("Baseline: 7 passing, 0 set aside").count(), 1, "{}", again.log);
    assert!(project.read("build/gin/sample/sample.csv").contains("throughGroovyAndAnotherProjectsFixture"));
    assert!(!root.join("core/build/gin").exists());

    let misspelt = build.with_init_script(&["--info", ":core:ginImprove", ":app:ginImprove", "-Pgin.budgte=1s"]);
    misspelt.exits_with(1).says("there is no option `budgte`. Did you mean `budget`?");
    let described = description(&misspelt);
    let [core, app] = &described.modules[..] else { panic!("{described:?}") };
    assert_eq!(core.main.roots, [root.join("core/src/main/java")]);
    assert_eq!(core.main.excluded, [root.join("core/src/main/java/shop/Unfinished.java")]);
    assert_eq!(core.main.compiler_arguments, ["--release", "11", "-g", "-parameters", "-Xlint:cast", "-proc:none"]);
    assert!(core.test.classpath.iter().any(|jar| jar.ends_with("junit-platform-launcher-1.10.2.jar")));
    assert!(app.main.compiler_arguments.last().unwrap().ends_with("lombok-1.18.36.jar"));
    assert!(app.test.classpath.iter().all(|entry| !entry.starts_with(root.join("core/build/libs"))));
    assert!(!app.test_run.jvm_arguments.concat().contains("jacoco"));

    let mut command = Command::new(INSTALLED.join("bin/gin"));
    command.args(["sample", "--methods", "shop.Names.tidy", "--sampler", "empty"]);
    build.start(&mut command).wait().succeeds().says("Baseline: 7 passing, 0 set aside");

    build.with_init_script(&["ginImprove", TIDY, "-Pgin.edits=REWRITE", "-Pgin.workload=none"]).succeeds();
    project.run("git", &["apply", "build/gin/improve/all.patch"]).succeeds();
    build.gradle(&["test"]).succeeds();
    assert_eq!(build.daemons().len(), 1);
}

#[test]
fn gradle_9_takes_options_from_kotlin_and_survives_a_cancel() {
    let project = Project::copy_of("examples/blog");
    let repository = format!("maven(uri(file({:?})))", INSTALLED.join("repository"));
    project.write("settings.gradle.kts", format!("pluginManagement {{ repositories {{ {repository} }} }}"));
    let script =
        format!("import java.time.Duration\nplugins {{ java; id(\"dev.ginrs.gin\") version {:?} }}", gin::VERSION);
    project.write("build.gradle.kts", script + KOTLIN_SETTINGS);
    let begun = project.root.join("begun");
    let body = format!("new java.io.File({begun:?}).createNewFile(); Thread.sleep(Long.MAX_VALUE);");
    let test = format!("class Endless {{ @org.junit.jupiter.api.Test void waits() throws Exception {{ {body} }} }}");
    project.write("src/test/java/Endless.java", test);
    let build = Build::new(project, "9");
    let project = &build.project;

    let endless = ["ginSample", "-Pgin.allowExternal", "-Pgin.methods=org.example.blog.Slugs", "-Pgin.tests=Endless"];
    let mut run = build.start(Command::new(&build.launcher).args(endless));
    run.wait_until(|_| begun.exists());
    let busy = build.daemons();
    drop(run);
    assert!(eventually(|| !project.root.join("build/gin/sample/.gin/scratch").exists()));
    assert!(eventually(|| !build.daemons().concat().contains("BUSY")));

    // The init script finds the plugin applied, and leaves it at that.
    build.with_init_script(&["ginSample", "-Pgin.patchCount=2", "--warning-mode=fail"]).succeeds();
    let options = &project.json("build/gin/sample/result.json")["options"];
    assert_eq!((&options["patchCount"], &options["seed"], &options["timeout"]), (&2.into(), &7.into(), &"1m".into()));
    assert_eq!(options["edits"], serde_json::json!(["LINE", "STATEMENT"]));
    assert_eq!(build.daemons(), [busy[0].replace("BUSY", "IDLE")]);
}

const KOTLIN_SETTINGS: &str = r#"
repositories { mavenCentral() }
testing.suites.named<JvmTestSuite>("test") { useJUnitJupiter("5.10.2") }
java.toolchain.languageVersion = JavaLanguageVersion.current()
gin {
    budget = "1m"
    tests = "SlugsTest"
    seed = provider { 7 }
    output.set(layout.buildDirectory.dir("gin/sample"))
    patchCount = 1000
    edits = listOf("LINE", "STATEMENT")
    timeout = Duration.ofMinutes(1)
}
"#;
