//! The `profile` job: one run of the tests, and what each method cost in it.

mod methods;
mod page;
mod queries;
#[cfg(test)]
mod tests;

use std::time::Duration;

use itertools::Itertools;
use serde::Serialize;

use crate::diagnose::Usage;
use crate::evaluate::{Libraries, SetAside, Settings, TestFilter, Workspace};
use crate::measure::Workload;
use crate::profile::{Cost, Profile, Profiler, Query, Stacks, Stored};
use crate::run::{Finished, PAGE, Run};
use crate::{Error, Progress, Result, units};
use methods::Method;

const NAMED_IN_LOG: usize = 10;

/// What `result.json` tells people and scripts.
#[derive(Serialize)]
#[serde(rename_all = "camelCase")]
struct Summary<'p> {
    passing_tests: usize,
    set_aside: Vec<SetAside>,
    /// Each remark is a sentence about code that could not be counted.
    remarks: Vec<String>,
    total: Cost,
    /// The method with the most own time comes first.
    methods: Vec<Method<'p>>,
    /// The commonest comes first.
    queries: Vec<Query>,
    libraries: Libraries,
    workload: Usage,
}

#[derive(Serialize)]
struct Document<'p> {
    #[serde(flatten)]
    summary: &'p Summary<'p>,
    profile: Stored,
}

pub fn run(run: &Run) -> Result<Finished> {
    let tests = run.options.tests.as_deref().map(TestFilter::parse).transpose()?;
    let workspace = Workspace::open(&run.project, run.output.scratch(), run.host, run.cancel)?;
    let profile = measure(run, &workspace, tests)?;
    let stacks = profile.stacks();
    let set_aside = profile.classes.iter().flat_map(|class| &class.set_aside);
    let queries = profile.classes.iter().flat_map(|class| &class.tests).flat_map(|test| test.queries.iter().flatten());
    let summary = &mut Summary {
        passing_tests: profile.classes.iter().map(|class| class.tests.len()).sum(),
        set_aside: set_aside.map(|(test, why)| SetAside { test: test.to_string(), reason: why.clone() }).collect(),
        remarks: profile.inventory.gaps(profile.classes.iter().flat_map(|class| &class.uncounted)),
        total: stacks.total(),
        methods: methods::of(&profile, &stacks),
        queries: Query::merged(queries),
        libraries: profile.classes.iter().map(|class| &class.libraries).sum(),
        workload: Usage::default(),
    };
    if summary.passing_tests == 0 {
        return Err(Error::Input(match summary.set_aside.first() {
            Some(SetAside { test, reason }) => format!("no test passes, so nothing was profiled: {test} {reason}."),
            None if run.options.tests.is_some() => {
                "no tests match both the build's filter and `tests`. Check their names.".into()
            }
            None => "no tests ran: all are disabled or filtered out. Check the build's test settings.".into(),
        }));
    }
    // The tests' figures are on disk before the workload is run, in case the run is stopped.
    write(run, &profile, &stacks, summary)?;
    log(run, summary);
    summary.workload = profile_workload(run, &workspace, &profile)?;
    if !summary.workload.calls.is_empty() {
        write(run, &profile, &stacks, summary)?;
    }
    run.host.info(&format!("The report is {}", run.output.path(PAGE).display()));
    Ok(Finished::default())
}

fn measure(run: &Run, workspace: &Workspace, tests: Option<TestFilter>) -> Result<Profile> {
    workspace.require_tests()?;
    // Tests may reach outside their worker, since the original code runs only once, as under the build.
    let mut profiler =
        Profiler::new(workspace, &Settings { allow_external: true, small_heap: true, ..run.settings() })?;
    let classes = profiler.measure(&profiler.test_classes(tests)?, None, run.host)?;
    Ok(Profile { inventory: profiler.inventory.clone(), classes })
}

fn profile_workload(run: &Run, workspace: &Workspace, profile: &Profile) -> Result<Usage> {
    run.host.progress(&Progress { phase: "profiling the workload", ..Progress::default() });
    let plain = profile.classes.iter().filter(|class| !class.has_container && !class.reaches_outside);
    let tests = plain.flat_map(|class| &class.tests).map(|it| (&it.test, Duration::from_nanos(it.wall_nanos)));
    let named = run.options.workload.as_deref();
    let workload = Workload::find(workspace, (&tests.collect_vec(), run.options.tests.is_none()), named)?;
    Usage::of(workload.as_ref(), named, workspace, run.host)
}

fn write(run: &Run, profile: &Profile, stacks: &Stacks, summary: &Summary) -> Result<()> {
    let project = run.project.root.file_name().unwrap_or_default().to_string_lossy();

    run.output.write_result(&Document { summary, profile: profile.stored() })?;
    run.output.write("profile.csv", methods::csv(&project, summary, Method::is_known_to_gin))?;
    run.output.write("methods.csv", methods::csv(&project, summary, |_| true))?;
    run.output.write("queries.csv", queries::csv(&summary.queries))?;
    run.output.write("time.collapsed", stacks.collapsed(|cost| cost.nanos / 1000))?;
    run.output.write("allocation.collapsed", stacks.collapsed(|cost| cost.bytes))?;
    run.output.write(PAGE, page::of(&project, profile, stacks, summary))
}

fn log(run: &Run, summary: &Summary) {
    let Summary { passing_tests, set_aside, remarks, total, methods, queries, libraries, .. } = summary;
    remarks.iter().for_each(|remark| run.host.warn(remark));
    for SetAside { test, reason } in set_aside.iter().take(NAMED_IN_LOG) {
        run.host.warn(&format!("Set aside: {test} {reason}."));
    }
    if set_aside.len() > NAMED_IN_LOG {
        run.host.warn(&format!("{} more tests are set aside; result.json names them.", set_aside.len() - NAMED_IN_LOG));
    }
    run.host.info(&format!(
        "Tests: {passing_tests} passing, {} set aside. Methods reached: {}, which took {}.",
        set_aside.len(),
        methods.len(),
        units::nanos(total.nanos as f64)
    ));
    let line = |[own, total, bytes, calls, method]: [&str; 5]| {
        run.host.info(&format!("{own:>15}{total:>15}{bytes:>15}{calls:>15}  {method}"));
    };
    line(["Own time", "Total time", "Allocated", "Calls", "Method"]);
    for Method { method, own, total, .. } in methods.iter().take(NAMED_IN_LOG) {
        let [own_time, total_time] = [own, total].map(|cost| units::share(summary.share_of_time(cost)));
        let (bytes, calls) = (units::bytes(own.bytes as f64), units::count(own.calls as f64));
        line([&own_time, &total_time, &bytes, &calls, units::short_name(method)]);
    }
    if libraries.nanos() > 0 {
        run.host.info(&libraries.to_string());
    }
    queries::log(run, queries);
}

impl Summary<'_> {
    fn share_of_time(&self, cost: &Cost) -> f64 {
        cost.nanos as f64 / self.total.nanos.max(1) as f64
    }
}
