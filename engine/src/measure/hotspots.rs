//! From Flight Recorder's samples to the methods in which time is spent.

use std::cmp::Reverse;
use std::collections::{BTreeMap, HashSet};
use std::hash::Hash;

use itertools::Itertools;
use serde::{Deserialize, Serialize};

use crate::Result;
use crate::evaluate::{Baseline, Sample, Target, Workspace, top_level};
use crate::jvm::MethodRef;

/// Of the samples that fall in the project.
const LEAST_HOT_SHARE: f64 = 0.005;
/// A caller can save its callees' time, but seldom does.
const WORTH_OF_CALLEES: f64 = 0.03;
const LEAST_LISTED_SHARE: f64 = 0.002;
const MOST_LISTED: usize = 6;

type Counts = BTreeMap<String, u64>;

#[derive(Clone, Debug, Serialize)]
#[serde(rename_all = "camelCase")]
pub struct Hotspot {
    pub method: String,
    /// Of all samples, with the JDK and library code that it calls.
    pub share: f64,
    /// The same, with the project's methods that it calls.
    pub inclusive_share: f64,
    /// By line, the samples that have it anywhere on their stack.
    #[serde(skip)]
    pub lines: BTreeMap<usize, u64>,
    #[serde(skip)]
    pub breakdown: Breakdown,
    #[serde(skip)]
    pub is_hot: bool,
    #[serde(skip)]
    pub target: Target,
}

/// Each list has the largest share first. Shares are of the whole profile.
#[derive(Clone, Debug, Default, Serialize)]
#[serde(rename_all = "camelCase")]
pub struct Breakdown {
    /// The time of each line, with all that it calls.
    #[serde(skip)]
    pub lines: Vec<Share<usize>>,
    pub callees: Vec<Share<String>>,
    pub callers: Vec<Share<String>>,
    /// The bytes of each class that the method allocates, be it through the JDK or a library.
    pub allocates: Vec<Share<String>>,
    pub allocation_share: f64,
}

#[derive(Clone, Debug, Serialize)]
pub struct Share<T> {
    pub name: T,
    pub share: f64,
}

impl Breakdown {
    fn of(frames: &[&Frame], samples: u64, bytes: u64) -> Breakdown {
        let named = |counts: fn(&Frame) -> &Counts, total| {
            largest(frames.iter().flat_map(|frame| counts(frame).clone()), total)
        };
        Breakdown {
            lines: largest(frames.iter().map(|frame| (frame.line, frame.on_stack)), samples),
            callees: named(|frame| &frame.callees, samples),
            callers: named(|frame| &frame.callers, samples),
            allocates: named(|frame| &frame.allocated, bytes),
            allocation_share: frames.iter().map(|frame| frame.bytes()).sum::<u64>() as f64 / bytes.max(1) as f64,
        }
    }
}

fn largest<T: Hash + Ord>(counts: impl Iterator<Item = (T, u64)>, total: u64) -> Vec<Share<T>> {
    let sums = counts.into_grouping_map().sum().into_iter().map(|(name, count)| (Reverse(count), name));
    let shares = sums.sorted().map(|(Reverse(count), name)| Share { name, share: count as f64 / total as f64 });
    shares.filter(|it| it.share >= LEAST_LISTED_SHARE).take(MOST_LISTED).collect()
}

impl Hotspot {
    /// The share of the time that a patch of this method has a chance to save.
    pub fn stake(&self) -> f64 {
        self.share + WORTH_OF_CALLEES * (self.inclusive_share - self.share)
    }
}

/// See the worker's `jfr.Profile`.
#[derive(Serialize, Deserialize)]
#[serde(rename_all = "camelCase")]
pub struct Samples {
    pub samples: u64,
    pub truncated: u64,
    pub in_native_code: u64,
    pub problem: Option<Problem>,
    frames: Vec<Frame>,
}

#[derive(Serialize, Deserialize)]
#[serde(rename_all = "camelCase")]
pub enum Problem {
    NoReader,
    Unreadable(String),
}

/// One line in the project's classes, and how many samples have it.
#[derive(Serialize, Deserialize)]
#[serde(rename_all = "camelCase")]
struct Frame {
    method: MethodRef,
    line: usize,
    innermost: u64,
    on_stack: u64,
    repeated: u64,
    callees: Counts,
    callers: Counts,
    allocated: Counts,
}

impl Samples {
    /// The tests' own time, where there is no workload. It knows lines, and neither callers nor callees.
    pub fn of_tests(baseline: &Baseline) -> Samples {
        let frame = |Sample { class, line, nanos, bytes }: &Sample| Frame {
            method: MethodRef { class: class.clone(), name: String::new(), descriptor: String::new() },
            line: *line,
            innermost: *nanos,
            on_stack: *nanos,
            repeated: 0,
            callees: Counts::new(),
            callers: Counts::new(),
            allocated: Counts::from([("objects".to_owned(), *bytes)]),
        };
        let samples = baseline.samples().map(|sample| sample.nanos).sum();
        Samples {
            samples,
            truncated: 0,
            in_native_code: 0,
            problem: None,
            frames: baseline.samples().map(frame).collect(),
        }
    }

    /// Gives the samples that fall in methods of the main sources, and those methods, the most at stake first.
    pub fn hotspots(&self, workspace: &Workspace) -> Result<(u64, Vec<Hotspot>)> {
        let targets = candidates(workspace, &self.frames)?;
        let owned = self.frames.iter().filter_map(|frame| Some((frame.owner(&targets)?, frame))).into_group_map();
        let in_project = owned.values().flatten().map(|frame| frame.innermost).sum();
        let share = |count: u64| (count as f64 / self.samples.max(1) as f64).min(1.0);
        let bytes = self.frames.iter().map(Frame::bytes).sum();
        let hotspots = owned.into_iter().sorted_by_key(|(position, _)| *position).map(|(position, frames)| {
            let mut hotspot = Hotspot {
                method: targets[position].to_string(),
                share: share(frames.iter().map(|frame| frame.innermost).sum()),
                inclusive_share: share(frames.iter().map(|frame| frame.on_stack - frame.repeated).sum()),
                lines: frames.iter().map(|it| (it.line, it.on_stack)).into_grouping_map().sum().into_iter().collect(),
                breakdown: Breakdown::of(&frames, self.samples, bytes),
                is_hot: false,
                target: targets[position].clone(),
            };
            hotspot.is_hot = hotspot.stake() >= LEAST_HOT_SHARE * share(in_project);
            hotspot
        });
        Ok((in_project, hotspots.sorted_by(|one, other| other.stake().total_cmp(&one.stake())).collect()))
    }
}

/// The methods of the classes that were sampled.
fn candidates(workspace: &Workspace, frames: &[Frame]) -> Result<Vec<Target>> {
    let classes: HashSet<&str> = frames.iter().map(|frame| top_level(&frame.method.class)).collect();
    // A file may hold other classes than its namesake, so the package's last name counts too.
    let names: HashSet<&str> = classes.iter().flat_map(|class| class.rsplit('.').take(2)).collect();
    let mut targets = Vec::new();
    for (module, path) in workspace.source_paths() {
        if path.trim_end_matches(".java").rsplit('/').take(2).any(|name| names.contains(name))
            && let Ok(file) = workspace.source(module, &path)
        {
            targets.extend(workspace.targets_in(module, &file, |method| classes.contains(top_level(&method.class)))?);
        }
    }
    Ok(targets)
}

impl Frame {
    fn bytes(&self) -> u64 {
        self.allocated.values().sum()
    }

    /// Names come before lines, since production may run an older text.
    fn owner(&self, targets: &[Target]) -> Option<usize> {
        let MethodRef { class, name, descriptor } = &self.method;
        let holds_line = |position: &usize| targets[*position].method.lines.contains(&self.line);
        let lambda = name.strip_prefix("lambda$").and_then(|rest| Some(rest.rsplit_once('$')?.0));
        if let Some(holder) = lambda.or(descriptor.is_empty().then_some(name)) {
            let holder = if holder == "new" { "<init>" } else { holder };
            let named = targets.iter().positions(|it| it.method.class == *class && it.method.name == holder);
            if let Some(position) = named.rev().max_by_key(holds_line) {
                return Some(position);
            }
        }
        let is_local = class.split('$').skip(1).any(|part| part.starts_with(|c: char| c.is_ascii_digit()));
        if is_local || name.is_empty() || name.starts_with("lambda$") {
            return targets.iter().positions(|it| top_level(&it.method.class) == top_level(class)).find(holds_line);
        }
        targets.iter().position(|target| target.reference == self.method)
    }
}
