//! The baseline beside the build's own test reports. The user hears the cause of each difference.

mod read;
#[cfg(test)]
mod tests;

use std::collections::{BTreeMap, HashSet};
use std::hash::Hash;

use itertools::Itertools;

use super::test_filter::MethodFilter;
use super::workspace::top_level;
use super::{Status, Test, TestFilter, TestResult, Workspace};
use crate::project::TestRun;
use crate::{Host, Level, Result};
pub(super) use read::{Case, Reports};

const WARNED_OF: usize = 10;

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, strum::Display)]
pub enum CaseStatus {
    #[strum(to_string = "passes")]
    Passed,
    #[strum(to_string = "fails")]
    Failed,
    #[strum(to_string = "is skipped")]
    Skipped,
}

/// How much of one class of tests the baseline was meant to run.
#[derive(Clone, Copy, PartialEq, Eq)]
enum Extent {
    Whole,
    Part,
}

#[derive(Debug, Default)]
pub struct Comparison {
    /// The tests that did not pass here, and ended in the build just as they did here.
    pub(super) agreed: HashSet<Test>,
    /// What passes in the build, and what of that did not pass here.
    pub(super) passing: HashSet<Case>,
    pub(super) missed: Vec<Case>,
    agreeing: usize,
    /// Those of `agreeing` that the reports know by a display name alone.
    by_count: usize,
    differences: Vec<String>,
    /// Only in the baseline.
    unreported: usize,
    /// Only in the reports, and not meant to run.
    left_out: usize,
    stale: usize,
    unreadable: usize,
}

impl Comparison {
    /// `was_run` tells whether the job asked for all tests of a module's class.
    pub fn of(workspace: &Workspace, results: &[TestResult], was_run: impl Fn(usize, &str) -> bool) -> Result<Self> {
        let (project, mut comparison) = (&workspace.project, Comparison::default());
        let reporting = (project.modules.iter().enumerate())
            .filter_map(|(index, module)| Some((module.test_run.reports.as_ref()?, index)))
            .into_group_map();
        if !reporting.keys().any(|folder| folder.is_dir()) {
            return Ok(comparison);
        }
        let changes = project.modules.iter().map(|module| read::last_change(project, module)).collect_vec();
        for (folder, modules) in reporting.into_iter().sorted() {
            let is_seen = |other: &usize| modules.iter().any(|&module| workspace.sees(module, *other));
            let last_change = (0..changes.len()).filter(is_seen).map(|module| changes[module]).max();
            let names = modules.iter().flat_map(|&module| workspace.test_class_names(module)).collect_vec();
            let classes = names.iter().map(|name| top_level(name)).collect();
            let reports = Reports::read(folder, last_change.expect("a module sees itself"), &classes);
            comparison.passing.extend(reports.cases.iter().filter(|it| it.status == CaseStatus::Passed).cloned());
            comparison.stale += reports.stale;
            comparison.unreadable += reports.unreadable;

            let mut by_class: BTreeMap<&str, Sides> = BTreeMap::new();
            for result in results.iter().filter(|result| modules.contains(&result.test.module)) {
                by_class.entry(owner(result, &classes)).or_default().ours.push(result);
            }
            for case in &reports.cases {
                by_class.entry(top_level(&case.class)).or_default().theirs.push(case);
            }
            let run_of = |module: usize| &project.modules[module].test_run;
            let filter_of = |&module: &usize| TestFilter::of(&run_of(module).includes, &run_of(module).excludes);
            let filters: Vec<TestFilter> = modules.iter().map(filter_of).try_collect()?;
            for (class, sides) in by_class {
                let is_whole = modules.iter().zip(&filters).any(|(&module, filter)| {
                    was_run(module, class)
                        && filter.narrow(class, MethodFilter::default()) == Some(MethodFilter::default())
                });
                comparison.add(sides, if is_whole { Extent::Whole } else { Extent::Part }, run_of(modules[0]));
            }
        }
        Ok(comparison)
    }

    pub fn announce(&self, host: &dyn Host) {
        for (position, difference) in self.differences.iter().enumerate() {
            host.log(if position < WARNED_OF { Level::Warn } else { Level::Debug }, difference);
        }
        let is_compared = self.agreeing + self.differences.len() > 0;
        let notes = [
            (self.differences.len().saturating_sub(WARNED_OF), "named only in the debug log"),
            (self.by_count, "matched by count, for want of method names"),
            (if is_compared { self.unreported } else { 0 }, "with no current report"),
            (self.left_out, "reported but not part of this run"),
            (self.stale, "of the files ignored as older than the sources"),
            (self.unreadable, "of the files unreadable"),
        ];
        let notes =
            notes.iter().filter(|(count, _)| *count > 0).map(|(count, note)| format!("; {count} {note}")).join("");
        if is_compared {
            host.info(&format!(
                "The build's test reports: {} agree, {} differ{notes}.",
                self.agreeing,
                self.differences.len()
            ));
        } else if !notes.is_empty() {
            host.info(&format!("The build's test reports: none to compare with{notes}."));
        }
    }

    /// Invocations of one method are told apart only by their verdicts, as each tool numbers and names them its own way.
    fn add(&mut self, mut sides: Sides, extent: Extent, run: &TestRun) {
        let is_reported = !sides.theirs.is_empty();
        let methods: HashSet<&str> = sides.ours.iter().map(|result| &*result.test.method).collect();
        // Spock reports a feature as a test too, beside the rows of its table.
        let has_rows =
            |name: &str| sides.ours.iter().any(|it| it.test.method == name && it.test.id.contains("[iteration:"));
        let features = sides.theirs.iter().filter(|case| has_rows(&case.name)).unique_by(|case| &case.name).copied();
        for feature in features.take(sides.theirs.len().saturating_sub(sides.ours.len())).collect_vec() {
            let position = sides.theirs.iter().rposition(|case| case.name == feature.name);
            sides.theirs.remove(position.expect("it is among them"));
        }
        let mut alike =
            sides.pair_off(|ours| Some((&*ours.test.method, status_of(ours))), |it| Some((it.method(), it.status)));
        // A test that a suite runs again is reported twice, and runs here once.
        let paired: HashSet<&Case> = alike.iter().map(|&(_, case)| case).collect();
        self.agreeing += alike.len() + sides.theirs.extract_if(.., |case| paired.contains(case)).count();
        let mut unlike = sides.pair_off(|ours| Some(&*ours.test.method), |case| Some(case.method()));

        let is_set_up = |ours: &mut &TestResult| is_reported && ours.test.method.is_empty() && !ours.passed();
        let set_ups = sides.ours.extract_if(.., is_set_up).collect_vec();
        for &set_up in &set_ups {
            // The build reports a class that could not be set up as one test of any name, or as all of them.
            let passes = sides.theirs.iter().all(|case| case.status == CaseStatus::Passed);
            if !passes && sides.theirs.iter().all(|case| case.status == status_of(set_up)) {
                self.agreeing += sides.theirs.len();
                self.agreed.insert(set_up.test.clone());
            } else {
                self.missed
                    .extend(sides.theirs.iter().filter(|it| it.status == CaseStatus::Passed).map(|&it| it.clone()));
                self.differences.push(explain(
                    set_up,
                    if passes { CaseStatus::Passed } else { CaseStatus::Failed },
                    run,
                ));
            }
        }
        if !set_ups.is_empty() {
            sides.theirs.clear();
        }

        if extent == Extent::Whole {
            let displayed = |case: &Case| (!methods.contains(case.method())).then_some(case.status);
            let by_count = sides.pair_off(|ours| Some(status_of(ours)), displayed);
            self.agreeing += by_count.len();
            self.by_count += by_count.len();
            alike.extend(by_count);
            let ran = |status: CaseStatus| (status != CaseStatus::Skipped).then_some(());
            unlike.extend(sides.pair_off(|ours| ran(status_of(ours)), |case| displayed(case).and_then(ran)));
        }
        self.agreed.extend(alike.iter().filter(|(ours, _)| !ours.passed()).map(|(ours, _)| ours.test.clone()));
        let absent = sides.theirs.iter().filter(|_| extent == Extent::Whole);
        let differing = unlike.iter().map(|(_, case)| case).chain(absent);
        self.missed.extend(differing.filter(|case| case.status == CaseStatus::Passed).map(|&case| case.clone()));
        self.differences.extend(unlike.into_iter().map(|(ours, case)| explain(ours, case.status, run)));
        self.unreported += sides.ours.iter().filter(|ours| ours.status != Status::Skipped).count();
        for case in sides.theirs {
            match (extent, case.status) {
                (Extent::Part, _) => self.left_out += 1,
                (Extent::Whole, CaseStatus::Skipped) => self.agreeing += 1,
                (Extent::Whole, _) => self.differences.push(explain_absence(case, run)),
            }
        }
    }
}

/// The tests of one class that have no partner yet.
#[derive(Default)]
struct Sides<'a> {
    ours: Vec<&'a TestResult>,
    theirs: Vec<&'a Case>,
}

impl<'a> Sides<'a> {
    /// Takes out the pairs with equal keys.
    fn pair_off<K: Eq + Hash>(
        &mut self,
        our_key: impl Fn(&'a TestResult) -> Option<K>,
        their_key: impl Fn(&'a Case) -> Option<K>,
    ) -> Vec<(&'a TestResult, &'a Case)> {
        let mut waiting = self.theirs.iter().enumerate().rev().map(|(at, case)| (their_key(case), at)).into_group_map();
        waiting.remove(&None);
        let (mut pairs, mut taken) = (Vec::new(), HashSet::new());
        self.ours.retain(|&ours| {
            let Some(at) = waiting.get_mut(&our_key(ours)).and_then(Vec::pop) else { return true };
            pairs.push((ours, self.theirs[at]));
            taken.insert(at);
            false
        });
        self.theirs = (0..self.theirs.len()).filter(|at| !taken.contains(at)).map(|at| self.theirs[at]).collect();
        pairs
    }
}

/// Reports name the class that declares a test. Where a suite ran it, that class is the last one in its id.
fn owner<'a>(result: &'a TestResult, classes: &HashSet<&str>) -> &'a str {
    // The types of parameters stand in brackets after a Jupiter method.
    let id = &result.test.id;
    let id = ["[method:", "[test-template:", "[test-factory:"]
        .iter()
        .find_map(|it| id.split_once(it))
        .map_or(&**id, |it| it.0);
    let words = id.rsplit(|c: char| !c.is_alphanumeric() && !"._$".contains(c));
    let mut names =
        words.flat_map(|word| [word, word.rsplit_once('.').map_or(word, |(class, _)| class)]).map(top_level);
    names.find(|name| classes.contains(name)).unwrap_or(top_level(&result.test.class))
}

fn status_of(result: &TestResult) -> CaseStatus {
    match result.status {
        Status::Passed => CaseStatus::Passed,
        Status::Skipped => CaseStatus::Skipped,
        _ => CaseStatus::Failed,
    }
}

fn explain(ours: &TestResult, theirs: CaseStatus, run: &TestRun) -> String {
    let why = match (&ours.external, ours.status, theirs) {
        (_, Status::Passed, CaseStatus::Failed) => {
            "It may be flaky, or depend on the tests that the build runs before it".to_owned()
        }
        (_, Status::Passed, _) | (None, Status::Skipped, _) | (None, _, CaseStatus::Skipped) => {
            "It has a condition or an assumption. The build may have run with other settings, or more heap".to_owned()
        }
        (Some(effect), ..) => format!("It {effect}, and what lies outside may have changed"),
        (_, Status::TimedOut, _) => "It ran out of time; `timeout` would give it more".to_owned(),
        _ => format!(
            "{:.200}. Gin runs it under probes, in a copy of the project without version control{}",
            ours.cause().trim_end_matches('.'),
            if run.module_path { ", and on the class path in place of the module path" } else { "" }
        ),
    };
    format!("{} {theirs} in the build but {} here. {why}.", ours.test, status_of(ours))
}

fn explain_absence(Case { class, name, status }: &Case, run: &TestRun) -> String {
    let filters = [&run.groups, &run.excluded_groups, &run.engines, &run.excluded_engines];
    let why = if filters.iter().all(|filter| filter.is_empty()) {
        "The build may have run with other settings, or through a provider that gin lacks"
    } else {
        "The build may have run with other groups, tags or engines"
    };
    format!("{class}.{name:.200} {status} in the build but did not run here. {why}.")
}
