use std::fs;

use crate::Error;
use crate::jobs::Job;
use crate::testing::{Ran, Trial, jar};

const PATH: &str = "src/main/java/p/Shop.java";
const SHOP: &str = r#"package p;

public class Shop {
    private int sold;

    public boolean isFree(String name) {
        int before = sold;
        sold = before + 1;
        return name == "air";
    }

    public int unrelated(int n) {
        return n * 2;
    }
}
"#;
const TEST: &str = r#"package p;
    public class ShopTest {
        @org.junit.Test public void airIsFree() { org.junit.Assert.assertTrue(new Shop().isFree("air")); }
    }"#;

fn findings(ran: &Ran) -> Vec<String> {
    ran.columns("findings.csv", "Kind Rule Transformation")
}

#[test]
fn without_an_analyzer_it_writes_tested_variants() {
    let trial = Trial::new(&[(PATH, SHOP), ("src/test/java/p/ShopTest.java", TEST)]);
    let ran = trial.run(Job::Equivalents, "methods=p.Shop.isFree evaluations=12 workers=1").unwrap();
    assert_eq!(ran.columns("equivalents.csv", "Method Tests"), ["p.Shop.isFree(String) passed"; 12]);
    assert_eq!(ran.columns("equivalents.csv", "Depth").concat(), "111111222222");
    assert!(ran.columns("equivalents.csv", "File").iter().all(|file| ran.read(file) != SHOP));
    assert_eq!(fs::read_to_string(trial.project.root.join(PATH)).unwrap(), SHOP);
}

/// Warns of `name ==` by its text, and dies of `while (false)`.
#[cfg(unix)]
const SCRIPT: &str = r#"if grep -rq 'while (false)' .; then echo 'java.lang.IllegalStateException: odd loop' >&2; exit 3; fi
printf 'A line of chatter\n{"runs":[{"results":['
grep -rn 'name ==' . | sed 's/^\([^:]*\):\([0-9]*\):.*/{"ruleId":"identity","message":{"text":"<b>"},"locations":[{"physicalLocation":{"artifactLocation":{"uri":"\1"},"region":{"startLine":\2}}}]}/' | paste -sd, -
printf ']}]}'
exit 1
"#;

#[cfg(unix)]
#[test]
fn a_commands_lapses_and_crashes_are_findings_with_small_pairs() {
    use std::os::unix::fs::PermissionsExt;
    let trial = Trial::with(&[(PATH, SHOP), ("lint", SCRIPT)], &[]);
    fs::set_permissions(trial.project.root.join("lint"), fs::Permissions::from_mode(0o755)).unwrap();
    let options = "analyzer=$GIN_ROOT/lint transformations=parentheses,wrap,dead-code depth=1 workers=1";
    let ran = trial.run(Job::Equivalents, options).unwrap();

    // Dead code and blocks move the warning to another line, which is no finding.
    assert_eq!(findings(&ran), ["crash IllegalStateException wrap", "lost identity parentheses"]);
    let [before, after] = ["Before", "After"].map(|side| ran.read(&ran.columns("findings.csv", side)[1]));
    assert!(!before.contains("sold") && !before.contains("unrelated"), "{before}");
    assert_eq!(after, before.replace("name ==", "(name) =="));
    // The code that has no warning comes last.
    let methods = ran.columns("equivalents.csv", "Method");
    let first_unrelated = methods.iter().position(|it| it.contains("unrelated")).unwrap();
    assert!(first_unrelated > 0 && methods[0].contains("isFree"), "{methods:?}");
    assert!(ran.read("report.html").contains("&lt;b&gt;"));

    let Err(Error::Input(refusal)) = trial.run(Job::Equivalents, "analyzer=pdm") else { panic!("it ran") };
    assert!(refusal.contains("`pmd`") && refusal.contains("not found"), "{refusal}");
    assert_eq!(findings(&ran).len(), 2);
}

#[test]
fn checkstyle_runs_with_the_projects_rules() {
    let rules = r#"<!DOCTYPE module PUBLIC "-//Checkstyle//DTD Checkstyle Configuration 1.3//EN" "unused.dtd">
        <module name="Checker"><module name="TreeWalker">
            <module name="StringLiteralEquality"/><module name="UnnecessaryParentheses"/>
        </module></module>"#;
    let trial = Trial::with(&[(PATH, SHOP), ("config/checkstyle/checkstyle.xml", rules)], &[]);
    let ran = trial
        .run(Job::Equivalents, "analyzer=checkstyle transformations=parentheses depth=1 heuristics=warnings workers=1")
        .unwrap();
    assert_eq!((findings(&ran), &ran.result()["warningsKept"]), (vec![], &3.into()));
    assert!(ran.columns("equivalents.csv", "Method").iter().all(|it| it.contains("isFree")));
    assert!(ran.result()["heuristics"]["awayFromWarnings"].as_u64() > Some(0));
    assert!(ran.result()["filtered"]["UnnecessaryParentheses"].as_u64() > Some(0));
}

#[test]
fn pmd_and_spotbugs_keep_their_warnings_through_dead_code() {
    let trial = Trial::with(&[(PATH, SHOP)], &[]);
    for analyzer in ["pmd", "spotbugs"] {
        let options = format!("analyzer={analyzer} transformations=dead-code depth=1 evaluations=1 workers=1");
        let result = trial.run(Job::Equivalents, &options).unwrap().result();
        assert!(result["warningsKept"].as_u64() > Some(0), "{result}");
        assert_eq!(result["findings"], serde_json::json!([]));
    }
}

#[test]
fn annotations_are_processed_and_swapped() {
    let text = "package p;\n\nclass Shop {\n    @lombok.Getter\n    private int sold;\n\n    @javax.annotation.CheckForNull\n    String name;\n}\n";
    let mut trial = Trial::with(&[(PATH, text)], &[]);
    let libraries = [
        "org.projectlombok:lombok:1.18.42",
        "com.google.code.findbugs:jsr305:3.0.2",
        "org.jetbrains:annotations:24.1.0",
    ];
    trial.project.modules[0].main.classpath = libraries.map(jar).into();
    let ran = trial.run(Job::Equivalents, "transformations=delombok,swap-annotation depth=1 workers=1").unwrap();
    assert_eq!(ran.columns("equivalents.csv", "Form"), ["delombok", "other-library"]);
    let files = ran.columns("equivalents.csv", "File");
    assert!(ran.read(&files[0]).contains("public int getSold()"));
    assert!(ran.read(&files[1]).contains("import org.jetbrains.annotations.Nullable;"));
}

#[test]
fn improve_keeps_its_rewrite() {
    let text = "package p;\n\nclass Shop {\n    static String f(String s) {\n        return s.replaceAll(\"[ab]+c\", \"\");\n    }\n}\n";
    let trial = Trial::with(&[(PATH, text)], &[]);
    let ran = trial.run(Job::Equivalents, "analyzer=improve depth=1 evaluations=10 workers=1").unwrap();
    assert_eq!((&ran.result()["warningsAtStake"], &ran.result()["warningsKept"]), (&10.into(), &10.into()));
}
