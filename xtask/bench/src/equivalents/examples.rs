//! Turns documented examples into a project that compiles.

use std::fs::{self, File};
use std::io::read_to_string;
use std::path::Path;
use std::sync::Arc;

use anyhow::Result;
use gin::Cancel;
use gin::edit::{FileChange, Variant};
use gin::evaluate::Workspace;
use gin::project::{Module, Project, SourceSet, TestRun};
use gin::source::SourceFile;
use itertools::Itertools;
use regex::Regex;
use tempfile::TempDir;
use walkdir::WalkDir;
use zip::ZipArchive;

use crate::build::{Quiet, SOURCES, java};

/// Examples seldom have imports.
const PACKAGES: [&str; 8] =
    ["io", "math", "text", "util", "util.concurrent", "util.function", "util.regex", "util.stream"];

/// Reads the examples of the rules in `pmd-java`, or the cases in a zip of the resources of its tests.
pub fn in_pmd(jar: &Path) -> Result<Vec<String>> {
    let mut jar = ZipArchive::new(File::open(jar)?)?;
    let example = Regex::new(r"(?s)<(?:example|code)>\s*<!\[CDATA\[(.*?)\]\]>")?;
    let mut examples = Vec::new();
    for index in 0..jar.len() {
        let entry = jar.by_index(index)?;
        let folders = ["category/java", "net/sourceforge/pmd/lang/java/rule"];
        let is_wanted = |path: &Path| folders.iter().any(|it| path.starts_with(it));
        if entry.enclosed_name().is_some_and(|it| is_wanted(&it) && it.extension().is_some_and(|it| it == "xml")) {
            examples.extend(example.captures_iter(&read_to_string(entry)?).map(|it| it[1].to_owned()));
        }
    }
    Ok(examples)
}

pub fn in_folder(folder: &Path) -> Result<Vec<String>> {
    texts(folder, "java")
}

/// Checkstyle's examples open with their rules. This has each check that they name, with its default settings.
pub fn checkstyle_rules(examples: &[String]) -> Result<String> {
    let check = Regex::new(r#"<module name="TreeWalker">\s*<module name="(\w+)""#)?;
    let checks = examples.iter().filter_map(|it| Some(format!("<module name=\"{}\"/>", &check.captures(it)?[1])));
    Ok(format!(
        "<!DOCTYPE module PUBLIC \"-//Checkstyle//DTD Checkstyle Configuration 1.3//EN\" \"unused.dtd\">\
         <module name=\"Checker\"><module name=\"TreeWalker\">{}</module></module>",
        checks.unique().join("")
    ))
}

/// The first string of each `Proved(before, after)` in the rewrites' tests.
pub fn of_improve() -> Result<Vec<String>> {
    let proved = Regex::new(r##"(?s)Proved\(\s*(?:r#"(.*?)"#|r"([^"]*)"|"((?:[^"\\]|\\.)*)")"##)?;
    let mut examples = in_folder(&xtask::root().join("examples/blog").join(SOURCES))?;
    for rule in texts(&xtask::root().join("engine/src/edit/rewrite/rules"), "rs")? {
        for found in proved.captures_iter(&rule) {
            let unescaped =
                |text: &str| text.split(r"\\").map(|it| it.replace("\\\"", "\"").replace(r"\n", "\n")).join("\\");
            let members = found.get(1).or(found.get(2)).map_or_else(|| unescaped(&found[3]), |raw| raw.as_str().into());
            examples.push(format!("class Example {{\n    {members}\n}}\n"));
        }
    }
    Ok(examples)
}

fn texts(folder: &Path, extension: &str) -> Result<Vec<String>> {
    let files = WalkDir::new(folder).sort_by_file_name().into_iter().flatten().map(walkdir::DirEntry::into_path);
    let files = files.filter(|file| file.extension().is_some_and(|it| it == extension));
    files.map(|file| Ok(String::from_utf8_lossy(&fs::read(file)?).into_owned())).collect()
}

/// Each example in a package of its own, as it is or as the members of a class, if it then compiles.
pub fn project_of(examples: &[String]) -> Result<TempDir> {
    let (folder, scratch) = (TempDir::with_prefix("examples")?, TempDir::new()?);
    let root = dunce::canonicalize(folder.path())?;
    fs::create_dir_all(root.join(SOURCES))?;
    let main = SourceSet { roots: vec![root.join(SOURCES)], ..SourceSet::default() };
    let test_run = TestRun { working_directory: root.clone(), ..TestRun::default() };
    let module = Module { build_directory: root.join("target"), java: java(), main, test_run, ..Module::default() };
    let project =
        Project { build_directory: root.join("target"), root: root.clone(), modules: vec![module], build: None };
    let workspace = Workspace::open(&project, scratch.path(), &Quiet, &Cancel::default())?;

    let package = Regex::new(r"(?m)^\s*package [\w.]+;")?;
    let public = Regex::new(r"(?m)^public (?:\w+ )*?(?:class|interface|enum|record) (\w+)")?;
    let imports = PACKAGES.iter().map(|it| format!("import java.{it}.*;\n")).join("");
    let mut compiled = 0;
    for (number, example) in examples.iter().enumerate() {
        let example = package.replace(example, "");
        for body in [example.trim().to_owned(), format!("class Example {{\n{}\n}}", example.trim())] {
            let name = public.captures(&body).map_or("Example".to_owned(), |it| it[1].to_owned());
            let (path, text) =
                (format!("{SOURCES}/e{number}/{name}.java"), format!("package e{number};\n\n{imports}\n{body}\n"));
            let file = Arc::new(SourceFile::decode(path.clone(), text.as_bytes(), None)?);
            if workspace.compile(&Variant { changes: vec![FileChange { file, splices: Vec::new() }] })?.is_ok() {
                fs::create_dir_all(root.join(&path).with_file_name(""))?;
                fs::write(root.join(path), text)?;
                compiled += 1;
                break;
            }
        }
    }
    println!("{compiled} of {} examples compile alone.", examples.len());
    Ok(folder)
}
