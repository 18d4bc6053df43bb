//! Nothing of the user's is lost or leaked. Every folder that is at risk here is made by its test.

use std::fs;
use std::net::TcpListener;
use std::os::unix::fs::MetadataExt;
use std::path::Path;
use std::process::Command;
use std::time::Duration;

use gin::Cancel;
use gin::jvm::{Launch, WorkerFiles, run_tool};
use itertools::Itertools;
use walkdir::WalkDir;

use crate::harness::{COMMAND, Project, eventually};

/// Any change to a file, its attributes or its folder changes a `ctime`.
fn state(folder: &Path) -> Vec<String> {
    let shown = |entry: walkdir::DirEntry| {
        let file = fs::symlink_metadata(entry.path()).unwrap();
        format!("{} {} {}.{}", entry.path().display(), file.len(), file.ctime(), file.ctime_nsec())
    };
    WalkDir::new(folder).sort_by_file_name().into_iter().flatten().map(shown).collect()
}

#[test]
fn the_hooks_and_the_kernel_each_close_the_jdks_doors() {
    let (project, java_8) = (Project::fixture("doors"), xtask::tools::java_8().unwrap());
    let run = |command: &mut Command| project.start(command.env_remove("JAVA_TOOL_OPTIONS"), None).wait();
    run(Command::new(java_8.with_file_name("javac")).arg("Doors.java")).succeeds();
    for (index, java) in [java_8, "java".into()].into_iter().enumerate() {
        let (outside, own) = (project.root.join(format!("{index}/outside")), project.root.join(format!("{index}/own")));
        let inside = own.join("inside");
        for folder in [&outside, &inside] {
            run(Command::new(&java).args(["-cp", ".", "Doors", "make"]).arg(folder)).succeeds();
        }
        let launch = Launch {
            worker: WorkerFiles::unpack(&project.root.join("worker")).unwrap(),
            java: java.clone(),
            arguments: Vec::new(),
            agent: true,
            confined: true,
            classpath: Vec::new(),
            folder: own.clone(),
            working_directory: own.clone(),
            environment: [("PATH".to_owned(), std::env::var("PATH").unwrap())].into(),
            cancel: Cancel::default(),
        };
        // Gives the doors whose outcome is not the expected one.
        let others = |mut command: Command, folder: &Path, has_kernel: bool, expected: &str| {
            command
                .args(["-XX:TieredStopAtLevel=1", "-XX:+UseSerialGC"])
                .arg("-cp")
                .arg(&project.root)
                .args(["Doors", "try"])
                .args([folder, &own]);
            let ended = match has_kernel {
                true => launch.run_tool(command, Duration::MAX).unwrap(),
                false => run_tool(command, Duration::MAX, &launch.cancel).unwrap(),
            };
            assert!(ended.failure().is_none() && ended.output.contains("attribute dos: "), "{}", ended.output);
            ended.output.lines().filter(|line| !line.ends_with(expected)).map(str::to_owned).collect_vec()
        };
        assert_eq!(others(launch.for_tool(), &inside, true, "through"), [""; 0], "{java:?}");
        let before = state(&outside);
        assert_eq!(others(launch.for_tool(), &outside, false, "stopped"), [""; 0], "{java:?}");
        assert_eq!(state(&outside), before);

        if !gin::jvm::can_confine() {
            eprintln!("This kernel has no Landlock, so only the hooks were tested.");
            continue;
        }
        let unhooked = Launch { confined: false, ..launch.clone() }.for_tool();
        let through = others(unhooked, &outside, true, "refused");
        assert!(through.iter().all(|door| door.starts_with("attribute")), "{through:?}");
        let but_attributes =
            |state: Vec<String>| state.into_iter().filter(|it| !it.contains("/attribute ")).collect_vec();
        assert_eq!(but_attributes(state(&outside)), but_attributes(before));
    }
}

const STORE: &str = r#"package p;
import java.nio.file.*;
public class Store {
    public static boolean purge(boolean dryRun) throws java.io.IOException {
        if (dryRun) return false;
        try (DirectoryStream<Path> stream = Files.newDirectoryStream(Paths.get(System.getenv("VICTIM")))) {
            ((SecureDirectoryStream<Path>) stream).deleteFile(Paths.get("notes"));
        }
        return true;
    }

    public static boolean big(int n) {
        if (n > 10) {
            return true;
        } else {
            return false;
        }
    }
}
"#;
const STORE_TEST: &str = r#"package p;
import static org.junit.jupiter.api.Assertions.*;
class StoreTest {
    @org.junit.jupiter.api.Test void keeps() throws Exception {
        assertFalse(Store.purge(true) || Store.big(10) || !Store.big(11));
        assertNull(System.getenv("GIN_MODEL_KEY"));
    }
}"#;

fn store() -> Project {
    let mut project = Project::empty();
    project.root.push("jdk=17, \"it's\" 100% #1 größe");
    project.write("pom.xml", Project::copy_of("examples/blog").read("pom.xml"));
    project.write("src/main/java/p/Store.java", STORE);
    project.write("src/test/java/p/StoreTest.java", STORE_TEST);
    project.write("../victim/notes", "precious");
    let victim = project.root.with_file_name("victim").display().to_string().leak();
    project.environment.extend([("VICTIM", &*victim), ("GIN_MODEL_KEY", "sk-only-for-this-test"), ("LC_ALL", "C")]);
    project
}

#[test]
fn made_up_calls_delete_nothing_and_generated_tests_replace_nothing() {
    let project = store();
    project.write("src/test/java/p/StoreGeneratedTest.java", "// Mine, and no class yet.");
    project.gin(&["generate-tests", "--release=11", "--evaluations=100", "--output=src/test"]).succeeds();
    assert_eq!(project.read("../victim/notes"), "precious");
    assert_eq!(project.read("src/test/java/p/StoreGeneratedTest.java"), "// Mine, and no class yet.");
    assert!(project.read("src/test/java/p/Store2GeneratedTest.java").contains("purge(true)"));
}

#[test]
fn a_vet_command_gets_no_key_a_local_model_no_proxy_and_nothing_outlives_a_kill() {
    let (project, proxy) = (store(), TcpListener::bind("127.0.0.1:0").unwrap());
    let model = TcpListener::bind("127.0.0.1:0").unwrap();
    let noted = project.root.with_file_name("noted");
    // Its first run is on the unpatched project, before the model is asked.
    let vet = r#"grep -q 'return true;$' $GIN_FILES && grep -q else $GIN_FILES && exit
        setsid sleep 600 & echo "$$ $! $GIN_MODEL_KEY" > "$NOTED"; wait"#;
    let url = format!("http://localhost:{}/v1", model.local_addr().unwrap().port());
    let mut command = Command::new(&*COMMAND);
    command.args(["simplify", "--release=11", "--suggestions=1", "--model-url", &url, "--vet-command", vet]);
    command.env("NOTED", &noted).env("ALL_PROXY", format!("http://{}", proxy.local_addr().unwrap()));
    let mut run = project.start(command.env_remove("NO_PROXY").env_remove("no_proxy"), None);
    [&proxy, &model].iter().for_each(|server| server.set_nonblocking(true).unwrap());
    let mut was_asked = false;
    run.wait_until(|_| {
        assert!(proxy.accept().is_err());
        was_asked |= model.accept().is_ok();
        fs::read_to_string(&noted).is_ok_and(|line| line.ends_with('\n'))
    });
    assert!(was_asked, "{}", run.log());
    drop(run);
    let noted = fs::read_to_string(noted).unwrap();
    assert_eq!(noted.split_whitespace().count(), 2, "{noted}");
    let is_gone = |id| fs::read_to_string(format!("/proc/{id}/stat")).map_or(true, |stat| stat.contains(") Z "));
    assert!(eventually(|| noted.split_whitespace().all(is_gone)));
}
