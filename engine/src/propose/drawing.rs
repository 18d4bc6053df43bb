//! The edits that the `edits` option chooses: built-in families, and the operators of extensions.

use std::sync::Arc;

use itertools::Itertools;

use crate::Result;
use crate::edit::{Drawer, Family, Operator, Site};
use crate::evaluate::{self, Target, Workspace};
use crate::extend::Extensions;
use crate::run::Run;

#[derive(Clone)]
pub struct Edits<'a> {
    pub families: Vec<Family>,
    operators: Vec<&'static str>,
    extensions: &'a Extensions,
}

impl<'a> Edits<'a> {
    /// Those of the option, or else the default.
    pub fn chosen(run: &Run<'a>, default: &str) -> Result<Edits<'a>> {
        let families =
            if run.options.is_given("edits") { run.options.edits.clone() } else { Family::parse_list(default)? };
        Ok(Edits { families, operators: run.options.operators.clone(), extensions: run.extensions })
    }

    /// Reads names as the option does.
    pub fn parse(text: &str, extensions: &'a Extensions) -> Result<Edits<'a>> {
        let (operators, families) = split(text, extensions);
        Ok(Edits { families: Family::parse_list(&families)?, operators, extensions })
    }

    pub fn of_family(&self, family: Family) -> Edits<'a> {
        Edits { families: vec![family], operators: Vec::new(), ..*self }
    }

    pub fn are_only_rewrites(&self) -> bool {
        self.operators.is_empty() && self.families.iter().all(|family| family.operators == [Operator::Rewrite])
    }

    pub fn drawer(&self, workspace: &Workspace, Target { module, file, method, .. }: &Target) -> Result<Drawer> {
        let needs_facts = !self.operators.is_empty()
            || self.families.iter().any(|it| it.aware || it.operators.contains(&Operator::Rewrite));
        let facts = needs_facts.then(|| evaluate::facts(workspace, *module, file)).transpose()?;
        let site = Site { file: file.clone(), method: method.clone(), facts: facts.map(Arc::new) };
        let with = |drawer: Drawer, name: &&'static str| drawer.with(self.extensions.edits(name, &site));
        Ok(self.operators.iter().fold(Drawer::new(&site, &self.families), with))
    }
}

/// The names of extensions' operators in a list, and the rest of the list.
pub fn split(text: &str, extensions: &Extensions) -> (Vec<&'static str>, String) {
    let names = text.split([',', ';']).flat_map(str::split_whitespace);
    let others = names.clone().filter(|name| extensions.operator_named(name).is_none()).join(",");
    (names.filter_map(|name| extensions.operator_named(name)).collect(), others)
}
