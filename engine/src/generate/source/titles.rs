//! Names each test for what it shows: its call, what sets it apart from the other tests of that call, and its outcome.

use heck::{ToLowerCamelCase, ToUpperCamelCase};
use itertools::Itertools;
use strum::Display;

use super::names::{capitalised, simple};
use crate::generate::api::{Api, Kind};
use crate::generate::oracle::Asserted;
use crate::generate::sequence::{Statement, Value};

const SIGNS: &str = " !\"#$%&'()*+,-./:;<=>?@[\\]^_`{|}~\t\n\r\0";
const SIGN_NAMES: &str = "Space Bang Quote Hash Dollar Percent Ampersand Apostrophe OpenParen CloseParen Star Plus Comma \
    Dash Dot Slash Colon Semicolon LessThan Equals GreaterThan QuestionMark At OpenBracket Backslash CloseBracket Caret \
    Underscore Backtick OpenBrace Bar CloseBrace Tilde Tab Newline Return Nul";
const LONGEST_WORD: usize = 15;
const MOST_CIRCUMSTANCES: usize = 3;

/// This is one thing that is true of a test's input.
type Circumstance = (Lead, String);

#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord, Hash, Display)]
enum Lead {
    /// It is an argument of the call.
    With,
    /// It went into an object that the call uses.
    Of,
    /// It was called before.
    After,
}

struct Title {
    action: String,
    /// The most telling comes first.
    circumstances: Vec<Circumstance>,
    outcome: String,
}

/// Gives names such as `parseWithEmptyThrowsParseException`, `queryOfTildeReturnsText` and `addWithNullGivesSize1`.
/// Two may still be the same.
pub fn of_tests(api: &Api, tests: &[Asserted]) -> Vec<String> {
    let titles = tests.iter().map(|test| Title::of(api, test)).collect_vec();
    (0..titles.len()).map(|at| name(&titles, at)).collect()
}

fn name(titles: &[Title], at: usize) -> String {
    let Title { action, circumstances, outcome } = &titles[at];
    let others = titles[..at].iter().chain(&titles[at + 1..]);
    let (mut rivals, mut chosen) = (others.filter(|it| it.action == *action).collect_vec(), Vec::new());
    while chosen.len() < MOST_CIRCUMSTANCES && (chosen.is_empty() || !rivals.is_empty()) {
        let sets_apart = |it: &&Circumstance| rivals.iter().any(|rival| !rival.circumstances.contains(it));
        let first = circumstances.first().filter(|_| chosen.is_empty());
        let Some(next) = circumstances.iter().find(sets_apart).or(first) else { break };
        rivals.retain(|rival| rival.outcome == *outcome && rival.circumstances.contains(next));
        chosen.push(next);
    }
    let parts = chosen.into_iter().sorted_by_key(|(lead, _)| *lead).chunk_by(|(lead, _)| *lead);
    let given = parts.into_iter().map(|(lead, parts)| lead.to_string() + &parts.map(|(_, it)| it).join("And")).join("");
    format!("{action}{given}{outcome}")
}

impl Title {
    fn of(api: &Api, Asserted { test, calls, seen, .. }: &Asserted) -> Title {
        let member = |at: usize| &api.members[test[at].member];
        // A getter mostly shows what an earlier call did.
        let acts = |&at: &usize| member(at).is_way_in() && !member(at).inspector;
        let (last, is_getter) = (calls - 1, member(calls - 1).inspector && seen[calls - 1].thrown.is_none());
        let at = (0..last).rfind(acts).filter(|_| is_getter).unwrap_or(last);
        let action = match member(at).kind {
            Kind::Constructor | Kind::Stub => format!("new{}", simple(&member(at).owner)),
            Kind::Field => member(at).name.to_lower_camel_case(),
            _ => member(at).name.clone(),
        };

        let given = |at: usize, lead: Lead| {
            let arguments = test[at].arguments.iter().skip(usize::from(member(at).kind == Kind::Instance));
            arguments.flat_map(|value| traits(api, test, value)).map(move |it| (lead, it))
        };
        let earlier = (0..at).rev().flat_map(|at| {
            given(at, Lead::Of).chain(match member(at).kind {
                Kind::Instance => Some((Lead::After, capitalised(&member(at).name))),
                Kind::Field => Some((Lead::Of, member(at).name.to_upper_camel_case())),
                _ => None,
            })
        });
        let circumstances = given(at, Lead::With).chain(earlier).unique().collect();

        let value = |at: usize| seen[at].result.as_ref().filter(|_| member(at).result.is_some());
        let is_plain = |&at: &usize| value(at).is_some_and(|it| !matches!(it, Value::Opaque | Value::Variable { .. }));
        let outcome = match (&seen[at].thrown, [at].into_iter().chain(last..test.len()).find(is_plain), value(at)) {
            (Some(class), ..) => format!("Throws{}", simple(class)),
            (_, Some(shown), Some(value)) if shown == at => format!("Returns{}", result(value)),
            (_, Some(shown), _) => {
                let property = member(shown).name.trim_start_matches("get").replace("toString", "");
                format!("Gives{}{}", capitalised(&property), value(shown).map(result).unwrap_or_default())
            }
            _ if !seen[at].changed.is_empty() => "ChangesArgument".to_owned(),
            (.., Some(Value::Variable { .. })) => "ReturnsSame".to_owned(),
            (.., Some(_)) if member(at).kind != Kind::Constructor => "ReturnsNonNull".to_owned(),
            _ => "Completes".to_owned(),
        };
        Title { action, circumstances, outcome }
    }
}

/// Says what stands out in an argument.
fn traits(api: &Api, test: &[Statement], value: &Value) -> Vec<String> {
    match &value.decoded().map_or_else(|| value.clone(), |text| Value::Text { text }) {
        value @ Value::Text { text } if word(value).is_none() => {
            let signs = text.chars().filter(|c| !c.is_ascii_alphanumeric()).map(sign);
            // A sign that is rare in ordinary text is more likely to be the point.
            let signs = signs.sorted_by_key(|it| ["Space", "Slash", "Dot", "Comma", "Dash"].contains(it));
            let is_word = |it: &&str| (3..=LONGEST_WORD).contains(&it.len()) || it.parse::<u8>().is_ok();
            let words = text.split(|c: char| !c.is_ascii_alphanumeric()).filter(is_word);
            signs.chain(words).map(capitalised).chain(["Text".to_owned()]).collect()
        }
        Value::Variable { number } => {
            let maker = &api.members[test[*number].member];
            let name = maker.result.as_ref().map_or("", |ty| simple(&ty.name)).replace("[]", "Array");
            vec![if maker.kind == Kind::Field { maker.name.to_upper_camel_case() } else { capitalised(&name) }]
        }
        Value::Group { items, .. } if !items.is_empty() => {
            let inner = items.iter().take(MOST_CIRCUMSTANCES).flat_map(|item| traits(api, test, item));
            [result(value)].into_iter().chain(inner).collect()
        }
        value => vec![result(value)],
    }
}

fn result(value: &Value) -> String {
    word(value).unwrap_or_else(|| match value {
        Value::Text { .. } => "Text".to_owned(),
        Value::Group { ty, items } => match items.len() / if ty.ends_with("Map") { 2 } else { 1 } {
            1 => "OneItem".to_owned(),
            count => format!("{count}Items"),
        },
        Value::Whole { number: ..0, .. } => "Negative".to_owned(),
        Value::Whole { .. } => "Large".to_owned(),
        Value::Real { text, .. } if text.starts_with('-') => "Negative".to_owned(),
        Value::Real { .. } => "Positive".to_owned(),
        _ => "Value".to_owned(),
    })
}

/// Spells a value that one word can stand for.
fn word(value: &Value) -> Option<String> {
    Some(match value {
        Value::Null => "Null".to_owned(),
        Value::Whole { ty, number } if &**ty == "boolean" => capitalised(&(*number != 0).to_string()),
        Value::Whole { ty, number } if &**ty == "char" => sign(char::from_u32(*number as u32)?).to_owned(),
        Value::Whole { number: number @ 0..1000, .. } => number.to_string(),
        Value::Real { text, .. } if text.chars().all(char::is_alphabetic) => text.clone(),
        Value::Real { text, .. } => text.strip_suffix(".0")?.parse::<u8>().ok()?.to_string(),
        Value::Constant { text, .. } => text.to_upper_camel_case(),
        Value::Class { ty } => capitalised(&simple(ty).replace("[]", "Array")),
        Value::Text { text } if text.is_empty() => "Empty".to_owned(),
        Value::Group { items, .. } if items.is_empty() => "Empty".to_owned(),
        Value::Text { text } if text.len() <= LONGEST_WORD && text.chars().all(|c| c.is_ascii_alphanumeric()) => {
            capitalised(text)
        }
        _ => return None,
    })
}

fn sign(character: char) -> &'static str {
    let named = SIGNS.chars().zip(SIGN_NAMES.split_whitespace()).find(|(sign, _)| *sign == character);
    named.map(|(_, name)| name).unwrap_or(match character {
        '0'..='9' => "Digit",
        'A'..='Z' => "Capital",
        'a'..='z' => "Letter",
        _ if character.is_ascii() => "Control",
        _ => "NonAscii",
    })
}

#[test]
fn a_name_has_what_sets_its_test_apart() {
    let title = |signs: &str, outcome: &str| Title {
        action: "parse".into(),
        circumstances: signs.chars().map(|it| (Lead::With, sign(it).into())).collect(),
        outcome: outcome.into(),
    };
    let titles = [title("/~", "ReturnsText"), title("/#", "ReturnsText"), title("~#\0", "Throws"), title("", "Throws")];
    let names = ["parseWithSlashAndTildeReturnsText", "parseWithSlashAndHashReturnsText", "parseWithTildeThrows"];
    assert_eq!([0, 1, 2, 3].map(|at| name(&titles, at)), [names[0], names[1], names[2], "parseThrows"]);
}
