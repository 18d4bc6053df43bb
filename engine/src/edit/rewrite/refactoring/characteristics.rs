//! Gives a program one of the characteristics that refactoring engines often get wrong.
//!
//! The result is a new program to refactor, so it need not mean the same. It need not even compile: javac sees it first.

use std::ops::Range;

use itertools::Itertools;
use rand::Rng;
use rand::seq::{IteratorRandom, SliceRandom};

use crate::edit::Splice;
use crate::edit::rewrite::code::{Code, Context};
use crate::edit::rewrite::equivalent::places::{fresh, is_free_statement, is_value};
use crate::edit::rewrite::equivalent::{self, Transformation};
use crate::source::facts::{SymbolKind, TypeKind};
use crate::source::kinds::*;
use crate::source::{Facts, SourceFile};

pub struct Characteristic {
    name: &'static str,
    forms: &'static [Form],
}

#[derive(Clone, Copy)]
pub struct Way {
    pub characteristic: &'static str,
    form: &'static Form,
}

/// In a template, `$E` is the code that is there, and `$T` its type. Any other `$` makes the name after it a new one.
enum Form {
    /// The expression to write, and a member that the outermost class needs for it.
    Expression(&'static str, &'static str),
    /// The expression to write, and what must stand before its statement.
    Prepared(&'static str, &'static str),
    Statement(&'static str),
    Other(fn(Code) -> Option<Vec<Splice>>),
    Equivalent(Transformation),
}

use Form::{Equivalent, Expression, Other, Prepared, Statement};

const fn with(name: &'static str, forms: &'static [Form]) -> Characteristic {
    Characteristic { name, forms }
}

impl Characteristic {
    const ALL: &[Characteristic] = &[
        with(
            "lambda",
            &[
                Prepared("$supplier.get()", "java.util.function.Supplier<$B> $supplier = () -> $E;"),
                Prepared("$same.apply($E)", "java.util.function.UnaryOperator<$B> $same = $item -> $item;"),
                Statement("Runnable $task = () -> {\n    $E\n};\n$task.run();"),
            ],
        ),
        with(
            "method reference",
            &[Prepared(
                "$reference.apply($E)",
                "java.util.function.UnaryOperator<$B> $reference = java.util.Objects::requireNonNull;",
            )],
        ),
        with(
            "generics",
            &[
                Expression(
                    "$pass($E)",
                    "static <$U> $U $pass($U $item) {\n    $U $kept = $item;\n    return $kept;\n}",
                ),
                Prepared(
                    "new $Local<$B>().$pass($E)",
                    "class $Local<$U> {\n    $U $pass($U $item) {\n        $U $kept = $item;\n        return $kept;\n    }\n}",
                ),
                Expression("java.util.Collections.singletonList($E).get(0)", ""),
            ],
        ),
        with(
            "anonymous class",
            &[
                Expression("new Object() { $T $get() { return $E; } }.$get()", ""),
                Statement("new Runnable() {\n    public void run() {\n        $E\n    }\n}.run();"),
                Equivalent(Transformation::AnonymousClass),
            ],
        ),
        with(
            "inner class",
            &[
                Statement("class $Local {\n    void $run() {\n        $E\n    }\n}\nnew $Local().$run();"),
                Other(inner_subclass),
                Equivalent(Transformation::NestedClass),
            ],
        ),
        with("enum", &[Equivalent(Transformation::Enum)]),
        with(
            "varargs",
            &[
                Expression("$first($E)", "static $T $first($T... $items) {\n    return $items[0];\n}"),
                Other(variable_arity),
            ],
        ),
        with(
            "record",
            &[
                Prepared("new $Box($E).$item()", "record $Box($T $item) {\n}"),
                Expression(
                    "new $Box($E).$get()",
                    "record $Box($T $item) {\n    $T $get() {\n        return $item;\n    }\n}",
                ),
            ],
        ),
        with(
            "overload",
            &[
                Expression(
                    "$pick($E)",
                    "static $T $pick($T $item) {\n    return $item;\n}\n\n\
                 static $T $pick(Object $item) {\n    throw new IllegalStateException();\n}",
                ),
                Other(overload),
            ],
        ),
        with(
            "side effect",
            &[
                Expression(
                    "$show($E)",
                    "static $T $show($T $item) {\n    System.out.print($item);\n    return $item;\n}",
                ),
                Other(|read| assignment(read, "($E = $E + 1)")),
                Other(|read| assignment(read, "$E++")),
                Other(guarded_assignment),
            ],
        ),
        with("conversion", &[Other(|ty| retyped(ty, "double")), Other(|ty| retyped(ty, "Object")), Other(boxed)]),
        with("var", &[Other(|ty| retyped(ty, "var"))]),
        with("super", &[Other(through_super)]),
        with("this", &[Other(through_this)]),
        with("conditional", &[Expression("($flag ? $E : null)", "static boolean $flag = true;")]),
        with(
            "switch",
            &[
                Expression("switch (0) { default -> $E; }", ""),
                Statement("switch (0) {\n    case 0:\n        $E\n        break;\n}"),
            ],
        ),
        with("instanceof", &[Expression("((Object) ($E) instanceof $B $bound ? $bound : null)", "")]),
        with("array", &[Prepared("$cells[0]", "$T[] $cells = {$E};")]),
        with(
            "try",
            &[
                Statement("try {\n    $E\n} finally {\n    System.out.print('f');\n}"),
                Statement("try (java.io.StringReader $in = new java.io.StringReader(\"\")) {\n    $E\n}"),
            ],
        ),
        with("label", &[Statement("$once:\ndo {\n    $E\n    continue $once;\n} while (false);")]),
        with("synchronized", &[Statement("synchronized (Object.class) {\n    $E\n}")]),
        with("comment", &[Expression("/* $note */ $E", ""), Statement("// $note\n$E")]),
        with("loop", &[Equivalent(Transformation::Loop)]),
        with("arithmetic", &[Equivalent(Transformation::Arithmetic), Equivalent(Transformation::Boolean)]),
        with("parentheses", &[Equivalent(Transformation::Parentheses)]),
    ];

    /// Every way to give a program any characteristic.
    pub fn ways() -> impl Iterator<Item = Way> {
        let of = |it: &'static Characteristic| it.forms.iter().map(|form| Way { characteristic: it.name, form });
        Characteristic::ALL.iter().flat_map(of)
    }
}

impl Way {
    /// The file's text with the characteristic at one place for which `is_wanted` holds, if there is one.
    pub fn give(
        self,
        file: &SourceFile,
        facts: &Facts,
        is_wanted: impl Fn(&Range<usize>) -> bool,
        random: &mut impl Rng,
    ) -> Option<String> {
        let (context, text) = (Context::new(file, facts), file.text());
        if let Equivalent(transformation) = *self.form {
            let steps = equivalent::steps(file, facts, &[transformation], &[], || false);
            return Some(steps.iter().filter(|it| is_wanted(&it.at)).choose(random)?.apply(text).0);
        }
        let mut places = context.root().descendants().filter(|it| is_wanted(&it.range())).collect_vec();
        places.shuffle(random);
        let mut splices = places.into_iter().find_map(|code| self.form.at(code))?;
        splices.sort_by_key(|it| (it.range.start, it.range.end));
        Some(Splice::apply(text, 0..text.len(), &splices))
    }
}

impl Form {
    fn at(&self, code: Code) -> Option<Vec<Splice>> {
        let is_typed = || is_value(code) && code.routine().is_some() && type_name(code).is_some();
        match *self {
            Expression(template, member) if is_typed() => {
                let class = code.ancestors().filter(|it| it.is_any(CLASS_BODIES)).last()?;
                let added = (!member.is_empty()).then(|| {
                    insertion(class.end() - 1, format!("\n{}\n", textwrap::indent(&filled(member, code), "    ")))
                });
                Some([replacement(code, template)].into_iter().chain(added).collect())
            }
            Prepared(template, preparation) if is_typed() => {
                let statement = code.ancestors().find(|it| is_free_statement(*it))?;
                let text = indented(&format!("{}\n", filled(preparation, code)), statement);
                Some(vec![insertion(statement.start(), text), replacement(code, template)])
            }
            Statement(template) if is_free_statement(code) && !code.is(LOCAL_VARIABLE_DECLARATION) => {
                let leaves = code.descendants().any(Code::is_jump);
                (!leaves || !template.contains("run()")).then(|| vec![replacement(code, template)])
            }
            Other(form) => form(code),
            _ => None,
        }
    }
}

fn filled(template: &str, code: Code) -> String {
    let mut pieces = template.split('$');
    let first = pieces.next().unwrap_or_default().to_owned();
    pieces.fold(first, |text, piece| {
        let (name, rest) = piece.split_at(piece.find(|c: char| !c.is_alphabetic()).unwrap_or(piece.len()));
        let value = match name {
            "E" => code.text().to_owned(),
            "T" => type_name(code).unwrap_or_default(),
            "B" => box_of(type_name(code).unwrap_or_default()),
            _ => fresh(code, name),
        };
        text + &value + rest
    })
}

fn type_name(code: Code) -> Option<String> {
    let ty = code
        .ty()
        .filter(|it| it.kind != TypeKind::Null && !it.text.contains(['#', '&']) && !it.text.starts_with('<'))?;
    Some(ty.text.replace("java.lang.", ""))
}

fn box_of(name: String) -> String {
    match &*name {
        "int" => "Integer".into(),
        "char" => "Character".into(),
        "boolean" | "byte" | "short" | "long" | "float" | "double" => name[..1].to_uppercase() + &name[1..],
        _ => name,
    }
}

fn indented(text: &str, like: Code) -> String {
    text.replace('\n', &format!("\n{}", like.context.file.indentation_at(like.start())))
}

fn replacement(code: Code, template: &str) -> Splice {
    Splice { range: code.range(), text: filled(&indented(template, code), code) }
}

fn insertion(offset: usize, text: String) -> Splice {
    Splice { range: offset..offset, text }
}

/// The method does its work in an inner class that extends what its own class extends.
fn inner_subclass(method: Code) -> Option<Vec<Splice>> {
    let body = method.of(METHOD_DECLARATION).filter(|it| !it.has_modifier("static"))?.field("body")?;
    let extension = method.parent()?.parent()?.field("superclass")?.text();
    let arguments = method.field("parameters")?.children().into_iter().filter_map(Code::name).join(", ");
    let (class, name) = (fresh(method, "Inner"), method.name()?);
    let result = if method.field("type")?.is(VOID_TYPE) { "" } else { "return " };
    let moved = method.text().replace('\n', "\n    ");
    let call = indented(
        &format!("{{\n    {result}new {class}().{name}({arguments});\n}}\n\nclass {class} {extension} {{\n    "),
        method,
    );
    Some(vec![Splice { range: body.range(), text: call + &moved + &indented("\n}", method) }])
}

fn variable_arity(parameter: Code) -> Option<Vec<Splice>> {
    let list = parameter.of(FORMAL_PARAMETER)?.parent().filter(|it| it.children().last() == Some(&parameter))?;
    let body = list.parent()?.field("body")?.of(BLOCK)?;
    let (ty, name, all) = (parameter.field("type")?.text(), parameter.name()?, fresh(parameter, "items"));
    let first = indented(&format!("\n    {ty} {name} = {all}[0];"), list);
    Some(vec![Splice { range: parameter.range(), text: format!("{ty}... {all}") }, insertion(body.start() + 1, first)])
}

/// A second method takes a narrower or a wider type, and tells if it is called.
fn overload(ty: Code) -> Option<Vec<Splice>> {
    let parameter = ty.parent_of(FORMAL_PARAMETER).filter(|it| it.field("type") == Some(ty))?;
    let method = parameter.parent()?.parent_of(METHOD_DECLARATION).filter(|it| it.name() != Some("main"))?;
    let other = match ty.text() {
        "int" => "char",
        "long" | "double" => "int",
        "Object" => "String",
        _ => "Object",
    };
    let text = ty.context.file.text();
    let (head, tail) = (&text[method.start()..ty.start()], &text[ty.end()..method.field("body")?.start()]);
    let body = indented("{\n    throw new IllegalStateException();\n}\n\n", method);
    Some(vec![insertion(method.start(), format!("{head}{other}{tail}{body}"))])
}

fn assignment(read: Code, template: &str) -> Option<Vec<Splice>> {
    let variable = read.of(IDENTIFIER).filter(|it| is_value(*it) && it.is_int_or_long())?.variable()?;
    (!variable.has("final")).then(|| vec![replacement(read, template)])
}

/// Such an assignment may or may not run.
fn guarded_assignment(read: Code) -> Option<Vec<Splice>> {
    let is_guarded =
        read.ancestors().any(|it| it.is_logical() && it.field("right").is_some_and(|it| it.contains(read)));
    assignment(Some(read).filter(|_| is_guarded)?, "($E = $E + 1)")
}

fn retyped(ty: Code, name: &str) -> Option<Vec<Splice>> {
    let declaration = ty.parent_of(LOCAL_VARIABLE_DECLARATION).filter(|it| it.field("type") == Some(ty))?;
    let fits =
        declaration.only_declarator()?.has("value") && ty.text() != name && (name != "double" || ty.is_primitive());
    fits.then(|| vec![replacement(ty, name)])
}

fn boxed(ty: Code) -> Option<Vec<Splice>> {
    let is_declared = ty.parent()?.is_any(&[LOCAL_VARIABLE_DECLARATION, FORMAL_PARAMETER, METHOD_DECLARATION]);
    (is_declared && ty.is(INTEGRAL_TYPE)).then(|| vec![replacement(ty, &box_of(ty.text().into()))])
}

/// The class that declares the instance member which some code names without a qualifier.
fn implicit_owner<'a>(code: Code<'a>) -> Option<&'a str> {
    let is_plain = code.is(METHOD_INVOCATION) && !code.has("object") || code.is(IDENTIFIER) && is_value(code);
    let member = code.symbol().filter(|it| matches!(it.kind, SymbolKind::Field | SymbolKind::Method))?;
    (is_plain && !member.is_static()).then_some(&member.owner)
}

fn through_super(code: Code) -> Option<Vec<Splice>> {
    let is_inherited = implicit_owner(code)? != code.facts().class_at(code.start())?.name;
    is_inherited.then(|| vec![replacement(code, "super.$E")])
}

fn through_this(code: Code) -> Option<Vec<Splice>> {
    let class = implicit_owner(code)?.rsplit(['.', '$']).next()?;
    let is_around = code.ancestors().any(|it| it.is_any(CLASS_DECLARATIONS) && it.name() == Some(class));
    Some(vec![insertion(code.start(), if is_around { format!("{class}.this.") } else { "this.".into() })])
}
