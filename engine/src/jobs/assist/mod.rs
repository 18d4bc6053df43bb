//! Answers the questions of a coding assistant or a person, from sessions that stay warm. See `docs/assistants.md`.

mod revisions;
#[cfg(test)]
mod tests;
mod verdict;

use std::fs;

use itertools::Itertools;
use serde::Serialize;
use serde_json::Value as Json;

use crate::diagnose::{Diagnosis, Hotspots};
use crate::evaluate::Target;
use crate::options::Job;
use crate::run::{RESULT, Run};
use crate::source::MethodPattern;
use crate::{Error, Result};
use revisions::Revisions;
pub use verdict::History;

/// Those options of `improve` that concern it.
pub const OPTIONS: [&str; 6] = ["workload", "tests", "seed", "workers", "timeout", "allowExternal"];
const MOST_DIAGNOSED: usize = 4;

pub enum Question {
    /// It may name a workload, which then holds for later questions too.
    Hotspots(Option<String>),
    /// It names methods as the option `methods` does.
    Diagnose(String),
    /// Without a diff, the working tree is judged.
    Judge(Option<String>),
}

/// The same content, for reading and for programs.
#[derive(Clone, Debug)]
pub struct Answer {
    pub text: String,
    pub data: Json,
}

pub struct Assistant<'a> {
    run: &'a Run<'a>,
    revisions: Revisions<'a>,
    history: &'a mut History,
    workload: Option<String>,
}

impl Answer {
    fn of(text: impl ToString, data: &impl Serialize) -> Answer {
        Answer { text: text.to_string(), data: serde_json::to_value(data).expect("its keys are texts") }
    }
}

impl<'a> Assistant<'a> {
    pub fn open(run: &'a Run, history: &'a mut History) -> Result<Assistant<'a>> {
        let revisions = Revisions::open(run)?;
        history.builds += 1;
        Ok(Assistant { run, revisions, history, workload: run.options.workload.clone() })
    }

    /// The build has changed or was cleaned, so it must describe the project again.
    pub fn is_outdated(&self) -> bool {
        !self.run.output.scratch().exists() || self.revisions.has_other_build(self.run)
    }

    pub fn answer(&mut self, question: &Question) -> Result<Answer> {
        let answer = match question {
            Question::Hotspots(workload) => self.hotspots(workload.clone().or(self.workload.clone())),
            Question::Diagnose(method) => self.diagnose(method),
            Question::Judge(diff) => self.judge(diff.as_deref()),
        };
        answer.map_err(|error| match self.run.output.scratch().exists() {
            true => self.run.cancel.check().err().unwrap_or(error),
            false => Error::Input("the build directory was cleaned meanwhile. Ask again.".into()),
        })
    }

    fn hotspots(&mut self, workload: Option<String>) -> Result<Answer> {
        let hotspots = Hotspots::of(self.revisions.working_tree()?.usage(workload.as_deref())?);
        self.workload = workload;
        Ok(Answer::of(&hotspots, &hotspots))
    }

    /// Of several overloads, the costliest is diagnosed in the data, and the text has the next ones too.
    fn diagnose(&mut self, method: &str) -> Result<Answer> {
        let patterns = MethodPattern::parse_list(method)?;
        let tree = self.revisions.working_tree()?;
        let targets = tree.session.workspace.targets(&patterns)?;
        let usage = tree.usage(self.workload.as_deref())?;
        let share = |target: &Target| usage.of_method(target).map_or(0.0, |it| it.inclusive_share);
        let targets = targets.into_iter().sorted_by(|one, other| share(other).total_cmp(&share(one)));
        let chosen = targets.take(MOST_DIAGNOSED).map(|it| (usage.of_method(&it).cloned(), it)).collect_vec();

        let mut judge = tree.judge()?;
        let diagnose = |(hotspot, target): &(Option<_>, Target)| {
            let own = self.history.tries.iter().filter_map(|it| it.account_for(&target.to_string()));
            let tried = tried_by_improve(self.run, target).into_iter().chain(own).collect();
            Diagnosis::of(&mut judge, target, hotspot.as_ref(), tried)
        };
        let diagnoses: Vec<Diagnosis> = chosen.iter().map(diagnose).try_collect()?;
        let first =
            diagnoses.first().ok_or(Error::Input("no method is named. Give one as `pkg.Class.name`.".into()))?;
        Ok(Answer::of(diagnoses.iter().join("\n\n"), first))
    }
}

/// What the last run of `improve` in the usual folder says of a method.
fn tried_by_improve(run: &Run, target: &Target) -> Vec<String> {
    let file = run.project.build_directory.join("gin").join(Job::Improve.name()).join(RESULT);
    let result: Json = fs::read(file).ok().and_then(|bytes| serde_json::from_slice(&bytes).ok()).unwrap_or_default();
    let own = result["findings"].as_array().into_iter().flatten().filter(|it| it["method"] == target.to_string());
    let account = |finding: &Json| {
        let edits = finding["edits"].as_array().into_iter().flatten().filter_map(Json::as_str).join(", ");
        let [verdict, note] = ["verdict", "note"].map(|field| finding[field].as_str().unwrap_or_default());
        ["improve", &edits, verdict, note].iter().filter(|part| !part.is_empty()).join(": ")
    };
    own.map(account).collect()
}
