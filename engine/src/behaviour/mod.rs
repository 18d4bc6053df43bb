//! Decides whether a variant behaves as the original does. See `docs/behaviour.md`.

mod checker;
mod drift;
mod proof;
mod rivals;
#[cfg(test)]
mod tests;
mod verdict;

pub use checker::{Change, Checker};
pub use drift::Drift;
pub use proof::Proof;
pub use rivals::{Answer, Question, Rivalry};
pub use verdict::{Behaviour, Boundary, BoundaryFacts, Conclusion, Difference, Goal, Known, TestBody};
