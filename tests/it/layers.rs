//! The engine's modules depend one way, and no job uses another.

use std::fs;
use std::path::Path;
use std::sync::LazyLock;

use regex::Regex;
use walkdir::WalkDir;

/// Each module may use only those of later lines. `docs/architecture.md` says what each is for.
const LAYERS: &[&[&str]] = &[
    &["cli"],
    &["jobs"],
    &["generate", "repair", "change", "diagnose"],
    &["propose", "report"],
    &["judge", "run"],
    &["extend", "rules", "behaviour"],
    &["search", "measure", "profile", "session", "git", "model"],
    &["evaluate", "budget"],
    &["options"],
    &["edit", "jvm"],
    &["semantics"],
    &["source", "table", "units", "isolate", "progress"],
    &["host", "cancel"],
    &["project", "error"],
];

static TESTS_AND_COMMENTS: LazyLock<Regex> = LazyLock::new(|| {
    Regex::new(r"(?ms)^#\[(cfg\(test\)|test)\]\n[^\n]*\{$.*?^\}$|#\[cfg\(test\)\]\n[^;]*;|//[^\n]*").unwrap()
});
static IMPORT: LazyLock<Regex> =
    LazyLock::new(|| Regex::new(r"\bcrate::(?:\{([^;]*)\};|(\w+)(?:::(\{[^;]*|\w+))?)").unwrap());

/// What breaks the rules in a file, given its path below `engine/src`.
fn faults(path: &str, text: &str) -> Vec<String> {
    let layer = |module: &str| LAYERS.iter().position(|layer| layer.contains(&module));
    let steps: Vec<&str> = path.trim_end_matches(".rs").split('/').collect();
    let Some(own) = layer(steps[0]) else { return vec![format!("{path} is in no layer")] };
    // A path that starts with `super` can leave a job, but from its own depth on only.
    let depth = steps.len() - usize::from(steps.last() == Some(&"mod"));
    let code = TESTS_AND_COMMENTS.replace_all(text, "").replace(&"super::".repeat(depth), "crate::");
    let code = if steps[0] == "jobs" && depth > 1 {
        code.replace(&"super::".repeat(depth - 1), "crate::jobs::")
    } else {
        code
    };

    let mut faults = Vec::new();
    for import in IMPORT.captures_iter(&code) {
        let words =
            |group| import.get(group).map_or("", |it| it.as_str()).split(|c: char| !c.is_alphanumeric() && c != '_');
        for module in words(1).chain(words(2)).filter(|&it| it != steps[0] && layer(it).is_some_and(|it| it <= own)) {
            faults.push(format!("{path} uses {module}, which is not below it"));
        }
        let is_job = |name: &str| xtask::root().join("engine/src/jobs").join(name).join("mod.rs").is_file();
        if steps[0] == "jobs" && depth > 1 && words(2).eq(["jobs"]) {
            let others = words(3).filter(|&name| !name.is_empty() && name != steps[1] && is_job(name));
            faults.extend(others.map(|job| format!("{path} uses the job {job}")));
        }
    }
    faults
}

#[test]
fn no_import_goes_upwards_or_from_job_to_job() {
    let root = xtask::root().join("engine/src");
    let is_test = |path: &Path| {
        ["tests", "testing", "examples", "lib", "main"].iter().any(|name| {
            path.iter().any(|step| step == *name || step.to_string_lossy().ends_with(&format!("{name}.rs")))
        })
    };
    let mut found = Vec::new();
    for file in WalkDir::new(&root).into_iter().map(|entry| entry.unwrap().into_path()) {
        let path = file.strip_prefix(&root).unwrap();
        if path.extension().is_some_and(|it| it == "rs") && !is_test(path) {
            found.extend(faults(&path.to_string_lossy().replace('\\', "/"), &fs::read_to_string(&file).unwrap()));
        }
    }
    assert!(found.is_empty(), "{}", found.join("\n"));
}

#[test]
fn each_kind_of_fault_is_seen() {
    assert_eq!(faults("jvm/mod.rs", "use crate::{Result, model};"), ["jvm/mod.rs uses model, which is not below it"]);
    assert_eq!(faults("edit/mod.rs", "super::jvm::link()"), ["edit/mod.rs uses jvm, which is not below it"]);
    assert_eq!(faults("jobs/gate/mod.rs", "use super::{Run, improve};"), ["jobs/gate/mod.rs uses the job improve"]);
    assert_eq!(faults("news.rs", ""), ["news.rs is in no layer"]);
    assert!(faults("jobs/gate/case.rs", "use super::profile; use crate::judge::Judge;").is_empty());
}
