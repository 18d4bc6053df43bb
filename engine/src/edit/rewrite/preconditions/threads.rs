//! What other threads can notice.
//!
//! A program that shares an `ArrayList` holds a lock while it uses it, so only locks and volatile fields matter there.
//! A collection of any other class may lock for itself, and then the number, order and atomicity of calls matter.

use std::iter::successors;

use crate::edit::rewrite::{COLLECTION, Call, Code, MAP, STRING, Variable, is_among};
use crate::source::facts::Trait;

/// How many views and variables are followed to a collection or a stream's source.
const DEPTH: usize = 6;

impl<'a> Code<'a> {
    /// Whether another thread may change this collection between two calls, in a program without a data race.
    pub fn may_be_shared(self) -> bool {
        let is_lone = |it: Code| {
            let class = it.exact_class().and_then(|it| it.strip_prefix("java.util.")).unwrap_or_default();
            let is_frozen = |call: Call| call.is_from("java.util.") && call.is_named("of copyOf");
            it.is_ordinary_collection()
                || is_among(class, "ArrayDeque EnumMap IdentityHashMap PriorityQueue TreeMap TreeSet")
                || it.call().is_some_and(is_frozen)
        };
        !successors(Some(self), |it| it.backing()).take(DEPTH).any(is_lone)
    }

    /// Whether this collection is seen to be made for several threads.
    pub fn is_thread_safe(self) -> bool {
        let is_safe = |it: Code| {
            it.call().is_some_and(|call| call.name().starts_with("synchronized"))
                || it.ty().is_some_and(|ty| {
                    ty.erased.contains(".concurrent.") || ty.is_a("java.util.Vector") || ty.is_a("java.util.Hashtable")
                })
        };
        successors(Some(self), |it| it.backing()).take(DEPTH).any(|it| {
            is_safe(it) || it.variable().and_then(Variable::values).unwrap_or_default().into_iter().any(is_safe)
        })
    }

    /// What a view shows, or the one value that a variable is given.
    fn backing(self) -> Option<Code<'a>> {
        match self.call() {
            Some(view) if view.is(MAP, "entrySet keySet values") => view.target(),
            Some(view) if view.is_on("java.util.Collections") && view.name().starts_with("unmodifiable") => {
                view.arguments.first().copied()
            }
            Some(_) => None,
            None => self.variable()?.values().filter(|it| it.len() == 1)?.pop(),
        }
    }

    /// The call that runs this lambda or method reference for each element, and is done with it when it returns.
    pub fn pipeline(self) -> Option<Call<'a>> {
        let (mut call, _) = self.argument_of()?;
        while call.is_on("java.util.stream.Collectors") {
            (call, _) = call.code.argument_of()?;
        }
        let is_run = if call.is_from("java.util.stream.") {
            call.code.chain_end().ends_stream()
        } else {
            call.is_jdk() && call.is_named("forEach removeIf")
        };
        is_run.then_some(call)
    }

    /// Whether the calling thread alone runs this lambda, so that its runs can share something that changes.
    pub fn runs_on_one_thread(self) -> bool {
        let Some(call) = self.pipeline() else { return false };
        if !call.is_from("java.util.stream.") {
            // A `ConcurrentHashMap` takes a threshold for going parallel.
            return call.arguments.len() == 1 && call.target().is_some_and(|it| it.keeps_contract_of("forEach"));
        }
        // One `parallel()` anywhere holds for the whole stream, and changes it in place.
        let earlier = |stage: &Code<'a>| match stage.local() {
            Some(local) => local.fixed_value().filter(|_| local.uses().len() == 1).map(Code::bare),
            None => {
                stage.call().filter(|it| it.name() != "parallel" && !it.starts_sequentially())?.target().map(Code::bare)
            }
        };
        let end = successors(Some(call.code), |it| Some(it.receiver_of()?.code)).find(|it| it.ends_stream());
        let source = successors(end, earlier).last();
        source.and_then(Code::call).is_some_and(|it| it.starts_sequentially())
    }
}

impl Call<'_> {
    /// Whether the answer can depend on the moment at which this call looks into a collection.
    pub fn looks_into_shared(&self) -> bool {
        self.has(Trait::LooksUp) && !self.is_counted_read() && self.target().is_some_and(Code::may_be_shared)
    }

    fn starts_sequentially(&self) -> bool {
        let is_factory = self.is_from("java.util.stream.") && self.method.is_static();
        match self.name() {
            "stream" if self.is_on(COLLECTION) => self.target().is_some_and(|it| it.keeps_contract_of("stream")),
            "stream" => self.is_on("java.util.Arrays"),
            "generate" | "iterate" | "of" | "range" | "rangeClosed" => is_factory,
            "chars" | "codePoints" | "lines" => self.is_on(STRING) || self.is_on("java.nio.file.Files"),
            _ => false,
        }
    }
}
