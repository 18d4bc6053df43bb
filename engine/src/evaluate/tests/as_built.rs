//! Tests that are green in the build, and would be red in a variant's worker.

use std::io::ErrorKind;
use std::net::{Ipv4Addr, TcpListener};

use super::*;
use crate::testing::JUNIT_4;

pub(super) fn test_class(name: &str, body: &str) -> (String, String) {
    let text =
        format!("package p; import static org.junit.Assert.*; import org.junit.*; public class {name} {{ {body} }}");
    (format!("src/test/java/p/{name}.java"), text)
}

pub(super) fn with_calc(classes: &[(String, String)], adjust: impl FnOnce(&mut crate::project::Module)) -> Fixture {
    let classes = classes.iter().map(|(path, text)| (&**path, &**text));
    Fixture::with(&classes.chain([("src/main/java/p/Calc.java", CALC)]).collect::<Vec<_>>(), JUNIT_4, adjust)
}

#[test]
fn classes_may_share_statics_and_the_libraries_loader() {
    let classes = [
        test_class("ATest", "static int turn; @Test public void first() { turn = 1; Calc.sum(1); }"),
        test_class("BTest", "@Test public void second() { assertEquals(2, ++ATest.turn); Calc.sum(1); }"),
        test_class("CTest", "@Test public void last() { assertEquals(9, ATest.turn); }"),
        test_class("DTest", "@Test public void third() { ATest.turn = 9; }"),
        test_class("ETest", "@Test public void broken() { fail(); }"),
        test_class(
            "LoaderTest",
            r#"@Test public void loads() throws Exception {
                assertSame(Calc.class, Test.class.getClassLoader().loadClass("p.Calc"));
                assertEquals("a", Calc.sum("a"));
            }"#,
        ),
    ];
    let fixture = with_calc(&classes, |_| ());
    let settings = Settings { workers: 2, ..Settings::default() };
    let baseline = Baseline::take(&fixture.workspace, &Scope::default(), &settings, &TestHost::default()).unwrap();
    assert_eq!(baseline.passing().count(), 5, "{:?}", baseline.set_aside());
    assert!(reason(&baseline, "p.BTest.second").starts_with("passes only"));
    assert!(reason(&baseline, "p.ETest.broken").starts_with("fails"));
    assert_eq!(names(&baseline.covering(&fixture.target("p.Calc.sum(int)"))), ["p.ATest.first"]);

    let codes =
        ["text = new Object() { String same(String it) { return it; } }.same(text);", "while (text != null) { }"];
    let statuses = first_failures(&fixture, &baseline, "p.Calc.sum(String)", codes).map(|it| Some(it?.status));
    assert_eq!(statuses, [None, Some(Status::TimedOut)]);
}

#[test]
fn classes_share_no_statics_where_the_build_gives_each_a_jvm() {
    let counts = "@Test public void counts() { Calc.sum(1); assertEquals(1, Calc.calls); }";
    let classes = [test_class("ATest", counts), test_class("BTest", counts)];
    let fixture = with_calc(&classes, |module| module.test_run.jvm_per_class = true);
    assert!(first_failures(&fixture, &baseline(&fixture), "p.Calc.sum(int)", [""])[0].is_none());
}

#[test]
fn a_tests_security_manager_neither_stops_the_worker_nor_outlives_a_variant() {
    let body = r#"@Test public void guarded() throws Exception {
        assertNull(System.getSecurityManager());
        Calc.sum(0);
        SecurityManager strict = new SecurityManager() {
            @Override public void checkPermission(java.security.Permission wanted) {
                if (wanted.getName().equals("getStackTrace")) throw new SecurityException();
            }
        };
        try { System.setSecurityManager(strict); } catch (UnsupportedOperationException inRecentJdks) { }
        Thread.sleep(50);
        assertEquals(1, Calc.sum(1));
        if (System.getSecurityManager() != null) System.setSecurityManager(null);
    }"#;
    let fixture = with_calc(&[test_class("GuardedTest", body)], |_| ());
    let failures = first_failures(&fixture, &baseline(&fixture), "p.Calc.sum(int)", ["n++;", "n += 0;"]);
    assert_eq!(failures.map(|failure| failure.is_some()), [true, false]);
}

#[test]
fn a_baseline_on_a_small_heap_gives_the_builds_heap_only_to_tests_that_fail_without_it() {
    let asks = "@Test public void asks() { Assume.assumeTrue(Runtime.getRuntime().maxMemory() > 600 << 20); }";
    let takes = "@Test public void takes() { Calc.sum((new byte[600 << 20])[0]); }";
    let fixture = with_calc(&[test_class("AskingTest", asks), test_class("TakingTest", takes)], |module| {
        module.test_run.jvm_arguments.push("-XX:MaxRAM=4g".into());
    });
    let settings = Settings { small_heap: true, ..Settings::default() };
    let baseline = Baseline::take(&fixture.workspace, &Scope::default(), &settings, &TestHost::default()).unwrap();
    assert_eq!(baseline.passing().map(|it| it.test.to_string()).collect::<Vec<_>>(), ["p.TakingTest.takes"]);
}

#[test]
fn the_original_has_the_builds_heap_and_reaches_outside_once() {
    let server = TcpListener::bind((Ipv4Addr::LOCALHOST, 0)).unwrap();
    let outside = r#"
        @Test public void connects() throws Exception {
            new java.net.Socket(java.net.InetAddress.getLoopbackAddress(), Integer.getInteger("port")).close();
            Calc.sum(1);
        }
        @Test public void starts() throws Exception {
            assertEquals(0, new ProcessBuilder(System.getProperty("java.home") + "/bin/java", "-version").start().waitFor());
        }
        @Test public void waits() throws Exception {
            java.util.concurrent.CountDownLatch bound = new java.util.concurrent.CountDownLatch(1);
            java.util.concurrent.ForkJoinPool.commonPool().submit(() -> {
                new java.net.Socket(java.net.InetAddress.getLoopbackAddress(), Integer.getInteger("port")).close();
                bound.countDown();
                return null;
            });
            bound.await();
        }
        @Test public void stays() { assertEquals(1, Calc.sum(1)); }"#;
    let heap = r#"@Test public void roomy() {
        Assume.assumeTrue(Runtime.getRuntime().maxMemory() > 600 << 20);
        assertEquals("a", Calc.sum("a"));
    }
    @Test public void exits() {
        SecurityManager catcher = new SecurityManager() {
            @Override public void checkPermission(java.security.Permission any) { }
            @Override public void checkExit(int status) { throw new IllegalStateException("" + status); }
        };
        try { System.setSecurityManager(catcher); } catch (UnsupportedOperationException inRecentJdks) { return; }
        try { assertEquals("3", assertThrows(IllegalStateException.class, () -> System.exit(3)).getMessage()); }
        finally { System.setSecurityManager(null); }
    }"#;
    let fixture = with_calc(&[test_class("OutsideTest", outside), test_class("HeapTest", heap)], |module| {
        // The JVM takes a quarter by default.
        module.test_run.jvm_arguments.push("-XX:MaxRAM=4g".into());
        module.test_run.properties.insert("port".into(), server.local_addr().unwrap().port().to_string());
    });
    let baseline = baseline(&fixture);
    assert!(reason(&baseline, "p.OutsideTest.connects").starts_with("passes, but opens a socket"));
    assert!(reason(&baseline, "p.OutsideTest.waits").starts_with("passes, but opens a socket"));
    assert!(reason(&baseline, "p.OutsideTest.starts").starts_with("passes, but starts a JVM"));
    assert_eq!(
        names(&baseline.loading(&["p.Calc".into()])),
        ["p.HeapTest.exits", "p.HeapTest.roomy", "p.OutsideTest.stays"]
    );
    assert_eq!(
        failing_names(&first_failures(&fixture, &baseline, "p.Calc.sum(int)", ["n++;"])),
        ["p.OutsideTest.stays"]
    );
    let failures = first_failures(&fixture, &baseline, "p.Calc.sum(String)", ["text += 1;"]);
    assert_eq!(failures[0].as_ref().unwrap().status, Status::Failed);

    server.set_nonblocking(true).unwrap();
    assert!(server.accept().is_ok() && server.accept().is_ok());
    assert_eq!(server.accept().unwrap_err().kind(), ErrorKind::WouldBlock);
}
