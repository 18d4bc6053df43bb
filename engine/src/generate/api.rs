//! What tests of a class can call, as the worker's reflection sees it.

use std::collections::{BTreeMap, HashSet};
use std::time::Duration;

use itertools::Itertools;
use serde::{Deserialize, Serialize};

use super::sequence::{Name, Statement, Value};
use super::{Limits, NoTests, Task, skip};
use crate::evaluate::{Test, Tuning, Workspace};
use crate::jvm::{Answer, Request};
use crate::{Error, Result};

pub const OBJECT: &str = "java.lang.Object";
pub const STRING: &str = "java.lang.String";
pub const BOXES: [(&str, &str); 8] = [
    ("int", "java.lang.Integer"),
    ("long", "java.lang.Long"),
    ("double", "java.lang.Double"),
    ("boolean", "java.lang.Boolean"),
    ("char", "java.lang.Character"),
    ("float", "java.lang.Float"),
    ("short", "java.lang.Short"),
    ("byte", "java.lang.Byte"),
];
const LONGEST_SCENARIO: Duration = Duration::from_secs(60);
const SURVEY_TIME: Duration = Duration::from_secs(120);

/// This is example code: some tests, or else a class and a method.
#[derive(Clone, Default, Serialize)]
pub struct Scenario {
    pub tests: Vec<Test>,
    pub method: Option<(String, String)>,
}

#[derive(Deserialize)]
#[serde(rename_all = "camelCase")]
pub struct Api {
    pub members: Vec<ApiMember>,
    pub types: BTreeMap<Name, Description>,
    /// These are the strings in the class.
    pub constants: Vec<String>,
    /// These also hold strings that match its patterns, which can be many more.
    pub words: Vec<String>,
    /// These are the words of the classes that it calls.
    pub distant_words: Vec<String>,
    pub numbers: Vec<String>,
    /// These are the types that it asks objects for with `instanceof`.
    pub tested_types: Vec<Name>,
    pub examples: Vec<Example>,
    pub scenario_failure: Option<String>,
    failure: Option<String>,
    /// These are the members of the class under test.
    #[serde(skip)]
    pub focus: Vec<usize>,
    #[serde(skip)]
    pub callers: Vec<usize>,
}

#[derive(Deserialize)]
pub struct Description {
    pub source: String,
    supertypes: HashSet<Name>,
    pub generic: bool,
}

/// This is an erased type, with its arguments where they are known.
#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct Ty {
    pub name: Name,
    pub arguments: Vec<Ty>,
    /// It is the erasure of a type variable or a wildcard.
    pub open: bool,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "lowercase")]
pub enum Kind {
    Constructor,
    Static,
    Instance,
    Field,
    /// This is a subclass whose abstract methods return fixed values.
    Stub,
}

#[derive(Debug, Serialize, Deserialize)]
pub struct ApiMember {
    pub kind: Kind,
    pub owner: Name,
    pub name: String,
    declarer: String,
    pub signature: Vec<String>,
    /// An instance method's receiver comes first. A stub's constructor is followed by what its methods return.
    pub parameters: Vec<Ty>,
    pub result: Option<Ty>,
    pub overrides: Vec<ApiMember>,
    pub overloaded: bool,
    /// `Exception` or `Throwable`, if it declares a checked one.
    pub checked: Option<String>,
    pub focus: bool,
    /// It belongs to another class, and may lead to the class under test.
    pub caller: bool,
    pub inspector: bool,
    /// It stands for a getter of a field that a test can read.
    #[serde(rename = "readsField")]
    pub reads_field: bool,
}

/// This is a call that the scenario made.
#[derive(Deserialize)]
pub struct Example {
    pub member: usize,
    pub values: Vec<Value>,
    pub classes: Vec<Name>,
}

impl Ty {
    pub fn named(name: &str) -> Ty {
        Ty { name: name.into(), arguments: Vec::new(), open: false }
    }

    pub fn is_primitive(&self) -> bool {
        boxed(&self.name) != &*self.name
    }

    /// Gives the type of the item at a position, in an array, a collection or a map of this type.
    pub fn item(&self, position: usize) -> Ty {
        let argument = || self.arguments.get(position % self.arguments.len().max(1)).cloned();
        self.name.strip_suffix("[]").map(Ty::named).or_else(argument).unwrap_or_else(|| Ty::named(OBJECT))
    }
}

impl ApiMember {
    /// Says whether a test calls it to run the class under test, and not only to make a value.
    pub fn is_way_in(&self) -> bool {
        self.focus || self.caller
    }

    /// Says whether a parameter stands for what one of a stub's methods returns.
    pub fn is_stub_result(&self, position: usize) -> bool {
        self.kind == Kind::Stub && position >= self.signature.len()
    }
}

impl Api {
    pub fn survey(workspace: &Workspace, slot: usize, task: &Task, limits: Limits) -> Result<Api, NoTests> {
        let mut jvm = workspace.start(&workspace.launch(task.module, slot, Tuning::Brief)?, task.module)?;
        let request = Survey {
            nest: &task.nest,
            classes: workspace.main_class_names(task.module),
            scenario: &task.scenario,
            millis: (limits.time / 4).min(LONGEST_SCENARIO).as_millis() as u64,
            repeatable: limits.evaluations.is_some(),
        };
        let mut api = match jvm.call(&request, SURVEY_TIME)? {
            Answer::Reply(api) => api,
            Answer::Died(death) if death.killed => return Err(Error::from(death).into()),
            _ => return skip("its scenario hangs or ends the JVM; try `scenario=none`"),
        };
        api.focus = api.members.iter().positions(|member| member.focus).collect();
        api.callers = api.members.iter().positions(|member| member.caller).collect();
        match &api.failure {
            Some(failure) => skip(format!("it cannot be loaded ({failure})")),
            None if api.focus.is_empty() && api.callers.is_empty() => skip("it has nothing that a test can call"),
            None => Ok(api),
        }
    }

    /// Whether a value of the first type may be passed as the second. Only boxing converts.
    pub fn fits(&self, from: &str, to: &str) -> bool {
        from == to
            || to == OBJECT
            || boxed(from) == to
            || self.types.get(boxed(from)).is_some_and(|it| it.supertypes.contains(to))
    }

    /// Gives the type of the variable that holds a statement's result.
    pub fn result_of(&self, statement: &Statement) -> Option<&Ty> {
        self.members[statement.member].result.as_ref()
    }

    /// Lists the members that can be called on a value of the type.
    pub fn methods_of(&self, ty: &str) -> impl Iterator<Item = usize> {
        self.members.iter().positions(move |it| it.kind == Kind::Instance && self.fits(ty, &it.owner))
    }

    pub fn is_map(&self, name: &str) -> bool {
        self.fits(name, "java.util.Map")
    }
}

/// Gives the box of a primitive type, and any other type as it is.
pub fn boxed(name: &str) -> &str {
    BOXES.iter().find(|(primitive, _)| *primitive == name).map_or(name, |(_, boxed)| boxed)
}

#[derive(Serialize)]
struct Survey<'a> {
    nest: &'a [String],
    classes: Vec<String>,
    scenario: &'a Scenario,
    millis: u64,
    repeatable: bool,
}

impl Request for Survey<'_> {
    const OPERATION: &'static str = "generate.Survey";
    type Reply = Api;
}
