//! The rest of the budget: a search over all edits in the hot methods.

use std::collections::{HashMap, VecDeque};
use std::time::{Duration, Instant};

use itertools::Itertools;
use rand::SeedableRng;
use rand_chacha::ChaCha8Rng;

use super::fitness::MethodFitness;
use super::improver::{Improver, SEARCH_TESTS};
use super::subjects::Subject;
use crate::Result;
use crate::edit::{Family, Patch};
use crate::jvm::MethodRef;
use crate::measure::Basis;
use crate::propose::deletes_files;
use crate::propose::drawing::Edits;
use crate::report::finding::Decision;
use crate::search::{self, Arena, Fitness, Scored, Search};
use crate::units::counted;

/// Less than this goes on warming up.
const LEAST_TURN: Duration = Duration::from_secs(8);
const MINIMISING: Duration = Duration::from_secs(5);
const NO_TIME: &str = "the budget ended first";

impl Improver<'_> {
    /// `accepted` holds each method's best patch so far, from which its search starts.
    pub fn search(&mut self, subjects: &[Subject], accepted: &HashMap<MethodRef, Scored>) -> Result<()> {
        let edits = Edits::chosen(self.run, Family::SEARCH_DEFAULT)?;
        if edits.are_only_rewrites() {
            return Ok(());
        }
        let search = self.run.extensions.new_search(&self.run.options.search)?;
        let mut turns = Turns { edits, search, waiting: VecDeque::new(), taken: 0, unchecked: Vec::new() };
        for subject in subjects.iter().filter(|subject| subject.is_hot) {
            let start = accepted.get(&subject.target.reference).cloned().unwrap_or(Scored::new(Patch::default(), 1.0));
            match obstacle(self, subject) {
                Some(why) => self.note(subject, Patch::default(), Decision::NotSearched, why),
                None => turns.waiting.push_back(Turn { subject, start, is_first: true }),
            }
        }
        while let Some(turn) = turns.waiting.pop_front() {
            let (subject, is_first) = (turn.subject, turn.is_first);
            if let Some(why) = self.attempt(&subject.target, |it| turns.take(it, turn))?.filter(|_| is_first) {
                self.note(subject, Patch::default(), Decision::NotSearched, why);
            }
        }
        let by_cost = turns.unchecked.into_iter().sorted_by(|one, other| one.1.cost().total_cmp(&other.1.cost()));
        for (subject, doubtful) in by_cost.unique_by(|(subject, _)| &subject.target.reference) {
            self.attempt(&subject.target, |it| it.propose(subject, doubtful.patch).map(Some))?;
        }
        Ok(())
    }
}

/// The methods share the time that is left.
struct Turns<'s, 'r> {
    edits: Edits<'r>,
    search: Box<dyn Search>,
    waiting: VecDeque<Turn<'s>>,
    taken: u64,
    /// Patches that seem to pay and could not be checked. They are confirmed last, if time is left.
    unchecked: Vec<(&'s Subject, Scored)>,
}

struct Turn<'s> {
    subject: &'s Subject,
    start: Scored,
    is_first: bool,
}

impl<'s> Turns<'s, '_> {
    /// Searches one method, or gives what kept it from being searched.
    fn take(&mut self, improver: &mut Improver, turn: Turn<'s>) -> Result<Option<String>> {
        let Turn { subject, start, .. } = turn;
        let (options, target, sharers) = (&improver.run.options, &subject.target, self.waiting.len() + 1);
        let mut spare = improver.judge.budget.left().saturating_sub(improver.confirmation_time(target));
        if improver.facts.variants == 0 {
            spare = spare.max(improver.judge.budget.left() / 2);
        }
        if spare.is_zero()
            || spare < LEAST_TURN / 2 && improver.facts.variants > 0
            || improver.judge.budget.evaluations_left == 0
        {
            return Ok(Some(NO_TIME.into()));
        }
        let started = Instant::now();
        let test_set = improver.judge.test_set(target, SEARCH_TESTS)?;
        if let Some(why) = test_set.unusable() {
            return Ok(Some(why.into()));
        }
        let drawer = self.edits.drawer(improver.judge.workspace, target)?;
        let mut rng = ChaCha8Rng::seed_from_u64(options.seed);
        rng.set_stream(self.taken);
        self.taken += 1;

        let time = (spare / sharers as u32).max(LEAST_TURN).min(spare.saturating_sub(started.elapsed()));
        let mut fitness = MethodFitness::new(improver, subject, &test_set, time);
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
            fitness.deadline = Instant::now() + MINIMISING.min(fitness.improver.judge.budget.left() / 4);
            best = search::minimise(best, &mut fitness)?;
        }
        let (tried, doubtful) = (fitness.tried, fitness.unchecked.filter(|doubtful| doubtful.cost() < best.cost()));
        if best.patch != start.patch {
            if improver.propose(subject, best.patch.clone())? {
                // A method that has paid once is the likeliest to pay again.
                self.waiting.push_back(Turn { subject, start: best, is_first: false });
            }
        } else if start.patch.edits.is_empty() {
            improver.note(
                subject,
                Patch::default(),
                Decision::NothingFound,
                format!("{} tried", counted(tried, "variant")),
            );
        }
        self.unchecked.extend(doubtful.map(|doubtful| (subject, doubtful)));
        Ok(None)
    }
}

fn obstacle(improver: &Improver, subject: &Subject) -> Option<String> {
    if deletes_files(&subject.target) {
        return Some("it deletes files, so it gets only rewrites".into());
    }
    if improver.judge.baseline.needs_context(&subject.target) {
        return Some("only tests that start a Spring context reach it, so it gets only rewrites".into());
    }
    if let Basis::Nothing { reason } = &improver.judge.recording(&subject.target).basis {
        return Some(format!("it cannot be timed: {reason}"));
    }
    let quickest = improver.judge.baseline.quickest_covering(&subject.target);
    (quickest > improver.judge.budget.total() / 30)
        .then(|| format!("its quickest test takes {quickest:.1?}, too long for the budget"))
}
