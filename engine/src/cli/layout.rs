//! A project described by flags.

use std::env::{self, consts::EXE_SUFFIX};
use std::ffi::OsString;
use std::path::{Path, PathBuf};

use crate::project::{Module, Project, SourceSet, TestRun};
use crate::{Error, Host, IoContext, Result};
use itertools::Itertools;

use super::gradle::Gradle;
use super::{description, maven};

/// Each PATHS is a list like Java's class path, and may be given more than once.
#[derive(Clone, Default, PartialEq, clap::Args)]
pub struct Layout {
    /// The project's folder. Tests run in it, patches apply from it, and other paths start at it
    #[arg(long, value_name = "PATH", default_value = ".")]
    pub root: PathBuf,
    /// Source folders [default: src/main/java]
    #[arg(long, value_name = "PATHS")]
    sources: Vec<OsString>,
    /// Test source folders [default: src/test/java]
    #[arg(long, value_name = "PATHS")]
    test_sources: Vec<OsString>,
    /// The compiled sources, which saves compiling them [default: gin compiles them]
    #[arg(long, value_name = "PATH")]
    classes: Option<PathBuf>,
    /// The compiled tests [default: gin compiles them]
    #[arg(long, value_name = "PATH")]
    test_classes: Option<PathBuf>,
    /// Resource folders [default: src/test/resources and src/main/resources]
    #[arg(long, value_name = "PATHS")]
    resources: Vec<OsString>,
    /// Libraries, JUnit among them; `lib/*` means every jar in `lib` [default: the build's, or lib/*]
    #[arg(long, value_name = "PATHS", alias = "class-path")]
    classpath: Vec<OsString>,
    /// The sources' encoding [default: UTF-8]
    #[arg(long, value_name = "NAME")]
    encoding: Option<String>,
    /// The Java release to compile for [default: the JDK's own]
    #[arg(long, value_name = "NUMBER")]
    release: Option<u16>,
    /// One argument for javac; may be repeated
    #[arg(long, value_name = "ARGUMENT", allow_hyphen_values = true)]
    compiler_arg: Vec<String>,
    /// One argument for the JVMs that run tests, after `-ea`; may be repeated
    #[arg(long, value_name = "ARGUMENT", allow_hyphen_values = true)]
    jvm_arg: Vec<String>,
    /// The JDK [default: JAVA_HOME, or the `java` on the PATH]
    #[arg(long, value_name = "PATH")]
    java_home: Option<PathBuf>,
    /// One argument for Maven or Gradle when gin asks the build, such as `-Pfast`; may be repeated
    #[arg(long, value_name = "ARGUMENT", allow_hyphen_values = true)]
    pub build_arg: Vec<String>,
    /// The Maven to ask [default: the `mvn` on the PATH]
    #[arg(long, value_name = "PATH")]
    pub maven_home: Option<PathBuf>,
    /// A file that `gin describe` wrote, in the place of the build and of all these flags
    #[arg(long, value_name = "PATH")]
    project: Option<PathBuf>,
}

impl Layout {
    pub fn of_build(root: PathBuf) -> Layout {
        Layout { root, ..Layout::default() }
    }

    pub fn describe(self, host: &dyn Host) -> Result<Project> {
        let root = dunce::canonicalize(&self.root).cannot("find", &self.root)?;
        if let Some(file) = &self.project {
            if !self.leaves_all_to_the_build() {
                return Err(Error::Input("`--project` describes the project, so leave out the flags that do.".into()));
            }
            return description::read(&root.join(file));
        }
        if let Some(gradle) = self.gradle(&root)? {
            return gradle.describe(&self.build_arg, host);
        }
        if self.leaves_all_to_the_build()
            && root.join("pom.xml").is_file()
            && let Some(project) = maven::describe(&root, self.maven_home.as_deref(), &self.build_arg, host)?
        {
            return Ok(project);
        }
        let sources = paths(&root, &self.sources, &["src/main/java"])?;
        let test_sources = paths(&root, &self.test_sources, &["src/test/java"])?;
        if sources.is_empty() {
            let root = root.display();
            return Err(Error::Input(format!("there are no sources in {root}. Name their folder with `--sources`.")));
        }
        let build = maven::build(&root, self.maven_home.as_deref(), &self.build_arg, self.leaves_all_to_the_build());
        let java = self.java(&root)?;
        let resources = paths(&root, &self.resources, &["src/test/resources", "src/main/resources"])?;
        let classpath = [resources, self.libraries(&root, host)?].concat();
        let release = self.release.into_iter().flat_map(|release| ["--release".to_owned(), release.to_string()]);
        let compiler_arguments = release.chain(self.compiler_arg).collect();
        let find = |folder: PathBuf| dunce::canonicalize(root.join(&folder)).cannot("find", &folder);
        let (classes, test_classes) = (self.classes.map(find).transpose()?, self.test_classes.map(find).transpose()?);
        let main = SourceSet {
            roots: sources,
            encoding: self.encoding,
            compiler_arguments,
            classpath,
            classes,
            ..SourceSet::default()
        };
        let module = Module {
            name: root.file_name().unwrap_or_default().to_string_lossy().into_owned(),
            build_directory: root.join("target"),
            java,
            compiler_java: None,
            analyzers: Default::default(),
            test: SourceSet { roots: test_sources, classes: test_classes, ..main.clone() },
            main,
            test_run: TestRun {
                jvm_arguments: [vec!["-ea".to_owned()], self.jvm_arg].concat(),
                environment: description::environment(),
                working_directory: root.clone(),
                ..TestRun::default()
            },
        };
        Ok(Project { root, build_directory: module.build_directory.clone(), modules: vec![module], build })
    }

    /// The same flags for another checkout, whose sources gin compiles. Absolute paths into the project follow.
    pub fn moved_to(&self, root: &Path) -> Result<Layout> {
        let ours = dunce::canonicalize(&self.root).cannot("find", &self.root)?;
        let moved = |lists: &[OsString]| {
            let paths = lists.iter().flat_map(env::split_paths).map(|path| ours.join(path));
            // What the checkout lacks, such as jars that are not checked in, is the same for both.
            let counterpart = |path: &Path| Some(root.join(path.strip_prefix(&ours).ok()?));
            paths.map(|path| counterpart(&path).filter(|it| expand(it).is_ok()).unwrap_or(path).into()).collect()
        };
        let has_lib = self.classpath.is_empty() && !root.join("pom.xml").is_file() && ours.join("lib").is_dir();
        let has_lib = has_lib && Gradle::at(root).is_none();
        Ok(Layout {
            root: root.to_owned(),
            sources: moved(&self.sources),
            test_sources: moved(&self.test_sources),
            resources: moved(&self.resources),
            classpath: if has_lib { moved(&["lib/*".into()]) } else { moved(&self.classpath) },
            project: None,
            classes: None,
            test_classes: None,
            java_home: self.java_home.as_ref().map(|home| ours.join(home)),
            ..self.clone()
        })
    }

    /// The build to ask, unless flags or a POM describe the project.
    fn gradle(&self, root: &Path) -> Result<Option<Gradle>> {
        let gradle = Gradle::at(root).filter(|_| self.classpath.is_empty() && !root.join("pom.xml").is_file());
        if gradle.is_some() && !self.leaves_all_to_the_build() {
            return Err(Error::Input(
                "the Gradle build describes the project, so leave out the flags that do. Or describe all of it with \
                 flags, `--classpath` among them."
                    .into(),
            ));
        }
        Ok(gradle)
    }

    fn leaves_all_to_the_build(&self) -> bool {
        let Layout { root, build_arg, maven_home, project, .. } = self.clone();
        *self == Layout { root, build_arg, maven_home, project, ..Layout::default() }
    }

    fn libraries(&self, root: &Path, host: &dyn Host) -> Result<Vec<PathBuf>> {
        if self.classpath.is_empty() && root.join("pom.xml").is_file() {
            host.info("Taking only the libraries from pom.xml, and none of its compiler and test settings.");
            return maven::dependencies(root);
        }
        paths(root, &self.classpath, &["lib/*"])
    }

    pub fn java(&self, root: &Path) -> Result<PathBuf> {
        let home = self.java_home.clone().or(env::var_os("JAVA_HOME").filter(|home| !home.is_empty()).map(Into::into));
        let (folders, place) = match home {
            Some(home) => (vec![root.join(&home).join("bin")], format!("in {}", home.join("bin").display())),
            None => (env::split_paths(&env::var_os("PATH").unwrap_or_default()).collect(), "on the PATH".to_owned()),
        };
        let mut candidates = folders.iter().map(|folder| folder.join(format!("java{EXE_SUFFIX}")));
        let java = candidates.find(|java| java.is_file()).ok_or_else(|| {
            Error::Input(format!("there is no `java` {place}. Install a JDK, or name one with `--java-home`."))
        })?;
        dunce::canonicalize(&java).cannot("find", &java)
    }
}

/// The paths in `lists`, which must exist; with none, those of `defaults` that do.
fn paths(root: &Path, lists: &[OsString], defaults: &[&str]) -> Result<Vec<PathBuf>> {
    if lists.is_empty() {
        return Ok(defaults.iter().flat_map(|default| expand(&root.join(default)).unwrap_or_default()).collect());
    }
    let given = lists.iter().flat_map(env::split_paths).filter(|path| !path.as_os_str().is_empty());
    given.map(|path| expand(&root.join(path))).flatten_ok().collect()
}

pub fn expand(path: &Path) -> Result<Vec<PathBuf>> {
    let Some(folder) = path.parent().filter(|_| path.ends_with("*")) else {
        return Ok(vec![dunce::canonicalize(path).cannot("find", path)?]);
    };
    let files: Vec<_> =
        folder.read_dir().and_then(|files| files.map_ok(|file| file.path()).collect()).cannot("list", folder)?;
    let is_jar = |file: &PathBuf| file.extension().is_some_and(|extension| extension.eq_ignore_ascii_case("jar"));
    Ok(files.into_iter().filter(is_jar).sorted().collect())
}
