//! A row of a transcript, free of any agent's format, and what it takes to read one.

use std::path::{Path, PathBuf};

use crate::rules::Action;
use crate::world::event::{Phase, Tool};
use crate::world::past::Ending;

/// How an agent keeps its transcripts.
#[derive(Debug, Clone, Copy)]
pub struct Transcripts {
    /// From the agent's folder. `None` if steerhook reads none, and goes by its own journal.
    pub folder: Option<&'static str>,
    pub lag: Lag,
    /// The first row holds one of these texts, which tells whose transcript it is.
    pub first_row_marks: &'static [&'static str],
    /// Each row that history needs holds one of these texts, so the others need not be parsed.
    pub row_marks: &'static [&'static str],
    pub row: fn(&[u8], Detail) -> serde_json::Result<Row>,
    pub unchecked: &'static [Way],
    /// Where a session ran, if its rows do not say.
    pub folder_of: fn(&Path) -> Option<String>,
    /// The transcripts of a session's subagents, where those have their own.
    pub subagents: fn(&Path) -> Vec<PathBuf>,
    /// The kind of subagent that wrote one of those.
    pub subagent_type: fn(&Path) -> String,
}

impl Transcripts {
    pub const NONE: Transcripts = Transcripts {
        folder: None,
        lag: Lag::Message,
        first_row_marks: &[],
        row_marks: &[],
        row: |_, _| Ok(Row::default()),
        unchecked: &[],
        folder_of: |_| None,
        subagents: |_| Vec::new(),
        subagent_type: |_| String::new(),
    };
}

/// One way by which text reaches the model with no hook to see it.
#[derive(Debug)]
pub struct Way {
    /// What the model was shown, for a message.
    pub source: &'static str,
    /// Its rows hold this text, so the others need not be parsed.
    pub mark: &'static str,
    /// The part of a row that has the text, as a JSON pointer.
    pub part: &'static str,
}

/// How far an agent's transcript may be behind when a hook reads it.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Lag {
    None,
    /// It has the calls that have begun, but not yet how they ended.
    Results,
    /// It lacks the calls of the model's present message.
    Message,
}

/// What a reader wants besides calls and prompts. Decoding tools' output is most of the cost of a row.
#[derive(Debug, Clone, Copy, Default)]
pub struct Detail {
    pub outputs: bool,
    /// What steerhook said.
    pub messages: bool,
}

/// Each text is empty where the row does not say.
#[derive(Debug, Default)]
pub struct Row {
    pub id: String,
    /// In RFC 3339, so that times compare as text.
    pub time: String,
    pub cwd: String,
    pub branch: Option<String>,
    pub permission_mode: String,
    pub in_subagent: bool,
    /// It belongs in the field `transcript`. What hooks said does not, or a rule's advice would satisfy it.
    pub is_conversation: bool,
    /// It may say again what an earlier row said.
    pub may_repeat: bool,
    pub entries: Vec<Entry>,
}

#[derive(Debug)]
pub enum Entry {
    /// The session began, or was compacted. With the `source` of that event.
    Start(&'static str),
    /// What the user typed.
    Prompt(String),
    /// A hook rejected a prompt, which the transcript does not have.
    Rejected,
    /// A turn begins with something that the user did not type. `true` if a stop hook began it.
    Resumed(bool),
    /// What the model said to the user.
    Words(String),
    /// A call as the model made it.
    Call { id: String, tool: Tool },
    /// A call that was let through and has begun.
    Started { id: String, tool: Tool },
    /// What a hook made of a call.
    Rewritten { id: String, tool: Tool },
    /// With no `ending`, the call was refused and never ran.
    Result { id: String, ending: Option<Ending>, output: String },
    /// What steerhook said.
    Said(Said),
    /// The session goes on from an earlier row. The calls after that row no longer count.
    GoesOnFrom(Anchor),
}

/// An earlier row: counted from the end, the `nth` that has this key with this value.
#[derive(Debug)]
pub struct Anchor {
    pub key: &'static str,
    /// `None` for the session's very start.
    pub value: Option<String>,
    pub nth: usize,
}

/// One rule's message about one event. A client may record it in several rows.
#[derive(Debug)]
pub struct Said {
    pub phase: Phase,
    /// The tool call's id. Empty on other events, and where the row does not say which call it is about.
    pub call: String,
    pub rule: String,
    pub action: Action,
    /// It is a question that nobody could be asked.
    pub unanswered: bool,
    /// It is hookify's, whose messages have the same headings.
    pub is_hookify: bool,
}

impl Said {
    /// One for each line of the form `**[name]**` that begins a paragraph. A client may put words before the first.
    pub fn all_in(text: &str, phase: Phase, call: &str, action: Action) -> Vec<Said> {
        let from_first = text.find("**[").map_or("", |at| &text[at..]);
        let headings = from_first.split("\n\n").filter_map(|paragraph| {
            let (name, _) = paragraph.lines().next()?.strip_prefix("**[")?.split_once("]**")?;
            Some(name.to_owned())
        });
        let said = |rule| Said { phase, call: call.to_owned(), rule, action, unanswered: false, is_hookify: false };
        headings.map(said).collect()
    }
}

impl Row {
    pub fn add_said(&mut self, text: &str, phase: Phase, call: &str, action: Action) {
        self.entries.extend(Said::all_in(text, phase, call, action).into_iter().map(Entry::Said));
    }

    /// A stop hook has sent the agent back to work, with this reason.
    pub fn add_stop_reason(&mut self, reason: &str) {
        self.entries.push(Entry::Resumed(true));
        self.add_said(reason, Phase::Stop, "", Action::Block);
    }
}
