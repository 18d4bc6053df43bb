//! What is known of one method, short enough for a prompt.

use std::fmt;
use std::time::Duration;

use itertools::Itertools;
use serde::Serialize;

use crate::Result;
use crate::evaluate::{Target, Test};
use crate::judge::Judge;
use crate::measure::{Basis, Breakdown, Growth, Hotspot, Inputs, Share};
use crate::propose::patch_text::rewrites_in;
use crate::report::patch_file::one_line;
use crate::source::kinds::MODIFIERS;
use crate::source::syntax::{Syntax, leaves};
use crate::units::{counted, share};

const RECORDED_TESTS: Duration = Duration::from_secs(2);
const NAMED_TESTS: usize = 3;
const LATEST_TRIES: usize = 6;

#[derive(Serialize)]
#[serde(rename_all = "camelCase")]
pub struct Diagnosis {
    method: String,
    file: String,
    line: usize,
    /// Both are of the workload's time, and absent where no sample fell in the method.
    share: Option<f64>,
    inclusive_share: Option<f64>,
    costly_lines: Vec<Line>,
    #[serde(flatten)]
    breakdown: Breakdown,
    /// How many distinct calls were recorded from the tests.
    calls: usize,
    #[serde(flatten)]
    inputs: Inputs,
    must_keep: Vec<String>,
    /// The kinds of gin's own rewrites that match.
    rewrites: Vec<&'static str>,
    tried: Vec<String>,
    /// What stands in the way of a verdict.
    caveat: Option<String>,
}

#[derive(Serialize)]
struct Line {
    line: usize,
    share: f64,
    code: String,
}

impl Diagnosis {
    /// `tried` has a line for each earlier change of the method, the latest last.
    pub fn of(judge: &mut Judge, target: &Target, hotspot: Option<&Hotspot>, tried: Vec<String>) -> Result<Diagnosis> {
        let (Target { file, method, .. }, tests) = (target, judge.baseline.covering(target));
        let (mut calls, mut inputs) = (0, Inputs::default());
        let mut caveat = Some("No passing test reaches it, so only calls from outside can check a change.".to_owned());
        if !tests.is_empty() {
            judge.record([target], RECORDED_TESTS)?;
            judge.show("diagnosing", Some(target));
            let recording = judge.recording(target);
            (calls, inputs) =
                (recording.calls.as_ref().map_or(0, |it| it.count), Inputs::of(judge.workspace, recording)?);
            caveat = match &recording.basis {
                Basis::Calls => None,
                Basis::Tests { reason, .. } | Basis::Nothing { reason } => {
                    Some(format!("Its own calls cannot be replayed, because {reason}."))
                }
            };
        }
        let breakdown = hotspot.map(|it| it.breakdown.clone()).unwrap_or_default();
        let line = |&Share { name: line, share }: &Share<usize>| {
            Some(Line { line, share, code: format!("{:.160}", one_line(file.text()[file.line(line)?].trim())) })
        };
        let rewrites = rewrites_in(judge.workspace, file)?.into_iter().filter(|it| method.span.contains(&it.at.start));
        Ok(Diagnosis {
            method: target.to_string(),
            file: file.path().to_owned(),
            line: *method.lines.start(),
            share: hotspot.map(|it| it.share),
            inclusive_share: hotspot.map(|it| it.inclusive_share),
            costly_lines: breakdown.lines.iter().filter_map(line).collect(),
            breakdown,
            calls,
            must_keep: must_keep(target, &inputs, &tests),
            inputs,
            rewrites: rewrites.map(|rewrite| rewrite.kind).unique().collect(),
            tried: tried.iter().tail(LATEST_TRIES).map(|it| format!("{:.300}", one_line(it))).collect(),
            caveat,
        })
    }

    /// Without what must stay the same, for a change that is meant to differ.
    pub fn of_inputs(self) -> Diagnosis {
        Diagnosis { must_keep: Vec::new(), rewrites: Vec::new(), caveat: None, ..self }
    }
}

fn must_keep(Target { file, method, .. }: &Target, inputs: &Inputs, tests: &[Test]) -> Vec<String> {
    let modifiers = file.node_at(&method.span).into_iter().flat_map(|node| node.children_of(MODIFIERS));
    let modifiers = modifiers.flat_map(leaves).map(|token| file.text_of(token)).collect_vec();
    let mut lines = vec![match modifiers.contains(&"private") {
        true => "What its callers return, throw and write. It is private, so it may change together with them.".into(),
        false => {
            "Its signature, and its result, exception and message for every input, null and empty included.".into()
        }
    }];
    if modifiers.contains(&"synchronized") {
        lines.push("Its lock.".into());
    }
    if inputs.changes_inputs {
        lines.push("What it does to its receiver or its arguments, as later calls can see that.".into());
    }
    if !inputs.exceptions.is_empty() {
        lines.push(format!("The exceptions that tests get from it: {}.", inputs.exceptions.join(", ")));
    }
    let classes = tests.iter().map(|test| &test.class).unique().take(NAMED_TESTS).join(", ");
    lines.extend((!tests.is_empty()).then(|| format!("{}, such as those in {classes}.", counted(tests.len(), "test"))));
    lines
}

impl fmt::Display for Diagnosis {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        write!(f, "{}, at {}:{}", self.method, one_line(&self.file), self.line)?;
        let Breakdown { callees, callers, allocates, allocation_share, .. } = &self.breakdown;
        if let Some((own, inclusive)) = self.share.zip(self.inclusive_share) {
            let [own, inclusive, allocation] = [own, inclusive, *allocation_share].map(share);
            write!(
                f,
                "\nIt takes {own} of the time, or {inclusive} with its callees, and {allocation} of the allocation."
            )?;
        }
        let lines = self.costly_lines.iter().map(|it| format!("{} at line {}: {}", share(it.share), it.line, it.code));
        list(f, "Costly lines, with their callees", lines)?;
        for (title, shares) in [("Callees", callees), ("Callers", callers), ("Allocates", allocates)] {
            if !shares.is_empty() {
                write!(
                    f,
                    "\n{title}: {}",
                    shares.iter().map(|it| format!("{} {}", it.name, share(it.share))).join(", ")
                )?;
            }
        }
        let Inputs { values, examples, growth, .. } = &self.inputs;
        list(f, &format!("Inputs, in {} from the tests", counted(self.calls, "distinct call")), values)?;
        list(f, "Examples", examples)?;
        if let Some(Growth { factor, time }) = growth {
            write!(f, "\nGrowth: inputs {factor} times as long take about {time:.1} times as long.")?;
        }
        list(f, "Must stay the same", &self.must_keep)?;
        if !self.rewrites.is_empty() {
            write!(f, "\nRewrites of gin's that match, and that `improve` tries: {}", self.rewrites.join(", "))?;
        }
        list(f, "Tried", &self.tried)?;
        self.caveat.iter().try_for_each(|caveat| write!(f, "\n{}", one_line(caveat)))
    }
}

fn list(f: &mut fmt::Formatter, title: &str, items: impl IntoIterator<Item = impl fmt::Display>) -> fmt::Result {
    let items = items.into_iter().map(|item| format!("\n- {item}")).join("");
    if items.is_empty() { Ok(()) } else { write!(f, "\n{title}:{items}") }
}
