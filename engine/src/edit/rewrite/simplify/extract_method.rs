//! Statements that a class repeats move into a private method.

use std::cmp::Reverse;
use std::collections::HashSet;
use std::ops::Range;

use heck::ToUpperCamelCase;
use itertools::Itertools;

use super::fragment::{Fragment, Interface, methods_of};
use super::writing::moved;
use super::{Code, Draft, Rewrite, Rule, names, style};
use crate::source::facts::SymbolKind;
use crate::source::kinds::*;
use crate::source::ranges::overlap;

pub const RULE: Rule = Rule {
    name: "extract-method",
    why: "The copies differ only in the names of locals, assign none outside themselves, and jump nowhere else. The new \
          method's name is a guess from its code.",
    cues: &[""],
    find: |class| all(class).into_iter().next(),
};

const LEAST_STATEMENTS: usize = 3;
const MOST_PARAMETERS: usize = 4;
/// A new method must save this many tokens to be worth its name.
const LEAST_SAVING: usize = 20;

/// The extractions in a class. Those that save most come first, and none overlaps another.
pub fn all(class: Code) -> Vec<Rewrite> {
    let methods = methods_of(class);
    if methods.is_empty() || class.has_members_listed(SymbolKind::Method) {
        return Vec::new();
    }
    let fragments = methods.into_iter().flat_map(Fragment::all_in).filter(|it| it.tokens > LEAST_SAVING);
    let groups = fragments.into_group_map_by(|it| it.key).into_values().filter(|copies| copies.len() > 1);
    let groups =
        groups.sorted_by_key(|copies| (Reverse(copies[0].tokens * (copies.len() - 1)), copies[0].range().start));
    let (mut rewrites, mut used, mut taken) = (Vec::new(), Vec::<Range<usize>>::new(), HashSet::new());
    for copies in groups {
        let mut free: Vec<(Fragment, Interface)> = Vec::new();
        for copy in copies {
            let range = copy.range();
            let mut others = used.iter().cloned().chain(free.iter().map(|(it, _)| it.range()));
            if !others.any(|it| overlap(&it, &range)) && !has_comment(&copy) {
                free.extend(copy.interface().map(|interface| (copy, interface)));
            }
        }
        if let Some(rewrite) = extract(&free, &mut taken) {
            used.extend(free.iter().map(|(it, _)| it.range()));
            rewrites.push(rewrite);
        }
    }
    rewrites
}

fn extract(copies: &[(Fragment, Interface)], taken: &mut HashSet<String>) -> Option<Rewrite> {
    let [(model, interface), .., (last, _)] = copies else { return None };
    let role = |(copy, interface): &(Fragment, Interface)| {
        let result = interface.returns.then(|| copy.method.returned_type().map(|it| it.text.clone()));
        (interface.output.map(|output| copy.locals().iter().position(|it| *it == output)), result)
    };
    let (inputs, thrown) = (&interface.inputs, model.thrown());
    let cost = 12 + 4 * inputs.len() + copies.len() * (6 + 2 * inputs.len());
    let statements =
        model.descendants().filter(|it| is_plain_statement(it.kind()) || it.is(LOCAL_VARIABLE_DECLARATION));
    // Three of one statement are an arbitrary slice of a run, which has no meaning of its own.
    let is_run = model.parts.len() > 1 && model.parts.iter().map(|it| it.text()).all_equal();
    if !copies.iter().map(role).all_equal()
        || is_run
        || inputs.len() > MOST_PARAMETERS
        || statements.count() < LEAST_STATEMENTS
        || model.tokens * (copies.len() - 1) < cost + LEAST_SAVING
        || model.holds(TRIES)
        || copies.iter().any(|(it, _)| it.method.is(CONSTRUCTOR_DECLARATION) && reads_final_field(it))
    {
        return None;
    }
    let (site, file) = (model.parts[0], model.method.context.file);
    let name = name_for(model, interface)
        .filter(|name| !names::words(file.text()).contains(&name.as_str()) && !taken.contains(name))?;
    let mut draft = Draft::new(&RULE, site);
    let result = match interface.output {
        Some(output) => draft.type_name(output.ty())?,
        None if interface.returns => draft.type_name(model.method.returned_type()?)?,
        None => "void".to_owned(),
    };
    let parameters: Option<Vec<_>> = inputs
        .iter()
        .map(|it| Some(format!("{}{} {}", draft.final_(), draft.type_name(it.ty())?, it.name())))
        .collect();
    let thrown: Vec<_> = thrown.into_iter().map(|it| draft.type_name(it)).collect::<Option<_>>()?;
    let throws = if thrown.is_empty() { String::new() } else { format!(" throws {}", thrown.join(", ")) };
    let is_static = copies.iter().any(|(it, _)| it.method.has_modifier("static"));
    let body = moved(file, model.range(), file.indentation_at(site.start()), 1)?;
    let ending = interface.output.map_or(String::new(), |it| format!("\n\treturn {};", it.name()));
    let head = format!(
        "private {}{result} {name}({}){throws}",
        if is_static { "static " } else { "" },
        parameters?.join(", ")
    );
    for (copy, interface) in copies {
        draft.replace_range(copy.range(), copy.calling(&name, &interface.inputs, interface)?);
    }
    let end = style::end_with_comment(file, place_after(last.method).node);
    draft.replace_range(end..end, format!("\n\n{head} {{\n\t{body}{ending}\n}}"));
    let rewrite = draft.finish()?;
    taken.insert(name);
    Some(rewrite)
}

fn has_comment(copy: &Fragment) -> bool {
    let (range, last) = (copy.range(), copy.last());
    let mut neighbours = last.parent().into_iter().flat_map(Code::descendants);
    neighbours.any(|it| it.node.is_extra() && range.contains(&it.start()))
        || style::end_with_comment(last.context.file, last.node) > range.end
}

/// Only a constructor itself is checked for reading a final field too early.
fn reads_final_field(copy: &Fragment) -> bool {
    copy.descendants()
        .filter_map(Code::symbol)
        .any(|it| it.kind == SymbolKind::Field && it.has("final") && !it.is_static() && it.site.is_some())
}

/// Constructors and overloads stay together.
fn place_after(method: Code) -> Code {
    let row = std::iter::successors(Some(method), |it| it.next_sibling().filter(|next| next.name() == method.name()));
    row.last().unwrap_or(method)
}

/// A verb and its object, from what the statements give or do. Code that suggests no name is left where it is.
fn name_for(model: &Fragment, interface: &Interface) -> Option<String> {
    let phrase = |verb: &str, object: &str| Some(format!("{verb}{}", object.to_upper_camel_case()));
    let subject = interface.inputs.iter().map(|it| it.name()).find(|name| name.len() > 2);
    let result = interface.output.or_else(|| model.last().only_child().filter(|_| interface.returns)?.local());
    if let Some(result) = result {
        let class = result.ty().erased.rsplit(['.', '$']).next().filter(|_| !result.ty().is_primitive());
        let object = Some(result.name()).filter(|name| names::is_telling(name)).or(class)?;
        let is_made =
            result.initialiser().is_some_and(|it| it.is_any(&[OBJECT_CREATION_EXPRESSION, ARRAY_CREATION_EXPRESSION]));
        return phrase(if is_made { "create" } else { "compute" }, object);
    } else if interface.returns {
        return phrase("do", model.method.name()?);
    }
    let actions = model.descendants().filter(|it| it.is_statement()).collect_vec();
    let mut fields = actions.iter().filter_map(|it| it.children().first()?.variable().filter(|_| it.call().is_none()));
    if let Some(field) = fields.find(|it| !it.symbol().is_local()) {
        return phrase("update", field.name());
    }
    match actions.iter().rev().find_map(|it| it.call()) {
        Some(call) => {
            let verb = call.name().split(char::is_uppercase).next()?;
            let receiver = call.code.descendants().find_map(Code::variable).filter(|_| call.receiver.is_some());
            let others = interface.inputs.iter().filter(|it| Some(**it) != receiver).map(|it| it.name());
            phrase(verb, others.chain(receiver.map(|it| it.name())).find(|name| name.len() > 2)?)
        }
        None if actions.is_empty() => phrase("check", subject.unwrap_or("state")),
        None => phrase("update", subject?),
    }
}
