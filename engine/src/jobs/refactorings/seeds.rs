//! Reads small programs to refactor: the user's, or our own.

use std::fs;
use std::path::Path;

use itertools::Itertools;

use super::program::{Base, Program, with_related};
use crate::profile::named_files;
use crate::run::Run;
use crate::source::kinds::*;
use crate::source::{SourceFile, syntax};
use crate::{Error, IoContext, Result};

const OWN: &str = include_str!("seeds.txt");
/// These stand around a selection, as in Eclipse's own tests.
pub const MARKS: [&str; 2] = ["/*[*/", "/*]*/"];
const LARGEST_SEED: u64 = 1 << 20;

/// Those that compile. A file is refactored with those that it uses or that use it, so that a change that breaks them
/// shows. Files of one folder are likeliest to belong together.
pub fn read(run: &Run, base: &Base) -> Result<Vec<Program>> {
    let all = run.options.seeds.as_deref().map_or_else(own, |folder| in_folder(run, folder))?;
    let folder = |it: &Program| it.origin.split_once('/').map(|(first, _)| first.to_owned());
    let mut seeds = Vec::new();
    for seed in &all {
        let near = all.iter().filter(|it| folder(it) == folder(seed)).flat_map(|it| &it.texts);
        let everywhere = near.clone().chain(all.iter().flat_map(|it| &it.texts));
        let choices =
            [with_related(seed.texts.clone(), everywhere), with_related(seed.texts.clone(), near), seed.texts.clone()];
        let compiled: Vec<_> =
            choices.into_iter().dedup().map(|it| base.compile(&it).map(|compiled| (it, compiled))).try_collect()?;
        match compiled.into_iter().find_or_first(|(_, compiled)| compiled.is_ok()).expect("there are choices") {
            (texts, Ok(_)) => seeds.push(Program { texts, ..seed.clone() }),
            (_, Err(problems)) => {
                run.host.warn(&format!(
                    "The seed {} does not compile, and is left out: {}",
                    seed.origin, problems[0].message
                ));
            }
        }
    }
    if seeds.is_empty() {
        return Err(Error::Input(
            "no seed compiles. Give `seeds` a folder of Java files that need only the JDK.".into(),
        ));
    }
    Ok(seeds)
}

pub fn own() -> Result<Vec<Program>> {
    let seeds = OWN.split("=== ").filter_map(|seed| seed.split_once('\n'));
    seeds.map(|(name, text)| seed(format!("{}.java", name.trim()), text.as_bytes())).collect()
}

fn in_folder(run: &Run, folder: &Path) -> Result<Vec<Program>> {
    if !folder.is_dir() {
        return Err(Error::Input(format!("`seeds` must name a folder, and {} is none.", folder.display())));
    }
    let files = named_files(folder, &[]).filter(|(name, _)| name.to_lowercase().ends_with(".java")).sorted();
    let mut seeds = Vec::new();
    for (name, path) in files {
        let bytes = (fs::metadata(&path).cannot("read", &path)?.len() <= LARGEST_SEED).then(|| fs::read(&path));
        match bytes.transpose().cannot("read", &path)?.map(String::from_utf8) {
            Some(Ok(text)) => seeds.push(seed(name, text.as_bytes())?),
            Some(Err(_)) => run.host.warn(&format!("The seed {name} is left out, because it is not saved as UTF-8.")),
            None => run.host.warn(&format!("The seed {name} is left out, because it is larger than 1 MiB.")),
        }
    }
    Ok(seeds)
}

/// A seed from a bug report is seldom saved under the name and in the folder that javac wants.
fn seed(origin: String, bytes: &[u8]) -> Result<Program> {
    let source = SourceFile::decode(origin.clone(), bytes, None)?;
    let declarations = syntax::children(source.root());
    let package = declarations.iter().filter(|it| it.kind() == PACKAGE_DECLARATION).flat_map(|it| syntax::leaves(*it));
    let folders = package.filter(|it| it.kind() == IDENTIFIER).map(|it| source.text_of(it));
    let classes = declarations.iter().filter(|it| CLASS_DECLARATIONS.contains(&it.kind()));
    let is_public = |class: &&tree_sitter::Node| {
        let modifiers = class.child(0).filter(|it| it.kind() == MODIFIERS);
        modifiers.is_some_and(|it| syntax::leaves(it).any(|word| source.text_of(word) == "public"))
    };
    let name = classes.find_or_first(is_public).and_then(|it| it.child_by_field_name("name"));
    let file = folders.chain([name.map_or("Seed", |it| source.text_of(it))]).join("/") + ".java";
    let text = source.text();
    let marked = text.find(MARKS[0]).zip(text.find(MARKS[1])).filter(|(start, end)| start + MARKS[0].len() < *end);
    let plain = MARKS.iter().fold(text.to_owned(), |text, mark| text.replacen(mark, "", 1));
    Ok(Program {
        marked: marked.map(|(start, end)| start..end - MARKS[0].len()),
        ..Program::new(origin, file, plain.into())
    })
}
