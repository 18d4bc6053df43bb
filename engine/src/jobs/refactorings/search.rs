//! Goes round the programs of one base, as they are and varied, until its time is up.

use std::collections::HashSet;
use std::ops::Range;
use std::sync::atomic::{AtomicUsize, Ordering};
use std::sync::{Arc, Mutex};
use std::time::Instant;

use itertools::Itertools;
use rand::seq::SliceRandom;
use rand::{RngExt, SeedableRng};
use rand_chacha::ChaCha8Rng;

use super::examiner::{Bench, Examiner};
use super::plan::Plan;
use super::program::{Case, Program, Texts};
use super::results::Results;
use super::symptoms::faults;
use crate::edit::FileChange;
use crate::edit::rewrite::refactoring::{REFACTORINGS, Selection, selections};
use crate::evaluate::parallel;
use crate::propose::Model;
use crate::{Progress, Result};

/// So many selections of one program are tried together, which keeps the engine's view of it warm.
const BATCH: usize = 6;
const LARGEST_FOR_MODEL: usize = 8000;
/// A search ends once so many turns for each program have given nothing to try.
const IDLE_ROUNDS: usize = 30;

pub struct Search<'a> {
    pub bench: &'a Bench<'a>,
    pub plan: &'a Mutex<Plan>,
    pub results: &'a Mutex<Results>,
    pub model: Option<&'a Model<'a>>,
    pub end: Instant,
    /// It ends once the run has tried so many refactorings.
    pub most_tried: usize,
}

#[derive(Clone, Copy, PartialEq)]
enum Work {
    Selections,
    Recipes,
}

/// The state of one kind of work, which all its lanes share.
struct Turns {
    work: Work,
    next: AtomicUsize,
    idle: AtomicUsize,
    /// The edits that recipes have made, so that none is judged twice.
    seen: Mutex<HashSet<String>>,
}

impl Search<'_> {
    pub fn run(&self) -> Result<()> {
        let Bench { run, base, .. } = self.bench;
        let mut programs = base.programs.iter().collect_vec();
        programs.shuffle(&mut ChaCha8Rng::seed_from_u64(run.options.seed));
        let kinds = [Work::Selections, Work::Recipes].into_iter().filter(|&work| self.offered(work).next().is_some());
        let kinds =
            kinds.map(|work| Turns { work, next: 0.into(), idle: 0.into(), seen: Mutex::default() }).collect_vec();
        let slots = (0..run.options.workers.get()).collect_vec();
        parallel::map(&mut vec![(); slots.len()], &slots, |(), &slot| {
            let mut examiner = Examiner::new(self.bench, slot);
            for step in (0..).take_while(|_| !self.is_over()) {
                let open = kinds.iter().filter(|it| it.idle.load(Ordering::Relaxed) < IDLE_ROUNDS * programs.len());
                let open = open.collect_vec();
                // With enough lanes, each keeps to one kind of work, and so to one engine.
                let Some(index) = (if slots.len() > 1 { slot } else { step }).checked_rem(open.len()) else {
                    break;
                };
                let (turns, turn) = (open[index], open[index].next.fetch_add(1, Ordering::Relaxed));
                let cases = self.cases(turns.work, programs[turn % programs.len()], (turn, turn / programs.len()))?;
                if cases.is_empty() {
                    turns.idle.fetch_add(1, Ordering::Relaxed);
                } else {
                    turns.idle.store(0, Ordering::Relaxed);
                }
                cases
                    .iter()
                    .take_while(|_| !self.is_over())
                    .try_for_each(|it| self.try_case(&mut examiner, turns, it))?;
            }
            Ok(())
        })?;
        Ok(())
    }

    fn is_over(&self) -> bool {
        Instant::now() >= self.end || self.results.lock().expect("no holder panics").tried() >= self.most_tried
    }

    fn offered(&self, work: Work) -> impl Iterator<Item = &String> {
        let all = self.bench.engines.iter().flat_map(|engine| &engine.offers).unique();
        all.filter(move |name| REFACTORINGS.contains(&name.as_str()) == (work == Work::Selections))
    }

    /// The first round takes each program as it is. Recipes get the project's code only so, since that is what its
    /// team will run them on.
    fn cases(&self, work: Work, program: &Program, (turn, round): (usize, usize)) -> Result<Vec<Case>> {
        let Bench { run, base, .. } = self.bench;
        let random = &mut ChaCha8Rng::seed_from_u64(run.options.seed);
        random.set_stream(2 * turn as u64 + work as u64);
        let is_plain = match work {
            Work::Recipes if round > 0 && base.is_project() => return Ok(Vec::new()),
            Work::Recipes => round == 0,
            Work::Selections => round == 0 || random.random_ratio(if base.is_project() { 2 } else { 1 }, 4),
        };
        let varied = if is_plain { Some(program.clone()) } else { self.vary(program, random)? };
        let Some(varied) = varied else { return Ok(Vec::new()) };
        let chosen = match work {
            Work::Recipes => {
                self.offered(work).map(|name| Selection { refactoring: name.clone(), ..Selection::default() }).collect()
            }
            Work::Selections => {
                let (file, facts) = base.describe(&varied)?;
                let (mut all, offered) = (selections(&file, &facts), self.offered(work).collect_vec());
                let (is_near, plan) =
                    (is_near_change(program, &varied)?, &mut self.plan.lock().expect("no holder panics"));
                all.extend(varied.marked.iter().flat_map(|marked| at_mark(marked, &all)).collect_vec());
                all.retain(|it| {
                    offered.contains(&&it.refactoring) && (is_plain || is_near(&it.subject) || is_near(&it.range))
                });
                match varied.characteristics.last() {
                    None => plan.next_plain((&program.origin, program.marked.as_ref()), all, BATCH, random),
                    Some(characteristic) => plan.next(characteristic, all, BATCH, random),
                }
            }
        };
        Ok(chosen.into_iter().map(|selection| Case { program: varied.clone(), selection }).collect())
    }

    /// Gives a program one characteristic, and every other time a second in the same place.
    fn vary(&self, original: &Program, random: &mut ChaCha8Rng) -> Result<Option<Program>> {
        let mut varied = None;
        for _ in 0..random.random_range(1..=2) {
            let current = varied.as_ref().unwrap_or(original);
            let ways = self.plan.lock().expect("no holder panics").ways(random);
            let given = match self.model.filter(|_| current.text().len() < LARGEST_FOR_MODEL && random.random()) {
                Some(model) => {
                    let patience = self.end.saturating_duration_since(Instant::now());
                    let text = model.code_for(prompt(current, ways[0].1.characteristic), random.random(), patience)?;
                    text.map(|text| (ways[0], text))
                }
                None => {
                    let (file, facts) = self.bench.base.describe(current)?;
                    let is_near = is_near_change(original, current)?;
                    let is_wanted = |place: &Range<usize>| varied.is_none() || is_near(place);
                    ways.into_iter().find_map(|it| Some((it, it.1.give(&file, &facts, is_wanted, random)?)))
                }
            };
            let Some(((number, way), text)) = given else { continue };
            self.plan.lock().expect("no holder panics").take_way(number);
            let mut next = current.with_text(&text);
            if self.bench.base.compile(&next.texts)?.is_ok() {
                next.characteristics.push(way.characteristic);
                varied = Some(next);
            }
        }
        Ok(varied)
    }

    fn try_case(&self, examiner: &mut Examiner, turns: &Turns, case: &Case) -> Result<()> {
        let Bench { run, base, engines, .. } = self.bench;
        let Case { program, selection } = case;
        let able = engines.iter().positions(|it| it.offers.contains(&selection.refactoring)).collect_vec();
        let source = Arc::new(program.source()?);
        let is_new = |engine: usize, after: &Texts| {
            let edits = || {
                let splices = after.get(&program.file).map(|text| FileChange::to(&source, text).splices);
                let own = splices.into_iter().flatten().map(|it| (source.text()[it.range].to_owned(), it.text));
                // A recipe that looks across files gives each of them the same result.
                let edits = if after.len() > 1 {
                    format!("{after:?}")
                } else {
                    format!("{} {:?}", program.origin, own.collect_vec())
                };
                format!("{engine} {} {edits}", selection.refactoring)
            };
            turns.work == Work::Selections || turns.seen.lock().expect("no holder panics").insert(edits())
        };
        let outcomes = examiner.examine(case, &able, is_new)?;
        let faults = faults(base, case, &outcomes, |it| engines[it].name.clone());
        let results = &mut self.results.lock().expect("no holder panics");
        results.note(self.bench, case, &outcomes, faults)?;
        let (fraction, time_left) = (results.budget.fraction_spent(), results.budget.time_left());
        let subject = Some(program.origin.clone());
        run.host.progress(&Progress { phase: "refactoring", subject, fraction, time_left, ..Progress::default() });
        Ok(())
    }
}

/// A seed may mark what gin would not select by itself.
fn at_mark(marked: &Range<usize>, own: &[Selection]) -> Vec<Selection> {
    let names = REFACTORINGS.into_iter().filter(|name| !["rename", "move"].contains(name));
    let names = names.filter(|_| own.iter().all(|it| it.range != *marked));
    names.map(|name| Selection { refactoring: name.into(), range: marked.clone(), ..Selection::default() }).collect()
}

/// Whether a range of a varied program touches a line that the original lacks.
fn is_near_change(original: &Program, varied: &Program) -> Result<impl Fn(&Range<usize>) -> bool + use<>> {
    let lines = FileChange::to(&Arc::new(varied.source()?), original.text()).splices;
    Ok(move |range: &Range<usize>| lines.iter().any(|it| it.range.start < range.end && range.start < it.range.end))
}

fn prompt(program: &Program, characteristic: &str) -> String {
    format!(
        "This Java program is an input for testing refactoring engines. Write a variant of it that also makes some \
         unusual use of this: {}. Keep its package, the names of its classes and its size. It must compile with the JDK \
         alone. Reply with the whole file in one code block.\n\n```java\n{}```",
        characteristic,
        program.text()
    )
}
