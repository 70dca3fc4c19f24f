//! What a session has done so far, as rules see it.

use std::io;
use std::rc::Rc;

use super::made_up::World;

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

impl Past for World {
    fn history(&self) -> io::Result<Rc<History>> {
        Ok(self.history.clone())
    }

    fn transcript(&self) -> io::Result<Rc<String>> {
        Ok(self.transcript.clone())
    }
}
