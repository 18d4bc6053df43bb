//! The methods that a researcher names, each with its tests.

use std::collections::{HashMap, HashSet};
use std::sync::LazyLock;

use itertools::Itertools;
use regex::Regex;

use crate::evaluate::{Baseline, Scope, SetAside, Settings, Target, Test, TestFilter, Workspace};
use crate::propose::method_file::Row;
use crate::run::Run;
use crate::source::{MethodPattern, SourceFile};
use crate::{Error, Host, Result};

/// Profiles list methods of anonymous and local classes, which here belong to the method that holds them.
static IN_UNNAMED_CLASS: LazyLock<Regex> = LazyLock::new(|| Regex::new(r"^[^(]*\$\d").expect("the pattern is valid"));
const NAMED_IN_A_WARNING: usize = 20;

pub(crate) struct Subject {
    /// Its `MethodIndex`.
    pub index: usize,
    pub target: Target,
    /// They pass on the original, unless the settings keep failing ones. At least one reaches the method.
    pub tests: Vec<Test>,
}

/// A method that the user asked for.
struct Wanted {
    index: Option<usize>,
    target: Target,
    /// Empty for those that reach it.
    tests: Vec<(String, String)>,
}

/// Runs the baseline. `patterns` narrow a method file; with neither, every method that a test reaches is chosen.
pub(crate) fn choose(
    run: &Run,
    workspace: &Workspace,
    settings: &mut Settings,
    method_file: Option<Vec<Row>>,
    patterns: &[MethodPattern],
) -> Result<(Vec<Subject>, Baseline)> {
    let tests = run.options.tests.as_deref().map(TestFilter::parse).transpose()?;
    let with_covering_tests = |target| Wanted { index: None, target, tests: Vec::new() };
    let wanted = match method_file {
        Some(rows) => listed(workspace, run.host, rows, patterns)?,
        None if !patterns.is_empty() => workspace.targets(patterns)?.into_iter().map(with_covering_tests).collect(),
        None => {
            let baseline = Baseline::take(workspace, &Scope { tests, ..Scope::default() }, settings, run.host)?;
            let covered = covered(workspace, run.host, &baseline)?.into_iter().map(with_covering_tests).collect();
            settings.hanging = baseline.hanging();
            return with_tests(run.host, baseline, parsing(run.host, covered)?);
        }
    };
    let wanted = parsing(run.host, wanted)?;
    let all_name_tests = wanted.iter().all(|it| !it.tests.is_empty());
    let named = all_name_tests.then(|| wanted.iter().flat_map(|it| it.tests.clone()).unique().collect());
    let reaching = wanted.iter().map(|it| it.target.clone()).collect();
    let baseline = Baseline::take(workspace, &Scope { tests, named, reaching, patience: None }, settings, run.host)?;
    settings.hanging = baseline.hanging();
    with_tests(run.host, baseline, wanted)
}

fn listed(workspace: &Workspace, host: &dyn Host, rows: Vec<Row>, only: &[MethodPattern]) -> Result<Vec<Wanted>> {
    let (unnamed, rows): (Vec<_>, Vec<_>) =
        rows.into_iter().partition(|row| IN_UNNAMED_CLASS.is_match(&row.pattern.to_string()));
    let why = "Skipped, as methods of anonymous and local classes; name the method that holds each";
    warn_of(host, why, unnamed.iter().map(|row| row.pattern.to_string()));

    let patterns = rows.iter().map(|row| &row.pattern).chain(only).cloned().collect_vec();
    let targets = workspace.targets(&patterns)?;
    let is_chosen = |target: &&Target| only.is_empty() || only.iter().any(|it| it.matches(&target.method));
    let mut wanted = Vec::new();
    for Row { index, pattern, tests, .. } in rows {
        let matching = targets.iter().filter(|target| pattern.matches(&target.method)).filter(is_chosen);
        wanted.extend(matching.map(|it| Wanted { index: Some(index), target: it.clone(), tests: tests.clone() }));
    }
    if wanted.is_empty() && !only.is_empty() {
        return Err(Error::Input("the method file has none of `methods`. Leave out one of the two options.".into()));
    }
    Ok(wanted)
}

fn covered(workspace: &Workspace, host: &dyn Host, baseline: &Baseline) -> Result<Vec<Target>> {
    let mut covered = Vec::new();
    for (module, path) in workspace.source_paths() {
        match workspace.source(module, &path).inspect(|file| warn_if_unread(host, file)) {
            Ok(file) => covered.extend(
                workspace
                    .targets_in(module, &file, |_| true)?
                    .into_iter()
                    .filter(|it| baseline.calls(&it.reference) > 0 || !baseline.failing_in(&it.reference).is_empty()),
            ),
            Err(Error::Input(why)) => host.warn(&format!("Skipped: {why}")),
            Err(error) => return Err(error),
        }
    }
    Ok(covered)
}

fn parsing(host: &dyn Host, wanted: Vec<Wanted>) -> Result<Vec<Wanted>> {
    let (parsing, others): (Vec<_>, Vec<_>) = wanted.into_iter().partition(|it| it.target.method.parses);
    warn_of(host, "Skipped, as they do not parse", others.iter().map(|it| it.target.to_string()));
    if parsing.is_empty() { Err(nothing_left()) } else { Ok(parsing) }
}

fn with_tests(host: &dyn Host, mut baseline: Baseline, wanted: Vec<Wanted>) -> Result<(Vec<Subject>, Baseline)> {
    let mut passing: HashMap<(String, String), Vec<Test>> = HashMap::new();
    for test in baseline.passing().chain(baseline.failing()).map(|result| &result.test) {
        for class in [test.class.clone(), test.declaring_class()].into_iter().dedup() {
            passing.entry((class, test.method.clone())).or_default().push(test.clone());
        }
    }
    let lacking = wanted.iter().flat_map(|it| &it.tests).filter(|name| !passing.contains_key(name));
    let failing: HashSet<&str> = baseline.set_aside().iter().filter_map(|it| it.test.split('[').next()).collect();
    let unknown = lacking.map(|(class, method)| format!("{class}.{method}")).unique();
    let unknown = unknown.filter(|name| !failing.contains(&**name)).collect_vec();
    warn_of(host, "Set aside, as they are unknown, disabled or filtered out", unknown.clone());
    let reason = "is unknown, disabled or filtered out";
    for test in unknown {
        baseline.withdraw(&SetAside { test, reason: reason.into() });
    }

    let (mut subjects, mut unreached) = (Vec::new(), Vec::new());
    for (place, Wanted { index, target, tests: names }) in wanted.into_iter().enumerate() {
        let covering = [baseline.failing_in(&target.reference), baseline.covering(&target)].concat();
        let named = names.iter().filter_map(|name| passing.get(name)).flatten().unique().cloned();
        let tests = if names.is_empty() { covering.clone() } else { named.collect() };
        if HashSet::<&Test>::from_iter(&covering).is_disjoint(&tests.iter().collect()) {
            unreached.push(target.to_string());
        } else {
            subjects.push(Subject { index: index.unwrap_or(place + 1), target, tests });
        }
    }
    warn_of(host, "Skipped, as none of their passing tests reaches them", unreached);
    if subjects.is_empty() { Err(nothing_left()) } else { Ok((subjects, baseline)) }
}

pub(crate) fn warn_if_unread(host: &dyn Host, file: &SourceFile) {
    if let Some(why) = file.unread() {
        host.warn(&format!("Skipped some or all of {}: {why}", file.path()));
    }
}

fn nothing_left() -> Error {
    Error::Input("there is no method to work on. Name one that parses, and that a passing test reaches.".into())
}

fn warn_of(host: &dyn Host, why: &str, names: impl IntoIterator<Item = String>) {
    for names in &names.into_iter().unique().chunks(NAMED_IN_A_WARNING) {
        host.warn(&format!("{why}: {}", { names }.join(", ")));
    }
}
