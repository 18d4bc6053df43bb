//! How reports show a confirmation.

use crate::measure::{Confirmation, Interval};
use crate::report::{Report, Span, Tone};
use crate::units;

pub fn plot(report: &mut Report, confirmation: &Confirmation) {
    let Some(figures) = &confirmation.figures else { return };
    let tone = if confirmation.is_accepted() { Tone::Good } else { Tone::Plain };
    let sides = |estimates: [f64; 2], by_jvm: &[[f64; 2]]| {
        [(0, "Original", Tone::Plain), (1, "Patched", tone)].map(|(side, label, tone)| Span {
            label: label.to_owned(),
            estimate: estimates[side],
            interval: None,
            samples: by_jvm.iter().map(|jvm| jvm[side]).collect(),
            tone,
        })
    };
    let Interval { estimate, low, high } = figures.speed_up;
    let caption = format!("Time for a call, with a dot for each JVM. Speed-up: {estimate:.2} ({low:.2} to {high:.2}).");
    report.spans(
        &caption,
        &sides([figures.original_nanos, figures.variant_nanos], &figures.nanos_by_jvm),
        units::nanos,
    );
    if figures.original_bytes.max(figures.variant_bytes) >= 1.0 {
        let bytes = [figures.original_bytes, figures.variant_bytes].map(f64::round);
        report.spans("Allocation for a call.", &sides(bytes, &[]), units::bytes);
    }
}
