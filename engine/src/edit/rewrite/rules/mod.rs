//! Each rule has a file of its own. `docs/rewrites.md` lists their preconditions.

mod add_if_absent;
mod advance_index;
mod append_directly;
mod attempt;
mod better_collection;
mod builder_to_array;
mod bulk_add;
mod bulk_write;
mod char_for_string;
mod char_for_substring;
mod class_first;
mod evaluate_lazily;
mod exit_settled_loop;
mod flatten_append;
mod guard_lookup;
mod guard_parse;
mod guard_regex;
mod hash_bulk_argument;
mod hash_constant_list;
mod hash_searched_list;
mod hex_format;
mod hoist_invariant;
mod inline_hash;
mod iterate_entries;
mod lazy_message;
mod literal_replace;
mod literal_split;
pub mod locals;
mod loop_builder;
mod precompile_regex;
mod presize;
mod read_without_copy;
mod regex;
mod regex_name;
mod regex_scan;
mod regex_search;
mod regex_shape;
mod regex_table;
mod remember_by_class;
mod remember_pattern;
mod remove_if;
mod replace_scan;
mod reuse_buffer;
mod reuse_call;
mod running_sum;
mod scan;
mod simple_format;
mod single_lookup;
mod split_scan;
mod static_constant;
mod static_varargs;
mod stream_to_loop;
mod strings;
mod test_without_copy;
mod unbox;
mod unlock_buffer;
mod unlock_stream;
mod write_through;

use super::Rule;

pub const ALL: &[&Rule] = &[
    &regex_scan::RULE,
    &bulk_write::RULE,
    &write_through::RULE,
    &split_scan::RULE,
    &precompile_regex::RULE,
    &replace_scan::RULE,
    &unlock_stream::RULE,
    &guard_parse::RULE,
    &guard_lookup::RULE,
    &guard_regex::RULE,
    &regex_table::RULE,
    &literal_replace::RULE,
    &literal_split::RULE,
    &loop_builder::RULE,
    &append_directly::RULE,
    &flatten_append::RULE,
    &static_constant::RULE,
    &static_varargs::RULE,
    &simple_format::RULE,
    &stream_to_loop::RULE,
    &remember_by_class::RULE,
    &lazy_message::RULE,
    &running_sum::RULE,
    &inline_hash::RULE,
    &hex_format::RULE,
    &builder_to_array::RULE,
    &advance_index::RULE,
    &unbox::RULE,
    &unlock_buffer::RULE,
    &test_without_copy::RULE,
    &read_without_copy::RULE,
    &char_for_substring::RULE,
    &char_for_string::RULE,
    &hash_searched_list::RULE,
    &hash_constant_list::RULE,
    &add_if_absent::RULE,
    &hash_bulk_argument::RULE,
    &exit_settled_loop::RULE,
    &class_first::RULE,
    &hoist_invariant::RULE,
    &remember_pattern::RULE,
    &evaluate_lazily::RULE,
    &reuse_call::RULE,
    &remove_if::RULE,
    &bulk_add::RULE,
    &single_lookup::RULE,
    &iterate_entries::RULE,
    &presize::RULE,
    &reuse_buffer::RULE,
    &better_collection::RULE,
];

/// These rules may give an equal string or box in place of the same one, or the same in place of an equal one.
pub const REMAKING: &[&str] = &[
    advance_index::RULE.name,
    builder_to_array::RULE.name,
    hoist_invariant::RULE.name,
    literal_replace::RULE.name,
    loop_builder::RULE.name,
    replace_scan::RULE.name,
    reuse_call::RULE.name,
    simple_format::RULE.name,
    split_scan::RULE.name,
    static_constant::RULE.name,
    unbox::RULE.name,
    unlock_buffer::RULE.name,
    unlock_stream::RULE.name,
];
