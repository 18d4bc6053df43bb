//! One file a rule. `docs/rewrites.md` lists their preconditions.

mod advance_index;
mod append_directly;
mod builder_to_array;
mod char_for_substring;
mod flatten_append;
mod hex_format;
mod literal_replace;
mod literal_split;
mod loop_builder;
mod precompile_regex;
mod read_without_copy;
mod regex;
mod regex_name;
mod regex_table;
mod simple_format;
mod static_constant;
mod static_varargs;
mod strings;
mod test_without_copy;
mod unbox;

use super::Rule;

pub const ALL: &[&Rule] = &[
    &precompile_regex::RULE,
    &regex_table::RULE,
    &literal_replace::RULE,
    &literal_split::RULE,
    &loop_builder::RULE,
    &append_directly::RULE,
    &flatten_append::RULE,
    &static_constant::RULE,
    &static_varargs::RULE,
    &simple_format::RULE,
    &hex_format::RULE,
    &builder_to_array::RULE,
    &advance_index::RULE,
    &unbox::RULE,
    &test_without_copy::RULE,
    &read_without_copy::RULE,
    &char_for_substring::RULE,
];
