//! The outside world as rules see it: files, git, and the session's history and state.
//!
//! Each part is a trait, so that examples run in a made-up world and a replay in a past one.

pub mod disk;
pub mod files;
pub mod git;
pub mod made_up;
pub mod past;
pub mod state;

use std::collections::BTreeMap;
use std::io;
use std::rc::Rc;

pub use files::*;
pub use git::*;
pub use past::*;

#[derive(Clone)]
pub struct Host {
    pub files: Rc<dyn Files>,
    pub git: Rc<dyn Git>,
    pub past: Rc<dyn Past>,
    pub store: Rc<dyn Store>,
}

/// Values by rule, then by key.
pub type State = BTreeMap<String, BTreeMap<String, serde_json::Value>>;

/// A session's state. From `open` to `close`, other hooks of the session wait.
pub trait Store {
    fn open(&self) -> io::Result<State>;
    fn close(&self, changed: Option<&State>) -> io::Result<()>;
}
