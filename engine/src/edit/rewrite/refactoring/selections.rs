//! Every place in a file at which a user could ask for a refactoring. Whether it is allowed there is the engine's affair.

use std::ops::Range;

use itertools::{Itertools, chain};

use crate::edit::rewrite::code::{Code, Context};
use crate::edit::rewrite::equivalent::places::{fresh, is_free_statement, is_value};
use crate::source::kinds::*;
use crate::source::{Facts, SourceFile};

pub const REFACTORINGS: [&str; 7] =
    [EXTRACT_METHOD, EXTRACT_VARIABLE, INLINE_METHOD, INLINE_VARIABLE, PULL_UP, RENAME, MOVE];
const EXTRACT_METHOD: &str = "extract-method";
const EXTRACT_VARIABLE: &str = "extract-variable";
const INLINE_METHOD: &str = "inline-method";
const INLINE_VARIABLE: &str = "inline-variable";
const PULL_UP: &str = "pull-up";
const RENAME: &str = "rename";
const MOVE: &str = "move";

const LONGEST_RUN: usize = 3;
const MOST_CHOICES: usize = 3;
const EFFECTS: &[&str] = &[METHOD_INVOCATION, ASSIGNMENT_EXPRESSION, UPDATE_EXPRESSION];
const CREATIONS: &[&str] = &[OBJECT_CREATION_EXPRESSION, ARRAY_CREATION_EXPRESSION, ARRAY_INITIALIZER];

#[derive(Clone, Debug, Default, PartialEq, Eq, Hash)]
pub struct Selection {
    pub refactoring: String,
    pub range: Range<usize>,
    /// What the user types or picks: a new name or a destination.
    pub choice: String,
    /// The code that the refactoring moves or rewrites.
    pub subject: Range<usize>,
    /// This is the same for selections in code of the same shape.
    pub shape: String,
    /// The likeliest reason for a change of behaviour here, as a clause.
    pub hazard: &'static str,
}

pub fn selections(file: &SourceFile, facts: &Facts) -> Vec<Selection> {
    let context = Context::new(file, facts);
    let declared = context.root().descendants().filter(|it| is_renamable(*it)).collect_vec();
    let classes = context.root().descendants().filter(|it| it.is(CLASS_DECLARATION) && it.routine().is_none());
    let classes = classes.collect_vec();
    let at = |code| {
        let inlinings = chain(inline_method(code), inline_variable(code));
        chain!(extractions(code), inlinings, pull_up(code), renamings(code, &declared), moves(code, &classes))
    };
    context.root().descendants().flat_map(at).collect()
}

fn select(refactoring: &str, selected: Code, subject: Code, hazard: &'static str) -> Selection {
    let parent = subject.ancestors().find(|it| !it.is(PARENTHESIZED_EXPRESSION));
    let shape = format!("{} {:?} {:?} {hazard}", subject.kind(), parent.map(Code::kind), parent.map(Code::operator));
    let (refactoring, choice) = (refactoring.into(), String::new());
    Selection { refactoring, range: selected.range(), choice, subject: subject.range(), shape, hazard }
}

impl Selection {
    fn choosing(&self, choice: &str) -> Selection {
        Selection { choice: choice.into(), shape: format!("{} chosen", self.shape), ..self.clone() }
    }

    fn spanning(&self, range: Range<usize>, hazard: &'static str) -> Selection {
        Selection { subject: range.clone(), range, shape: format!("{} span", self.shape), hazard, ..self.clone() }
    }
}

fn extractions(code: Code) -> Vec<Selection> {
    let mut found = Vec::new();
    if is_value(code) || code.is_any(&[LAMBDA_EXPRESSION, METHOD_REFERENCE, SWITCH_EXPRESSION]) {
        found.push(select(EXTRACT_VARIABLE, code, code, extraction_hazard(code)));
        found.push(select(EXTRACT_METHOD, code, code, "an expression is extracted"));
    }
    let last_operands = code.of(BINARY_EXPRESSION).and_then(|it| it.field("left")?.of(BINARY_EXPRESSION));
    if let Some(middle) = last_operands.filter(|it| it.operator() == code.operator()).and_then(|it| it.field("right")) {
        let parts = found.iter().map(|it| it.spanning(middle.start()..code.end(), "a part of an expression is taken"));
        found.extend(parts.collect_vec());
    }
    if is_free_statement(code) {
        let run = std::iter::successors(Some(code), |it| it.next_statement()).take(LONGEST_RUN);
        let first = select(EXTRACT_METHOD, code, code, "");
        found.extend(run.map(|last| first.spanning(code.start()..last.end(), "statements are extracted")));
    }
    if !found.is_empty() && code.ancestors().filter(|it| it.is_any(CLASS_BODIES)).count() > 1 {
        let methods = found.iter().filter(|it| it.refactoring == EXTRACT_METHOD);
        found.extend(methods.map(|it| it.choosing("outermost")).collect_vec());
    }
    found
}

fn extraction_hazard(code: Code) -> &'static str {
    let around = code.ancestors().take_while(|it| !it.is_block()).collect_vec();
    let skips = |outer: &Code| {
        let first = outer.field("left").filter(|_| outer.is_logical());
        first.or(outer.of(TERNARY_EXPRESSION).and_then(|it| it.field("condition"))).is_some_and(|it| !it.contains(code))
    };
    let is_twin = |other: Code| other != code && other.text() == code.text();
    let recurs = code.routine().is_some_and(|it| it.descendants().any(is_twin));
    match () {
        () if recurs && code.is_any(CREATIONS) => "the expression occurs again",
        () if around.iter().any(skips) && code.holds(&[ASSIGNMENT_EXPRESSION, UPDATE_EXPRESSION]) => {
            "an assignment stands behind a condition"
        }
        () if around.iter().any(skips) => "the expression stands behind a condition",
        () if around.iter().any(|it| it.is_any(LOOPS)) => "the expression is evaluated at each turn of a loop",
        () if recurs => "the expression occurs again",
        () => "other operands come before the expression",
    }
}

fn inline_method(code: Code) -> Option<Selection> {
    let name = code.field("name")?;
    if code.is(METHOD_DECLARATION) {
        let is_hidden = !code.has_modifier("public") && code.has("body");
        return is_hidden.then(|| select(INLINE_METHOD, name, code, inlining_hazard(code, None)));
    }
    let call = code.of(METHOD_INVOCATION)?.call().filter(|it| !it.is_jdk())?;
    let Some(callee) = call.declaration() else {
        return Some(select(INLINE_METHOD, name, code, "the body is elsewhere"));
    };
    let selection = select(INLINE_METHOD, name, code, inlining_hazard(callee, Some(code)));
    Some(Selection { subject: callee.range(), ..selection })
}

fn inlining_hazard(callee: Code, call: Option<Code>) -> &'static str {
    let is_overridden = || {
        let others = callee.context.root().descendants().filter(|it| it.is(METHOD_DECLARATION) && *it != callee);
        others.filter(|it| it.parent() != callee.parent()).any(|it| it.name() == callee.name())
    };
    let arguments = call.and_then(|it| it.field("arguments")).map(Code::children).unwrap_or_default();
    let parameters = call.and_then(Code::symbol).map_or(&[][..], |it| &it.parameters);
    let is_converted = |(argument, ty): (&Code, &String)| argument.ty().is_some_and(|it| it.erased != *ty);
    match () {
        () if is_overridden() => "the method is overridden",
        () if callee.holds(&[SUPER]) => "the body uses `super`",
        () if arguments.iter().any(|it| it.holds(EFFECTS)) => "an argument has a side effect",
        () if arguments.iter().zip(parameters).any(is_converted) => "an argument is converted to its parameter's type",
        () if callee.field("body").is_some_and(|it| it.statements().len() > 1) => "the body has several statements",
        () => "the body is one statement",
    }
}

fn inline_variable(code: Code) -> Option<Selection> {
    let (declaration, value) = (code.parent_of(LOCAL_VARIABLE_DECLARATION)?, code.field("value")?);
    let declared = declaration.field("type")?.ty().map(|it| &it.erased);
    let hazard = match () {
        () if value.holds(EFFECTS) => "the initialiser calls or assigns",
        () if value.holds(CREATIONS) => "the initialiser makes an object",
        () if value.ty().map(|it| &it.erased) != declared => "the initialiser is converted to the variable's type",
        () => "what the initialiser reads may change",
    };
    let selection = select(INLINE_VARIABLE, code.field("name")?, value, hazard);
    Some(Selection { subject: code.start()..declaration.parent()?.end(), ..selection })
}

/// The name of a method or of a field.
fn member_name(code: Code<'_>) -> Option<Code<'_>> {
    let named = code.of(METHOD_DECLARATION).or_else(|| code.of(FIELD_DECLARATION)?.only_declarator())?;
    named.field("name").filter(|it| it.text() != "main")
}

fn member_hazard(code: Code) -> &'static str {
    if code.is(METHOD_DECLARATION) { "it is a method" } else { "it is a field" }
}

fn pull_up(code: Code) -> Option<Selection> {
    let class = code.parent()?.parent()?;
    let has_supertype = class.has("superclass") || class.has("interfaces") || class.is(OBJECT_CREATION_EXPRESSION);
    Some(select(PULL_UP, member_name(code).filter(|_| has_supertype)?, code, member_hazard(code)))
}

/// A record's components are left out, since its text shows their names.
fn is_renamable(code: Code) -> bool {
    let is_component = || code.ancestors().nth(1).is_some_and(|it| it.is(RECORD_DECLARATION));
    code.is_any(&[METHOD_DECLARATION, VARIABLE_DECLARATOR, FORMAL_PARAMETER])
        && code.name().is_some_and(|name| name != "main" && name != "serialVersionUID")
        && !is_component()
}

/// A name that is in use nearby may capture references, or be captured.
fn renamings(code: Code, declared: &[Code]) -> Vec<Selection> {
    let Some(name) = code.field("name").filter(|_| is_renamable(code)) else { return Vec::new() };
    let is_local = !code.is(METHOD_DECLARATION) && !code.has_parent(FIELD_DECLARATION);
    let hazard = if is_local { "it is a local variable" } else { member_hazard(code) };
    let scope = code.routine().filter(|_| is_local).unwrap_or(code.context.root());
    let selection = Selection { subject: scope.range(), ..select(RENAME, name, code, hazard) };
    let alike = declared.iter().filter(|it| it.is(METHOD_DECLARATION) == code.is(METHOD_DECLARATION));
    let in_other_scopes = alike.filter(|it| it.name() != code.name() && (!is_local || it.routine() != code.routine()));
    let nearest = in_other_scopes.k_smallest_by_key(MOST_CHOICES, |it| it.start().abs_diff(code.start()));
    let taken = nearest.filter_map(|it| it.name()).unique().map(|it| selection.choosing(it)).collect_vec();
    chain(taken, [Selection { choice: fresh(code, "renamed"), ..selection }]).collect()
}

fn moves(code: Code, classes: &[Code]) -> Vec<Selection> {
    let Some(name) = member_name(code) else { return Vec::new() };
    if !code.has_modifier("static") {
        return Vec::from_iter(
            code.is(METHOD_DECLARATION).then(|| select(MOVE, name, code, "it is an instance method")),
        );
    }
    let (selection, facts) = (select(MOVE, name, code, member_hazard(code)), code.facts());
    let others = classes.iter().filter(|it| it.field("body") != code.parent()).take(MOST_CHOICES);
    let names = others.filter_map(|it| Some(facts.class_at(it.field("body")?.start())?.name.replace('$', ".")));
    names.map(|destination| selection.choosing(&destination)).collect()
}
