use std::fs;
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

fn read(diff: &[u8], files: &[&Arc<SourceFile>]) -> crate::Result<Vec<String>> {
    let find = |path: &str| Ok(files.iter().copied().find(|file| file.path() == path).cloned());
    Ok(Variant::from_unified_diff(diff, find)?.changes.iter().map(FileChange::text).collect())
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
                fs::create_dir_all(root.join(file.path()).parent().unwrap()).unwrap();
                fs::write(root.join(file.path()), file.encode(file.text())).unwrap();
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
    let texts: Vec<_> = variant.changes.iter().map(FileChange::text).collect();
    assert_eq!(read(&variant.unified_diff(), &files).unwrap(), texts);
}

const DIFF: &str = "--- a/src/A.java\n+++ b/src/A.java\n@@ -2,3 +2,3 @@ class A {\n     int one = 1;\n \n\
                    -    int two = 2;\n+    int two = 22;\n";

const MAIL: &str = "From 0123456789abcdef0123456789abcdef01234567 Mon Sep 17 00:00:00 2001\nSubject: Fix\n\n";

#[test]
fn several_commits_read_as_git_shows_them() {
    let folder = tempfile::tempdir().unwrap();
    let git = |arguments: &[&str]| {
        let identity = ["-c", "user.name=test", "-c", "user.email=test@example.org"];
        let output = Command::new("git").args(identity).args(arguments).current_dir(&folder).output().unwrap();
        assert!(output.status.success(), "{output:?}");
        output.stdout
    };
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
            assert_eq!(read(diff.as_bytes(), &[&original]).unwrap(), [&*last], "{diff}");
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
            assert_eq!(read(&diff, &[&file]).unwrap(), [text.replace('2', "22")], "{}", String::from_utf8_lossy(&diff));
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
        (format!("diff --git a/src/A.java b/B\nsimilarity index 90%\ncopy from src/A.java\n{DIFF}"), "copy from src"),
        (format!("{DIFF}Binary files a/x and b/x differ\n"), "Binary files"),
        (format!("Content-Transfer-Encoding: quoted-printable\n\n{DIFF}"), "git mailinfo"),
        (DIFF.replace("A.java", "B.java"), "Take `b/src/B.java` out"),
        (DIFF.replace("a/src/A.java", "/dev/null"), "sources that exist"),
        (format!("{DIFF}diff --git a/B b/C\nrename from B\nrename to C\n"), "rename from B"),
    ] {
        let error = read(diff.as_bytes(), &[&file]).unwrap_err().to_string();
        assert!(error.contains(cause), "{error}");
    }
}
