//! Holds the filter against javac.

use std::sync::Arc;

use itertools::Itertools;
use rand::SeedableRng;
use rand_chacha::ChaCha8Rng;

use super::{Change, Check, Context};
use crate::edit::{Drawer, Edit, Family, Patch, Site};
use crate::evaluate::facts;
use crate::testing::Fixture;

/// Asserts that no edit that the filter refuses compiles, and gives the share of aware draws that do.
fn share_that_compiles(class: &str, source: &str, families: &str, draws: usize) -> f64 {
    let fixture = Fixture::with(&[(&format!("src/main/java/p/{class}.java"), source)], &[], |_| ());
    let file = fixture.target(&format!("p.{class}")).file;
    let facts = Some(Arc::new(facts(&fixture.workspace, 0, &file).unwrap()));
    let aware_families = families.split(',').map(|family| format!("AWARE_{family}")).join(",");
    let mut rng = ChaCha8Rng::seed_from_u64(1);
    let mut verdicts = Vec::new();
    for method in file.methods() {
        let site = Site { file: file.clone(), method: method.clone(), facts: facts.clone() };
        assert_eq!(Check::run(&Context::new(&site).unwrap(), Change::default()), Ok(()), "{method}");
        let [blind, aware] = [families, &aware_families].map(|it| Drawer::new(&site, &Family::parse_list(it).unwrap()));
        let compiles = |edit: &Edit| {
            let variant = Patch::from(edit.clone()).apply(&file).variant;
            !variant.is_unchanged() && fixture.workspace.compile(&variant).unwrap().is_ok()
        };
        for refused in (0..draws).filter_map(|_| blind.draw(&mut rng)).unique().filter(|edit| !aware.admits(edit)) {
            assert!(!compiles(&refused), "{refused:?} compiles in {method}");
        }
        verdicts.extend((0..draws / 3).filter_map(|_| aware.draw(&mut rng)).map(|edit| compiles(&edit)));
    }
    verdicts.iter().filter(|&&compiles| compiles).count() as f64 / verdicts.len() as f64
}

#[test]
fn aware_statement_edits_compile_and_miss_none_that_does() {
    let share = share_that_compiles("Sample", include_str!("Sample.java"), "STATEMENT,MoveStatement", 48);
    assert!(share >= 0.9, "{share}");
}

#[test]
fn patterns_and_switch_expressions_are_followed() {
    let share = share_that_compiles("Recent", include_str!("Recent.java"), "STATEMENT,MoveStatement", 60);
    assert!(share >= 0.9, "{share}");
}

#[test]
fn the_other_aware_families_miss_no_edit_that_compiles() {
    let share =
        share_that_compiles("Sample", include_str!("Sample.java"), "LINE,MODIFY_STATEMENT,INSERT_STATEMENT", 30);
    assert!(share >= 0.5, "{share}");
}
