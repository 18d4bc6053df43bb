//! Java's modules. Variants are compiled and tested on the class path, so what a module declares is restated for it.

use std::collections::BTreeMap;
use std::fs::{self, File};
use std::io::Write;
use std::path::{Path, PathBuf};

use itertools::Itertools;
use serde::{Deserialize, Serialize};

use super::Workspace;
use crate::jvm::Request;
use crate::{IoContext, Result};

const OPTIONS: [&str; 7] = [
    "--add-exports",
    "--add-opens",
    "--add-modules",
    "--add-reads",
    "--patch-module",
    "--module-version",
    "--enable-native-access",
];
/// The only modules of the JDK that the class path does not get unasked.
const INCUBATOR: &str = "jdk.incubator.";

impl Workspace {
    pub(super) fn flatten_modules(&mut self, module: usize) -> Result<()> {
        if let Some(own) = self.descriptor(module, &self.main_outputs(module))? {
            let arguments = &mut self.project.modules[module].main.compiler_arguments;
            *arguments = for_class_path(arguments, &own.requires);
        }
        let description = &self.project.modules[module];
        if !description.test_run.module_path {
            return Ok(());
        }
        let others = description.test.classpath.iter().map(|entry| self.snapshot_of(entry)).collect();
        let folders = [self.test_outputs(module), self.main_outputs(module), others].concat();
        if let Some(all) = self.descriptor(module, &folders)? {
            for (service, providers) in &all.provides {
                register(&self.test_classes(module), service, providers)?;
            }
            let arguments = &mut self.project.modules[module].test_run.jvm_arguments;
            *arguments = for_class_path(arguments, &all.requires);
        }
        Ok(())
    }

    fn descriptor(&self, module: usize, folders: &[PathBuf]) -> Result<Option<Descriptor>> {
        let files = folders.iter().map(|folder| folder.join("module-info.class")).filter(|file| file.is_file());
        let files = files.collect_vec();
        (!files.is_empty()).then(|| self.compiler(module).call(&ReadDescriptors { files })).transpose()
    }
}

fn register(classes: &Path, service: &str, providers: &[String]) -> Result<()> {
    let folder = classes.join("META-INF/services");
    let file = folder.join(service);
    fs::create_dir_all(&folder)
        .and_then(|()| File::options().append(true).create(true).open(&file))
        .and_then(|mut list| writeln!(list, "\n{}", providers.join("\n")))
        .cannot("write", &file)
}

/// Arguments for javac or java, without the modules that are now the class path, and with their rights given to it.
fn for_class_path(arguments: &[String], required: &[String]) -> Vec<String> {
    let has_own_path = arguments.iter().any(|argument| argument == "-p" || argument.starts_with("--module-path"));
    let exists = |name: &str| has_own_path || name.starts_with("java.") || name.starts_with("jdk.");
    let mut added = required.iter().map(String::as_str).filter(|name| name.starts_with(INCUBATOR)).collect_vec();
    let (mut kept, mut rest) = (Vec::new(), arguments.iter());
    while let Some(argument) = rest.next() {
        let (option, value) = argument.split_once('=').map_or((&**argument, None), |(name, it)| (name, Some(it)));
        if !OPTIONS.contains(&option) {
            kept.push(argument.clone());
            continue;
        }
        let value = value.or_else(|| rest.next().map(String::as_str)).unwrap_or_default();
        let subject = value.split('=').next().unwrap_or_default();
        match option {
            "--add-exports" | "--add-opens" if exists(subject) => kept.push(format!("{option}={subject}=ALL-UNNAMED")),
            "--patch-module" if exists(subject) => kept.push(format!("{option}={value}")),
            "--enable-native-access" => kept.push(format!("{option}=ALL-UNNAMED")),
            "--add-modules" => added.extend(value.split(',').filter(|it| has_own_path || it.starts_with(INCUBATOR))),
            _ => {}
        }
    }
    kept.extend(added.into_iter().unique().map(|name| format!("--add-modules={name}")));
    kept
}

#[derive(Serialize)]
struct ReadDescriptors {
    files: Vec<PathBuf>,
}

/// What some modules declare, together.
#[derive(Deserialize)]
struct Descriptor {
    requires: Vec<String>,
    provides: BTreeMap<String, Vec<String>>,
}

impl Request for ReadDescriptors {
    const OPERATION: &'static str = "modules.ReadDescriptors";
    type Reply = Descriptor;
}

#[cfg(test)]
mod tests {
    use super::*;

    fn restated(line: &str, required: &[String]) -> String {
        for_class_path(&line.split(' ').map(String::from).collect_vec(), required).join(" ")
    }

    #[test]
    fn the_rights_of_modules_go_to_the_class_path() {
        let line = "-ea --add-opens java.base/java.lang=shop,other --add-opens=shop/shop.core=junit -Da=b \
            --add-reads shop=java.sql --add-modules java.xml.bind,jdk.incubator.vector --enable-native-access=shop";
        assert_eq!(
            restated(line, &["jdk.incubator.vector".into(), "java.sql".into()]),
            "-ea --add-opens=java.base/java.lang=ALL-UNNAMED -Da=b --enable-native-access=ALL-UNNAMED \
            --add-modules=jdk.incubator.vector"
        );
    }

    #[test]
    fn a_module_path_of_the_users_own_keeps_its_modules() {
        assert_eq!(restated("-p fx --add-modules javafx.base", &[]), "-p fx --add-modules=javafx.base");
    }
}
