//! Finds the rules that a project gives an analyzer.

use std::path::Path;

use itertools::Itertools;

use super::tool::Name;
use crate::project::{AnalyzerSettings, Module};
use crate::run::Run;
use crate::{Error, Result};

/// The option comes first, then the build's settings, then the usual files, and last the tool's own choice.
pub fn settings(run: &Run, module: &Module, name: Name) -> Result<AnalyzerSettings> {
    let root = &run.project.root;
    let mut settings = module.analyzers.get(&name.to_string()).cloned().unwrap_or_default();
    if let Some(given) = &run.options.analyzer_rules {
        settings.rules = given.split(',').map(|rules| located(root, rules.trim(), name)).try_collect()?;
        settings.libraries.retain(|library| library.starts_with(name.group()));
    }
    let usual = |files: &[&str]| {
        let folders = [&module.test_run.working_directory, root];
        let mut files = folders.into_iter().cartesian_product(files).map(|(folder, file)| folder.join(file));
        files.find(|file| file.is_file()).map(|file| file.display().to_string())
    };
    let by_default = || match name {
        Name::Pmd => {
            usual(&["config/pmd/ruleset.xml", "config/pmd/pmd.xml", "pmd-ruleset.xml", "pmd.xml", "ruleset.xml"])
                .or(Some("rulesets/java/quickstart.xml".into()))
        }
        Name::SpotBugs => usual(&["config/spotbugs/include.xml", "spotbugs-include.xml"]),
        Name::Checkstyle => usual(&["config/checkstyle/checkstyle.xml", "checkstyle.xml", "config/checkstyle.xml"])
            .or(Some("sun_checks.xml".into())),
    };
    if settings.rules.is_empty() {
        settings.rules.extend(by_default());
    }
    if settings.exclusions.is_none() && name == Name::SpotBugs {
        settings.exclusions = usual(&["config/spotbugs/exclude.xml", "spotbugs-exclude.xml", "findbugs-exclude.xml"]);
    }
    Ok(settings)
}

/// A file of the project, or the name of rules in the tool's jar.
fn located(root: &Path, rules: &str, name: Name) -> Result<String> {
    let is_bundled = match name {
        Name::Pmd => rules.starts_with("category/") || rules.starts_with("rulesets/"),
        Name::SpotBugs => false,
        Name::Checkstyle => rules.ends_with("_checks.xml"),
    };
    match root.join(rules) {
        file if file.is_file() => Ok(file.display().to_string()),
        _ if is_bundled => Ok(rules.to_owned()),
        file => Err(Error::Input(format!(
            "`analyzerRules` names {}, which is not a file. Give a path from the build's root.",
            file.display()
        ))),
    }
}
