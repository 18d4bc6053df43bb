//! Finds what a test may assert: what is the same in every run, JVM and order.

use std::collections::{BTreeMap, BTreeSet};

use itertools::Itertools;

use super::api::Api;
use super::minimise::Kept;
use super::runner::{Observation, Outcome, Runner};
use super::sequence::{Sequence, Statement, Value, without};
use crate::Result;

const MOST_INSPECTIONS: usize = 8;
/// How many others each test is interleaved with at most.
const MOST_NEIGHBOURS: usize = 60;
/// Each has other identity hashes, and orders of sets and initialisers. Two items keep their order half of the time.
const COPIES_ON_OTHER_MACHINE: usize = 8;

pub struct Asserted {
    pub test: Sequence,
    /// The test's own calls are this many, and the statements after them only inspect.
    pub calls: usize,
    /// For each statement, this holds what it did in every run.
    pub seen: Vec<Observation>,
    pub birth: usize,
    pub goals: BTreeSet<usize>,
}

pub fn find_assertions(runner: &mut Runner, api: &Api, kept: Vec<Kept>) -> Result<Vec<Asserted>> {
    runner.observes = true;
    let mut tests = Vec::new();
    for Kept { test, birth, goals, .. } in kept {
        let calls = test.len();
        tests.push(Asserted { test: inspecting(runner, api, test)?, calls, seen: Vec::new(), birth, goals });
    }
    let sequences = &tests.iter().map(|it| it.test.clone()).collect_vec();
    let (count, mut unsteady) = (tests.len(), BTreeSet::new());

    // Each test first in a copy of the classes of its own, twice over, and then before each of the others.
    let mut after_others = Vec::new();
    for (first, asserted) in tests.iter_mut().enumerate() {
        let others = (1..count).map(|step| (first + step) % count).take(MOST_NEIGHBOURS).collect_vec();
        let order =
            [first].into_iter().chain(others.iter().flat_map(|&other| [first, other])).chain([first]).collect_vec();
        runner.refresh();
        let outcomes = runner.run_in_order(sequences, &order, &[])?;
        asserted.seen.clone_from(&outcomes[0].seen);
        if outcomes[0].length < asserted.calls || !agree(&mut asserted.seen, &outcomes[1]) {
            unsteady.insert(first);
        }
        after_others.extend(order.into_iter().zip(outcomes).skip(2).map(|(test, outcome)| (first, test, outcome)));
    }
    let mut conflicts = BTreeSet::new();
    for (first, test, outcome) in after_others {
        let mut seen = tests[test].seen.clone();
        let ends_alike = agree(&mut seen, &outcome);
        if !ends_alike || seen != tests[test].seen {
            conflicts.insert((first, test));
        }
    }
    unsteady.extend(disturbing_tests(conflicts, &unsteady));

    runner.move_to_other_machine();
    let mut order = (0..count).rev().filter(|test| !unsteady.contains(test)).collect_vec();
    for _ in 0..COPIES_ON_OTHER_MACHINE {
        runner.refresh();
        for (&test, outcome) in order.iter().zip(runner.run_in_order(sequences, &order, &[])?) {
            if !agree(&mut tests[test].seen, &outcome) {
                unsteady.insert(test);
            }
        }
        order.retain(|test| !unsteady.contains(test));
    }
    let is_sound = |(at, it): &(usize, Asserted)| {
        !unsteady.contains(at)
            && it.seen.len() == it.test.len()
            && !it.seen.iter().any(|it| it.varies && it.thrown.is_some())
    };
    Ok(tests
        .into_iter()
        .enumerate()
        .filter(is_sound)
        .map(|(_, asserted)| without_blank_inspections(asserted))
        .collect())
}

fn without_blank_inspections(mut asserted: Asserted) -> Asserted {
    for at in (asserted.calls..asserted.test.len()).rev() {
        if matches!(asserted.seen[at].result, None | Some(Value::Opaque)) {
            asserted.test.remove(at);
            asserted.seen.remove(at);
        }
    }
    asserted
}

/// Forgets what another run does not repeat. False if it does not even end the same way.
fn agree(seen: &mut [Observation], other: &Outcome) -> bool {
    for (ours, theirs) in seen.iter_mut().zip(&other.seen) {
        let varies = ours.varies || theirs.varies;
        let is_there = |result: &Option<Value>| result.as_ref().is_some_and(|value| *value != Value::Null);
        if let (false, Some(Value::Text { text }), Some(Value::Text { text: other })) =
            (varies, &mut ours.result, &theirs.result)
            && text != other
            && text.replace("\r\n", "\n") == other.replace("\r\n", "\n")
        {
            (*text, ours.has_platforms_line_ends) = (text.replace("\r\n", "\n"), true);
        } else if varies || ours.result != theirs.result {
            ours.result = (is_there(&ours.result) && is_there(&theirs.result)).then_some(Value::Opaque);
        }
        ours.changed.retain(|position, value| !varies && theirs.changed.get(position) == Some(value));
        ours.message.take_if(|message| varies || theirs.message.as_ref() != Some(message));
    }
    seen.iter().map(|it| &it.thrown).eq(other.seen.iter().map(|it| &it.thrown))
}

/// Picks few tests without which none disturbs another: those in most conflicts, and of equals the one that disturbs.
fn disturbing_tests(mut conflicts: BTreeSet<(usize, usize)>, gone: &BTreeSet<usize>) -> Vec<usize> {
    conflicts.retain(|(one, other)| !gone.contains(one) && !gone.contains(other));
    let mut dropped = Vec::new();
    loop {
        let mut blame = BTreeMap::<usize, usize>::new();
        for &(first, victim) in &conflicts {
            *blame.entry(first).or_default() += 3;
            *blame.entry(victim).or_default() += 2;
        }
        let Some((&worst, _)) = blame.iter().max_by_key(|(_, blame)| **blame) else { return dropped };
        conflicts.retain(|&(one, other)| one != worst && other != worst);
        dropped.push(worst);
    }
}

/// Adds calls that tell the state of what the last call made, and of what it changed.
fn inspecting(runner: &mut Runner, api: &Api, mut test: Sequence) -> Result<Sequence> {
    let last = test.len() - 1;
    let Some(seen) = runner.run_one(&test, &[])?.seen.get(last).cloned() else {
        return Ok(test);
    };
    let is_new = seen.result == Some(Value::Opaque);
    let objects = (0..=last).rev().filter(|&at| if at == last { is_new } else { test[last].uses(at) });
    let probes = objects.filter(|_| seen.thrown.is_none()).flat_map(|number| {
        let ty = api.result_of(&test[number]).map_or("", |ty| &ty.name);
        api.methods_of(ty)
            .filter(move |&it| api.members[it].inspector && api.members[it].parameters.len() == 1)
            .unique_by(|&it| &api.members[it].name)
            .map(move |member| Statement { member, arguments: vec![Value::Variable { number }] })
    });
    let probes = probes.collect_vec();
    let with = |start: &[Statement], probe: &Statement| [start, std::slice::from_ref(probe)].concat();
    let before =
        |probe| Some(with(&test, probe)).map(|it| without(&it, last)).filter(|it| it.len() > last).unwrap_or_default();
    let runs = probes.iter().flat_map(|probe| [with(&test, probe), with(&test, probe), before(probe)]).collect_vec();
    let outcomes = runner.run(&runs, &[])?;
    let result =
        |outcome: &Outcome, at: usize| outcome.seen.get(at).filter(|it| !it.varies).and_then(|it| it.result.clone());
    let telling = probes.iter().zip(outcomes.chunks(3)).filter_map(|(probe, outcomes)| {
        let after = result(&outcomes[0], last + 1).filter(|it| *it != Value::Opaque)?;
        let is_steady = result(&outcomes[1], last + 1).as_ref() == Some(&after);
        let is_default = matches!(after, Value::Null | Value::Whole { number: 0, .. });
        (is_steady && result(&outcomes[2], last) != Some(after)).then_some((is_default, probe.clone()))
    });
    test.extend(
        telling.sorted_by_key(|(is_default, _)| *is_default).take(MOST_INSPECTIONS).map(|(_, it)| it).collect_vec(),
    );
    // One inspector may change what the next does.
    let outcome = runner.run_one(&test, &[])?;
    test.truncate(outcome.sound_length().max(last + 1));
    Ok(test)
}
