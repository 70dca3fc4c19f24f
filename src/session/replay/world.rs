//! The world as it was at one point of a past session. History and the branch are of that time; files and work trees
//! can only be today's.

use std::cell::{OnceCell, RefCell};
use std::collections::HashMap;
use std::io;
use std::rc::Rc;

use crate::agents::history::index::{Index, Reader};
use crate::text::paths;
use crate::world::git::Repositories;
use crate::world::past::{Answers, Past, PastCall, Sort, Test};
use crate::world::{Git, RefChange, Revised, Status, Untracked};

pub struct History {
    pub index: RefCell<Index>,
    pub reader: RefCell<Reader>,
    pub answers: Answers,
    pub transcript: RefCell<Rc<String>>,
    /// For each search of the transcript, how much it has seen; `None` once it has found a match.
    pub searches: RefCell<HashMap<String, Option<usize>>>,
}

impl Past for History {
    fn count(&self) -> io::Result<usize> {
        Ok(self.index.borrow().count())
    }

    fn sort(&self, step: usize) -> Sort {
        self.index.borrow().place(step).map_or(Sort::Other, |place| place.sort)
    }

    fn call(&self, step: usize) -> io::Result<PastCall> {
        let place = self.index.borrow().place(step).ok_or(io::ErrorKind::NotFound)?;
        self.reader.borrow_mut().call(place)
    }

    fn last_prompt(&self) -> io::Result<Option<String>> {
        self.index.borrow().last_prompt.map(|offset| self.reader.borrow_mut().prompt(offset)).transpose()
    }

    fn transcript(&self) -> io::Result<Rc<String>> {
        Ok(self.transcript.borrow().clone())
    }

    fn search_transcript(&self, question: &str, is_match: Test<'_>) -> io::Result<bool> {
        let (transcript, mut searches) = (self.transcript.borrow(), self.searches.borrow_mut());
        let search = searches.entry(question.to_owned()).or_insert(Some(0));
        if let Some(seen) = *search
            && let Some(found) = is_match(&transcript[seen..])
        {
            *search = if found { None } else { Some(transcript.len()) };
        }
        Ok(search.is_none())
    }

    fn answers(&self) -> Option<&Answers> {
        Some(&self.answers)
    }
}

#[derive(Default)]
pub struct GitThen {
    pub launch_dir: OnceCell<String>,
    /// The working folder and its branch.
    place: RefCell<(String, Option<String>)>,
    roots: RefCell<HashMap<String, Option<String>>>,
    today: Repositories,
}

impl GitThen {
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

    /// A repository that has since been removed holds nothing.
    fn if_still_there<T: Default>(&self, root: &str, look: impl FnOnce() -> io::Result<T>) -> io::Result<T> {
        if self.today.root(root).as_deref() == Some(root) { look() } else { Ok(T::default()) }
    }
}

impl Git for GitThen {
    /// A repository that has since been removed is taken to have been where the session began.
    fn root(&self, folder: &str) -> Option<String> {
        let today = self.roots.borrow_mut().entry(folder.to_owned()).or_insert_with(|| self.today.root(folder)).clone();
        let (cwd, branch) = &*self.place.borrow();
        let mut former = self.launch_dir.get().into_iter().chain([cwd]);
        today.or_else(|| former.find(|root| branch.is_some() && paths::is_within(folder, root)).cloned())
    }

    fn branch(&self, root: &str) -> Option<String> {
        let (cwd, branch) = &*self.place.borrow();
        if paths::is_within(cwd, root) { branch.clone() } else { self.today.branch(root) }
    }

    fn is_worktree(&self, root: &str) -> bool {
        self.today.is_worktree(root)
    }

    fn main_root(&self, root: &str) -> String {
        self.today.main_root(root)
    }

    fn worktrees(&self, root: &str) -> io::Result<Vec<String>> {
        self.if_still_there(root, || self.today.worktrees(root))
    }

    fn has_ref(&self, root: &str, name: &str) -> io::Result<bool> {
        self.if_still_there(root, || self.today.has_ref(root, name))
    }

    fn is_tracked(&self, root: &str, path: &str) -> io::Result<bool> {
        self.today.is_tracked(root, path)
    }

    fn tracked(&self, root: &str, path: &str) -> io::Result<Vec<String>> {
        self.today.tracked(root, path)
    }

    fn submodules(&self, root: &str) -> io::Result<Vec<String>> {
        self.today.submodules(root)
    }

    /// One look at the whole work tree answers for every call of the session.
    fn status(&self, root: &str, _: &[String], untracked: Untracked) -> io::Result<Vec<Status>> {
        let all = self.if_still_there(root, || self.today.status(root, &[String::new()], Untracked::WithIgnored))?;
        Ok(all.into_iter().filter(|status| untracked.lists(status)).collect())
    }

    fn orphans(&self, root: &str, change: &RefChange) -> io::Result<Vec<String>> {
        self.if_still_there(root, || self.today.orphans(root, change))
    }

    fn stashes(&self, root: &str) -> io::Result<Vec<String>> {
        self.if_still_there(root, || self.today.stashes(root))
    }

    fn is_applied(&self, root: &str, stash: usize) -> io::Result<bool> {
        self.if_still_there(root, || self.today.is_applied(root, stash))
    }

    fn texts(&self, root: &str, names: &[String]) -> io::Result<Vec<Vec<u8>>> {
        self.if_still_there(root, || self.today.texts(root, names))
    }

    fn unpushed(&self, root: &str, revisions: &[String]) -> io::Result<Vec<Revised>> {
        self.if_still_there(root, || self.today.unpushed(root, revisions))
    }

    fn branch_changes(&self, root: &str, base: Option<&str>) -> io::Result<Vec<String>> {
        self.if_still_there(root, || self.today.branch_changes(root, base))
    }
}
