//! Tells what is wrong with the outcomes of one refactoring, and gives each fault a key that its like share.

use std::sync::LazyLock;

use itertools::Itertools;
use regex::Regex;
use serde::Serialize;
use strum::Display;

use super::examiner::{Effect, Outcome};
use super::program::{Base, Case, Texts};
use crate::behaviour::Behaviour;
use crate::evaluate::Diagnostic;
use crate::source::kinds::{COMMENTS, TYPE_PARAMETER};
use crate::source::syntax;

/// These take no code away, so no comment has a reason to go.
const KEEPING_CODE: [&str; 5] = ["extract-method", "extract-variable", "pull-up", "rename", "move"];
static PARTICULARS: LazyLock<Regex> = LazyLock::new(|| Regex::new(r#"'[^']*'|"[^"]*"|\d+"#).expect("it is valid"));
/// javac has several codes for a name that is out of reach, and one for all types that do not fit.
const KINDS_OF_ERROR: [(&str, &str); 6] = [
    ("symbol: class", "a type is out of reach"),
    ("does not exist", "a type is out of reach"),
    ("cannot find symbol", "a member or a variable is out of reach"),
    ("non-static", "a member or a variable is out of reach"),
    ("not an enclosing class", "a member or a variable is out of reach"),
    ("lossy conversion", "a number is narrowed"),
];

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash, Display, Serialize)]
#[serde(rename_all = "kebab-case")]
#[strum(serialize_all = "kebab-case")]
pub enum Symptom {
    Differs,
    DoesNotCompile,
    Crash,
    Disagreement,
}

/// Faults with one cause are taken to be one.
#[derive(Clone, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct Cause {
    pub symptom: Symptom,
    pub engine: usize,
    refactoring: String,
    key: String,
}

#[derive(Clone)]
pub struct Fault {
    pub cause: Cause,
    pub case: Case,
    pub before: Texts,
    pub after: Texts,
    /// What went wrong. Its first line can stand alone.
    pub account: String,
    /// The engines that it takes to show it.
    pub engines: Vec<usize>,
}

pub fn faults(base: &Base, case: &Case, outcomes: &[Outcome], name_of: impl Fn(usize) -> String) -> Vec<Fault> {
    let before = |outcome: &Outcome| base.originals(&case.program, &outcome.after);
    let lost_comment = |outcome: &Outcome| lost_comment(&before(outcome), &outcome.after);
    let sound =
        outcomes.iter().filter(|it| matches!(&it.effect, Effect::Behaves(it) if !matches!(it, Behaviour::Differs(_))));
    let fault = |outcome: &Outcome| {
        let (mut shown, mut other) = (outcome, None);
        let (symptom, key, account) = match &outcome.effect {
            Effect::Unchanged | Effect::Unjudged => return None,
            Effect::Crashed(how) => (Symptom::Crash, crash_key(how), how.clone()),
            Effect::DoesNotCompile(error) => {
                let other = error.path.iter().filter(|path| !path.ends_with(&case.program.file));
                let place = other.map(|path| format!(" (in {path})")).join("");
                (Symptom::DoesNotCompile, error_key(error, &outcome.after), on_one_line(error) + &place)
            }
            Effect::Behaves(Behaviour::Differs(difference)) => {
                let hazard = case.selection.hazard;
                let account =
                    format!("{}{difference}", if hazard.is_empty() { "".into() } else { format!("{hazard}: ") });
                (Symptom::Differs, hazard.into(), account)
            }
            Effect::Refused(why) => {
                shown = sound.clone().next()?;
                other = Some(shown.engine);
                let account = format!("it refuses what {} does: {why}", name_of(shown.engine));
                (Symptom::Disagreement, PARTICULARS.replace_all(why, "").into(), account)
            }
            Effect::Behaves(_) => {
                let comment = lost_comment(outcome)?;
                other = sound.clone().find(|it| lost_comment(it).is_none()).map(|it| it.engine);
                let is_wrong = other.is_some() || KEEPING_CODE.contains(&&*case.selection.refactoring);
                (Symptom::Disagreement, is_wrong.then(|| "comment".into())?, format!("it drops the comment {comment}"))
            }
        };
        // A frame that throws may serve many refactorings.
        let is_shared = symptom == Symptom::Crash && account.contains("\n    at ");
        let refactoring = if is_shared { String::new() } else { case.selection.refactoring.clone() };
        let cause = Cause { symptom, engine: outcome.engine, refactoring, key };
        let (before, engines) = (base.with_related(before(shown)), [outcome.engine].into_iter().chain(other).collect());
        let after = before.clone().into_iter().chain(shown.after.clone()).collect();
        Some(Fault { cause, case: case.clone(), before, after, account, engines })
    };
    outcomes.iter().filter_map(fault).collect()
}

pub fn on_one_line(error: &Diagnostic) -> String {
    error.message.lines().map(|line| line.split_whitespace().join(" ")).join("; ")
}

/// The class of the exception, and the first frame outside the JDK.
fn crash_key(how: &str) -> String {
    let frame = how.lines().skip(1).find(|it| it.contains(" at ") && !it.contains(" at java."));
    let head = how.split([':', '\n']).next().unwrap_or_default();
    format!("{head} {}", frame.and_then(|it| it.split('(').next()).unwrap_or_default())
}

/// javac's first complaint about broken syntax says little about what broke it.
fn error_key(error: &Diagnostic, after: &Texts) -> String {
    if after.values().any(|text| syntax::parse(text).root_node().has_error()) {
        return "syntax".into();
    }
    let message = on_one_line(error);
    let is_missed = |text: &str| {
        let tree = syntax::parse(text);
        let parameters = syntax::descendants(tree.root_node()).filter(|it| it.kind() == TYPE_PARAMETER);
        let mut names = parameters.filter_map(|it| text[it.byte_range()].split(' ').next());
        names.any(|name| message.split("; ").contains(&&*format!("symbol: class {name}")))
    };
    if message.contains("non-static type variable") || after.values().any(|text| is_missed(text)) {
        return "a type variable is out of reach".into();
    }
    let kind = KINDS_OF_ERROR.iter().find(|(words, _)| message.contains(words) && !message.contains("super"));
    kind.map_or_else(|| error.code.clone().unwrap_or_default(), |(_, kind)| (*kind).into())
}

fn lost_comment(before: &Texts, changed: &Texts) -> Option<String> {
    // An engine may indent a comment anew, and may move it to another file.
    let comments = |text: &str| {
        let tree = syntax::parse(text);
        let found = syntax::descendants(tree.root_node()).filter(|it| COMMENTS.contains(&it.kind()));
        // Javadoc is rewritten along with the names in it.
        let plain = found.map(|it| &text[it.byte_range()]).filter(|it| !it.starts_with("/**"));
        plain.map(|it| it.split_whitespace().join(" ")).collect_vec()
    };
    let kept = changed.values().flat_map(|text| comments(text)).collect_vec();
    let old = before.iter().filter(|(file, _)| changed.contains_key(*file)).flat_map(|(_, text)| comments(text));
    old.into_iter().find(|it| !kept.contains(it))
}
