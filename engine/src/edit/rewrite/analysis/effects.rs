//! What evaluating code can do besides giving a value.

use crate::edit::rewrite::{BUILDER, Call, Code, Loop, STRING, Variable};
use crate::source::facts::{SymbolKind, Trait, Type};
use crate::source::kinds::*;

/// How many calls deep the file's own methods are followed.
const CALL_DEPTH: usize = 3;

#[derive(Clone, Copy, Default)]
pub struct Effects {
    /// It may throw, or never end. Running out of memory or stack does not count.
    pub throws: bool,
    /// It reads fields, elements or objects that other code may change.
    pub reads: bool,
    /// It may change something that outlives it, or runs code that is not known.
    pub writes: bool,
}

const NONE: Effects = Effects { throws: false, reads: false, writes: false };
const THROWS: Effects = Effects { throws: true, ..NONE };
const READS: Effects = Effects { reads: true, ..NONE };
const UNKNOWN: Effects = Effects { throws: true, reads: true, writes: true };

impl Effects {
    fn and(self, other: Effects) -> Effects {
        Effects {
            throws: self.throws | other.throws,
            reads: self.reads | other.reads,
            writes: self.writes | other.writes,
        }
    }

    fn when(self, condition: bool) -> Effects {
        if condition { self } else { NONE }
    }
}

/// Primitives, and final JDK classes whose instances never change and whose methods run none of the project's code.
pub fn is_value_type(ty: &Type) -> bool {
    ty.is_primitive()
        || ty.unboxed().is_some()
        || [STRING, "java.util.Locale", "java.util.regex.Pattern"].contains(&&*ty.erased)
}

impl<'a> Code<'a> {
    /// The effects of an expression or statement. Writes to the locals that it declares do not count, nor do jumps.
    pub fn effects(self) -> Effects {
        self.effects_within(CALL_DEPTH)
    }

    /// Whether turning this value into text runs none of the project's code, and always gives the same.
    pub fn has_value_type(self) -> bool {
        self.has_type(STRING) || self.ty().is_some_and(is_value_type)
    }

    /// It changes nothing, though it may throw.
    pub fn is_pure(self) -> bool {
        !self.effects().writes
    }

    /// It changes nothing and cannot throw, so it can be skipped or repeated.
    pub fn is_inert(self) -> bool {
        let effects = self.effects();
        !effects.writes && !effects.throws
    }

    /// It changes nothing, and has the same outcome wherever in `region` it is evaluated.
    pub fn is_stable_in(self, region: Code) -> bool {
        let effects = self.effects();
        let varies = |local: Variable| {
            !local.is_declared_in(self) && (local.is_declared_in(region) || local.is_written_in(region))
        };
        !effects.writes && !effects.reads && !self.locals().any(varies)
    }

    /// Whether nothing that could throw or have an effect runs in `statement` before this expression does, and the
    /// expression runs exactly once whenever the statement does.
    pub fn runs_first_in(self, statement: Code) -> bool {
        let mut inner = self;
        for outer in self.ancestors() {
            let is_certain = outer.always_evaluates(inner).unwrap_or_else(|| match outer.kind() {
                ASSIGNMENT_EXPRESSION => {
                    outer.field("left").is_some_and(|it| it.is(IDENTIFIER)) && outer.operator() == Some("=")
                }
                LOCAL_VARIABLE_DECLARATION => outer.field("declarator") == Some(inner),
                ARGUMENT_LIST
                | METHOD_INVOCATION
                | OBJECT_CREATION_EXPRESSION
                | PARENTHESIZED_EXPRESSION
                | CAST_EXPRESSION
                | UNARY_EXPRESSION
                | FIELD_ACCESS
                | VARIABLE_DECLARATOR
                | RETURN_STATEMENT
                | EXPRESSION_STATEMENT => true,
                _ => false,
            });
            let is_quiet = |earlier: &Code| {
                let effects = earlier.effects();
                // An object that is joined to a text may be asked for its contents at once.
                let reads = effects.reads || outer.is(BINARY_EXPRESSION) && !earlier.has_value_type();
                let is_changed = reads && !self.is_pure() || earlier.locals().any(|it| it.is_written_in(self));
                outer.is(ASSIGNMENT_EXPRESSION) || !effects.writes && !effects.throws && !is_changed
            };
            // Before a constructor's arguments are evaluated, its class is initialised and the `o` of `o.new` tested.
            let is_overtaken = outer.is(OBJECT_CREATION_EXPRESSION)
                && (outer.may_initialise_class() || outer.node.child(0).is_some_and(|it| it.is_named()));
            if !is_certain || is_overtaken || !outer.children().iter().take_while(|&&it| it != inner).all(is_quiet) {
                return false;
            } else if outer == statement {
                return true;
            }
            inner = outer;
        }
        false
    }

    fn effects_within(self, depth: usize) -> Effects {
        let (mut effects, mut skip_until) = (NONE, 0);
        for part in self.descendants() {
            if part.start() < skip_until {
                continue;
            } else if part.is(LAMBDA_EXPRESSION) || part.is(MODIFIERS) || part.constant().is_some() {
                skip_until = part.end();
            } else {
                effects = effects.and(part.own_effects(self, depth));
            }
            if effects.writes {
                return UNKNOWN;
            }
        }
        effects
    }

    /// The effects of this node alone, as a part of `whole`.
    pub(super) fn own_effects(self, whole: Code, depth: usize) -> Effects {
        let own = match self.kind() {
            _ if self.may_initialise_class() => UNKNOWN,
            FOR_STATEMENT | WHILE_STATEMENT | DO_STATEMENT => {
                THROWS.when(!Loop::of(self).is_some_and(Loop::is_bounded))
            }
            IDENTIFIER | FIELD_ACCESS => match self.symbol().filter(|it| it.kind == SymbolKind::Field) {
                Some(field) if field.has("volatile") => UNKNOWN,
                Some(field) => READS.when(!field.has("final")).and(THROWS.when(
                    self.is(FIELD_ACCESS) && !field.is_static() && !self.field("object").is_some_and(Code::is_non_null),
                )),
                None => NONE,
            },
            ARRAY_ACCESS => READS.and(THROWS),
            ARRAY_CREATION_EXPRESSION => THROWS.when(self.field("value").is_none()),
            CAST_EXPRESSION => THROWS.when(!self.field("value").is_some_and(Code::is_primitive)),
            METHOD_INVOCATION | OBJECT_CREATION_EXPRESSION => self.call().map_or(UNKNOWN, |call| call.effects(depth)),
            ASSIGNMENT_EXPRESSION | UPDATE_EXPRESSION => {
                let target = self.children().first().and_then(|it| it.local());
                UNKNOWN.when(!target.is_some_and(|it| it.is_declared_in(whole))).and(self.operation_effects())
            }
            BINARY_EXPRESSION => self.operation_effects(),
            ENHANCED_FOR_STATEMENT => {
                let array = self.field("value").filter(|it| it.is_array());
                array.map_or(UNKNOWN, |it| READS.and(THROWS.when(!it.is_non_null())))
            }
            THROW_STATEMENT | ASSERT_STATEMENT | SWITCH_EXPRESSION | METHOD_REFERENCE => THROWS,
            SYNCHRONIZED_STATEMENT
            | TRY_WITH_RESOURCES_STATEMENT
            | EXPLICIT_CONSTRUCTOR_INVOCATION
            | CLASS_BODY
            | TEMPLATE_EXPRESSION
            | RECORD_PATTERN => UNKNOWN,
            _ => NONE,
        };
        own.and(THROWS.when(self.may_unbox_null()))
    }

    fn operation_effects(self) -> Effects {
        match self.sides() {
            Some((left, "+" | "+=", right))
                if self.ty().is_none_or(|ty| !ty.is_primitive() && ty.unboxed().is_none()) =>
            {
                UNKNOWN.when(!left.has_value_type() || !right.has_value_type())
            }
            Some((_, "/" | "%" | "/=" | "%=", divisor)) => {
                let is_floating = self.has_type("double") || self.has_type("float");
                THROWS.when(!is_floating && divisor.known_integer().is_none_or(|it| it == 0))
            }
            _ => NONE,
        }
    }

    fn may_unbox_null(self) -> bool {
        if self.ty().and_then(Type::unboxed).is_none() || self.names_a(SymbolKind::Type) {
            return false;
        }
        let stays_boxed = self.wrapped().parent().is_some_and(|parent| match parent.sides() {
            Some((left, "==" | "!=", right)) => left.is(NULL_LITERAL) || right.is(NULL_LITERAL),
            Some((_, "+", _)) => parent.has_type(STRING),
            _ => self.argument_of().is_some_and(|(call, at)| {
                call.method.parameters.get(at).is_some_and(|it| it.contains('.') && !it.ends_with(']'))
            }),
        });
        !stays_boxed && !self.is_non_null()
    }
}

impl Call<'_> {
    /// The effects of the call itself, without those of its receiver and arguments.
    fn effects(&self, depth: usize) -> Effects {
        let target = self.target().filter(|_| !self.method.is_static());
        let null_target = THROWS.when(target.is_some_and(|it| !it.is_non_null()));
        if self.method.site.is_some() {
            // The declaration holds the parameters, so that writes to them stay inside.
            let declaration = self.declaration().filter(|_| depth > 0 && !self.method.has("synchronized"));
            return declaration.map_or(UNKNOWN, |it| it.effects_within(depth - 1).and(null_target));
        }
        if !self.arguments.iter().all(|it| it.has_value_type()) {
            return UNKNOWN;
        }
        let own = if self.has(Trait::Pure) {
            let null_argument = self.name() != "equals" && self.arguments.iter().any(|it| !it.is_non_null());
            READS.when(self.has(Trait::ReadsDefaultLocale)).and(THROWS.when(null_argument || !self.has(Trait::Total)))
        } else if self.is_on(BUILDER) && self.has(Trait::BuilderQuery) {
            READS.and(THROWS.when(!self.arguments.is_empty()))
        } else {
            UNKNOWN
        };
        own.and(null_target)
    }
}
