//! The verdict on an analysed patch, and its files.

use serde::Serialize;

use crate::behaviour::Behaviour;
use crate::edit::Variant;
use crate::evaluate::{SetAside, Tested};
use crate::measure::{self, Confirmation};
use crate::report::timings;
use crate::report::{Report, Tone};
use crate::run::PAGE;
use crate::run::Run;
use crate::table::inert;
use crate::{Error, Result};

const COLUMNS: [&str; 9] =
    ["Method", "Verdict", "Compiles", "Passes", "Behaviour", "SpeedUp", "SpeedUpLow", "SpeedUpHigh", "Note"];

#[derive(Default, Serialize)]
#[serde(rename_all = "camelCase")]
pub struct Analysis {
    pub files: Vec<String>,
    pub compile_error: Option<String>,
    pub test_failure: Option<String>,
    pub passing_tests: usize,
    pub tested: Option<Tested>,
    pub set_aside: Vec<SetAside>,
    /// What could not be checked, beyond the behaviour of methods.
    pub unchecked: Vec<String>,
    pub methods: Vec<MethodAnalysis>,
}

#[derive(Serialize)]
pub struct MethodAnalysis {
    pub method: String,
    pub behaviour: Behaviour,
    pub confirmation: Option<Confirmation>,
}

/// The worst comes first.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord, Serialize, strum::Display)]
#[serde(rename_all = "kebab-case")]
#[strum(serialize_all = "kebab-case")]
enum Verdict {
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

impl MethodAnalysis {
    fn verdict(&self) -> (Verdict, String) {
        let speed = self.confirmation.as_ref().map(|confirmation| (confirmation.verdict, confirmation.to_string()));
        let (verdict, note) = match (&self.behaviour, speed) {
            (Behaviour::Differs { .. }, _) => (Verdict::Differs, self.behaviour.to_string()),
            (Behaviour::Unchecked { .. }, _) => (Verdict::Unchecked, self.behaviour.to_string()),
            (_, None) => (Verdict::Unmeasured, "not timed".to_owned()),
            (_, Some((measure::Verdict::Faster, note))) => (Verdict::Faster, note),
            (_, Some((measure::Verdict::Leaner, note))) => (Verdict::Leaner, note),
            (_, Some((measure::Verdict::NoGain, note))) => (Verdict::NoGain, note),
            (_, Some((measure::Verdict::Unmeasured, note))) => (Verdict::Unmeasured, note),
            (_, Some((measure::Verdict::Slower | measure::Verdict::SlowerOnLargerInputs, note))) => {
                (Verdict::Slower, note)
            }
        };
        (verdict, format!("{}: {note}", self.method))
    }
}

impl Analysis {
    pub fn of(variant: &Variant) -> Analysis {
        Analysis {
            files: variant.changes.iter().map(|change| change.file.path().to_owned()).collect(),
            ..Analysis::default()
        }
    }

    pub fn failure(&self) -> Option<String> {
        let (verdict, why) = self.verdict();
        (verdict <= Verdict::Slower).then(|| format!("the patch is refused ({verdict}): {why}"))
    }

    fn verdict(&self) -> (Verdict, String) {
        let broken = [(Verdict::DoesNotCompile, &self.compile_error), (Verdict::FailsTests, &self.test_failure)];
        let broken = broken.into_iter().filter_map(|(verdict, why)| Some((verdict, why.clone()?)));
        let unchecked = self.unchecked.iter().map(|why| (Verdict::Unchecked, why.clone()));
        let all = broken.chain(unchecked).chain(self.methods.iter().map(MethodAnalysis::verdict));
        all.min_by_key(|(verdict, _)| *verdict).unwrap_or((Verdict::SameBytecode, "no method's code changes".into()))
    }
}

pub fn write(run: &Run, variant: &Variant, analysis: &Analysis) -> Result<()> {
    #[derive(Serialize)]
    struct Document<'a> {
        verdict: Verdict,
        #[serde(flatten)]
        analysis: &'a Analysis,
    }
    for change in &variant.changes {
        run.output.write(&format!("sources/{}", change.file.path()), change.file.encode(&change.text()))?;
    }
    run.output.write("analyse.csv", table(analysis).map_err(|cause| Error::Fault(cause.to_string()))?)?;
    run.output.write(PAGE, page(variant, analysis))?;
    let (verdict, why) = analysis.verdict();
    run.output.write_result(&Document { verdict, analysis })?;

    analysis.tested.iter().for_each(|tested| run.host.info(&format!("It compiles, and passes {tested}.")));
    for MethodAnalysis { method, behaviour, confirmation } in &analysis.methods {
        run.host.info(&format!("{method}\n  Behaviour: {behaviour}"));
        confirmation.iter().for_each(|confirmation| run.host.info(&format!("  Speed: {confirmation}")));
    }
    analysis.unchecked.iter().for_each(|why| run.host.info(&format!("Could not be checked: {why}.")));
    if analysis.failure().is_none() {
        run.host.info(&format!("Verdict: {verdict}. {why}."));
    }
    Ok(())
}

fn page(variant: &Variant, analysis: &Analysis) -> String {
    let (verdict, why) = analysis.verdict();
    let mut report = Report::new("Analyse", &format!("Verdict: {verdict}. {why}."));
    let tests = match (&analysis.test_failure, analysis.passing_tests) {
        (Some(_), _) => "one fails".to_owned(),
        (None, 0) => "none ran".to_owned(),
        (None, _) => analysis.tested.iter().map(|tested| format!("passes {tested}")).collect(),
    };
    let compiles = if analysis.compile_error.is_none() { "yes" } else { "no" };
    report.facts([("Compiles", compiles.to_owned()), ("Tests", tests)]);
    report.heading("The patch").diff(timings::diff_text(variant));
    if !analysis.methods.is_empty() {
        report.heading("Changed methods");
    }
    for method in &analysis.methods {
        let (verdict, _) = method.verdict();
        let tone = match verdict {
            Verdict::Faster | Verdict::Leaner => Tone::Good,
            _ if verdict <= Verdict::Slower => Tone::Bad,
            _ => Tone::Plain,
        };
        report.finding(&method.method, &verdict.to_string(), tone);
        method.confirmation.iter().for_each(|confirmation| timings::plot(&mut report, confirmation));
        let speed = method.confirmation.iter().flat_map(|it| [format!("Speed: {it}"), format!("JDK: {}", it.jdk)]);
        report.list([format!("Behaviour: {}", method.behaviour)].into_iter().chain(speed));
    }
    if !analysis.unchecked.is_empty() {
        report.heading("Could not be checked").list(analysis.unchecked.clone());
    }
    report.reasons("Tests set aside", analysis.set_aside.iter().map(|aside| (&*aside.test, &*aside.reason))).html()
}

/// The first row is the whole patch's.
fn table(analysis: &Analysis) -> csv::Result<Vec<u8>> {
    let mut writer = csv::Writer::from_writer(Vec::new());
    writer.write_record(COLUMNS)?;
    let compiles = analysis.compile_error.is_none();
    let passes = if analysis.test_failure.is_some() {
        "false"
    } else if analysis.passing_tests > 0 {
        "true"
    } else {
        ""
    };
    let whole = (None, analysis.verdict());
    for (method, (verdict, note)) in
        [whole].into_iter().chain(analysis.methods.iter().map(|method| (Some(method), method.verdict())))
    {
        let figures = method.and_then(|method| method.confirmation.as_ref()?.figures.as_ref());
        let [estimate, low, high] = figures.map_or(Default::default(), |figures| {
            [figures.speed_up.estimate, figures.speed_up.low, figures.speed_up.high]
                .map(|figure| format!("{figure:.3}"))
        });
        let (name, behaviour) =
            method.map(|method| (method.method.clone(), method.behaviour.to_string())).unwrap_or_default();
        let row =
            [name, verdict.to_string(), compiles.to_string(), passes.into(), behaviour, estimate, low, high, note];
        writer.write_record(row.iter().map(|cell| inert(cell).into_owned()))?;
    }
    writer.into_inner().map_err(|cause| cause.into_error().into())
}
