//! Edits to operators, constants, variables and calls.

use itertools::Itertools;
use tree_sitter::Node;

use super::place::{Editor, MOST_OF_A_TYPE, precedence_of};
use super::scope::Value;
use crate::edit::Splice;
use crate::semantics::precedence::{self, PRIMARY, UNARY};
use crate::source::facts::{Constant, SymbolKind, Type};
use crate::source::kinds::*;
use crate::source::syntax::{Syntax, children, descendants};

pub const DROP_CALL: &str = "DropCall";
pub const DROP_CONDITION: &str = "DropCondition";
const MOST_PEERS: usize = 24;
const MOST_BOUNDS: usize = 3;

const COMPARISONS: &[&str] = &["<", "<=", ">", ">=", "==", "!="];
const ARITHMETIC: &[&str] = &["+", "-", "*", "/", "%"];
const BITS: &[&str] = &["&", "|", "^"];
const SHIFTS: &[&str] = &["<<", ">>", ">>>"];

impl<'s> Editor<'_, 's> {
    pub fn change_expressions(&mut self) {
        for value in self.values.clone() {
            match value.kind() {
                BINARY_EXPRESSION => self.change_binary(value),
                ASSIGNMENT_EXPRESSION => self.change_assignment(value),
                UNARY_EXPRESSION | UPDATE_EXPRESSION | CAST_EXPRESSION => self.change_unary(value),
                TERNARY_EXPRESSION => self.swap("SwapBranches", value.node, ["consequence", "alternative"]),
                METHOD_INVOCATION | OBJECT_CREATION_EXPRESSION => self.change_call(value),
                IDENTIFIER | FIELD_ACCESS => self.change_variable(value),
                _ if value.is_literal() => self.change_literal(value),
                _ => {}
            }
            if value.ty.is_whole() && value.is_read() && !value.is_literal() {
                self.extend("OffByOne", value.node, "+", "1");
                self.extend("OffByOne", value.node, "-", "1");
            }
        }
    }

    /// Puts a variable in the place of an expression or beside a number, and bounds a number that is stored or passed on.
    pub fn use_variables(&mut self) {
        for value in self.values.clone().into_iter().filter(Value::is_read) {
            for variable in self.variables(value.start_byte(), |ty| ty.suits(value.ty)) {
                if !value.is_variable() {
                    self.replace("UseVariable", value.node, &variable.name, PRIMARY);
                }
                let operators: &[&str] = match value.ty {
                    ty if ty.is_number() && !value.is_literal() => &["+", "-", "*"],
                    ty if ty.is("java.lang.String") && value.parent_is(BINARY_EXPRESSION) => &["+"],
                    _ => &[],
                };
                for operator in operators {
                    self.extend("AddTerm", value.node, operator, &variable.name);
                }
            }
            let is_passed = value.parent_is(ARGUMENT_LIST) && value.is(BINARY_EXPRESSION);
            if value.ty.is_number() && !value.is_literal() && (value.is_stored() || is_passed) {
                self.clamp(value);
            }
        }
    }

    /// Puts another of the file's expressions in the place of one; or does to a variable what is done to its like.
    pub fn borrow_expressions(&mut self) {
        for value in self.values.clone().into_iter().filter(|value| value.is_read() && !value.ty.is_boolean()) {
            for donor in self.donors(value.start_byte(), |donor| donor.ty.suits(value.ty)) {
                self.replace_with("BorrowExpression", value.node, donor.node);
                let names = descendants(donor.node).filter(|it| it.is(IDENTIFIER) && value.is_variable());
                let names = names.filter_map(|name| Value::of(self.file, self.facts, name));
                if let Ok(name) = names.exactly_one()
                    && value.ty.suits(name.ty)
                {
                    let text = self.with_parts(donor.node, &[(name.node, value.text)]);
                    self.replace("BorrowExpression", value.node, &text, precedence_of(donor.node));
                }
            }
        }
    }

    fn change_binary(&mut self, Value { node, ty, .. }: Value) {
        let parts = ["left", "operator", "right"].map(|field| node.field(field));
        let [Some(left), Some(token), Some(right)] = parts else { return };
        let both = |is: fn(&Type) -> bool| [left, right].iter().all(|&it| self.facts.type_of(it).is_some_and(is));
        let operator = token.kind();
        let others = match operator {
            "&&" | "||" => &["&&", "||"],
            "==" | "!=" if !both(Type::is_number) => &["==", "!="],
            _ if ty.is_boolean() && both(Type::is_number) => COMPARISONS,
            _ => family_of(operator, ty),
        };
        let compares_objects = matches!(operator, "==" | "!=") && both(|it| it.is_reference() && it.erased != "null");
        others.iter().for_each(|&other| self.splice("Operator", token.byte_range(), other));
        if let Some(other) = ["&&", "||"].into_iter().find(|it| others.contains(it) && *it != operator) {
            let (level, negated) = (precedence::of_operator(other), self.operand(right, UNARY));
            self.replace("Negate", node, &format!("{} {other} !{negated}", self.operand(left, level)), level);
        }
        if matches!(operator, "-" | "/" | "%") || SHIFTS.contains(&operator) || ty.is("java.lang.String") {
            self.swap("SwapOperands", node, ["left", "right"]);
        }
        for kept in [left, right] {
            if self.facts.type_of(kept).is_some_and(|kept| kept.suits(ty)) {
                self.replace_with(if ty.is_boolean() { DROP_CONDITION } else { "DropTerm" }, node, kept);
            }
        }
        if compares_objects {
            let not = if operator == "!=" { "!" } else { "" };
            let text = format!("{not}{}.equals({})", self.operand(left, PRIMARY), self.file.text_of(right));
            self.replace("Equals", node, &text, UNARY);
        }
        if compares_objects && both(|it| it.is("java.lang.Class")) {
            let not = if operator == "!=" { "!" } else { "" };
            for (wide, narrow) in [(left, right), (right, left)] {
                let (wide, narrow) = (self.operand(wide, PRIMARY), self.file.text_of(narrow));
                self.replace("Equals", node, &format!("{not}{wide}.isAssignableFrom({narrow})"), UNARY);
            }
        }
        if ty.is_whole() && matches!(operator, "/" | "*" | "+" | "<<") {
            let wider = if operator == "/" { "double" } else { "long" };
            self.replace("Widen", left, &format!("({wider}) {}", self.operand(left, UNARY)), UNARY);
        }
    }

    fn change_assignment(&mut self, Value { node, ty, .. }: Value) {
        let Some(token) = node.field("operator") else { return };
        let others = match token.kind().trim_end_matches('=') {
            "" if ty.is_boolean() => &["&", "|"],
            "" if ty.is_number() => &["+", "-"],
            "" | "+" if ty.is("java.lang.String") => &["+"][..],
            operator => family_of(operator, ty),
        };
        others.iter().chain(&[""]).for_each(|other| self.splice("Operator", token.byte_range(), format!("{other}=")));
    }

    fn change_unary(&mut self, value: Value) {
        let Some(operand) = children(value.node).pop() else { return };
        if !value.is(UPDATE_EXPRESSION) {
            return self.replace_with("DropOperator", value.node, operand);
        }
        let (operand, is_used) = (self.file.text_of(operand), !value.parent_is(EXPRESSION_STATEMENT));
        let (step, opposite) = if value.text.contains("++") { ("++", "--") } else { ("--", "++") };
        self.replace("Operator", value.node, &value.text.replace(step, opposite), UNARY);
        if is_used && !value.parent_is(FOR_STATEMENT) {
            for text in [format!("{step}{operand}"), format!("{operand}{step}"), operand.to_owned()] {
                self.replace("Operator", value.node, &text, UNARY);
            }
        }
    }

    fn change_call(&mut self, value: Value) {
        let node = value.node;
        let arguments = node.field("arguments").map(children).unwrap_or_default();
        for [&one, &other] in arguments.iter().take(MOST_OF_A_TYPE).array_combinations() {
            let types = self.facts.type_of(one).zip(self.facts.type_of(other));
            if types.is_some_and(|(one, other)| one.suits(other) || other.suits(one)) {
                self.exchange("SwapArguments", one, other);
            }
        }
        if let Some((name, method)) = node.field("name").zip(self.facts.symbol(node)) {
            let peers = method.peers.iter().flatten().sorted_by_key(|peer| strsim::levenshtein(peer, &method.name));
            peers.take(MOST_PEERS).for_each(|peer| self.splice("OtherMethod", name.byte_range(), peer));
        }
        for part in node.field("object").into_iter().chain(arguments).filter(|_| value.is_read()) {
            if Value::of(self.file, self.facts, part).map_or(!part.is(IDENTIFIER), |it| it.ty.suits(value.ty)) {
                self.replace_with(DROP_CALL, node, part);
            }
        }
    }

    fn change_variable(&mut self, value: Value) {
        let Some(symbol) = self.facts.symbol(value.node) else { return };
        if let Some(field) = value.field("field") {
            let fields = self.facts.symbols().map(|(_, it)| it).filter(|it| it.kind == SymbolKind::Field);
            let alike = fields.filter(|it| it.owner == symbol.owner && it.ty == symbol.ty).map(|it| &it.name);
            let nearest = alike.sorted_by_key(|&name| (strsim::levenshtein(name, &symbol.name), name));
            nearest.take(MOST_OF_A_TYPE).for_each(|name| self.splice("OtherVariable", field.byte_range(), name));
        }
        for variable in self.variables(value.start_byte(), |ty| ty.suits(value.ty)) {
            self.replace("OtherVariable", value.node, &variable.name, PRIMARY);
        }
    }

    fn change_literal(&mut self, value: Value) {
        let near = match self.facts.constant(value.node) {
            Some(Constant::Boolean(it)) => vec![(!it).to_string()],
            Some(&Constant::Integer(it)) => {
                let (suffix, is_hex) = (if value.ty.is("long") { "L" } else { "" }, value.text.starts_with("0x"));
                let near = [it.wrapping_add(1), it.wrapping_sub(1), 0, 1, -1, it.wrapping_mul(2), it / 2];
                let scaled = [it.wrapping_mul(10), it / 10].into_iter().filter(|_| it >= 10 && !is_hex);
                let write =
                    |it: i64| if is_hex && it > 9 { format!("{it:#x}{suffix}") } else { format!("{it}{suffix}") };
                near.into_iter().chain(scaled).map(write).collect()
            }
            Some(Constant::Float(it)) => {
                let (it, suffix) = (it.parse().unwrap_or(0.0_f64), if value.ty.is("float") { "f" } else { "" });
                let near = [0.0, 1.0, it + 1.0, it - 1.0, it * 2.0, it / 2.0, it * 10.0, it / 10.0];
                near.map(|it| format!("{it:?}{suffix}")).to_vec()
            }
            Some(Constant::Char(_)) => self.characters(),
            Some(Constant::String(_)) => vec![r#""""#.to_owned()],
            _ => Vec::new(),
        };
        let others = self.typed_edits.values.iter().filter(|it| it.is_literal() && it.ty.erased == value.ty.erased);
        let others = others.sorted_by_key(|it| it.start_byte().abs_diff(value.start_byte()));
        let others = others.map(|it| it.text.to_owned()).unique().take(MOST_OF_A_TYPE);
        near.into_iter().chain(others).for_each(|text| self.replace("Constant", value.node, &text, UNARY));
    }

    /// Bounds a number by zero, by one, by the variable that it is assigned to, and by the nearest others.
    fn clamp(&mut self, value: Value) {
        let assigned = value.parent().and_then(|it| it.field("left")).map(|it| self.file.text_of(it));
        let near = self.variables(value.start_byte(), |ty| ty.suits(value.ty)).into_iter().take(MOST_BOUNDS);
        let bounds = assigned.into_iter().chain(["0", "1"]).chain(near.map(|it| it.name.as_str()));
        for (bound, function) in bounds.filter(|&it| it != value.text).unique().cartesian_product(["max", "min"]) {
            self.replace("Clamp", value.node, &format!("Math.{function}({bound}, {})", value.text), PRIMARY);
        }
        self.replace("Clamp", value.node, &format!("Math.abs({})", value.text), PRIMARY);
    }

    fn swap(&mut self, kind: &'static str, node: Node, fields: [&str; 2]) {
        let [Some(one), Some(other)] = fields.map(|field| node.field(field)) else { return };
        let level = precedence::of_operator(node.operator());
        let (first, second) = (self.operand(other, level), self.operand(one, level + 1));
        self.replace(kind, node, &self.with_parts(node, &[(one, &first), (other, &second)]), precedence_of(node));
    }

    pub fn exchange(&mut self, kind: &'static str, one: Node, other: Node) {
        let between = &self.file.text()[one.end_byte()..other.start_byte()];
        let text = [self.file.text_of(other), between, self.file.text_of(one)].concat();
        self.splice(kind, one.start_byte()..other.end_byte(), text);
    }

    /// The text of a node with some of its parts, which are in order, replaced.
    pub fn with_parts(&self, node: Node, parts: &[(Node, &str)]) -> String {
        let splices = parts.iter().map(|(part, new)| Splice { range: part.byte_range(), text: new.to_string() });
        Splice::apply(self.file.text(), node.byte_range(), &splices.collect_vec())
    }
}

fn family_of(operator: &str, ty: &Type) -> &'static [&'static str] {
    let family = [ARITHMETIC, BITS, SHIFTS].into_iter().find(|family| family.contains(&operator));
    family.filter(|_| ty.is_number() || ty.is_boolean()).unwrap_or_default()
}
