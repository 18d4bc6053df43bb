//! Fetches the frameworks, and runs each on a program in a JVM of its own.

use std::path::PathBuf;
use std::process::Command;
use std::time::Duration;
use std::{env, fs};

use itertools::Itertools;

use super::graph::{ENTRY, View};
use super::program::class_of;
use super::subject::Subject;
use crate::evaluate::{Workspace, parallel};
use crate::jvm::{run_tool, set_environment, shell};
use crate::run::Run;
use crate::{Artifact, Error, IoContext, Progress, Result, options};

const TIME_LIMIT: Duration = Duration::from_secs(600);
const JVM_FLAGS: [&str; 5] =
    ["-Xmx1800m", "-Xss16m", "-XX:+UseSerialGC", "-XX:-UsePerfData", "-XX:TieredStopAtLevel=1"];
pub const WHOLE_RUN: &str = "the whole run";

pub struct Known {
    name: &'static str,
    version: &'static str,
    artifacts: &'static [&'static str],
    /// The name and the source of the program that drives it. It is compiled against the version that is asked for.
    pub adapter: (&'static str, &'static str),
}

const KNOWN: [Known; 3] = [
    Known {
        name: "soot",
        version: "4.7.1",
        artifacts: &["org.soot-oss:soot"],
        adapter: ("SootGraphs.java", include_str!("adapters/SootGraphs.java")),
    },
    Known {
        name: "sootup",
        version: "3.0.1",
        artifacts: &["org.soot-oss:sootup.callgraph", "org.soot-oss:sootup.java.bytecode.frontend"],
        adapter: ("SootUpGraphs.java", include_str!("adapters/SootUpGraphs.java")),
    },
    Known {
        name: "wala",
        version: "1.6.12",
        artifacts: &["com.ibm.wala:com.ibm.wala.core"],
        adapter: ("WalaGraphs.java", include_str!("adapters/WalaGraphs.java")),
    },
];

pub struct Framework {
    /// Such as `wala:1.6.12`, or `command`.
    pub name: String,
    pub tool: Tool,
}

pub enum Tool {
    Known(&'static Known, Vec<PathBuf>),
    Command(String),
}

impl Framework {
    /// Those that the options name. With no word of any, all that gin knows.
    pub fn all(run: &Run) -> Result<Vec<Framework>> {
        let command = run.options.framework_command.clone();
        let every = KNOWN.iter().map(|it| it.name).filter(|_| command.is_none()).join(",");
        let versions = KNOWN.each_ref().map(|it| (it.name, it.version));
        let named =
            options::Tool::list(run.options.frameworks.as_ref().unwrap_or(&every), &versions, "frameworkCommand")?;
        let known = named.into_iter().map(|options::Tool { name, version }| {
            let known = KNOWN.iter().find(|it| it.name == name).expect("the list has only these");
            run.host.progress(&Progress { phase: "fetching", subject: Some(known.name.into()), ..Progress::default() });
            let artifacts: Vec<Artifact> =
                known.artifacts.iter().map(|it| format!("{it}:{version}").parse()).try_collect()?;
            let tool = Tool::Known(known, run.host.resolve_with_dependencies(&artifacts)?);
            Ok(Framework { name: format!("{}:{version}", known.name), tool })
        });
        known.chain(command.map(|line| Ok(Framework { name: "command".into(), tool: Tool::Command(line) }))).collect()
    }

    /// A crash or a time-out is among the view's failures, beside all that was written before it.
    pub fn view(&self, run: &Run, workspace: &Workspace, subject: &Subject) -> Result<View> {
        let folder = workspace.new_folder("framework-")?;
        let (file, module) = (folder.path().join("graph.tsv"), &workspace.project.modules[0]);
        let join = |paths: &[PathBuf]| env::join_paths(paths).map_err(|cause| Error::Input(format!("{cause}.")));
        let mut command = match &self.tool {
            Tool::Known(..) => Command::new(module.compiler_java.as_ref().unwrap_or(&module.java)),
            Tool::Command(line) => shell(line),
        };
        set_environment(&mut command, &module.test_run.environment);
        if let Tool::Known(Known { adapter: (name, source), .. }, jars) = &self.tool {
            fs::write(folder.path().join(name), source).cannot("write to", folder.path())?;
            command.current_dir(folder.path()).env("CLASSPATH", join(jars)?).args(JVM_FLAGS).arg(name);
            command.arg(subject.classes()).arg(join(&subject.libraries)?).arg(&file);
        } else {
            command.current_dir(&run.project.root).env("GIN_GRAPH", &file).env("GIN_MAIN", class_of(ENTRY));
            command.env("GIN_CLASSES", subject.classes()).env("GIN_CLASSPATH", join(&subject.libraries)?);
        }
        let failure = run_tool(command, run.options.timeout.unwrap_or(TIME_LIMIT), run.cancel)?.failure();
        if let Some(why) = failure.as_ref().filter(|it| it.contains("error: compilation failed")) {
            return Err(Error::Input(format!(
                "{} needs a later JDK, or has another API than the versions that gin knows. Name another version, or \
                 drive it by `frameworkCommand`. It {why}",
                self.name
            )));
        }
        let bytes = fs::read(&file).unwrap_or_default();
        let text = encoding_rs::UTF_8.decode(&bytes).0;
        // A graph that was cut short would seem to miss calls.
        let whole = failure.as_ref().map_or(&*text, |_| text.rsplit_once("\n\n").map_or("", |(whole, _)| whole));
        let mut view = View::parse(whole, &subject.program).map_err(|why| {
            Error::Input(format!("in the graph of {}, {why}. See the format in the manual.", self.name))
        })?;
        if let Tool::Known(Known { adapter: (name, _), .. }, _) = &self.tool
            && let Some((part, how)) = view.failures.iter().find(|(_, how)| how.contains(&format!("({name}:")))
        {
            return Err(Error::Fault(format!("gin's set-up of {} fails on {part}: {how}", self.name)));
        }
        let silence = (view.graphs.is_empty() && view.failures.is_empty()).then(|| "writes no graph".to_owned());
        view.failures.extend(failure.or(silence).map(|how| (WHOLE_RUN.to_owned(), how)));
        Ok(view)
    }
}

/// Runs so many frameworks at once as there are workers.
pub fn view_all(
    run: &Run,
    workspace: &Workspace,
    frameworks: &[Framework],
    (subject, phase): (&Subject, &'static str),
) -> Result<Vec<View>> {
    let numbered = frameworks.iter().enumerate().collect_vec();
    parallel::map(&mut vec![(); run.options.workers.get()], &numbered, |(), &(number, framework)| {
        let (subject_name, fraction) = (Some(framework.name.clone()), number as f64 / frameworks.len() as f64);
        run.host.progress(&Progress { phase, subject: subject_name, fraction, ..Progress::default() });
        framework.view(run, workspace, subject)
    })
}
