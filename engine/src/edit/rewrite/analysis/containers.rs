//! Which collection, builder or array a variable holds, and who else can reach it.

use crate::edit::rewrite::{Call, Code, Loop, STRING, Variable, is_value_type};
use crate::source::facts::{SymbolKind, Trait, Type};
use crate::source::kinds::*;

pub const BUILDER: &str = "java.lang.StringBuilder";
pub const COLLECTION: &str = "java.util.Collection";
pub const LIST: &str = "java.util.List";
pub const SET: &str = "java.util.Set";
pub const MAP: &str = "java.util.Map";
pub const ARRAY_LIST: &str = "java.util.ArrayList";
pub const HASH_SET: &str = "java.util.HashSet";

/// How many methods deep a collection is followed as an argument.
const CALL_DEPTH: usize = 2;

/// Whether `name` is one of the words of `names`.
pub fn is_among(name: &str, names: &str) -> bool {
    names.split(' ').any(|it| it == name)
}

/// Whether values never change, and `equals` and `hashCode` agree and run none of the project's code.
pub fn is_sound_key(ty: &Type) -> bool {
    let is_date = ty.erased.starts_with("java.time.") && ty.is_final;
    (is_value_type(ty) || ty.is_enum || is_date || ty.is("java.util.UUID")) && !ty.is("java.util.regex.Pattern")
}

impl<'a> Code<'a> {
    /// The JDK class that this `new` makes an instance of.
    pub fn created_class(self) -> Option<&'a str> {
        let creation = self.bare().of(OBJECT_CREATION_EXPRESSION)?;

        Some(creation.ty()?.erased.as_str())
            .filter(|class| class.starts_with("java.") && creation.child_of_kind(CLASS_BODY).is_none())
    }

    /// The `new` expressions, all of one JDK class, that this value can come from.
    pub fn creations(self) -> Option<Vec<Code<'a>>> {
        // Each read of a volatile field may give another object.
        let values = self.variable().map_or(Some(vec![self]), |it| it.values().filter(|_| !it.has("volatile")))?;
        let values: Vec<_> = values.into_iter().map(Code::bare).collect();
        let class = values.first()?.created_class()?;
        values.iter().all(|it| it.created_class() == Some(class)).then_some(values)
    }

    pub fn exact_class(self) -> Option<&'a str> {
        self.creations()?[0].created_class()
    }

    /// A type argument of a collection or map type of the JDK.
    pub fn type_argument(self, position: usize) -> Option<&'a Type> {
        let ty = self.ty().filter(|it| it.erased.starts_with("java.util."))?;
        Some(&self.facts()[*ty.arguments.get(position)?])
    }

    /// The first receiver in the chain of calls that ends here, or this code if it has none.
    pub fn chain_start(self) -> Code<'a> {
        std::iter::successors(Some(self), |it| it.call()?.target()).last().unwrap_or(self)
    }

    /// The call on this code, the call on its result, and so on.
    pub fn later_calls(self) -> impl Iterator<Item = Call<'a>> {
        std::iter::successors(self.receiver_of(), |call| call.code.receiver_of())
    }

    /// The last call of the chain that starts here, or this code if nothing is called on it.
    pub fn chain_end(self) -> Code<'a> {
        self.later_calls().last().map_or(self, |call| call.code)
    }

    /// Whether this array or collection is only indexed, measured or looped over here.
    pub fn is_read_in_place(self) -> bool {
        self.parent().is_some_and(|parent| match parent.kind() {
            ARRAY_ACCESS | FIELD_ACCESS => parent.written_by().is_none(),
            kind => kind == ENHANCED_FOR_STATEMENT,
        })
    }

    /// Whether the JDK reads this collection, builder or array here, and keeps no hold of it.
    pub fn is_consumed(self) -> bool {
        let Some(parent) = self.wrapped().parent() else { return false };
        let is_copied = self.argument_of().is_some_and(|(call, at)| {
            let is_builder = call.is_on(BUILDER) || call.is_on("java.lang.StringBuffer");
            let copies = call.has(Trait::ConsumesArgument)
                || call.name() == "append" && is_builder
                || call.name() == "<init>" && [COLLECTION, MAP, STRING].iter().any(|it| call.code.is_a(it));
            let parameter = call.method.parameters.get(at).map_or("", String::as_str);
            let is_element = parameter == "java.lang.Object" && call.name() != "append";
            copies && call.is_jdk() && !is_element && !call.method.is_static() || call.is(STRING, "join")
        });
        is_copied || matches!(parent.kind(), ENHANCED_FOR_STATEMENT | BINARY_EXPRESSION)
    }

    /// Whether this mention of a collection, builder or array gives no other code a hold of it.
    fn keeps_private(self) -> bool {
        let mut inner = self;
        while let Some(call) = inner.receiver_of() {
            match call.name() {
                "keySet" | "values" | "entrySet" => return call.code.is_consumed(),
                "stream" => return call.code.chain_end().ends_stream(),
                _ if call.has(Trait::Chains) => inner = call.code,
                _ => return call.has(Trait::HidesReceiver),
            }
        }
        let is_part = |parent: Code| parent.field("array") == Some(inner) || parent.field("object") == Some(inner);
        inner.is_statement()
            || inner.is_consumed()
            || inner.written_by().is_some_and(Code::is_statement)
            || inner.parent().is_some_and(is_part)
    }

    /// Whether this call runs a stream to its end.
    pub fn ends_stream(self) -> bool {
        let is_lazy = |ty: &Type| ty.is_a("java.util.stream.BaseStream") || ty.erased.ends_with("terator");
        self.is(METHOD_INVOCATION) && self.ty().is_some_and(|ty| !is_lazy(ty))
    }
}

impl<'a> Variable<'a> {
    /// Everything that is assigned to a local, or to a field that only this file can assign.
    pub fn values(self) -> Option<Vec<Code<'a>>> {
        let symbol = self.symbol();
        let is_closed = symbol.kind == SymbolKind::Local || symbol.has("private") || symbol.has("final");
        let first = self.declarator().filter(|_| is_closed && !self.may_be_injected())?.field("value");
        let later = self.writes().into_iter().map(|write| write.field("right"));
        first.map(Some).into_iter().chain(later).collect()
    }

    /// Every call on the object in a local or private field, if it is made here and only this file ever reaches it.
    pub fn operations(self) -> Option<Vec<Call<'a>>> {
        let is_fresh = self.values()?.iter().all(|it| it.created_class().is_some());
        let is_hidden = self.is_local() || self.has("private");
        self.operations_within(CALL_DEPTH).filter(|_| is_fresh && is_hidden)
    }

    fn operations_within(self, depth: usize) -> Option<Vec<Call<'a>>> {
        let mut calls = Vec::new();
        for mention in self.uses() {
            let is_returned =
                self.symbol().kind == SymbolKind::Local && !self.is_captured() && mention.has_parent(RETURN_STATEMENT);
            if mention.keeps_private() || is_returned {
                calls.extend(mention.receiver_of());
            } else {
                let (call, position) = mention.argument_of().filter(|(call, _)| depth > 0 && !call.method.varargs)?;
                calls.extend(call.parameter(position)?.operations_within(depth - 1)?);
            }
        }
        Some(calls)
    }

    /// Whether this local holds a new object that no other name or method ever reaches.
    pub fn is_private(self) -> bool {
        self.is_private_before(usize::MAX)
    }

    /// As [`Self::is_private`], until `region` has run for the last time.
    pub fn is_private_during(self, region: Code) -> bool {
        let outermost = Loop::around(region).filter(|it| !self.is_declared_in(it.code)).last();
        self.is_private_before(outermost.map_or(region, |it| it.code).end())
    }

    fn is_private_before(self, end: usize) -> bool {
        let is_new = |it: &Code| it.created_class().is_some() || it.is(ARRAY_CREATION_EXPRESSION);
        self.is_local()
            && self.values().is_some_and(|values| values.iter().all(is_new))
            && !self.is_captured()
            && self.uses().into_iter().filter(|it| it.start() < end).all(Code::keeps_private)
    }

    /// Whether this variable only ever holds one collection, which is made without elements.
    pub fn starts_empty(self) -> bool {
        let creation = self.fixed_value().filter(|it| it.created_class().is_some()).and_then(Code::call);
        creation.is_some_and(|it| it.method.parameters.iter().all(|it| it == "int"))
    }

    pub fn is_declared_in(self, region: Code) -> bool {
        self.symbol().site.as_ref().is_some_and(|site| region.range().contains(&site.start))
    }

    /// Whether a map certainly holds no null value.
    pub fn holds_no_null(self) -> bool {
        let is_empty = |creation: &Code| {
            creation.call().is_some_and(|it| it.method.parameters.iter().all(|ty| !ty.ends_with("Map")))
        };
        let stores_no_null = |call: &Call| match call.name() {
            "put" | "putIfAbsent" => call.arguments.last().is_some_and(|it| it.is_non_null()),
            "entrySet" => !call.code.context.file.text().contains("setValue"),
            name => name != "putAll" && name != "replace",
        };
        self.values().is_some_and(|values| values.iter().all(is_empty))
            && self.operations().is_some_and(|calls| calls.iter().all(stores_no_null))
    }
}
