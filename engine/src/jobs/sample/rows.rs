//! `sample.csv`, in the columns and conventions of Gin's samplers.

use itertools::{Itertools, iproduct};

use super::TestedPatch;
use crate::evaluate::{Status, TestResult};
use crate::run::{Growing, Run};
use crate::{Result, table};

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

    /// Writes a row for each test that ran or, if the patch did not compile, for each that would have.
    pub fn write(&mut self, index: usize, tested: &TestedPatch) -> Result<()> {
        let TestedPatch { subject, patch, applied, tests, outcome, .. } = *tested;
        let text = patch.stamped(&subject.target.file);
        let effective = applied.effective.iter().map(|&it| u8::from(it)).join("");
        let results = match outcome.filter(|it| it.compiled()) {
            Some(outcome) => {
                let runs = (1..).zip(&outcome.runs);
                runs.flat_map(|(repetition, run)| run.iter().map(move |it| (repetition, &it.test, Some(it))))
                    .collect_vec()
            }
            None => iproduct!(1..=self.repetitions, tests).map(|(repetition, test)| (repetition, test, None)).collect(),
        };
        self.table.append((1..).zip(results).map(|(place, (repetition, test, result))| {
            let detail =
                |of: fn(&TestResult) -> &Option<String>| result.and_then(|it| of(it).as_deref()).unwrap_or(ABSENT);
            table::cells([
                &index,
                &patch.edits.len(),
                &text,
                &subject.index,
                &place,
                &format!("{test} [{}]", self.modules[test.module]),
                &repetition,
                &outcome.is_some(),
                &tested.compiled(),
                &result.is_some_and(TestResult::passed),
                &result.map_or(0, |it| it.wall_nanos),
                &result.map_or(0, |it| it.cpu_nanos),
                &result.is_some_and(|it| it.status == Status::TimedOut),
                &detail(|it| &it.exception),
                &detail(|it| &it.message),
                &detail(|it| &it.expected),
                &detail(|it| &it.actual),
                &tested.is_no_op(),
                &effective,
            ])
        }))
    }
}
