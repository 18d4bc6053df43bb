//! What the last calls of a pipeline become, and how its value reaches the statement that holds it.

use itertools::Itertools;

use super::Body;
use crate::edit::rewrite::rules::locals;
use crate::edit::rewrite::simplify::writing;
use crate::edit::rewrite::{ARRAY_LIST, Call, Code, HASH_SET, LIST, Piece, SET, STRING};
use crate::source::kinds::*;

const COLLECTORS: &str = "java.util.stream.Collectors";

/// The last calls of a pipeline, and where it stands.
#[derive(Clone, Copy)]
struct End<'c, 'a> {
    calls: &'c [Call<'a>],
    pipeline: Code<'a>,
    statement: Code<'a>,
}

/// Each element is added to a local. `step` follows the local's name in the loop, and `read` after it.
struct Gathering {
    ty: String,
    start: String,
    step: String,
    read: &'static str,
}

impl<'a> Body<'a> {
    /// Replaces the statement of the pipeline, and gives those of the last calls that the loop stands for.
    pub(super) fn finish<'c>(&mut self, stages: &[Call], last: &'c [Call<'a>]) -> Option<&'c [Call<'a>]> {
        let is_pair = matches!(
            last.iter().map(Call::name).collect_vec()[..],
            ["findFirst", "orElse" | "orElseThrow" | "isPresent", ..] | ["mapToInt" | "mapToLong", "sum", ..]
        );
        let calls = &last[..1 + usize::from(is_pair)];
        let pipeline = calls.last()?.code;
        let end = End { calls, pipeline, statement: pipeline.statement().filter(|&it| pipeline.runs_first_in(it))? };
        let template = match (calls[0].name(), &calls[0].arguments[..]) {
            ("forEach", &[action]) => {
                let (action, _) = self.apply(action)?;
                self.close(&[format!("{action};")])
            }
            _ if pipeline.is_statement() => return None,
            ("findFirst" | "anyMatch" | "allMatch" | "noneMatch", _) => self.search(end)?,
            _ => {
                let gathering = self.gathering(stages, end)?;
                self.gather(gathering, end)
            }
        };
        // The loop overtakes these locals, so no rule may put their values' code in their place.
        pipeline.earlier_in(end.statement).into_iter().flat_map(Code::locals).for_each(|it| self.draft.claim(it));
        self.draft.replace(end.statement, template);
        Some(calls)
    }

    /// The first element that gets through decides the value.
    fn search(&mut self, end: End<'_, 'a>) -> Option<String> {
        let (last, mut failure) = (end.calls.last()?, None);
        let (topic, found, otherwise) = match (last.name(), &last.arguments[..]) {
            (name @ ("anyMatch" | "allMatch" | "noneMatch"), &[function]) => {
                let (test, negated) = self.apply(function)?;
                self.open(&format!("if ({})", if name == "allMatch" { negated } else { test }));
                let is_any = name == "anyMatch";
                (if is_any { "found" } else { name }, is_any.to_string(), (!is_any).to_string())
            }
            ("isPresent", []) if self.is_non_null => ("found", "true".to_owned(), "false".to_owned()),
            // Unless it is returned, it is now read before the functions run.
            ("orElse", &[other]) if other.is_inert() && !other.is_primitive() && !other.holds(&[LAMBDA_EXPRESSION]) => {
                (end.is_returned() || other.is_stable_in(end.pipeline)).then_some(())?;
                ("first", self.present(), other.to_string())
            }
            ("orElseThrow", &[supplier]) => {
                failure = Some(supplier.of(LAMBDA_EXPRESSION)?.field("body").filter(|it| !it.is(BLOCK))?);
                ("first", self.present(), "null".to_owned())
            }
            ("findFirst", []) if end.is_returned() => {
                let optional = self.draft.import("java.util.Optional");
                ("first", format!("{optional}.of({})", self.element), format!("{optional}.empty()"))
            }
            _ => return None,
        };
        if end.is_returned() {
            let walk = self.close(&[format!("return {found};")]);
            return Some(match failure {
                Some(exception) => format!("{walk}\nthrow {};", writing::kept(exception, 0)?),
                None => format!("{walk}\nreturn {otherwise};"),
            });
        }
        let (ty, name) = (self.type_name(end.pipeline.ty()?)?, self.draft.local(&[topic]));
        let mut walk = self.close(&[format!("{name} = {found};"), "break;".to_owned()]);
        if let Some(exception) = failure {
            walk += &format!("\nif ({name} == null) {{\n\tthrow {};\n}}", writing::kept(exception, 1)?);
        }
        Some(format!("{ty} {name} = {otherwise};\n{walk}\n{}", end.with_value(&name)))
    }

    fn gathering(&mut self, stages: &[Call], End { calls, pipeline, .. }: End<'_, 'a>) -> Option<Gathering> {
        let number = |ty: String, step: String| Gathering { ty, start: "0".to_owned(), step, read: "" };
        let collector = match (calls[0].name(), &calls[0].arguments[..]) {
            // Without a filter, the JDK may count without running the functions.
            ("count", []) if stages.iter().any(|it| it.name() == "filter") => {
                return Some(number("long".to_owned(), "++;".to_owned()));
            }
            ("mapToInt" | "mapToLong", &[function]) if calls.len() == 2 => {
                return Some(number(self.type_name(pipeline.ty()?)?, format!(" += {};", self.apply(function)?.0)));
            }
            ("collect", &[collector]) => {
                collector.call().filter(|it| it.is_on(COLLECTORS) && it.is_plainly_static())?
            }
            _ => return None,
        };
        let step = format!(".add({});", self.element);
        if collector.name() == "joining" {
            let (joiner, parts) = (self.draft.import("java.util.StringJoiner"), &collector.arguments);
            let is_constant = parts.iter().all(|it| it.has_type(STRING) && it.constant().is_some());
            (is_constant && !pipeline.may_be_compared_by_identity()).then_some(())?;
            // A builder and a joiner ask other sequences for their characters in different ways.
            calls[0].target()?.type_argument(0).filter(|it| it.is(STRING))?;
            let parts = if parts.is_empty() { "\"\"".to_owned() } else { parts.iter().join(", ") };
            return Some(Gathering { start: format!("new {joiner}({parts})"), ty: joiner, step, read: ".toString()" });
        }
        let kinds = [("toList", LIST, ARRAY_LIST), ("toSet", SET, HASH_SET)];
        let (_, interface, class) = kinds.into_iter().find(|(name, ..)| *name == collector.name())?;
        let ty = self.type_name(pipeline.ty().filter(|it| it.is(interface))?)?;
        Some(Gathering { ty, start: locals::creation(&mut self.draft, pipeline, class, "") + "()", step, read: "" })
    }

    fn gather(&mut self, Gathering { ty, start, step, read }: Gathering, end: End) -> String {
        let is_number = end.pipeline.is_primitive();
        // A collection is filled in the local that it would have been given to.
        if let Some((local, declaration)) =
            locals::initialised_by(end.pipeline).filter(|_| !is_number && read.is_empty())
            && end.pipeline.ty().is_some_and(|it| it.text == local.ty().text)
            && declaration.field("type").is_some_and(|it| it.text() != "var")
        {
            self.draft.claim(local);
            return format!("{}\n{}", end.with_value(&start), self.close(&[local.name().to_owned() + &step]));
        }
        let last = end.calls.last().map_or("", Call::name);
        let name = self.draft.local(&if is_number { [last, "total"] } else { ["result", "collected"] });
        let final_ = if is_number { "" } else { self.draft.final_() };
        let walk = self.close(&[format!("{name}{step}")]);
        format!("{final_}{ty} {name} = {start};\n{walk}\n{}", end.with_value(&format!("{name}{read}")))
    }
}

impl End<'_, '_> {
    /// Whether several `return` statements can stand for it. They would change the type that a lambda infers, and
    /// might give null for a primitive.
    fn is_returned(self) -> bool {
        let result = self.pipeline.routine().and_then(|it| it.of(METHOD_DECLARATION)?.field("type"));
        let is_primitive = |ty: Code| ty.is_any(&[BOOLEAN_TYPE, INTEGRAL_TYPE, FLOATING_POINT_TYPE]);
        self.pipeline.has_parent(RETURN_STATEMENT)
            && (self.pipeline.is_primitive() || result.is_some_and(|it| !is_primitive(it)))
    }

    fn with_value(self, value: &str) -> String {
        let (before, after) =
            (self.statement.start()..self.pipeline.start(), self.pipeline.end()..self.statement.end());
        format!("{}{value}{}", Piece::Kept(before), Piece::Kept(after))
    }
}
