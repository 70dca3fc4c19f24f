//! The coding agents. Each has a folder that holds only its formats: payloads, replies, transcripts and
//! registration. The modules beside those folders do the work that is the same for all of them.

mod claude;
mod codex;
mod copilot;
mod cursor;
mod gemini;
pub mod history;
#[cfg(feature = "cli")]
pub mod install;
pub mod json;
mod neutral;
pub mod payload;
pub mod reply;
pub mod sample;
pub mod setup;
mod tools;

use std::path::{Path, PathBuf};
use std::rc::Rc;

pub use claude::{batch, config_folder, trap};
pub use cursor::drops_arguments;
use history::Transcripts;
use reply::{Limit, Reply};
use serde_json::Value;

use crate::rules::Events;
use crate::world::event::{Event, Kind, Object, Phase, Tool};
use crate::world::state::{ReadOnly, SessionFile};
use crate::world::{Host, Store, disk, git};

pub static DEFAULT: &Agent = &claude::CLAUDE;
/// Where a payload or a transcript has the marks of several, it is the last one's.
pub static ALL: [&Agent; 8] = [
    DEFAULT,
    &copilot::COPILOT,
    &codex::CODEX,
    &gemini::GEMINI,
    &cursor::CURSOR,
    &neutral::PI,
    &neutral::OPENCODE,
    &neutral::NEUTRAL,
];

/// One agent's formats, and what it can be made to do.
#[derive(Debug)]
pub struct Agent {
    /// As in `--agent`, and in the field `agent`.
    pub name: &'static str,
    /// The name that people know it by.
    pub title: &'static str,
    /// The folder of the user's settings. `None` if there is no home folder, or steerhook does not know the agent.
    pub folder: fn() -> Option<PathBuf>,
    /// The events that rules have a say in. The first is the one before a tool call.
    pub hooks: &'static [Hook],
    /// The key of a payload that names its event.
    hook_key: &'static str,
    /// Whether a hook can put a question to the user before a call.
    can_ask: bool,
    /// Whether a message before a call reaches the model.
    tells_before_call: bool,
    /// The reason of a blocked stop comes back as a prompt, with nothing to tell it from one that was typed.
    echoes_stop_reason: bool,
    /// It also runs hooks that are registered for the default agent.
    pub borrows_hooks: bool,
    /// How much of a message it passes on to the model whole.
    context_limit: Limit,
    /// Whether a payload has the marks of this agent.
    has_sent: fn(&Value) -> bool,
    /// Reads a payload, which is a JSON object.
    event: fn(&Agent, Value) -> payload::Parsed,
    tool: fn(&str, Object) -> Tool,
    /// The lines of JSON that say this. Keys that are null or empty are dropped from them afterwards.
    reply: fn(&Reply<'_>) -> Vec<Value>,
    /// What the hook prints when it has nothing to say.
    pub silence: &'static str,
    pub transcripts: Transcripts,
    pub setup: &'static setup::Setup,
}

/// An agent's own name for an event, and what the event is.
pub type Hook = (&'static str, Trigger);

/// What makes an agent run a hook.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Trigger {
    Call,
    Output,
    /// A call has failed, and its error cannot be replaced.
    Failure,
    /// All calls of a message have ended. Rules have no say, but what they said of those calls may end the turn.
    Batch,
    Prompt,
    Stop,
    SubagentStop,
    Start,
}

impl Trigger {
    pub fn phase(self) -> Phase {
        match self {
            Trigger::Call => Phase::Call,
            Trigger::Output | Trigger::Failure | Trigger::Batch => Phase::Output,
            Trigger::Prompt => Phase::Prompt,
            Trigger::Stop | Trigger::SubagentStop => Phase::Stop,
            Trigger::Start => Phase::Start,
        }
    }

    /// The rules that would be missed without it.
    pub fn events(self) -> Events {
        match self {
            Trigger::Call => Events::CALLS,
            Trigger::Batch => Events::NONE,
            Trigger::Output | Trigger::Failure => Events::OUTPUT,
            Trigger::Prompt => Events::PROMPT,
            Trigger::Stop => Events::STOP,
            Trigger::SubagentStop => Events::SUBAGENT_STOP,
            Trigger::Start => Events::START,
        }
    }
}

impl Agent {
    /// An event of this agent, outside any session.
    pub fn new_event(&self, kind: Kind, cwd: &str) -> Event {
        let grep_obeys_ignore_files = self.name == claude::CLAUDE.name;
        Event { agent: self.name, grep_obeys_ignore_files, ..Event::new(kind, cwd) }
    }

    /// What a sentence calls it.
    pub fn short_title(&self) -> &'static str {
        self.title.split(' ').next().filter(|_| self.name != neutral::NEUTRAL.name).unwrap_or("The agent")
    }

    pub fn is_default(&self) -> bool {
        self.name == DEFAULT.name
    }

    /// Its event of this name. A sample payload may be typed by hand, so the letter case does not count.
    pub fn hook(&self, name: &str) -> Option<Hook> {
        self.hooks.iter().copied().find(|(hook, _)| hook.eq_ignore_ascii_case(name))
    }

    /// Whether it keeps transcripts that steerhook can read.
    pub fn keeps_transcripts(&self) -> bool {
        self.transcripts.folder.is_some()
    }

    pub fn transcript_folder(&self) -> Option<PathBuf> {
        Some((self.folder)()?.join(self.transcripts.folder?))
    }
}

pub fn named(name: &str) -> Option<&'static Agent> {
    ALL.into_iter().find(|agent| agent.name == name)
}

/// An agent that steerhook does not know has sent its event in the neutral format.
pub fn of(event: &Event) -> &'static Agent {
    named(event.agent).unwrap_or(&neutral::NEUTRAL)
}

/// A variable that names a folder. An empty one names none, and `~` is expanded, since settings files do not.
pub fn folder_from(variable: &str) -> Option<PathBuf> {
    let path = PathBuf::from(std::env::var_os(variable).filter(|value| !value.is_empty())?);
    path.strip_prefix("~").ok().and_then(in_home).or(Some(path))
}

fn in_home(path: impl AsRef<Path>) -> Option<PathBuf> {
    Some(std::env::home_dir()?.join(path))
}

/// This machine, and the event's own session. Only if it is `live` can rules change the session's state.
pub fn host(event: &Event, live: bool) -> Host {
    let file = SessionFile::new(&event.session_id);
    let store: Rc<dyn Store> = if live && !event.is_repeat { Rc::new(file) } else { Rc::new(ReadOnly(file)) };
    Host {
        files: Rc::new(disk::Disk::default()),
        git: Rc::new(git::Repositories::default()),
        past: Rc::new(history::Live::new(event, live)),
        store,
        kept: Rc::default(),
        restrictions: of(event).setup.restrictions,
    }
}
