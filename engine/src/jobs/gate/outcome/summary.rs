//! `summary.md`, in GitHub's Markdown.

use itertools::Itertools;

use super::Outcome;
use crate::jobs::gate::accepted::Accepted;
use crate::jobs::gate::findings::{Figure, Finding, Verdict};

/// GitHub drops a summary of over 1 MiB.
const MOST_ROWS: usize = 100;
const LONGEST_DIFF: usize = 50_000;

pub fn markdown(outcome: &Outcome) -> String {
    let result = outcome.result();
    let headline = format!("{} Compared with {}.", outcome.headline(), outcome.reference);
    let mut parts = vec![format!("## Performance gate: {result}"), text(&headline)];
    let sections = [
        (Verdict::Regressed, "Regressed"),
        (Verdict::Unmeasured, "Changed and not measured"),
        (Verdict::Accepted, "Accepted"),
    ];
    for (verdict, heading) in sections {
        let findings = outcome.with(verdict).collect_vec();
        if !findings.is_empty() {
            parts.extend([format!("### {heading}"), table(&findings)]);
        }
        if verdict == Verdict::Regressed && !findings.is_empty() {
            parts.extend(ways_out(outcome, &findings));
        }
    }
    let passed = outcome.findings.iter().filter(|finding| finding.verdict >= Verdict::Passed);
    let (trades, rest): (Vec<_>, Vec<_>) = passed.partition(|finding| finding.trades_memory);
    if !trades.is_empty() {
        parts.extend(["### More allocation for less work".into(), table(&trades)]);
    }
    if !rest.is_empty() {
        parts.extend(["<details><summary>Passed and new</summary>".into(), table(&rest), "</details>".into()]);
    }
    parts.extend(outcome.remarks.iter().map(|remark| text(remark)));
    parts.join("\n\n") + "\n"
}

fn ways_out(outcome: &Outcome, regressed: &[&Finding]) -> Vec<String> {
    let mut parts = Vec::new();
    for (file, remedy) in &outcome.remedies {
        let reasons = remedy.reasons.iter().map(|(_, why)| why).join(" ");
        parts.push(format!("{} undoes it. {reasons} Apply it with `git apply` at the build's root.", code(file)));
        if remedy.diff.len() <= LONGEST_DIFF {
            parts.push(block("diff", &String::from_utf8_lossy(&remedy.diff)));
        }
    }
    let lines = regressed.iter().take(MOST_ROWS).map(|it| Accepted::line_for(&it.method, it.excess().unwrap_or(1.0)));
    parts.push(format!("If the cost is intended, check this in as part of {}:", code(&outcome.accepted_file)));
    parts.push(block("text", &lines.format("\n").to_string()));
    parts
}

fn table(findings: &[&Finding]) -> String {
    let row = |it: &&Finding| {
        let ratios = [it.work, it.allocation, it.time].map(|it: Option<Figure>| it.iter().join("")).join(" | ");
        format!("| {} | {ratios} | {} | {} |", code(&it.method).replace('|', "\\|"), it.tests, text(&it.note))
    };
    let head = "| Method | Work | Allocation | Time | Tests | Note |\n|---|--:|--:|--:|--:|---|";
    let rest = if findings.len() > MOST_ROWS { "\n\nThe rest are in gate.csv." } else { "" };
    format!("{head}\n{}{rest}", findings.iter().take(MOST_ROWS).map(row).join("\n"))
}

/// Keeps words that are in backticks as code, and makes all else plain.
fn text(text: &str) -> String {
    let escape = |c: char| match c {
        '\\' | '*' | '_' | '[' | ']' | '<' | '>' | '|' | '&' | '~' | '$' | '`' => format!("\\{c}"),
        _ if c.is_control() => " ".to_owned(),
        _ => c.to_string(),
    };
    let word = |word: &str| match word.strip_prefix('`').and_then(|rest| rest.strip_suffix('`')) {
        Some(name) if !name.is_empty() && name.chars().all(char::is_alphanumeric) => word.to_owned(),
        _ => word.chars().map(escape).collect(),
    };
    text.split(' ').map(word).join(" ")
}

fn code(name: &str) -> String {
    format!("`{}`", name.replace(|c: char| c == '`' || c.is_control(), " "))
}

fn block(language: &str, content: &str) -> String {
    let longest_run = content.split(|c| c != '`').map(str::len).max().unwrap_or(0);
    let fence = "`".repeat(longest_run.max(2) + 1);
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
