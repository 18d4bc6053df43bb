//! What a run has learnt, as `result.json` tells it.

use std::ops::Range;
use std::sync::Arc;

use itertools::Itertools;
use serde::Serialize;

use crate::behaviour::Behaviour;
use crate::edit::rewrite::Rewrite;
use crate::edit::{Edit, Patch, Variant};
use crate::evaluate::{SetAside, Target, Tested};
use crate::isolate::Skipped;
use crate::jobs::improve::is_proved;
use crate::jvm::Classes;
use crate::source::measures::Measures;
use crate::source::{Method, SourceFile};

#[derive(Default, Serialize)]
#[serde(rename_all = "camelCase")]
pub struct Findings {
    /// False while the run goes on, and after it was interrupted.
    pub complete: bool,
    pub findings: Vec<Finding>,
    /// How many tests passed on `all.patch`.
    pub passing_tests: usize,
    pub tested: Tested,
    pub set_aside: Vec<SetAside>,
    pub skipped: Vec<Skipped>,
}

/// One kind of change to one file.
#[derive(Clone, Serialize)]
#[serde(rename_all = "camelCase")]
pub struct Finding {
    pub file: String,
    pub kind: &'static str,
    pub places: Vec<Place>,
    pub verdict: Verdict,
    /// Why, where the verdict does not say it all.
    pub note: String,
    /// Both of the whole file.
    pub before: Measures,
    pub after: Measures,
    /// Empty where the bytecode stays the same.
    pub behaviour: Vec<Compared>,
    /// In the folder of results.
    pub patch_file: Option<String>,
    #[serde(skip)]
    pub why: &'static str,
    #[serde(skip)]
    pub module: usize,
    #[serde(skip)]
    pub source: Arc<SourceFile>,
    #[serde(skip)]
    pub built: Built,
    /// The final text, with the formatting of `vetCommand`.
    #[serde(skip)]
    pub vetted: Option<Variant>,
}

#[derive(Clone, Serialize)]
pub struct Place {
    pub line: usize,
    /// Empty for an import, a field or an initialiser.
    #[serde(serialize_with = "names")]
    pub methods: Vec<Method>,
    #[serde(skip)]
    pub edit: Edit,
}

/// What a finding compiles to.
#[derive(Clone, Default)]
pub struct Built {
    pub classes: Classes,
    /// The methods whose bytecode changes.
    pub targets: Vec<Target>,
    /// Changed code that has no method in the source, such as a field's initialiser.
    pub initialisers: Vec<String>,
}

#[derive(Clone, Serialize)]
pub struct Compared {
    pub method: String,
    pub behaviour: Behaviour,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Serialize, strum::Display)]
#[serde(rename_all = "kebab-case")]
#[strum(serialize_all = "kebab-case")]
pub enum Verdict {
    Accepted,
    /// It would be accepted, but its file was edited during the run.
    Stale,
    /// It compiles and is simpler, but was not shown to behave the same.
    Unchecked,
    Rejected,
    /// The run has not come to it yet.
    Pending,
}

impl Findings {
    pub fn with(&self, verdict: Verdict) -> impl Iterator<Item = &Finding> {
        self.findings.iter().filter(move |finding| finding.verdict == verdict)
    }
}

impl Finding {
    pub fn new(
        module: usize,
        source: &Arc<SourceFile>,
        (kind, why): (&'static str, &'static str),
        places: Vec<Place>,
    ) -> Finding {
        let before = Measures::of(source.text());
        let finding = Finding {
            file: source.path().to_owned(),
            kind,
            places: Vec::new(),
            verdict: Verdict::Pending,
            note: String::new(),
            before,
            after: before,
            behaviour: Vec::new(),
            patch_file: None,
            why,
            module,
            source: source.clone(),
            built: Built::default(),
            vetted: None,
        };
        finding.at(places)
    }

    /// The same kind of change at other places, not yet compiled.
    pub fn at(&self, places: Vec<Place>) -> Finding {
        let mut finding = Finding { places, built: Built::default(), vetted: None, ..self.clone() };
        finding.after = Measures::of(&finding.text());
        finding
    }

    pub fn judged(self, verdict: Verdict, note: impl Into<String>) -> Finding {
        Finding { verdict, note: note.into(), ..self }
    }

    pub fn patch(&self) -> Patch {
        Patch { edits: self.places.iter().map(|place| place.edit.clone()).collect() }
    }

    pub fn variant(&self) -> Variant {
        self.vetted.clone().unwrap_or_else(|| self.patch().apply(&self.source).variant)
    }

    pub fn text(&self) -> String {
        self.variant().changes.first().map_or_else(|| self.source.text().to_owned(), |change| change.text())
    }

    pub fn is_proved(&self) -> bool {
        is_proved(&self.patch())
    }

    pub fn methods(&self) -> impl Iterator<Item = &Method> {
        self.places.iter().flat_map(|place| &place.methods).unique()
    }
}

impl Place {
    pub fn of(file: &SourceFile, rewrite: Rewrite) -> Place {
        let touches = |span: &Range<usize>| rewrite.ranges().any(|it| it.start < span.end && span.start < it.end);
        let methods = file.methods().iter().filter(|method| touches(&method.span)).cloned().collect();
        Place { line: file.line_of(rewrite.at.start), methods, edit: Edit::Rewrite(rewrite) }
    }
}

fn names<S: serde::Serializer>(methods: &[Method], serializer: S) -> Result<S::Ok, S::Error> {
    serializer.collect_seq(methods.iter().map(Method::to_string))
}
