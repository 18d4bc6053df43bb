//! What rules ask about code. Every answer errs on the side of "cannot tell".

mod bounds;
mod effects;
mod flow;
mod loops;
mod variables;

pub use bounds::Bounds;
pub use effects::is_value_type;
pub use loops::Loop;
pub use variables::Variable;
