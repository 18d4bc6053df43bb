//! The body of one test.

use std::collections::BTreeSet;

use itertools::Itertools;

use super::{Style, names};
use crate::edit::rewrite::string_literal;
use crate::evaluate::Dialect;
use crate::generate::api::{Api, ApiMember, Kind, OBJECT, STRING, Ty, boxed};
use crate::generate::oracle::Asserted;
use crate::generate::runner::Observation;
use crate::generate::sequence::{Statement, Value};
use crate::generate::spelling::{Spelling, type_of};

pub struct Method<'m, 'a> {
    api: &'a Api,
    spelling: &'m mut Spelling<'a>,
    style: Style,
    asserted: &'m Asserted,
    /// Each statement has a variable here, or the constant that needs none.
    variables: Vec<String>,
    taken: BTreeSet<String>,
    lines: Vec<String>,
}

impl<'m, 'a> Method<'m, 'a> {
    pub fn new(api: &'a Api, spelling: &'m mut Spelling<'a>, style: Style, asserted: &'m Asserted) -> Method<'m, 'a> {
        Method { api, spelling, style, asserted, variables: Vec::new(), taken: BTreeSet::new(), lines: Vec::new() }
    }

    pub fn lines(mut self) -> Vec<String> {
        for (at, (statement, seen)) in self.asserted.test.iter().zip(&self.asserted.seen).enumerate() {
            let variable = self.statement(at, statement, seen);
            self.variables.push(variable);
        }
        self.lines
    }

    /// Gives the name of its result.
    fn statement(&mut self, at: usize, statement: &Statement, seen: &Observation) -> String {
        let member = &self.api.members[statement.member];
        let arguments =
            (0..statement.arguments.len()).map(|position| self.argument(statement, position, seen)).collect_vec();
        let mut call = self.call(member, &arguments);
        let mut variable = String::new();
        let is_same = |it: &Observation| it.result == Some(Value::Variable { number: at });
        let is_used = self.asserted.test.iter().any(|it| it.uses(at)) || self.asserted.seen.iter().any(is_same);
        let is_last = at + 1 == self.asserted.test.len();
        let is_made = matches!(member.kind, Kind::Constructor | Kind::Stub | Kind::Field);
        let is_called = |it: &Statement| {
            self.api.members[it.member].kind == Kind::Instance && it.arguments[0] == Value::Variable { number: at }
        };
        // That an object is there goes without saying once it is called.
        let is_telling = |result: &Value| {
            *result != Value::Opaque || member.focus && !seen.varies && !self.asserted.test.iter().any(is_called)
        };
        let result = seen.result.as_ref().filter(|it| is_last && !is_used || !is_made && is_telling(it));
        match (&seen.thrown, &member.result) {
            (Some(class), _) => self.expect(class, seen.message.as_deref(), &call),
            (_, None) => self.lines.push(format!("{call};")),
            (_, Some(_)) if member.kind == Kind::Field && !is_last => return call,
            (_, Some(ty)) => {
                if let Some(earlier) = self.earlier_name(result, ty) {
                    variable = earlier;
                } else if is_used || ty.open || member.kind == Kind::Stub || result.is_none() && is_made {
                    let name = self.spelling.ty(&ty.name);
                    let cast = if ty.open && &*ty.name != OBJECT { format!("({name}) ") } else { String::new() };
                    variable = names::of_variable(&ty.name, &mut self.taken);
                    self.lines.extend(format!("{name} {variable} = {cast}{call};").lines().map(String::from));
                    call.clone_from(&variable);
                }
                match result {
                    Some(expected @ Value::Text { .. }) if seen.has_platforms_line_ends => {
                        let text = if &*ty.name == STRING { call } else { format!("{call}.toString()") };
                        self.assert(expected, &Ty::named(STRING), &format!(r#"{text}.replace("\r\n", "\n")"#));
                    }
                    Some(expected) => self.assert(expected, ty, &call),
                    None if variable.is_empty() && !member.reads_field => self.lines.push(format!("{call};")),
                    None => {}
                }
            }
        }
        for (&position, after) in seen.changed.iter().filter(|_| seen.thrown.is_none()) {
            let Value::Group { ty, .. } = &statement.arguments[position] else { continue };
            let variable = arguments[position].rsplit(' ').next().unwrap_or_default();
            self.assert(after, &Ty::named(ty), variable);
        }
        variable
    }

    /// A fluent call gives an object back that needs no second name.
    fn earlier_name(&self, result: Option<&Value>, ty: &Ty) -> Option<String> {
        let &Value::Variable { number } = result? else { return None };
        let maker = &self.api.members[self.asserted.test[number].member];
        let is_alike = !ty.open && maker.kind != Kind::Field && maker.result.as_ref()?.name == ty.name;
        is_alike.then(|| self.variables[number].clone())
    }

    fn call(&mut self, member: &ApiMember, arguments: &[String]) -> String {
        let (owner, name) = (self.spelling.ty(&member.owner), &member.name);
        match member.kind {
            Kind::Constructor => format!("new {owner}({})", arguments.join(", ")),
            Kind::Static => format!("{owner}.{name}({})", arguments.join(", ")),
            Kind::Field => format!("{owner}.{name}"),
            Kind::Instance => {
                let is_cast = arguments[0].starts_with('(');
                let receiver = if is_cast { &format!("({})", arguments[0]) } else { &arguments[0] };
                let list = if member.reads_field { String::new() } else { format!("({})", arguments[1..].join(", ")) };
                format!("{receiver}.{name}{list}")
            }
            Kind::Stub => {
                let (given, mut results) =
                    (&arguments[..member.signature.len()], arguments[member.signature.len()..].iter());
                let methods = member.overrides.iter().map(|method| {
                    let parameters = (1..)
                        .zip(&method.parameters)
                        .map(|(n, it)| format!("{} p{n}", self.spelling.ty(&it.name)))
                        .join(", ");
                    let result = method.result.as_ref().map_or("void".to_owned(), |it| self.spelling.ty(&it.name));
                    let body = method
                        .result
                        .as_ref()
                        .and_then(|_| results.next())
                        .map_or(String::new(), |it| format!("        return {it};\n"));
                    format!("    @Override\n    public {result} {}({parameters}) {{\n{body}    }}\n", method.name)
                });
                format!("new {owner}({}) {{\n{}}}", given.join(", "), { methods }.join(""))
            }
        }
    }

    /// Writes an argument, with a cast wherever javac could otherwise choose another overload, or refuse a type
    /// argument.
    fn argument(&mut self, statement: &Statement, position: usize, seen: &Observation) -> String {
        let (member, value) = (&self.api.members[statement.member], &statement.arguments[position]);
        let wanted = &member.parameters[position];
        let text = self.value(value, wanted, seen.changed.contains_key(&position));
        let given = match value {
            Value::Variable { number } => self.api.result_of(&self.asserted.test[*number]).map(|ty| &*ty.name),
            Value::Group { ty, .. } => Some(&**ty),
            other => type_of(other),
        };
        let is_generic = self.api.types[&wanted.name].generic;
        let is_constant = |number: &usize| self.api.members[self.asserted.test[*number].member].kind == Kind::Field;
        let needs_cast = match value {
            _ if position == 0 && member.kind == Kind::Instance => is_generic && given != Some(&wanted.name),
            Value::Class { .. } => {
                &*wanted.item(0).name != OBJECT || !wanted.item(0).open && !wanted.arguments.is_empty()
            }
            Value::Variable { number } if is_generic => given != Some(&wanted.name) || is_constant(number),
            Value::Group { ty, .. } if !ty.ends_with("[]") => member.overloaded && !text.contains(">("),
            _ => given != Some(&wanted.name) && (member.overloaded || wanted.open && &*wanted.name != OBJECT),
        };
        match (needs_cast, self.spelling.ty(&wanted.name)) {
            (false, _) => text,
            (true, ty) if text.starts_with('-') => format!("({ty}) ({text})"),
            (true, ty) => format!("({ty}) {text}"),
        }
    }

    /// A map, and whatever is looked at after the call, gets a variable.
    fn value(&mut self, value: &Value, wanted: &Ty, is_kept: bool) -> String {
        let Value::Group { ty, items } = value else {
            return self.spelling.value(value, wanted, &|number| self.variables[number].clone());
        };
        let inner = if ty.ends_with("[]") { &Ty::named(ty) } else { wanted };
        let (class, known) = (self.spelling.ty(ty), self.variables.len());
        // Inner groups are written first, and stand as variables that last only as long as this.
        let mut flat = items.clone();
        for (at, item) in flat.iter_mut().enumerate().filter(|(_, item)| matches!(item, Value::Group { .. })) {
            let text = self.value(item, &inner.item(at), false);
            *item = Value::Variable { number: self.variables.len() };
            self.variables.push(text);
        }
        let variable = |number: usize| self.variables[number].clone();
        let arguments =
            self.spelling.arguments(wanted, &flat).filter(|_| self.api.types.get(ty).is_some_and(|it| it.generic));
        let class = class + &arguments.unwrap_or_default();
        let text = if self.api.is_map(ty) {
            let name = names::of_variable("map", &mut self.taken);
            self.lines.push(format!("{class} {name} = new {class}();"));
            for entry in flat.chunks(2) {
                let entry = entry.iter().map(|it| self.spelling.value(it, &Ty::named(OBJECT), &variable)).join(", ");
                self.lines.push(format!("{name}.put({entry});"));
            }
            name
        } else {
            let text = self.spelling.value(&Value::Group { ty: ty.clone(), items: flat }, wanted, &variable);
            let name = is_kept.then(|| names::of_variable(ty, &mut self.taken));
            name.inspect(|name| self.lines.push(format!("{class} {name} = {text};"))).unwrap_or(text)
        };
        self.variables.truncate(known);
        text
    }

    fn assert(&mut self, expected: &Value, ty: &Ty, actual: &str) {
        let line = match expected {
            Value::Opaque if ty.is_primitive() && actual.ends_with(')') => actual.to_owned(),
            Value::Opaque if ty.is_primitive() => return,
            Value::Opaque => format!("assertNotNull({actual})"),
            Value::Null => format!("assertNull({actual})"),
            Value::Variable { number } => format!("assertSame({}, {actual})", self.variables[*number]),
            Value::Whole { ty: name, number } if &**name == "boolean" && ty.is_primitive() => {
                format!("assert{}({actual})", if *number == 0 { "False" } else { "True" })
            }
            Value::Whole { ty: name, .. } | Value::Real { ty: name, .. } if !ty.is_primitive() => {
                let (class, value) = (self.spelling.ty(boxed(name)), self.value(expected, ty, false));
                format!("assertEquals({class}.valueOf({value}), {actual})")
            }
            Value::Real { ty: name, text } => {
                // The last digits of functions such as `pow` differ between machines.
                let digits = if &**name == "float" { 5 } else { 12 };
                let size = text.parse::<f64>().unwrap_or(1.0).abs().log10();
                let exponent = if size.is_finite() { size.ceil() as i32 - digits } else { -digits }.max(-30);
                let suffix = if &**name == "float" { "f" } else { "" };
                format!("assertEquals({}, {actual}, 1e{exponent}{suffix})", self.value(expected, ty, false))
            }
            Value::Group { ty: name, .. } if name.ends_with("[]") => {
                let cast = if *name == ty.name { String::new() } else { format!("({}) ", self.spelling.ty(name)) };
                let (value, is_flat) = (self.value(expected, ty, false), Ty::named(name).item(0).is_primitive());
                let is_rare =
                    ["double[]", "float[]", "boolean[]"].contains(&&**name) && self.style.dialect != Dialect::Jupiter;
                match is_rare || matches!(self.style.dialect, Dialect::Junit3 | Dialect::TestNg) {
                    true => {
                        let (arrays, equals) =
                            (self.spelling.class("java.util.Arrays"), if is_flat { "equals" } else { "deepEquals" });
                        format!("assertTrue({arrays}.{equals}({value}, {cast}{actual}))")
                    }
                    false => format!("assertArrayEquals({value}, {cast}{actual})"),
                }
            }
            Value::Group { ty: name, items }
                if items.is_empty()
                    && *ty.name != *OBJECT
                    && self.api.fits(name, &ty.name)
                    && *ty.name != *"java.lang.Iterable" =>
            {
                format!("assertTrue({actual}.isEmpty())")
            }
            Value::Group { ty: name, items }
                if name.ends_with("List") && items.iter().all(|it| type_of(it).is_some()) =>
            {
                let items = items.iter().map(|item| self.value(item, &Ty::named(OBJECT), false)).join(", ");
                format!("assertEquals({}.asList({items}), {actual})", self.spelling.class("java.util.Arrays"))
            }
            _ => format!("assertEquals({}, {actual})", self.value(expected, ty, false)),
        };
        self.lines.push(line + ";");
    }

    fn expect(&mut self, class: &str, message: Option<&str>, call: &str) {
        let class = self.spelling.class(class);
        let check = message.map(|message| format!("assertEquals({}, thrown.getMessage());", string_literal(message)));
        let text = if self.style.has_assert_throws() {
            let kept = check.as_ref().map_or(String::new(), |_| format!("{class} thrown = "));
            format!("{kept}assertThrows({class}.class, () -> {call});\n{}", check.unwrap_or_default())
        } else {
            let handler = check.unwrap_or("// As expected.".to_owned());
            format!(
                "try {{\n    {call};\n    fail(\"expected {class}\");\n}} catch ({class} thrown) {{\n    {handler}\n}}"
            )
        };
        self.lines.extend(text.lines().map(String::from));
    }
}
