//! What a patch's classes show of the build: whether it alters them after javac, and alters both versions alike.

use serde::{Deserialize, Serialize};

use super::edition::Edition;
use crate::Result;
use crate::edit::Variant;
use crate::evaluate::Workspace;
use crate::jvm::{Classes, Request};

/// Every module reads these, and the packages below them but for [`OTHER_MODULES`].
const JAVA_BASE: [&str; 7] = ["java.lang", "java.util", "java.io", "java.nio", "java.math", "java.text", "java.time"];
const OTHER_MODULES: [&str; 4] =
    ["java.lang.instrument", "java.lang.management", "java.util.logging", "java.util.prefs"];

/// Why javac alone does not show what the build makes of a patch, each as a clause. `original` is the edition
/// whose classes the build has made.
pub fn doubts(original: &Edition, patched: &Edition) -> Result<Vec<String>> {
    let workspace = original.workspace;
    if original.modules.iter().all(|&module| workspace.project.modules[module].main.classes.is_none()) {
        return Ok(Vec::new());
    }
    let built = &original.built_in(&workspace.snapshot.folder)?;
    let Findings { altered, new_packages } =
        workspace.compiler(0).call(&Inspect { original: original.classes, patched: patched.classes, built })?;
    let is_modular = original.modules.iter().any(|&it| workspace.main_classes(it).join("module-info.class").is_file());
    let is_read = |package: &String| {
        JAVA_BASE.iter().any(|it| package.starts_with(it)) && !OTHER_MODULES.contains(&package.as_str())
    };
    // Where the build has compiled the patch, it has checked that.
    let is_open = is_modular && patched.variant.is_some();
    let unread = new_packages.into_iter().find(|package| is_open && !is_read(package));
    let altered = altered.map(|class| format!("the build's {class} is not what javac alone makes of its source"));
    Ok(altered
        .into_iter()
        .chain(unread.map(|it| format!("the patch uses {it}, which its module may not read")))
        .collect())
}

impl Workspace {
    /// How the build's classes of a variant's files differ from javac's, as a clause.
    pub fn alteration(&self, variant: &Variant) -> Result<Option<String>> {
        let (classes, modules) = (&self.originals(variant)?, &self.modules_of(variant));
        let edition = &Edition { workspace: self, variant: None, classes, modules };
        Ok(doubts(edition, edition)?.pop())
    }
}

/// How the build treats a patch otherwise than the original, as a clause. Each comes with its built classes.
pub fn unlike(
    (original, built): (&Edition, &Classes),
    (patched, built_patched): (&Edition, &Classes),
) -> Result<Option<String>> {
    let workspace = original.workspace;
    if original.modules.iter().all(|&module| workspace.project.modules[module].main.classes.is_none()) {
        return Ok(None);
    }
    workspace.compiler(0).call(&Alike { original: original.classes, patched: patched.classes, built, built_patched })
}

#[derive(Serialize)]
struct Inspect<'a> {
    original: &'a Classes,
    patched: &'a Classes,
    built: &'a Classes,
}

#[derive(Deserialize)]
#[serde(rename_all = "camelCase")]
struct Findings {
    altered: Option<String>,
    new_packages: Vec<String>,
}

impl Request for Inspect<'_> {
    const OPERATION: &'static str = "altered.Inspect";
    type Reply = Findings;
}

#[derive(Serialize)]
#[serde(rename_all = "camelCase")]
struct Alike<'a> {
    original: &'a Classes,
    patched: &'a Classes,
    built: &'a Classes,
    built_patched: &'a Classes,
}

impl Request for Alike<'_> {
    const OPERATION: &'static str = "altered.Alike";
    type Reply = Option<String>;
}
