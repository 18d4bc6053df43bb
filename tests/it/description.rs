//! What the Maven plugin tells the engine about a build.

use std::path::{Path, PathBuf};

use gin::project::{self, Module};

use crate::harness::Project;

/// A misspelt option ends the run before any test.
fn describe(project: &Project, arguments: &[&str]) -> project::Project {
    let ended = project.goal("improve", &[&["-X", "-Dgin.budgte=1s"], arguments].concat());
    ended.exits_with(1).says("there is no option `budgte`. Did you mean `budget`?");
    let line = ended.log.lines().find_map(|line| line.split_once("The build as gin sees it: ")).unwrap();
    serde_json::from_str(line.1).unwrap()
}

fn names(modules: &[Module]) -> Vec<&str> {
    modules.iter().map(|module| module.name.as_str()).collect()
}

fn file_names(paths: &[PathBuf]) -> Vec<&str> {
    paths.iter().map(|path| path.file_name().unwrap().to_str().unwrap()).collect()
}

#[test]
fn a_clean_multi_module_build_is_compiled_and_described() {
    let project = Project::fixture("reactor");
    let build = describe(&project, &["-Dproof=here"]);
    assert_eq!((&build.root, build.build_directory), (&project.root, project.root.join("target")));
    assert_eq!(names(&build.modules), ["core", "app", "latest"]);
    let [core, app, latest] = &build.modules[..] else { unreachable!() };

    assert_eq!(app.main.roots, [project.root.join("app/src/main/java")]);
    assert!(app.test.classes.as_ref().unwrap().join("shop/BasketTest.class").is_file());
    assert_eq!(app.main.classpath, [core.main.classes.clone().unwrap()]);
    assert!(file_names(&app.test.classpath).contains(&"junit-jupiter-api-5.12.2.jar"));
    assert_eq!(latest.main.classes, None);

    assert_eq!((app.main.encoding.as_deref(), app.test.encoding.as_deref()), (Some("ISO-8859-1"), Some("UTF-8")));
    let arguments = app.main.compiler_arguments.join(" ");
    assert!(arguments.starts_with("--release 11 -g -parameters -processorpath "), "{arguments}");
    assert!(arguments.ends_with("hamcrest-core-1.3.jar -Xlint:cast"), "{arguments}");
    assert_eq!(app.test.compiler_arguments, ["--release", "8", "-g"]);
    assert_eq!(latest.test.compiler_arguments, ["--release", "17", "-g"]);

    // JaCoCo sets the placeholder in one module, and nothing does in the other.
    for module in [app, core] {
        assert_eq!(module.test_run.jvm_arguments, ["-ea", "-Xmx256m", "-Dgreeting=good day"]);
    }
    let run = &app.test_run;
    assert_eq!(run.working_directory, project.root.join("app"));
    assert_eq!(Path::new(&run.properties["basedir"]), run.working_directory);
    assert_eq!((run.properties["shop.module"].as_str(), run.properties["proof"].as_str()), ("app", "here"));
    assert_eq!(run.includes, ["**/Test*.java", "**/*Test.java", "**/*Tests.java", "**/*TestCase.java"]);
    assert_eq!(run.excludes, ["**/*$*"]);
    assert!(run.groups.is_empty());
    assert_eq!(run.excluded_groups, ["slow", "broken"]);
}

#[test]
fn the_command_line_narrows_modules_and_tests() {
    let project = Project::fixture("reactor");
    let build =
        describe(&project, &["-pl", "core,latest", "-Dtest=Prices*, !SlowTest#a+b", "-DenableAssertions=false"]);
    assert_eq!((&build.root, build.build_directory), (&project.root, project.root.join("target")));
    assert_eq!(names(&build.modules), ["core", "latest"]);
    assert!(build.modules[1].test.classes.is_some());
    let run = &build.modules[0].test_run;
    assert_eq!((run.includes.join(" "), run.excludes.join(" ")), ("Prices*".into(), "SlowTest#a+b".into()));
    assert_eq!(run.jvm_arguments, ["-Xmx256m", "-Dgreeting=good day"]);
}

#[test]
fn toolchains_providers_suites_and_further_compiles_are_read() {
    let project = Project::fixture("reactor");
    let home = project.root.join("other-jdk");
    project.write("other-jdk/bin/java", "");
    let provides = "<type>jdk</type><provides><version>21</version></provides>";
    let configuration = format!("<configuration><jdkHome>{}</jdkHome></configuration>", home.display());
    project
        .write("toolchains.xml", format!("<toolchains><toolchain>{provides}{configuration}</toolchain></toolchains>"));
    let settings = "<jdkToolchain><version>21</version></jdkToolchain><reuseForks>false</reuseForks>\
        <suiteXmlFiles><file>all.xml</file></suiteXmlFiles><includeJUnit5Engines>a, b</includeJUnit5Engines>";
    project.edit("pom.xml", "<groups/>", settings);
    let provider = "<groupId>org.apache.maven.surefire</groupId><artifactId>surefire-testng</artifactId>";
    let version = "<version>3.5.2</version>";
    project.edit(
        "pom.xml",
        version,
        &format!("{version}<dependencies><dependency>{provider}{version}</dependency></dependencies>"),
    );
    let compile = |id: &str, settings: &str| {
        format!(
            "<execution><id>{id}</id><goals><goal>compile</goal></goals><configuration>{settings}</configuration></execution>"
        )
    };
    let executions = compile("base", "<release>9</release>")
        + &compile("descriptor", "<release>11</release><includes><include>module-info.java</include></includes>");
    let version = "<version>3.13.0</version>";
    project.edit("pom.xml", version, &format!("{version}<executions>{executions}</executions>"));

    let build = describe(&project, &["-pl", "core", "--toolchains", "toolchains.xml"]);
    let Module { java, compiler_java, main, test_run: run, .. } = &build.modules[0];
    assert_eq!(*java, home.join("bin/java"));
    assert!(compiler_java.as_ref().is_some_and(|compiler| compiler != java && compiler.is_file()));
    assert_eq!(main.compiler_arguments, ["--release", "9", "-g"]);
    assert_eq!((run.framework.as_deref(), run.jvm_per_class), (Some("testng+junit4"), true));
    assert_eq!((&run.suites, &run.includes), (&vec![project.root.join("core/all.xml")], &vec![]));
    assert_eq!(run.engines, ["a", "b"]);
}

#[test]
fn surefires_version_chooses_the_frameworks() {
    let project = Project::empty();
    let pom = |name: &str, body: String| {
        let id = format!("<groupId>g</groupId><artifactId>{name}</artifactId><version>1</version>");
        format!("<project><modelVersion>4.0.0</modelVersion>{id}{body}</project>")
    };
    let modules = "<packaging>pom</packaging><modules><module>old</module><module>new</module></modules>";
    project.write("pom.xml", pom("top", modules.into()));
    let libraries = [
        ["org.junit.jupiter", "junit-jupiter", "5.10.2"],
        ["junit", "junit", "4.13.2"],
        ["org.testng", "testng", "7.10.2"],
    ]
    .map(|[group, name, version]| {
        let id = format!("<groupId>{group}</groupId><artifactId>{name}</artifactId><version>{version}</version>");
        format!("<dependency>{id}</dependency>")
    });
    for (name, version) in [("old", "2.22.2"), ("new", "3.6.0-M1")] {
        let plugins = format!(
            "<plugin><artifactId>maven-compiler-plugin</artifactId><version>3.13.0</version></plugin>
             <plugin><artifactId>maven-surefire-plugin</artifactId><version>{version}</version><configuration>
               <environmentVariables><FORK>fork-${{surefire.forkNumber}}</FORK></environmentVariables>
             </configuration></plugin>"
        );
        let body =
            format!("<dependencies>{}</dependencies><build><plugins>{plugins}</plugins></build>", libraries.concat());
        project.write(format!("{name}/pom.xml"), pom(name, body));
        project.write(format!("{name}/src/test/java/ATest.java"), "class ATest { }");
    }
    project.gin_with_plugin(&["describe"]).succeeds();
    let described = project.json("target/gin/project.json")["project"].clone();
    let build: project::Project = serde_json::from_value(described).unwrap();
    let [old, new] = &build.modules[..] else { panic!("{:?}", names(&build.modules)) };
    assert_eq!((old.test_run.framework.as_deref(), new.test_run.framework.as_deref()), (Some("testng+junit4"), None));
    let jars = file_names(&new.test.classpath);
    assert!(jars.contains(&"junit-vintage-engine-5.10.2.jar") && jars.contains(&"testng-engine-1.1.0.jar"), "{jars:?}");
    assert_eq!(new.test_run.environment["FORK"], "fork-1");
    let mut build = build.build.unwrap();
    build.narrow_to("CalcTest");
    assert_eq!(build.arguments.last().unwrap(), "-Dtest=CalcTest");
    assert!(build.needed_because.is_empty() && build.sparing.contains(&"-Dtest=NoSuchTest".into()), "{build:?}");
}

#[test]
fn a_build_that_skips_its_tests_is_refused() {
    let ended = Project::fixture("reactor").goal("sample", &["-pl", "core", "-DskipTests"]);
    ended.exits_with(1).says("the build skips the tests of core");
}

#[test]
fn a_misspelt_element_in_the_pom_is_refused() {
    let project = Project::copy_of("examples/blog");
    project.edit("pom.xml", "<configuration>", "<configuration><patchCount>1</patchCount><wrokers>1</wrokers>");
    project.edit("pom.xml", "<properties>", "<properties><gin.version>1</gin.version>");
    project.maven(&["gin:improve"]).exits_with(1).says("there is no option `wrokers`. Did you mean `workers`?");
}
