//! Tests as data.

use std::sync::Arc;

use serde::{Deserialize, Serialize};

pub type Name = Arc<str>;

pub const TEXT_ARRAYS: [&str; 2] = ["byte[]", "char[]"];

#[derive(Clone, Debug, PartialEq, Eq, Hash, Serialize, Deserialize)]
#[serde(tag = "kind", rename_all = "lowercase")]
pub enum Value {
    Null,
    /// Booleans and characters count as whole numbers too.
    Whole {
        ty: Name,
        number: i64,
    },
    Real {
        ty: Name,
        text: String,
    },
    Text {
        text: String,
    },
    Class {
        ty: Name,
    },
    /// This is a static field.
    Constant {
        ty: Name,
        text: Name,
    },
    /// This is the result of the statement at this position.
    Variable {
        number: usize,
    },
    /// This is an array, a collection, or a map with its keys and values in turn.
    Group {
        ty: Name,
        items: Vec<Value>,
    },
    /// This is a result that cannot be written as source.
    Opaque,
}

/// A statement is a call, with a value for each parameter of its member.
#[derive(Clone, Debug, PartialEq, Eq, Hash, Serialize)]
pub struct Statement {
    pub member: usize,
    pub arguments: Vec<Value>,
}

pub type Sequence = Vec<Statement>;

impl Value {
    pub fn each_variable(&mut self, visit: &mut impl FnMut(&mut usize)) {
        match self {
            Value::Variable { number } => visit(number),
            Value::Group { items, .. } => items.iter_mut().for_each(|item| item.each_variable(visit)),
            _ => {}
        }
    }

    /// Gives the text in an array of bytes or characters, if it is all ASCII.
    pub fn decoded(&self) -> Option<String> {
        let Value::Group { ty, items } = self else { return None };
        let character = |item: &Value| match item {
            Value::Whole { number: number @ 0..128, .. } => Some(char::from(*number as u8)),
            _ => None,
        };
        TEXT_ARRAYS.contains(&&**ty).then(|| items.iter().map(character).collect())?
    }

    pub fn texts(&mut self) -> Vec<&mut String> {
        match self {
            Value::Text { text } => vec![text],
            Value::Group { items, .. } => items.iter_mut().flat_map(Value::texts).collect(),
            _ => Vec::new(),
        }
    }

    pub fn uses(&self, is_wanted: &impl Fn(usize) -> bool) -> bool {
        match self {
            Value::Variable { number } => is_wanted(*number),
            Value::Group { items, .. } => items.iter().any(|item| item.uses(is_wanted)),
            _ => false,
        }
    }
}

impl Statement {
    pub fn uses(&self, variable: usize) -> bool {
        self.arguments.iter().any(|argument| argument.uses(&|other| other == variable))
    }

    pub fn renumber(&mut self, mut new: impl FnMut(usize) -> usize) {
        self.arguments.iter_mut().for_each(|argument| argument.each_variable(&mut |it| *it = new(*it)));
    }
}

/// Copies a test without one statement, and without those that need its result.
pub fn without(test: &[Statement], position: usize) -> Sequence {
    let mut places: Vec<Option<usize>> = Vec::new();
    let mut kept = Sequence::new();
    for (at, statement) in test.iter().enumerate() {
        let is_gone = at == position || statement.arguments.iter().any(|it| it.uses(&|used| places[used].is_none()));
        places.push((!is_gone).then_some(kept.len()));
        if !is_gone {
            let mut statement = statement.clone();
            statement.renumber(|old| places[old].unwrap_or(old));
            kept.push(statement);
        }
    }
    kept
}
