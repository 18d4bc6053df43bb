//! What keeps variants apart from each other, from the worker, and from the original.

use itertools::Itertools;

use super::*;
use crate::testing::JUNIT_4;

#[test]
fn the_projects_classes_win_and_their_initialisers_run_again() {
    // The first is among the worker's libraries, and the second among the project's.
    let gson = "package com.google.gson; public class Gson { public static int square(int n) { return n * n; } }";
    let version = "package junit.runner; public class Version { public static String id() { return \"ours\"; } }";
    let table = "package p; public class Table {
        static final int[] SQUARES = {com.google.gson.Gson.square(0), com.google.gson.Gson.square(3)}; }";
    let test = r#"package p;
        import static org.junit.Assert.*; import org.junit.*;
        @FixMethodOrder(org.junit.runners.MethodSorters.NAME_ASCENDING) public class TableTest {
            @Test public void loads() { assertEquals(2, Table.SQUARES.length); }
            @Test public void reads() { assertEquals(9, Table.SQUARES[1]); }
            @Test public void sees() throws Exception {
                assertEquals("ours", junit.runner.Version.id());
                assertNotNull(getClass().getMethod("sees").getAnnotation(Test.class));
                assertThrows(ClassNotFoundException.class, () -> Class.forName("org.objectweb.asm.ClassReader"));
            }
        }"#;
    let fixture = Fixture::new(&[
        ("src/main/java/com/google/gson/Gson.java", gson),
        ("src/main/java/junit/runner/Version.java", version),
        ("src/main/java/p/Table.java", table),
        ("src/test/java/p/TableTest.java", test),
    ]);
    let baseline = baseline(&fixture);
    let failures = first_failures(&fixture, &baseline, "com.google.gson.Gson.square", ["n++;", ""]);
    assert_eq!(failing_names(&failures), ["p.TableTest.reads", ""]);
    let failures = first_failures(&fixture, &baseline, "junit.runner.Version.id", ["if (true) return null;"]);
    assert_eq!(failing_names(&failures), ["p.TableTest.sees"]);
}

#[test]
fn each_test_has_a_time_limit_of_its_own() {
    let test = "package p; public class CalcTest {
        @org.junit.Test public void quick() { Calc.sum(1); }
        @org.junit.Test public void slow() throws Exception { Thread.sleep(3100); Calc.sum(2); } }";
    let fixture = Fixture::new(&[("src/main/java/p/Calc.java", CALC), ("src/test/java/p/CalcTest.java", test)]);
    let target = fixture.target("p.Calc.sum(int)");
    let mut evaluator = Evaluator::new(&fixture.workspace, Settings::default());
    let test_set = evaluator.test_set(&target, &baseline(&fixture).covering(&target)).unwrap();
    for original in test_set.original() {
        let limit = Duration::from_millis(test_set.prepare.rules.limits[&original.test.id].millis);
        assert_eq!(limit.saturating_sub(10 * original.wall_time()).as_secs_f64().round(), 3.0);
    }
    assert!(evaluator.evaluate(&test_set, &[opening_with(&target, "n += 0;")]).unwrap()[0].passed());
}

/// Each worker may hold only a few files open.
#[cfg(unix)]
#[test]
fn variants_leave_nothing_for_the_next_or_for_another_worker() {
    use std::os::unix::fs::PermissionsExt;

    let test = r#"package p;
        import static org.junit.Assert.*; import java.nio.file.*;
        public class CalcTest {
            @org.junit.Test public void writes() throws Exception {
                Path fixed = Files.createFile(Paths.get("fixed.txt"));
                Files.createTempFile("scratch", "");
                assertEquals(6, Calc.sum(3));
                assertEquals(1, Calc.calls);
                assertEquals(0, Files.readAllBytes(fixed).length);
            }
        }"#;
    let files = [("src/main/java/p/Calc.java", CALC), ("src/test/java/p/CalcTest.java", test)];
    let fixture = Fixture::with(&files, JUNIT_4, |module| {
        let limited = module.test_run.working_directory.join("java");
        fs::write(&limited, format!("#!/bin/sh\nulimit -n 128\nexec {:?} \"$@\"\n", module.java)).unwrap();
        fs::set_permissions(&limited, fs::Permissions::from_mode(0o755)).unwrap();
        module.java = limited;
    });
    let target = fixture.target("p.Calc.sum(int)");
    let settings = Settings { workers: 2, repetitions: 2, reuse: false, ..Settings::default() };
    let mut evaluator = Evaluator::new(&fixture.workspace, settings);
    let test_set = evaluator.test_set(&target, &baseline(&fixture).covering(&target)).unwrap();

    let wipe = |folder| {
        format!(
            "try {{ java.nio.file.Files.walk(java.nio.file.Paths.get(System.getProperty(\"java.io.tmpdir\")){folder})
                .sorted(java.util.Collections.reverseOrder()).forEach(path -> path.toFile().delete());
            }} catch (java.io.IOException e) {{ throw new Error(e); }}"
        )
    };
    let leak =
        "try { for (int i = 0; i < 10; i++) java.nio.file.Files.newDirectoryStream(java.nio.file.Paths.get(\".\"));
        } catch (java.io.IOException e) { throw new Error(e); }";
    let idle_pool = "java.util.concurrent.Executors.newFixedThreadPool(1).submit(() -> { });";
    let cases = [(wipe(""), true), (wipe(".getParent()"), false), (idle_pool.into(), true)];
    let cases = cases.into_iter().chain(std::iter::repeat_n((leak.to_owned(), true), 8));
    let cases = cases.flat_map(|case| [case, (String::new(), true)]).collect_vec();
    let variants = cases.iter().map(|(code, _)| opening_with(&target, code)).collect_vec();
    for ((code, passes), outcome) in cases.iter().zip(evaluator.evaluate(&test_set, &variants).unwrap()) {
        assert!(outcome.compiled() && outcome.passed() == *passes, "{code}: {outcome:?}");
    }
}
