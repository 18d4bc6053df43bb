//! `KEYWORDS.contains(word)` asks a set that is built once from that constant list.

use super::locals;
use super::static_constant::{is_only_read, is_queried};
use crate::edit::rewrite::{Code, Draft, HASH_SET, LIST, Rewrite, Rule, SET, STRING, Variable};
use crate::source::kinds::*;

pub const RULE: Rule = Rule {
    name: "hash-constant-list",
    why: "Looks a string up in a set, and no longer compares it with each entry of a list. The entries are constants, \
          and nothing can change them.",
    cues: &["contains"],
    find,
};

/// A shorter list is searched in the time that hashing a string takes.
const LEAST_ENTRIES: usize = 8;
const ARRAYS: &str = "java.util.Arrays";

fn find(code: Code) -> Option<Rewrite> {
    let search = code.call_of(LIST, "contains")?;
    let [word] = search.arguments[..] else { return None };
    let list =
        search.target().filter(|it| word.has_type(STRING) && it.type_argument(0).is_some_and(|it| it.is(STRING)))?;
    let array = list.static_call_of(ARRAYS, "asList").and_then(|it| it.code.field("arguments")?.only_child());
    let table = array.unwrap_or(list).of(IDENTIFIER)?.variable().filter(|it| it.has("static") && it.has("final"))?;
    let (entries, takes_null) = entries_of(table, array.is_some())?;
    let is_text = |entry: &Code| entry.has_type(STRING) && entry.constant().is_some();
    if entries.len() < LEAST_ENTRIES || !entries.iter().all(is_text) {
        return None;
    }

    let mut draft = Draft::new(&RULE, code);
    let declared_at = table.declarator()?.start();
    // A holder might be initialised before the list is.
    let home = draft.home().filter(|it| !it.needs_holder && it.class.contains(&declared_at))?;
    let (string, set) = (draft.import(STRING), draft.import(SET));
    let value = format!("{}({})", locals::creation(&mut draft, code, HASH_SET, &string), home.relocated(list)?);
    let comment = format!("The entries of {{@code {}}}, for quick lookups.", table.name());
    let name = format!("{}_SET", table.name().trim_end_matches("_LIST"));
    let constant = draft.add(home.constant(&name, &comment, &format!("{set}<{string}>"), &value));
    draft.replace(list, constant);
    draft.needs(takes_null || word.is_non_null());
    draft.finish()
}

/// Gives the entries of a table that cannot change, and whether it may be searched for null.
fn entries_of(table: Variable<'_>, is_array: bool) -> Option<(Vec<Code<'_>>, bool)> {
    let value = table.initialiser()?;
    let is_kept = |is_read: fn(Code) -> bool| table.has("private") && table.uses().into_iter().all(is_read);
    if is_array {
        let entries = value.field("value").unwrap_or(value).of(ARRAY_INITIALIZER)?;
        return is_kept(is_only_read).then(|| (entries.children(), true));
    } else if let Some(list) = value.static_call_of(LIST, "of") {
        return Some((list.arguments, false));
    }
    let viewed = value.static_call_of("java.util.Collections", "unmodifiableList").map(|it| it.arguments[0]);
    let list = viewed.unwrap_or(value).static_call_of(ARRAYS, "asList")?;
    (viewed.is_some() || is_kept(is_queried)).then_some((list.arguments, true))
}

#[cfg(test)]
mod tests {
    use crate::edit::rewrite::examples::{Example::*, check};

    macro_rules! with_words {
        ($before:literal, $after:literal) => {
            concat!($before, r#""a", "b", "ab", "A", " ", ",", "1", "$""#, $after)
        };
    }

    #[test]
    fn examples() {
        check(
            &super::RULE,
            &[
                Proved(
                    with_words!(
                        "private static final List<String> WORD_LIST = Arrays.asList(",
                        "); static boolean f(String s) { return WORD_LIST.contains(s); }"
                    ),
                    with_words!(
                        "private static final List<String> WORD_LIST = Arrays.asList(",
                        "); private static final Set<String> WORD_SET = new HashSet<>(WORD_LIST);
                         static boolean f(String s) { return WORD_SET.contains(s); }"
                    ),
                ),
                Proved(
                    with_words!(
                        "private static final String[] WORDS = {",
                        "}; boolean f(String s) { return Arrays.asList(WORDS).contains(s); }"
                    ),
                    with_words!(
                        "private static final String[] WORDS = {",
                        "}; private static final Set<String> WORDS_SET = new HashSet<>(Arrays.asList(WORDS));
                         boolean f(String s) { return WORDS_SET.contains(s); }"
                    ),
                ),
                Unproved(
                    with_words!(
                        "static final List<String> WORDS = List.of(",
                        "); boolean f(String s) { return WORDS.contains(s); }"
                    ),
                    with_words!(
                        "static final List<String> WORDS = List.of(",
                        "); private static final Set<String> WORDS_SET = new HashSet<>(WORDS);
                         boolean f(String s) { return WORDS_SET.contains(s); }"
                    ),
                ),
                Trap(with_words!(
                    "static final List<String> WORDS = Arrays.asList(",
                    "); boolean f(String s) { return WORDS.contains(s); }"
                )),
                Trap(with_words!(
                    "private static final List<CharSequence> WORDS = Arrays.asList(",
                    "); boolean f(String s) { return WORDS.contains(s); }"
                )),
                Trap(
                    "static class Bag extends ArrayList<String> {
                         boolean contains() { return new Bag().contains(); }
                     }",
                ),
                Trap(with_words!(
                    "private static final String[] WORDS = {",
                    "}; boolean f(String s) { WORDS[0] = s; return Arrays.asList(WORDS).contains(s); }"
                )),
                Trap(with_words!(
                    "private static final List<String> WORDS = Arrays.asList(",
                    "); boolean f(Object o) { return WORDS.contains(o); }"
                )),
            ],
        );
    }
}
