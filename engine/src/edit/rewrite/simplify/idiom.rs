//! Simplifications that are written as Java, before and after. `$name` stands for any code.
//!
//! Parentheses, the braces round one statement, `final`, and the side of `==` on which a literal stands do not count.

use tree_sitter::{Node, Tree};

use super::writing::{Written, demanded};
use super::{Code, Draft, Rewrite, Rule};
use crate::edit::Splice;
use crate::semantics::precedence;
use crate::source::kinds::*;
use crate::source::syntax::{self, Syntax};

const OPENING: &str = "class A { void f() { ";
const CLASSES: [&str; 6] = [
    "java.lang.Integer",
    "java.lang.Long",
    "java.lang.Math",
    "java.util.Arrays",
    "java.util.Collections",
    "java.util.Objects",
];

pub struct Idiom {
    before: Snippet,
    after: Snippet,
    holds: fn(&Match) -> bool,
}

/// An expression, or some statements.
struct Snippet {
    source: String,
    tree: Tree,
    is_expression: bool,
}

pub struct Match<'a> {
    /// The expression, or the first statement.
    pub code: Code<'a>,
    holes: Vec<(String, Code<'a>)>,
}

/// An idiom for each of `forms`. `!$name` in `after` is written as the plainest opposite.
pub fn idioms(forms: &[&str], after: &str, holds: fn(&Match) -> bool) -> Vec<Idiom> {
    forms.iter().map(|before| Idiom { before: Snippet::new(before), after: Snippet::new(after), holds }).collect()
}

/// As [`idioms`], for choices between two values, whether `?:` makes them or an `if` that returns or assigns `$v`.
pub fn choices(forms: &[[&str; 3]], after: &str, holds: fn(&Match) -> bool) -> Vec<Idiom> {
    let spell = |[test, yes, no]: &[&str; 3]| {
        let returning = format!("if ({test}) return {yes};");
        [
            idioms(&[&format!("{test} ? {yes} : {no}")], after, holds),
            idioms(
                &[&format!("{returning} else return {no};"), &format!("{returning} return {no};")],
                &format!("return {after};"),
                holds,
            ),
            idioms(&[&format!("if ({test}) $v = {yes}; else $v = {no};")], &format!("$v = {after};"), holds),
        ]
    };
    forms.iter().flat_map(spell).flatten().collect()
}

/// The first of `idioms` that matches.
pub fn apply(rule: &Rule, idioms: &[Idiom], code: Code) -> Option<Rewrite> {
    let is_candidate = is_operation(code.kind()) || is_plain_statement(code.kind());
    idioms.iter().filter(|_| is_candidate).find_map(|idiom| idiom.apply(rule, code))
}

impl Idiom {
    fn apply(&self, rule: &Rule, code: Code) -> Option<Rewrite> {
        let shapes = self.before.nodes();
        let mut found = Match { code: code.of(shapes[0].kind())?, holes: Vec::new() };
        let mut run = vec![code];
        if !self.before.is_expression {
            code.parent().filter(|it| it.is_block())?;
            run = std::iter::successors(Some(code), |it| it.next_sibling()).take(shapes.len()).collect();
        }
        let agrees = run.len() == shapes.len()
            && shapes.iter().zip(&run).all(|(&shape, &code)| found.take(&self.before, shape, code));
        // What is assigned must be the same variable, whether it is found before the test or after it.
        if !agrees || found.hole("v").is_some_and(|it| !it.is_plain_variable()) || !(self.holds)(&found) {
            return None;
        }
        let mut draft = Draft::new(rule, code);
        let written = self.after.filled(&found, &mut draft)?;
        if self.before.is_expression {
            written.replace(code, &mut draft);
        } else {
            draft.replace_range(code.start()..run.last()?.end(), written.template);
        }
        draft.finish()
    }
}

impl Snippet {
    fn new(text: &str) -> Snippet {
        let is_expression = !text.ends_with([';', '}']);
        let source =
            if is_expression { format!("{OPENING}return {text}; }} }}") } else { format!("{OPENING}{text} }} }}") };
        Snippet { tree: syntax::parse(&source), source, is_expression }
    }

    fn nodes(&self) -> Vec<Node<'_>> {
        let body = self.tree.root_node().named_descendant_for_byte_range(OPENING.len() - 2, OPENING.len());
        let statements = syntax::children(body.expect("it has a body"));
        if self.is_expression { syntax::children(statements[0]) } else { statements }
    }

    fn hole(&self, node: Node) -> Option<&str> {
        self.source[node.byte_range()].strip_prefix('$').filter(|_| node.child_count() == 0)
    }

    /// The snippet with its holes filled, or `None` where a part spans lines, which would lose their layout.
    fn filled(&self, found: &Match, draft: &mut Draft) -> Option<Written> {
        let root = self.nodes()[0];
        let mut splices = Vec::new();
        for node in syntax::descendants(root).filter(|node| node.is(IDENTIFIER)) {
            let name = &self.source[node.byte_range()];
            let class = CLASSES.iter().find(|class| class.rsplit('.').next() == Some(name));
            let (place, text) = match (self.hole(node), class) {
                (Some(hole), _) => {
                    let code = found.hole(hole).filter(|it| !it.text().contains('\n'))?;
                    let not = node.parent().filter(|it| self.source[it.byte_range()].strip_prefix('!') == Some(name));
                    let (place, written) = not.map_or((node, Written::of(code)), |it| (it, Written::negation(code)));
                    if place == root {
                        return Some(written);
                    }
                    // `&&` and `||` need no parentheses among their own kind.
                    let logic = place.parent().filter(|it| matches!(it.operator(), "&&" | "||"));
                    (place, written.within(logic.map_or(demanded(place), precedence::of)))
                }
                (None, Some(class)) => (node, draft.import(class)),
                (None, None) => continue,
            };
            splices.push(Splice { range: place.byte_range(), text });
        }
        Some(Written {
            template: Splice::apply(&self.source, root.byte_range(), &splices),
            precedence: precedence::of(root),
        })
    }
}

impl<'a> Match<'a> {
    /// What `$name` stands for.
    pub fn get(&self, name: &str) -> Code<'a> {
        self.hole(name).expect("the idiom has this hole")
    }

    pub fn hole(&self, name: &str) -> Option<Code<'a>> {
        self.holes.iter().find(|(it, _)| it == name).map(|(_, code)| *code)
    }

    pub fn release(&self) -> u32 {
        self.code.facts().release
    }

    /// Whether code has a shape, which fills the holes in that shape.
    fn take(&mut self, snippet: &Snippet, shape: Node, code: Code<'a>) -> bool {
        let (shape, code) = (unwrapped(shape), code.context.code(unwrapped(code.node)));
        if let Some(name) = snippet.hole(shape) {
            let Some(earlier) = self.hole(name) else {
                self.holes.push((name.to_owned(), code));
                return true;
            };
            return earlier.is_same_as(code) || earlier.local().is_some_and(|it| code.local() == Some(it));
        }
        let (shapes, mut nodes) = (parts(shape, &snippet.source), parts(code.node, code.context.file.text()));
        if shape.kind() != code.kind() || shapes.len() != nodes.len() {
            return false;
        } else if shapes.is_empty() {
            return snippet.source[shape.byte_range()] == *code.text();
        }
        if matches!(code.operator(), Some("==" | "!="))
            && snippet.source[shapes[2].byte_range()] == *code.context.file.text_of(nodes[0])
        {
            nodes.reverse();
        }
        shapes.into_iter().zip(nodes).all(|(shape, node)| self.take(snippet, shape, code.context.code(node)))
    }
}

/// The node without parentheses, or without the braces round one statement.
fn unwrapped(node: Node) -> Node {
    let is_wrapper = node.is_any(&[PARENTHESIZED_EXPRESSION, BLOCK]);
    match is_wrapper.then(|| syntax::children(node)).as_deref() {
        Some(&[inner]) => unwrapped(inner),
        _ => node,
    }
}

fn parts<'t>(node: Node<'t>, source: &str) -> Vec<Node<'t>> {
    node.children(&mut node.walk()).filter(|it| !it.is_extra() && source[it.byte_range()] != *"final").collect()
}
