//! Conditions on javac's types without which code cannot compile. Where they hold, it still may not.

use crate::source::facts::{Type, TypeKind};

const WIDENING: [&str; 6] = ["byte", "short", "int", "long", "float", "double"];

/// Whether a value, with its constant if it is an integer, may be assigned to a variable of an erased type.
pub fn may_assign(from: &Type, constant: Option<i64>, to: &str) -> bool {
    let fits = |to: &str| {
        let range = match to {
            "byte" | "java.lang.Byte" => -0x80..=0x7f,
            "short" | "java.lang.Short" => -0x8000..=0x7fff,
            "char" | "java.lang.Character" => 0..=0xffff,
            _ => return false,
        };
        !from.is("long") && constant.is_some_and(|constant| range.contains(&constant))
    };
    match from.kind {
        TypeKind::Unknown => true,
        TypeKind::Void => false,
        _ if is_primitive(to) => fits(to) || from.primitive().is_some_and(|from| widens(from, to)),
        TypeKind::Null => true,
        TypeKind::Primitive => fits(to) || boxes_to(&from.erased, to),
        _ => match (from.erased.strip_suffix("[]"), to.strip_suffix("[]")) {
            (Some(from), Some(to)) => from == to || !is_primitive(from) && !is_primitive(to),
            (Some(_), None) => matches!(to, "java.lang.Object" | "java.lang.Cloneable" | "java.io.Serializable"),
            (None, _) => from.is_a(to),
        },
    }
}

pub fn is_primitive(name: &str) -> bool {
    WIDENING.contains(&name) || matches!(name, "boolean" | "char")
}

fn widens(from: &str, to: &str) -> bool {
    let rank = |name| WIDENING.iter().position(|&it| it == name);
    let from_rank = rank(if from == "char" { "short" } else { from });
    from == to || from_rank.zip(rank(to)).is_some_and(|(from, to)| from < to)
}

fn boxes_to(primitive: &str, to: &str) -> bool {
    match to.strip_prefix("java.lang.").unwrap_or(to) {
        "Object" | "Comparable" | "java.io.Serializable" | "constant.Constable" | "constant.ConstantDesc" => true,
        "Number" => WIDENING.contains(&primitive),
        "Integer" => primitive == "int",
        "Character" => primitive == "char",
        wrapper => wrapper.eq_ignore_ascii_case(primitive),
    }
}

/// All that operators need to know of a type.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum OperandType {
    Boolean,
    Integral,
    Floating,
    Text,
    Reference,
    Unknown,
}

use OperandType::{Boolean, Floating, Integral, Reference, Text, Unknown};

impl OperandType {
    pub fn of(ty: Option<&Type>) -> OperandType {
        let Some(ty) = ty.filter(|ty| ty.kind != TypeKind::Unknown) else { return Unknown };
        match ty.primitive() {
            Some("boolean") => Boolean,
            Some("float" | "double") => Floating,
            Some(_) => Integral,
            None if ty.is("java.lang.String") => Text,
            None => Reference,
        }
    }

    pub fn may_be(self, other: OperandType) -> bool {
        self == other || self == Unknown
    }

    pub fn may_be_number(self) -> bool {
        self.may_be(Integral) || self == Floating
    }

    pub fn takes_unary(self, operator: &str) -> bool {
        match operator {
            "!" => self.may_be(Boolean),
            "~" => self.may_be(Integral),
            _ => self.may_be_number(),
        }
    }

    /// `None` if the operator cannot take the operands.
    pub fn of_binary(operator: &str, left: OperandType, right: OperandType) -> Option<OperandType> {
        let both = |wanted| left.may_be(wanted) && right.may_be(wanted);
        let either = |wanted| left == wanted || right == wanted;
        let numbers = left.may_be_number() && right.may_be_number();
        let widest = [Unknown, Floating].into_iter().find(|&it| either(it)).unwrap_or(Integral);
        match operator {
            "+" if either(Text) => Some(Text),
            "+" if either(Unknown) => Some(Unknown),
            "+" | "-" | "*" | "/" | "%" => numbers.then_some(widest),
            "<<" | ">>" | ">>>" => both(Integral).then_some(Integral),
            "<" | "<=" | ">" | ">=" => numbers.then_some(Boolean),
            "&&" | "||" => both(Boolean).then_some(Boolean),
            "==" | "!=" => (numbers || left == right || either(Unknown) || either(Reference)).then_some(Boolean),
            _ if both(Boolean) || both(Integral) => Some(if left == right { left } else { Unknown }),
            _ => None,
        }
    }
}
