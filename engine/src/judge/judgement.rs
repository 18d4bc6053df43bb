//! What the judge says of a change.

use serde::Serialize;

use super::Changes;
use crate::behaviour::{Behaviour, Boundary, BoundaryFacts, Difference, Goal, Proof};
use crate::edit::Variant;
use crate::evaluate::{Target, Tested};
use crate::measure::{self, Confirmation, Effect};
use crate::rules::Score;
use crate::units::counted;

#[derive(Default)]
pub struct Judgement {
    /// The text that was judged, which has the formatting of `vetCommand`.
    pub variant: Variant,
    /// What the whole suite showed.
    pub tested: Option<Tested>,
    pub methods: Vec<MethodEvidence>,
    /// Where the change was compared at its boundary, this has what that showed, and the classes that it ran.
    pub boundary: Option<(Boundary, Changes)>,
    /// The checks of its methods have left these to a comparison at the boundary.
    pub goals: Vec<Goal>,
    pub is_compared: bool,
    pub proof: Proof,
    /// It is to be compared at its boundary if it proves faster.
    pub awaits_boundary: bool,
    pub is_due_at_boundary: bool,
    /// What the checks of its methods have shown, where only a difference at the boundary can alter that.
    pub settled: Option<Behaviour>,
    pub project_benchmarks: Vec<Score>,
    pub effect: Option<Effect>,
    /// Those that concern no one method.
    pub rejections: Vec<Rejection>,
}

/// What is known of one changed method, or of all that were compared together at their boundary.
#[derive(Clone, Default, Serialize)]
#[serde(rename_all = "camelCase")]
pub struct MethodEvidence {
    pub method: String,
    pub behaviour: Option<Behaviour>,
    pub confirmation: Option<Confirmation>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub boundary: Option<BoundaryFacts>,
    /// This file of the output holds a test that shows the difference.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub test_file: Option<String>,
    #[serde(skip)]
    pub targets: Vec<Target>,
    /// Which of its tests ran, in words that read on from "passes".
    #[serde(skip)]
    pub tested: String,
    #[serde(skip)]
    pub rejection: Option<Rejection>,
}

/// Why a change is not accepted, the gravest first. Each reads as a clause.
#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord, thiserror::Error)]
pub enum Rejection {
    #[error("it overlaps another patch")]
    Overlaps,
    #[error("{0}")]
    Vetting(String),
    #[error("it does not compile with the build's options: {0}")]
    DoesNotCompile(String),
    #[error("{0}")]
    FailsTests(String),
    #[error("it passes its tests, but differs: {0}")]
    Differs(Difference),
    #[error("no gain was confirmed: {0}")]
    NoGain(String),
    #[error("{0}")]
    Benchmarks(String),
    #[error("{0}")]
    Unchecked(String),
    #[error("the budget ended before it could be checked")]
    OutOfTime,
    #[error("its file was edited during the run. Run again to check the new text")]
    Stale,
}

/// A judgement in one word, the worst first.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Serialize, strum::Display)]
#[serde(rename_all = "kebab-case")]
#[strum(serialize_all = "kebab-case")]
pub enum Verdict {
    DoesNotCompile,
    FailsTests,
    Differs,
    Unchecked,
    Slower,
    Faster,
    Leaner,
    NoGain,
    Unmeasured,
    SameBytecode,
}

impl Verdict {
    pub fn is_refusal(self) -> bool {
        self <= Verdict::Slower
    }
}

impl Judgement {
    /// The gravest reason not to accept the change.
    pub fn rejection(&self) -> Option<&Rejection> {
        assert!(!self.is_due_at_boundary, "a change is compared at its boundary before it is judged");
        self.rejections.iter().chain(self.methods.iter().flat_map(|method| &method.rejection)).min()
    }

    /// The gravest that any method has shown.
    pub(super) fn behaviour(&self) -> Option<Behaviour> {
        self.methods.iter().filter_map(|it| it.behaviour.clone()).max_by_key(Behaviour::gravity)
    }

    /// The worst that holds for any part of the change, and why.
    pub fn verdict(&self) -> (Verdict, String) {
        let all =
            self.rejections.iter().map(Rejection::verdict).chain(self.methods.iter().map(MethodEvidence::verdict));
        all.min_by_key(|(verdict, _)| *verdict).unwrap_or((Verdict::SameBytecode, "no method's code changes".into()))
    }
}

impl From<Rejection> for Judgement {
    fn from(rejection: Rejection) -> Judgement {
        Judgement { rejections: vec![rejection], ..Judgement::default() }
    }
}

impl MethodEvidence {
    pub(crate) fn of(target: &Target) -> MethodEvidence {
        MethodEvidence { method: target.to_string(), targets: vec![target.clone()], ..MethodEvidence::default() }
    }

    pub(super) fn of_all(methods: &[MethodEvidence], variant: &Variant) -> MethodEvidence {
        let method = match methods {
            [] => variant.paths().join(", "),
            [only] => only.method.clone(),
            [first, rest @ ..] => format!("{} and {}", first.method, counted(rest.len(), "other method")),
        };
        let targets = methods.iter().flat_map(|it| it.targets.clone()).collect();
        let tested = methods.first().map(|it| it.tested.clone()).unwrap_or_default();
        MethodEvidence { method, targets, tested, ..MethodEvidence::default() }
    }

    pub fn concerns(&self, method: &str) -> bool {
        self.targets.iter().any(|target| target.to_string() == method)
    }

    pub(super) fn behaves(&mut self, behaviour: Behaviour) {
        self.rejection = match self.behaviour.insert(behaviour) {
            Behaviour::Same { .. } => None,
            Behaviour::Differs(difference) => Some(Rejection::Differs(difference.clone())),
            Behaviour::Unchecked { why } => Some(Rejection::Unchecked(why.clone())),
        };
    }

    pub fn verdict(&self) -> (Verdict, String) {
        let speed = |confirmation: &Confirmation| {
            let verdict = match confirmation.verdict {
                measure::Verdict::Faster => Verdict::Faster,
                measure::Verdict::Leaner => Verdict::Leaner,
                measure::Verdict::NoGain => Verdict::NoGain,
                measure::Verdict::Unmeasured => Verdict::Unmeasured,
                measure::Verdict::Slower | measure::Verdict::SlowerOnLargerInputs => Verdict::Slower,
            };
            (verdict, confirmation.to_string())
        };
        let known = self.rejection.as_ref().map(Rejection::verdict).or(self.confirmation.as_ref().map(speed));
        let (verdict, why) = known.unwrap_or((Verdict::Unmeasured, "not timed".into()));
        (verdict, format!("{}: {why}", self.method))
    }
}

impl Rejection {
    fn verdict(&self) -> (Verdict, String) {
        let verdict = match self {
            Rejection::Overlaps | Rejection::Vetting(_) | Rejection::DoesNotCompile(_) => Verdict::DoesNotCompile,
            Rejection::FailsTests(_) => Verdict::FailsTests,
            Rejection::Differs(_) => Verdict::Differs,
            Rejection::NoGain(_) => Verdict::NoGain,
            Rejection::Benchmarks(_) => Verdict::Slower,
            Rejection::Unchecked(_) | Rejection::OutOfTime | Rejection::Stale => Verdict::Unchecked,
        };
        (verdict, self.to_string())
    }
}
