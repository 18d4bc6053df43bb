//! Small projects for the engine's own tests.

use std::collections::HashMap;
use std::io::{BufRead, BufReader, Read, Write};
use std::net::{TcpListener, TcpStream};
use std::path::{Path, PathBuf};
use std::process::Command;
use std::sync::{Arc, Mutex, OnceLock};
use std::{env, fs, thread};

use itertools::Itertools;
use serde_json::{Value as Json, json};
use tempfile::TempDir;

use crate::evaluate::{Compiler, Target, Workspace};
use crate::jobs::{self, Job, Request};
use crate::jvm::{Launch, WorkerFiles};
use crate::options::Options;
use crate::project::{Module, Project, SourceSet, TestRun};
use crate::{Artifact, Cancel, Host, Level, Progress, Result};

pub const MOCKITO: &[&str] = &[
    "org.mockito:mockito-core:5.14.2",
    "org.mockito:mockito-junit-jupiter:5.14.2",
    "net.bytebuddy:byte-buddy:1.17.7",
    "net.bytebuddy:byte-buddy-agent:1.17.7",
    "org.objenesis:objenesis:3.3",
];
pub const JUNIT_4: &[&str] = &["junit:junit:4.13.2", "org.hamcrest:hamcrest-core:1.3"];
pub const JUNIT_5: &[&str] = &[
    "org.junit.jupiter:junit-jupiter-api:5.10.2",
    "org.junit.jupiter:junit-jupiter-params:5.10.2",
    "org.junit.platform:junit-platform-commons:1.10.2",
    "org.opentest4j:opentest4j:1.3.0",
    "org.apiguardian:apiguardian-api:1.1.2",
];

/// A project in a temporary folder, laid out as for Maven and compiled by the engine.
pub struct Fixture {
    pub workspace: Workspace,
    pub folder: TempDir,
}

impl Fixture {
    /// Takes paths and texts. JUnit 4 is on the class path.
    pub fn new(files: &[(&str, &str)]) -> Fixture {
        Fixture::with(files, JUNIT_4, |_| ())
    }

    pub fn with(files: &[(&str, &str)], libraries: &[&str], adjust: impl FnOnce(&mut Module)) -> Fixture {
        let folder = TempDir::new().unwrap();
        let mut project = write_project(folder.path(), files, libraries);
        adjust(&mut project.modules[0]);
        let scratch = project.build_directory.join("scratch");
        let workspace = Workspace::open(&project, &scratch, &TestHost::default(), &Cancel::default()).unwrap();
        Fixture { workspace, folder }
    }

    pub fn target(&self, pattern: &str) -> Target {
        self.workspace.targets(&[pattern.parse().unwrap()]).unwrap().remove(0)
    }
}

/// A project on which whole jobs are run.
pub struct Trial {
    pub project: Project,
    _folder: TempDir,
}

/// What a job left.
pub struct Ran {
    pub folder: PathBuf,
    pub log: String,
}

impl Trial {
    pub fn new(files: &[(&str, &str)]) -> Trial {
        Trial::with(files, JUNIT_4)
    }

    pub fn with(files: &[(&str, &str)], libraries: &[&str]) -> Trial {
        let folder = TempDir::new().unwrap();
        Trial { project: write_project(folder.path(), files, libraries), _folder: folder }
    }

    /// Takes options as `name=value`, separated by spaces.
    pub fn run(&self, job: Job, options: &str) -> Result<Ran> {
        self.run_until(("", 1), job, options)
    }

    /// Cancels the run once it has reported progress in a phase so many times.
    pub fn run_until(&self, last_report: (&'static str, usize), job: Job, options: &str) -> Result<Ran> {
        let options = options.split_whitespace().map(|option| option.split_once('=').unwrap());
        let options = options.map(|(name, value)| (name.to_owned(), value.to_owned())).collect();
        let Options { output, shard, .. } = Options::parse(job, &options, &self.project.root)?;
        let mut usual = self.project.build_directory.join("gin").join(job.name());
        usual.extend(shard.map(|shard| shard.folder()));
        let host = TestHost { last_report: Some(last_report), ..TestHost::default() };
        jobs::run(Request { job, project: self.project.clone(), options }, &host, &host.cancel)?;
        Ok(Ran { folder: output.unwrap_or(usual), log: host.logged() })
    }
}

impl Ran {
    pub fn at(folder: PathBuf) -> Ran {
        Ran { folder, log: String::new() }
    }

    pub fn read(&self, file: &str) -> String {
        fs::read_to_string(self.folder.join(file)).unwrap_or_else(|cause| panic!("{file}: {cause}\n{}", self.log))
    }

    pub fn result(&self) -> Json {
        serde_json::from_str(&self.read("result.json")).unwrap()
    }

    /// Some columns of each row, joined by spaces.
    pub fn columns(&self, file: &str, names: &str) -> Vec<String> {
        let rows = csv::Reader::from_path(self.folder.join(file)).unwrap().into_deserialize().map(Result::unwrap);
        rows.map(|row: HashMap<String, String>| names.split(' ').map(|name| &row[name]).join(" ")).collect()
    }
}

pub fn write_project(root: &Path, files: &[(&str, &str)], libraries: &[&str]) -> Project {
    for (path, text) in files {
        fs::create_dir_all(root.join(path).parent().unwrap()).unwrap();
        fs::write(root.join(path), text).unwrap();
    }
    // These JVMs live too briefly to repay the optimising compiler.
    let jvm_arguments = vec!["-ea".into(), "-XX:TieredStopAtLevel=1".into()];
    let module = Module {
        name: "fixture".into(),
        build_directory: root.join("target"),
        java: java(),
        compiler_java: None,
        analyzers: Default::default(),
        main: SourceSet { roots: vec![root.join("src/main/java")], ..SourceSet::default() },
        test: SourceSet { roots: vec![root.join("src/test/java")], classpath: jars(libraries), ..SourceSet::default() },
        test_run: TestRun { jvm_arguments, working_directory: root.into(), ..TestRun::default() },
    };
    Project { root: root.into(), build_directory: root.join("target"), modules: vec![module], build: None }
}

/// Plain fixtures share one compiler, since a cold javac takes longer than most tests.
pub fn shared_compiler(module: &Module, launch: Launch, start: fn(Launch) -> Result<Started>) -> Result<Started> {
    static SHARED: OnceLock<Started> = OnceLock::new();
    let is_plain = module.main.classpath.is_empty() && module.main.compiler_arguments.is_empty();
    if !is_plain || launch.java != java() || !launch.environment.is_empty() {
        return start(launch);
    }
    let shared = SHARED.get_or_init(|| {
        let folder = Path::new(env!("OUT_DIR")).join("shared");
        let (worker, cancel) = (WorkerFiles::unpack(&folder).unwrap(), Cancel::default());
        start(Launch { worker, working_directory: folder.clone(), folder, cancel, ..launch }).unwrap()
    });
    Ok(shared.clone())
}

type Started = (Arc<Compiler>, String);

fn java() -> PathBuf {
    env::var_os("JAVA_HOME").map_or("java".into(), |home| Path::new(&home).join("bin/java"))
}

/// Fetches `group:name:version` through Maven, once for all test runs.
pub fn jar(coordinates: &str) -> PathBuf {
    jars(&[coordinates]).remove(0)
}

/// Like [`jar`], in one run of Maven.
pub fn jars(coordinates: &[&str]) -> Vec<PathBuf> {
    static FETCHING: Mutex<()> = Mutex::new(());
    let _alone = FETCHING.lock();
    let folder = env::temp_dir().join("gin-test-jars");
    let file = |coordinates: &str| folder.join(coordinates.split_once(':').unwrap().1.replace(':', "-") + ".jar");
    let item = |coordinates: &&str| {
        let parts = ["groupId", "artifactId", "version"].into_iter().zip(coordinates.split(':'));
        format!("<artifactItem>{}</artifactItem>", parts.map(|(tag, part)| format!("<{tag}>{part}</{tag}>")).join(""))
    };
    let missing = coordinates.iter().unique().filter(|coordinates| !file(coordinates).exists()).map(item).join("");
    if !missing.is_empty() {
        let project = TempDir::new().unwrap();
        let pom = format!(
            "<project><modelVersion>4.0.0</modelVersion><groupId>g</groupId><artifactId>a</artifactId>
             <version>1</version><build><plugins><plugin><artifactId>maven-dependency-plugin</artifactId>
             <configuration><artifactItems>{missing}</artifactItems></configuration></plugin></plugins></build></project>"
        );
        fs::write(project.path().join("pom.xml"), pom).unwrap();
        let output = Command::new("mvn")
            .args(["-B", "-q", "org.apache.maven.plugins:maven-dependency-plugin:3.8.1:copy"])
            .arg(format!("-DoutputDirectory={}", folder.display()))
            .current_dir(&project)
            .output()
            .unwrap();
        assert!(output.status.success(), "{}", String::from_utf8_lossy(&output.stdout));
    }
    coordinates.iter().map(|coordinates| file(coordinates)).collect()
}

/// Serves chat completions of 100 tokens each, and gives the address. `reply` gets a request's seed and last message.
pub fn scripted_model(reply: impl Fn(u64, &str) -> String + Send + 'static) -> String {
    let server = TcpListener::bind("127.0.0.1:0").unwrap();
    let url = format!("http://{}/v1", server.local_addr().unwrap());
    thread::spawn(move || {
        for stream in server.incoming().flatten() {
            let request = read_request(&stream);
            let last = request["messages"].as_array().unwrap().last().unwrap()["content"].as_str().unwrap();
            let message = json!({ "content": reply(request["seed"].as_u64().unwrap(), last) });
            let usage = json!({ "prompt_tokens": 70, "completion_tokens": 30 });
            respond(&stream, "200 OK", &json!({ "choices": [{ "message": message }], "usage": usage }));
        }
    });
    url
}

pub fn read_request(stream: &TcpStream) -> Json {
    let mut stream = BufReader::new(stream);
    let lines = stream.by_ref().lines().map(Result::unwrap).take_while(|line| !line.is_empty());
    let length = lines.filter_map(|line| line.strip_prefix("content-length: ")?.parse().ok()).last().unwrap();
    serde_json::from_reader(stream.take(length)).unwrap()
}

/// `head` is the rest of a status line, with any headers.
pub fn respond(mut stream: &TcpStream, head: &str, body: &Json) {
    let body = body.to_string();
    write!(stream, "HTTP/1.1 {head}\r\nContent-Length: {}\r\n\r\n{body}", body.len()).unwrap();
}

/// Keeps what is logged.
#[derive(Default)]
pub struct TestHost {
    log: Mutex<String>,
    last_report: Option<(&'static str, usize)>,
    reports: Mutex<usize>,
    cancel: Cancel,
}

impl TestHost {
    pub fn logged(&self) -> String {
        self.log.lock().unwrap().clone()
    }
}

impl Host for TestHost {
    fn log(&self, _: Level, message: &str) {
        *self.log.lock().unwrap() += &format!("{message}\n");
    }

    fn progress(&self, progress: &Progress) {
        let Some((phase, times)) = self.last_report else { return };
        let mut reports = self.reports.lock().unwrap();
        *reports += usize::from(progress.phase == phase);
        if *reports >= times {
            self.cancel.cancel();
        }
    }

    fn resolve(&self, artifact: &Artifact) -> Result<PathBuf> {
        Ok(jar(&artifact.to_string()))
    }

    fn resolve_with_dependencies(&self, artifacts: &[Artifact]) -> Result<Vec<PathBuf>> {
        crate::cli::resolve_with_dependencies(artifacts)
    }
}
