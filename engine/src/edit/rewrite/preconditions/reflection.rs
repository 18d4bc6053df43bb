//! What reflection can see of private members and anonymous classes.

use crate::edit::rewrite::home::{is_class, members_of};
use crate::edit::rewrite::{Call, Code, Variable, is_among, names};
use crate::source::facts::{Lookup, SymbolKind, Trait};
use crate::source::kinds::*;

/// What the JDK and standard frameworks find by name.
const HOOKS: &str = "afterMarshal afterUnmarshal beforeMarshal beforeUnmarshal initialize readObject readObjectNoData \
    readResolve serialPersistentFields serialVersionUID writeObject writeReplace";
/// How the names start that libraries build for properties, events and visitors.
const PREFIXES: &str = "DO GET HANDLE IS ON SET VISIT";
/// Annotations that only compilers and checkers read.
const INERT: &[&str] = &[
    "CheckForNull",
    "Deprecated",
    "FunctionalInterface",
    "NonNull",
    "Nonnull",
    "NotNull",
    "Nullable",
    "Override",
    "SafeVarargs",
    "SuppressWarnings",
];

impl<'a> Code<'a> {
    /// Whether its own modifiers hold an annotation that is not one of `harmless`.
    pub fn is_annotated(self, harmless: &[&str]) -> bool {
        let modifiers = self.child_of_kind(MODIFIERS).into_iter().flat_map(Code::children);
        modifiers.filter_map(|it| it.field("name")).any(|name| !harmless.contains(&name.text()))
    }

    /// Whether the project lists this class's methods or fields, or builds their names, and so may meet a new one.
    pub fn has_members_listed(self, kind: SymbolKind) -> bool {
        self.lookups(kind).any(|it| it.name.is_none())
    }

    /// Whether something that never names this private member may still reach it: reflection in the project, a
    /// framework, an annotation processor or native code.
    pub fn may_be_reached(self, name: &str) -> bool {
        let Some(class) = self.ancestors().find(|&it| is_class(it) || it.is(OBJECT_CREATION_EXPRESSION)) else {
            return true;
        };
        let kind = if self.is(METHOD_DECLARATION) { SymbolKind::Method } else { SymbolKind::Field };
        let is_managed = || {
            self.facts().class_at(self.start()).is_none_or(|it| it.extends_library)
                || members_of(class).into_iter().any(|it| it.is_annotated(INERT))
                || names::constant_case(name).split_once('_').is_some_and(|(verb, _)| is_among(verb, PREFIXES))
        };
        is_among(name, HOOKS)
            || self.is_annotated(&[])
            || self.ancestors().any(|it| is_class(it) && it.is_annotated(&["Deprecated"]))
            || names::words(self.context.file.text()).any(|word| word == "native")
            || class.lookups(kind).any(|it| it.name.as_ref().is_none_or(|it| it == name))
            || kind == SymbolKind::Method && self.facts().elsewhere.uses_libraries && is_managed()
    }

    fn lookups(self, kind: SymbolKind) -> impl Iterator<Item = &'a Lookup> {
        let class = self.class().map(|it| &self.facts()[it.ty]);
        self.facts().elsewhere.lookups.iter().filter(move |it| {
            it.is_method == (kind == SymbolKind::Method)
                && class.zip(it.owner.as_ref()).is_none_or(|(class, owner)| class.is_a(owner))
        })
    }

    /// Whether this function is only ever called, so that no code can see its class or its identity.
    pub fn is_only_called(self) -> bool {
        let only_calls = |(call, position): (Call, usize)| {
            call.has(Trait::OnlyCallsFunction)
                && call.method.parameters.get(position).is_some_and(|it| !it.starts_with("java.lang.Object"))
        };
        let is_called = |it: Code| {
            it.receiver_of().is_some_and(|call| call.method.has("abstract") && call.name() != "equals")
                || it.argument_of().is_some_and(only_calls)
        };
        let local = self.parent_of(VARIABLE_DECLARATOR).and_then(Code::declared_local);
        local.map_or(vec![self], Variable::uses).into_iter().all(is_called)
    }

    /// Whether the class of an object that leaves this code may be asked for its name or its generic supertypes.
    pub fn may_meet_inspection(self) -> bool {
        self.facts().elsewhere.inspects_classes || self.facts().elsewhere.uses_libraries
    }
}

impl Variable<'_> {
    /// Whether a framework or generated code may assign this field.
    pub fn may_be_injected(self) -> bool {
        let is_marked = |it: Code| (is_class(it) || it.is(FIELD_DECLARATION)) && it.is_annotated(INERT);
        self.symbol().kind == SymbolKind::Field
            && !self.has("final")
            && self.declarator().is_some_and(|it| it.ancestors().any(is_marked))
    }
}
