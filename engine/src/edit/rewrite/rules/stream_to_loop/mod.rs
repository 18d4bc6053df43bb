//! `all.stream().filter(…).findFirst().orElse(x)` and its like become a loop.

mod ending;
#[cfg(test)]
mod tests;

use itertools::Itertools;

use crate::edit::rewrite::{COLLECTION, Call, Code, Draft, OBJECTS, Rewrite, Rule, names};
use crate::source::facts::{Symbol, SymbolKind, Trait, Type, TypeKind};
use crate::source::kinds::*;

pub const RULE: Rule = Rule {
    name: "stream-to-loop",
    why: "Walks the elements in a loop, without building a pipeline on each call. The same tests and mappings run on \
          the same elements, in the same order.",
    cues: &["stream", "Stream.of"],
    find,
};

const STREAM: &str = "java.util.stream.Stream";

/// The loop, as far as it has been written.
struct Body<'a> {
    draft: Draft<'a>,
    lines: Vec<String>,
    depth: usize,
    /// The local that holds the current element.
    element: String,
    element_class: &'a str,
    is_non_null: bool,
    names: Vec<String>,
}

fn find(code: Code) -> Option<Rewrite> {
    let start = code.call().filter(starts_stream)?;
    let source = start.inputs().exactly_one().ok().filter(|it| !it.is(SUPER) && !it.is_thread_safe())?;
    let calls = code.later_calls().collect_vec();
    let (stages, end) = calls.split_at(calls.iter().position(|it| !it.is(STREAM, "filter map"))?);

    let draft = Draft::new(&RULE, code);
    let mut body = Body {
        draft,
        lines: Vec::new(),
        depth: 0,
        element: String::new(),
        element_class: "",
        is_non_null: false,
        names: Vec::new(),
    };
    let declaration = body.declare(&start, &["element", "item"])?;
    body.open(&format!("for ({declaration} : {source})"));
    for stage in stages {
        body.stage(stage)?;
    }
    let end = body.finish(stages, end)?;
    // A function that changes the collection makes the two walks fail at different times.
    let with_function = "filter map anyMatch allMatch noneMatch forEach mapToInt mapToLong";
    let mut functions = stages.iter().chain(end).filter(|it| it.is(STREAM, with_function));
    let is_plain = source.is_ordinary_collection() && functions.all(|it| changes_nothing(it.arguments[0]));
    body.draft.needs(source.is_array() || is_plain);
    body.draft.finish()
}

fn starts_stream(call: &Call) -> bool {
    // `Stream.of` takes an array of primitives as one element.
    let is_spread = call.method.varargs
        && call.arguments.iter().all(|it| it.is_array())
        && call.code.type_argument(0).is_some_and(|it| it.element.is_none());
    let is_start = call.is(COLLECTION, "stream") || call.is("java.util.Arrays", "stream");
    (is_start || call.is(STREAM, "of") && is_spread) && call.is_jdk() && call.code.has_type(STREAM)
}

impl<'a> Body<'a> {
    /// Declares a local for the elements of a stream, under the name that the next lambda gives them.
    fn declare(&mut self, stream: &Call<'a>, spare_names: &[&str]) -> Option<String> {
        let next = stream.code.receiver_of().and_then(|it| parameter_of(*it.arguments.first()?));
        // The local is in scope in later lambdas too, where the same name may mean, or declare, something else.
        let pipeline = stream.code.chain_end();
        let is_for_element = |name: Code| {
            let function = name.ancestors_within(pipeline).filter(|it| it.is(LAMBDA_EXPRESSION)).last();
            function.and_then(parameter_of).is_some_and(|it| it.text() == name.text())
        };
        let would_hide = |name: &str| {
            names::namesakes(stream.code, name).into_iter().any(|it| pipeline.contains(it) && !is_for_element(it))
        };
        let own =
            next.map(|it| it.text().to_owned()).filter(|it| !self.names.contains(it) && it != "_" && !would_hide(it));
        self.element = own.unwrap_or_else(|| self.draft.local(spare_names));
        self.names.push(self.element.clone());
        self.is_non_null = false;
        let ty = stream.code.type_argument(0)?;
        self.element_class = &ty.erased;
        let ty = self.type_name(ty)?;
        Some(format!("{}{ty} {}", self.draft.final_(), self.element))
    }

    fn type_name(&mut self, ty: &Type) -> Option<String> {
        self.draft.type_name(ty).filter(|it| it != "?")
    }

    fn write(&mut self, line: &str) {
        self.lines.push("\t".repeat(self.depth) + line);
    }

    fn open(&mut self, header: &str) {
        self.write(&format!("{header} {{"));
        self.depth += 1;
    }

    fn stage(&mut self, stage: &Call<'a>) -> Option<()> {
        let function = stage.arguments[0];
        let (value, _) = self.apply(function)?;
        if stage.name() == "filter" {
            self.is_non_null |= rules_out_null(function);
            self.open(&format!("if ({value})"));
        } else {
            let declaration = self.declare(stage, &["mapped", "value"])?;
            self.write(&format!("{declaration} = {value};"));
        }
        Some(())
    }

    /// Gives the template of the loop, with its innermost statements.
    fn close(&mut self, inside: &[String]) -> String {
        inside.iter().for_each(|line| self.write(line));
        while self.depth > 0 {
            self.depth -= 1;
            self.write("}");
        }
        self.lines.join("\n")
    }

    /// The element, which `findFirst` would refuse if it were null.
    fn present(&mut self) -> String {
        match self.is_non_null {
            true => self.element.clone(),
            false => format!("{}.requireNonNull({})", self.draft.import(OBJECTS), self.element),
        }
    }

    /// A function's result for the element, and its negation.
    fn apply(&mut self, function: Code<'a>) -> Option<(String, String)> {
        let element = &self.element;
        if let Some(parameter) = parameter_of(function) {
            let body =
                function.field("body").filter(|it| !it.is(BLOCK) && !it.is(IDENTIFIER) && !it.binds_pattern())?;
            // A generic method takes its result's type from the function's, which an operator would not give it.
            let is_inferred = |it: &Symbol| function.facts()[it.ty].kind == TypeKind::Variable && it.is_static();
            if body.bare().method().is_some_and(is_inferred) {
                return None;
            }
            let id = function.facts().declared(parameter.text(), parameter.start())?;
            // Later steps would see the new value.
            if function.context.uses(id).into_iter().any(|it| it.written_by().is_some()) {
                return None;
            }
            if parameter.text() != element {
                // In a class, the new name may mean an inherited field.
                (!body.holds(&[CLASS_BODY])).then_some(())?;
                for mention in function.context.uses(id) {
                    self.draft.replace(mention, element);
                    self.draft.claim(mention.local()?);
                }
            }
            return Some((body.to_string(), format!("!{}", body.operand())));
        }
        let method =
            function.of(METHOD_REFERENCE)?.method().filter(|it| it.kind == SymbolKind::Method && !it.varargs)?;
        let (holder, name) = (*function.children().first()?, &method.name);
        let call = match (method.parameters.len(), holder.names_a(SymbolKind::Type)) {
            _ if is_null_test(function) => return Some((format!("{element} != null"), format!("{element} == null"))),
            // On an element of a subclass, the name of a method that it does not inherit means another or none.
            (0, true) if method.has("public") || self.element_class == method.owner => format!("{element}.{name}()"),
            (1, true) => format!("{holder}.{name}({element})"),
            // Another receiver is evaluated, and checked for null, before the first element.
            (1, false)
                if holder.is(THIS)
                    || holder.local().is_some_and(|it| it.writes().is_empty()) && holder.is_non_null() =>
            {
                format!("{holder}.{name}({element})")
            }
            _ => return None,
        };
        Some((call.clone(), format!("!{call}")))
    }
}

/// The name of a lambda's one parameter, if it has no written type.
fn parameter_of(function: Code<'_>) -> Option<Code<'_>> {
    let parameters = function.of(LAMBDA_EXPRESSION)?.field("parameters")?;
    parameters.of(IDENTIFIER).or_else(|| parameters.only_child()?.of(IDENTIFIER))
}

fn is_null_test(function: Code) -> bool {
    function.is(METHOD_REFERENCE) && function.method().is_some_and(|it| it.owner == OBJECTS && it.name == "nonNull")
}

/// Whether a test is false of null, or fails on it.
fn rules_out_null(test: Code) -> bool {
    let starts_with_call = || {
        let start = test.field("body")?.bare().chain_start();
        start
            .receiver_of()
            .filter(|call| !call.method.is_static() && start.text() == parameter_of(test).map_or("", Code::text))
    };
    is_null_test(test) || test.is(LAMBDA_EXPRESSION) && starts_with_call().is_some()
}

fn changes_nothing(function: Code) -> bool {
    match function.field("body") {
        Some(body) => body.is_pure(),
        None => {
            is_null_test(function)
                || function.method().is_some_and(|it| it.has_trait(Trait::Pure) && it.parameters.is_empty())
        }
    }
}
