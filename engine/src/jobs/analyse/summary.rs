//! Shows an analysis on a pull request: in `summary.md`, and in annotations beside the code.

use itertools::Itertools;

use crate::Result;
use crate::behaviour::Behaviour;
use crate::edit::Variant;
use crate::evaluate::Target;
use crate::judge::{Judgement, MethodEvidence, Verdict};
use crate::report::ci::{Annotation, annotate, append_summary};
use crate::report::judgement::{Analysis, remarks};
use crate::report::markdown::{MOST_ROWS, block, code, text};
use crate::run::Run;

pub fn write(analysis: &Analysis, judgement: &Judgement, run: &Run) -> Result<()> {
    let summary = markdown(analysis, judgement);
    run.output.write("summary.md", &summary)?;
    append_summary(run, &summary);
    annotate(run, annotations(analysis, judgement));
    Ok(())
}

fn markdown(analysis: &Analysis, judgement: &Judgement) -> String {
    let mut parts = vec![format!("## Analyse: {}", headline(analysis.verdict, judgement))];
    let difference = judgement.methods.iter().find_map(|method| match &method.behaviour {
        Some(Behaviour::Differs(difference)) => Some(difference),
        _ => None,
    });
    match difference.filter(|_| analysis.verdict == Verdict::Differs) {
        Some(it) => {
            parts.push(block("text", &format!("{}\nbefore: {}\nafter:  {}", it.input, it.original, it.variant)))
        }
        None => parts.push(text(&format!("Verdict: {}. {}.", analysis.verdict, analysis.note))),
    }
    let others = analysis.unchecked.iter().filter(|why| **why != analysis.note).take(MOST_ROWS);
    parts.extend(others.map(|why| text(&format!("Could not be checked: {why}."))));
    if !judgement.methods.is_empty() {
        parts.push(table(&judgement.methods));
    }
    parts.extend(judgement.methods.iter().flat_map(remarks).take(MOST_ROWS).map(|line| text(&line)));
    parts.extend(judgement.tested.iter().map(|tested| text(&format!("It passes {tested}."))));
    parts.extend(analysis.base.map(|commit| format!("Compared with {commit:.10}.")));
    parts.join("\n\n") + "\n"
}

fn headline(verdict: Verdict, judgement: &Judgement) -> String {
    let words = match verdict {
        Verdict::DoesNotCompile => "does not compile",
        Verdict::FailsTests => "a test fails",
        Verdict::Differs => "behaviour differs",
        Verdict::Unchecked => "not shown to behave the same",
        Verdict::Slower => "slower",
        Verdict::Faster => return format!("same behaviour, {} times as fast", gain(judgement)),
        Verdict::Leaner => "same behaviour, less allocation",
        Verdict::NoGain => "same behaviour, no gain confirmed",
        Verdict::Unmeasured => "same behaviour, speed not measured",
        Verdict::SameBytecode => "no method's code changes",
    };
    words.into()
}

/// The confirmed speed-up, or the range of them where several methods have one.
fn gain(judgement: &Judgement) -> String {
    let faster = judgement.methods.iter().filter(|method| method.verdict().0 == Verdict::Faster);
    let estimates = faster.filter_map(|it| Some(it.confirmation.as_ref()?.figures.as_ref()?.speed_up.estimate));
    let sorted = estimates.sorted_by(f64::total_cmp).collect_vec();
    let shown = |&times: &f64| format!("{times:.0$}", if times < 2.0 { 2 } else { 1 });
    sorted.first().into_iter().chain(sorted.last()).map(shown).dedup().join(" to ")
}

fn table(methods: &[MethodEvidence]) -> String {
    let row = |it: &MethodEvidence| {
        let [behaviour, speed] = [it.behaviour.iter().join(""), it.confirmation.iter().join("")].map(|it| text(&it));
        format!("| {} | {} | {behaviour} | {speed} |", code(&it.method).replace('|', "\\|"), it.verdict().0)
    };
    let rest = if methods.len() > MOST_ROWS { "\n\nThe rest are in analyse.csv." } else { "" };
    let rows = methods.iter().take(MOST_ROWS).map(row).join("\n");
    format!("| Method | Verdict | Behaviour | Speed |\n|---|---|---|---|\n{rows}{rest}")
}

/// Each refused method gets one. So does the whole change, unless a method's says the same.
fn annotations(analysis: &Analysis, judgement: &Judgement) -> Vec<Annotation> {
    let error = |(verdict, message): (Verdict, String)| {
        let title = format!("Analyse: {verdict}");
        verdict.is_refusal().then_some(Annotation { path: None, lines: None, title, message, is_error: true })
    };
    let beside_method = |method: &MethodEvidence| {
        let target = method.targets.first()?;
        let (line, path) = (new_line_of(target, &judgement.variant), Some(target.file.path().to_owned()));
        Some(Annotation { path, lines: Some(line..=line), ..error(method.verdict())? })
    };
    let mut all = judgement.methods.iter().filter_map(beside_method).collect_vec();
    if all.iter().all(|it| it.message != analysis.note) {
        all.extend(error((analysis.verdict, analysis.note.clone())));
    }
    all
}

/// A target's lines are the base's, and a pull request shows the head's.
fn new_line_of(Target { file, method, .. }: &Target, variant: &Variant) -> usize {
    let splices = variant.changes.iter().filter(|it| it.file.path() == file.path()).flat_map(|it| &it.splices);
    let count = |text: &str| text.matches('\n').count();
    let above = splices.filter(|splice| splice.range.end <= method.span.start);
    above.fold(*method.lines.start(), |line, it| line + count(&it.text) - count(&file.text()[it.range.clone()]))
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::behaviour::Difference;
    use crate::edit::FileChange;
    use crate::judge::Rejection;
    use crate::testing::Fixture;

    #[test]
    fn a_difference_is_shown_as_text_and_beside_the_new_line() {
        let source = "package p;\nclass A {\n    int of(String s) { return 1; }\n}\n";
        let fixture = Fixture::new(&[("src/main/java/p/A.java", source)]);
        let target = fixture.target("p.A.of");
        let [input, original, variant] = ["A.of(\"<b>|```\")", "returns 1", "returns 2"].map(String::from);
        let difference = Difference { input, original, variant, made_up: false, test: None };
        let mut method = MethodEvidence::of(&target);
        (method.behaviour, method.rejection) =
            (Some(Behaviour::Differs(difference.clone())), Some(Rejection::Differs(difference)));
        let changes = vec![FileChange::to(&target.file, &source.replace("class", "\n\nclass"))];
        let judgement = Judgement { variant: Variant { changes }, methods: vec![method], ..Judgement::default() };
        let analysis = Analysis::of(&judgement, &[]);

        let summary = markdown(&analysis, &judgement);
        let opening = "## Analyse: behaviour differs\n\n````text\nA.of(\"<b>|```\")\nbefore: returns 1\n";
        assert!(summary.starts_with(opening) && summary.contains(r"\<b\>\|"), "{summary}");
        assert_eq!(annotations(&analysis, &judgement).into_iter().map(|it| it.lines).collect_vec(), [Some(5..=5)]);
    }
}
