//! The neutral format of `docs/neutral-format.md`, which any agent can use. Pi and OpenCode use it by way of the
//! plugins in `adapters/`.

mod setup;

use std::sync::{Mutex, PoisonError};

use serde_json::{Value, json};

use super::history::Transcripts;
use super::json::{self, items, text};
use super::payload::{self, Parsed, has};
use super::reply::{Limit, Reply};
use super::tools::{self, Input, PATCH};
use super::{Agent, Trigger, claude, folder_from, in_home};
use crate::effects::files::patch_effects;
use crate::world::event::{Capabilities, Change, Description, Dialect, Kind, Object, Search, Tool};
use crate::world::past::Ending;

const VERSION: u64 = 1;
/// Its own keys, each with the one that the other agents use.
const RENAMED: [(&str, &str); 5] = [
    ("call_id", "tool_use_id"),
    ("subagent_id", "agent_id"),
    ("subagent_type", "agent_type"),
    ("last_message", "last_assistant_message"),
    ("repeated", "stop_hook_active"),
];

pub static NEUTRAL: Agent = Agent {
    name: "neutral",
    title: "An agent that uses the neutral format",
    folder: || None,
    hooks: &[
        ("call", Trigger::Call),
        ("output", Trigger::Output),
        ("prompt", Trigger::Prompt),
        ("stop", Trigger::Stop),
        ("subagent_stop", Trigger::SubagentStop),
        ("start", Trigger::Start),
    ],
    hook_key: "event",
    // Each event says whether it can.
    can_ask: false,
    tells_before_call: true,
    echoes_stop_reason: false,
    borrows_hooks: false,
    context_limit: Limit::Bytes(30_000),
    has_sent: |payload| has(payload, "event") && !has(payload, "hook_event_name"),
    event,
    tool: |name, input| Tool::new(name, input, describe),
    reply,
    silence: "{}\n",
    transcripts: Transcripts::NONE,
    setup: &super::setup::USUAL,
};

pub static PI: Agent = Agent {
    name: "pi",
    title: "Pi",
    folder: || folder_from("PI_CODING_AGENT_DIR").or_else(|| in_home(".pi/agent")),
    setup: &setup::FOR_PI,
    ..NEUTRAL
};

pub static OPENCODE: Agent = Agent {
    name: "opencode",
    title: "OpenCode",
    folder: || Some(folder_from("XDG_CONFIG_HOME").or_else(|| in_home(".config"))?.join("opencode")),
    setup: &setup::FOR_OPENCODE,
    ..NEUTRAL
};

/// The tools are Claude Code's, with these additions.
fn describe(name: &str, object: &Object) -> Description {
    let input = Input(object);
    let run = |dialect| input.run(dialect, Some("cwd"), input.is_set("run_in_background"));
    match name {
        "Bash" => (&[], run(Dialect::Posix)),
        "PowerShell" => (&[], run(Dialect::PowerShell)),
        "Edit" if object.contains_key("edits") => claude::describe("MultiEdit", object),
        "Patch" => (PATCH, patch_effects(input.text("patch").unwrap_or_default())),
        "Delete" => (&[], tools::change("file_path", Change::Delete, Vec::new())),
        "Grep" if !object.contains_key("output_mode") => {
            (&[], input.search("path", Search { shows_lines: true, ..input.grep() }))
        }
        // An agent may give an MCP tool a name of its own making, such as `SERVER_TOOL`.
        _ if name.contains(['_', '-']) => (&[], input.of_mcp_tool(name)),
        _ => claude::describe(name, object),
    }
}

/// A key of the wrong type would otherwise count as absent, and a rule would miss the call without a word.
fn check(agent: &Agent, payload: &Value) -> Result<(), String> {
    let must_be = |wanted: &str, is_right: fn(&Value) -> bool, keys: &str| {
        let is_wrong = |key: &&str| !payload[key].is_null() && !is_right(&payload[key]);
        keys.split(' ').find(is_wrong).map_or(Ok(()), |key| Err(format!("`{key}` must be {wanted}")))
    };
    if payload["version"] != VERSION {
        return Err(format!("`version` must be {VERSION}; a later one needs a newer steerhook"));
    }
    if agent.hook(text(&payload["event"])).is_none() {
        let names: Vec<&str> = agent.hooks.iter().map(|(name, _)| *name).collect();
        return Err(format!("`event` must be one of {}", names.join(", ")));
    }
    if super::named(text(&payload["agent"])).is_some_and(|other| other.hook_key != agent.hook_key) {
        return Err("`agent` names an agent that has a format of its own".to_owned());
    }
    let is_texts = |value: &Value| value.as_array().is_some_and(|items| items.iter().all(Value::is_string));
    must_be("a string", Value::is_string, "agent cwd project session_id call_id subagent_id subagent_type")?;
    must_be("a string", Value::is_string, "source last_message")?;
    must_be("a list of strings", is_texts, "can tool_aliases output")?;
    must_be("true or false", Value::is_boolean, "ok overwrote repeated")?;
    must_be("a number", Value::is_number, "duration_ms")
}

fn output(payload: &mut Value, _: &Tool) -> (Vec<String>, Ending) {
    let texts = json::take_texts(payload.get_mut("output").map(json::texts_of_blocks).unwrap_or_default());
    let ending = match payload["ok"].as_bool() {
        Some(true) if payload["overwrote"] == true => Ending::Overwrote,
        Some(true) => Ending::Succeeded,
        Some(false) => Ending::Failed,
        None => Ending::Unknown,
    };
    (texts, ending)
}

/// An event's `agent` outlives it. Each name is kept once, however many events an embedding program reads.
fn lasting(name: &str) -> &'static str {
    static NAMES: Mutex<Vec<&str>> = Mutex::new(Vec::new());
    let mut names = NAMES.lock().unwrap_or_else(PoisonError::into_inner);
    names.iter().copied().find(|known| *known == name).unwrap_or_else(|| names.push_mut(name.to_owned().leak()))
}

fn event(agent: &Agent, mut payload: Value) -> Parsed {
    check(agent, &payload).map_err(payload::malformed)?;
    let [ask, approve, rewrite] = ["ask", "approve", "rewrite"].map(|word| items(&payload["can"]).any(|it| it == word));
    let aliases: Vec<String> = items(&payload["tool_aliases"]).map(|alias| text(alias).to_owned()).collect();
    let (name, project) = (payload["agent"].as_str().map(lasting), payload["project"].as_str().map(payload::absolute));
    payload::rename(&mut payload, &RENAMED);
    let Some(mut event) = payload::common_event(agent, payload, output)? else { return Ok(None) };
    event.agent = name.unwrap_or(event.agent);
    event.launch_dir = project.or_else(|| Some(event.cwd.clone()));
    let is_call = event.is_before_call();
    if let Kind::Tool(tool) | Kind::Output(tool, _) = &mut event.kind {
        tool.aliases.extend(aliases);
        event.can = Capabilities { ask: ask && is_call, approve: approve && is_call, rewrite, tell: true };
    }
    Ok(Some(event))
}

fn reply(reply: &Reply<'_>) -> Vec<Value> {
    vec![json!({
        "decision": reply.decided("block", "ask", "approve"),
        "reason": reply.reason,
        "context": reply.context,
        "notice": reply.notice,
        "input": reply.input,
        "output": reply.output,
    })]
}
