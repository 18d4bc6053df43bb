//! `append(String.format("%02x", b))` appends two digits from a table.

use crate::edit::rewrite::{BUILDER, Code, Draft, Rewrite, Rule, STRING};
use crate::source::kinds::*;

pub const RULE: Rule = Rule {
    name: "hex-format",
    why: "Looks up two hexadecimal digits instead of parsing a format for each byte. No locale changes these digits.",
    cues: &["%02x", "%02X"],
    find,
};

fn find(code: Code) -> Option<Rewrite> {
    let [format, argument] = code.static_call_of(STRING, "format")?.arguments[..] else {
        return None;
    };
    let (name, digits) = match format.of(STRING_LITERAL)?.known_string()? {
        "%02x" => ("HEX_DIGITS", "0123456789abcdef"),
        "%02X" => ("UPPER_HEX_DIGITS", "0123456789ABCDEF"),
        _ => return None,
    };
    let value = match argument.bare().sides() {
        Some((value, "&", mask) | (mask, "&", value)) if mask.known_integer() == Some(0xff) => {
            // A named mask stays in use.
            if mask.symbol().is_some() { argument } else { value }
        }
        _ => Some(argument).filter(|it| it.has_type("byte"))?,
    };
    // The value is read again after the first digit has been appended.
    let sees_builder = value.reachable().any(|it| it.has_type(BUILDER));
    if !value.is_pure() || sees_builder || !["byte", "short", "char", "int"].iter().any(|it| value.has_type(it)) {
        return None;
    }

    let mut draft = Draft::new(&RULE, code);
    let table =
        draft.home()?.constant(name, "Hexadecimal digits, by value.", "char[]", &format!("\"{digits}\".toCharArray()"));
    let (table, value) = (draft.add(table), value.operand());
    let (high, low) = (format!("{table}[({value} >> 4) & 0xF]"), format!("{table}[{value} & 0xF]"));
    match code.argument_of().filter(|(call, _)| call.is(BUILDER, "append") && call.arguments.len() == 1) {
        Some((append, _)) => draft.replace(append.code.field("arguments")?, format!("({high}).append({low})")),
        None if code.is_statement() => return None,
        None => {
            let string = draft.import(STRING);
            draft.replace(code, format!("new {string}(new char[] {{{high}, {low}}})"));
        }
    }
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
                    r#"static void f(byte[] all, StringBuilder out) {
                           for (byte b : all) { out.append(String.format("%02x", b)); }
                       }"#,
                    r#"private static final char[] HEX_DIGITS = "0123456789abcdef".toCharArray();
                   static void f(byte[] all, StringBuilder out) {
                       for (byte b : all) { out.append(HEX_DIGITS[(b >> 4) & 0xF]).append(HEX_DIGITS[b & 0xF]); }
                   }"#,
                ),
                Proved(
                    r#"static String f(byte[] all, int i) { return String.format("%02X", 0xff & all[i]); }"#,
                    r#"private static final char[] UPPER_HEX_DIGITS = "0123456789ABCDEF".toCharArray();
                   static String f(byte[] all, int i) {
                       return new String(new char[] {UPPER_HEX_DIGITS[(all[i] >> 4) & 0xF],
                               UPPER_HEX_DIGITS[all[i] & 0xF]});
                   }"#,
                ),
                Trap(r#"String f(int i, Byte b) { return String.format("%02x", i) + String.format("%02x", b); }"#),
                Trap(r#"String f(byte[] all, int i) { return String.format("%02x", all[i++]); }"#),
            ],
        );
    }
}
