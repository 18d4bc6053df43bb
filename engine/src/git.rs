//! Asks git about the user's repository, and checks other revisions out in a scratch folder. The repository gains at
//! most the objects that it lacked.

use std::collections::HashSet;
use std::fs::{self, File};
use std::io::Read;
use std::path::{Path, PathBuf};
use std::process::Command;

use itertools::Itertools;

use crate::edit::Files;
use crate::jvm::output_of;
use crate::{Cancel, Error, IoContext, Result};

/// git sets these variables while a hook runs. They would point a command in the copy at the user's repository.
const REDIRECTIONS: [&str; 6] =
    ["GIT_DIR", "GIT_WORK_TREE", "GIT_INDEX_FILE", "GIT_COMMON_DIR", "GIT_OBJECT_DIRECTORY", "GIT_PREFIX"];
const UNSHALLOW: &str = "Fetch the history: `git fetch --unshallow`, `fetch-depth: 0` for actions/checkout, or \
                         `GIT_DEPTH: 0` on GitLab.";
const SUBMODULE_MODE: &str = "160000 commit ";
const LFS_POINTER: &[u8] = b"version https://git-lfs.github.com/spec/";
/// These settings keep git from writing beside the user's index and from entering submodules. A file that LFS cannot
/// fetch stays a pointer, and is reported later.
const SETTINGS: [&str; 5] = [
    "core.splitIndex=false",
    "core.fsmonitor=false",
    "index.sparse=false",
    "submodule.recurse=false",
    "lfs.skipdownloaderrors=true",
];

/// The git repository that holds a build.
pub struct Repository {
    top: PathBuf,
    /// The path from the top to the build's root, which is empty or ends in a slash.
    prefix: String,
}

/// Gives the path from the top of the repository to `root`, which is empty or ends in a slash. CI services need it
/// before every path. It is empty outside a repository.
pub fn prefix(root: &Path) -> String {
    git(root, ["rev-parse", "--show-prefix"]).unwrap_or_default()
}

impl Repository {
    /// Finds the repository that holds the build at `root`. `alternative` names the option that needs none.
    pub fn around(root: &Path, alternative: &str) -> Result<Repository> {
        let top = git(root, ["rev-parse", "--show-toplevel"]).map_err(|why| {
            let root = root.display();
            Error::Input(if why.contains("safe.directory") {
                format!("`base` cannot use the repository around {root}. {why}")
            } else {
                format!("`base` needs a git repository around {root}; without one, use `{alternative}`. {why}")
            })
        })?;
        Ok(Repository { top: top.into(), prefix: prefix(root) })
    }

    /// Finds the last commit that `revision` and HEAD share.
    pub fn merge_base(&self, revision: &str) -> Result<String> {
        let is_shallow = git(&self.top, ["rev-parse", "--is-shallow-repository"]).is_ok_and(|answer| answer == "true");
        let refuse = |cause: String, remedy: &str| {
            Error::Input(if is_shallow {
                format!("{cause}, and this is a shallow clone. {UNSHALLOW}")
            } else {
                format!("{cause}. {remedy}")
            })
        };
        let find = |name: &str| git(&self.top, ["rev-parse", "--verify", "--end-of-options", name]).ok();
        // A CI checkout has the target branch only as the remote's.
        let named = find(revision).or_else(|| find(&format!("origin/{revision}")));
        let commit = named.and_then(|object| find(&format!("{object}^{{commit}}"))).ok_or_else(|| {
            refuse(format!("git does not know the base `{revision}`"), "Check the name, or fetch that branch.")
        })?;
        git(&self.top, ["merge-base", &commit, "HEAD"]).map_err(|_| {
            refuse(format!("HEAD and the base `{revision}` share no commit"), "Name the branch that HEAD came from.")
        })
    }

    /// Lists the files below the build's root that were edited, added or deleted since `commit`, by their paths from
    /// that root. Uncommitted and untracked files count, and ignored ones do not.
    pub fn changed_files(&self, commit: &str) -> Result<Vec<String>> {
        let root = self.top.join(&self.prefix);
        let refuse = |why| Error::Input(format!("git cannot list the changes since {commit:.10}. {why}"));
        // Unlike `git diff`, this never writes the user's index. Counting lines leaves out files that were only touched.
        let tracked = git(&root, ["diff-index", "--numstat", "--no-renames", "-z", "--relative", commit, "--"])
            .map_err(refuse)?;
        let untracked = git(&root, ["ls-files", "--others", "--exclude-standard", "-z"]).map_err(refuse)?;
        let tracked = tracked.split('\0').filter_map(|entry| entry.splitn(3, '\t').nth(2));
        Ok(tracked.chain(untracked.split_terminator('\0')).sorted().dedup().map(String::from).collect())
    }

    /// Lists the changed files that lie beside the build's root or beside a folder above it, as a parent build's do.
    /// Their paths start at that root.
    pub fn changed_files_above(&self, commit: &str) -> Result<Vec<String>> {
        if self.prefix.is_empty() {
            return Ok(Vec::new());
        }
        let from_root = |path: String| {
            let (folder, name) = path.split_at(path.rfind('/').map_or(0, |slash| slash + 1));
            let depth = self.prefix.strip_prefix(folder)?.matches('/').count();
            (depth > 0).then(|| "../".repeat(depth) + name)
        };
        let whole = Repository { top: self.top.clone(), prefix: String::new() };
        Ok(whole.changed_files(commit)?.into_iter().filter_map(from_root).collect())
    }

    /// Reads files as a checkout of `commit` would write them. Their paths start at the build's root.
    pub fn files_at(&self, commit: &str, paths: Vec<String>, cancel: &Cancel) -> Result<Files> {
        let root = self.top.join(&self.prefix);
        let refuse = |why| Error::Input(format!("git cannot read the base {commit:.10}. {why}"));
        let tree = git(&root, ["ls-tree", "-r", "-z", commit]).map_err(refuse)?;
        let entries = tree.split_terminator('\0').filter(|entry| !entry.starts_with(SUBMODULE_MODE));
        let present: HashSet<&str> = entries.filter_map(|entry| Some(entry.split_once('\t')?.1)).collect();
        let read = |path: &str| {
            let mut command = command(&self.top);
            command.args(["cat-file", "--filters", &format!("{commit}:{}{path}", self.prefix)]);
            let bytes = output(command, cancel);
            cancel.check().and(bytes.map_err(refuse))
        };
        let file = |path: String| Ok((path.clone(), present.contains(&*path).then(|| read(&path)).transpose()?));
        paths.into_iter().map(file).collect()
    }

    /// Checks `commit` out below `scratch`, and returns the build's root there. Folders keep their names, since a build
    /// may name a project after its folder.
    pub fn check_out(&self, commit: &str, scratch: &Path, cancel: &Cancel) -> Result<PathBuf> {
        fs::create_dir_all(scratch).cannot("create", scratch)?;
        let copy = scratch.join(self.top.file_name().unwrap_or("repository".as_ref()));
        let root: PathBuf = copy.join(&self.prefix).components().collect();
        let cloned = clone(&self.top, commit, &copy, &root, cancel);
        cancel.check()?;
        cloned.map_err(|why| Error::Input(format!("cannot check out the base: {why}")))?;
        if !root.is_dir() {
            return Err(Error::Input(format!(
                "the base {commit:.10} has no folder {}. Commit the project, and name a base that has it.",
                self.prefix
            )));
        }
        Ok(root)
    }
}

/// Copies a commit with its submodules. The user's repository writes the files, through the copy's index, because only
/// it has the settings and credentials that a partial clone, a sparse checkout and filters such as LFS need.
fn clone(repository: &Path, commit: &str, copy: &Path, build_root: &Path, cancel: &Cancel) -> Result<(), String> {
    let place = repository.display();
    git(repository, ["rev-parse", "--git-dir"])?;
    if git(repository, ["cat-file", "-e", commit]).is_err() {
        return Err(format!("{place} lacks the commit {commit:.10}. Run `git fetch origin {commit}` there."));
    }
    borrow_history(repository, commit, copy)?;
    let on_copy = |arguments: &[&str]| {
        let mut command = command(repository);
        command.env("GIT_INDEX_FILE", copy.join(".git/index")).arg("--work-tree").arg(copy);
        command.arg("-c").arg(format!("core.hooksPath={}", copy.join(".git/no-hooks").display()));
        command.args(SETTINGS.iter().flat_map(|setting| ["-c", setting])).args(arguments);
        answer(command, cancel)
    };
    let remedy = format!("Check that `git worktree add --detach FOLDER {commit:.10}` works in {place}.");
    on_copy(&["read-tree", "--reset", "-u", commit]).map_err(|why| format!("{why}\n{remedy}"))?;
    // git may succeed without a file whose content it could not get.
    if let Some(missing) = on_copy(&["ls-files", "--deleted"])?.lines().next() {
        return Err(format!("git could not get {missing}. {remedy}"));
    }
    for entry in git(repository, ["ls-tree", "-r", "-z", commit])?.split_terminator('\0') {
        let Some((object, path)) = entry.split_once('\t') else { continue };
        let (ours, theirs) = (repository.join(path), copy.join(path));
        if let Some(commit) = object.strip_prefix(SUBMODULE_MODE).filter(|_| ours.join(".git").exists()) {
            clone(&ours, commit, &theirs, build_root, cancel)?;
        } else if theirs.starts_with(build_root) && is_pointer(&theirs) && ours.is_file() && !is_pointer(&ours) {
            return Err(format!("Git LFS could not get {path}. Run `git lfs fetch origin {commit}` in {place}."));
        }
    }
    Ok(())
}

/// Makes `copy` a repository at `commit` with the user's objects and names, since build plugins may ask git about it.
fn borrow_history(repository: &Path, commit: &str, copy: &Path) -> Result<(), String> {
    let format = format!("--object-format={}", git(repository, ["rev-parse", "--show-object-format"])?);
    let mut init = command(repository);
    init.env("GIT_DEFAULT_REF_FORMAT", "files").args(["init", "--quiet", "--template=", &format, "--"]).arg(copy);
    answer(init, &Cancel::default())?;
    let users = |name| git(repository, ["rev-parse", "--git-path", name]).map(|path| repository.join(path));
    let (objects, shallow, own) = (users("objects")?, users("shallow")?, copy.join(".git"));
    let names = git(repository, ["for-each-ref", "--format=%(objectname) %(refname)"])?;
    let prepare = || {
        fs::write(own.join("objects/info/alternates"), objects.as_os_str().as_encoded_bytes())?;
        if shallow.exists() {
            fs::copy(&shallow, own.join("shallow"))?;
        }
        fs::write(own.join("packed-refs"), names.lines().map(|line| format!("{line}\n")).join(""))?;
        fs::write(own.join("HEAD"), format!("{commit}\n"))
    };
    prepare().map_err(|cause| format!("cannot write in {} ({cause}).", own.display()))
}

fn is_pointer(file: &Path) -> bool {
    let mut start = [0; LFS_POINTER.len()];
    file.is_file() && File::open(file).and_then(|mut file| file.read_exact(&mut start)).is_ok() && start == LFS_POINTER
}

fn git<'a>(folder: &Path, arguments: impl IntoIterator<Item = &'a str>) -> Result<String, String> {
    let mut command = command(folder);
    command.args(arguments);
    answer(command, &Cancel::default())
}

fn command(folder: &Path) -> Command {
    let mut command = Command::new("git");
    for name in REDIRECTIONS {
        command.env_remove(name);
    }
    command.current_dir(folder).env("GIT_TERMINAL_PROMPT", "0");
    command
}

fn answer(command: Command, cancel: &Cancel) -> Result<String, String> {
    output(command, cancel).map(|bytes| text(&bytes))
}

fn text(bytes: &[u8]) -> String {
    String::from_utf8_lossy(bytes).trim_end_matches(['\r', '\n']).to_owned()
}

/// Runs git, and returns what it printed, or its complaint if it failed.
fn output(command: Command, cancel: &Cancel) -> Result<Vec<u8>, String> {
    let output = output_of(command, cancel).map_err(|cause| format!("`git` did not start ({cause})."))?;
    match text(&output.stderr) {
        _ if output.status.success() => Ok(output.stdout),
        why if why.contains("safe.directory") => Err(format!(
            "It belongs to another user, as is common in a container, and git does not trust it. Run the build as its \
             owner, or mark it as safe as git says:\n{why}"
        )),
        why => Err(why),
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    fn commit(repository: &Path, text: &str) -> String {
        fs::create_dir_all(repository.join("my build")).unwrap();
        fs::write(repository.join("my build/file"), text).unwrap();
        git(repository, ["add", "."]).unwrap();
        git(repository, ["-c", "user.name=test", "-c", "user.email=test@example.org", "commit", "-m", text]).unwrap();
        git(repository, ["rev-parse", "HEAD"]).unwrap()
    }

    /// `main` and `topic` have each moved on from the commit that is returned.
    fn forked(repository: &Path) -> String {
        fs::create_dir(repository).unwrap();
        git(repository, ["init", "--initial-branch=main"]).unwrap();
        let fork = commit(repository, "fork");
        commit(repository, "main");
        git(repository, ["checkout", "-b", "topic", &fork]).unwrap();
        commit(repository, "topic");
        fork
    }

    #[test]
    fn the_merge_base_of_a_build_in_a_subfolder_is_copied() {
        let folder = tempfile::tempdir().unwrap();
        let top = folder.path().join("top");
        let fork = forked(&top);
        let repository = Repository::around(&top.join("my build"), "baseline").unwrap();
        assert_eq!(repository.merge_base("main").unwrap(), fork);
        let root = repository.check_out(&fork, &folder.path().join("scratch"), &Cancel::default()).unwrap();
        assert!(root.ends_with("top/my build"));
        assert_eq!(fs::read_to_string(root.join("file")).unwrap(), "fork");
        assert_eq!(git(&top, ["status", "--porcelain", "--branch"]).unwrap(), "## topic");
        for unknown in ["mian", "--all"] {
            assert!(repository.merge_base(unknown).unwrap_err().to_string().contains("does not know"));
        }
    }

    #[test]
    fn changed_files_include_uncommitted_ones_and_only_those_of_the_build() {
        let folder = tempfile::tempdir().unwrap();
        let top = folder.path().join("top");
        let fork = forked(&top);
        let repository = Repository::around(&top.join("my build"), "baseline").unwrap();
        assert_eq!(repository.changed_files(&fork).unwrap(), ["file"]);
        for (path, text) in [("my build/file", "fork"), ("my build/new one", ""), ("outside", "")] {
            fs::write(top.join(path), text).unwrap();
        }
        assert_eq!(repository.changed_files(&fork).unwrap(), ["new one"]);
    }

    /// Runs lines of arguments in a folder.
    fn run(folder: &Path, lines: &[&str]) {
        let settings = "-c user.name=test -c user.email=test@example.org -c protocol.file.allow=always";
        lines.iter().for_each(|line| drop(git(folder, format!("{settings} {line}").split(' ')).unwrap()));
    }

    /// The build's folder at the merge base with `main`, of which the user's checkout must show nothing.
    fn base_of(checkout: &Path) -> Result<PathBuf> {
        let status = || git(checkout, ["status", "--porcelain", "--branch"]);
        let (repository, before) = (Repository::around(&checkout.join("my build"), "baseline")?, status());
        let scratch = tempfile::tempdir_in(checkout.parent().unwrap()).unwrap().keep();
        let root = repository.check_out(&repository.merge_base("main")?, &scratch, &Cancel::default());
        assert_eq!(status(), before);
        root
    }

    #[test]
    fn every_kind_of_checkout_gives_the_bases_files() {
        let folder = tempfile::tempdir().unwrap();
        let (folder, top) = (folder.path(), folder.path().join("top"));
        let fork = forked(&top);
        run(
            &top,
            &["config uploadpack.allowFilter true", &format!("tag v1 {fork}"), "worktree add --detach ../linked"],
        );
        let kinds = [
            ("blobless", "--filter=blob:none"),
            ("treeless", "--filter=tree:0"),
            ("shallow", "--filter=blob:none --depth=2 --no-single-branch"),
            ("sparse", "--filter=blob:none --sparse"),
            ("stranded", "--filter=blob:none"),
        ];
        for (name, flags) in kinds {
            run(folder, &[&format!("clone --no-local {flags} top {name}")]);
        }
        git(&folder.join("sparse"), ["sparse-checkout", "set", "--sparse-index", "my build"]).unwrap();
        for name in ["linked", "blobless", "treeless", "shallow", "sparse"] {
            let root = base_of(&folder.join(name)).unwrap();
            assert_eq!(fs::read_to_string(root.join("file")).unwrap(), "fork", "{name}");
            assert_eq!(git(&root, ["describe", "--tags", "--dirty"]).unwrap(), "v1", "{name}");
        }
        run(&folder.join("stranded"), &["remote set-url origin ../gone"]);
        assert!(base_of(&folder.join("stranded")).unwrap_err().to_string().contains("git worktree add"));
    }

    #[test]
    fn the_users_filters_and_submodules_apply() {
        let folder = tempfile::tempdir().unwrap();
        let (top, library) = (folder.path().join("top"), folder.path().join("library"));
        forked(&library);
        forked(&top);
        // As Git LFS does, the filter keeps the content beside the objects, and commits a pointer.
        let pointer = str::from_utf8(LFS_POINTER).unwrap();
        let clean = format!("cat > $(git rev-parse --git-dir)/large; echo {pointer}");
        for (name, filter) in [("clean", &*clean), ("smudge", "cat $(git rev-parse --git-dir)/large || cat")] {
            git(&top, ["config", &format!("filter.large.{name}"), filter]).unwrap();
        }
        fs::write(top.join(".gitattributes"), "*.bin filter=large").unwrap();
        fs::write(top.join("my build/data.bin"), "content").unwrap();
        run(&top, &["submodule add ../library part", "add .", "commit -m more", "branch -f main"]);
        run(&top.join("part"), &["checkout main"]);
        let root = base_of(&top).unwrap();
        let read = |path| fs::read_to_string(root.join(path)).unwrap();
        assert_eq!([read("data.bin"), read("../part/my build/file")], ["content", "topic"]);

        git(&top, ["config", "filter.large.smudge", "cat"]).unwrap();
        assert!(base_of(&top).unwrap_err().to_string().contains("git lfs fetch origin"));
    }

    #[test]
    fn a_shallow_clone_is_named_with_its_remedy() {
        let folder = tempfile::tempdir().unwrap();
        forked(&folder.path().join("top"));
        git(folder.path(), ["clone", "--no-local", "--depth=1", "--no-single-branch", "top", "shallow"]).unwrap();
        let repository = Repository::around(&folder.path().join("shallow"), "baseline").unwrap();
        for (base, cause) in [("main", "share no commit"), ("HEAD~1", "does not know")] {
            let message = repository.merge_base(base).unwrap_err().to_string();
            assert!(message.contains(cause) && message.contains("fetch-depth: 0"), "{message}");
        }
    }
}
