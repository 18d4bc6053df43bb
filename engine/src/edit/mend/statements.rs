//! Edits that remove, guard or add a statement.

use std::collections::HashSet;

use itertools::{Itertools, iproduct};
use tree_sitter::Node;

use super::place::{Editor, MOST_OF_A_TYPE};
use crate::edit::splicer::Splicer;
use crate::edit::{Edit, Place, Position, Splice, statements_in};
use crate::source::facts::{SymbolKind, TypeKind};
use crate::source::kinds::*;
use crate::source::syntax::{Syntax, children, descendants};

const JUMPS: &[&str] = &[RETURN_STATEMENT, THROW_STATEMENT, BREAK_STATEMENT, CONTINUE_STATEMENT];

impl<'s> Editor<'_, 's> {
    pub fn change_statement(&mut self) {
        let statement = self.statement;
        let keyword = match statement.kind() {
            BREAK_STATEMENT => Some("continue"),
            CONTINUE_STATEMENT => Some("break"),
            WHILE_STATEMENT => Some("if"),
            IF_STATEMENT if statement.field("alternative").is_none() => Some("while"),
            _ => None,
        };
        if let Some((keyword, token)) = keyword.zip(statement.child(0)) {
            self.splice("Keyword", token.byte_range(), keyword);
        }
        if let Some((first, second)) = statement.field("consequence").zip(statement.field("alternative")) {
            let (end, indentation) =
                (self.file.line_end_at(first.end_byte()), self.file.indentation_at(statement.start_byte()));
            if second.is(IF_STATEMENT) && statement.parent().is_some_and(|it| it.is_any(BLOCKS)) {
                self.splice("DropElse", first.end_byte()..second.start_byte(), format!("{end}{indentation}"));
            }
        }
        if let Some(previous) = self.previous().filter(|it| !it.is_any(JUMPS) && !statement.is_any(JUMPS)) {
            self.exchange("SwapStatements", previous, statement);
        }
        if !statement.is_any(BLOCKS) && !statement.is(LOCAL_VARIABLE_DECLARATION) {
            self.edits.push(Edit::DeleteStatement(Position::of(self.file, statement)));
        }
    }

    /// Puts the statement under a condition of the `if` before it, or takes it out of the one around it.
    pub fn move_across_ifs(&mut self) {
        let inner = self.previous().filter(|it| it.is(IF_STATEMENT)).map(statements_in).unwrap_or_default();
        let outer = self.statement.ancestors().take(2).filter(|it| it.is(IF_STATEMENT));
        let places = outer.chain(inner).filter(|it| it.parent_is(BLOCK) && !it.is_any(JUMPS));
        for place in places.take(MOST_OF_A_TYPE).filter(|_| self.statement.is(EXPRESSION_STATEMENT)) {
            let [from, after] = [self.statement, place].map(|it| Position::of(self.file, it));
            self.edits.push(Edit::MoveStatement { from, to: Place::After(after) });
        }
    }

    /// Statements that are easily forgotten: an assignment, a step, an element for a collection, a jump.
    pub fn add_updates(&mut self) {
        for gap in self.gaps() {
            let mut updates = Vec::new();
            for target in self.variables(gap.range.start, |_| true) {
                let (name, ty) = (&target.name, &self.facts[target.ty]);
                if let (true, [element]) = (ty.is_a("java.util.Collection"), &ty.arguments[..]) {
                    let elements = self.variables(gap.range.start, |ty| ty.suits(&self.facts[*element]));
                    let calls = iproduct!(elements.iter().take(3), ["add", "remove"]);
                    updates.extend(calls.map(|(element, call)| format!("{name}.{call}({});", element.name)));
                }
                if !target.has("final") {
                    let sources = self.variables(gap.range.start, |other| other.suits(ty)).into_iter();
                    let sources = sources.filter(|source| source.name != *name).take(3);
                    updates.extend(sources.map(|source| format!("{name} = {};", source.name)));
                    let forms: &[&str] = match ty {
                        _ if ty.is_boolean() => &[" = true;", " = false;"],
                        _ if ty.is_whole() => &["++;", "--;", " = 0;"],
                        _ => &[],
                    };
                    updates.extend(forms.iter().map(|form| format!("{name}{form}")));
                }
            }
            let may_break = self.is_in(LOOPS) || self.is_in(&[SWITCH_BLOCK]);
            updates.extend(may_break.then(|| "break;".to_owned()));
            updates.iter().for_each(|update| self.insert("AddStatement", &gap, update));
        }
    }

    /// Where a statement copies or sets a field, does the same for one or all that the method never names.
    pub fn add_missed_fields(&mut self) {
        let Some(gap) = self.gap_after().filter(|_| self.statement.is(EXPRESSION_STATEMENT)) else { return };
        let names = descendants(self.statement).filter(|it| it.is(IDENTIFIER)).collect_vec();
        let fields = self.values.iter().filter(|it| it.is_variable()).filter_map(|it| self.facts.symbol(it.node));
        let fields = fields.filter(|it| it.kind == SymbolKind::Field && !it.is_static()).unique_by(|it| &it.name);
        let named = self.names_in(self.typed_edits.body);
        for field in fields.collect_vec() {
            let uses = names.iter().filter(|&&it| self.file.text_of(it) == field.name).collect_vec();
            let others =
                self.facts.symbols().map(|(_, it)| it).filter(|it| it.kind == SymbolKind::Field && it.site.is_some());
            let missed = others.filter(|it| it.owner == field.owner && !it.is_static() && !named.contains(&*it.name));
            // A statement that names its field twice may suit a field of any type.
            let own = missed.filter(|it| it.ty == field.ty || uses.len() > 1).map(|it| &it.name);
            let inherited = self.facts.class_at(gap.range.start).into_iter().flat_map(|class| &class.inherited);
            let inherited =
                inherited.filter(|it| uses.len() > 1 && it.starts_with(char::is_lowercase) && !named.contains(&***it));
            let repeated =
                own.chain(inherited).unique().take(MOST_OF_A_TYPE).map(|other| {
                    self.with_parts(self.statement, &uses.iter().map(|&&it| (it, &**other)).collect_vec())
                });
            let repeated = repeated.collect_vec();
            let all = (repeated.len() > 1).then(|| repeated.join(&gap.text));
            repeated.iter().chain(&all).for_each(|text| self.insert("MissedField", &gap, text));
        }
    }

    /// Turns an option on or off, in an object that the statement makes or uses.
    pub fn flip_switches(&mut self) {
        let Some(gap) = self.gap_after() else { return };
        let names = self.names_in(self.statement);
        for variable in self.variables(gap.range.start, |_| true).into_iter().filter(|it| names.contains(&*it.name)) {
            for (switch, on) in iproduct!(variable.switches.iter().flatten().take(MOST_OF_A_TYPE), [true, false]) {
                self.insert("FlipSwitch", &gap, &format!("{}.{switch}({on});", variable.name));
            }
        }
    }

    /// Leaves early or skips the statement, on some test; or repeats another statement of the file here.
    pub fn add_exits_and_copies(&mut self) {
        for test in self.nearby_tests() {
            self.exit_if("AddExit", &test);
            self.put_under("AddGuard", &test);
        }
        for gap in self.gaps() {
            let donors = self.typed_edits.values_of_file().iter().filter_map(|it| it.parent());
            let donors =
                donors.filter(|it| it.is(EXPRESSION_STATEMENT)).sorted_by_key(|&it| self.distance(it, gap.range.start));
            let donors = donors.unique_by(|&it| self.file.text_of(it));
            let donors = donors.filter(|&it| self.can_move(it, gap.range.start)).take(MOST_OF_A_TYPE).collect_vec();
            donors.into_iter().for_each(|donor| self.insert("AddStatement", &gap, self.file.text_of(donor)));
        }
    }

    pub fn put_under(&mut self, kind: &'static str, test: &str) {
        let (statement, start) = (self.statement, self.statement.start_byte());
        if statement.is(EXPRESSION_STATEMENT) || statement.is_any(LOOPS) {
            self.splice(kind, statement.byte_range(), self.conditional(test, self.file.text_of(statement), start));
        }
    }

    pub fn exit_if(&mut self, kind: &'static str, test: &str) {
        self.exits().iter().for_each(|exit| self.insert_guarded(kind, test, exit));
    }

    /// Adds `if (test) { statement }` before the statement.
    pub fn insert_guarded(&mut self, kind: &'static str, test: &str, statement: &str) {
        let Some(gap) = self.gap_before() else { return };
        self.insert(kind, &gap, &self.conditional(test, statement, self.statement.start_byte()));
    }

    /// The ways out of the method, as it has them or with a neutral result, and on to a loop's next turn.
    fn exits(&self) -> Vec<String> {
        let result = self.typed_edits.body.parent().and_then(|method| method.field("type"));
        let neutral: &[&str] = match result.and_then(|ty| self.facts.type_of(ty)) {
            Some(ty) if ty.is_boolean() => &["return false;", "return true;"],
            Some(ty) if ty.is_number() => &["return 0;"],
            Some(ty) if ty.is("java.lang.String") => &["return null;", r#"return "";"#],
            Some(ty) if ty.kind != TypeKind::Void => &["return null;"],
            _ => &["return;"],
        };
        let returns = self.typed_edits.statements.iter().filter(|it| it.is(RETURN_STATEMENT));
        let plain =
            returns.filter(|&&it| descendants(it).count() < 12 && self.can_move(it, self.statement.start_byte()));
        let next_turn = self.is_in(LOOPS).then_some("continue;");
        let exits = neutral.iter().copied().chain(plain.take(2).map(|&it| self.file.text_of(it))).chain(next_turn);
        exits.unique().map(str::to_owned).collect()
    }

    /// An `if` with braces, laid out for the line that holds an offset.
    fn conditional(&self, test: &str, statement: &str, offset: usize) -> String {
        let (indentation, end) = (self.file.indentation_at(offset), self.file.line_end_at(offset));
        let outer = self.file.indentation_at(self.typed_edits.body.start_byte());
        let first = children(self.typed_edits.body).first().map_or("", |it| self.file.indentation_at(it.start_byte()));
        let Some(step) = first.strip_prefix(outer).filter(|step| !step.is_empty() && !statement.contains(r#"""""#))
        else {
            return format!("if ({test}) {{ {statement} }}");
        };
        let statement = statement.replace('\n', &format!("\n{step}"));
        format!("if ({test}) {{{end}{indentation}{step}{statement}{end}{indentation}}}")
    }

    fn names_in(&self, code: Node) -> HashSet<&'s str> {
        descendants(code).filter(|it| it.is(IDENTIFIER)).map(|it| &self.file.text()[it.byte_range()]).collect()
    }

    fn is_in(&self, kinds: &[&str]) -> bool {
        self.statement.ancestors().any(|node| node.is_any(kinds))
    }

    fn insert(&mut self, kind: &'static str, gap: &Splice, statement: &str) {
        self.splice(kind, gap.range.clone(), format!("{}{statement}", gap.text));
    }

    /// The place after the statement, and before it if it is the first of its block.
    fn gaps(&self) -> Vec<Splice> {
        self.gap_before().filter(|_| self.previous().is_none()).into_iter().chain(self.gap_after()).collect()
    }

    fn gap_after(&self) -> Option<Splice> {
        self.gap(Place::After(Position::of(self.file, self.statement))).filter(|_| !self.statement.is_any(JUMPS))
    }

    fn gap_before(&self) -> Option<Splice> {
        self.gap(match self.previous() {
            Some(previous) => Place::After(Position::of(self.file, previous)),
            None => Place::StartOf(Position::of(self.file, self.statement.parent().filter(|&it| it.is_any(BLOCKS))?)),
        })
    }

    fn previous(&self) -> Option<Node<'s>> {
        let siblings = self.typed_edits.statements.iter().filter(|it| it.end_byte() <= self.statement.start_byte());
        siblings.rev().find(|it| it.parent() == self.statement.parent()).copied()
    }

    /// The insertion of an empty statement at a place, whose text is the white space that must come first.
    fn gap(&self, place: Place) -> Option<Splice> {
        let mut splicer = Splicer { file: self.file, splices: Vec::new() };
        splicer.insert_statement(place, |_| String::new())?;
        splicer.splices.pop()
    }
}
