//! A JMH benchmark of the calls that confirmation timed, with which a reviewer can repeat the claim.

use std::path::PathBuf;
use std::time::Duration;

use itertools::Itertools;
use serde::{Deserialize, Serialize};

use super::paired::{self, Purpose};
use super::{Basis, Recording};
use crate::Result;
use crate::evaluate::Workspace;
use crate::jvm::{MethodRef, Request};

const PATIENCE: Duration = Duration::from_secs(10);
/// JMH reads the clock around each invocation that has a set-up, so one must hold enough calls to hide that.
const ROWS_WHEN_REBUILT: usize = 128;
/// Calls are spread over methods of about this much source, far below the limit on a method's code.
const PART_BYTES: usize = 8000;

#[derive(Clone, Debug)]
pub struct Benchmark {
    /// This is the simple name of its class, which lies in the target's package.
    pub name: String,
    /// The source is Java 8, in ASCII.
    pub source: String,
    /// Where this is fewer than confirmation timed, the two may give different figures.
    pub calls: usize,
}

/// The inner error says why there is no benchmark, as a clause.
pub fn benchmark(workspace: &Workspace, recording: &Recording) -> Result<Result<Benchmark, String>> {
    let calls = match &recording.basis {
        Basis::Calls => recording.timed_calls().expect("the basis says that there are some"),
        Basis::Tests { reason, .. } | Basis::Nothing { reason } => return Ok(Err(reason.clone())),
    };
    let method = &recording.target.reference;
    let mut jvm = paired::start(workspace, recording.module, Purpose::Replay)?;
    let answer = jvm.call(&WriteBenchmark { method, calls: calls.held_file() }, PATIENCE)?;
    Ok(paired::survive(answer)?.map_err(|failure| failure.to_string()).and_then(|written| match written.refusal {
        Some(reason) if written.rows.is_empty() => Err(reason),
        _ => Ok(written.benchmark(method, calls.held_back)),
    }))
}

#[derive(Serialize)]
struct WriteBenchmark<'a> {
    method: &'a MethodRef,
    calls: PathBuf,
}

/// See the reply of the worker's `timing.WriteBenchmark`.
#[derive(Deserialize)]
#[serde(rename_all = "camelCase")]
struct Written {
    owner: Option<String>,
    has_receiver: bool,
    columns: Vec<String>,
    result: Option<String>,
    rows: Vec<Vec<String>>,
    changes_inputs: bool,
    refusal: Option<String>,
}

impl Request for WriteBenchmark<'_> {
    const OPERATION: &'static str = "timing.WriteBenchmark";
    type Reply = Written;
}

impl Written {
    fn benchmark(&self, method: &MethodRef, timed: usize) -> Benchmark {
        let (package, class) = method.class.rsplit_once('.').expect("the worker refuses the default package");
        let mut letters = method.name.trim_matches(['<', '>']).chars();
        let capitalised: String = letters.next().into_iter().flat_map(char::to_uppercase).chain(letters).collect();
        let name = format!("{class}{capitalised}Benchmark").replace('$', "");
        let calls = self.rows.len();
        let share = if calls == timed { format!("the {timed}") } else { format!("{calls} of the {timed}") };
        let (rows, level) = match self.changes_inputs {
            true => (ROWS_WHEN_REBUILT.next_multiple_of(calls), "Invocation"),
            false => (calls, "Trial"),
        };
        let call = self.call(method);
        let statement = if self.result() == "void" { call } else { format!("blackhole.consume({call})") };
        let parts = self.parts();
        let inputs = || self.columns.iter().enumerate();
        let new_column = |class: &str| {
            let (element, dimensions) = class.split_at(class.find('[').unwrap_or(class.len()));
            format!("new {element}[CALLS]{dimensions}")
        };
        let source = format!(
            include_str!("Benchmark.java.in"),
            package = package,
            name = name,
            share = share,
            rows = rows,
            statement = statement,
            level = level,
            method = format_args!("{class}.{}", method.name),
            handle = if self.owner.is_none() { self.handle(method) } else { String::new() },
            fields = inputs()
                .map(|(i, class)| format!("    private final {class}[] input{i} = {};\n", new_column(class)))
                .join(""),
            fill = (0..parts.len()).map(|part| format!("            addCalls{part}();")).join("\n"),
            parts = parts.join("\n"),
            parameters = inputs().map(|(i, class)| format!("{class} value{i}")).join(", "),
            stores = inputs().map(|(i, _)| format!("        input{i}[size] = value{i};\n")).join(""),
            helper = if parts.iter().any(|part| part.contains("filled(")) { MAP_HELPER } else { "" },
        );
        Benchmark { name, source: escaped(&source), calls }
    }

    fn result(&self) -> &str {
        self.result.as_deref().expect("it is known before any call is written")
    }

    fn call(&self, method: &MethodRef) -> String {
        let inputs = |first: usize| (first..self.columns.len()).map(|column| format!("input{column}[i]")).join(", ");
        match &self.owner {
            None if self.result() == "void" => format!("TARGET.invokeExact({})", inputs(0)),
            None => format!("({}) TARGET.invokeExact({})", self.result(), inputs(0)),
            Some(owner) if method.name == "<init>" => format!("new {owner}({})", inputs(0)),
            Some(_) if self.has_receiver => format!("input0[i].{}({})", method.name, inputs(1)),
            Some(owner) => format!("{owner}.{}({})", method.name, inputs(0)),
        }
    }

    fn handle(&self, MethodRef { class, name, descriptor }: &MethodRef) -> String {
        let (member, find, unreflect) = match name.as_str() {
            "<init>" => ("Constructor<?>", "getDeclaredConstructor(".to_owned(), "unreflectConstructor"),
            _ => ("Method", format!("getDeclaredMethod({name:?}, "), "unreflect"),
        };
        let types = [self.result()].into_iter().chain(self.columns.iter().map(String::as_str));
        format!(
            include_str!("handle.java.in"),
            class = class,
            descriptor = descriptor,
            member = member,
            find = find,
            unreflect = unreflect,
            types = types.map(|class| format!("{class}.class")).join(", "),
        )
    }

    fn parts(&self) -> Vec<String> {
        let mut bodies: Vec<String> = Vec::new();
        for row in &self.rows {
            let line = format!("        add({});\n", row.join(", "));
            match bodies.last_mut() {
                Some(body) if body.len() + line.len() <= PART_BYTES => body.push_str(&line),
                _ => bodies.push(line),
            }
        }
        let part = |(index, body)| format!("    private void addCalls{index}() throws Exception {{\n{body}    }}\n");
        bodies.iter().enumerate().map(part).collect()
    }
}

const MAP_HELPER: &str = "
    private static <M extends java.util.Map> M filled(M map, Object[] pairs) {
        for (int i = 0; i < pairs.length; i += 2) {
            map.put(pairs[i], pairs[i + 1]);
        }
        return map;
    }
";

/// So that it compiles whatever encoding the build assumes.
fn escaped(source: &str) -> String {
    let unit = |unit: u16| match u8::try_from(unit) {
        Ok(byte) if byte.is_ascii() => char::from(byte).to_string(),
        _ => format!("\\u{unit:04x}"),
    };
    source.encode_utf16().map(unit).collect()
}
