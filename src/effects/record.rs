//! What really happened in the session, as far as rules ask about it. `session::changes` keeps that record.

use super::Call;
use crate::world::event::Tool;
use crate::world::stamp::Time;

/// Something that a call can lose.
#[derive(Debug, Clone, PartialEq, Eq)]
pub enum Work {
    /// Its path is absolute, with the links above it resolved.
    File(String),
    /// The commits that only these refs lead to.
    Commits { root: String, refs: Vec<String>, ids: Vec<String> },
    /// The entry `stash@{position}`.
    Stash { root: String, position: usize, message: String },
}

/// Work that the call in hand has taken away.
#[derive(Debug, Clone)]
pub struct Lost {
    pub is_users: bool,
    /// One sentence: what went, and how to get it back.
    pub summary: String,
}

/// A file that the session has really changed.
#[derive(Debug, Clone)]
pub struct Changed {
    pub path: String,
    pub at: Time,
    /// The place among [`Changes::calls`] of the call that did it.
    pub call: usize,
}

#[derive(Default)]
pub struct Changes {
    pub files: Vec<Changed>,
    /// The [subject](subject_of) of each call that may have changed files, in the order in which they ended.
    pub calls: Vec<u64>,
}

/// The same before a call, after it, and in the history.
pub fn subject_of(tool: &Tool) -> u64 {
    xxhash_rust::xxh3::xxh3_64(tool.command().or(tool.path()).unwrap_or(&tool.name).as_bytes())
}

pub trait Record {
    /// Whether this is the session's own work, and a copy of it is now kept.
    fn lets_go(&self, _call: &Call, _work: &Work) -> bool {
        false
    }

    /// Whether someone else is known to have had a hand in this file.
    fn is_users(&self, _call: &Call, _path: &str) -> bool {
        false
    }

    fn lost(&self) -> Vec<Lost>;

    /// The credentials files that the call in hand has changed or removed, each with the bytes that it had before.
    fn earlier_credentials(&self) -> Vec<(String, Vec<u8>)> {
        Vec::new()
    }

    /// `None` if the session's start is not known.
    fn changed(&self, _call: &Call) -> Option<Changes> {
        None
    }

    /// Lets the session's other hooks use the record, until it is next asked something.
    fn release(&self) {}

    /// Takes what a check has made of these files for a part of the change that it was run on.
    fn after_check(&self, _call: &Call, _began: Time, _files: &[String]) {}
}

impl Call {
    /// Whether this is a call of a file tool, and no command or program that could change any file.
    pub fn names_all_its_files(&self) -> bool {
        self.event.tool().is_some_and(|tool| tool.command().is_none() && !tool.effects.is_empty() && !tool.is_mcp())
    }

    /// A subagent's calls come by themselves, so the call that starts it changes nothing.
    pub fn may_change_files(&self) -> bool {
        let Some(tool) = self.event.tool() else { return false };
        match self.script() {
            Some(script) => self.readers().commands.len() < script.line.peeled().count() || script.line.incomplete,
            None => tool.name.starts_with("mcp__") || !self.writes().is_empty(),
        }
    }
}

/// A record that knows nothing but these losses, as in an example.
impl Record for Vec<Lost> {
    fn lost(&self) -> Vec<Lost> {
        self.clone()
    }
}
