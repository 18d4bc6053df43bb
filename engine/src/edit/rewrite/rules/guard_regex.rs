//! `TAG.matcher(s).replaceAll("")` is skipped for a string without a `<`.

use super::regex_search::Search;
use super::regex_shape::{LETTERS, Shape};
use super::scan::{self, Scan};
use super::{literal_replace, regex_scan, replace_scan};
use crate::edit::rewrite::{Characters, Code, Draft, Loop, Rewrite, Rule, STRING, char_literal, names};

pub const RULE: Rule = Rule {
    name: "guard-regex",
    why: "Skips a regular expression for a string that lacks a character which every match contains.",
    cues: &["matches", "find", "lookingAt", "replaceAll", "replaceFirst"],
    find,
};

fn find(code: Code) -> Option<Rewrite> {
    let search = Search::of(code, "matches find lookingAt replaceAll replaceFirst")?;
    let is_replaced = [regex_scan::find, replace_scan::find, literal_replace::find].iter().any(|it| it(code).is_some());
    // The test would be repeated for each match.
    let is_repeated =
        search.matcher.is_some_and(|matcher| Loop::around(code).any(|it| !matcher.is_declared_in(it.code)));
    if is_replaced || is_repeated || code.is_statement() || !search.keeps_subject() {
        return None;
    }
    let needed = needed(&search.shape()?)?;
    let subject = search.subject.bare();

    let mut draft = Draft::new(&RULE, code);
    let test = match needed.only().and_then(|it| char_literal(&it.to_string())) {
        Some(literal) => format!("{subject}.indexOf({literal}) >= 0"),
        None => format!("{}({subject})", add_helper(&mut draft, &needed, &search.topic())?),
    };
    match search.extra {
        Some(replacement) => {
            replacement.known_string()?;
            draft.replace_with_operation(code, format!("{test} ? {code} : {subject}"));
        }
        None => draft.replace_with_comparison(code, format!("{test} && {code}")),
    }
    if search.matcher.is_some() {
        draft.claim(subject.local()?);
    }
    draft.needs(search.is_set_in_time());
    draft.finish()
}

/// Characters of which every match holds one, and which a text may well lack. Most texts have letters and spaces.
fn needed(shape: &Shape) -> Option<Characters> {
    match shape {
        Shape::Class(class) => {
            let is_common = class.meets(&Characters::spanning(LETTERS)) || class.has(' '.into());
            Some(class.clone()).filter(|it| !is_common && it.has_surrogates() == Some(false) && !it.is_empty())
        }
        Shape::Sequence(items) => items.iter().filter_map(needed).min_by_key(Characters::comparisons),
        Shape::Choice(branches) => {
            branches.iter().try_fold(Characters::default(), |all, it| Some(all.or(&needed(it)?)))
        }
        Shape::Repeat { inner, min: 1.., .. } => needed(inner),
        _ => None,
    }
}

fn add_helper(draft: &mut Draft, needed: &Characters, topic: &str) -> Option<String> {
    let home = draft.home_for_helper()?;
    let mut scan = Scan::new(&home, topic);
    let test = scan.test(needed, true);
    scan.write_search(&test);
    let name = scan::class_name(needed).map_or(names::method("mayContain", topic), |it| names::method("contains", &it));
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
                Trap(r#"boolean f(String s) { return s.matches(".*,?.*") || s.matches(".*(,|a).*"); }"#),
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
