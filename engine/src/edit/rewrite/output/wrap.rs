//! Breaks the lines that splices make too long.

use std::cmp::Reverse;

use super::style;
use crate::edit::Splice;
use crate::source::SourceFile;

const BINARY_OPERATORS: [&str; 3] = ["+", "&&", "||"];

/// Where an operator stands when its expression is broken.
#[derive(Clone, Copy, PartialEq)]
enum Operators {
    Lead,
    Trail,
}

/// The sorted `splices`, with those that share a line that is too long merged into one that breaks it.
pub fn long_lines(file: &SourceFile, splices: Vec<Splice>) -> Vec<Splice> {
    let (source, limit) = (file.text(), style::line_limit(file));
    let continuation = style::indent_unit(file).repeat(2);
    let mut result = Vec::new();
    for group in splices.chunk_by(|a, b| !source[a.range.end..b.range.start].contains('\n')) {
        let start = source[..group[0].range.start].rfind('\n').map_or(0, |at| at + 1);
        let last = group[group.len() - 1].range.end;
        let end = source[last..].find(['\r', '\n']).map_or(source.len(), |at| last + at);
        let text = Splice::apply(source, start..end, group);

        let is_new_and_long = |line: &str| style::width(line) > limit && !source[start..end].contains(line.trim_end());
        let lines = text.split_inclusive('\n');
        if !lines.clone().any(is_new_and_long) || text.contains("\"\"\"") {
            result.extend_from_slice(group);
            continue;
        }
        let operators = operators_in(source);
        let wrap = |line| broken(line, limit, operators, file.line_end_at(start), &continuation);
        let text = lines.map(|line| if is_new_and_long(line) { wrap(line) } else { line.to_owned() }).collect();
        result.push(Splice { range: start..end, text });
    }
    result
}

fn operators_in(source: &str) -> Operators {
    let count = |has: fn(&str, &str) -> bool| {
        source.lines().filter(|line| BINARY_OPERATORS.iter().any(|operator| has(line.trim(), operator))).count()
    };
    let trailing = count(|line, operator| line.rsplit(' ').next() == Some(operator));
    let leading = count(|line, operator| line.split(' ').next() == Some(operator));
    if trailing > leading { Operators::Trail } else { Operators::Lead }
}

fn broken(line: &str, limit: usize, operators: Operators, line_end: &str, continuation: &str) -> String {
    let indentation = &line[..line.len() - line.trim_start().len()];
    let breaks = breaks(line, operators);
    let (mut result, mut start, mut margin) = (String::new(), 0, String::new());
    loop {
        let fits = |end: usize| style::width(&format!("{margin}{}", &line[start..end])) <= limit;
        let later = || breaks.iter().filter(|&&(at, _)| at > start.max(indentation.len()));
        let best = later().filter(|&&(at, _)| fits(at)).min_by_key(|&&(at, cost)| (cost, Reverse(at)));
        let Some(&(at, _)) = best.or(later().next()).filter(|_| !fits(line.len())) else {
            return result + &margin + &line[start..];
        };
        result += &format!("{margin}{}{line_end}", line[start..at].trim_end());
        (start, margin) = (at, format!("{indentation}{continuation}"));
    }
}

/// Where a line of code can break, each with a cost that grows with its depth in brackets.
fn breaks(line: &str, operators: Operators) -> Vec<(usize, i32)> {
    let (mut found, mut depth) = (Vec::new(), 0);
    for (at, c) in style::code_of(line) {
        let (before, rest) = line.split_at(at);
        let neighbour = match operators {
            Operators::Lead => rest.split(' ').next(),
            Operators::Trail => before.trim_end().rsplit(' ').next(),
        };
        let is_at_operator =
            neighbour.is_some_and(|word| BINARY_OPERATORS.contains(&word) || ["?", ":"].contains(&word));
        let cost = match c {
            '.' if before.ends_with(')') => Some(1),
            _ if before.ends_with(", ") || before.ends_with(' ') && is_at_operator => Some(0),
            _ if before.ends_with(" = ") && c != '{' => Some(2),
            _ if before.ends_with('(') && c != ')' && c != ' ' => Some(3),
            _ => None,
        };
        found.extend(cost.map(|cost| (at, 4 * depth + cost)));
        match c {
            '(' | '[' | '{' => depth += 1,
            ')' | ']' | '}' => depth -= 1,
            _ => {}
        }
    }
    found
}

#[test]
fn a_broken_line_has_its_operators_where_the_file_has_them() {
    let wrapped = |source| broken("return one + \" + \" + three;", 22, operators_in(source), "\n", "  ");
    assert_eq!(wrapped("a\n  && b"), "return one + \" + \"\n  + three;");
    assert_eq!(wrapped("a &&\n  b; i++"), "return one + \" + \" +\n  three;");
}
