//! What the last calls of a pipeline become, and how its value reaches the statement that holds it.

use itertools::Itertools;

use super::Body;
use crate::edit::rewrite::rules::locals;
use crate::edit::rewrite::simplify::writing;
use crate::edit::rewrite::{ARRAY_LIST, Call, Code, HASH_SET, LIST, Piece, SET, STRING};
use crate::source::kinds::*;

const COLLECTORS: &str = "java.util.stream.Collectors";

enum Ending {
    /// The first element that gets through decides the value.
    Search { found: String, otherwise: String },
    /// Each element is added to a local, by a template in which `{}` is its name. `read` follows the name at the end.
    Gathering { ty: String, start: String, step: String, read: &'static str },
}

impl<'a> Body<'a> {
    /// Replaces the statement of the pipeline, and gives those of the last calls that the loop stands for.
    pub(super) fn finish<'c>(&mut self, stages: &[Call], last: &'c [Call<'a>]) -> Option<&'c [Call<'a>]> {
        let names = last.iter().map(Call::name).collect_vec();
        let is_pair = matches!(
            names[..],
            ["findFirst", "orElse" | "orElseThrow" | "isPresent", ..] | ["mapToInt" | "mapToLong", "sum", ..]
        );
        let end = &last[..1 + usize::from(is_pair)];
        let pipeline = end.last()?.code;
        let statement = pipeline.statement().filter(|&it| pipeline.runs_first_in(it))?;
        let is_returned = pipeline.parent_of(RETURN_STATEMENT).is_some();
        let template = match (&names[..end.len()], &end.last()?.arguments[..]) {
            (["forEach"], &[action]) => {
                let (action, _) = self.apply(action)?;
                self.close(&[format!("{action};")])
            }
            (["findFirst", "orElseThrow"], &[supplier]) if is_returned => {
                let exception = supplier.of(LAMBDA_EXPRESSION)?.field("body").filter(|it| !it.is(BLOCK))?;
                let found = format!("return {};", self.present());
                format!("{}\nthrow {};", self.close(&[found]), writing::kept(exception, 0)?)
            }
            _ if pipeline.is_statement() => return None,
            _ => match self.search(end, is_returned).or_else(|| self.gathering(stages, end))? {
                Ending::Search { found, otherwise } if is_returned => {
                    format!("{}\nreturn {otherwise};", self.close(&[format!("return {found};")]))
                }
                Ending::Search { found, otherwise } => {
                    let (ty, name) = (self.type_name(pipeline.ty()?)?, self.draft.local(&[topic_of(end)]));
                    let walk = self.close(&[format!("{name} = {found};"), "break;".to_owned()]);
                    format!("{ty} {name} = {otherwise};\n{walk}\n{}", with_value(statement, pipeline, &name))
                }
                gathering => self.gather(gathering, statement, end)?,
            },
        };
        self.draft.replace(statement, template);
        Some(end)
    }

    fn search(&mut self, end: &[Call<'a>], is_returned: bool) -> Option<Ending> {
        let names = end.iter().map(Call::name).collect_vec();
        let (found, otherwise) = match (&names[..], &end.last()?.arguments[..]) {
            ([name @ ("anyMatch" | "allMatch" | "noneMatch")], &[function]) => {
                let (test, negated) = self.apply(function)?;
                self.open(&format!("if ({})", if *name == "allMatch" { negated } else { test }));
                ((*name == "anyMatch").to_string(), (*name != "anyMatch").to_string())
            }
            (["findFirst", "isPresent"], []) if self.is_non_null => ("true".to_owned(), "false".to_owned()),
            (["findFirst", "orElse"], &[other]) if other.is_inert() && !other.is_primitive() => {
                // Unless it is returned, it is now read before the functions run.
                (is_returned || !other.effects().reads).then(|| (self.present(), other.to_string()))?
            }
            (["findFirst"], []) if is_returned => {
                let optional = self.draft.import("java.util.Optional");
                (format!("{optional}.of({})", self.element), format!("{optional}.empty()"))
            }
            _ => return None,
        };
        Some(Ending::Search { found, otherwise })
    }

    fn gathering(&mut self, stages: &[Call], end: &[Call<'a>]) -> Option<Ending> {
        let (pipeline, add) = (end.last()?.code, format!("{{}}.add({});", self.element));
        let (ty, start, step, read) = match (end[0].name(), &end[0].arguments[..]) {
            // Without a filter, the JDK may count without running the functions.
            ("count", []) if stages.iter().any(|it| it.name() == "filter") => {
                ("long".to_owned(), "0".to_owned(), "{}++;".to_owned(), "")
            }
            ("mapToInt" | "mapToLong", &[function]) if end.len() == 2 => {
                let step = format!("{{}} += {};", self.apply(function)?.0);
                (self.type_name(pipeline.ty()?)?, "0".to_owned(), step, "")
            }
            ("collect", &[collector]) => {
                let collector = collector.call().filter(|it| it.is_on(COLLECTORS) && it.is_plainly_static())?;
                if collector.name() == "joining" {
                    let joiner = self.draft.import("java.util.StringJoiner");
                    let parts = &collector.arguments;
                    parts.iter().all(|it| it.has_type(STRING) && it.constant().is_some()).then_some(())?;
                    let parts = if parts.is_empty() { "\"\"".to_owned() } else { parts.iter().join(", ") };
                    // A builder and a joiner ask other sequences for their characters in different ways.
                    end[0].target()?.type_argument(0).filter(|it| it.is(STRING))?;
                    (joiner.clone(), format!("new {joiner}({parts})"), add, ".toString()")
                } else {
                    let kinds = [("toList", LIST, ARRAY_LIST), ("toSet", SET, HASH_SET)];
                    let (_, face, class) = kinds.into_iter().find(|(name, ..)| *name == collector.name())?;
                    let ty = self.type_name(pipeline.ty().filter(|it| it.is(face))?)?;
                    (ty, locals::creation(&mut self.draft, pipeline, class, "") + "()", add, "")
                }
            }
            _ => return None,
        };
        Some(Ending::Gathering { ty, start, step, read })
    }

    fn gather(&mut self, ending: Ending, statement: Code, end: &[Call]) -> Option<String> {
        let Ending::Gathering { ty, start, step, read } = ending else { return None };
        let pipeline = end.last()?.code;
        // A collection is filled in the local that it would have been given to.
        let own = locals::initialised_by(pipeline)
            .filter(|(local, _)| local.ty().text == pipeline.ty().map_or("", |it| &it.text));
        if let Some((local, _)) =
            own.filter(|_| !pipeline.is_primitive() && read.is_empty() && !statement.text().contains("var "))
        {
            self.draft.claim(local);
            let walk = self.close(&[step.replacen("{}", local.name(), 1)]);
            return Some(format!("{}\n{walk}", with_value(statement, pipeline, &start)));
        }
        let name = self.draft.local(&[topic_of(end), "collected"]);
        let final_ = if pipeline.is_primitive() { "" } else { self.draft.final_() };
        let walk = self.close(&[step.replacen("{}", &name, 1)]);
        Some(format!(
            "{final_}{ty} {name} = {start};\n{walk}\n{}",
            with_value(statement, pipeline, &(name.clone() + read))
        ))
    }
}

/// A name for the value of a pipeline.
fn topic_of(end: &[Call]) -> &'static str {
    match end.last().map_or("", Call::name) {
        "anyMatch" | "isPresent" => "found",
        "allMatch" => "allMatch",
        "noneMatch" => "noneMatches",
        "orElse" => "first",
        "count" => "count",
        "sum" => "sum",
        _ => "result",
    }
}

fn with_value(statement: Code, pipeline: Code, value: &str) -> String {
    format!(
        "{}{value}{}",
        Piece::Kept(statement.start()..pipeline.start()),
        Piece::Kept(pipeline.end()..statement.end())
    )
}
