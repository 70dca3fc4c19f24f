//! What a session has done so far: its tool calls, numbered in the order in which they ended.
//!
//! A long session has a hundred thousand calls, so they are fetched one at a time, and [`Answers`] remembers what
//! was worked out from them.

mod answers;

use std::io;
use std::rc::Rc;

pub use answers::Answers;
use serde::{Deserialize, Serialize};

use crate::world::event::{Effect, Tool};

/// Any of these fails if the history is not known.
pub trait Past {
    /// How many calls have run.
    fn count(&self) -> io::Result<usize>;
    /// What a call did, told without fetching it.
    fn sort(&self, step: usize) -> Sort;
    fn call(&self, step: usize) -> io::Result<PastCall>;
    fn last_prompt(&self) -> io::Result<Option<String>>;
    /// The conversation's rows as written, without what hooks said.
    fn transcript(&self) -> io::Result<Rc<String>>;

    /// Whether `is_match` holds for some run of the conversation's rows. `question` names the test, so that rows
    /// that it has seen need not be read again.
    fn search_transcript(&self, _question: &str, is_match: Test<'_>) -> io::Result<bool> {
        Ok(is_match(&self.transcript()?) == Some(true))
    }

    fn answers(&self) -> Option<&Answers> {
        None
    }

    /// Whether a file or folder came into being after the session began, if that is known.
    fn is_younger_than_session(&self, _path: &str) -> Option<bool> {
        None
    }
}

/// A test of some text. `None` if it could not be made, which ends the search.
pub type Test<'a> = &'a mut dyn FnMut(&str) -> Option<bool>;

/// A call that ran.
#[derive(Debug, Clone)]
pub struct PastCall {
    pub tool: Tool,
    /// Empty if it is not known.
    pub cwd: String,
    pub ending: Ending,
}

/// How the agent says that a call ended.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize, Deserialize)]
pub enum Ending {
    Succeeded,
    /// It succeeded, and wrote over a file that was there before.
    Overwrote,
    Failed,
    Unknown,
}

#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize, Deserialize)]
pub enum Sort {
    Runs,
    Writes,
    Reads,
    Other,
}

impl PastCall {
    /// All that the agent knows of a command in the background is that it began.
    pub fn new(tool: Tool, cwd: String, ending: Ending) -> PastCall {
        let is_unknown = (tool.runs_in_background() || tool.is_mcp_shell()) && ending != Ending::Failed;
        PastCall { tool, cwd, ending: if is_unknown { Ending::Unknown } else { ending } }
    }
}

impl Ending {
    pub fn ok(self) -> Option<bool> {
        match self {
            Ending::Succeeded | Ending::Overwrote => Some(true),
            Ending::Failed => Some(false),
            Ending::Unknown => None,
        }
    }
}

impl Sort {
    pub fn of(tool: &Tool) -> Sort {
        match tool.effects.first() {
            Some(Effect::Run { .. }) => Sort::Runs,
            Some(Effect::Write { .. }) => Sort::Writes,
            Some(Effect::Read { .. }) => Sort::Reads,
            _ => Sort::Other,
        }
    }
}
