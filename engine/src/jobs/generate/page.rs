//! The `report.html` of generated tests.

use std::collections::{BTreeMap, BTreeSet};

use itertools::Itertools;

use crate::generate::outcome::{Outcome, Outcomes};
use crate::generate::{Generated, GoalKind};
use crate::options::Job;
use crate::report::{Cell, Line, Relative, Report, Tone};
use crate::units;

/// A browser struggles with more.
const MOST_PICTURED_CLASSES: usize = 150;
const MOST_ANCESTORS: usize = 500;

pub fn of(job: Job, outcomes: &Outcomes) -> String {
    let mut report = Report::new(if job == Job::EvoSuite { "EvoSuite" } else { "Generate tests" }, &outcomes.answer());
    let written = || outcomes.classes.iter().filter(|class| class.file.is_some());
    let row = |class: &Outcome| {
        let share = |covered: usize, all: usize| {
            if all == 0 { Cell::text("") } else { Cell::share(covered as f64 / all as f64) }
        };
        let coverage = class.coverage.iter().flat_map(|it| {
            [
                Cell::count(it.branches as u64),
                share(it.covered_branches, it.branches),
                share(it.covered_methods, it.methods),
            ]
        });
        let evaluations = class.evaluations.map(|count| Cell::count(count as u64));
        [Cell::code(&class.class), Cell::count(class.tests as u64)]
            .into_iter()
            .chain(coverage)
            .chain(evaluations)
            .collect()
    };
    let columns = ["Class", "Tests", "Branches", "Branches covered", "Methods covered", "Evaluations"];
    report.table(&columns[..if job == Job::EvoSuite { 2 } else { columns.len() }], written().map(row));

    for (class, evolution) in written().filter_map(|it| Some((it, it.evolution.as_ref()?))).take(MOST_PICTURED_CLASSES)
    {
        report.finding(&class.class, &class.summary(), Tone::Good);
        report.curve("Branches and methods covered, by generation:", &[coverage(evolution)], |it| {
            format!("generation {it}")
        });
        report.ancestry(
            "The ancestry of the kept tests. Each dot is a test that came nearer to a goal.",
            &ancestry(evolution),
        );
        report.listing(
            "The source, with the branches that each line has covered",
            class.text.text(),
            &branches(evolution),
        );
    }
    let skipped = outcomes.classes.iter().filter_map(|it| Some((&*it.class, it.skipped.as_deref()?)));
    let dropped = written()
        .flat_map(|it| it.dropped.iter().map(|(test, why)| (format!("{}: {test}", it.class), &**why)))
        .collect_vec();
    report
        .reasons("Skipped", skipped)
        .reasons("Tests dropped", dropped.iter().map(|(test, why)| (&**test, *why)))
        .html()
}

fn coverage(Generated { history, .. }: &Generated) -> Line {
    let last = history.covered.len();
    let points = (1..).zip(&history.covered).dedup_by(|one, next| one.1 == next.1 && next.0 != last);
    let points = points.map(|(generation, &count): (usize, _)| (generation as f64, count as f64));
    Line { label: "covered", points: [(0.0, 0.0)].into_iter().chain(points).collect(), tone: Tone::Good }
}

/// Gives the kept tests and their nearest ancestors, the eldest first.
fn ancestry(Generated { history, suite, .. }: &Generated) -> Vec<Relative> {
    let names = suite.tests.iter().map(|test| (test.birth, &*test.name)).into_group_map();
    let mut shown: BTreeSet<usize> = names.keys().copied().collect();
    let mut newest = shown.clone();
    while !newest.is_empty() && shown.len() < MOST_ANCESTORS {
        let parents = newest.iter().flat_map(|&birth| &history.births[birth].parents).copied();
        newest = parents.filter(|&parent| shown.insert(parent)).collect();
    }
    let shown = shown.into_iter().collect_vec();
    let relative = |birth: &usize| {
        let (generation, kept) = (history.births[*birth].generation + 1, names.get(birth));
        Relative {
            generation,
            parents: history.births[*birth]
                .parents
                .iter()
                .filter_map(|parent| shown.binary_search(parent).ok())
                .collect(),
            label: format!(
                "{}generation {}",
                kept.map_or(String::new(), |it| it.join(", ") + ": "),
                units::count(generation as f64)
            ),
            tone: if kept.is_some() { Tone::Good } else { Tone::Plain },
        }
    };
    shown.iter().map(relative).collect()
}

/// Counts for each line how many of its branches are covered, and how many it has.
fn branches(generated: &Generated) -> BTreeMap<usize, (usize, usize)> {
    let (covered, mut lines) = (generated.covered(), BTreeMap::<usize, (usize, usize)>::new());
    for (number, goal) in generated.goals.iter().filter(|(_, goal)| goal.kind == GoalKind::Branch) {
        let line = lines.entry(goal.line).or_default();
        *line = (line.0 + usize::from(covered.contains(number)), line.1 + 1);
    }
    lines
}
