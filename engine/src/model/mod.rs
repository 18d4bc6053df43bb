//! Asks a language model for a faster or a simpler method. Nothing is sent unless the user names an endpoint.

mod client;
mod endpoint;
mod reply;
#[cfg(test)]
mod tests;

use std::time::Duration;

pub use client::Client;
pub use reply::edit_from;

use crate::source::{Method, SourceFile};

/// Longer files are shown as the method alone.
const MAX_CONTEXT_BYTES: usize = 12_000;
/// For a run that counts evaluations, and so has no end in time.
const LONGEST_WAIT: Duration = Duration::from_secs(1800);

/// How long to wait for one reply. Local and reasoning models may think for many minutes.
pub fn patience(budget_left: Duration) -> Duration {
    (budget_left / 2).min(LONGEST_WAIT)
}

pub fn prompt(quality: &str, file: &SourceFile, method: &Method) -> String {
    let context = match file.text() {
        text if text.len() <= MAX_CONTEXT_BYTES => format!("It is part of this file:\n\n```java\n{text}\n```\n\n"),
        _ => String::new(),
    };
    format!(
        "Make this Java method {quality}:\n\n```java\n{}\n```\n\n{context}It must behave exactly as before for every \
         input, exceptions included. Keep its signature, and add no fields, methods or imports. Reply with the whole \
         method in one Java code block.",
        &file.text()[method.span.clone()]
    )
}
