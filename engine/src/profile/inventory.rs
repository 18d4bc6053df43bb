//! Describes a project's code and data by digests, which tell what changed without the old checkout.

use std::collections::{BTreeMap, HashMap};

use std::ops::RangeInclusive;
use std::path::{Path, PathBuf};
use std::sync::Arc;

use itertools::Itertools;
use serde::{Deserialize, Serialize};

use super::Frame;
use super::files::{file_digest, libraries, named_files};
use crate::evaluate::{Workspace, top_level};
use crate::jvm::{MethodRef, Request};
use crate::source::Method;
use crate::{Error, Result};

/// Filling in even a shallow stack trace takes about a microsecond, and the JVM does it out of the counters' sight.
const EXCEPTION_WORK: u32 = 1000;

#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "camelCase")]
pub struct Inventory {
    /// The modules are in the project's order.
    pub modules: Vec<ModuleCode>,
    /// If this is false, as in format 1, the main code's local and anonymous classes are part of the methods that hold
    /// them. Those of tests always are.
    #[serde(default)]
    pub names_local_classes: bool,
    /// How many operations the making of an exception counts as.
    #[serde(default = "exception_work_of_format_1")]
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
    /// The JDK's name and version, as [`Workspace::jdk`] gives them.
    pub jdk: String,
    /// A class goes by its binary name, and a local or anonymous one by its place, as in `Shop$sort$Comparator`.
    pub main: BTreeMap<String, ClassCode>,
    pub tests: BTreeMap<String, ClassCode>,
    /// The digests of what the tests' class path has besides the project's modules, by file name.
    pub libraries: BTreeMap<String, String>,
    /// The digests of the files other than classes in the project's folders on that path. Each name is `main/` or
    /// `test/`, and then the file's path in its folder.
    pub resources: BTreeMap<String, String>,
}

#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct ClassCode {
    /// The source's path from the root. Generated classes and those of tests have none.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub path: Option<String>,
    /// The digest covers all but the methods: supertypes, annotations, fields and constants.
    pub digest: String,
    #[serde(default, rename = "local", skip_serializing_if = "std::ops::Not::not")]
    pub is_local: bool,
    /// The methods go by the names that frames have. Where there is no source, their parameter types are erased.
    pub methods: BTreeMap<Arc<str>, MethodCode>,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct MethodCode {
    /// The digest covers the bytecode, modifiers, annotations and lambdas. Comments, layout and the names of variables
    /// do not count.
    pub digest: String,
    /// There are no lines where the main sources do not declare the method, as for a static initialiser.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub lines: Option<RangeInclusive<usize>>,
}

/// The frame for each compiled method of the main classes.
pub(super) type Frames = HashMap<MethodRef, Frame>;

impl Inventory {
    /// Lists every method of the main code, with its class.
    pub fn methods(&self) -> impl Iterator<Item = (&Arc<str>, &MethodCode, &ClassCode)> {
        let classes = self.modules.iter().flat_map(|module| module.main.values());
        classes.flat_map(|class| class.methods.iter().map(move |(name, method)| (name, method, class)))
    }

    /// Gives a sentence for each class or method that could not be read, and for each of the `uncounted` ones.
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
                let (classes, others): (Vec<_>, Vec<_>) = named_files(&folder, &[])
                    .partition(|(name, _)| name.ends_with(".class") && !name.starts_with("META-INF/"));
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

/// A method with the path of its source. Unlike a target, it does not keep the parsed file in memory.
type Declared = (Method, String);

/// Finds the methods of a module that its sources declare.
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
        declared.extend(targets.into_iter().map(|target| (target.reference, (target.method, path.clone()))));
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
            let mut name = source.map_or_else(erased, |(source, _)| source.to_string());
            if code.methods.contains_key(&*name) {
                // Overloads may differ only in a package, or in the bound of a type variable.
                name = format!("{}.{}{}", class.name, reference.name, reference.descriptor);
            }
            let method: Arc<str> = name.into();
            let source = source.filter(|(source, _)| source.to_string() == *method);
            code.path = code.path.or_else(|| source.map(|(_, path)| path.clone()));
            let lines = source.map(|(source, _)| source.lines.clone()).or(lines.map(|[first, last]| first..=last));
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
    /// Only a local class has this, and only its methods have lines.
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
