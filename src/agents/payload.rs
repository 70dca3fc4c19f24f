//! A hook's input: reading its JSON, telling which agent sent it, and the keys that the agents have in common.
//!
//! Those keys are Claude Code's. Another agent's folder renames its own, and then adds what they cannot say.

use std::io::Read;
use std::path::Path;
use std::time::Duration;

use serde::Deserialize;
use serde_json::Value;

use super::json::{self, text};
use super::reply::{Occasion, is_stop_reason};
use super::{Agent, Trigger};
use crate::bounds::MAX_PAYLOAD;
use crate::text::paths;
use crate::world::event::{Capabilities, Event, Kind, Output, Tool};
use crate::world::past::Ending;

/// How much rules see of a long output that the client has saved to a file.
const MAX_SAVED_COPY: u64 = 8 << 20;

/// Why bytes are not an event.
#[derive(Debug)]
pub enum PayloadError {
    /// It is no hook payload. With the line of the fault, from 1.
    Malformed(usize, String),
    /// It is past a limit, so it cannot be checked.
    Limit(Box<Occasion>, String),
}

/// The error for JSON that is no hook payload.
pub(super) fn malformed(cause: impl Into<String>) -> PayloadError {
    PayloadError::Malformed(1, cause.into())
}

impl std::fmt::Display for PayloadError {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        let (PayloadError::Malformed(_, cause) | PayloadError::Limit(_, cause)) = self;
        f.write_str(cause)
    }
}

impl std::error::Error for PayloadError {}

/// `None` for an event that rules have no say in.
pub type Parsed = Result<Option<Event>, PayloadError>;

/// Without `agent`, the payload itself says whose it is.
pub fn parse(bytes: &[u8], agent: Option<&'static Agent>) -> Parsed {
    let past_limit = |cause: String| PayloadError::Limit(Box::new(occasion_of_unread(bytes, agent)), cause);
    if bytes.len() > MAX_PAYLOAD {
        return Err(past_limit(format!("the payload is larger than the limit of {} MiB", MAX_PAYLOAD >> 20)));
    }
    match json::parse(bytes) {
        Ok(payload) if payload.is_object() => {
            let sender = || super::ALL.into_iter().rfind(|agent| (agent.has_sent)(&payload));
            let agent = agent.or_else(sender).unwrap_or(super::DEFAULT);
            (agent.event)(agent, payload)
        }
        Ok(_) => Err(malformed("a hook payload is a JSON object")),
        Err(error) if error.to_string().starts_with("recursion limit") => {
            Err(past_limit("the payload nests deeper than the limit of 128 levels".to_owned()))
        }
        Err(_) if matches!(bytes, [0xFF, 0xFE, ..] | [0xFE, 0xFF, ..]) => {
            Err(malformed("it is UTF-16; save it as UTF-8"))
        }
        Err(error) => Err(PayloadError::Malformed(error.line().max(1), format!("it is not JSON: {error}"))),
    }
}

/// What to answer to a payload that cannot be read whole. When in doubt, it is a tool call.
pub fn occasion_of_unread(bytes: &[u8], agent: Option<&'static Agent>) -> Occasion {
    let agent = agent.unwrap_or(super::DEFAULT);
    let key = format!("\"{}\"", agent.hook_key);
    let after_key = memchr::memmem::find(bytes, key.as_bytes()).map(|at| bytes[at + key.len()..].trim_ascii_start());
    let value = after_key.and_then(|after| after.strip_prefix(b":")).unwrap_or_default();
    Occasion::unread(agent, &String::deserialize(&mut serde_json::Deserializer::from_slice(value)).unwrap_or_default())
}

/// The text of a file in which a client has put an output that was too long for its payload.
pub fn saved_copy(path: &Path) -> Option<String> {
    let mut bytes = Vec::new();
    super::history::lines::open(path).ok()?.take(MAX_SAVED_COPY).read_to_end(&mut bytes).ok()?;
    Some(String::from_utf8_lossy(&bytes).into_owned())
}

/// A folder that a variable names, in the form of [`crate::text::paths`].
pub fn folder_in(variable: &str) -> Option<String> {
    super::folder_from(variable).map(|folder| paths::normalize(&paths::from_native(&folder)))
}

/// A folder from the current one.
pub fn absolute(folder: &str) -> String {
    let here = || std::env::current_dir().map_or_else(|_| "/".to_owned(), |folder| paths::from_native(&folder));
    paths::normalize(&if paths::is_absolute(folder) { folder.to_owned() } else { paths::join(&here(), folder) })
}

pub(super) fn has(payload: &Value, key: &str) -> bool {
    payload.get(key).is_some()
}

/// Moves values from an agent's own keys to the common ones.
pub(super) fn rename(payload: &mut Value, keys: &[(&str, &str)]) {
    for (own, common) in keys {
        if has(payload, own) {
            payload[common] = json::remove(payload, own);
        }
    }
}

fn needed<'a>(payload: &'a Value, key: &str) -> Result<&'a str, PayloadError> {
    payload[key].as_str().ok_or_else(|| malformed(format!("it has no `{key}`")))
}

fn take_call(agent: &Agent, payload: &mut Value) -> Result<Tool, PayloadError> {
    let input = payload.get_mut("tool_input").map(Value::take).unwrap_or_default();
    if !input.is_object() && !input.is_null() {
        return Err(malformed("`tool_input` is not an object"));
    }
    Ok((agent.tool)(needed(payload, "tool_name")?, json::object(input)))
}

/// Takes the texts of a call's output out of an agent's payload, and tells how the call ended.
type ReadOutput = fn(&mut Value, &Tool) -> (Vec<String>, Ending);

/// The event that the common keys describe.
pub(super) fn common_event(agent: &Agent, mut payload: Value, read_output: ReadOutput) -> Parsed {
    let Some((hook, trigger)) = agent.hook(needed(&payload, agent.hook_key)?) else { return Ok(None) };
    let owned = |value: &Value| text(value).to_owned();
    let mut ending = Ending::Failed;
    let kind = match trigger {
        Trigger::Call => Kind::Tool(take_call(agent, &mut payload)?),
        Trigger::Output => {
            let tool = take_call(agent, &mut payload)?;
            let (texts, how) = read_output(&mut payload, &tool);
            ending = how;
            Kind::Output(tool, Output { texts, failed: ending == Ending::Failed })
        }
        Trigger::Failure => {
            let output = Output { texts: vec![owned(&payload["error"])], failed: true };
            Kind::Output(take_call(agent, &mut payload)?, output)
        }
        Trigger::Batch => return Ok(None),
        Trigger::Prompt if agent.echoes_stop_reason && is_stop_reason(text(&payload["prompt"])) => return Ok(None),
        Trigger::Prompt => Kind::Prompt(needed(&payload, "prompt")?.to_owned()),
        Trigger::Stop | Trigger::SubagentStop => Kind::Stop {
            last_message: owned(&payload["last_assistant_message"]),
            repeated: payload["stop_hook_active"] == true,
        },
        Trigger::Start => Kind::Start { source: owned(&payload["source"]) },
    };
    let ask = trigger == Trigger::Call && agent.can_ask;
    let rewrite = matches!(trigger, Trigger::Call | Trigger::Output);
    // Not every agent gives a subagent an id.
    let stand_in = if trigger == Trigger::SubagentStop { "subagent" } else { "" };
    let plain = agent.new_event(kind, &absolute(text(&payload["cwd"])));
    let milliseconds = plain.output().and(payload["duration_ms"].as_f64());
    Ok(Some(Event {
        hook,
        can: Capabilities { ask, approve: false, rewrite, tell: true },
        session_id: owned(&payload["session_id"]),
        subagent_id: payload["agent_id"].as_str().filter(|id| !id.is_empty()).unwrap_or(stand_in).to_owned(),
        call_id: owned(&payload["tool_use_id"]),
        ending,
        duration: milliseconds.and_then(|time| Duration::try_from_secs_f64(time / 1000.0).ok()),
        transcript_path: owned(&payload["transcript_path"]),
        permission_mode: owned(&payload["permission_mode"]),
        agent_type: owned(&payload["agent_type"]),
        payload: json::object(payload),
        ..plain
    }))
}
