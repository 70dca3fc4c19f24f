//! The coding agents. Each has a folder that holds only its formats: payloads, replies, transcripts and
//! registration. The modules beside those folders do the work that is the same for all of them.

pub mod claude;
pub mod codex;
pub mod copilot;
pub mod gemini;
pub mod payload;
pub mod reply;
pub mod sample;
pub mod setup;

use std::rc::Rc;

use serde_json::Value;

use crate::event::{Event, Object, Phase, Tool};
use crate::host::state::{ReadOnly, SessionFile};
use crate::host::{Host, Store, disk, git};
use payload::{Payload, PayloadError};
use reply::{Limit, Reply};

pub const DEFAULT: &dyn Agent = &claude::Claude;
pub const ALL: [&dyn Agent; 1] = [DEFAULT];

/// One agent's formats.
pub trait Agent: Sync + std::fmt::Debug + std::panic::RefUnwindSafe {
    /// As in `--agent`, and in the field `agent`.
    fn name(&self) -> &'static str;

    /// Its names for the events that rules have a say in. The first is the one before a tool call.
    fn hooks(&self) -> &'static [(&'static str, Phase)];

    /// Whether a hook can put a question to the user before a call.
    fn can_ask(&self) -> bool;

    /// How much of a message it passes on to the model whole.
    fn context_limit(&self) -> Limit;

    /// Whether a payload has the marks of this agent.
    fn has_sent(&self, payload: &Payload) -> bool;

    /// `None` for an event that rules have no say in.
    fn event(&self, payload: Payload) -> Result<Option<Event>, PayloadError>;

    fn tool(&self, name: &str, input: Object) -> Tool;

    /// The lines of JSON that say this. Keys that are null or empty are dropped from them afterwards.
    fn reply(&self, reply: &Reply<'_>) -> Vec<Value>;

    /// Its name for an event.
    fn hook_name(&self, event: &Event) -> &'static str {
        let usual = self.hooks().iter().find(|(_, phase)| *phase == event.phase()).map(|(hook, _)| *hook);
        usual.filter(|_| event.hook.is_empty()).unwrap_or(event.hook)
    }
}

pub fn named(name: &str) -> Option<&'static dyn Agent> {
    ALL.into_iter().find(|agent| agent.name() == name)
}

pub fn of(event: &Event) -> &'static dyn Agent {
    named(event.agent).unwrap_or(DEFAULT)
}

/// Copilot and Cursor also run the hooks that are registered for Claude Code. Cursor's events are left alone.
fn sender_of(payload: &Payload) -> Option<&'static dyn Agent> {
    let is_cursor = payload.has("cursor_version") || payload.has("conversation_id");
    if is_cursor { None } else { ALL.into_iter().rev().find(|agent| agent.has_sent(payload)) }
}

/// This machine, and the event's own session. Only if it is `live` can rules change the session's state.
pub fn host(event: &Event, live: bool) -> Host {
    let file = SessionFile::new(&event.session_id);
    let store: Rc<dyn Store> = if live && !event.is_repeat { Rc::new(file) } else { Rc::new(ReadOnly(file)) };
    let past = Rc::new(claude::session::OnDisk::new(&event.transcript_path));
    Host { files: Rc::new(disk::Disk::default()), git: Rc::new(git::Repositories), past, store }
}
