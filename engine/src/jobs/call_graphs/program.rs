//! The class files of a program, and the calls that they allow.

use std::collections::{BTreeMap, HashMap, HashSet};
use std::fmt;
use std::iter::successors;
use std::path::PathBuf;

use itertools::{Itertools, chain};
use serde::{Deserialize, Serialize};

use crate::jvm::Request;

pub const INITIALISER: &str = "<clinit>()V";
pub const PUBLIC: u32 = 0x1;
pub const PRIVATE: u32 = 0x2;
const PROTECTED: u32 = 0x4;
pub const STATIC: u32 = 0x8;
const ABSTRACT: u32 = 0x400;
pub const SYNTHETIC: u32 = 0x1000;
const OBJECT: &str = "java.lang.Object";

#[derive(Serialize)]
pub struct ReadProgram {
    pub files: Vec<PathBuf>,
    pub classpath: Vec<PathBuf>,
}

#[derive(Deserialize)]
pub struct Classes {
    classes: Vec<Class>,
}

impl Request for ReadProgram {
    const OPERATION: &'static str = "graphs.ReadProgram";
    type Reply = Classes;
}

#[derive(Deserialize)]
#[serde(rename_all = "camelCase")]
pub struct Class {
    pub name: String,
    /// The superclass comes first.
    pub supertypes: Vec<String>,
    /// All its supertypes, those of libraries and of the JDK too.
    pub ancestors: HashSet<String>,
    /// All of those are on the class path. Frameworks make up for one that is not, each in its own way.
    pub is_complete: bool,
    pub is_abstract: bool,
    pub is_interface: bool,
    pub is_public: bool,
    pub fields: Vec<String>,
    pub methods: Vec<Method>,
}

#[derive(Deserialize)]
#[serde(rename_all = "camelCase")]
pub struct Method {
    pub name: String,
    pub descriptor: String,
    pub access: u32,
    pub is_annotated: bool,
    pub sites: Vec<Site>,
    pub catches: Vec<String>,
}

/// An instruction that names a class or a member.
#[derive(Deserialize)]
#[serde(rename_all = "camelCase")]
pub struct Site {
    pub kind: SiteKind,
    pub owner: String,
    pub name: String,
    pub descriptor: String,
    /// The method of an interface that a lambda or a method reference implements.
    pub function: Option<String>,
    pub is_in_handler: bool,
}

#[derive(Clone, Copy, PartialEq, Eq, Deserialize)]
#[serde(rename_all = "SCREAMING_SNAKE_CASE")]
pub enum SiteKind {
    Static,
    Special,
    Virtual,
    New,
    StaticField,
    Field,
    Function,
    Dynamic,
}

/// A method is known by a name such as `p.A.size(I)J`.
pub struct Program {
    pub classes: BTreeMap<String, Class>,
    /// The position of each method in its class.
    positions: HashMap<String, usize>,
    /// For any type, the program's classes that are it or extend it.
    subtypes: HashMap<String, Vec<String>>,
}

/// A method with its class.
#[derive(Clone, Copy)]
pub struct Member<'p> {
    pub class: &'p Class,
    pub method: &'p Method,
}

pub fn class_of(method: &str) -> &str {
    method.split('(').next().and_then(|head| head.rsplit_once('.')).map_or("", |(class, _)| class)
}

impl Method {
    pub fn is(&self, modifiers: u32) -> bool {
        self.access & modifiers != 0
    }

    pub fn is_abstract(&self) -> bool {
        self.is(ABSTRACT)
    }

    /// A bridge or an accessor, which frameworks may or may not show.
    pub fn is_glue(&self) -> bool {
        let passes_on = self.sites.iter().filter(|it| it.is_call()).count() <= 1;
        self.is(SYNTHETIC) && !self.name.starts_with("lambda$") && passes_on
    }
}

impl Site {
    pub fn is_call(&self) -> bool {
        matches!(self.kind, SiteKind::Static | SiteKind::Special | SiteKind::Virtual)
    }

    pub fn signature(&self) -> String {
        format!("{}{}", self.name, self.descriptor)
    }
}

impl Member<'_> {
    /// A method of this kind is overridden only within its package.
    pub fn is_package_private(self) -> bool {
        !self.method.is(PUBLIC | PROTECTED | PRIVATE)
    }
}

impl fmt::Display for Member<'_> {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        write!(f, "{}.{}{}", self.class.name, self.method.name, self.method.descriptor)
    }
}

impl Program {
    pub fn of(Classes { classes }: Classes) -> Program {
        let members = classes
            .iter()
            .flat_map(|class| class.methods.iter().map(move |method| Member { class, method }).enumerate());
        let positions = members.map(|(position, member)| (member.to_string(), position)).collect();
        let pairs =
            classes.iter().flat_map(|it| chain(&it.ancestors, [&it.name]).map(|ty| (ty.clone(), it.name.clone())));
        let subtypes = pairs.into_group_map();
        Program { classes: classes.into_iter().map(|it| (it.name.clone(), it)).collect(), positions, subtypes }
    }

    pub fn members(&self) -> impl Iterator<Item = Member<'_>> {
        self.classes.values().flat_map(|class| class.methods.iter().map(move |method| Member { class, method }))
    }

    pub fn member(&self, name: &str) -> Option<Member<'_>> {
        let class = self.classes.get(class_of(name))?;
        Some(Member { class, method: &class.methods[*self.positions.get(name)?] })
    }

    pub fn declared(&self, class: &str, signature: &str) -> Option<Member<'_>> {
        self.member(&format!("{class}.{signature}"))
    }

    pub fn subtypes(&self, name: &str) -> impl Iterator<Item = &Class> {
        self.subtypes.get(name).into_iter().flatten().map(|name| &self.classes[name])
    }

    /// A class and its superclasses, as far as they are the program's.
    pub fn superclasses(&self, name: &str) -> impl Iterator<Item = &Class> {
        successors(self.classes.get(name), |class| self.classes.get(class.supertypes.first()?)).take(self.classes.len())
    }

    /// The method that runs for an object of a class. There is none if it is, or may be, that of a library.
    pub fn dispatch(&self, class: &str, signature: &str) -> Option<Member<'_>> {
        let own = self.superclasses(class).find_map(|it| self.declared(&it.name, signature));
        let top = self.superclasses(class).last()?;
        if own.is_some() || top.supertypes.first().is_some_and(|parent| parent != OBJECT) {
            return own;
        }
        let inherited = self.classes[class].ancestors.iter().filter_map(|it| self.declared(it, signature));
        let inherited = inherited.filter(|it| !it.method.is(STATIC | PRIVATE)).collect_vec();
        let is_overridden = |it: &&Member| inherited.iter().any(|other| other.class.ancestors.contains(&it.class.name));
        inherited.iter().filter(|it| !is_overridden(it) && !it.method.is_abstract()).exactly_one().ok().copied()
    }

    /// The class that declares a field, which is the one that its use initialises.
    pub fn field_owner(&self, site: &Site) -> Option<&Class> {
        let named = self.classes.get(&site.owner)?;
        let inherited = named.ancestors.iter().sorted().filter_map(|it| self.classes.get(it));
        let mut owners = chain([named], inherited).filter(|class| class.fields.contains(&site.name));
        owners.next().filter(|first| first.name == site.owner || owners.next().is_none())
    }

    /// What a call of a method comes to, once bridges and accessors are passed.
    pub fn past_glue<'p>(&'p self, member: Member<'p>) -> Option<Member<'p>> {
        const LONGEST_CHAIN: usize = 4;
        let next = |it: &Member| {
            let call = it.method.sites.iter().find(|site| site.is_call())?;
            self.dispatch(&call.owner, &call.signature())
        };
        successors(Some(member), next).take(LONGEST_CHAIN).find(|it| !it.method.is_glue())
    }
}
