//! Applies transformations in sequence, one level of depth after another.

use std::collections::{HashSet, VecDeque};
use std::iter::{successors, zip};
use std::mem;
use std::sync::Arc;

use itertools::Itertools;
use rand::SeedableRng;
use rand::seq::SliceRandom;
use rand_chacha::ChaCha8Rng;
use sha2::{Digest, Sha256};

use super::delombok;
use super::differences::{Transformed, way};
use super::experiment::Experiment;
use super::heuristics;
use super::program::{Program, Warning};
use super::results::Results;
use super::testing::{TestCheck, VariantTester};
use crate::budget::Budget;
use crate::edit::rewrite::equivalent::{Step, Trace, Transformation};
use crate::source::Method;
use crate::{Progress, Result};

/// How many of one program's steps are taken before the next program has its turn.
const TURN: usize = 20;
/// The rest of the budget is for reducing the findings.
const EXPLORING_SHARE: f64 = 0.8;

/// An original or a variant that the analyzer has seen.
pub struct Node {
    /// Variants are numbered from 1, and every original has 0.
    pub number: usize,
    pub program: Program,
    pub warnings: Vec<Warning>,
    pub origin: Option<Origin>,
}

pub struct Origin {
    pub parent: Arc<Node>,
    /// There is no step where Lombok did the work.
    pub step: Option<Step>,
    pub trace: Trace,
    /// The method of the original in which the step was taken.
    pub method: Option<Method>,
    /// The warnings that the step could upset.
    pub at_stake: Vec<Warning>,
}

/// A program with steps left to take. They are planned in its first turn.
type Open = (Arc<Node>, Option<Vec<Planned>>);

/// A step with what its variant's [`Origin`] will hold.
struct Planned {
    step: Step,
    method: Option<Method>,
    at_stake: Vec<Warning>,
    is_put_off: bool,
}

pub struct Explorer<'a> {
    experiment: &'a Experiment<'a>,
    tester: Option<VariantTester<'a>>,
    random: ChaCha8Rng,
    texts: HashSet<[u8; 32]>,
    /// These programs still had steps when their level's share of the budget ended.
    unfinished: Vec<Open>,
    /// These programs have steps that are away from all warnings.
    put_off: Vec<Open>,
    pub budget: Budget,
    pub results: Results<'a>,
}

impl<'a> Explorer<'a> {
    pub fn new(experiment: &'a Experiment, tester: Option<VariantTester<'a>>) -> Explorer<'a> {
        let options = &experiment.run.options;
        Explorer {
            experiment,
            tester,
            random: ChaCha8Rng::seed_from_u64(options.seed),
            texts: HashSet::new(),
            unfinished: Vec::new(),
            put_off: Vec::new(),
            budget: Budget::start(options),
            results: Results::new(experiment),
        }
    }

    pub fn explore(&mut self, files: Vec<(usize, String)>) -> Result<()> {
        let originals = self.originals(files)?;
        let mut processed = self.processed(&originals)?;
        self.descend(originals.into_iter().map(|node| (node, None)).collect(), &mut processed)?;
        // What is left of the steps near warnings comes before those that are away from all.
        while self.budget.fraction_spent() < EXPLORING_SHARE && self.budget.evaluations_left > 0 {
            let level = mem::take(if self.unfinished.is_empty() { &mut self.put_off } else { &mut self.unfinished });
            if level.is_empty() {
                break;
            }
            self.descend(level, &mut processed)?;
        }
        self.results.totals.is_cut_short |= !self.unfinished.is_empty() || !self.put_off.is_empty();
        // Reducing runs no tests, so the workers can stop.
        self.tester = None;
        Ok(())
    }

    /// Takes the steps of some programs, then those of their variants, and so on.
    fn descend(&mut self, mut level: Vec<Open>, processed: &mut Vec<(String, Origin)>) -> Result<()> {
        let depth = self.experiment.run.options.depth.get();
        for levels_left in (1..=depth).rev() {
            // Each level gets an equal share of what is left.
            let spent = self.budget.fraction_spent();
            let until = spent + (EXPLORING_SHARE - spent) / levels_left as f64;
            let kept = self.budget.evaluations_left - self.budget.evaluations_left.div_ceil(levels_left);
            level.shuffle(&mut self.random);
            let mut open: VecDeque<_> = level.drain(..).collect();
            while !open.is_empty() && self.budget.fraction_spent() < until && self.budget.evaluations_left > kept {
                let size = self.experiment.batch_size().min(self.budget.evaluations_left - kept);
                let mut batch = processed.drain(..size.min(processed.len())).collect_vec();
                while batch.len() < size && self.budget.fraction_spent() < until {
                    let Some(next) = open.pop_front() else { break };
                    open.extend(self.take_turn(next, TURN.min(size - batch.len()), &mut batch)?);
                }
                let variants = self.try_variants(batch)?.into_iter();
                level.extend(variants.filter(|node| node.depth() < depth).map(|node| (node, None)));
            }
            self.unfinished.extend(open);
        }
        Ok(())
    }

    fn originals(&mut self, mut files: Vec<(usize, String)>) -> Result<Vec<Arc<Node>>> {
        let Experiment { workspace, run, .. } = self.experiment;
        files.shuffle(&mut self.random);
        let mut originals = Vec::new();
        for files in files.chunks(self.experiment.batch_size()) {
            if !originals.is_empty() && self.budget.fraction_spent() > EXPLORING_SHARE / 3.0 {
                self.results.totals.is_cut_short = true;
                break;
            }
            self.show_progress("Analysing the originals");
            let budget = &self.budget;
            let compiled = self.experiment.in_parallel(files, |(module, path)| {
                let is_in_time = *path == files[0].1 || budget.fraction_spent() <= EXPLORING_SHARE / 3.0;
                let compile = || Program::compile(workspace, *module, path, workspace.source(*module, path)?.text());
                is_in_time.then(compile).transpose()
            })?;
            self.results.totals.is_cut_short |= compiled.iter().any(Option::is_none);
            let (programs, problems): (Vec<_>, Vec<_>) = compiled.into_iter().flatten().partition_result();
            problems.iter().for_each(|it| run.host.warn(&format!("Skipped a file that does not compile alone: {it}")));
            for (analysis, program) in
                self.experiment.analyse(&programs.iter().collect_vec())?.into_iter().zip(programs)
            {
                self.texts.insert(digest(&program.path, &program.text));
                self.results.add_original(&program, &analysis);
                originals
                    .extend(analysis.map(|warnings| Arc::new(Node { number: 0, program, warnings, origin: None })));
            }
        }
        Ok(originals)
    }

    /// The originals that use Lombok, with their annotations processed.
    fn processed(&self, originals: &[Arc<Node>]) -> Result<Vec<(String, Origin)>> {
        let Experiment { workspace, run, transformations, .. } = self.experiment;
        let is_wanted = transformations.contains(&Transformation::Delombok);
        let users = originals.iter().filter(|node| is_wanted && node.program.text.contains("lombok."));
        let mut processed = Vec::new();
        for (module, nodes) in users.into_group_map_by(|node| node.program.module).into_iter().sorted_by_key(|it| it.0)
        {
            let Some(jar) = delombok::jar(workspace, module) else { continue };
            let programs = nodes.iter().map(|node| &node.program).collect_vec();
            for (text, node) in zip(delombok::run(workspace, jar, &programs, run.host)?, nodes) {
                let Some(text) = text else { continue };
                let origin = Origin {
                    parent: node.clone(),
                    step: None,
                    trace: Trace::between(&node.program.text, &text),
                    method: None,
                    at_stake: node.warnings.clone(),
                };
                processed.push((text, origin));
            }
        }
        Ok(processed)
    }

    /// Adds some of a program's variants to the batch, and gives the program back if it has more.
    fn take_turn(
        &mut self,
        (node, steps): Open,
        count: usize,
        batch: &mut Vec<(String, Origin)>,
    ) -> Result<Option<Open>> {
        self.experiment.run.cancel.check()?;
        let mut steps = steps.map_or_else(|| self.plan(&node), Ok)?;
        for Planned { step, method, at_stake, is_put_off } in steps.split_off(steps.len().saturating_sub(count)) {
            self.results.totals.heuristics.away_from_warnings -= usize::from(is_put_off);
            let (text, trace) = step.apply(&node.program.text);
            if self.texts.insert(digest(&node.program.path, &text)) {
                batch.push((text, Origin { parent: node.clone(), step: Some(step), trace, method, at_stake }));
            }
        }
        Ok((!steps.is_empty()).then_some((node, Some(steps))))
    }

    fn plan(&mut self, node: &Arc<Node>) -> Result<Vec<Planned>> {
        let (experiment, program) = (self.experiment, &node.program);
        let (file, facts) = program.describe(experiment.workspace)?;
        let original = experiment.workspace.source(program.module, &program.path)?;
        let method_of = |step: &Step| {
            let own = file.methods().iter().find(|method| method.span.contains(&step.at.start))?;
            let namesake = original.methods().iter().find(|method| method.to_string() == own.to_string());
            namesake.or(node.origin.as_ref().and_then(|origin| origin.method.as_ref())).cloned()
        };
        // A large file must leave time to try the steps that were found in it.
        let halfway = self.budget.left() / 2;
        let is_late = || self.budget.left() <= halfway || experiment.run.cancel.check().is_err();
        let mut steps = experiment.steps(program.module, &file, &facts, is_late);
        self.results.totals.is_cut_short |= is_late();
        steps.retain(|step| experiment.may_change(&original, method_of(step).as_ref()));
        steps.retain(|step| experiment.analyzer.is_none() || !heuristics::is_suppressed(&file, step));
        steps.shuffle(&mut self.random);
        let guides = heuristics::guides(&node.warnings, &file, &facts);
        let followed = experiment.analyzer.as_ref().map(|_| &guides[..]);
        let [first, later] =
            self.results.totals.heuristics.choose(experiment.run.options.heuristics, node, followed, steps);
        let plan = |step: Step, is_put_off| {
            let near = guides.iter().filter(|(_, focus)| focus.overlaps(&step.at));
            let at_stake = near.map(|&(warning, _)| warning.clone()).collect();
            Planned { method: method_of(&step), at_stake, step, is_put_off }
        };
        if !later.is_empty() {
            self.put_off.push((node.clone(), Some(later.into_iter().map(|step| plan(step, true)).collect())));
        }
        Ok(first.into_iter().map(|step| plan(step, false)).collect())
    }

    /// Compiles, tests and analyses variants. Gives those that can be transformed further.
    fn try_variants(&mut self, batch: Vec<(String, Origin)>) -> Result<Vec<Arc<Node>>> {
        let workspace = self.experiment.workspace;
        self.show_progress("Trying equivalents");
        // Testing compiles them again, so compiling gets half of the time.
        let (budget, halfway) = (&self.budget, self.budget.left() / 2);
        let numbered = batch.iter().enumerate().collect_vec();
        let compiled = self.experiment.in_parallel(&numbered, |(position, (text, origin))| {
            let is_in_time = *position == 0 || budget.left() > halfway;
            is_in_time.then(|| origin.parent.program.with_text(workspace, text)).transpose()
        })?;
        let mut variants = Vec::new();
        for (program, (_, origin)) in compiled.into_iter().zip(batch) {
            match program {
                Some(Ok(program)) => variants.push((program, origin)),
                Some(Err(problem)) => self.results.add_uncompilable(&origin, &problem),
                None => self.results.totals.is_cut_short = true,
            }
        }
        self.budget.evaluations_left -= variants.len();

        let asked = variants.iter().map(|(program, origin)| (program, origin.method.as_ref())).collect_vec();
        let tested =
            self.tester.as_mut().map_or(Ok(vec![TestCheck::Untested; asked.len()]), |tester| tester.test(&asked))?;
        let mut sound = Vec::new();
        for ((program, origin), tested) in variants.into_iter().zip(tested) {
            match tested {
                TestCheck::Failed(failure) => self.results.add_failing(&origin, failure),
                tested => sound.push((program, origin, tested)),
            }
        }

        let analyses = self.experiment.analyse(&sound.iter().map(|(program, ..)| program).collect_vec())?;
        let mut nodes = Vec::new();
        for ((mut program, origin, tested), analysis) in sound.into_iter().zip(analyses) {
            let Origin { parent, step, trace, .. } = &origin;
            let edit = Transformed { step: step.as_ref(), before: &parent.program.text, after: &program.text, trace };
            let differences = self.experiment.differences(&edit, &parent.warnings, &analysis);
            program.classes.clear();
            let (number, has_crashed) = (self.results.totals.variants + 1, analysis.is_err());
            let node = Arc::new(Node { number, program, warnings: analysis.unwrap_or_default(), origin: Some(origin) });
            self.results.add_variant(&node, &tested, differences)?;
            nodes.extend((!has_crashed).then_some(node));
        }
        self.results.write()?;
        Ok(nodes)
    }

    pub fn show_progress(&self, phase: &'static str) {
        let time_left = self.budget.time_left();
        let counted =
            self.experiment.run.options.evaluations.map(|all| self.results.totals.variants as f64 / all.get() as f64);
        let fraction = self.budget.fraction_spent().max(counted.unwrap_or_default());
        self.experiment.run.host.progress(&Progress { phase, fraction, time_left, ..Progress::default() });
    }
}

impl Node {
    /// Counts the steps from its original.
    pub fn depth(&self) -> usize {
        successors(self.origin.as_ref(), |origin| origin.parent.origin.as_ref()).count()
    }
}

impl Origin {
    pub fn way(&self) -> (Transformation, &'static str) {
        way(self.step.as_ref())
    }

    /// The line of the parent at which the step was taken.
    pub fn line(&self) -> Option<usize> {
        Some(self.parent.program.line_of(self.step.as_ref()?.at.start))
    }
}

fn digest(path: &str, text: &str) -> [u8; 32] {
    Sha256::new_with_prefix(path).chain_update(text).finalize().into()
}
