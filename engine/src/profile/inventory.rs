//! A project's code and data by their digests, which tell what changed without the old checkout.

use std::collections::{BTreeMap, HashMap};
use std::fs::{self, File};
use std::io::{self, BufReader};
use std::ops::RangeInclusive;
use std::path::{Path, PathBuf};
use std::sync::Arc;

use itertools::Itertools;
use serde::{Deserialize, Serialize};
use sha2::{Digest, Sha256};
use walkdir::{DirEntry, WalkDir};
use zip::ZipArchive;

use super::Frame;
use crate::evaluate::{Target, Workspace};
use crate::jvm::{MethodRef, Request};
use crate::project::Module;
use crate::{Error, IoContext, Result};

const DIGEST_BYTES: usize = 8;

#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct Inventory {
    /// In the project's order.
    pub modules: Vec<ModuleCode>,
}

#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct ModuleCode {
    pub name: String,
    /// As [`Workspace::jdk`] gives it.
    pub jdk: String,
    /// By binary name. Local and anonymous classes are part of the methods that hold them.
    pub main: BTreeMap<String, ClassCode>,
    pub tests: BTreeMap<String, ClassCode>,
    /// What the tests' class path has besides the project's modules, by file name.
    pub libraries: BTreeMap<String, String>,
    /// The other files of the project's folders on that path, by `main/` or `test/` and their path there.
    pub resources: BTreeMap<String, String>,
}

#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct ClassCode {
    /// The source's path from the root. Generated classes and those of tests have none.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub path: Option<String>,
    /// Of all but its methods: supertypes, annotations, fields and constants.
    pub digest: String,
    /// By the names that frames have. Where there is no source, parameters are erased.
    pub methods: BTreeMap<Arc<str>, MethodCode>,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct MethodCode {
    /// Of its bytecode, modifiers and annotations, with its lambdas and local classes. Comments, layout and the names
    /// of variables do not count.
    pub digest: String,
    /// Absent where the main sources do not declare it, as for a static initialiser.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub lines: Option<RangeInclusive<usize>>,
}

/// The frame for each compiled method of the main classes.
pub(super) type Frames = HashMap<MethodRef, Frame>;

impl Inventory {
    /// Every main method, with its class.
    pub fn methods(&self) -> impl Iterator<Item = (&Arc<str>, &MethodCode, &ClassCode)> {
        let classes = self.modules.iter().flat_map(|module| module.main.values());
        classes.flat_map(|class| class.methods.iter().map(move |(name, method)| (name, method, class)))
    }

    pub fn of(workspace: &Workspace) -> Result<Inventory> {
        Inventory::take(workspace).map(|(inventory, _)| inventory)
    }

    pub(super) fn take(workspace: &Workspace) -> Result<(Inventory, Frames)> {
        let declared = declared_methods(workspace)?;
        let mut frames = Frames::new();
        let mut modules = Vec::new();
        for (index, module) in workspace.project.modules.iter().enumerate() {
            let mut resources = BTreeMap::new();
            let mut survey = |set: &str, folder: PathBuf| {
                let (classes, others): (Vec<_>, Vec<_>) =
                    files(&folder).partition(|(name, _)| name.ends_with(".class") && !name.starts_with("META-INF/"));
                for (name, path) in others {
                    resources.insert(format!("{set}/{name}"), file_digest(&path)?);
                }
                let families = classes.into_iter().map(|(name, path)| (top_level(&name).to_owned(), path));
                workspace.compiler(index).call(&Survey { families: families.into_group_map().into_values().collect() })
            };
            let main = survey("main", workspace.main_classes(index))?;
            let tests = survey("test", workspace.test_classes(index))?;
            modules.push(ModuleCode {
                name: module.name.clone(),
                jdk: workspace.jdk(index).to_owned(),
                main: name_classes(main, &declared, &mut frames),
                tests: name_classes(tests, &HashMap::new(), &mut Frames::new()),
                libraries: libraries(workspace, module, &mut resources)?,
                resources,
            });
        }
        Ok((Inventory { modules }, frames))
    }
}

fn top_level(class_file: &str) -> &str {
    let name = class_file.trim_end_matches(".class");
    let simple = name.rfind('/').map_or(0, |slash| slash + 1);
    name[simple..].find('$').map_or(name, |dollar| &name[..simple + dollar])
}

struct Declared {
    name: String,
    path: String,
    lines: RangeInclusive<usize>,
}

fn declared_methods(workspace: &Workspace) -> Result<HashMap<MethodRef, Declared>> {
    let mut declared = HashMap::new();
    for (module, path) in workspace.source_paths() {
        let file = match workspace.source(module, &path) {
            // Its methods are named from their bytecode, like generated ones.
            Err(Error::Input(_)) => continue,
            file => file?,
        };
        for Target { method, reference, .. } in workspace.targets_in(module, &file, |_| true)? {
            declared.insert(reference, Declared { name: method.to_string(), path: path.clone(), lines: method.lines });
        }
    }
    Ok(declared)
}

fn name_classes(
    classes: Vec<SurveyedClass>,
    declared: &HashMap<MethodRef, Declared>,
    frames: &mut Frames,
) -> BTreeMap<String, ClassCode> {
    let mut named = BTreeMap::new();
    for class in classes {
        let mut code = ClassCode { digest: class.digest, ..ClassCode::default() };
        for SurveyedMethod { reference, parameters, digest, held } in class.methods {
            let source = declared.get(&reference);
            let erased = || format!("{}.{}({})", reference.class, reference.name, parameters.join(","));
            let mut name = source.map_or_else(erased, |source| source.name.clone());
            if code.methods.contains_key(&*name) {
                // Overloads may differ only in a package, or in the bound of a type variable.
                name = format!("{}.{}{}", reference.class, reference.name, reference.descriptor);
            }
            let method: Arc<str> = name.into();
            let source = source.filter(|source| source.name == *method);
            code.path = code.path.or_else(|| source.map(|source| source.path.clone()));
            code.methods.insert(method.clone(), MethodCode { digest, lines: source.map(|it| it.lines.clone()) });
            for Held { reference, label } in held {
                frames.insert(reference, Frame { method: method.clone(), inner: Some(label.into()) });
            }
            frames.insert(reference, Frame { method, inner: None });
        }
        named.insert(class.name, code);
    }
    named
}

/// The libraries on the class path of a module's tests. Folders of the project's own go to `resources`.
fn libraries(
    workspace: &Workspace,
    module: &Module,
    resources: &mut BTreeMap<String, String>,
) -> Result<BTreeMap<String, String>> {
    let sets = || workspace.project.modules.iter().flat_map(|module| [&module.main, &module.test]);
    let mut libraries = BTreeMap::new();
    let outputs = module.main.other_outputs.iter().chain(&module.test.other_outputs);
    for entry in outputs.clone().chain(&module.test.classpath).unique() {
        let (copy, is_own) = (workspace.snapshot_of(entry), outputs.clone().contains(entry));
        if !is_own && sets().any(|set| set.classes.iter().chain(&set.other_outputs).contains(entry)) {
            continue;
        }
        let place = entry.strip_prefix(&workspace.project.root);
        if !copy.is_file() && (is_own || place.is_ok()) {
            let names_tests = || place.is_ok_and(|place| place.to_string_lossy().to_lowercase().contains("test"));
            let is_for_tests = module.test.other_outputs.contains(entry) || !is_own && names_tests();
            for (name, file) in files(&copy) {
                resources.insert(format!("{}/{name}", if is_for_tests { "test" } else { "main" }), file_digest(&file)?);
            }
        } else {
            let name = entry.file_name().unwrap_or_default().to_string_lossy().into_owned();
            let content = library_digest(&copy)?;
            let both = |namesake: &mut String| *namesake = digest(format!("{namesake}{content}"));
            libraries.entry(name).and_modify(both).or_insert_with(|| content.clone());
        }
    }
    Ok(libraries)
}

/// Of the names and contents of its files, so that a jar built again is the same.
fn library_digest(path: &Path) -> Result<String> {
    let mut contents = BTreeMap::new();
    if let Some(mut jar) = File::open(path).ok().and_then(|file| ZipArchive::new(BufReader::new(file)).ok()) {
        for index in 0..jar.len() {
            let entry = jar.by_index_raw(index).map_err(io::Error::from).cannot("read", path)?;
            contents.insert(String::from_utf8_lossy(entry.name_raw()).into_owned(), entry.crc32().to_string());
        }
    } else {
        for (name, file) in files(path) {
            contents.insert(name, file_digest(&file)?);
        }
    }
    Ok(digest(contents.iter().map(|(name, content)| format!("{name}\0{content}\0")).join("")))
}

/// Each with its path from the folder.
fn files(folder: &Path) -> impl Iterator<Item = (String, PathBuf)> {
    let paths = WalkDir::new(folder).sort_by_file_name().into_iter().flatten().map(DirEntry::into_path);
    paths.filter(|path| path.is_file()).map(move |path| {
        let parts = path.strip_prefix(folder).expect("it lies below").iter();
        (parts.map(|part| part.to_string_lossy()).join("/"), path)
    })
}

fn file_digest(path: &Path) -> Result<String> {
    fs::read(path).map(digest).cannot("read", path)
}

fn digest(content: impl AsRef<[u8]>) -> String {
    Sha256::digest(content)[..DIGEST_BYTES].iter().map(|byte| format!("{byte:02x}")).join("")
}

#[derive(Serialize)]
struct Survey {
    families: Vec<Vec<PathBuf>>,
}

#[derive(Deserialize)]
struct SurveyedClass {
    name: String,
    digest: String,
    methods: Vec<SurveyedMethod>,
}

#[derive(Deserialize)]
struct SurveyedMethod {
    reference: MethodRef,
    parameters: Vec<String>,
    digest: String,
    /// Its lambdas, and the methods of its local classes.
    held: Vec<Held>,
}

#[derive(Deserialize)]
struct Held {
    reference: MethodRef,
    label: String,
}

impl Request for Survey {
    const OPERATION: &str = "profile.Survey";
    type Reply = Vec<SurveyedClass>;
}
