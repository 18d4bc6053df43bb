//! Methods as a language model would write them. They get no credit: each is judged like any other patch.

use std::env;

use itertools::Itertools;

use super::finding::{Finding, Verdict};
use super::fitness::MethodFitness;
use super::lab::Lab;
use super::rewriting::Promise;
use super::subjects::Subject;
use crate::Result;
use crate::edit::Patch;
use crate::jvm::KEY_VARIABLE;
use crate::model::{self, Client};
use crate::run::Run;
use crate::search::{CLEARLY_LOWER, Fitness, Scored};

/// Asking stops here, to leave time for confirming.
const SHARE_FOR_ASKING: f64 = 0.6;

/// `None` unless the user names an endpoint.
pub fn client(run: &Run) -> Result<Option<Client>> {
    let described =
        run.project.modules.iter().find_map(|module| module.test_run.environment.get(KEY_VARIABLE).cloned());
    let (key, cache) = (described.or_else(|| env::var(KEY_VARIABLE).ok()), run.output.folder().join(".gin/replies"));
    run.options.model_url.as_deref().map(|url| Client::new(url, run.options.model.clone(), key, cache)).transpose()
}

/// The best suggestion for each hot method, if it passes the tests and seems to pay.
pub fn suggest<'s>(lab: &mut Lab, subjects: &'s [Subject], client: &Client) -> Result<Vec<Promise<'s>>> {
    let mut promises = Vec::new();
    for subject in subjects.iter().filter(|subject| subject.is_hot && !subject.deletes_files()) {
        let patches = ask(lab, subject, client)?;
        if patches.is_empty() {
            continue;
        }
        let workload = lab.workload(&subject.target)?;
        if workload.unusable().is_some() {
            continue;
        }
        let time = lab.budget.left();
        let mut fitness = MethodFitness::new(lab, subject, &workload, time);
        let mut best = None;
        for patch in &patches {
            let bar = best.as_ref().map_or(1.0, |best: &Scored| best.cost()) * CLEARLY_LOWER;
            best = fitness.verify(patch, bar)?.map(|cost| Scored::new(patch.clone(), cost)).or(best);
        }
        match best.or(fitness.unchecked) {
            Some(scored) => promises.push(Promise { subject, scored }),
            None => {
                let note = "no suggestion of the model compiled, passed the tests, behaved the same and seemed faster";
                lab.found.findings.push(Finding::new(subject, Patch::default(), Verdict::Rejected, note));
            }
        }
    }
    Ok(promises)
}

fn ask(lab: &mut Lab, subject: &Subject, client: &Client) -> Result<Vec<Patch>> {
    let (run, target) = (lab.run, &subject.target);
    let prompt = model::prompt(&target.file, &target.method);
    let mut patches = Vec::new();
    for attempt in 0..run.options.suggestions.get() as u64 {
        if lab.budget.fraction_spent() > SHARE_FOR_ASKING {
            run.host.warn(&format!("The budget leaves no time to ask the model for more versions of {target}."));
            break;
        }
        lab.show("asking the model", Some(target), None);
        let timeout = model::patience(lab.budget.left());
        let reply = client.ask(&prompt, run.options.seed.wrapping_add(attempt), timeout, run.cancel)?;
        let edit = |reply: String| {
            model::edit_from(&reply, &target.file, &target.method).ok_or("the reply holds no such method".into())
        };
        match reply.and_then(edit) {
            Ok(edit) => patches.push(Patch::from(edit)),
            Err(why) => run.host.warn(&format!("No suggestion for {target}: {why}.")),
        }
    }
    Ok(patches.into_iter().unique().collect())
}
