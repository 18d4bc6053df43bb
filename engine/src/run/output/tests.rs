use super::*;

fn open(folder: &Path) -> Result<Output> {
    open_in(&Project::default(), Job::Improve, folder)
}

fn open_in(project: &Project, job: Job, folder: &Path) -> Result<Output> {
    Output::open(folder, job, &Options::parse(job, &Default::default(), folder)?, project)
}

fn finished_run(folder: &Path, patch: &str) {
    let output = open(folder).unwrap();
    output.write("patches/01.patch", patch).unwrap();
    output.finish().unwrap();
}

fn read(folder: &Path, name: &str) -> String {
    fs::read_to_string(folder.join(name)).unwrap()
}

#[test]
fn a_second_run_is_refused_until_the_first_ends() {
    let folder = tempfile::tempdir().unwrap();
    let first = open(folder.path()).unwrap();
    fs::write(first.scratch().join("work"), "").unwrap();
    assert!(open(folder.path()).err().unwrap().to_string().contains("another run"));
    assert!(first.scratch().join("work").exists());
    drop(first);
    assert!(!folder.path().join(".gin/scratch").exists());
    open(folder.path()).unwrap();
}

#[test]
fn failed_runs_never_lose_finished_results() {
    let folder = tempfile::tempdir().unwrap();
    finished_run(folder.path(), "good");
    drop(open(folder.path()).unwrap());
    assert_eq!(read(folder.path(), "patches/01.patch"), "good");
    for _ in 0..3 {
        open(folder.path()).unwrap().write("improve.csv", "partial").unwrap();
    }
    assert!(!folder.path().join("patches").exists());
    assert_eq!(read(folder.path(), ".gin/previous/patches/01.patch"), "good");
    assert_eq!(read(folder.path(), ".gin/unfinished/improve.csv"), "partial");
}

#[test]
fn the_users_files_stay() {
    let folder = tempfile::tempdir().unwrap();
    finished_run(folder.path(), "first");
    fs::write(folder.path().join("patches/mine.patch"), "mine").unwrap();
    finished_run(folder.path(), "second");
    finished_run(folder.path(), "third");
    assert_eq!(read(folder.path(), ".gin/previous/patches/01.patch"), "second");
    assert!(open(folder.path()).unwrap().write("patches/mine.patch", "ours").is_err());
    assert_eq!(read(folder.path(), "patches/mine.patch"), "mine");

    fs::write(folder.path().join("all.patch"), "mine").unwrap();
    assert!(open(folder.path()).err().unwrap().to_string().contains("all.patch is in the way"));
}

#[test]
fn a_killed_runs_scratch_is_removed() {
    let folder = tempfile::tempdir().unwrap();
    fs::create_dir_all(folder.path().join(".gin/scratch/stale")).unwrap();
    let output = open(folder.path()).unwrap();
    assert!(output.scratch().exists() && !output.scratch().join("stale").exists());
}

#[test]
fn the_result_says_how_it_was_made() {
    let folder = tempfile::tempdir().unwrap();
    open(folder.path()).unwrap().write_result(&json!({ "patches": 2 })).unwrap();
    let result: Json = serde_json::from_str(&read(folder.path(), RESULT)).unwrap();
    assert_eq!((&result["format"], &result["seed"], &result["patches"]), (&json!(1), &json!(123), &json!(2)));
    assert_eq!(result["options"]["budget"], "5m");
}

fn files(folder: &Path) -> Vec<String> {
    let files = WalkDir::new(folder).sort_by_file_name().into_iter().flatten().filter(|it| it.file_type().is_file());
    let shown = |path: &Path| {
        format!(
            "{}: {}",
            path.strip_prefix(folder).unwrap().display(),
            read(path.parent().unwrap(), path.file_name().unwrap().to_str().unwrap())
        )
    };
    files.map(|it| shown(it.path()).replace('\\', "/")).collect()
}

#[test]
fn no_later_run_removes_a_patch_or_an_edit() {
    let folder = tempfile::tempdir().unwrap();
    let run = |text: &str, finishes: bool| {
        let output = open(folder.path()).unwrap();
        output.write("patches/01.patch", text).and(output.write("report.html", text)).unwrap();
        if finishes {
            output.finish().unwrap();
        }
    };
    run("stopped", false);
    run("first", true);
    run("stopped again", false);
    fs::write(folder.path().join(".gin/previous/report.html"), "annotated").unwrap();
    fs::write(folder.path().join(".gin/previous/notes"), "mine").unwrap();
    run("second", true);
    run("third", true);
    assert_eq!(
        files(&folder.path().join(".gin/earlier")),
        ["1/patches/01.patch: stopped", "2/notes: mine", "2/patches/01.patch: first", "2/report.html: annotated"]
    );
}

#[test]
fn results_listed_without_digests_are_set_aside_and_never_removed() {
    let folder = tempfile::tempdir().unwrap();
    fs::create_dir(folder.path().join(".gin")).unwrap();
    fs::write(folder.path().join(".gin/written"), r#"{ "files": ["improve.csv"], "finished": true }"#).unwrap();
    fs::write(folder.path().join("improve.csv"), "perhaps edited").unwrap();
    finished_run(folder.path(), "first");
    finished_run(folder.path(), "second");
    assert_eq!(files(&folder.path().join(".gin/earlier")), ["1/improve.csv: perhaps edited"]);
}

#[test]
fn an_edited_result_is_the_users() {
    let folder = tempfile::tempdir().unwrap();
    let edit = |name: &str| fs::write(folder.path().join(name), "edited").unwrap();
    let output = open(folder.path()).unwrap();
    for name in ["patches/01-a", "patches/02-b", "patches/03-c", "patches/04-d", "all.patch"] {
        output.write(name, "ours").unwrap();
    }
    ["patches/01-a", "patches/02-b", "patches/03-c"].into_iter().for_each(edit);
    output.write("patches/01-a", "newer").and(output.remove("patches/02-b")).unwrap();
    output.write("patches/03-c", "ours").unwrap();
    drop(output);

    let output = open(folder.path()).unwrap();
    assert_eq!(
        (output.first_number(), output.is_taken("patches/03-c"), output.is_taken("all.patch")),
        (4, true, false)
    );
    output.write("all.patch", "ours").unwrap();
    assert_eq!(files(&folder.path().join("patches")), ["01-a.edited: edited", "02-b.edited: edited", "03-c: edited"]);
    drop(output);
    edit("all.patch");
    assert!(open(folder.path()).err().unwrap().to_string().contains("all.patch is in the way"));
}

#[test]
fn tests_among_the_sources_stay_and_other_results_never_get_there() {
    let root = tempfile::tempdir().unwrap();
    let project = crate::testing::write_project(root.path(), &[], &[]);
    let open = |folder: &str| open_in(&project, Job::GenerateTests, &root.path().join(folder));
    for name in ["java/ATest.java", "java/BTest.java"] {
        let output = open("src/test").unwrap();
        output.write(name, "ours").and(output.write(RESULT, "")).and(output.finish()).unwrap();
    }
    assert_eq!(files(&root.path().join("src/test/java")), ["ATest.java: ours", "BTest.java: ours"]);
    for folder in ["src/main", "src/main/java/out", "src/test/java", "src/test/../test/java"] {
        assert!(open(folder).err().unwrap().to_string().contains("among the sources"), "{folder}");
    }
    assert!(!root.path().join("src/main").exists());
}

#[test]
fn a_removed_folder_or_table_cancels_the_run_and_is_named() {
    let removals: [fn(&Path) -> io::Result<()>; 2] =
        [|folder| fs::remove_dir_all(folder), |folder| fs::remove_file(folder.join("steps.csv"))];
    for remove in removals {
        let (folder, cancel) = (tempfile::tempdir().unwrap(), Cancel::default());
        let output = open(folder.path()).unwrap();
        output.create("steps.csv").unwrap();
        let ended = output.watch(&cancel, || {
            remove(folder.path()).unwrap();
            while cancel.check().is_ok() {
                thread::sleep(POLL / 10);
            }
            Ok(())
        });
        assert!(ended.unwrap_err().to_string().contains("was removed during the run"));
    }
}
