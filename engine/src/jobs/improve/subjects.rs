//! Which methods to work on: those that rewrites match, and those where the tests spend their time.

use std::cmp::Reverse;
use std::collections::{HashMap, HashSet};
use std::sync::{Arc, LazyLock};
use std::time::{Duration, Instant};

use itertools::Itertools;
use regex::Regex;

use super::project_rules::Rules;
use crate::edit::rewrite::{self, Rewrite};
use crate::edit::{Operator, Site};
use crate::evaluate::{self, Baseline, Target, Workspace, parallel, top_level};
use crate::isolate::{Skipped, isolate};
use crate::rules::Refusals;
use crate::run::Run;
use crate::source::{Method, SourceFile};
use crate::units::counted;
use crate::{Error, Progress, Result};

/// Files that the preview does not reach in this time are read after the baseline, if tests reach them.
const PREVIEW_TIME: Duration = Duration::from_secs(30);
const SHOWN_IN_PREVIEW: usize = 15;
const LEAST_HOT_SHARE: f64 = 0.005;
const MOST_HOT_METHODS: usize = 8;
/// A suite that spends less of its time in the project says little by time, so calls count too.
const TELLING_SHARE: f64 = 0.1;
const MOST_CALLED_METHODS: usize = 100;
/// Shorter methods, such as getters, leave a search nothing to do.
const LEAST_BUSY_LINES: usize = 4;

static DELETES_FILES: LazyLock<Regex> = LazyLock::new(|| {
    let calls = r"\.delete\(\s*\)|Files\.delete|::delete|[dD]elete(If|On|Dir|File|Folder|Tree|Recurs|Quiet)|forceDelete|cleanDir";
    Regex::new(calls).expect("the pattern is valid")
});

/// A method to improve.
#[derive(Clone)]
pub struct Subject {
    pub target: Target,
    pub rewrites: Vec<Rewrite>,
    /// Its own part of the suite's time, with the JDK and library code that it calls.
    pub share: f64,
    /// Its part of the production recording, if it is hot there.
    pub recorded_share: Option<f64>,
    /// Worth a search beyond its rewrites.
    pub is_hot: bool,
}

impl Subject {
    pub fn deletes_files(&self) -> bool {
        deletes_files(&self.target)
    }
}

/// A blind edit to such a method could delete the wrong thing.
pub fn deletes_files(target: &Target) -> bool {
    DELETES_FILES.is_match(&target.file.text()[target.method.body.clone()])
}

pub struct Survey<'a> {
    run: &'a Run<'a>,
    workspace: &'a Workspace,
    rules: &'a Rules<'a>,
    named: &'a [Target],
    /// By path, for the files that have been read.
    matches: HashMap<String, Matches>,
    pub skipped: Vec<Skipped>,
}

impl<'a> Survey<'a> {
    /// Lists the rewrites that match, before any test has run. With no `named` targets, any method may be one.
    pub fn preview(
        run: &'a Run,
        workspace: &'a Workspace,
        rules: &'a Rules,
        named: &'a [Target],
    ) -> Result<Survey<'a>> {
        let mut survey = Survey { run, workspace, rules, named, matches: HashMap::new(), skipped: Vec::new() };
        let paths = survey.paths();
        survey.read(&paths, Some(Instant::now() + PREVIEW_TIME))?;

        let matches = survey.matches.iter().sorted_by_key(|(path, _)| *path).flat_map(|(_, found)| found).collect_vec();
        let files = if survey.matches.len() < paths.len() {
            format!(" in the first {} files", survey.matches.len())
        } else {
            String::new()
        };
        run.host.info(&format!("Preview, unmeasured: rewrites match {}{files}.", counted(matches.len(), "method")));
        for (method, rewrites) in matches.iter().take(SHOWN_IN_PREVIEW) {
            run.host.info(&format!("  {method}: {}", rewrites.iter().map(|rewrite| rewrite.kind).unique().join(", ")));
        }
        if matches.len() > SHOWN_IN_PREVIEW {
            run.host.info(&format!("  and {} more", matches.len() - SHOWN_IN_PREVIEW));
        }
        Ok(survey)
    }

    /// The methods that are worth a generated test: the named ones, or else those that rewrites match or production uses.
    pub fn candidates(&self) -> Result<Vec<Target>> {
        if !self.named.is_empty() {
            return Ok(self.named.iter().filter(|target| self.is_named(&target.method)).cloned().collect());
        }
        let mut targets = self.rules.hotspots().map(|hotspot| hotspot.target.clone()).collect_vec();
        for (module, path) in self.paths() {
            let Some(matches) = self.matches.get(&path).filter(|matches| !matches.is_empty()) else { continue };
            let is_matched = |method: &Method| matches.iter().any(|(matched, _)| matched == method);
            targets.extend(self.workspace.targets_in(module, &self.workspace.source(module, &path)?, is_matched)?);
        }
        Ok(targets)
    }

    /// The methods that tests reach and that are named, hot or matched, the hottest first.
    pub fn subjects(&mut self, baseline: &Baseline) -> Result<Vec<Subject>> {
        // A file may hold other classes than its namesake, so this goes by the package's last name.
        let packages: HashSet<&str> =
            baseline.covered().map(|method| method.class.rsplit('.').nth(1).unwrap_or("")).collect();
        let is_covered =
            |path: &str| packages.contains("") || path.rsplit('/').nth(1).is_none_or(|name| packages.contains(name));
        let unread = self.paths().into_iter().filter(|(_, path)| !self.matches.contains_key(path) && is_covered(path));
        self.read(&unread.collect_vec(), None)?;

        let samples = baseline.samples().into_group_map_by(|sample| top_level(&sample.class));
        let suite_nanos = baseline.suite_time().as_nanos().max(1) as f64;
        let share = |method: &Method| {
            let own = samples.get(top_level(&method.class)).into_iter().flatten();
            own.filter(|sample| method.lines.contains(&sample.line)).map(|sample| sample.nanos).sum::<u64>() as f64
                / suite_nanos
        };
        let most_called = most_called(baseline);
        let is_busy = |method: &Method| {
            most_called.contains(&(&method.class, &method.name)) && method.lines.clone().count() >= LEAST_BUSY_LINES
        };
        let mut subjects = Vec::new();
        for (module, path) in self.paths() {
            let matches = self.matches.get(&path).map_or(&[][..], Vec::as_slice);
            let is_recorded = self.rules.hotspots().any(|hotspot| hotspot.target.file.path() == path);
            if matches.is_empty() && !is_covered(&path) && !is_recorded && self.named.is_empty() {
                continue;
            }
            let Ok(file) = self.workspace.source(module, &path) else { continue };
            if self.rules.exclusions.of_file(&file).is_some() {
                continue;
            }
            let rewrites_of =
                |method: &Method| matches.iter().find(|(matched, _)| matched == method).map(|(_, found)| found);
            let is_hot = |method: &Method| {
                !self.named.is_empty()
                    || self.rules.recorded_share(method).is_some()
                    || share(method) >= LEAST_HOT_SHARE
                    || is_busy(method)
            };
            let is_wanted =
                |method: &Method| (is_hot(method) || rewrites_of(method).is_some()) && self.includes(&file, method);
            let targets = isolate(self.run.host, &path, || self.workspace.targets_in(module, &file, is_wanted))?;
            for target in targets.map_err(|failed| self.skipped.push(failed)).unwrap_or_default() {
                if baseline.calls(&target.reference) == 0 {
                    self.skipped
                        .push(Skipped { what: target.to_string(), reason: "no passing test reaches it".into() });
                    continue;
                }
                let method = &target.method;
                let rewrites = rewrites_of(method).cloned().unwrap_or_default();
                let refusal = self.rules.refusals.of_kind(method, Refusals::SEARCH).filter(|_| is_hot(method));
                let (recorded_share, is_hot) = (self.rules.recorded_share(method), is_hot(method) && refusal.is_none());
                self.skipped.extend(refusal.map(|reason| Skipped { what: target.to_string(), reason }));
                subjects.push(Subject { rewrites, share: share(method), recorded_share, is_hot, target });
            }
        }
        let work =
            |Subject { target, .. }: &Subject| baseline.calls(&target.reference) * target.method.body.len() as u64;
        subjects.sort_by_cached_key(|subject| Reverse(work(subject)));
        subjects.sort_by(|one, other| other.share.total_cmp(&one.share));
        let recorded = |subject: &Subject| subject.recorded_share.unwrap_or(0.0);
        subjects.sort_by(|one, other| recorded(other).total_cmp(&recorded(one)));
        if self.named.is_empty() {
            let hot = subjects.iter_mut().filter(|subject| subject.is_hot);
            hot.skip(MOST_HOT_METHODS).for_each(|subject| subject.is_hot = false);
        }
        subjects.retain(|subject| subject.is_hot || !subject.rewrites.is_empty());
        Ok(subjects)
    }

    fn paths(&self) -> Vec<(usize, String)> {
        match self.named {
            [] => self.workspace.source_paths(),
            named => named.iter().map(|target| (target.module, target.file.path().to_owned())).unique().collect(),
        }
    }

    /// And belongs to this shard.
    fn is_named(&self, method: &Method) -> bool {
        let position = self.named.iter().position(|target| target.method == *method);
        match self.named {
            [] => self.run.shard().holds_name(&method.to_string()),
            _ => position.is_some_and(|position| self.run.shard().holds(position)),
        }
    }

    fn includes(&self, file: &SourceFile, method: &Method) -> bool {
        method.parses && self.is_named(method) && self.rules.exclusions.of_method(file, method).is_none()
    }

    fn read(&mut self, paths: &[(usize, String)], deadline: Option<Instant>) -> Result<()> {
        let positions = (0..paths.len()).collect_vec();
        let read = parallel::map(&mut vec![(); self.run.options.workers.get()], &positions, |(), &position| {
            if deadline.is_some_and(|deadline| Instant::now() > deadline) {
                return Ok(None);
            }
            let fraction = position as f64 / paths.len() as f64;
            self.run.host.progress(&Progress { phase: "preview", fraction, ..Progress::default() });
            let (module, path) = &paths[position];
            let reading = isolate(self.run.host, path, || self.examine(*module, path))?;
            Ok(Some(reading.unwrap_or_else(|failed| Reading { failed: Some(failed), ..Reading::default() })))
        })?;
        let mut ruled_out = 0;
        for ((_, path), reading) in paths.iter().zip(read).filter_map(|(path, read)| Some((path, read?))) {
            for Skipped { what, reason } in &reading.unreadable {
                self.run.host.warn(&format!("Skipped {what}: {reason}"));
            }
            ruled_out += reading.ruled_out.len();
            self.skipped.extend(reading.unreadable.into_iter().chain(reading.failed).chain(reading.ruled_out));
            self.matches.insert(path.clone(), reading.matches);
        }
        if ruled_out > 0 {
            let count = counted(ruled_out, "place");
            self.run.host.info(&format!("The project's rules leave out {count}; see `skipped` in result.json."));
        }
        Ok(())
    }

    fn examine(&self, module: usize, path: &str) -> Result<Reading> {
        let Rules { exclusions, refusals, .. } = self.rules;
        let whole_file = |reason| vec![Skipped { what: path.to_owned(), reason }];
        let file = self.workspace.source(module, path);
        if let Some(reason) = file.as_ref().map_or_else(|_| exclusions.of_path(path), |file| exclusions.of_file(file)) {
            return Ok(Reading { ruled_out: whole_file(reason), ..Reading::default() });
        }
        let file = match file {
            Err(Error::Input(reason)) => return Ok(Reading { unreadable: whole_file(reason), ..Reading::default() }),
            file => file?,
        };

        let families = &self.run.options.edits;
        let rewrites_allowed = !self.run.options.is_given("edits")
            || families.iter().any(|family| family.operators.contains(&Operator::Rewrite));
        let mut reading =
            Reading { unreadable: file.unread().map(whole_file).unwrap_or_default(), ..Reading::default() };
        let mut facts = None;
        for method in file.methods().iter().filter(|method| self.is_named(method)) {
            let skipped = |reason| Skipped { what: method.to_string(), reason };
            if !method.parses {
                reading.unreadable.push(skipped("its syntax is not understood, or nests too deeply".to_owned()));
            } else if let Some(reason) = exclusions.of_method(&file, method) {
                reading.ruled_out.push(skipped(reason));
            } else if rewrites_allowed && rewrite::may_match(&file, method) {
                if facts.is_none() {
                    facts = Some(Arc::new(evaluate::facts(self.workspace, module, &file)?));
                }
                let mut found =
                    rewrite::find(&Site { file: file.clone(), method: method.clone(), facts: facts.clone() });
                let refusal = |rewrite: &Rewrite| refusals.of_kind(method, rewrite.kind);
                reading.ruled_out.extend(found.iter().filter_map(refusal).unique().map(skipped));
                found.retain(|rewrite| refusal(rewrite).is_none());
                if !found.is_empty() {
                    reading.matches.push((method.clone(), found));
                }
            }
        }
        Ok(reading)
    }
}

type Matches = Vec<(Method, Vec<Rewrite>)>;

/// What one file holds.
#[derive(Default)]
struct Reading {
    matches: Matches,
    unreadable: Vec<Skipped>,
    /// The whole file, after a fault of ours.
    failed: Option<Skipped>,
    /// By the project's own wish, so no cause for a warning.
    ruled_out: Vec<Skipped>,
}

/// Their classes and names; none if the suite's time tells enough.
fn most_called(baseline: &Baseline) -> HashSet<(&String, &String)> {
    let sampled = Duration::from_nanos(baseline.samples().map(|sample| sample.nanos).sum());
    let count = if sampled < baseline.suite_time().mul_f64(TELLING_SHARE) { MOST_CALLED_METHODS } else { 0 };
    let by_calls = baseline.covered().map(|method| (baseline.calls(method), &method.class, &method.name));
    by_calls.k_largest(count).map(|(_, class, name)| (class, name)).collect()
}
