//! Encapsulates a field.

use heck::ToUpperCamelCase;

use super::places::{fresh, is_value};
use super::{Code, Draft, Rewrite, Rule, form, style};
use crate::source::kinds::*;

pub const ENCAPSULATE: Rule =
    form("accessors", "The private field is read and assigned through private methods.", encapsulate);

fn encapsulate(declaration: Code) -> Option<Rewrite> {
    let declarator = declaration.of(FIELD_DECLARATION)?.only_declarator()?;
    let field = declarator.field("name")?.variable()?;
    if !field.symbol().has("private") || field.symbol().constant.is_some() || declarator.has("dimensions") {
        return None;
    }
    let (name, ty) = (field.name(), declaration.field("type")?.text());
    // Neither `get` nor `set`: a serialiser would take those for a property's.
    let [reader, writer] =
        ["read", "write"].map(|verb| fresh(declaration, &format!("{verb}{}Field", name.to_upper_camel_case())));
    let mut draft = Draft::new(&ENCAPSULATE, declaration);
    let (mut is_read, mut is_written) = (false, false);
    for mention in field.uses() {
        let own_name = mention.field("field").unwrap_or(mention);
        if is_value(mention) {
            draft.replace(own_name, format!("{reader}()"));
            is_read = true;
        } else if let Some(value) = assigned(mention).filter(|_| !field.symbol().has("final")) {
            draft.replace_range(own_name.start()..value.start(), format!("{writer}("));
            draft.replace_range(value.end()..value.end(), ")");
            is_written = true;
        }
    }
    let modifiers = if field.symbol().is_static() { "private static" } else { "private" };
    let parameter = fresh(declaration, "newValue");
    let mut methods = String::new();
    if is_read {
        methods += &format!("\n\n{modifiers} {ty} {reader}() {{\n\treturn {name};\n}}");
    }
    if is_written {
        methods += &format!("\n\n{modifiers} void {writer}({ty} {parameter}) {{\n\t{name} = {parameter};\n}}");
    }
    let end = style::end_with_comment(declaration.context.file, declaration.node);
    draft.replace_range(end..end, &methods);
    draft.finish().filter(|_| !methods.is_empty())
}

/// The value in the statement `target = value;`, unless only an assignment would narrow it.
fn assigned(target: Code<'_>) -> Option<Code<'_>> {
    let (left, "=", value) = target.parent().filter(|it| it.is_statement())?.sides()? else { return None };
    let ty = target.ty()?;
    let is_narrow = ["byte", "short", "char"].contains(&ty.unboxed().unwrap_or(&ty.erased));
    (left == target && (!is_narrow || value.has_type(&ty.erased))).then_some(value)
}
