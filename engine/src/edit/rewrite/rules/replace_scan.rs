//! `SPACES.matcher(s).replaceAll(" ")` becomes a method that copies the text between the matches.

use super::literal_replace;
use super::regex_search::Search;
use super::regex_shape::Shape;
use super::scan::{self, Scan};
use crate::edit::rewrite::{BUILDER, Code, Draft, Rewrite, Rule, STRING, names};

pub const RULE: Rule = Rule {
    name: "replace-scan",
    why: "Replaces characters in one pass, without a `Matcher`. The pattern is one class of characters or a run of it, \
          and the replacement has no group reference or escape.",
    cues: &["replaceAll"],
    find,
};

pub fn find(code: Code) -> Option<Rewrite> {
    let search = Search::of(code, "replaceAll").filter(|_| literal_replace::find(code).is_none())?;
    let shape = match (search.shape()?, search.plain_replacement()?) {
        // Nothing is put in the place of an empty match.
        (Shape::Repeat { inner, min: 0, max: None }, "") => inner.repeated(1, None),
        (shape, _) => shape,
    };
    if !search.is_class_or_run(&shape) {
        return None;
    }

    let mut draft = Draft::new(&RULE, code);
    let (home, topic) = (draft.home_for_helper()?, search.topic());
    let (string, builder) = (draft.import(STRING), draft.import(BUILDER));
    let mut scan = Scan::new(&home, &topic);
    scan.write(&format!("{builder} result = null;"));
    let creation = format!("if (result == null) {{\nresult = new {builder}(length);\n}}");
    scan.write_matches(&shape, &format!("{creation}\nresult.append(text, start, i).append(replacement);"));
    scan.write("return result == null ? text : result.append(text, start, length).toString();");
    let comment = scan::comment("Replaces each match of", &search.quoted());
    let parameters = format!("{string} text, {string} replacement");
    let helper = draft.add(scan.finish(&names::method("replace", &topic), &comment, &string, &parameters)?);
    search.replace(&mut draft, &format!("{helper}({}, {})", search.subject.bare(), search.extra?))?;
    draft.finish()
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
                    r#"static final Pattern GAP = Pattern.compile("[ ,]+");
                       static String f(String s) { return GAP.matcher(s).replaceAll("-"); }"#,
                    r#"static final Pattern GAP = Pattern.compile("[ ,]+");
                       static String f(String s) { return replaceGap(s, "-"); }
                       private static String replaceGap(String text, String replacement) {
                           StringBuilder result = null; int length = text.length(); int start = 0; int i = 0;
                           while (i < length) {
                               if (text.charAt(i) == ' ' || text.charAt(i) == ',') {
                                   if (result == null) { result = new StringBuilder(length); }
                                   result.append(text, start, i).append(replacement);
                                   do { i++; } while (i < length && (text.charAt(i) == ' ' || text.charAt(i) == ','));
                                   start = i;
                               } else { i++; }
                           }
                           return result == null ? text : result.append(text, start, length).toString();
                       }"#,
                ),
                Trap(r#"String f(String s) { return s.replaceAll("[ab]+?", "-") + s.replaceAll("[ab]*", "-"); }"#),
                Trap(r#"String f(String s) { return s.replaceAll("[ab]", "$0") + s.replaceAll("[ab]", s); }"#),
                Trap(r#"String f(String s) { return s.replaceAll("[ab]c", "") + s.replaceFirst("[ab]", ""); }"#),
                Trap(r#"String f(String s) { return s.replaceAll("\\p{L}", "") + s.replaceAll("[a-\\uffff]", ""); }"#),
            ],
        );
    }
}
