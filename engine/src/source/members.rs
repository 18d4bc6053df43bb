//! The members of the classes that a file uses, which tell whether a name can still be found after code has moved.

use std::collections::{HashMap, HashSet};

use serde::Deserialize;

use super::facts::{Symbol, Type, TypeKind};

/// Only members with a name that the file uses are listed.
#[derive(Debug, Default, Deserialize)]
pub struct Members {
    /// What each class declares itself, by binary name.
    classes: HashMap<String, Declared>,
    /// The simple names that static imports bring in.
    imported: HashSet<String>,
}

#[derive(Debug, Deserialize)]
struct Declared {
    fields: HashSet<String>,
    methods: HashMap<String, Vec<Signature>>,
}

#[derive(Debug, Deserialize)]
#[serde(rename_all = "camelCase")]
pub struct Signature {
    /// Erased.
    pub parameters: Vec<String>,
    pub varargs: bool,
    pub is_static: bool,
    is_generic: bool,
}

impl Members {
    pub fn is_imported(&self, name: &str) -> bool {
        self.imported.contains(name)
    }

    /// Every method called `name` in a type and its supertypes, accessible or not. `None` if that is not known.
    pub fn methods(&self, ty: &Type, name: &str) -> Option<Vec<&Signature>> {
        Some(self.ancestry(ty)?.into_iter().filter_map(|class| class.methods.get(name)).flatten().collect())
    }

    pub fn constructors(&self, class: &str) -> Option<Vec<&Signature>> {
        // An anonymous class's constructor follows from the arguments.
        let is_anonymous = class.rsplit('$').next()?.parse::<u32>().is_ok();
        Some(self.declared(class, "<init>").filter(|_| !is_anonymous)?.iter().collect())
    }

    /// The overloads that a class declares itself.
    pub fn declared(&self, class: &str, name: &str) -> Option<&[Signature]> {
        Some(self.classes.get(class)?.methods.get(name)?)
    }

    pub fn may_have_field(&self, ty: &Type, name: &str) -> bool {
        ty.erased.ends_with("[]") && name == "length"
            || self.ancestry(ty).is_none_or(|classes| classes.iter().any(|class| class.fields.contains(name)))
    }

    pub fn may_be_generic(&self, method: &Symbol) -> bool {
        let overloads = self.declared(&method.owner, &method.name);
        overloads.is_none_or(|all| all.iter().any(|it| it.is_generic && it.parameters == method.parameters))
    }

    fn ancestry(&self, ty: &Type) -> Option<Vec<&Declared>> {
        let names = match ty.kind {
            TypeKind::Unknown => return None,
            TypeKind::Primitive | TypeKind::Null | TypeKind::Void => return Some(Vec::new()),
            _ if ty.erased.ends_with("[]") => Vec::new(),
            _ => ty.supertypes.iter().chain([&ty.erased]).map(String::as_str).collect(),
        };
        names.into_iter().chain(["java.lang.Object"]).map(|name| self.classes.get(name)).collect()
    }
}
