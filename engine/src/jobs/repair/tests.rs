use std::process::Command;

use crate::jobs::Job;
use crate::testing::{Ran, Trial, scripted_model};

const MATHS: &str = "package p;
public class Maths {
    public static int sumTo(int n) {
        int sum = 0;
        for (int i = 1; i < n; i++) {
            sum += i;
        }
        return sum;
    }
    public static int halvings(int n) {
        int count = 0;
        while (n > 1) {
            count++;
            n >>= 0;
        }
        return count;
    }
    public static String name(int n) {
        return n > 1 ? \"many\" : \"one\";
    }
    public static boolean isAdult(int age) {
        return age > 18;
    }
    public static int[] sizes(int width, int height) {
        return new int[] {width % height, width >> height};
    }
    /** Nothing is due for at most 30 days. */
    public static int lateFee(int days) {
        return days <= 15 ? 0 : 5 * days;
    }
}
";

const BASKET: &str = "package p;
public class Basket {
    public static int total(int[] prices) {
        int total = 0;
        for (int price : prices) {
            total += price;
        }
        if (total > 100) {
            total -= 10;
            total = 0;
        }
        return total;
    }
    public static boolean mayBuy(int age) {
        return age > 18;
    }
}
";

fn trial(tests: &str) -> Trial {
    let tests =
        format!("package p; import org.junit.*; import static org.junit.Assert.*; public class ATest {{ {tests} }}");
    Trial::new(&[
        ("src/main/java/p/Maths.java", MATHS),
        ("src/main/java/p/Basket.java", BASKET),
        ("src/test/java/p/ATest.java", &tests),
    ])
}

fn assert_contains(ran: &Ran, file: &str, text: &str) {
    assert!(ran.read(file).contains(text), "{text}\n{}\n{}", ran.read(file), ran.log);
}

#[test]
fn independent_faults_are_fixed_and_what_has_no_fix_is_localised() {
    let trial = trial(
        r#"@Test public void none() { assertEquals(0, Maths.sumTo(0)); }
        @Test public void four() { assertEquals(10, Maths.sumTo(4)); }
        @Test public void ten() { assertEquals(55, Maths.sumTo(10)); }
        @Test public void two() { assertEquals("one", Maths.name(2)); }
        @Test public void three() { assertEquals("a crowd", Maths.name(3)); }
        @Test public void cheap() { assertEquals(5, Basket.total(new int[] {2, 3})); }
        @Test public void dear() { assertEquals(190, Basket.total(new int[] {50, 150})); }"#,
    );
    let ran = trial.run(Job::Repair, "evaluations=500 workers=1").unwrap();
    let rows = ran.columns("repair.csv", "Verdict Method Standing Deletes InAllPatch");
    let delivered = rows.iter().filter(|row| row.ends_with("true")).collect::<Vec<_>>();
    assert_eq!(
        delivered,
        ["plausible p.Maths.sumTo(int) stands-alone false true", "plausible p.Basket.total(int[]) guess true true"]
    );
    assert_eq!(rows.last().unwrap(), "partial p.Maths.name(int)  false false");
    assert_contains(&ran, "all.patch", "+        for (int i = 1; i <= n; i++) {");
    assert_contains(&ran, "suspicious.csv", "Basket.java,10,p.Basket.total(int[]),0.4472,1,1,0,total = 0;");
    assert_contains(&ran, "report.html", "mend 3 of 5 failing tests");
    assert!(ran.log.contains("No fix for p.ATest.three"), "{}", ran.log);
    let mut git = Command::new("git");
    assert!(
        git.current_dir(&trial.project.root).arg("apply").arg(ran.folder.join("all.patch")).status().unwrap().success()
    );
}

#[test]
fn a_hang_and_faults_in_two_places_are_mended_and_rivals_raise_a_question() {
    let trial = trial(
        "@Test public void eight() { assertEquals(3, Maths.halvings(8)); }
        @Test public void many() { assertEquals(10, Maths.halvings(1024)); }
        @Test public void child() { assertFalse(Maths.isAdult(17) | Basket.mayBuy(17)); }
        @Test public void adult() { assertTrue(Maths.isAdult(18) & Basket.mayBuy(18)); }
        @Test public void sizes() { int[] it = Maths.sizes(7, 5); assertEquals(35, it[0]); assertEquals(224, it[1]); }
        @Test public void early() { assertEquals(0, Maths.lateFee(16)); }
        @Test public void late() { assertEquals(200, Maths.lateFee(40)); }",
    );
    let ran = trial.run(Job::Repair, "evaluations=900 workers=1 timeout=1s").unwrap();
    for line in
        ["    n >>= 1;", "return new int[] {width * height, width << height};", "return days <= 30 ? 0 : 5 * days;"]
    {
        assert_contains(&ran, "all.patch", &format!("+        {line}"));
    }
    assert_eq!(ran.read("all.patch").matches("+        return age >= 18;").count(), 2, "{}", ran.log);

    let result = ran.result();
    let mut faults = result["faults"].as_array().unwrap().iter();
    let fee = faults.find(|fault| fault["fixes"][0]["method"] == "p.Maths.lateFee(int)").unwrap();
    let question = &fee["question"];
    assert_eq!(fee["fixes"][0]["standing"], "guess");
    assert_eq!(question["answers"][0]["outcome"], "returns 0");
    let call = question["input"].as_str().unwrap().trim_end_matches(';');
    for side in 0..2 {
        let value = question["answers"][side]["outcome"].as_str().unwrap().trim_start_matches("returns ");
        assert_contains(
            &ran,
            question["testFiles"][side].as_str().unwrap(),
            &format!("assertEquals({value}, {call});"),
        );
    }
    let asked = format!("for `{call}`, one fix returns 0 and another returns");
    ["report.html", "repair.csv"].iter().for_each(|file| assert_contains(&ran, file, &asked));
    assert!(ran.log.contains(&asked) && ran.log.contains("It is a guess"), "{}", ran.log);
}

#[test]
fn genetic_programming_alone_removes_a_stray_statement() {
    let tests = "@Test public void cheap() { assertEquals(5, Basket.total(new int[] {2, 3})); }
        @Test public void dear() { assertEquals(190, Basket.total(new int[] {50, 150})); }";
    let trial = trial(tests);
    let ran = trial.run(Job::Repair, "typedEdits=false predicates=true evaluations=200 workers=1").unwrap();
    assert_contains(&ran, "all.patch", "-            total = 0;");
    assert_eq!(ran.columns("repair.csv", "Verdict Deletes Standing"), ["plausible true guess"]);
}

#[test]
fn a_flaky_test_or_none_that_fails_is_nothing_to_repair() {
    let tests = "@Test public void none() { assertEquals(0, Maths.sumTo(0)); }
        @Test public void flaky() { assertEquals(1, Maths.sumTo(2) * Turn.next()); }";
    let turn = r#"static class Turn { static int next() {
        // A logger outlives the class loader, as state outside the JVM would.
        java.util.logging.Logger logger = java.util.logging.Logger.getGlobal();
        logger.setUseParentHandlers(!logger.getUseParentHandlers());
        return logger.getUseParentHandlers() ? 1 : 0;
    } }"#;
    let trial = trial(&format!("{tests} {turn}"));
    let ran = trial.run(Job::Repair, "workers=1").unwrap();
    assert!(ran.log.contains("p.ATest.flaky is flaky") && ran.log.contains("Nothing to repair"), "{}", ran.log);
    assert!(!ran.folder.join("all.patch").exists());
    assert!(trial.run(Job::Repair, "tests=ATest#none").unwrap().log.contains("No test fails"));
}

#[test]
fn a_model_mends_its_fix_once_it_hears_of_the_failure() {
    let url = scripted_model(|_, last| {
        let word = match last {
            _ if last.contains("assertEquals(\"none\", Maths.name(0))") => "nil",
            _ if last.contains("expected:<n[one]> but was:<n[il]>") => "none",
            _ => return "No idea.".into(),
        };
        format!("String name(int n) {{\n    return n == 0 ? \"{word}\" : n > 1 ? \"many\" : \"one\";\n}}")
    });
    let trial = trial(
        r#"@Test public void none() { assertEquals("none", Maths.name(0)); }
        @Test public void one() { assertEquals("one", Maths.name(1)); }"#,
    );
    let ran = trial.run(Job::Repair, &format!("workers=1 modelUrl={url}")).unwrap();
    assert!(ran.read("all.patch").contains("n == 0 ? \"none\""), "{}", ran.log);
    assert_eq!(ran.result()["model"]["requests"], 4);
}

#[test]
fn a_failing_test_counts_although_the_set_up_of_its_class_reaches_outside() {
    let trial = trial(
        r#"@BeforeClass public static void launch() throws Exception {
            new ProcessBuilder(System.getProperty("java.home") + "/bin/jar", "--version").start().waitFor();
        }
        @Test public void adult() { assertTrue(Maths.isAdult(18)); }"#,
    );
    let ran = trial.run(Job::Repair, "evaluations=1 workers=1 allowExternal=true").unwrap();
    assert_contains(&ran, "suspicious.csv", "return age > 18;");
}
