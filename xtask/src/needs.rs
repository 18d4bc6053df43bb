//! What some tests need besides Rust, a JDK and Maven. A machine that lacks it skips them, and CI fails instead.

use std::env;
use std::path::Path;
use std::process::Command;

use anyhow::{Result, ensure};

use crate::tools;

struct Need {
    /// Finds it, or installs it where that is possible. The error says what to do.
    get: fn() -> Result<()>,
    /// Parts of the names of the tests that use it.
    tests: &'static [&'static str],
}

const NEEDS: [Need; 9] = [
    Need { get: postgresql, tests: &["the_log_of_postgresql"] },
    Need { get: || on_path("chromium"), tests: &["a_browser_"] },
    Need { get: || on_path("patch"), tests: &["diffs_apply_with_the_real_tools"] },
    Need {
        get: || on_path("git"),
        tests: &[
            "analyse::",
            "example::",
            "gate::",
            "git::",
            "the_python_sdk",
            "gradle::gradle_8",
            "diffs_apply_with_the_real_tools",
            "several_commits_read_as_git_shows_them",
            "independent_faults_are_fixed",
            "patches_keep_to_the_rules_and_apply_together",
        ],
    },
    Need { get: || tools::gradle("8").map(drop), tests: &["gradle::gradle_8"] },
    Need { get: || tools::gradle("9").map(drop), tests: &["gradle::gradle_9"] },
    Need { get: || tools::java_8().map(drop), tests: &["java_8::", "the_hooks_and_the_kernel"] },
    Need { get: || tools::python_with_mcp().map(drop), tests: &["the_python_sdk"] },
    Need { get: || tools::node_modules_with_mcp().map(drop), tests: &["the_typescript_sdk"] },
];

/// Tests that cannot run on this machine.
pub struct Skipped {
    pub why: String,
    /// Parts of their names.
    pub tests: &'static [&'static str],
}

/// Gets what it can, and gives the tests for which it could not.
pub fn provide() -> Result<Vec<Skipped>> {
    let missing = |need: &Need| Some(Skipped { why: format!("{:#}", (need.get)().err()?), tests: need.tests });
    let skipped: Vec<Skipped> = NEEDS.iter().filter_map(missing).collect();
    let reasons: Vec<&str> = skipped.iter().map(|skipped| &*skipped.why).collect();
    ensure!(skipped.is_empty() || env::var_os("CI").is_none(), "CI skips no test, and {}", reasons.join("; "));
    Ok(skipped)
}

fn on_path(program: &str) -> Result<()> {
    let runs = Command::new(program).arg("--version").output().is_ok_and(|output| output.status.success());
    ensure!(runs, "the tests need `{program}`: install it, and put it on the PATH");
    Ok(())
}

/// Debian keeps the server's programs off the PATH, and has its own to start them.
fn postgresql() -> Result<()> {
    if Path::new("/usr/bin/pg_ctlcluster").exists() { Ok(()) } else { on_path("initdb") }
}
