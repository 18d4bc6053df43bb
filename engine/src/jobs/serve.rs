//! `gin serve`: requests and answers as lines of JSON, over warm workers. `docs/extending.md` lists them.

use std::collections::HashMap;
use std::io::{BufRead, Read, Write};

use itertools::Itertools;
use rand::SeedableRng;
use rand_chacha::ChaCha8Rng;
use serde::Deserialize;
use serde_json::{Value as Json, json};

use crate::edit::{Drawer, Edit, Family, Patch, Position};
use crate::evaluate::{Evaluator, Outcome, Settings, Target, TestResult, TestSet, Watch, Watched, Workspace};
use crate::extend::locations;
use crate::propose::drawing::Edits;
use crate::propose::method_file;
use crate::propose::patch_text::Sources;
use crate::propose::subjects::{self, Subject};
use crate::report::patch_file;
use crate::run::Run;
use crate::source::MethodPattern;
use crate::{Error, Result};

/// The options of `sample` that the server takes too.
pub const OPTIONS: [&str; 10] = [
    "methods",
    "methodFile",
    "tests",
    "seed",
    "workers",
    "edits",
    "failFast",
    "failingTests",
    "timeout",
    "allowExternal",
];
const LONGEST_REQUEST: u64 = 64 << 20;
const MOST_EDITS: usize = 100_000;

#[derive(Deserialize)]
#[serde(tag = "op", rename_all = "lowercase", deny_unknown_fields)]
enum Request {
    Methods {},
    Locations { method: String },
    Edits { method: String, count: Option<usize>, edits: Option<String> },
    Replace { method: String, location: usize, text: String },
    Evaluate { method: String, patches: Vec<PatchText> },
    Diff { method: String, patch: PatchText },
}

#[derive(Deserialize)]
#[serde(untagged, expecting = "a patch is its text, or a list of edits")]
enum PatchText {
    Whole(String),
    Edits(Vec<String>),
}

/// Answers until the input ends or nobody listens.
pub fn serve(run: &Run, mut input: impl BufRead, mut output: impl Write) -> Result<()> {
    let options = &run.options;
    let rows = options.method_file.as_deref().map(method_file::read).transpose()?;
    let workspace = &Workspace::open(&run.project, run.output.scratch(), run.host, run.cancel)?;
    let mut settings = Settings { fail_fast: options.fail_fast, keep_failing: options.failing_tests, ..run.settings() };
    let (subjects, _) = subjects::choose(run, workspace, &mut settings, rows, &options.methods)?;
    let mut server = Server {
        run,
        workspace,
        subjects: &subjects,
        sources: Sources::of(workspace),
        evaluator: Evaluator::new(workspace, settings),
        test_sets: HashMap::new(),
        drawers: HashMap::new(),
        rng: ChaCha8Rng::seed_from_u64(options.seed),
    };
    loop {
        let mut line = Vec::new();
        match input.by_ref().take(LONGEST_REQUEST).read_until(b'\n', &mut line) {
            Ok(0) | Err(_) => return Ok(()),
            Ok(length) if length as u64 == LONGEST_REQUEST => {
                return Err(Error::Input(format!("a request is longer than {} MiB. Split it.", LONGEST_REQUEST >> 20)));
            }
            Ok(_) if line.trim_ascii().is_empty() => continue,
            Ok(_) => {}
        }
        let reply = server.reply(&encoding_rs::UTF_8.decode(&line).0)?;
        if writeln!(output, "{reply}").and_then(|()| output.flush()).is_err() {
            return Ok(());
        }
    }
}

struct Server<'a> {
    run: &'a Run<'a>,
    workspace: &'a Workspace,
    subjects: &'a [Subject],
    sources: Sources<'a>,
    evaluator: Evaluator<'a>,
    /// Both maps are keyed by the method's name.
    test_sets: HashMap<String, TestSet>,
    drawers: HashMap<(String, Option<String>), Drawer>,
    rng: ChaCha8Rng,
}

impl<'a> Server<'a> {
    /// A bad request gets an error as its answer, and the server goes on.
    fn reply(&mut self, line: &str) -> Result<Json> {
        let mut request = serde_json::from_str::<Json>(line);
        let id = request.as_mut().ok().and_then(|request| request.as_object_mut()?.remove("id"));
        let request = request.and_then(serde_json::from_value);
        let request = request.map_err(|cause| Error::Input(format!("the request cannot be read: {cause}")));
        let mut reply = match request.and_then(|request| self.answer(request)) {
            Ok(result) => json!({ "result": result }),
            Err(Error::Input(why)) => json!({ "error": why }),
            Err(error) => return Err(error),
        };
        if let Some(id) = id {
            reply["id"] = id;
        }
        Ok(reply)
    }

    fn answer(&mut self, request: Request) -> Result<Json> {
        Ok(match request {
            Request::Methods {} => self.subjects.iter().map(described).collect(),
            Request::Locations { method } => {
                let Target { file, method, .. } = &self.subject(&method)?.target;
                let listed = locations(file, method).enumerate().map(|(location, node)| {
                    let Position { line, column } = Position::of(file, node);
                    json!({ "location": location, "kind": node.kind(), "line": line, "column": column, "text": file.text_of(node) })
                });
                listed.collect()
            }
            Request::Edits { method, count, edits } => self.edits(&self.subject(&method)?.target, count, edits)?,
            Request::Replace { method, location, text } => {
                let target = &self.subject(&method)?.target;
                let node = locations(&target.file, &target.method).nth(location);
                let node = node.ok_or_else(|| Error::Input(format!("{target} has no location {location}.")))?;
                json!(
                    Patch::from(Edit::replace("Replace", &target.file, node.byte_range(), text)).stamped(&target.file)
                )
            }
            Request::Evaluate { method, patches } => self.evaluate(self.subject(&method)?, patches)?,
            Request::Diff { method, patch } => {
                let target = &self.subject(&method)?.target;
                json!(patch_file::diff_text(&self.patch(target, patch)?.apply(&target.file).variant))
            }
        })
    }

    fn subject(&self, name: &str) -> Result<&'a Subject> {
        let pattern: MethodPattern = name.parse()?;
        let matching = self.subjects.iter().filter(|subject| pattern.matches(&subject.target.method));
        matching.exactly_one().map_err(|_| {
            Error::Input(format!("`{name:.200}` is not exactly one of the methods. The request `methods` lists them."))
        })
    }

    fn edits(&mut self, target: &Target, count: Option<usize>, names: Option<String>) -> Result<Json> {
        let key = (target.to_string(), names);
        if !self.drawers.contains_key(&key) {
            let edits = match &key.1 {
                Some(names) => Edits::parse(names, self.run.extensions)?,
                None => Edits::chosen(self.run, Family::SEARCH_DEFAULT)?,
            };
            self.drawers.insert(key.clone(), edits.drawer(self.workspace, target)?);
        }
        let drawer = &self.drawers[&key];
        let edits = match count {
            Some(count) => (0..count.min(MOST_EDITS + 1)).map_while(|_| drawer.draw(&mut self.rng)).collect_vec(),
            None => drawer.all().take(MOST_EDITS + 1).collect(),
        };
        if edits.len() > MOST_EDITS {
            return Err(Error::Input(format!("that is more than {MOST_EDITS} edits. Give a smaller `count`.")));
        }
        Ok(edits.into_iter().map(|edit| Patch::from(edit).stamped(&target.file)).collect())
    }

    fn patch(&mut self, target: &Target, text: PatchText) -> Result<Patch> {
        let text = match text {
            PatchText::Whole(text) => text,
            PatchText::Edits(edits) => edits.join(" | "),
        };
        let (patch, file) = self.sources.read(&text)?;
        let is_inside = |edit: &Edit| edit.lines(&target.file).iter().all(|line| target.method.lines.contains(line));
        if file.is_some_and(|file| file.path() != target.file.path()) || !patch.edits.iter().all(is_inside) {
            return Err(Error::Input(format!("`{text:.300}` edits something other than {target}.")));
        }
        Ok(patch)
    }

    fn evaluate(&mut self, Subject { target, tests, .. }: &Subject, patches: Vec<PatchText>) -> Result<Json> {
        let patches: Vec<Patch> = patches.into_iter().map(|text| self.patch(target, text)).try_collect()?;
        let name = target.to_string();
        if !self.test_sets.contains_key(&name) {
            let watch = Watch { kind: Watched::Blocks, classes: Vec::new() };
            self.test_sets.insert(name.clone(), self.evaluator.test_set(target, tests)?.watching(watch));
        }
        let variants = patches.iter().map(|patch| patch.apply(&target.file).variant).collect_vec();
        let outcomes = self.evaluator.evaluate(&self.test_sets[&name], &variants)?;
        Ok(outcomes.iter().map(|outcome| evaluated(outcome)).collect())
    }
}

fn described(Subject { target, tests, .. }: &Subject) -> Json {
    let (lines, tests) = (&target.method.lines, tests.iter().map(ToString::to_string).collect_vec());
    json!({ "method": target.to_string(), "file": target.file.path(), "lines": [lines.start(), lines.end()], "tests": tests })
}

fn evaluated(outcome: &Outcome) -> Json {
    let results = || outcome.runs.iter().flatten();
    let total = |of: fn(&TestResult) -> i64| results().map(of).sum::<i64>();
    let failure = |it: &TestResult| json!({ "test": it.test.to_string(), "cause": it.cause(), "expected": it.expected, "actual": it.actual });
    json!({
        "compiled": outcome.compiled(),
        "compileError": outcome.error.as_ref().map(|error| &error.message),
        "passed": outcome.passed(),
        "noOp": outcome.no_op,
        "testsPassed": results().filter(|result| result.passed()).count(),
        "failures": results().filter(|result| !result.passed()).map(failure).collect_vec(),
        "shortfall": results().map(TestResult::shortfall).sum::<f64>(),
        "blocks": total(|it| it.blocks),
        "steps": total(|it| it.steps),
        "nanos": total(|it| it.wall_nanos),
        "bytes": total(|it| it.allocated_bytes),
    })
}
