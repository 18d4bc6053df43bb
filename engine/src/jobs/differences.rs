//! What differs between two compiles of some files.

use std::path::PathBuf;

use serde::{Deserialize, Serialize};

use crate::Result;
use crate::evaluate::Workspace;
use crate::jvm::{Classes, MethodRef, Request};

#[derive(Deserialize)]
pub struct Differences {
    /// Those in both versions whose code differs, with that of their lambdas and local classes.
    pub methods: Vec<MethodRef>,
    /// Changed declarations that other code can notice, each as a clause.
    pub declarations: Vec<String>,
}

pub fn differences(workspace: &Workspace, original: &Classes, variant: &Classes) -> Result<Differences> {
    let modules = || 0..workspace.project.modules.len();
    let main_folders = modules().flat_map(|module| workspace.main_outputs(module)).collect();
    let test_folders = modules().flat_map(|module| workspace.test_outputs(module)).collect();
    workspace.compiler(0).call(&Compare { original, variant, main_folders, test_folders })
}

#[derive(Serialize)]
#[serde(rename_all = "camelCase")]
struct Compare<'a> {
    original: &'a Classes,
    variant: &'a Classes,
    main_folders: Vec<PathBuf>,
    test_folders: Vec<PathBuf>,
}

impl Request for Compare<'_> {
    const OPERATION: &'static str = "compile.Compare";
    type Reply = Differences;
}
