//! Says in a constant's name what a simple regular expression matches.

use itertools::Itertools;

const MAX_PARTS: usize = 3;
const MAX_LENGTH: usize = 32;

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

/// Gives a name such as `LEADING_VOWEL` for `^[aeiou]`, or nothing if a few words cannot describe the expression.
pub fn describe(regex: &str) -> Option<String> {
    match regex {
        "\\r?\\n" | "\r?\n" | "\\r\\n|\\r|\\n" => return Some("LINE_BREAK".to_owned()),
        "<[^>]*>" | "<[^>]+>" | "<.*?>" => return Some("TAG".to_owned()),
        _ => {}
    }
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
    let name = position.to_owned() + &parts.join("_");
    let is_short = (1..=MAX_PARTS).contains(&parts.len()) && (3..=MAX_LENGTH).contains(&name.len());
    Some(name).filter(|name| is_short && name.starts_with(char::is_alphabetic))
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
        _ => text.get(..1),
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
    let listed = || Some(items.iter().map(|it| item_name(it)).collect::<Option<Vec<_>>>()?.join("_OR_"));
    let name = whole.or_else(|| listed().filter(|_| items.len() == 1 || items.len() == 2 && negation.is_empty()))?;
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
        _ if item.len() == 1 && item.chars().all(|c| c.is_ascii_alphanumeric()) => return Some(item.to_uppercase()),
        _ => class_name(item).or_else(|| {
            let sign = item.strip_prefix('\\').unwrap_or(item).chars().exactly_one().ok()?;
            SIGNS.split(' ').find_map(|entry| entry.strip_prefix(sign)).filter(|_| sign.is_ascii_punctuation())
        })?,
    };
    Some(name.to_owned())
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
        ] {
            assert_eq!(describe(regex).as_deref(), Some(name), "{regex}");
        }
    }

    #[test]
    fn others_are_not() {
        for regex in ["", "a|b", "(\\w+)@(\\w+)", ".*", "3gh3", "é+", "[", "\\", "[a-é]", "x{", "\\p{"] {
            assert_eq!(describe(regex), None, "{regex}");
        }
    }
}
