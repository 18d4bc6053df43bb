//! The `analyse` job: someone else's patch gets the verdict that ours get.

mod changes;
mod read;
mod report;

use itertools::Itertools;

use crate::behaviour::{Behaviour, Checker};
use crate::edit::{FileChange, Variant};
use crate::evaluate::{Baseline, Evaluator, Refusal, Scope, Target, TestFilter, Workspace};
use crate::jobs::retest::retest_mending;
use crate::jvm::Classes;
use crate::run::{Finished, Run};
use crate::{Error, Progress, Result, measure};
use changes::Changes;
use report::{Analysis, MethodAnalysis};

pub fn run(run: &Run) -> Result<Finished> {
    let path = run.options.patch.as_deref().ok_or_else(|| {
        Error::Input(
            "analyse needs a patch. Set `patch` to a file that holds a unified diff or Gin's patch text.".into(),
        )
    })?;
    let bytes = read::bytes(path)?;
    let tests = run.options.tests.as_deref().map(TestFilter::parse).transpose()?;
    let workspace = &Workspace::open(&run.project, run.output.scratch(), run.host, run.cancel)?;
    workspace.require_tests()?;
    let variant = &read::variant(workspace, path, &bytes)?;

    let mut analysis = Analysis::of(variant);
    match compile(workspace, variant)? {
        Ok((classes, changes)) => examine(run, workspace, (variant, &classes), changes, tests, &mut analysis)?,
        Err(problem) => analysis.compile_error = Some(problem),
    }
    report::write(run, variant, &analysis)?;
    Ok(Finished { failed: analysis.failure() })
}

/// Where a declaration changed, the other main sources must still compile against it.
fn compile(workspace: &Workspace, variant: &Variant) -> Result<Result<(Classes, Changes), String>> {
    let classes = match workspace.compile_strictly(variant)? {
        Ok(classes) => classes,
        Err(problems) => return Ok(Err(problems[0].to_string())),
    };
    let changes = Changes::of(workspace, variant, &classes)?;
    if changes.unchecked.is_empty() {
        return Ok(Ok((classes, changes)));
    }
    let modules = variant.changes.iter().filter_map(|change| workspace.module_of(change.file.path())).collect_vec();
    let mut all = variant.clone();
    for (module, path) in workspace.source_paths() {
        let is_other =
            !path.ends_with("module-info.java") && variant.changes.iter().all(|change| change.file.path() != path);
        if is_other && modules.contains(&module) {
            all.changes.push(FileChange { file: workspace.source(module, &path)?, splices: Vec::new() });
        }
    }
    Ok(workspace.compile(&all)?.map(|classes| (classes, changes)).map_err(|problems| problems[0].to_string()))
}

fn examine(
    run: &Run,
    workspace: &Workspace,
    (variant, classes): (&Variant, &Classes),
    changes: Changes,
    tests: Option<TestFilter>,
    analysis: &mut Analysis,
) -> Result<()> {
    let show = |phase, target: Option<&Target>| {
        run.host.progress(&Progress { phase, subject: target.map(Target::to_string), ..Progress::default() });
    };
    analysis.unchecked = changes.unchecked;
    let targets = changes.methods.iter().map(|(target, _)| target.clone()).collect_vec();
    let settings = run.settings();
    let scope = Scope { tests, reaching: targets.clone(), ..Scope::default() };
    let mut baseline = Baseline::take(workspace, &scope, &settings, run.host)?;
    show("testing", None);
    let mut evaluator = Evaluator::new(workspace, settings.clone());
    // Even where no code changes: tests may read sources, line numbers or private members.
    let tested = retest_mending(workspace, &mut baseline, &mut evaluator, (variant, classes), &[], run.host)?;
    analysis.set_aside = baseline.set_aside().to_vec();
    match tested {
        Ok(tested) => (analysis.passing_tests, analysis.tested) = (tested.passed, Some(tested)),
        Err(Refusal::Unchecked(why)) => analysis.unchecked.push(why),
        Err(Refusal::Fails(failure)) => {
            analysis.test_failure = Some(failure);
            return Ok(());
        }
    }
    if targets.is_empty() {
        return Ok(());
    }

    show("recording", None);
    let covering = targets.iter().map(|target| baseline.covering(target)).collect_vec();
    let reached = targets.iter().zip(&covering).filter(|(_, tests)| !tests.is_empty());
    let recordings =
        measure::record_all(workspace, &reached.map(|(target, tests)| (target, &tests[..])).collect_vec())?;
    let recording_of =
        |target: &Target| recordings.iter().find(|recording| recording.target.reference == target.reference);
    let mut checker = Checker::new(workspace, settings.workers);
    for (target, proved) in &changes.methods {
        show("checking behaviour", Some(target));
        let behaviour = match recording_of(target) {
            Some(recording) => checker.check(target, recording, variant, classes, *proved, run.options.seed)?,
            None => Behaviour::Unchecked { why: "no passing test reaches it".into() },
        };
        analysis.methods.push(MethodAnalysis { method: target.to_string(), behaviour, confirmation: None });
    }
    drop(checker);
    // The speed of code that does something else is of no interest.
    if analysis.methods.iter().all(|method| !matches!(method.behaviour, Behaviour::Differs { .. })) {
        for (target, method) in targets.iter().zip(&mut analysis.methods) {
            show("confirming", Some(target));
            let confirm = |recording| measure::confirm(workspace, recording, classes, recordings.len());
            method.confirmation = recording_of(target).map(confirm).transpose()?;
        }
    }
    Ok(())
}
