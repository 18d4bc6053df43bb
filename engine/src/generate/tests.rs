use std::time::Duration;

use rand::SeedableRng;
use rand::seq::IndexedRandom;
use rand_chacha::ChaCha8Rng;

use super::api::{Api, Ty};
use super::build::Builder;
use super::literals::Literals;
use super::sequence::{Sequence, Value};
use super::{Limits, Scenario, Style, Task, spelling};
use crate::testing::Fixture;

fn assert_fits(api: &Api, earlier: &[super::sequence::Statement], value: &Value, wanted: &Ty) {
    let given = match value {
        Value::Null => return assert!(!wanted.is_primitive()),
        Value::Variable { number } => &*api.result_of(&earlier[*number]).unwrap().name,
        Value::Group { ty, .. } => ty,
        Value::Class { .. } => "java.lang.Class",
        other => spelling::type_of(other).unwrap(),
    };
    assert!(api.fits(given, &wanted.name), "{value:?} is no {}", wanted.name);
}

#[test]
fn mutation_and_crossover_keep_every_argument_of_its_type() {
    let Fixture { workspace, folder: _kept } =
        &Fixture::new(&[("src/main/java/p/Plans.java", include_str!("Plans.java"))]);
    let mut nest = workspace.main_class_names(0);
    nest.sort();
    let style = Style::of(workspace, 0);
    let task = Task { module: 0, nest, methods: Vec::new(), scenario: Scenario::default(), style, variant: None };
    let limits = Limits { time: Duration::from_secs(1), evaluations: None, tests: 1, statements: 20, seed: 1 };
    let api = &Api::survey(workspace, 0, &task, limits).unwrap();
    let builder = &mut Builder::new(api, Literals::of(api, ""), 20, ChaCha8Rng::seed_from_u64(1));
    let mut tests: Vec<Sequence> = api.focus.iter().map(|&member| builder.fresh(member)).collect();
    for round in 0..2000 {
        let [one, other] = [(); 2].map(|()| tests.choose(&mut builder.rng).unwrap());
        let mut child = if round % 2 == 0 { builder.mutate(one.clone()) } else { builder.cross(one, other) };
        for (at, statement) in child.iter().enumerate() {
            let parameters = &api.members[statement.member].parameters;
            assert_eq!(statement.arguments.len(), parameters.len());
            statement.arguments.iter().zip(parameters).for_each(|(it, ty)| assert_fits(api, &child[..at], it, ty));
        }
        child.truncate(20);
        tests.push(child);
    }
}
