//! Runs classes of tests under counters.

use std::collections::HashSet;
use std::time::Instant;

use super::inventory::Frames;
use super::{ClassCost, Inventory, measured};
use crate::evaluate::{self, Lane, Runner, Scope, Settings, TestClass, TestFilter, Tuning, Workspace};
use crate::jvm::MethodRef;
use crate::{Host, Result};

pub struct Profiler<'w> {
    pub workspace: &'w Workspace,
    pub settings: Settings,
    pub inventory: Inventory,
    frames: Frames,
    lanes: Vec<Lane<'w>>,
}

impl<'w> Profiler<'w> {
    /// Takes the inventory, and starts no JVM for tests yet. Of the settings it uses `workers`, `timeout`, `impatient`,
    /// `small_heap`, `allow_external` and `allow_database`.
    pub fn new(workspace: &'w Workspace, settings: &Settings) -> Result<Profiler<'w>> {
        Profiler::like(None, workspace, settings)
    }

    /// Makes a profiler that names methods and counts work as an earlier one did, so that their figures compare.
    pub fn like(earlier: Option<&Inventory>, workspace: &'w Workspace, settings: &Settings) -> Result<Profiler<'w>> {
        let (mut inventory, frames) = Inventory::take(workspace, earlier.is_none_or(|it| it.names_local_classes))?;
        inventory.exception_work = earlier.unwrap_or(&inventory).exception_work;
        let settings = Settings { exception_work: inventory.exception_work, ..settings.clone() };
        let tuning = if settings.small_heap { Tuning::SmallProfile } else { Tuning::Profile };
        let lanes = (0..=settings.workers).map(|slot| Lane::new(workspace, slot, tuning)).collect();
        Ok(Profiler { workspace, settings, inventory, frames, lanes })
    }

    /// Finds the name and descriptor by which the JVM knows a method of the inventory.
    pub fn reference(&self, method: &str) -> Option<&MethodRef> {
        self.frames.iter().find(|(_, frame)| *frame.method == *method && frame.inner.is_none()).map(|(it, _)| it)
    }

    /// Lists the test classes that the build's filter and `tests` let through.
    pub fn test_classes(&self, tests: Option<TestFilter>) -> Result<Vec<TestClass>> {
        evaluate::test_classes(self.workspace, &Scope { tests, ..Scope::default() })
    }

    /// Runs classes side by side, each in a new class loader, in JVMs that stay warm from call to call. None is begun
    /// after the deadline, and those are left out of the answer. A test that a suite runs again counts once.
    pub fn measure(
        &mut self,
        classes: &[TestClass],
        deadline: Option<Instant>,
        host: &dyn Host,
    ) -> Result<Vec<ClassCost>> {
        let observations = Runner::profile((self.workspace, &self.settings, host), &mut self.lanes, classes, deadline)?;
        let mut seen = HashSet::new();
        let mut costs = Vec::new();
        for (class, observation) in classes.iter().zip(observations) {
            let Some(mut observation) = observation else { continue };
            observation.tests.retain(|(result, _)| seen.insert((result.test.module, result.test.id.clone())));
            costs.push(measured::class_cost(class, observation, &self.frames, self.settings.allow_external)?);
        }
        Ok(costs)
    }

    /// Stops the JVMs, so that the next classes run in new ones.
    pub fn restart(&mut self) {
        // A JVM that fails to take down what its tests set up is gone all the same.
        let _ = self.lanes.last_mut().map(Lane::finish);
        self.lanes.iter_mut().for_each(Lane::stop);
    }
}

impl Drop for Profiler<'_> {
    fn drop(&mut self) {
        self.restart();
    }
}
