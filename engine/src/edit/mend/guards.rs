//! Edits that keep a statement from the values on which it would throw.

use itertools::Itertools;
use tree_sitter::Node;

use super::place::{Editor, MOST_OF_A_TYPE, precedence_of};
use super::scope::Value;
use crate::semantics::precedence::{self, PRIMARY, UNARY};
use crate::source::facts::TypeKind;
use crate::source::kinds::*;
use crate::source::syntax::{Syntax, children};

const NULL_GUARD: &str = "NullGuard";
const BOUNDS_GUARD: &str = "BoundsGuard";
const CAST_GUARD: &str = "CastGuard";
pub const GUARDS: [&str; 3] = [NULL_GUARD, BOUNDS_GUARD, CAST_GUARD];
/// The names of the exceptions that come from an index or from an empty collection end in one of these.
const OUT_OF_BOUNDS: &[&str] = &["OutOfBoundsException", "NoSuchElementException", "EmptyStackException"];

impl<'s> Editor<'_, 's> {
    /// Indexes and casts are guarded only where a test has failed for one.
    pub fn add_guards(&mut self) {
        for nullable in self.dereferenced() {
            self.guard(NULL_GUARD, nullable.node, ["==", "!="].map(|it| format!("{} {it} null", nullable.text)));
        }
        for value in self.values.clone() {
            if self.has_thrown(OUT_OF_BOUNDS) {
                self.guard_bounds(value);
            }
            if let Some((ty, operand)) = value.field("type").zip(value.field("value"))
                && self.has_thrown(&["ClassCastException"])
            {
                let test = format!("{} instanceof {}", self.operand(operand, UNARY), self.file.text_of(ty));
                self.guard(CAST_GUARD, value.node, [format!("!({test})"), test]);
            }
        }
    }

    fn guard_bounds(&mut self, access: Value) {
        let Some(whole) = access.field("array").or(access.field("object")) else { return };
        let Some(length) = self.facts.type_of(whole).and_then(|ty| ty.length()) else { return };
        let length = format!("{}{length}", self.operand(whole, PRIMARY));
        self.guard(BOUNDS_GUARD, access.node, ["==", ">"].map(|it| format!("{length} {it} 0")));
        let mut indexes = access.field("arguments").map(children).unwrap_or_default();
        indexes.extend(access.field("index"));
        indexes.retain(|&it| self.facts.type_of(it).is_some_and(|ty| ty.is_whole()));
        for index in indexes {
            let index = self.operand(index, precedence::of_operator("<<"));
            for (operators, bound) in [([">=", "<"], &*length), ([">", "<="], &length), (["<", ">="], "0")] {
                self.guard(BOUNDS_GUARD, access.node, operators.map(|it| format!("{index} {it} {bound}")));
            }
        }
    }

    /// Takes a test that holds where `code` would throw, and its opposite.
    fn guard(&mut self, kind: &'static str, code: Node, [is_unsafe, is_safe]: [String; 2]) {
        for condition in self.conditions().into_iter().filter(|it| it.byte_range().contains(&code.start_byte())) {
            self.join(kind, condition.node, &is_unsafe, "||");
            self.join(kind, condition.node, &is_safe, "&&");
        }
        self.put_under(kind, &is_safe);
        self.exit_if(kind, &is_unsafe);
    }

    fn has_thrown(&self, endings: &[&str]) -> bool {
        let thrown = self.typed_edits.hints.iter().flat_map(|hint| &hint.thrown);
        thrown.cartesian_product(endings).any(|(thrown, ending)| thrown.ends_with(ending))
    }

    /// The expressions whose being null would throw here.
    fn dereferenced(&self) -> Vec<Value<'s>> {
        let may_be_null = |it: &&Value| {
            let is_fresh = it.is_literal() || it.is_any(&[THIS, OBJECT_CREATION_EXPRESSION]);
            it.ty.is_reference() && it.ty.kind != TypeKind::Null && !is_fresh && precedence_of(it.node) == PRIMARY
        };
        let is_used = |it: &&Value| {
            it.is_field("object")
                || it.is_field("array")
                || it.parent_is(ENHANCED_FOR_STATEMENT)
                || it.parent_is(ARGUMENT_LIST) && it.is_variable()
                || it.ty.unboxed().is_some() && it.is_read()
        };
        let used = self.values.iter().filter(may_be_null).filter(is_used);
        used.unique_by(|it| it.text).take(MOST_OF_A_TYPE).copied().collect()
    }
}
