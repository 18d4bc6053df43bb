use std::fs;

use itertools::Itertools;
use rand::{RngExt, SeedableRng};
use rand_chacha::ChaCha8Rng;
use serde_json::json;

use super::*;

pub(crate) fn random_stacks(rng: &mut ChaCha8Rng) -> Stacks {
    let mut depth = 0;
    let nodes = (0..rng.random_range(0..60)).map(|position| {
        depth = if position == 0 { 0 } else { rng.random_range(0..=depth + 1) };
        let inner = rng.random_bool(0.2).then(|| "lambda".into());
        let frame = Frame { method: format!("p.A.m{}()", rng.random_range(0..5)).into(), inner };
        let [calls, blocks, work, bytes, nanos, variance] = [(); 6].map(|()| rng.random_range(0..1000));
        Node { depth, frame, own: Cost { calls, blocks, work, bytes, nanos, variance } }
    });
    Stacks::new(nodes.collect_vec())
}

fn random_profile(rng: &mut ChaCha8Rng) -> Profile {
    let test = |id: usize| Test { module: 0, class: "p.T".into(), method: "t".into(), id: format!("t#{id}") };
    let cost = |id| {
        let initialised = BTreeSet::from(["p.A.<clinit>()".into()]);
        TestCost {
            test: test(id),
            stacks: random_stacks(rng),
            initialised,
            queries: Some(vec![Default::default()]),
            library_work: 7,
            wall_nanos: 5,
        }
    };
    let class = ClassCost {
        name: "p.T".into(),
        tests: (0..3).map(cost).collect(),
        set_aside: vec![(test(9), "fails".into())],
        set_up: random_stacks(rng),
        initialisation: random_stacks(rng),
        ..ClassCost::default()
    };
    Profile {
        inventory: Inventory { modules: vec![ModuleCode::default()], ..Inventory::default() },
        classes: vec![class],
    }
}

fn read(text: impl AsRef<[u8]>) -> crate::Result<Profile> {
    let file = tempfile::NamedTempFile::new().unwrap();
    fs::write(&file, text).unwrap();
    Profile::read(file.path())
}

#[test]
fn a_methods_total_is_that_of_the_stacks_that_hold_it() {
    let rng = &mut ChaCha8Rng::seed_from_u64(1);
    for _ in 0..100 {
        let stacks = random_stacks(rng);
        let (methods, collapsed) = (stacks.by_method(), stacks.collapsed(|cost| cost.work));
        assert_eq!(methods.values().map(|cost| cost.own.work).sum::<u64>(), stacks.total().work);
        for (method, cost) in methods {
            let holding = collapsed.lines().filter(|line| line.contains(&*method));
            let work = holding.map(|line| line.rsplit(' ').next().unwrap().parse::<u64>().unwrap());
            assert_eq!(cost.total.work, work.sum::<u64>());
        }
    }
}

#[test]
fn a_stored_profile_reads_back_however_it_was_saved() {
    let rng = &mut ChaCha8Rng::seed_from_u64(2);
    for _ in 0..10 {
        let profile = random_profile(rng);
        let text = format!("{:#}", json!({ "job": "profile", "profile": profile.stored() }));
        assert_eq!(read(&text).unwrap(), profile);
        let windows = format!("\u{feff}{}", text.replace('\n', "\r\n"));
        assert_eq!(read(&windows).unwrap(), profile);
        assert_eq!(read(windows.encode_utf16().flat_map(u16::to_le_bytes).collect_vec()).unwrap(), profile);
    }
}

#[test]
fn other_files_are_refused_with_the_cause() {
    let good = json!({ "job": "profile", "profile": random_profile(&mut ChaCha8Rng::seed_from_u64(3)).stored() });
    let with = |pointer: &str, value| {
        let mut document = good.clone();
        *document.pointer_mut(pointer).unwrap() = value;
        document.to_string()
    };
    let refusals = [
        ("Project,MethodIndex".to_owned(), "not the JSON of a profile"),
        (good.to_string()[..500].to_owned(), "not the JSON of a profile"),
        (json!({ "job": "improve" }).to_string(), "the result of the improve job"),
        (with("/profile/format", json!(3)), "stores or counts differently"),
        (with("/profile/counting", json!(0)), "stores or counts differently"),
        (with("/profile/frames", json!([])), "damaged"),
        (with("/profile/classes/0/module", json!(1)), "damaged"),
        (with("/profile/classes/0/costs", json!("AAAA")), "damaged"),
    ];
    for (text, cause) in refusals {
        let refusal = read(text).unwrap_err().to_string();
        assert!(refusal.contains(cause), "{refusal}");
    }
    let empty = tempfile::tempdir().unwrap();
    assert!(Profile::read(empty.path()).unwrap_err().to_string().contains("result.json does not exist"));
}

#[test]
fn a_class_that_cannot_be_read_costs_only_itself() {
    let source = "package p; class A { int a() { return 1; } static class B { int b() { return 2; } } }";
    let fixture = crate::testing::Fixture::new(&[("src/main/java/p/A.java", source)]);
    let file = fixture.workspace.main_classes(0).join("p/A$B.class");
    let mut bytes = fs::read(&file).unwrap();
    // The low byte of its major version.
    bytes[7] = 200;
    fs::write(&file, bytes).unwrap();
    let inventory = Profiler::new(&fixture.workspace, &Default::default()).unwrap().inventory.clone();
    assert_eq!(inventory.methods().map(|(name, ..)| &**name).collect_vec(), ["p.A.<init>()", "p.A.a()"]);
    assert!(inventory.modules[0].main.contains_key("p.A$B"));
    assert!(matches!(&inventory.unreadable[..], [it] if it.contains("p.A$B") && it.contains("version 200")));
}
