//! The JVM that runs javac. One serves all workers, so that the JIT compiles javac once, and users' code never runs
//! in it, so that it stays warm whatever a variant does.

use std::collections::BTreeMap;
use std::fmt;
use std::path::{Path, PathBuf};
use std::sync::{Arc, Mutex};
use std::time::Duration;

use serde::{Deserialize, Serialize};

use crate::jvm::{Answer, Bytes, Classes, Connection, Launch, Process, Request};
use crate::{Error, Result};

const TIMEOUT: Duration = Duration::from_secs(1800);

pub struct Compiler {
    launch: Launch,
    running: Mutex<Running>,
}

#[derive(Default)]
struct Running {
    process: Option<Process>,
    idle: Vec<Connection>,
    restarts: usize,
}

/// The compiler as one module's build runs it.
#[derive(Clone, Debug, Serialize)]
pub struct Javac {
    pub arguments: Vec<String>,
    pub classpath: Vec<PathBuf>,
}

pub type Compiled = Result<Classes, Vec<Diagnostic>>;

/// A compile error.
#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct Diagnostic {
    pub path: Option<String>,
    pub line: usize,
    /// javac's name for the kind of error.
    pub code: Option<String>,
    pub message: String,
}

impl fmt::Display for Diagnostic {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        match &self.path {
            Some(path) => write!(f, "{path}:{}: {}", self.line, self.message),
            None => write!(f, "{}", self.message),
        }
    }
}

impl Compiler {
    pub(super) fn new(launch: Launch) -> Compiler {
        Compiler { launch, running: Mutex::default() }
    }

    /// Calls from several threads run side by side. A compiler that was killed is replaced once.
    pub fn call<R: Request>(&self, request: &R) -> Result<R::Reply> {
        self.attempt(request)?.or_else(|_| self.attempt(request)?)
    }

    /// Also gives the name and version of its JDK.
    pub(super) fn start(mut launch: Launch) -> Result<(Arc<Compiler>, String)> {
        let mut compiler = Compiler::new(launch.clone());
        let mut jdk = compiler.call(&Identify {})?;
        // JDK 8 keeps javac in a jar beside its runtime.
        let tools = Path::new(&jdk.home).join("../lib/tools.jar");
        if tools.is_file() {
            launch.classpath.push(tools);
            compiler = Compiler::new(launch);
            jdk = compiler.call(&Identify {})?;
        }
        if jdk.has_compiler {
            return Ok((Arc::new(compiler), jdk.name));
        }
        Err(Error::Input(format!(
            "{} is a Java runtime without javac. Install a JDK, and point JAVA_HOME or the toolchain at it.",
            jdk.home
        )))
    }

    /// The name and version of a Java that need not have javac.
    pub(super) fn runtime_name(&self) -> Result<String> {
        Ok(self.call(&Identify {})?.name)
    }

    /// A plain compile of texts, by path.
    pub(super) fn compile(&self, javac: &Javac, sources: BTreeMap<String, String>) -> Result<CompileReply> {
        self.call(&Compile { javac, sources })
    }

    fn attempt<R: Request>(&self, request: &R) -> Result<Result<R::Reply>> {
        let (mut connection, restarts) = {
            let mut running = self.running.lock().expect("no panic holds it");
            let connection = match (running.idle.pop(), &mut running.process) {
                (Some(connection), _) => connection,
                (None, Some(process)) => process.connect()?,
                (None, absent) => absent.insert(Process::spawn(&self.launch)?).connect()?,
            };
            (connection, running.restarts)
        };
        let answer = connection.call(request, TIMEOUT)?;
        let mut running = self.running.lock().expect("no panic holds it");
        let is_current = running.restarts == restarts;
        match answer {
            Some(answer) => {
                if is_current && matches!(answer, Answer::Reply(_)) {
                    running.idle.push(connection);
                }
                answer.reply().map(Ok)
            }
            None if is_current => {
                let dead = std::mem::replace(&mut *running, Running { restarts: restarts + 1, ..Running::default() });
                Ok(Err(dead.process.expect("it had a connection").death().into()))
            }
            None => Ok(Err(Error::Fault("the compiler ended twice".into()))),
        }
    }
}

impl Javac {
    /// Without the checks that only judge style: a variant is tried whatever they say, and a patch must satisfy them.
    pub(super) fn lenient(mut self) -> Javac {
        let judges = ["-Werror", "-Xlint", "-Xdoclint", "-Xplugin:ErrorProne", "-deprecation", "-verbose"];
        self.arguments.retain(|argument| !judges.iter().any(|judge| argument.starts_with(judge)));
        self.arguments.push("-Xlint:none".into());
        self
    }
}

#[derive(Serialize)]
struct Identify {}

#[derive(Deserialize)]
#[serde(rename_all = "camelCase")]
struct Jdk {
    home: String,
    name: String,
    has_compiler: bool,
}

impl Request for Identify {
    const OPERATION: &str = "compile.Identify";
    type Reply = Jdk;
}

#[derive(Serialize)]
struct Compile<'a> {
    javac: &'a Javac,
    sources: BTreeMap<String, String>,
}

#[derive(Deserialize)]
pub(super) struct CompileReply {
    pub problems: Vec<Diagnostic>,
    pub classes: Option<Classes>,
    /// Equal for classes that differ only in line numbers and the names of locals.
    pub digest: Option<Bytes>,
}

impl CompileReply {
    pub fn compiled(self) -> Compiled {
        self.classes.ok_or(self.problems)
    }
}

impl Request for Compile<'_> {
    const OPERATION: &'static str = "compile.Compile";
    type Reply = CompileReply;
}
