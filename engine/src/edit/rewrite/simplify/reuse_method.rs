//! Code that repeats the body of one of its class's methods calls that method.

use itertools::Itertools;

use super::fragment::{Fragment, methods_of};
use super::writing::Written;
use super::{Code, Draft, Rewrite, Rule};
use crate::edit::rewrite::analysis::Variable;
use crate::semantics::precedence::PRIMARY;
use crate::source::kinds::*;

pub const RULE: Rule = Rule {
    name: "reuse-method",
    why: "The method's body is the same code but for the names of locals, and no subclass can override it.",
    cues: &[""],
    find: |class| all(class).into_iter().next(),
};

/// Less code than this is the same by chance.
const LEAST_TOKENS: usize = 12;

/// A method, and the code that a call of it can stand for.
struct Callee<'a> {
    body: Fragment<'a>,
    /// The local that the method returns after `body`.
    result: Option<Variable<'a>>,
}

pub fn all(class: Code) -> Vec<Rewrite> {
    let methods = methods_of(class);
    let callees =
        methods.iter().flat_map(|it| callees(*it, class)).filter(|it| it.body.tokens >= LEAST_TOKENS).collect_vec();
    if callees.is_empty() {
        return Vec::new();
    }
    let kinds = callees.iter().map(|it| it.body.parts[0].kind()).filter(|it| !is_plain_statement(it)).collect_vec();
    let mut found = Vec::new();
    for method in methods {
        let values = method.descendants().filter(|it| it.is_any(&kinds) && !it.is(LOCAL_VARIABLE_DECLARATION));
        let values = values.filter(|it| it.routine() == Some(method)).map(|it| Fragment::new(method, &[it]));
        for copy in Fragment::all_in(method).into_iter().chain(values) {
            found.extend(callees.iter().filter(|it| it.body.key == copy.key).find_map(|it| call(it, &copy)));
        }
    }
    found
}

fn callees<'a>(method: Code<'a>, class: Code) -> Vec<Callee<'a>> {
    let is_bound =
        ["private", "static", "final"].iter().any(|it| method.has_modifier(it)) || class.has_modifier("final");
    let statements = method.field("body").map(Code::statements).unwrap_or_default();
    let Some((last, rest)) = statements.split_last() else { return Vec::new() };
    if !is_bound
        || !method.is(METHOD_DECLARATION)
        || method.has_modifier("synchronized")
        || method.is_annotated(&["Override"])
    {
        return Vec::new();
    }
    let callee = |parts: &[Code<'a>], result| Callee { body: Fragment::new(method, parts), result };
    let value = last.of(RETURN_STATEMENT).and_then(Code::only_child).map(Code::bare);
    let shorter = match value.filter(|it| it.is_exactly(method.returned_type()) && !it.takes_type_from_context()) {
        Some(value) if rest.is_empty() => Some(callee(&[value], None)).filter(|_| value.constant().is_none()),
        Some(value) => value.local().map(|result| callee(rest, Some(result))),
        None => None,
    };
    [callee(&statements, None)].into_iter().chain(shorter).collect()
}

fn call(Callee { body, result }: &Callee, copy: &Fragment) -> Option<Rewrite> {
    let (callee, interface) = (body.method, copy.interface()?);
    let counterpart = |local: Variable| Some(copy.locals()[body.locals().iter().position(|it| *it == local)?]);
    let parameters = callee.field("parameters")?.children();
    let arguments: Vec<_> =
        parameters.iter().map(|it| counterpart(it.field("name")?.local()?)).collect::<Option<_>>()?;
    let declared = callee.child_of_kind(THROWS).map(Code::children).unwrap_or_default();
    let thrown = body.thrown();
    // Of two methods with one body, only the later calls the other. Twins may well be meant to go their own ways.
    let names_in = |method: Code| Some(method.field("body")?.descendants().filter(|it| it.is(IDENTIFIER)).count());
    let is_twin = names_in(copy.method) == names_in(callee);
    if callee == copy.method
        || is_twin && callee.start() > copy.method.start()
        || copy.method.has_modifier("static") && !callee.has_modifier("static")
        || copy.last().ancestors().any(|it| it.is(EXPLICIT_CONSTRUCTOR_INVOCATION))
        || interface.output != result.and_then(counterpart)
        || interface.returns && !std::ptr::eq(callee.returned_type()?, copy.method.returned_type()?)
        || !declared.iter().all(|it| thrown.iter().any(|ty| it.is_exactly(Some(ty))))
        || copy.holds(TRIES)
    {
        return None;
    }
    let (site, name) = (copy.parts[0], callee.name()?);
    let mut draft = Draft::new(&RULE, site);
    if site.parent()?.is_block() {
        draft.replace_range(copy.range(), copy.calling(name, &arguments, &interface)?);
    } else {
        let template = format!("{name}({})", arguments.iter().map(|it| it.name()).join(", "));
        let site = Some(site).filter(|it| it.written_by().is_none())?;
        Written { template, precedence: PRIMARY }.replace(site, &mut draft);
    }
    draft.finish()
}
