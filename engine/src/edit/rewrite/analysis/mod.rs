//! What rules ask about code. Every answer errs on the side of "cannot tell".

mod bounds;
mod characters;
mod containers;
mod effects;
mod flow;
mod invariance;
mod loops;
mod queries;
mod turn;
mod variables;

pub use bounds::Bounds;
pub use characters::Characters;
pub use containers::{ARRAY_LIST, BUILDER, COLLECTION, HASH_SET, LIST, MAP, SET, is_among, is_sound_key};
pub use effects::is_value_type;
pub use loops::Loop;
pub use queries::{Failure, is_immutable};
pub use turn::{Copying, Value, Walk};
pub use variables::Variable;
