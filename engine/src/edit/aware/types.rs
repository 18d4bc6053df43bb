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
        _ if is_primitive(to) => fits(to) || primitive_of(from).is_some_and(|from| widens(from, to)),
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

fn primitive_of(ty: &Type) -> Option<&str> {
    if ty.is_primitive() { Some(&ty.erased) } else { ty.unboxed() }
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
pub enum Sort {
    Boolean,
    Integral,
    Floating,
    Text,
    Reference,
    Unknown,
}

impl Sort {
    pub fn of(ty: Option<&Type>) -> Sort {
        let Some(ty) = ty.filter(|ty| ty.kind != TypeKind::Unknown) else { return Sort::Unknown };
        match primitive_of(ty) {
            Some("boolean") => Sort::Boolean,
            Some("float" | "double") => Sort::Floating,
            Some(_) => Sort::Integral,
            None if ty.is("java.lang.String") => Sort::Text,
            None => Sort::Reference,
        }
    }

    pub fn may_be(self, other: Sort) -> bool {
        self == other || self == Sort::Unknown
    }

    pub fn may_be_number(self) -> bool {
        self.may_be(Sort::Integral) || self == Sort::Floating
    }

    pub fn takes_unary(self, operator: &str) -> bool {
        match operator {
            "!" => self.may_be(Sort::Boolean),
            "~" => self.may_be(Sort::Integral),
            _ => self.may_be_number(),
        }
    }

    /// `None` if the operator cannot take the operands.
    pub fn of_binary(operator: &str, left: Sort, right: Sort) -> Option<Sort> {
        let both = |sort| left.may_be(sort) && right.may_be(sort);
        let either = |sort| left == sort || right == sort;
        let numbers = left.may_be_number() && right.may_be_number();
        let widest = [Sort::Unknown, Sort::Floating].into_iter().find(|&it| either(it)).unwrap_or(Sort::Integral);
        match operator {
            "+" if either(Sort::Text) => Some(Sort::Text),
            "+" if either(Sort::Unknown) => Some(Sort::Unknown),
            "+" | "-" | "*" | "/" | "%" => numbers.then_some(widest),
            "<<" | ">>" | ">>>" => both(Sort::Integral).then_some(Sort::Integral),
            "<" | "<=" | ">" | ">=" => numbers.then_some(Sort::Boolean),
            "&&" | "||" => both(Sort::Boolean).then_some(Sort::Boolean),
            "==" | "!=" => {
                (numbers || left == right || either(Sort::Unknown) || either(Sort::Reference)).then_some(Sort::Boolean)
            }
            _ => (both(Sort::Boolean) || both(Sort::Integral)).then_some(if left == right {
                left
            } else {
                Sort::Unknown
            }),
        }
    }
}
