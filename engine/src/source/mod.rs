//! Java source as it was saved: its text, its syntax tree and its methods. Nothing here ever changes.

mod charset;
mod exclusion;
pub mod facts;
pub mod kinds;
mod line_ends;
pub mod marks;
pub mod measures;
pub mod members;
mod method;
mod pattern;
pub mod ranges;
pub mod syntax;
#[cfg(test)]
mod tests;

use std::fmt;
use std::ops::Range;
use std::sync::OnceLock;

use sha2::{Digest, Sha256};
use tree_sitter::{Node, Tree};

use crate::source::kinds::*;
use crate::{Error, Result};
use charset::Charset;
pub use exclusion::Exclusion;
pub use facts::Facts;
pub use line_ends::without_lone_returns;
pub use method::Method;
pub use pattern::{MethodPattern, split_outside_brackets};
use syntax::Syntax;

/// The largest source file that is read.
pub const MAX_FILE_BYTES: usize = 8 << 20;
const BOM: &str = "\u{feff}";

pub struct SourceFile {
    path: String,
    charset: Charset,
    has_bom: bool,
    text: String,
    /// The text as it was saved, if that has lines which end in a carriage return alone.
    saved: Option<String>,
    line_starts: Vec<usize>,
    tree: Tree,
    methods: Vec<Method>,
    stamp: OnceLock<String>,
}

impl SourceFile {
    /// `path` is from the build's root, with `/`. Without a charset the file is read as UTF-8.
    pub fn decode(path: String, bytes: &[u8], java_charset: Option<&str>) -> Result<SourceFile> {
        if bytes.len() > MAX_FILE_BYTES {
            let limit = MAX_FILE_BYTES >> 20;
            return Err(Error::Input(format!("{path} is larger than {limit} MiB. Choose methods in another file.")));
        }
        let charset = Charset::named(java_charset.unwrap_or("UTF-8"))?;
        let (has_bom, bytes) = bytes.strip_prefix(BOM.as_bytes()).map_or((false, bytes), |rest| (true, rest));
        let saved = charset.decode(bytes).ok_or_else(|| {
            Error::Input(format!(
                "{path} is not valid {}. Set the build's source encoding to the one that the file is saved in.",
                charset.name()
            ))
        })?;
        let text = line_ends::without_lone_returns(&saved).into_owned();
        let saved = (saved != text).then_some(saved);
        let line_starts = std::iter::once(0).chain(text.match_indices('\n').map(|(at, _)| at + 1)).collect();
        let tree = syntax::parse(&text);
        let mut file = SourceFile {
            path,
            charset,
            has_bom,
            text,
            saved,
            line_starts,
            tree,
            methods: Vec::new(),
            stamp: OnceLock::new(),
        };
        file.methods = method::declared_in(&file);
        Ok(file)
    }

    pub fn path(&self) -> &str {
        &self.path
    }

    /// The text without a byte order mark, with line ends as saved, but for a line feed in the place of a lone
    /// carriage return. All offsets count its bytes.
    pub fn text(&self) -> &str {
        &self.text
    }

    /// Changes with the text, but not with its line ends.
    pub fn stamp(&self) -> &str {
        self.stamp.get_or_init(|| short_digest(Sha256::new_with_prefix(self.text.replace('\r', "")))[..8].to_owned())
    }

    pub fn tree(&self) -> &Tree {
        &self.tree
    }

    pub fn root(&self) -> Node<'_> {
        self.tree.root_node()
    }

    /// The smallest named node that covers a range.
    pub fn node_at(&self, range: &Range<usize>) -> Option<Node<'_>> {
        self.root().named_descendant_for_byte_range(range.start, range.end)
    }

    /// The bytes of this file if its text were `text`. A character that the charset lacks becomes a Java escape.
    pub fn encode(&self, text: &str) -> Vec<u8> {
        let bom = if self.has_bom { BOM } else { "" };
        let restored = self.saved.as_ref().map(|saved| line_ends::restore(saved, &self.text, text));
        [bom.as_bytes(), &self.charset.encode(restored.as_deref().unwrap_or(text))].concat()
    }

    /// The text of some bytes in this file's charset, if they are valid in it.
    pub fn decode_part(&self, bytes: &[u8]) -> Option<String> {
        Some(line_ends::without_lone_returns(&self.charset.decode(bytes)?).into_owned())
    }

    /// Why [`Self::methods`] may lack some of the file's, in words that read on from its name.
    pub fn unread(&self) -> Option<String> {
        let is_in_method = |node: &Node| self.methods.iter().any(|method| method.span.contains(&node.start_byte()));
        let root = self.root();
        let errors = root.has_error().then(|| syntax::descendants(root).filter(|it| it.is_error() || it.is_missing()));
        let outside_methods = errors.into_iter().flatten().filter(|node| !is_in_method(node));
        let first = outside_methods.chain(root.children_of(METHOD_DECLARATION)).next()?;
        Some(format!("its syntax at line {} is not understood", self.line_of(first.start_byte())))
    }

    /// The methods and constructors with a body, in top-level and member types, in source order.
    pub fn methods(&self) -> &[Method] {
        &self.methods
    }

    pub fn text_of(&self, node: Node) -> &str {
        &self.text[node.byte_range()]
    }

    /// The syntax of a method's body.
    pub fn body_of(&self, method: &Method) -> Node<'_> {
        self.node_at(&method.body).unwrap_or(self.root())
    }

    /// The line that holds `offset`, from 1.
    pub fn line_of(&self, offset: usize) -> usize {
        self.line_starts.partition_point(|&start| start <= offset)
    }

    /// The bytes of a line, with its line end.
    pub fn line(&self, number: usize) -> Option<Range<usize>> {
        let start = *self.line_starts.get(number.checked_sub(1)?)?;
        Some(start..self.line_starts.get(number).copied().unwrap_or(self.text.len()))
    }

    /// The white space that opens the line that holds `offset`.
    pub fn indentation_at(&self, offset: usize) -> &str {
        indentation(&self.text[self.line_starts[self.line_of(offset) - 1]..])
    }

    /// The line end in use at `offset`.
    pub fn line_end_at(&self, offset: usize) -> &'static str {
        let next_line = self.line_starts[self.line_of(offset).min(self.line_starts.len() - 1)];
        if self.text[..next_line].ends_with("\r\n") { "\r\n" } else { "\n" }
    }
}

/// The white space that opens a text.
pub fn indentation(text: &str) -> &str {
    &text[..text.len() - text.trim_start_matches([' ', '\t']).len()]
}

/// The first sixteen hexadecimal digits of a digest.
pub fn short_digest(digest: Sha256) -> String {
    digest.finalize()[..8].iter().map(|byte| format!("{byte:02x}")).collect()
}

impl fmt::Debug for SourceFile {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        f.debug_tuple("SourceFile").field(&self.path).finish()
    }
}
