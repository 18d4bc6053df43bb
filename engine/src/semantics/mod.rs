//! What the Java language and its library mean, as tables that every other layer shares.

pub mod precedence;
