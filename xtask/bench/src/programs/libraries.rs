//! The ten libraries and their everyday jobs.

use std::path::Path;

use crate::steps::Part;

/// A class of the harness.
pub struct Source {
    pub class: &'static str,
    pub text: &'static str,
}

macro_rules! sources {
    ($($class:literal),+) => {
        &[$(Source { class: $class, text: include_str!(concat!("java/", $class, ".java")) }),+]
    };
}

pub const SHARED_SOURCES: &[Source] = sources!["Driver", "Hottest", "Input", "Order"];

pub struct Library {
    pub name: &'static str,
    pub part: Part,
    /// The folder of the module that has the package.
    module: &'static str,
    pub package: &'static str,
    pub jobs: &'static [Source],
    /// For Maven.
    pub build_flags: &'static [&'static str],
}

pub const LIBRARIES: [Library; 10] = [
    development("JSON-java", "org.json", sources!["JsonSerialising", "JsonParsing"]),
    development("jsoup", "org.jsoup", sources!["Scraping"]),
    Library { module: "java-diff-utils", ..development("java-diff-utils", "com.github.difflib", sources!["Diffing"]) },
    development("jmustache", "com.samskivert.mustache", sources!["Templating"]),
    development("semver4j", "org.semver4j", sources!["Versioning"]),
    Library { module: "commonmark", ..held_out("commonmark-java", "org.commonmark", sources!["Markdown"]) },
    held_out("commons-csv", "org.apache.commons.csv", sources!["CsvReading"]),
    held_out("EvalEx", "com.ezylang.evalex", sources!["Evaluating"]),
    held_out("java-string-similarity", "info.debatty.java.stringsimilarity", sources!["Matching"]),
    Library {
        module: "gson",
        build_flags: &["--projects=gson"],
        ..held_out("gson", "com.google.gson", sources!["Binding"])
    },
];

const fn development(name: &'static str, package: &'static str, jobs: &'static [Source]) -> Library {
    Library { name, part: Part::Development, module: "", package, jobs, build_flags: &[] }
}

const fn held_out(name: &'static str, package: &'static str, jobs: &'static [Source]) -> Library {
    Library { part: Part::HeldOut, ..development(name, package, jobs) }
}

impl Library {
    pub fn is_in(&self, checkout: &Path) -> bool {
        checkout.join(self.module).join(crate::build::SOURCES).join(self.package.replace('.', "/")).is_dir()
    }
}
