//! Gin's tools for one source file: `LocalSearch` and `PatchAnalyser`.

use std::fs;
use std::io::Write;
use std::path::{Path, PathBuf};
use std::sync::Arc;

use itertools::Itertools;

use super::flags::{Flag, switch, value};
use super::searches::steps;
use super::{Call, Plain, Tool, read_result, write};
use crate::edit::{FileChange, Patch, Position, statements_in};
use crate::jobs::Job;
use crate::run::Finished;
use crate::search::CLEARLY_LOWER;
use crate::source::SourceFile;
use crate::source::kinds::*;
use crate::{Error, Host, IoContext, Result};

const COMMON: &[Flag] = &[
    value("d", "packageDir", "The top folder of the sources; by default that of the file's top package"),
    value("c", "className", "The class; by default the file's"),
    value("cp", "classPath", "The class path; by default the top folder"),
    value("t", "testClassName", "The tests' class; by default the class's name with `Test`"),
    switch("ff", "failFast", "a patch always stops at its first failing test").ignored(),
];
const POPULATION: usize = 10;

pub(super) const TOOLS: &[Tool] = &[
    Tool {
        name: "LocalSearch",
        about: "Searches for a faster version of one method.",
        flags: &[
            &[
                value("f", "filename", "The source file"),
                value("m", "methodSignature", "The method, such as `classifyTriangle(int,int,int)`"),
                value("s", "seed", "The seed").or("123"),
                value("n", "numSteps", "How many patches to try").or("100"),
                value("et", "editType", "Families or classes of edits").or("LINE"),
            ],
            COMMON,
        ],
        run: local_search,
    },
    Tool {
        name: "PatchAnalyser",
        about: "Tests and times one patch, and writes numbered sources.",
        flags: &[&[value("f", "source", "The source file"), value("p", "patchText", "The patch's text")], COMMON],
        run: analyse,
    },
];

/// The file of `-f`, in its project.
struct Subject {
    path: PathBuf,
    file: Arc<SourceFile>,
    class: String,
    plain: Plain,
}

impl Subject {
    fn of(call: &mut Call) -> Result<Subject> {
        let path = call.flags.existing("f")?;
        let bytes = fs::read(&path).cannot("read", &path)?;
        let charset = str::from_utf8(&bytes).is_err().then_some("ISO-8859-1");
        let file = Arc::new(SourceFile::decode(call.flags.required("f")?.to_owned(), &bytes, charset)?);
        let first = file.methods().first().map_or("", |method| &method.class);
        let package = first.rsplit_once('.').map_or(String::new(), |(package, _)| format!("{package}."));
        let name = call.flags.text("c").map_or(path.file_stem().unwrap_or_default().to_string_lossy(), Into::into);
        let class = if name.contains('.') { name.into_owned() } else { format!("{package}{name}") };
        let top = path.ancestors().nth(1 + package.matches('.').count()).unwrap_or(Path::new("."));
        let top = if call.flags.text("d").is_some() { call.flags.existing("d")? } else { top.to_owned() };
        let plain = Plain::new(&top, call.flags.text("cp").unwrap_or(&top.to_string_lossy()), &call.console)?;
        call.set("tests", call.flags.text("t").map_or(format!("{class}Test"), str::to_owned));
        Ok(Subject { path, file, class, plain })
    }

    /// Beside the source, as Gin does.
    fn write(&self, ending: &str, text: &str) -> Result<String> {
        let path = self.path.with_extension(format!("java.{ending}"));
        write(&path, self.file.encode(text)).map(|()| path.display().to_string())
    }

    fn patched(&self, patch: &str) -> Result<String> {
        let changes = Patch::parse(patch)?.0.apply(&self.file).variant.changes;
        Ok(changes.first().map_or(self.file.text().to_owned(), FileChange::text))
    }
}

fn local_search(call: &mut Call) -> Result<Finished> {
    let method = call.flags.required("m")?.to_owned();
    call.set("seed", call.flags.number("s")?.cast_unsigned());
    call.set("evaluations", call.flags.count("n")?);
    call.set("edits", call.flags.required("et")?.to_owned());
    call.set("population", POPULATION);
    let subject = Subject::of(call)?;
    let is_qualified = method.split('(').next().is_some_and(|name| name.contains('.'));
    call.set("methods", if is_qualified { method.clone() } else { format!("{}.{method}", subject.class) });
    call.console.info(&format!("Localsearch on file: {} method: {method}", subject.file.path()));
    let (folder, _) = call.run(Job::Search, subject.plain.project.clone(), &subject.path)?;

    let (steps, say) = (steps(&folder)?, |line: String| call.console.info(&line));
    let original = steps.first().ok_or_else(|| Error::Fault("the search logged no step".into()))?.nanos;
    say(format!("Original execution time: {original:.0}ns"));
    let mut least = 1.0;
    for (number, step) in steps.iter().enumerate().skip(1) {
        let message = match step.time {
            _ if !step.compiled => "Failed to compile".to_owned(),
            _ if !step.passed => "Failed to pass all tests".to_owned(),
            Some(time) if time < least * CLEARLY_LOWER => {
                least = time;
                format!("New best time: {:.0}(ns)", time * original)
            }
            time => format!("Time: {:.0}ns", time.map_or(step.nanos, |time| time * original)),
        };
        say(format!("Step: {number}, Patch: {}, {message} ", step.patch));
    }
    // Only a gain that new JVMs confirm is claimed.
    let searched = &read_result(&folder)?["methods"][0];
    let speed_up = searched["confirmation"]["figures"]["speedUp"]["estimate"].as_f64();
    let gain =
        speed_up.zip(searched["best"]["patch"].as_str()).filter(|_| searched["confirmation"]["verdict"] == "faster");
    let (speed_up, patch) = gain.unwrap_or((1.0, "|"));
    let saved = 100.0 * (1.0 - speed_up.recip());
    say(format!("Finished. Best time: {:.0} (ns), Speedup (%): {saved:.2}, Patch: {patch}", original / speed_up));
    subject.write("optimised", &subject.patched(patch)?)?;
    Ok(Finished::default())
}

fn analyse(call: &mut Call) -> Result<Finished> {
    let patch = format!("| {}", call.flags.required("p")?.trim().trim_start_matches('|'));
    let subject = Subject::of(call)?;
    let (file, patched) = (&subject.file, subject.patched(&patch)?);
    let numbered = |is_wanted: fn(&str) -> bool| {
        let statements = statements_in(file.tree().root_node()).into_iter().filter(|node| is_wanted(node.kind()));
        statements.map(|node| format!("[{}] {}\n", Position::of(file, node), file.text_of(node))).join("")
    };
    let say = |line: String| call.console.info(&line);
    say(format!("Statement numbering written to: {}", subject.write("statements", &numbered(|_| true))?));
    let blocks = numbered(|kind| matches!(kind, BLOCK | CONSTRUCTOR_BODY));
    say(format!("Block numbering written to: {}", subject.write("blocks", &blocks)?));
    say(format!("Parsed patch written to: {}", subject.write("patched", &patched)?));
    subject.write("original", file.text())?;

    let mut given = tempfile::NamedTempFile::new().cannot("write to", &std::env::temp_dir())?;
    given.write_all(patch.as_bytes()).cannot("write", given.path())?;
    call.set("patch", given.path().display());
    // As in Gin, a patch that fails is a result, and no error.
    let (folder, Finished { failed }) = call.run(Job::Analyse, subject.plain.project.clone(), &subject.path)?;
    let (result, say) = (read_result(&folder)?, |line: String| call.console.info(&line));
    let (compiled, passed) = (result["compileError"].is_null(), result["testFailure"].is_null());
    say(format!("Cleanly compiled: {compiled}\nAll tests successful: {}", compiled && passed));
    let figures = &result["methods"][0]["confirmation"]["figures"];
    match figures["originalNanos"].as_f64().zip(figures["variantNanos"].as_f64()) {
        Some((original, patched)) => {
            say(format!("Original execution time: {original:.0}\nExecution time of patched sourceFile: {patched:.0}"));
            say(format!("Speedup (%): {:.2}", 100.0 * (1.0 - patched / original)));
        }
        None => say("Speedup (%): not applicable".into()),
    }
    failed.iter().for_each(|why| call.console.warn(why));
    Ok(Finished::default())
}
