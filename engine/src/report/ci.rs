//! Shows a job's results in GitHub Actions, as annotations beside the code and in the step's summary. Anywhere else,
//! these functions do nothing.

use std::env;
use std::fs::File;
use std::io::Write;
use std::ops::RangeInclusive;

use crate::run::Run;
use crate::{IoContext, git};

/// A message that is shown beside some lines of a file.
pub struct Annotation {
    /// The path starts at the build's root. Without one, the message is about the whole run.
    pub path: Option<String>,
    pub lines: Option<RangeInclusive<usize>>,
    pub title: String,
    pub message: String,
    /// An annotation that is no error is a warning.
    pub is_error: bool,
}

impl Annotation {
    /// Writes the workflow command. Its path must start at the top of the repository, which `prefix` sees to.
    fn command(&self, prefix: &str) -> String {
        let escape = |text: &str| text.replace('%', "%25").replace('\r', "%0D").replace('\n', "%0A");
        let property = |text: &str| escape(text).replace(':', "%3A").replace(',', "%2C");
        let mut place = String::new();
        if let Some(path) = &self.path {
            place = format!("file={}{},", property(prefix), property(path));
            place.extend(self.lines.iter().map(|lines| format!("line={},endLine={},", lines.start(), lines.end())));
        }
        let level = if self.is_error { "error" } else { "warning" };
        format!("::{level} {place}title={}::{}", property(&self.title), escape(&self.message))
    }
}

pub fn annotate(run: &Run, annotations: impl IntoIterator<Item = Annotation>) {
    if variable(run, "GITHUB_ACTIONS") == "true" {
        let prefix = git::prefix(&run.project.root);
        for annotation in annotations {
            run.host.print(&annotation.command(&prefix));
        }
    }
}

/// Adds Markdown to the step's summary. A failure is only a warning, since the result matters more than its display.
pub fn append_summary(run: &Run, markdown: &str) {
    let path = variable(run, "GITHUB_STEP_SUMMARY");
    if path.is_empty() {
        return;
    }
    let appended = File::options().append(true).create(true).open(&path).and_then(|mut it| write!(it, "\n{markdown}"));
    if let Err(error) = appended.cannot("write the job summary to", path.as_ref()) {
        run.host.warn(&error.to_string());
    }
}

/// Reads the build's environment if it is known, since a daemon's own may be stale. An unset variable is empty.
fn variable(run: &Run, name: &str) -> String {
    let of_build = run.project.modules.iter().map(|module| &module.test_run.environment).find(|all| !all.is_empty());
    of_build.map_or(env::var(name).ok(), |all| all.get(name).cloned()).unwrap_or_default()
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn no_text_can_end_a_property_or_the_command() {
        let (title, message) = ("a: b".into(), "50%\n::error::".into());
        let mut annotation =
            Annotation { path: Some("A.java".into()), lines: Some(2..=5), title, message, is_error: true };
        let expected = "::error file=a%2Cb/A.java,line=2,endLine=5,title=a%3A b::50%25%0A::error::";
        assert_eq!(annotation.command("a,b/"), expected);
        (annotation.path, annotation.is_error) = (None, false);
        assert_eq!(annotation.command(""), "::warning title=a%3A b::50%25%0A::error::");
    }
}
