//! What the agent is about to do, free of any agent's wire format.

use serde_json::{Map, Value};

/// A JSON object.
pub type Object = Map<String, Value>;

/// A tool call, a prompt or the end of a turn, with its surroundings.
#[derive(Debug, Clone)]
pub struct Event {
    pub(crate) kind: Kind,
    pub(crate) cwd: String,
    /// Where the agent was started.
    pub(crate) launch_dir: Option<String>,
    pub(crate) session_id: String,
    pub(crate) transcript_path: String,
    pub(crate) permission_mode: String,
    pub(crate) agent_type: String,
    /// The rest of the agent's message, for predicates.
    pub(crate) payload: Object,
}

#[derive(Debug, Clone)]
pub enum Kind {
    Tool(Tool),
    Prompt(String),
    Stop {
        last_message: String,
        /// A stop hook has already sent the agent back to work in this turn.
        repeated: bool,
    },
}

#[derive(Debug, Clone)]
pub struct Tool {
    pub name: String,
    /// Another name that a `tool_matcher` may know it by.
    pub alias: Option<&'static str>,
    pub input: Object,
    pub shape: Shape,
}

/// What a tool does, and which keys of its input say how.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Shape {
    /// Runs `command`. If the shell is not `posix`, the command is plain text.
    Shell {
        command: &'static str,
        posix: bool,
    },
    /// Writes the file at `path`. The texts are in the input, or in each item of its list `edits`.
    Write {
        path: &'static str,
        new_text: &'static str,
        old_text: &'static str,
        edits: Option<&'static str>,
    },
    Read {
        path: &'static str,
    },
    Other,
}

impl Event {
    pub(crate) fn new(kind: Kind, cwd: &str) -> Event {
        let (session_id, transcript_path, permission_mode, agent_type, payload) = Default::default();
        let cwd = crate::paths::normalize(cwd);
        Event { kind, cwd, launch_dir: None, session_id, transcript_path, permission_mode, agent_type, payload }
    }

    pub(crate) fn tool(&self) -> Option<&Tool> {
        if let Kind::Tool(tool) = &self.kind { Some(tool) } else { None }
    }
}

impl Tool {
    pub fn names(&self) -> impl Iterator<Item = &str> {
        std::iter::once(self.name.as_str()).chain(self.alias)
    }

    pub fn text(&self, key: &str) -> Option<&str> {
        self.input.get(key)?.as_str()
    }

    pub fn command(&self) -> Option<&str> {
        if let Shape::Shell { command, .. } = self.shape { self.text(command) } else { None }
    }

    /// The same call with another command, or on another file.
    pub fn aimed_at(&self, text: &str) -> Tool {
        let mut tool = self.clone();
        if let Shape::Shell { command: key, .. } | Shape::Write { path: key, .. } | Shape::Read { path: key } =
            self.shape
        {
            tool.input.insert(key.to_owned(), text.into());
        }
        tool
    }

    pub fn path(&self) -> Option<&str> {
        match self.shape {
            Shape::Write { path, .. } | Shape::Read { path } => self.text(path),
            _ => None,
        }
    }

    /// Every string in the input.
    pub fn strings(&self) -> Vec<&str> {
        let (mut strings, mut pending) = (Vec::new(), self.input.values().rev().collect::<Vec<_>>());
        while let Some(value) = pending.pop() {
            match value {
                Value::String(text) => strings.push(text.as_str()),
                Value::Array(items) => pending.extend(items.iter().rev()),
                Value::Object(object) => pending.extend(object.values().rev()),
                _ => {}
            }
        }
        strings
    }
}
