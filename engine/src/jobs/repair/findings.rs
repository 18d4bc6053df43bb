//! What a run has found, as `result.json` holds it.

use std::sync::Arc;

use itertools::Itertools;
use serde::{Serialize, Serializer};

use super::standing::Standing;
use super::support::Support;
use crate::Host;
use crate::behaviour::{Drift, Question};
use crate::edit::{Patch, Variant};
use crate::evaluate::{Baseline, SetAside, Target, Test, Tested};
use crate::isolate::Skipped;
use crate::judge::Rejection;
use crate::repair::{Case, Suspicion};
use crate::report::finding::Finding;
use crate::report::patch_file::{diff_text, short_name};
use crate::source::SourceFile;

#[derive(Default, Serialize)]
#[serde(rename_all = "camelCase")]
pub struct Findings {
    pub complete: bool,
    pub passing_tests: usize,
    /// What `all.patch` passed.
    pub tested: Tested,
    /// Those that fail every time.
    pub failing: Vec<Failure>,
    pub faults: Vec<Fault>,
    /// The patch that mends the most of the tests without a fix.
    pub partial: Option<Fix>,
    /// The most suspicious first.
    pub suspicious: Vec<Line>,
    pub variants: usize,
    pub test_evaluations: usize,
    /// Fixes that failed their last check.
    pub rejected: Vec<Skipped>,
    pub skipped: Vec<Skipped>,
    pub set_aside: Vec<SetAside>,
    #[serde(skip)]
    pub all: Variant,
    /// Patch files to withdraw.
    #[serde(skip)]
    pub superseded: Vec<String>,
    #[serde(skip)]
    pub(super) patch_files: usize,
}

#[derive(Serialize)]
pub struct Failure {
    pub test: String,
    pub cause: String,
}

/// Failing tests that one patch mends.
#[derive(Serialize)]
#[serde(rename_all = "camelCase")]
pub struct Fault {
    /// One for each behaviour, the best first. There is at least one.
    pub fixes: Vec<Fix>,
    /// Why the best fix is a guess, each as a clause.
    pub doubts: Vec<String>,
    pub question: Option<Asked>,
    /// Every other patch that passed the search's tests, the best first.
    pub rivals: Vec<Rival>,
    /// What the run had spent when it settled on them.
    pub variants: usize,
    pub test_evaluations: usize,
    /// Why its best fix is not in `all.patch`.
    pub left_out: Option<String>,
}

/// The question that would choose between the best fix and its strongest rival.
#[derive(Serialize)]
#[serde(rename_all = "camelCase")]
pub struct Asked {
    #[serde(flatten)]
    pub question: Question,
    /// That of the fix which gives the second answer.
    pub rank: usize,
    /// The test for each answer, in the folder of results.
    pub test_files: [Option<String>; 2],
}

#[derive(Serialize)]
pub struct Rival {
    pub method: String,
    pub line: usize,
    /// The lines that it adds, or else those that it removes, each with its sign.
    pub change: String,
    pub size: usize,
    pub drift: Option<Drift>,
    pub relation: Relation,
    /// That of the fix which it is, or agrees with.
    pub rank: Option<usize>,
    /// Why it casts no doubt on the best fix, as a clause.
    pub outweighed: Option<&'static str>,
}

/// How a rival behaves beside the best fix.
#[derive(Clone, Copy, PartialEq, Serialize)]
#[serde(rename_all = "kebab-case")]
pub enum Relation {
    Agrees,
    Differs,
    Unknown,
}

pub type Fix = Finding<Mending>;

#[derive(Clone, Serialize)]
#[serde(rename_all = "camelCase")]
pub struct Mending {
    pub method: String,
    pub line: usize,
    /// The other methods that it edits.
    pub other_methods: Vec<String>,
    pub standing: Standing,
    pub edits: Vec<&'static str>,
    /// In tokens.
    pub size: usize,
    /// That of its edits together.
    #[serde(skip)]
    pub unlikelihood: usize,
    pub deletes: bool,
    /// It only changes what is there, and adds no logic.
    pub is_slip: bool,
    pub suspicion: f64,
    pub support: Support,
    pub drift: Option<Drift>,
    /// Its drift was then measured near their calls.
    #[serde(skip)]
    pub has_passing_tests: bool,
    #[serde(serialize_with = "by_name")]
    pub mended: Vec<Test>,
    /// In new JVMs, the mended ones among them.
    pub tests_passed: usize,
    #[serde(skip)]
    pub tested: Tested,
    pub stale: bool,
    #[serde(skip)]
    pub target: Target,
    #[serde(skip)]
    pub other_files: Vec<(Arc<SourceFile>, Patch)>,
}

#[derive(Serialize)]
pub struct Line {
    pub file: String,
    pub line: usize,
    pub method: String,
    pub code: String,
    #[serde(flatten)]
    pub suspicion: Suspicion,
}

impl Findings {
    pub fn new(baseline: &Baseline) -> Findings {
        let failing = baseline.failing().map(|result| Failure { test: result.test.to_string(), cause: result.cause() });
        Findings {
            passing_tests: baseline.passing().count(),
            failing: failing.collect(),
            set_aside: baseline.set_aside().to_vec(),
            ..Findings::default()
        }
    }

    pub fn localise(&mut self, case: &Case, host: &dyn Host) {
        for aside in case.set_aside.iter().unique_by(|aside| &aside.test) {
            host.warn(&format!("Set aside: {} {}.", aside.test, aside.reason));
            self.failing.retain(|failure| failure.test != aside.test);
            self.set_aside.push(aside.clone());
        }
        let failing = case.failing();
        for suspect in &case.suspects {
            let (file, method) = (&suspect.target.file, suspect.target.to_string());
            for statement in suspect.statements.iter().filter(|it| !it.is_block).unique_by(|it| it.lines.start()) {
                let (line, suspicion) = (*statement.lines.start(), case.suspicion(&statement.tests, &failing));
                let code = file.line(line).map_or("", |range| file.text()[range].trim());
                let (file, method, code) = (file.path().to_owned(), method.clone(), format!("{code:.200}"));
                self.suspicious.extend((suspicion.failing > 0).then_some(Line { file, line, method, code, suspicion }));
            }
        }
        self.suspicious.sort_by(|one, other| other.suspicion.ochiai.total_cmp(&one.suspicion.ochiai));
    }

    /// An earlier fault whose tests the new one's best fix mends too was only a symptom of it.
    pub fn add(&mut self, mut fault: Fault) {
        let is_symptom = |it: &mut Fault| it.fixes[0].mended.iter().all(|test| fault.fixes[0].mended.contains(test));
        let symptoms = self.faults.extract_if(.., is_symptom).flat_map(|symptom| symptom.fixes);
        self.superseded.extend(symptoms.filter_map(|fix| fix.patch_file));
        for fix in &mut fault.fixes {
            self.patch_files += 1;
            fix.patch_file = Some(format!("patches/{:02}-{}.patch", self.patch_files, short_name(&fix.target.method)));
        }
        self.faults.push(fault);
    }

    pub fn skip(&mut self, target: &Target, reason: String) {
        self.skipped.push(Skipped { what: target.to_string(), reason });
    }

    pub fn reject(&mut self, fix: &Fix, reason: &Rejection) {
        self.rejected.push(Skipped::new(format!("{} at {}:{}", fix.edits.join(", "), fix.file, fix.line), reason));
    }

    /// The failing tests that no fault's best fix mends.
    pub fn unmended(&self) -> Vec<&Failure> {
        let mended = self.faults.iter().flat_map(|fault| &fault.fixes[0].mended).map(Test::to_string).collect_vec();
        self.failing.iter().filter(|failure| !mended.contains(&failure.test)).collect()
    }
}

impl Rival {
    pub fn of(fix: &Fix, relation: Relation, rank: Option<usize>, outweighed: Option<&'static str>) -> Rival {
        let diff = diff_text(&fix.variant);
        let lines = |sign: char| {
            let signed = diff.lines().filter(|line| !line.starts_with("+++ b/") && !line.starts_with("--- a/"));
            signed.filter_map(|line| Some(format!("{sign} {}", line.strip_prefix(sign)?.trim()))).join(" ")
        };
        let change = Some(lines('+')).filter(|it| !it.is_empty()).unwrap_or_else(|| lines('-'));
        let (method, drift) = (fix.method.clone(), fix.drift.clone());
        Rival { method, line: fix.line, change, size: fix.size, drift, relation, rank, outweighed }
    }
}

fn by_name<S: Serializer>(tests: &[Test], serializer: S) -> Result<S::Ok, S::Error> {
    serializer.collect_seq(tests.iter().map(Test::to_string))
}
