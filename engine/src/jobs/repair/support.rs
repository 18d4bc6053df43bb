//! What the code and the comments around a fix say for it.

use std::collections::HashSet;

use itertools::Itertools;
use serde::Serialize;

use crate::edit::FileChange;
use crate::repair::tokens;
use crate::source::kinds::COMMENTS;
use crate::source::syntax::Syntax;
use crate::source::{Method, SourceFile};

const INCLUSIVE: [&str; 7] = ["at least", "at most", "or more", "or less", "or fewer", "or equal", "inclusive"];
const EXCLUSIVE: [&str; 5] = ["more than", "less than", "fewer than", "greater than", "exclusive"];

#[derive(Clone, Copy, Debug, Default, PartialEq, Serialize)]
pub struct Support {
    /// Of the runs of three tokens that the fix makes, the share that its file has already.
    pub familiar: f64,
    /// The method's comment names a value or a kind of bound that the fix brings in.
    pub documented: bool,
}

impl Support {
    pub fn of(change: &FileChange, method: &Method) -> Support {
        let (old, new) = (change.file.text(), change.text());
        let known: HashSet<(_, _, _)> = tokens(old).into_iter().tuple_windows().collect();
        let (mut made, mut added) = (Vec::new(), Vec::new());
        let [old, new] = [old, &new].map(tokens);
        for operation in similar::capture_diff_slices(similar::Algorithm::Myers, &old, &new) {
            let (tag, _, range) = operation.as_tag_tuple();
            if tag != similar::DiffTag::Equal {
                let around = &new[range.start.saturating_sub(2)..new.len().min(range.end + 2)];
                made.extend(around.iter().copied().tuple_windows::<(_, _, _)>());
                added.extend(&new[range]);
            }
        }
        let comment = comment_of(&change.file, method).to_lowercase();
        Support {
            familiar: made.iter().filter(|it| known.contains(it)).count() as f64 / made.len().max(1) as f64,
            documented: added.into_iter().any(|token| names(&comment, token)),
        }
    }
}

fn comment_of<'f>(file: &'f SourceFile, method: &Method) -> &'f str {
    let before = file.node_at(&method.span).and_then(|declaration| declaration.prev_sibling());
    before.filter(|it| it.is_any(COMMENTS)).map_or("", |it| file.text_of(it))
}

/// Names of variables say nothing, since a comment lists every parameter.
fn names(comment: &str, token: &str) -> bool {
    let says = |phrases: &[&str]| phrases.iter().any(|phrase| comment.contains(phrase));
    match token {
        "<=" | ">=" => says(&INCLUSIVE),
        "<" | ">" => says(&EXCLUSIVE) && !says(&INCLUSIVE),
        "isEmpty" => says(&["empty"]),
        _ => (token == "null" || token.parse::<u64>().is_ok()) && tokens(comment).contains(&token),
    }
}

#[cfg(test)]
mod tests {
    use std::sync::Arc;

    use super::*;

    #[test]
    fn sibling_code_and_the_comment_speak_for_a_fix() {
        let text = "class A {
            /** Nothing is due for at most 30 days. */
            int fee(int days) { return days < 20 ? 0 : days; }
            boolean isLate(int days) { return days < limit ? false : true; }
        }";
        let file = Arc::new(SourceFile::decode("A.java".to_owned(), text.as_bytes(), None).unwrap());
        let of = |new: &str| Support::of(&FileChange::to(&file, &text.replace("< 20", new)), &file.methods()[0]);
        assert_eq!(
            [of("<= 20"), of("< 30"), of("< 21"), of("> 20")].map(|it| it.documented),
            [true, true, false, false]
        );
        assert_eq!([of("< limit"), of("< 21")].map(|it| it.familiar), [2.0 / 3.0, 0.0]);
    }
}
