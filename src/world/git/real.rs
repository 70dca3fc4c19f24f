//! Real repositories. Refs and the index are read from their files; the rest asks `git`, about as few paths as can be.

use std::cell::RefCell;
use std::collections::{BTreeMap, HashSet};
use std::io;
use std::path::Path;

use super::folder::GitFolder;
use super::index::Index;
use super::run::{Run, Running};
use super::status::{self, few_paths};
use super::{Conflict, Git, Log, Mark, RefChange, Status, Untracked, commits};
use crate::text::paths;
use crate::world::disk;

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
    begun: RefCell<BTreeMap<Question, Running>>,
}

#[derive(PartialEq, Eq, PartialOrd, Ord)]
struct Question {
    root: String,
    paths: Vec<String>,
    untracked: Untracked,
}

impl Git for Repositories {
    fn root(&self, folder: &str) -> Option<String> {
        let is_root = |folder: &&str| Path::new(folder).is_absolute() && paths::to_native(folder).join(".git").exists();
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

    fn folders(&self, root: &str) -> [String; 2] {
        let folder = GitFolder::of(root);
        [&folder.own, &folder.common()].map(|path| paths::normalize(path))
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

    fn submodules(&self, root: &str) -> io::Result<Vec<String>> {
        Ok(Index::of(root)?.submodules.clone())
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
        let begun = self.begun.borrow_mut().remove(&question);
        let running = begun.map_or_else(|| status::start(root, &question.paths, untracked), Ok)?;
        let found = status::answer(running, root, &question.paths, untracked)?;
        self.statuses.borrow_mut().insert(question, found.clone());
        Ok(found)
    }

    fn begin_whole_status(&self, root: &str) {
        let question = Question { root: root.into(), paths: vec![String::new()], untracked: Untracked::WithIgnored };
        if !self.statuses.borrow().contains_key(&question)
            && self.root(root).as_deref() == Some(root)
            && let Ok(running) = status::start(root, &question.paths, question.untracked)
        {
            self.begun.borrow_mut().insert(question, running);
        }
    }

    fn real_changes(&self, root: &str, paths: &[String], untracked: Untracked) -> io::Result<Vec<Status>> {
        status::without_unchanged(root, self.status(root, paths, untracked)?)
    }

    fn conflicts(&self, root: &str, files: &[String]) -> io::Result<Vec<Conflict>> {
        if files.is_empty() { Ok(Vec::new()) } else { status::conflicts(root, files) }
    }

    fn hidden_changes(&self, root: &str, paths: &[String], marks: &[Mark]) -> io::Result<Vec<String>> {
        status::hidden_changes(root, paths, marks)
    }

    fn in_the_way(&self, root: &str, revision: &str, paths: &[String]) -> io::Result<Option<Vec<String>>> {
        match status::in_the_way(root, revision, paths) {
            Err(_) if !resolves(root, revision)? => Ok(None),
            found => found.map(Some),
        }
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
        let differing = Run::on_files(root, &diff)?.with([&stash]).about(few_paths(&stashed)).records()?;
        let differing: HashSet<String> = differing.into_iter().collect();
        Ok(!stashed.iter().any(|path| differing.contains(path)))
    }

    fn logged_files(&self, root: &str, log: &Log) -> io::Result<Vec<String>> {
        let command = ["log", "--format=", "--name-only", "-z", "--no-renames", "--ignore-missing"];
        let run = Run::new(root, &command).with(["--no-show-signature", "--no-textconv", "--no-ext-diff"]);
        run.with(&log.options).with(["--end-of-options"]).with(&log.revisions).with(["--"]).with(&log.paths).records()
    }

    fn texts(&self, root: &str, names: &[String]) -> io::Result<Vec<Vec<u8>>> {
        Ok(super::commits::texts(root, names)?.into_iter().map(Option::unwrap_or_default).collect())
    }

    fn unpushed(&self, root: &str, revisions: &[String]) -> io::Result<Vec<super::Revised>> {
        let log = ["log", "--format=", "--raw", "-z", "--no-abbrev", "--no-renames", "--no-show-signature"];
        let run = Run::new(root, &log).with(["--ignore-missing"]).with(revisions).with(["--not", "--remotes", "--"]);
        // Each change is `:MODE MODE OLD NEW KIND` and then its path.
        let records = run.records()?;
        let ids = records.iter().step_by(2).flat_map(|change| change.split(' ').skip(2).take(2).map(str::to_owned));
        let mut texts = self.texts(root, &Vec::from_iter(ids))?.into_iter();
        let revised = |path| Some(super::Revised { path, old: texts.next()?, new: texts.next()? });
        Ok(records.into_iter().skip(1).step_by(2).filter_map(revised).collect())
    }

    fn branch_changes(&self, root: &str, base: Option<&str>) -> io::Result<Vec<String>> {
        let main = || MAIN_BRANCHES.into_iter().find(|name| self.has_ref(root, name).unwrap_or(false));
        let base = base.or_else(main).ok_or_else(|| io::Error::other("cannot tell the main branch; name a base"))?;
        let diff = ["diff", "--name-only", "-z", "--no-renames", "--no-ext-diff", "--end-of-options"];
        Run::new(root, &diff).with([&format!("{base}...HEAD"), "--"]).records()
    }
}

fn resolves(root: &str, revision: &str) -> io::Result<bool> {
    // Before git 2.30, `rev-parse` has no `--end-of-options`.
    Ok(!revision.starts_with('-') && commits::id_of(root, revision)?.is_some())
}
