//! Libraries that attach agents, or start an application.

use super::jars::{SPRING_BOOT, fixture_with};
use super::*;
use crate::testing::MOCKITO;

#[test]
fn mockito_mocks_finals_and_statics_on_each_variant() {
    let main = "package p; public class Till {
        public static int total(Prices prices) { return prices.of(\"tea\") + Prices.tax(); } }";
    let prices =
        "package p; public final class Prices { int of(String item) { return 0; } static int tax() { return 0; } }";
    let test = r#"package p;
        import static org.mockito.Mockito.*; import org.junit.jupiter.api.*; import org.mockito.*;
        @org.junit.jupiter.api.extension.ExtendWith(org.mockito.junit.jupiter.MockitoExtension.class) class TillTest {
            @Mock Prices prices;
            @Test void totals() {
                Assertions.assertEquals(0, Prices.tax());
                // Left open when the assertion fails, as is a mock of the JDK.
                MockedStatic<java.util.UUID> ids = mockStatic(java.util.UUID.class);
                MockedStatic<Prices> statics = mockStatic(Prices.class);
                statics.when(Prices::tax).thenReturn(2);
                when(prices.of("tea")).thenReturn(3);
                Assertions.assertEquals(5, Till.total(prices));
                statics.close();
                ids.close();
            }
        }"#;
    let files = [
        ("src/main/java/p/Till.java", main),
        ("src/main/java/p/Prices.java", prices),
        ("src/test/java/p/TillTest.java", test),
    ];
    let no_attaching =
        |it: &mut crate::project::Module| it.test_run.jvm_arguments.push("-XX:+DisableAttachMechanism".into());
    let fixture = fixture_with(&files, &[JUNIT_5, MOCKITO].concat(), no_attaching);
    let baseline = baseline(&fixture);
    assert!(baseline.set_aside().is_empty(), "{:?}", baseline.set_aside());
    let codes = ["if (prices != null) return 0;", ";", "if (prices != null) return 3 + Prices.tax();", ""];
    let causes = first_failures(&fixture, &baseline, "p.Till.total", codes).map(|failure| failure?.exception);
    let unused_stub = "org.mockito.exceptions.misusing.UnnecessaryStubbingException";
    assert_eq!(
        causes.each_ref().map(Option::as_deref),
        [Some("org.opentest4j.AssertionFailedError"), None, Some(unused_stub), None]
    );
}

#[test]
fn a_spring_context_starts_once_and_its_cost_is_stated() {
    let application = r#"package p;
        @org.springframework.boot.SpringBootConfiguration @org.springframework.context.annotation.ComponentScan
        public class Shop {
            public Shop() { System.setProperty("starts", System.getProperty("starts", "") + "+"); }
        }"#;
    let service = "package p; @org.springframework.stereotype.Service public class Till {
        public int twice(int n) { return 2 * n; } public int half(int n) { return n / 2; } }";
    let tests = r#"package p;
        import static org.junit.jupiter.api.Assertions.*; import org.junit.jupiter.api.*;
        @org.springframework.boot.test.context.SpringBootTest abstract class InContext {
            @org.springframework.beans.factory.annotation.Autowired Till till;
        }
        class FirstTest extends InContext {
            @Test void both() { assertEquals(2, till.half(till.twice(2))); System.setProperty("first", "ran"); }
        }
        class SecondTest extends InContext {
            @Test void shares() { assertEquals("ran +", System.getProperty("first") + " " + System.getProperty("starts")); }
        }
        class PlainTest { @Test void twice() { assertEquals(4, new Till().twice(2)); } }
        @io.quarkus.test.junit.QuarkusTest class ElsewhereTest { @Test void never() { fail(); } }"#;
    let quarkus = "package io.quarkus.test.junit; import java.lang.annotation.*;
        @Retention(RetentionPolicy.RUNTIME) public @interface QuarkusTest { }";
    let files = [
        ("src/main/java/p/Shop.java", application),
        ("src/main/java/p/Till.java", service),
        ("src/test/java/p/Tests.java", tests),
        ("src/test/java/io/quarkus/test/junit/QuarkusTest.java", quarkus),
    ];
    let fixture = fixture_with(&files, &[JUNIT_5, SPRING_BOOT].concat(), |module| {
        module.main.classpath.clone_from(&module.test.classpath);
        module.test_run.includes = vec!["p/*Test".into()];
    });
    let take = |settings| Baseline::take(&fixture.workspace, &Scope::default(), &settings, &TestHost::default());
    let (twice, half) = (fixture.target("p.Till.twice"), fixture.target("p.Till.half"));

    fs::create_dir(fixture.workspace.project.build_directory.join("gin")).unwrap();
    let baseline = take(Settings { workers: 2, ..Settings::default() }).unwrap();
    assert_eq!(baseline.passing().count(), 3, "{:?}", baseline.set_aside());
    assert!(reason(&baseline, "p.ElsewhereTest").contains("Quarkus"));
    let stated = reason(&baseline, "p.SecondTest");
    assert!(stated.contains("Spring context, which would cost each variant") && !stated.contains(" 0.0 s"), "{stated}");
    assert_eq!(names(&baseline.covering(&twice)), ["p.PlainTest.twice"]);
    assert!(baseline.needs_context(&half) && !baseline.needs_context(&twice));
    assert_eq!(baseline.loading(&["p.Till".into()]).len(), 3);

    let in_bulk = take(Settings { in_bulk: true, ..Settings::default() }).unwrap();
    assert!(in_bulk.covering(&half).is_empty() && reason(&in_bulk, "p.FirstTest").contains("newJvm=patch"));
    let paying = take(Settings { in_bulk: true, isolation: Isolation::Patch, ..Settings::default() }).unwrap();
    assert_eq!(names(&paying.covering(&twice)), ["p.FirstTest.both", "p.PlainTest.twice"]);
    assert_eq!(failing_names(&first_failures(&fixture, &baseline, "p.Till.half", ["n = 0;"])), ["p.FirstTest.both"]);
}
