//! Edits that make a condition stricter or laxer, or put a statement under one.

use itertools::{Itertools, iproduct};
use tree_sitter::Node;

use super::place::{Editor, MOST_OF_A_TYPE};
use super::scope::Value;
use crate::semantics::precedence::{self, UNARY};
use crate::source::facts::{Symbol, Type};
use crate::source::kinds::*;
use crate::source::syntax::Syntax;

/// How many of the nearest variables are tested.
const MOST_TESTED: usize = 6;

impl<'s> Editor<'_, 's> {
    pub fn negate(&mut self) {
        for value in self.values.clone() {
            let is_plain = !value.is_literal() && !value.parent_is(UNARY_EXPRESSION) && value.operator() != "!";
            if value.ty.is_boolean() && value.is_read() && is_plain && !value.is(BINARY_EXPRESSION) {
                self.replace("Negate", value.node, &format!("!{}", self.operand(value.node, UNARY)), UNARY);
            }
        }
    }

    pub fn test_one_variable(&mut self) {
        for condition in self.conditions() {
            let variables = self.variables(condition.start_byte(), |_| true).into_iter().take(MOST_TESTED);
            for test in variables.flat_map(|variable| self.tests_of(variable)).collect_vec() {
                self.combine(condition, &test);
            }
        }
    }

    /// Tests that compare two variables, and those that the file makes elsewhere.
    pub fn compare_variables(&mut self) {
        for condition in self.conditions() {
            let offset = condition.start_byte();
            let tests = self.comparisons(offset).into_iter().chain(self.borrowed_tests(offset));
            tests.filter(|test| test != condition.text).for_each(|test| self.combine(condition, &test));
        }
    }

    /// Repeats a comparison with a constant for the others of its class.
    pub fn add_siblings(&mut self) {
        for value in self.values.clone().into_iter().filter(|it| matches!(it.operator(), "==" | "!=")) {
            let Some(right) = value.field("right") else { continue };
            let Some(constant) = self.facts.symbol(right).filter(|it| it.is_static()) else { continue };
            let siblings = self.facts.symbols().map(|(_, it)| it).filter(|it| it.kind == constant.kind);
            let siblings = siblings.filter(|it| it.owner == constant.owner && it.ty == constant.ty && it.is_static());
            for sibling in siblings.filter(|it| it.name != constant.name).take(MOST_OF_A_TYPE).collect_vec() {
                let test = self.with_parts(value.node, &[(right.field("field").unwrap_or(right), &sibling.name)]);
                self.extend("AddCondition", value.node, if value.operator() == "==" { "||" } else { "&&" }, &test);
            }
        }
    }

    /// What is worth asking before the statement: of the variables that it uses, and of the nearest others.
    pub fn nearby_tests(&self) -> Vec<String> {
        let offset = self.statement.start_byte();
        let used = self.values.iter().filter(|it| it.is(IDENTIFIER)).filter_map(|it| self.facts.symbol(it.node));
        let variables = used.take(3).chain(self.variables(offset, |_| true)).unique_by(|it| &it.name);
        let tests = variables.take(MOST_TESTED).flat_map(|variable| self.tests_of(variable));
        tests.chain(self.borrowed_tests(offset)).chain(self.comparisons(offset)).unique().collect()
    }

    /// The nearest numbers and lengths are compared in every way, and objects of one type for identity.
    fn comparisons(&self, offset: usize) -> Vec<String> {
        let numbers = self.variables(offset, Type::is_number).into_iter().map(|it| it.name.clone());
        let sized = self.variables(offset, |ty| ty.length().is_some()).into_iter().take(2);
        let lengths = sized.filter_map(|it| Some(format!("{}{}", it.name, self.facts[it.ty].length()?)));
        let pairs = numbers.take(4).chain(lengths).collect_vec().into_iter().array_combinations();
        let objects = self.variables(offset, |ty| ty.is_reference() && ty.length().is_none() && !ty.is_number());
        let alike = objects.into_iter().array_combinations().filter(|[one, other]| one.ty == other.ty);
        let alike = alike.take(MOST_TESTED).map(|pair| pair.map(|it| it.name.clone()));
        let all = iproduct!(pairs, ["<", "<=", ">", ">=", "==", "!="]).chain(iproduct!(alike, ["==", "!="]));
        all.map(|([left, right], operator)| format!("{left} {operator} {right}")).collect()
    }

    /// The nearest tests in the file that can stand at an offset, and their opposites.
    fn borrowed_tests(&self, offset: usize) -> Vec<String> {
        let donors = self.donors(offset, |it| it.ty.is_boolean()).into_iter();
        let both = |it: Value| {
            [self.operand(it.node, precedence::of_operator("==")), format!("!{}", self.operand(it.node, UNARY))]
        };
        donors.flat_map(both).collect()
    }

    /// What is worth asking about one variable.
    fn tests_of(&self, Symbol { name, ty, questions, .. }: &Symbol) -> Vec<String> {
        let ty = &self.facts[*ty];
        let forms: &[&str] = match ty.length() {
            _ if ty.is_boolean() => &["_", "!_"],
            _ if ty.primitive() == Some("char") => &["_ == 0", "_ != 0"],
            _ if ty.is_number() => &["_ == 0", "_ != 0", "_ < 0", "_ <= 0", "_ > 0", "_ >= 0", "_ == 1"],
            Some(_) if ty.is_a("java.lang.String") || ty.length() == Some(".size()") => {
                &["_ == null", "_ != null", "_.isEmpty()", "!_.isEmpty()", "_# == 1"]
            }
            Some(_) => &["_ == null", "_ != null", "_# == 0", "_# > 0", "_# == 1"],
            None => &["_ == null", "_ != null"],
        };
        let plain = forms.iter().map(|form| form.replace('#', ty.length().unwrap_or_default()).replacen('_', name, 1));
        let offered = questions.iter().flatten().take(MOST_OF_A_TYPE).map(|question| format!("{name}.{question}()"));
        let asked = self.questions_for(ty).into_iter().map(|call| call.replace('#', name)).chain(offered);
        let constants = match ty.primitive() {
            Some("char") => self.characters(),
            _ if ty.is_enum => self.constants_of(ty),
            _ => Vec::new(),
        };
        let compared = iproduct!(constants, ["==", "!="]).map(|(it, operator)| format!("{name} {operator} {it}"));
        plain.chain(asked.flat_map(|call| [format!("!{call}"), call])).chain(compared).unique().collect()
    }

    /// The constants of an enum, as the file writes them.
    fn constants_of(&self, ty: &Type) -> Vec<String> {
        let values = self.typed_edits.values_of_file().iter().filter(|it| it.ty.erased == ty.erased);
        let is_constant =
            |it: &&Value| it.is(FIELD_ACCESS) && self.facts.symbol(it.node).is_some_and(Symbol::is_static);
        values.filter(is_constant).map(|it| it.text.to_owned()).unique().take(MOST_OF_A_TYPE).collect()
    }

    /// The outermost boolean expressions.
    pub fn conditions(&self) -> Vec<Value<'s>> {
        let booleans = self.values.iter().filter(|it| it.ty.is_boolean() && it.is_read());
        booleans.copied().dedup_by(|outer, inner| outer.byte_range().contains(&inner.start_byte())).collect()
    }

    fn combine(&mut self, condition: Value, test: &str) {
        self.replace("OtherCondition", condition.node, test, precedence::of_operator("=="));
        for operator in ["||", "&&"].into_iter().filter(|_| !condition.is_literal()) {
            self.join("AddCondition", condition.node, test, operator);
        }
    }

    /// The new test goes first, where it can guard the old one.
    pub fn join(&mut self, kind: &'static str, condition: Node, test: &str, operator: &str) {
        let level = precedence::of_operator(operator);
        self.replace(kind, condition, &format!("{test} {operator} {}", self.operand(condition, level)), level);
    }
}
