//! `return all.stream().filter(…).findFirst().orElse(x);` and its like become a loop.

use itertools::Itertools;

use super::locals;
use crate::edit::rewrite::simplify::writing;
use crate::edit::rewrite::{ARRAY_LIST, COLLECTION, Call, Code, Draft, LIST, OBJECTS, Rewrite, Rule, names};
use crate::source::facts::{SymbolKind, Trait, Type};
use crate::source::kinds::*;

pub const RULE: Rule = Rule {
    name: "stream-to-loop",
    why: "Walks the elements in a loop, without building a pipeline on each call. The same tests and mappings run on \
          the same elements, in the same order.",
    cues: &["stream"],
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
    is_non_null: bool,
    names: Vec<String>,
}

fn find(code: Code) -> Option<Rewrite> {
    let result = code.of(RETURN_STATEMENT).filter(|it| it.block().is_some())?.only_child()?;
    let links = std::iter::successors(result.call(), |call| call.target()?.call());
    let start = links.take(8).find(|it| it.is(COLLECTION, "stream") || it.is("java.util.Arrays", "stream"))?;
    let source = start.inputs().exactly_one().ok().filter(|it| !it.is(SUPER) && !it.is_thread_safe())?;
    let calls = start.code.later_calls().collect_vec();
    let (stages, end) = calls.split_at(calls.iter().position(|it| !it.is(STREAM, "filter map"))?);
    if !start.is_jdk() || !start.code.has_type(STREAM) {
        return None;
    }

    let draft = Draft::new(&RULE, code);
    let mut body =
        Body { draft, lines: Vec::new(), depth: 0, element: String::new(), is_non_null: false, names: Vec::new() };
    let declaration = body.declare(&start, &["element", "item"])?;
    body.open(&format!("for ({declaration} : {source})"));
    for stage in stages {
        body.stage(stage)?;
    }
    let template = body.finish(end)?;
    // A function that changes the collection makes the two walks fail at different times.
    let mut functions = calls.iter().filter(|it| it.is(STREAM, "filter map anyMatch allMatch noneMatch"));
    let is_plain = source.is_ordinary_collection() && functions.all(|it| changes_nothing(it.arguments[0]));
    body.draft.needs(source.is_array() || is_plain);
    body.draft.replace(code, template);
    body.draft.finish()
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
        let ty = self.type_name(stream.code.type_argument(0)?)?;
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

    /// Writes the last step, and gives the whole template.
    fn finish(&mut self, end: &[Call<'a>]) -> Option<String> {
        let (mut before, names) = (String::new(), end.iter().map(Call::name).collect_vec());
        let (inside, after) = match (&names[..], &end.last()?.arguments[..]) {
            ([name @ ("anyMatch" | "allMatch" | "noneMatch")], &[function]) => {
                let (test, negated) = self.apply(function)?;
                self.open(&format!("if ({})", if *name == "allMatch" { negated } else { test }));
                (format!("return {};", *name == "anyMatch"), format!("return {};", *name != "anyMatch"))
            }
            (["findFirst", "orElse"], &[other]) if other.is_inert() && !other.is_primitive() => {
                (format!("return {};", self.present()), format!("return {other};"))
            }
            (["findFirst", "orElseThrow"], &[supplier]) => {
                let exception = supplier.of(LAMBDA_EXPRESSION)?.field("body").filter(|it| !it.is(BLOCK))?;
                (format!("return {};", self.present()), format!("throw {};", writing::kept(exception, 0)?))
            }
            (["collect"], &[collector]) => {
                collector.static_call_of("java.util.stream.Collectors", "toList")?;
                let ty = self.type_name(end[0].code.ty().filter(|it| it.is(LIST))?)?;
                let (list, final_) = (self.draft.local(&["result", "collected"]), self.draft.final_());
                let creation = locals::creation(&mut self.draft, collector, ARRAY_LIST, "");
                before = format!("{final_}{ty} {list} = {creation}();\n");
                (format!("{list}.add({});", self.element), format!("return {list};"))
            }
            _ => return None,
        };
        self.write(&inside);
        while self.depth > 0 {
            self.depth -= 1;
            self.write("}");
        }
        Some(format!("{before}{}\n{after}", self.lines.join("\n")))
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
            let id = function.facts().declared(parameter.text(), parameter.start())?;
            // Later steps would see the new value.
            if function.context.uses(id).into_iter().any(|it| it.written_by().is_some()) {
                return None;
            }
            if parameter.text() != element {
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
            // On an element of a subclass, the name of a private method means another or none.
            (0, true) if !method.has("private") => format!("{element}.{name}()"),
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

#[cfg(test)]
mod tests {
    use crate::edit::rewrite::examples::{Example::*, check};

    #[test]
    fn examples() {
        check(
            &super::RULE,
            &[
                Proved(
                    r#"static String f(String[] all) {
                           return Arrays.stream(all).filter(s -> s.isEmpty() || s.length() > 2).map(t -> t.trim())
                                   .findFirst().orElse("none");
                       }"#,
                    r#"static String f(String[] all) {
                           for (String s : all) {
                               if (s.isEmpty() || s.length() > 2) {
                                   String mapped = s.trim(); return Objects.requireNonNull(mapped);
                               }
                           }
                           return "none";
                       }"#,
                ),
                Proved(
                    "static String f(String[] all) {
                         return Arrays.stream(all).filter(Objects::nonNull).findFirst().orElseThrow(() -> new Error());
                     }",
                    "static String f(String[] all) {
                         for (String element : all) { if (element != null) { return element; } }
                         throw new Error();
                     }",
                ),
                Proved(
                    "static boolean f(List<String> given) {
                         List<String> all = new ArrayList<>(given);
                         return all.stream().map(String::length).allMatch(n -> n > 1);
                     }",
                    "static boolean f(List<String> given) {
                         List<String> all = new ArrayList<>(given);
                         for (String element : all) { Integer n = element.length(); if (!(n > 1)) { return false; } }
                         return true;
                     }",
                ),
                Proved(
                    r#"static String s = "a";
                       static boolean f(String[] all) {
                           return Arrays.stream(all).filter(s -> s != null).anyMatch(t -> t.equals(s));
                       }"#,
                    r#"static String s = "a";
                       static boolean f(String[] all) {
                           for (String element : all) {
                               if (element != null) { if (element.equals(s)) { return true; } }
                           }
                           return false;
                       }"#,
                ),
                // A later function means another variable by the first one's name.
                Proved(
                    "static boolean f(String[] all, String s) {
                         return new Object() {
                             boolean has() {
                                 return Arrays.stream(all).filter(s -> s != null).anyMatch(t -> t.equals(s));
                             }
                         }.has();
                     }",
                    "static boolean f(String[] all, String s) {
                         return new Object() {
                             boolean has() {
                                 for (String element : all) {
                                     if (element != null) { if (element.equals(s)) { return true; } }
                                 }
                                 return false;
                             }
                         }.has();
                     }",
                ),
                Proved(
                    "static boolean f(String[] all, List<String> b) {
                         return Arrays.stream(all).filter(s -> s != null).anyMatch(t -> b.removeIf(s -> t.equals(s)));
                     }",
                    "static boolean f(String[] all, List<String> b) {
                         for (String element : all) {
                             if (element != null) { if (b.removeIf(s -> element.equals(s))) { return true; } }
                         }
                         return false;
                     }",
                ),
                Unproved(
                    "static List<Integer> f(Set<String> all) {
                         return all.stream().map(Integer::parseInt).collect(java.util.stream.Collectors.toList());
                     }",
                    "static List<Integer> f(Set<String> all) {
                         List<Integer> result = new ArrayList<>();
                         for (String element : all) { Integer mapped = Integer.parseInt(element); result.add(mapped); }
                         return result;
                     }",
                ),
                Trap("boolean f(List<String> a) { return a.stream().sorted().anyMatch(String::isEmpty); }"),
                Trap("boolean f(List<String> a) { return a.parallelStream().anyMatch(String::isEmpty); }"),
                Trap(
                    "String f(String[] a) {
                         return Arrays.stream(a).filter(s -> (s = s.trim()).isEmpty()).findFirst().orElse(null);
                     }",
                ),
                Trap(
                    "static class Base { private boolean on() { return true; } }
                     static class Sub extends Base { boolean on() { return false; } }
                     boolean f(Sub[] a) { return Arrays.stream(a).anyMatch(Base::on); }",
                ),
                Trap("boolean f(Vector<String> a) { return a.stream().anyMatch(String::isEmpty); }"),
                Trap("boolean f(List<String> a, String s) { return a.stream().anyMatch(s::equals); }"),
                Trap("boolean f(String[] a) { return Arrays.stream(a, 1, 2).anyMatch(String::isEmpty); }"),
                Trap("String f(List<String> a) { return a.stream().findFirst().orElse(a.remove(0)); }"),
            ],
        );
    }
}
