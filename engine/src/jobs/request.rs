//! From a request to a job's result.

use std::collections::BTreeMap;
use std::path::Path;
use std::thread;

use serde::{Deserialize, Serialize};

use super::{Finished, Job, Output, Run};
use crate::extend::Extensions;
use crate::options::{Options, Shard};
use crate::project::Project;
use crate::propose::drawing;
use crate::{Cancel, Error, Host, Result};

/// A stack overflow would abort the build's JVM, and untouched pages cost nothing.
const STACK_SIZE: usize = 256 << 20;

#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct Request {
    pub job: Job,
    pub project: Project,
    /// From names such as `methodFile` to the text that the user gave.
    #[serde(default)]
    pub options: BTreeMap<String, String>,
}

/// Runs a job on a thread of its own with a large stack, and waits for it. A panic becomes [`Error::Fault`].
pub fn run(request: Request, host: &dyn Host, cancel: &Cancel) -> Result<Finished> {
    run_with(request, &Extensions::default(), host, cancel, super::run_job)
}

/// Like [`run`], where `work` takes the job's place.
pub(crate) fn run_with(
    request: Request,
    extensions: &Extensions,
    host: &dyn Host,
    cancel: &Cancel,
    work: impl FnOnce(&Run) -> Result<Finished> + Send,
) -> Result<Finished> {
    thread::scope(|scope| {
        let job = || run_here(request, extensions, host, cancel, work);
        let thread = thread::Builder::new().name("gin".to_owned()).stack_size(STACK_SIZE).spawn_scoped(scope, job);
        let thread = thread.map_err(|cause| Error::Input(format!("cannot start a thread: {cause}")))?;
        thread.join().unwrap_or_else(|panic| Err(Error::from_panic(&*panic)))
    })
}

/// The engine's options, where `edits` may also name the operators of extensions.
pub(crate) fn parse_options(
    job: Job,
    given: &BTreeMap<String, String>,
    root: &Path,
    extensions: &Extensions,
) -> Result<Options> {
    let (operators, families) = drawing::split(given.get("edits").map_or("", String::as_str), extensions);
    let mut given = given.clone();
    if !operators.is_empty() {
        given.remove("edits");
        given.extend((!families.is_empty()).then(|| ("edits".to_owned(), families)));
    }
    let mut options = Options::parse(job, &given, root)?;
    options.add_operators(operators);
    extensions.new_search(&options.search).map(|_| options)
}

fn run_here(
    Request { job, project, options: given }: Request,
    extensions: &Extensions,
    host: &dyn Host,
    cancel: &Cancel,
    work: impl FnOnce(&Run) -> Result<Finished>,
) -> Result<Finished> {
    let options = parse_options(job, &given, &project.root, extensions)?;
    for name in given.keys().filter(|name| !options.is_given(name)) {
        host.warn(&format!("The {} job does not take the option `{name}`, and ignores it.", job.name()));
    }
    let mut usual = project.build_directory.join("gin").join(job.name());
    usual.extend(options.shard.map(Shard::folder));
    let folder = options.output.clone().unwrap_or(usual);
    let output = Output::open(&folder, job, &options, &project)?;
    let run = Run { project, options, host, cancel, output, job, extensions };
    // Ctrl-C reaches child processes too, and whatever error their end causes is not the news.
    let work = || work(&run).map_err(|error| cancel.check().err().unwrap_or(error));
    let finished = run.output.watch(cancel, work)?;
    run.output.finish()?;
    Ok(finished)
}

#[cfg(test)]
mod tests {
    use std::path::PathBuf;

    use super::*;
    use crate::{Artifact, Level, Progress};

    struct PanickingHost;

    impl Host for PanickingHost {
        fn log(&self, _: Level, message: &str) {
            panic!("{message}");
        }

        fn progress(&self, _: &Progress) {}

        fn resolve(&self, artifact: &Artifact) -> Result<PathBuf> {
            panic!("{artifact}");
        }
    }

    #[test]
    fn a_panic_is_a_fault() {
        let options = BTreeMap::from([("patchCount".to_owned(), "1".to_owned())]);
        let request = Request { job: Job::Improve, project: Project::default(), options };
        let error = run(request, &PanickingHost, &Cancel::default()).unwrap_err();
        assert_eq!(error.exit_code(), 3);
        assert!(error.to_string().contains("does not take the option `patchCount`"), "{error}");
    }
}
