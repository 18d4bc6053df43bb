//! One form of a source file, and what an analyzer says of it.

use std::ops::Range;
use std::sync::Arc;

use crate::Result;
use crate::edit::{Splice, Variant};
use crate::evaluate::{self, Diagnostic, Workspace};
use crate::jvm::Classes;
use crate::source::{Facts, SourceFile};

/// A text that compiles in the place of a main source.
#[derive(Clone)]
pub struct Program {
    pub module: usize,
    pub path: String,
    pub text: Arc<str>,
    pub classes: Classes,
}

#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Warning {
    pub rule: String,
    pub message: String,
    /// The place is never empty, and is absent where the analyzer names no line.
    pub place: Option<Range<usize>>,
    /// The analyzer names no column, so the place is all of its lines.
    pub is_rough: bool,
}

/// The warnings, or how the analyzer crashed.
pub type Analysis = Result<Vec<Warning>, String>;

/// A program, or the first error that javac found in it.
pub type Compiled = Result<Program, Diagnostic>;

impl Program {
    pub fn compile(workspace: &Workspace, module: usize, path: &str, text: &str) -> Result<Compiled> {
        let program = Program { module, path: path.to_owned(), text: text.into(), classes: Classes::new() };
        let classes = workspace.compile(&program.variant(workspace)?)?;
        Ok(classes.map(|classes| Program { classes, ..program }).map_err(|mut problems| problems.swap_remove(0)))
    }

    /// Compiles another text in this one's place.
    pub fn with_text(&self, workspace: &Workspace, text: &str) -> Result<Compiled> {
        Program::compile(workspace, self.module, &self.path, text)
    }

    /// Expresses the program as one splice, so that a change within one method takes the evaluator's fast path.
    pub fn variant(&self, workspace: &Workspace) -> Result<Variant> {
        let original = workspace.source(self.module, &self.path)?;
        let (old, new) = (original.text(), &*self.text);
        let length = |(one, other): (char, char)| (one == other).then_some(one.len_utf8());
        let head: usize = old.chars().zip(new.chars()).map_while(length).sum();
        let tail: usize = old[head..].chars().rev().zip(new[head..].chars().rev()).map_while(length).sum();
        let splice = Splice { range: head..old.len() - tail, text: new[head..new.len() - tail].to_owned() };
        Ok(Variant::of(&original, vec![splice]))
    }

    pub fn describe(&self, workspace: &Workspace) -> Result<(SourceFile, Facts)> {
        let file = SourceFile::decode(self.path.clone(), self.text.as_bytes(), None)?;
        evaluate::facts(workspace, self.module, &file).map(|facts| (file, facts))
    }

    /// The text in the original's encoding.
    pub fn bytes(&self, workspace: &Workspace) -> Result<Vec<u8>> {
        Ok(workspace.source(self.module, &self.path)?.encode(&self.text))
    }

    pub fn file_name(&self) -> &str {
        self.path.rsplit('/').next().unwrap_or_default()
    }

    pub fn line_of(&self, offset: usize) -> usize {
        self.text[..offset].matches('\n').count() + 1
    }
}
