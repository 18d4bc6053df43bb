//! Says in a constant's name what a simple regular expression matches.

use std::sync::LazyLock;

use itertools::Itertools;
use regex::Regex;

const MAX_PARTS: usize = 3;
const MAX_LENGTH: usize = 32;
static OPTIONAL_GROUP: LazyLock<Regex> = LazyLock::new(|| Regex::new(r"\([^()]*\)[?*]").unwrap());

/// Character classes, by their sorted items.
const CLASSES: &[(&str, &str)] = &[
    ("\\s", "WHITESPACE"),
    ("\\d", "DIGIT"),
    ("\\w", "WORD_CHAR"),
    ("0-9", "DIGIT"),
    ("a-z", "LOWERCASE"),
    ("A-Z", "UPPERCASE"),
    ("A-Za-z", "LETTER"),
    ("0-9A-Za-z", "ALPHANUMERIC"),
    ("0-9a-z", "LOWER_ALPHANUMERIC"),
    ("0-9A-Z", "UPPER_ALPHANUMERIC"),
    ("0-9A-Fa-f", "HEX_DIGIT"),
    ("aeiou", "VOWEL"),
    ("AEIOU", "VOWEL"),
    ("AEIOUaeiou", "VOWEL"),
    ("\\n\\r", "LINE_BREAK"),
    ("\\R", "LINE_BREAK"),
    ("\\p{Alpha}", "LETTER"),
    ("\\p{L}", "LETTER"),
    ("\\p{Alnum}", "ALPHANUMERIC"),
    ("\\p{Digit}", "DIGIT"),
    ("\\p{Punct}", "PUNCTUATION"),
    ("\\p{Cntrl}", "CONTROL_CHAR"),
    ("\\p{ASCII}", "ASCII"),
    ("\\p{M}", "COMBINING_MARK"),
    ("\\p{InCombiningDiacriticalMarks}", "COMBINING_MARK"),
];

const SIGNS: &str = ",COMMA .DOT ;SEMICOLON :COLON -DASH _UNDERSCORE /SLASH \\BACKSLASH |PIPE +PLUS *STAR \
    &AMPERSAND =EQUALS @AT #HASH $DOLLAR %PERCENT 'APOSTROPHE \"QUOTE ?QUESTION_MARK !EXCLAMATION_MARK";

/// Kinds of text, with samples that spaces part. A pattern is of a kind if it matches its samples and no others.
const KINDS: &[(&str, &str)] = &[
    ("LINE_BREAK", "\n \r\n"),
    ("TAG", "<b> </b>"),
    ("ENTITY", "&amp; &lt;"),
    ("PLACEHOLDER", "${name} ${id}"),
    ("QUOTED_TEXT", "\"ab\" \"c\""),
    ("NUMBER", "1.5 20.25"),
    ("VERSION", "1.2.3 10.0.12"),
    ("IP_ADDRESS", "10.0.0.1 192.168.1.20"),
    ("DATE", "2020-01-31 1999-12-01"),
    ("TIME", "12:30:59 01:02:03"),
    ("EMAIL_ADDRESS", "ann@example.org bob@example.com"),
    ("URL", "http://example.org https://example.com"),
    ("UUID", "123e4567-e89b-42d3-a456-426614174000"),
    ("IDENTIFIER", "name_1 Ab"),
];

/// Gives a name such as `LEADING_VOWEL` for `^[aeiou]`, or nothing if a few words cannot describe the expression.
pub fn describe(regex: &str) -> Option<String> {
    let is_short = |name: &String| (3..=MAX_LENGTH).contains(&name.len()) && name.starts_with(char::is_alphabetic);
    let kind = kind(regex).map(str::to_owned);
    // Words that merely spell out the signs of a tag or a date say less than its kind.
    let spelt = || spelt(regex).or_else(|| either(regex)).or_else(|| spelt(&OPTIONAL_GROUP.replace_all(regex, "")));
    kind.clone().filter(|it| it != "IDENTIFIER").or_else(|| spelt().filter(is_short)).or(kind)
}

/// One word that tells a pattern from others which nothing describes: the first word or sign that it spells out.
pub fn feature(regex: &str) -> Option<String> {
    static SYNTAX: LazyLock<Regex> =
        LazyLock::new(|| Regex::new(r"\\[pP]\{.*?\}|\\\w|\[.*?\]|\{.*?\}|\(\?[:=!<>]*").unwrap());
    let literal = SYNTAX.replace_all(regex, " ");
    let word = literal.split(|c: char| !c.is_ascii_alphabetic()).find(|it| it.len() > 2).map(str::to_uppercase);
    let pairs = [' '].into_iter().chain(literal.chars()).tuple_windows();
    let is_literal = |&(before, c): &(char, char)| before == '\\' || !"\\.$|?*+".contains(c);
    word.or_else(|| pairs.filter(is_literal).find_map(|(_, c)| sign(c)).map(str::to_owned))
}

/// The name only guides a reader, so it does no harm where Rust reads a pattern otherwise than Java.
fn kind(regex: &str) -> Option<&'static str> {
    let whole = Regex::new(&format!("^(?:{regex})$")).ok()?;
    let (name, samples) =
        KINDS.iter().filter(|(_, samples)| samples.split(' ').any(|it| whole.is_match(it))).exactly_one().ok()?;
    (samples.split(' ').all(|it| whole.is_match(it)) && !whole.is_match(" ")).then_some(name)
}

/// A name for two alternatives, such as `LEADING_OR_TRAILING_DASH`.
fn either(regex: &str) -> Option<String> {
    let (first, second) = regex.split('|').map(spelt).collect_tuple()?;
    let (first, second) = first.zip(second).filter(|(first, second)| first.len().min(second.len()) > 1)?;
    let is_mirrored = first.strip_prefix("LEADING_").is_some_and(|it| second.strip_prefix("TRAILING_") == Some(it));
    Some(format!("{}_OR_{second}", if is_mirrored { "LEADING" } else { &first }))
}

fn spelt(regex: &str) -> Option<String> {
    let (is_leading, rest) = regex.strip_prefix('^').map_or((false, regex), |rest| (true, rest));
    let anchored = rest.strip_suffix('$').filter(|it| !it.ends_with('\\'));
    let (is_trailing, rest) = anchored.map_or((false, rest), |rest| (true, rest));
    let rest = rest.replace("\\b", "");
    let parts = parts(rest.trim_start_matches("\\s*").trim_end_matches("\\s*"))?;
    let position = match (is_leading, is_trailing) {
        (true, false) => "LEADING_",
        (false, true) => "TRAILING_",
        _ => "",
    };
    (1..=MAX_PARTS).contains(&parts.len()).then(|| position.to_owned() + &parts.join("_"))
}

fn parts(mut rest: &str) -> Option<Vec<String>> {
    let mut parts: Vec<String> = Vec::new();
    let mut is_in_word = false;
    while !rest.is_empty() {
        let atom = if rest.starts_with('[') { &rest[..=rest.find(']')?] } else { first_item(rest)? };
        let mut times = 0;
        let is_letter = atom.chars().all(|c| c.is_ascii_alphanumeric());
        while let Some(next) = rest.strip_prefix(atom).filter(|_| times == 0 || !is_letter) {
            (rest, times) = (next, times + 1);
        }
        let quantifier = match rest.chars().next() {
            Some('+' | '*' | '?') => &rest[..1],
            Some('{') => &rest[..=rest.find('}')?],
            _ => "",
        };
        rest = &rest[quantifier.len()..];
        let name = atom_name(atom)?;
        let many = if is_letter { format!("{name}_RUN") } else { plural(&name) };
        let count = quantifier.trim_matches(['{', '}']).parse().ok().or((times > 1).then_some(times));
        match (parts.last_mut(), quantifier, count) {
            (Some(word), "", None) if is_in_word && is_letter => *word += &name,
            (_, "", None) => parts.push(name),
            (_, "?", None) => parts.push(format!("OPTIONAL_{name}")),
            (_, "{2,}", None) => parts.push(format!("REPEATED_{many}")),
            (_, _, Some(count)) => {
                let counts = ["TWO", "THREE", "FOUR", "FIVE", "SIX", "SEVEN", "EIGHT", "NINE", "TEN"];
                parts.push(format!("{}_{}", counts.get(usize::checked_sub(count, 2)?)?, plural(&name)));
            }
            _ => parts.push(many),
        }
        is_in_word = is_letter && quantifier.is_empty();
    }
    Some(parts)
}

fn first_item(text: &str) -> Option<&str> {
    match text.as_bytes() {
        [b'\\', b'p' | b'P', b'{', ..] => Some(&text[..=text.find('}')?]),
        [b'\\', ..] => text.get(..2),
        _ => text.get(..text.chars().next()?.len_utf8()),
    }
}

fn atom_name(atom: &str) -> Option<String> {
    let Some(mut inner) = atom.strip_prefix('[').and_then(|it| it.strip_suffix(']')) else {
        return item_name(atom).filter(|_| !".^$|?*+()".contains(atom));
    };
    let negation = inner.strip_prefix('^').map_or("", |rest| {
        inner = rest;
        "NON_"
    });
    let mut items = Vec::new();
    while !inner.is_empty() {
        let is_range = !inner.starts_with('\\') && inner.get(1..2) == Some("-") && inner.len() > 2;
        let item = if is_range { inner.get(..3)? } else { first_item(inner)? };
        items.push(item);
        inner = &inner[item.len()..];
    }
    let whole = class_name(&items.iter().sorted().join("")).map(str::to_owned);
    let listed = || {
        let names = items.iter().map(|it| item_name(it)).unique().collect::<Option<Vec<_>>>()?;
        (names.len() == 1 || (2..=MAX_PARTS).contains(&names.len()) && negation.is_empty()).then(|| names.join("_OR_"))
    };
    let name = whole.or_else(listed)?;
    Some(format!("{negation}{name}"))
}

fn class_name(items: &str) -> Option<&'static str> {
    CLASSES.iter().find(|(class, _)| *class == items).map(|&(_, name)| name)
}

fn item_name(item: &str) -> Option<String> {
    let name = match item {
        "\\S" | "\\D" | "\\W" => return Some(format!("NON_{}", class_name(&item.to_lowercase())?)),
        "\\t" | "\t" => "TAB",
        "\\n" | "\n" => "NEWLINE",
        " " | "\\ " => "SPACE",
        "\u{2018}" | "\u{2019}" => "APOSTROPHE",
        "\u{201c}" | "\u{201d}" => "QUOTE",
        _ if item.len() == 1 && item.chars().all(|c| c.is_ascii_alphanumeric()) => return Some(item.to_uppercase()),
        _ => class_name(item).or_else(|| sign(item.strip_prefix('\\').unwrap_or(item).chars().exactly_one().ok()?))?,
    };
    Some(name.to_owned())
}

/// The name of a punctuation mark.
pub fn sign(c: char) -> Option<&'static str> {
    SIGNS.split(' ').find_map(|entry| entry.strip_prefix(c)).filter(|_| c.is_ascii_punctuation())
}

fn plural(name: &str) -> String {
    let is_uncountable = ["CASE", "WHITESPACE", "PUNCTUATION", "ASCII", "S"].iter().any(|it| name.ends_with(it));
    match name {
        _ if is_uncountable || name.contains("_OR_") => name.to_owned(),
        _ if name.ends_with("SH") => format!("{name}ES"),
        _ => format!("{name}S"),
    }
}

#[cfg(test)]
mod tests {
    use super::describe;

    #[test]
    fn simple_expressions_are_described() {
        for (regex, name) in [
            ("[^a-z]", "NON_LOWERCASE"),
            ("^[aeiou]", "LEADING_VOWEL"),
            ("^cough", "LEADING_COUGH"),
            ("^y3", "LEADING_Y3"),
            ("3$", "TRAILING_3"),
            ("s+", "S_RUN"),
            ("\\s+", "WHITESPACE"),
            ("\\s{2,}\\b", "REPEATED_WHITESPACE"),
            ("\\d\\d", "TWO_DIGITS"),
            ("^[0-9]{5}$", "FIVE_DIGITS"),
            ("[^a-zA-Z0-9]+", "NON_ALPHANUMERICS"),
            ("[\\s,]+", "WHITESPACE_OR_COMMA"),
            ("\\s*,\\s*", "COMMA"),
            ("/+$", "TRAILING_SLASHES"),
            ("[|]", "PIPE"),
            ("</?[a-z][a-z0-9]*>", "TAG"),
            ("<[^>]*>", "TAG"),
            ("\\r?\\n", "LINE_BREAK"),
            ("-?\\d+(\\.\\d+)?", "NUMBER"),
            ("\\d{4}-\\d\\d-\\d\\d", "DATE"),
            ("[A-Za-z_]\\w*", "IDENTIFIER"),
            ("[\\p{M}'\u{2019}]", "COMBINING_MARK_OR_APOSTROPHE"),
            ("&(amp;)?", "AMPERSAND"),
            ("^-|-$", "LEADING_OR_TRAILING_DASH"),
            ("yes|no", "YES_OR_NO"),
        ] {
            assert_eq!(describe(regex).as_deref(), Some(name), "{regex}");
        }
    }

    #[test]
    fn a_feature_is_spelt_out_in_the_pattern() {
        let features =
            ["(?:\\s+|^)charset=(.*)", "([a-z,]{1,2})@(\\w+)", "(.+)\\.(.*)", "(.+)\\p{Alpha}"].map(super::feature);
        assert_eq!(features.each_ref().map(Option::as_deref), [Some("CHARSET"), Some("AT"), Some("DOT"), None]);
    }

    #[test]
    fn others_are_not() {
        for regex in ["", "a|b", "(\\w+)@(\\w+)", ".*", "3gh3", "é+", "[", "\\", "[a-é]", "x{", "\\p{"] {
            assert_eq!(describe(regex), None, "{regex}");
        }
    }
}
