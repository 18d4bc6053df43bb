//! Methods as a language model would simplify them. They get no credit: each is judged as unproved.

use std::cmp::Reverse;

use itertools::Itertools;

use super::finding::{Finding, Place};
use super::scope::Scope;
use super::screen::Screen;
use crate::budget::Budget;
use crate::evaluate::{Baseline, Target, Workspace};
use crate::jobs::improve::deletes_files;
use crate::model::{self, Client};
use crate::rules::Refusals;
use crate::run::Run;
use crate::source::measures::Measures;
use crate::{Progress, Result};

const WHY: &str = "A language model suggested it, and nothing proves it.";
const QUALITY: &str = "shorter and easier to read, with every comment kept";
const MOST_METHODS: usize = 8;
/// Asking stops here, to leave time for checking.
const SHARE_FOR_ASKING: f64 = 0.6;

/// The shortest version of each method comes first.
pub fn suggest(
    run: &Run,
    workspace: &Workspace,
    scope: &Scope,
    baseline: &Baseline,
    client: &Client,
    budget: &Budget,
) -> Result<Vec<Finding>> {
    let (mut findings, mut screen) = (Vec::new(), Screen::new(workspace));
    for target in subjects(workspace, scope, baseline)? {
        let Target { module, file, method, .. } = &target;
        if budget.fraction_spent() > SHARE_FOR_ASKING {
            run.host.warn(&format!("The budget leaves no time to ask the model about {target} and any others."));
            break;
        }
        run.host.progress(&Progress {
            phase: "asking the model",
            subject: Some(target.to_string()),
            ..Progress::default()
        });
        let (prompt, mut edits) = (model::prompt_to_make(QUALITY, file, method), Vec::new());
        for attempt in
            (0..run.options.suggestions.get() as u64).take_while(|_| budget.fraction_spent() <= SHARE_FOR_ASKING)
        {
            let timeout = model::patience(budget.left());
            let reply = client.ask(&prompt, run.options.seed.wrapping_add(attempt), timeout, run.cancel)?;
            match reply
                .and_then(|it| model::edit_from(&it, file, method).ok_or("the reply holds no such method".into()))
            {
                Ok(edit) => edits.push(edit),
                Err(why) => run.host.warn(&format!("No suggestion for {target}: {why}.")),
            }
        }
        let places = edits.into_iter().unique().map(|edit| Place {
            line: *method.lines.start(),
            methods: vec![method.clone()],
            edit,
        });
        let versions = places.map(|place| Finding::new(*module, file, (Refusals::MODEL, WHY), vec![place]));
        for finding in versions.filter(|it| !it.variant().is_unchanged()).sorted_by_key(|it| it.after.tokens) {
            findings.extend(screen.screen(finding)?);
        }
    }
    Ok(findings)
}

/// The named methods that tests reach, or else the most complex.
fn subjects(workspace: &Workspace, scope: &Scope, baseline: &Baseline) -> Result<Vec<Target>> {
    let mut targets = Vec::new();
    for (module, path) in scope.paths(workspace) {
        let Some(file) = workspace.source(module, &path).ok().filter(|it| scope.exclusions.of_file(it).is_none())
        else {
            continue;
        };
        targets.extend(workspace.targets_in(module, &file, |method| {
            method.parses && scope.names(method) && scope.objection_to(&file, method, Refusals::MODEL).is_none()
        })?);
    }
    targets.retain(|target| baseline.calls(&target.reference) > 0 && !deletes_files(target));
    targets.sort_by_cached_key(|Target { file, method, .. }| {
        let measures = Measures::of(&format!("class A {{ {} }}", &file.text()[method.span.clone()]));
        Reverse((measures.cognitive, measures.tokens))
    });
    targets.truncate(if scope.named.is_empty() { MOST_METHODS } else { usize::MAX });
    Ok(targets)
}
