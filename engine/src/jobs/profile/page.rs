//! Writes the profile job's `report.html`.

use itertools::Itertools;

use super::methods::Method;
use super::{Summary, queries};
use crate::profile::{Profile, Stacks};
use crate::report::{Cell, Flame, Measure, Report};
use crate::units;

const COLUMNS: [&str; 8] = ["Method", "Own", "Own time", "Total time", "Allocated", "Calls", "Blocks", "Tests"];

pub fn of(project: &str, profile: &Profile, stacks: &Stacks, summary: &Summary) -> String {
    let answer = match summary.methods.first() {
        Some(Method { method, own, .. }) if own.nanos > 0 => format!(
            "{} takes most: {} of the time in the project's methods.",
            units::short_name(method),
            units::share(summary.share_of_time(own))
        ),
        Some(_) => "The project's methods ran too briefly to be timed. Their counts are below.".to_owned(),
        None => "The tests reach none of the project's methods.".to_owned(),
    };
    let row = |method: &Method| {
        vec![
            Cell::code(&method.method),
            Cell::share(summary.share_of_time(&method.own)),
            Cell::nanos(method.own.nanos),
            Cell::nanos(method.total.nanos),
            Cell::bytes(method.own.bytes),
            Cell::count(method.own.calls),
            Cell::count(method.own.blocks),
            Cell::count(method.covering_tests.len() as u64),
        ]
    };
    let mut report = Report::new(&format!("Profile of {project}"), &answer);
    report
        .facts([
            ("Passing tests", units::count(summary.passing_tests as f64)),
            ("Methods reached", units::count(summary.methods.len() as f64)),
            ("Processor time", units::nanos(summary.total.nanos as f64)),
            ("Allocated", units::bytes(summary.total.bytes as f64)),
            ("JDK", profile.inventory.modules.iter().map(|module| &module.jdk).unique().join(", ")),
        ])
        .heading("Flame graph")
        .flame(Flame::of(stacks, &[Measure::Time, Measure::Allocation, Measure::Work]))
        .heading("Hot methods")
        .table(&COLUMNS, summary.methods.iter().map(row));
    let hot = summary.workload.hot_methods.iter().filter(|it| it.is_hot);
    let rows = hot.map(|it| vec![Cell::code(&it.method), Cell::share(it.share), Cell::share(it.inclusive_share)]);
    if rows.clone().next().is_some() {
        report.heading("The workload, once warm").table(&["Method", "Own", "With callees"], rows);
    }
    queries::add_to(&mut report, &summary.queries);
    let rows = summary.libraries.0.iter();
    let rows = rows.map(|it| vec![Cell::text(&it.name), Cell::nanos(it.nanos), Cell::nanos(it.waiting_nanos)]);
    report.heading("Libraries").table(&["Library", "Time", "Waiting"], rows).set_aside(&summary.set_aside).html()
}
