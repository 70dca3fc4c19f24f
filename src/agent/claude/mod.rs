//! Claude Code's formats: payloads, replies, transcripts and settings.

pub mod archive;
pub mod client;
pub mod payload;
pub mod reply;
pub mod said;
pub mod sample;
pub mod session;
pub mod settings;
pub mod setup;
mod tools;
pub mod transcript;

use std::path::PathBuf;

use serde_json::Value;

use super::Agent;
// OLD BEGIN
pub use super::host;
// OLD END
use super::payload::{Payload, PayloadError};
use super::reply::{Limit, Reply};
use crate::event::{Event, Object, Phase, Tool};

const NAME: &str = "claude";

/// A variable that names a folder. An empty one names none, and `~` is expanded, since settings files do not.
pub fn folder_from(variable: &str) -> Option<PathBuf> {
    let path = PathBuf::from(std::env::var_os(variable).filter(|value| !value.is_empty())?);
    path.strip_prefix("~").ok().and_then(|rest| Some(std::env::home_dir()?.join(rest))).or(Some(path))
}

pub fn config_folder() -> Option<PathBuf> {
    folder_from("CLAUDE_CONFIG_DIR").or_else(|| Some(std::env::home_dir()?.join(".claude")))
}

#[derive(Debug)]
pub struct Claude;

impl Agent for Claude {
    fn name(&self) -> &'static str {
        NAME
    }

    fn hooks(&self) -> &'static [(&'static str, Phase)] {
        &payload::HOOKS
    }

    fn can_ask(&self) -> bool {
        true
    }

    fn context_limit(&self) -> Limit {
        Limit::Utf16(10_000)
    }

    /// Its payloads are those that have no other agent's marks.
    fn has_sent(&self, _: &Payload) -> bool {
        true
    }

    fn event(&self, payload: Payload) -> Result<Option<Event>, PayloadError> {
        payload::event(payload)
    }

    fn tool(&self, name: &str, input: Object) -> Tool {
        tools::tool(name, input)
    }

    fn reply(&self, reply: &Reply<'_>) -> Vec<Value> {
        reply::lines(reply)
    }
}
