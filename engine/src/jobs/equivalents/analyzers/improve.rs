//! Our own engine as the analyzer: each proved rewrite that matches counts as a warning.

use std::sync::Arc;

use itertools::Itertools;

use crate::Result;
use crate::edit::{FileChange, Site, rewrite};
use crate::evaluate::Workspace;
use crate::jobs::equivalents::program::{Analysis, Program, Warning};

/// Rewrites that together do not compile count as a crash.
pub fn run(workspace: &Workspace, program: &Program) -> Result<Analysis> {
    let (file, facts) = program.describe(workspace)?;
    let (file, facts) = (Arc::new(file), Some(Arc::new(facts)));
    let sites = file.methods().iter().map(|it| Site { file: file.clone(), method: it.clone(), facts: facts.clone() });
    let found = sites.flat_map(|site| rewrite::find(&site)).filter(|rewrite| rewrite.proved).collect_vec();
    if !found.is_empty() {
        let improved = FileChange { splices: rewrite::splices(&file, &found.iter().collect_vec()), file };
        if let Err(problem) = program.with_text(workspace, &improved.text())? {
            return Ok(Err(format!("writes a patch that does not compile: {problem}")));
        }
    }
    let warnings = found.into_iter().map(|it| Warning {
        rule: it.kind.into(),
        message: it.why.into(),
        place: Some(it.at),
        is_rough: false,
    });
    Ok(Ok(warnings.collect()))
}
