//! Which methods to work on: those that rewrites match, and those where the tests spend their time.

use std::collections::{HashMap, HashSet};
use std::sync::{Arc, LazyLock};
use std::time::{Duration, Instant};

use itertools::Itertools;
use regex::Regex;

use super::finding::Skipped;
use crate::edit::rewrite::{self, Rewrite};
use crate::edit::{Operator, Site};
use crate::evaluate::{self, Baseline, Target, Workspace, parallel};
use crate::jobs::Run;
use crate::source::{Method, SourceFile};
use crate::{Error, Progress, Result};

/// Files that the preview does not reach in this time are read after the baseline, if tests reach them.
const PREVIEW_TIME: Duration = Duration::from_secs(30);
const SHOWN_IN_PREVIEW: usize = 15;
const LEAST_HOT_SHARE: f64 = 0.005;
const MOST_HOT_METHODS: usize = 8;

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
    /// Worth a search beyond its rewrites.
    pub is_hot: bool,
}

impl Subject {
    pub fn site(&self, workspace: &Workspace) -> Result<Site> {
        let Target { module, file, method, .. } = &self.target;
        let facts = Arc::new(evaluate::facts(workspace, *module, file)?);
        Ok(Site { file: file.clone(), method: method.clone(), facts: Some(facts) })
    }

    /// A blind edit to such a method could delete the wrong thing.
    pub fn deletes_files(&self) -> bool {
        DELETES_FILES.is_match(&self.target.file.text()[self.target.method.body.clone()])
    }
}

pub struct Survey<'a> {
    run: &'a Run<'a>,
    workspace: &'a Workspace,
    named: &'a [Target],
    /// By path, for the files that have been read.
    matches: HashMap<String, Matches>,
    pub skipped: Vec<Skipped>,
}

impl<'a> Survey<'a> {
    /// Lists the rewrites that match, before any test has run. With no `named` targets, any method may be one.
    pub fn preview(run: &'a Run, workspace: &'a Workspace, named: &'a [Target]) -> Result<Survey<'a>> {
        let mut survey = Survey { run, workspace, named, matches: HashMap::new(), skipped: Vec::new() };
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
        let mut subjects = Vec::new();
        for (module, path) in self.paths() {
            let matches = self.matches.get(&path).map_or(&[][..], Vec::as_slice);
            if matches.is_empty() && !is_covered(&path) && self.named.is_empty() {
                continue;
            }
            let Ok(file) = self.workspace.source(module, &path) else { continue };
            let rewrites_of =
                |method: &Method| matches.iter().find(|(matched, _)| matched == method).map(|(_, found)| found);
            let is_hot = |method: &Method| !self.named.is_empty() || share(method) >= LEAST_HOT_SHARE;
            let is_wanted =
                |method: &Method| self.includes(method) && (is_hot(method) || rewrites_of(method).is_some());
            for target in self.workspace.targets_in(module, &file, is_wanted)? {
                if baseline.calls(&target.reference) == 0 {
                    self.skipped
                        .push(Skipped { what: target.to_string(), reason: "no passing test reaches it".into() });
                    continue;
                }
                let method = &target.method;
                let rewrites = rewrites_of(method).cloned().unwrap_or_default();
                subjects.push(Subject { rewrites, share: share(method), is_hot: is_hot(method), target });
            }
        }
        subjects.sort_by(|one, other| other.share.total_cmp(&one.share));
        if self.named.is_empty() {
            subjects.iter_mut().skip(MOST_HOT_METHODS).for_each(|subject| subject.is_hot = false);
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

    fn is_named(&self, method: &Method) -> bool {
        self.named.is_empty() || self.named.iter().any(|target| target.method == *method)
    }

    fn includes(&self, method: &Method) -> bool {
        method.parses && self.is_named(method)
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
            match self.workspace.source(*module, path) {
                Ok(file) => self.examine(*module, &file).map(Some),
                Err(Error::Input(reason)) => Ok(Some((Vec::new(), vec![Skipped { what: path.clone(), reason }]))),
                Err(error) => Err(error),
            }
        })?;
        for ((_, path), (matches, skipped)) in paths.iter().zip(read).filter_map(|(path, read)| Some((path, read?))) {
            for Skipped { what, reason } in &skipped {
                self.run.host.warn(&format!("Skipped {what}: {reason}"));
            }
            self.skipped.extend(skipped);
            self.matches.insert(path.clone(), matches);
        }
        Ok(())
    }

    fn examine(&self, module: usize, file: &Arc<SourceFile>) -> Result<(Matches, Vec<Skipped>)> {
        let unparsed = file.methods().iter().filter(|method| !method.parses && self.is_named(method));
        let reason = || "its syntax is not understood, or nests too deeply".to_owned();
        let skipped = unparsed.map(|method| Skipped { what: method.to_string(), reason: reason() }).collect();

        let families = &self.run.options.edits;
        let rewrites_allowed =
            families.is_empty() || families.iter().any(|family| family.operators.contains(&Operator::Rewrite));
        let may_match =
            |method: &&Method| rewrites_allowed && self.includes(method) && rewrite::may_match(file, method);
        let methods = file.methods().iter().filter(may_match).collect_vec();
        if methods.is_empty() {
            return Ok((Vec::new(), skipped));
        }
        let facts = Some(Arc::new(evaluate::facts(self.workspace, module, file)?));
        let find =
            |method: &Method| rewrite::find(&Site { file: file.clone(), method: method.clone(), facts: facts.clone() });
        let matches = methods.into_iter().map(|method| (method.clone(), find(method)));
        Ok((matches.filter(|(_, found)| !found.is_empty()).collect(), skipped))
    }
}

type Matches = Vec<(Method, Vec<Rewrite>)>;

fn top_level(class: &str) -> &str {
    class.split('$').next().unwrap_or(class)
}

pub fn counted(count: usize, noun: &str) -> String {
    let plural = if noun.ends_with("ch") { "es" } else { "s" };
    format!("{count} {noun}{}", if count == 1 { "" } else { plural })
}
