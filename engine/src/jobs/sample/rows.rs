//! `sample.csv`, in the columns and conventions of Gin's samplers.

use std::fs::File;
use std::io::{self, Write};
use std::path::PathBuf;

use csv::{QuoteStyle, WriterBuilder};
use itertools::iproduct;

use super::Tested;
use crate::evaluate::{Status, Test, TestResult};
use crate::jobs::{Run, table};
use crate::{IoContext, Result};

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
    file: File,
    path: PathBuf,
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
        let (file, path) = (run.output.create(FILE)?, run.output.path(FILE));
        let mut rows = Rows { file, path, repetitions: run.options.repetitions.get(), modules };
        rows.append(|_, csv| csv.write_record(HEADER))?;
        Ok(rows)
    }

    /// One row for each test that ran; or, if the patch did not compile, for each that would have.
    pub fn write(&mut self, index: usize, tested: &Tested) -> Result<()> {
        let Tested { subject, patch, applied, tests, outcome, .. } = *tested;
        let [index, size, method] = [index, patch.edits.len(), subject.index].map(|number| number.to_string());
        let text = patch.text(subject.target.file.path());
        let effective: String = applied.effective.iter().map(|&effective| if effective { '1' } else { '0' }).collect();
        let results: Vec<(usize, &Test, Option<&TestResult>)> = match outcome.filter(|it| it.compiled()) {
            Some(outcome) => {
                let runs = (1..).zip(&outcome.runs);
                runs.flat_map(|(repetition, run)| run.iter().map(move |it| (repetition, &it.test, Some(it)))).collect()
            }
            None => iproduct!(1..=self.repetitions, tests).map(|(repetition, test)| (repetition, test, None)).collect(),
        };
        self.append(|rows, csv| {
            (1..).zip(results).try_for_each(|(place, (repetition, test, result)): (usize, _)| {
                let detail = |of: fn(&TestResult) -> &Option<String>| {
                    table::inert(result.and_then(|result| of(result).as_deref()).unwrap_or(ABSENT))
                };
                csv.write_record::<[&str; 19], _>([
                    &index,
                    &size,
                    &text,
                    &method,
                    &place.to_string(),
                    &table::inert(&format!("{test} [{}]", rows.modules[test.module])),
                    &repetition.to_string(),
                    word(outcome.is_some()),
                    word(tested.compiled()),
                    word(result.is_some_and(TestResult::passed)),
                    &result.map_or(0, |result| result.wall_nanos).to_string(),
                    &result.map_or(0, |result| result.cpu_nanos).to_string(),
                    word(result.is_some_and(|result| result.status == Status::TimedOut)),
                    &detail(|result| &result.exception),
                    &detail(|result| &result.message),
                    &detail(|result| &result.expected),
                    &detail(|result| &result.actual),
                    word(tested.is_no_op()),
                    &effective,
                ])
            })
        })
    }

    /// One write for all the rows, so that a killed run leaves no part of a patch.
    fn append(&mut self, rows: impl FnOnce(&Rows, &mut csv::Writer<Vec<u8>>) -> csv::Result<()>) -> Result<()> {
        let mut csv = WriterBuilder::new().quote_style(QuoteStyle::Always).from_writer(Vec::new());
        let rendered = rows(self, &mut csv).map_err(io::Error::from).and_then(|()| csv.flush());
        rendered.and_then(|()| self.file.write_all(csv.get_ref())).cannot("write", &self.path)
    }
}

fn word(truth: bool) -> &'static str {
    if truth { "true" } else { "false" }
}
