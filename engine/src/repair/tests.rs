use std::collections::HashSet;
use std::sync::Arc;

use itertools::Itertools;
use rand::{RngExt, SeedableRng};
use rand_chacha::ChaCha8Rng;

use super::*;
use crate::edit::{Drawer, Family, FileChange, Site};
use crate::evaluate::{Target, Test};
use crate::jvm::MethodRef;
use crate::options::TestSampling;
use crate::source::SourceFile;

const SOURCE: &str = "class A {
    void f(boolean rare) {
        one();
        if (rare) {
            two();
            stray();
        } else {
            three();
        }
        int unset;
        four();
    }
}";
const COMMON: [usize; 5] = [3, 4, 8, 11, 12];
const RARE: [usize; 6] = [3, 4, 5, 6, 11, 12];
const TESTS: usize = 60;

/// Test 0 fails on the rare branch, the next nine pass on the common one, and the rest never call the method.
fn case() -> Case {
    let file = Arc::new(SourceFile::decode("A.java".into(), SOURCE.as_bytes(), None).unwrap());
    let reference = MethodRef { class: "A".into(), name: "f".into(), descriptor: "(Z)V".into() };
    let target = Target { module: 0, method: file.methods()[0].clone(), file, reference };
    let lines = |test| [&RARE[..], &COMMON, &[]][usize::from(test > 0) + usize::from(test > 9)].to_vec();
    let known = |number: usize| {
        let test = Test { module: 0, class: "T".into(), method: format!("t{number}"), id: number.to_string() };
        OriginalTest { test, fails: number == 0, steps: 1, nanos: 100, lines: lines(number) }
    };
    let seen = (0..TESTS).map(|test| HashSet::from_iter(lines(test))).collect_vec();
    let suspects = vec![Suspect::new(target, &(0..10).collect(), &seen)];
    Case { tests: (0..TESTS).map(known).collect(), suspects, set_aside: Vec::new() }
}

/// Judges by the text, and counts.
struct Reader<'c>(&'c Case, usize);

impl Tester for Reader<'_> {
    fn run(&mut self, _: usize, _: RunMode, trials: &[(&Patch, &Tests)]) -> Result<Vec<Option<TestOutcomes>>> {
        let test_outcomes = |&(patch, tests): &(&Patch, &Tests)| {
            let variant = patch.apply(&self.0.suspects[0].target.file).variant;
            let text = variant.changes.first().map_or(SOURCE.to_owned(), FileChange::text);
            let passes = |test| match test {
                0 => text.contains("two") && !text.contains("stray"),
                1..10 => ["one", "three", "four"].iter().all(|call| text.contains(call)),
                _ => true,
            };
            self.1 += tests.len();
            let status = |test| if passes(test) { Status::Passed } else { Status::Failed };
            Some(TestOutcomes(
                tests
                    .iter()
                    .map(|&test| TestOutcome { test, status: status(test), advances: false, seen: vec![] })
                    .collect(),
            ))
        };
        Ok(trials.iter().map(test_outcomes).collect())
    }
}

#[test]
fn lines_that_only_failing_tests_run_are_the_most_suspicious() {
    let case = case();
    let path = case.weighted_path(0, &case.failing());
    assert_eq!([3, 6, 8, 10].map(|line| path[&line]), [0.1, 1.0, 0.0, 0.1]);
    let ochiai = |line| case.suspicion(&case.suspects[0].at(line), &case.failing()).ochiai;
    assert_eq!([3, 6, 8].map(ochiai), [0.1_f64.sqrt(), 1.0, 0.0]);
}

#[test]
fn every_sampling_finds_a_minimal_repair_for_less_than_the_full_suite() {
    use TestSampling::*;
    let case = case();
    let Target { file, method, .. } = &case.suspects[0].target;
    let site = Site { file: file.clone(), method: method.clone(), facts: None };
    let cost = |sampling, seed| {
        let mut evolution = Evolution::new(&case, case.failing(), Guide::Tests(sampling), 16, seed);
        let (mut reader, limit) = (Reader(&case, 0), Limit { variants: usize::MAX, deadline: None });
        let drawer = || Ok(Drawer::new(&site, &Family::parse_list("STATEMENT")?));
        let repair = (0..20).find_map(|_| evolution.turn(0, &mut reader, limit, drawer).unwrap()).unwrap();
        let (cost, all) = (reader.1, (0..TESTS).collect());
        assert!(reader.run_each(0, RunMode::Whole, &[&repair], &all).unwrap()[0].as_ref().unwrap().pass(&all));
        assert_eq!(repair.edits.len(), 1, "{repair:?}");
        cost
    };
    let [full, others @ ..] =
        [Full, Covering, Impact, Random, TimeAware].map(|it| (0..4).map(|seed| cost(it, seed)).sum::<usize>());
    assert!(others.iter().all(|&cost| cost < full / 2), "{full} {others:?}");
}

#[test]
fn a_time_aware_sample_keeps_to_its_time_and_prefers_coverage() {
    let rng = &mut ChaCha8Rng::seed_from_u64(1);
    for _ in 0..10 {
        let mut case = case();
        for known in &mut case.tests {
            (known.nanos, known.lines) = (rng.random_range(1..1000), (0..4).map(|_| rng.random_range(0..80)).collect());
        }
        let nanos = |tests: &Tests| tests.iter().map(|&test| case.tests[test].nanos).sum::<i64>();
        let lines = |tests: &Tests| tests.iter().flat_map(|&test| &case.tests[test].lines).unique().count();
        let (aware, random) = (sampling::time_aware(&case, rng), sampling::random(&case, rng));
        assert!(nanos(&aware) <= nanos(&case.passing()) / 10 && aware.is_subset(&case.passing()));
        assert!(lines(&aware) > lines(&random));
    }
}

#[test]
fn predicates_are_compared_across_moved_lines() {
    struct Fixed;
    impl Tester for Fixed {
        fn run(&mut self, _: usize, _: RunMode, _: &[(&Patch, &Tests)]) -> Result<Vec<Option<TestOutcomes>>> {
            Ok(vec![Some(runs(["A:4:branch 1=0", "A:4:branch 1=1"]))])
        }
    }
    fn runs(seen: [&str; 2]) -> TestOutcomes {
        let test_outcome = |test: usize| TestOutcome {
            test,
            status: Status::Failed,
            advances: false,
            seen: vec![seen[test].to_owned()],
        };
        TestOutcomes(vec![test_outcome(0), test_outcome(1)])
    }
    let case = case();
    let predicates = Predicates::observe(&case, 0, &case.failing(), &mut Fixed).unwrap();
    let changed = |seen| {
        let features = predicates.features(&case, &crate::edit::Edit::DeleteLine(3).into(), &runs(seen));
        Features::names().into_iter().zip(features.0).filter(|(_, share)| *share > 0.0).map(|it| it.0).collect_vec()
    };
    assert_eq!(changed(["A:3:branch 1=0", "A:3:branch 1=1"]), [""; 0]);
    let turned = changed(["A:3:branch 1=1", "A:3:branch 1=1"]);
    assert_eq!(turned[0], "increase predicates lost in failing runs");
    assert!(turned.len() == 5 && turned.iter().all(|name| name.ends_with("failing runs")), "{turned:?}");
}

#[test]
fn fitting_finds_a_linear_law_whatever_each_faults_offset() {
    let rng = &mut ChaCha8Rng::seed_from_u64(1);
    let mut fault = |offset: f64| {
        let features = (0..60).map(|_| Features(Features::names().iter().map(|_| rng.random()).collect()));
        features.map(|it| Example { distance: offset + 3.0 * it.0[2] - it.0[5], features: it }).collect_vec()
    };
    let model = DistanceModel::fit(&[fault(0.0), fault(50.0)]);
    let pairs = fault(7.0).iter().map(|it| (model.distance(&it.features), it.distance)).collect_vec();
    assert!(correlation(&pairs) > 0.99);
}

#[test]
fn the_shipped_weights_are_those_of_todays_features() {
    assert_eq!(DistanceModel::shipped().to_json(), include_str!("weights.json").replace('\r', ""));
}
