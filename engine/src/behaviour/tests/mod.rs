//! Against a real JVM. Each edit replaces a piece of `Shop.java`.

mod mocks;
mod traps;

use std::slice;

use super::*;
use crate::edit::{Splice, Variant};
use crate::evaluate::{Target, Test};
use crate::measure::{Recording, record_all};
use crate::testing::{Fixture, JUNIT_4};

/// Pieces of the source, each with what takes its place.
type Edits<'a> = &'a [(&'a str, &'a str)];

struct Bench<'a> {
    fixture: &'a Fixture,
    recordings: &'a [Recording],
    checker: Checker<'a>,
    seed: u64,
    merges_copies: bool,
}

impl<'a> Bench<'a> {
    fn prepare(&self, edits: Edits, proved: bool) -> Change {
        let file = &self.recordings[0].target.file;
        let splice = |(old, new): &(&str, &str)| {
            assert_eq!(file.text().matches(old).count(), 1, "{old}");
            let start = file.text().find(old).unwrap();
            Splice { range: start..start + old.len(), text: (*new).to_owned() }
        };
        let variant = Variant::of(file, edits.iter().map(splice).collect());
        let classes = self.fixture.workspace.compile(&variant).unwrap().unwrap();
        Change::new(
            &variant,
            &self.fixture.workspace.originals(&variant).unwrap(),
            &classes,
            if proved { Proof::Rewrites } else { Proof::None },
            self.merges_copies,
        )
    }

    fn check(&mut self, method: &str, edits: Edits, proved: bool) -> Behaviour {
        let recording = self.recordings.iter().find(|recording| recording.target.method.name == method).unwrap();
        let found = self.checker.check(&self.prepare(edits, proved), recording, self.seed).unwrap().behaviour;
        println!("{method}: {found}");
        found
    }

    fn forbidden_if(&mut self, edits: Edits, proved: bool) -> Option<String> {
        self.checker.forbidden(0, &self.prepare(edits, proved)).unwrap()
    }

    #[track_caller]
    fn differs(&mut self, method: &str, edits: Edits) -> Difference {
        match self.check(method, edits, false) {
            Behaviour::Differs(difference) => difference,
            other => panic!("{method} is {other}"),
        }
    }

    #[track_caller]
    fn unchecked(&mut self, method: &str, edits: Edits, reason: &str) {
        let found = self.check(method, edits, false);
        assert!(matches!(&found, Behaviour::Unchecked { why } if why.contains(reason)), "{method} is {found}");
    }

    #[track_caller]
    fn same(&mut self, method: &str, edits: Edits) {
        let found = self.check(method, edits, false);
        assert!(matches!(found, Behaviour::Same { inputs: 100.., known: Known::Observed }), "{method} is {found}");
    }
}

fn on_bench(name: &str, source: &str, test_source: &str, checks: impl FnOnce(&mut Bench)) {
    on_bench_with(JUNIT_4, name, source, test_source, checks);
}

/// The class is compiled and recorded once, and one warm JVM serves every check.
fn on_bench_with(libraries: &[&str], name: &str, source: &str, test_source: &str, checks: impl FnOnce(&mut Bench)) {
    let paths = [format!("src/main/java/p/{name}.java"), format!("src/test/java/p/{name}Test.java")];
    let verify = ["-XX:+UnlockDiagnosticVMOptions", "-XX:+BytecodeVerificationRemote"].map(String::from);
    let files = [(&*paths[0], source), (&*paths[1], test_source)];
    let fixture = Fixture::with(&files, libraries, |module| module.test_run.jvm_arguments.extend(verify));
    let file = fixture.workspace.source(0, &paths[0]).unwrap();
    let targets: Vec<Target> = fixture.workspace.targets_in(0, &file, |_| true).unwrap();
    let class = format!("p.{name}Test");
    let test = Test { module: 0, id: format!("{class}.all#1"), class, method: "all".into() };
    let subjects: Vec<_> = targets.iter().map(|target| (target, slice::from_ref(&test))).collect();
    let recordings = record_all(&fixture.workspace, &subjects).unwrap();
    let checker = Checker::new(&fixture.workspace, 0);
    checks(&mut Bench { fixture: &fixture, recordings: &recordings, checker, seed: 1, merges_copies: false });
}

#[test]
fn judges_edits() {
    on_bench("Shop", include_str!("Shop.java"), include_str!("ShopTest.java"), |bench| {
        dropped_work_is_shown_with_a_small_input(bench);
        rare_cases_are_found(bench);
        what_was_never_seen_to_happen_is_unchecked(bench);
        unobservable_effects_are_never_dropped(bench);
        shared_state_is_never_added(bench);
        redundant_work_is_the_same(bench);
        chance_gives_no_verdict(bench);
        hangs_count_against_the_variant_alone(bench);
        proofs_stand_unless_a_run_refutes_them(bench);
        moved_thresholds_are_found_with_any_seed(bench);
    });
}

fn dropped_work_is_shown_with_a_small_input(bench: &mut Bench) {
    let check = r#"if (total < 0) throw new IllegalArgumentException("negative total");"#;
    let found = bench.differs("share", &[(check, "")]);
    assert!(found.input.starts_with("Shop.share(-1, ") && !found.made_up, "{found}");
    assert_eq!(found.original, r#"throws IllegalArgumentException(message = "negative total")"#);

    let found = bench.differs("share", &[("negative total", "bad total")]);
    assert!(found.variant.contains("bad total"), "{found}");

    let found = bench.differs("<init>", &[("discount > 100", "false")]);
    assert!(found.input.starts_with("new Shop(1"), "{found}");

    let found = bench.differs("items", &[("new ArrayList<>(items)", "items")]);
    assert!(found.variant.contains("the very object that is part 1 of the receiver"), "{found}");

    let found = bench.differs("median", &[("values.clone()", "values")]);
    assert!(found.original.starts_with("leaves argument 1 as") && found.input.len() < 40, "{found}");

    let found = bench.differs("median", &[("Arrays.sort(copy);", "")]);
    assert!(found.input.matches(',').count() <= 2 && found.input.len() < 40, "{found}");

    let found = bench.differs("isYes", &[("answer = answer.toLowerCase(Locale.ROOT);", "")]);
    assert_eq!(found.input.to_lowercase(), r#"shop.isyes("yes")"#);
    assert_eq!((&*found.original, &*found.variant), ("returns true", "returns false"));

    let found = bench.differs("setDiscount", &[("prices.clear();", "")]);
    assert!(found.input.contains("it.price(") && found.original.contains("prices = HashMap[]"), "{found}");

    let found = bench.differs("reload", &[("RATES.clear();", "")]);
    assert_eq!(found.input, r#"Shop.rate(""); Shop.reload()"#);

    let found = bench.differs("printed", &[(r#"System.out.println("paid");"#, "")]);
    assert!(found.original.starts_with(r#"prints "paid"#), "{found}");

    let found = bench.differs("halve", &[("return even / 2;", "return even >> 1;")]);
    assert!(found.made_up && found.input == "Shop.halve(-1)", "{found}");
}

fn rare_cases_are_found(bench: &mut Bench) {
    let found = bench.differs("sound", &[(r#"word = word.replaceAll("^tr[ou]{2}gh\\d", "trof");"#, "")]);
    assert!(found.input.len() == r#"Shop.sound("trough1")"#.len() && found.original.contains("trof"), "{found}");

    let found = bench.differs("cap", &[("if (amount * 3 + 7 == 370370374) return -1;", "if (amount == 0) return 0;")]);
    assert_eq!(found.original, "returns -1L");

    let found = bench.differs("cap", &[("if (amount > 1000000) return 1000000;", "")]);
    assert_eq!(found.original, "returns 1000000L");

    let found = bench.differs("shout", &[("toUpperCase(Locale.ROOT)", "toUpperCase()")]);
    assert!(found.input.starts_with("Locale.setDefault("), "{found}");
}

fn what_was_never_seen_to_happen_is_unchecked(bench: &mut Bench) {
    let replacement = r#"word = word.replaceAll("(?<=zq{3}x)(?=(.)\\1{7}k)", "-");"#;
    assert!(!bench.check("mend", &[(replacement, "")], false).is_same());
    let never = r#"word = word.replaceAll("(?<=a)(?<=b)c", "+");"#;
    bench.unchecked("mend", &[(never, "")], "no input made String.replaceAll change anything");

    let magic = "if (code.hashCode() * 31L + code.length() == 56412398712L) return 0;";
    bench.unchecked("coupon", &[(magic, "")], "no input took both ways of the branch");
    bench.unchecked("clean", &[("name = tidy(name);", "")], "(Shop.tidy)");
    bench.unchecked("name", &[(r#"replaceAll("-""#, r#"replace("-""#)], "could be recorded");
}

fn unobservable_effects_are_never_dropped(bench: &mut Bench) {
    let cases: [(&str, Edits, &str); 8] = [
        ("logged", &[(r#"LOG.fine("amount " + amount);"#, "")], "drops a call of Logger.fine"),
        ("sell", &[("synchronized (items) { sold++; }", "sold++;")], "drops a lock"),
        ("sell", &[("synchronized (items) { sold++; }", "synchronized (items) { } sold++;")], "both sides of a lock"),
        ("refund", &[("public synchronized int", "public int")], "the lock of Shop.refund"),
        ("first", &[("reader.close();", "")], "drops a call of StringReader.close"),
        ("secret", &[("Arrays.fill(letters, ' ');", "")], "drops the wiping"),
        ("visit", &[("int seen = visits;", "")], "volatile field visits"),
        ("notifyAll", &[("new ArrayList<>(listeners)", "listeners")], "drops a copy"),
    ];
    for (method, edits, reason) in cases {
        let found = bench.forbidden_if(edits, false);
        assert!(found.as_ref().is_some_and(|found| found.contains(reason)), "{method}: {found:?}");
    }
    bench.unchecked(cases[0].0, cases[0].1, cases[0].2);
    bench.unchecked("audit", &[("if (amount < 0) return 0;", "if (amount < 9) return 0;")], "Logger.info");
    bench.unchecked("logged", &[(r#""amount " + amount"#, r#""amount""#)], "Logger.fine");
}

fn shared_state_is_never_added(bench: &mut Bench) {
    let buffer = ("private static int tickets;", "private static int tickets; private static final int[] SUM = {0};");
    let reuse = ("return total;", "SUM[0] = total; return SUM[0];");
    bench.unchecked("total", &[buffer, reuse], "shared mutable state: the field SUM");

    let initial = ("private int sold;", "private int sold = 1;");
    let reason = bench.forbidden_if(&[initial], false).unwrap();
    assert!(reason.contains("new Shop"), "{reason}");
}

fn redundant_work_is_the_same(bench: &mut Bench) {
    let dead = [("for (int amount : amounts) unused += amount * amount;", "")];
    assert_eq!(bench.forbidden_if(&dead, false), None);
    bench.same("total", &dead);
    bench.same("sorted", &[("Collections.sort(copy); // again", "")]);
    let hoisted = ("double sum = 0;", "double sum = 0; double root = Math.sqrt(factor);");
    bench.same("scale", &[hoisted, ("value * Math.sqrt(factor)", "value * root")]);
    let counted = "return count(text); } private static int count(String text) {
        int spaces = 0;
        for (int i = 0; i < text.length(); i++) if (text.charAt(i) == ' ') spaces++;
        return spaces;";
    bench.same("spaces", &[(r#"return text.length() - text.replace(" ", "").length();"#, counted)]);
    bench.same("ticket", &[("int wasted = step * step;", "")]);
}

fn chance_gives_no_verdict(bench: &mut Bench) {
    bench.unchecked("lucky", &[("int spare = bound * bound;", "")], "varies from run to run");
    let by_identity_hash = bench.check("sizes", &[("int idle = count * count;", "")], false);
    assert!(!matches!(by_identity_hash, Behaviour::Differs(_)));
}

fn hangs_count_against_the_variant_alone(bench: &mut Bench) {
    let found = bench.differs("digits", &[("number /= 10;", "number = Math.floorDiv(number, 10);")]);
    assert_eq!((&*found.input, &*found.variant), ("Shop.digits(-1)", "does not end"));
    bench.same("padded", &[("int square = width * width;", "")]);
    bench.same("bits", &[("int twice = exponent * 2;", "")]);
}

fn proofs_stand_unless_a_run_refutes_them(bench: &mut Bench) {
    let constant = r#"private static int tickets;
        private static final java.util.regex.Pattern CODE = java.util.regex.Pattern.compile("[A-Z]{2}-\\d+");"#;
    let constant = ("private static int tickets;", constant);
    let old = r#"text.matches("[A-Z]{2}-\\d+")"#;
    let found = bench.check("isCode", &[constant, (old, "CODE.matcher(text).matches()")], true);
    assert!(matches!(found, Behaviour::Same { inputs: 100.., known: Known::Proved }), "{found}");
    bench.same("isCode", &[constant, (old, "CODE.matcher(text).matches()")]);
    let found = bench.check("isCode", &[constant, (old, "CODE.matcher(text).find()")], true);
    assert!(matches!(found, Behaviour::Differs(_)), "{found}");

    let found = bench.check("name", &[(r#"replaceAll("-""#, r#"replace("-""#)], true);
    assert!(matches!(&found, Behaviour::Unchecked { why } if why.contains("could be recorded")), "{found}");
}

fn moved_thresholds_are_found_with_any_seed(bench: &mut Bench) {
    for seed in 2..6 {
        bench.checker.rest();
        bench.seed = seed;
        let moved = 5000 + seed % 2 * 2 - 1;
        let found = bench.differs("cap", &[("amount >= 5000", &format!("amount >= {moved}"))]);
        assert_eq!(found.input, format!("Shop.cap({}L)", moved.min(5000)));
    }
}
