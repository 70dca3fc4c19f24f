//! Cursor: its events, tools, replies and registration, as its documentation has them. No test has run the client.
//!
//! `preToolUse` sees every call, but cannot ask, and does not name an MCP tool's server. So where the narrower events
//! are registered, commands, MCP tools and reads are left to those.

use serde_json::{Value, json};

use super::history::Transcripts;
use super::json::{self, text};
use super::payload::{self, Parsed, has};
use super::reply::{Reply, joined};
use super::setup::{FLAT, Setup, Timeout};
use super::tools::{self, Input, NATIVE_SHELL, SUBAGENT};
use super::{Agent, Trigger, in_home};
use crate::world::event::{Change, Description, Kind, Object, Phase, Search, Tool};
use crate::world::past::Ending;

const ANY_TOOL: &str = "preToolUse";
const SHELL: &str = "beforeShellExecution";
const MCP: &str = "beforeMCPExecution";
const READ: &str = "beforeReadFile";
/// Its own keys, each with the one that the other agents use.
const RENAMED: [(&str, &str); 5] = [
    ("conversation_id", "session_id"),
    ("duration", "duration_ms"),
    ("error_message", "error"),
    ("subagent_type", "agent_type"),
    ("summary", "last_assistant_message"),
];

pub static CURSOR: Agent = Agent {
    name: "cursor",
    title: "Cursor (untested)",
    folder: || in_home(".cursor"),
    hooks: &[
        (ANY_TOOL, Trigger::Call),
        (SHELL, Trigger::Call),
        (MCP, Trigger::Call),
        (READ, Trigger::Call),
        ("postToolUse", Trigger::Output),
        ("postToolUseFailure", Trigger::Failure),
        ("beforeSubmitPrompt", Trigger::Prompt),
        ("stop", Trigger::Stop),
        ("subagentStop", Trigger::SubagentStop),
        ("sessionStart", Trigger::Start),
    ],
    can_ask: false,
    tells_before_call: false,
    echoes_stop_reason: true,
    borrows_hooks: true,
    has_sent: |payload| has(payload, "cursor_version") || has(payload, "conversation_id"),
    event,
    tool: |name, input| Tool::new(name, input, describe),
    reply,
    // What is not JSON blocks the call.
    silence: "{}\n",
    transcripts: Transcripts::NONE,
    setup: &Setup {
        user_file: "hooks.json",
        project_file: ".cursor/hooks.json",
        // The default is not documented.
        timeout: Timeout { default: 30, ..FLAT.timeout },
        narrower_hook: |event| event.tool().filter(|_| event.hook == ANY_TOOL).and_then(narrower_hook),
        ..FLAT
    },
    ..super::claude::CLAUDE
};

/// Whether Cursor has started this process. It runs the handlers that are registered for Claude Code without their `args`.
pub fn drops_arguments() -> bool {
    std::env::var_os("CURSOR_VERSION").is_some()
}

/// Only the input of `Shell` is documented. The other tools are read in each likely spelling.
fn describe(name: &str, input: &Object) -> Description {
    let input = Input(input);
    let path = input.either("file_path", "path");
    match name {
        "Shell" => (&["Bash"], input.run(NATIVE_SHELL, Some(input.either("working_directory", "cwd")), false)),
        "Write" | "Edit" | "StrReplace" if input.text("old_string").is_some() => {
            (&["Edit"], tools::edit(path, "old_string", "new_string", input.is_set("replace_all")))
        }
        "Write" => (&["Write", "Edit"], tools::write(path, input.either("content", "contents"))),
        "Delete" => (&[], tools::change(path, Change::Delete, Vec::new())),
        "Read" => (&[], input.read(path)),
        "Grep" => {
            let shows_lines = input.text("output_mode").is_none_or(|mode| mode == "content");
            (&[], input.search(path, Search { shows_lines, ..input.grep() }))
        }
        "Task" => (SUBAGENT, Vec::new()),
        _ if name.starts_with("MCP:") => (&[], input.of_mcp_tool(name)),
        _ => (&[], Vec::new()),
    }
}

/// The narrower event that also comes before a call of this tool.
fn narrower_hook(tool: &Tool) -> Option<&'static str> {
    match tool.own_name.as_str() {
        "Shell" => Some(SHELL),
        "Read" => Some(READ),
        name => name.starts_with("MCP:").then_some(MCP),
    }
}

/// A tool's input and its output may come as JSON in a string.
fn decoded(value: Value) -> Value {
    value.as_str().and_then(|text| json::parse(text.as_bytes()).ok()).unwrap_or(value)
}

fn output(payload: &mut Value, tool: &Tool) -> (Vec<String>, Ending) {
    let mut response = decoded(json::remove(payload, "tool_output"));
    let ending = match response["exitCode"].as_i64() {
        None if tool.command().is_some() => Ending::Unknown,
        None | Some(0) => Ending::Succeeded,
        Some(_) => Ending::Failed,
    };
    let texts = json::take_texts(json::texts_of_blocks(&mut response));
    payload["tool_response"] = response;
    (texts, ending)
}

/// The name and the input of a payload's tool. The narrower events give neither as such.
fn take_call(payload: &mut Value) -> (Value, Value) {
    let input = decoded(json::remove(payload, "tool_input"));
    match text(&payload["hook_event_name"]) {
        SHELL => (json!("Shell"), json!({ "command": payload["command"] })),
        READ => (json!("Read"), json!({ "file_path": payload["file_path"] })),
        MCP => (json!(payload["tool_name"].as_str().map(|name| format!("MCP:{name}"))), input),
        _ => (json!(payload["tool_name"].as_str()), input),
    }
}

fn event(agent: &Agent, mut payload: Value) -> Parsed {
    // A call that never ran also comes as a failure, and a turn that was cut short as a stop.
    let is_cut_short = payload["status"].as_str().is_some_and(|status| status != "completed");
    if payload["failure_type"] == "permission_denied" || is_cut_short {
        return Ok(None);
    }
    (payload["tool_name"], payload["tool_input"]) = take_call(&mut payload);
    payload["stop_hook_active"] = payload.get("loop_count").is_some_and(|count| count != 0).into();
    payload::rename(&mut payload, &RENAMED);
    // The user's hooks start in Cursor's own folder.
    let root = payload["workspace_roots"][0].as_str().map(payload::absolute);
    if let Some(root) = &root {
        payload["cwd"] = crate::text::paths::resolve(root, text(&payload["cwd"])).into();
    }
    let server = text(&payload["mcp_server_name"]).to_owned();
    let Some(mut event) = payload::common_event(agent, payload, output)? else { return Ok(None) };
    let narrower = event.tool().and_then(narrower_hook);
    event.launch_dir = root;
    event.can.ask = matches!(event.hook, SHELL | MCP);
    event.can.rewrite = event.hook == ANY_TOOL || event.hook == "postToolUse" && narrower == Some(MCP);
    event.can.tell = event.phase() != Phase::Prompt;
    // The narrower events give a call no id, so it has none afterwards either.
    if narrower.is_some() {
        event.call_id.clear();
    }
    match &mut event.kind {
        Kind::Tool(tool) | Kind::Output(tool, _) if let Some(name) = tool.own_name.strip_prefix("MCP:") => {
            tool.name = format!("mcp__{server}__{name}");
        }
        Kind::Start { source } => "startup".clone_into(source),
        _ => {}
    }
    Ok(Some(event))
}

fn reply(reply: &Reply<'_>) -> Vec<Value> {
    let for_user = joined(&[if reply.is_block() { "" } else { &reply.reason }, &reply.notice]);
    let new_output = |texts: &[String]| {
        let mut response = reply.occasion.response.clone();
        json::put_texts(json::texts_of_blocks(&mut response), texts);
        response
    };
    vec![match reply.occasion.phase {
        // It is never told `allow`, which may skip the user's own prompt.
        Phase::Call => json!({
            "permission": reply.decided("deny", "ask", ""),
            "user_message": if for_user.is_empty() { &reply.reason } else { &for_user },
            "agent_message": (reply.occasion.hook != READ).then_some(&reply.reason),
            "updated_input": reply.input,
        }),
        Phase::Prompt => json!({ "continue": !reply.is_block(), "user_message": reply.for_user() }),
        Phase::Stop => json!({ "followup_message": reply.reason }),
        Phase::Output | Phase::Start => {
            json!({ "additional_context": reply.context, "updated_mcp_tool_output": reply.output.map(new_output) })
        }
    }]
}
