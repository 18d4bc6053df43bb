//! When classes are initialised, and what a value that is computed earlier would miss.

use itertools::Itertools;

use crate::edit::rewrite::home::{is_class, is_inner, is_static, members_of};
use crate::edit::rewrite::{Call, Code};
use crate::source::facts::{SymbolKind, Trait};
use crate::source::kinds::*;

impl<'a> Code<'a> {
    /// Whether this node may start the initialiser of another class, and that could do anything.
    pub fn may_initialise_class(self) -> bool {
        let is_started = |owner: &str| {
            let mut classes = self.ancestors().filter_map(|it| it.class());
            classes.any(|it| self.facts()[it.ty].is_a(owner))
        };
        self.symbol().is_some_and(|it| it.initialises && !is_started(&it.owner))
    }

    /// Whether dropping this node may leave such an initialiser unstarted. A static nested class runs without its outer
    /// class, and any class without its interfaces.
    pub fn may_be_first_use_of_class(self) -> bool {
        let is_started = |owner: &str| {
            let around = self.ancestors().take_while_inclusive(|&it| !is_class(it) || is_inner(it));
            around.filter_map(Code::class).any(|it| it.name == owner)
        };
        self.symbol().is_some_and(|it| it.initialises && !is_started(&it.owner))
    }

    /// Whether running this code may change the default locale or time zone, which formats and cases go by.
    pub fn may_set_defaults(self) -> bool {
        let may_set = |part: Code| {
            let method = part.method();
            let calls_back = |owner: &str| owner.starts_with("java.util.function.") || owner == "java.lang.Runnable";
            !part.is(LAMBDA_EXPRESSION)
                && method.is_some_and(|it| !it.has_trait(Trait::SelfContained) || calls_back(&it.owner))
        };
        self.facts().elsewhere.sets_defaults && self.descendants().any(may_set)
    }

    /// Whether code at `site` could read a static field of this class before it is set, though no initialiser of the
    /// class stood above the field.
    pub fn may_run_before_constants(self, site: Code) -> bool {
        // An initialiser may wait for another thread, which would then wait for the class.
        let mut between = site.ancestors_within(self);
        let is_task = between.any(|it| {
            it.is(CLASS_BODY) && it.parent().is_some_and(|it| it.statement().is_some() || it.call().is_some())
        });
        self.class().is_none_or(|it| it.may_run_early)
            || self.is(ENUM_DECLARATION) && self.constants_may_reach(site)
            || is_task && members_of(self).into_iter().any(|it| is_static(it) && it.may_run_project_code())
    }

    /// Whether a class round this code hands work to other threads while it is initialised. A lambda's body is a method
    /// of that class, so they would wait for the initialiser, which may be waiting for them.
    pub fn may_meet_threads_of_initialiser(self) -> bool {
        let starts_work = |call: Call| {
            let is_concurrent = call.method.owner == "java.lang.Thread" || call.is_from("java.util.concurrent.");
            is_concurrent && !call.has(Trait::SelfContained) || call.name().starts_with("parallel")
        };
        let initialisers = self.ancestors().filter(|&it| is_class(it)).flat_map(members_of).filter(|&it| is_static(it));
        initialisers.flat_map(Code::reachable).filter_map(Code::call).any(starts_work)
    }

    /// An enum's constants are built before its other static fields are set.
    fn constants_may_reach(self, site: Code) -> bool {
        let constants = self.field("body").map(Code::children).unwrap_or_default();
        let constants: Vec<_> = constants.into_iter().filter(|it| it.is(ENUM_CONSTANT)).collect();
        let bodies = constants.iter().filter_map(|it| it.field("body")).flat_map(Code::children);
        let own = members_of(self).into_iter().filter(|&it| !is_static(it));
        let initialisers = own.chain(bodies).filter(|member| {
            matches!(member.kind(), CONSTRUCTOR_DECLARATION | FIELD_DECLARATION | BLOCK | STATIC_INITIALIZER)
        });
        let mut building = initialisers.chain(constants.iter().filter_map(|it| it.field("arguments")));
        building.any(|code| code.contains(site) || code.may_run_project_code())
    }

    /// Whether running this code could run any of the project's, by way of a class initialiser, a logger's set-up or
    /// an object that the JDK is handed.
    pub fn may_run_project_code(self) -> bool {
        let own_class = self.facts().class_at(self.start()).map_or("", |class| &class.name);
        let values: Option<Vec<_>> = self.fields("declarator").into_iter().map(|it| it.field("value")).collect();
        if values.is_some_and(|values| !values.is_empty() && values.into_iter().all(Code::is_stored_code)) {
            return false;
        }
        self.descendants().any(|part| match (part.kind(), part.symbol()) {
            (METHOD_INVOCATION | OBJECT_CREATION_EXPRESSION, Some(method)) => !method.has_trait(Trait::SelfContained),
            (METHOD_INVOCATION | OBJECT_CREATION_EXPRESSION | METHOD_REFERENCE | LAMBDA_EXPRESSION, _) => true,
            ("this", _) => {
                part.parent().is_some_and(|it| !it.is(FIELD_ACCESS) && it.field("constructor") != Some(part))
            }
            (IDENTIFIER | FIELD_ACCESS, Some(field)) if field.kind == SymbolKind::Field && field.constant.is_none() => {
                let is_foreign = field.is_static() && field.owner != own_class && !field.owner.starts_with("java.");
                is_foreign || part.variable().and_then(|it| it.initialiser()).is_some_and(Code::is_stored_code)
            }
            _ => false,
        })
    }

    /// A lambda, or an anonymous implementation of an interface that has only methods. Creating it runs nothing.
    fn is_stored_code(self) -> bool {
        let body = self.child_of_kind(CLASS_BODY);
        let is_interface = || self.field("type").and_then(Code::ty).is_some_and(|ty| ty.is_interface);
        self.is(LAMBDA_EXPRESSION)
            || body.is_some_and(|body| body.children().iter().all(|it| it.is(METHOD_DECLARATION)) && is_interface())
    }
}
