//! Gin's tools for one source file: `LocalSearch` and `PatchAnalyser`.

use std::fs;
use std::path::{Path, PathBuf};
use std::sync::Arc;

use itertools::Itertools;

use super::flags::{Flag, switch, value};
use super::searches::steps;
use super::{Call, PlainProject, Tool, read_result, write};
use crate::cli::files;
use crate::edit::{FileChange, Patch, Position, statements_in};
use crate::jobs::Job;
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
struct GivenFile {
    path: PathBuf,
    file: Arc<SourceFile>,
    class: String,
    plain: PlainProject,
}

impl GivenFile {
    fn of(call: &mut Call) -> Result<GivenFile> {
        let path = call.flags.existing("f")?;
        let bytes = fs::read(&path).cannot("read", &path)?;
        let charset = str::from_utf8(&bytes).is_err().then_some("ISO-8859-1");
        let file = Arc::new(SourceFile::decode(call.flags.required("f")?, &bytes, charset)?);
        let first = file.methods().first().map_or("", |method| &method.class);
        let package = first.rsplit_once('.').map_or(String::new(), |(package, _)| format!("{package}."));
        let name = call.flags.text("c").map_or(path.file_stem().unwrap_or_default().to_string_lossy(), Into::into);
        let class = if name.contains('.') { name.into_owned() } else { format!("{package}{name}") };
        let top = path.ancestors().nth(1 + package.matches('.').count()).unwrap_or(Path::new("."));
        let top = if call.flags.text("d").is_some() { call.flags.existing("d")? } else { top.to_owned() };
        let plain = PlainProject::new(&top, call.flags.text("cp").unwrap_or(&top.to_string_lossy()), &call.console)?;
        call.set("tests", call.flags.text("t").map_or(format!("{class}Test"), str::to_owned));
        Ok(GivenFile { path, file, class, plain })
    }

    /// Writes a file beside the source, as Gin does, and gives its path.
    fn write(&self, ending: &str, text: &str) -> Result<String> {
        let path = self.path.with_extension(format!("java.{ending}"));
        write(&path, self.file.encode(text)).map(|()| path.display().to_string())
    }

    fn patched(&self, patch: &str) -> Result<String> {
        let changes = Patch::parse(patch)?.0.apply(&self.file).variant.changes;
        Ok(changes.first().map_or(self.file.text().to_owned(), FileChange::text))
    }
}

fn local_search(call: &mut Call) -> Result<()> {
    let method = call.flags.required("m")?;
    call.set("seed", call.flags.number("s")?.cast_unsigned());
    call.set("evaluations", call.flags.count("n")?);
    call.set("edits", call.flags.required("et")?);
    call.set("population", POPULATION);
    let given = GivenFile::of(call)?;
    let is_qualified = method.split('(').next().is_some_and(|name| name.contains('.'));
    call.set("methods", if is_qualified { method.clone() } else { format!("{}.{method}", given.class) });
    call.say(format!("Localsearch on file: {} method: {method}", given.file.path()));
    let (folder, _) = call.run(Job::Search, given.plain.project.clone(), &given.path)?;

    let steps = steps(&folder)?;
    let original = steps.first().ok_or_else(|| Error::Fault("the search logged no step".into()))?.nanos;
    call.say(format!("Original execution time: {original:.0}ns"));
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
        call.say(format!("Step: {number}, Patch: {}, {message} ", step.patch));
    }
    // Only a gain that new JVMs confirm is claimed.
    let searched = &read_result(&folder)?["methods"][0];
    let speed_up = searched["confirmation"]["figures"]["speedUp"]["estimate"].as_f64();
    let gain =
        speed_up.zip(searched["best"]["patch"].as_str()).filter(|_| searched["confirmation"]["verdict"] == "faster");
    let (speed_up, patch) = gain.unwrap_or((1.0, "|"));
    let saved = 100.0 * (1.0 - speed_up.recip());
    call.say(format!("Finished. Best time: {:.0} (ns), Speedup (%): {saved:.2}, Patch: {patch}", original / speed_up));
    given.write("optimised", &given.patched(patch)?)?;
    Ok(())
}

fn analyse(call: &mut Call) -> Result<()> {
    let patch = format!("| {}", call.flags.required("p")?.trim().trim_start_matches('|'));
    let given = GivenFile::of(call)?;
    let (file, patched) = (&given.file, given.patched(&patch)?);
    let numbered = |is_wanted: fn(&str) -> bool| {
        let statements = statements_in(file.tree().root_node()).into_iter().filter(|node| is_wanted(node.kind()));
        statements.map(|node| format!("[{}] {}\n", Position::of(file, node), file.text_of(node))).join("")
    };
    call.say(format!("Statement numbering written to: {}", given.write("statements", &numbered(|_| true))?));
    let blocks = numbered(|kind| matches!(kind, BLOCK | CONSTRUCTOR_BODY));
    call.say(format!("Block numbering written to: {}", given.write("blocks", &blocks)?));
    call.say(format!("Parsed patch written to: {}", given.write("patched", &patched)?));
    given.write("original", file.text())?;

    let scratch = files::temporary_folder()?;
    let patch_file = scratch.path().join("patch");
    write(&patch_file, patch)?;
    call.set("patch", patch_file.display());
    // As in Gin, a patch that fails is a result, and no error.
    let (folder, finished) = call.run(Job::Analyse, given.plain.project.clone(), &given.path)?;
    let result = read_result(&folder)?;
    let (compiled, passed) = (result["compileError"].is_null(), result["testFailure"].is_null());
    call.say(format!("Cleanly compiled: {compiled}\nAll tests successful: {}", compiled && passed));
    let figures = &result["methods"][0]["confirmation"]["figures"];
    match figures["originalNanos"].as_f64().zip(figures["variantNanos"].as_f64()) {
        Some((original, patched)) => {
            call.say(format!(
                "Original execution time: {original:.0}\nExecution time of patched sourceFile: {patched:.0}"
            ));
            call.say(format!("Speedup (%): {:.2}", 100.0 * (1.0 - patched / original)));
        }
        None => call.say("Speedup (%): not applicable"),
    }
    if let Some(why) = finished.failed {
        call.console.warn(&why);
    }
    Ok(())
}
