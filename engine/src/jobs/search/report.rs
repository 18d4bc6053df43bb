//! The files that `search` writes.

use std::collections::{BTreeMap, HashSet};

use heck::ToUpperCamelCase;
use itertools::Itertools;
use serde::Serialize;

use super::objective::Objective;
use crate::Result;
use crate::behaviour::Behaviour;
use crate::edit::{Patch, Variant};
use crate::evaluate::{Outcome, SetAside, Target, TestSet};
use crate::judge::Judgement;
use crate::measure::Confirmation;
use crate::propose::subjects::Subject;
use crate::report::{Cell, Report, Tone};
use crate::report::{patch_file, timings};
use crate::run::{Growing, PAGE, Run, SEARCH_FRONT, SEARCH_STEPS};
use crate::search::Scored;
use crate::table;
use crate::units::counted;

const STEP_COLUMNS: [&str; 9] =
    ["Method", "Step", "Patch", "Compiled", "Passed", "TestsPassed", "TestsFixed", "TestTime(ns)", "TestBytes"];

/// The log of every step.
pub struct Steps {
    table: Growing,
    objectives: usize,
}

impl Steps {
    pub fn create(run: &Run, objectives: &[Objective]) -> Result<Steps> {
        let costs = objectives.iter().map(|objective| objective.name().to_upper_camel_case());
        let table =
            Growing::create(&run.output, SEARCH_STEPS, STEP_COLUMNS.map(String::from).into_iter().chain(costs))?;
        Ok(Steps { table, objectives: objectives.len() })
    }

    pub fn write(
        &mut self,
        test_set: &TestSet,
        step: usize,
        patch: &str,
        outcome: &Outcome,
        costs: Option<&[f64]>,
    ) -> Result<()> {
        let failing: HashSet<_> = test_set.original().iter().filter(|it| !it.passed()).map(|it| &it.test).collect();
        let results = || outcome.runs.iter().flatten();
        let passed = || results().filter(|result| result.passed());
        let row = [
            test_set.target.to_string(),
            step.to_string(),
            patch.to_owned(),
            outcome.compiled().to_string(),
            outcome.passed().to_string(),
            passed().count().to_string(),
            passed().filter(|result| failing.contains(&result.test)).count().to_string(),
            results().map(|result| result.wall_nanos).sum::<i64>().to_string(),
            results().map(|result| result.allocated_bytes).sum::<i64>().to_string(),
        ];
        let costs = (0..self.objectives).map(|at| costs.map_or(String::new(), |costs| figure(costs[at])));
        self.table.append([row.into_iter().chain(costs)])
    }
}

#[derive(Serialize)]
#[serde(rename_all = "camelCase")]
pub struct Findings {
    pub complete: bool,
    objectives: Vec<&'static str>,
    pub methods: Vec<Searched>,
    pub skipped: BTreeMap<String, String>,
    set_aside: Vec<SetAside>,
}

#[derive(Serialize)]
#[serde(rename_all = "camelCase")]
pub struct Searched {
    method: String,
    steps: usize,
    original: Vec<f64>,
    pub best: Point,
    patch_file: Option<String>,
    /// Why the judge could not compare the best patch at all.
    notes: Vec<String>,
    behaviour: Option<Behaviour>,
    confirmation: Option<Confirmation>,
    front: Vec<Point>,
    #[serde(skip)]
    pub patch: Patch,
    #[serde(skip)]
    target: Target,
    #[serde(skip)]
    seen: Vec<Vec<f64>>,
}

#[derive(Serialize)]
pub struct Point {
    pub patch: String,
    costs: Vec<f64>,
}

impl Searched {
    pub fn new(
        target: &Target,
        steps: usize,
        original: Scored,
        best: Scored,
        front: Vec<Scored>,
        seen: Vec<Vec<f64>>,
    ) -> Searched {
        let point = |it: &Scored| Point { patch: it.patch.stamped(&target.file), costs: it.costs.clone() };
        let front = front.iter().sorted_by(|one, other| one.cost().total_cmp(&other.cost()));
        Searched {
            method: target.to_string(),
            steps,
            original: original.costs,
            best: point(&best),
            patch_file: None,
            notes: Vec::new(),
            behaviour: None,
            confirmation: None,
            front: front.map(point).collect(),
            patch: best.patch,
            target: target.clone(),
            seen,
        }
    }

    pub fn take_evidence(&mut self, judgement: Judgement) {
        self.notes = judgement.rejections.iter().map(ToString::to_string).collect();
        if let Some(own) = judgement.methods.into_iter().find(|it| it.concerns(&self.method)) {
            (self.behaviour, self.confirmation) = (own.behaviour, own.confirmation);
        }
    }

    fn variant(&self) -> Variant {
        self.patch.apply(&self.target.file).variant
    }

    fn evidence(&self, objectives: &[&str]) -> Vec<String> {
        let steps = counted(self.steps, "step");
        if self.patch.edits.is_empty() {
            return vec![format!("{}: nothing with a lower cost by {} in {steps}.", self.method, objectives[0])];
        }
        let changes = itertools::izip!(objectives, &self.original, &self.best.costs);
        let changes = changes.map(|(name, &from, &to)| format!("{name} from {} to {}", figure(from), figure(to)));
        let mut lines =
            vec![format!("{}: the search's estimate after {steps}: {}.", self.method, { changes }.join(", "))];
        lines.extend(self.notes.iter().map(|note| format!("Refused: {note}")));
        lines.extend(self.behaviour.iter().map(|behaviour| format!("Behaviour: {behaviour}")));
        lines.extend(self.confirmation.iter().map(|confirmation| format!("Speed: {confirmation}")));
        lines
    }
}

impl Findings {
    pub fn new(objectives: &[Objective], set_aside: Vec<SetAside>) -> Findings {
        let objectives = objectives.iter().map(Objective::name).collect();
        Findings { complete: false, objectives, methods: Vec::new(), skipped: BTreeMap::new(), set_aside }
    }

    pub fn skip(&mut self, run: &Run, subject: &Subject, why: String) {
        run.host.warn(&format!("Skipped {}: {why}.", subject.target));
        self.skipped.insert(subject.target.to_string(), why);
    }

    pub fn write(&mut self, run: &Run) -> Result<()> {
        let improved = self.methods.iter_mut().filter(|searched| !searched.patch.edits.is_empty());
        for (number, searched) in (1..).zip(improved).filter(|(_, searched)| searched.patch_file.is_none()) {
            let name = format!("best/{number:02}-{}.patch", patch_file::short_name(&searched.target.method));
            run.output.write(&name, patch_file::content(&searched.evidence(&self.objectives), &searched.variant()))?;
            searched.patch_file = Some(name);
        }
        let costs = self.objectives.iter().map(|name| name.to_upper_camel_case());
        let points = self.methods.iter().flat_map(|it| it.front.iter().map(move |point| (&it.method, point)));
        let rows = points.map(|(method, Point { patch, costs })| {
            [method.clone(), patch.clone()].into_iter().chain(costs.iter().copied().map(figure))
        });
        run.output
            .write(SEARCH_FRONT, table::render(["Method".into(), "Patch".into()].into_iter().chain(costs), rows))?;
        run.output.write(PAGE, self.page())?;
        run.output.write_result(self)
    }

    pub fn conclude(&self, run: &Run) {
        for searched in &self.methods {
            run.host.info(&searched.evidence(&self.objectives).join("\n  "));
        }
        run.host.info(&format!("The steps are in {}, and the report is {}", run.shown(SEARCH_STEPS), run.shown(PAGE)));
    }

    fn page(&self) -> String {
        let improved = self.methods.iter().filter(|searched| searched.patch_file.is_some()).count();
        let (methods, first) = (counted(self.methods.len(), "method"), self.objectives[0]);
        let mut page = Report::new("Search", &format!("A lower cost by {first} was found in {improved} of {methods}."));
        for searched in &self.methods {
            page.finding(&searched.method, &counted(searched.steps, "step"), Tone::Plain);
            page.list(searched.evidence(&self.objectives));
            if searched.patch_file.is_some() {
                page.diff(patch_file::diff_text(&searched.variant()));
            }
            searched.confirmation.iter().for_each(|confirmation| timings::plot(&mut page, confirmation));
            for [x, y] in (0..self.objectives.len()).array_combinations() {
                let seen = searched.seen.iter().map(|costs| (costs[x], costs[y], Tone::Plain));
                let front = searched.front.iter().map(|point| (point.costs[x], point.costs[y], Tone::Good));
                let caption = "Patches that work, with the Pareto front in green.";
                page.scatter(caption, [self.objectives[x], self.objectives[y]], &seen.chain(front).collect_vec());
            }
            let row = |point: &Point| {
                point.costs.iter().map(|&cost| Cell::figure(cost, figure)).chain([Cell::text(&point.patch)]).collect()
            };
            page.table(&[&self.objectives[..], &["Patch on the front"]].concat(), searched.front.iter().map(row));
        }
        page.reasons("Skipped", self.skipped.iter().map(|(method, why)| (&**method, &**why)))
            .set_aside(&self.set_aside)
            .html()
    }
}

fn figure(cost: f64) -> String {
    if cost.fract() == 0.0 { cost.to_string() } else { format!("{cost:.4}") }
}
