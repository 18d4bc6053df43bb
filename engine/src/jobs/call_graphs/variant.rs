//! Checks that an equivalent form of the project has the same graphs.

use std::collections::HashSet;

use itertools::Itertools;
use rand::SeedableRng;
use rand::seq::{IndexedRandom, SliceRandom};
use rand_chacha::ChaCha8Rng;

use super::checks::{Cause, Check, Warning};
use super::graph::{Graph, View};
use super::program::{Member, Program};
use super::subject::Subject;
use crate::Result;
use crate::edit::rewrite::equivalent::{self, Transformation};
use crate::edit::{FileChange, Variant};
use crate::evaluate::{self, Workspace, write_classes};

const MOST_FILES: usize = 12;
/// These add no class and no method, so every edge has its like.
const TRANSFORMATIONS: [Transformation; 5] = [
    Transformation::ExtractLocal,
    Transformation::Boolean,
    Transformation::Loop,
    Transformation::Wrap,
    Transformation::DeadCode,
];

/// The project with one transformation in each of some files, if any has a place for one.
pub fn of(workspace: &Workspace, original: &Subject, seed: u64) -> Result<Option<Subject>> {
    let (random, folder) = (&mut ChaCha8Rng::seed_from_u64(seed), workspace.new_folder("variant-")?);
    let mut paths = workspace.source_paths();
    paths.shuffle(random);
    let mut is_changed = false;
    for (module, path) in paths.into_iter().take(MOST_FILES) {
        let Ok(file) = workspace.source(module, &path) else { continue };
        let facts = evaluate::facts(workspace, module, &file)?;
        let steps = equivalent::steps(&file, &facts, &TRANSFORMATIONS, &[], || false);
        let Some(step) = steps.choose(random) else { continue };
        let variant = Variant { changes: vec![FileChange::to(&file, &step.apply(file.text()).0)] };
        if let Ok(classes) = workspace.compile(&variant)? {
            write_classes(&classes, folder.path())?;
            is_changed = true;
        }
    }
    let sources = [folder.path().to_owned(), original.classes()];
    is_changed.then(|| Subject::new(workspace, (&sources, &original.libraries), |_| false)).transpose()
}

/// Compares the edges of the methods that name the same things in both forms.
pub fn check(programs: [&Program; 2], views: [&[View]; 2]) -> Vec<Warning> {
    let named =
        |it: Member| it.method.sites.iter().map(|site| site.owner.clone() + &site.signature()).collect::<HashSet<_>>();
    let is_alike = |method: &str| programs.map(|it| it.member(method).map(named)).iter().all_equal();
    let only_in = |one: &Graph, other: &Graph| {
        let own = one.edges().filter(|(caller, callee)| other.has_node(caller) && !other.has_edge(caller, callee));
        own.filter(|(caller, callee)| is_alike(caller) && is_alike(callee))
            .map(|(a, b)| (a.clone(), b.clone()))
            .collect_vec()
    };
    let mut warnings = Vec::new();
    for (framework, (before, after)) in views[0].iter().zip(views[1]).enumerate() {
        for (old, new) in before.graphs.values().filter_map(|old| Some((old, after.graphs.get(&old.algorithm)?))) {
            let cause = Cause::Other("has another graph for an equivalent program".into());
            let edges = [only_in(old, new), only_in(new, old)].concat();
            warnings.extend(edges.iter().map(|(caller, callee)| Warning {
                algorithm: Some(old.algorithm),
                ..Warning::new(framework, Check::Variant, cause.clone(), caller, callee)
            }));
        }
    }
    warnings
}
