//! `gin mcp` under the official SDKs, and its questions from the command. The clients' checks are in `tests/clients`.

use std::process::Command;

use xtask::tools;

use crate::harness::{COMMAND, Project};

fn drive(project: &Project, client: &mut Command, script: &str) {
    client.arg(xtask::root().join("tests/clients").join(script)).arg(&*COMMAND);
    project.start(client, None).wait().succeeds();
}

#[test]
fn the_python_sdk_gets_every_answer() {
    let project = Project::copy_of("examples/blog");
    project.write(".mcp.json", "{}");
    for words in ["init --quiet", "add src pom.xml", "-c user.name=a -c user.email=a@example.org commit --message=a"] {
        project.run("git", &words.split(' ').collect::<Vec<_>>()).succeeds();
    }
    drive(&project, &mut Command::new(tools::python_with_mcp().unwrap()), "client.py");
}

#[test]
fn the_typescript_sdk_errs_waits_cancels_and_leaves() {
    let project = Project::copy_of("examples/blog");
    let [draft, begun] = ["draft", "begun"].map(|name| format!("Path.of({:?})", project.root.join(name)));
    let test = format!(
        "import java.nio.file.*;
        class EndlessTest {{
            @org.junit.jupiter.api.Test void waits() throws Exception {{
                Files.move(Files.writeString({draft}, \"\" + ProcessHandle.current().pid()), {begun});
                Thread.sleep(Long.MAX_VALUE);
            }}
        }}"
    );
    project.write("src/test/java/EndlessTest.java", test);
    drive(&project, Command::new("node").env("NODE_PATH", tools::node_modules_with_mcp().unwrap()), "client.cjs");
}

#[test]
fn the_command_diagnoses_a_method() {
    let project = Project::copy_of("examples/blog");
    let ended = project.gin(&["diagnose", "org.example.blog.Slugs.of", "--release=11"]);
    ended.succeeds().says("replaceAll").says("precompile-regex").says("Must stay the same");
    project.gin(&["diagnose"]).exits_with(2).says("METHOD");
}
