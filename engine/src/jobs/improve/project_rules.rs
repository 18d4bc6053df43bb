//! The project's rules and evidence, as one run holds them.

use std::time::Duration;

use itertools::Itertools;

use super::subjects::Subject;
use crate::evaluate::{Baseline, Target, Workspace};
use crate::isolate::Skipped;
use crate::rules::{Benchmarks, Exclusions, Hotspot, Production, Refusals, Vetter};
use crate::run::Run;
use crate::source::Method;
use crate::units::counted;
use crate::{Error, Result};

const NAMED_IN_LOG: usize = 15;

pub struct Rules<'a> {
    run: &'a Run<'a>,
    pub exclusions: Exclusions<'a>,
    pub refusals: Refusals,
    pub production: Option<Production>,
    pub benchmarks: Option<Benchmarks<'a>>,
}

impl<'a> Rules<'a> {
    /// Before any test runs, so that a bad option costs little.
    pub fn read(run: &'a Run, workspace: &'a Workspace, refusals: Refusals) -> Result<Rules<'a>> {
        let options = &run.options;
        refusals.warn_of_unknown_methods(workspace, run.host);
        let production = options.recording.as_deref().map(|path| Production::read(workspace, path)).transpose()?;
        if let Some(Production { samples, project_samples, hot_methods }) = &production {
            let hot = counted(hot_methods.len(), "hot method");
            run.host.info(&format!("Recording: {project_samples} of {samples} samples are in the project, in {hot}."));
        }
        let find = |include| Benchmarks::find(workspace, include, options.benchmark_time, options.allow_external);
        let benchmarks = options.benchmarks.as_deref().map(find).transpose()?;
        if let Some(benchmarks) = &benchmarks {
            let time = humantime::format_duration(Duration::from_secs(benchmarks.duration().as_secs()));
            run.host.info(&format!("The project's benchmarks add about {time} for each confirmed patch."));
        }
        let exclusions = Exclusions::new(workspace, &options.exclude, run.host);
        Ok(Rules { run, exclusions, refusals, production, benchmarks })
    }

    /// Takes the excluded methods out of those that the user named. If that leaves none, the run has no point.
    pub fn sift(&self, named: &mut Vec<Target>) -> Result<Vec<Skipped>> {
        let mut skipped = Vec::new();
        named.retain(|target| {
            let reason = self.exclusions.of_target(target);
            reason.map(|reason| skipped.push(Skipped { what: target.to_string(), reason })).is_none()
        });
        if let Some(Skipped { what, reason }) = skipped.first().filter(|_| named.is_empty()) {
            return Err(Error::Input(format!(
                "every named method is excluded, such as {what}: {reason}. Name another, or lift the exclusion."
            )));
        }
        for Skipped { what, reason } in skipped.iter().take(NAMED_IN_LOG) {
            self.run.host.warn(&format!("Skipped {what}, although it is named: {reason}."));
        }
        Ok(skipped)
    }

    pub fn hotspots(&self) -> impl Iterator<Item = &Hotspot> {
        self.production.iter().flat_map(|production| &production.hot_methods)
    }

    /// A method's share of the recording, if it is hot there.
    pub fn recorded_share(&self, method: &Method) -> Option<f64> {
        self.hotspots().find(|hotspot| hotspot.target.method == *method).map(|hotspot| hotspot.share)
    }

    /// Names the hot methods that no test reaches. With `named` targets, only their tests ran.
    pub fn untested(&self, baseline: &Baseline, named: &[Target]) -> Vec<Hotspot> {
        let is_known = |target: &Target| named.is_empty() || named.iter().any(|it| it.reference == target.reference);
        let untested = self.hotspots().filter(|it| is_known(&it.target) && baseline.calls(&it.target.reference) == 0);
        let untested = untested.cloned().collect_vec();
        for Hotspot { method, share, .. } in untested.iter().take(NAMED_IN_LOG) {
            let share = 100.0 * share;
            self.run.host.warn(&format!("No passing test reaches {method}, which has {share:.1}% of the recording."));
        }
        untested
    }

    pub fn vetter(&self, workspace: &'a Workspace, subjects: &[Subject]) -> Result<Option<Vetter<'a>>> {
        let files = subjects.iter().map(|subject| &subject.target.file).unique_by(|file| file.path());
        let files = files.cloned().collect_vec();
        let command = self.run.options.vet_command.as_deref().filter(|_| !files.is_empty());
        command.map(|command| Vetter::new(workspace, command, &files)).transpose()
    }
}
