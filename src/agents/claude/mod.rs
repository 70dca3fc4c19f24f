//! Claude Code: its events, its tools, and the replies that it takes.

pub mod batch;
mod setup;
mod transcript;
#[cfg_attr(windows, allow(dead_code, reason = "no trap is set there"))]
pub mod trap;

use std::path::PathBuf;

use serde_json::{Value, json};

use super::json::{self, items};
use super::payload::{self, Parsed, has};
use super::reply::{Limit, Reply, shortened};
use super::tools::{self, Input, SUBAGENT};
use super::{Agent, Trigger, folder_from, in_home};
use crate::world::event::{
    Capabilities, Change, DEFAULT_AGENT, Description, Dialect, Edit, Kind, Object, Output, Phase, Source, Tool,
};
use crate::world::past::Ending;

const SKILL_SHELL: &str = "PreSkillShellCommand";
/// How much of a command's output the client shows.
const MAX_SHOWN: usize = 30_000;
/// A command's long output is cut short in the response, and these keys name a file that has all of it.
const SAVED_COPY: [&str; 2] = ["persistedOutputPath", "persistedOutputSize"];
/// The keys of a built-in tool's response that hold text for the model. The client checks the rest against a schema,
/// and sends the original if a replacement does not fit it.
const TEXT_KEYS: [&str; 11] =
    ["stdout", "stderr", "content", "text", "result", "results", "output", "filenames", "source", "error", "message"];

/// A sample payload that was typed by hand may not name its event, which is then the first of these whose key it has.
const IMPLIED: [(&str, &str); 6] = [
    ("tool_response", "PostToolUse"),
    ("tool_name", "PreToolUse"),
    ("tool_input", "PreToolUse"),
    ("prompt", "UserPromptSubmit"),
    ("stop_hook_active", "Stop"),
    ("last_assistant_message", "Stop"),
];

pub static CLAUDE: Agent = Agent {
    name: DEFAULT_AGENT,
    title: "Claude Code",
    folder: config_folder,
    hooks: &[
        ("PreToolUse", Trigger::Call),
        (SKILL_SHELL, Trigger::Call),
        ("PostToolUse", Trigger::Output),
        ("PostToolUseFailure", Trigger::Failure),
        (batch::HOOK, Trigger::Batch),
        ("UserPromptSubmit", Trigger::Prompt),
        ("Stop", Trigger::Stop),
        ("SubagentStop", Trigger::SubagentStop),
        ("SessionStart", Trigger::Start),
    ],
    hook_key: "hook_event_name",
    can_ask: true,
    tells_before_call: true,
    echoes_stop_reason: false,
    borrows_hooks: false,
    context_limit: Limit::Utf16(10_000),
    // Its payloads are those that have no other agent's marks.
    has_sent: |_| true,
    event,
    tool: |name, input| Tool::new(name, input, describe),
    reply,
    silence: "",
    transcripts: transcript::FORMAT,
    setup: &setup::SETUP,
};

/// The folder of the default agent's settings. The user's rules, trust and allowances are there, whichever agent calls.
pub fn config_folder() -> Option<PathBuf> {
    folder_from("CLAUDE_CONFIG_DIR").or_else(|| in_home(".claude"))
}

pub fn describe(name: &str, input: &Object) -> Description {
    let input = Input(input);
    let run = |dialect| input.run(dialect, None, input.is_set("run_in_background"));
    // A sample payload may be typed by hand.
    let effects = match name.trim().to_ascii_lowercase().as_str() {
        "monitor" => return (&["Monitor", "Bash"], input.run(Dialect::Posix, None, true)),
        "agent" => return (SUBAGENT, Vec::new()),
        "bash" => run(Dialect::Posix),
        "powershell" => run(Dialect::PowerShell),
        "write" => tools::write("file_path", "content"),
        "edit" => tools::edit("file_path", "old_string", "new_string", input.is_set("replace_all")),
        "multiedit" => {
            let edits = input.0.get("edits").into_iter().flat_map(items);
            let edit = |(n, edit): (usize, &Value)| {
                let at = |key: &str| Source::Input(vec!["edits".to_owned(), n.to_string(), key.to_owned()]);
                Edit { old: Some(at("old_string")), new: at("new_string"), everywhere: edit["replace_all"] == true }
            };
            tools::change("file_path", Change::Edit, edits.enumerate().map(edit).collect())
        }
        "notebookedit" => {
            let cell = Edit { old: None, new: Source::key("new_source"), everywhere: false };
            tools::change("notebook_path", Change::Edit, vec![cell])
        }
        "read" => input.read("file_path"),
        "grep" => input.search("path", input.grep()),
        _ if name.starts_with("mcp__") => input.of_mcp_tool(name),
        _ => Vec::new(),
    };
    (&[], effects)
}

/// The texts of a response that the model gets.
fn texts_of<'a>(tool_name: &str, response: &'a mut Value) -> Vec<&'a mut String> {
    match tool_name {
        // Their response holds the file, but the model is only told that the change was made.
        "Write" | "Edit" | "MultiEdit" | "NotebookEdit" if !response.is_string() => Vec::new(),
        _ if response["isImage"] == true => Vec::new(),
        _ if tool_name.starts_with("mcp__") => json::texts_of_blocks(response),
        _ => json::texts_under(response, |key| TEXT_KEYS.contains(&key)),
    }
}

/// How a call ended that the client does not count as failed. `response` gives the value under a key.
fn ending_of(response: impl Fn(&str) -> Value) -> Ending {
    // A command goes on in the background when it passes its time-out, and `grep` may find nothing.
    let is_open = ["backgroundTaskId", "returnCodeInterpretation"].iter().any(|key| !response(key).is_null());
    if is_open || response("interrupted") == true {
        Ending::Unknown
    } else if response("type") == "update" {
        Ending::Overwrote
    } else {
        Ending::Succeeded
    }
}

fn output(payload: &mut Value, tool: &Tool) -> (Vec<String>, Ending) {
    let Some(response) = payload.get_mut("tool_response") else { return (Vec::new(), Ending::Succeeded) };
    // The model is given the path of the saved copy, so that copy is the output that rules must see. An MCP
    // server writes its own response, and could name any file there.
    if !tool.own_name.starts_with("mcp__")
        && let Some(whole) = response[SAVED_COPY[0]].as_str().and_then(|path| payload::saved_copy(path.as_ref()))
        && response["stdout"].as_str().is_some_and(|start| start.len() <= whole.len())
    {
        response["stdout"] = whole.into();
    }
    (json::take_texts(texts_of(&tool.own_name, response)), ending_of(|key| response[key].clone()))
}

/// A finished background task arrives as a prompt, with nothing else to tell it from one that was typed.
fn is_typed(prompt: &str) -> bool {
    !prompt.trim_start().starts_with("<task-notification>")
}

/// Under `claude -p`. Older clients set only the second variable.
fn is_unattended() -> bool {
    match std::env::var_os("CLAUDE_CODE_SESSION_ATTENDED") {
        Some(attended) => attended == "0",
        None => std::env::var_os("CLAUDE_CODE_ENTRYPOINT").is_some_and(|entry| entry == "sdk-cli"),
    }
}

fn event(agent: &Agent, mut payload: Value) -> Parsed {
    if let Some(prompt) = payload.get("user_prompt") {
        payload["prompt"] = prompt.clone();
    }
    if !payload[agent.hook_key].is_string() {
        let cause = "it has none of `hook_event_name`, `tool_name`, `prompt` and `last_assistant_message`";
        let (_, hook) = IMPLIED.into_iter().find(|(key, _)| has(&payload, key)).ok_or(payload::malformed(cause))?;
        payload[agent.hook_key] = hook.into();
    }
    // Compaction ends as a subagent of no kind does.
    if payload[agent.hook_key] == "SubagentStop" && payload["agent_type"] == "" {
        return Ok(None);
    }
    let filtered = payload["error"].as_str().and_then(trap::without_messages);
    if let Some(error) = &filtered {
        payload["error"] = error.as_str().into();
    }
    let Some(mut event) = payload::common_event(agent, payload, output)? else { return Ok(None) };
    event.is_filtered = filtered.is_some();
    event.launch_dir = payload::folder_in("CLAUDE_PROJECT_DIR");
    match &event.kind {
        Kind::Prompt(prompt) if !is_typed(prompt) => {
            // It may quote a Monitor's lines, or the last ones of a command that seems to wait for input.
            if !prompt.contains("<event>") && !prompt.contains("Last output:") {
                return Ok(None);
            }
            let texts = vec![prompt.replace("&lt;", "<").replace("&gt;", ">").replace("&amp;", "&")];
            event.kind = Kind::Output((agent.tool)("Monitor", Object::new()), Output { texts, failed: false });
            (event.can.rewrite, event.ending) = (true, Ending::Unknown);
        }
        // The client drops context here, and takes a question or any new input for a denial.
        _ if event.hook == SKILL_SHELL => event.can = Capabilities::default(),
        Kind::Tool(_) => (event.can.approve, event.unattended) = (true, is_unattended()),
        _ => {}
    }
    Ok(Some(event))
}

/// The tool's response with the new texts. It must keep its shape, or the client sends the original.
fn new_response(reply: &Reply<'_>, texts: &[String]) -> Value {
    let mut response = reply.occasion.response.clone();
    json::put_texts(texts_of(&reply.occasion.tool_name, &mut response), texts);
    if let Some(response) = response.as_object_mut().filter(|response| response.contains_key(SAVED_COPY[0])) {
        // The saved copy still has the original, so the model is not told where it is.
        response.retain(|key, _| !SAVED_COPY.contains(&key.as_str()));
        if let Some(Value::String(stdout)) = response.get_mut("stdout") {
            *stdout = shortened(stdout, MAX_SHOWN);
        }
    }
    response
}

fn reply(reply: &Reply<'_>) -> Vec<Value> {
    let hook = reply.occasion.hook;
    let specific = json!({ "hookEventName": hook, "additionalContext": reply.context });
    let mut line = json!({ "systemMessage": reply.notice, "hookSpecificOutput": specific });
    let specific = &mut line["hookSpecificOutput"];
    match reply.occasion.phase {
        Phase::Call => {
            specific["permissionDecision"] = json!(reply.decided("deny", "ask", "allow"));
            specific["permissionDecisionReason"] = json!(reply.reason);
            specific["updatedInput"] = json!(reply.input);
        }
        Phase::Output => specific["updatedToolOutput"] = reply.output.map(|texts| new_response(reply, texts)).into(),
        // A background task's message cannot be changed.
        Phase::Prompt if reply.output.is_some() => {
            let reason = "steerhook held back a background task's output. The model gets it after its next call, as the \
                          rules have changed it.";
            *specific = json!({ "hookEventName": hook, "suppressOriginalPrompt": true });
            (line["decision"], line["reason"]) = (json!("block"), json!(reason));
        }
        phase if reply.is_block() => {
            specific["suppressOriginalPrompt"] = json!((phase == Phase::Prompt).then_some(true));
            (line["decision"], line["reason"]) = (json!("block"), json!(reply.reason));
        }
        _ => {}
    }
    vec![line]
}
