//! No test is handed over until it has compiled and passed under the project's own framework.

use std::collections::BTreeMap;

use itertools::Itertools;

use super::{NoTests, skip};
use crate::Result;
use crate::evaluate::{Test, Workspace};
use crate::source::{Method, SourceFile};

/// One error can hide another, and one test can disturb another.
const MOST_ROUNDS: usize = 8;

pub struct Vetted {
    /// The tests that were dropped are cut out of this text.
    pub text: String,
    pub tests: Vec<Test>,
    /// Each dropped test's name has its reason.
    pub dropped: BTreeMap<String, String>,
    /// This says what the project's own compiler options object to.
    pub lint: Option<String>,
}

/// Adds a class of tests to the workspace, less those that do not compile or pass. Or says why none is left.
pub fn vet(
    workspace: &Workspace,
    (module, slot): (usize, usize),
    class: &str,
    mut text: String,
) -> Result<Vetted, NoTests> {
    let mut dropped = BTreeMap::new();
    for _ in 0..MOST_ROUNDS {
        let file = SourceFile::decode(format!("{class}.java"), text.as_bytes(), None)?;
        let holder = |line| file.methods().iter().find(|method| method.lines.contains(&line));
        let (mut compiled, mut lint) = (workspace.compile_test(module, class, &text, true)?, None);
        // What the build's lint options hold against the class as a whole is no reason to give it up.
        if let Some(problems) = compiled.as_ref().err().filter(|all| all.iter().all(|it| holder(it.line).is_none())) {
            lint = Some(first_line(&problems[0].message));
            compiled = workspace.compile_test(module, class, &text, false)?;
        }
        let faults: Vec<(Option<&Method>, String)> = match compiled {
            Err(problems) => problems
                .iter()
                .map(|it| (holder(it.line), format!("does not compile: {}", first_line(&it.message))))
                .collect(),
            Ok(classes) => {
                let results = workspace.add_test(module, slot, class, &classes)?;
                let (good, bad): (Vec<_>, Vec<_>) = results.iter().partition(|it| it.passed() && it.external.is_none());
                if bad.is_empty() && !good.is_empty() {
                    return Ok(Vetted { text, tests: good.iter().map(|it| it.test.clone()).collect(), dropped, lint });
                }
                let named = |name: &str| file.methods().iter().find(|method| method.name == name);
                bad.iter()
                    .map(|it| (named(&it.test.method), it.external.clone().unwrap_or(format!("fails: {}", it.cause()))))
                    .collect()
            }
        };
        let blamed =
            faults.iter().filter_map(|(method, why)| Some(((*method)?, why))).unique_by(|(it, _)| it.span.start);
        let blamed = blamed.sorted_by_key(|(method, _)| method.span.start).collect_vec();
        if blamed.is_empty() {
            let why = faults.first().map(|(_, why)| why).or(dropped.values().next());
            return skip(
                why.map_or("no test was found for it".to_owned(), |why| format!("no test is left; one {why}")),
            );
        }
        for (method, why) in blamed.into_iter().rev() {
            text.replace_range(text[..method.span.start].trim_end().len()..method.span.end, "");
            dropped.insert(method.name.clone(), why.clone());
        }
    }
    skip("its tests keep failing in turn")
}

fn first_line(message: &str) -> String {
    message.lines().next().unwrap_or_default().to_owned()
}
