//! From the ranked fixes of a fault to one fix for each behaviour, and the question that would choose among them.

use std::time::Duration;

use itertools::Itertools;

use super::candidate::Candidate;
use super::findings::{Asked, Fault, Fix, Relation, Rival};
use super::searching::Search;
use super::standing::Standing;
use crate::Result;
use crate::behaviour::Rivalry;
use crate::evaluate::top_level;
use crate::generate::tests_for_answers;

const FIXES_PER_FAULT: usize = 3;
/// The rest are named, and count as rivals that could not be compared.
const MOST_COMPARED: usize = 12;
const PAIR_TIME: Duration = Duration::from_millis(800);
/// The calls of so many passing tests are varied, besides those of the mended ones.
const MOST_PASSING: usize = 40;

impl Search<'_> {
    /// `None` if no fix passes its last check.
    pub fn contest(&mut self, mut ranked: Vec<(Candidate, Fix)>, is_searched: bool) -> Result<Option<Fault>> {
        while !ranked.is_empty() && !self.confirm(&mut ranked[0])? {
            ranked.remove(0);
        }
        let mut rivalries = self.compare(&ranked)?;
        if let Some(steadier) = steadier(&ranked, &rivalries)
            && self.confirm(&mut ranked[steadier])?
        {
            ranked[..=steadier].rotate_right(1);
            rivalries = self.compare(&ranked)?;
        }
        let Some(((_, best), others)) = ranked.split_first_mut() else { return Ok(None) };
        let (mut fixes, mut rivals, mut question) = (vec![best.clone()], Vec::<Rival>::new(), None);
        // For each version, the rank of the fix that stands for it.
        let mut ranks = vec![Some(1)];
        for (other, rivalry) in others.iter_mut().zip(rivalries.into_iter().chain(std::iter::repeat(Rivalry::Unknown)))
        {
            let (relation, mut rank) = match rivalry {
                Rivalry::Agrees { with: 0, .. } => (Relation::Agrees, Some(1)),
                Rivalry::Agrees { with, .. } => (rivals[with - 1].relation, ranks[with]),
                Rivalry::Differs(_) => (Relation::Differs, None),
                Rivalry::Unknown => (Relation::Unknown, None),
            };
            let mut outweighed = best.outweighs(&other.1);
            if rank.is_none() && outweighed.is_none() && fixes.len() < FIXES_PER_FAULT {
                if self.confirm(other)? {
                    fixes.push(other.1.clone());
                    rank = Some(fixes.len());
                } else {
                    outweighed = Some("it failed its last check");
                }
            }
            if let (Rivalry::Differs(asked), Some(rank), None) = (rivalry, rank, &question) {
                question = Some(Asked { question: asked, rank, test_files: [None, None] });
            }
            ranks.push(rank);
            rivals.push(Rival::of(&other.1, relation, rank, outweighed));
        }
        let doubts = best.doubts(&rivals, is_searched);
        fixes[0].standing = if doubts.is_empty() { Standing::StandsAlone } else { Standing::Guess };
        let (variants, test_evaluations) = (self.found.variants, self.runner.test_evaluations);
        Ok(Some(Fault { fixes, doubts, question, rivals, variants, test_evaluations, left_out: None }))
    }

    /// Relates each fix after the first to those before it.
    fn compare(&mut self, ranked: &[(Candidate, Fix)]) -> Result<Vec<Rivalry>> {
        let Some((candidate, best)) = ranked.first() else { return Ok(Vec::new()) };
        let passing = self.case.by_cost(&(&candidate.impact(self.case) & &candidate.passing(self.case)));
        let tests = [best.mended.clone(), self.tests(&passing.into_iter().take(MOST_PASSING).collect())].concat();
        let versions = ranked.iter().take(MOST_COMPARED).map(|(_, fix)| fix.variant.clone()).collect_vec();
        self.judge.group(&versions, &tests, PAIR_TIME)
    }

    /// This comes last, since the tests join the workspace, and half of them fail with any fix.
    pub fn write_answers(&mut self) -> Result<()> {
        for (Fault { fixes, question, .. }, number) in self.found.faults.iter_mut().zip(1..) {
            let Some(Asked { question, rank, test_files }) = question else { continue };
            let (class, module) = (top_level(&fixes[0].target.method.class), fixes[0].mended[0].module);
            let classes = [1, *rank].map(|rank| format!("{class}Fault{number}Fix{rank}Test"));
            let versions = [&fixes[0].variant, &fixes[*rank - 1].variant];
            let sources = tests_for_answers(&mut self.judge, module, question, [&classes[0], &classes[1]], versions)?;
            for (file, class, source) in itertools::izip!(test_files, classes, sources) {
                let Some(source) = source else { continue };
                let name = file.insert(format!("answers/{}.java", class.replace('.', "/")));
                self.run.output.write(name, source)?;
            }
        }
        Ok(())
    }
}

/// The position of the best rival that ends on calls on which the first fix runs away.
fn steadier(ranked: &[(Candidate, Fix)], rivalries: &[Rivalry]) -> Option<usize> {
    let ends = |rivalry: &Rivalry| matches!(rivalry, Rivalry::Differs(it) if it.answers[0].runs_away() && !it.answers[1].runs_away());
    let positions = rivalries.iter().positions(ends);
    positions.map(|position| position + 1).find(|&it| ranked[0].1.outweighs(&ranked[it].1).is_none())
}
