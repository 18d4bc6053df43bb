//! Where a refactoring can be asked for, and how to give a program what engines often get wrong.

mod characteristics;
mod selections;

pub use characteristics::{Characteristic, Way};
pub use selections::{REFACTORINGS, Selection, selections};
