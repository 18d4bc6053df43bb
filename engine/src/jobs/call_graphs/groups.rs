//! Groups warnings by their cause, and finds for each group a small program that still shows it.

use std::collections::{BTreeSet, HashSet};
use std::fs;
use std::path::PathBuf;

use itertools::{Itertools, chain};

use super::calls::{Calls, Construct, Detail};
use super::checks::{self, Cause, Check, Warning, is_driver};
use super::frameworks::Framework;
use super::graph::{Algorithm, View};
use super::program::{Member, class_of};
use super::real::RealCalls;
use super::subject::Subject;
use crate::evaluate::{Workspace, top_level};
use crate::run::Run;
use crate::{IoContext, Result};

const EXAMPLES: &str = include_str!("examples.txt");

/// The warnings of one framework that have one cause. The most telling comes first.
pub struct Group {
    pub warnings: Vec<Warning>,
    /// The way to the first warning's caller.
    pub path: Vec<String>,
    pub shown_by: Option<SmallProgram>,
}

pub struct SmallProgram {
    pub subject: Subject,
    /// There is no source if it is made of the input's own classes.
    pub source: Option<String>,
    pub warning: Warning,
}

/// Small programs of our own, each with one construct that frameworks get wrong.
pub struct Examples {
    pub workspace: Workspace,
}

impl Examples {
    pub fn compile(run: &Run) -> Result<Examples> {
        let files = sources().map(|(package, source)| (format!("{package}/Example.java"), source));
        Ok(Examples { workspace: run.side_workspace("examples", files)? })
    }

    /// All of them in one program, or the one in a package.
    pub fn subject(&self, package: Option<&str>) -> Result<Subject> {
        let (all, folder) = (self.workspace.main_classes(0), self.workspace.new_folder("example-")?);
        let is_main = |it: Member| it.method.name == "main";
        let Some(package) = package else { return Subject::new(&self.workspace, (&[all], &[]), is_main) };
        let files = fs::read_dir(all.join(package)).cannot("list", &all)?.flatten();
        copy(files.map(|file| (file.path(), folder.path().join(package).join(file.file_name()))))?;
        Subject::new(&self.workspace, (&[folder.path().into()], &[]), is_main)
    }
}

fn sources() -> impl Iterator<Item = (&'static str, String)> {
    EXAMPLES.split("== ").filter_map(|example| {
        let (package, members) = example.split_once('\n')?;
        let (package, members) = (package.trim(), textwrap::indent(members, "    "));
        Some((package, format!("package {package};\n\npublic class Example {{\n{members}}}\n")))
    })
}

fn copy(files: impl Iterator<Item = (PathBuf, PathBuf)>) -> Result<()> {
    for (from, to) in files {
        fs::create_dir_all(to.with_file_name("")).and_then(|()| fs::copy(&from, &to)).cannot("copy", &from)?;
    }
    Ok(())
}

/// `known` are the warnings on the examples. Where an example shows a cause, that is one fault under whichever check it
/// was seen, and so are the special cases of it.
pub fn group(warnings: Vec<Warning>, known: &[Warning], views: &[View], examples: &Examples) -> Result<Vec<Group>> {
    let example_of = |warning: &Warning| {
        let plain = match warning.cause {
            Cause::Lacks(Construct(kind, _)) => Cause::Lacks(Construct(kind, Detail::None)),
            ref other => other.clone(),
        };
        let alike = known.iter().filter(|it| (it.framework, it.algorithm) == (warning.framework, warning.algorithm));
        let alike = alike.filter(|it| it.check != Check::Crash && (it.cause == plain || it.cause == warning.cause));
        alike.min_by_key(|it| (&it.cause, is_driver(&it.caller), it.caller.len()))
    };
    let keyed = warnings.into_iter().map(|warning| match example_of(&warning) {
        Some(example) => ((warning.framework, example.cause.clone(), None), warning),
        None => ((warning.framework, warning.cause.clone(), Some(warning.check)), warning),
    });
    let groups = keyed.into_group_map().into_iter().sorted_by(|one, other| one.0.cmp(&other.0));
    let groups = groups.map(|((framework, cause, _), mut warnings)| {
        warnings.sort_by_key(|it| (it.cause != cause, !it.is_real, is_driver(&it.caller), it.check, it.caller.len()));
        let first = &warnings[0];
        let graph = first.algorithm.and_then(|it| views[framework].graphs.get(&it));
        let path = graph.map_or_else(Vec::new, |graph| graph.path_to(&first.caller));
        let shown_by = example_of(first).map(|warning| -> Result<SmallProgram> {
            let name = if is_driver(&warning.caller) { &warning.callee } else { &warning.caller };
            let (package, source) = sources().find(|(it, _)| name.split('.').next() == Some(it)).unzip();
            Ok(SmallProgram { subject: examples.subject(package)?, source, warning: warning.clone() })
        });
        Ok(Group { path, shown_by: shown_by.transpose()?, warnings })
    });
    groups.collect()
}

impl Group {
    pub fn first(&self) -> &Warning {
        &self.warnings[0]
    }

    pub fn algorithms(&self) -> BTreeSet<Algorithm> {
        self.warnings.iter().filter_map(|it| it.algorithm).collect()
    }

    /// Tries the classes that the first warning names, with nothing but their supertypes and nested classes.
    pub fn cut_down(
        &self,
        run: &Run,
        workspace: &Workspace,
        framework: &Framework,
        whole: &Subject,
    ) -> Result<Option<SmallProgram>> {
        let (first, program) = (self.first(), &whole.program);
        let owner = |name: &str| if name.contains('(') { class_of(name).to_owned() } else { name.to_owned() };
        let named = chain([&first.caller, &first.callee], &first.receiver).map(|name| owner(name));
        let owners =
            program.member(&first.caller).into_iter().flat_map(|it| &it.method.sites).map(|it| it.owner.clone());
        let named =
            named.chain(owners).filter(|it| !it.starts_with("gin.Driver")).filter_map(|it| program.classes.get(&it));
        let kept: HashSet<&str> =
            named.flat_map(|it| chain([&it.name], &it.ancestors)).map(|it| top_level(it)).collect();
        let classes = program.classes.keys().filter(|name| kept.contains(top_level(name))).collect_vec();
        let is_entry = |it: Member| {
            let name = it.to_string();
            name == first.caller
                || it.method.name == "<init>"
                    && [Some(&owner(&first.caller)), first.receiver.as_ref()].contains(&Some(&it.class.name))
                || name == first.callee && is_driver(&first.caller)
        };
        let folder = workspace.new_folder("small-")?;
        copy(classes.iter().map(|it| (whole.class_file(it), folder.path().join(it.replace('.', "/") + ".class"))))?;
        let Ok(subject) = Subject::new(workspace, (&[folder.path().into()], &whole.libraries), is_entry) else {
            return Ok(None);
        };
        let view = [framework.view(run, workspace, &subject)?];
        let again = checks::check(&subject.program, &Calls::of(&subject.program), &RealCalls::default(), &view);
        let warning = again.into_iter().find(|it| it.cause == first.cause && it.callee == first.callee);
        Ok(warning.map(|warning| SmallProgram { subject, source: None, warning }))
    }
}
