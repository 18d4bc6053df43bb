//! Patches that a release wrote. Each record is a seed, a family, the patch that they drew, and its diff. Users keep
//! such patches and seeds, so a record is never changed: a new release adds its own file.

use std::sync::Arc;

use itertools::Itertools;
use rand::SeedableRng;
use rand_chacha::ChaCha8Rng;

use super::{Drawer, Family, Patch, Site};
use crate::source::SourceFile;

#[test]
fn stored_patches_and_seeds_give_the_same_variants() {
    let file = Arc::new(SourceFile::decode("src/Ledger.java".into(), include_bytes!("Ledger.java"), None).unwrap());
    let site = Site { method: file.methods()[0].clone(), file: file.clone(), facts: None };
    let records = include_str!("0.1.0.txt").split("#### ").skip(1).collect_vec();
    assert!(!records.is_empty());
    for record in records {
        let (origin, text, diff) = record.splitn(3, '\n').collect_tuple().unwrap();
        let replayed = Patch::parse(text).unwrap().0.apply(&file).variant.unified_diff();
        assert_eq!(String::from_utf8(replayed).unwrap(), diff, "{text}");

        let (seed, family) = origin.split_once(' ').unwrap();
        let drawer = Drawer::new(&site, &Family::parse_list(family).unwrap());
        let mut rng = ChaCha8Rng::seed_from_u64(seed.parse().unwrap());
        let drawn = Patch { edits: (0..2).map(|_| drawer.draw(&mut rng).unwrap()).collect() };
        assert_eq!(drawn.text(file.path()), text);
    }
}
