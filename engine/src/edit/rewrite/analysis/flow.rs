//! What is known to hold when control reaches a piece of code.

use crate::edit::rewrite::{BUILDER, Code, Loop, OBJECTS, STRING, Variable};
use crate::source::facts::SymbolKind;
use crate::source::kinds::*;

/// How many assignments are followed to learn that a value is not null.
const ASSIGNMENT_DEPTH: usize = 3;

impl<'a> Code<'a> {
    /// Conditions that were tested on every way here, each with its outcome, split at `&&`, `||` and `!`. No local in
    /// them has been written since; fields and objects may have been.
    pub fn guards(self) -> Vec<(Code<'a>, bool)> {
        let is_current = |guard: Code| {
            guard.locals().all(|local| !local.is_written_in(guard) && local.is_unchanged_between(guard, self))
        };
        self.conditions().into_iter().filter(|&(guard, _)| is_current(guard)).collect()
    }

    /// As [`Self::guards`], whatever has been written since.
    pub fn conditions(self) -> Vec<(Code<'a>, bool)> {
        let mut pending = Vec::new();
        let mut inner = self;
        for outer in self.ancestors().take_while(|it| !it.is(METHOD_DECLARATION) && !it.is(CLASS_BODY)) {
            let condition = outer.field("condition");
            match (outer.kind(), outer.sides()) {
                (_, Some((left, operator @ ("&&" | "||"), right))) if right == inner => {
                    pending.push((left, operator == "&&"))
                }
                (IF_STATEMENT | TERNARY_EXPRESSION, _) if condition != Some(inner) => {
                    pending.extend(condition.map(|it| (it, outer.field("consequence") == Some(inner))));
                }
                (WHILE_STATEMENT | FOR_STATEMENT, _) if outer.field("body") == Some(inner) => {
                    pending.extend(condition.map(|it| (it, true)));
                }
                _ if outer.is_block() => {
                    let earlier = outer.statements().into_iter().take_while(|&it| it != inner);
                    let exits = earlier
                        .filter(|it| it.is(IF_STATEMENT) && it.field("consequence").is_some_and(Code::always_jumps));
                    pending.extend(exits.filter_map(|it| Some((it.field("condition")?, false))));
                }
                _ => {}
            }
            inner = outer;
        }
        let mut guards = Vec::new();
        while let Some((condition, holds)) = pending.pop() {
            let condition = condition.bare();
            match (condition.sides(), condition.field("operand")) {
                (Some((left, "&&", right)), _) if holds => pending.extend([(left, true), (right, true)]),
                (Some((left, "||", right)), _) if !holds => pending.extend([(left, false), (right, false)]),
                (_, Some(operand)) => pending.push((operand, !holds)),
                _ => guards.push((condition, holds)),
            }
        }
        guards
    }

    /// Whether a statement plainly ends in `return`, `throw`, `break`, `continue` or `yield`.
    pub fn always_jumps(self) -> bool {
        self.statements().last().is_some_and(|last| last.is_jump())
    }

    pub fn is_jump(self) -> bool {
        matches!(
            self.kind(),
            RETURN_STATEMENT | THROW_STATEMENT | BREAK_STATEMENT | CONTINUE_STATEMENT | YIELD_STATEMENT
        )
    }

    /// Whether this is a `return` or a `throw`.
    pub fn is_exit(self) -> bool {
        matches!(self.kind(), RETURN_STATEMENT | THROW_STATEMENT)
    }

    /// Whether this is a `try`, with or without resources.
    pub fn is_try(self) -> bool {
        self.kind().starts_with("try_")
    }

    /// Whether an exception thrown here can be caught, or run a `finally`, within the method or lambda.
    pub fn is_in_try(self) -> bool {
        self.ancestors_in_routine().any(Code::is_try)
    }

    pub fn is_non_null(self) -> bool {
        self.is_non_null_within(ASSIGNMENT_DEPTH)
    }

    fn is_non_null_within(self, depth: usize) -> bool {
        let code = self.bare();
        let follow = |value: Option<Code>| depth > 0 && value.is_some_and(|it| it.is_non_null_within(depth - 1));
        match code.kind() {
            _ if code.is_primitive() || code.constant().is_some() => true,
            THIS
            | SUPER
            | STRING_LITERAL
            | OBJECT_CREATION_EXPRESSION
            | ARRAY_CREATION_EXPRESSION
            | ARRAY_INITIALIZER
            | BINARY_EXPRESSION
            | UPDATE_EXPRESSION
            | LAMBDA_EXPRESSION
            | METHOD_REFERENCE
            | CLASS_LITERAL => true,
            ASSIGNMENT_EXPRESSION => code.operator() != Some("=") || follow(code.field("right")),
            CAST_EXPRESSION => follow(code.field("value")),
            TERNARY_EXPRESSION => follow(code.field("consequence")) && follow(code.field("alternative")),
            METHOD_INVOCATION => code.call().is_some_and(|call| {
                let owner = call.method.owner.as_str();
                let is_wrapper = call.code.ty().is_some_and(|ty| ty.unboxed().is_some() && ty.is(owner));
                // `valueOf(Object)` passes on what a `toString` returns, and `transform` what a function does.
                let passes_on =
                    call.method.parameters.iter().any(|it| it == "java.lang.Object" || it.contains(".function."));
                call.is(OBJECTS, "requireNonNull")
                    || call.is_on(BUILDER)
                    || [STRING, "java.util.regex.Pattern"].contains(&owner) && !passes_on
                    || is_wrapper && call.name() == "valueOf"
            }),
            _ => code.variable().is_some_and(|variable| {
                if variable.symbol().kind == SymbolKind::Field {
                    let is_locale = variable.symbol().owner == "java.util.Locale";
                    return is_locale || follow(variable.fixed_value());
                }
                variable.is_never_null(depth) || code.is_checked_for_null(variable, depth)
            }),
        }
    }

    /// Whether a test, a dereference or an assignment on every way here shows that a local is not null.
    fn is_checked_for_null(self, variable: Variable<'a>, depth: usize) -> bool {
        let is_variable = |code: Code| code.local() == Some(variable);
        let guards = self.guards();
        let is_tested = guards.iter().any(|&(guard, holds)| match guard.sides() {
            Some((left, operator @ ("==" | "!="), right)) if left.is(NULL_LITERAL) || right.is(NULL_LITERAL) => {
                (is_variable(left) || is_variable(right)) && holds == (operator == "!=")
            }
            _ => guard.is(INSTANCEOF_EXPRESSION) && holds && guard.field("left").is_some_and(is_variable),
        });
        let is_in_guard = |check: Code<'a>| {
            let is_guard = |code: Option<Code>| guards.iter().any(|&(guard, _)| Some(guard) == code);
            is_guard(Some(check))
                || is_guard(check.parent().filter(|it| !matches!(it.operator(), None | Some("&&" | "||"))))
        };
        let shows = |name: Code<'a>| match (name.written_by(), dereference(name)) {
            (Some(write), _) => {
                write.always_precedes(self)
                    && variable.writes().into_iter().all(|it| it == write || !may_run_between(it, write, self))
                    && depth > 0
                    && write.is_non_null_within(depth - 1)
            }
            (_, Some(check)) => {
                (check.always_precedes(self) || is_in_guard(check)) && variable.is_unchanged_between(name, self)
            }
            _ => false,
        };
        is_tested || variable.uses().into_iter().take_while(|it| it.end() <= self.start()).any(shows)
    }

    /// For code that chooses among its parts, whether it evaluates `part` once whatever it chooses.
    pub(super) fn always_evaluates(self, part: Code) -> Option<bool> {
        let first = match self.kind() {
            BINARY_EXPRESSION if !self.is_logical() => return Some(true),
            BINARY_EXPRESSION => "left",
            TERNARY_EXPRESSION | IF_STATEMENT | SWITCH_EXPRESSION => "condition",
            ENHANCED_FOR_STATEMENT => "value",
            _ => return None,
        };
        Some(self.field(first) == Some(part))
    }

    /// Whether this expression has been evaluated, without throwing, on every way to `later`.
    pub fn always_precedes(self, later: Code) -> bool {
        let mut inner = self;
        for outer in self.ancestors() {
            let is_certain = outer.always_evaluates(inner).unwrap_or_else(|| match outer.kind() {
                WHILE_STATEMENT => outer.field("condition") == Some(inner),
                FOR_STATEMENT => {
                    outer.field("condition") == Some(inner) && !outer.fields("init").iter().any(|it| it.contains(later))
                        || outer.fields("init").contains(&inner)
                }

                BLOCK | CONSTRUCTOR_BODY | SWITCH_BLOCK_STATEMENT_GROUP => outer.contains(later),
                ASSERT_STATEMENT | LAMBDA_EXPRESSION | LABELED_STATEMENT | DO_STATEMENT | SWITCH_BLOCK
                | SWITCH_RULE | SWITCH_LABEL | CATCH_CLAUSE | CLASS_BODY => false,
                _ => !outer.is_try(),
            });
            if !is_certain || outer.contains(later) {
                return is_certain && self.end() <= later.start();
            }
            inner = outer;
        }
        false
    }
}

impl<'a> Variable<'a> {
    /// Whether a local is not null when control reaches `place`.
    pub fn is_non_null_at(self, place: Code<'a>) -> bool {
        self.is_never_null(ASSIGNMENT_DEPTH) || place.is_checked_for_null(self, ASSIGNMENT_DEPTH)
    }

    fn is_never_null(self, depth: usize) -> bool {
        let is_declared = self.declarator().is_some_and(|it| it.has_parent(LOCAL_VARIABLE_DECLARATION));
        let mut values = self.initialiser().into_iter().chain(self.writes());
        is_declared && depth > 0 && values.all(|value| value.is_non_null_within(depth - 1))
    }

    /// Whether a local that is read at `earlier` still has that value when control goes on to `later`.
    pub fn is_unchanged_between(self, earlier: Code, later: Code) -> bool {
        self.writes().into_iter().all(|write| !may_run_between(write, earlier, later))
    }
}

/// Whether `write` can run after `earlier` and before `later`, with no other run of `earlier` in between.
fn may_run_between(write: Code, earlier: Code, later: Code) -> bool {
    let is_update = |around: Loop, code: Code| around.code.fields("update").iter().any(|it| it.contains(code));
    let mut is_between = earlier.start() < write.end() && write.end() <= later.start();
    for around in Loop::around(later).filter(|it| it.repeats(write)) {
        // A `for` runs its update after its body, though it is written before it.
        if !around.repeats(earlier) || is_update(around, later) {
            return true;
        }
        is_between &= !is_update(around, write);
    }
    is_between
}

/// The code that fails if the variable `name` is null.
fn dereference(name: Code<'_>) -> Option<Code<'_>> {
    let call = name.receiver_of().filter(|call| !call.method.is_static());
    let required = name.argument_of().filter(|(call, at)| *at == 0 && call.is(OBJECTS, "requireNonNull"));
    let access = name.parent().filter(|it| it.is(FIELD_ACCESS) && it.symbol().is_some_and(|it| !it.is_static()));
    call.or(required.map(|(call, _)| call)).map(|call| call.code).or(access)
}
