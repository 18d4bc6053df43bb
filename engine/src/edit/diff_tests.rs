use std::fs;
use std::path::Path;
use std::process::Command;
use std::sync::Arc;

use super::*;

const CLASS: &str = "class A {\n    int one = 1;\n\n    int two = 2;\n    int three = 3;\n}\n";

fn file(path: &str, bytes: &[u8], charset: &str) -> Arc<SourceFile> {
    Arc::new(SourceFile::decode(path.into(), bytes, Some(charset)).unwrap())
}

fn replacing(file: &Arc<SourceFile>, old: &str, new: &str) -> FileChange {
    let start = file.text().find(old).unwrap();
    FileChange { file: file.clone(), splices: vec![Splice { range: start..start + old.len(), text: new.into() }] }
}

fn awkward_variant() -> Variant {
    let crlf = CLASS.replace('\n', "\r\n");
    let changes = vec![
        replacing(&file("src/A.java", CLASS.as_bytes(), "UTF-8"), "    int two = 2;\n", ""),
        replacing(&file("my src/Größe.java", crlf.as_bytes(), "UTF-8"), "2;", "2;\r\n    int four;"),
        replacing(&file("src/\"Q\" x.java", CLASS.as_bytes(), "UTF-8"), "3", "4"),
        replacing(&file("src/Bom.java", format!("\u{feff}{crlf}").as_bytes(), "UTF-8"), "class", "final class"),
        replacing(&file("src/BomContext.java", format!("\u{feff}{CLASS}").as_bytes(), "UTF-8"), "1", "0"),
        replacing(&file("src/Open.java", CLASS.trim_end().as_bytes(), "UTF-8"), "}", "} // end"),
        replacing(&file("src/OpenContext.java", crlf.trim_end().as_bytes(), "UTF-8"), "3", "4"),
        replacing(&file("src/Mac.java", CLASS.replace('\n', "\r").as_bytes(), "UTF-8"), "2;", "2;\n    int four;"),
        replacing(
            &file("src/Mixed.java", CLASS.replace(";\n", ";\r").replace("\r\n", "\r\r\n").as_bytes(), "UTF-8"),
            "3",
            "4",
        ),
        replacing(&file("src/Latin.java", b"// \xe9\nclass A {}\n", "ISO-8859-1"), "A", "\u{c4}"),
    ];
    Variant { changes }
}

fn read_in(root: &Path, prefix: &str, diff: &[u8]) -> crate::Result<Diff> {
    Diff::read(diff, &Tree { root, prefix, charset: &|_| None })
}

/// Gives the new text of each file.
fn read(diff: &[u8], files: &[&Arc<SourceFile>]) -> crate::Result<Vec<Vec<u8>>> {
    let folder = tempfile::tempdir().unwrap();
    files.iter().for_each(|file| write(folder.path(), file.path(), &file.encode(file.text())));
    let mut read = read_in(folder.path(), "", diff)?;
    assert!(!read.is_applied && read.files.len() == files.len(), "{read:?}");
    Ok(files.iter().map(|file| read.files.remove(file.path()).unwrap().unwrap()).collect())
}

fn write(root: &Path, path: &str, bytes: &[u8]) {
    fs::create_dir_all(root.join(path).parent().unwrap()).unwrap();
    fs::write(root.join(path), bytes).unwrap();
}

fn git(folder: &Path, arguments: &[&str]) -> Vec<u8> {
    let identity = ["-c", "user.name=test", "-c", "user.email=test@example.org"];
    let output = Command::new("git").args(identity).args(arguments).current_dir(folder).output().unwrap();
    assert!(output.status.success(), "{output:?}");
    output.stdout
}

#[test]
fn diffs_apply_with_the_real_tools_in_and_below_a_repository() {
    let variant = awkward_variant();
    for command in [&["git", "apply", "all.patch"][..], &["patch", "-p1", "-i", "all.patch"]] {
        for (is_repository, folder) in [(false, ""), (true, ""), (true, "services/build")] {
            let top = tempfile::tempdir().unwrap();
            assert!(
                !is_repository || Command::new("git").args(["init", "-q"]).arg(top.path()).status().unwrap().success()
            );
            let root = top.path().join(folder);
            for FileChange { file, .. } in &variant.changes {
                write(&root, file.path(), &file.encode(file.text()));
            }
            fs::write(root.join("all.patch"), [b"Why this is safe.\n\n", &variant.unified_diff()[..]].concat())
                .unwrap();

            let output = Command::new(command[0]).args(&command[1..]).current_dir(&root).output().unwrap();
            assert!(output.status.success(), "{command:?} in `{folder}`: {output:?}");
            for change in &variant.changes {
                let patched = fs::read(root.join(change.file.path())).unwrap();
                assert_eq!(patched, change.file.encode(&change.text()), "{command:?} on {:?}", change.file);
            }
        }
    }
}

#[test]
fn a_diff_touches_only_changed_lines() {
    let file = file("src/A.java", CLASS.as_bytes(), "UTF-8");
    let diff = |old: &str, new: &str| Variant { changes: vec![replacing(&file, old, new)] }.unified_diff();
    assert_eq!(
        String::from_utf8(diff(CLASS, &CLASS.replace('3', "4"))).unwrap(),
        "--- a/src/A.java\n+++ b/src/A.java\n@@ -2,5 +2,5 @@\n     int one = 1;\n \n     int two = 2;\n\
         -    int three = 3;\n+    int three = 4;\n }\n"
    );
    assert_eq!(diff("one", "one"), b"");
}

#[test]
fn our_diffs_read_back() {
    let variant = awkward_variant();
    let files: Vec<_> = variant.changes.iter().map(|change| &change.file).collect();
    let texts: Vec<_> = variant.changes.iter().filter_map(FileChange::bytes).collect();
    assert_eq!(read(&variant.unified_diff(), &files).unwrap(), texts);
}

const DIFF: &str = "--- a/src/A.java\n+++ b/src/A.java\n@@ -2,3 +2,3 @@ class A {\n     int one = 1;\n \n\
                    -    int two = 2;\n+    int two = 22;\n";

const MAIL: &str = "From 0123456789abcdef0123456789abcdef01234567 Mon Sep 17 00:00:00 2001\nSubject: Fix\n\n";

#[test]
fn several_commits_read_as_git_shows_them() {
    let folder = tempfile::tempdir().unwrap();
    let git = |arguments: &[&str]| git(folder.path(), arguments);
    git(&["init"]);
    let last = CLASS.replace("2;", "23;\n    int four;");
    for text in [CLASS, &CLASS.replace('2', "22"), &CLASS.replace('2', "23"), &last] {
        fs::write(folder.path().join("A.java"), text).unwrap();
        git(&["add", "."]);
        git(&[
            "commit",
            "-m",
            "Count\n\n- one\n+ two\n@@ -1 +1 @@\nrename from then\n--- a/B\n+++ b/B\n@@ -1 +1 @@\n-",
        ]);
    }
    let original = file("A.java", CLASS.as_bytes(), "UTF-8");
    for command in
        ["format-patch --stdout -3", "format-patch --stdout --attach -3", "log -p --stat -3", "show @~2 @~ @"]
    {
        let diff = String::from_utf8(git(&command.split(' ').collect::<Vec<_>>())).unwrap();
        for diff in [format!("\u{feff}{}", diff.replace('\n', "\r\n")), diff] {
            assert_eq!(read(diff.as_bytes(), &[&original]).unwrap(), [last.as_bytes()], "{diff}");
        }
    }
}

#[test]
fn diffs_read_as_people_pass_them_on() {
    let git_header = "diff --git a/src/A.java b/src/A.java\nindex 1234567..89abcde 100644\n";
    let utf16 = format!("\u{feff}{DIFF}").encode_utf16().flat_map(u16::to_le_bytes).collect();
    let variants = [
        format!("Subject: Fix\n\n---\n src/A.java | 2 +-\n\n{git_header}{DIFF}-- \n2.39\n"),
        format!("Subject: Fix\n\nrename from last week\ncopy from there\n--- was\n+++ is\n\n{git_header}{DIFF}"),
        format!("{MAIL}It undoes\n{}\n---\n{git_header}{DIFF}-- \n2.39\n", DIFF.replace("22", "5")),
        format!("{DIFF}\nNotes:\n@@ marks a hunk.\nBinary files are left out.\nGIT binary patch too\n"),
        format!("\x1b[1m{}", DIFF.replace("\n+ ", "\x1b[m\n\x1b[32m+ ")),
        format!("Here is the fix:\n\n```diff\n{DIFF}```\n\n- it doubles the digit\n"),
        format!("\u{feff}{}", DIFF.replace('\n', "\r\n")),
        DIFF.replace("-2,3 +2,3", "-40,3 +40,3"),
        DIFF.replace("\n \n", "\n\n").trim_end().to_owned(),
        DIFF.replace("a/src/A.java", "src/A.java.orig\t2024-01-01").replace("b/src/A.java", "./src/A.java\t2024-01-02"),
        DIFF.replace("/src", "/services/build/src"),
        DIFF.replace("b/src/A.java", r#""b/src/\101.java""#).replace("a/src", "a/gone"),
    ];
    for line_end in ["\n", "\r\n"] {
        let text = CLASS.replace('\n', line_end);
        let file = file("src/A.java", text.as_bytes(), "UTF-8");
        for diff in variants.iter().map(|it| it.as_bytes().to_vec()).chain([Vec::clone(&utf16)]) {
            assert_eq!(
                read(&diff, &[&file]).unwrap(),
                [text.replace('2', "22").into_bytes()],
                "{}",
                String::from_utf8_lossy(&diff)
            );
        }
    }
}

#[test]
fn diffs_that_cannot_be_trusted_are_refused_with_the_cause() {
    let file = file("src/A.java", CLASS.as_bytes(), "UTF-8");
    for (diff, cause) in [
        (String::new(), "not a unified diff"),
        (DIFF.replace("= 2;", "= 5;"), "does not match the file"),
        (DIFF.replace("+    int two = 22;\n", ""), "as many lines"),
        (format!("{DIFF}+    int more;\n"), "as many lines"),
        (DIFF.replace("-2,3 +2,3", "-2,999999999 +2,999999999"), "as many lines"),
        (DIFF.replace("-2,3 +2,3", "..."), "lacks its line numbers"),
        (DIFF.repeat(2), "does not match the file"),
        (format!("{DIFF}{}", &DIFF[DIFF.find("@@").unwrap()..]), "another hunk"),
        (format!("Content-Transfer-Encoding: quoted-printable\n\n{DIFF}"), "git mailinfo"),
        (DIFF.replace("A.java", "B.java"), "src/B.java, the file does not exist"),
        ("--- /dev/null\n+++ b/src/A.java\n@@ -0,0 +1 @@\n+x\n".into(), "exists already"),
        ("--- /dev/null\n+++ b/../x\n@@ -0,0 +1 @@\n+x\n".into(), "no path inside the project"),
        ("--- a/src/A.java\n+++ /dev/null\n@@ -1 +0,0 @@\n-class A {\n".into(), "more lines than the diff"),
        (format!("{DIFF}diff --git a/B b/C\nrename from B\nrename to C\n"), "the file does not exist"),
    ] {
        let error = read(diff.as_bytes(), &[&file]).unwrap_err().to_string();
        assert!(error.contains(cause), "{error}");
    }
}

#[test]
fn any_diff_of_git_reads_before_and_after_it_is_applied() {
    let folder = tempfile::tempdir().unwrap();
    let (top, root) = (folder.path(), &folder.path().join("build"));
    let git = |line: &str| git(top, &line.split(' ').collect::<Vec<_>>());
    let (long, edited) = (&CLASS.repeat(3), &(CLASS.repeat(3) + "// more\n"));
    let other = &long.replace("int", "double").replace("class A", "enum B");
    let changes: [(&str, Option<&str>, Option<&str>); 8] = [
        ("src/Kept.java", Some(long), Some(edited)),
        ("src/Copy.java", None, Some(long)),
        ("src/Old.java", Some(other), None),
        ("src/my new/Größe.java", None, Some(&other.replacen('2', "4", 1))),
        ("gone.txt", Some("gone"), None),
        ("module/src/data.csv", None, Some("a\r\nb\r\n")),
        ("empty one", None, Some("")),
        ("run.sh", Some("run\n"), Some("run\n")),
    ];
    let sides: [Files; 2] = [0, 1]
        .map(|side| changes.iter().map(|&(path, old, new)| (path.into(), [old, new][side].map(Vec::from))).collect());
    git("init");
    for (side, files) in sides.iter().enumerate() {
        let _ = fs::remove_dir_all(root);
        files.iter().for_each(|(path, bytes)| bytes.iter().for_each(|bytes| write(root, path, bytes)));
        write(root, "logo.png", &[0, side as u8]);
        write(top, "pom.xml", &[b'0' + side as u8]);
        git("add .");
        git(&format!("update-index --chmod={}x build/run.sh", ["-", "+"][side]));
        git("commit -m more");
    }
    let diffs = ["diff -C @~ @", "diff --no-renames --binary @~ @", "format-patch --stdout -1"].map(git);
    for (is_applied, expected) in [(true, &sides[0]), (false, &sides[1])] {
        for diff in &diffs {
            let read = read_in(root, "build/", diff).unwrap();
            assert_eq!((read.is_applied, &read.files), (is_applied, expected), "{}", String::from_utf8_lossy(diff));
            assert_eq!([&read.opaque[0], &read.outside[0]], ["logo.png", "pom.xml"]);
        }
        git("reset --hard HEAD@{1}");
    }
}
