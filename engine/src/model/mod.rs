//! Talks to a language model about one method. Nothing is sent unless the user names an endpoint.

mod client;
mod endpoint;
mod members;
mod prompt;
mod reply;
#[cfg(test)]
mod tests;

pub use client::{Client, Question, Spent, tokens_in};
pub use prompt::prompt;
pub use reply::{code_blocks, text_from};
