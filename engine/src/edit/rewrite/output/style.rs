//! How a file is laid out.

use std::ops::Range;

use itertools::Itertools;
use tree_sitter::Node;

use crate::edit::rewrite::code::Code;
use crate::source::SourceFile;
use crate::source::kinds::*;

/// One level of indentation: what the file's first methods add for their bodies.
pub fn indent_unit(file: &SourceFile) -> &str {
    let steps = file.methods().iter().filter_map(|method| {
        let first = file.body_of(method).named_child(0)?.start_byte();
        let closing = file.indentation_at(method.body.end - 1);
        file.indentation_at(first).strip_prefix(closing).filter(|step| !step.is_empty())
    });
    steps.take(3).min_by_key(|step| step.len()).unwrap_or("    ")
}

/// The usual limit that 99 in 100 of the file's lines keep to. A short file says too little to rule out one over 80.
pub fn line_limit(file: &SourceFile) -> usize {
    const TELLING_LINES: usize = 150;
    let lines = file.text().lines().filter(|line| !line.contains("://") && !line.starts_with("import "));
    let widths = lines.map(width).collect_vec();
    let is_kept = |&limit: &usize| widths.iter().filter(|&&width| width > limit).count() * 100 <= widths.len();
    [80, 100, 120].into_iter().skip(usize::from(widths.len() < TELLING_LINES)).find(is_kept).unwrap_or(160)
}

pub fn width(line: &str) -> usize {
    line.trim_end().chars().map(|c| if c == '\t' { 4 } else { 1 }).sum()
}

/// A template with the line ends and indentation in use at `offset`.
pub fn indented(file: &SourceFile, template: &str, offset: usize) -> String {
    laid_out(file, template, offset, file.indentation_at(offset))
}

pub fn laid_out(file: &SourceFile, template: &str, offset: usize, indentation: &str) -> String {
    let (unit, pads, braces_stand_alone) = (indent_unit(file), pads_parentheses(file), braces_stand_alone(file));
    let mut lines = Vec::new();
    for (index, line) in template.split('\n').enumerate() {
        let text = line.trim_start_matches('\t');
        let margin = indentation.to_owned() + &unit.repeat(line.len() - text.len());
        let text = if pads { padded(text) } else { text.to_owned() };
        let head = text.strip_suffix(" {").filter(|head| braces_stand_alone && !head.ends_with('='));
        let opening = if index == 0 || text.is_empty() { "" } else { &margin };
        lines.push(format!("{opening}{}", head.unwrap_or(&text)));
        lines.extend(head.map(|_| margin + "{"));
    }
    lines.join(file.line_end_at(offset))
}

fn braces_stand_alone(file: &SourceFile) -> bool {
    let stands_alone = |brace: usize| file.text()[..brace].trim_end_matches([' ', '\t']).ends_with('\n');
    file.methods().iter().take(3).all(|method| stands_alone(method.body.start))
}

/// Whether the file writes `f( x )`.
fn pads_parentheses(file: &SourceFile) -> bool {
    let with_parameters = file.methods().iter().filter(|method| !method.parameters.is_empty());
    let headers =
        with_parameters.take(3).map(|method| &file.text()[method.span.start..method.body.start]).collect_vec();
    !headers.is_empty() && headers.iter().all(|header| header.contains("( ") && header.contains(" )"))
}

fn padded(line: &str) -> String {
    let mut padded = line.to_owned();
    for (at, c) in code_of(line).into_iter().rev() {
        match c {
            '(' if !line[at + 1..].starts_with([')', ' ']) => padded.insert(at + 1, ' '),
            ')' if !line[..at].ends_with(['(', ' ']) => padded.insert(at, ' '),
            _ => {}
        }
    }
    padded
}

/// The characters of a line that are code, with their offsets. A literal gives only its opening quote.
pub fn code_of(line: &str) -> Vec<(usize, char)> {
    let (mut found, mut quote, mut is_escaped) = (Vec::new(), None, false);
    for (at, c) in line.char_indices().filter(|_| !line.trim_start().starts_with('*')) {
        if let Some(closing) = quote {
            quote = quote.filter(|_| is_escaped || c != closing);
            is_escaped = !is_escaped && c == '\\';
        } else if line[at..].starts_with("//") || line[at..].starts_with("/*") {
            break;
        } else {
            quote = Some(c).filter(|c| ['"', '\''].contains(c));
            found.push((at, c));
        }
    }
    found
}

/// `range` with its whole lines, if nothing else stands on them.
pub fn lines_of(file: &SourceFile, range: Range<usize>) -> Range<usize> {
    let text = file.text();
    let start = text[..range.start].trim_end_matches([' ', '\t']).len();
    let rest = text[range.end..].trim_start_matches([' ', '\t', '\r']);
    match (start == 0 || text[..start].ends_with('\n'), rest.strip_prefix('\n')) {
        (true, Some(next)) => start..text.len() - next.len(),
        _ => range.start..text.len() - text[range.end..].trim_start_matches([' ', '\t']).len(),
    }
}

/// What goes with a statement that is removed: its lines, and a blank line that would be left with nothing above it.
pub fn removal(file: &SourceFile, statement: Range<usize>) -> Range<usize> {
    with_blank_line(file, lines_of(file, statement))
}

pub fn with_blank_line(file: &SourceFile, lines: Range<usize>) -> Range<usize> {
    let (before, after) = (&file.text()[..lines.start], &file.text()[lines.end..]);
    let above = before.strip_suffix('\n').and_then(|it| it.rsplit('\n').next());
    let is_open = above.map(str::trim).is_some_and(|line| line.is_empty() || line.ends_with('{'));
    let blank = after.split_inclusive('\n').next().filter(|line| is_open && line.trim().is_empty());
    lines.start..lines.end + blank.map_or(0, str::len)
}

/// The end of `node`, or of the comment that follows it on its line.
pub fn end_with_comment(file: &SourceFile, node: Node) -> usize {
    let comment = node.next_sibling().filter(|it| it.is_extra() && it.start_position().row == node.end_position().row);
    file.text()[..comment.unwrap_or(node).end_byte()].trim_end_matches('\r').len()
}

/// Whether most locals near `site` that could be `final` are.
pub fn declares_locals_final(site: Code) -> bool {
    const SAMPLE: usize = 40;
    let locals =
        site.context.root().descendants().filter(|it| it.is_any(&[LOCAL_VARIABLE_DECLARATION, FORMAL_PARAMETER]));
    let unchanging = locals.filter(|it| {
        let name = it.field("declarator").unwrap_or(*it).field("name");
        name.and_then(Code::local).is_some_and(|variable| variable.writes().is_empty())
    });
    let (declarations, parameters): (Vec<_>, Vec<_>) = unchanging.take(SAMPLE).partition(|it| !it.is(FORMAL_PARAMETER));
    let sample = if declarations.is_empty() { parameters } else { declarations };
    2 * sample.iter().filter(|it| it.has_modifier("final")).count() > sample.len()
}
