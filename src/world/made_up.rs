//! A made-up world, so that a rule's examples need no repository and give the same result on every machine.

use std::collections::{BTreeMap, BTreeSet};
use std::io;
use std::rc::Rc;

use super::state::InMemory;
use super::{Entry, Files, Git, Host, Past, PastCall, RefChange, Revised, Sort, Standing, Status, Untracked};
use crate::text::paths;

pub const HOME: &str = "/home/user";
pub const PROJECT: &str = "/home/user/project";

/// The project is a repository. Its files are tracked, unless their status says otherwise.
#[derive(Debug, Default)]
pub struct World {
    /// By absolute path. A path that ends in `/` is an empty folder.
    pub files: BTreeMap<String, String>,
    /// What `HEAD` has for changed files, by their paths from the project.
    pub committed: BTreeMap<String, String>,
    pub variables: BTreeMap<String, String>,
    pub branch: Option<String>,
    pub statuses: Vec<Status>,
    /// The full name of each ref, and whether it leads to a commit that no other ref has.
    pub refs: BTreeMap<String, bool>,
    pub stashes: Vec<String>,
    pub branch_changes: Vec<String>,
    pub calls: Vec<PastCall>,
    pub last_prompt: Option<String>,
    pub transcript: Rc<String>,
}

impl World {
    pub fn into_host(self) -> Host {
        let world = Rc::new(self);
        Host {
            files: world.clone(),
            git: world.clone(),
            past: world,
            store: Rc::new(InMemory::default()),
            kept: Rc::default(),
            restrictions: |_| Vec::new(),
        }
    }

    /// The same world with work to lose: every tracked file is modified, and there is an untracked file and a stash.
    pub fn dirtied(mut self) -> World {
        self.files.entry(paths::join(PROJECT, "README.md")).or_default();
        let tracked = self.tracked(PROJECT, PROJECT).unwrap_or_default();
        self.statuses.extend(tracked.iter().map(|path| Status::new(path, Standing::Changed)));
        self.files.entry(paths::join(PROJECT, "unsaved-notes.md")).or_default();
        self.statuses.push(Status::new("unsaved-notes.md", Standing::Untracked));
        self.stashes.push("unfinished work".to_owned());
        self
    }

    fn beneath<'a>(&'a self, folder: &'a str) -> impl Iterator<Item = &'a str> {
        self.files.keys().map(String::as_str).chain([PROJECT]).filter_map(move |path| paths::relative(path, folder))
    }
}

impl Files for World {
    fn home(&self) -> Option<&str> {
        Some(HOME)
    }

    fn variable(&self, name: &str) -> Option<String> {
        self.variables.get(name).cloned()
    }

    fn variables(&self) -> Vec<(String, String)> {
        self.variables.clone().into_iter().collect()
    }

    fn real_path(&self, path: &str) -> String {
        paths::normalize(path)
    }

    fn entry(&self, path: &str) -> Option<Entry> {
        if self.files.contains_key(path) { Some(Entry::File) } else { self.beneath(path).next().map(|_| Entry::Folder) }
    }

    fn read(&self, path: &str) -> io::Result<Vec<u8>> {
        self.files.get(path).map(|text| text.clone().into_bytes()).ok_or(io::ErrorKind::NotFound.into())
    }

    fn list(&self, path: &str) -> io::Result<Vec<String>> {
        if self.entry(path) != Some(Entry::Folder) {
            return Err(io::ErrorKind::NotFound.into());
        }
        let names: BTreeSet<&str> = self.beneath(path).filter_map(|rest| rest.split('/').next()).collect();
        Ok(names.into_iter().filter(|name| !name.is_empty()).map(str::to_owned).collect())
    }
}

impl Past for World {
    fn count(&self) -> io::Result<usize> {
        Ok(self.calls.len())
    }

    fn sort(&self, step: usize) -> Sort {
        self.calls.get(step).map_or(Sort::Other, |call| Sort::of(&call.tool))
    }

    fn call(&self, step: usize) -> io::Result<PastCall> {
        self.calls.get(step).cloned().ok_or(io::ErrorKind::NotFound.into())
    }

    fn last_prompt(&self) -> io::Result<Option<String>> {
        Ok(self.last_prompt.clone())
    }

    fn transcript(&self) -> io::Result<Rc<String>> {
        Ok(self.transcript.clone())
    }
}

impl Git for World {
    fn root(&self, folder: &str) -> Option<String> {
        paths::is_within(folder, PROJECT).then(|| PROJECT.to_owned())
    }

    fn branch(&self, _: &str) -> Option<String> {
        self.branch.clone()
    }

    fn is_worktree(&self, _: &str) -> bool {
        false
    }

    fn main_root(&self, root: &str) -> String {
        root.to_owned()
    }

    fn worktrees(&self, _: &str) -> io::Result<Vec<String>> {
        Ok(Vec::new())
    }

    fn has_ref(&self, _: &str, name: &str) -> io::Result<bool> {
        Ok(self.refs.contains_key(name))
    }

    fn is_tracked(&self, root: &str, path: &str) -> io::Result<bool> {
        Ok(!self.tracked(root, path)?.is_empty())
    }

    fn tracked(&self, root: &str, path: &str) -> io::Result<Vec<String>> {
        let is_tracked = |name: &&str| {
            let is_outside = |status: &Status| matches!(status.standing, Standing::Untracked | Standing::Ignored);
            !self.statuses.iter().any(|status| is_outside(status) && paths::is_within(name, &status.path))
        };
        let within = self.files.keys().filter(|file| paths::is_within(file, path));
        Ok(within.filter_map(|file| paths::relative(file, root)).filter(is_tracked).map(str::to_owned).collect())
    }

    fn submodules(&self, _: &str) -> io::Result<Vec<String>> {
        Ok(Vec::new())
    }

    fn status(&self, _: &str, _: &[String], untracked: Untracked) -> io::Result<Vec<Status>> {
        Ok(self.statuses.iter().filter(|status| untracked.lists(status)).cloned().collect())
    }

    fn orphans(&self, _: &str, change: &RefChange) -> io::Result<Vec<String>> {
        let head = format!("refs/heads/{}", self.branch.as_deref().unwrap_or_default());
        let is_kept = |name: &str| {
            change
                .kept
                .iter()
                .any(|kept| kept == name || format!("refs/heads/{kept}") == name || kept == "HEAD" && name == head)
        };
        let lost = change.dropped.iter().filter(|name| self.refs.get(*name) == Some(&true) && !is_kept(name));
        Ok(lost.map(|name| format!("1a2b3c4 Work on {}", paths::basename(name))).collect())
    }

    fn stashes(&self, _: &str) -> io::Result<Vec<String>> {
        Ok(self.stashes.clone())
    }

    fn is_applied(&self, _: &str, _: usize) -> io::Result<bool> {
        Ok(false)
    }

    fn texts(&self, _: &str, names: &[String]) -> io::Result<Vec<Vec<u8>>> {
        let text = |name: &String| match name.split_once(':')? {
            ("HEAD", path) if self.statuses.iter().any(|status| status.path == path) => self.committed.get(path),
            (_, path) => self.files.get(&paths::join(PROJECT, path)),
        };
        Ok(names.iter().map(|name| text(name).cloned().unwrap_or_default().into_bytes()).collect())
    }

    fn unpushed(&self, root: &str, _: &[String]) -> io::Result<Vec<Revised>> {
        let texts = self.texts(root, &Vec::from_iter(self.branch_changes.iter().map(|path| format!(":{path}"))))?;
        let revised = |(path, new): (&String, _)| Revised { path: path.clone(), old: Vec::new(), new };
        Ok(self.branch_changes.iter().zip(texts).map(revised).collect())
    }

    fn branch_changes(&self, _: &str, _: Option<&str>) -> io::Result<Vec<String>> {
        Ok(self.branch_changes.clone())
    }
}
