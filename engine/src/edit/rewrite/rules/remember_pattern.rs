//! `Pattern.compile(built)` looks in a small table of the patterns that were compiled lately.

use super::regex::{PATTERN, RegexCall};
use crate::edit::rewrite::{Code, Draft, Home, Rewrite, Rule, STRING};
use crate::source::facts::SymbolKind;

pub const RULE: Rule = Rule {
    name: "remember-pattern",
    why: "Compiles a regular expression only if it was not compiled lately. A `Pattern` is immutable, and the table is \
          safe for threads and never grows.",
    cues: &["matches", "replaceAll", "replaceFirst", "compile"],
    find,
};

/// It must be a power of two.
const SLOTS: usize = 64;

fn find(code: Code) -> Option<Rewrite> {
    let mut draft = Draft::new(&RULE, code);
    if let Some(call) = code.static_call_of(PATTERN, "compile").filter(|_| !code.is_statement()) {
        let table = table(&mut draft, code, call.arguments[0], call.arguments.get(1).copied())?;
        draft.replace(code, format!("{table}.compile({})", call.arguments[0]));
    } else {
        // The JDK splits on most delimiters without any pattern.
        let found = RegexCall::of(code).filter(|it| it.call.name() != "split" && may_swap(it))?;
        let table = table(&mut draft, code, found.regex, None)?;
        let pattern = format!("{table}.compile({})", found.regex);
        draft.replace(code, found.through(&pattern, &found.subject.bare().to_string()));
    }
    // Only a comparison at the boundary takes new shared state.
    draft.needs(false);
    draft.finish()
}

/// The expression is now evaluated before the subject, and compiled before the replacement is evaluated.
fn may_swap(RegexCall { subject, regex, extra, .. }: &RegexCall) -> bool {
    let is_untouched = subject.local().is_some_and(|it| it.uses_in(*regex).is_empty());
    (is_untouched || subject.is_pure() && regex.is_pure()) && extra.is_none_or(Code::is_pure)
}

/// Adds the class that remembers patterns with these flags, and names it. A constant expression needs none.
fn table(draft: &mut Draft, site: Code, regex: Code, flags: Option<Code>) -> Option<String> {
    let home = Home::of(site, SymbolKind::Type).filter(|_| regex.known_string().is_none())?;
    let (name, flags) = match flags {
        Some(flags) => ("RecentPatternsWithFlags", flags.known_integer().and(home.relocated(flags))?),
        None => ("RecentPatterns", String::new()),
    };
    let [array, pattern, string] =
        ["java.util.concurrent.atomic.AtomicReferenceArray", PATTERN, STRING].map(|it| draft.import(it));
    let (comma, element) =
        (if flags.is_empty() { "" } else { ", " }, if site.facts().release < 7 { &pattern } else { "" });
    let source = format!(
        " {{\n\tprivate static final {array}<{pattern}> SLOTS = new {array}<{element}>({SLOTS});\n\n\
         \tstatic {pattern} compile({string} regex) {{\n\
         \t\tint slot = regex.hashCode() & (SLOTS.length() - 1);\n\
         \t\t{pattern} pattern = SLOTS.get(slot);\n\
         \t\tif (pattern == null || !pattern.pattern().equals(regex)) {{\n\
         \t\t\tpattern = {pattern}.compile(regex{comma}{flags});\n\
         \t\t\tSLOTS.set(slot, pattern);\n\t\t}}\n\t\treturn pattern;\n\t}}\n}}"
    );
    let comment = "Remembers the last pattern for each of a few hashes of its expression.";
    Some(draft.add(home.nested_class(name, comment, &source)))
}

#[cfg(test)]
mod tests {
    use crate::edit::rewrite::examples::{Example::*, check};

    macro_rules! with_table {
        ($members:literal, $name:literal, $flags:literal) => {
            concat!(
                $members,
                concat!("private static final class ", $name, " {"),
                "private static final AtomicReferenceArray<Pattern> SLOTS = new AtomicReferenceArray<>(64);
                 static Pattern compile(String regex) {
                     int slot = regex.hashCode() & (SLOTS.length() - 1);
                     Pattern pattern = SLOTS.get(slot);
                     if (pattern == null || !pattern.pattern().equals(regex)) {",
                concat!(
                    "pattern = Pattern.compile(regex",
                    $flags,
                    "); SLOTS.set(slot, pattern); } return pattern; } }"
                ),
            )
        };
    }

    #[test]
    fn examples() {
        check(
            &super::RULE,
            &[
                Unproved(
                    r#"static boolean f(String s) { return s.matches("a|" + Pattern.quote("b")); }"#,
                    with_table!(
                        r#"static boolean f(String s) {
                               return RecentPatterns.compile("a|" + Pattern.quote("b")).matcher(s).matches();
                           }"#,
                        "RecentPatterns",
                        ""
                    ),
                ),
                Unproved(
                    r#"static int f(int n) { return Pattern.compile("a" + n, Pattern.DOTALL).flags(); }"#,
                    with_table!(
                        r#"static int f(int n) { return RecentPatternsWithFlags.compile("a" + n).flags(); }"#,
                        "RecentPatternsWithFlags",
                        ", Pattern.DOTALL"
                    ),
                ),
                Trap(r#"boolean f(String s) { return s.matches("a+"); }"#),
                Trap("Object f(String s, int n) { return Pattern.compile(s, n); }"),
                Trap("Object f(String s, String r) { return s.split(r); }"),
                Trap("boolean f(Iterator<String> it) { return it.next().matches(it.next()); }"),
                Trap("String f(String s, Iterator<String> it) { return s.replaceAll(s + s, it.next()); }"),
            ],
        );
    }
}
