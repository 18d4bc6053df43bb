//! Numbers and strings: drawn from the class's constants, from what code was seen to compare, and by chance.

use itertools::Itertools;
use rand::RngExt;
use rand::seq::IndexedRandom;
use rand_chacha::ChaCha8Rng;

use super::api::Api;
use super::sequence::{Name, Value};
use crate::source::kinds::*;
use crate::source::syntax;

const MOST_LEARNT: usize = 300;
const LONGEST_TEXT: usize = 300;
const COMMON_WORDS: &str = "|a|A|b|abc|Hello World|0|1|-1|42|1.5| |  a |true|null|x=1|a,b|a.b|a-b|--a|-a|a:b|a/b|\n|\t|é|😀|\
                            2020-02-29|12:30:45|a@example.org|http://example.org/a?b=c|UTF-8|{0}|%s|${a}|\"a\"|'a'|<a>|\\";
const ODD_CHARACTERS: &str = " \t\n\r\0.,;:-_/\\'\"()[]{}<>$%&#@+*=?!^|éßİ€😀";
/// Formats put their words between such signs, which a search by single characters seldom pairs.
const BRACKETS: [(&str, &str); 6] = [("<", ">"), ("</", ">"), ("(", ")"), ("[", "]"), ("{", "}"), ("\"", "\"")];

pub struct Literals {
    /// Each is as likely as any other, however long it is.
    words: Vec<Vec<String>>,
    numbers: Vec<f64>,
    learnt_words: Vec<String>,
    learnt_numbers: Vec<i64>,
}

impl Literals {
    /// `hint` is text like Java, whose literals are seeds too.
    pub fn of(api: &Api, hint: &str) -> Literals {
        let (tree, mut hinted) = (syntax::parse(hint), Vec::new());
        let mut numbers = api.numbers.iter().filter_map(|text| text.parse().ok()).collect_vec();
        for (kind, text) in syntax::descendants(tree.root_node()).map(|it| (it.kind(), &hint[it.byte_range()])) {
            hinted.extend((kind == STRING_LITERAL).then(|| serde_json::from_str::<String>(text).ok()).flatten());
            let number = text.trim_end_matches(['L', 'f']).parse::<f64>().ok();
            numbers.extend(number.into_iter().flat_map(|number| vec![number; 1 + api.numbers.len() / 4]));
        }
        let shown = api.examples.iter().flat_map(|example| &example.values);
        let shown = shown.filter_map(|value| if let Value::Text { text } = value { Some(text.clone()) } else { None });
        let common = COMMON_WORDS.split('|').map(String::from).collect();
        let own = [&api.constants, &api.words, &api.words, &api.distant_words].map(Vec::clone);
        let words =
            [common, shown.collect(), hinted].into_iter().chain(own).filter(|words| !words.is_empty()).collect();
        Literals { words, numbers, learnt_words: Vec::new(), learnt_numbers: Vec::new() }
    }

    /// Takes the operands of comparisons that have not yet gone both ways.
    pub fn learn(&mut self, seeds: Vec<Value>, rng: &mut ChaCha8Rng) {
        fn keep<T: PartialEq>(pool: &mut Vec<T>, seed: T, rng: &mut ChaCha8Rng) {
            if !pool.contains(&seed) {
                pool.push(seed);
            }
            if pool.len() > MOST_LEARNT {
                pool.swap_remove(rng.random_range(0..MOST_LEARNT));
            }
        }
        for seed in seeds {
            match seed {
                Value::Text { text } if text.len() <= LONGEST_TEXT => keep(&mut self.learnt_words, text, rng),
                Value::Whole { number, .. } => keep(&mut self.learnt_numbers, number, rng),
                _ => {}
            }
        }
    }

    /// Draws a value of a primitive type.
    pub fn primitive(&self, ty: &Name, rng: &mut ChaCha8Rng) -> Value {
        match &**ty {
            "boolean" => whole(ty, rng.random_range(0..2)),
            "char" => whole(ty, self.character(rng) as i64),
            "byte" if rng.random_bool(0.7) => whole(ty, self.character(rng) as i64),
            "float" | "double" => real(ty, self.real(rng)),
            _ => whole(ty, self.whole(ty, rng)),
        }
    }

    pub fn text(&self, rng: &mut ChaCha8Rng) -> String {
        match rng.random_range(0..10) {
            0..4 => self.word(rng),
            4..7 => (0..rng.random_range(2..5)).map(|_| self.piece(rng)).join("").chars().take(LONGEST_TEXT).collect(),
            7 => self.piece(rng).repeat(rng.random_range(1..20)).chars().take(LONGEST_TEXT).collect(),
            _ => (0..rng.random_range(1..12)).map(|_| self.character(rng)).collect(),
        }
    }

    /// Draws a value near this one, if it is a number or a text.
    pub fn near(&self, value: &Value, rng: &mut ChaCha8Rng) -> Option<Value> {
        let step = 1_i64 << if rng.random() { 0 } else { rng.random_range(0..12) };
        let step = rng.random_range(1..=step) * if rng.random() { 1 } else { -1 };
        Some(match value {
            Value::Whole { ty, number } if &**ty == "boolean" => whole(ty, 1 - number),
            Value::Whole { ty, number } => whole(ty, number.wrapping_add(step)),
            Value::Real { ty, text } => {
                let number = text.parse::<f64>().ok()?;
                real(ty, *[number + step as f64, number + step as f64 / 8.0, number.round(), -number].choose(rng)?)
            }
            Value::Text { text } => Value::Text { text: self.edited(text, step, rng) },
            Value::Group { ty, .. } => encoded(ty, &self.edited(&value.decoded()?, step, rng)),
            _ => return None,
        })
    }

    fn edited(&self, text: &str, step: i64, rng: &mut ChaCha8Rng) -> String {
        let mut chars = text.chars().collect_vec();
        let at = *[0, chars.len(), rng.random_range(0..=chars.len()), rng.random_range(0..=chars.len())]
            .choose(rng)
            .unwrap_or(&0);
        let end = (at + rng.random_range(1..4)).min(chars.len());
        match rng.random_range(0..10) {
            0 | 1 if at < end => chars[at] = self.character(rng),
            2 if at < end => chars[at] = char::from_u32((chars[at] as i64 + step % 16) as u32).unwrap_or('a'),
            3 if at < end => drop(chars.drain(at..end)),
            4 if at < end => chars = if rng.random() { chars[..at].to_vec() } else { chars[at..].to_vec() },
            5 => drop(chars.splice(at..end, self.piece(rng).chars())),
            6 => {
                chars.extend([if rng.random_bool(0.7) { '\n' } else { ' ' }].into_iter().chain(self.piece(rng).chars()))
            }
            _ => drop(chars.splice(at..at, self.piece(rng).chars())),
        }
        chars.into_iter().take(LONGEST_TEXT).collect()
    }

    fn piece(&self, rng: &mut ChaCha8Rng) -> String {
        match (rng.random_range(0..10), BRACKETS.choose(rng)) {
            (0..2, Some((open, close))) => format!("{open}{}{close}", self.word(rng)),
            (..6, _) => self.word(rng),
            _ => self.character(rng).to_string(),
        }
    }

    fn word(&self, rng: &mut ChaCha8Rng) -> String {
        let is_learnt = !self.learnt_words.is_empty() && rng.random_bool(0.25);
        let pool = if is_learnt { Some(&self.learnt_words) } else { self.words.choose(rng) };
        pool.and_then(|pool| pool.choose(rng)).cloned().unwrap_or_default()
    }

    fn character(&self, rng: &mut ChaCha8Rng) -> char {
        let chosen = match rng.random_range(0..10) {
            0..3 => u32::try_from(self.seed(rng) as i64).ok().filter(|&code| code >= 9).and_then(char::from_u32),
            3 => self.word(rng).chars().collect_vec().choose(rng).copied(),
            4 | 5 => ODD_CHARACTERS.chars().collect_vec().choose(rng).copied(),
            6 => Some(rng.random_range('0'..='9')),
            7 => Some(rng.random_range('A'..='Z')),
            _ => None,
        };
        chosen.unwrap_or_else(|| rng.random_range('a'..='z'))
    }

    fn seed(&self, rng: &mut ChaCha8Rng) -> f64 {
        let learnt = self.learnt_numbers.choose(rng).map(|&number| number as f64).filter(|_| rng.random());
        learnt.or_else(|| self.numbers.choose(rng).copied()).unwrap_or(0.0)
    }

    fn whole(&self, ty: &str, rng: &mut ChaCha8Rng) -> i64 {
        let largest = if ty == "long" { i64::MAX } else { i32::MAX.into() };
        match rng.random_range(0..40) {
            0..20 => rng.random_range(-1..5),
            20..30 => (self.seed(rng) as i64).saturating_add(*[0, 0, 1, -1].choose(rng).unwrap_or(&0)),
            30..36 => rng.random_range(-10..100),
            36..39 => rng.random_range(-3000..3000),
            _ if rng.random() => largest,
            _ => -largest - 1,
        }
    }

    fn real(&self, rng: &mut ChaCha8Rng) -> f64 {
        match rng.random_range(0..20) {
            0 => *[f64::NAN, f64::INFINITY, f64::NEG_INFINITY, 1e30, 1e-9].choose(rng).unwrap_or(&0.0),
            1..6 => self.seed(rng),
            6..13 => self.whole("int", rng) as f64,
            _ => f64::from(rng.random_range(-200..1000)) / 100.0,
        }
    }
}

pub fn whole(ty: &Name, number: i64) -> Value {
    let number = match &**ty {
        "byte" => (number as i8).into(),
        "short" => (number as i16).into(),
        "char" => (number as u16).into(),
        "int" => (number as i32).into(),
        _ => number,
    };
    Value::Whole { ty: ty.clone(), number }
}

/// Makes an array of bytes or characters.
pub fn encoded(ty: &Name, text: &str) -> Value {
    let item = Name::from(ty.trim_end_matches("[]"));
    let codes: Vec<i64> =
        if &*item == "byte" { text.bytes().map_into().collect() } else { text.encode_utf16().map_into().collect() };
    Value::Group { ty: ty.clone(), items: codes.into_iter().map(|code| whole(&item, code)).collect() }
}

fn real(ty: &Name, number: f64) -> Value {
    let text = if &**ty == "float" { format!("{:?}", number as f32) } else { format!("{number:?}") };
    Value::Real { ty: ty.clone(), text: text.replace("inf", "Infinity") }
}
