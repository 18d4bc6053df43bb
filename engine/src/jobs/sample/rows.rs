//! `sample.csv`, in the columns and conventions of Gin's samplers.

use itertools::iproduct;

use super::Tested;
use crate::Result;
use crate::evaluate::{Status, Test, TestResult};
use crate::run::Growing;
use crate::run::Run;

pub(super) const FILE: &str = "sample.csv";
const ABSENT: &str = "N/A";
const HEADER: [&str; 19] = [
    "PatchIndex",
    "PatchSize",
    "Patch",
    "MethodIndex",
    "TestIndex",
    "UnitTest",
    "RepNumber",
    "PatchValid",
    "PatchCompiled",
    "TestPassed",
    "TestExecutionTime(ns)",
    "TestCPUTime(ns)",
    "TestTimedOut",
    "TestExceptionType",
    "TestExceptionMessage",
    "AssertionExpectedValue",
    "AssertionActualValue",
    "NoOp",
    "EditsValid",
];

pub(super) struct Rows {
    table: Growing,
    repetitions: usize,
    /// Each module's folder from the root, which Gin writes after a test's name.
    modules: Vec<String>,
}

impl Rows {
    pub fn create(run: &Run) -> Result<Rows> {
        let folders =
            run.project.modules.iter().map(|it| it.build_directory.parent()?.strip_prefix(&run.project.root).ok());
        let modules =
            folders.map(|it| it.map_or(String::new(), |it| it.to_string_lossy().replace('\\', "/"))).collect();
        Ok(Rows {
            table: Growing::create(&run.output, FILE, HEADER)?,
            repetitions: run.options.repetitions.get(),
            modules,
        })
    }

    /// One row for each test that ran; or, if the patch did not compile, for each that would have.
    pub fn write(&mut self, index: usize, tested: &Tested) -> Result<()> {
        let Tested { subject, patch, applied, tests, outcome, .. } = *tested;
        let [index, size, method] = [index, patch.edits.len(), subject.index].map(|number| number.to_string());
        let text = patch.stamped(&subject.target.file);
        let effective: String = applied.effective.iter().map(|&effective| if effective { '1' } else { '0' }).collect();
        let results: Vec<(usize, &Test, Option<&TestResult>)> = match outcome.filter(|it| it.compiled()) {
            Some(outcome) => {
                let runs = (1..).zip(&outcome.runs);
                runs.flat_map(|(repetition, run)| run.iter().map(move |it| (repetition, &it.test, Some(it)))).collect()
            }
            None => iproduct!(1..=self.repetitions, tests).map(|(repetition, test)| (repetition, test, None)).collect(),
        };
        let row = |(place, (repetition, test, result)): (usize, (usize, &Test, Option<&TestResult>))| {
            let detail = |of: fn(&TestResult) -> &Option<String>| {
                result.and_then(|result| of(result).as_deref()).unwrap_or(ABSENT).to_owned()
            };
            [
                index.clone(),
                size.clone(),
                text.clone(),
                method.clone(),
                place.to_string(),
                format!("{test} [{}]", self.modules[test.module]),
                repetition.to_string(),
                outcome.is_some().to_string(),
                tested.compiled().to_string(),
                result.is_some_and(TestResult::passed).to_string(),
                result.map_or(0, |result| result.wall_nanos).to_string(),
                result.map_or(0, |result| result.cpu_nanos).to_string(),
                result.is_some_and(|result| result.status == Status::TimedOut).to_string(),
                detail(|result| &result.exception),
                detail(|result| &result.message),
                detail(|result| &result.expected),
                detail(|result| &result.actual),
                tested.is_no_op().to_string(),
                effective.clone(),
            ]
        };
        self.table.append((1..).zip(results).map(row))
    }
}
