//! Edits to Java source, and the variants that they give. Nothing here does I/O.

mod apply;
mod aware;
mod dead;
mod diff;
#[cfg(test)]
mod diff_tests;

mod draw;
mod mend;
mod operator;
mod patch;
mod read_diff;
pub mod rewrite;
mod singles;
mod space;
mod splicer;
mod statement;
#[cfg(test)]
mod stored;
#[cfg(test)]
mod tests;
mod text;
mod variant;

use std::sync::Arc;

use crate::source::{Facts, Method, SourceFile};
pub use draw::Drawer;
pub use mend::{Breadth, Hint, TypedEdits};
pub use operator::{Family, Operator};
pub use patch::{Applied, Condition, Edit, Jump, Patch};
pub use read_diff::{Diff, Tree, patched};
pub use statement::{Place, Position, statements_in};
pub use text::changed;
pub use variant::{FileChange, Files, Splice, Variant};

/// A method being edited.
#[derive(Clone, Debug)]
pub struct Site {
    pub file: Arc<SourceFile>,
    pub method: Method,
    pub facts: Option<Arc<Facts>>,
}
