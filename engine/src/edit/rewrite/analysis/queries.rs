//! Code that only computes a value. Unlike `effects`, this also takes the word of the JDK's interfaces and of methods
//! that are named like queries, and says when it has done so.

use crate::edit::rewrite::names::constant_case;
use crate::edit::rewrite::{
    BUILDER, Bounds, COLLECTION, Call, Code, LIST, Loop, MAP, STRING, is_among, is_sound_key, is_value_type,
};
use crate::source::facts::{SymbolKind, Trait, Type, TypeKind};
use crate::source::kinds::*;

/// How many calls deep the file's own methods are followed.
const CALL_DEPTH: usize = 2;

#[derive(Clone, Copy, Debug, Eq, Ord, PartialEq, PartialOrd)]
pub enum Failure {
    Never,
    /// It can fail only with a `NullPointerException`.
    OnNull,
    Possible,
}

#[derive(Clone, Copy)]
pub struct Query {
    pub failure: Failure,
    /// It reads state that other code may change.
    pub reads: bool,
    /// It looks into a collection that another thread may be changing, or that the project's own class may answer for.
    pub is_unsteady: bool,
    /// False when it rests on a contract or a name rather than on code that was seen.
    pub proved: bool,
}

const CONSTANT: Query = Query { failure: Failure::Never, reads: false, is_unsteady: false, proved: true };
const READER: Query = Query { reads: true, ..CONSTANT };
const TRUSTED: Query = Query { proved: false, ..READER };
const NULL_CHECKED: Query = Query { failure: Failure::OnNull, ..TRUSTED };
const FALLIBLE: Query = Query { failure: Failure::Possible, ..TRUSTED };

impl Query {
    fn and(self, other: Query) -> Query {
        Query {
            failure: self.failure.max(other.failure),
            reads: self.reads | other.reads,
            is_unsteady: self.is_unsteady | other.is_unsteady,
            proved: self.proved & other.proved,
        }
    }

    fn failing(self, failure: Failure, condition: bool) -> Query {
        if condition { Query { failure: self.failure.max(failure), ..self } } else { self }
    }
}

/// Whether two equal results can stand for each other, since neither can be changed.
pub fn is_immutable(ty: &Type) -> bool {
    is_value_type(ty) || is_sound_key(ty) || ty.is("java.math.BigDecimal") || ty.is("java.math.BigInteger")
}

impl<'a> Code<'a> {
    /// What this code does, unless it may change something that outlives it.
    pub fn query(self) -> Option<Query> {
        self.query_except(&[])
    }

    /// As [`Self::query`], unless its answer can depend on the moment at which it is asked.
    pub fn steady_query(self) -> Option<Query> {
        self.query().filter(|it| !it.is_unsteady)
    }

    /// As [`Self::query`], without the effects of the nodes in `excepted` themselves.
    pub fn query_except(self, excepted: &[Code]) -> Option<Query> {
        self.query_within(excepted, CALL_DEPTH)
    }

    /// This code, and the declarations of the methods of its file that it runs, directly or not.
    pub fn with_callees(self) -> Vec<Code<'a>> {
        let (mut all, mut next) = (vec![self], 0);
        while let Some(code) = all.get(next) {
            for callee in code.descendants().filter_map(|it| it.call()?.source()) {
                if !all.contains(&callee) {
                    all.push(callee);
                }
            }
            next += 1;
        }
        all
    }

    /// Every node of [`Self::with_callees`].
    pub fn reachable(self) -> impl Iterator<Item = Code<'a>> {
        self.with_callees().into_iter().flat_map(Code::descendants)
    }

    /// Whether evaluating this takes a loop, a copy or a regular expression, as far as can be seen.
    pub fn is_costly(self) -> bool {
        self.is_costly_within(CALL_DEPTH)
    }

    fn is_costly_within(self, depth: usize) -> bool {
        let is_costly = |call: Call| match call.source() {
            Some(declaration) => depth > 0 && declaration.is_costly_within(depth - 1),
            None if !call.is_jdk() => !call.is_accessor() && call.name() != "equals",
            None => {
                call.has(Trait::Costly)
                    || call.is_named("contains indexOf lastIndexOf") && (call.is_on(LIST) || call.is_on(STRING))
            }
        };
        self.descendants().any(|part| Loop::of(part).is_some() || part.call().is_some_and(is_costly))
    }

    fn query_within(self, excepted: &[Code], depth: usize) -> Option<Query> {
        let parts = self.descendants().filter(|it| !excepted.contains(it) && it.constant().is_none());
        parts.map(|part| part.own_query_within(self, depth)).try_fold(CONSTANT, |all, own| Some(all.and(own?)))
    }

    /// What this node alone does, as a part of `whole`.
    pub(super) fn own_query(self, whole: Code) -> Option<Query> {
        self.own_query_within(whole, CALL_DEPTH)
    }

    fn own_query_within(self, whole: Code, depth: usize) -> Option<Query> {
        let effects = self.own_effects(whole, 0);
        let seen = Some(Query { reads: effects.reads, ..CONSTANT }).filter(|_| !effects.writes);
        if let Some(call) = self.call() {
            let own = match seen {
                Some(seen) if !effects.throws => return Some(seen),
                Some(seen) => seen.failing(Failure::Possible, !call.is_total()),
                None if self.may_initialise_class() => return None,
                None => call.query(whole, depth)?,
            };

            let is_boxed = self.ty().is_some_and(|ty| ty.unboxed().is_some());
            let is_lookup = call.is(COLLECTION, "contains indexOf add");
            let checked = if is_lookup { 1 } else { usize::MAX };
            return Some(own.failing(Failure::OnNull, is_boxed || call.inputs().take(checked).any(may_be_null)));
        }
        match self.kind() {
            ENHANCED_FOR_STATEMENT if seen.is_none() => {
                let source = self.field("value").filter(|it| it.is_a(COLLECTION) && !it.is_thread_safe())?;
                let unboxes = self.field("type")?.ty().is_none_or(Type::is_primitive);
                let query = Query {
                    proved: source.is_ordinary_collection(),
                    is_unsteady: !source.keeps_contract_of("iterator"),
                    ..READER
                };
                Some(query.failing(Failure::OnNull, unboxes || may_be_null(source)))
            }
            ENHANCED_FOR_STATEMENT | IDENTIFIER | FIELD_ACCESS | PARENTHESIZED_EXPRESSION => {
                Some(seen?.failing(Failure::OnNull, effects.throws))
            }
            ARRAY_ACCESS => {
                let is_within = Bounds::at(self).has_index(self.field("array")?, self.field("index")?);
                let is_boxed = self.ty().is_none_or(|ty| ty.unboxed().is_some());
                Some(READER.failing(Failure::Possible, !is_within).failing(Failure::OnNull, is_boxed))
            }
            METHOD_REFERENCE => {
                let method = self.symbol().filter(|it| it.kind == SymbolKind::Method)?;
                let is_total = method.owner == STRING && method.has_trait(Trait::Total)
                    || is_among(&method.name, "intValue longValue doubleValue")
                    || !method.owner.starts_with("java.") && is_accessor_name(&method.name);
                is_total.then_some(NULL_CHECKED)
            }
            _ => Some(seen?.failing(Failure::Possible, effects.throws)),
        }
    }
}

fn may_be_null(code: Code) -> bool {
    let creates = |call: Call| call.is("java.util.Arrays", "asList") || call.method.owner == "java.util.regex.Pattern";
    !code.is_non_null() && !code.call().is_some_and(creates)
}

/// The first word of a method's name, unless another word hints at an effect or at a value that differs each time.
fn verb(name: &str) -> Option<String> {
    const VARYING: &str = "AND CREATE CURRENT ELAPSED MILLIS NANOS NEW NEXT NOW RANDOM TIME TIMESTAMP UNIQUE UUID";
    let words = constant_case(name);
    let varies = words.split('_').any(|word| is_among(word, VARYING));
    words.split('_').next().filter(|_| !varies).map(str::to_owned)
}

fn is_accessor_name(name: &str) -> bool {
    verb(name).is_some_and(|verb| is_among(&verb, "GET IS HAS SIZE LENGTH"))
}

impl<'a> Call<'a> {
    /// The declaration in this file, whether or not a subclass can override it.
    pub(super) fn source(&self) -> Option<Code<'a>> {
        let declaration = self.code.context.at(self.method.site.as_ref()?)?.of(METHOD_DECLARATION)?;
        declaration.field("body").map(|_| declaration)
    }

    fn is_accessor(&self) -> bool {
        let is_component = self.target().is_some_and(|it| it.is_a("java.lang.Record"))
            && self.code.ty().is_some_and(|ty| ty.kind != TypeKind::Void)
            && verb(self.name()).is_some();
        self.arguments.is_empty() && (is_accessor_name(self.name()) || is_component)
    }

    /// Whether a call on a value of the JDK fails on nothing but null.
    fn is_total(&self) -> bool {
        let Some(text) = self.target().filter(|_| self.is_on(STRING)) else { return self.has(Trait::Total) };
        match (self.name(), &self.arguments[..]) {
            ("charAt", &[index]) => Bounds::at(self.code).has_index(text, index),
            ("substring", &[from, ref to @ ..]) => Bounds::at(self.code).has_range(text, from, to.first().copied()),
            ("matches" | "split", [regex, ..]) => {
                regex.known_string().is_some_and(|it| text.facts().is_valid_pattern(it))
            }
            _ => self.has(Trait::Total),
        }
    }

    /// Whether this is `list.get(i)` or `text.charAt(i)` in a loop that counts `i` up to the size.
    pub fn is_counted_read(&self) -> bool {
        let (Some(target), Some(index)) = (self.target(), self.arguments.first()) else { return false };
        Loop::around(self.code).filter_map(Loop::counted).any(|counted| {
            let size = counted.until.call().filter(|it| it.is_named("size length"));
            index.local() == Some(counted.index)
                && counted.from.is_non_negative()
                && size.and_then(|it| it.target()).is_some_and(|it| it.is_same_as(target))
        })
    }

    fn query(&self, whole: Code, depth: usize) -> Option<Query> {
        if self.method.has("synchronized") || self.code.facts().thrown(self.code.node).any(Type::is_checked_exception) {
            None
        } else if let Some(declaration) = self.source() {
            let query = declaration.query_within(&[], depth.checked_sub(1)?)?;
            Some(Query { proved: query.proved && self.declaration().is_some(), ..query })
        } else if self.is_jdk() {
            self.on_own_container(whole).or_else(|| self.jdk_query())
        } else if self.is_accessor() || self.name() == "equals" {
            Some(TRUSTED)
        } else {
            const VERBS: &str = "CALCULATE COMPUTE CONTAINS COUNT FORMAT HAS IS MATCHES NORMALISE NORMALIZE TO";
            let is_query = is_among(&verb(self.name())?, VERBS) && self.code.ty().is_some_and(is_immutable);
            is_query.then_some(FALLIBLE)
        }
    }

    /// Filling a builder or collection that `whole` makes for itself changes nothing outside.
    fn on_own_container(&self, whole: Code) -> Option<Query> {
        let container = std::iter::successors(self.target(), |it| it.target_of(BUILDER, "append"));
        let container = container.last()?;
        let is_own = container.local().is_some_and(|it| it.is_declared_in(whole) && it.is_private());
        let is_builder = container.exact_class() == Some(BUILDER);
        let fills = self.is_named("append add") && self.arguments.len() == 1;
        let is_plain = self.arguments.iter().all(|it| it.ty().is_some_and(is_value_type));
        (is_own && fills && is_plain && (is_builder || container.is_ordinary_collection())).then_some(CONSTANT)
    }

    fn jdk_query(&self) -> Option<Query> {
        let (owner, name) = (self.method.owner.as_str(), self.name());
        let has_sound_arguments = self.arguments.iter().all(|it| it.ty().is_some_and(is_sound_key));
        let is_chained = self.target().is_none_or(|it| it.is(METHOD_INVOCATION));

        if self.is_on(COLLECTION) || self.is_on(MAP) || owner == "java.util.Map$Entry" {
            let target = self.target().filter(|it| self.has(Trait::CollectionQuery) && !it.is_thread_safe())?;
            // A map may be ordered by access, or fill itself.
            let may_change = self.is_on(MAP) && is_among(name, "get getOrDefault");
            if may_change && target.may_be_shared() && target.has_plain_lookups().is_none() {
                return None;
            }
            let proved = target.is_ordinary_collection() && has_sound_arguments;
            let is_unsteady = self.looks_into_shared() || !target.keeps_contract_of(name);
            let query = Query { proved, is_unsteady, ..READER };
            return Some(query.failing(Failure::Possible, self.is(LIST, "get") && !self.is_counted_read()));
        }
        Some(match (owner.strip_prefix("java.")?, name) {
            ("lang.StringBuilder", "<init>") | ("util.ArrayList" | "util.HashSet", "<init>")
                if self.arguments.is_empty() =>
            {
                CONSTANT
            }
            ("lang.Enum", "name" | "ordinal" | "equals") | ("lang.String", "equals") => CONSTANT,
            ("util.Objects", "equals") if has_sound_arguments => CONSTANT,
            ("util.Objects" | "lang.Object", "equals") | ("lang.CharSequence", "length") => TRUSTED,
            ("lang.CharSequence", "charAt") => TRUSTED.failing(Failure::Possible, !self.is_counted_read()),
            ("lang.String", "join") => {
                // A list that was handed in may be changed by another thread, or by the loop under another name.
                let is_unsteady = self.arguments.iter().any(|it| it.is_a("java.lang.Iterable") && it.may_be_shared());
                Query { is_unsteady, ..NULL_CHECKED }
            }
            ("lang.String", "format") if has_sound_arguments => READER.failing(Failure::Possible, true),
            ("util.Arrays", "asList") => READER,
            ("util.Arrays", "stream") if self.arguments.len() == 1 => READER,
            ("util.regex.Pattern", "matcher") if has_sound_arguments => CONSTANT,
            ("util.regex.Matcher", "matches" | "find" | "lookingAt")
                if self.arguments.is_empty()
                    && self.target()?.call_of("java.util.regex.Pattern", "matcher").is_some() =>
            {
                CONSTANT
            }
            ("util.Collections", "max" | "min" | "frequency") if !self.arguments[0].is_thread_safe() => FALLIBLE,
            ("math.BigDecimal" | "math.BigInteger", _)
                if !name.contains("Prime") && !self.takes("java.util.Random") =>
            {
                Query { reads: false, ..FALLIBLE }
            }
            (class, _) if is_chained && (class.starts_with("util.stream.") || class.starts_with("util.Optional")) => {
                let takes_named_function =
                    self.arguments.iter().any(|it| it.variable().is_some() && !it.ty().is_some_and(is_immutable));
                match name {
                    _ if takes_named_function => return None,
                    "get" | "getAsInt" | "getAsLong" | "getAsDouble" | "sorted" => FALLIBLE,
                    _ => self.has(Trait::StreamQuery).then_some(NULL_CHECKED)?,
                }
            }
            _ => return None,
        })
    }
}
