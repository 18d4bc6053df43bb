//! The last check of a patch, where there is no Maven; `tests/it/real_build.rs` has the rest.

use std::io::ErrorKind;
use std::net::{Ipv4Addr, TcpListener};

use super::as_built::{test_class, with_calc};
use super::*;

/// What a patch that opens `sum(int)` with some code passes, or why it does not.
fn deliver(fixture: &Fixture, baseline: &mut Baseline, code: &str) -> Result<Tested, Refusal> {
    let (workspace, target) = (&fixture.workspace, fixture.target("p.Calc.sum(int)"));
    let variant = &opening_with(&target, code);
    let [classes, originals] = [variant, &opening_with(&target, "")].map(|it| workspace.compile(it).unwrap().unwrap());
    let delivery = Delivery {
        variant,
        classes: &classes,
        originals: &originals,
        mended: &[],
        doubts: Vec::new(),
        revision: None,
        is_refused: false,
    };
    delivery.check(workspace, baseline, &Settings::default(), &TestHost::default()).unwrap()
}

#[test]
fn tests_notice_a_patch_without_loading_its_class() {
    let reading = r#"
        static String read(java.nio.file.Path file) throws Exception { return new String(java.nio.file.Files.readAllBytes(file), "ISO-8859-1"); }
        @Test public void source() throws Exception { assertFalse(read(java.nio.file.Paths.get("src/main/java/p/Calc.java")).contains("TODO")); }
        @Test public void classFile() throws Exception {
            for (java.net.URL file : java.util.Collections.list(getClass().getClassLoader().getResources("p/Calc.class"))) {
                assertFalse(read(java.nio.file.Paths.get(file.toURI())).contains("java/util/Vector"));
            }
        }
        @Test public void broken() { fail(); }"#;
    let forking = r#"
        public static void main(String[] given) throws Exception {
            if (given[0].equals("sum")) System.exit(Class.forName("p." + "Calc".trim()).getMethod("sum", int.class).invoke(null, 3).hashCode());
            new java.net.Socket(java.net.InetAddress.getLoopbackAddress(), Integer.parseInt(given[0])).close();
        }
        static int run(String given) throws Exception {
            String java = System.getProperty("java.home") + "/bin/java", path = System.getProperty("java.class.path");
            return new ProcessBuilder(java, "-XX:TieredStopAtLevel=1", "-cp", path, "p.ForkingTest", given).start().waitFor();
        }
        @Test public void sums() throws Exception { assertEquals(6, run("sum")); }
        @Test public void childConnects() throws Exception { assertEquals(0, run(System.getProperty("port"))); }"#;
    let connecting = r#"@Test public void connects() throws Exception {
        new java.net.Socket(java.net.InetAddress.getLoopbackAddress(), Integer.getInteger("port")).close();
    }"#;
    let direct = "@Test public void sums() { assertEquals(1, Calc.sum(1)); }";
    let classes =
        [("ReadingTest", reading), ("ForkingTest", forking), ("ConnectingTest", connecting), ("DirectTest", direct)];
    let server = TcpListener::bind((Ipv4Addr::LOCALHOST, 0)).unwrap();
    let fixture = with_calc(&classes.map(|(name, body)| test_class(name, body)), |module| {
        module.test_run.properties.insert("port".into(), server.local_addr().unwrap().port().to_string());
    });
    let scope = Scope { reaching: vec![fixture.target("p.Calc.sum(int)")], ..Scope::default() };
    let baseline = &mut Baseline::take(&fixture.workspace, &scope, &Settings::default(), &TestHost::default()).unwrap();
    assert_eq!(baseline.passing().count(), 1);

    let tested = deliver(&fixture, baseline, "n += 0;").unwrap();
    assert_eq!((tested.passed, &tested.reaching_outside[..]), (4, &["p.ConnectingTest.connects".to_owned()][..]));
    assert_eq!(tested.failing_anyway, ["p.ForkingTest.childConnects", "p.ReadingTest.broken"]);
    baseline.suite.retain(|class| class.name != "p.ConnectingTest");
    for class in baseline.suite.iter_mut() {
        class.methods.excluded.push("childConnects".into());
    }
    for (code, test) in [
        ("/* TODO */", "p.ReadingTest.source"),
        ("new java.util.Vector<String>();", "p.ReadingTest.classFile"),
        ("if (n == 3) n++;", "p.ForkingTest.sums"),
    ] {
        let refusal = deliver(&fixture, baseline, code).unwrap_err();
        assert!(matches!(&refusal, Refusal::Fails(why) if why.starts_with(test)), "{code}: {refusal}");
    }
    server.set_nonblocking(true).unwrap();
    assert_eq!(server.accept().unwrap_err().kind(), ErrorKind::WouldBlock);
}

#[test]
fn without_a_build_to_ask_a_doubt_passes_no_patch() {
    let tests = "@Test public void sums() { Calc.sum(1); } @Test public void broken() { fail(); }";
    let mut fixture = with_calc(&[test_class("CalcTest", tests)], |_| ());
    let baseline = &mut baseline(&fixture);
    let mut refusal = |fixture: &Fixture| match deliver(fixture, baseline, "n += 0;") {
        Err(Refusal::Unchecked(why)) => why,
        other => format!("{other:?}"),
    };
    // As in a description that a build gave, and that names no command.
    let reports = fixture.folder.path().join("target/reports");
    fixture.workspace.project.modules[0].test_run.reports = Some(reports.clone());
    fixture.workspace.project.modules[0].main.classes = Some(fixture.workspace.main_classes(0));
    assert!(refusal(&fixture).contains("p.CalcTest.broken does not pass in gin"));

    let report = |more: &str| {
        let cases = format!(r#"<testcase name="sums"/><testcase name="broken"><failure/></testcase>{more}"#);
        fs::create_dir_all(&reports).unwrap();
        fs::write(reports.join("TEST-p.CalcTest.xml"), format!("<testsuite>{cases}</testsuite>")).unwrap();
    };
    report("");
    assert!(refusal(&fixture).starts_with("Ok("));
    report(r#"<testcase name="testPlain"/>"#);
    assert!(refusal(&fixture).contains("p.CalcTest.testPlain passes in the build's reports"));

    let altered = fixture.workspace.compile(&opening_with(&fixture.target("p.Calc.sum(int)"), "calls++;"));
    write_classes(&altered.unwrap().unwrap(), &fixture.workspace.main_classes(0)).unwrap();
    assert!(refusal(&fixture).contains("p.Calc is not what javac alone makes"));
}

#[test]
#[cfg(unix)]
fn a_build_that_is_needed_for_its_checks_is_spared_the_tests_unless_it_then_fails() {
    let mut fixture = with_calc(&[test_class("CalcTest", "@Test public void sums() { Calc.sum(1); }")], |_| ());
    let script = "case $1:$(grep -o BAD src/main/java/p/Calc.java) in refuse:* | *:BAD) exit 1; esac";
    fixture.workspace.project.build = Some(crate::project::Build {
        program: "sh".into(),
        arguments: ["-c", script, "build"].map(String::from).into(),
        sparing: vec!["spare".into()],
        needed_because: vec!["it checks the style".into()],
        ..Default::default()
    });
    let baseline = &mut baseline(&fixture);
    let mut is_spared = |it: &Fixture, code| deliver(it, baseline, code).map(|it| (it.passed, it.has_spared_tests));
    assert_eq!(is_spared(&fixture, "n += 0;").unwrap(), (1, true));
    let refusal = is_spared(&fixture, "/* BAD */");
    assert!(matches!(refusal, Err(Refusal::Fails(why)) if why.contains("the build fails with it")));
    fixture.workspace.project.build.as_mut().unwrap().sparing = vec!["refuse".into()];
    assert_eq!(is_spared(&fixture, "n += 0;").unwrap(), (1, false));
}

#[test]
fn code_is_reached_through_a_tests_own_server_or_class_loader() {
    let serving = r#"@Test public void serves() throws Exception {
        java.net.InetAddress here = java.net.InetAddress.getLoopbackAddress();
        try (java.net.ServerSocket server = new java.net.ServerSocket(0, 1, here);
                java.net.Socket client = new java.net.Socket(here, server.getLocalPort())) {
            server.accept().getOutputStream().write(Calc.sum(2));
            assertEquals(3, client.getInputStream().read());
        }
    }"#;
    let loading = r#"
        static Object sum(ClassLoader loader, int n) throws Exception { return loader.loadClass("p.Calc").getMethod("sum", int.class).invoke(null, n); }
        @Test public void isolated() throws Exception {
            java.net.URL[] folders = {Calc.class.getProtectionDomain().getCodeSource().getLocation()};
            assertEquals(6, sum(new java.net.URLClassLoader(folders, null), 3));
        }
        @Test public void ofLibraries() throws Exception { assertEquals(10, sum(Test.class.getClassLoader(), 4)); }"#;
    let fixture = with_calc(&[test_class("ServingTest", serving), test_class("LoadingTest", loading)], |_| ());
    let codes = ["if (n == 2) n++;", "if (n == 3) n++;", "if (n == 4) n++;", "n += 0;"];
    assert_eq!(
        failing_names(&first_failures(&fixture, &baseline(&fixture), "p.Calc.sum(int)", codes)),
        ["p.ServingTest.serves", "p.LoadingTest.isolated", "p.LoadingTest.ofLibraries", ""]
    );
}

#[test]
fn a_jvm_has_one_launcher_session_and_runs_no_excluded_nested_class() {
    let tests = r#"package p;
        import org.junit.jupiter.api.*;
        public class Sessions implements org.junit.platform.launcher.LauncherSessionListener {
            static int opened;
            @Override public void launcherSessionOpened(org.junit.platform.launcher.LauncherSession session) { opened++; }
        }
        class ATest { @Test void first() { Assertions.assertEquals(Sessions.opened, Calc.sum(1)); } }
        class BTest {
            @Test void second() { Assertions.assertEquals(Sessions.opened, Calc.sum(1)); }
            @Nested class Slow { @Test void second() { Assertions.fail(); } }
        }"#;
    let files = [
        ("src/main/java/p/Calc.java", CALC),
        ("src/test/java/p/Sessions.java", tests),
        ("services/META-INF/services/org.junit.platform.launcher.LauncherSessionListener", "p.Sessions"),
    ];
    let launcher = ["launcher", "engine"].map(|part| format!("org.junit.platform:junit-platform-{part}:1.10.2"));
    let fixture = Fixture::with(&files, &[JUNIT_5, &[&launcher[0], &launcher[1]]].concat(), |module| {
        module.test.classpath.push(module.test_run.working_directory.join("services"));
        module.test_run.excluded_tests = vec![r"p\.BTest\$Slow\..*".into()];
    });
    let tested = deliver(&fixture, &mut baseline(&fixture), "n += 0;").unwrap();
    assert_eq!((tested.passed, tested.failing_anyway), (2, vec![]));
}
