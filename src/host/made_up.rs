//! A made-up world, so that a rule's examples need no repository and give the same result on every machine.

use std::collections::BTreeMap;
use std::io;
use std::rc::Rc;

use super::state::InMemory;
use super::{Change, Files, Git, History, Host};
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
