//! The `call-graphs` job: which calls do frameworks for static analysis miss? See `docs/call-graphs.md`.

mod calls;
mod checks;
mod frameworks;
mod graph;
mod groups;
mod hierarchy;
mod program;
mod real;
mod report;
mod subject;
#[cfg(all(test, unix))]
mod tests;
mod variant;

use std::time::Instant;

use itertools::Itertools;

use crate::budget::Budget;
use crate::evaluate::{Scope, TestFilter, Workspace, parallel, test_classes};
use crate::run::{Finished, Run};
use crate::{Progress, Result};
use calls::Calls;
use checks::{Check, Warning};
use frameworks::{Framework, view_all};
use graph::View;
use groups::{Examples, Group};
use real::RealCalls;
use report::{GraphSummary, Summary};
use subject::Subject;

pub fn run(run: &Run) -> Result<Finished> {
    let frameworks = &Framework::all(run)?;
    let (budget, examples) = (Budget::start(&run.options), Examples::compile(run)?);
    let open = || Workspace::open(&run.project, run.output.scratch(), run.host, run.cancel);
    let project = run.options.library.is_none().then(open).transpose()?;
    let workspace = project.as_ref().unwrap_or(&examples.workspace);
    let (subject, real) = match &run.options.library {
        Some(library) => (Subject::of_library(run, workspace, library)?, RealCalls::default()),
        None => traced_project(run, workspace)?,
    };

    let started = Instant::now();
    let views = view_all(run, workspace, frameworks, (&subject, "building call graphs"))?;
    let calls = Calls::of(&subject.program);
    let mut warnings = checks::check(&subject.program, &calls, &real, &views);
    let mut summary = summarise(&subject, (&real, &calls), frameworks, &views, &warnings);
    if project.is_some() && budget.left() < 2 * started.elapsed() {
        summary.remarks.push("No equivalent program was tried. That needs a larger `budget`.".into());
    } else if let Some(other) =
        project.iter().flat_map(|it| variant::of(it, &subject, run.options.seed).transpose()).next()
    {
        let other = other?;
        let other_views = view_all(run, workspace, frameworks, (&other, "trying an equivalent program"))?;
        warnings.extend(variant::check([&subject.program, &other.program], [&views, &other_views]));
    }

    let known = if warnings.is_empty() { Vec::new() } else { try_examples(run, &examples, frameworks)? };
    let mut groups = groups::group(warnings, &known, &views, &examples)?;
    report::write(run, &mut summary, &groups, frameworks)?;
    let cut_down = |_: &mut (), group: &Group| {
        let is_due = group.shown_by.is_none() && group.first().check != Check::Variant && !budget.left().is_zero();
        run.host.progress(&Progress { phase: "finding small programs", ..Progress::default() });
        if is_due { group.cut_down(run, workspace, &frameworks[group.first().framework], &subject) } else { Ok(None) }
    };
    for (small, group) in
        parallel::map(&mut vec![(); run.options.workers.get()], &groups, cut_down)?.into_iter().zip(&mut groups)
    {
        group.shown_by = group.shown_by.take().or(small);
    }
    report::write(run, &mut summary, &groups, frameworks)?;
    report::log(run, &summary);
    Ok(Finished::default())
}

fn traced_project(run: &Run, workspace: &Workspace) -> Result<(Subject, RealCalls)> {
    let scope = Scope { tests: run.options.tests.as_deref().map(TestFilter::parse).transpose()?, ..Scope::default() };
    let tests = workspace.require_tests().map_or(Ok(Vec::new()), |()| test_classes(workspace, &scope))?;
    let subject = Subject::of_project(workspace, &tests)?;
    RealCalls::trace(run, workspace, &tests, &subject.program).map(|real| (subject, real))
}

fn try_examples(run: &Run, examples: &Examples, frameworks: &[Framework]) -> Result<Vec<Warning>> {
    let subject = examples.subject(None)?;
    let views = view_all(run, &examples.workspace, frameworks, (&subject, "trying small programs"))?;
    Ok(checks::check(&subject.program, &Calls::of(&subject.program), &RealCalls::default(), &views))
}

fn summarise(
    subject: &Subject,
    (real, calls): (&RealCalls, &Calls),
    frameworks: &[Framework],
    views: &[View],
    warnings: &[Warning],
) -> Summary {
    let all = real.all(calls);
    let graphs =
        views.iter().enumerate().flat_map(|(position, view)| view.graphs.values().map(move |it| (position, it)));
    let graphs = graphs.map(|(position, graph)| {
        let missed = all.iter().filter(|(caller, call)| !call.is_in(graph, caller)).count();
        let is_blamed = |it: &&Warning| it.is_real && it.framework == position && it.algorithm == Some(graph.algorithm);
        GraphSummary {
            framework: frameworks[position].name.clone(),
            algorithm: graph.algorithm,
            methods: graph.nodes().count(),
            edges: graph.edges().count(),
            recall: (!all.is_empty()).then(|| 1.0 - missed as f64 / all.len() as f64),
            set_apart: missed.saturating_sub(warnings.iter().filter(is_blamed).count()),
        }
    });
    let left_out = (real.left_out > 0).then(|| {
        format!("Classes of tests that were not traced, because they hang or the time ran out: {}.", real.left_out)
    });
    Summary {
        methods: subject.program.members().count(),
        real_calls: all.len(),
        graphs: graphs.collect_vec(),
        remarks: Vec::from_iter(left_out),
        findings: Vec::new(),
    }
}
