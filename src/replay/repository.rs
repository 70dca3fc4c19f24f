//! Repositories in a replay. The branch is that of the time; the work tree can only be today's.

use std::cell::{OnceCell, RefCell};
use std::collections::HashMap;
use std::io;

use crate::host::git::Repositories;
use crate::host::{Git, RefChange, Status, Untracked};
use crate::paths;

#[derive(Default)]
pub struct AsItWas {
    pub launch_dir: OnceCell<String>,
    /// The working folder and its branch.
    place: RefCell<(String, Option<String>)>,
    roots: RefCell<HashMap<String, Option<String>>>,
    statuses: RefCell<HashMap<String, Vec<Status>>>,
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

    fn main_root(&self, root: &str) -> String {
        Repositories.main_root(root)
    }

    fn worktrees(&self, root: &str) -> io::Result<Vec<String>> {
        if_still_there(root, || Repositories.worktrees(root))
    }

    fn has_ref(&self, root: &str, name: &str) -> io::Result<bool> {
        if_still_there(root, || Repositories.has_ref(root, name))
    }

    fn is_tracked(&self, root: &str, path: &str) -> io::Result<bool> {
        Repositories.is_tracked(root, path)
    }

    fn tracked(&self, root: &str, path: &str) -> io::Result<Vec<String>> {
        Repositories.tracked(root, path)
    }

    fn submodules(&self, root: &str, paths: &[String]) -> io::Result<Vec<String>> {
        Repositories.submodules(root, paths)
    }

    /// One look at the whole work tree answers for every call of the session.
    fn status(&self, root: &str, _: &[String], untracked: Untracked) -> io::Result<Vec<Status>> {
        let mut known = self.statuses.borrow_mut();
        if !known.contains_key(root) {
            let all = if_still_there(root, || Repositories.status(root, &[String::new()], Untracked::WithIgnored))?;
            known.insert(root.to_owned(), all);
        }
        Ok(known[root].iter().filter(|status| untracked.lists(status)).cloned().collect())
    }

    fn orphans(&self, root: &str, change: &RefChange) -> io::Result<Vec<String>> {
        if_still_there(root, || Repositories.orphans(root, change))
    }

    fn stashes(&self, root: &str) -> io::Result<Vec<String>> {
        if_still_there(root, || Repositories.stashes(root))
    }

    fn is_applied(&self, root: &str, stash: usize) -> io::Result<bool> {
        if_still_there(root, || Repositories.is_applied(root, stash))
    }

    fn branch_changes(&self, root: &str, base: Option<&str>) -> io::Result<Vec<String>> {
        if_still_there(root, || Repositories.branch_changes(root, base))
    }
}

/// A repository that has since been removed holds nothing.
fn if_still_there<T: Default>(root: &str, look: impl FnOnce() -> io::Result<T>) -> io::Result<T> {
    if Repositories.root(root).as_deref() == Some(root) { look() } else { Ok(T::default()) }
}
