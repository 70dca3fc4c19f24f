//! Real repositories. Refs and the index are read from their files; the rest asks `git`, about as few paths as can be.

use std::cell::RefCell;
use std::collections::{BTreeMap, BTreeSet, HashSet};
use std::io;
use std::path::Path;

use walkdir::WalkDir;

use super::folder::GitFolder;
use super::index::Index;
use super::run::Run;
use super::{Git, Log, RefChange, Standing, Status, Untracked};
use crate::host::disk;
use crate::paths;

/// Git tries each path that it is given on each file, so more than this many give way to their folders.
const MAX_PATHS: usize = 32;

/// How many entries a folder may have for it to be searched for submodules.
const SMALL_FOLDER: usize = 500;

const MAIN_BRANCHES: [&str; 7] = [
    "refs/remotes/origin/HEAD",
    "refs/remotes/origin/main",
    "refs/remotes/origin/master",
    "refs/heads/main",
    "refs/heads/master",
    "refs/heads/trunk",
    "refs/heads/develop",
];

/// Made anew for each event, since it remembers the statuses that it was asked for.
#[derive(Default)]
pub struct Repositories {
    statuses: RefCell<BTreeMap<Question, Vec<Status>>>,
}

#[derive(PartialEq, Eq, PartialOrd, Ord)]
struct Question {
    root: String,
    paths: Vec<String>,
    untracked: Untracked,
}

impl Git for Repositories {
    fn root(&self, folder: &str) -> Option<String> {
        let is_root = |folder: &&str| Path::new(folder).is_absolute() && Path::new(folder).join(".git").exists();
        paths::ancestors(folder).find(is_root).map(str::to_owned)
    }

    fn branch(&self, root: &str) -> Option<String> {
        match GitFolder::of(root).head()?.strip_prefix("ref: refs/heads/")? {
            // The reftable format keeps the real `HEAD` elsewhere.
            ".invalid" => {
                let name = Run::new(root, &["symbolic-ref", "--quiet", "HEAD"]).lines().ok()?.pop()?;
                name.strip_prefix("refs/heads/").map(str::to_owned)
            }
            branch => Some(branch.to_owned()),
        }
    }

    fn is_worktree(&self, root: &str) -> bool {
        GitFolder::of(root).is_linked()
    }

    fn main_root(&self, root: &str) -> String {
        let folder = GitFolder::of(root);
        if !folder.is_linked() {
            return root.to_owned();
        }
        // Any folder can claim to be a worktree, so the repository has to name this one in return.
        let common = disk::real_path(&folder.common());
        let is_listed = paths::is_within(&disk::real_path(&folder.own), &common)
            && folder
                .link_back()
                .is_some_and(|back| disk::real_path(&back) == disk::real_path(&paths::join(root, ".git")));
        match paths::parent(&common) {
            Some(main) if is_listed && paths::basename(&common) == ".git" => main.to_owned(),
            // The repository is a bare one.
            _ if is_listed => common,
            _ => root.to_owned(),
        }
    }

    fn worktrees(&self, root: &str) -> io::Result<Vec<String>> {
        let lines = Run::new(root, &["worktree", "list", "--porcelain"]).lines()?;
        let roots = lines.iter().filter_map(|line| line.strip_prefix("worktree "));
        Ok(roots.skip(1).map(disk::real_path).collect())
    }

    fn has_ref(&self, root: &str, name: &str) -> io::Result<bool> {
        match GitFolder::of(root).has_ref(name)? {
            Some(found) => Ok(found),
            None => resolves(root, name),
        }
    }

    fn is_tracked(&self, root: &str, path: &str) -> io::Result<bool> {
        let Some(path) = paths::relative(path, root) else { return Ok(false) };
        Ok(Index::of(root)?.within(path).next().is_some())
    }

    fn tracked(&self, root: &str, path: &str) -> io::Result<Vec<String>> {
        let Some(path) = paths::relative(path, root) else { return Ok(Vec::new()) };
        Ok(Index::of(root)?.within(path).collect())
    }

    fn submodules(&self, root: &str, paths: &[String]) -> io::Result<Vec<String>> {
        // Looking through a small folder is quicker than reading a large index.
        let tops = few_paths(paths).into_iter().map(|path| Path::new(root).join(path));
        let mut entries = tops.flat_map(WalkDir::new).flatten();
        let is_plain = !paths.contains(&String::new())
            && entries.by_ref().take(SMALL_FOLDER).all(|entry| entry.file_name() != ".git")
            && entries.next().is_none();
        Ok(if is_plain { Vec::new() } else { Index::of(root)?.submodules.clone() })
    }

    fn status(&self, root: &str, paths: &[String], untracked: Untracked) -> io::Result<Vec<Status>> {
        if paths.is_empty() {
            return Ok(Vec::new());
        }
        let paths = few_paths(paths).into_iter().map(str::to_owned).collect();
        let question = Question { root: root.to_owned(), paths, untracked };
        if let Some(known) = self.statuses.borrow().get(&question) {
            return Ok(known.clone());
        }
        let found = self.ask_status(root, &question.paths, untracked)?;
        self.statuses.borrow_mut().insert(question, found.clone());
        Ok(found)
    }

    fn orphans(&self, root: &str, change: &RefChange) -> io::Result<Vec<String>> {
        let kept = change.kept.iter().map(|revision| format!("^{revision}"));
        let dropped = change.dropped.iter().map(|name| format!("--exclude={name}"));
        // A stash is soon dropped, so it does not count as keeping the commits beneath it.
        let others = ["--exclude=refs/stash", "--glob=refs/*", "--"];
        let list = Run::new(root, &["rev-list", "--oneline", "--ignore-missing"]).with(&change.dropped).with(kept);
        list.with(["--not"]).with(dropped).with(others).lines()
    }

    fn stashes(&self, root: &str) -> io::Result<Vec<String>> {
        if !self.has_ref(root, "refs/stash")? {
            return Ok(Vec::new());
        }
        Run::new(root, &["log", "--walk-reflogs", "--no-show-signature", "--format=%gs", "refs/stash", "--"]).lines()
    }

    fn is_applied(&self, root: &str, stash: usize) -> io::Result<bool> {
        let stash = format!("refs/stash@{{{stash}}}");
        // The third parent holds untracked files, which a diff would overlook.
        if resolves(root, &format!("{stash}^3"))? {
            return Ok(false);
        }
        let diff = ["diff", "--name-only", "-z", "--no-renames", "--no-ext-diff", "--ignore-submodules=dirty"];
        let stashed = Run::new(root, &diff).with([&format!("{stash}^"), &stash]).with(["--"]).records()?;
        let asked = few_paths(&stashed).into_iter().filter(|path| !path.is_empty());
        let differing = Run::on_files(root, &diff)?.with([stash.as_str(), "--"]).with(asked).records()?;
        let differing: HashSet<String> = differing.into_iter().collect();
        Ok(!stashed.iter().any(|path| differing.contains(path)))
    }

    fn logged_files(&self, root: &str, log: &Log) -> io::Result<Vec<String>> {
        let command = ["log", "--format=", "--name-only", "-z", "--no-renames", "--ignore-missing"];
        let run = Run::new(root, &command).with(["--no-show-signature", "--no-textconv", "--no-ext-diff"]);
        run.with(&log.options).with(["--end-of-options"]).with(&log.revisions).with(["--"]).with(&log.paths).records()
    }

    fn branch_changes(&self, root: &str, base: Option<&str>) -> io::Result<Vec<String>> {
        let main = || MAIN_BRANCHES.into_iter().find(|name| self.has_ref(root, name).unwrap_or(false));
        let base = base.or_else(main).ok_or_else(|| io::Error::other("cannot tell the main branch; name a base"))?;
        let diff = ["diff", "--name-only", "-z", "--no-renames", "--no-ext-diff", "--end-of-options"];
        Run::new(root, &diff).with([&format!("{base}...HEAD"), "--"]).records()
    }
}

impl Repositories {
    fn ask_status(&self, root: &str, paths: &[String], untracked: Untracked) -> io::Result<Vec<Status>> {
        let listing: &[&str] = match untracked {
            Untracked::Skip => &["--untracked-files=no"],
            Untracked::List => &["--untracked-files=all"],
            Untracked::WithIgnored => &["--untracked-files=all", "--ignored=matching"],
        };
        // Git would look into submodules with their own filters on, so that is done below.
        let command = ["status", "--porcelain", "-z", "--no-renames", "--ignore-submodules=dirty"];
        let given = paths.iter().filter(|path| !path.is_empty());
        let running = Run::on_files(root, &command)?.with(listing).with(["--"]).with(given).start()?;
        // A large index takes a while to read, so that is done while git works.
        let submodules = self.submodules(root, paths)?;
        let records = running.records()?;
        let mut found: Vec<Status> = records.iter().filter_map(|record| read_status(record)).collect();

        let mut unreported: HashSet<&str> = submodules.iter().map(String::as_str).collect();
        for status in &mut found {
            if unreported.remove(status.path.as_str()) {
                status.standing = Standing::Submodule;
            }
        }
        let is_asked = |path: &str| paths.iter().any(|folder| folder.is_empty() || paths::is_within(path, folder));
        for path in submodules.iter().filter(|path| unreported.contains(path.as_str()) && is_asked(path)) {
            let inner = paths::join(root, path);
            let listed = if untracked == Untracked::Skip { untracked } else { Untracked::List };
            if Path::new(&inner).join(".git").exists() && !self.status(&inner, &[String::new()], listed)?.is_empty() {
                found.push(Status::new(path, Standing::Submodule));
            }
        }
        Ok(found)
    }
}

fn resolves(root: &str, revision: &str) -> io::Result<bool> {
    Ok(!Run::new(root, &["rev-parse", "--quiet", "--verify", revision]).lines()?.is_empty())
}

/// At most [`MAX_PATHS`] paths that cover all of these. If the root is among them, it is the only one.
fn few_paths(paths: &[String]) -> BTreeSet<&str> {
    let mut few: BTreeSet<&str> = paths.iter().map(String::as_str).collect();
    while few.len() > MAX_PATHS {
        let depth = |path: &str| path.matches('/').count();
        let deepest = few.iter().map(|path| depth(path)).max().unwrap_or_default();
        let raised =
            few.iter().map(|&path| if depth(path) == deepest { paths::parent(path).unwrap_or("") } else { path });
        few = raised.collect();
    }
    if few.contains("") { BTreeSet::from([""]) } else { few }
}

/// Reads `XY PATH`, where X is about the index and Y about the work tree.
fn read_status(record: &str) -> Option<Status> {
    let (code, path) = (record.get(..2)?, record.get(3..)?);
    let standing = match code {
        "??" => return Some(Status::new(path, Standing::Untracked)),
        "!!" => return Some(Status::new(path, Standing::Ignored)),
        "D " | " D" | "DD" => Standing::Deleted,
        _ if code == "AA" || code.contains('U') => Standing::Conflicted,
        _ => Standing::Changed,
    };
    Some(Status { path: path.to_owned(), standing, staged: !code.starts_with(' '), unstaged: !code.ends_with(' ') })
}
