//! Real repositories. The root and the branch are read from files; the rest asks `git`, with everything
//! switched off through which a repository's configuration could name a program.

use std::io;
use std::path::Path;
use std::process::{Command, Stdio};

use super::disk;
use crate::paths;

/// All but `root` take the root of a work tree.
pub trait Git {
    fn root(&self, folder: &str) -> Option<String>;
    /// `None` when `HEAD` is detached.
    fn branch(&self, root: &str) -> Option<String>;
    fn is_worktree(&self, root: &str) -> bool;
    fn changes(&self, root: &str) -> io::Result<Vec<Change>>;
    fn is_tracked(&self, root: &str, path: &str) -> io::Result<bool>;
}

#[derive(Debug, Clone)]
pub struct Change {
    /// From the root of the work tree.
    pub path: String,
    pub staged: bool,
}

pub struct Repositories;

fn first_line(path: &str) -> Option<String> {
    disk::read_text(Path::new(path), 1 << 20).ok()?.lines().next().map(|line| line.trim().to_owned())
}

/// `.git` is the folder itself, or in a worktree or a submodule a file that names it.
fn git_folder(root: &str) -> String {
    let dot_git = paths::join(root, ".git");
    first_line(&dot_git)
        .and_then(|line| Some(paths::join(root, line.strip_prefix("gitdir:")?.trim())))
        .unwrap_or(dot_git)
}

fn git(root: &str, settings: &[(String, &str)], args: &[&str]) -> io::Result<std::process::Output> {
    let mut command = Command::new("git");
    command.args([
        "--no-optional-locks",
        "--literal-pathspecs",
        "-c",
        "core.fsmonitor=",
        "-c",
        "core.hooksPath=/dev/null",
    ]);
    command.arg("-C").arg(root).args(args).stdin(Stdio::null());
    for inherited in ["GIT_DIR", "GIT_WORK_TREE", "GIT_INDEX_FILE", "GIT_CONFIG_PARAMETERS"] {
        command.env_remove(inherited);
    }
    // A partial clone would otherwise fetch, through a transport that the repository chooses.
    command.env("GIT_NO_LAZY_FETCH", "1").env("GIT_ALLOW_PROTOCOL", "none");
    command.env("GIT_CONFIG_COUNT", settings.len().to_string());
    for (n, (key, value)) in settings.iter().enumerate() {
        command.env(format!("GIT_CONFIG_KEY_{n}"), key).env(format!("GIT_CONFIG_VALUE_{n}"), value);
    }
    command.output().map_err(|error| io::Error::other(format!("cannot run git: {error}")))
}

fn records(output: std::process::Output) -> io::Result<Vec<String>> {
    if !output.status.success() && !output.stderr.is_empty() {
        return Err(io::Error::other(format!("git failed: {}", String::from_utf8_lossy(&output.stderr).trim())));
    }
    Ok(String::from_utf8_lossy(&output.stdout).split_terminator('\0').map(str::to_owned).collect())
}

impl Git for Repositories {
    fn root(&self, folder: &str) -> Option<String> {
        let is_root = |folder: &&str| Path::new(folder).is_absolute() && Path::new(folder).join(".git").exists();
        paths::ancestors(folder).find(is_root).map(str::to_owned)
    }

    fn branch(&self, root: &str) -> Option<String> {
        let head = first_line(&paths::join(&git_folder(root), "HEAD"))?;
        match head.strip_prefix("ref: refs/heads/")? {
            // The reftable format keeps the real `HEAD` elsewhere.
            ".invalid" => {
                let name = git(root, &[], &["symbolic-ref", "--quiet", "HEAD"]).and_then(records).ok()?.pop()?;
                name.trim().strip_prefix("refs/heads/").map(str::to_owned)
            }
            branch => Some(branch.to_owned()),
        }
    }

    fn is_worktree(&self, root: &str) -> bool {
        Path::new(&git_folder(root)).join("commondir").exists()
    }

    fn changes(&self, root: &str) -> io::Result<Vec<Change>> {
        let filters = git(root, &[], &["config", "-z", "--name-only", "--get-regexp", r"^filter\."])?;
        if std::str::from_utf8(&filters.stdout).is_err() {
            return Err(io::Error::other(
                "the repository names a filter that is not UTF-8, which cannot be switched off",
            ));
        }
        let off = |key: String| if key.ends_with(".required") { (key, "false") } else { (key, "") };
        let settings: Vec<_> = records(filters)?.into_iter().map(off).collect();
        let status =
            ["status", "--porcelain", "-z", "--no-renames", "--untracked-files=all", "--ignore-submodules=dirty"];
        let change = |record: &String| {
            Some(Change { path: record.get(3..)?.to_owned(), staged: !record.starts_with([' ', '?']) })
        };
        Ok(records(git(root, &settings, &status)?)?.iter().filter_map(change).collect())
    }

    fn is_tracked(&self, root: &str, path: &str) -> io::Result<bool> {
        Ok(!records(git(root, &[], &["ls-files", "-z", "--", path])?)?.is_empty())
    }
}
