//! Where the patches of a run come from.

use std::collections::HashMap;

use itertools::Itertools;
use rand::{RngExt, SeedableRng};
use rand_chacha::ChaCha8Rng;
use statrs::function::factorial::binomial;

use super::Drawn;
use super::replay::Replay;
use crate::edit::{Operator, Patch};
use crate::evaluate::Workspace;
use crate::options::{Options, Sampler};
use crate::propose::drawing::Edits;
use crate::propose::subjects::Subject;
use crate::run::Run;
use crate::{Error, Result};

const MOST_EDITS: usize = 10_000;
const MOST_DRAWERS: usize = 256;
const DELETIONS: [Operator; 2] = [Operator::DeleteLine, Operator::DeleteStatement];

pub(super) enum Source<'a> {
    Random(Edits<'a>),
    /// Each kind of deletion is enumerated on its own.
    Deletions(Vec<Edits<'a>>),
    Empty,
    File(Replay),
}

pub(super) struct Patches<'a> {
    pub drawn: Box<dyn Iterator<Item = Result<Drawn>> + 'a>,
    /// How many to test at most.
    pub limit: usize,
    /// How many patches the progress bar expects. It is a float since combinations of deletions can outgrow any
    /// integer.
    pub expected: f64,
}

impl<'a> Patches<'a> {
    fn all_of(patches: impl Iterator<Item = (usize, Patch)> + 'a, expected: f64) -> Patches<'a> {
        let drawn = patches.map(|(subject, patch)| Ok((subject, Some(patch))));
        Patches { drawn: Box::new(drawn), limit: usize::MAX, expected }
    }
}

impl<'a> Source<'a> {
    pub fn chosen_by(run: &Run<'a>) -> Result<Source<'a>> {
        let options = &run.options;
        let refuse = |why: &str| Err(Error::Input(why.to_owned()));
        if options.patch_size > MOST_EDITS {
            return refuse(&format!("the option `patchSize` can be {MOST_EDITS} at most."));
        }
        match (&options.patch_file, options.sampler) {
            (Some(_), _) if options.is_given("sampler") => refuse("give `patchFile` or `sampler`, not both."),
            (Some(path), _) => Replay::read(path).map(Source::File),
            (None, Sampler::Random) => Edits::chosen(run, "STATEMENT").map(Source::Random),
            (None, Sampler::Empty) => Ok(Source::Empty),
            (None, Sampler::Deletions) => match &deletions_among(&Edits::chosen(run, "LINE,STATEMENT")?)?[..] {
                [] => refuse("none of `edits` deletes anything. Give `LINE`, `STATEMENT` or both."),
                deletions => Ok(Source::Deletions(deletions.to_vec())),
            },
        }
    }

    pub fn patches(
        self,
        options: &'a Options,
        workspace: &'a Workspace,
        subjects: &'a [Subject],
    ) -> Result<Patches<'a>> {
        let listed = match self {
            Source::Random(edits) => {
                let limit = options.patch_count.get();
                let drawn = Box::new(random(options, workspace, subjects, edits));
                return Ok(Patches { drawn, limit, expected: limit as f64 });
            }
            Source::Deletions(kinds) => return deletions(workspace, subjects, &kinds, options.patch_size),
            Source::Empty => (0..subjects.len()).map(|subject| (subject, Patch::default())).collect(),
            Source::File(replay) => replay.patches(workspace, subjects)?,
        };
        let count = listed.len() as f64;
        Ok(Patches::all_of(listed.into_iter(), count))
    }
}

/// Each patch has its own stream of random numbers, so a longer run begins with the patches of a shorter one.
fn random(
    options: &Options,
    workspace: &Workspace,
    subjects: &[Subject],
    edits: Edits,
) -> impl Iterator<Item = Result<Drawn>> {
    let mut drawers = HashMap::new();
    (0..).map(move |index| {
        workspace.cancel.check()?;
        let mut rng = ChaCha8Rng::seed_from_u64(options.seed);
        rng.set_stream(index);
        let subject = rng.random_range(0..subjects.len());
        if !drawers.contains_key(&subject) {
            if drawers.len() == MOST_DRAWERS {
                drawers.clear();
            }
            drawers.insert(subject, edits.drawer(workspace, &subjects[subject].target)?);
        }
        let edits: Option<_> = (0..options.patch_size).map(|_| drawers[&subject].draw(&mut rng)).collect();
        Ok((subject, edits.map(|edits| Patch { edits })))
    })
}

fn deletions_among<'a>(edits: &Edits<'a>) -> Result<Vec<Edits<'a>>> {
    let holder = |operator| edits.families.iter().find(|family| family.operators.contains(&operator));
    let name = |operator| Some(format!("{}{operator}", if holder(operator)?.aware { "AWARE_" } else { "" }));
    DELETIONS.into_iter().filter_map(name).map(|name| Ok(edits.of_family(name.parse()?))).collect()
}

/// Every choice of `size` deletions of one kind in one method.
fn deletions(workspace: &Workspace, subjects: &[Subject], kinds: &[Edits], size: usize) -> Result<Patches<'static>> {
    let mut groups = Vec::new();
    for (position, subject) in subjects.iter().enumerate() {
        workspace.cancel.check()?;
        for kind in kinds {
            groups.push((position, kind.drawer(workspace, &subject.target)?.all().collect_vec()));
        }
    }
    let count = groups.iter().map(|(_, edits)| binomial(edits.len() as u64, size as u64)).sum();
    if count == 0.0 {
        return Err(Error::Input(format!("no method offers {size} deletions. Lower `patchSize`, or choose others.")));
    }
    let drawn = groups.into_iter().flat_map(move |(subject, edits)| {
        edits.into_iter().combinations(size).map(move |edits| (subject, Patch { edits }))
    });
    Ok(Patches::all_of(drawn, count))
}
