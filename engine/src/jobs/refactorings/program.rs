//! The programs that engines get, and what each is compiled against.

use std::collections::{BTreeMap, HashMap};
use std::env;
use std::ops::Range;
use std::sync::Arc;

use itertools::{Itertools, chain};

use crate::edit::rewrite::refactoring::Selection;
use crate::edit::{FileChange, Variant};
use crate::evaluate::{self, Compiled, Workspace, top_level};
use crate::source::syntax::is_name_character;
use crate::source::{Facts, SourceFile};
use crate::{Error, Result};

const MOST_RELATED: usize = 20;

/// Java sources, by their paths from a source root.
pub type Texts = BTreeMap<String, Arc<str>>;

/// A module of the project, or the empty one in which seeds are compiled.
pub struct Base<'a> {
    pub workspace: &'a Workspace,
    pub module: usize,
    pub programs: Vec<Program>,
    pub release: u32,
    /// The libraries, as engines get them.
    pub classpath: String,
    /// The module's own sources, each with its path from the build's root.
    sources: BTreeMap<String, (String, Arc<str>)>,
}

#[derive(Clone)]
pub struct Program {
    /// The file or the seed that it was made from, as the user knows it.
    pub origin: String,
    /// The file in which places are selected.
    pub file: String,
    /// That file and the rest of its seed. They take the place of the base's files.
    pub texts: Texts,
    pub characteristics: Vec<&'static str>,
    /// What a seed marks, to be tried first.
    pub marked: Option<Range<usize>>,
}

#[derive(Clone)]
pub struct Case {
    pub program: Program,
    pub selection: Selection,
}

/// Adds those of `others` that name the class of one of the files, or that one of them names, be it through others. If
/// that makes many, it adds none.
pub fn with_related<'t>(files: Texts, others: impl Iterator<Item = (&'t String, &'t Arc<str>)> + Clone) -> Texts {
    let names = |text: &str, file: &str| {
        let class = file.rsplit('/').next().unwrap_or_default().trim_end_matches(".java");
        text.contains(class) && text.split(|c| !is_name_character(c)).contains(&class)
    };
    let mut all = files.clone();
    while all.len() <= MOST_RELATED {
        let is_related = |(file, text): &(&String, &Arc<str>)| {
            !all.contains_key(*file) && all.iter().any(|(own, own_text)| names(text, own) || names(own_text, file))
        };
        let Some((file, text)) = others.clone().find(is_related) else { return all };
        all.insert(file.clone(), text.clone());
    }
    files
}

impl Program {
    pub fn new(origin: String, file: String, text: Arc<str>) -> Program {
        Program { origin, texts: Texts::from([(file.clone(), text)]), file, characteristics: Vec::new(), marked: None }
    }

    pub fn text(&self) -> &Arc<str> {
        &self.texts[&self.file]
    }

    pub fn with_text(&self, text: &str) -> Program {
        let mut program = Program { marked: None, ..self.clone() };
        program.texts.insert(self.file.clone(), text.into());
        program
    }

    pub fn source(&self) -> Result<SourceFile> {
        SourceFile::decode(self.file.clone(), self.text().as_bytes(), None)
    }
}

impl<'a> Base<'a> {
    pub fn of(workspace: &'a Workspace, module: usize) -> Result<Base<'a>> {
        let (project, mut sources) = (&workspace.project, BTreeMap::new());
        let main = &project.modules[module].main;
        for (_, path) in
            workspace.source_paths().into_iter().filter(|it| it.0 == module && workspace.is_compiled(&it.1))
        {
            let whole = project.root.join(&path);
            let below = main.roots.iter().find_map(|root| whole.strip_prefix(root).ok()).expect("it lies below a root");
            let text = workspace.source(module, &path)?.text().into();
            sources.insert(below.iter().map(|step| step.to_string_lossy()).join("/"), (path, text));
        }
        // An engine that also sees a source's classes warns of references in binaries, so it gets them only if some
        // are generated.
        let has_source = |class: &String| sources.contains_key(&(top_level(class).replace('.', "/") + ".java"));
        let is_generated = workspace.main_class_names(module).iter().filter(|it| !has_source(it)).count() > 0;
        let own = workspace.main_outputs(module).into_iter().filter(|_| is_generated);
        let entries = chain(main.classpath.iter().map(|it| workspace.snapshot_of(it)), own).filter(|it| it.exists());
        let classpath = env::join_paths(entries).map_err(|cause| Error::Input(format!("{cause}.")))?;
        let empty = SourceFile::decode("Empty.java".into(), b"", None)?;
        let programs =
            sources.iter().map(|(file, (path, text))| Program::new(path.clone(), file.clone(), Arc::clone(text)));
        Ok(Base {
            workspace,
            module,
            programs: programs.collect(),
            release: evaluate::facts(workspace, module, &empty)?.release,
            classpath: classpath.to_string_lossy().into(),
            sources,
        })
    }

    pub fn is_project(&self) -> bool {
        !self.sources.is_empty()
    }

    /// Every file that an engine sees.
    pub fn texts_of<'p>(&'p self, program: &'p Program) -> HashMap<&'p String, &'p Arc<str>> {
        chain(self.sources.iter().map(|(file, (_, text))| (file, text)), &program.texts).collect()
    }

    pub fn compile(&self, texts: &Texts) -> Result<Compiled> {
        let change = |(file, text): (&String, &Arc<str>)| {
            Ok(FileChange::to(&self.workspace.source(self.module, &self.path_of(file))?, text))
        };
        self.workspace.compile(&Variant { changes: texts.iter().map(change).collect::<Result<_>>()? })
    }

    pub fn describe(&self, program: &Program) -> Result<(SourceFile, Facts)> {
        let file = program.source()?;
        evaluate::facts(self.workspace, self.module, &file).map(|facts| (file, facts))
    }

    /// A program's own files, and the others that an engine has changed, as they were.
    pub fn originals(&self, program: &Program, changed: &Texts) -> Texts {
        let others = changed.keys().filter_map(|file| Some((file.clone(), self.sources.get(file)?.1.clone())));
        others.chain(program.texts.clone()).collect()
    }

    /// Adds the module's files that belong with these, if they are few.
    pub fn with_related(&self, files: Texts) -> Texts {
        with_related(files, self.sources.iter().map(|(file, (_, text))| (file, text)))
    }

    fn path_of(&self, file: &str) -> String {
        let project = &self.workspace.project;
        let root = &project.modules[self.module].main.roots[0];
        let new = || format!("{}/{file}", root.strip_prefix(&project.root).unwrap_or(root).display());
        self.sources.get(file).map_or_else(new, |(path, _)| path.clone())
    }
}
