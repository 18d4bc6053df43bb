//! `DIGITS.matcher(s).matches()` becomes `isDigits(s)`, a method that looks at each character once.

use super::regex_search::Search;
use super::regex_shape::{LINE_ENDS, Shape};
use super::scan::{self, Scan};
use crate::edit::rewrite::{Characters, Code, Draft, Home, Member, Rewrite, Rule, STRING, names};

#[cfg(test)]
mod tests;

pub const RULE: Rule = Rule {
    name: "regex-scan",
    why: "Tests a string in one pass, without a `Matcher`. The pattern is a constant in which one character always \
          decides the way, so the scan accepts exactly the same strings.",
    cues: &["matches", "find", "lookingAt"],
    find,
};

/// A pattern without anchors, and where in a text it must match.
struct Goal {
    shape: Shape,
    from_start: bool,
    to_end: bool,
}

pub fn find(code: Code) -> Option<Rewrite> {
    let search = Search::of(code, "matches find lookingAt")?;
    let goal = Goal::of(search.shape()?, search.call.name())?;
    let mut draft = Draft::new(&RULE, code);
    let parameter = format!("{} text", draft.import(STRING));
    let helper = goal.helper(&draft.home_for_helper()?, &search.topic(), &search.quoted(), &parameter)?;
    let helper = draft.add(helper);
    search.replace(&mut draft, &format!("{helper}({})", search.subject.bare()))?;
    draft.finish()
}

impl Goal {
    fn of(shape: Shape, question: &str) -> Option<Goal> {
        let goal = match (question, shape) {
            ("matches", Shape::Choice(branches)) => {
                let branches = branches.into_iter().map(|it| Goal::anchored(it).shape).collect();
                Goal { shape: Shape::Choice(branches), from_start: true, to_end: true }
            }
            ("matches", shape) => Goal { from_start: true, to_end: true, ..Goal::anchored(shape) },
            (_, shape) => {
                let Goal { shape, from_start, to_end } = Goal::anchored(shape);
                // `$` does not match between `\r` and `\n`.
                if shape.may_be_empty() || to_end && shape.mentions('\r') {
                    return None;
                }
                let shape = if to_end { Shape::sequence([shape, final_line_end()]) } else { shortest(shape) };
                Goal { shape, from_start: from_start || question == "lookingAt", to_end }
            }
        };
        goal.shape.is_deterministic(&Characters::default()).then_some(goal)
    }

    fn anchored(shape: Shape) -> Goal {
        let mut items = shape.items();
        let from_start = items.first() == Some(&Shape::Start);
        let to_end = items.pop_if(|it| *it == Shape::End).is_some();
        Goal { shape: Shape::sequence(items.drain(usize::from(from_start)..)), from_start, to_end }
    }

    fn helper(&self, home: &Home, topic: &str, pattern: &str, parameter: &str) -> Option<Member> {
        let (verb, spare, claim) = match (self.from_start, self.to_end) {
            (true, true) => ("is", "matches", "Tells whether the text matches"),
            (true, false) => ("startsWith", "hasLeading", "Tells whether the text starts with a match of"),
            (false, true) => ("endsWith", "hasTrailing", "Tells whether the text ends with a match of"),
            (false, false) => ("contains", "has", "Tells whether the text contains a match of"),
        };
        let topic = topic.trim_start_matches("LEADING_").trim_start_matches("TRAILING_");
        let mut scan = Scan::new(home, topic);
        if self.from_start {
            self.write_match(&mut scan, "0");
        } else {
            let test = match &self.shape {
                Shape::Class(class) => scan.test(class, true),
                _ => {
                    let mut inner = Scan::new(home, topic);
                    self.write_match(&mut inner, "start");
                    let name = names::method("has", topic) + "At";
                    let inner = inner.finish(&name, "", "boolean", &format!("{parameter}, int start"))?;
                    format!("{}(text, i)", scan.callee(inner))
                }
            };
            scan.write_search(&test);
        }
        let helper = scan.finish(&names::method(verb, topic), &scan::comment(claim, pattern), "boolean", parameter)?;
        Some(helper.or_named(&names::method(spare, topic)))
    }

    fn write_match(&self, scan: &mut Scan, start: &str) {
        // Asking for the length fails on null, as making a matcher does.
        scan.write(&format!("int length = text.length();\nint i = {start};"));
        scan.pass(&self.shape, None);
        if self.to_end { scan.write("return i == length;") } else { scan.accept() }
    }
}

/// What `$` lets follow.
fn final_line_end() -> Shape {
    let (cr, lf) = (Characters::between('\r', '\r'), Characters::between('\n', '\n'));
    let others = Shape::Class(Characters::spanning(LINE_ENDS).without(&cr));
    let pair = Shape::sequence([Shape::Class(cr), Shape::Class(lf).repeated(0, Some(1))]);
    Shape::Choice(vec![pair, others]).repeated(0, Some(1))
}

/// The shape without what is optional at its end. A text starts with a match of both or of neither.
fn shortest(shape: Shape) -> Shape {
    match shape {
        Shape::Sequence(mut items) => {
            while items.pop_if(|it| matches!(it, Shape::Repeat { min: 0, .. })).is_some() {}
            let last = items.pop().map(shortest);
            Shape::sequence(items.into_iter().chain(last))
        }
        Shape::Choice(branches) => Shape::Choice(branches.into_iter().map(shortest).collect()),
        Shape::Repeat { inner, min: 1, .. } => shortest(*inner),
        Shape::Repeat { inner, min, .. } if min > 1 => {
            let last = shortest((*inner).clone());
            match last == *inner {
                true => last.repeated(min, Some(min)),
                false => Shape::sequence([inner.repeated(min - 1, Some(min - 1)), last]),
            }
        }
        other => other,
    }
}
