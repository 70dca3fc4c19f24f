//! The outside world as rules see it: files, git, and the session's history and state.
//!
//! Each part is a trait, so that examples run in a made-up world and a replay in a past one.

pub mod disk;
pub mod git;
pub mod made_up;
pub mod state;

use std::collections::BTreeMap;
use std::io;
use std::rc::Rc;

#[derive(Clone)]
pub struct Host {
    pub files: Rc<dyn Files>,
    pub git: Rc<dyn Git>,
    pub past: Rc<dyn Past>,
    pub store: Rc<dyn Store>,
}

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Entry {
    File,
    Folder,
}

/// Paths are absolute, in the form of [`crate::paths`].
pub trait Files {
    fn home(&self) -> Option<&str>;
    fn variable(&self, name: &str) -> Option<String>;
    /// Resolves symbolic links in as much of the path as exists.
    fn real_path(&self, path: &str) -> String;
    fn entry(&self, path: &str) -> Option<Entry>;
    fn read(&self, path: &str) -> io::Result<Vec<u8>>;
    fn list(&self, path: &str) -> io::Result<Vec<String>>;
}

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

pub trait Past {
    fn history(&self) -> io::Result<Rc<History>>;
    /// The conversation's rows as written, without what hooks said.
    fn transcript(&self) -> io::Result<Rc<String>>;
}

/// What a session really did.
#[derive(Debug, Clone, Default)]
pub struct History {
    pub steps: Vec<Step>,
    pub last_prompt: Option<String>,
}

#[derive(Debug, Clone)]
pub struct Step {
    pub deed: Deed,
    pub ok: bool,
}

#[derive(Debug, Clone)]
pub enum Deed {
    Command { text: String, cwd: String },
    Edit { path: String },
}

/// Values by rule, then by key.
pub type State = BTreeMap<String, BTreeMap<String, serde_json::Value>>;

/// A session's state. From `open` to `close`, other hooks of the session wait.
pub trait Store {
    fn open(&self) -> io::Result<State>;
    fn close(&self, changed: Option<&State>) -> io::Result<()>;
}
