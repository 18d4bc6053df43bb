//! Code that a method of the JDK already holds.

use std::sync::LazyLock;

use super::idiom::{self, Idiom, Match, choices, idioms};
use super::{Code, Rule};
use crate::edit::rewrite::analysis::{COLLECTION, LIST, MAP, is_sound_key};
use crate::edit::rewrite::code::STRING;
use crate::source::facts::Type;
use crate::source::kinds::*;

pub const RULE: Rule = Rule {
    name: "jdk-method",
    why: "Calls the method of the JDK that is specified to do the same, and that the project's release has.",
    cues: &[""],
    find: |code| idiom::apply(&RULE, &IDIOMS, code),
};

static IDIOMS: LazyLock<Vec<Idiom>> =
    LazyLock::new(|| [searches(), nulls(), numbers(), loops()].into_iter().flatten().flatten().collect());

fn searches() -> Vec<Vec<Idiom>> {
    let is_text = |it: &Match| it.get("a").has_type(STRING) && is_positive(it);
    let is_container = |it: &Match| {
        [COLLECTION, MAP].iter().any(|interface| is_jdk(it.get("a"), interface, "isEmpty size")) && is_positive(it)
    };
    let is_search = |it: &Match| {
        (it.get("a").has_type(STRING) && it.get("b").has_type(STRING) || is_jdk(it.get("a"), LIST, "contains indexOf"))
            && is_positive(it)
    };
    vec![
        idioms(&["$a.length() == 0", "$a.length() < 1", "$a.length() <= 0"], "$a.isEmpty()", is_text),
        idioms(&["$a.length() != 0", "$a.length() > 0", "$a.length() >= 1"], "!$a.isEmpty()", is_text),
        idioms(&["$a.size() == 0", "$a.size() < 1", "$a.size() <= 0"], "$a.isEmpty()", is_container),
        idioms(&["$a.size() != 0", "$a.size() > 0", "$a.size() >= 1"], "!$a.isEmpty()", is_container),
        idioms(&["$a.indexOf($b) >= 0", "$a.indexOf($b) != -1", "$a.indexOf($b) > -1"], "$a.contains($b)", is_search),
        idioms(&["$a.indexOf($b) < 0", "$a.indexOf($b) == -1"], "!$a.contains($b)", is_search),
        idioms(&["$a.substring($b, $a.length())"], "$a.substring($b)", |it| {
            it.get("a").has_type(STRING)
                && it.get("a").is_plain_variable()
                && it.get("a").is_pure()
                && it.get("b").is_pure()
        }),
        choices(&[["$m.containsKey($k)", "$m.get($k)", "$d"]], "$m.getOrDefault($k, $d)", |it| {
            let (map, default) = (it.get("m"), it.get("d"));
            it.release() >= 8
                && map.has_plain_lookups() == Some(true)
                && map.is_pure()
                && it.get("k").is_pure()
                && default.is_inert()
                && default.is_exactly(map.type_argument(1))
        }),
    ]
}

fn nulls() -> Vec<Vec<Idiom>> {
    let has_default =
        |it: &Match| is_optional(it) && (it.get("b").known_string().is_some() || it.get("b").is(NULL_LITERAL));
    let is_required = |it: &Match| {
        let thrown = it.code.descendants().find(|part| part.is(OBJECT_CREATION_EXPRESSION));
        let is_standard = thrown.is_some_and(|it| it.has_type("java.lang.NullPointerException"));
        it.release() >= 7
            && is_standard
            && it.hole("m").is_none_or(|message| message.known_string().is_some())
            && it.get("a").is_plain_variable()
    };
    vec![
        idioms(&["$a == $b || $a != null && $a.equals($b)"], "Objects.equals($a, $b)", are_equatable),
        // `Objects.equals` does not ask an object whether it equals itself.
        choices(
            &[["$a == null", "$b == null", "$a.equals($b)"], ["$a != null", "$a.equals($b)", "$b == null"]],
            "Objects.equals($a, $b)",
            |it| are_equatable(it) && it.get("a").ty().is_some_and(is_sound_key),
        ),
        choices(
            &[["$a == null", "0", "$a.hashCode()"], ["$a != null", "$a.hashCode()", "0"]],
            "Objects.hashCode($a)",
            is_optional,
        ),
        choices(
            &[["$a == null", "$b", "$a.toString()"], ["$a != null", "$a.toString()", "$b"]],
            "Objects.toString($a, $b)",
            has_default,
        ),
        idioms(
            &["if ($a == null) throw new NullPointerException($m);"],
            "Objects.requireNonNull($a, $m);",
            is_required,
        ),
        idioms(&["if ($a == null) throw new NullPointerException();"], "Objects.requireNonNull($a);", is_required),
    ]
}

fn numbers() -> Vec<Vec<Idiom>> {
    let larger = [["$a > $b", "$a", "$b"], ["$a >= $b", "$a", "$b"], ["$a < $b", "$b", "$a"], ["$a <= $b", "$b", "$a"]];
    let smaller = larger.map(|[test, yes, no]| [test, no, yes]);
    let order = [
        ["$a < $b", "-1", "($a == $b ? 0 : 1)"],
        ["$a < $b", "-1", "($a > $b ? 1 : 0)"],
        ["$a > $b", "1", "($a < $b ? -1 : 0)"],
        ["$a == $b", "0", "($a < $b ? -1 : 1)"],
    ];
    let are_whole = |it: &Match| are_all(it, "int") || are_all(it, "long");
    vec![
        choices(&larger, "Math.max($a, $b)", are_whole),
        choices(&smaller, "Math.min($a, $b)", are_whole),
        choices(
            &[["$a < 0", "-$a", "$a"], ["$a >= 0", "$a", "-$a"], ["$a > 0", "$a", "-$a"]],
            "Math.abs($a)",
            are_whole,
        ),
        choices(&order, "Integer.compare($a, $b)", |it| it.release() >= 7 && are_all(it, "int")),
        choices(&order, "Long.compare($a, $b)", |it| it.release() >= 7 && are_all(it, "long")),
    ]
}

fn loops() -> Vec<Vec<Idiom>> {
    let fills =
        ["for (int $i = 0; $i < $a.length; $i++) $a[$i] = $x;", "for (int $i = 0; $i < $a.length; ++$i) $a[$i] = $x;"];
    let adds = ["for ($T $x : $a) $c.add($x);"];
    vec![
        idioms(&fills, "Arrays.fill($a, $x);", |it| {
            let (array, value) = (it.get("a"), it.get("x"));

            let is_fixed =
                value.constant().is_some() || value.local().is_some_and(|local| Some(local) != it.get("i").local());
            array.is_plain_variable() && array.is_inert() && is_fixed && value.is_exactly(element_type(array))
        }),
        idioms(&adds, "Collections.addAll($c, $a);", |it| {
            adds_all(it) && it.get("T").is_exactly(element_type(it.get("a"))) && is_reference(it.get("T"))
        }),
        idioms(&adds, "$c.addAll($a);", |it| {
            let (source, sink) = (it.get("a"), it.get("c"));
            adds_all(it)
                && is_jdk(source, COLLECTION, "iterator size toArray")
                && it.get("T").is_exactly(source.type_argument(0))
                && sink
                    .local()
                    .is_some_and(|local| local.is_private_during(it.code) && local.uses_in(it.code).len() == 1)
        }),
    ]
}

/// A project's class may give the `methods` different meanings, or define one by another.
fn is_jdk(code: Code, interface: &str, methods: &str) -> bool {
    code.ty().is_some_and(|ty| ty.is_a(interface)) && code.keeps_contract_of(methods)
}

/// Whether `Objects` exists, and `$a` may be evaluated once in the place of twice.
fn is_optional(found: &Match) -> bool {
    found.release() >= 7 && found.get("a").is_pure()
}

/// `!(a.size() > 0)` would gain a second negation.
fn is_positive(found: &Match) -> bool {
    found.code.wrapped().parent().is_none_or(|it| !it.is(UNARY_EXPRESSION))
}

fn is_reference(code: Code) -> bool {
    code.ty().is_some_and(Type::is_reference)
}

fn element_type(array: Code<'_>) -> Option<&Type> {
    Some(&array.facts()[array.ty()?.element?])
}

/// A class may overload `equals` for its own type.
fn are_equatable(found: &Match) -> bool {
    let mut calls = found.code.descendants().chain(found.code.next_sibling().into_iter().flat_map(Code::descendants));
    let equals = calls.find_map(|it| it.call().filter(|call| call.name() == "equals"));
    found.release() >= 7
        && equals.is_some_and(|call| call.method.parameters == ["java.lang.Object"])
        && ["a", "b"].iter().all(|name| found.get(name).is_pure() && is_reference(found.get(name)))
}

/// Constants may stand where a call cannot, and may be narrowed without a cast.
fn are_all(found: &Match, primitive: &str) -> bool {
    let operands = || ["a", "b"].into_iter().filter_map(|name| found.hole(name));
    operands().all(|it| it.has_type(primitive) && it.is_pure()) && operands().any(|it| it.constant().is_none())
}

fn adds_all(found: &Match) -> bool {
    let sink = found.get("c");
    sink.is_plain_variable() && sink.is_non_null() && sink.exact_class().is_some() && sink.is_ordinary_collection()
}
