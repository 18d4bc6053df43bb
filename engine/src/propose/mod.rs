//! Who proposes changes, and to which code.

pub mod drawing;
mod editable;
pub mod method_file;
mod model;
pub mod patch_text;
mod proof;
pub mod subjects;

use std::sync::LazyLock;

use regex::Regex;

use crate::evaluate::Target;
pub(crate) use editable::{Editable, Reading};
pub(crate) use model::{Feedback, Model, Suggestion, Task, Time};
pub(crate) use proof::proof_of;

/// A blind edit to such a method could delete the wrong thing.
pub fn deletes_files(target: &Target) -> bool {
    static CALLS: LazyLock<Regex> = LazyLock::new(|| {
        let calls = r"\.delete\(\s*\)|Files\.delete|::delete|[dD]elete(If|On|Dir|File|Folder|Tree|Recurs|Quiet)|forceDelete|cleanDir";
        Regex::new(calls).expect("the pattern is valid")
    });
    CALLS.is_match(&target.file.text()[target.method.body.clone()])
}
