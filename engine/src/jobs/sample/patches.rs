//! Where the patches of a run come from.

use std::collections::HashMap;
use std::iter;

use itertools::Itertools;
use rand::{RngExt, SeedableRng};
use rand_chacha::ChaCha8Rng;

use super::Drawn;
use super::replay::Replay;
use super::subjects::Subject;
use crate::edit::{Drawer, Edit, Family, Operator, Patch, Site};
use crate::evaluate::{self, Workspace};
use crate::options::{Options, Sampler};
use crate::{Error, Result};

const MOST_EDITS: usize = 10_000;
const MOST_DRAWERS: usize = 256;
const DELETIONS: [Operator; 2] = [Operator::DeleteLine, Operator::DeleteStatement];

pub(super) enum Source {
    Random(Vec<Family>),
    Deletions(Vec<Family>),
    Empty,
    File(Replay),
}

pub(super) struct Patches<'a> {
    pub drawn: Box<dyn Iterator<Item = Result<Drawn>> + 'a>,
    /// How many to test at most.
    pub limit: usize,
    /// For progress. Combinations of deletions can outgrow any integer.
    pub expected: f64,
}

impl<'a> Patches<'a> {
    fn all_of(patches: impl Iterator<Item = (usize, Patch)> + 'a, expected: f64) -> Patches<'a> {
        let drawn = patches.map(|(subject, patch)| Ok(Drawn { subject, patch: Some(patch) }));
        Patches { drawn: Box::new(drawn), limit: usize::MAX, expected }
    }
}

impl Source {
    pub fn chosen_by(options: &Options) -> Result<Source> {
        let refuse = |why: &str| Err(Error::Input(why.to_owned()));
        if options.patch_size > MOST_EDITS {
            return refuse(&format!("the option `patchSize` can be {MOST_EDITS} at most."));
        }
        let families = |default| match &options.edits[..] {
            [] => Family::parse_list(default),
            given => Ok(given.to_vec()),
        };
        match (&options.patch_file, options.sampler) {
            (Some(_), _) if options.is_given("sampler") => refuse("give `patchFile` or `sampler`, not both."),
            (Some(path), _) => Replay::read(path).map(Source::File),
            (None, Sampler::Random) => families("STATEMENT").map(Source::Random),
            (None, Sampler::Empty) => Ok(Source::Empty),
            (None, Sampler::Deletions) => match &deletions_among(&families("LINE,STATEMENT")?)?[..] {
                [] => refuse("none of `edits` deletes anything. Give `LINE`, `STATEMENT` or both."),
                deletions => Ok(Source::Deletions(deletions.to_vec())),
            },
        }
    }

    pub fn patches<'a>(
        self,
        options: &'a Options,
        workspace: &'a Workspace,
        subjects: &'a [Subject],
    ) -> Result<Patches<'a>> {
        let listed = match self {
            Source::Random(families) => {
                let mut random = Random { options, workspace, subjects, families, drawers: HashMap::new() };
                let limit = options.patch_count.get();
                let drawn = Box::new((0..).map(move |index| random.draw(index)));
                return Ok(Patches { drawn, limit, expected: limit as f64 });
            }
            Source::Deletions(families) => return deletions(workspace, subjects, &families, options.patch_size),
            Source::Empty => (0..subjects.len()).map(|subject| (subject, Patch::default())).collect(),
            Source::File(replay) => replay.patches(workspace, subjects)?,
        };
        let count = listed.len() as f64;
        Ok(Patches::all_of(listed.into_iter(), count))
    }
}

struct Random<'a> {
    options: &'a Options,
    workspace: &'a Workspace,
    subjects: &'a [Subject],
    families: Vec<Family>,
    drawers: HashMap<usize, Drawer>,
}

impl Random<'_> {
    /// Each patch has its own stream of random numbers, so a longer run begins with the patches of a shorter one.
    fn draw(&mut self, index: u64) -> Result<Drawn> {
        self.workspace.cancel.check()?;
        let mut rng = ChaCha8Rng::seed_from_u64(self.options.seed);
        rng.set_stream(index);
        let (subject, size) = (rng.random_range(0..self.subjects.len()), self.options.patch_size);
        let drawer = self.drawer(subject)?;
        let edits: Option<_> = iter::repeat_with(|| drawer.draw(&mut rng)).take(size).collect();
        Ok(Drawn { subject, patch: edits.map(|edits| Patch { edits }) })
    }

    fn drawer(&mut self, subject: usize) -> Result<&Drawer> {
        if !self.drawers.contains_key(&subject) {
            if self.drawers.len() == MOST_DRAWERS {
                self.drawers.clear();
            }
            let site = site(self.workspace, &self.subjects[subject], &self.families)?;
            self.drawers.insert(subject, Drawer::new(&site, &self.families));
        }
        Ok(&self.drawers[&subject])
    }
}

fn site(workspace: &Workspace, Subject { target, .. }: &Subject, families: &[Family]) -> Result<Site> {
    let needs_facts = families.iter().any(|it| it.aware || it.operators.contains(&Operator::Rewrite));
    let facts = needs_facts.then(|| evaluate::facts(workspace, target.module, &target.file)).transpose()?;
    Ok(Site { file: target.file.clone(), method: target.method.clone(), facts: facts.map(Into::into) })
}

/// One family for each kind of deletion.
fn deletions_among(families: &[Family]) -> Result<Vec<Family>> {
    let holder = |operator| families.iter().find(|family| family.operators.contains(&operator));
    let name = |operator| Some(format!("{}{operator}", if holder(operator)?.aware { "AWARE_" } else { "" }));
    DELETIONS.into_iter().filter_map(name).map(|name| name.parse()).collect()
}

/// Every choice of `size` deletions of one kind in one method.
fn deletions(workspace: &Workspace, subjects: &[Subject], kinds: &[Family], size: usize) -> Result<Patches<'static>> {
    let mut groups: Vec<(usize, Vec<Edit>)> = Vec::new();
    for (position, subject) in subjects.iter().enumerate() {
        workspace.cancel.check()?;
        let site = site(workspace, subject, kinds)?;
        groups.extend(kinds.iter().map(|&kind| (position, Drawer::new(&site, &[kind]).all().collect())));
    }
    let choices = |edits: usize| statrs::function::factorial::binomial(edits as u64, size as u64);
    let count = groups.iter().map(|(_, edits)| choices(edits.len())).sum();
    if count == 0.0 {
        return Err(Error::Input(format!("no method offers {size} deletions. Lower `patchSize`, or choose others.")));
    }
    let drawn = groups.into_iter().flat_map(move |(subject, edits)| {
        edits.into_iter().combinations(size).map(move |edits| (subject, Patch { edits }))
    });
    Ok(Patches::all_of(drawn, count))
}
