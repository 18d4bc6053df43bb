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
/// Filling in even a shallow stack trace takes about a microsecond, and the JVM does it out of the counters' sight.
const EXCEPTION_WORK: u32 = 1000;

#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct Inventory {
    /// In the project's order.
    pub modules: Vec<ModuleCode>,
    /// Otherwise the main code's local and anonymous classes are part of the methods that hold them, as those of tests
    /// always are.
    #[serde(default, rename = "namesLocalClasses")]
    pub names_local_classes: bool,
    /// How many operations the making of an exception counts as.
    #[serde(default = "exception_work_of_format_1", rename = "exceptionWork")]
    pub exception_work: u32,
    /// A sentence for each class or method that is known only by the digest of its file.
    #[serde(skip)]
    pub unreadable: Vec<String>,
}

fn exception_work_of_format_1() -> u32 {
    100
}

#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct ModuleCode {
    pub name: String,
    /// As [`Workspace::jdk`] gives it.
    pub jdk: String,
    /// By binary name, or for a local or anonymous class by where it stands, as in `Shop$sort$Comparator`.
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
    #[serde(default, rename = "local", skip_serializing_if = "std::ops::Not::not")]
    pub is_local: bool,
    /// By the names that frames have. Where there is no source, parameters are erased.
    pub methods: BTreeMap<Arc<str>, MethodCode>,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct MethodCode {
    /// Of its bytecode, modifiers and annotations, with its lambdas. Comments, layout and the names of variables do
    /// not count.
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

    /// A sentence for each class or method that could not be read, or is among those that could not take counters.
    pub fn gaps<'n>(&self, uncounted: impl IntoIterator<Item = &'n Arc<str>>) -> Vec<String> {
        let sentence = |name| format!("The work of {name} is not counted: it is too large, or of an unknown form.");
        self.unreadable.iter().cloned().chain(uncounted.into_iter().unique().map(sentence)).collect()
    }

    pub(super) fn take(workspace: &Workspace, names_local_classes: bool) -> Result<(Inventory, Frames)> {
        let mut frames = Frames::new();
        let (mut modules, mut unreadable) = (Vec::new(), Vec::new());
        let paths = workspace.source_paths().into_iter().into_group_map();
        for (index, module) in workspace.project.modules.iter().enumerate() {
            let mut resources = BTreeMap::new();
            let mut survey = |set: &str, folder: PathBuf, names_local_classes| {
                let (classes, others): (Vec<_>, Vec<_>) =
                    files(&folder).partition(|(name, _)| name.ends_with(".class") && !name.starts_with("META-INF/"));
                for (name, path) in others {
                    resources.insert(format!("{set}/{name}"), file_digest(&path)?);
                }
                let classes =
                    classes.into_iter().map(|(name, path)| (name.trim_end_matches(".class").to_owned(), path));
                let families = classes.into_group_map_by(|(name, _)| top_level(name).to_owned());
                let families = families.into_values().map(BTreeMap::from_iter).collect();
                workspace.compiler(index).call(&Survey { families, names_local_classes })
            };
            let main = survey("main", workspace.main_classes(index), names_local_classes)?;
            let tests = survey("test", workspace.test_classes(index), false)?;
            unreadable.extend(main.iter().flat_map(SurveyedClass::problems));
            let paths = paths.get(&index).map_or(&[][..], Vec::as_slice);
            let declared = declared_methods(workspace, index, paths, &main)?;
            modules.push(ModuleCode {
                name: module.name.clone(),
                jdk: workspace.jdk(index).to_owned(),
                main: name_classes(main, &declared, paths, &mut frames),
                tests: name_classes(tests, &HashMap::new(), &[], &mut Frames::new()),
                libraries: libraries(workspace, module, &mut resources)?,
                resources,
            });
        }
        Ok((Inventory { modules, names_local_classes, exception_work: EXCEPTION_WORK, unreadable }, frames))
    }
}

fn top_level(name: &str) -> &str {
    let simple = name.rfind('/').map_or(0, |slash| slash + 1);
    name[simple..].find('$').map_or(name, |dollar| &name[..simple + dollar])
}

struct Declared {
    name: String,
    path: String,
    lines: RangeInclusive<usize>,
}

fn declared_methods(
    workspace: &Workspace,
    module: usize,
    paths: &[String],
    classes: &[SurveyedClass],
) -> Result<HashMap<MethodRef, Declared>> {
    let unreadable = classes.iter().filter(|class| class.unreadable.is_some()).map(|class| &class.name).collect_vec();
    let mut declared = HashMap::new();
    for path in paths {
        let file = match workspace.source(module, path) {
            // Its methods are named from their bytecode, like generated ones.
            Err(Error::Input(_)) => continue,
            file => file?,
        };
        let targets = workspace.targets_in(module, &file, |method| !unreadable.contains(&&method.class))?;
        for Target { method, reference, .. } in targets {
            declared.insert(reference, Declared { name: method.to_string(), path: path.clone(), lines: method.lines });
        }
    }
    Ok(declared)
}

fn name_classes(
    classes: Vec<SurveyedClass>,
    declared: &HashMap<MethodRef, Declared>,
    paths: &[String],
    frames: &mut Frames,
) -> BTreeMap<String, ClassCode> {
    let mut named = BTreeMap::new();
    for class in classes {
        let path = class.source_among(paths).cloned();
        let mut code = ClassCode { digest: class.digest, is_local: class.is_local, path, ..ClassCode::default() };
        for SurveyedMethod { reference, parameters, digest, held, lines, .. } in class.methods {
            let source = declared.get(&reference);
            let erased = || format!("{}.{}({})", class.name, reference.name, parameters.join(","));
            let mut name = source.map_or_else(erased, |source| source.name.clone());
            if code.methods.contains_key(&*name) {
                // Overloads may differ only in a package, or in the bound of a type variable.
                name = format!("{}.{}{}", class.name, reference.name, reference.descriptor);
            }
            let method: Arc<str> = name.into();
            let source = source.filter(|source| source.name == *method);
            code.path = code.path.or_else(|| source.map(|source| source.path.clone()));
            let lines = source.map(|it| it.lines.clone()).or(lines.map(|[first, last]| first..=last));
            code.methods.insert(method.clone(), MethodCode { digest, lines });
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
#[serde(rename_all = "camelCase")]
struct Survey {
    families: Vec<BTreeMap<String, PathBuf>>,
    names_local_classes: bool,
}

#[derive(Deserialize)]
#[serde(rename_all = "camelCase")]
struct SurveyedClass {
    name: String,
    digest: String,
    is_local: bool,
    /// Only of a local class, as are the lines of its methods.
    source_file: Option<String>,
    unreadable: Option<String>,
    methods: Vec<SurveyedMethod>,
}

impl SurveyedClass {
    fn source_among<'p>(&self, paths: &'p [String]) -> Option<&'p String> {
        let package = self.name.rsplit_once('.').map_or("", |(package, _)| package).replace('.', "/");
        let tail = Path::new(&package).join(self.source_file.as_ref()?);
        paths.iter().find(|path| Path::new(path).ends_with(&tail))
    }

    fn problems(&self) -> impl Iterator<Item = String> {
        let own = self.unreadable.iter().map(|why| (self.name.clone(), why));
        let methods = self.methods.iter().filter_map(|method| {
            Some((format!("{}.{}", self.name, method.reference.name), method.unreadable.as_ref()?))
        });
        own.chain(methods).map(|(name, why)| format!("The bytecode of {name} cannot be read ({why})."))
    }
}

#[derive(Deserialize)]
struct SurveyedMethod {
    reference: MethodRef,
    parameters: Vec<String>,
    digest: String,
    /// Its lambdas, and the methods of local classes that are not named.
    held: Vec<Held>,
    lines: Option<[usize; 2]>,
    unreadable: Option<String>,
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
