//! Puts text from the user's project into GitHub's Markdown, so that none of it is read as markup.

use itertools::Itertools;

/// GitHub drops a summary of over 1 MiB, so tables are limited.
pub const MOST_ROWS: usize = 100;

/// Escapes a sentence for a paragraph or a table cell. A single word in backticks, such as an option, stays code.
pub fn text(text: &str) -> String {
    let escape = |c: char| match c {
        _ if r"\*_[]<>|&~$`".contains(c) => format!("\\{c}"),
        _ if c.is_control() => " ".to_owned(),
        _ => c.to_string(),
    };
    let word = |word: &str| match word.strip_prefix('`').and_then(|rest| rest.strip_suffix('`')) {
        Some(name) if !name.is_empty() && name.chars().all(char::is_alphanumeric) => word.to_owned(),
        _ => word.chars().map(escape).collect(),
    };
    text.split(' ').map(word).join(" ")
}

/// Shows a name as inline code. In a table cell, the caller must still escape `|`.
pub fn code(name: &str) -> String {
    format!("`{}`", name.replace(|c: char| c == '`' || c.is_control(), " "))
}

/// Makes a code block whose fence is longer than any run of backticks in it, so that the content cannot end it.
pub fn block(language: &str, content: &str) -> String {
    let longest_run = content.split(|c| c != '`').map(str::len).fold(2, usize::max);
    let fence = "`".repeat(longest_run + 1);
    format!("{fence}{language}\n{}\n{fence}", content.trim_end_matches('\n'))
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn the_projects_text_stays_text() {
        assert_eq!(text("<b>a|b</b>\n# [x](y) `<i>` `base`"), r"\<b\>a\|b\</b\> # \[x\](y) \`\<i\>\` `base`");
        assert_eq!(code("a`<b>\n"), "`a <b> `");
        assert_eq!(block("diff", "+ ````\n"), "`````diff\n+ ````\n`````");
    }
}
