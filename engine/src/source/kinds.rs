//! The kinds of syntax nodes, such as `IF_STATEMENT`. `build.rs` writes them from the grammar, so a misspelt one does
//! not compile.

#![allow(dead_code)]

include!(concat!(env!("OUT_DIR"), "/kinds.rs"));

/// What the grammar could not read.
pub const ERROR: &str = "ERROR";
