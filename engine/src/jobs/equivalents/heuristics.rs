//! Statfier's two ways to try fewer variants.

use std::collections::HashSet;
use std::ops::Range;
use std::sync::LazyLock;

use itertools::Itertools;
use regex::Regex;
use serde::Serialize;

use super::expected;
use super::explore::Node;
use super::program::Warning;
use crate::edit::rewrite::equivalent::{Focus, Step, Transformation};
use crate::options::Heuristics;
use crate::source::{Facts, SourceFile};

/// A transformation could move code out of the reach of such a mark.
static SUPPRESSION: LazyLock<Regex> =
    LazyLock::new(|| Regex::new(r"NOPMD|NOSONAR|CHECKSTYLE|SUPPRESS|@[\w.]*Suppress|nosem").expect("it is valid"));

/// Leaves out the steps that are unlikely to show anything new, and counts them for `result.json`.
#[derive(Default, Serialize)]
#[serde(rename_all = "camelCase")]
pub struct Chooser {
    #[serde(skip)]
    seen: HashSet<String>,
    pub possible: usize,
    pub away_from_warnings: usize,
    pub repeated: usize,
}

impl Chooser {
    pub fn share_saved(&self) -> f64 {
        (self.away_from_warnings + self.repeated) as f64 / self.possible.max(1) as f64
    }

    /// Gives the steps that are worth trying, and those that may follow once no such step is left. Without an analyzer
    /// there are no `guides`.
    pub fn choose(
        &mut self,
        heuristics: Heuristics,
        node: &Node,
        guides: Option<&[(&Warning, Focus)]>,
        steps: Vec<Step>,
    ) -> [Vec<Step>; 2] {
        self.possible += steps.len();
        let [mut first, mut later] = [Vec::new(), Vec::new()];
        for step in steps {
            let near = guides.into_iter().flatten().filter(|(_, focus)| focus.covers(&step.at));
            let rules = near.map(|(warning, _)| &*warning.rule).sorted().dedup().collect_vec();
            let is_away = guides.is_some() && rules.is_empty();
            let continued =
                node.origin.as_ref().filter(|origin| origin.trace.touches_new(&step.at)).map(|it| it.way().1);
            let context = format!("{} {} {continued:?}", step.form, step.context);
            // A step repeats an earlier one only if it does so for each rule that it could upset.
            let rules = if rules.is_empty() { vec![""] } else { rules };
            let is_new = rules.into_iter().filter(|rule| self.seen.insert(format!("{rule} {context}"))).count() > 0;
            match heuristics {
                Heuristics::Both | Heuristics::Warnings if is_away => {
                    self.away_from_warnings += 1;
                    later.extend((is_new && heuristics == Heuristics::Both).then_some(step));
                }
                Heuristics::Both | Heuristics::Context if !is_new => self.repeated += 1,
                _ => first.push(step),
            }
        }
        [first, later]
    }
}

/// The warnings that are worth following, each with the code that it is about.
pub fn guides<'w>(warnings: &'w [Warning], file: &SourceFile, facts: &Facts) -> Vec<(&'w Warning, Focus)> {
    let guide = |warning: &'w Warning| {
        let place = warning.place.clone().or_else(|| named(warning, facts))?;
        Some((warning, Focus::on(file, facts, place)))
    };
    warnings.iter().filter(|it| !expected::changes_with_any_edit(&it.rule)).filter_map(guide).collect()
}

/// The declaration of the field or method that a warning without a place names last.
fn named(warning: &Warning, facts: &Facts) -> Option<Range<usize>> {
    let declared =
        |word: &str| facts.symbols().find_map(|(_, it)| it.site.clone().filter(|_| it.name == word && !it.is_local()));
    warning.message.rsplit(|c: char| !c.is_alphanumeric() && c != '_').find_map(declared)
}

/// Whether the step's lines, or the line above them, tell an analyzer to keep quiet.
pub fn is_suppressed(file: &SourceFile, step: &Step) -> bool {
    let lines = file.line_of(step.at.start).saturating_sub(1)..=file.line_of(step.at.end);
    step.transformation != Transformation::SwapAnnotation
        && lines.filter_map(|number| file.line(number)).any(|line| SUPPRESSION.is_match(&file.text()[line]))
}
