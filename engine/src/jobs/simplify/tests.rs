//! Whole runs.

use std::fs;
use std::process::Command;

use crate::jobs::Job;
use crate::testing::{Trial, scripted_model};

const SHOP: &str = r#"package p;

import java.util.ArrayList;
import java.util.List;
import java.util.Map;

public class Shop {
    private final List<String> names = new ArrayList<String>();

    public boolean isBare() {
        return names.size() == 0;
    }

    public boolean isUntested() {
        return names.size() > 0;
    }

    public static int parse(String text) {
        try {
            return 6 / Integer.parseInt(text);
        } catch (NumberFormatException e) {
            System.err.print("");
            return -1;
        } catch (ArithmeticException e) {
            System.err.print("");
            return -1;
        }
    }

    public static int refused(int count) {
        count = count + 2;
        return count;
    }

    private int hook() {
        return 1;
    }
}
"#;

const SHOP_TEST: &str = r#"package p;
import static org.junit.Assert.*;
public class ShopTest {
    @org.junit.Test public void works() throws Exception {
        assertTrue(new Shop().isBare() && Base.of("").isBlank);
        assertEquals(3, Shop.parse("2") + Shop.parse("x") + Shop.refused(-1));
        Shop.class.getDeclaredMethod("hook");
    }
    @org.junit.Test public void looksInside() {
        assertEquals(1, java.util.Arrays.stream(Seen.class.getDeclaredMethods()).filter(it -> !it.isSynthetic()).count());
    }
}"#;

/// Its field is not new, although `Shop`'s patches are compared in its company.
const SHARED: &str =
    "package p;\n\nimport java.util.Set;\n\nclass Shared {\n    static Object last = new Object();\n}\n";

/// No call of its constructor can be replayed, so only the boundary can vouch for a change to it.
const BASE: &str = "package p;

public abstract class Base {
    public final boolean isBlank;

    Base(String name) {
        isBlank = name.length() == 0;
    }

    public static Base of(String name) {
        return new Base(name) { };
    }
}
";

const IDLE: &str = "package p;\n\nclass NAME {\n    private void idle() {\n    }\n}\n";

#[cfg(unix)]
#[test]
fn patches_keep_to_the_rules_and_apply_together() {
    let trial = Trial::new(&[
        ("src/main/java/p/Shop.java", SHOP),
        ("src/main/java/p/Seen.java", &IDLE.replace("NAME", "Seen").replace("idle", "counted")),
        ("src/main/java/p/Old.java", &IDLE.replace("NAME", "Old").replace("idle", "old")),
        ("src/main/java/p/Edited.java", &IDLE.replace("NAME", "Edited")),
        ("src/main/java/p/Shared.java", SHARED),
        ("src/main/java/p/Base.java", BASE),
        ("src/test/java/p/ShopTest.java", SHOP_TEST),
        (".gin/refused.txt", "p.Shop.refused algebra"),
    ]);
    let root = &trial.project.root;
    // The command stands in for a user who saves a file during the run.
    fs::write(root.join("vet.sh"), format!("echo >> '{}/src/main/java/p/Edited.java'", root.display())).unwrap();
    let options = "workers=1 exclude=**/Old.java vetCommand=sh<vet.sh";

    let error = trial.run_until(("testing the patches together", 1), Job::Simplify, options).err().unwrap();
    let folder = trial.project.build_directory.join("gin/simplify");
    assert!(fs::read_dir(folder.join("patches")).unwrap().count() >= 4, "{error}");
    assert!(!folder.join("all.patch").exists());

    let ran = trial.run(Job::Simplify, options).unwrap();
    let mut rows = ran.columns("simplify.csv", "Verdict Kind Places");
    rows.sort();
    let expected = [
        "accepted diamond 8",
        "accepted jdk-method 11",
        "accepted jdk-method 7",
        "accepted merge-catches 21",
        "accepted unused-import 3",
        "accepted unused-import 5",
        "rejected unused-code 4",
        "stale unused-code 4",
        "unchecked jdk-method 15",
    ];
    assert_eq!(rows, expected, "{}", ran.read("simplify.csv"));
    assert!(ran.read("simplify.csv").contains("looksInside") && ran.read("result.json").contains("algebra is refused"));
    assert!(ran.columns("simplify.csv", "Kind CyclomaticBefore CyclomaticAfter").contains(&"merge-catches 3 2".into()));
    assert!(ran.read("report.html").contains("ArrayList&lt;&gt;"));
    assert_eq!(fs::read_to_string(root.join("src/main/java/p/Shop.java")).unwrap(), SHOP);

    let patch = Command::new("git").current_dir(root).arg("apply").arg(folder.join("all.patch")).status().unwrap();
    let patched = fs::read_to_string(root.join("src/main/java/p/Shop.java")).unwrap();
    assert!(patch.success() && patched.contains("NumberFormatException | ArithmeticException e"), "{patched}");
}

#[test]
fn a_patch_on_which_no_input_was_compared_stays_out() {
    let source = "package p;\n\npublic class Flags {\n    static final boolean IS_BARE = String.valueOf(1).length() == 0;\n\n    \
        static boolean isBare(String text) {\n        return text.length() == 0 == IS_BARE;\n    }\n}\n";
    let test =
        "package p; public class FlagsTest { @org.junit.Test public void bare() { assert Flags.isBare(\"a\"); } }";
    let trial = Trial::new(&[("src/main/java/p/Flags.java", source), ("src/test/java/p/FlagsTest.java", test)]);
    let ran = trial.run(Job::Simplify, "workers=1").unwrap();
    assert_eq!(ran.columns("simplify.csv", "Verdict Places"), ["accepted 7", "unchecked 4"]);
    assert!(!ran.read("all.patch").contains("valueOf(1).isEmpty()"));
}

#[test]
fn a_models_suggestion_is_accepted_only_if_it_holds_up() {
    let source = "package p;\npublic class Sum {\n    public static int of(int a, int b) {\n        // Never negative.\n        \
        int total = 0;\n        total += a;\n        total += b;\n        return total & 0xff;\n    }\n}\n";
    let test = "package p; public class SumTest { @org.junit.Test public void adds() { assert Sum.of(1, 2) == 3; } }";
    let url = scripted_model(|seed, last| {
        let body = match seed {
            1 => "return (a + b) & 0xff;",
            2 | 3 => "// Never negative.\nreturn a + b;",
            _ if last.contains("differs: on Sum.of(") => "// Never negative.\nreturn (a + b) & 0xff;",
            _ => return "I give up.".into(),
        };
        format!("int of(int a, int b) {{\n{body}\n}}")
    });
    let trial = Trial::new(&[("src/main/java/p/Sum.java", source), ("src/test/java/p/SumTest.java", test)]);
    let options = format!("workers=1 methods=p.Sum.of seed=1 modelRounds=2 modelUrl={url}");
    let ran = trial.run(Job::Simplify, &options).unwrap();
    let rows = ran.columns("simplify.csv", "Verdict Note");
    assert_eq!(rows[..2], ["accepted ", "rejected it loses a comment"], "{}", ran.log);
    assert!(rows.len() == 3 && rows[2].starts_with("rejected it passes its tests, but differs"), "{rows:?}");
    assert!(ran.read("all.patch").contains("return (a + b) & 0xff;"));
    assert!(ran.log.contains("The model took 350 tokens and gave 150, in 5 requests."), "{}", ran.log);

    let ran = trial.run(Job::Simplify, &format!("{options} seed=10 modelTokens=700")).unwrap();
    assert_eq!(ran.result()["model"]["requests"], 1, "{}", ran.log);
}
