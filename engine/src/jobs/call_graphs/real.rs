//! The calls that the tests really make.

use std::collections::HashSet;
use std::time::{Duration, Instant};

use itertools::{Itertools, chain};
use serde::{Deserialize, Serialize};

use super::calls::{Call, Calls};
use super::program::Program;
use crate::evaluate::{Selection, TestClass, Tuning, Workspace};
use crate::jvm::{Answer, Jvm, MethodRef, Request};
use crate::run::Run;
use crate::{Progress, Result};

const SHARE_OF_BUDGET: f64 = 0.15;
const CLASS_TIME_LIMIT: Duration = Duration::from_secs(30);

#[derive(Default)]
pub struct RealCalls {
    ran: HashSet<String>,
    edges: HashSet<(String, String)>,
    /// The classes of tests that did not run to their end.
    pub left_out: usize,
}

impl RealCalls {
    pub fn trace(run: &Run, workspace: &Workspace, classes: &[TestClass], program: &Program) -> Result<RealCalls> {
        let (mut real, started, mut worker) = (RealCalls::default(), Instant::now(), None::<(usize, Jvm)>);
        let member = |it: &MethodRef| program.declared(&it.class, &format!("{}{}", it.name, it.descriptor));
        for (number, class) in classes.iter().enumerate() {
            if started.elapsed() > run.options.budget.mul_f64(SHARE_OF_BUDGET) {
                real.left_out += classes.len() - number;
                break;
            }
            let (subject, fraction) = (Some(class.name.clone()), number as f64 / classes.len() as f64);
            run.host.progress(&Progress { phase: "tracing the tests", subject, fraction, ..Progress::default() });
            let start = || workspace.start(&workspace.launch(class.module, 0, Tuning::Search)?, class.module);
            let mut jvm = worker.take().filter(|it| it.0 == class.module).map_or_else(start, |it| Ok(it.1))?;
            let request = TraceCalls { selection: Selection::of(&class.name, &class.methods) };
            let Answer::Reply(Traced { entered, edges }) = jvm.call(&request, CLASS_TIME_LIMIT)? else {
                real.left_out += 1;
                continue;
            };
            worker = Some((class.module, jvm));
            real.ran.extend(chain(&entered, edges.iter().flatten()).filter_map(member).map(|it| it.to_string()));
            for edge in &edges {
                let ends = member(&edge[0]).zip(member(&edge[1]).and_then(|it| program.past_glue(it)));
                real.edges.extend(ends.map(|(caller, callee)| (caller.to_string(), callee.to_string())));
            }
        }
        Ok(real)
    }

    pub fn has(&self, caller: &str, call: &Call) -> bool {
        match call.construct.0.has_no_caller() {
            true => self.ran.contains(caller) && self.ran.contains(&call.callee),
            false => self.edges.contains(&(caller.to_owned(), call.callee.clone())),
        }
    }

    /// Lists each real call once. An initialiser or a lambda counts once, whoever calls it.
    pub fn all<'c>(&'c self, calls: &'c Calls) -> Vec<(&'c str, &'c Call)> {
        let all = self.ran.iter().flat_map(|caller| calls.from(caller).map(move |call| (&**caller, call)));
        let key = |&(caller, call): &(&'c str, &'c Call)| {
            (&call.callee, Some(caller).filter(|_| !call.construct.0.has_no_caller()))
        };
        all.filter(|(caller, call)| self.has(caller, call)).unique_by(key).collect()
    }
}

#[derive(Serialize)]
struct TraceCalls<'a> {
    selection: Selection<'a>,
}

#[derive(Deserialize)]
struct Traced {
    entered: Vec<MethodRef>,
    edges: Vec<Vec<MethodRef>>,
}

impl Request for TraceCalls<'_> {
    const OPERATION: &'static str = "graphs.TraceCalls";
    type Reply = Traced;
}
