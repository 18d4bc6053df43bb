//! What tests need from the build directory besides classes, such as data that a plugin unpacked there. To copy all
//! of it would cost much, and its time stamps would make every run's project look new.

use std::collections::BTreeSet;
use std::fs;
use std::path::PathBuf;

use itertools::Itertools;
use regex::bytes::Regex;
use walkdir::WalkDir;

use crate::project::Module;

const LARGEST_SEARCHED_BYTES: u64 = 1 << 20;

/// The files and folders in a module's build directory that its tests or their settings name.
pub fn named_by_tests(module: &Module) -> BTreeSet<PathBuf> {
    let (folder, run) = (&module.build_directory, &module.test_run);
    let outputs =
        || [&module.main, &module.test].into_iter().flat_map(|set| set.classes.iter().chain(&set.other_outputs));
    let entries =
        WalkDir::new(folder).min_depth(1).max_depth(1).into_iter().flatten().map(walkdir::DirEntry::into_path);
    let is_input = |entry: &PathBuf| !entry.ends_with("gin") && outputs().all(|output| !output.starts_with(entry));
    let names = entries.filter(is_input).filter_map(|entry| entry.file_name()?.to_str().map(regex::escape)).join("|");
    if names.is_empty() {
        return BTreeSet::new();
    }
    let own_name = regex::escape(&folder.file_name().unwrap_or_default().to_string_lossy());
    // A string stands in quotes or, in a class file, between its tag and length and the next tag.
    let (open, close) = (r#"(?-u:"|\x01\x00[\x01-\xff])"#, r#"["\x00-\x14]"#);
    let patterns = [
        format!(r"{own_name}[/\\]+({names})(?-u:[^\w.-]|$)"),
        format!("{open}/?({names})(?:/|{close})"),
        format!("{open}{own_name}/?{close}"),
    ];
    let [Ok(in_path), Ok(alone), Ok(folder_alone)] = patterns.map(|pattern| Regex::new(&pattern)) else {
        return BTreeSet::new();
    };

    let settings = || run.jvm_arguments.iter().chain(run.properties.values()).chain(run.environment.values());
    let is_passed = settings().any(|setting| setting.trim_end_matches('/').ends_with(&*folder.to_string_lossy()));
    let tests = module.test.classes.as_ref().map_or(&module.test.roots[..], std::slice::from_ref);
    let files = tests.iter().chain(&module.test.other_outputs).flat_map(WalkDir::new).flatten();
    let small = files.filter(|file| file.metadata().is_ok_and(|it| it.is_file() && it.len() <= LARGEST_SEARCHED_BYTES));
    let texts = small.filter_map(|file| fs::read(file.path()).ok()).chain(settings().map(|it| it.as_bytes().to_vec()));
    let mut named = BTreeSet::new();
    for text in texts {
        let knows_folder = is_passed || folder_alone.is_match(&text);
        let found = [&in_path].into_iter().chain(knows_folder.then_some(&alone)).flat_map(|it| it.captures_iter(&text));
        named.extend(found.map(|found| folder.join(&*String::from_utf8_lossy(&found[1]))));
    }
    named
}
