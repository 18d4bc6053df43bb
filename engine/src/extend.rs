//! Your own edits, objectives and searches.
//!
//! Implement a trait, and hand it to [`Extensions`] in a `main` of your own. That program is the `gin` command, and
//! knows the new name. `examples/extensions` has one of each.

use itertools::Itertools;

pub use crate::edit::Patch;
use crate::edit::{Edit, Site};
use crate::evaluate::TestResult;
pub use crate::search::{Arena, Scored, Search};
use crate::search::{GeneticProgramming, LocalSearch, Nsga2, RandomSearch};
use crate::source::{Method, SourceFile, syntax};
use crate::{Error, Result};

/// A kind of edit, for the `edits` option.
pub trait Operator: Sync {
    /// The texts that may take the place of a node. It is asked about every node in the body of a method.
    fn replacements(&self, node: Node) -> Vec<String>;
}

/// Something to minimise, for the `objectives` option.
pub trait Objective: Sync {
    /// Zero or more. It should be the same each time, since any lower cost counts as better.
    fn cost(&self, variant: &Evaluated) -> f64;
}

/// A piece of Java syntax. Kinds and fields are those of tree-sitter's Java grammar.
#[derive(Clone, Copy)]
pub struct Node<'a> {
    site: &'a Site,
    node: tree_sitter::Node<'a>,
}

impl<'a> Node<'a> {
    /// Such as `if_statement` or `method_invocation`.
    pub fn kind(self) -> &'a str {
        self.node.kind()
    }

    pub fn text(self) -> &'a str {
        self.site.file.text_of(self.node)
    }

    /// A part with a name, such as `condition`, `left` or `operator`.
    pub fn field(self, name: &str) -> Option<Node<'a>> {
        self.node.child_by_field_name(name).map(|node| Node { node, ..self })
    }

    /// Its parts, without punctuation and comments.
    pub fn children(self) -> Vec<Node<'a>> {
        syntax::children(self.node).into_iter().map(|node| Node { node, ..self }).collect()
    }

    pub fn parent(self) -> Option<Node<'a>> {
        self.node.parent().map(|node| Node { node, ..self })
    }

    /// An expression's type according to javac, erased: `int`, `java.util.List`.
    pub fn type_name(self) -> Option<&'a str> {
        Some(&self.site.facts.as_ref()?.type_of(self.node)?.erased)
    }
}

/// A variant that compiled, after its tests have run.
pub struct Evaluated<'a> {
    pub(crate) source: &'a str,
    pub(crate) tests: &'a [TestResult],
}

impl Evaluated<'_> {
    /// The patched file.
    pub fn source(&self) -> &str {
        self.source
    }

    /// The calls and loop turns of project and test code.
    pub fn steps(&self) -> u64 {
        self.tests.iter().map(|test| test.steps.unsigned_abs()).sum()
    }

    /// The basic blocks of main code that ran.
    pub fn blocks(&self) -> u64 {
        self.tests.iter().map(|test| test.blocks.unsigned_abs()).sum()
    }
}

type NewSearch = Box<dyn Fn() -> Box<dyn Search> + Sync>;

/// The operators, objectives and searches that options can name.
pub struct Extensions {
    operators: Vec<(&'static str, Box<dyn Operator>)>,
    objectives: Vec<(&'static str, Box<dyn Objective>)>,
    searches: Vec<(&'static str, NewSearch)>,
}

impl Default for Extensions {
    fn default() -> Extensions {
        Extensions { operators: Vec::new(), objectives: Vec::new(), searches: Vec::new() }
            .search("local", LocalSearch::default)
            .search("gp", || GeneticProgramming)
            .search("nsga2", || Nsga2)
            .search("random", || RandomSearch)
    }
}

impl Extensions {
    pub fn operator(mut self, name: &'static str, operator: impl Operator + 'static) -> Extensions {
        self.operators.push((name, Box::new(operator)));
        self
    }

    pub fn objective(mut self, name: &'static str, objective: impl Objective + 'static) -> Extensions {
        self.objectives.push((name, Box::new(objective)));
        self
    }

    /// `new` is called once for a run, so a search may learn from method to method.
    pub fn search<S: Search + 'static>(
        mut self,
        name: &'static str,
        new: impl Fn() -> S + Sync + 'static,
    ) -> Extensions {
        self.searches.push((name, Box::new(move || Box::new(new()))));
        self
    }

    pub(crate) fn operator_named(&self, name: &str) -> Option<&'static str> {
        named(&self.operators, name).map(|(name, _)| *name)
    }

    pub(crate) fn edits(&self, name: &'static str, site: &Site) -> Vec<Edit> {
        let Some((_, operator)) = named(&self.operators, name) else { return Vec::new() };
        let edits = locations(&site.file, &site.method).flat_map(|node| {
            let texts = operator.replacements(Node { site, node }).into_iter();
            texts.map(move |text| Edit::replace(name, &site.file, node.byte_range(), text))
        });
        edits.collect()
    }

    pub(crate) fn objectives(&self) -> impl Iterator<Item = (&'static str, &dyn Objective)> {
        self.objectives.iter().map(|(name, objective)| (*name, &**objective))
    }

    pub(crate) fn new_search(&self, name: &str) -> Result<Box<dyn Search>> {
        let spelling = name.to_lowercase().replace("nsga-ii", "nsga2").replace("nsgaii", "nsga2");
        named(&self.searches, &spelling).map(|(_, new)| new()).ok_or_else(|| {
            let known = self.searches.iter().map(|(name, _)| name).join(", ");
            Error::Input(format!("the option `search` cannot be `{name:.100}`: give one of {known}."))
        })
    }
}

fn named<'a, T>(all: &'a [(&'static str, T)], name: &str) -> Option<&'a (&'static str, T)> {
    all.iter().rfind(|(known, _)| known.eq_ignore_ascii_case(name))
}

/// The nodes of a method's body that an extension, or a client of `gin serve`, may replace.
pub(crate) fn locations<'f>(file: &'f SourceFile, method: &Method) -> impl Iterator<Item = tree_sitter::Node<'f>> {
    syntax::descendants(file.body_of(method)).filter(|node| node.is_named() && !node.is_extra())
}
