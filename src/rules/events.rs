//! The kinds of event that a rule listens to, and which subjects of a call that gives it.

use serde::{Deserialize, Serialize};

use crate::effects::{Call, Field, Finding, Subject};
use crate::world::event::Kind;

#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize, Deserialize)]
pub struct Events(u16);

impl Default for Events {
    fn default() -> Events {
        Events::ALL
    }
}

impl std::ops::BitOr for Events {
    type Output = Events;

    fn bitor(self, other: Events) -> Events {
        Events(self.0 | other.0)
    }
}

impl Events {
    pub const NONE: Events = Events(0);
    pub const BASH: Events = Events(1);
    pub const FILE: Events = Events(2);
    pub const READ: Events = Events(4);
    pub const TOOL: Events = Events(8);
    pub const PROMPT: Events = Events(16);
    pub const STOP: Events = Events(32);
    pub const OUTPUT: Events = Events(64);
    pub const START: Events = Events(128);
    pub const SUBAGENT_STOP: Events = Events(256);
    pub const ALL: Events = Events(8 | 16 | 32);
    /// Every kind of tool call.
    pub const CALLS: Events = Events(1 | 2 | 4 | 8);

    /// Every event that has a tool: a call, and its output.
    pub const WITH_TOOL: Events = Events(1 | 2 | 4 | 8 | 64);

    /// The proper names first.
    pub const NAMES: [(&str, Events); 17] = [
        ("all", Events::ALL),
        ("bash", Events::BASH),
        ("file", Events::FILE),
        ("read", Events::READ),
        ("tool", Events::TOOL),
        ("prompt", Events::PROMPT),
        ("stop", Events::STOP),
        ("output", Events::OUTPUT),
        ("start", Events::START),
        ("subagent_stop", Events::SUBAGENT_STOP),
        ("write", Events::FILE),
        ("edit", Events::FILE),
        ("PreToolUse", Events::TOOL),
        ("UserPromptSubmit", Events::PROMPT),
        ("PostToolUse", Events::OUTPUT),
        ("SessionStart", Events::START),
        ("SubagentStop", Events::SUBAGENT_STOP),
    ];

    pub fn named(name: &str) -> Option<Events> {
        Events::NAMES.iter().find(|(known, _)| known.eq_ignore_ascii_case(name)).map(|(_, events)| *events)
    }

    pub fn any(self, of: Events) -> bool {
        self.0 & of.0 != 0
    }

    pub fn includes(self, all: Events) -> bool {
        self.0 & all.0 == all.0
    }

    pub fn names(self) -> Vec<&'static str> {
        let (mut left, mut names) = (self, Vec::new());
        for (name, events) in Events::NAMES {
            if left.includes(events) {
                left.0 &= !events.0;
                names.push(name);
            }
        }
        names
    }

    /// Whether any call of these events has the field. Other tools may have any key in their input.
    pub fn have(self, field: Field, name: &str) -> bool {
        let owners = match field {
            Field::Command | Field::CommandRaw | Field::CommandView(_) | Field::ToolName => Events::CALLS,
            Field::NewText | Field::OldText | Field::AddedText | Field::ResultingText => Events::FILE,
            Field::FilePath | Field::Change | Field::SteerhookFile | Field::FileKind => Events::FILE | Events::READ,
            Field::Output | Field::Finding(Finding::Lost) => Events::OUTPUT,
            Field::Source => Events::START,
            Field::Finding(_) | Field::ReadOnly | Field::Sql | Field::InlineCode => Events::CALLS,
            Field::Prompt => Events::PROMPT,
            Field::LastMessage => Events::STOP | Events::SUBAGENT_STOP,
            Field::Input => Events::with_input_key(name.split('.').next().unwrap_or(name)),
            _ => return true,
        };
        self.any(owners | Events::TOOL | Events::OUTPUT)
    }

    /// The events whose own tools have this key in their input.
    fn with_input_key(key: &str) -> Events {
        match key {
            "input" | "description" | "ws" => Events::CALLS,
            "timeout" | "timeout_ms" | "run_in_background" | "dangerouslyDisableSandbox" => Events::CALLS,
            "old_string" | "new_string" | "replace_all" | "edits" => Events::FILE,
            "notebook_path" | "new_source" | "cell_id" | "cell_type" | "edit_mode" => Events::FILE,
            "offset" | "limit" | "pages" | "allow_large" => Events::READ,
            "pattern" | "path" | "glob" | "type" | "output_mode" | "head_limit" => Events::READ,
            _ => Events::NONE,
        }
    }

    /// Whether a rule on these events could be tried on the call at all.
    pub fn concern(self, call: &Call) -> bool {
        self.any(match call.event.kind {
            Kind::Tool(_) => Events::CALLS,
            Kind::Output(..) => Events::OUTPUT,
            Kind::Prompt(_) => Events::PROMPT,
            Kind::Start { .. } => Events::START,
            Kind::Stop { .. } if call.event.subagent_id.is_empty() => Events::STOP,
            Kind::Stop { .. } => Events::SUBAGENT_STOP,
        })
    }

    /// What a rule on these events is tried on, in turn.
    pub fn subjects(self, call: &Call) -> impl Iterator<Item = Subject<'_>> {
        let own = match &call.event.kind {
            Kind::Tool(_) => self.any(Events::TOOL) || call.is_shell_call && self.any(Events::BASH),
            _ => self.concern(call),
        };
        // A rule for any tool takes a call on files as each of those files.
        let whole = own.then(|| call.subject());
        let by_file = call.event.is_before_call() && matches!(whole, Some(Subject::File(_)));
        let wants = |event| by_file || self.any(event) && call.event.is_before_call();
        let writes = if wants(Events::FILE) { call.writes() } else { &[] };
        let reads = if wants(Events::READ) { call.reads() } else { &[] };
        whole.filter(|_| !by_file).into_iter().chain(writes.iter().chain(reads).map(Subject::File))
    }
}
