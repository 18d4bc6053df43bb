//! `s.matches("a+")` becomes `A_RUN.matcher(s).matches()`, with a constant `Pattern`.

use itertools::Itertools;

use super::regex::{self, PATTERN, RegexCall};
use super::{literal_replace, literal_split};
use crate::edit::rewrite::{Code, Draft, Piece, Rewrite, Rule, STRING};
use crate::source::kinds::*;

pub const RULE: Rule = Rule {
    name: "precompile-regex",
    why: "Compiles a regular expression once, not on every call. It is a valid constant, a `Pattern` is immutable, \
          and each call still gets a `Matcher` of its own.",
    cues: &["matches", "replaceAll", "replaceFirst", "split", "compile"],
    find: |code| compile(code).or_else(|| chain(code)).or_else(|| single(code)),
};

/// `Pattern.COMMENTS` and `Pattern.CANON_EQ` change which expressions are valid; higher bits are no flags.
const PLAIN_FLAGS: i64 = 0x1ff & !(0x04 | 0x80);

fn compile(code: Code) -> Option<Rewrite> {
    let call = code.static_call_of(PATTERN, "compile")?;
    let flags = call.arguments.get(1).copied();
    if flags.is_some_and(|it| it.known_integer().is_none_or(|bits| bits & !PLAIN_FLAGS != 0)) {
        return None;
    }
    let name = code.parent_of(VARIABLE_DECLARATOR).and_then(|it| it.field("name"));
    let mut draft = Draft::new(&RULE, code);
    let pattern = regex::constant(&mut draft, call.arguments[0], flags, name)?;
    let local = name.and_then(Code::local).filter(|it| it.writes().is_empty() && it.ty().is(PATTERN));
    match local.and_then(|it| Some((it, it.own_statement()?))) {
        Some((local, declaration)) => {
            draft.remove(declaration)?;
            local.uses().into_iter().for_each(|it| draft.replace(it, &pattern));
        }
        None if code.is_statement() => return None,
        None => draft.replace(code, pattern),
    }
    draft.finish()
}

/// A call whose pattern is worth compiling ahead.
fn wanted(code: Code) -> Option<RegexCall> {
    let found = RegexCall::of(code)?;
    let text = found.regex.known_string().filter(|text| code.facts().is_valid_pattern(text))?;
    let is_fast = found.call.name() == "split" && regex::splits_without_compiling(text);
    (!is_fast && literal_replace::find(code).or_else(|| literal_split::find(code)).is_none()).then_some(found)
}

fn single(code: Code) -> Option<Rewrite> {
    let found = wanted(code)?;
    if code.later_calls().any(|call| chain(call.code).is_some()) {
        return None;
    }
    let mut draft = Draft::new(&RULE, code);
    let pattern = regex::constant(&mut draft, found.regex, None, Some(found.subject))?;
    draft.replace(code, found.through(&pattern, &found.subject.bare().to_string()));
    draft.needs(found.keeps_order());
    draft.finish()
}

/// A chain of calls would read inside out, so it becomes one statement for each pattern.
fn chain(code: Code) -> Option<Rewrite> {
    let last = wanted(code)?;
    let links = std::iter::successors(Some(code), |link| link.call()?.target().filter(|it| it.padded_text().is_none()));
    let mut steps = links.filter_map(wanted).collect_vec();
    steps.reverse();
    let statement = code.statement()?;
    let start = steps[0].subject;
    let is_spread = start.text().contains('\n') || start.node.next_sibling().is_some_and(|it| it.is_extra());
    if steps.len() == 1 && !is_spread
        || !start.has_type(STRING)
        || !code.runs_first_in(statement)
        || code.later_calls().any(|call| wanted(call.code).is_some())
    {
        return None;
    }

    let mut draft = Draft::new(&RULE, code);
    let (text, mut declaration) = match reusable_variable(&steps, statement) {
        Some(name) => {
            // It is now assigned sooner, which a read that another rule adds would see.
            name.local().into_iter().for_each(|it| draft.claim(it));
            (name.text().to_owned(), String::new())
        }
        None => {
            let modifier = if steps.len() + usize::from(is_spread) == 2 { draft.final_() } else { "" };
            (draft.local(&["text", "result"]), format!("{modifier}{} ", draft.import(STRING)))
        }
    };
    let mut lines = Vec::new();
    let mut value = start.bare().to_string();
    for (index, step) in steps.iter().enumerate() {
        let comments =
            step.call.code.descendants().filter(|it| it.node.is_extra() && step.link().contains(&it.start()));
        let row = step.subject.node.end_position().row;
        let (trailing, leading): (Vec<_>, Vec<_>) = comments.partition(|it| it.node.start_position().row == row);
        if index > 0 || is_spread {
            let remark = trailing.iter().map(|it| format!(" {it}")).join("");
            lines.push(format!("{}{text} = {value};{remark}", std::mem::take(&mut declaration)));
            value.clone_from(&text);
        }
        lines.extend(leading.iter().map(Code::to_string));
        let pattern = regex::constant(&mut draft, step.regex, None, Some(start))?;
        let end = steps.get(index + 1).map_or(code.end(), |next| next.subject.end());
        value = format!("{}{}", step.through(&pattern, &value), Piece::Kept(step.call.code.end()..end));
        draft.needs(step.keeps_order());
    }
    let (before, after) =
        (Piece::Kept(statement.start()..code.start()), Piece::Kept(last.call.code.end()..statement.end()));
    draft.replace(statement, format!("{}\n{before}{value}{after}", lines.join("\n")));
    draft.finish()
}

/// The `s` of `s = s.replaceAll(…).replaceAll(…);`, if no one can see the values that it holds on the way.
fn reusable_variable<'a>(steps: &[RegexCall<'a>], statement: Code<'a>) -> Option<Code<'a>> {
    let (name, _, value) = statement.expression()?.of(ASSIGNMENT_EXPRESSION)?.sides()?;
    let variable = name.local().filter(|it| it.ty().is(STRING) && !statement.is_in_try())?;
    let is_read_late = variable.uses_in(value).iter().any(|&it| !steps[0].subject.contains(it));
    (!is_read_late && !variable.writes().is_empty() && variable.uses_in(steps[0].subject).len() == 1).then_some(name)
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
                    r#"static String f(String s) {
                           return s.matches("\\s+") ? s.split("\\s+", 2)[0] : s.replaceFirst("^a", s);
                       }"#,
                    r#"private static final Pattern WHITESPACE = Pattern.compile("\\s+");
                   private static final Pattern LEADING_A = Pattern.compile("^a");
                   static String f(String s) {
                       return WHITESPACE.matcher(s).matches()
                               ? WHITESPACE.split(s, 2)[0] : LEADING_A.matcher(s).replaceFirst(s);
                   }"#,
                ),
                Proved(
                    r#"static boolean f(String s) {
                       String wordRegex = "(a|b)+";
                       Pattern p = Pattern.compile(wordRegex, Pattern.CASE_INSENSITIVE);
                       return p.matcher(s).find() && Pattern.matches(wordRegex, s);
                   }"#,
                    r#"private static final Pattern WORD_PATTERN = Pattern.compile("(a|b)+", Pattern.CASE_INSENSITIVE);
                   private static final Pattern WORD_PATTERN_2 = Pattern.compile("(a|b)+");
                   static boolean f(String s) {
                       return WORD_PATTERN.matcher(s).find() && WORD_PATTERN_2.matcher(s).matches();
                   }"#,
                ),
                Proved(
                    r#"static String f(String s) {
                           return s.trim().replaceAll("a+", "b").toLowerCase().replaceAll("b$", "").trim();
                       }"#,
                    r#"private static final Pattern A_RUN = Pattern.compile("a+");
                   private static final Pattern TRAILING_B = Pattern.compile("b$");
                   static String f(String s) {
                       String text = A_RUN.matcher(s.trim()).replaceAll("b").toLowerCase();
                       return TRAILING_B.matcher(text).replaceAll("").trim();
                   }"#,
                ),
                Proved(
                    r#"static String f(String s) { s = s.replaceAll("a+", "b").replaceAll("b+", ""); return s; }"#,
                    r#"private static final Pattern A_RUN = Pattern.compile("a+");
                   private static final Pattern B_RUN = Pattern.compile("b+");
                   static String f(String s) {
                       s = A_RUN.matcher(s).replaceAll("b"); s = B_RUN.matcher(s).replaceAll(""); return s;
                   }"#,
                ),
                // A chain that may not run stays one expression.
                Proved(
                    r#"static boolean f(String s) { return s != null && s.replaceAll("a+", "b").matches("b+"); }"#,
                    r#"private static final Pattern A_RUN = Pattern.compile("a+");
                   private static final Pattern B_RUN = Pattern.compile("b+");
                   static boolean f(String s) {
                       return s != null && B_RUN.matcher(A_RUN.matcher(s).replaceAll("b")).matches();
                   }"#,
                ),
                Proved(
                    r#"static final Pattern AS = Pattern.compile("a" + "+"); static boolean f(String s) {
                           return s.matches("a+");
                       }"#,
                    r#"static final Pattern AS = Pattern.compile("a" + "+"); static boolean f(String s) {
                           return AS.matcher(s).matches();
                       }"#,
                ),
                Unproved(
                    r#"static int n; static String f(String s) { return s.replaceAll("a+", "" + n++); }"#,
                    r#"private static final Pattern A_RUN = Pattern.compile("a+");
                   static int n; static String f(String s) { return A_RUN.matcher(s).replaceAll("" + n++); }"#,
                ),
                Trap(r#"Object f(String s) { return s.split(",").length + s.split("\\|").length; }"#),
                Trap(r#"boolean f(String s) { return s.matches("(a") || s.matches(s); }"#),
                Trap(r#"boolean f(String s) { String r = "a+"; if (s.isEmpty()) r = "b"; return s.matches(r); }"#),
                Trap(
                    r#"Object f() {
                           return Pattern.compile("a#(", Pattern.COMMENTS) + "" + Pattern.compile("a", 1 << 20);
                       }"#,
                ),
                Trap(r#"boolean f(String s) { return s.matches(/* why */ "a+"); }"#),
            ],
        );
    }
}
