//! The one judge of changes. Jobs differ only in who proposes a change, and in the [`Policy`] that it is held to.

mod boundary;
mod changes;
mod compare;
mod deliver;
mod halving;
mod instruments;
mod judgement;
mod testing;

use std::collections::HashMap;
use std::mem;
use std::time::Duration;

use itertools::Itertools;

use crate::Result;
pub use crate::behaviour::Proof;
use crate::behaviour::{Behaviour, Checker, Conclusion};
use crate::budget::Budget;
use crate::edit::{Patch, Variant};
use crate::evaluate::{Baseline, ChangeSet, Evaluator, Journal, Revision, Target, Test, TestSet, Tested, Workspace};
use crate::jvm::MethodRef;
use crate::measure::{Counter, Recording, Timer, Workload};
use crate::rules::{Benchmarks, Vetter};
use crate::session::Session;
pub use changes::{Changes, Differences};
pub use deliver::Part;
pub use halving::sift;
pub use judgement::{Judgement, MethodEvidence, Rejection, Verdict};

/// While someone waits, only so many parts of the workload are timed.
const FEW_PARTS: usize = 3;

/// A change, with what its proposer knows or claims of it.
#[derive(Clone, Default)]
pub struct Proposal {
    pub changes: ChangeSet,
    pub proof: Proof,
    /// Tests that fail on the original, and must pass.
    pub mended: Vec<Test>,
}

/// What a change must show, besides that it compiles and that `vetCommand` takes it.
#[derive(Clone, Copy)]
pub struct Policy {
    /// It passes the quickest tests that reach each changed method, for so long.
    pub quick_tests: Option<Duration>,
    /// It passes every test that the build runs.
    pub whole_suite: bool,
    pub same_behaviour: bool,
    /// Its proved edits may merge copies of code, whose effects are then compared only as they run.
    pub merges_copies: bool,
    /// No method is checked once the budget has ended.
    pub is_budgeted: bool,
    pub speed: Speed,
    /// It is timed by calls from outside, also grown ones, even where its methods' own calls would do.
    pub at_boundary: bool,
    /// So many timings share the risk of a false claim.
    pub candidates: usize,
    /// Someone waits for the answer. The likeliest tests come first, and the comparison comes before a long suite. A
    /// change that is refused is not timed.
    pub is_impatient: bool,
    /// It slows down none of the project's own benchmarks.
    pub benchmarks: bool,
    /// It is timed on the workload, if there is one, and must not slow that down.
    pub workload: bool,
}

#[derive(Clone, Copy, PartialEq)]
pub enum Speed {
    Ignored,
    /// It is timed whatever else is found, and must not be slower.
    NoLoss,
    /// It must be faster or leaner.
    Gain,
}

/// Holds the JVMs and the recordings that last from one change to the next.
pub struct Judge<'a> {
    pub session: &'a Session<'a>,
    pub workspace: &'a Workspace,
    pub baseline: Baseline,
    pub evaluator: Evaluator<'a>,
    pub budget: Budget,
    pub vetter: Option<Vetter<'a>>,
    pub benchmarks: Option<Benchmarks<'a>>,
    pub workload: Option<Workload>,
    /// How long all confirmations have taken.
    pub confirming: Duration,
    /// The whole project after the one change that is judged, where the job has it.
    pub revision: Option<&'a Revision>,
    journal: Option<&'a Journal>,
    timer: Timer<'a>,
    counter: Counter<'a>,
    checker: Checker<'a>,
    recordings: HashMap<MethodRef, Recording>,
    /// By a digest of the method and both versions. A search asks before it proposes.
    conclusions: HashMap<String, Conclusion>,
    test_sets: HashMap<MethodRef, TestSet>,
    /// What each change that has passed the whole suite was tested on, by its diff.
    passed: HashMap<Vec<u8>, Tested>,
}

/// What a judge has learnt of the original.
pub struct Memory {
    baseline: Baseline,
    workload: Option<Workload>,
    recordings: HashMap<MethodRef, Recording>,
}

impl From<Baseline> for Memory {
    fn from(baseline: Baseline) -> Memory {
        Memory { baseline, workload: None, recordings: HashMap::new() }
    }
}

impl Policy {
    /// It asks for nothing.
    pub const LENIENT: Policy = Policy {
        quick_tests: None,
        whole_suite: false,
        same_behaviour: false,
        merges_copies: false,
        is_budgeted: false,
        speed: Speed::Ignored,
        at_boundary: false,
        candidates: 1,
        is_impatient: false,
        benchmarks: false,
        workload: false,
    };

    /// Where a verdict is all that is wanted, even a refused change deserves a test that fails and a timing.
    fn is_thorough(&self) -> bool {
        self.speed == Speed::NoLoss && !self.is_impatient
    }

    /// Whether a further step could alter what is done with the change.
    fn goes_on(&self, judgement: &Judgement) -> bool {
        match judgement.rejection() {
            Some(Rejection::FailsTests(_) | Rejection::Differs(_)) => self.is_thorough(),
            Some(Rejection::Unchecked(_)) if self.is_impatient => !judgement.is_compared,
            Some(Rejection::Unchecked(_)) => self.speed != Speed::Ignored,
            rejection => rejection.is_none(),
        }
    }
}

impl Proposal {
    pub fn of(patch: &Patch, variant: Variant) -> Proposal {
        Proposal { changes: variant.into(), proof: Proof::of(patch), mended: Vec::new() }
    }
}

impl<'a> Judge<'a> {
    /// The budget starts here. With a journal, nothing that a killed run finished is done again.
    pub fn new(session: &'a Session, baseline: Baseline, journal: Option<&'a Journal>) -> Judge<'a> {
        let Session { workspace, settings, options, .. } = session;
        Judge {
            session,
            workspace,
            baseline,
            evaluator: journal.into_iter().fold(Evaluator::new(workspace, settings.clone()), Evaluator::journalled),
            budget: Budget::start(options),
            vetter: None,
            benchmarks: None,
            workload: None,
            confirming: Duration::ZERO,
            revision: None,
            journal,
            timer: Timer::new(workspace),
            counter: Counter::new(workspace, settings.workers),
            checker: Checker::new(workspace, settings.workers),
            recordings: HashMap::new(),
            conclusions: HashMap::new(),
            test_sets: HashMap::new(),
            passed: HashMap::new(),
        }
    }

    /// Goes on where an earlier judge of the same session stopped.
    pub fn remembering(session: &'a Session, Memory { baseline, workload, recordings }: Memory) -> Judge<'a> {
        Judge { workload, recordings, ..Judge::new(session, baseline, None) }
    }

    /// Leaves it fit only to be dropped.
    pub fn take_memory(&mut self) -> Memory {
        let (baseline, recordings) = (mem::take(&mut self.baseline), mem::take(&mut self.recordings));
        Memory { baseline, workload: self.workload.take(), recordings }
    }

    pub fn judge(&mut self, proposal: Proposal, policy: Policy) -> Result<Judgement> {
        Ok(self.judge_each(vec![proposal], policy)?.remove(0))
    }

    /// Takes the cheap steps first, and stops once no later step could alter what is done with a change. Changes of
    /// different methods are timed in the same JVMs, which is much quicker than one by one.
    pub fn judge_each(&mut self, proposals: Vec<Proposal>, policy: Policy) -> Result<Vec<Judgement>> {
        let mut examined: Vec<_> = proposals.into_iter().map(|it| self.examine(it, policy)).try_collect()?;
        self.compare_at_boundaries(examined.iter_mut().map(|(it, changes)| (it, &*changes)), policy)?;
        let timed = examined.iter_mut().filter(|(it, _)| policy.speed != Speed::Ignored && policy.goes_on(it));
        self.time(timed.collect(), policy)?;
        for (judgement, changes) in &mut examined {
            if policy.benchmarks && judgement.rejection().is_none() {
                self.benchmark(judgement, changes)?;
            }
            let is_lost = policy.is_impatient && judgement.verdict().0 != Verdict::Faster;
            if policy.workload && judgement.rejection().is_none() && !is_lost {
                judgement.effect = self.effect(changes, if policy.is_impatient { FEW_PARTS } else { usize::MAX })?;
                let loss = judgement.effect.iter().filter(|effect| effect.is_loss());
                judgement.rejections.extend(loss.map(|effect| Rejection::Benchmarks(effect.to_string())));
            }
        }
        Ok(examined.into_iter().map(|(judgement, _)| judgement).collect())
    }

    /// Takes every step but a last comparison at the boundary, and those that time the change.
    fn examine(&mut self, mut proposal: Proposal, policy: Policy) -> Result<(Judgement, Changes)> {
        let compiled = self.vet(&mut proposal)?.map_or_else(|| self.compile(&proposal), |it| Ok(Err(it)))?;
        let mut judgement = Judgement { variant: proposal.changes.variant.clone(), ..Judgement::default() };
        let changes = match compiled {
            Ok(changes) => changes,
            Err(rejection) => return Ok((Judgement { rejections: vec![rejection], ..judgement }, Changes::default())),
        };
        let compares = policy.same_behaviour && proposal.proof != Proof::Compared;
        if compares {
            judgement.methods = changes.methods.iter().map(|target| self.reach(target)).collect();
        }
        if let Some(time) = policy.quick_tests.filter(|_| policy.goes_on(&judgement)) {
            let methods = judgement.methods.iter_mut().zip(&changes.methods);
            for (method, target) in methods.filter(|(it, _)| it.rejection.is_none()) {
                self.test_quickly(method, target, &judgement.variant, time)?;
            }
        }
        if policy.is_impatient {
            judgement.rejections.extend(self.test_likeliest(&changes)?);
        }
        let needs_build = self.workspace.project.build.iter().any(|build| !build.needed_because.is_empty());
        let compares_first = policy.is_thorough() || policy.is_impatient && (needs_build || !self.baseline.is_quick());
        if compares_first && compares && policy.goes_on(&judgement) {
            self.compare(&mut judgement, &changes, proposal.proof, policy)?;
            self.compare_at_boundaries([(&mut judgement, &changes)], policy)?;
        }
        if policy.whole_suite && policy.goes_on(&judgement) {
            let is_refused = matches!(judgement.rejection(), Some(Rejection::Differs(_)));
            match self.test_wholly(&proposal, &changes, is_refused)? {
                Ok(tested) => judgement.tested = Some(tested),
                Err(rejection) => judgement.rejections.push(rejection),
            }
        }
        if !compares_first && compares && policy.goes_on(&judgement) {
            self.compare(&mut judgement, &changes, proposal.proof, policy)?;
        }
        Ok((judgement, changes))
    }

    /// The budget does not pay for the user's command.
    fn vet(&mut self, proposal: &mut Proposal) -> Result<Option<Rejection>> {
        let Some(vetter) = &self.vetter else { return Ok(None) };
        self.show("vetting", None);
        Ok(match self.budget.aside(|| vetter.vet(&proposal.changes.variant))? {
            Ok(vetted) => {
                proposal.changes.variant = vetted.variant;
                proposal.proof = if vetted.is_same_program { proposal.proof } else { Proof::None };
                None
            }
            Err(why) => Some(Rejection::Vetting(why)),
        })
    }

    /// Where a declaration changed, all that was compiled against it must still compile.
    fn compile(&self, proposal: &Proposal) -> Result<Result<Changes, Rejection>> {
        let is_proved = matches!(proposal.proof, Proof::Rewrites | Proof::Compared);
        let changes = Changes::of(self.workspace, &proposal.changes.variant, is_proved)?;
        if self.revision.is_none()
            && changes.as_ref().is_ok_and(|changes| !changes.declarations.is_empty())
            && let Err(problem) = self.session.beside(&self.workspace.with_dependents(&proposal.changes)?)?
        {
            return Ok(Err(Rejection::DoesNotCompile(problem.to_string())));
        }
        Ok(changes)
    }

    fn reach(&self, target: &Target) -> MethodEvidence {
        let mut method = MethodEvidence::of(target);
        if self.baseline.covering(target).is_empty() {
            method.behaves(Behaviour::Unchecked { why: format!("no passing test reaches {target}") });
        }
        method
    }

    /// The budget does not pay for the project's benchmarks.
    fn benchmark(&mut self, judgement: &mut Judgement, changes: &Changes) -> Result<()> {
        self.rest();
        let Some(benchmarks) = &self.benchmarks else { return Ok(()) };
        self.show("running the project's benchmarks", None);
        match self.budget.aside(|| benchmarks.judge(&judgement.variant, &changes.after))? {
            Ok(scores) => judgement.project_benchmarks = scores,
            Err(why) => judgement.rejections.push(Rejection::Benchmarks(why)),
        }
        Ok(())
    }
}
