//! What a run works on: the files, the transformations and the analyzer.

use std::fs::File;
use std::io::BufReader;
use std::path::Path;

use strum::VariantArray;
use zip::ZipArchive;

use super::analyzers::Analyzer;
use super::differences::{Difference, Transformed};
use super::program::{Analysis, Program, Warning};
use crate::edit::rewrite::equivalent::{self, Step, Transformation};
use crate::edit::rewrite::simplify;
use crate::evaluate::{Target, Workspace, parallel};
use crate::rules::Exclusions;
use crate::run::Run;
use crate::source::{Facts, Method, SourceFile};
use crate::{Error, Result};

const BATCH_WITHOUT_ANALYZER: usize = 100;

pub struct Experiment<'a> {
    pub run: &'a Run<'a>,
    pub workspace: &'a Workspace,
    pub analyzer: Option<Analyzer<'a>>,
    pub transformations: &'a [Transformation],
    /// The methods that the user named. With none, the whole project is transformed.
    pub targets: Vec<Target>,
    exclusions: Exclusions<'a>,
    /// For each module, the annotations on its class path that could stand for one another.
    annotations: Vec<Vec<&'static str>>,
}

impl<'a> Experiment<'a> {
    pub fn new(run: &'a Run, workspace: &'a Workspace) -> Result<Experiment<'a>> {
        let options = &run.options;
        let modules = 0..workspace.project.modules.len();
        Ok(Experiment {
            run,
            workspace,
            targets: if options.methods.is_empty() { Vec::new() } else { workspace.targets(&options.methods)? },
            analyzer: options.analyzer.as_deref().map(|name| Analyzer::choose(run, workspace, name)).transpose()?,
            transformations: match &options.transformations[..] {
                [] => Transformation::VARIANTS,
                chosen => chosen,
            },
            exclusions: Exclusions::new(workspace, &options.exclude, run.host),
            annotations: modules
                .map(|module| workspace.javac(module).classpath.iter().flat_map(|it| annotations_in(it)).collect())
                .collect(),
        })
    }

    /// The files to transform, each with its module.
    pub fn files(&self) -> Result<Vec<(usize, String)>> {
        let mut files = Vec::new();
        for (module, path) in self.workspace.source_paths() {
            let is_named = self.targets.is_empty() || self.targets.iter().any(|target| target.file.path() == path);
            if !is_named || path.ends_with("-info.java") {
                continue;
            }
            match self.workspace.source(module, &path) {
                Ok(file) if self.exclusions.of_file(&file).is_some() => {}
                Ok(file) if simplify::is_understood(&file) => files.push((module, path)),
                Ok(_) => {
                    self.run.host.warn(&format!("Skipped {path}: its syntax is not understood, or nests too deeply"))
                }
                Err(Error::Input(why)) => self.run.host.warn(&format!("Skipped: {why}")),
                Err(error) => return Err(error),
            }
        }
        if files.is_empty() {
            return Err(Error::Input("there is no source to transform. Check the main sources and `exclude`.".into()));
        }
        Ok(files)
    }

    /// `None` stands for the code outside all methods, which belongs to a file whose methods are all named.
    pub fn may_change(&self, original: &SourceFile, method: Option<&Method>) -> bool {
        let is_named = |method: &Method| {
            let is_it = |target: &Target| target.file.path() == original.path() && target.method == *method;
            self.targets.is_empty() || self.targets.iter().any(is_it)
        };
        match method {
            Some(method) => is_named(method) && self.exclusions.of_method(original, method).is_none(),
            None => original.methods().iter().all(is_named),
        }
    }

    pub fn steps(&self, module: usize, file: &SourceFile, facts: &Facts, is_late: impl Fn() -> bool) -> Vec<Step> {
        equivalent::steps(file, facts, self.transformations, &self.annotations[module], is_late)
    }

    pub fn analyse(&self, programs: &[&Program]) -> Result<Vec<Analysis>> {
        self.analyzer.as_ref().map_or(Ok(vec![Ok(Vec::new()); programs.len()]), |it| it.analyse(programs))
    }

    pub fn differences(&self, edit: &Transformed, before: &[Warning], after: &Analysis) -> Vec<Difference> {
        edit.differences(before, after, !self.analyzer.as_ref().is_some_and(Analyzer::ignores_form))
    }

    pub fn batch_size(&self) -> usize {
        self.analyzer.as_ref().map_or(BATCH_WITHOUT_ANALYZER, Analyzer::batch_size)
    }

    /// Works on several items at a time. The threads share one compiler, and so need no state of their own.
    pub fn in_parallel<I: Sync, O: Send>(&self, items: &[I], work: impl Fn(&I) -> Result<O> + Sync) -> Result<Vec<O>> {
        parallel::map(&mut vec![(); self.run.options.workers.get()], items, |(), item| {
            self.run.cancel.check()?;
            work(item)
        })
    }
}

fn annotations_in(entry: &Path) -> Vec<&'static str> {
    let jar = File::open(entry).ok().and_then(|file| ZipArchive::new(BufReader::new(file)).ok());
    let holds = |name: &&str| {
        let class = name.replace('.', "/") + ".class";
        jar.as_ref().map_or_else(|| entry.join(&class).is_file(), |jar| jar.index_for_name(&class).is_some())
    };
    equivalent::library_annotations().filter(holds).collect()
}
