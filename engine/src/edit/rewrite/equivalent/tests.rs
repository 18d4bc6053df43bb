use std::collections::BTreeSet;
use std::sync::Arc;

use itertools::Itertools;
use rand::SeedableRng;
use rand::seq::SliceRandom;
use rand_chacha::ChaCha8Rng;
use strum::VariantArray;

use super::*;
use crate::edit::rewrite::examples::{COMPARE, assert_same_behaviour};
use crate::edit::{FileChange, Splice};
use crate::evaluate;
use crate::testing::Fixture;

const PATH: &str = "src/main/java/Shapes.java";
const SHAPES: &str = include_str!("Shapes.java");
/// Copies that take steps of all forms together.
const MIXED: usize = 4;

fn steps_in(fixture: &Fixture, text: &str, wanted: &[Transformation]) -> Vec<Step> {
    let file = SourceFile::decode(PATH.into(), text.as_bytes(), None).unwrap();
    steps(&file, &evaluate::facts(&fixture.workspace, 0, &file).unwrap(), wanted, &[], || false)
}

/// Takes many steps in one pass, from the end of the text back, wherever they do not meet.
fn take_all(text: &str, steps: &[Step]) -> (String, BTreeSet<&'static str>) {
    let (mut splices, mut forms) = (Vec::<Splice>::new(), BTreeSet::new());
    let line = |offset: usize| text[..offset].matches('\n').count();
    for step in steps {
        let new = step.apply(text).0;
        let head = text.bytes().zip(new.bytes()).take_while(|(old, new)| old == new).count().min(step.at.start);
        let tail = text[step.at.end..].bytes().rev().zip(new.bytes().rev()).take_while(|(old, new)| old == new).count();
        let range = head..text.len() - tail;
        let is_apart =
            |other: &Splice| line(other.range.end) < line(range.start) || line(range.end) < line(other.range.start);
        let takes_a_name = matches!(step.form, "local" | "unused-local" | "if-false" | "each-to-for")
            || step.transformation.is_wrapper()
            || step.transformation == Transformation::AddAnnotation;
        if splices.iter().all(is_apart) {
            let own = |name: &str| format!("{name}At{}", range.start);
            let mut written = new[head..new.len() - tail].to_owned();
            for name in ["extracted", "unused", "Wrapper"].into_iter().filter(|_| takes_a_name) {
                written = written.replace(name, &own(name));
            }
            splices.push(Splice { range, text: written });
            forms.insert(step.form);
        }
    }
    splices.sort_by_key(|splice| splice.range.start);
    (Splice::apply(text, 0..text.len(), &splices), forms)
}

/// Each form has a copy of the class, so that one compile and one JVM check them all.
#[test]
fn random_steps_keep_the_meaning_of_awkward_shapes() {
    let name = |number: usize| format!("Shapes{number}");
    let forms = Transformation::VARIANTS.iter().flat_map(|it| it.forms()).map(|form| form.name).collect_vec();
    let (imports, class) = SHAPES.split_at(SHAPES.find("/**").unwrap());
    let copy = |number: usize| {
        (format!("src/main/java/{}.java", name(number)), format!("{imports}{}", class.replace("Shapes", &name(number))))
    };
    let copies = (0..forms.len() + MIXED).map(copy).collect_vec();
    let files = copies.iter().map(|(path, text)| (&**path, &**text)).chain([COMPARE]).collect_vec();
    let fixture = Fixture::with(&files, &[], |_| ());

    let (mut random, mut changes, mut taken) = (ChaCha8Rng::seed_from_u64(11), Vec::new(), BTreeSet::new());
    let all = steps_in(&fixture, SHAPES, Transformation::VARIANTS);
    for (number, (path, original)) in copies.iter().enumerate() {
        let mut steps =
            all.iter().filter(|step| forms.get(number).is_none_or(|&it| it == step.form)).cloned().collect_vec();
        steps.shuffle(&mut random);
        let (text, used) = take_all(SHAPES, &steps[..steps.len().min(60)]);
        taken.extend(used);
        let text = text.replace("Shapes", &name(number)).replace("MeaninglessMark", &format!("Mark{number}x"));
        let text = text.replace("Iterator", "java.util.Iterator").replace("java.util.java.util.", "java.util.");
        let file: Arc<SourceFile> = fixture.workspace.source(0, path).unwrap();
        changes.push(FileChange { file, splices: vec![Splice { range: 0..original.len(), text }] });
    }
    assert_eq!(taken, forms.iter().copied().collect());
    assert_same_behaviour(&fixture, changes, &(0..copies.len()).map(name).collect_vec());
}

#[test]
fn the_trace_follows_moved_code() {
    let text = "class Shapes {\n    int f(int n) {\n        for (int i = 0; i < n; i++) {\n            n--;\n        }\n        return n;\n    }\n}\n";
    let fixture = Fixture::with(&[(PATH, text)], &[], |_| ());
    let step = steps_in(&fixture, text, &[Transformation::Loop]).remove(0);
    let (new, trace) = step.apply(text);
    assert!(
        new.contains("int i = 0;\n        while (i < n) {\n            n--;\n            i++;\n        }\n"),
        "{new}"
    );
    for code in ["i++", "n--", "return"] {
        assert_eq!(trace.forward(text.find(code).unwrap()), new.find(code));
    }
    assert_eq!(trace.forward(text.find("for").unwrap()), None);
    let written = new.find("while").unwrap();
    assert!(trace.wrote(&(written..written + 1)) && trace.backward(written).is_none());
}

#[test]
fn the_search_for_steps_ends_when_it_is_late() {
    let text = "class Shapes { int f(int x) { if (x == 1) { x = 2; } else if (x == 3) { x = 4; } return x; } }";
    let fixture = Fixture::new(&[(PATH, text)]);
    let file = fixture.workspace.source(0, PATH).unwrap();
    let facts = evaluate::facts(&fixture.workspace, 0, &file).unwrap();
    let count = |is_late| steps(&file, &facts, &[Transformation::DeadCode], &[], || is_late).len();
    assert_eq!((count(false), count(true)), (8, 2));
}
