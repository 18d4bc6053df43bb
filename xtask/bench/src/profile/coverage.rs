//! JaCoCo's opinion on which tests reach which methods.

use std::collections::{BTreeSet, HashMap, HashSet};
use std::ops::RangeInclusive;
use std::path::Path;
use std::process::Command;
use std::{env, fs};

use anyhow::{Context, Result};
use gin::evaluate::Test;
use gin::profile::Profile;
use itertools::Itertools;
use tempfile::TempDir;

use super::output_of;
use crate::Targets;
use crate::build::{self, Build};

const JACOCO: &str = "0.8.13";
const ASM: &str = "9.8";
const SHOWN: usize = 12;

/// A test and a method that the source declares.
type Pairs = BTreeSet<(String, String)>;

pub fn run(build: &Build, results: &Path, targets: &mut Targets) -> Result<()> {
    let profile = Profile::read(results)?;
    let mut declared = HashMap::<&str, Vec<(&str, &RangeInclusive<usize>)>>::new();
    for (name, code, _) in profile.inventory.methods() {
        let class = name.split('(').next().and_then(|name| name.rsplit_once('.')).context("it has a class")?.0;
        declared.entry(class).or_default().extend(code.lines.as_ref().map(|lines| (&**name, lines)));
    }
    let names: HashSet<&str> = declared.values().flatten().map(|(name, _)| *name).collect();
    let name_of = |test: &Test| format!("{}.{}", test.declaring_class(), test.method);
    let passing: HashSet<_> = profile.classes.iter().flat_map(|it| &it.tests).map(|it| name_of(&it.test)).collect();

    let mut ours = Pairs::new();
    for (method, tests) in profile.covering_tests().into_iter().filter(|(method, _)| names.contains(&***method)) {
        ours.extend(tests.into_iter().map(|test| (name_of(test), method.to_string())));
    }
    let mut theirs = Pairs::new();
    for line in jacoco(build, &profile)?.lines() {
        let mut words = line.split(' ');
        let (test, class, name) = words.next_tuple().context("a line has three names")?;
        let lines: Vec<usize> = words.map(str::parse).try_collect()?;
        // Lambdas and local classes belong to the method around them.
        let local = class.match_indices('$').find(|(at, _)| class[at + 1..].starts_with(|c: char| c.is_ascii_digit()));
        let is_held = local.is_some() || name.starts_with("lambda$");
        let methods = declared.get(local.map_or(class, |(at, _)| &class[..at])).into_iter().flatten();
        let methods = methods.filter(|(method, _)| is_held || method.starts_with(&format!("{class}.{name}(")));
        let method = { methods }.find(|(_, range)| lines.iter().any(|line| range.contains(line)));
        theirs.extend(method.filter(|_| passing.contains(test)).map(|it| (test.to_owned(), it.0.to_owned())));
    }

    for (side, one, other) in [("JaCoCo", &theirs, &ours), ("gin", &ours, &theirs)] {
        let by_method = one.difference(other).into_group_map_by(|(_, method)| method);
        for (method, pairs) in by_method.iter().sorted_by_key(|(method, pairs)| (!pairs.len(), **method)).take(SHOWN) {
            println!("only {side}: {method} in {} tests, such as {}", pairs.len(), pairs[0].0);
        }
    }
    let (missed, extra) = (theirs.difference(&ours).count(), ours.difference(&theirs).count());
    let figure = format!("gin lacks {missed} of JaCoCo's {} pairs of a test and a method", theirs.len());
    targets.check(!theirs.is_empty() && missed == 0, figure, "none");
    let figure = format!("JaCoCo lacks {extra} of gin's {}", ours.len());
    targets.check(20 * extra <= ours.len(), figure, "5%, since it misses methods that throw before a probe");
    Ok(())
}

fn jacoco(build: &Build, profile: &Profile) -> Result<String> {
    let folder = TempDir::new()?;
    let asm = ["asm", "asm-tree", "asm-commons"].map(|name| format!("org.ow2.asm:{name}:{ASM}"));
    let jacoco = [format!("core:{JACOCO}"), format!("agent:{JACOCO}:jar:runtime")];
    for artifact in jacoco.map(|name| format!("org.jacoco:org.jacoco.{name}")).iter().chain(&asm) {
        let mut maven = xtask::maven();
        maven.current_dir(folder.path()).arg("org.apache.maven.plugins:maven-dependency-plugin:3.8.1:copy");
        output_of(maven.arg(format!("-Dartifact={artifact}")).arg("-DoutputDirectory=."))?;
    }
    let (program, pairs) = (folder.path().join("PerTest.java"), folder.path().join("pairs"));
    fs::write(&program, include_str!("PerTest.java"))?;
    let jars = fs::read_dir(folder.path())?.flatten().map(|entry| entry.path()).filter(|path| *path != program);
    let classpath = build.classpath();
    let (own, libraries) = classpath.split_at(2);

    let mut java = Command::new(build::java());
    let agent = folder.path().join(format!("org.jacoco.agent-{JACOCO}-runtime.jar"));
    java.current_dir(build.root()).arg("-ea").arg(format!("-javaagent:{}=output=none", agent.display()));
    java.arg("-cp").arg(env::join_paths(jars.chain(libraries.to_vec()))?).arg(&program).arg(&pairs).args(own);
    output_of(java.args(profile.classes.iter().filter(|class| !class.tests.is_empty()).map(|class| &class.name)))?;
    Ok(fs::read_to_string(pairs)?)
}
