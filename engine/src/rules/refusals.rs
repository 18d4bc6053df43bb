//! The project's list of changes that it does not want. An entry names a method and kinds of change, never a line.

use std::path::Path;

use itertools::Itertools;

use super::names_a_method;
use crate::edit::{Edit, Patch, rewrite};
use crate::evaluate::Workspace;
use crate::rules::method_list;
use crate::source::{Method, MethodPattern};
use crate::{Host, Result};

const DEFAULT_FILE: &str = ".gin/refused.txt";

pub struct Refusals {
    /// As messages show it.
    pub file: String,
    entries: Vec<Entry>,
}

struct Entry {
    line: usize,
    pattern: MethodPattern,
    /// Empty for every kind.
    kinds: Vec<&'static str>,
}

impl Refusals {
    /// The one kind of all edits that are not rewrites: several operators can make the same change.
    pub const SEARCH: &str = "search";
    /// What a language model suggested.
    pub const MODEL: &str = "model";

    pub fn read(root: &Path, given: Option<&Path>) -> Result<Refusals> {
        let (file, text) = method_list::read(root, given, DEFAULT_FILE)?;
        Refusals::parse(file, &text)
    }

    pub(super) fn parse(file: String, text: &str) -> Result<Refusals> {
        let entries = method_list::entries(&file, text, "a method and then kinds of change", Entry::parse)?;
        Ok(Refusals { file, entries })
    }

    /// The line that refuses a patch.
    pub fn entry_for(method: &Method, patch: &Patch) -> String {
        format!("{method} {}", patch.edits.iter().map(kind_of).sorted().dedup().join(" "))
    }

    pub fn warn_of_unknown_methods(&self, workspace: &Workspace, host: &dyn Host) {
        for Entry { line, pattern, .. } in self.entries.iter().filter(|it| !names_a_method(workspace, &it.pattern)) {
            host.warn(&format!("{}, line {line}: no method matches `{pattern}`, so it refuses nothing.", self.file));
        }
    }

    /// Why a kind of change to a method is refused, as a clause.
    pub fn of_kind(&self, method: &Method, kind: &str) -> Option<String> {
        let refuses =
            |entry: &&Entry| (entry.kinds.is_empty() || entry.kinds.contains(&kind)) && entry.pattern.matches(method);
        self.entries
            .iter()
            .find(refuses)
            .map(|entry| format!("{kind} is refused by {}, line {}", self.file, entry.line))
    }

    pub fn of_patch(&self, method: &Method, patch: &Patch) -> Option<String> {
        patch.edits.iter().find_map(|edit| self.of_kind(method, kind_of(edit)))
    }
}

impl Entry {
    fn parse(line: usize, method: &str, kinds: &str) -> Result<Entry, String> {
        let pattern = method.parse().map_err(|_| format!("`{method:.200}` does not name a method."))?;
        let kinds = kinds.split(|c| method_list::is_gap(c) || c == ':').filter(|word| !word.is_empty()).map(kind_named);
        Ok(Entry { line, pattern, kinds: kinds.try_collect()? })
    }
}

fn kind_named(word: &str) -> Result<&'static str, String> {
    let word = format!("{word:.60}");
    let kinds = rewrite::kinds().chain(rewrite::simplify::kinds()).chain([Refusals::SEARCH, Refusals::MODEL]);
    let nearest = kinds.min_by_key(|kind| strsim::levenshtein(kind, &word.to_lowercase())).expect("there are kinds");
    let is_known = nearest.eq_ignore_ascii_case(&word);
    is_known.then_some(nearest).ok_or_else(|| format!("`{word}` is no kind of change; the nearest is `{nearest}`."))
}

fn kind_of(edit: &Edit) -> &'static str {
    if let Edit::Rewrite(rewrite) = edit { rewrite.kind } else { Refusals::SEARCH }
}
