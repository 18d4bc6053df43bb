//! Puts examples into the shapes that most often break refactoring engines.

use std::sync::Arc;

use itertools::Itertools;
use tree_sitter::Node;

use super::Rewrite;
use super::examples::{Example, applied};
use crate::edit::FileChange;
use crate::source::kinds::*;
use crate::source::measures::keeps_comments;
use crate::source::{SourceFile, syntax};

pub const PATH: &str = "src/main/java/Shapes.java";

/// Members that hold an example's `BODY`, and the call that reaches it. `HEAD` is the parameters with `throws`, `MORE`
/// the parameters as the start of a longer list, and `PASSED` the same for the arguments.
const SHAPES: [(&str, &str); 14] = [
    // Lambdas and generics.
    ("static Shape make() { return (PARAMETERS) -> BODY; }", "make().run(ARGUMENTS)"),
    (
        "static class Box<T extends Comparable<T>> { <U extends T> RESULT run(MORE U spare) THROWS BODY }",
        "new Box<String>().run(PASSED \"\")",
    ),
    // Anonymous, inner and local classes, and types with rules of their own for members.
    ("static Shape make() { return new Shape() { public RESULT run HEAD BODY }; }", "make().run(ARGUMENTS)"),
    ("class Inner { RESULT run HEAD BODY }", "new CLASS().new Inner().run(ARGUMENTS)"),
    (
        "static Shape make() { class Local implements Shape { public RESULT run HEAD BODY } return new Local(); }",
        "make().run(ARGUMENTS)",
    ),
    ("enum Kind { ONE; RESULT run HEAD BODY }", "Kind.ONE.run(ARGUMENTS)"),
    ("interface Face { default RESULT run HEAD BODY }", "new Face() { }.run(ARGUMENTS)"),
    // Annotations and comments.
    ("@Deprecated @SuppressWarnings(\"all\") static RESULT run HEAD ANNOTATED", "run(ARGUMENTS)"),
    ("/** Doc. */ static RESULT run HEAD REMARKED", "run(ARGUMENTS)"),
    ("static RESULT run HEAD DENSE", "run(ARGUMENTS)"),
    // Varargs and overloads.
    ("static RESULT run(MORE Object... others) THROWS BODY", "run(ARGUMENTS)"),
    ("static RESULT run HEAD BODY static RESULT run(MORE int extra) THROWS BODY", "run(PASSED 0)"),
    // In a static initialiser, and called from one.
    (
        "static Object early; static { SAMPLE_LOCALS try { done: INLINED } catch (Exception e_) { early = e_.getClass(); } }
         static Object f(char a, char b, char c) { return early; } static RESULT run HEAD { throw new Error(); }",
        "run(ARGUMENTS)",
    ),
    (
        "static Object early; static { SAMPLE_LOCALS try { run(ARGUMENTS); } catch (Exception e_) { early = e_.getClass(); } }
         static Object f(char a, char b, char c) { return early; } static RESULT run HEAD BODY",
        "run(ARGUMENTS)",
    ),
];
const MARK: &str =
    "@java.lang.annotation.Target(java.lang.annotation.ElementType.LOCAL_VARIABLE) @interface Mark { }\n";

/// A class for each example in each shape.
pub struct Shaped(Vec<Class>);

struct Class {
    name: String,
    source: String,
    shape: usize,
    /// The others need only compile, once changed.
    is_proved: bool,
}

impl Shaped {
    pub fn of(examples: &[Example]) -> Shaped {
        let of_example = |(index, example): (usize, &Example)| match example {
            Example::Proved(before, _) => classes(index, before, true),
            Example::Unproved(before, _) => classes(index, before, false),
            Example::Trap(_) => None,
        };
        Shaped(examples.iter().enumerate().filter_map(of_example).flatten().collect())
    }

    pub fn source(&self) -> String {
        MARK.to_owned() + &self.0.iter().map(|class| &class.source).join("")
    }

    /// The file with what was `found` in it, and the classes that must behave as before. Fails if a comment is lost, or
    /// if a kind that the `plain` examples show avoids two shapes in three, since the test would then say little.
    pub fn changed(&self, file: &Arc<SourceFile>, found: Vec<Rewrite>, plain: &[Rewrite]) -> (FileChange, Vec<String>) {
        let starts =
            self.0.iter().map(|class| file.text().find(&class.source).expect("it is in the file")).collect_vec();
        let class_of = |it: &Rewrite| &self.0[starts.partition_point(|&start| start <= it.at.start) - 1];
        let chosen = found.into_iter().filter(|it| it.proved || !class_of(it).is_proved).collect_vec();
        for kind in plain.iter().map(|it| it.kind).unique() {
            let shapes = chosen.iter().filter(|it| it.kind == kind).map(|it| class_of(it).shape).unique().collect_vec();
            // Half the shapes part the code from its class's other members, which some kinds need.
            assert!(3 * shapes.len() >= SHAPES.len(), "{kind} matches only in the shapes {shapes:?}");
        }
        let change = applied(file, &chosen);
        assert!(keeps_comments(file.text(), &change.text()), "a comment was lost:\n{}", change.text());
        (change, self.0.iter().filter(|class| class.is_proved).map(|class| class.name.clone()).collect())
    }
}

/// `None` unless the example has a static method `f` that a lambda could stand for.
fn classes(index: usize, example: &str, is_proved: bool) -> Option<Vec<Class>> {
    let source = format!("class A {{\n    {example}\n}}");
    let tree = syntax::parse(&source);
    let text = |node: Node| &source[node.byte_range()];
    let class = tree.root_node().named_child(0)?.child_by_field_name("body")?;
    let is_f = |it: &Node| it.child_by_field_name("name").map(text) == Some("f") && text(*it).starts_with("static");
    let method = syntax::children(class).into_iter().find(is_f)?;
    let before = &source[class.start_byte() + 1..method.start_byte()];
    let after = &source[method.end_byte()..class.end_byte() - 1];
    let fillings = fillings(method, &source)?;
    let leave = if text(method.child_by_field_name("type")?) == "void" { "" } else { "return " };
    let class = |(shape, (members, call)): (usize, &(&str, &str))| {
        let name = format!("S{index}x{shape}");
        let frame = format!("interface Shape {{ RESULT run HEAD; }}\n    static RESULT f HEAD {{ {leave}{call}; }}\n");
        let frame = format!("{frame}    {members}").replace("CLASS", &name);
        let filled = fillings.iter().fold(frame, |text, (hole, value)| text.replace(hole, value));
        Class { source: format!("class {name} {{{before}{after}\n    {filled}\n}}\n"), name, shape, is_proved }
    };
    Some(SHAPES.iter().enumerate().map(class).collect())
}

/// What each hole stands for. The example's own code comes last, since it may hold any word.
fn fillings(method: Node, source: &str) -> Option<Vec<(&'static str, String)>> {
    let text = |node: Node| &source[node.byte_range()];
    let body = method.child_by_field_name("body").filter(|_| method.child_by_field_name(TYPE_PARAMETERS).is_none())?;
    let parameters = syntax::children(method.child_by_field_name("parameters")?);
    let each = |field| parameters.iter().map(|it| it.child_by_field_name(field).map(text)).collect::<Option<Vec<_>>>();
    let (types, names) = (each("type")?, each("name")?);
    let (declared, passed) = (parameters.iter().map(|it| text(*it)).join(", "), names.join(", "));
    let open = |list: &str| if list.is_empty() { String::new() } else { format!("{list},") };
    let parts = || syntax::descendants(body).skip(1);
    let edited = |edits: Vec<(std::ops::Range<usize>, String)>| {
        let mut changed = text(body).to_owned();
        for (range, new) in edits.into_iter().rev() {
            changed.replace_range(range.start - body.start_byte()..range.end - body.start_byte(), &new);
        }
        changed
    };
    let before_each = |is_wanted: fn(&str) -> bool, added: &str| {
        let starts = parts().filter(|it| is_wanted(it.kind())).map(|it| it.start_byte());
        edited(starts.map(|at| (at..at, added.to_owned())).collect())
    };
    let returns = parts().filter(|it| it.kind() == RETURN_STATEMENT && routine_of(*it) == Some(method)).map(|it| {
        let value = syntax::children(it).pop().map_or("null", text);
        (it.byte_range(), format!("{{ early = {value}; break done; }}"))
    });
    Some(vec![
        ("HEAD", "(PARAMETERS) THROWS".to_owned()),
        ("THROWS", "throws Exception".to_owned()),
        ("RESULT", text(method.child_by_field_name("type")?).to_owned()),
        ("PARAMETERS", declared.clone()),
        ("MORE", open(&declared)),
        ("PASSED", open(&passed)),
        ("ARGUMENTS", passed),
        (
            "SAMPLE_LOCALS",
            types.iter().zip(&names).map(|(ty, name)| format!("{ty} {name} = {};", sample(ty))).join(" "),
        ),
        ("BODY", text(body).to_owned()),
        ("INLINED", edited(returns.collect())),
        ("ANNOTATED", before_each(|kind| kind == LOCAL_VARIABLE_DECLARATION, "@Mark ")),
        ("REMARKED", before_each(|kind| kind.ends_with("_statement") || kind == "}", "// Remark.\n")),
        ("DENSE", before_each(|kind| matches!(kind, IDENTIFIER | ")" | ";"), " /* c */ ")),
    ])
}

fn routine_of(node: Node) -> Option<Node> {
    std::iter::successors(node.parent(), Node::parent)
        .find(|it| matches!(it.kind(), METHOD_DECLARATION | LAMBDA_EXPRESSION))
}

fn sample(ty: &str) -> String {
    match ty {
        "int" | "long" | "double" | "char" => "2".to_owned(),
        "boolean" => TRUE.to_owned(),
        "String" | "Object" => "\"a, b\"".to_owned(),
        "String[]" => "{\"a\", \"b\"}".to_owned(),
        "StringBuilder" => "new StringBuilder(\"ab\")".to_owned(),
        "List<String>" => "new ArrayList<>(Arrays.asList(\"b\", \"a\"))".to_owned(),
        _ if ty.ends_with("[]") => "{1, 2}".to_owned(),
        _ if ty.starts_with("List<") => "new ArrayList<>()".to_owned(),
        _ if ty.starts_with("Map<") => "new HashMap<>()".to_owned(),
        _ => "null".to_owned(),
    }
}
