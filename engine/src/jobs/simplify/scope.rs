//! Which code the user's options and the project's rules leave open.

use itertools::Itertools;

use super::finding::Place;
use crate::edit::Edit;
use crate::evaluate::{Target, Workspace};
use crate::propose::method_file;
use crate::rules::{Exclusions, Refusals};
use crate::run::Run;
use crate::source::{Method, SourceFile, marks};
use crate::{Error, Result};

pub struct Scope<'a> {
    /// Empty where any method may change.
    pub named: Vec<Target>,
    pub exclusions: Exclusions<'a>,
    pub refusals: Refusals,
}

impl<'a> Scope<'a> {
    pub fn read(run: &'a Run, workspace: &'a Workspace, refusals: Refusals) -> Result<Scope<'a>> {
        let rows = run.options.method_file.as_deref().map(method_file::read).transpose()?.unwrap_or_default();
        let patterns = run.options.methods.iter().chain(rows.iter().map(|row| &row.pattern)).cloned().collect_vec();
        let named = if patterns.is_empty() { Vec::new() } else { workspace.targets(&patterns)? };
        refusals.warn_of_unknown_methods(workspace, run.host);
        let exclusions = Exclusions::new(workspace, &run.options.exclude, run.host);
        let reasons: Option<Vec<_>> = named.iter().map(|target| exclusions.of_target(target)).collect();
        if let Some((target, reason)) = named.first().zip(reasons.as_ref().and_then(|all| all.first())) {
            return Err(Error::Input(format!(
                "every named method is excluded, such as {target}: {reason}. Name another, or lift the exclusion."
            )));
        }
        Ok(Scope { named, exclusions, refusals })
    }

    pub fn paths(&self, workspace: &Workspace) -> Vec<(usize, String)> {
        let mut paths = workspace.source_paths();
        paths.retain(|(_, path)| {
            !path.ends_with("-info.java")
                && (self.named.is_empty() || self.named.iter().any(|it| it.file.path() == path))
        });
        paths
    }

    pub fn names(&self, method: &Method) -> bool {
        self.named.is_empty() || self.named.iter().any(|target| target.method == *method)
    }

    /// Code outside methods counts as named when its whole class is.
    pub fn holds(&self, file: &SourceFile, place: &Place) -> bool {
        let methods = if place.methods.is_empty() { neighbours(file, place) } else { place.methods.iter().collect() };
        self.named.is_empty() || !methods.is_empty() && methods.into_iter().all(|method| self.names(method))
    }

    /// Why the project does not want a kind of change to a method, as a clause.
    pub fn objection_to(&self, file: &SourceFile, method: &Method, kind: &str) -> Option<String> {
        self.exclusions.of_method(file, method).or_else(|| self.refusals.of_kind(method, kind))
    }

    /// Code outside methods goes by its own marks, and by what holds for its whole class.
    pub fn objection(&self, file: &SourceFile, place: &Place, kind: &str) -> Option<String> {
        let objection = |method| self.objection_to(file, method, kind);
        if !place.methods.is_empty() {
            return place.methods.iter().find_map(objection);
        }
        let reasons: Option<Vec<_>> = neighbours(file, place).into_iter().map(objection).collect();
        let mark = node_of(file, place).and_then(|node| marks::annotation_forbidding(file, node));
        mark.map(|mark| format!("it is marked {mark}")).or_else(|| reasons?.pop())
    }
}

/// The methods of the class that holds a place. An import belongs to the file's first class.
pub fn neighbours<'f>(file: &'f SourceFile, place: &Place) -> Vec<&'f Method> {
    let class = std::iter::successors(node_of(file, place), |node| node.parent()).find_map(|node| {
        let inside = file.methods().iter().filter(|method| node.byte_range().contains(&method.span.start));
        inside.min_by_key(|method| method.class.len())
    });
    file.methods().iter().filter(|method| class.is_some_and(|it| it.class == method.class)).collect()
}

fn node_of<'f>(file: &'f SourceFile, place: &Place) -> Option<tree_sitter::Node<'f>> {
    let Edit::Rewrite(rewrite) = &place.edit else { return None };
    file.tree().root_node().named_descendant_for_byte_range(rewrite.at.start, rewrite.at.end)
}
