use std::sync::Arc;

use proptest::collection::vec;
use proptest::prelude::{ProptestConfig, proptest};
use proptest::test_runner::RngSeed;
use rand::SeedableRng;
use rand_chacha::ChaCha8Rng;

use super::*;
use crate::edit::{Drawer, Family, Site};
use crate::extend::Extensions;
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
    fn costs(&mut self, patches: &[Patch]) -> Result<Vec<Option<Vec<f64>>>> {
        self.allowance -= patches.len();
        Ok(patches.iter().map(|patch| Some(vec![self.cost(patch)?, self.text(patch).len() as f64])).collect())
    }

    fn verify(&mut self, patch: &Patch, bar: f64) -> Result<Option<f64>> {
        Ok(self.cost(patch).filter(|&cost| cost < bar && self.text(patch).contains("trap")))
    }

    fn allowance(&self) -> usize {
        self.allowance
    }
}

fn search(name: &str, edits: &str, allowance: usize, seed: u64) -> (Scored, Words) {
    let file = Arc::new(SourceFile::decode("A.java".into(), SOURCE.as_bytes(), None).unwrap());
    let site = Site { method: file.methods()[0].clone(), file: file.clone(), facts: None };
    let drawer = Drawer::new(&site, &Family::parse_list(edits).unwrap());
    let mut words = Words { file, allowance };
    let start = Scored { patch: Patch::default(), costs: vec![1.0, SOURCE.len() as f64] };
    let mut arena = Arena::new(start, &drawer, &mut words, 16, ChaCha8Rng::seed_from_u64(seed));
    Extensions::default().new_search(name).unwrap().run(&mut arena).unwrap();
    (arena.best().clone(), words)
}

#[test]
fn climbs_to_the_best_patch_that_verifies_whatever_the_seed() {
    for (name, seed) in itertools::iproduct!(["local", "gp", "nsga2", "random"], 0..5) {
        let (best, words) = search(name, "STATEMENT", 1000, seed);
        let text = words.text(&best.patch);
        // The control builds on nothing, so it may find only one of the two gains.
        let is_fast = text.matches("slow").count() <= usize::from(name == "random");
        assert!(is_fast && text.contains("needed") && text.contains("trap"), "{name} {seed}: {text}");
        assert_eq!(best, search(name, "STATEMENT", 1000, seed).0);
    }
}

#[test]
fn stops_when_the_allowance_or_the_neighbourhood_runs_out() {
    for name in ["local", "gp", "nsga2", "random"] {
        assert_eq!(search(name, "STATEMENT", 7, 1).1.allowance, 0);
        assert!(search(name, "InsertBreak,ReorderLogicalExpression", 100_000, 1).1.allowance > 0);
    }
    assert!(search("local", "DeleteStatement", 500, 1).1.allowance > 450);
}

#[test]
fn minimising_drops_only_idle_edits() {
    let (mut best, mut words) = search("local", "DeleteLine", 500, 1);
    let needed = best.patch.clone();
    best.patch.edits.insert(1, crate::edit::Edit::DeleteLine(5));
    assert_eq!(minimise(best, &mut words).unwrap().patch, needed);
}

proptest! {
    #![proptest_config(ProptestConfig { cases: 50, rng_seed: RngSeed::Fixed(1), ..ProptestConfig::default() })]

    #[test]
    fn only_earlier_fronts_dominate_a_front_and_its_ends_are_kept_first(points in vec((0..9, 0.0..1.0), 1..30)) {
        let scored = |(one, other): (i32, f64)| Scored { patch: Patch::default(), costs: vec![one.into(), other] };
        let fronts = nsga::fronts(points.into_iter().map(scored).collect());
        for (rank, front) in fronts.iter().enumerate() {
            for one in front {
                let last = fronts.iter().rposition(|front| front.iter().any(|other| other.dominates(one)));
                assert_eq!(last, rank.checked_sub(1));
            }
            let kept = nsga::least_crowded_first(front.clone());
            assert!(kept.iter().take(2).any(|end| front.iter().all(|other| end.cost() <= other.cost())));
        }
    }
}

#[test]
fn a_sweep_joins_the_gains_of_one_batch_and_knows_when_it_was_cut_short() {
    let file = Arc::new(SourceFile::decode("A.java".into(), SOURCE.as_bytes(), None).unwrap());
    let site = Site { method: file.methods()[0].clone(), file: file.clone(), facts: None };
    let drawer = Drawer::new(&site, &Family::parse_list("DeleteStatement").unwrap());
    let swept = |allowance| {
        let (mut words, start) = (Words { file: file.clone(), allowance }, Scored::new(Patch::default(), 1.0));
        let mut arena = Arena::new(start, &drawer, &mut words, 1, ChaCha8Rng::seed_from_u64(0));
        let is_done = sweep(&mut arena, drawer.likely_singles().into_iter()).unwrap();
        let best = arena.best().patch.clone();
        (is_done, words.text(&best).matches("slow").count())
    };
    assert_eq!([swept(100), swept(2)], [(true, 0), (false, 1)]);
}
