//! The blind edits of one method, drawn with Gin's distribution.

use std::collections::{BTreeMap, BTreeSet};
use std::ops::Range;

use itertools::{Itertools, iproduct};
use rand::Rng;
use rand::seq::IndexedRandom;
use tree_sitter::Node;

use super::operator::{binary_replacements, unary_replacements};
use super::statement::{Statement, is_block, unary_parts};
use super::{Condition, Edit, Operator, Place, Position, Site, rewrite};
use crate::source::SourceFile;
use crate::source::kinds::*;
use crate::source::syntax::{children, descendants};

/// Targets lie in the method's body. What is copied comes from anywhere in the file.
pub(super) struct Space {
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

#[derive(Default)]
struct Statements {
    all: Vec<(Position, String)>,
    by_class: BTreeMap<String, Vec<Position>>,
}

struct Gap {
    place: Place,
    /// The primitive variables declared before it, each with the tests that suit its type.
    variables: Vec<(String, &'static [&'static str])>,
}

impl Space {
    pub fn new(Site { file, method, .. }: &Site) -> Space {
        let body = file.body_of(method);
        let file_lines = code_lines(file);
        let (first, last) = (file.line_of(method.body.start), file.line_of(method.body.end - 1));
        let lines_in = |range: Range<usize>| file_lines.iter().copied().filter(|it| range.contains(it)).collect();
        let everywhere = Statement::all_in(file.tree().root_node());
        let inside = everywhere.iter().filter(|it| method.body.contains(&it.node.start_byte())).copied().collect_vec();
        let binary = descendants(body).filter(|node| node.kind() == BINARY_EXPRESSION);
        let binary = binary.filter_map(|node| node.child_by_field_name("operator")).collect_vec();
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
            blocks: inside.iter().filter(|it| is_block(it.node)).map(|block| gaps(file, block.node)).collect(),
            binary: binary.iter().map(|&it| (Position::of(file, it), binary_replacements(it.kind()))).collect(),
            unary: unary.collect(),
            rewrites: Vec::new(),
            logical: binary
                .iter()
                .filter(|it| matches!(it.kind(), "&&" | "||"))
                .map(|&it| Position::of(file, it))
                .collect(),
        }
    }

    /// `None` if the method has nothing that the operator applies to.
    pub fn draw(&self, operator: Operator, rng: &mut impl Rng) -> Option<Edit> {
        use Operator::*;
        let matched = matches!(operator, MatchedReplaceStatement | MatchedSwapStatement);
        Some(match operator {
            DeleteLine => Edit::DeleteLine(*self.lines.choose(rng)?),
            CopyLine => Edit::CopyLine { from: *self.file_lines.choose(rng)?, to: *self.line_places.choose(rng)? },
            ReplaceLine => Edit::ReplaceLine { from: *self.file_lines.choose(rng)?, to: *self.lines.choose(rng)? },
            SwapLine => Edit::SwapLine(*self.lines.choose(rng)?, *self.lines.choose(rng)?),
            MoveLine => Edit::MoveLine { from: *self.lines.choose(rng)?, to: *self.line_places.choose(rng)? },
            DeleteStatement => Edit::DeleteStatement(self.statements.choose(None, rng)?),
            CopyStatement => {
                Edit::CopyStatement { from: self.file_statements.choose(None, rng)?, to: self.gap(rng)?.place }
            }
            MoveStatement => Edit::MoveStatement { from: self.statements.choose(None, rng)?, to: self.gap(rng)?.place },
            ReplaceStatement | MatchedReplaceStatement => {
                let (to, class) = self.statements.all.choose(rng)?;
                let from = self.file_statements.choose(matched.then_some(class), rng)?;
                Edit::ReplaceStatement { from, to: *to, matched }
            }
            SwapStatement | MatchedSwapStatement => {
                let (one, class) = self.statements.all.choose(rng)?;
                Edit::SwapStatement {
                    one: *one,
                    other: self.statements.choose(matched.then_some(class), rng)?,
                    matched,
                }
            }
            BinaryOperatorReplacement => {
                let (at, replacements) = self.binary.choose(rng)?;
                Edit::ReplaceBinary { at: *at, with: replacements.choose(rng)? }
            }
            UnaryOperatorReplacement => {
                let (at, replacements) = self.unary.choose(rng)?;
                Edit::ReplaceUnary { at: *at, with: replacements.choose(rng)? }
            }
            Rewrite => Edit::Rewrite(self.rewrites.choose(rng)?.clone()),
            ReorderLogicalExpression => Edit::ReorderLogical(*self.logical.choose(rng)?),
            InsertBreak | InsertContinue | InsertReturn => {
                Edit::Insert { jump: operator.jump()?, condition: None, at: self.gap(rng)?.place }
            }
            InsertBreakWithIf | InsertContinueWithIf | InsertReturnWithIf => {
                let gap = self.gap(rng)?;
                let condition = gap.variables.choose(rng).and_then(|(variable, forms)| {
                    Some(Condition { variable: variable.clone(), form: forms.choose(rng)? })
                });
                Edit::Insert { jump: operator.jump()?, condition, at: gap.place }
            }
        })
    }

    /// Every edit that `draw` can give, a swap in one order only.
    pub fn all(&self, operator: Operator) -> Box<dyn Iterator<Item = Edit> + '_> {
        use Operator::*;
        let matched = matches!(operator, MatchedReplaceStatement | MatchedSwapStatement);
        let (here, anywhere) = (&self.statements.all, &self.file_statements.all);
        let gaps = self.blocks.iter().flatten();
        let replacements = |operators: &[(Position, Vec<&'static str>)]| {
            operators.iter().flat_map(|(at, all)| all.iter().map(|&with| (*at, with))).collect_vec().into_iter()
        };
        match operator {
            DeleteLine => Box::new(self.lines.iter().copied().map(Edit::DeleteLine)),
            CopyLine => {
                Box::new(iproduct!(&self.file_lines, &self.line_places).map(|(&from, &to)| Edit::CopyLine { from, to }))
            }
            ReplaceLine => {
                Box::new(iproduct!(&self.file_lines, &self.lines).map(|(&from, &to)| Edit::ReplaceLine { from, to }))
            }
            SwapLine => Box::new(
                iproduct!(&self.lines, &self.lines).filter(|(a, b)| a <= b).map(|(&a, &b)| Edit::SwapLine(a, b)),
            ),
            MoveLine => {
                Box::new(iproduct!(&self.lines, &self.line_places).map(|(&from, &to)| Edit::MoveLine { from, to }))
            }
            DeleteStatement => Box::new(here.iter().map(|(at, _)| Edit::DeleteStatement(*at))),
            CopyStatement => {
                Box::new(iproduct!(anywhere, gaps).map(|(from, to)| Edit::CopyStatement { from: from.0, to: to.place }))
            }
            MoveStatement => {
                Box::new(iproduct!(here, gaps).map(|(from, to)| Edit::MoveStatement { from: from.0, to: to.place }))
            }
            ReplaceStatement | MatchedReplaceStatement => Box::new(
                iproduct!(anywhere, here)
                    .filter(move |(from, to)| !matched || from.1 == to.1)
                    .map(move |(from, to)| Edit::ReplaceStatement { from: from.0, to: to.0, matched }),
            ),
            SwapStatement | MatchedSwapStatement => Box::new(
                iproduct!(here, here)
                    .filter(move |(one, other)| one.0 <= other.0 && (!matched || one.1 == other.1))
                    .map(move |(one, other)| Edit::SwapStatement { one: one.0, other: other.0, matched }),
            ),
            BinaryOperatorReplacement => {
                Box::new(replacements(&self.binary).map(|(at, with)| Edit::ReplaceBinary { at, with }))
            }
            UnaryOperatorReplacement => {
                Box::new(replacements(&self.unary).map(|(at, with)| Edit::ReplaceUnary { at, with }))
            }
            Rewrite => Box::new(self.rewrites.iter().cloned().map(Edit::Rewrite)),
            ReorderLogicalExpression => Box::new(self.logical.iter().copied().map(Edit::ReorderLogical)),
            InsertBreak | InsertContinue | InsertReturn => {
                Box::new(iproduct!(operator.jump(), gaps).map(|(jump, gap)| Edit::Insert {
                    jump,
                    condition: None,
                    at: gap.place,
                }))
            }
            InsertBreakWithIf | InsertContinueWithIf | InsertReturnWithIf => {
                Box::new(iproduct!(operator.jump(), gaps).flat_map(|(jump, gap)| {
                    gap.conditions().map(move |condition| Edit::Insert { jump, condition, at: gap.place })
                }))
            }
        }
    }

    /// A block first, then a place in it, so places in short blocks are likelier.
    fn gap(&self, rng: &mut impl Rng) -> Option<&Gap> {
        self.blocks.choose(rng)?.choose(rng)
    }
}

impl Statements {
    fn new(file: &SourceFile, statements: &[Statement]) -> Statements {
        let mut indexed = Statements::default();
        for statement in statements {
            let position = Position::of(file, statement.node);
            indexed.all.push((position, statement.class().to_owned()));
            indexed.by_class.entry(statement.class().to_owned()).or_default().push(position);
        }
        indexed
    }

    fn choose(&self, class: Option<&String>, rng: &mut impl Rng) -> Option<Position> {
        match class {
            Some(class) => self.by_class.get(class)?.choose(rng).copied(),
            None => self.all.choose(rng).map(|(position, _)| *position),
        }
    }
}

impl Gap {
    /// With no variable to test, the jump is plain.
    fn conditions(&self) -> impl Iterator<Item = Option<Condition>> {
        let tests = self.variables.iter().flat_map(|(variable, forms)| {
            forms.iter().map(|&form| Some(Condition { variable: variable.clone(), form }))
        });
        tests.pad_using(1, |_| None)
    }
}

/// The lines that are neither blank nor only a comment.
fn code_lines(file: &SourceFile) -> Vec<usize> {
    let tokens = descendants(file.tree().root_node()).filter(|node| node.child_count() == 0 && !node.is_extra());
    let lines: BTreeSet<_> =
        tokens.flat_map(|token| token.start_position().row + 1..=token.end_position().row + 1).collect();
    lines.into_iter().filter(|&line| file.line(line).is_some_and(|line| !file.text()[line].trim().is_empty())).collect()
}

fn gaps(file: &SourceFile, block: Node) -> Vec<Gap> {
    let mut variables = std::iter::successors(block.parent(), Node::parent)
        .flat_map(children)
        .filter(|node| node.end_byte() <= block.start_byte())
        .flat_map(|node| if node.kind() == FORMAL_PARAMETERS { children(node) } else { vec![node] })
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
    let forms = match declaration.child_by_field_name("type").map(|it| it.kind()) {
        Some(BOOLEAN_TYPE) => Condition::ON_BOOLEANS,
        Some(INTEGRAL_TYPE | FLOATING_POINT_TYPE) => Condition::ON_NUMBERS,
        _ => return Vec::new(),
    };
    let scalars = declarators.into_iter().filter(|it| it.child_by_field_name("dimensions").is_none());
    scalars.filter_map(|it| Some((file.text_of(it.child_by_field_name("name")?).to_owned(), forms))).collect()
}
