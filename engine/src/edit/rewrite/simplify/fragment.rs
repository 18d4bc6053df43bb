//! Runs of statements that could be a method's body, and when two pieces of code are the same.

use std::hash::{DefaultHasher, Hash, Hasher};
use std::ops::Range;

use itertools::Itertools;

use super::Code;
use crate::edit::rewrite::analysis::Variable;
use crate::edit::rewrite::home::members_of;
use crate::source::facts::{SymbolId, Type};
use crate::source::kinds::*;
use crate::source::syntax;

const MOST_STATEMENTS: usize = 12;
/// Code that asks who called it.
const SEES_STACK: [&str; 4] = ["StackTrace", "StackWalker", "getCallerClass", "MethodHandles"];

/// Statements that follow each other in a block, or one expression.
pub struct Fragment<'a> {
    pub method: Code<'a>,
    pub parts: Vec<Code<'a>>,
    /// A hash that is equal for fragments that differ only in the names of locals.
    pub key: u64,
    pub tokens: usize,
}

/// How a fragment meets the code round it.
pub struct Interface<'a> {
    /// The locals that it reads from outside, in the order of first use.
    pub inputs: Vec<Variable<'a>>,
    /// The one local that it declares for later code.
    pub output: Option<Variable<'a>>,
    /// It ends by returning a value.
    pub returns: bool,
}

#[derive(Clone, Copy, PartialEq, Eq, Hash)]
enum Token<'a> {
    Word(&'a str, Option<SymbolId>),
    Local(SymbolId, &'a str),
}

impl<'a> Fragment<'a> {
    pub fn new(method: Code<'a>, parts: &[Code<'a>]) -> Fragment<'a> {
        Fragment::of_tokens(method, parts, &parts.iter().flat_map(|it| tokens(*it)).collect_vec())
    }

    fn of_tokens(method: Code<'a>, parts: &[Code<'a>], tokens: &[Token]) -> Fragment<'a> {
        let (mut hasher, mut seen) = (DefaultHasher::new(), Vec::new());
        for token in tokens {
            match *token {
                Token::Local(id, ty) => (number(&mut seen, id), ty).hash(&mut hasher),
                word => word.hash(&mut hasher),
            }
        }
        Fragment { method, parts: parts.to_vec(), key: hasher.finish(), tokens: tokens.len() }
    }

    /// Every short run of statements in a method, outside its lambdas and classes.
    pub fn all_in(method: Code<'a>) -> Vec<Fragment<'a>> {
        let mut all = Vec::new();
        for block in method.descendants().filter(|it| it.is_block() && it.routine() == Some(method)) {
            let statements = block.statements();
            let spelt = statements.iter().map(|it| tokens(*it)).collect_vec();
            for start in 0..statements.len() {
                for end in start + 1..=statements.len().min(start + MOST_STATEMENTS) {
                    all.push(Fragment::of_tokens(method, &statements[start..end], &spelt[start..end].concat()));
                }
            }
        }
        all
    }

    pub fn range(&self) -> Range<usize> {
        self.parts[0].start()..self.last().end()
    }

    pub fn last(&self) -> Code<'a> {
        self.parts[self.parts.len() - 1]
    }

    pub fn descendants(&self) -> impl Iterator<Item = Code<'a>> {
        self.parts.iter().flat_map(|it| it.descendants())
    }

    pub fn holds(&self, kinds: &[&str]) -> bool {
        self.parts.iter().any(|it| it.holds(kinds))
    }

    /// Every local that it declares or uses, in the order in which equal fragments have them.
    pub fn locals(&self) -> Vec<Variable<'a>> {
        self.descendants().filter(|it| it.is(IDENTIFIER)).filter_map(Code::local).unique_by(|it| it.id).collect()
    }

    /// What a method with this body would take and give, or `None` if the fragment cannot run in a method of its own.
    pub fn interface(&self) -> Option<Interface<'a>> {
        let range = self.range();
        let is_own = |local: &Variable| local.symbol().site.as_ref().is_some_and(|site| range.contains(&site.start));
        let (own, inputs): (Vec<_>, Vec<_>) = self.locals().into_iter().partition(is_own);
        let is_used_later = |local: &Variable| local.uses().iter().any(|it| it.start() >= range.end);
        let output = own.into_iter().filter(is_used_later).at_most_one().ok()?;
        let returns = self.last().is(RETURN_STATEMENT) && self.last().only_child().is_some();
        // A constant, or an exception that is thrown again, means more to the compiler than its type says.
        let is_ordinary =
            |local: &Variable| local.symbol().constant.is_none() && !local.ty().is_a("java.lang.Throwable");
        let is_read_only = |local: &Variable| self.parts.iter().all(|it| !local.is_written_in(*it));
        let is_set = |local: Variable| is_ordinary(&local) && local.own_statement().and(local.initialiser()).is_some();
        let text = &self.method.context.file.text()[range];
        (inputs.iter().all(|it| is_ordinary(it) && is_read_only(it))
            && output.is_none_or(|it| is_set(it) && !returns && !self.is_in_switch())
            && self.descendants().all(|it| self.can_move(it, returns))
            && (returns || !self.may_end_abruptly())
            && !SEES_STACK.iter().any(|it| text.contains(it)))
        .then_some(Interface { inputs, output, returns })
    }

    fn is_in_switch(&self) -> bool {
        self.last().parent().is_some_and(|it| it.is(SWITCH_BLOCK_STATEMENT_GROUP))
    }

    /// Whether the compiler may know that the fragment never ends normally, which it would not know of a call.
    fn may_end_abruptly(&self) -> bool {
        let last = self.last();
        let goes_on = match last.kind() {
            IF_STATEMENT => !last.has("alternative"),
            FOR_STATEMENT | WHILE_STATEMENT => last.field("condition").is_some_and(|it| it.constant().is_none()),
            kind => matches!(kind, EXPRESSION_STATEMENT | LOCAL_VARIABLE_DECLARATION | ENHANCED_FOR_STATEMENT),
        };
        !goes_on && (last.holds(&[THROW_STATEMENT]) || last.holds(LOOPS))
    }

    fn can_move(&self, part: Code, returns: bool) -> bool {
        let range = self.range();
        match part.kind() {
            RETURN_STATEMENT => returns,
            BREAK_STATEMENT | CONTINUE_STATEMENT => {
                let is_target = |it: &Code| it.is_any(LOOPS) || it.is(SWITCH_EXPRESSION) && part.is(BREAK_STATEMENT);
                part.children().is_empty()
                    && part.ancestors().find(is_target).is_some_and(|it| range.contains(&it.start()))
            }
            YIELD_STATEMENT | EXPLICIT_CONSTRUCTOR_INVOCATION | CLASS_BODY | LAMBDA_EXPRESSION => false,
            MODIFIERS => part.text() == "final",
            IDENTIFIER | FIELD_ACCESS | TYPE_IDENTIFIER => part.symbol().is_none_or(|symbol| {
                let site = symbol.site.as_ref().filter(|_| !symbol.is_local());
                let is_declared_in_method =
                    site.is_some_and(|it| self.method.range().contains(&it.start) && *it != self.method.range());
                let sets_final = symbol.has("final") && !symbol.is_local() && part.written_by().is_some();
                !is_declared_in_method && !sets_final
            }),
            _ => !part.is_any(CLASS_DECLARATIONS),
        }
    }

    /// The checked exceptions that its calls and `throw`s name.
    pub fn thrown(&self) -> Vec<&'a Type> {
        let of = |part: Code<'a>| {
            let value = part.of(THROW_STATEMENT).and_then(Code::only_child).and_then(Code::ty);
            part.facts().thrown(part.node).chain(value)
        };
        self.descendants().flat_map(of).filter(|it| it.is_checked_exception()).unique_by(|it| &it.text).collect()
    }

    /// A template of the statement that takes its place.
    pub fn calling(&self, name: &str, arguments: &[Variable], interface: &Interface) -> Option<String> {
        let call = format!("{name}({})", arguments.iter().map(|it| it.name()).join(", "));
        Some(match interface.output {
            Some(output) => {
                let (statement, declarator) = (output.own_statement()?, output.declarator()?);
                let declared = &self.method.context.file.text()[statement.start()..declarator.field("value")?.start()];
                Some(format!("{} {call};", declared.trim_end())).filter(|it| !it.contains(['\n', '/']))?
            }
            None if interface.returns => format!("return {call};"),
            None => format!("{call};"),
        })
    }
}

/// The methods and constructors of a class that can take or call a private method. Generic ones have types of their own.
pub fn methods_of(class: Code) -> Vec<Code> {
    let is_suitable = class.is_any(&[CLASS_DECLARATION, ENUM_DECLARATION, RECORD_DECLARATION]);
    if !is_suitable || class.ancestors().any(Code::is_block) || class.is_in_unversioned_class() {
        return Vec::new();
    }
    let methods = members_of(class).into_iter().filter(|it| it.is_any(&[METHOD_DECLARATION, CONSTRUCTOR_DECLARATION]));
    methods.filter(|it| it.has("body") && !it.has("type_parameters") && !it.has_modifier("strictfp")).collect()
}

/// Whether two pieces of code do the same with the same locals, but for their own and a pair that is `alike`.
pub fn have_same_code(one: Code, other: Code, alike: Option<(SymbolId, SymbolId)>) -> bool {
    let (ours, theirs) = (tokens(one), tokens(other));
    let (mut our_locals, mut their_locals) = (Vec::new(), Vec::new());
    let is_own =
        |code: Code, id: SymbolId| code.facts()[id].site.as_ref().is_some_and(|it| code.range().contains(&it.start));
    ours.len() == theirs.len()
        && ours.into_iter().zip(theirs).all(|pair| match pair {
            (Token::Local(a, _), Token::Local(b, _)) if alike == Some((a, b)) => true,
            (Token::Local(a, x), Token::Local(b, y)) if is_own(one, a) && is_own(other, b) => {
                x == y && number(&mut our_locals, a) == number(&mut their_locals, b)
            }
            (a, b) => a == b,
        })
}

fn number(seen: &mut Vec<SymbolId>, id: SymbolId) -> usize {
    seen.iter().position(|&it| it == id).unwrap_or_else(|| {
        seen.push(id);
        seen.len() - 1
    })
}

/// The tokens of some code, each with what it names. A `new` stands for its constructor.
fn tokens(code: Code<'_>) -> Vec<Token<'_>> {
    let token = |leaf| {
        let leaf = code.context.code(leaf);
        let meant = leaf.of("new").and_then(Code::parent).unwrap_or(leaf);
        match leaf.of(IDENTIFIER).and_then(Code::local) {
            Some(local) => Token::Local(local.id, &local.ty().text),
            None => {
                let member =
                    || leaf.of(IDENTIFIER)?.parent().filter(|it| it.field("name").or(it.field("field")) == Some(leaf));
                let symbol = code.facts().symbol_id(meant.node).or_else(|| code.facts().symbol_id(member()?.node));
                Token::Word(leaf.text(), symbol)
            }
        }
    };
    syntax::leaves(code.node).map(token).collect()
}
