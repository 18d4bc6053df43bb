//! Extracts a local, and moves an assignment out of its declaration.

use super::form;
use super::places::{binds_pattern, holds, is_free_statement, is_value};
use crate::edit::rewrite::code::{Code, STRING};
use crate::edit::rewrite::draft::Draft;
use crate::edit::rewrite::{Rewrite, Rule};
use crate::source::facts::TypeKind;
use crate::source::kinds::*;

pub const EXTRACT: Rule = form("local", "The value is computed into a final local just before its use.", extract);
pub const SPLIT_LOCAL: Rule = form("after-local", "The local is declared, and then assigned.", split_local);
pub const SPLIT_FIELD: Rule =
    form("into-initialiser", "The field is assigned in an initialiser right after its declaration.", split_field);

fn extract(value: Code) -> Option<Rewrite> {
    if value.is(IDENTIFIER) || value.is(THIS) || !is_value(value) || takes_type_from_its_place(value) {
        return None;
    }
    let statement = value.statement().filter(|&it| is_free_statement(it))?;
    if value.constant().is_none() && !may_run_earlier(value, statement) {
        return None;
    }
    let mut draft = Draft::new(&EXTRACT, value);
    let (ty, name) = (draft.type_name(value.ty()?)?, draft.local(&["extracted"]));
    draft.replace_range(statement.start()..statement.start(), format!("final {ty} {name} = {value};\n"));
    draft.replace(value, name);
    draft.finish()
}

/// Inference, and the casts that javac adds for it, would differ in a declaration.
fn takes_type_from_its_place(value: Code) -> bool {
    let declared = value.symbol().map(|symbol| &value.facts()[symbol.ty]);
    let is_generic = |text: &str| text.contains('<');
    match value.kind() {
        METHOD_INVOCATION | FIELD_ACCESS => declared.zip(value.ty()).is_none_or(|(declared, actual)| {
            declared.kind == TypeKind::Variable || declared.text != actual.text || is_generic(&actual.text)
        }),
        OBJECT_CREATION_EXPRESSION => value.field("type").is_none_or(|ty| ty.text().replace(' ', "").contains("<>")),
        TERNARY_EXPRESSION => true,
        _ => false,
    }
}

fn may_run_earlier(value: Code, statement: Code) -> bool {
    // An earlier operand of a concatenation may have become text before this one runs.
    let follows_text = value.ancestors().take_while(|&it| it != statement).any(|outer| {
        let left = outer.field("left").filter(|left| outer.has_type(STRING) && !left.contains(value));
        left.is_some_and(|left| !left.has_type(STRING))
    });
    !holds(value, &[ASSIGNMENT_EXPRESSION, UPDATE_EXPRESSION, CLASS_BODY])
        && !binds_pattern(value)
        && !follows_text
        && value.runs_first_in(statement)
}

fn split_local(declaration: Code) -> Option<Rewrite> {
    declaration.of(LOCAL_VARIABLE_DECLARATION).filter(|&it| is_free_statement(it))?;
    let (head, name, value) =
        split(declaration).filter(|_| declaration.field("type").is_some_and(|it| it.text() != "var"))?;
    let mut draft = Draft::new(&SPLIT_LOCAL, declaration);
    draft.replace_range(head..declaration.end(), format!(";\n{name} = {value};"));
    draft.finish()
}

fn split_field(declaration: Code) -> Option<Rewrite> {
    let (head, name, value) = split(declaration.of(FIELD_DECLARATION)?)?;
    let opening = if declaration.has_modifier("static") { "static {" } else { "{" };
    let mut draft = Draft::new(&SPLIT_FIELD, declaration);
    draft.replace_range(head..declaration.end(), format!(";\n{opening}\n\t{name} = {value};\n}}"));
    draft.finish()
}

/// Where the only declarator's name ends, the name and the value. A constant would stop being one.
fn split(declaration: Code<'_>) -> Option<(usize, &str, Code<'_>)> {
    let [declarator] = declaration.fields("declarator")[..] else { return None };
    let (name, value) = (declarator.field("name")?, declarator.field("value")?);
    let is_plain = name.variable()?.symbol().constant.is_none() && !value.is(ARRAY_INITIALIZER);
    is_plain.then(|| (declarator.field("dimensions").unwrap_or(name).end(), name.text(), value))
}
