//! The project's own rules and evidence, for the jobs that make or judge patches. See `docs/rules.md`.

mod benchmarks;
mod exclusions;
mod formatting;
pub mod method_list;
mod production;
mod refusals;
#[cfg(test)]
mod tests;
mod vetting;

pub use benchmarks::{Benchmarks, Score};
pub use exclusions::Exclusions;
pub use production::Production;
pub use refusals::Refusals;
pub use vetting::Vetter;

use crate::evaluate::Workspace;
use crate::source::MethodPattern;

/// A copy of the project that no worker uses.
const SLOT: usize = 1 << 16;

/// Whether a pattern names any method of the main sources.
fn names_a_method(workspace: &Workspace, pattern: &MethodPattern) -> bool {
    let text = pattern.to_string();
    let may_hold = |path: &str| path.trim_end_matches(".java").rsplit('/').take(2).any(|name| text.contains(name));
    let (likely, others): (Vec<_>, Vec<_>) = workspace.source_paths().into_iter().partition(|(_, path)| may_hold(path));
    let mut files = likely.into_iter().chain(others).filter_map(|(module, path)| workspace.source(module, &path).ok());
    files.any(|file| file.methods().iter().any(|method| pattern.matches(method)))
}
