use std::fs;
use std::process::Command;

use rand::SeedableRng;
use rand_chacha::ChaCha8Rng;
use serde_json::{Value as Json, json};

use super::*;
use crate::profile::tests::random_stacks;
use crate::profile::{Cost, Frame, Node, Stacks};
use crate::units;

const MARKUP: &str = "</script></style>\"'><img src=x onerror=alert(1)>&amp;";

fn stacks(nodes: &[(usize, &str, u64)]) -> Stacks {
    Stacks::new(nodes.iter().map(|&(depth, method, work)| Node {
        depth,
        frame: Frame { method: method.into(), inner: None },
        own: Cost { work, ..Cost::default() },
    }))
}

/// With every kind of part, and users' text in each.
fn page() -> String {
    let long = "p.Long".repeat(40);
    let before = stacks(&[(0, "p.A.top()", 10), (1, "p.A.gone()", 20), (1, "p.A.grown()", 10), (0, MARKUP, 30)]);
    let after = stacks(&[(0, "p.A.top()", 10), (1, "p.A.grown()", 40), (0, MARKUP, 30)]);
    let rows = (0..20).map(|row| vec![Cell::code(format!("p.A.m{row}()")), Cell::nanos(row * row * 70)]);
    let span =
        Span { label: MARKUP.into(), estimate: 2.0, interval: Some((1.0, 3.0)), samples: vec![2.5], tone: Tone::Good };
    Report::new(MARKUP, MARKUP)
        .facts([(MARKUP, long.clone())])
        .table(&["Method", "Time"], rows)
        .reasons(MARKUP, [(MARKUP, MARKUP), (&*long, &*long)])
        .finding(&long, "<img>", Tone::Bad)
        .text(MARKUP)
        .list([MARKUP.to_owned()])
        .diff(format!("@@ -1 +1 @@\n-{MARKUP}\n+{long}\n"))
        .spans(MARKUP, &[span], units::ratio)
        .lines(
            MARKUP,
            &[Line { label: MARKUP, points: vec![(0.0, 0.0), (2.0, 9.0)], tone: Tone::Plain }],
            &[(2.0, MARKUP.into())],
        )
        .flame(Flame::difference(&before, &after, &[Measure::Work, Measure::Time]))
        .html()
}

#[test]
fn a_browser_sorts_zooms_and_shows_text_as_text() {
    let folder = tempfile::tempdir().unwrap();
    fs::write(folder.path().join("report.html"), page()).unwrap();
    fs::write(folder.path().join("reader.html"), include_str!("reader.html")).unwrap();
    let mut chromium = Command::new("chromium");
    chromium.args(["--headless", "--disable-gpu", "--disable-quic", "--no-first-run", "--disable-sync"]);
    chromium.args(["--disable-background-networking", "--disable-component-update", "--allow-file-access-from-files"]);
    #[cfg(unix)]
    if std::os::unix::fs::MetadataExt::uid(&folder.path().metadata().unwrap()) == 0 {
        // It does not start as root otherwise.
        chromium.arg("--no-sandbox");
    }
    chromium.arg(format!("--user-data-dir={}", folder.path().join("browser").display()));
    let output =
        chromium.arg("--dump-dom").arg(folder.path().join("reader.html")).output().expect("chromium is on PATH");
    let dom = String::from_utf8_lossy(&output.stdout);
    let seen = dom.split_once("<output>").and_then(|(_, rest)| rest.split_once("</output>"));
    let seen = seen.unwrap_or_else(|| panic!("{dom}{}", String::from_utf8_lossy(&output.stderr))).0;
    let seen: Json = serde_json::from_str(&percent_encoding::percent_decode_str(seen).decode_utf8_lossy()).unwrap();
    let expected = json!({
        "heading": MARKUP,
        "foreignElements": 0,
        "requests": 0,
        "overflow": 0,
        "backgrounds": ["rgb(255, 255, 255)", "rgb(20, 23, 27)"],
        "sorted": ["p.A.m19()", "p.A.m0()"],
        "filtered": ["p.A.m7()"],
        "widths": [20, 40],
        "zoomed": [0, 100],
        "detail": "p.A.grown(): 10 before, 40 after",
        "reddest": "A.grown()",
        "bluest": "A.gone()",
        "hiddenGraphs": [true, false],
    });
    assert_eq!(seen, expected);
}

#[test]
fn frames_lie_within_their_callers_and_never_overlap() {
    let rng = &mut ChaCha8Rng::seed_from_u64(1);
    for _ in 0..100 {
        let stacks = random_stacks(rng);
        let bars = Flame::of(&stacks, &[]).bars(Measure::Work);
        let mut free = Vec::from_iter(std::iter::once(0..stacks.total().work));
        for ((bar, node), total) in bars.iter().zip(stacks.nodes()).zip(stacks.totals()) {
            free.truncate(node.depth + 1);
            let (room, end) = (&mut free[node.depth], bar.start + bar.width);
            assert!(bar.width == total.work && room.start <= bar.start && end <= room.end);
            room.start = end;
            free.push(bar.start..end);
        }
    }
}

#[test]
fn figures_are_short() {
    assert_eq!(
        [0.0, 2.5, 999.6, 12_340.0, 7e12].map(units::nanos),
        ["0 ns", "2.50 ns", "1.00 µs", "12.3 µs", "7000 s"]
    );
    assert_eq!([0.0, 999.0, 1_234_567.0].map(units::count), ["0", "999", "1,234,567"]);
    assert_eq!(["a.b.C$D.f(java.util.List)", "C.f()"].map(units::short_name), ["C$D.f(java.util.List)", "C.f()"]);
}
