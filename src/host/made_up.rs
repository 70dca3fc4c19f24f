//! A made-up world, so that a rule's examples need no repository and give the same result on every machine.

use std::collections::{BTreeMap, BTreeSet};
use std::io;
use std::rc::Rc;

use super::state::InMemory;
use super::{Change, Entry, Files, Git, History, Host, Past};
use crate::paths;

pub const HOME: &str = "/home/user";
pub const PROJECT: &str = "/home/user/project";

/// The project is a repository, and its files are tracked unless they are among `untracked`.
#[derive(Debug, Default)]
pub struct World {
    /// By absolute path. A path that ends in `/` is an empty folder.
    pub files: BTreeMap<String, String>,
    pub variables: BTreeMap<String, String>,
    pub branch: Option<String>,
    pub changes: Vec<Change>,
    pub untracked: Vec<String>,
    pub history: Rc<History>,
    pub transcript: Rc<String>,
}

impl World {
    pub fn into_host(self) -> Host {
        let world = Rc::new(self);
        Host { files: world.clone(), git: world.clone(), past: world, store: Rc::new(InMemory::default()) }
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

    fn changes(&self, _: &str) -> io::Result<Vec<Change>> {
        let untracked = self.untracked.iter().map(|path| Change { path: path.clone(), staged: false });
        Ok(self.changes.iter().cloned().chain(untracked).collect())
    }

    fn is_tracked(&self, root: &str, path: &str) -> io::Result<bool> {
        Ok(self.entry(path).is_some() && !self.untracked.iter().any(|name| paths::resolve(root, name) == path))
    }
}

impl Past for World {
    fn history(&self) -> io::Result<Rc<History>> {
        Ok(self.history.clone())
    }

    fn transcript(&self) -> io::Result<Rc<String>> {
        Ok(self.transcript.clone())
    }
}
