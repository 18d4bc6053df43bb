use std::fs;
use std::process::Command;

use crate::Cancel;
use crate::evaluate::Workspace;
use crate::options::Job;
use crate::testing::{Ran, TestHost, Trial, write_project};

const PRICE: &str = "src/main/java/p/Price.java";
const RATE: &str = "src/main/java/p/Rate.java";
const TEST: &str = "src/test/java/p/PriceTest.java";
const POM: &str = "<project><name>Shop</name><version>1</version></project>\n";

/// A committed project. Nothing tells git to ignore its build directory.
struct Shop(Trial);

impl Shop {
    fn new() -> Shop {
        let shop = Shop(Trial::new(&[
            (PRICE, "package p;\npublic class Price {\n    public static int of(int n) { return n * Rate.EACH; }\n}\n"),
            (RATE, "package p;\nclass Rate {\n    static final int EACH = 2;\n    static int old() { return 1; }\n}\n"),
            (TEST, &test("PriceTest", "Price.of(3) == 6")),
            ("README.md", "A shop.\n"),
            ("pom.xml", POM),
        ]));
        shop.git("init --quiet");
        shop.commit();
        shop
    }

    fn git(&self, line: &str) -> Vec<u8> {
        let line = format!("-c user.name=test -c user.email=test@example.org {line}");
        let output = Command::new("git").args(line.split(' ')).current_dir(&self.0.project.root).output().unwrap();
        assert!(output.status.success(), "{output:?}");
        output.stdout
    }

    fn commit(&self) {
        self.git("add -- . :!target");
        self.git("commit --quiet -m more");
    }

    fn write(&self, path: &str, text: &str) {
        write_project(&self.0.project.root, &[(path, text)], &[]);
    }

    fn edit(&self, path: &str, old: &str, new: &str) {
        let text = fs::read_to_string(self.0.project.root.join(path)).unwrap();
        assert!(text.contains(old), "{text}");
        self.write(path, &text.replace(old, new));
    }

    /// Also checks that the user's files and index stay as they were.
    #[track_caller]
    fn says(&self, options: &str, verdict: &str, note: &str) -> Ran {
        let state = || [self.git("diff-index -p HEAD"), fs::read(self.0.project.root.join(".git/index")).unwrap()];
        let before = state();
        let ran = self.0.run(Job::Analyse, &format!("workers=1 {options}")).unwrap();
        let result = ran.result();
        assert!(result["verdict"] == verdict && result["note"].as_str().unwrap().contains(note), "{result:#}");
        assert!(state() == before);
        ran
    }
}

fn test(class: &str, claim: &str) -> String {
    format!("package p;\npublic class {class} {{\n    @org.junit.Test public void holds() {{ assert {claim}; }}\n}}\n")
}

#[test]
fn uncommitted_changes_are_judged_against_head_and_commits_against_a_base() {
    let shop = Shop::new();
    shop.says("", "same-bytecode", "no file's content changes");
    shop.edit(PRICE, "n * Rate", "n + Rate");
    shop.says("", "fails-tests", "p.PriceTest.holds");
    shop.commit();
    shop.says("", "same-bytecode", "no file's content changes");
    shop.says("base=HEAD~1", "fails-tests", "p.PriceTest.holds");
}

#[test]
fn a_test_of_the_base_still_counts_when_the_change_edits_it() {
    let shop = Shop::new();
    // The constant is copied into a class whose source stays as it was.
    shop.edit(RATE, "EACH = 2", "EACH = 3");
    shop.edit(TEST, "== 6", "== 9");
    let result = shop.says("", "fails-tests", "the base's p.PriceTest.holds").result();
    assert_eq!(result["methods"][0]["method"], "p.Price.of(int)");
}

#[test]
fn new_tests_run_and_old_ones_that_no_longer_compile_are_named() {
    let shop = Shop::new();
    shop.write("src/test/java/p/RateTest.java", &test("RateTest", "Rate.old() == 1"));
    shop.commit();
    shop.edit(RATE, "static int old() { return 1; }", "");
    shop.write("src/main/java/p/Fresh.java", "package p;\nclass Fresh { static int one() { return 1; } }\n");
    shop.edit("src/test/java/p/RateTest.java", "Rate.old()", "Fresh.one()");
    let tested = &shop.0.run(Job::Analyse, "workers=1").unwrap().result()["tested"];
    assert!(tested["passed"] == 2 && tested["notCompiling"][0] == "p.RateTest", "{tested}");

    shop.write("src/test/java/p/FreshTest.java", &test("FreshTest", "Fresh.one() == 2"));
    shop.says("", "fails-tests", "p.FreshTest.holds");
}

#[test]
fn a_change_without_code_says_so() {
    let shop = Shop::new();
    shop.edit("README.md", "shop", "store");
    shop.write("src/changes/changes.xml", "<document/>");
    shop.write("docs/logo.png", "\0\x01");
    assert!(shop.says("", "same-bytecode", "it changes no code, only documents").result()["tested"].is_null());
    shop.write("src/test/java/p/MoreTest.java", &test("MoreTest", "Price.of(0) == 0"));
    assert_eq!(shop.says("", "same-bytecode", "only documents and tests").result()["tested"]["passed"], 1);
}

#[test]
fn resources_and_settings_are_not_passed_unseen() {
    let shop = Shop::new();
    shop.edit("pom.xml", "Shop", "Store");
    shop.says("", "same-bytecode", "only settings that the code does not depend on");
    shop.edit("pom.xml", "</project>", "<properties><release>21</release></properties></project>");
    shop.says("", "unchecked", "it changes pom.xml, which can alter libraries");
    shop.commit();
    shop.write("src/main/resources/rates.txt", "2");
    shop.says("", "unchecked", "it changes src/main/resources/rates.txt, which the code may read");
}

#[test]
fn the_bases_errors_are_not_the_changes() {
    let shop = Shop::new();
    shop.edit(PRICE, "return", "retrun");
    shop.commit();
    shop.edit(PRICE, "retrun", "return");
    let error = shop.0.run(Job::Analyse, "").err().unwrap().to_string();
    assert!(error.contains("the code before the change does not compile"), "{error}");
}

#[test]
fn a_patch_is_judged_alike_whether_it_is_applied_or_not() {
    let shop = Shop::new();
    shop.git(&format!("mv {RATE} src/main/java/p/Cost.java"));
    shop.edit("src/main/java/p/Cost.java", "class Rate", "class Cost");
    shop.edit(PRICE, "Rate.", "Cost.");
    shop.write("src/test/java/p/CostTest.java", &test("CostTest", "Cost.EACH == 3"));
    shop.git("add src");
    shop.write("change.diff", str::from_utf8(&shop.git("diff HEAD")).unwrap());
    assert!(shop.says("patch=change.diff", "fails-tests", "p.CostTest.holds").log.contains("has the patch already"));
    shop.git("reset --hard");
    let summary = shop.says("patch=change.diff", "fails-tests", "p.CostTest.holds").read("summary.md");
    assert!(summary.starts_with("## Analyse: a test fails\n"), "{summary}");

    shop.write("change.diff", "Binary files a/src/test/resources/x.gz and b/src/test/resources/x.gz differ\n");
    shop.says("patch=change.diff", "unchecked", "x.gz, which gin cannot take from a diff");
}

#[test]
fn a_test_that_is_newer_than_the_given_classes_still_runs() {
    let mut shop = Shop::new();
    let scratch = tempfile::tempdir().unwrap();
    let built = Workspace::open(&shop.0.project, scratch.path(), &TestHost::default(), &Cancel::default()).unwrap();
    let module = &mut shop.0.project.modules[0];
    (module.main.classes, module.test.classes) = (Some(built.main_classes(0)), Some(built.test_classes(0)));
    shop.edit(TEST, "== 6", "== 7");
    shop.says("", "fails-tests", "p.PriceTest.holds");
}

#[test]
fn a_test_that_comes_with_the_change_leads_the_comparison_into_its_code() {
    let shop = Shop::new();
    let rare = "private int calls; public static int of(int n) { return n * Rate.EACH; }
        public static int coded(String code) { return code.hashCode() == -84302217 ? KNOWN : 0; }";
    let price = |known: &str| format!("package p;\npublic class Price {{ {} }}\n", rare.replace("KNOWN", known));
    shop.write(PRICE, &price("1"));
    shop.commit();
    shop.write(PRICE, &price("2").replace("private int calls;", ""));
    shop.write("src/test/java/p/CodeTest.java", &test("CodeTest", "Price.coded(\"CODEWORD\") > 0"));
    shop.says("", "differs", "CODEWORD");
}
