//! Tells, without compiling, which edits cannot compile.
//!
//! The filter errs one way only: it refuses an edit when javac surely would, and admits it when in doubt. It infers no
//! types. It takes javac's for the original, and gives up on an expression once a name in it has another type.

mod check;
mod flow;
mod lines;
mod model;
mod operators;
mod read_expressions;
mod read_statements;
mod scope;
mod state;
#[cfg(test)]
mod tests;
mod types;
mod values;

use std::collections::HashMap;
use std::sync::Arc;

use itertools::Itertools;
use tree_sitter::Node;

use super::{Condition, Edit, Patch, Place, Position, Site};
use crate::source::facts::{SymbolId, SymbolKind};
use crate::source::kinds::*;
use crate::source::syntax::{Syntax, children, descendants};
use crate::source::{Facts, SourceFile};
use check::{Change, Check, Stop};
use lines::Lines;
use model::{Expr, Function, Kind, Statements, Stmt, Variable};
use read_statements::Reader;

/// How deep the filter follows statements and expressions. It admits what lies deeper.
const MAX_NESTING: usize = 150;

pub struct Filter {
    site: Site,
    lines: Lines,
    /// `None` without facts, or if the model does not account for the method as it stands.
    context: Option<Context>,
}

/// The method and its surroundings.
struct Context {
    facts: Arc<Facts>,
    statements: Statements,
    /// The fields that the file declares or uses, by name.
    fields: HashMap<String, Vec<SymbolId>>,
    method: Function,
    /// Outermost first: an offset in each enclosing class, and whether the method has an instance of it.
    classes: Vec<(usize, bool)>,
    /// The type parameters of the enclosing classes that the method can use.
    type_parameters: Vec<String>,
    /// The final fields that the method, a constructor, assigns.
    blank_fields: Vec<Variable>,
}

impl Filter {
    pub fn new(site: &Site) -> Filter {
        let context = Context::new(site).filter(|it| Check::run(it, Change::default()) != Err(Stop::Fails));
        Filter { site: site.clone(), lines: Lines::new(site), context }
    }

    pub fn admits(&self, edit: &Edit) -> bool {
        let statement_edit = self.lines.as_statement_edit(edit);
        self.lines.may_parse(edit)
            && self.may_compile(statement_edit.as_ref().unwrap_or(edit)) != Some(false)
            && !Patch::from(edit.clone()).apply(&self.site.file).variant.is_unchanged()
    }

    fn may_compile(&self, edit: &Edit) -> Option<bool> {
        let (context, file) = (self.context.as_ref()?, &*self.site.file);
        let statement = |at: Position| context.statements.get(&at.offset(file)?);
        let deletion = |at: Position| Some((at.offset(file)?, None));
        let replacement = |from: Position, to: Position| Some((to.offset(file)?, Some(statement(from)?)));
        let replacing = |first, second| Change { replaced: [Some(first), second], ..Change::default() };
        let inserting = |place: Place, statement| {
            let insertion = Some((place.anchor().offset(file)?, statement));
            Some(match place {
                Place::StartOf(_) => Change { into: insertion, ..Change::default() },
                Place::After(_) => Change { after: insertion, ..Change::default() },
            })
        };
        let inserted;
        let change = match *edit {
            Edit::DeleteStatement(at) => replacing(deletion(at)?, None),
            Edit::CopyStatement { from, to } => inserting(to, statement(from)?)?,
            Edit::MoveStatement { from, to } => {
                Change { replaced: [Some(deletion(from)?), None], ..inserting(to, statement(from)?)? }
            }
            Edit::ReplaceStatement { from, to, .. } => replacing(replacement(from, to)?, None),
            // Of two nested statements, the check meets only the outer one.
            Edit::SwapStatement { one, other, .. } => {
                replacing(replacement(one, other)?, Some(replacement(other, one)?))
            }
            Edit::Insert { jump, ref condition, at } => {
                inserted =
                    condition.as_ref().map_or(Stmt::Jump { jump, label: None }, |it| Stmt::JumpIf(model_of(it), jump));
                inserting(at, &inserted)?
            }
            Edit::ReplaceBinary { at, with } => {
                return Some(operators::may_replace_binary(&context.facts, at.token(file)?, with));
            }
            Edit::ReplaceUnary { at, with } => {
                return Some(operators::may_replace_unary(&context.facts, at.token(file)?, with));
            }
            _ => return None,
        };
        Some(Check::run(context, change) != Err(Stop::Fails))
    }
}

/// The model of the test that an inserted jump stands under.
fn model_of(Condition { variable, form }: &Condition) -> Expr {
    let variable = Expr::from(Kind::Name(variable.clone(), None));
    match form.split(' ').nth(1) {
        Some(operator) => Kind::Binary(operator.to_owned(), variable.into(), Box::new(Kind::INERT.into())).into(),
        None => variable,
    }
}

impl Context {
    fn new(Site { file, method, facts }: &Site) -> Option<Context> {
        let facts = facts.as_ref().filter(|_| method.parses)?;
        let reader = Reader { file, facts, depth: 0 };
        let body = file.body_of(method);
        let declaration = body.parent()?;

        let (mut classes, mut type_parameters) = (Vec::new(), Vec::new());
        let mut has_instance = !is_static(file, declaration);
        for class in declaration.ancestors() {
            let Some(class_body) = class.field("body") else { continue };
            classes.insert(0, (class_body.start_byte(), has_instance));
            if has_instance {
                type_parameters.extend(reader.type_parameters(class));
            }
            has_instance &= class.is(CLASS_DECLARATION) && !is_static(file, class);
        }

        let class = facts.class_at(body.start_byte())?;
        let assigned = descendants(body).filter(|node| node.is(ASSIGNMENT_EXPRESSION));
        let blank_fields = assigned
            .filter_map(|assignment| facts.symbol_id(assignment.field("left")?))
            .filter(|&it| !facts[it].is_local() && facts[it].has("final") && facts[it].owner == class.name)
            .unique()
            .map(|field| Variable { name: facts[field].name.clone(), symbol: Some(field), is_inferred: false });
        let fields = facts.symbols().filter(|(_, symbol)| symbol.kind == SymbolKind::Field);
        Some(Context {
            statements: reader.statements(),
            fields: fields.map(|(id, field)| (field.name.clone(), id)).into_group_map(),
            method: reader.method(declaration)?,
            classes,
            type_parameters,
            blank_fields: blank_fields.collect(),
            facts: facts.clone(),
        })
    }
}

fn is_static(file: &SourceFile, declaration: Node) -> bool {
    declaration.children_of(MODIFIERS).flat_map(children).any(|modifier| file.text_of(modifier) == "static")
}
