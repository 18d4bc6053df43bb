use std::fs::{self, File};
use std::time::{Duration, SystemTime};

use rand::seq::SliceRandom;
use rand::{RngExt, SeedableRng};
use rand_chacha::ChaCha8Rng;
use tempfile::TempDir;

use super::*;
use crate::testing::{TestHost, write_project};

fn ours(method: &str, status: Status) -> TestResult {
    let test = Test { module: 0, class: "p.ATest".into(), method: method.into(), id: String::new() };
    TestResult::lost(test, status, "the cause".into())
}

fn theirs(name: &str, status: CaseStatus) -> Case {
    Case { class: "p.ATest".into(), name: name.into(), status }
}

fn compare(ours: &[TestResult], theirs: &[Case], extent: Extent) -> Comparison {
    let mut comparison = Comparison::default();
    comparison.add(Sides { ours: ours.iter().collect(), theirs: theirs.iter().collect() }, extent, &TestRun::default());
    comparison
}

fn logged(ours: &[TestResult], theirs: &[Case], extent: Extent) -> String {
    let host = TestHost::default();
    compare(ours, theirs, extent).announce(&host);
    host.logged()
}

#[test]
fn each_difference_has_its_cause() {
    let connects = TestResult { external: Some("opens a socket".into()), ..ours("b", Status::Failed) };
    let here = [ours("a", Status::Failed), connects, ours("c", Status::Passed), ours("d", Status::Passed)];
    let there = [
        theirs("a()", CaseStatus::Passed),
        theirs("b{String}[1]", CaseStatus::Passed),
        theirs("c[0: x]", CaseStatus::Failed),
        theirs("d", CaseStatus::Passed),
        theirs("e", CaseStatus::Passed),
        theirs("disabled", CaseStatus::Skipped),
    ];
    let log = logged(&here, &there, Extent::Whole);
    for line in [
        "p.ATest.a passes in the build but fails here. the cause.",
        "p.ATest.b passes in the build but fails here. It opens a socket",
        "p.ATest.c fails in the build but passes here. It may be flaky",
        "p.ATest.e passes in the build but did not run here.",
        "reports: 2 agree, 4 differ.",
    ] {
        assert!(log.contains(line), "{line}\n{log}");
    }
}

#[test]
fn a_narrower_run_on_either_side_is_no_difference() {
    let there = [theirs("a", CaseStatus::Passed), theirs("b", CaseStatus::Passed)];
    let here = [ours("a", Status::Passed), ours("c", Status::Passed)];
    assert_eq!(
        logged(&here, &there, Extent::Part),
        "The build's test reports: 1 agree, 0 differ; 1 with no current report; 1 reported but not part of this run.\n"
    );
    assert_eq!(logged(&here, &[], Extent::Whole), "");
}

#[test]
fn a_feature_that_is_reported_beside_its_rows_is_no_further_test() {
    let row = |number| {
        let mut row = ours("#a (net) pays", Status::Passed);
        row.test.id = format!("[feature:f]/[iteration:{number}]");
        row
    };
    let there = ["1 (net) pays", "2 (net) pays", "#a (net) pays"].map(|name| theirs(name, CaseStatus::Passed));
    let same = compare(&[row(0), row(1)], &there, Extent::Whole);
    assert_eq!((same.agreeing, same.differences.len()), (2, 0));
    assert_eq!(compare(&[row(0)], &there, Extent::Whole).missed.len(), 1);
}

#[test]
fn a_failed_set_up_is_one_difference() {
    let there = [theirs("a", CaseStatus::Passed), theirs("b", CaseStatus::Passed)];
    assert_eq!(compare(&[ours("", Status::Failed)], &there, Extent::Whole).differences.len(), 1);
    let alike =
        compare(&[ours("", Status::Failed)], &[theirs("initializationError", CaseStatus::Failed)], Extent::Whole);
    assert_eq!((alike.agreeing, alike.differences.len()), (1, 0));
}

#[test]
fn one_changed_verdict_is_found_whatever_the_names_and_order() {
    for seed in 0..200 {
        let mut rng = ChaCha8Rng::seed_from_u64(seed);
        let (mut here, mut there) = (Vec::new(), Vec::new());
        for method in 0..rng.random_range(1..6) {
            let is_displayed = rng.random_bool(0.5);
            for invocation in 0..rng.random_range(1..4) {
                let name = format!("{}{method}[{invocation}]", if is_displayed { "shown as " } else { "m" });
                here.push(ours(&format!("m{method}"), Status::Passed));
                there.push(theirs(&name, CaseStatus::Passed));
            }
        }
        here.shuffle(&mut rng);
        let same = compare(&here, &there, Extent::Whole);
        assert_eq!((same.agreeing, same.differences.len(), same.unreported), (there.len(), 0, 0), "{seed}");
        here[0].status = Status::Failed;
        let changed = compare(&here, &there, Extent::Whole);
        assert_eq!((changed.agreeing, changed.differences.len()), (there.len() - 1, 1), "{seed}");
    }
}

#[test]
fn a_test_in_a_suite_belongs_to_its_own_class() {
    let classes = ["p.ATest", "p.BTest", "p.Data"].into();
    for (id, expected) in [
        ("p.BTest$Inner.adds#2", "p.BTest"),
        ("[engine:junit-vintage]/[runner:p.ATest]/[test:p.BTest]/[test:adds(p.BTest)]", "p.BTest"),
        (
            "[engine:junit-jupiter]/[class:p.BTest]/[test-template:adds(p.Data)]/[test-template-invocation:#1]",
            "p.BTest",
        ),
        ("library.Contract.holds#1", "p.ATest"),
    ] {
        let mut result = ours("adds", Status::Passed);
        result.test.id = id.into();
        assert_eq!(owner(&result, &classes), expected);
    }
}

#[test]
fn only_whole_reports_newer_than_the_sources_count() {
    let report = r#"<?xml version="1.0" encoding="UTF-8"?>
        <testsuite name="A &amp; B"><properties><property name="a" value="b"/></properties>
          <testcase name="a" classname="p.ATest$Inner(second)"><flakyFailure><stackTrace>x</stackTrace></flakyFailure></testcase>
          <system-out><![CDATA[<testcase name="printed"/>]]></system-out>
          <testcase name="b[&quot;x&quot;]" classname="A display name"><error message="m">at &amp#27; x</error></testcase>
          <testcase name="c" classname="p.ATest"><skipped/></testcase>
        </testsuite>"#;
    let with_mark = format!("\u{feff}{}", report.replace('\n', "\r\n"));
    let files = [
        ("src/main/java/A.java", ""),
        ("src/test/resources/data.txt", ""),
        ("pom.xml", ""),
        ("target/TEST-p.ATest-second.xml", &*with_mark),
        ("target/TEST-p.Cut.xml", &report[..report.len() / 2]),
        ("target/TEST-p.Removed.xml", report),
        ("target/testng-results.xml", report),
    ];
    let folder = TempDir::new().unwrap();
    let project = write_project(folder.path(), &files, &[]);
    let touch = |path: &str, time| {
        File::options().write(true).open(folder.path().join(path)).unwrap().set_modified(time).unwrap()
    };
    let later = |hours: u64| SystemTime::now() + Duration::from_secs(3600 * hours);
    let read = || {
        let last_change = read::last_change(&project, &project.modules[0]);
        Reports::read(&project.build_directory, last_change, &["p.ATest"].into())
    };
    touch(files[3].0, later(1));
    touch(files[4].0, later(1));
    touch(files[5].0, SystemTime::UNIX_EPOCH);

    let reports = read();
    let inner = Case { class: "p.ATest$Inner".into(), ..theirs("a", CaseStatus::Passed) };
    assert_eq!(reports.cases, [inner, theirs("b[\"x\"]", CaseStatus::Failed), theirs("c", CaseStatus::Skipped)]);
    assert_eq!((reports.stale, reports.unreadable), (1, 1));
    for (changed, _) in &files[..3] {
        touch(changed, later(2));
        assert_eq!(read().stale, 3, "{changed}");
        fs::write(folder.path().join(changed), "changed now").unwrap();
    }
}
