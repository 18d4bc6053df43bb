//! The rest of the budget: a search over all edits in the hot methods.

use std::collections::{HashMap, VecDeque};
use std::time::{Duration, Instant};

use itertools::Itertools;
use rand::SeedableRng;
use rand_chacha::ChaCha8Rng;

use super::confirming::Confirmations;
use super::finding::{Finding, Verdict};
use super::fitness::MethodFitness;
use super::lab::Lab;
use super::subjects::Subject;
use crate::Result;
use crate::edit::{Family, Patch};
use crate::evaluate::Workload;
use crate::jvm::MethodRef;
use crate::measure::Basis;
use crate::propose::drawing::Edits;
use crate::search::{self, Arena, Fitness, Scored, Search};
use crate::units::counted;

/// Less than this goes on warming up.
const LEAST_TURN: Duration = Duration::from_secs(8);
const MINIMISING: Duration = Duration::from_secs(5);
const NO_TIME: &str = "the budget ended first";

/// `accepted` holds each method's best patch so far, from which its search starts.
pub fn search(
    lab: &mut Lab,
    subjects: &[Subject],
    accepted: &HashMap<MethodRef, Scored>,
    confirmations: &mut Confirmations,
) -> Result<()> {
    let edits = Edits::chosen(lab.run, Family::SEARCH_DEFAULT)?;
    if edits.are_only_rewrites() {
        return Ok(());
    }
    let search = lab.run.extensions.new_search(&lab.run.options.search)?;
    let mut turns = Turns { edits, search, waiting: VecDeque::new(), taken: 0, unchecked: Vec::new() };
    for subject in subjects.iter().filter(|subject| subject.is_hot) {
        let start = accepted.get(&subject.target.reference).cloned().unwrap_or(Scored::new(Patch::default(), 1.0));
        match obstacle(lab, subject) {
            Some(why) => note(lab, subject, Verdict::NotSearched, why),
            None => turns.waiting.push_back(Turn { subject, start, is_first: true }),
        }
    }
    while let Some(turn) = turns.waiting.pop_front() {
        let (subject, is_first) = (turn.subject, turn.is_first);
        let obstacle = lab.attempt(&subject.target, |lab| turns.take(lab, turn, confirmations))?;
        if let Some(why) = obstacle.filter(|_| is_first) {
            note(lab, subject, Verdict::NotSearched, why);
        }
    }
    let by_cost = turns.unchecked.into_iter().sorted_by(|one, other| one.2.cost().total_cmp(&other.2.cost()));
    for (subject, workload, doubtful) in by_cost.unique_by(|(subject, ..)| &subject.target.reference) {
        lab.attempt(&subject.target, |lab| confirmations.judge(lab, subject, &workload, doubtful.patch).map(Some))?;
    }
    Ok(())
}

/// The methods share the time that is left.
struct Turns<'s, 'r> {
    edits: Edits<'r>,
    search: Box<dyn Search>,
    waiting: VecDeque<Turn<'s>>,
    taken: u64,
    /// Patches that seem to pay and could not be checked. They are confirmed last, if time is left.
    unchecked: Vec<(&'s Subject, Workload, Scored)>,
}

struct Turn<'s> {
    subject: &'s Subject,
    start: Scored,
    is_first: bool,
}

impl<'s> Turns<'s, '_> {
    /// Searches one method, or gives what kept it from being searched.
    fn take(&mut self, lab: &mut Lab, turn: Turn<'s>, confirmations: &mut Confirmations) -> Result<Option<String>> {
        let Turn { subject, start, .. } = turn;
        let (options, target, sharers) = (&lab.run.options, &subject.target, self.waiting.len() + 1);
        let mut spare = lab.budget.left().saturating_sub(confirmations.cost(lab, target));
        if lab.found.variants == 0 {
            spare = spare.max(lab.budget.left() / 2);
        }
        if spare.is_zero() || spare < LEAST_TURN / 2 && lab.found.variants > 0 || lab.budget.evaluations_left == 0 {
            return Ok(Some(NO_TIME.into()));
        }
        let started = Instant::now();
        let workload = lab.workload(target)?;
        if let Some(why) = workload.unusable() {
            return Ok(Some(why.into()));
        }
        let drawer = self.edits.drawer(lab.workspace, target)?;
        let mut rng = ChaCha8Rng::seed_from_u64(options.seed);
        rng.set_stream(self.taken);
        self.taken += 1;

        let time = (spare / sharers as u32).max(LEAST_TURN).min(spare.saturating_sub(started.elapsed()));
        let mut fitness = MethodFitness::new(lab, subject, &workload, time);
        fitness.evaluations_left = fitness.evaluations_left.div_ceil(sharers);
        // The second cost is allocation.
        let from = Scored { costs: vec![start.cost(), 1.0], ..start.clone() };
        let mut arena = Arena::new(from, &drawer, &mut fitness, options.population.get(), rng);
        self.search.run(&mut arena)?;
        let mut best = arena.best().clone();
        if fitness.tried == 0 {
            return Ok(Some(if fitness.allowance() == 0 { NO_TIME } else { "no edit applies to it" }.into()));
        }
        if best.patch != start.patch {
            fitness.deadline = Instant::now() + MINIMISING.min(fitness.lab.budget.left() / 4);
            best = search::minimise(best, &mut fitness)?;
        }
        let (tried, doubtful) = (fitness.tried, fitness.unchecked.filter(|doubtful| doubtful.cost() < best.cost()));
        if best.patch != start.patch {
            if confirmations.judge(lab, subject, &workload, best.patch.clone())? {
                // A method that has paid once is the likeliest to pay again.
                self.waiting.push_back(Turn { subject, start: best, is_first: false });
            }
        } else if start.patch.edits.is_empty() {
            note(lab, subject, Verdict::NothingFound, format!("{} tried", counted(tried, "variant")));
        }
        self.unchecked.extend(doubtful.map(|doubtful| (subject, workload, doubtful)));
        Ok(None)
    }
}

fn obstacle(lab: &Lab, subject: &Subject) -> Option<String> {
    if subject.deletes_files() {
        return Some("it deletes files, so it gets only rewrites".into());
    }
    if lab.baseline.needs_context(&subject.target) {
        return Some("only tests that start a Spring context reach it, so it gets only rewrites".into());
    }
    if let Basis::Nothing { reason } = &lab.recording(&subject.target).basis {
        return Some(format!("it cannot be timed: {reason}"));
    }
    let quickest = lab.baseline.quickest_covering(&subject.target);
    (quickest > lab.budget.total() / 30)
        .then(|| format!("its quickest test takes {quickest:.1?}, too long for the budget"))
}

fn note(lab: &mut Lab, subject: &Subject, verdict: Verdict, note: String) {
    lab.found.findings.push(Finding::new(subject, Patch::default(), verdict, note));
}
