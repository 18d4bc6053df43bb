//! What a run has found so far, and the files that say so.

use std::collections::BTreeMap;

use itertools::{Itertools, chain};
use serde::Serialize;

use super::differences::{Difference, Kind};
use super::discrepancy::{Discrepancy, Key, Pair};
use super::experiment::Experiment;
use super::explore::{Node, Origin};
use super::heuristics::Chooser;
use super::program::{Analysis, Program};
use super::testing::TestCheck;
use super::{FINDINGS, VARIANTS, page};
use crate::evaluate::Diagnostic;
use crate::run::{Growing, PAGE};
use crate::{Level, Result, table};

const VARIANT_COLUMNS: [&str; 14] = [
    "Variant",
    "Parent",
    "Depth",
    "File",
    "Method",
    "Line",
    "Transformation",
    "Form",
    "Tests",
    "TestsRun",
    "Lost",
    "Gained",
    "Filtered",
    "Crash",
];
const FINDING_COLUMNS: [&str; 11] = [
    "Finding",
    "Kind",
    "Rule",
    "Transformation",
    "Form",
    "Variants",
    "Confirmed",
    "Before",
    "After",
    "Line",
    "Message",
];

pub struct Results<'a> {
    experiment: &'a Experiment<'a>,
    /// The table is begun with the first variant, so that bad input leaves the last run's results in place.
    rows: Option<Growing>,
    pub totals: Totals,
    pub findings: BTreeMap<Key, Discrepancy>,
}

#[derive(Default, Serialize)]
#[serde(rename_all = "camelCase")]
pub struct Totals {
    pub analyzer: Option<String>,
    pub originals: usize,
    pub warnings_on_originals: usize,
    /// The variants that were written and analysed.
    pub variants: usize,
    pub passed_tests: usize,
    /// Variants that do not compile are neither written nor analysed.
    pub uncompilable: usize,
    pub failing_tests: Vec<String>,
    pub heuristics: Chooser,
    /// The warnings near each variant's change, and those of them that stayed, summed over the variants.
    pub warnings_at_stake: usize,
    pub warnings_kept: usize,
    /// By rule, the differences that a transformation rightly causes.
    pub filtered: BTreeMap<String, usize>,
    pub by_transformation: BTreeMap<String, usize>,
    /// Findings that a second run of the analyzer did not show.
    pub not_reproduced: usize,
    pub is_cut_short: bool,
}

impl<'a> Results<'a> {
    pub fn new(experiment: &'a Experiment) -> Results<'a> {
        let totals = Totals { analyzer: experiment.analyzer.as_ref().map(|it| it.name()), ..Totals::default() };
        Results { experiment, rows: None, totals, findings: BTreeMap::new() }
    }

    pub fn add_original(&mut self, program: &Program, analysis: &Analysis) {
        self.totals.originals += 1;
        match analysis {
            Ok(warnings) => self.totals.warnings_on_originals += warnings.len(),
            Err(failure) => self.note(
                0,
                Pair { before: program.clone(), after: None, step: None, difference: Difference::crash(failure) },
            ),
        }
    }

    pub fn add_uncompilable(&mut self, origin: &Origin, problem: &Diagnostic) {
        self.totals.uncompilable += 1;
        self.experiment
            .run
            .host
            .log(Level::Debug, &format!("Dropped {}, which does not compile: {problem}", origin.way().1));
    }

    pub fn add_failing(&mut self, origin: &Origin, failure: String) {
        let line = origin.line().unwrap_or(1);
        let note = format!("{} at {}:{line} fails {failure}", origin.way().1, origin.parent.program.path);
        self.experiment.run.host.warn(&format!("Dropped a variant: {note}."));
        self.totals.failing_tests.push(note);
    }

    pub fn add_variant(&mut self, node: &Node, tested: &TestCheck, differences: Vec<Difference>) -> Result<()> {
        let (origin, totals) = (node.origin.as_ref().expect("a variant has an origin"), &mut self.totals);
        let (transformation, form) = origin.way();
        totals.variants += 1;
        totals.passed_tests += usize::from(matches!(tested, TestCheck::Passed(_)));
        *totals.by_transformation.entry(transformation.to_string()).or_default() += 1;
        if differences.iter().all(|it| it.kind != Kind::Crash) {
            let is_lost = |it: &&Difference| it.kind == Kind::Lost && origin.at_stake.contains(&it.warning);
            totals.warnings_kept += origin.at_stake.len().saturating_sub(differences.iter().filter(is_lost).count());
        }
        totals.warnings_at_stake += origin.at_stake.len();
        let (filtered, found): (Vec<_>, Vec<_>) = differences.into_iter().partition(|it| it.is_expected);
        filtered.iter().for_each(|it| *totals.filtered.entry(it.warning.rule.clone()).or_default() += 1);

        let rules = |kind: Kind| found.iter().filter(|it| it.kind == kind).map(|it| &it.warning.rule).join(" ");
        let file = format!("variants/{:05}/{}", node.number, node.program.path);
        self.experiment.run.output.write(&file, node.program.bytes(self.experiment.workspace)?)?;
        let row = table::cells([
            &node.number,
            &origin.parent.number,
            &node.depth(),
            &file,
            &origin.method.iter().join(""),
            &origin.line().iter().join(""),
            &transformation,
            &form,
            tested,
            if let TestCheck::Passed(count) = tested { count } else { &0_usize },
            &rules(Kind::Lost),
            &rules(Kind::Gained),
            &filtered.iter().map(|it| &it.warning.rule).join(" "),
            &rules(Kind::Crash),
        ]);
        self.rows()?.append([row])?;
        for difference in found {
            let (before, after) = (origin.parent.program.clone(), Some(node.program.clone()));
            self.note(node.number, Pair { before, after, step: origin.step.clone(), difference });
        }
        Ok(())
    }

    fn note(&mut self, variant: usize, pair: Pair) {
        let key = (pair.difference.kind, pair.difference.warning.rule.clone(), pair.way().map(|way| way.0));
        // Findings are dropped only after the last has been noted, so their count gives the next number.
        let number = self.findings.len() + 1;
        let finding =
            self.findings.entry(key).or_insert_with(|| Discrepancy::new(number, Vec::new(), pair.clone(), false));
        if finding.variants.last() != Some(&variant) {
            finding.variants.push(variant);
        }
        if pair.before.text.len() < finding.pair.before.text.len() {
            finding.show_by(pair, false);
        }
    }

    fn rows(&mut self) -> Result<&mut Growing> {
        if self.rows.is_none() {
            self.rows = Some(Growing::create(&self.experiment.run.output, VARIANTS, VARIANT_COLUMNS)?);
        }
        Ok(self.rows.as_mut().expect("it was just made"))
    }

    /// The pairs come last, when they are as small as they get. Until then the variants stand for them.
    pub fn write_pairs(&self) -> Result<()> {
        for Discrepancy { before, after, pair, .. } in self.findings.values() {
            for (name, program) in chain([(before, &pair.before)], after.as_ref().zip(pair.after.as_ref())) {
                self.experiment.run.output.write(name, program.bytes(self.experiment.workspace)?)?;
            }
        }
        Ok(())
    }

    pub fn write(&mut self) -> Result<()> {
        #[derive(Serialize)]
        struct Document<'d> {
            #[serde(flatten)]
            totals: &'d Totals,
            findings: &'d [&'d Discrepancy],
        }
        self.rows()?;
        let (output, findings) = (&self.experiment.run.output, self.findings.values().collect_vec());
        let rows = findings.iter().map(|it| {
            table::cells([
                &it.number,
                &it.kind,
                &it.rule,
                &it.transformation,
                &it.form,
                &it.variants.len(),
                &it.confirmed,
                &it.before,
                &it.after.iter().join(""),
                &it.line.iter().join(""),
                &it.message,
            ])
        });
        output.write(FINDINGS, table::render(FINDING_COLUMNS, rows))?;
        output.write(PAGE, page::html(&self.totals, &findings))?;
        output.write_result(&Document { totals: &self.totals, findings: &findings })
    }
}
