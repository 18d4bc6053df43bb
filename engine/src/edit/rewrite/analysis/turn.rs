//! Runs one turn of a loop over a string for each character, to learn which ones it only copies.
//!
//! A turn knows nothing of earlier turns, so what it finds holds whatever they did. It gives up on all that it does not
//! understand. Each comparison tells how many of the following characters would go the same way, and those are skipped.

use std::ops::Range;

use super::{Characters, Variable};
use crate::edit::rewrite::{Call, Code, STRING};
use crate::source::facts::{Constant, Type};
use crate::source::kinds::*;

const WRITER: &str = "java.io.Writer";
const ASCII: u32 = 0x80;

/// A loop that takes the characters of `text` in order.
pub struct Walk<'a> {
    pub code: Code<'a>,
    pub statements: Vec<Code<'a>>,
    pub text: Variable<'a>,
    /// The loop's variable, which holds [`Value::Index`] or [`Value::Current`].
    pub variable: (Variable<'a>, Value<'a>),
}

/// All that a turn does for a character that it writes unchanged.
#[derive(Clone, PartialEq)]
pub struct Copying<'a> {
    /// A mention of the variable that is written to.
    pub output: Code<'a>,
    /// `append` or `write`.
    pub method: &'a str,
    /// What it leaves in locals that outlive the turn.
    pub state: Vec<(Variable<'a>, Value<'a>)>,
}

#[derive(Clone, Copy, PartialEq)]
pub enum Value<'a> {
    /// The character of this turn.
    Current,
    Index,
    Number(i64),
    Truth(bool),
    /// What the variable that is mentioned here holds.
    Object(Code<'a>),
    Unknown,
}

enum Flow<'a> {
    Next,
    Break,
    Continue,
    Return(Value<'a>),
}

struct Turn<'w, 'a> {
    walk: &'w Walk<'a>,
    /// The current character, and those after it that have gone the same way so far.
    alike: Range<u32>,
    values: Vec<(Variable<'a>, Value<'a>)>,
    written: Option<(Code<'a>, &'a str)>,
    /// The methods that are running.
    calls: Vec<Code<'a>>,
}

impl<'a> Walk<'a> {
    /// The characters that are copied in the same way as the common ones, and that way.
    pub fn copied(&self) -> Option<(Characters, Copying<'a>)> {
        let common = ['e', '1', 'E'].into_iter().find_map(|c| self.turn(c.into()).1)?;
        let (mut copied, mut next) = (Characters::default(), 0);
        while next < Characters::UNITS {
            let (alike, copying) = self.turn(next);
            next = alike.end;
            if copying.is_some_and(|it| it.is_like(&common)) {
                copied = copied.or(&Characters::range(alike));
            }
        }
        Some((copied, common))
    }

    fn turn(&self, c: u32) -> (Range<u32>, Option<Copying<'a>>) {
        let values = vec![self.variable];
        let mut turn = Turn { walk: self, alike: c..Characters::UNITS, values, written: None, calls: Vec::new() };
        let goes_on = matches!(turn.run_all(&self.statements), Some(Flow::Next | Flow::Continue));
        let method = self.code.routine().unwrap_or(self.code);
        let outlives =
            |it: Variable| it != self.variable.0 && it.is_declared_in(method) && !it.is_declared_in(self.code);
        let state = turn.values.into_iter().filter(|&(it, _)| outlives(it)).collect();
        (turn.alike, turn.written.filter(|_| goes_on).map(|(output, method)| Copying { output, method, state }))
    }
}

impl Copying<'_> {
    fn is_like(&self, other: &Self) -> bool {
        self.output.variable() == other.output.variable()
            && self.state.len() == other.state.len()
            && self.state.iter().all(|it| other.state.contains(it))
    }
}

impl<'a> Turn<'_, 'a> {
    fn run_all(&mut self, statements: &[Code<'a>]) -> Option<Flow<'a>> {
        for &statement in statements {
            match self.run(statement)? {
                Flow::Next => {}
                jump => return Some(jump),
            }
        }
        Some(Flow::Next)
    }

    fn run(&mut self, statement: Code<'a>) -> Option<Flow<'a>> {
        match statement.kind() {
            BLOCK => self.run_all(&statement.statements()),
            EXPRESSION_STATEMENT => self.value(statement.only_child()?).map(|_| Flow::Next),
            LOCAL_VARIABLE_DECLARATION => {
                for declarator in statement.fields("declarator") {
                    let Some(value) = declarator.field("value") else { continue };
                    let value = self.value(value)?;
                    self.set(declarator.declared_local()?, value)?;
                }
                Some(Flow::Next)
            }
            IF_STATEMENT => self.branch(statement)?.map_or(Some(Flow::Next), |it| self.run(it)),
            SWITCH_EXPRESSION => self.switch(statement).map(|it| if let Flow::Break = it { Flow::Next } else { it }),
            BREAK_STATEMENT if statement.children().is_empty() => Some(Flow::Break),
            CONTINUE_STATEMENT if statement.children().is_empty() => Some(Flow::Continue),
            RETURN_STATEMENT => {
                statement.only_child().map_or(Some(Value::Unknown), |it| self.value(it)).map(Flow::Return)
            }
            _ => None,
        }
    }

    /// The part of an `if` or a `?:` that runs.
    fn branch(&mut self, choice: Code<'a>) -> Option<Option<Code<'a>>> {
        let Value::Truth(holds) = self.value(choice.condition()?)? else { return None };
        Some(choice.field(if holds { "consequence" } else { "alternative" }))
    }

    fn switch(&mut self, switch: Code<'a>) -> Option<Flow<'a>> {
        let subject = self.value(switch.condition()?)?;
        let cases = switch.field("body")?.children();
        let (mut chosen, mut default) = (None, None);
        for (index, case) in cases.iter().enumerate() {
            for label in case.children().into_iter().filter(|it| it.is(SWITCH_LABEL)) {
                default = default.or(label.children().is_empty().then_some(index));
                for constant in label.children() {
                    let constant = self.value(constant)?;
                    chosen = chosen.or(self.compare(subject, "==", constant)?.then_some(index));
                }
            }
        }
        match &cases[chosen.or(default).unwrap_or(cases.len())..] {
            [rule, ..] if rule.is(SWITCH_RULE) => self.run(*rule.children().last()?),
            groups => self.run_all(&groups.iter().flat_map(|it| it.statements()).collect::<Vec<_>>()),
        }
    }

    fn set(&mut self, local: Variable<'a>, value: Value<'a>) -> Option<Value<'a>> {
        self.values.retain(|&(it, _)| it != local);
        self.values.push((local, value));
        Some(value).filter(|_| value.fits(local.ty()))
    }

    fn value(&mut self, code: Code<'a>) -> Option<Value<'a>> {
        let code = code.bare();
        let value = match (code.constant(), code.kind()) {
            (Some(&Constant::Boolean(truth)), _) => Value::Truth(truth),
            (Some(&Constant::Char(unit)), _) => Value::Number(unit.into()),
            (Some(&Constant::Integer(number)), _) => Value::Number(number),
            (_, IDENTIFIER | FIELD_ACCESS) => self.read(code)?,
            (_, ASSIGNMENT_EXPRESSION) => {
                let (target, "=", value) = code.sides()? else { return None };
                let local = target.local().filter(|&it| it != self.walk.variable.0 && it.ty().is_primitive())?;
                let value = self.value(value)?;
                self.set(local, value)?
            }
            (_, CAST_EXPRESSION) if code.is_primitive() => self.value(code.field("value")?)?,
            (_, TERNARY_EXPRESSION) => self.branch(code)?.and_then(|it| self.value(it))?,
            (_, UNARY_EXPRESSION) if code.operator() == Some("!") => match self.value(code.field("operand")?)? {
                Value::Truth(truth) => Value::Truth(!truth),
                other => other,
            },
            (_, BINARY_EXPRESSION) => self.operate(code)?,
            (_, METHOD_INVOCATION) => self.call(&code.call()?)?,
            _ => return None,
        };
        Some(value).filter(|&it| it == Value::Unknown && code.is_statement() || code.ty().is_some_and(|ty| it.fits(ty)))
    }

    fn read(&self, name: Code<'a>) -> Option<Value<'a>> {
        let is_plain = name.field("object").is_none_or(|it| it.is(THIS)) && !name.may_be_first_use_of_class();
        let variable = name.variable().filter(|it| is_plain && !it.has("volatile"))?;
        let unset = if name.is_primitive() { Value::Unknown } else { Value::Object(name) };
        Some(self.values.iter().find(|&&(it, _)| it == variable).map_or(unset, |&(_, value)| value))
    }

    fn operate(&mut self, operation: Code<'a>) -> Option<Value<'a>> {
        let (left, operator, right) = operation.sides()?;
        let first = self.value(left)?;
        if !operation.is_logical() {
            let second = self.value(right)?;
            let is_comparison = matches!(operator, "==" | "!=" | "<" | "<=" | ">" | ">=");
            return (is_comparison && left.is_primitive() && right.is_primitive())
                .then(|| self.compare(first, operator, second).map_or(Value::Unknown, Value::Truth));
        }
        let decisive = Value::Truth(operator == "||");
        match first {
            _ if first == decisive => Some(decisive),
            Value::Truth(_) => self.value(right),
            // It is not known whether the right side runs, so it may do nothing.
            Value::Unknown if right.is_pure() => Some(if self.value(right)? == decisive { decisive } else { first }),
            _ => None,
        }
    }

    fn compare(&mut self, left: Value, operator: &str, right: Value) -> Option<bool> {
        let current = i64::from(self.alike.start);
        let order = match (left, right) {
            (Value::Number(left), Value::Number(right)) => left.cmp(&right),
            (Value::Current, Value::Number(number)) | (Value::Number(number), Value::Current) => {
                self.split_at(number);
                self.split_at(number.saturating_add(1));
                if left == Value::Current { current.cmp(&number) } else { number.cmp(&current) }
            }
            _ => return None,
        };
        Some(match operator {
            "==" => order.is_eq(),
            "!=" => order.is_ne(),
            "<" => order.is_lt(),
            "<=" => order.is_le(),
            ">" => order.is_gt(),
            _ => order.is_ge(),
        })
    }

    /// Notes that characters from `edge` on may go another way than those before.
    fn split_at(&mut self, edge: i64) {
        if let Some(edge) = u32::try_from(edge).ok().filter(|&it| it > self.alike.start) {
            self.alike.end = self.alike.end.min(edge);
        }
    }

    fn call(&mut self, call: &Call<'a>) -> Option<Value<'a>> {
        let receiver = call.target().filter(|it| !it.is(THIS));
        if let Some(listed) = receiver.and_then(Code::known_string).filter(|_| call.is(STRING, "indexOf")) {
            let [argument] = call.arguments[..] else { return None };
            let sought = self.value(argument)?;
            let found = listed.encode_utf16().map(|it| self.compare(sought, "==", Value::Number(it.into())));
            let position = found.collect::<Option<Vec<_>>>()?.into_iter().position(|is_equal| is_equal);
            return (sought == Value::Current).then(|| Value::Number(position.map_or(-1, |it| it as i64)));
        }
        let receiver = receiver.map_or(Some(None), |it| self.value(it).map(Some))?;
        let arguments = call.arguments.iter().map(|&it| self.value(it)).collect::<Option<Vec<_>>>()?;
        match (receiver, &arguments[..]) {
            (Some(Value::Object(text)), [Value::Index]) if call.is(STRING, "charAt") => {
                (text.variable() == Some(self.walk.text)).then_some(Value::Current)
            }
            (Some(Value::Object(output)), &[value]) if writes_character(call) && self.written.is_none() => {
                self.written = Some((output, call.name()));
                (value == Value::Current || self.compare(Value::Current, "==", value)?).then_some(Value::Unknown)
            }
            (None, [Value::Current]) if call.is_on("java.lang.Character") => {
                self.classify(call.name()).map(Value::Truth)
            }
            (None, _) => self.enter(call, &arguments),
            _ => None,
        }
    }

    /// What a test of `Character` says. Beyond ASCII most answers depend on the JDK's version of Unicode.
    fn classify(&mut self, test: &str) -> Option<bool> {
        let bounds = match test {
            "isSurrogate" => return Some(self.is_in(&Characters::range(0xD800..0xE000))),
            "isHighSurrogate" => return Some(self.is_in(&Characters::range(0xD800..0xDC00))),
            "isLowSurrogate" => return Some(self.is_in(&Characters::range(0xDC00..0xE000))),
            "isISOControl" => return Some(self.is_in(&Characters::spanning("\0\x1f\x7f\u{9f}"))),
            "isDigit" => "09",
            "isLetter" => "AZaz",
            "isLetterOrDigit" => "09AZaz",
            "isLowerCase" => "az",
            "isUpperCase" => "AZ",
            "isWhitespace" => "\t\r\x1c ",
            _ => return None,
        };
        self.is_in(&Characters::range(0..ASCII)).then(|| self.is_in(&Characters::spanning(bounds)))
    }

    fn is_in(&mut self, class: &Characters) -> bool {
        class.edges().iter().for_each(|&edge| self.split_at(edge.into()));
        class.has(self.alike.start)
    }

    fn enter(&mut self, call: &Call<'a>, arguments: &[Value<'a>]) -> Option<Value<'a>> {
        let method = call.declaration().filter(|it| !self.calls.contains(it) && !it.contains(self.walk.code))?;
        if call.method.varargs || call.method.has("synchronized") || call.code.may_be_first_use_of_class() {
            return None;
        }
        for (position, &argument) in arguments.iter().enumerate() {
            self.set(call.parameter(position)?, argument)?;
        }
        self.calls.push(method);
        let flow = self.run(method.field("body")?)?;
        self.calls.pop();
        Some(if let Flow::Return(value) = flow { value } else { Value::Unknown })
    }
}

impl Value<'_> {
    /// Whether it stays the same as a value of this type. Any other may box it, cut it short or fail.
    fn fits(self, ty: &Type) -> bool {
        match self {
            Value::Current => ty.is("char") || ty.is("int"),
            Value::Index => ty.is("int"),
            Value::Number(number) if ty.is("char") => u16::try_from(number).is_ok(),
            Value::Number(number) => ty.is("int") && i32::try_from(number).is_ok(),
            Value::Truth(_) => ty.is("boolean"),
            Value::Object(_) => ty.is_reference(),
            Value::Unknown => ty.is_primitive(),
        }
    }
}

fn writes_character(call: &Call) -> bool {
    call.is("java.lang.Appendable", "append") && call.takes("char") || call.is(WRITER, "write") && call.takes("int")
}
