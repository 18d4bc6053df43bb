//! Shows the statements and requests of a profile.

use itertools::{Itertools, chain};

use super::NAMED_IN_LOG;
use crate::profile::Query;
use crate::report::{Cell, Report};
use crate::run::Run;
use crate::table;
use crate::units::counted;

const COLUMNS: [&str; 9] =
    ["Method", "Line", "Statement", "Count", "Batches", "Batched", "Rows", "MostInACall", "ForRowsOf"];
const NO_METHOD: &str = "the tests and their frameworks";

pub fn csv(queries: &[Query]) -> Vec<u8> {
    let rows = queries.iter().map(|it| {
        let line = it.place().map(|place| place.line).filter(|&line| line > 0);
        let counts = [it.count, it.batches, it.batched, it.rows, it.most_in_a_call].map(|count| count.to_string());
        let place = [it.method().iter().join(""), line.iter().join(""), it.statement.clone()];
        chain!(place, counts, [it.for_rows_of.iter().join("")])
    });
    table::render(COLUMNS, rows)
}

pub fn log(run: &Run, queries: &[Query]) {
    let own = queries.iter().filter(|it| it.place().is_some()).collect_vec();
    if !own.is_empty() {
        let (count, rows) = own.iter().fold((0, 0), |(count, rows), it| (count + it.count, rows + it.rows));
        let (shapes, rows) = (counted(own.len(), "shape"), counted(rows as usize, "row"));
        run.host.info(&format!("Statements and requests of the project: {count}, of {shapes}, which fetched {rows}."));
    }
    repeated(queries).take(NAMED_IN_LOG).for_each(|sentence| run.host.warn(&sentence));
}

pub fn add_to(report: &mut Report, queries: &[Query]) {
    let row = |it: &Query| {
        let place = it.place().map_or_else(|| Cell::text(NO_METHOD), |place| Cell::code(place.to_string()));
        let counts = [it.count, it.batched, it.rows, it.most_in_a_call].map(Cell::count);
        chain([place, Cell::code(Query::brief(&it.statement))], counts).collect()
    };
    if !queries.is_empty() {
        let columns = ["Method", "Statement", "Count", "Batched", "Rows", "Most in a call"];
        report.heading("Statements and requests").list(repeated(queries)).table(&columns, queries.iter().map(row));
    }
}

fn repeated(queries: &[Query]) -> impl Iterator<Item = String> {
    queries.iter().filter_map(|it| {
        let (place, parent) = (it.place()?, Query::brief(it.for_rows_of.as_ref()?));
        let (statement, most) = (Query::brief(&it.statement), it.most_in_a_call);
        Some(format!("N+1 at {place}: `{statement}` is sent up to {most} times a call, for the rows of `{parent}`."))
    })
}
