//! Makes a [`Case`] from runs of the original, and runs its tests on patches.

use std::collections::{HashMap, HashSet};
use std::time::Duration;

use itertools::Itertools;

use super::{Case, OriginalTest, RunMode, Suspect, TestOutcome, TestOutcomes, Tester, Tests};
use crate::Result;
use crate::edit::{Patch, Variant};
use crate::evaluate::{
    Evaluator, Outcome, SetAside, Sighting, Status, Target, Test, TestResult, TestSet, Trial, Watch, Watched,
    Workspace, top_level,
};

const PATIENT_STEPS: i64 = 30_000_000;
/// A failing test must fail so many more times in a row, or as often as fits in the time, but once at least.
const REPEATS: u32 = 8;
const REPEATING_TIME: Duration = Duration::from_secs(2);

/// Runs the tests of a [`Case`] in worker JVMs.
pub struct CaseRunner<'w> {
    pub evaluator: Evaluator<'w>,
    /// How many times a test has run on a patch.
    pub test_evaluations: usize,
    workspace: &'w Workspace,
    targets: Vec<Target>,
    shared: TestSet,
    test_sets: HashMap<(usize, RunMode), TestSet>,
    /// For each test of the case, its position in the test sets.
    positions: Vec<usize>,
    numbers: HashMap<Test, usize>,
}

impl<'w> CaseRunner<'w> {
    /// Takes at least one method, each with the tests that reach it. `others` are further tests to keep at hand. A test
    /// is set aside unless it fails every time, if it is among `failing`, or else passes every time.
    pub fn open(
        workspace: &'w Workspace,
        mut evaluator: Evaluator<'w>,
        methods: &[(Target, Vec<Test>)],
        failing: &HashSet<Test>,
        others: &[Test],
    ) -> Result<(Case, CaseRunner<'w>)> {
        let tests = methods.iter().flat_map(|(_, tests)| tests).chain(others).unique().cloned().collect_vec();
        let (busiest, _) = methods.iter().max_by_key(|(_, tests)| tests.len()).expect("there is a method");
        let shared = evaluator.test_set(busiest, &tests)?;
        let mut case = Case { set_aside: shared.set_aside().to_vec(), ..Case::default() };
        let (targets, test_sets, positions, numbers) = Default::default();
        let mut runner =
            CaseRunner { evaluator, test_evaluations: 0, workspace, targets, shared, test_sets, positions, numbers };
        if runner.shared.unusable().is_some() {
            return Ok((case, runner));
        }

        let classes = methods.iter().map(|(target, _)| top_level(&target.method.class).to_owned()).unique().collect();
        let watched = runner.shared.clone().watching(Watch { kind: Watched::Lines, classes });
        let covered = runner.run_original(&watched, None)?;
        let unsteady = runner.unsteady(failing, &covered)?;
        case.set_aside.extend(unsteady.iter().sorted().map(|test| SetAside {
            test: test.to_string(),
            reason: "is flaky, or depends on other tests: it both passed and failed on the original".into(),
        }));
        let positions: HashMap<&Test, usize> = runner.shared.tests().iter().zip(0..).collect();
        let kept = covered.iter().filter(|it| positions.contains_key(&it.test) && !unsteady.contains(&it.test));
        let kept = kept.sorted_by_key(|it| &it.test).collect_vec();
        runner.positions = kept.iter().map(|result| positions[&result.test]).collect();
        runner.numbers = kept.iter().map(|result| result.test.clone()).zip(0..).collect();

        let line_numbers: HashMap<&String, usize> = kept.iter().flat_map(|it| &it.seen).unique().zip(0..).collect();
        let lines_of = |result: &TestResult| result.seen.iter().map(|line| line_numbers[line]).collect();
        case.tests =
            kept.iter().map(|&result| OriginalTest { lines: lines_of(result), ..OriginalTest::of(result) }).collect();
        let mut lines_by_class = HashMap::new();
        for (target, tests) in methods {
            let class = top_level(&target.method.class);
            let lines =
                lines_by_class.entry(class).or_insert_with(|| kept.iter().map(|it| lines_in(class, it)).collect_vec());
            let callers = tests.iter().filter_map(|test| runner.numbers.get(test).copied()).collect();
            case.suspects.push(Suspect::new(target.clone(), &callers, lines));
            runner.targets.push(target.clone());
        }
        Ok((case, runner))
    }

    /// Whether some tests pass on a variant again and again.
    pub fn passes_steadily(&mut self, suspect: usize, variant: &Variant, tests: &Tests, times: usize) -> Result<bool> {
        for _ in 0..times {
            let afresh = self.test_set(suspect, RunMode::Patient)?.clone().afresh();
            self.test_sets.insert((suspect, RunMode::Patient), afresh);
            let outcomes = self.run_variants(suspect, RunMode::Patient, &[(variant.clone(), tests)])?;
            if !outcomes[0].as_ref().is_some_and(|it| it.pass(tests)) {
                return Ok(false);
            }
        }
        Ok(true)
    }

    /// Like [`Tester::run`], for variants that may change other methods and files too.
    pub fn run_variants(
        &mut self,
        suspect: usize,
        mode: RunMode,
        trials: &[(Variant, &Tests)],
    ) -> Result<Vec<Option<TestOutcomes>>> {
        if trials.is_empty() {
            return Ok(Vec::new());
        }
        self.test_set(suspect, mode)?;
        let test_set = &self.test_sets[&(suspect, mode)];
        let positions = |tests: &Tests| tests.iter().map(|&test| self.positions[test]).sorted().collect_vec();
        let trials = trials.iter().map(|(variant, tests)| (variant, positions(tests))).collect_vec();
        let trials = trials.iter().map(|(variant, tests)| Trial { test_set, variant, tests: Some(tests) });
        let outcomes = self.evaluator.run(&trials.collect_vec())?;
        self.test_evaluations += outcomes.iter().flat_map(|outcome| &outcome.runs).map(Vec::len).sum::<usize>();
        let failures = self.shared.original().iter().filter(|it| it.failed()).collect_vec();
        let test_outcome = |result: &TestResult| {
            Some(TestOutcome {
                test: *self.numbers.get(&result.test)?,
                status: result.status,
                advances: failures.iter().any(|original| original.test == result.test && advances(original, result)),
                seen: result.seen.clone(),
            })
        };
        let test_outcomes =
            |outcome: &Outcome| TestOutcomes(outcome.runs.iter().flatten().filter_map(test_outcome).collect());
        Ok(outcomes.iter().map(|outcome| outcome.compiled().then(|| test_outcomes(outcome))).collect())
    }

    /// Finds the tests that both pass and fail on the original. The failing ones are repeated on their own, as they
    /// will run on patches.
    fn unsteady(&mut self, failing: &HashSet<Test>, covered: &[TestResult]) -> Result<HashSet<Test>> {
        let mut results = [self.shared.original(), covered].concat();
        let positions = self.shared.tests().iter().positions(|test| failing.contains(test)).collect_vec();
        let time: Duration = self.shared.original().iter().filter(|it| it.failed()).map(TestResult::wall_time).sum();
        let mut test_set = self.shared.clone();
        for _ in (0..REPEATS).take_while(|&done| !positions.is_empty() && time * done <= REPEATING_TIME) {
            test_set = test_set.afresh();
            results.extend(self.run_original(&test_set, Some(&positions))?);
        }
        results.retain(|it| if failing.contains(&it.test) { !it.failed() } else { !it.passed() });
        Ok(results.into_iter().map(|result| result.test).filter(|test| !test.method.is_empty()).collect())
    }

    fn run_original(&mut self, test_set: &TestSet, tests: Option<&[usize]>) -> Result<Vec<TestResult>> {
        Ok(self.evaluator.run(&[Trial { test_set, variant: &Variant::default(), tests }])?[0].runs.concat())
    }

    fn test_set(&mut self, suspect: usize, mode: RunMode) -> Result<&TestSet> {
        if !self.test_sets.contains_key(&(suspect, mode)) {
            let classes = vec![top_level(&self.targets[suspect].method.class).to_owned()];
            let mut whole = || self.test_set(suspect, RunMode::Whole).cloned();
            let test_set = match mode {
                RunMode::Whole => self.shared.for_method(self.workspace, &self.targets[suspect])?,
                RunMode::FailFast => whole()?.failing_fast(),
                RunMode::Patient => self.test_set(suspect, RunMode::FailFast)?.clone().patient(PATIENT_STEPS),
                RunMode::Lines => whole()?.watching(Watch { kind: Watched::Lines, classes }),
                RunMode::Predicates => whole()?.watching(Watch { kind: Watched::Predicates, classes }),
            };
            self.test_sets.insert((suspect, mode), test_set);
        }
        Ok(&self.test_sets[&(suspect, mode)])
    }
}

impl Tester for CaseRunner<'_> {
    fn run(&mut self, suspect: usize, mode: RunMode, trials: &[(&Patch, &Tests)]) -> Result<Vec<Option<TestOutcomes>>> {
        let file = &self.targets[suspect].file;
        let trials = trials.iter().map(|&(patch, tests)| (patch.apply(file).variant, tests)).collect_vec();
        self.run_variants(suspect, mode, &trials)
    }
}

/// Another expected value shows another assertion. Without such values, only the steps can show progress.
fn advances(before: &TestResult, after: &TestResult) -> bool {
    after.status == Status::Failed
        && match before.expected.as_ref().zip(after.expected.as_ref()) {
            Some((one, other)) => one != other && after.steps >= before.steps,
            None => before.cause() != after.cause() && after.steps > before.steps,
        }
}

fn lines_in(class: &str, result: &TestResult) -> HashSet<usize> {
    let sightings = result.seen.iter().filter_map(|text| Sighting::parse(text));
    sightings.filter(|sighting| sighting.class == class).map(|sighting| sighting.line).collect()
}
