use std::fs;
use std::os::unix::fs::PermissionsExt;

use crate::options::Job;
use crate::testing::{Ran, Trial};

const SHOP: &str = "package p; public class Shop implements Runnable {
    int sold;
    public void run() { new Item().price(); tax(); own(); Object first = Table.FIRST; }
    static void tax() { }
    private void own() { try { sold++; tax(); } catch (IllegalStateException e) { } }
    void unused() { }
}
class Item { void price() { } }
class Table { static final Object FIRST = new Object(); }";
const TEST: &str = "package p; public class ShopTest { @org.junit.Test public void runs() { new Shop().run(); } }";
const EDGES: [&str; 8] = [
    "p.ShopTest.runs()V p.Shop.<init>()V",
    "p.ShopTest.runs()V p.Shop.run()V",
    "p.Shop.run()V p.Item.<init>()V",
    "p.Shop.run()V p.Item.price()V",
    "p.Shop.run()V p.Shop.tax()V",
    "p.Shop.run()V p.Shop.own()V",
    "p.Shop.run()V p.Table.<clinit>()V",
    "p.Shop.own()V p.Shop.tax()V",
];
const FACTS: &str = "class p.Shop
supertype p.Shop java.lang.Object
supertype p.Shop java.lang.Runnable
field p.Shop sold
method p.Shop p.Shop.<init>()V
method p.Shop p.Shop.run()V
method p.Shop p.Shop.tax()V
method p.Shop p.Shop.own()V
method p.Shop p.Shop.unused()V
body p.Shop.own()V
calls p.Shop.own()V tax
accesses p.Shop.own()V sold
catches p.Shop.own()V java.lang.IllegalStateException
";

fn shop() -> Trial {
    Trial::new(&[("src/main/java/p/Shop.java", SHOP), ("src/test/java/p/ShopTest.java", TEST)])
}

fn right_graphs() -> String {
    ["cha", "rta"].iter().flat_map(|algorithm| EDGES.map(|edge| format!("edge {algorithm} {edge}\n"))).collect()
}

/// Runs a framework that writes `first`, and from then on `later`. In both a space stands for a tab.
fn answer(trial: &Trial, first: &str, later: &str) -> crate::Result<Ran> {
    let script = trial.project.root.join("framework");
    fs::write(script.with_extension("tsv"), first.replace(' ', "\t")).unwrap();
    fs::write(script.with_extension("later"), later.replace(' ', "\t")).unwrap();
    fs::write(&script, "#!/bin/sh\ncp framework.tsv \"$GIN_GRAPH\"\ncp framework.later framework.tsv\n").unwrap();
    fs::set_permissions(&script, fs::Permissions::from_mode(0o755)).unwrap();
    trial.run(Job::CallGraphs, "frameworkCommand=./framework workers=1")
}

#[test]
fn a_right_graph_gives_no_finding() {
    let result = answer(&shop(), &right_graphs(), &right_graphs()).unwrap().result();
    assert_eq!(result["findings"], serde_json::json!([]));
    assert_eq!((&result["realCalls"], &result["graphs"][0]["recall"]), (&8.into(), &1.0.into()));
}

#[test]
fn planted_faults_are_found() {
    let dropped = [
        ("edge cha p.Shop.run()V p.Item.<init>()V", "missed-call p.Item.<init>()V"),
        ("edge rta p.Shop.run()V p.Item.price()V", "missed-call p.Item.price()V"),
        ("edge rta p.Shop.own()V p.Shop.tax()V", "missed-call p.Shop.tax()V"),
        ("edge cha p.Shop.run()V p.Shop.own()V", "missed-call p.Shop.own()V"),
        ("edge rta p.Shop.run()V p.Table.<clinit>()V", "missed-call p.Table.<clinit>()V"),
        ("supertype p.Shop java.lang.Runnable", "hierarchy java.lang.Runnable"),
        ("method p.Shop p.Shop.unused()V", "hierarchy p.Shop.unused()V"),
        ("calls p.Shop.own()V tax", "hierarchy tax"),
        ("accesses p.Shop.own()V sold", "hierarchy sold"),
        ("catches p.Shop.own()V java.lang.IllegalStateException", "hierarchy java.lang.IllegalStateException"),
    ];
    let text = dropped.iter().fold(right_graphs() + FACTS, |text, (line, _)| text.replace(line, ""));
    let trial = shop();
    let text = text + "edge rta p.Shop.tax()V p.Shop.unused()V\nfield p.Shop bought\n";
    let ran = answer(&trial, &text, &text.replace("edge cha p.ShopTest.runs()V p.Shop.<init>()V", "")).unwrap();
    let folders = ran.columns("findings.csv", "Finding");
    let warnings: Vec<_> =
        folders.iter().flat_map(|it| ran.columns(&format!("{it}/warnings.csv"), "Check Callee")).collect();
    let added = ["precision p.Shop.unused()V", "hierarchy bought", "variant p.Shop.<init>()V"];
    for expected in dropped.map(|(_, warning)| warning).iter().chain(&added) {
        assert!(warnings.iter().any(|it| it == expected), "{expected} in {warnings:#?}");
    }
}

#[test]
fn walas_missed_initialiser_is_found_with_a_small_program() {
    let trial = shop();
    let ran = trial.run(Job::CallGraphs, "frameworks=wala").unwrap();
    let findings = ran.columns("findings.csv", "Check Algorithms Callee SmallProgram");
    assert_eq!(findings, ["missed-call cha p.Table.<clinit>()V true"]);
    assert!(ran.read("findings/01/report.md").contains("gin call-graphs --library classes --frameworks wala:"));
}
