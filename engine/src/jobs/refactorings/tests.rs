use std::fs;

use rand::SeedableRng;
use rand_chacha::ChaCha8Rng;

use super::examiner::{Effect, Outcome};
use super::program::{Base, Case, Program};
use super::results::Use;
use super::seeds;
use crate::edit::rewrite::refactoring::Characteristic;
use crate::options::Job;
use crate::testing::{Fixture, Ran, Trial, scripted_model};

const SEED: &str = "\u{feff}package p;\r
public class Price {\r
    static int unused() { return 9; }\r
    public static int of(int count) {\r
        // Each costs three.\r
        return count * 3;\r
    }\r
}\r\n";
/// Each of its refactorings is one edit by `sed`, wherever the selection is.
const ENGINE: &str = r#"
while read -r name file rest; do
    edit() { mkdir -p "$GIN_RESULTS/p"; sed "$1" "$GIN_SOURCES/$file" > "$GIN_RESULTS/$file"; echo done; }
    case $name in
        list) echo 'some noise'; echo 'done right wrong broken throwing ending rename' ;;
        right) edit 's/count \* 3/3 * count/' ;;
        wrong) edit 's/count \* 3/count == 7 ? 0 : count * 3/' ;;
        broken) edit 's/count \* 3/amount * 3/' ;;
        rename) edit '/Each costs/d' ;;
        throwing) printf 'crashed\tjava.lang.IllegalStateException: <b>\tp.Engine.run(Engine.java:1)\n' ;;
        ending) exit 1 ;;
    esac
done"#;

fn run(files: &[(&str, &str)], options: &str) -> (Trial, crate::Result<Ran>) {
    let mut trial = Trial::new(files);
    trial.project.modules[0].main.roots.retain(|root| root.exists());
    fs::write(trial.project.root.join("engine"), format!("#!/bin/sh{ENGINE}")).unwrap();
    let executable = std::os::unix::fs::PermissionsExt::from_mode(0o755);
    fs::set_permissions(trial.project.root.join("engine"), executable).unwrap();
    let ran = trial.run(Job::Refactorings, &format!("workers=1 {options}"));
    (trial, ran)
}

#[test]
fn each_symptom_is_found_once_and_cut_down() {
    let (_trial, ran) = run(&[("seeds/Bug1.java", SEED)], "seeds=seeds engineCommand=./engine evaluations=11");
    let ran = ran.unwrap();
    let expected =
        ["wrong differs", "broken does-not-compile", "throwing crash", "ending crash", "rename disagreement"];
    assert_eq!(ran.columns("findings.csv", "Refactoring Symptom"), expected, "{}", ran.log);
    assert!(ran.read("findings/01/report.md").contains("on Price.of(7), the original returns 21"));
    let before = ran.read("findings/01/before/p/Price.java");
    assert!(before.contains("count * 3") && !before.contains("unused") && !before.contains("Each costs"), "{before}");
    assert!(ran.read("findings/01/after/p/Price.java").contains("count == 7"));
    assert!(!ran.read("report.html").contains("<b>"));
}

#[test]
fn a_model_varies_seeds_and_an_unknown_name_is_refused() {
    let url = scripted_model(|_, _| format!("```java\n{}```", SEED[3..].replace("count * 3;", "count * 3 + 1;")));
    let plain = SEED.replace("count * 3", "count");
    let options = format!("seeds=seeds engineCommand=./engine evaluations=1 modelUrl={url} refactorings=");
    let (trial, ran) = run(&[("seeds/Price.java", &plain)], &format!("{options}broken"));
    assert_eq!(ran.unwrap().columns("findings.csv", "Refactoring Symptom"), ["broken does-not-compile"]);
    let error = trial.run(Job::Refactorings, &format!("{options}brokn")).err().unwrap();
    assert!(error.to_string().contains("Did you mean `broken`?"), "{error}");
}

#[test]
fn eclipse_moves_an_assignment_out_of_its_guard() {
    let seed = "class Guard { public static void main(String[] words) { int seen = 0;
        boolean has = words == null && (/*[*/seen = 1/*]*/) > 0; System.out.println(seen); } }";
    let lines = "class Lines { public static void main(String[] words) { System.out.println(/*[*/new Error()/*]*/.getStackTrace()[0]); } }";
    let (_trial, ran) =
        run(&[("seeds/Guard.java", seed), ("seeds/Lines.java", lines)], "seeds=seeds engines=eclipse evaluations=4");
    let ran = ran.unwrap();
    assert_eq!(ran.columns("findings.csv", "Refactoring Symptom Rechecked"), ["extract-variable differs true"]);
    assert!(ran.read("findings/01/before/Guard.java").contains("/*[*/seen = 1/*]*/"));
}

#[test]
fn recipes_get_their_verdicts_on_a_project() {
    let disk = "package p; public class Disk { private int least = 1; public static Disk open() { return new Disk(); }
        public int read(int n) throws java.io.IOException { if (n == 0) return least; return n; } }";
    let factory = "package p; class Factory { static Disk open() { return Disk.open(); } }";
    let client = "package p; public class Client { public static int of(int n) {
        try { return Factory.open().read(n); } catch (java.io.IOException e) { return 0; } } }";
    let files = [
        ("src/main/java/p/Disk.java", disk),
        ("src/main/java/p/Factory.java", factory),
        ("src/main/java/p/Client.java", client),
    ];
    let (_trial, ran) = run(&files, "recipes=NeedBraces,UnnecessaryThrows,FinalizePrivateFields,NoFinalizer");
    let ran = ran.unwrap();
    let rows =
        ran.columns("recipes.csv", "Recipe Verdict Places").join(", ").replace("org.openrewrite.staticanalysis.", "");
    assert_eq!(
        rows,
        "UnnecessaryThrows breaks 1, NeedBraces safe 1, FinalizePrivateFields unchecked 1, NoFinalizer unused 0"
    );
    assert!(ran.read("findings/01/report.md").contains("(in src/main/java/p/Client.java)"));
    assert!(ran.read("findings/01/before/p/Client.java").contains("Factory"));
}

#[test]
fn a_change_of_several_files_that_was_not_judged_is_not_safe() {
    let program = Program::new("A.java".into(), "A.java".into(), "class A { }".into());
    let after = ["A.java", "B.java"].map(|file| (file.to_owned(), "final class A { }".into())).into();
    let (case, mut used) = (Case { program, selection: Default::default() }, Use::default());
    used.note(&case, &Outcome { engine: 0, after, effect: Effect::Unjudged }).unwrap();
    assert_eq!((used.verdict(), used.safe_places), ("unchecked", 0));
}

#[test]
fn every_characteristic_can_be_given_to_one_of_our_seeds() {
    let fixture = Fixture::new(&[]);
    let (base, random) = (Base::of(&fixture.workspace, 0).unwrap(), &mut ChaCha8Rng::seed_from_u64(1));
    let seeds = seeds::own().unwrap();
    let described: Vec<_> = seeds.iter().map(|seed| (seed, base.describe(seed).unwrap())).collect();
    assert!(seeds.iter().all(|seed| base.compile(&seed.texts).unwrap().is_ok()));
    for (number, way) in Characteristic::ways().enumerate() {
        let mut texts = described
            .iter()
            .cycle()
            .take(3 * seeds.len())
            .filter_map(|(seed, (file, facts))| Some(seed.with_text(&way.give(file, facts, |_| true, random)?)));
        assert!(texts.any(|it| base.compile(&it.texts).unwrap().is_ok()), "{} {number}", way.characteristic);
    }
}
