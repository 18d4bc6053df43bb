//! A project described by flags.

use std::env::{self, consts::EXE_SUFFIX};
use std::ffi::OsString;
use std::path::{Path, PathBuf};

use crate::project::{Module, Project, SourceSet, TestRun};
use crate::{Error, Host, IoContext, Result};
use itertools::Itertools;

use super::files::existing;
use super::{description, gradle, maven};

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

#[derive(Clone, Copy)]
enum BuildTool {
    Maven,
    Gradle,
}

impl Layout {
    pub fn describe(self, host: &dyn Host) -> Result<Project> {
        let root = existing(&self.root)?;
        let (is_left_to_build, maven_home) = (self.leaves_all_to_the_build(), self.maven_home.as_deref());
        let tool = self.build_tool(&root);
        match (&self.project, tool, is_left_to_build) {
            (Some(file), _, true) => return description::read(&root.join(file)),
            (Some(_), _, false) => {
                return Err(Error::Input("`--project` describes the project, so leave out the flags that do.".into()));
            }
            (_, Some(BuildTool::Gradle), true) => return gradle::describe(&root, &self.build_arg, host),
            (_, Some(BuildTool::Gradle), false) => {
                return Err(Error::Input(
                    "the Gradle build describes the project, so leave out the flags that do. Or describe all of it \
                     with flags, `--classpath` among them."
                        .into(),
                ));
            }
            (_, Some(BuildTool::Maven), true) => {
                if let Some(project) = maven::describe(&root, maven_home, &self.build_arg, host)? {
                    return Ok(project);
                }
            }
            _ => {}
        }
        let sources = paths(&root, &self.sources, &["src/main/java"])?;
        let test_sources = paths(&root, &self.test_sources, &["src/test/java"])?;
        if sources.is_empty() {
            let root = root.display();
            return Err(Error::Input(format!("there are no sources in {root}. Name their folder with `--sources`.")));
        }
        let build = maven::build(&root, maven_home, &self.build_arg, is_left_to_build);
        let mut module = self.empty_module(&root)?;
        let resources = paths(&root, &self.resources, &["src/test/resources", "src/main/resources"])?;
        let libraries = if let Some(BuildTool::Maven) = tool {
            host.info("Taking only the libraries from pom.xml, and none of its compiler and test settings.");
            maven::dependencies(&root)?
        } else {
            paths(&root, &self.classpath, &["lib/*"])?
        };
        let release = self.release.into_iter().flat_map(|release| ["--release".to_owned(), release.to_string()]);
        let find = |folder: Option<PathBuf>| folder.map(|it| existing(root.join(it))).transpose();
        module.main = SourceSet {
            roots: sources,
            encoding: self.encoding,
            compiler_arguments: release.chain(self.compiler_arg).collect(),
            classpath: [resources, libraries].concat(),
            classes: find(self.classes)?,
            ..SourceSet::default()
        };
        module.test = SourceSet { roots: test_sources, classes: find(self.test_classes)?, ..module.main.clone() };
        module.test_run.jvm_arguments = [vec!["-ea".to_owned()], self.jvm_arg].concat();
        Ok(Project { root, build_directory: module.build_directory.clone(), modules: vec![module], build })
    }

    /// Whether neither the folder nor any flag tells of a project.
    pub fn is_empty(&self) -> bool {
        let has_sources = !self.sources.is_empty() || self.root.join("src/main/java").is_dir();
        !has_sources && self.project.is_none() && self.build_tool(&self.root).is_none()
    }

    /// For a job that needs only a JDK and a folder for its results.
    pub fn without_sources(&self) -> Result<Project> {
        let root = existing(&self.root)?;
        let module = self.empty_module(&root)?;
        Ok(Project { root, build_directory: module.build_directory.clone(), modules: vec![module], build: None })
    }

    /// A module with no sources yet, whose tests run in `root` with this process's environment.
    pub fn empty_module(&self, root: &Path) -> Result<Module> {
        Ok(Module {
            name: root.file_name().unwrap_or_default().to_string_lossy().into(),
            build_directory: root.join("target"),
            java: self.java(root)?,
            test_run: TestRun {
                environment: description::environment(),
                working_directory: root.into(),
                ..TestRun::default()
            },
            ..Module::default()
        })
    }

    /// The same flags for another checkout, whose sources gin compiles. Absolute paths into the project follow.
    pub fn moved_to(&self, root: &Path) -> Result<Layout> {
        let ours = existing(&self.root)?;
        let moved = |lists: &[OsString]| {
            let paths = lists.iter().flat_map(env::split_paths).map(|path| ours.join(path));
            // What the checkout lacks, such as jars that are not checked in, is the same for both.
            let counterpart = |path: &Path| Some(root.join(path.strip_prefix(&ours).ok()?));
            paths.map(|path| counterpart(&path).filter(|it| expand(it).is_ok()).unwrap_or(path).into()).collect()
        };
        let has_lib = self.classpath.is_empty() && self.build_tool(root).is_none() && ours.join("lib").is_dir();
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

    /// The build in `root`, unless `--classpath` takes its place.
    fn build_tool(&self, root: &Path) -> Option<BuildTool> {
        if !self.classpath.is_empty() {
            None
        } else if root.join("pom.xml").is_file() {
            Some(BuildTool::Maven)
        } else {
            (gradle::has_script(root, "settings") || gradle::has_script(root, "build")).then_some(BuildTool::Gradle)
        }
    }

    fn leaves_all_to_the_build(&self) -> bool {
        let Layout { root, build_arg, maven_home, project, .. } = self.clone();
        *self == Layout { root, build_arg, maven_home, project, ..Layout::default() }
    }

    fn java(&self, root: &Path) -> Result<PathBuf> {
        let home = self.java_home.clone().or(env::var_os("JAVA_HOME").filter(|home| !home.is_empty()).map(Into::into));
        let (folders, place) = match home {
            Some(home) => (vec![root.join(&home).join("bin")], format!("in {}", home.join("bin").display())),
            None => (env::split_paths(&env::var_os("PATH").unwrap_or_default()).collect(), "on the PATH".to_owned()),
        };
        let mut candidates = folders.iter().map(|folder| folder.join(format!("java{EXE_SUFFIX}")));
        existing(candidates.find(|java| java.is_file()).ok_or_else(|| {
            Error::Input(format!("there is no `java` {place}. Install a JDK, or name one with `--java-home`."))
        })?)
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

/// Expands `lib/*` to the jars in `lib`, as Java does. Any other path must exist.
pub fn expand(path: &Path) -> Result<Vec<PathBuf>> {
    let Some(folder) = path.parent().filter(|_| path.ends_with("*")) else {
        return Ok(vec![existing(path)?]);
    };
    let files: Vec<_> =
        folder.read_dir().and_then(|files| files.map_ok(|file| file.path()).collect()).cannot("list", folder)?;
    let is_jar = |file: &PathBuf| file.extension().is_some_and(|extension| extension.eq_ignore_ascii_case("jar"));
    Ok(files.into_iter().filter(is_jar).sorted().collect())
}
