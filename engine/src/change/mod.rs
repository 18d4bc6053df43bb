//! Someone else's change: a diff, or what the working tree has that a commit lacks.

mod build_file;
mod delta;
mod kind;
mod sides;

use std::collections::BTreeMap;

use itertools::Itertools;

use crate::edit::Files;
use crate::evaluate::{SetAside, Workspace};
use crate::judge::{Judgement, Rejection, Verdict};
use crate::report::judgement::Analysis;
pub use delta::Delta;
pub use kind::{Kind, is_build_file};
pub use sides::Head;

#[derive(Default)]
pub struct Change {
    /// The changed files as they are on the side that the workspace is not.
    pub files: Files,
    /// The workspace has the change, so that `files` are the base's.
    pub is_applied: bool,
    /// Every changed path, also those whose content on the other side is unknown.
    pub kinds: BTreeMap<String, Kind>,
    /// The commit that the change starts from, unless it is a patch.
    pub base: Option<String>,
}

impl Change {
    pub fn of(workspace: &Workspace, delta: Delta) -> Change {
        let Delta { mut files, is_applied, opaque, submodules, outside, base } = delta;
        files.retain(|path, bytes| *bytes != workspace.read(path));
        let kind = |path: &str, other: &Option<Vec<u8>>| Kind::of(workspace, path, other.as_deref());
        let mut kinds: BTreeMap<_, _> = files.iter().map(|(path, other)| (path.clone(), kind(path, other))).collect();
        for path in opaque {
            let is_document = kind(&path, &None) == Kind::Document;
            kinds.insert(path, if is_document { Kind::Document } else { Kind::Unread });
        }
        kinds.extend(submodules.into_iter().map(|path| (path, Kind::Unknown)));
        // Of the files outside the build's root, only those of a parent build count.
        kinds.extend(outside.into_iter().filter(|path| is_build_file(path)).map(|path| (path, Kind::Setting)));
        Change { files, is_applied, kinds, base }
    }

    pub fn paths(&self, kinds: &[Kind]) -> impl Iterator<Item = &String> {
        self.kinds.iter().filter(|(_, kind)| kinds.contains(kind)).map(|(path, _)| path)
    }

    pub fn has(&self, kind: Kind) -> bool {
        self.kinds.values().contains(&kind)
    }

    /// Whether anything could be learnt from compiling and running it.
    pub fn is_runnable(&self) -> bool {
        self.kinds.values().any(|&kind| kind != Kind::Document) && !self.has(Kind::Unread)
    }

    pub fn alters_program(&self) -> bool {
        self.has(Kind::Source) || self.has(Kind::Resource)
    }

    /// Why the change cannot pass, whatever its Java code does. There is a reason for each kind of file.
    pub fn obstacles(&self) -> impl Iterator<Item = Rejection> {
        let by_kind = self.kinds.iter().map(|(path, &kind)| (kind, path.as_str())).into_group_map();
        by_kind.into_iter().sorted().filter_map(|(kind, paths)| kind.obstacle(&paths)).map(Rejection::Unchecked)
    }

    pub fn analysis<'a>(&'a self, judgement: &'a Judgement, set_aside: &'a [SetAside]) -> Analysis<'a> {
        let mut analysis = Analysis::of(judgement, set_aside);
        (analysis.base, analysis.files) = (self.base.as_deref(), self.kinds.keys().map(String::as_str).collect());
        if analysis.verdict == Verdict::SameBytecode && !self.has(Kind::Source) {
            analysis.note = self.without_code();
        }
        analysis
    }

    fn without_code(&self) -> String {
        let name = |kind: &Kind| match kind {
            Kind::Document => "documents",
            Kind::MinorSetting => "settings that the code does not depend on",
            _ => "tests",
        };
        match self.kinds.values().map(name).unique().sorted().join(" and ") {
            names if names.is_empty() => "no file's content changes".into(),
            names => format!("it changes no code, only {names}"),
        }
    }
}
