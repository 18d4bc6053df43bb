//! What a test asks of databases and of HTTP servers.

use std::fmt;
use std::sync::Arc;

use itertools::Itertools;
use serde::{Deserialize, Serialize};

/// How often one method caused one shape of statement. `M` names methods.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "camelCase")]
pub struct Query<M = Arc<str>> {
    /// SQL with `?` for every value, or a verb of HTTP. It holds no value and no address.
    pub statement: String,
    /// The project's methods on its commonest stack, the innermost first. There are none if a test sent it.
    pub callers: Vec<Place<M>>,
    /// A batch counts once.
    pub count: u64,
    pub batches: u64,
    /// The statements in those batches.
    pub batched: u64,
    pub rows: u64,
    /// The most in one outermost call into the project.
    pub most_in_a_call: u64,
    /// The statement for whose rows it is repeated, which makes it an N+1.
    pub for_rows_of: Option<String>,
}

#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct Place<M = Arc<str>> {
    pub method: M,
    /// This is 0 where a framework implements the method.
    pub line: usize,
}

impl<M> Query<M> {
    pub(super) fn named(self, name: impl Fn(&M) -> Arc<str>) -> Query {
        let Query { statement, callers, count, batches, batched, rows, most_in_a_call, for_rows_of } = self;
        let callers = callers.iter().map(|it| Place { method: name(&it.method), line: it.line }).collect();
        Query { statement, callers, count, batches, batched, rows, most_in_a_call, for_rows_of }
    }
}

impl Query {
    /// The place that it is charged to. A line of the project's own goes before a framework's proxy.
    pub fn place(&self) -> Option<&Place> {
        self.callers.iter().find(|place| place.line > 0).or(self.callers.first())
    }

    pub fn method(&self) -> Option<&Arc<str>> {
        self.place().map(|place| &place.method)
    }

    pub fn passes_through(&self, method: &str) -> bool {
        self.callers.iter().any(|place| *place.method == *method)
    }

    /// Adds up those of one method and one statement. The commonest come first.
    pub fn merged<'q>(all: impl IntoIterator<Item = &'q Query>) -> Vec<Query> {
        let groups = all.into_iter().into_group_map_by(|it| (it.method(), &it.statement)).into_values();
        let merged = groups.map(|group| {
            let sum = |part: fn(&Query) -> u64| group.iter().map(|it| part(it)).sum();
            let most = group.iter().max_by_key(|it| (it.for_rows_of.is_some(), it.most_in_a_call)).expect("it has one");
            Query {
                count: sum(|it| it.count),
                batches: sum(|it| it.batches),
                batched: sum(|it| it.batched),
                rows: sum(|it| it.rows),
                most_in_a_call: group.iter().map(|it| it.most_in_a_call).fold(0, u64::max),
                ..(*most).clone()
            }
        });
        merged.sorted_by_cached_key(|it| (u64::MAX - it.count, it.method().cloned(), it.statement.clone())).collect()
    }

    /// The statement without the long list of columns that a mapper writes.
    pub fn brief(statement: &str) -> String {
        const SHORT_LIST: usize = 60;
        match statement.to_ascii_lowercase().find(" from ").filter(|&at| at > SHORT_LIST) {
            Some(at) if statement[..at].to_ascii_lowercase().starts_with("select ") => {
                format!("{} ...{}", &statement[.."select".len()], &statement[at..])
            }
            _ => statement.to_owned(),
        }
    }
}

impl fmt::Display for Place {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        match self.line {
            0 => write!(f, "{}", self.method),
            line => write!(f, "{}, line {line}", self.method),
        }
    }
}
