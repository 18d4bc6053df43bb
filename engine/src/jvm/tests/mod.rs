//! Sends every message of the protocol to a real worker and back.

mod samples;

use std::collections::BTreeSet;
use std::fs;
use std::path::{Path, PathBuf};
use std::time::Duration;

use serde::Serialize;
use serde_json::{Value, json};
use walkdir::WalkDir;

use super::{Jvm, Launch, Request, WorkerFiles};
use crate::testing::{JUNIT_4, jars};
use crate::{Cancel, Result};
use samples::Sources;

#[derive(Serialize)]
#[serde(rename_all = "camelCase")]
struct Echo<'a> {
    operation: &'a str,
    is_reply: bool,
    message: &'a Value,
}

impl Request for Echo<'_> {
    const OPERATION: &'static str = "Echo";
    type Reply = Value;
}

fn start(folder: &Path) -> Jvm {
    let launch = Launch {
        worker: WorkerFiles::unpack(folder).unwrap(),
        java: "java".into(),
        arguments: Vec::new(),
        agent: false,
        confined: false,
        classpath: jars(JUNIT_4),
        folder: folder.into(),
        working_directory: folder.into(),
        environment: Default::default(),
        cancel: Cancel::default(),
    };
    Jvm::start(&launch).unwrap()
}

fn echo(jvm: &mut Jvm, operation: &str, is_reply: bool, message: &Value) -> Result<Value> {
    jvm.call(&Echo { operation, is_reply, message }, Duration::from_secs(60))?.reply()
}

fn files(folder: &Path, extension: &str) -> Vec<PathBuf> {
    let paths = WalkDir::new(folder).into_iter().map(|entry| entry.unwrap().into_path());
    paths.filter(|path| path.extension().is_some_and(|it| it == extension)).collect()
}

fn operations_of_the_worker(engine: &Path) -> BTreeSet<String> {
    let package = engine.join("worker/src/main/java/dev/ginrs/worker");
    let declaration = regex::Regex::new(r"public final class [^{]*implements [^{]*\bOperation\b").unwrap();
    let name = |path: &PathBuf| path.strip_prefix(&package).unwrap().with_extension("").display().to_string();
    let is_operation = |path: &&PathBuf| declaration.is_match(&fs::read_to_string(path).unwrap());
    files(&package, "java").iter().filter(is_operation).map(|path| name(path).replace(['/', '\\'], ".")).collect()
}

/// Names the first value that came back changed. The worker may add the fields of an enum's other variants.
fn changed(sent: &Value, back: &Value) -> Option<String> {
    match (sent, back) {
        (Value::Object(sent), Value::Object(_)) => {
            sent.iter().find_map(|(name, value)| Some(format!(".{name}{}", changed(value, &back[name])?)))
        }
        (Value::Array(sent), Value::Array(back)) if sent.len() == back.len() => {
            sent.iter().zip(back).find_map(|(sent, back)| changed(sent, back))
        }
        (Value::Number(sent), Value::Number(back)) if sent.as_f64() == back.as_f64() => None,
        _ => (sent != back).then(|| format!(": {sent} came back as {back}")),
    }
}

#[test]
fn every_request_and_reply_keeps_the_contract() {
    let engine = Path::new(env!("CARGO_MANIFEST_DIR"));
    let rust = [engine.join("src"), engine.join("../xtask/bench/src")].map(|folder| files(&folder, "rs"));
    let sources = Sources::read(&rust.concat());
    let operations = sources.operations();
    let asked: BTreeSet<String> = operations.iter().map(|operation| operation.name.clone()).collect();
    assert_eq!(asked, operations_of_the_worker(engine));

    let folder = tempfile::tempdir().unwrap();
    let mut jvm = start(folder.path());
    let mut breaches = BTreeSet::new();
    for operation in operations.iter().filter(|operation| operation.name != Echo::OPERATION) {
        for (is_reply, samples) in [(false, &operation.requests), (true, &operation.replies)] {
            assert!(!samples.is_empty(), "{} has no sample", operation.name);
            for sample in samples {
                let breach = match echo(&mut jvm, &operation.name, is_reply, sample) {
                    Ok(back) => changed(sample, &back),
                    Err(refusal) => refusal.to_string().lines().next().map(str::to_owned),
                };
                let side = if is_reply { "reply" } else { "request" };
                breaches.extend(breach.map(|breach| format!("{}, {side}: {breach}\n", operation.name)));
            }
        }
    }
    assert!(breaches.is_empty(), "\n{}", String::from_iter(breaches));
}

#[test]
fn the_worker_refuses_a_request_that_breaks_the_contract() {
    let folder = tempfile::tempdir().unwrap();
    let mut jvm = start(folder.path());
    let mut refusal = |message| echo(&mut jvm, "compile.ListMethods", false, &message).unwrap_err().to_string();
    assert!(refusal(json!({})).contains("ListMethods needs the field path"));
    assert!(refusal(json!({"path": null, "file": ""})).contains("ListMethods has no field file"));
}
