//! Figures as people read them.

use itertools::Itertools;

pub fn nanos(nanos: f64) -> String {
    scaled(nanos, &["ns", "µs", "ms", "s"])
}

pub fn bytes(bytes: f64) -> String {
    scaled(bytes, &["B", "kB", "MB", "GB", "TB"])
}

/// Rounded, with its thousands apart.
pub fn count(count: f64) -> String {
    let digits = format!("{count:.0}");
    digits.as_bytes().rchunks(3).rev().map(String::from_utf8_lossy).join(",")
}

pub fn share(share: f64) -> String {
    format!("{:.1}%", 100.0 * share)
}

pub fn ratio(ratio: f64) -> String {
    if ratio.is_finite() { format!("{ratio:.2}×") } else { "–".into() }
}

/// To three significant digits.
fn scaled(mut value: f64, units: &[&str]) -> String {
    let mut unit = 0;
    while value.abs() >= 999.5 && unit + 1 < units.len() {
        value /= 1000.0;
        unit += 1;
    }
    let is_whole = unit == 0 && value.fract() == 0.0;
    let decimals = if is_whole { 0 } else { usize::from(value.abs() < 99.95) + usize::from(value.abs() < 9.995) };
    format!("{value:.decimals$} {}", units[unit])
}

/// A method's name without its package.
pub fn short_name(method: &str) -> &str {
    let name = method.split('(').next().unwrap_or_default();
    name.rmatch_indices('.').nth(1).map_or(method, |(dot, _)| &method[dot + 1..])
}

/// A number with its noun.
pub fn counted(count: usize, noun: &str) -> String {
    let plural = if noun.ends_with("ch") || noun.ends_with(['s', 'x']) { "es" } else { "s" };
    format!("{count} {noun}{}", if count == 1 { "" } else { plural })
}
