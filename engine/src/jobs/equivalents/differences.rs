//! Matches the warnings on two forms of a program through the edit between them.

use std::ops::Range;

use itertools::Itertools;
use strum::Display;

use super::expected;
use super::program::{Analysis, Warning};
use crate::edit::rewrite::equivalent::{Step, Trace, Transformation};

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Display)]
#[strum(serialize_all = "lowercase")]
pub enum Kind {
    Crash,
    Lost,
    Gained,
}

#[derive(Clone, Debug)]
pub struct Difference {
    pub kind: Kind,
    /// The place of a lost warning is in the program before the change, and that of a gained one in the program after
    /// it.
    pub warning: Warning,
    /// Whether the transformation rightly causes the difference.
    pub is_expected: bool,
}

/// How one program became another.
pub struct Transformed<'a> {
    /// There is no step where Lombok did the work.
    pub step: Option<&'a Step>,
    pub before: &'a str,
    pub after: &'a str,
    pub trace: &'a Trace,
}

/// The transformation and the form of a step, or of Lombok's work where there is no step.
pub fn way(step: Option<&Step>) -> (Transformation, &'static str) {
    step.map_or((Transformation::Delombok, "delombok"), |step| (step.transformation, step.form))
}

impl Difference {
    /// Makes a crash whose rule is the name of the exception, if the failure names one.
    pub fn crash(failure: &str) -> Difference {
        let mut words = failure.split(|c: char| !c.is_alphanumeric());
        let exception = words.rfind(|word| ["Exception", "Error"].iter().any(|it| word.ends_with(it) && word != it));
        let rule = exception.unwrap_or("crash").to_owned();
        let warning = Warning { rule, message: failure.to_owned(), place: None, is_rough: false };
        Difference { kind: Kind::Crash, warning, is_expected: false }
    }
}

impl Transformed<'_> {
    /// Without `may_expect`, no difference counts as one that the transformation rightly causes.
    pub fn differences(&self, before: &[Warning], after: &Analysis, may_expect: bool) -> Vec<Difference> {
        let after = match after {
            Ok(after) => after,
            Err(failure) => return vec![Difference::crash(failure)],
        };
        let (mut lost, mut gained) = (before.iter().collect_vec(), after.iter().collect_vec());
        let trace = self.trace;
        // The surest matches come first, so that a looser one cannot take their partner.
        cancel(&mut lost, &mut gained, |old, new| trace.forward(old.start) == Some(new.start));
        cancel(&mut lost, &mut gained, |old, new| trace.carries(old, new));
        cancel(&mut lost, &mut gained, |old, new| trace.touches_old(old) || trace.touches_new(new));
        let mut differences = Vec::new();
        for (kind, warnings) in [(Kind::Lost, lost), (Kind::Gained, gained)] {
            for warning in warnings {
                let is_expected = may_expect && expected::is_expected(self, kind, warning);
                differences.push(Difference { kind, warning: warning.clone(), is_expected });
            }
        }
        differences
    }
}

/// Takes out pairs of one rule's warnings whose places correspond, or that lack a place.
fn cancel(old: &mut Vec<&Warning>, new: &mut Vec<&Warning>, correspond: impl Fn(&Range<usize>, &Range<usize>) -> bool) {
    old.retain(|one| {
        let is_partner = |other: &&Warning| {
            let places = one.place.as_ref().zip(other.place.as_ref());
            one.rule == other.rule && places.is_none_or(|(old, new)| correspond(old, new))
        };
        let partners = new.iter().positions(is_partner);
        let partner = partners.min_by_key(|&position| new[position].message != one.message);
        partner.map(|position| new.remove(position)).is_none()
    });
}
