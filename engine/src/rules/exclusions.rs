//! Code that is never edited. Each answer is the reason, as a clause.

use super::names_a_method;
use crate::Host;
use crate::evaluate::{Target, Workspace};
use crate::project::Project;
use crate::source::{Exclusion, Method, SourceFile, marks};

pub struct Exclusions<'a> {
    project: &'a Project,
    given: &'a [Exclusion],
}

impl<'a> Exclusions<'a> {
    /// Warns of exclusions that match nothing.
    pub fn new(workspace: &'a Workspace, given: &'a [Exclusion], host: &dyn Host) -> Exclusions<'a> {
        let exclusions = Exclusions { project: &workspace.project, given };
        let paths = workspace.source_paths();
        for exclusion in given {
            if !paths.iter().any(|(_, path)| exclusions.names(exclusion, path))
                && !exclusion.pattern.as_ref().is_some_and(|pattern| names_a_method(workspace, pattern))
            {
                host.warn(&format!("`{exclusion}` in `exclude` matches no main source, class or method."));
            }
        }
        exclusions
    }

    pub fn of_path(&self, path: &str) -> Option<String> {
        let (root, file) = (&self.project.root, self.project.root.join(path));
        let outputs = self.project.modules.iter().map(|module| &module.build_directory);
        let mut outputs = outputs.chain([&self.project.build_directory]);
        if outputs.any(|output| file.starts_with(output) && !root.starts_with(output)) {
            return Some("it is generated: it lies in the build directory".into());
        }
        self.given.iter().find(|exclusion| self.names(exclusion, path)).map(excluded_by)
    }

    pub fn of_file(&self, file: &SourceFile) -> Option<String> {
        let generated = || marks::has_generated_header(file).then(|| "its header says that it is generated".into());
        self.of_path(file.path()).or_else(generated)
    }

    /// Takes no account of the whole file's reasons.
    pub fn of_method(&self, file: &SourceFile, method: &Method) -> Option<String> {
        let names = |exclusion: &&Exclusion| exclusion.pattern.as_ref().is_some_and(|pattern| pattern.matches(method));
        let marked = || marks::forbidding_annotation(file, method).map(|mark| format!("it is marked {mark}"));
        self.given.iter().find(names).map(excluded_by).or_else(marked)
    }

    pub fn of_target(&self, target: &Target) -> Option<String> {
        self.of_file(&target.file).or_else(|| self.of_method(&target.file, &target.method))
    }

    fn names(&self, exclusion: &Exclusion, path: &str) -> bool {
        let file = self.project.root.join(path);
        let mut roots = self.project.modules.iter().flat_map(|module| &module.main.roots);
        let in_sources = roots.find_map(|root| file.strip_prefix(root).ok()?.to_str());
        exclusion.matches_file(path, &in_sources.unwrap_or(path).replace('\\', "/"))
    }
}

fn excluded_by(exclusion: &Exclusion) -> String {
    format!("`exclude` names it with `{exclusion}`")
}
