//! Reads of `s.toCharArray()` become `s.charAt(i)`.

use crate::edit::rewrite::{Bounds, Code, Draft, Loop, Piece, Rewrite, Rule, STRING, Variable};
use crate::source::kinds::*;

pub const RULE: Rule = Rule {
    name: "read-without-copy",
    why: "Reads characters from the string instead of from a copy. The copy was never changed or handed on.",
    cues: &["toCharArray"],
    find,
};

fn find(code: Code) -> Option<Rewrite> {
    let source = code.target_of(STRING, "toCharArray")?;
    let parent = code.parent()?;
    let mut draft = Draft::new(&RULE, code);
    if let Some(around) = Loop::of(parent) {
        index_loop(&mut draft, around, source.local().filter(|it| !it.is_written_in(parent))?)?;
    } else if parent.is(VARIABLE_DECLARATOR) {
        let copy = parent.declared_local().filter(|it| it.writes().is_empty() && !it.is_captured())?;
        let (text, uses) = (source.local()?, copy.uses());
        if uses.is_empty() || !uses.iter().all(|&it| text.is_unchanged_between(code, it)) {
            return None;
        }
        draft.remove(copy.own_statement()?)?;
        draft.needs(source.is_non_null());
        for name in uses {
            read(&mut draft, name, source.text(), name)?;
        }
        draft.claim(copy);
    } else {
        read(&mut draft, code, &source.to_string(), source)?;
    }
    draft.finish()
}

/// Turns a read of `array` into one of `text`. An index must lie within `bounded`, since the exceptions differ.
fn read<'a>(draft: &mut Draft, array: Code<'a>, text: &str, bounded: Code<'a>) -> Option<()> {
    let access = array.parent().filter(|it| it.written_by().is_none())?;
    if access.measured().is_some() {
        draft.replace(access, format!("{text}.length()"));
    } else {
        let index = access.of(ARRAY_ACCESS)?.field("index").filter(|&it| it != array)?;
        draft.replace(access, format!("{text}.charAt({index})"));
        draft.needs(Bounds::at(access).has_index(bounded, index));
    }
    Some(())
}

fn index_loop(draft: &mut Draft, around: Loop, text: Variable) -> Option<()> {
    let (element, source) = around.each().filter(|(it, _)| it.ty().is_primitive())?;
    let first = *around.body.of(BLOCK)?.statements().first()?;
    let declaration = around.code.children()[0].start()..around.code.field("name")?.end();
    let (index, name) = (draft.local(&["i", "j", "index"]), text.name());
    let written = &around.code.context.file.text()[declaration.clone()];
    draft.replace_range(
        declaration.start..source.end(),
        format!("int {index} = 0; {index} < {name}.length(); {index}++"),
    );
    // The new line goes above any comment that opens the body.
    let opening =
        around.body.node.named_child(0).filter(|it| it.start_position().row > around.body.node.start_position().row);
    let lead = opening.map_or(first.range(), |it| it.start_byte()..first.end());
    draft.replace_range(lead.clone(), format!("{written} = {name}.charAt({index});\n{}", Piece::Kept(lead)));
    draft.claim(element);
    Some(())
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
                    "static int f(String s) {
                         int n = s.toCharArray().length; for (final char c : s.toCharArray()) { n += c; } return n;
                     }",
                    "static int f(String s) {
                     int n = s.length();
                     for (int i = 0; i < s.length(); i++) { final char c = s.charAt(i); n += c; }
                     return n;
                 }",
                ),
                Proved(
                    "static int f(String s) {
                     if (s == null) { return 0; }
                     char[] all = s.toCharArray();
                     for (int i = 1; i < all.length; i++) { if (all[i] == all[i - 1]) { return i; } }
                     return -1;
                 }",
                    "static int f(String s) {
                     if (s == null) { return 0; }
                     for (int i = 1; i < s.length(); i++) { if (s.charAt(i) == s.charAt(i - 1)) { return i; } }
                     return -1;
                 }",
                ),
                Unproved("char f(String s) { return s.toCharArray()[0]; }", "char f(String s) { return s.charAt(0); }"),
                Trap("char f(String s) { char[] all = s.toCharArray(); all[0] = 'a'; return all[0]; }"),
                Trap("char[] f(String s) { char[] all = s.toCharArray(); return all; }"),
                Trap("int f(String s) { char[] all = s.toCharArray(); s = s.trim(); return all.length; }"),
                Trap("void f(String s) { for (char c : s.toCharArray()) { s += c; } }"),
            ],
        );
    }
}
