//! The jobs in their order. Each takes what it needs from the results of those before it.

use std::collections::HashMap;
use std::fs;
use std::path::Path;

use anyhow::Result;
use itertools::Itertools;

use super::checkout::Checkout;
use crate::build;

const SAMPLED_METHODS: usize = 5;
const RAN: &[i32] = &[0];
const REFUSED: &[i32] = &[1];
const EITHER: &[i32] = &[0, 1];

pub fn run_all(checkout: &mut Checkout) -> Result<()> {
    let budget_of = |times: u32| format!("--budget={}s", times * checkout.arguments.seconds);
    let (budget, longer) = (&budget_of(1), &budget_of(5));
    checkout.gin("profile", &["profile"], RAN)?;
    // Simplify ends when it has read every file, and improve only when its budget does.
    for (job, budget) in [("improve", budget), ("simplify", longer)] {
        checkout.gin(job, &[job, budget], RAN)?;
        checkout.build_with_patch_of(job)?;
    }
    if let Some((job, patch)) =
        ["improve", "simplify"].into_iter().find_map(|job| Some((job, checkout.all_patch(job)?)))
    {
        // Without a rule's proof, the same patch may well be unchecked.
        checkout.gin("analyse", &["analyse", "--patch", &patch.to_string_lossy()], EITHER)?;
        checkout.apply(job)?;
        checkout.gin("gate", &["gate", "--base=HEAD", budget], RAN)?;
        checkout.restore()?;
    }

    let profile = rows(&checkout.folder.join("profile/profile.csv"));
    let hottest = profile.iter().take(SAMPLED_METHODS).map(|row| &row["Method"]).collect_vec();
    let Some(method) = hottest.first() else { return Ok(()) };
    let class = method.split('(').next().and_then(|name| name.rsplit_once('.')).map_or("", |(class, _)| class);
    let narrow: [(&str, &str, &[&str]); 5] = [
        ("search", method, &["--objectives=blocks", "--evaluations=20"]),
        ("generate-tests", class, &["--evaluations=200"]),
        ("evosuite", class, &["--statement-budget=500"]),
        ("equivalents", method, &["--evaluations=10"]),
        ("sample", &hottest.iter().join(","), &["--patch-count=40", "--fail-fast"]),
    ];
    // These jobs need nothing else from the build, so it is asked once for them all.
    let project = &format!("--project={}", checkout.describe()?.display());
    for (job, methods, flags) in narrow {
        checkout.gin(job, &[&[job, project, "--methods", methods], flags].concat(), RAN)?;
    }
    mend_a_sampled_fault(checkout, budget)
}

/// A sampled patch that fails a test must be refused, and gives `repair` a fault to work on.
fn mend_a_sampled_fault(checkout: &mut Checkout, budget: &str) -> Result<()> {
    let sample = rows(&checkout.folder.join("sample/sample.csv"));
    let fails = |row: &&HashMap<String, String>| row["PatchCompiled"] == "true" && row["TestPassed"] == "false";
    let Some(row) = sample.iter().filter(fails).find(|row| row["TestExceptionType"].contains("Assert")) else {
        return Ok(());
    };
    let patch = checkout.folder.join("fault.txt");
    fs::write(&patch, &row["Patch"])?;
    checkout.gin("analyse-fault", &["analyse", "--patch", &patch.to_string_lossy()], REFUSED)?;
    let faulty = checkout.folder.join("analyse-fault/sources");
    if faulty.is_dir() {
        build::copy_to(&faulty, &checkout.root)?;
        checkout.gin("repair", &["repair", budget], RAN)?;
        checkout.build_with_patch_of("repair")?;
    }
    Ok(())
}

/// A job that failed has left no rows, and its failure is counted already.
fn rows(file: &Path) -> Vec<HashMap<String, String>> {
    csv::Reader::from_path(file).into_iter().flat_map(csv::Reader::into_deserialize).flatten().collect()
}
