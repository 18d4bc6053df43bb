//! Small plots. Their labels are the page's own text, so they stay legible at any width.

use std::collections::HashMap;
use std::iter::successors;

use itertools::{Itertools, chain};
use maud::{Markup, html};

use super::{Report, Tone};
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
    /// Each point is a moment and the count at that moment.
    pub points: Vec<(f64, f64)>,
    pub tone: Tone,
}

/// A member of a family tree.
pub struct Relative {
    pub generation: usize,
    /// The parents are given by their positions among the earlier members.
    pub parents: Vec<usize>,
    pub label: String,
    pub tone: Tone,
}

impl Report {
    /// Draws estimates on one axis from zero. `unit` writes a value.
    pub fn spans(&mut self, caption: &str, spans: &[Span], unit: fn(f64) -> String) -> &mut Report {
        let values =
            spans.iter().flat_map(|span| chain!(span.samples.clone(), span.interval.map(|it| it.1), [span.estimate]));
        let most = values.fold(f64::MIN_POSITIVE, f64::max);
        let at = |value: f64| percent(value / most);
        self.add(html! { figure {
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
        } })
    }

    /// Draws counts against seconds, and marks some moments.
    pub fn lines(&mut self, caption: &str, lines: &[Line], marks: &[(f64, String)]) -> &mut Report {
        self.add(line_chart(caption, lines, marks, |seconds| units::nanos(seconds * 1e9)))
    }

    /// Draws counts against anything that `unit` writes.
    pub fn curve(&mut self, caption: &str, lines: &[Line], unit: fn(f64) -> String) -> &mut Report {
        self.add(line_chart(caption, lines, &[], unit))
    }

    /// Draws points on two named axes.
    pub fn scatter(&mut self, caption: &str, [across, up]: [&str; 2], points: &[(f64, f64, Tone)]) -> &mut Report {
        let xs = points.iter().map(|point| point.0).minmax().into_option().unwrap_or_default();
        let ys = points.iter().map(|point| point.1).minmax().into_option().unwrap_or_default();
        let at = |value: f64, (low, high): (f64, f64)| if high > low { (value - low) / (high - low) } else { 0.5 };
        let figure = |value: f64| (value * 1000.0).round() / 1000.0;
        self.add(html! { figure {
            figcaption { (caption) }
            div.lines {
                div.axis.upright { span { (figure(ys.1)) } span { (up) } span { (figure(ys.0)) } }
                div.plot role="img" aria-label=(caption) { @for &(x, y, tone) in points {
                    (dot((at(x, xs), 1.0 - at(y, ys)), tone, &format!("{across} {}, {up} {}", figure(x), figure(y))))
                } }
                div.axis { span { (figure(xs.0)) } span { (across) } span { (figure(xs.1)) } }
            }
        } })
    }

    /// Draws a family tree, with each member beside its first parent. A search finds most early on, so generations are
    /// on a logarithmic axis.
    pub fn ancestry(&mut self, caption: &str, family: &[Relative]) -> &mut Report {
        let lineage = |member: &usize| {
            let mut line = successors(Some(*member), |&it| family[it].parents.first().copied()).collect_vec();
            line.reverse();
            line
        };
        let order = (0..family.len()).sorted_by_cached_key(lineage);
        let rows: HashMap<_, _> = order.zip(0_u32..).collect();
        let last = family.iter().map(|it| it.generation).fold(2, usize::max) as f64;
        let place =
            |it: usize| ((family[it].generation as f64).log(last), (rows[&it] as f64 + 0.5) / family.len() as f64);
        self.add(html! { figure {
            figcaption { (caption) " " span.key.good { "kept" } }
            div.lines {
                div {}
                div.plot.tall {
                    svg viewBox="0 0 100 100" preserveAspectRatio="none" role="img" aria-label=(caption) {
                        @for (member, it) in family.iter().enumerate() { @for &parent in &it.parents {
                            polyline.thin.plain points=(polyline([parent, member].map(place))) {}
                        } }
                    }
                    @for (member, it) in family.iter().enumerate() { (dot(place(member), it.tone, &it.label)) }
                }
                div.axis { span { "1" } span { "generation " (last) ", on a logarithmic scale" } }
            }
        } })
    }
}

fn line_chart(caption: &str, lines: &[Line], marks: &[(f64, String)], unit: fn(f64) -> String) -> Markup {
    let points = || lines.iter().flat_map(|line| &line.points);
    let end = points().map(|point| point.0).chain(marks.iter().map(|mark| mark.0)).fold(1e-3, f64::max);
    let most = points().map(|point| point.1).fold(1.0, f64::max);
    let place = |&(x, y): &(f64, f64)| (x / end, 1.0 - y / most);
    html! {
        figure {
            figcaption { (caption) @for line in lines { " " span.key.(line.tone) { (line.label) } } }
            div.lines {
                div.axis.upright { span { (units::count(most)) } span { "0" } }
                div.plot {
                    svg viewBox="0 0 100 100" preserveAspectRatio="none" role="img" aria-label=(caption) {
                        @for line in lines { polyline.(line.tone) points=(polyline(line.points.iter().map(place))) {} }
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

/// Draws a dot at a place that is given as shares of the plot's width and height, from its top left corner.
fn dot((x, y): (f64, f64), tone: Tone, title: &str) -> Markup {
    html! { i.dot.(tone) style={ "left:" (percent(x)) ";top:" (percent(y)) } title=(title) {} }
}

/// Writes such places as the points of an SVG line.
fn polyline(places: impl IntoIterator<Item = (f64, f64)>) -> String {
    places.into_iter().map(|(x, y)| format!("{:.2},{:.2}", 100.0 * x, 100.0 * y)).join(" ")
}

fn percent(share: f64) -> String {
    format!("{:.2}%", 100.0 * share.clamp(0.0, 1.0))
}
