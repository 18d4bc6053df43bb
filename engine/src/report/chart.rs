//! Small plots. Their labels are the page's own text, so they stay legible at any width.

use itertools::Itertools;
use maud::{Markup, html};

use super::Tone;
use crate::units;

/// A bar up to an estimate.
pub struct Span {
    pub label: String,
    pub estimate: f64,
    pub interval: Option<(f64, f64)>,
    /// The single measurements, as dots.
    pub samples: Vec<f64>,
    pub tone: Tone,
}

/// A count that grows.
pub struct Line {
    pub label: &'static str,
    /// Moments and counts.
    pub points: Vec<(f64, f64)>,
    pub tone: Tone,
}

/// A member of a family tree.
pub struct Relative {
    pub generation: usize,
    /// Positions among the earlier members.
    pub parents: Vec<usize>,
    pub label: String,
    pub tone: Tone,
}

pub(super) fn spans(caption: &str, spans: &[Span], unit: fn(f64) -> String) -> Markup {
    let reach =
        |span: &Span| span.samples.iter().copied().chain(span.interval.map(|it| it.1)).fold(span.estimate, f64::max);
    let most = spans.iter().map(reach).fold(f64::MIN_POSITIVE, f64::max);
    let at = |value: f64| percent(value / most);
    html! {
        figure {
            figcaption { (caption) }
            div.spans { @for span in spans {
                span.label { (span.label) }
                div.track.(span.tone) {
                    i.bar style={ "width:" (at(span.estimate)) } {}
                    @if let Some((low, high)) = span.interval {
                        i.interval style={ "left:" (at(low)) ";width:" (at(high - low)) } {}
                    }
                    @for &sample in &span.samples { i.dot style={ "left:" (at(sample)) } title=(unit(sample)) {} }
                }
                span.value {
                    (unit(span.estimate))
                    @if let Some((low, high)) = span.interval { " " small { (unit(low)) "–" (unit(high)) } }
                }
            } }
        }
    }
}

pub(super) fn lines(caption: &str, lines: &[Line], marks: &[(f64, String)], unit: fn(f64) -> String) -> Markup {
    let points = || lines.iter().flat_map(|line| &line.points);
    let end = points().map(|point| point.0).chain(marks.iter().map(|mark| mark.0)).fold(1e-3, f64::max);
    let most = points().map(|point| point.1).fold(1.0, f64::max);
    let place = |&(x, y): &(f64, f64)| format!("{:.2},{:.2}", 100.0 * x / end, 100.0 - 100.0 * y / most);
    html! {
        figure {
            figcaption { (caption) @for line in lines { " " span.key.(line.tone) { (line.label) } } }
            div.lines {
                div.axis.upright { span { (units::count(most)) } span { "0" } }
                div.plot {
                    svg viewBox="0 0 100 100" preserveAspectRatio="none" role="img" aria-label=(caption) {
                        @for line in lines { polyline.(line.tone) points=(line.points.iter().map(place).join(" ")) {} }
                    }
                    @for (number, (moment, label)) in marks.iter().enumerate() {
                        i.mark style={ "left:" (percent(moment / end)) } title=(label) { (number + 1) }
                    }
                }
                div.axis { span { "0" } span { (unit(end)) } }
            }
            @if !marks.is_empty() {
                ol.note { @for (moment, label) in marks { li { (label) ", at " (unit(*moment)) } } }
            }
        }
    }
}

pub(super) fn scatter(caption: &str, [across, up]: [&str; 2], points: &[(f64, f64, Tone)]) -> Markup {
    let range = |of: fn(&(f64, f64, Tone)) -> f64| points.iter().map(of).minmax().into_option().unwrap_or_default();
    let (xs, ys) = (range(|point| point.0), range(|point| point.1));
    let at = |value: f64, (low, high): (f64, f64)| if high > low { (value - low) / (high - low) } else { 0.5 };
    let figure = |value: f64| ((value * 1000.0).round() / 1000.0).to_string();
    html! {
        figure {
            figcaption { (caption) }
            div.lines {
                div.axis.upright { span { (figure(ys.1)) } span { (up) } span { (figure(ys.0)) } }
                div.plot role="img" aria-label=(caption) { @for &(x, y, tone) in points {
                    i.dot.(tone) style={ "left:" (percent(at(x, xs))) ";top:" (percent(1.0 - at(y, ys))) }
                        title={ (across) " " (figure(x)) ", " (up) " " (figure(y)) } {}
                } }
                div.axis { span { (figure(xs.0)) } span { (across) } span { (figure(xs.1)) } }
            }
        }
    }
}

/// Most is found early, so generations are on a logarithmic axis. Each member stands beside its first parent.
pub(super) fn ancestry(caption: &str, family: &[Relative]) -> Markup {
    let lineage = |member: &usize| {
        let mut line = std::iter::successors(Some(*member), |&it| family[it].parents.first().copied()).collect_vec();
        line.reverse();
        line
    };
    let order = (0..family.len()).sorted_by_cached_key(lineage);
    let rows = order.enumerate().sorted_by_key(|&(_, member)| member).map(|(row, _)| row).collect_vec();
    let last = family.iter().map(|it| it.generation).fold(2, usize::max) as f64;
    let place = |it: usize| ((family[it].generation as f64).log(last), (rows[it] as f64 + 0.5) / family.len() as f64);
    let point = |member| format!("{:.2},{:.2}", 100.0 * place(member).0, 100.0 * place(member).1);
    html! {
        figure {
            figcaption { (caption) " " span.key.(Tone::Good) { "kept" } }
            div.lines {
                div {}
                div.plot.tall {
                    svg viewBox="0 0 100 100" preserveAspectRatio="none" role="img" aria-label=(caption) {
                        @for (member, it) in family.iter().enumerate() { @for &parent in &it.parents {
                            polyline.thin.(Tone::Plain) points={ (point(parent)) " " (point(member)) } {}
                        } }
                    }
                    @for (member, it) in family.iter().enumerate() {
                        i.dot.(it.tone) title=(it.label)
                            style={ "left:" (percent(place(member).0)) ";top:" (percent(place(member).1)) } {}
                    }
                }
                div.axis { span { "1" } span { "generation " (last) ", on a logarithmic scale" } }
            }
        }
    }
}

fn percent(share: f64) -> String {
    format!("{:.2}%", 100.0 * share.clamp(0.0, 1.0))
}
