//! Extracts a local, and moves an assignment out of its declaration.

use super::places::{is_free_statement, is_value};
use super::{Code, Draft, Rewrite, Rule, form};
use crate::edit::rewrite::code::STRING;
use crate::source::facts::TypeKind;
use crate::source::kinds::*;

pub const EXTRACT: Rule = form("local", "The value is computed into a final local just before its use.", extract);
pub const SPLIT_LOCAL: Rule = form("after-local", "The local is declared, and then assigned.", split_local);
pub const SPLIT_FIELD: Rule =
    form("into-initialiser", "The field is assigned in an initialiser right after its declaration.", split_field);

fn extract(value: Code) -> Option<Rewrite> {
    if value.is_any(&[IDENTIFIER, THIS]) || !is_value(value) || takes_type_from_its_place(value) {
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

    match value.kind() {
        METHOD_INVOCATION | FIELD_ACCESS => declared.zip(value.ty()).is_none_or(|(declared, actual)| {
            declared.kind == TypeKind::Variable || declared.text != actual.text || actual.text.contains('<')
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
    !value.holds(&[ASSIGNMENT_EXPRESSION, UPDATE_EXPRESSION, CLASS_BODY])
        && !value.binds_pattern()
        && !follows_text
        && value.runs_first_in(statement)
}

fn split_local(declaration: Code) -> Option<Rewrite> {
    declaration.of(LOCAL_VARIABLE_DECLARATION).filter(|&it| is_free_statement(it))?;
    let (head, name, value) =
        split(declaration).filter(|_| declaration.field("type").is_some_and(|it| it.text() != "var"))?;
    SPLIT_LOCAL.replace_range(declaration, head..declaration.end(), format!(";\n{name} = {value};"))
}

fn split_field(declaration: Code) -> Option<Rewrite> {
    let (head, name, value) = split(declaration.of(FIELD_DECLARATION)?)?;
    let opening = if declaration.has_modifier("static") { "static {" } else { "{" };
    SPLIT_FIELD.replace_range(declaration, head..declaration.end(), format!(";\n{opening}\n\t{name} = {value};\n}}"))
}

/// Where the only declarator's name ends, the name and the value. A constant would stop being one.
fn split(declaration: Code<'_>) -> Option<(usize, &str, Code<'_>)> {
    let declarator = declaration.only_declarator()?;
    let (name, value) = (declarator.field("name")?, declarator.field("value")?);
    let is_plain = name.variable()?.symbol().constant.is_none() && !value.is(ARRAY_INITIALIZER);
    is_plain.then(|| (declarator.field("dimensions").unwrap_or(name).end(), name.text(), value))
}
