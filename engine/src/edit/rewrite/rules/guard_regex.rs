//! `TAG.matcher(s).replaceAll("")` is skipped for a string without a `<`.

use super::regex_search::Search;
use super::regex_shape::{LETTERS, Shape};
use super::scan::{self, Scan};
use super::{literal_replace, regex_scan, replace_scan};
use crate::edit::rewrite::{Characters, Code, Draft, Loop, Rewrite, Rule, STRING, char_literal, names};
use crate::source::kinds::*;

pub const RULE: Rule = Rule {
    name: "guard-regex",
    why: "Skips a regular expression for a string that lacks a character which every match contains.",
    cues: &["matches", "find", "lookingAt", "replaceAll", "replaceFirst"],
    find,
};

fn find(code: Code) -> Option<Rewrite> {
    let search = Search::of(code, "matches find lookingAt replaceAll replaceFirst")?;
    let is_replaced = [regex_scan::find, replace_scan::find, literal_replace::find].iter().any(|it| it(code).is_some());
    // The test would be repeated for each match, unless it can go before the loop.
    let is_repeated =
        search.matcher.is_some_and(|matcher| Loop::around(code).any(|it| !matcher.is_declared_in(it.code)));
    let scan = whole_scan(&search).filter(|_| is_repeated);
    if is_replaced || code.is_statement() || scan.is_none() && (is_repeated || !search.keeps_subject()) {
        return None;
    }
    let shape = search.shape()?;
    let needed = needed(&shape, backtracks(&shape))?;
    let subject = search.subject.bare();

    let mut draft = Draft::new(&RULE, code);
    let test = match needed.only().and_then(|it| char_literal(&it.to_string())) {
        Some(literal) => format!("{subject}.indexOf({literal}) >= 0"),
        None => format!("{}({subject})", add_helper(&mut draft, &needed, &search.topic())?),
    };
    match (scan, search.extra) {
        (Some((declaration, scan)), _) => draft.enclose(declaration.start()..scan.end(), &format!("if ({test})")),
        (None, Some(replacement)) => {
            replacement.known_string()?;
            draft.replace_with_operation(code, format!("{test} ? {code} : {subject}"));
        }
        (None, None) => draft.replace_with_comparison(code, format!("{test} && {code}")),
    }
    if search.matcher.is_some() {
        draft.claim(subject.local()?);
    }
    draft.needs(search.is_set_in_time());
    draft.finish()
}

/// The two statements of `Matcher m = P.matcher(s); while (m.find()) …`, if no others use the matcher.
fn whole_scan<'a>(search: &Search<'a>) -> Option<(Code<'a>, Code<'a>)> {
    let matcher = search.matcher.filter(|_| search.call.name() == "find" && search.subject.local().is_some())?;
    let declaration = matcher.own_statement().filter(|it| it.block().is_some())?;
    let scan = declaration.next_statement()?.of(WHILE_STATEMENT)?;
    (scan.condition()?.bare() == search.call.code && matcher.uses().iter().all(|&it| scan.contains(it)))
        .then_some((declaration, scan))
}

/// A pattern that starts with `.*` reads to the end and back, so that even a test which often passes is worth making.
fn backtracks(shape: &Shape) -> bool {
    let first = shape.clone().items().into_iter().find(|it| *it != Shape::Start);
    matches!(first, Some(Shape::Repeat { inner, max: None, .. }) if is_in_every_text(&inner.first()))
}

fn is_in_every_text(class: &Characters) -> bool {
    class.has('e'.into()) && class.has(' '.into())
}

/// Characters of which every match holds one, and which a text may well lack. Most texts have letters and spaces.
fn needed(shape: &Shape, is_costly: bool) -> Option<Characters> {
    let within = |part| needed(part, is_costly);
    match shape {
        Shape::Class(class) => {
            let is_common = class.meets(&Characters::spanning(LETTERS)) || class.has(' '.into());
            let is_telling = match class.has_surrogates()? {
                _ if is_costly => !is_in_every_text(class),
                has_surrogates => !has_surrogates && !is_common,
            };
            Some(class.clone()).filter(|it| is_telling && !it.is_empty())
        }
        Shape::Sequence(items) => items.iter().filter_map(within).min_by_key(Characters::comparisons),
        Shape::Choice(branches) => {
            branches.iter().try_fold(Characters::default(), |all, it| Some(all.or(&within(it)?)))
        }
        Shape::Repeat { inner, min: 1.., .. } => within(inner),
        _ => None,
    }
}

fn add_helper(draft: &mut Draft, needed: &Characters, topic: &str) -> Option<String> {
    let home = draft.home_for_helper()?;
    let mut scan = Scan::new(&home, topic);
    let test = scan.test(needed, true);
    scan.write_search(&test);
    let other_than = || Some(format!("OTHER_THAN_{}", scan::class_name(&needed.others())?));
    let name = scan::class_name(needed)
        .or_else(other_than)
        .map_or(names::method("mayContain", topic), |it| names::method("contains", &it));
    let helper = scan.finish(&name, "", "boolean", &format!("{} text", draft.import(STRING)))?;
    Some(draft.add(helper))
}

#[cfg(test)]
mod tests {
    use crate::edit::rewrite::examples::{Example::*, check};

    #[test]
    fn examples() {
        check(
            &super::RULE,
            &[
                Proved(
                    r#"static final Pattern P = Pattern.compile("(\\w*)a?\\.");
                       static String f(String s) { return P.matcher(s).replaceAll("$1"); }"#,
                    r#"static final Pattern P = Pattern.compile("(\\w*)a?\\.");
                       static String f(String s) { return s.indexOf('.') >= 0 ? P.matcher(s).replaceAll("$1") : s; }"#,
                ),
                Proved(
                    r#"static boolean f(String s) { return !s.matches(".*(,|-).*"); }"#,
                    r#"static boolean f(String s) { return !(containsCommaOrDash(s) && s.matches(".*(,|-).*")); }
                       private static boolean containsCommaOrDash(String text) {
                           for (int i = 0; i < text.length(); i++) {
                               if (text.charAt(i) == ',' || text.charAt(i) == '-') { return true; }
                           }
                           return false;
                       }"#,
                ),
                Proved(
                    r#"static String f(String s) {
                           Matcher m = Pattern.compile("(.*),").matcher(s); return m.find() ? m.group(1) : s;
                       }"#,
                    r#"static String f(String s) {
                           Matcher m = Pattern.compile("(.*),").matcher(s);
                           return s.indexOf(',') >= 0 && m.find() ? m.group(1) : s;
                       }"#,
                ),
                Proved(
                    r#"static boolean f(String s) { return s.matches("^.*[^a-z].*$"); }"#,
                    r#"static boolean f(String s) { return containsOtherThanLowercase(s) && s.matches("^.*[^a-z].*$"); }
                       private static boolean containsOtherThanLowercase(String text) {
                           for (int i = 0; i < text.length(); i++) {
                               if (!isLowercase(text.charAt(i))) { return true; }
                           }
                           return false;
                       }
                       private static boolean isLowercase(char c) { return c >= 'a' && c <= 'z'; }"#,
                ),
                Proved(
                    r#"static String f(String s) {
                           Matcher m = Pattern.compile(",(.)").matcher(s);
                           while (m.find()) { s = s.replace(m.group(), m.group(1)); }
                           return s;
                       }"#,
                    r#"static String f(String s) {
                           if (s.indexOf(',') >= 0) {
                               Matcher m = Pattern.compile(",(.)").matcher(s);
                               while (m.find()) { s = s.replace(m.group(), m.group(1)); }
                           }
                           return s;
                       }"#,
                ),
                Trap(
                    r#"String f(String s, StringBuffer b) {
                           Matcher m = Pattern.compile(",(.)").matcher(s);
                           while (m.find()) { m.appendReplacement(b, "$1"); }
                           return m.appendTail(b).toString();
                       }"#,
                ),
                Trap(r#"boolean f(String s) { return s.matches(".*,?.*") || s.matches("a*(,|a).*"); }"#),
                Trap(r#"boolean f(String s) { return s.matches(".*(?!,).*") || s.trim().matches(".*,.*"); }"#),
                Trap(
                    r#"Predicate<String> f(String s) {
                           Matcher m = Pattern.compile(".*,").matcher(s);
                           return new Predicate<String>() { public boolean test(String s) { return m.find(); } };
                       }"#,
                ),
                Trap(
                    r#"BooleanSupplier f(String s) {
                           s = s.trim(); Matcher m = Pattern.compile(".*,").matcher(s); return () -> m.find();
                       }"#,
                ),
                Trap(r#"String f(String s, int n) { return s.replaceAll(".*,", "" + n++); }"#),
                Trap(
                    r#"boolean f(String s) {
                           Matcher m = Pattern.compile(".*,").matcher(s); s = ""; return m.find();
                       }"#,
                ),
                Trap(
                    r#"boolean f(String s) {
                           Matcher m = Pattern.compile(".*,").matcher(s); m.reset(","); return m.find();
                       }"#,
                ),
                Trap(
                    r#"boolean f(String s) {
                           Matcher m = Pattern.compile(".*,").matcher(s); return m.find() || m.hitEnd();
                       }"#,
                ),
            ],
        );
    }
}
