//! Where a simplification lies, which may be outside any method.

use std::ops::Range;

use serde::Serialize;

use crate::edit::Edit;
use crate::edit::rewrite::Rewrite;
use crate::propose::Editable;
use crate::source::{Method, SourceFile, marks};

#[derive(Clone, Serialize)]
pub struct Place {
    pub line: usize,
    /// Empty for an import, a field or an initialiser.
    #[serde(serialize_with = "names")]
    pub methods: Vec<Method>,
    #[serde(skip)]
    pub edit: Edit,
}

impl Place {
    pub fn of(file: &SourceFile, rewrite: &Rewrite) -> Place {
        let touches = |span: &Range<usize>| rewrite.ranges().any(|it| it.start < span.end && span.start < it.end);
        let methods = file.methods().iter().filter(|method| touches(&method.span)).cloned().collect();
        Place { line: file.line_of(rewrite.at.start), methods, edit: Edit::Rewrite(rewrite.clone()) }
    }

    /// Code outside methods counts as named when its whole class is.
    pub fn is_named(&self, editable: &Editable, file: &SourceFile) -> bool {
        let methods = if self.methods.is_empty() { self.neighbours(file) } else { self.methods.iter().collect() };
        editable.named.is_empty() || !methods.is_empty() && methods.into_iter().all(|method| editable.names(method))
    }

    /// Code outside methods goes by its own marks, and by what holds for its whole class.
    pub fn objection(&self, editable: &Editable, file: &SourceFile, kind: &str) -> Option<String> {
        let objection = |method| editable.objection(file, method, kind);
        if !self.methods.is_empty() {
            return self.methods.iter().find_map(objection);
        }
        let reasons: Option<Vec<_>> = self.neighbours(file).into_iter().map(objection).collect();
        let mark = self.node(file).and_then(|node| marks::annotation_forbidding(file, node));
        mark.map(|mark| format!("it is marked {mark}")).or_else(|| reasons?.pop())
    }

    /// The methods of the class that holds it. An import belongs to the file's first class.
    pub fn neighbours<'f>(&self, file: &'f SourceFile) -> Vec<&'f Method> {
        let class = std::iter::successors(self.node(file), |node| node.parent()).find_map(|node| {
            let inside = file.methods().iter().filter(|method| node.byte_range().contains(&method.span.start));
            inside.min_by_key(|method| method.class.len())
        });
        file.methods().iter().filter(|method| class.is_some_and(|it| it.class == method.class)).collect()
    }

    fn node<'f>(&self, file: &'f SourceFile) -> Option<tree_sitter::Node<'f>> {
        let Edit::Rewrite(rewrite) = &self.edit else { return None };
        file.tree().root_node().named_descendant_for_byte_range(rewrite.at.start, rewrite.at.end)
    }
}

fn names<S: serde::Serializer>(methods: &[Method], serializer: S) -> Result<S::Ok, S::Error> {
    serializer.collect_seq(methods.iter().map(Method::to_string))
}
