//! A constant array, collection, formatter or big number is built once, in a static field.

use itertools::Itertools;

use super::regex_table;
use crate::edit::rewrite::{Call, Code, Draft, Loop, Rewrite, Rule, STRING, Variable, names};
use crate::source::facts::{Constant, SymbolKind, Trait};
use crate::source::kinds::*;

pub const RULE: Rule = Rule {
    name: "static-constant",
    why: "Builds a constant value once, not on every call. Building it cannot fail, and it is only ever read.",
    cues: &["[]", "asList", ".of", "values()", "Big", "new Hash", "new Linked", "new Tree", "new ArrayList"],
    find,
};

const FORMATTER: &str = "java.time.format.DateTimeFormatter";
const NUMBER: &str = "NUMBER";
const COLLECTIONS: &[&str] = &["ArrayList", "HashSet", "LinkedHashSet", "HashMap", "LinkedHashMap"];

fn find(code: Code) -> Option<Rewrite> {
    let (noun, is_safe_use) = classify(code)?;
    let local = code.parent_of(VARIABLE_DECLARATOR).and_then(Code::declared_local);
    let mut draft = Draft::new(&RULE, code);
    let home = draft.home()?;
    let filling = local.map(filling).unwrap_or_default();
    let uses = local.map_or(vec![code], |it| it.uses().split_off(filling.len()));
    let is_empty = code.call().is_some_and(|it| it.name() == "<init>" && it.arguments.is_empty()) && filling.is_empty();
    let is_regex_table = local.is_some() && uses.iter().any(|it| it.parent().and_then(regex_table::find).is_some());
    let is_only_read = uses.iter().all(|&it| is_safe_use(it));
    let is_shareable = is_only_read || noun == NUMBER && local.is_none_or(|it| it.writes().is_empty());
    if is_empty || is_regex_table || uses.is_empty() || !is_shareable {
        return None;
    }
    // Other code cannot change a number, but it could tell that it gets the same one twice.
    draft.needs(is_only_read);

    let declared = local.and_then(|it| it.own_statement()?.field("type")).filter(|it| it.text() != "var");
    let ty = local.map_or(code.ty(), |it| Some(it.ty())).filter(|ty| !ty.text.contains('&'))?;
    let ty = match declared
        .filter(|_| local.and_then(Variable::declarator).is_some_and(|it| it.field("dimensions").is_none()))
    {
        Some(declared) => home.relocated(declared)?,
        None => draft.type_name(ty)?,
    };
    let name = match local.map(Variable::name).filter(|it| names::is_telling(it)) {
        Some(name) => names::constant_case(name),
        None if noun == "VALUES" && code.call().is_some_and(|it| it.name() == "values") => noun.to_owned(),
        None => match code.parent().and_then(Loop::of).and_then(Loop::each).map(|(element, _)| element.name()) {
            Some(element) if names::is_telling(element) => format!("{}_{noun}", names::constant_case(element)),
            _ => format!("{}_{noun}", names::topic(code)),
        },
    };
    let comment = format!("Read by {}, and never changed.", names::method_name(code));
    let fill: Option<Vec<_>> = filling
        .iter()
        .map(|call| Some(format!("{}{}", call.name(), home.relocated(call.code.field("arguments")?)?)))
        .collect();
    let constant = draft.add(home.filled_constant(&name, &comment, &ty, &home.relocated(code)?, fill?));
    if let Some(local) = local {
        let declaration = local.own_statement()?;
        draft.remove_from(declaration, filling.last().map_or(Some(declaration), |call| call.code.parent())?)?;
        draft.claim(local);
    }
    uses.into_iter().for_each(|it| draft.replace(it, &constant));
    draft.finish()
}

type IsSafeUse = fn(Code) -> bool;

/// For a value that can be built ahead: a word for its name, and which uses allow it to be shared.
fn classify(code: Code) -> Option<(&'static str, IsSafeUse)> {
    let Some(call) = code.call() else {
        let entries =
            code.of(ARRAY_CREATION_EXPRESSION).map_or(Some(code), |it| it.field("value"))?.of(ARRAY_INITIALIZER)?;
        let is_outermost = code.has_parent(VARIABLE_DECLARATOR) || code.is(ARRAY_CREATION_EXPRESSION);
        let is_flat = entries.children().len() > 1 && entries.children().iter().all(|it| it.constant().is_some());
        return (is_outermost && is_flat).then_some(("VALUES", is_only_read));
    };
    match (call.method.owner.as_str(), call.name()) {
        (FORMATTER, "ofPattern") if is_fixed_format(&call) => Some(("FORMATTER", |it| {
            it.receiver_of().is_some_and(|call| call.is_named("format parse"))
                || it.argument_of().is_some_and(|(call, _)| call.is_from("java.time."))
        })),
        ("java.math.BigDecimal" | "java.math.BigInteger", "<init>") if is_number(&call) => Some((NUMBER, |it| {
            it.receiver_of().or_else(|| Some(it.argument_of()?.0)).is_some_and(|call| call.is_from("java.math."))
        })),
        (owner, "values") if is_own_enum(code, owner) && call.arguments.is_empty() && call.is_plainly_static() => {
            Some(("VALUES", is_only_read))
        }
        _ => is_collection(code)
            .then_some((if code.ty()?.is_a("java.util.Map") { "TABLE" } else { "VALUES" }, is_queried)),
    }
}

/// Another enum would be initialised earlier than it is now.
fn is_own_enum(code: Code, owner: &str) -> bool {
    code.facts().class_at(code.start()).is_some_and(|class| class.name == owner && code.facts()[class.ty].is_enum)
}

/// Whether this makes a collection of constants and cannot fail. It recurses no deeper than the syntax tree.
fn is_collection(code: Code) -> bool {
    let Some(call) = code.call() else { return false };
    let constants: Option<Vec<_>> = call.arguments.iter().map(|it| it.constant()).collect();
    let constants = constants.filter(|it| it.len() > 1 && call.is_plainly_static());
    match (call.method.owner.strip_prefix("java.util.").unwrap_or_default(), call.name()) {
        ("Arrays", "asList") | ("List", "of") => constants.is_some(),
        // These throw on duplicates.
        ("Set", "of") => constants.is_some_and(|it| it.iter().all_unique()),
        ("Map", "of") => constants.is_some_and(|it| it.iter().step_by(2).all_unique()),
        (class, "<init>") => COLLECTIONS.contains(&class) && call.arguments.iter().all(|&it| is_collection(it)),
        _ => false,
    }
}

/// The calls of `add` and `put`, with constants, that directly follow the declaration of a modifiable collection.
fn filling(local: Variable<'_>) -> Vec<Call<'_>> {
    let Some(declaration) =
        local.own_statement().filter(|_| local.initialiser().is_some_and(|it| it.is(OBJECT_CREATION_EXPRESSION)))
    else {
        return Vec::new();
    };
    let following =
        declaration.parent().into_iter().flat_map(Code::statements).filter(|it| it.start() >= declaration.end());
    let calls = following.map_while(|statement| statement.expression()?.call());
    let fills = |call: &Call| {
        call.receiver.and_then(Code::local) == Some(local)
            && matches!((call.name(), call.arguments.len()), ("add", 1) | ("put", 2))
            && call.arguments.iter().all(|it| it.constant().is_some())
    };
    calls.take_while(fills).collect()
}

/// Whether this use of an array only reads it. The file's own methods are followed one call deep.
pub fn is_only_read(array: Code) -> bool {
    let is_passed_safely = |(call, position): (Call, usize)| match call.parameter(position) {
        // Variable arguments may take it as one element.
        Some(parameter) => {
            array.has_type(&parameter.ty().erased) && parameter.uses().into_iter().all(Code::is_read_in_place)
        }
        None if call.is("java.util.Arrays", "asList") => {
            call.code.type_argument(0).is_some_and(|it| it.element.is_none())
                && call.arguments.len() == 1
                && is_queried(call.code)
        }
        None => call.is(STRING, "<init> join") || call.is("java.util.Arrays", "binarySearch stream"),
    };
    array.is_read_in_place() || array.argument_of().is_some_and(is_passed_safely)
}

pub fn is_queried(collection: Code) -> bool {
    collection
        .receiver_of()
        .is_some_and(|call| call.has(Trait::LooksUp) || call.has(Trait::AsksSize) || call.name() == "stream")
        || collection.has_parent(ENHANCED_FOR_STATEMENT)
}

fn is_number(call: &Call) -> bool {
    let [text] = call.arguments[..] else { return false };
    let Some(Constant::String(text)) = text.constant() else { return false };
    let parts = if call.is_on("java.math.BigDecimal") { 2 } else { 1 };
    let mut digits = text.strip_prefix('-').unwrap_or(text).splitn(parts, '.');
    digits.all(|it| !it.is_empty() && it.bytes().all(|c| c.is_ascii_digit()))
}

/// Whether a date pattern is valid, and means the same whatever the default locale is.
fn is_fixed_format(call: &Call) -> bool {
    const NUMERIC: &[&str] = &[
        "yy", "yyyy", "uuuu", "M", "MM", "d", "dd", "H", "HH", "h", "hh", "mm", "ss", "SSS", "SSSSSS", "X", "XXX", "Z",
    ];
    const WORDED: &[&str] = &["MMM", "MMMM", "EEE", "EEEE", "a", "z"];
    let Some(Constant::String(pattern)) = call.arguments[0].constant() else { return false };
    let locale = call
        .arguments
        .get(1)
        .map(|it| it.symbol().is_some_and(|it| it.kind == SymbolKind::Field && it.owner == "java.util.Locale"));
    let runs = pattern.split('\'').step_by(2).flat_map(|unquoted| unquoted.as_bytes().chunk_by(|a, b| a == b));
    let is_known = |run: &str| {
        NUMERIC.contains(&run)
            || locale.is_some() && WORDED.contains(&run)
            || run.starts_with([' ', '-', '/', ':', '.', ',', '_'])
    };
    call.is_plainly_static()
        && locale != Some(false)
        && pattern.matches('\'').count() % 2 == 0
        && runs.into_iter().all(|run| str::from_utf8(run).is_ok_and(is_known))
}

#[cfg(test)]
mod tests {
    use crate::edit::rewrite::examples::{Example::*, check};

    #[test]
    fn examples() {
        check(&super::RULE, &[
            Proved(
                "static int f(int i) { int[] weights = { 1, 3, 7 }; return weights[i] + weights.length; }",
                "private static final int[] WEIGHTS = { 1, 3, 7 };
                 static int f(int i) { return WEIGHTS[i] + WEIGHTS.length; }",
            ),
            Proved(
                r#"static boolean f(String s) { return new HashSet<>(Arrays.asList("a", "b")).contains(s); }"#,
                r#"private static final HashSet<String> F_VALUES = new HashSet<>(Arrays.asList("a", "b"));
                   static boolean f(String s) { return F_VALUES.contains(s); }"#,
            ),
            Proved(
                r#"static int f(String s) {
                       Map<String, Integer> scores = new HashMap<>();
                       scores.put("a", 1);
                       scores.put("b", 2);
                       return scores.get(s);
                   }"#,
                r#"private static final Map<String, Integer> SCORES = new HashMap<>();
                   static { SCORES.put("a", 1); SCORES.put("b", 2); }
                   static int f(String s) { return SCORES.get(s); }"#,
            ),
            Proved(
                "enum C { A, B; static C at(int i) { return values()[i]; } }
                 static Object f(int i) { return C.at(i); }",
                "enum C { A, B; private static final C[] VALUES = values(); static C at(int i) { return VALUES[i]; } }
                 static Object f(int i) { return C.at(i); }",
            ),
            Proved(
                r#"static String f(long day) {
                       return java.time.LocalDate.ofEpochDay(day)
                               .format(java.time.format.DateTimeFormatter.ofPattern("dd.MM.yyyy"));
                   }"#,
                r#"private static final DateTimeFormatter F_FORMATTER =
                           java.time.format.DateTimeFormatter.ofPattern("dd.MM.yyyy");
                   static String f(long day) { return java.time.LocalDate.ofEpochDay(day).format(F_FORMATTER); }"#,
            ),
            Proved(
                r#"static Object f(long n) {
                       BigDecimal rate = new BigDecimal("0.19"); return rate.multiply(BigDecimal.valueOf(n));
                   }"#,
                r#"private static final BigDecimal RATE = new BigDecimal("0.19");
                   static Object f(long n) { return RATE.multiply(BigDecimal.valueOf(n)); }"#,
            ),
            Unproved(
                r#"static Object f() { BigDecimal rate = new BigDecimal("0.19"); return Arrays.asList(rate); }"#,
                r#"private static final BigDecimal RATE = new BigDecimal("0.19");
                   static Object f() { return Arrays.asList(RATE); }"#,
            ),
            Trap(r#"Object f(BigDecimal n) { BigDecimal sum = new BigDecimal("0"); sum = sum.add(n); return sum; }"#),
            Trap("int f(int i) { int[] all = { 1, 2 }; all[i]++; return all[0]; }"),
            Trap("int f(int i) { int[] all = { 2, 1 }; Arrays.sort(all); return all[i]; }"),
            Trap("void g(int[]... rows) { rows[0][0]++; } int f() { int[] all = { 1, 2 }; g(all); return all[0]; }"),
            Trap("int f() { int[] all = { 1, 2 }; Arrays.asList(all).get(0)[0]++; return all[0]; }"),
            Trap("int[] f() { int[] all = { 1, 2 }; return all; }"),
            Trap(
                "int f(int i) {
                     int[] all = { 1, i }; int[][] rows = { { 1, 2 }, { 3, 4 } }; rows[i][0] = 0; return all[i];
                 }",
            ),
            Trap(
                "boolean f(int i) {
                     List<Integer> all = Arrays.asList(1, 2); all.set(0, i); return Set.of(1, 1).contains(i);
                 }",
            ),
            Trap("int f(int i) { List<Integer> all = new ArrayList<>(); all.add(1); all.add(i); return all.size(); }"),
            Trap(
                r#"Object f(java.time.LocalDate d) {
                       return d.format(java.time.format.DateTimeFormatter.ofPattern("d MMMM"));
                   }"#,
            ),
            Trap(
                r#"Object f(Date d) {
                       return new java.text.SimpleDateFormat("yyyy").format(d) + new BigDecimal("1,5").abs();
                   }"#,
            ),
            Trap("Object f(int i) { return Thread.State.values()[i]; }"),
        ]);
    }
}
