//! Edits to Java source, and the variants that they give. Nothing here does I/O.

mod diff;
mod variant;

use std::sync::Arc;

use crate::source::{Method, SourceFile};
pub use variant::{FileChange, Splice, Variant};

/// A method being edited.
#[derive(Clone, Debug)]
pub struct Site {
    pub file: Arc<SourceFile>,
    pub method: Method,
}
