//! The class that a collection has at run time. One that is handed in may be unmodifiable, sorted, concurrent, ordered
//! by access, keyed by identity, or the project's own.

use crate::edit::rewrite::{ARRAY_LIST, COLLECTION, Code, Draft, LIST, Loop, Variable, is_among, is_sound_key};
use crate::source::kinds::*;

impl<'a> Code<'a> {
    /// Whether this is certainly a collection or map of the JDK that takes null, compares with `equals`, and is not
    /// changed by being read.
    pub fn is_ordinary_collection(self) -> bool {
        let is_ordinary = |creation: &Code| {
            let class = creation.created_class().and_then(|it| it.strip_prefix("java.util.")).unwrap_or_default();
            // The third argument of a `LinkedHashMap` orders it by access.
            is_among(class, "ArrayList LinkedList HashSet LinkedHashSet HashMap LinkedHashMap")
                && creation.call().is_some_and(|it| it.arguments.len() < 3)
        };
        let value = self.variable().and_then(Variable::fixed_value).unwrap_or(self);
        value.call_of("java.util.Arrays", "asList").is_some()
            || self.creations().is_some_and(|all| all.iter().all(is_ordinary))
    }

    /// Whether the class is the JDK's, or at least none of the project that defines one of `methods`. In all of the
    /// JDK's classes `size` agrees with `isEmpty`, `indexOf` with `contains`, and `iterator` with `toArray`.
    pub fn keeps_contract_of(self, methods: &str) -> bool {
        let is_general = |name: &str| name.starts_with("java.util.") && !self.is_overridden_in(name, methods);
        self.exact_class().is_some()
            || self.is_ordinary_collection()
            || !self.is(SUPER) && self.ty().is_some_and(|ty| is_general(&ty.erased))
    }

    fn is_overridden_in(self, class: &str, methods: &str) -> bool {
        let defined = self.facts().overridden.get(class);
        defined.is_some_and(|defined| methods.split(' ').any(|it| defined.contains(it)))
    }

    /// Whether a map's `get` only reads, and agrees with its keys and entries. That is proved for an ordinary map, and
    /// rests on the comparator for a sorted one.
    pub fn has_plain_lookups(self) -> Option<bool> {
        if self.is_ordinary_collection() {
            return Some(true);
        }
        let class = self.exact_class().or_else(|| Some(&self.ty()?.erased))?.strip_prefix("java.util.")?;
        let is_sorted = is_among(class, "EnumMap NavigableMap SortedMap TreeMap");
        (is_sorted && !self.is_thread_safe() && self.keeps_contract_of("containsKey entrySet get keySet"))
            .then_some(false)
    }

    /// The end of a condition under which a hash set can answer for this list, which is written `name`. Other lists
    /// than an `ArrayList` may refuse to look for null, or change while they are copied.
    pub fn hashing_condition(self, draft: &mut Draft, name: &str) -> Option<String> {
        if self.is_ordinary_collection() {
            return Some(String::new());
        }
        let is_general = self.exact_class().is_none() && (self.has_type(LIST) || self.has_type(ARRAY_LIST));
        (is_general && !self.is_thread_safe() && !self.is_overridden_in(ARRAY_LIST, "contains indexOf iterator size"))
            .then(|| format!(" && {name} instanceof {}", draft.import(ARRAY_LIST)))
    }

    /// Whether this node is a loop over a collection, or a query of one, that runs none of the project's code.
    pub fn only_reads_collection(self) -> bool {
        let is_plain = |it: Code, methods| it.is_a(COLLECTION) && it.keeps_contract_of(methods);
        match self.call() {
            Some(call) => {
                call.target().is_some_and(|it| is_plain(it, call.name()))
                    && call.arguments.iter().all(|it| it.ty().is_some_and(is_sound_key))
            }
            None => Loop::of(self).and_then(Loop::each).is_some_and(|(_, source)| is_plain(source, "iterator")),
        }
    }
}
