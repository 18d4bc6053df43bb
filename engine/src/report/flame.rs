//! Flame graphs, drawn from the top down as plain elements, so that they follow the page's width and colours.

use maud::{Markup, html};

use super::Report;
use crate::profile::{Cost, Frame, Node, Stacks, class_of};
use crate::units;

/// Only so many frames, the widest, are drawn for each measure.
const MOST_FRAMES: usize = 2500;
const LEAST_SHARE: f64 = 0.0002;
/// A change by a smaller share has no colour.
const LEAST_CHANGE: f64 = 0.02;

#[derive(Clone, Copy, Debug, PartialEq, Eq, strum::Display)]
pub enum Measure {
    Time,
    Allocation,
    Work,
}

impl Measure {
    fn of(self, cost: &Cost) -> u64 {
        match self {
            Measure::Time => cost.nanos,
            Measure::Allocation => cost.bytes,
            Measure::Work => cost.work,
        }
    }

    fn show(self, amount: u64) -> String {
        let unit = match self {
            Measure::Time => units::nanos,
            Measure::Allocation => units::bytes,
            Measure::Work => units::count,
        };
        unit(amount as f64)
    }
}

/// A graph for each of some measures, of which the reader sees one at a time.
pub struct Flame {
    /// In a graph of differences this has the same nodes as `after`.
    before: Option<Stacks>,
    after: Stacks,
    measures: Vec<Measure>,
}

/// Where a node lies in its graph.
#[derive(Clone, Copy, Debug)]
pub(super) struct Bar {
    pub node: usize,
    pub start: u64,
    pub width: u64,
}

impl Report {
    pub fn flame(&mut self, flame: Flame) -> &mut Report {
        self.add(html! {
            div.flames {
                div.controls {
                    @for (position, measure) in flame.measures.iter().enumerate() {
                        button.tab type="button" aria-pressed=(position == 0) { (measure) }
                    }
                    input type="search" placeholder="Highlight methods" aria-label="Highlight methods";
                }
                @for (position, &measure) in flame.measures.iter().enumerate() {
                    div.graph hidden[position > 0] { (flame.graph(measure)) }
                }
                p.note.detail {
                    @if flame.before.is_some() { "Red frames cost more than before, and blue ones less. " }
                    "Callers lie above what they call. Choose a frame to zoom in, and the top one to zoom out."
                }
            }
        })
    }
}

impl Flame {
    pub fn of(stacks: &Stacks, measures: &[Measure]) -> Flame {
        Flame { before: None, after: stacks.clone(), measures: measures.to_vec() }
    }

    /// Compares two profiles. Each frame has room for the greater of its two own costs, so that what has gone shows
    /// too.
    pub fn difference(before: &Stacks, after: &Stacks, measures: &[Measure]) -> Flame {
        let padded = |own: &Stacks, other: &Stacks| {
            let empty = other.nodes().iter().map(|node| Node { own: Cost::default(), ..node.clone() });
            Stacks::new(own.nodes().iter().cloned().chain(empty))
        };
        Flame { before: Some(padded(before, after)), after: padded(after, before), measures: measures.to_vec() }
    }

    /// Lays the nodes out from left to right.
    pub(super) fn bars(&self, measure: Measure) -> Vec<Bar> {
        let nodes = self.after.nodes();
        let own = |node: usize| {
            let sides = self.before.iter().chain([&self.after]);
            sides.map(|side| measure.of(&side.nodes()[node].own)).max().unwrap_or(0)
        };
        let mut bars: Vec<Bar> = Vec::with_capacity(nodes.len());
        let mut open: Vec<usize> = Vec::new();
        let mut end: u64 = 0;
        for node in 0..=nodes.len() {
            // A node's own part follows its callees.
            for closed in open.drain(nodes.get(node).map_or(0, |node| node.depth)..).rev() {
                end = end.saturating_add(own(closed));
                bars[closed].width = end - bars[closed].start;
            }
            if node < nodes.len() {
                open.push(node);
                bars.push(Bar { node, start: end, width: 0 });
            }
        }
        bars
    }

    fn graph(&self, measure: Measure) -> Markup {
        let nodes = self.after.nodes();
        let mut bars = self.bars(measure);
        let whole = bars.iter().map(|bar| bar.start + bar.width).max().unwrap_or(0) as f64;
        if whole == 0.0 {
            return html! { p.note { "Nothing was measured in the project's methods." } };
        }
        bars.retain(|bar| bar.width as f64 >= LEAST_SHARE * whole);
        // The sort is stable, so a caller comes before a callee that is as wide.
        bars.sort_by_key(|bar| std::cmp::Reverse(bar.width));
        bars.truncate(MOST_FRAMES);
        bars.sort_by_key(|bar| bar.node);

        let (before, after) = (self.before.as_ref().map(Stacks::totals), self.after.totals());
        let draw = |name: Option<&Frame>, row: usize, (start, width): (f64, f64), old: Option<Cost>, new: Cost| {
            let (old, new) = (old.map(|cost| measure.of(&cost)), measure.of(&new));
            let (class, paint, figures) = match old {
                Some(old) => {
                    let change = (new as f64 - old as f64) / old.max(new).max(1) as f64;
                    let class = if change > 0.0 { "more" } else { "less" };
                    let strength = if change.abs() < LEAST_CHANGE { 0.0 } else { change.abs().sqrt() };
                    (class, strength, format!("{} before, {} after", measure.show(old), measure.show(new)))
                }
                None => ("warm", name.map_or(0.5, shade), format!("{}, {}", measure.show(new), units::share(width))),
            };
            let name = name.map_or("all".to_owned(), Frame::to_string);
            let style = format!("--row:{row};--start:{start:.7};--width:{width:.7};--paint:{paint:.2}");
            html! {
                button.frame.(class) type="button" style=(style) title={ (name) ": " (figures) } {
                    (units::short_name(&name))
                }
            }
        };
        let rows = 2 + bars.iter().map(|bar| nodes[bar.node].depth).max().unwrap_or(0);
        html! {
            div.flame style={ "--rows:" (rows) } {
                (draw(None, 0, (0.0, 1.0), self.before.as_ref().map(Stacks::total), self.after.total()))
                @for Bar { node, start, width } in bars {
                    @let place = (start as f64 / whole, width as f64 / whole);
                    @let old = before.as_ref().map(|totals| totals[node]);
                    (draw(Some(&nodes[node].frame), nodes[node].depth + 1, place, old, after[node]))
                }
            }
        }
    }
}

/// Picks a shade from 0 to 1, which is the same for all methods of a class.
fn shade(frame: &Frame) -> f64 {
    f64::from(class_of(&frame.method).bytes().fold(0_u8, |hash, byte| hash.wrapping_mul(31).wrapping_add(byte))) / 255.0
}
