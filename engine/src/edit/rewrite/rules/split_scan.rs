//! `s.split("\\s+")` becomes a method that cuts the string in one pass.

use super::regex_search::Search;
use super::regex_shape::Shape;
use super::scan::{self, Scan};
use crate::edit::rewrite::{ARRAY_LIST, Code, Draft, LIST, Rewrite, Rule, STRING, names};

pub const RULE: Rule = Rule {
    name: "split-scan",
    why: "Splits a string in one pass, without a `Matcher`. The separator is one class of characters or a run of it. \
          As before, empty parts at the end are dropped.",
    cues: &["split"],
    find,
};

fn find(code: Code) -> Option<Rewrite> {
    let search = Search::of(code, "split").filter(|it| it.extra.is_none())?;
    let shape = search.shape().filter(|it| search.is_class_or_run(it))?;
    // `String.split` needs no pattern for one character, once `literal-split` has written it plainly.
    if matches!(&shape, Shape::Class(class) if class.only().is_some()) {
        return None;
    }

    let mut draft = Draft::new(&RULE, code);
    let (home, topic) = (draft.home_for_helper()?, search.topic());
    let (string, list, array_list) = (draft.import(STRING), draft.import(LIST), draft.import(ARRAY_LIST));
    let element = if code.facts().release < 7 { &string } else { "" };
    let mut scan = Scan::new(&home, &topic);
    scan.write(&format!("{list}<{string}> parts = new {array_list}<{element}>();"));
    scan.write_matches(&shape, "parts.add(text.substring(start, i));");
    scan.write(&format!(
        "parts.add(text.substring(start));\nint count = parts.size();\n\
         while (start > 0 && count > 0 && parts.get(count - 1).isEmpty()) {{\ncount--;\n}}\n\
         return parts.subList(0, count).toArray(new {string}[0]);"
    ));
    let comment = scan::comment("Splits the text around each match of", &search.quoted());
    let helper =
        scan.finish(&names::method("splitOn", &topic), &comment, &format!("{string}[]"), &format!("{string} text"))?;
    let helper = draft.add(helper);
    search.replace(&mut draft, &format!("{helper}({})", search.subject.bare()))?;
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
                    r#"static Object f(String s) { return s.split("[,.]"); }"#,
                    r#"static Object f(String s) { return splitOnCommaOrDot(s); }
                       private static String[] splitOnCommaOrDot(String text) {
                           List<String> parts = new ArrayList<>(); int length = text.length(); int start = 0; int i = 0;
                           while (i < length) {
                               if (text.charAt(i) == ',' || text.charAt(i) == '.') {
                                   parts.add(text.substring(start, i)); i++; start = i;
                               } else { i++; }
                           }
                           parts.add(text.substring(start));
                           int count = parts.size();
                           while (start > 0 && count > 0 && parts.get(count - 1).isEmpty()) { count--; }
                           return parts.subList(0, count).toArray(new String[0]);
                       }"#,
                ),
                Trap(
                    r#"int f(String s) {
                         return s.split(",").length + s.split("[+]").length + s.split("\\+").length;
                     }"#,
                ),
                Trap(r#"int f(String s) { return s.split("\\s*").length + s.split("\\s+", -1).length; }"#),
                Trap(r#"int f(String s) { return Pattern.compile("\\s+").split(s, 2).length; }"#),
            ],
        );
    }
}
