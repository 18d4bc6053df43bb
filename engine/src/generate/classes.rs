//! The classes to write tests for.

use std::collections::BTreeMap;
use std::sync::Arc;

use itertools::Itertools;

use crate::evaluate::{Target, Workspace};
use crate::source::kinds::*;
use crate::source::{MethodPattern, SourceFile, syntax};
use crate::{Error, Host, Result};

/// This is a top-level class.
pub struct Class {
    pub module: usize,
    pub name: String,
    pub file: Arc<SourceFile>,
    /// These are the binary names of the class and of those within it.
    pub nest: Vec<String>,
    pub targets: Vec<Target>,
    /// All of it is wanted, and not only the targets.
    pub is_whole: bool,
}

/// Finds the classes that the patterns name. With no patterns, that is every class that has code.
pub fn named(workspace: &Workspace, patterns: &[MethodPattern], host: &dyn Host) -> Result<Vec<Class>> {
    let covers = |pattern: &MethodPattern, class: &str| format!("{class}.").starts_with(&format!("{pattern}."));
    let (nests, mut classes) = (Nests::of(workspace), Vec::new());
    for (module, path) in workspace.source_paths() {
        let file = match workspace.source(module, &path) {
            Err(Error::Input(why)) if patterns.is_empty() => {
                host.warn(&format!("Skipped: {why}"));
                continue;
            }
            Err(Error::Input(_)) => continue,
            file => file?,
        };
        crate::propose::subjects::warn_if_unread(host, &file);
        for name in with_code(&file, |class| nests.top_level(module, class))
            .into_iter()
            .filter(|it| patterns.is_empty() || patterns.iter().any(|pattern| covers(pattern, it)))
        {
            let Some(nest) = nests.0.get(&(module, name.clone())).cloned() else { continue };
            let targets =
                workspace.targets_in(module, &file, |method| nests.top_level(module, &method.class) == name)?;
            classes.push(Class { module, name, file: file.clone(), nest, targets, is_whole: true });
        }
    }
    let is_whole_class = |pattern: &&MethodPattern| classes.iter().any(|class| covers(pattern, &class.name));
    let narrower = patterns.iter().filter(|pattern| !is_whole_class(pattern)).cloned().collect_vec();
    if !narrower.is_empty() {
        classes.extend(holding(workspace, &workspace.targets(&narrower)?));
    }
    if classes.is_empty() {
        return Err(Error::Input("there is no class with code to test. Check the project's source folders.".into()));
    }
    Ok(classes.into_iter().unique_by(|class| (class.module, class.name.clone())).collect())
}

pub fn holding(workspace: &Workspace, targets: &[Target]) -> Vec<Class> {
    let nests = Nests::of(workspace);
    let key = |it: &Target| (it.module, nests.top_level(it.module, &it.method.class));
    let class = |first: &Target| {
        let (module, name) = key(first);
        let targets = targets.iter().filter(|other| key(other) == key(first)).cloned().collect();
        Some(Class {
            module,
            nest: nests.0.get(&key(first))?.clone(),
            name,
            file: first.file.clone(),
            targets,
            is_whole: false,
        })
    };
    targets.iter().unique_by(|target| key(target)).filter_map(class).collect()
}

/// Lists the top-level classes that have code. A record always has some, which its source does not show.
fn with_code(file: &SourceFile, top_level: impl Fn(&str) -> String) -> Vec<String> {
    let parts = syntax::children(file.tree().root_node());
    let package = parts.iter().find(|it| it.kind() == PACKAGE_DECLARATION).and_then(|it| syntax::children(*it).pop());
    let package = package.map_or(String::new(), |name| format!("{}.", file.text_of(name)));
    let records =
        parts.iter().filter(|it| it.kind() == RECORD_DECLARATION).filter_map(|it| it.child_by_field_name("name"));
    let declaring = file.methods().iter().map(|method| top_level(&method.class));
    declaring.chain(records.map(|name| format!("{package}{}", file.text_of(name)))).unique().collect()
}

/// These are the classes by module and top-level class, which comes first.
struct Nests(BTreeMap<(usize, String), Vec<String>>);

impl Nests {
    fn of(workspace: &Workspace) -> Nests {
        let mut nests = Nests(BTreeMap::new());
        for module in 0..workspace.project.modules.len() {
            for name in workspace.main_class_names(module).into_iter().sorted() {
                let key = (module, nests.top_level(module, &name));
                nests.0.entry(key).or_default().push(name);
            }
        }
        nests
    }

    /// Its own name may hold a `$` too.
    fn top_level(&self, module: usize, class: &str) -> String {
        let mut starts = class.match_indices('$').map(|(at, _)| class[..at].to_owned());
        starts.find(|start| self.0.contains_key(&(module, start.clone()))).unwrap_or(class.to_owned())
    }
}
