//! Reads small programs to refactor: the user's, or our own.

use std::fs;
use std::path::Path;

use itertools::Itertools;

use super::program::{Base, Program};
use crate::profile::named_files;
use crate::run::Run;
use crate::source::kinds::*;
use crate::source::{SourceFile, syntax};
use crate::{Error, IoContext, Result};

const OWN: &str = include_str!("seeds.txt");
/// These stand around a selection, as in Eclipse's own tests.
pub const MARKS: [&str; 2] = ["/*[*/", "/*]*/"];
const LARGEST_SEED: u64 = 1 << 20;

/// Those that compile, alone or with the other files of their folder.
pub fn read(run: &Run, base: &Base) -> Result<Vec<Program>> {
    let all = run.options.seeds.as_deref().map_or_else(own, in_folder)?;
    let mut seeds = Vec::new();
    for seed in &all {
        let folder = |it: &Program| it.origin.split_once('/').map(|(first, _)| first.to_owned());
        let mut whole = seed.clone();
        for other in all.iter().filter(|it| folder(it) == folder(seed)) {
            whole.texts.entry(other.file.clone()).or_insert_with(|| other.text().clone());
        }
        // A file that others of its folder use is refactored with them, so that a change that breaks them shows.
        let choices = if folder(seed).is_some() { [whole, seed.clone()] } else { [seed.clone(), whole] };
        let mut problem = None;
        for choice in choices {
            match base.compile(&choice.texts)? {
                Ok(_) => {
                    seeds.push(choice);
                    problem = None;
                    break;
                }
                Err(problems) => problem = problem.or(Some(problems[0].message.clone())),
            }
        }
        problem.inspect(|why| {
            run.host.warn(&format!("The seed {} does not compile, and is left out: {why}", seed.origin))
        });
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

fn in_folder(folder: &Path) -> Result<Vec<Program>> {
    if !folder.is_dir() {
        return Err(Error::Input(format!("`seeds` must name a folder, and {} is none.", folder.display())));
    }
    let files = named_files(folder, &[]).filter(|(name, _)| name.to_lowercase().ends_with(".java")).sorted();
    let seeds = files.map(|(name, path)| match fs::metadata(&path).cannot("read", &path)?.len() {
        ..=LARGEST_SEED => seed(name, &fs::read(&path).cannot("read", &path)?),
        _ => Err(Error::Input(format!("the seed {name} is larger than 1 MiB. Cut it down, or take it out."))),
    });
    seeds.collect()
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
