//! Aware edits compile, and leave out no blind edit that compiles and changes the bytecode.

use anyhow::Result;
use gin::edit::{Drawer, Patch, Site};
use itertools::Itertools;
use tempfile::TempDir;

use super::Bench;
use crate::Targets;

const FAMILY: &str = "AWARE_STATEMENT";

pub fn measure(bench: &Bench, targets: &mut Targets) -> Result<()> {
    let blind = bench.main_run()?;
    let aware = bench.random().with("--edits", FAMILY).run()?;
    println!("aware: {aware}");
    let [share, blind_share] = [&aware, blind].map(|run| run.report.compiled.rate * 100.0);
    let figure = format!("{share:.1}% of aware edits compile, and {blind_share:.1}% of blind ones");
    targets.check(share >= 90.0, figure, "at least 90%");

    let scratch = TempDir::new()?;
    let workspace = bench.build.open(scratch.path())?;
    let verdicts = blind.verdicts()?;
    let useful = verdicts.iter().filter(|it| it.compiled && !it.no_op).unique_by(|it| &it.patch).collect_vec();
    let mut lost = 0;
    for method in &blind.report.methods {
        let target = workspace.targets(&[method.method.parse()?])?.remove(0);
        let facts = gin::evaluate::facts(&workspace, target.module, &target.file)?;
        let site = Site { file: target.file, method: target.method, facts: Some(facts.into()) };
        let drawer = Drawer::new(&site, &[FAMILY.parse()?]);
        for verdict in useful.iter().filter(|verdict| verdict.method_index == method.index) {
            if !Patch::parse(&verdict.patch)?.0.edits.iter().all(|edit| drawer.admits(edit)) {
                println!("  lost: {}", verdict.patch);
                lost += 1;
            }
        }
    }
    let figure = format!("{lost} of {} blind edits that compile and change the bytecode are lost", useful.len());
    targets.check(lost == 0 && !useful.is_empty(), figure, "none");
    Ok(())
}
