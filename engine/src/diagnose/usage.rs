//! The workload of a run, and where it spends its time.

use itertools::Itertools;
use serde::Serialize;

use crate::evaluate::{Target, Workspace};
use crate::judge::Judge;
use crate::measure::{Hotspot, NO_WORKLOAD, Samples, Workload};
use crate::report::patch_file::short_name;
use crate::{Host, Result};

/// With fewer samples, a share of a few percent is mostly chance.
const TELLING_SAMPLES: u64 = 200;
const SHOWN: usize = 5;

#[derive(Default, Serialize)]
#[serde(rename_all = "camelCase")]
pub struct Usage {
    pub calls: Vec<Entry>,
    pub project_samples: u64,
    /// The most at stake first. There are none where the samples are too few.
    #[serde(serialize_with = "only_hot")]
    pub hot_methods: Vec<Hotspot>,
}

/// A method that the workload calls, and its part of the workload's time.
#[derive(Serialize)]
pub struct Entry {
    pub method: String,
    pub share: f64,
}

impl Usage {
    /// Gives the judge its workload, and profiles that. The budget does not pay for this.
    pub fn find(judge: &mut Judge, named: Option<&str>) -> Result<Usage> {
        judge.show("profiling the workload", None);
        judge.find_workload(named)?;
        judge.budget.aside(|| Usage::of(judge.workload.as_ref(), named, judge.workspace, judge.session.host))
    }

    /// Profiles a workload, and tells where its time goes.
    pub fn of(
        workload: Option<&Workload>,
        named: Option<&str>,
        workspace: &Workspace,
        host: &dyn Host,
    ) -> Result<Usage> {
        let Some(workload) = workload else {
            if named != Some(NO_WORKLOAD) {
                host.warn(
                    "No call that a test makes into the project can be repeated, so there is no workload, and only the \
                     tests' own time ranks the methods. `workload` can name benchmarks or a main class.",
                );
            }
            return Ok(Usage::default());
        };
        let (project_samples, mut hot_methods) = workload.profile(workspace)?;
        let calls = workload.parts.iter().map(|it| Entry { method: it.scripts.name.clone(), share: it.weight });
        let calls = calls.collect_vec();
        host.info(&format!("Workload: {}.", shares(calls.iter().map(|it| (&*it.method, it.share)))));
        if project_samples < TELLING_SAMPLES {
            hot_methods.clear();
            host.warn(&format!(
                "The workload's profile rests on only {project_samples} samples, so only the tests' own time ranks \
                 the methods."
            ));
        } else {
            let hot = hot_methods.iter().filter(|it| it.is_hot).map(|it| (short_name(&it.target.method), it.share));
            host.info(&format!("Its time: {}.", shares(hot)));
        }
        Ok(Usage { calls, project_samples, hot_methods })
    }

    /// Where the workload tells nothing, the tests' own time takes its place, and there are no `calls`.
    pub fn or_of_tests(self, judge: &Judge) -> Result<Usage> {
        if !self.hot_methods.is_empty() {
            return Ok(self);
        }
        let (_, hot_methods) = Samples::of_tests(&judge.baseline).hotspots(judge.workspace)?;
        Ok(Usage { hot_methods, ..Usage::default() })
    }

    pub fn of_method(&self, target: &Target) -> Option<&Hotspot> {
        self.hot_methods.iter().find(|hotspot| hotspot.target.reference == target.reference)
    }
}

fn shares<T: std::fmt::Display>(all: impl Iterator<Item = (T, f64)>) -> String {
    let all = all.map(|(name, share)| format!("{name} {:.0}%", 100.0 * share)).collect_vec();
    let more = all.get(SHOWN).map(|_| format!("and {} more", all.len() - SHOWN));
    all.into_iter().take(SHOWN).chain(more).join(", ")
}

fn only_hot<S: serde::Serializer>(methods: &[Hotspot], serializer: S) -> Result<S::Ok, S::Error> {
    serializer.collect_seq(methods.iter().filter(|it| it.is_hot))
}
