//! Runs that are stopped, or that meet in one folder.

use sysinfo::{Pid, ProcessRefreshKind, ProcessStatus, ProcessesToUpdate, Signal, System};

use crate::harness::{Project, Started, eventually};

/// A project whose test tells when it has begun, which takes `allowExternal`, and then never ends.
fn endless_project() -> Project {
    let project = Project::copy_of("examples/blog");
    let begun = project.root.join("begun");
    let body = format!("new java.io.File({begun:?}).createNewFile(); Thread.sleep(Long.MAX_VALUE);");
    let test =
        format!("class EndlessTest {{ @org.junit.jupiter.api.Test void waits() throws Exception {{ {body} }} }}");
    project.write("src/test/java/EndlessTest.java", test);
    project
}

fn processes() -> System {
    let mut system = System::new();
    system.refresh_processes_specifics(ProcessesToUpdate::All, true, ProcessRefreshKind::nothing().without_tasks());
    system
}

/// Signals the program alone, in the middle of a test, and sees its workers go.
fn stop(run: Started, signal: Signal) -> String {
    let (system, parent) = (processes(), Pid::from_u32(run.child.id()));
    let workers: Vec<_> = system.processes().values().filter(|process| process.parent() == Some(parent)).collect();
    assert!(!workers.is_empty());
    assert_eq!(system.process(parent).unwrap().kill_with(signal), Some(true));
    let log = run.wait().log;
    let is_gone = |now: &System, pid| now.process(pid).is_none_or(|process| process.status() == ProcessStatus::Zombie);
    assert!(eventually(|| workers.iter().all(|worker| is_gone(&processes(), worker.pid()))), "{log}");
    log
}

#[test]
fn ctrl_c_of_maven_ends_the_workers_and_clears_up() {
    let project = endless_project();
    let mut run = project.start_goal("improve", &["-Dgin.allowExternal"]);
    run.wait_until(|_| project.root.join("begun").exists());
    assert!(project.root.join("target/gin/improve/.gin/scratch").exists());
    let log = stop(run, Signal::Interrupt);
    assert!(!project.root.join("target/gin/improve/.gin/scratch").exists(), "{log}");
}

#[test]
fn a_run_holds_its_folder_until_maven_is_killed() {
    let project = endless_project();
    let mut run = project.start_goal("improve", &["-Dgin.allowExternal"]);
    run.wait_until(|_| project.root.join("begun").exists());
    let second = || project.gin(&["improve", "--classpath", "target/classes"]);
    second().exits_with(2).says("another run is using");
    stop(run, Signal::Kill);
    // Without JUnit on its class path, a run that has the folder gets as far as compiling the tests.
    second().exits_with(2).says("org.junit");
}
