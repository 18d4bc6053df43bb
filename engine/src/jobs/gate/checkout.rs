//! The merge base, checked out in a scratch folder. The user's repository is only read.

use std::ffi::OsStr;
use std::fs;
use std::path::{Path, PathBuf};
use std::process::Command;

use crate::{Error, IoContext, Result};

/// Set while a git hook runs, and they would turn a command in the scratch copy on the user's repository.
const REDIRECTIONS: [&str; 6] =
    ["GIT_DIR", "GIT_WORK_TREE", "GIT_INDEX_FILE", "GIT_COMMON_DIR", "GIT_OBJECT_DIRECTORY", "GIT_PREFIX"];
const UNSHALLOW: &str = "Fetch the history: `git fetch --unshallow`, `fetch-depth: 0` for actions/checkout, or \
                         `GIT_DEPTH: 0` on GitLab.";
const SUBMODULE_MODE: &str = "160000 commit ";

pub struct Repository {
    top: PathBuf,
    /// From the top to the build's root: empty, or ending in a slash.
    pub prefix: String,
}

impl Repository {
    pub fn around(root: &Path) -> Result<Repository> {
        let outside = |why| {
            let root = root.display();
            Error::Input(format!("`base` needs a git repository around {root}; without one, use `baseline`. {why}"))
        };
        Ok(Repository {
            top: git(root, ["rev-parse", "--show-toplevel"]).map_err(outside)?.into(),
            prefix: git(root, ["rev-parse", "--show-prefix"]).map_err(outside)?,
        })
    }

    /// The last commit that `revision` and HEAD share.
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

    /// Gives the build's root in the copy, whose folders keep their names.
    pub fn check_out(&self, commit: &str, scratch: &Path) -> Result<PathBuf> {
        fs::create_dir_all(scratch).cannot("create", scratch)?;
        let copy = scratch.join(self.top.file_name().unwrap_or("repository".as_ref()));
        clone(&self.top, commit, &copy).map_err(|why| Error::Input(format!("cannot check out the base: {why}")))?;
        let root: PathBuf = copy.join(&self.prefix).components().collect();
        if !root.is_dir() {
            return Err(Error::Input(format!(
                "the base {commit:.10} has no folder {}. Commit the project, and name a base that has it.",
                self.prefix
            )));
        }
        Ok(root)
    }
}

/// A clone, since build plugins may ask git about it. It borrows the objects, and takes submodules from the user's.
fn clone(repository: &Path, commit: &str, copy: &Path) -> Result<(), String> {
    let flags = ["clone", "--quiet", "--shared", "--no-checkout", "--template=", "--"].map(OsStr::new);
    git(repository, flags.into_iter().chain([repository.as_os_str(), copy.as_os_str()]))?;
    git(copy, ["-c", "core.hooksPath=.git/no-hooks", "checkout", "--quiet", "--detach", commit])?;
    let entries = git(copy, ["ls-tree", "-r", "-z", "HEAD"])?;
    let submodules = entries.split('\0').filter_map(|entry| entry.strip_prefix(SUBMODULE_MODE)?.split_once('\t'));
    for (commit, path) in submodules.filter(|(_, path)| repository.join(path).join(".git").exists()) {
        clone(&repository.join(path), commit, &copy.join(path))?;
    }
    Ok(())
}

fn git(folder: &Path, arguments: impl IntoIterator<Item = impl AsRef<OsStr>>) -> Result<String, String> {
    let mut command = Command::new("git");
    for name in REDIRECTIONS {
        command.env_remove(name);
    }
    let output = command.current_dir(folder).args(arguments).output();
    let output = output.map_err(|cause| format!("`git` did not start ({cause})."))?;
    let text = |bytes: &[u8]| String::from_utf8_lossy(bytes).trim_end_matches(['\r', '\n']).to_owned();
    if output.status.success() { Ok(text(&output.stdout)) } else { Err(text(&output.stderr)) }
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
        let repository = Repository::around(&top.join("my build")).unwrap();
        assert_eq!(repository.merge_base("main").unwrap(), fork);
        let root = repository.check_out(&fork, &folder.path().join("scratch")).unwrap();
        assert!(root.ends_with("top/my build"));
        assert_eq!(fs::read_to_string(root.join("file")).unwrap(), "fork");
        assert_eq!(git(&top, ["status", "--porcelain", "--branch"]).unwrap(), "## topic");
        for unknown in ["mian", "--all"] {
            assert!(repository.merge_base(unknown).unwrap_err().to_string().contains("does not know"));
        }
    }

    #[test]
    fn a_shallow_clone_is_named_with_its_remedy() {
        let folder = tempfile::tempdir().unwrap();
        forked(&folder.path().join("top"));
        git(folder.path(), ["clone", "--no-local", "--depth=1", "--no-single-branch", "top", "shallow"]).unwrap();
        let repository = Repository::around(&folder.path().join("shallow")).unwrap();
        for (base, cause) in [("main", "share no commit"), ("HEAD~1", "does not know")] {
            let message = repository.merge_base(base).unwrap_err().to_string();
            assert!(message.contains(cause) && message.contains("fetch-depth: 0"), "{message}");
        }
    }
}
