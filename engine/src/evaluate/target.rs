//! Methods, as both the source and the JVM know them.

use std::collections::HashMap;
use std::fmt;
use std::path::PathBuf;
use std::sync::Arc;

use itertools::Itertools;
use serde::{Deserialize, Serialize};

use super::Workspace;
use crate::jvm::{MethodRef, Request};
use crate::source::{Method, MethodPattern, SourceFile};
use crate::{Error, Result};

#[derive(Clone, Debug)]
pub struct Target {
    pub module: usize,
    pub file: Arc<SourceFile>,
    pub method: Method,
    pub reference: MethodRef,
}

impl fmt::Display for Target {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        self.method.fmt(f)
    }
}

impl Workspace {
    /// The methods that the patterns name, in the patterns' order. A pattern that names none is an error.
    pub fn targets(&self, patterns: &[MethodPattern]) -> Result<Vec<Target>> {
        let mut found = vec![Vec::new(); patterns.len()];
        for (module, path) in self.source_paths() {
            let file = match self.source(module, &path) {
                Err(Error::Input(_)) if !names_file(patterns, &path) => continue,
                file => file?,
            };
            let is_wanted = |method: &Method| patterns.iter().any(|pattern| pattern.matches(method));
            for target in self.targets_in(module, &file, is_wanted)? {
                let matching = patterns.iter().positions(|pattern| pattern.matches(&target.method));
                matching.for_each(|position| found[position].push(target.clone()));
            }
        }
        if let Some(position) = found.iter().position(Vec::is_empty) {
            return Err(self.unknown(&patterns[position]));
        }
        Ok(found.into_iter().flatten().unique_by(|target| (target.module, target.reference.clone())).collect())
    }

    /// The wanted methods of a file, less any that the build did not compile.
    pub fn targets_in(
        &self,
        module: usize,
        file: &Arc<SourceFile>,
        is_wanted: impl Fn(&Method) -> bool,
    ) -> Result<Vec<Target>> {
        let mut classes: HashMap<&str, Vec<CompiledMethod>> = HashMap::new();
        let mut targets = Vec::new();
        for method in file.methods().iter().filter(|method| is_wanted(method)) {
            if !classes.contains_key(&*method.class) {
                let path = self.main_classes(module).join(method.class.replace('.', "/") + ".class");
                let members = if path.is_file() { self.compiler(module).call(&ListMethods { path })? } else { vec![] };
                classes.insert(&method.class, members);
            }
            if let Some(member) = compiled_form(method, &classes[&*method.class]) {
                let reference = member.reference.clone();
                targets.push(Target { module, file: file.clone(), method: method.clone(), reference });
            }
        }
        Ok(targets)
    }

    fn unknown(&self, pattern: &MethodPattern) -> Error {
        let files = self.source_paths().into_iter().filter_map(|(module, path)| self.source(module, &path).ok());
        let methods: Vec<Method> = files.flat_map(|file| file.methods().to_vec()).collect();
        if methods.iter().any(|method| pattern.matches(method)) {
            return Error::Input(format!("{pattern} is in the sources but not in the classes. Rebuild the project."));
        }
        pattern.not_found(&methods)
    }
}

fn names_file(patterns: &[MethodPattern], path: &str) -> bool {
    let stem = path.rsplit('/').next().unwrap_or(path).trim_end_matches(".java");
    patterns.iter().any(|pattern| pattern.to_string().split(['.', '$']).any(|part| part == stem))
}

/// Lines tell overloads apart without resolving a type; parameters decide where the lines do not.
fn compiled_form<'m>(method: &Method, members: &'m [CompiledMethod]) -> Option<&'m CompiledMethod> {
    let candidates = members.iter().filter(|member| {
        member.reference.name == method.name
            && (member.line == 0 || method.lines.contains(&member.line) || method.name == "<init>")
            && member.parameters.len() >= method.parameters.len()
    });
    let agreement = |member: &&CompiledMethod| {
        let pairs = member.parameters.iter().rev().zip(method.parameters.iter().rev());
        let same_types = pairs.filter(|(erased, written)| **erased == erasure(written)).count();
        (method.lines.contains(&member.line), member.parameters.len() == method.parameters.len(), same_types)
    };
    candidates.max_set_by_key(agreement).into_iter().exactly_one().ok()
}

fn erasure(written: &str) -> String {
    let written = written.replace("...", "[]");
    let raw = match (written.find('<'), written.rfind('>')) {
        (Some(open), Some(close)) => format!("{}{}", &written[..open], &written[close + 1..]),
        _ => written,
    };
    raw.rsplit('.').next().unwrap_or_default().to_owned()
}

#[derive(Serialize)]
struct ListMethods {
    path: PathBuf,
}

#[derive(Deserialize)]
struct CompiledMethod {
    reference: MethodRef,
    parameters: Vec<String>,
    line: usize,
}

impl Request for ListMethods {
    const OPERATION: &str = "compile.ListMethods";
    type Reply = Vec<CompiledMethod>;
}
