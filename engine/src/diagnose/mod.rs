//! What to know before changing code: where the program's time goes, and what one method does with it.

mod diagnosis;
mod hotspots;
mod usage;

pub use diagnosis::Diagnosis;
pub use hotspots::Hotspots;
pub use usage::{Entry, Usage};
