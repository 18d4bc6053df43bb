//! The jobs `generate-tests` and `evosuite`.

mod page;
#[cfg(test)]
mod tests;

use itertools::Itertools;

use crate::Result;
use crate::budget::Budget;
use crate::evaluate::Workspace;
use crate::generate::{Backend, Writer, classes};
use crate::options::{Generator, Job};
use crate::run::{Finished, PAGE, Run};

pub fn run(run: &Run) -> Result<Finished> {
    let workspace = &mut Workspace::open(&run.project, run.output.scratch(), run.host, run.cancel)?;
    let classes = &classes::named(workspace, &run.options.methods, run.host)?;
    classes.iter().map(|class| class.module).unique().try_for_each(|it| workspace.make_room_for_tests(it, run.host))?;
    let generator = if run.job == Job::EvoSuite { Generator::EvoSuite } else { Generator::Gin };
    let backend = Backend::prepare(run, workspace, classes, generator)?;
    classes.iter().for_each(|class| workspace.run_all_groups(class.module));
    let budget = Budget::start(&run.options);
    let writer = Writer { run, workspace, backend, time: budget.total(), evaluations: budget.evaluations_left };
    let mut outcomes = writer.write(classes, |so_far| run.output.write_result(so_far))?;
    outcomes.complete = true;
    run.output.write_result(&outcomes)?;
    run.output.write(PAGE, page::of(run.job, &outcomes))?;
    outcomes.conclude(run).map(|()| Finished::default())
}
