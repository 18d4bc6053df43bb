//! How users name code that must not be edited.

use std::fmt;
use std::str::FromStr;

use globset::{GlobBuilder, GlobMatcher};

use super::pattern::{MethodPattern, split_outside};
use crate::{Error, Result};

/// A glob over paths and class names, or a [`MethodPattern`]. Text such as `legacy` is both.
#[derive(Clone, Debug)]
pub struct Exclusion {
    text: String,
    glob: GlobMatcher,
    pub pattern: Option<MethodPattern>,
}

impl Exclusion {
    /// Reads exclusions separated by commas, semicolons or line ends.
    pub fn parse_list(text: &str) -> Result<Vec<Exclusion>> {
        split_outside(text, ("({[", ")}]")).map(str::parse).collect()
    }

    /// Whether it names a file or a folder above it. `path` starts at the build's root, and `in_sources` is its end,
    /// from the source root.
    pub fn matches_file(&self, path: &str, in_sources: &str) -> bool {
        let class = in_sources.trim_end_matches(".java").replace('/', ".");
        let mut names = with_folders(path).chain(with_folders(in_sources)).chain(path.split('/')).chain([&*class]);
        names.any(|name| self.glob.is_match(name))
    }
}

fn with_folders(path: &str) -> impl Iterator<Item = &str> {
    path.match_indices('/').map(|(end, _)| &path[..end]).chain([path])
}

impl FromStr for Exclusion {
    type Err = Error;

    fn from_str(text: &str) -> Result<Exclusion> {
        let slashed = text.replace('\\', "/");
        let glob = GlobBuilder::new(slashed.trim_start_matches("./").trim_matches('/')).literal_separator(true).build();
        let glob = glob.map_err(|cause| Error::Input(format!("{cause}. Write a glob such as `**/legacy/**`.")))?;
        Ok(Exclusion { text: text.to_owned(), glob: glob.compile_matcher(), pattern: text.parse().ok() })
    }
}

impl fmt::Display for Exclusion {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        f.write_str(&self.text)
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_file_is_named_by_its_path_folder_or_class() {
        let matches = |text: &str| {
            let mut exclusions = Exclusion::parse_list(text).unwrap().into_iter();
            exclusions.any(|it| it.matches_file("core/src/main/java/p/old/Words.java", "p/old/Words.java"))
        };
        let named = ["**/old/**", "core", "./core/src/", r"core\src\**", "p/old/*.java", "W*.java", "p.old.*"];
        for text in named.into_iter().chain(["x; **/{new,old}", "p.A.f(int,int), old"]) {
            assert!(matches(text), "{text}");
        }
        for text in ["core/*.java", "**/older/**", "src/main", "Word.java", "q.*"] {
            assert!(!matches(text), "{text}");
        }
        assert!(Exclusion::parse_list("**/{a").is_err());
    }
}
