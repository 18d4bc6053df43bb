//! The search over edits, which shares its time among methods by what each could save.

use std::collections::HashMap;
use std::time::{Duration, Instant};

use itertools::Itertools;
use rand::SeedableRng;
use rand_chacha::ChaCha8Rng;

use super::counting::CountedFitness;
use super::fitness::TimedFitness;
use super::improver::Improver;
use super::subjects::Subject;
use crate::Result;
use crate::edit::{Drawer, Edit, Family, Patch};
use crate::jvm::MethodRef;
use crate::measure::Basis;
use crate::propose::deletes_files;
use crate::propose::drawing::Edits;
use crate::report::finding::Decision;
use crate::search::{self, Arena, CLEARLY_LOWER, Fitness, Scored, Search};
use crate::units::counted;

/// Less than this goes on getting ready.
const LEAST_TURN: Duration = Duration::from_secs(4);
const MINIMISING: Duration = Duration::from_secs(5);
/// Even a method with no time in the profile gets its turn.
const LEAST_STAKE: f64 = 0.001;
/// Each takes a comparison at the boundary, and most turn out to differ.
const MOST_UNCHECKED: usize = 3;
const NO_TIME: &str = "the budget ended first";

#[derive(Clone, Copy, PartialEq)]
pub enum Depth {
    /// Only the single edits that most often pay.
    Likely,
    /// Every other single edit where the cost is, and then the chosen search.
    Full,
}

pub struct Searcher<'s, 'r> {
    edits: Edits<'r>,
    search: Box<dyn Search>,
    methods: HashMap<&'s MethodRef, Searched<'s>>,
    turns: u64,
}

/// What the search has done with one method.
struct Searched<'s> {
    subject: &'s Subject,
    tried: usize,
    /// That of its last turn.
    depth: Option<Depth>,
    /// Why it has tried nothing.
    obstacle: Option<String>,
    has_proposed: bool,
    /// The cheapest patch that could not be checked.
    unchecked: Option<Scored>,
}

impl<'s, 'r> Searcher<'s, 'r> {
    pub fn new(improver: &Improver<'r>, subjects: &'s [Subject]) -> Result<Self> {
        let edits = Edits::chosen(improver.run, Family::SEARCH_DEFAULT)?;
        let search = improver.run.extensions.new_search(&improver.run.options.search)?;
        let methods = subjects.iter().filter(|it| it.is_searched && !edits.are_only_rewrites()).map(|subject| {
            let obstacle = obstacle(improver, subject);
            let searched = Searched { subject, tried: 0, depth: None, obstacle, has_proposed: false, unchecked: None };
            (&subject.target.reference, searched)
        });
        Ok(Searcher { methods: methods.collect(), edits, search, turns: 0 })
    }

    /// A method may have one at each depth.
    pub fn most_proposals(&self) -> usize {
        2 * self.methods.len()
    }

    /// Gives each of some methods its turn at a depth, and has what it finds judged. `kept` is left of the budget.
    pub fn search(&mut self, improver: &mut Improver, among: &[&Subject], depth: Depth, kept: Duration) -> Result<()> {
        let is_open = |it: &Searched| it.obstacle.is_none() && it.depth != Some(depth);
        let subjects = among.iter().filter(|it| self.methods.get(&it.target.reference).is_some_and(is_open));
        let subjects = subjects.collect_vec();
        for (position, subject) in subjects.iter().enumerate() {
            let (waiting, budget) = (&subjects[position..], &improver.judge.budget);
            let mut spare = improver.spare_time(&subject.target).saturating_sub(kept);
            if improver.facts.variants == 0 {
                spare = spare.max(budget.left() / 2);
            } else if spare < LEAST_TURN / 2 || budget.evaluations_left == 0 || !improver.can_confirm(&subject.target) {
                continue;
            }
            let stake = |subject: &Subject| subject.stake.max(LEAST_STAKE);
            let share = stake(subject) / waiting.iter().map(|it| stake(it)).sum::<f64>();
            let time = spare.mul_f64(share).max(LEAST_TURN).min(spare);
            let evaluations = budget.evaluations_left.div_ceil(waiting.len());
            let turn = |it: &mut Improver| self.take_turn(it, subject, depth, (time, evaluations)).map(Some);
            if improver.attempt(&subject.target, turn)?.is_none() {
                // It is among the skipped methods now.
                self.methods.remove(&subject.target.reference);
            }
        }
        improver.judge_pending()
    }

    /// A comparison at the boundary may settle what the check of one method could not.
    pub fn propose_unchecked(&mut self, improver: &mut Improver) -> Result<()> {
        let open = self.methods.values_mut().filter(|it| !it.has_proposed);
        let unchecked = open.filter_map(|it| Some((it.unchecked.take()?, it))).collect_vec();
        let saved = |(scored, it): &(Scored, &mut Searched)| it.subject.stake.max(LEAST_STAKE) * (1.0 - scored.cost());
        let best_first = unchecked.into_iter().sorted_by(|one, other| saved(other).total_cmp(&saved(one)));
        for (scored, method) in best_first.take(MOST_UNCHECKED) {
            method.has_proposed = true;
            if improver.can_confirm(&method.subject.target) {
                improver.propose(method.subject, scored)?;
                improver.judge_pending()?;
            } else {
                improver.note(method.subject, scored.patch, Decision::Unmeasured, NO_TIME);
            }
        }
        Ok(())
    }

    /// Notes the methods that have no finding of the search's.
    pub fn conclude(&self, improver: &mut Improver) {
        let silent = self.methods.iter().filter(|(_, it)| !it.has_proposed).sorted_by_key(|(method, _)| **method);
        for (method, Searched { subject, tried, obstacle, .. }) in silent {
            if *tried == 0 {
                let why = obstacle.as_deref().unwrap_or(NO_TIME);
                improver.note(subject, Patch::default(), Decision::NotSearched, why);
            } else if !improver.accepted.contains_key(*method) {
                let note = format!("{} tried", counted(*tried, "variant"));
                improver.note(subject, Patch::default(), Decision::NothingFound, note);
            }
        }
    }

    /// Searches one method, within a time and a number of evaluations.
    fn take_turn(
        &mut self,
        improver: &mut Improver,
        subject: &Subject,
        depth: Depth,
        (time, evaluations): (Duration, usize),
    ) -> Result<()> {
        let (target, options) = (&subject.target, &improver.run.options);
        improver.judge.show("searching", Some(target));
        let accepted = improver.accepted.get(&target.reference).cloned();
        // Rewrites add members, which would cost each variant a compile of its whole file.
        let (rewritten, start) = match accepted {
            Some(it) if it.patch.edits.iter().any(is_rewrite) => (Some(it), None),
            accepted => (None, accepted),
        };
        let start = start.unwrap_or(Scored::new(Patch::default(), 1.0));
        let mut rng = ChaCha8Rng::seed_from_u64(options.seed);
        rng.set_stream(self.turns);
        self.turns += 1;
        let drawer = &self.edits.drawer(improver.judge.workspace, target)?;
        let turn =
            Turn { subject, drawer, depth, search: &mut *self.search, population: options.population.get(), rng };

        let fitness = &mut TimedFitness::new(improver, subject, time);
        fitness.evaluations_left = evaluations;
        let method = self.methods.get_mut(&target.reference).expect("only known methods get a turn");
        method.depth = Some(depth);
        let best = if let Some((mut counted, from)) = CountedFitness::new(fitness, &start)? {
            let best = turn.climb(from, &mut counted, |_| ())?;
            Scored::new(best.patch, counted.verified.1)
        } else if let Some(why) = fitness.test_set()?.unusable() {
            method.obstacle = Some(why.into());
            return Ok(());
        } else {
            // The second cost is allocation.
            let from = Scored { costs: vec![start.cost(), 1.0], ..start.clone() };
            turn.climb(from, fitness, |it| it.deadline = Instant::now() + MINIMISING)?
        };
        method.tried += fitness.tried;
        if method.tried == 0 && depth == Depth::Full && fitness.allowance() > 0 {
            method.obstacle = Some("no edit applies to it".into());
        }
        method.unchecked = fitness.unchecked.take().filter(|it| it.cost() < best.cost());
        if best.patch != start.patch
            && let Some(best) = joined(improver, subject, best, rewritten)?
        {
            method.has_proposed = true;
            improver.propose(subject, best)?;
        }
        Ok(())
    }
}

struct Turn<'t> {
    subject: &'t Subject,
    drawer: &'t Drawer,
    depth: Depth,
    search: &'t mut dyn Search,
    population: usize,
    rng: ChaCha8Rng,
}

impl Turn<'_> {
    /// Gives the best patch, less the edits that add nothing and the code that it leaves dead. `extend` gives the
    /// fitness time for that.
    fn climb<F: Fitness>(self, start: Scored, fitness: &mut F, extend: impl FnOnce(&mut F)) -> Result<Scored> {
        let Turn { subject: Subject { target, samples, .. }, drawer, .. } = self;
        let mut arena = Arena::new(start.clone(), drawer, fitness, self.population, self.rng);
        if self.depth == Depth::Likely {
            search::sweep(&mut arena, drawer.likely_singles().into_iter())?;
        } else if search::sweep(&mut arena, drawer.other_singles(samples))? {
            self.search.run(&mut arena)?;
        }
        let best = arena.best().clone();
        if best.patch == start.patch {
            return Ok(best);
        }
        extend(fitness);
        let tidy = |patch: &Patch| patch.without_dead_code(&target.file, &target.method);
        let is_one_deletion = best.patch.edits.iter().any(|edit| tidy(&Patch::from(edit.clone())) == best.patch);
        let best = if is_one_deletion { best } else { search::minimise(best, fitness)? };
        let tidied = tidy(&best.patch);
        if tidied.apply(&target.file).variant.unified_diff() == best.patch.apply(&target.file).variant.unified_diff() {
            return Ok(best);
        }
        Ok(fitness.verify(&tidied, best.cost() / CLEARLY_LOWER)?.map_or(best, |cost| Scored::new(tidied, cost)))
    }
}

/// The patch together with the method's accepted rewrites, or else alone, if that seems faster than they are.
fn joined(
    improver: &mut Improver,
    subject: &Subject,
    found: Scored,
    rewritten: Option<Scored>,
) -> Result<Option<Scored>> {
    let Some(rewritten) = rewritten else { return Ok(Some(found)) };
    let rewrites = rewritten.patch.edits.iter().filter(|edit| is_rewrite(edit));
    let both = Patch { edits: rewrites.chain(&found.patch.edits).unique().cloned().collect() };
    let (alone, time) = (found.cost(), improver.spare_time(&subject.target).max(MINIMISING));
    let bar = rewritten.cost().min(alone) * CLEARLY_LOWER;
    let together = TimedFitness::new(improver, subject, time).verify(&both, bar)?.map(|cost| Scored::new(both, cost));
    Ok(together.or((alone < rewritten.cost() * CLEARLY_LOWER).then_some(found)))
}

pub fn is_rewrite(edit: &Edit) -> bool {
    matches!(edit, Edit::Rewrite(_))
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
