//! Edits that call what the rest of the file calls, or choose another overload.

use itertools::Itertools;

use super::place::Editor;
use super::scope::Value;
use crate::semantics::precedence::PRIMARY;
use crate::source::facts::{Symbol, SymbolKind, Type, TypeKind};
use crate::source::kinds::*;
use crate::source::syntax::{Syntax, children};

const MOST_CALLS: usize = 5;
const LOCALE: &str = "java.util.Locale";
const COPIES: [(&str, &str); 3] = [
    ("java.util.List", "java.util.ArrayList"),
    ("java.util.Set", "java.util.LinkedHashSet"),
    ("java.util.Map", "java.util.LinkedHashMap"),
];

impl<'s> Editor<'_, 's> {
    /// Passes a value through a method that gives its own type, as one that trims, escapes or copies it does.
    pub fn wrap_in_calls(&mut self) {
        for value in self.values.clone().into_iter().filter(|it| it.is_read() && !it.is_literal() && !it.is(THIS)) {
            let mut methods = self.getters(value.ty, |result| result.erased == value.ty.erased);
            if value.ty.is("java.lang.String") {
                methods.extend(["trim()".to_owned(), format!("toLowerCase({}.ROOT)", self.spell(LOCALE))]);
            }
            if value.is_stored() || value.parent_is(ARGUMENT_LIST) {
                methods.extend((value.ty.kind == TypeKind::Array).then(|| "clone()".to_owned()));
                for (_, copy) in COPIES.iter().filter(|(kind, _)| value.ty.is_a(kind)) {
                    let text = format!("new {}<>({})", self.spell(copy), value.text);
                    self.replace("WrapInCall", value.node, &text, PRIMARY);
                }
            }
            for method in methods {
                self.replace(
                    "WrapInCall",
                    value.node,
                    &format!("{}.{method}", self.operand(value.node, PRIMARY)),
                    PRIMARY,
                );
            }
            for function in self.functions(value.ty, |result| result.erased == value.ty.erased) {
                self.replace("WrapInCall", value.node, &format!("{function}({})", value.text), PRIMARY);
            }
        }
    }

    /// Adds a first or a last argument, or drops the last, where an overload takes the rest.
    pub fn change_overloads(&mut self) {
        for call in
            self.values.clone().into_iter().filter(|it| it.is_any(&[METHOD_INVOCATION, OBJECT_CREATION_EXPRESSION]))
        {
            let Some((list, callee)) = call.field("arguments").zip(self.facts.symbol(call.node)) else { continue };
            let (arguments, end) = (children(list), list.end_byte() - 1);
            for overload in self.facts.members.declared(&callee.owner, &callee.name).unwrap_or_default() {
                if let Some([extra]) = overload.parameters.strip_prefix(&callee.parameters[..]) {
                    let comma = if arguments.is_empty() { "" } else { ", " };
                    for argument in self.arguments_for(extra, end) {
                        self.splice("AddArgument", end..end, format!("{comma}{argument}"));
                    }
                } else if let Some([extra]) = overload.parameters.strip_suffix(&callee.parameters[..]) {
                    let start = list.start_byte() + 1;
                    for argument in self.arguments_for(extra, end) {
                        self.splice("AddArgument", start..start, format!("{argument}, "));
                    }
                } else if let Some([_]) = callee.parameters.strip_prefix(&overload.parameters[..]) {
                    let kept = arguments.iter().rev().nth(1).map_or(list.start_byte() + 1, |it| it.end_byte());
                    self.splice("DropArgument", kept..end, "");
                }
            }
        }
    }

    fn arguments_for(&self, parameter: &str, offset: usize) -> Vec<String> {
        let constants = match parameter {
            "boolean" => vec!["true".into(), "false".into()],
            "int" | "long" => vec!["0".into(), "1".into(), "-1".into()],
            LOCALE => vec![format!("{}.ROOT", self.spell(LOCALE))],
            "java.nio.charset.Charset" => vec![format!("{}.UTF_8", self.spell("java.nio.charset.StandardCharsets"))],
            _ => Vec::new(),
        };
        let variables = self.variables(offset, |ty| ty.is_a(parameter)).into_iter().take(MOST_CALLS);
        variables.map(|it| it.name.clone()).chain(constants).collect()
    }

    /// The calls with which the file asks a yes or no of a value of this type, each with `#` for the value.
    pub fn questions_for(&self, ty: &Type) -> Vec<String> {
        let getters = self.getters(ty, Type::is_boolean).into_iter().map(|getter| format!("#.{getter}"));
        getters
            .chain(self.functions(ty, Type::is_boolean).into_iter().map(|function| format!("{function}(#)")))
            .collect()
    }

    /// The nearest calls without arguments that the file makes on values of a type.
    fn getters(&self, ty: &Type, gives: impl Fn(&Type) -> bool) -> Vec<String> {
        let fits = |it: &Symbol| it.parameters.is_empty() && !it.is_static() && ty.is_a(&it.owner);
        let calls = self.calls(fits, gives).into_iter().map(|(_, method)| format!("{}()", method.name));
        calls.unique().take(MOST_CALLS).collect()
    }

    /// The nearest methods that the file calls with one value of a type, and on no object but its own.
    fn functions(&self, ty: &Type, gives: impl Fn(&Type) -> bool) -> Vec<&'s str> {
        let calls = self.calls(|it| matches!(&it.parameters[..], [only] if ty.is(only)), gives).into_iter();
        let calls = calls.filter(|(call, method)| method.is_static() || call.field("object").is_none());
        let heads = calls.filter_map(|(call, _)| Some(call.start_byte()..call.field("name")?.end_byte()));
        heads.map(|range| &self.file.text()[range]).unique().take(MOST_CALLS).collect()
    }

    fn calls(&self, fits: impl Fn(&Symbol) -> bool, gives: impl Fn(&Type) -> bool) -> Vec<(Value<'s>, &'s Symbol)> {
        let calls = self.typed_edits.values_of_file().iter().filter(|it| it.is(METHOD_INVOCATION) && gives(it.ty));
        let calls = calls.filter_map(|&call| Some((call, self.facts.symbol(call.node)?)));
        let calls = calls.filter(|(_, method)| method.kind == SymbolKind::Method && fits(method));
        calls.sorted_by_key(|(call, _)| call.start_byte().abs_diff(self.statement.start_byte())).collect()
    }
}
