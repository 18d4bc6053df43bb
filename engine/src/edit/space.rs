//! The blind edits of one method, drawn with Gin's distribution.

use std::collections::{BTreeSet, HashMap};
use std::ops::Range;

use itertools::{Either, Itertools, iproduct};
use rand::Rng;
use rand::seq::IndexedRandom;
use tree_sitter::Node;

use super::operator::{binary_replacements, unary_replacements};
use super::statement::{Statement, unary_parts};
use super::{Condition, Edit, Operator, Place, Position, Site, rewrite};
use crate::source::SourceFile;
use crate::source::kinds::*;
use crate::source::syntax::{Syntax, children, descendants, leaves};

/// Targets lie in the method's body. What is copied comes from anywhere in the file.
pub struct Space {
    file_lines: Vec<usize>,
    lines: Vec<usize>,
    /// The lines, and the one that opens the body: where a line can go after.
    line_places: Vec<usize>,
    file_statements: Statements,
    statements: Statements,
    /// The places of each block.
    blocks: Vec<Vec<Gap>>,
    /// Each operator with its replacements.
    binary: Vec<(Position, Vec<&'static str>)>,
    unary: Vec<(Position, Vec<&'static str>)>,
    logical: Vec<Position>,
    pub rewrites: Vec<rewrite::Rewrite>,
}

struct Statements {
    all: Vec<(Position, String)>,
    by_class: HashMap<String, Vec<Position>>,
}

struct Gap {
    place: Place,
    /// The primitive variables declared before it, each with the tests that suit its type.
    variables: Vec<(String, &'static [&'static str])>,
}

/// Makes the choices that an edit consists of: at random for a draw, or in every way in turn for a list.
pub trait Chooser {
    fn pick<'i, T>(&mut self, items: &'i [T]) -> Option<&'i T>;
}

impl<R: Rng> Chooser for R {
    fn pick<'i, T>(&mut self, items: &'i [T]) -> Option<&'i T> {
        items.choose(self)
    }
}

/// Goes through all sequences of choices, with the last choice changing fastest.
#[derive(Default)]
struct Odometer {
    /// For each choice, the indices that are left, from the current one.
    digits: Vec<Range<usize>>,
    /// How many choices of the current sequence have been made.
    made: usize,
}

impl Chooser for Odometer {
    fn pick<'i, T>(&mut self, items: &'i [T]) -> Option<&'i T> {
        if self.made == self.digits.len() {
            self.digits.push(0..items.len());
        }
        self.made += 1;
        items.get(self.digits[self.made - 1].start)
    }
}

impl Odometer {
    /// Moves on to the next sequence, unless this was the last.
    fn advance(&mut self) -> Option<()> {
        self.digits.truncate(self.digits.iter().rposition(|left| left.len() > 1)? + 1);
        self.digits.last_mut()?.start += 1;
        self.made = 0;
        Some(())
    }
}

impl Space {
    pub fn new(Site { file, method, .. }: &Site) -> Space {
        let body = file.body_of(method);
        let file_lines = code_lines(file);
        let (first, last) = (file.line_of(method.body.start), file.line_of(method.body.end - 1));
        let lines_in = |range: Range<usize>| file_lines.iter().copied().filter(|it| range.contains(it)).collect();
        let everywhere = Statement::all_in(file.root());
        let inside = everywhere.iter().filter(|it| method.body.contains(&it.node.start_byte())).copied().collect_vec();
        let binary =
            descendants(body).filter(|node| node.is(BINARY_EXPRESSION)).filter_map(|node| node.field("operator"));
        let binary = binary.map(|operator| (Position::of(file, operator), operator.kind())).collect_vec();
        let unary = descendants(body).filter_map(unary_parts).map(|(operator, operand)| {
            let form = if operator.start_byte() < operand.start_byte() { "_x" } else { "x_" };
            (Position::of(file, operator), unary_replacements(&form.replace('_', operator.kind())))
        });
        Space {
            lines: lines_in(first + 1..last),
            line_places: lines_in(first..last),
            file_lines,
            file_statements: Statements::new(file, &everywhere),
            statements: Statements::new(file, &inside),
            blocks: inside.iter().filter(|it| it.node.is_any(BLOCKS)).map(|block| gaps(file, block.node)).collect(),
            binary: binary.iter().map(|&(at, operator)| (at, binary_replacements(operator))).collect(),
            unary: unary.collect(),
            rewrites: Vec::new(),
            logical: binary
                .iter()
                .filter(|(_, operator)| matches!(*operator, "&&" | "||"))
                .map(|&(at, _)| at)
                .collect(),
        }
    }

    /// `None` if the method has nothing that the operator applies to.
    pub fn draw(&self, operator: Operator, chooser: &mut impl Chooser) -> Option<Edit> {
        use Operator::*;
        let matched = matches!(operator, MatchedReplaceStatement | MatchedSwapStatement);
        Some(match operator {
            DeleteLine => Edit::DeleteLine(*chooser.pick(&self.lines)?),
            CopyLine => {
                Edit::CopyLine { from: *chooser.pick(&self.file_lines)?, to: *chooser.pick(&self.line_places)? }
            }
            ReplaceLine => {
                Edit::ReplaceLine { from: *chooser.pick(&self.file_lines)?, to: *chooser.pick(&self.lines)? }
            }
            SwapLine => Edit::SwapLine(*chooser.pick(&self.lines)?, *chooser.pick(&self.lines)?),
            MoveLine => Edit::MoveLine { from: *chooser.pick(&self.lines)?, to: *chooser.pick(&self.line_places)? },
            DeleteStatement => Edit::DeleteStatement(self.statements.choose(None, chooser)?),
            CopyStatement => {
                Edit::CopyStatement { from: self.file_statements.choose(None, chooser)?, to: self.gap(chooser)?.place }
            }
            MoveStatement => {
                Edit::MoveStatement { from: self.statements.choose(None, chooser)?, to: self.gap(chooser)?.place }
            }
            ReplaceStatement | MatchedReplaceStatement => {
                let (to, class) = chooser.pick(&self.statements.all)?;
                let from = self.file_statements.choose(matched.then_some(class), chooser)?;
                Edit::ReplaceStatement { from, to: *to, matched }
            }
            SwapStatement | MatchedSwapStatement => {
                let (one, class) = chooser.pick(&self.statements.all)?;
                Edit::SwapStatement {
                    one: *one,
                    other: self.statements.choose(matched.then_some(class), chooser)?,
                    matched,
                }
            }
            BinaryOperatorReplacement => {
                let (at, replacements) = chooser.pick(&self.binary)?;
                Edit::ReplaceBinary { at: *at, with: chooser.pick(replacements)? }
            }
            UnaryOperatorReplacement => {
                let (at, replacements) = chooser.pick(&self.unary)?;
                Edit::ReplaceUnary { at: *at, with: chooser.pick(replacements)? }
            }
            Rewrite => Edit::Rewrite(chooser.pick(&self.rewrites)?.clone()),
            ReorderLogicalExpression => Edit::ReorderLogical(*chooser.pick(&self.logical)?),
            InsertBreak | InsertContinue | InsertReturn => {
                Edit::Insert { jump: operator.jump()?, condition: None, at: self.gap(chooser)?.place }
            }
            InsertBreakWithIf | InsertContinueWithIf | InsertReturnWithIf => {
                let gap = self.gap(chooser)?;
                // With no variable to test, the jump is plain.
                let condition = chooser.pick(&gap.variables).and_then(|(variable, forms)| {
                    Some(Condition { variable: variable.clone(), form: chooser.pick(forms)? })
                });
                Edit::Insert { jump: operator.jump()?, condition, at: gap.place }
            }
        })
    }

    /// Every edit that `draw` can give, a swap in one order only.
    pub fn all(&self, operator: Operator) -> impl Iterator<Item = Edit> {
        let matched = operator == Operator::MatchedReplaceStatement;
        if matched || operator == Operator::ReplaceStatement {
            // These are listed by their source, though a draw chooses the target first.
            let pairs = iproduct!(&self.file_statements.all, &self.statements.all);
            let pairs = pairs.filter(move |(from, to)| !matched || from.1 == to.1);
            return Either::Left(pairs.map(move |(from, to)| Edit::ReplaceStatement {
                from: from.0,
                to: to.0,
                matched,
            }));
        }
        let (mut odometer, mut is_last) = (Odometer::default(), false);
        let draws = std::iter::from_fn(move || {
            let edit = (!is_last).then(|| self.draw(operator, &mut odometer))?;
            is_last = odometer.advance().is_none();
            Some(edit)
        });
        Either::Right(draws.flatten().filter(|edit| match edit {
            Edit::SwapLine(one, other) => one <= other,
            Edit::SwapStatement { one, other, .. } => one <= other,
            _ => true,
        }))
    }

    /// Chooses a block first and then a place in it, so places in short blocks are likelier.
    fn gap(&self, chooser: &mut impl Chooser) -> Option<&Gap> {
        let block = chooser.pick(&self.blocks)?;
        chooser.pick(block)
    }
}

impl Statements {
    fn new(file: &SourceFile, statements: &[Statement]) -> Statements {
        let all = statements.iter().map(|it| (Position::of(file, it.node), it.class().to_owned())).collect_vec();
        Statements { by_class: all.iter().map(|(at, class)| (class.clone(), *at)).into_group_map(), all }
    }

    fn choose(&self, class: Option<&String>, chooser: &mut impl Chooser) -> Option<Position> {
        match class {
            Some(class) => chooser.pick(self.by_class.get(class)?).copied(),
            None => chooser.pick(&self.all).map(|(position, _)| *position),
        }
    }
}

/// The lines that are neither blank nor only a comment.
fn code_lines(file: &SourceFile) -> Vec<usize> {
    let tokens = leaves(file.root());
    let lines: BTreeSet<_> =
        tokens.flat_map(|token| token.start_position().row + 1..=token.end_position().row + 1).collect();
    lines.into_iter().filter(|&line| file.line(line).is_some_and(|line| !file.text()[line].trim().is_empty())).collect()
}

fn gaps(file: &SourceFile, block: Node) -> Vec<Gap> {
    let mut variables = block
        .ancestors()
        .flat_map(children)
        .filter(|node| node.end_byte() <= block.start_byte())
        .flat_map(|node| if node.is(FORMAL_PARAMETERS) { children(node) } else { vec![node] })
        .flat_map(|declaration| primitives(file, declaration))
        .collect_vec();
    let mut gaps = vec![Gap { place: Place::StartOf(Position::of(file, block)), variables: variables.clone() }];
    for Statement { node, .. } in Statement::directly_in(block) {
        gaps.push(Gap { place: Place::After(Position::of(file, node)), variables: variables.clone() });
        variables.extend(primitives(file, node));
    }
    gaps
}

fn primitives(file: &SourceFile, declaration: Node) -> Vec<(String, &'static [&'static str])> {
    let declarators = match declaration.kind() {
        FORMAL_PARAMETER => vec![declaration],
        LOCAL_VARIABLE_DECLARATION | FIELD_DECLARATION | CONSTANT_DECLARATION => children(declaration),
        _ => return Vec::new(),
    };
    let forms = match declaration.field("type").map(|it| it.kind()) {
        Some(BOOLEAN_TYPE) => Condition::ON_BOOLEANS,
        Some(INTEGRAL_TYPE | FLOATING_POINT_TYPE) => Condition::ON_NUMBERS,
        _ => return Vec::new(),
    };
    let scalars = declarators.into_iter().filter(|it| it.field("dimensions").is_none());
    scalars.filter_map(|it| Some((file.text_of(it.field("name")?).to_owned(), forms))).collect()
}
