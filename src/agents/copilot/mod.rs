//! Copilot CLI: its events, its tools, and the replies that it takes.
//!
//! Its payloads have two spellings, PascalCase and camelCase. A tool has one name in the first, and another elsewhere.

mod setup;
mod transcript;

use std::path::Path;

use serde_json::{Value, json};

use super::json;
use super::payload::{self, Parsed, has};
use super::reply::{Limit, Reply, joined, shortened};
use super::tools::{self, Input, NATIVE_SHELL, PATCH, SUBAGENT, mcp_names};
use super::{Agent, Trigger, folder_from, in_home};
use crate::effects::files::patch_effects;
use crate::world::event::{Description, Dialect, Kind, Object, Phase, Tool};
use crate::world::past::Ending;

/// How much of a result the client would have shown.
const MAX_SHOWN: usize = 20_000;
/// A patch comes as a bare string. It gets the key that it has under Codex.
const PATCH_KEY: &str = "command";

/// The keys of a camelCase payload, each with its name in a PascalCase one.
const RENAMED: [(&str, &str); 8] = [
    ("sessionId", "session_id"),
    ("transcriptPath", "transcript_path"),
    ("toolName", "tool_name"),
    ("toolArgs", "tool_input"),
    ("toolResult", "tool_result"),
    ("agentId", "agent_id"),
    ("agentType", "agent_type"),
    ("parentAgentId", "parent_agent_id"),
];

/// A camelCase payload does not name its event, which is the first of these whose key it has.
const IMPLIED: [(&str, &str); 7] = [
    ("hookName", "Other"),
    ("tool_result", "PostToolUse"),
    ("tool_name", "PreToolUse"),
    ("stopReason", "Stop"),
    ("source", "SessionStart"),
    ("prompt", "UserPromptSubmit"),
    ("session_id", "Other"),
];

pub static COPILOT: Agent = Agent {
    name: "copilot",
    title: "Copilot CLI",
    folder: || folder_from("COPILOT_HOME").or_else(|| in_home(".copilot")),
    hooks: &[
        ("PreToolUse", Trigger::Call),
        ("PostToolUse", Trigger::Output),
        ("PostToolUseFailure", Trigger::Failure),
        ("UserPromptSubmit", Trigger::Prompt),
        ("Stop", Trigger::Stop),
        ("SubagentStop", Trigger::SubagentStop),
        ("SessionStart", Trigger::Start),
    ],
    echoes_stop_reason: true,
    borrows_hooks: true,
    context_limit: Limit::Bytes(30_000),
    has_sent: |payload| {
        let has = |key| has(payload, key);
        let is_pascal_case = has("timestamp") && !has("permission_mode") && !has("tool_use_id");
        is_pascal_case || has("sessionId") && !has("hook_event_name")
    },
    event,
    tool,
    reply,
    transcripts: transcript::FORMAT,
    setup: &setup::SETUP,
    ..super::claude::CLAUDE
};

/// The arguments of a call as an object. Older clients send them as a string of JSON.
fn input_of(arguments: Value) -> Value {
    let Value::String(text) = arguments else { return arguments };
    json::parse(text.as_bytes()).ok().filter(Value::is_object).unwrap_or_else(|| json!({ PATCH_KEY: text }))
}

/// The opposite of [`input_of`].
fn arguments_of(name: &str, input: &Object) -> Value {
    match input.get(PATCH_KEY) {
        Some(patch) if matches!(name, "Edit" | "apply_patch") && input.len() == 1 => patch.clone(),
        _ => Value::Object(input.clone()),
    }
}

fn tool(name: &str, input: Object) -> Tool {
    let mut tool = Tool::new(name, input, describe);
    // An MCP tool is `SERVER-TOOL`, and it is mostly the server's name that has more dashes.
    tool.know_as(&mcp_names(name, '-').into_iter().rev().collect::<Vec<_>>());
    tool
}

fn describe(name: &str, input: &Object) -> Description {
    let input = Input(input);
    let run = |dialect| input.run(dialect, None, input.is_set("detach") || input.text("mode") == Some("async"));
    let patch = [PATCH_KEY, "input", "patch"].iter().filter_map(|key| input.text(key)).find(|it| it.contains("*** "));
    match name {
        // In PascalCase, Windows's shell has this name too.
        "Bash" => (&[], run(NATIVE_SHELL)),
        "bash" => (&["Bash"], run(Dialect::Posix)),
        "PowerShell" | "powershell" => (&["PowerShell"], run(Dialect::PowerShell)),
        "Write" | "create" => (&["Write"], tools::write("path", "file_text")),
        "Edit" | "edit" if input.0.contains_key("path") => {
            (&["Edit"], tools::edit("path", "old_str", "new_str", false))
        }
        "Edit" | "apply_patch" => (PATCH, patch_effects(patch.unwrap_or_default())),
        "Read" | "view" => (&["Read"], input.read("path")),
        "Grep" | "grep" | "rg" => {
            (&["Grep"], input.search(if input.0.contains_key("paths") { "paths" } else { "path" }, input.grep()))
        }
        "glob" => (&["Glob"], Vec::new()),
        "web_fetch" => (&["WebFetch"], Vec::new()),
        "skill" => (&["Skill"], Vec::new()),
        "Agent" | "task" => (SUBAGENT, Vec::new()),
        _ if name.contains('-') => (&[], input.of_mcp_tool(name)),
        _ => (&[], Vec::new()),
    }
}

/// A long result is only a preview and the path of a saved copy, so that copy is the output that rules must see.
fn with_saved_copy(result: &str) -> Option<String> {
    let first_line = result.lines().next().filter(|line| line.starts_with("Output too large to read at once"))?;
    let path = Path::new(first_line.split_once("Saved to: ")?.1);
    path.file_name()?.to_str().filter(|name| name.contains("copilot-tool-output"))?;
    let status = result.lines().next_back().filter(|line| line.starts_with("<shellId"));
    Some(payload::saved_copy(path)? + status.unwrap_or_default())
}

fn output(payload: &mut Value, tool: &Tool) -> (Vec<String>, Ending) {
    let result = json::remove(payload, "tool_result");
    let Some(text) = result.get("textResultForLlm").unwrap_or(&result["text_result_for_llm"]).as_str() else {
        return (Vec::new(), Ending::Succeeded);
    };
    // A command that fails counts as a success. Only the last line of its result tells.
    let ending = match text.trim_end().strip_suffix('>').and_then(|text| text.rsplit_once(" with exit code ")) {
        _ if tool.command().is_none() => Ending::Succeeded,
        Some((_, "0")) => Ending::Succeeded,
        Some(_) => Ending::Failed,
        None => Ending::Unknown,
    };
    (vec![with_saved_copy(text).unwrap_or_else(|| text.to_owned())], ending)
}

/// Only a stop names the transcript.
fn transcript_of(session_id: &str) -> Option<String> {
    let is_a_name = !session_id.is_empty() && session_id.chars().all(|c| c.is_ascii_alphanumeric() || c == '-');
    let path = COPILOT.transcript_folder().filter(|_| is_a_name)?.join(session_id).join("events.jsonl");
    Some(path.to_string_lossy().into_owned())
}

fn event(agent: &Agent, mut payload: Value) -> Parsed {
    if !has(&payload, agent.hook_key) {
        payload::rename(&mut payload, &RENAMED);
        payload[agent.hook_key] = match IMPLIED.into_iter().find(|(key, _)| has(&payload, key)) {
            Some(("tool_name", _)) if has(&payload, "error") => json!("PostToolUseFailure"),
            implied => json!(implied.map(|(_, hook)| hook)),
        };
    }
    if let Some(input) = payload.get_mut("tool_input") {
        *input = input_of(input.take());
    }
    // A subagent has a session of its own, but its calls belong to its parent's.
    let parent = payload["parent_agent_id"].as_str().map(str::to_owned);
    let Some(mut event) = payload::common_event(agent, payload, output)? else { return Ok(None) };
    event.session_id = parent.unwrap_or(event.session_id);
    if event.transcript_path.is_empty() {
        event.transcript_path = transcript_of(&event.session_id).unwrap_or_default();
    }
    match &mut event.kind {
        _ if event.hook == "SubagentStop" => {}
        // A subagent's task and its end also come as a prompt and a stop, and a block there does nothing.
        Kind::Prompt(_) | Kind::Stop { .. } if !event.subagent_id.is_empty() => return Ok(None),
        Kind::Stop { last_message, .. } => *last_message = transcript::last_message(Path::new(&event.transcript_path)),
        Kind::Start { source } if source == "new" => "startup".clone_into(source),
        _ => {}
    }
    event.launch_dir = payload::folder_in("COPILOT_PROJECT_DIR").or_else(|| Some(event.cwd.clone()));
    Ok(Some(event))
}

/// Only keys at the top level work for every event, and in both spellings of its payloads.
fn reply(reply: &Reply<'_>) -> Vec<Value> {
    // The user also sees the reason of a denial.
    let way_through = if reply.occasion.may_show_progress { "" } else { &reply.way_through };
    let shown = reply.output.map(|texts| shortened(&texts.concat(), MAX_SHOWN));
    let result = shown.map(|text| json!({ "resultType": "success", "textResultForLlm": text }));
    let line = match reply.occasion.phase {
        Phase::Call => json!({
            "additionalContext": reply.context,
            // Its `allow` would override the user's own deny rules.
            "permissionDecision": reply.decided("deny", "ask", ""),
            "permissionDecisionReason": joined(&[&reply.reason, way_through]),
            "modifiedArgs": reply.input.map(|input| arguments_of(&reply.occasion.tool_name, input)),
        }),
        _ if reply.is_block() => json!({ "decision": "block", "reason": reply.reason }),
        _ => json!({ "additionalContext": reply.context, "modifiedResult": result }),
    };
    // The user is told by a line of its own. Unless the client started the hook through a shell, it takes that line
    // for a part of the reply, and ignores both.
    if !reply.notice.is_empty() && (reply.occasion.may_show_progress || reply.is_only_for_user()) {
        return vec![json!({ "type": "progress", "message": reply.notice }), line];
    }
    vec![line]
}
