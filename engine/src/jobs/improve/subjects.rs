//! Which methods to work on: those that rewrites match, and those where the workload spends its time.

use std::cmp::Reverse;
use std::collections::{BTreeMap, HashMap, HashSet};
use std::sync::Arc;
use std::time::{Duration, Instant};

use itertools::Itertools;

use crate::Result;
use crate::edit::rewrite::{self, Rewrite};
use crate::edit::{Operator, Site};
use crate::evaluate::{self, Baseline, Target, top_level};
use crate::isolate::{Skipped, isolate};
use crate::measure::Hotspot;
use crate::propose::{Editable, Reading};
use crate::rules::{Production, Refusals};
use crate::source::{Method, SourceFile};
use crate::units::counted;

/// Files that the preview does not reach in this time are read after the baseline, if tests reach them.
const PREVIEW_TIME: Duration = Duration::from_secs(30);
const SHOWN_IN_PREVIEW: usize = 15;
const LEAST_SUITE_SHARE: f64 = 0.005;
/// A method with this much of the suite's time matters, even if the workload's calls do not reach it.
const TELLING_SUITE_SHARE: f64 = 0.1;
/// The workload counts for this much beside a production recording, and so does the suite beside the workload.
const WORTH_OF_SECOND_SOURCE: f64 = 0.1;
const LEAST_INCLUSIVE_SHARE: f64 = 0.005;
const MOST_HOT_METHODS: usize = 48;
/// Methods that are not hot are searched too, up to this number in all.
const FEWEST_SEARCHED: usize = 32;
const MOST_CALLED_METHODS: usize = 100;
/// Shorter methods, such as getters, leave a search nothing to do.
const LEAST_BUSY_LINES: usize = 4;

/// A method to improve.
#[derive(Clone)]
pub struct Subject {
    pub target: Target,
    pub rewrites: Vec<Rewrite>,
    /// Its own part of the suite's time, with the JDK and library code that it calls.
    pub share: f64,
    /// Its part of the production recording, if it is hot there.
    pub recorded_share: Option<f64>,
    /// Its part of the workload's time, if that was profiled.
    pub workload_share: Option<f64>,
    /// By line, its samples in the recording or the workload.
    pub samples: BTreeMap<usize, u64>,
    /// The share of the program's time that a patch has a chance to save.
    pub stake: f64,
    /// The share that it takes with all its callees, or with the later calls of the objects that it constructs.
    pub inclusive_share: f64,
    /// The program spends next to no time in it.
    pub is_minor: bool,
    /// Worth a search beyond its rewrites.
    pub is_searched: bool,
}

impl Subject {
    /// Whether a patch could show in the program's time, as one may that spares the calls of a hot method.
    pub fn matters(&self) -> bool {
        !self.is_minor || self.inclusive_share >= LEAST_INCLUSIVE_SHARE
    }
}

pub struct Survey<'a> {
    editable: &'a Editable<'a>,
    /// The hot methods of the production recording.
    hotspots: &'a [Hotspot],
    /// By path, for the files that have been read.
    matches: HashMap<String, Matches>,
    pub skipped: Vec<Skipped>,
}

impl<'a> Survey<'a> {
    /// Lists the rewrites that match, before any test has run.
    pub fn preview(editable: &'a Editable, production: Option<&'a Production>) -> Result<Survey<'a>> {
        let (run, hotspots) = (editable.run, production.map_or(&[][..], |it| &it.hot_methods));
        let mut survey = Survey { editable, hotspots, matches: HashMap::new(), skipped: Vec::new() };
        let (paths, started) = (editable.paths(), Instant::now());
        survey.read(&paths, || started.elapsed() > PREVIEW_TIME)?;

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
        if !self.editable.named.is_empty() {
            return Ok(self
                .editable
                .named
                .iter()
                .filter(|target| self.editable.names(&target.method))
                .cloned()
                .collect());
        }
        let mut targets = self.hotspots.iter().map(|hotspot| hotspot.target.clone()).collect_vec();
        for (module, path) in self.editable.paths() {
            let Some(matches) = self.matches.get(&path).filter(|matches| !matches.is_empty()) else { continue };
            let is_matched = |method: &Method| matches.iter().any(|(matched, _)| matched == method);
            targets.extend(self.editable.targets(module, &path, is_matched)?);
        }
        Ok(targets)
    }

    /// The methods that tests reach and that are named, hot, busy or matched, the most at stake first. `profile` has the
    /// workload's methods.
    pub fn subjects(&mut self, baseline: &Baseline, profile: &[Hotspot]) -> Result<Vec<Subject>> {
        // A file may hold other classes than its namesake, so this goes by the package's last name.
        let packages: HashSet<&str> =
            baseline.covered().map(|method| method.class.rsplit('.').nth(1).unwrap_or("")).collect();
        let is_covered =
            |path: &str| packages.contains("") || path.rsplit('/').nth(1).is_none_or(|name| packages.contains(name));
        let unread =
            self.editable.paths().into_iter().filter(|(_, path)| !self.matches.contains_key(path) && is_covered(path));
        self.read(&unread.collect_vec(), || false)?;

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
        for (module, path) in self.editable.paths() {
            let matches = self.matches.get(&path).map_or(&[][..], Vec::as_slice);
            let is_recorded = self.hotspots.iter().any(|hotspot| hotspot.target.file.path() == path);
            if matches.is_empty() && !is_covered(&path) && !is_recorded && self.editable.named.is_empty() {
                continue;
            }
            let rewrites_of =
                |method: &Method| matches.iter().find(|(matched, _)| matched == method).map(|(_, found)| found);
            let is_hot = |method: &Method| {
                !self.editable.named.is_empty()
                    || hotspot(self.hotspots, method).is_some()
                    || hotspot(profile, method).is_some_and(|it| it.is_hot)
                    || share(method) >= if profile.is_empty() { LEAST_SUITE_SHARE } else { TELLING_SUITE_SHARE }
            };
            let is_searched = |method: &Method| is_hot(method) || share(method) >= LEAST_SUITE_SHARE || is_busy(method);
            let is_wanted = |method: &Method| is_searched(method) || rewrites_of(method).is_some();
            let targets = isolate(self.editable.run.host, &path, || self.editable.targets(module, &path, is_wanted))?;
            let mut skipped = Vec::new();
            for target in targets.map_err(|failed| skipped.push(failed)).unwrap_or_default() {
                if baseline.calls(&target.reference) == 0 {
                    skipped.push(Skipped::new(&target, "no passing test reaches it"));
                    continue;
                }
                let method = &target.method;
                let rewrites = rewrites_of(method).cloned().unwrap_or_default();
                let refusal = self.editable.refusals.of_kind(method, Refusals::SEARCH).filter(|_| is_searched(method));
                let (recorded, profiled) = (hotspot(self.hotspots, method), hotspot(profile, method));
                let sources = [self.hotspots, profile].into_iter().filter(|it| !it.is_empty());
                let stakes = sources.map(|it| hotspot(it, method).map_or(0.0, Hotspot::stake)).chain([share(method)]);
                subjects.push(Subject {
                    rewrites,
                    share: share(method),
                    recorded_share: recorded.map(|it| it.share),
                    workload_share: (!profile.is_empty()).then(|| profiled.map_or(0.0, |it| it.share)),
                    samples: profiled.or(recorded).map(|it| it.lines.clone()).unwrap_or_default(),
                    stake: stakes.rev().fold(0.0, |later, stake| stake + WORTH_OF_SECOND_SOURCE * later),
                    inclusive_share: match method.name == "<init>" {
                        true => {
                            profile.iter().filter(|it| it.target.method.class == method.class).map(|it| it.share).sum()
                        }
                        false => recorded.or(profiled).map_or(0.0, |it| it.inclusive_share),
                    },
                    is_minor: !is_hot(method) && !profile.is_empty(),
                    is_searched: is_searched(method) && refusal.is_none(),
                    target: target.clone(),
                });
                skipped.extend(refusal.map(|reason| Skipped::new(&target, reason)));
            }
            self.skipped.extend(skipped);
        }
        let work =
            |Subject { target, .. }: &Subject| baseline.calls(&target.reference) * target.method.body.len() as u64;
        subjects.sort_by_cached_key(|subject| Reverse(work(subject)));
        subjects.sort_by(|one, other| one.is_minor.cmp(&other.is_minor).then(other.stake.total_cmp(&one.stake)));
        let searched = subjects.iter_mut().filter(|subject| subject.is_searched && self.editable.named.is_empty());
        for (rank, subject) in searched.enumerate() {
            subject.is_searched = rank < if subject.is_minor { FEWEST_SEARCHED } else { MOST_HOT_METHODS };
        }
        subjects.retain(|subject| subject.is_searched || !subject.rewrites.is_empty());
        Ok(subjects)
    }

    /// Names the hot methods that no test reaches. With named targets, only their tests ran.
    pub fn hot_but_untested(&self, baseline: &Baseline) -> Vec<Hotspot> {
        let named = &self.editable.named;
        let is_known = |target: &Target| named.is_empty() || named.iter().any(|it| it.reference == target.reference);
        let untested =
            self.hotspots.iter().filter(|it| is_known(&it.target) && baseline.calls(&it.target.reference) == 0);
        for Hotspot { method, share, .. } in untested.clone().take(SHOWN_IN_PREVIEW) {
            let share = 100.0 * share;
            self.editable
                .run
                .host
                .warn(&format!("No passing test reaches {method}, which has {share:.1}% of the recording."));
        }
        untested.cloned().collect()
    }

    fn read(&mut self, paths: &[(usize, String)], is_late: impl Fn() -> bool + Sync) -> Result<()> {
        let (editable, before) = (self.editable, self.skipped.len());
        for ((_, path), reading) in
            paths.iter().zip(editable.read(paths, is_late, |module, file| examine(editable, module, file))?)
        {
            let Some(Reading { found, skipped }) = reading else { continue };
            self.skipped.extend(skipped);
            self.matches.insert(path.clone(), found);
        }
        if let count @ 1.. = self.skipped.len() - before {
            editable.run.host.info(&format!("Left out: {}; see `skipped` in result.json.", counted(count, "place")));
        }
        Ok(())
    }
}

fn hotspot<'h>(among: &'h [Hotspot], method: &Method) -> Option<&'h Hotspot> {
    among.iter().find(|hotspot| hotspot.target.method == *method)
}

type Matches = Vec<(Method, Vec<Rewrite>)>;

fn examine(editable: &Editable, module: usize, file: &Arc<SourceFile>) -> Result<Reading<Matches>> {
    let options = &editable.run.options;
    let rewrites_allowed =
        !options.is_given("edits") || options.edits.iter().any(|it| it.operators.contains(&Operator::Rewrite));
    let (mut facts, mut found) = (None, Matches::new());
    let mut skipped = Vec::from_iter(file.unread().map(|reason| editable.unreadable(file.path(), reason)));
    for method in file.methods().iter().filter(|method| editable.names(method)) {
        if !method.parses {
            skipped.push(editable.unreadable(method, "its syntax is not understood, or nests too deeply"));
        } else if let Some(reason) = editable.exclusions.of_method(file, method) {
            skipped.push(Skipped::new(method, reason));
        } else if rewrites_allowed && rewrite::may_match(file, method) {
            if facts.is_none() {
                facts = Some(Arc::new(evaluate::facts(editable.workspace, module, file)?));
            }
            let mut rewrites =
                rewrite::find(&Site { file: file.clone(), method: method.clone(), facts: facts.clone() });
            let refusal = |rewrite: &Rewrite| editable.refusals.of_kind(method, rewrite.kind);
            skipped.extend(rewrites.iter().filter_map(refusal).unique().map(|reason| Skipped::new(method, reason)));
            rewrites.retain(|rewrite| refusal(rewrite).is_none());
            found.extend((!rewrites.is_empty()).then(|| (method.clone(), rewrites)));
        }
    }
    Ok(Reading { found, skipped })
}

/// Gives their classes and names.
fn most_called(baseline: &Baseline) -> HashSet<(&String, &String)> {
    let by_calls = baseline.covered().map(|method| (baseline.calls(method), &method.class, &method.name));
    by_calls.k_largest(MOST_CALLED_METHODS).map(|(_, class, name)| (class, name)).collect()
}
