//! One file a rule. `docs/rewrites.md` lists their preconditions.

mod literal_replace;
mod precompile_regex;
mod regex;
mod regex_name;
mod regex_table;

use super::Rule;

pub const ALL: &[&Rule] = &[
    // One a line, in the order of the documentation.
    &precompile_regex::RULE,
    &regex_table::RULE,
    &literal_replace::RULE,
];
