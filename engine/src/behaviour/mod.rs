//! Decides whether a variant behaves as the original does. See `docs/behaviour.md`.

mod checker;
#[cfg(test)]
mod tests;
mod verdict;

pub use checker::Checker;
pub use verdict::{Behaviour, Difference, Known};
