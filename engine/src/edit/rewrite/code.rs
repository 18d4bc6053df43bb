//! Syntax together with what javac knows about it.

use std::ops::Range;

use tree_sitter::Node;

use super::is_among;
use super::plain::Plain;
use crate::source::facts::{Class, Constant, Symbol, SymbolId, SymbolKind, Trait, Type};
use crate::source::kinds::*;
use crate::source::{Facts, SourceFile, syntax};

pub const OBJECTS: &str = "java.util.Objects";
pub const STRING: &str = "java.lang.String";

pub struct Context<'a> {
    pub file: &'a SourceFile,
    pub facts: &'a Facts,
    plain: Plain<'a>,
}

impl<'a> Context<'a> {
    pub fn new(file: &'a SourceFile, facts: &'a Facts) -> Self {
        Context { file, facts, plain: Plain::default() }
    }

    /// The same file, in which a method's `body` is seen as [`Plain`] says.
    pub fn seen_plainly(&'a self, body: Node<'a>) -> Self {
        Context { plain: Plain::of(self.code(body)), ..*self }
    }

    pub fn code(&'a self, node: Node<'a>) -> Code<'a> {
        Code { node: self.plain.core(node), context: self }
    }

    pub fn root(&'a self) -> Code<'a> {
        self.code(self.file.tree().root_node())
    }

    /// The smallest piece of code that covers `range`.
    pub fn at(&'a self, range: &Range<usize>) -> Option<Code<'a>> {
        self.node_at(range).map(|node| self.code(node))
    }

    fn node_at(&self, range: &Range<usize>) -> Option<Node<'a>> {
        self.file.tree().root_node().named_descendant_for_byte_range(range.start, range.end)
    }

    /// Every name, field access and call in the file that resolves to `symbol`, in source order.
    pub fn uses(&'a self, symbol: SymbolId) -> Vec<Code<'a>> {
        let found = self.facts.references(symbol).iter().filter_map(|range| self.node_at(range));
        let found = found.filter(|&node| node.kind() != PARENTHESIZED_EXPRESSION && self.plain.is_visited(node));
        found.map(|node| self.code(node)).collect()
    }
}

/// A named node. In a template, `{code}` keeps its source, with whatever other rewrites change in it.
#[derive(Clone, Copy)]
pub struct Code<'a> {
    pub node: Node<'a>,
    pub context: &'a Context<'a>,
}

/// A resolved method call or `new`.
pub struct Call<'a> {
    pub code: Code<'a>,
    /// What stands before the dot, which may be a type.
    pub receiver: Option<Code<'a>>,
    pub arguments: Vec<Code<'a>>,
    pub method: &'a Symbol,
}

impl PartialEq for Code<'_> {
    fn eq(&self, other: &Self) -> bool {
        self.node == other.node
    }
}

impl<'a> Code<'a> {
    pub fn kind(self) -> &'a str {
        self.node.kind()
    }

    pub fn is(self, kind: &str) -> bool {
        self.kind() == kind
    }

    /// This code, if it is of `kind`.
    pub fn of(self, kind: &str) -> Option<Code<'a>> {
        self.is(kind).then_some(self)
    }

    pub fn text(self) -> &'a str {
        self.context.file.text_of(self.node)
    }

    pub fn range(self) -> Range<usize> {
        self.start()..self.end()
    }

    pub fn start(self) -> usize {
        self.context.plain.range(self.node).map_or(self.node.start_byte(), |range| range.start)
    }

    /// The grammar counts the `\r` of a line end to the comment before it.
    pub fn end(self) -> usize {
        let own = || self.node.end_byte() - usize::from(self.text().ends_with('\r'));
        self.context.plain.range(self.node).map_or_else(own, |range| range.end)
    }

    /// The text of its whole range, if [`Plain`] has widened that to take in padding such as `+ 0`.
    pub fn padded_text(self) -> Option<&'a str> {
        Some(&self.context.file.text()[self.context.plain.range(self.node)?.clone()])
    }

    pub fn contains(self, other: Code) -> bool {
        self.start() <= other.start() && other.end() <= self.end()
    }

    pub fn field(self, name: &str) -> Option<Code<'a>> {
        let assigned = || self.assigned_next().filter(|_| name == "value");
        self.node.child_by_field_name(name).or_else(assigned).map(|node| self.context.code(node))
    }

    fn assigned_next(self) -> Option<Node<'a>> {
        self.context.plain.value(self.node).filter(|_| self.is(VARIABLE_DECLARATOR))
    }

    pub fn fields(self, name: &str) -> Vec<Code<'a>> {
        self.node.children_by_field_name(name, &mut self.node.walk()).map(|node| self.context.code(node)).collect()
    }

    /// The named children, without comments.
    pub fn children(self) -> Vec<Code<'a>> {
        let own = syntax::children(self.node).into_iter().filter(|&node| self.context.plain.is_child(node));
        own.chain(self.assigned_next()).map(|node| self.context.code(node)).collect()
    }

    /// The first child of `kind`.
    pub fn child_of_kind(self, kind: &str) -> Option<Code<'a>> {
        self.children().into_iter().find(|it| it.is(kind))
    }

    pub fn only_child(self) -> Option<Code<'a>> {
        let [child] = self.children()[..] else { return None };
        Some(child)
    }

    pub fn parent(self) -> Option<Code<'a>> {
        let mut outer = self.node.parent()?;
        loop {
            match self.context.plain.as_parent(outer) {
                Some(parent) => return Some(self.context.code(parent)),
                None => outer = outer.parent()?,
            }
        }
    }

    /// The parent, if it is of `kind`.
    pub fn parent_of(self, kind: &str) -> Option<Code<'a>> {
        self.parent()?.of(kind)
    }

    pub fn has_parent(self, kind: &str) -> bool {
        self.parent_of(kind).is_some()
    }

    /// The block in which this statement directly stands.
    pub fn block(self) -> Option<Code<'a>> {
        self.parent().filter(|it| it.is_block())
    }

    /// The ancestors that lie inside `outer`.
    pub fn ancestors_within(self, outer: Code<'a>) -> impl Iterator<Item = Code<'a>> {
        self.ancestors().take_while(move |&it| it != outer)
    }

    /// The ancestors that lie inside [`Self::routine`].
    pub fn ancestors_in_routine(self) -> impl Iterator<Item = Code<'a>> {
        self.ancestors().take_while(|it| !it.is_routine())
    }

    /// The code around this code, from the parent outwards.
    pub fn ancestors(self) -> impl Iterator<Item = Code<'a>> {
        // tree-sitter finds a parent by descending from the root, so descend only once.
        let root = self.context.root().node;
        let path = std::iter::successors(Some(root), |outer| outer.child_with_descendant(self.node));
        let path: Vec<_> = path.take_while(|&node| node != self.node).collect();
        let path = path.into_iter().rev().filter_map(move |node| self.context.plain.as_parent(node));
        path.map(move |node| self.context.code(node))
    }

    /// This code and all within it, comments included, in source order.
    pub fn descendants(self) -> impl Iterator<Item = Code<'a>> {
        let plain = &self.context.plain;
        let all = [self.node].into_iter().chain(plain.value(self.node)).flat_map(syntax::descendants);
        all.filter(|&node| node.is_named() && plain.is_visited(node)).map(move |node| self.context.code(node))
    }

    /// This expression without the parentheses around it.
    pub fn bare(mut self) -> Code<'a> {
        while let Some(inner) = self.of(PARENTHESIZED_EXPRESSION).and_then(Code::only_child) {
            self = inner;
        }
        self
    }

    /// This expression with all the parentheses around it, those of an `if` or `while` included.
    pub fn wrapped(self) -> Code<'a> {
        self.ancestors().take_while(|outer| outer.is(PARENTHESIZED_EXPRESSION)).last().unwrap_or(self)
    }

    /// This statement with its labels.
    pub fn with_labels(self) -> Code<'a> {
        self.ancestors().take_while(|outer| outer.is(LABELED_STATEMENT)).last().unwrap_or(self)
    }

    /// The statement that holds this code, or the code itself, if it stands directly in a block.
    pub fn statement(self) -> Option<Code<'a>> {
        let mut inner = self;
        for outer in self.ancestors() {
            if outer.is_block() {
                return Some(inner);
            } else if outer.is(LAMBDA_EXPRESSION) || outer.is(CLASS_BODY) {
                break;
            }
            inner = outer;
        }
        None
    }

    pub fn is_block(self) -> bool {
        matches!(self.kind(), BLOCK | CONSTRUCTOR_BODY | SWITCH_BLOCK_STATEMENT_GROUP)
    }

    /// The statements of a block, or the statement itself.
    pub fn statements(self) -> Vec<Code<'a>> {
        if self.is_block() {
            self.children().into_iter().filter(|it| !it.is(SWITCH_LABEL)).collect()
        } else {
            vec![self]
        }
    }

    /// The expression of an expression statement.
    pub fn expression(self) -> Option<Code<'a>> {
        self.of(EXPRESSION_STATEMENT)?.only_child()
    }

    /// The statement after this one in its block.
    pub fn next_statement(self) -> Option<Code<'a>> {
        self.block()?.statements().into_iter().find(|it| it.start() >= self.end())
    }

    /// The innermost method, lambda or class body: what runs at another time than the code around it.
    pub fn routine(self) -> Option<Code<'a>> {
        self.ancestors().find(|outer| outer.is_routine())
    }

    pub fn is_routine(self) -> bool {
        matches!(self.kind(), LAMBDA_EXPRESSION | METHOD_DECLARATION | CLASS_BODY)
            || self.kind().ends_with(CONSTRUCTOR_DECLARATION)
    }

    /// The operator of a unary, binary or assignment expression.
    pub fn operator(self) -> Option<&'a str> {
        self.field("operator").map(Code::text)
    }

    /// Whether this is an `&&` or an `||`.
    pub fn is_logical(self) -> bool {
        matches!(self.operator(), Some("&&" | "||"))
    }

    /// The left side, the operator and the right side of a binary or assignment expression.
    pub fn sides(self) -> Option<(Code<'a>, &'a str, Code<'a>)> {
        let (left, operator, right) = (self.field("left")?, self.operator()?, self.field("right")?);
        Some(if self.context.plain.is_mirrored(self.node) {
            (right, mirrored(operator), left)
        } else {
            (left, operator, right)
        })
    }

    /// The operands of a string concatenation, in order. `1 + 2 + a` and `"a" + "b" + c` have two.
    pub fn concatenated(self) -> Vec<Code<'a>> {
        let (mut rest, mut operands) = (self, Vec::new());
        while let Some((left, "+", right)) =
            rest.bare().sides().filter(|_| rest.has_type(STRING) && rest.constant().is_none())
        {
            operands.push(right);
            rest = left;
        }
        operands.push(rest);
        operands.reverse();
        operands
    }

    /// Whether `.name` can follow this expression without parentheses.
    pub fn is_primary(self) -> bool {
        !self.kind().ends_with("_expression")
            || self.is(PARENTHESIZED_EXPRESSION)
            || self.is(OBJECT_CREATION_EXPRESSION)
    }

    pub fn has_modifier(self, modifier: &str) -> bool {
        self.child_of_kind(MODIFIERS)
            .is_some_and(|modifiers| modifiers.children().iter().any(|it| it.text() == modifier))
    }

    /// Whether the two have the same tokens with the same meanings.
    pub fn is_same_as(self, other: Code<'a>) -> bool {
        let tokens = |code: Code<'a>| {
            let plain = &code.context.plain;
            let leaves = syntax::descendants(code.bare().node).filter(|it| it.child_count() == 0 && !it.is_extra());
            let leaves = leaves.filter(move |&leaf| plain.is_visited(leaf));
            leaves.map(move |leaf| (code.context.file.text_of(leaf), code.context.facts.symbol_id(leaf)))
        };
        tokens(self).eq(tokens(other))
    }

    pub fn facts(self) -> &'a Facts {
        self.context.facts
    }

    pub fn ty(self) -> Option<&'a Type> {
        self.facts().type_of(self.bare().node)
    }

    /// Whether the erased type is exactly `name`.
    pub fn has_type(self, name: &str) -> bool {
        self.ty().map_or(name == STRING && self.is(STRING_LITERAL), |ty| ty.is(name))
    }

    /// Whether every value is an instance of the class or interface `name`.
    pub fn is_a(self, name: &str) -> bool {
        self.ty().is_some_and(|ty| ty.is_a(name))
    }

    pub fn is_array(self) -> bool {
        self.ty().is_some_and(|ty| ty.element.is_some())
    }

    pub fn is_primitive(self) -> bool {
        self.ty().is_some_and(Type::is_primitive)
    }

    pub fn symbol(self) -> Option<&'a Symbol> {
        self.facts().symbol(self.bare().node)
    }

    pub fn names_a(self, kind: SymbolKind) -> bool {
        self.symbol().is_some_and(|symbol| symbol.kind == kind)
    }

    /// What javac knows of the class that this code declares, or else of the innermost one around it.
    pub fn class(self) -> Option<&'a Class> {
        self.facts().class_at(self.end() - 1)
    }

    /// The method or constructor that this code calls, refers to or implements.
    pub fn method(self) -> Option<&'a Symbol> {
        self.symbol().filter(|it| matches!(it.kind, SymbolKind::Method | SymbolKind::Constructor))
    }

    pub fn constant(self) -> Option<&'a Constant> {
        self.facts().constant(self.bare().node)
    }

    /// The value of a constant, or of a local that only ever holds one.
    pub fn known(self) -> Option<&'a Constant> {
        self.constant().or_else(|| self.local()?.fixed_value()?.constant())
    }

    pub fn known_string(self) -> Option<&'a str> {
        if let Constant::String(text) = self.known()? { Some(text) } else { None }
    }

    pub fn known_integer(self) -> Option<i64> {
        if let Constant::Integer(number) = self.known()? { Some(*number) } else { None }
    }

    pub fn is_integer(self, value: i64) -> bool {
        self.known_integer() == Some(value)
    }

    pub fn is_non_negative(self) -> bool {
        self.known_integer().is_some_and(|value| value >= 0)
    }

    pub fn call(self) -> Option<Call<'a>> {
        if !self.is(METHOD_INVOCATION) && !self.is(OBJECT_CREATION_EXPRESSION) {
            return None;
        }

        Some(Call {
            code: self,
            receiver: self.field("object"),
            arguments: self.field("arguments")?.children(),
            method: self.method()?,
        })
    }

    /// A call of the method `name` on a value of the type `owner` or a subtype, or of a static method of `owner`.
    pub fn call_of(self, owner: &str, name: &str) -> Option<Call<'a>> {
        self.call().filter(|call| call.is(owner, name))
    }

    /// As [`Self::call_of`], for a call that [`Call::is_plainly_static`].
    pub fn static_call_of(self, owner: &str, name: &str) -> Option<Call<'a>> {
        self.call_of(owner, name).filter(Call::is_plainly_static)
    }

    /// The value on which [`Self::call_of`] calls its method.
    pub fn target_of(self, owner: &str, name: &str) -> Option<Code<'a>> {
        self.call_of(owner, name)?.target()
    }

    /// The call that this expression is the receiver of.
    pub fn receiver_of(self) -> Option<Call<'a>> {
        let receiver = self.wrapped();
        receiver.parent()?.call().filter(|call| call.receiver == Some(receiver))
    }

    /// The call that this expression is an argument of, and its position.
    pub fn argument_of(self) -> Option<(Call<'a>, usize)> {
        let argument = self.wrapped();
        let call = argument.parent()?.of(ARGUMENT_LIST)?.parent()?.call()?;
        let position = call.arguments.iter().position(|&it| it == argument)?;
        Some((call, position))
    }
}

/// The operator that gives the same result with its operands swapped, for a comparison or one that commutes.
pub fn mirrored(operator: &str) -> &str {
    match operator {
        "<" => ">",
        ">" => "<",
        "<=" => ">=",
        ">=" => "<=",
        same => same,
    }
}

impl<'a> Call<'a> {
    pub fn name(&self) -> &'a str {
        &self.method.name
    }

    /// Whether it calls one of the methods `names`, which spaces part, of `owner` or a subtype.
    pub fn is(&self, owner: &str, names: &str) -> bool {
        self.is_named(names) && self.is_on(owner)
    }

    pub fn is_on(&self, owner: &str) -> bool {
        self.method.owner == owner || !self.method.is_static() && self.receiver.is_some_and(|it| it.is_a(owner))
    }

    /// Whether the method's name is one of the words of `names`.
    pub fn is_named(&self, names: &str) -> bool {
        is_among(self.name(), names)
    }

    /// Whether the name of the class that declares the method starts with `prefix`.
    pub fn is_from(&self, prefix: &str) -> bool {
        self.method.owner.starts_with(prefix)
    }

    pub fn is_jdk(&self) -> bool {
        self.is_from("java.")
    }

    pub fn has(&self, wanted: Trait) -> bool {
        self.method.has_trait(wanted)
    }

    /// Whether one of the method's parameters has the erased type `name`.
    pub fn takes(&self, name: &str) -> bool {
        self.method.parameters.iter().any(|it| it == name)
    }

    /// The [`Self::target`], and then the arguments.
    pub fn inputs(&self) -> impl Iterator<Item = Code<'a>> {
        self.target().into_iter().chain(self.arguments.iter().copied())
    }

    /// Whether its receiver is written as `value` is, and means the same.
    pub fn is_made_on(&self, value: Code<'a>) -> bool {
        self.target().is_some_and(|it| it.is_same_as(value))
    }

    /// The receiver, unless it is a type.
    pub fn target(&self) -> Option<Code<'a>> {
        self.receiver.filter(|it| !it.names_a(SymbolKind::Type))
    }

    /// A static call whose receiver, if it has one, is a type, and so can be dropped.
    pub fn is_plainly_static(&self) -> bool {
        self.method.is_static() && self.target().is_none()
    }
}
