//! One kind of change to one file, and what can be told of it without running it.

use std::sync::Arc;

use itertools::Itertools;
use serde::Serialize;

use super::places::Place;
use crate::Result;
use crate::edit::Patch;
use crate::evaluate::{Target, Workspace};
use crate::judge::{Changes, MethodEvidence, Rejection, sift};
use crate::report::finding::{Decision, Finding};
use crate::source::measures::{Measures, keeps_comments};
use crate::source::{Method, SourceFile};

pub type Simplification = Finding<Shortening>;

#[derive(Clone, Serialize)]
pub struct Shortening {
    pub kind: &'static str,
    pub places: Vec<Place>,
    /// Both are of the whole file.
    pub before: Measures,
    pub after: Measures,
    /// Empty where the bytecode stays the same.
    pub behaviour: Vec<MethodEvidence>,
    /// The methods whose bytecode changes.
    #[serde(skip)]
    pub targets: Vec<Target>,
}

impl Simplification {
    pub fn at(source: &Arc<SourceFile>, kind: &'static str, places: Vec<Place>) -> Simplification {
        let patch = Patch { edits: places.iter().map(|place| place.edit.clone()).collect() };
        let (before, (behaviour, targets)) = (Measures::of(source.text()), Default::default());
        let mut finding =
            Finding::new(source, patch, Shortening { kind, places, before, after: before, behaviour, targets });
        finding.after = Measures::of(&finding.text());
        finding
    }

    pub fn methods(&self) -> impl Iterator<Item = &Method> {
        self.places.iter().flat_map(|place| &place.methods).unique()
    }

    /// A decided finding for each place that does not compile or cannot be compared, and then a pending one for the rest.
    pub fn screened(&self, workspace: &Workspace) -> Result<Vec<Simplification>> {
        let sifted = sift(&self.places, |places| {
            let mut finding = self.only(places.to_vec());
            let changes = Changes::of(workspace, &finding.variant, finding.patch.is_proved())?;
            Ok(changes.map_err(|rejection| (Decision::Rejected, rejection.to_string())).and_then(|changes| {
                // A simplification leaves alone whatever other code can notice.
                if let Some(change) = changes.declarations.into_iter().next() {
                    return Err((Decision::Rejected, change));
                }
                let is_outside = places.iter().any(|place| place.methods.is_empty());
                let initialiser = "it changes an initialiser, which cannot be run beside its original".to_owned();
                let doubt = changes
                    .unchecked
                    .into_iter()
                    .chain((changes.alters_initialisers && is_outside).then_some(initialiser));
                finding.targets = changes.methods;
                { doubt }.next().map_or(Ok(finding), |why| Err((Decision::Unchecked, why)))
            }))
        })?;
        let refused =
            sifted.refused.into_iter().map(|(place, (decision, why))| self.only(vec![place]).decided(decision, why));
        Ok(refused.chain(sifted.proof.map(Simplification::measured)).collect())
    }

    /// If any place is to blame, a decided finding for each reason, and a pending one for the other places.
    pub fn split<'r>(
        &self,
        workspace: &Workspace,
        blame: impl Fn(&Place) -> Option<&'r Rejection>,
    ) -> Result<Option<Vec<Simplification>>> {
        let (blamed, rest): (Vec<_>, Vec<_>) = self.places.iter().cloned().partition(|place| blame(place).is_some());
        if blamed.is_empty() {
            return Ok(None);
        }
        let by_reason = blamed.chunk_by(|one, other| blame(one) == blame(other));
        let decided = by_reason.filter_map(|places| Some(self.rejected(places.to_vec(), blame(&places[0])?)));
        Ok(Some(decided.chain(self.only(rest).screened(workspace)?).collect()))
    }

    /// Takes the measures of its final text, and rejects it if that is no simplification.
    pub fn measured(mut self) -> Simplification {
        self.after = Measures::of(&self.text());
        match self.after.risen_since(self.before) {
            _ if !self.after.is_shorter_than(self.before) => self.decided(Decision::Rejected, "it is no shorter"),
            Some(measure) => self.decided(Decision::Rejected, format!("it raises the {measure}")),
            _ if !keeps_comments(self.source.text(), &self.text()) => {
                self.decided(Decision::Rejected, "it loses a comment")
            }
            None => self,
        }
    }

    fn only(&self, places: Vec<Place>) -> Simplification {
        Simplification::at(&self.source, self.kind, places)
    }

    fn rejected(&self, places: Vec<Place>, rejection: &Rejection) -> Simplification {
        let mut finding = self.only(places);
        finding.reject(rejection);
        finding
    }

    fn text(&self) -> String {
        self.variant.changes.first().map_or_else(|| self.source.text().to_owned(), |change| change.text())
    }
}
