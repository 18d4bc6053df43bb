//! Counts statements through a pool, `JdbcTemplate` and Hibernate, on H2 and on a real PostgreSQL.

use std::net::TcpListener;
use std::os::unix::fs::PermissionsExt;
use std::os::unix::process::CommandExt;

use itertools::Itertools;

use super::*;
use crate::testing::Ran;

const STORE: &str = "src/main/java/p/Store.java";
const LIBRARIES: [(&str, &str, &str); 5] = [
    ("org.hibernate", "hibernate-core", "5.6.15.Final"),
    ("org.springframework", "spring-jdbc", "5.3.39"),
    ("com.zaxxer", "HikariCP", "4.0.3"),
    ("com.h2database", "h2", "2.2.224"),
    ("org.postgresql", "postgresql", "42.7.4"),
];
/// A batch is undone, a cache is dropped, a join is made lazy, and a method and its lambda each send a new statement.
/// Then one statement is added, and one is reworded.
const EDITS: &[(&str, &str, &str)] = &[
    (STORE, "insert.addBatch(); }\n            insert.executeBatch();", "insert.executeUpdate(); }"),
    (STORE, "names.computeIfAbsent(id, key", "new HashMap<Integer, String>().computeIfAbsent(id, key"),
    (STORE, " left join fetch o.pets", ""),
    (
        STORE,
        "return 0;",
        r#"List.of(1).forEach(it -> template.queryForList("select max(id) from owner"));
           return template.queryForList("select max(id) from owner").size();"#,
    ),
    (STORE, "int oldest() {", "int oldest() { template.queryForList(\"select * from pet\");"),
    (STORE, "count(*) from pet", "count(id) from pet"),
];
const NOBODY: u32 = 65534;

/// A server on the loopback, which logs every statement.
struct Postgres {
    folder: TempDir,
    port: u16,
}

impl Postgres {
    fn start() -> Postgres {
        let port = TcpListener::bind("127.0.0.1:0").unwrap().local_addr().unwrap().port();
        let server = Postgres { folder: TempDir::new().unwrap(), port };
        fs::set_permissions(&server.folder, fs::Permissions::from_mode(0o777)).unwrap();
        server.run("initdb", &["--no-sync", "--auth=trust", "--username=tester", "data"]);
        let options = format!("-p {port} -h 127.0.0.1 -k '' -c log_statement=all -c fsync=off");
        server.run("pg_ctl", &["start", "--pgdata=data", "--log=log", "--options", &options]);
        server
    }

    /// Debian keeps the programs off the PATH, and they refuse to run as root.
    fn run(&self, program: &str, arguments: &[&str]) {
        let debians = fs::read_dir("/usr/lib/postgresql").into_iter().flatten().flatten().last();
        let mut command = Command::new(debians.map_or(program.into(), |it| it.path().join("bin").join(program)));
        // SAFETY: The call has no preconditions.
        if unsafe { libc::geteuid() } == 0 {
            command.uid(NOBODY).gid(NOBODY);
        }
        let output = command.args(arguments).current_dir(&self.folder).output().expect("PostgreSQL is installed");
        assert!(output.status.success(), "{}", String::from_utf8_lossy(&output.stderr));
    }

    fn logged(&self, statement: &str) -> usize {
        fs::read_to_string(self.folder.path().join("log")).unwrap().matches(statement).count()
    }
}

impl Drop for Postgres {
    fn drop(&mut self) {
        self.run("pg_ctl", &["stop", "--pgdata=data", "--mode=immediate"]);
    }
}

fn store(url: &str) -> Repository {
    let test = include_str!("StoreTest.java").replace("URL", url);
    let mut repository = Repository::new(&[
        (STORE, include_str!("Store.java")),
        ("src/test/java/p/StoreTest.java", &test),
        (".gitignore", "target\n"),
    ]);
    let artifacts = LIBRARIES.map(|(group, name, version)| Artifact {
        group: group.into(),
        name: name.into(),
        version: version.into(),
    });
    let (jars, module) =
        (repository.host.resolve_with_dependencies(&artifacts).unwrap(), &mut repository.project.modules[0]);
    module.main.classpath.clone_from(&jars);
    module.test.classpath.extend(jars);
    repository
}

fn results(repository: &Repository, job: &str) -> Ran {
    Ran::at(repository.project.build_directory.join("gin").join(job))
}

fn assert_edits_are_judged(repository: &Repository) {
    repository.assert_verdicts("regressed", &["Store.addPets", "Store.name", "Store.newest", "Store.owners"]);
    let rows = results(repository, "gate").columns("gate.csv", "Queries Note").join("\n");
    for expected in [
        "5.000 In p.StoreTest.adds, `insert into pet values (?)` is sent 5 times, up from 1, at p.Store.addPets(int), line",
        "4.000 In p.StoreTest.names",
        "is sent 3 times, up from 0, at p.Store.owners(), line 49. It is repeated for the rows of `select distinct",
        "2.000 In p.StoreTest.finds, `select * from pet` is sent 3 times, up from 0, at p.Store.oldest(), line 60. It is new",
    ] {
        assert!(rows.contains(expected), "{expected} in\n{rows}");
    }
}

#[test]
fn counts_equal_the_log_of_postgresql_and_each_side_runs_once() {
    let server = Postgres::start();
    let repository = store(&format!("jdbc:postgresql://127.0.0.1:{}/postgres?user=tester", server.port));
    repository.run(Job::Profile, &[("workload", "none")]).unwrap();
    let profile = results(&repository, "profile");
    let rows = profile.columns("queries.csv", "Method Count Batched Rows Statement");
    let expected = [
        ("addPets(int) 1 5 0 insert into pet", 5),
        ("name(int) 1 0 1 select name from owner where name <> ", 1),
        ("countPets() 1 0 3 select id from owner", 1),
        ("countPets() 3 0 3 select count(*) from pet where owner = ", 3),
        ("oldest() 3 0 3 select min(id) from owner", 3),
        ("owners() 1 0 7 select distinct", 1),
    ];
    for (row, sent) in expected {
        assert!(rows.iter().any(|it| it.starts_with(&format!("p.Store.{row}"))), "{row} in {rows:#?}");
        assert_eq!(server.logged(row.splitn(5, ' ').last().unwrap()), sent, "{row}");
    }
    let requests = rows.iter().filter_map(|row| row.strip_prefix("p.Store.tell(URI) 1 0 0 HTTP ")).collect_vec();
    assert_eq!((requests, rows.len()), (vec!["DELETE", "GET"], expected.len() + 2), "{rows:#?}");
    assert!(repository.host.logged().contains("N+1 at p.Store.countPets(), line 56: `select count(*) from pet"));

    repository.edit(EDITS);
    assert!(repository.run(Job::Gate, &[("base", "HEAD")]).unwrap().is_some());
    assert_edits_are_judged(&repository);
    assert_eq!(server.logged("drop table"), 3);
    let files = ["profile", "gate"].into_iter().flat_map(|job| fs::read_dir(results(&repository, job).folder).unwrap());
    let texts = files.flat_map(|file| fs::read_to_string(file.unwrap().path())).chain([repository.host.logged()]);
    assert!(texts.into_iter().all(|text| !text.contains("hunter2") && !text.contains("127.0.0.1")));
}

#[test]
fn a_baseline_holds_the_counts_and_a_new_statement_may_cost_its_work() {
    let repository = store("jdbc:h2:mem:store");
    repository.run(Job::Profile, &[("workload", "none")]).unwrap();
    repository.edit(EDITS);
    assert!(repository.run(Job::Gate, &[("baseline", "target/gin/profile")]).unwrap().is_some());
    assert_edits_are_judged(&repository);
    repository.assert_verdicts("passed", &["Store.countPets", "Store.oldest"]);

    // A changed statement excuses no work that the JDK does for the project.
    let waste = "int countPets() { List<Integer> all = java.util.Collections.nCopies(300, 1);\
                 new java.util.ArrayList<>(all).removeAll(new java.util.ArrayList<>(java.util.Collections.nCopies(300, 2)));";
    repository.edit(&[(STORE, "int countPets() {", waste)]);
    repository.run(Job::Gate, &[("baseline", "target/gin/profile"), ("tests", "StoreTest#counts")]).unwrap();
    repository.assert_verdicts("regressed", &["Store.countPets"]);
}
