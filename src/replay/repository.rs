//! Repositories in a replay. The branch is that of the time; the work tree can only be today's.

use std::cell::{OnceCell, RefCell};
use std::collections::HashMap;
use std::io;

use crate::host::git::Repositories;
use crate::host::{Change, Git};
use crate::paths;

#[derive(Default)]
pub struct AsItWas {
    pub launch_dir: OnceCell<String>,
    /// The working folder and its branch.
    place: RefCell<(String, Option<String>)>,
    roots: RefCell<HashMap<String, Option<String>>>,
    changes: RefCell<HashMap<String, Vec<Change>>>,
}

impl AsItWas {
    /// The client writes `HEAD` for no branch.
    pub fn arrive(&self, cwd: &str, branch: Option<&str>) {
        let mut place = self.place.borrow_mut();
        if !cwd.is_empty() && place.0 != cwd {
            place.0 = paths::normalize(cwd);
            self.launch_dir.get_or_init(|| place.0.clone());
        }
        if let Some(branch) = branch.filter(|branch| place.1.as_deref() != Some(branch)) {
            place.1 = Some(branch).filter(|branch| !matches!(*branch, "" | "HEAD")).map(str::to_owned);
        }
    }
}

impl Git for AsItWas {
    /// A repository that has since been removed is taken to have been where the session began.
    fn root(&self, folder: &str) -> Option<String> {
        let today =
            self.roots.borrow_mut().entry(folder.to_owned()).or_insert_with(|| Repositories.root(folder)).clone();
        let (cwd, branch) = &*self.place.borrow();
        let former = self
            .launch_dir
            .get()
            .into_iter()
            .chain([cwd])
            .find(|root| branch.is_some() && paths::is_within(folder, root));
        today.or_else(|| former.cloned())
    }

    fn branch(&self, root: &str) -> Option<String> {
        let (cwd, branch) = &*self.place.borrow();
        if paths::is_within(cwd, root) { branch.clone() } else { Repositories.branch(root) }
    }

    fn is_worktree(&self, root: &str) -> bool {
        Repositories.is_worktree(root)
    }

    fn changes(&self, root: &str) -> io::Result<Vec<Change>> {
        if !self.changes.borrow().contains_key(root) {
            let changes = if Repositories.root(root).is_some() { Repositories.changes(root)? } else { Vec::new() };
            self.changes.borrow_mut().insert(root.to_owned(), changes);
        }
        Ok(self.changes.borrow().get(root).cloned().unwrap_or_default())
    }

    fn is_tracked(&self, root: &str, path: &str) -> io::Result<bool> {
        Ok(Repositories.root(root).is_some() && Repositories.is_tracked(root, path)?)
    }
}
