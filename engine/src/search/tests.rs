use std::sync::Arc;

use rand::SeedableRng;

use super::*;
use crate::edit::{Family, Site};
use crate::source::SourceFile;

const SOURCE: &str = "class A {\n void f() {\n slow();\n needed();\n idle();\n slow();\n trap();\n }\n}\n";

/// Judges by the text. Dropping `trap` looks like the best gain until it is verified.
struct Words {
    file: Arc<SourceFile>,
    allowance: usize,
}

impl Words {
    fn cost(&self, patch: &Patch) -> Option<f64> {
        let text = self.text(patch);
        let calls = |name: &str| text.matches(name).count() as f64;
        (calls("needed") == 1.0).then(|| 0.2 + 0.2 * calls("slow") + 0.4 * calls("trap"))
    }

    fn text(&self, patch: &Patch) -> String {
        patch.apply(&self.file).variant.changes.first().map_or(SOURCE.into(), |change| change.text())
    }
}

impl Fitness for Words {
    fn costs(&mut self, patches: &[Patch]) -> Result<Vec<Option<f64>>> {
        self.allowance -= patches.len();
        Ok(patches.iter().map(|patch| self.cost(patch)).collect())
    }

    fn verify(&mut self, patch: &Patch, bar: f64) -> Result<Option<f64>> {
        Ok(self.cost(patch).filter(|&cost| cost < bar && self.text(patch).contains("trap")))
    }

    fn allowance(&self) -> usize {
        self.allowance
    }
}

fn search(edits: &str, allowance: usize, seed: u64) -> (Scored, Words) {
    let file = Arc::new(SourceFile::decode("A.java".into(), SOURCE.as_bytes(), None).unwrap());
    let site = Site { method: file.methods()[0].clone(), file: file.clone(), facts: None };
    let drawer = Drawer::new(&site, &Family::parse_list(edits).unwrap());
    let mut words = Words { file, allowance };
    let start = Scored { patch: Patch::default(), cost: 1.0 };
    (LocalSearch::default().run(start, &drawer, &mut words, &mut ChaCha8Rng::seed_from_u64(seed)).unwrap(), words)
}

#[test]
fn climbs_to_the_best_patch_that_verifies_whatever_the_seed() {
    for seed in 0..20 {
        let (best, words) = search("STATEMENT", 500, seed);
        let text = words.text(&best.patch);
        assert!(!text.contains("slow") && text.contains("needed") && text.contains("trap"), "seed {seed}: {text}");
        assert_eq!(best, search("STATEMENT", 500, seed).0);
    }
}

#[test]
fn stops_when_the_allowance_or_the_neighbourhood_runs_out() {
    assert_eq!(search("STATEMENT", 7, 1).1.allowance, 0);
    assert!(search("DeleteStatement", 500, 1).1.allowance > 450);
}

#[test]
fn minimising_drops_only_idle_edits() {
    let (mut best, mut words) = search("DeleteLine", 500, 1);
    let needed = best.patch.clone();
    best.patch.edits.insert(1, crate::edit::Edit::DeleteLine(5));
    assert_eq!(minimise(best, &mut words).unwrap().patch, needed);
}
