//! Codex CLI: its events, tools and replies. They are much like Claude Code's, with a patch in place of the file tools.

mod setup;
mod transcript;

use serde_json::{Value, json};

use super::json::{self, text};
use super::payload::{self, Parsed, has};
use super::reply::{Limit, Reply};
use super::tools::{Input, NATIVE_SHELL, PATCH, SUBAGENT};
use super::{Agent, Trigger, folder_from, in_home};
use crate::effects::files::patch_effects;
use crate::world::event::{Description, Dialect, Object, Phase, Tool};
use crate::world::past::Ending;

pub static CODEX: Agent = Agent {
    name: "codex",
    title: "Codex",
    folder: || folder_from("CODEX_HOME").or_else(|| in_home(".codex")),
    // `PermissionRequest` could approve a call. But Codex asks only before it leaves its sandbox, or because one of the
    // user's own rules says so, and no approval may get round either.
    hooks: &[
        ("PreToolUse", Trigger::Call),
        ("PostToolUse", Trigger::Output),
        ("UserPromptSubmit", Trigger::Prompt),
        ("Stop", Trigger::Stop),
        ("SubagentStop", Trigger::SubagentStop),
        ("SessionStart", Trigger::Start),
    ],
    // It would run the call.
    can_ask: false,
    // It cuts at about 2,500 tokens.
    context_limit: Limit::Bytes(9_000),
    has_sent: |payload| {
        let transcript = text(&payload["transcript_path"]).rsplit(['/', '\\']).next();
        has(payload, "turn_id") || transcript.is_some_and(|name| name.starts_with("rollout-"))
    },
    event,
    tool: |name, input| Tool::new(name, input, describe),
    reply,
    transcripts: transcript::FORMAT,
    setup: &setup::SETUP,
    ..super::claude::CLAUDE
};

/// Whether a command begins `apply_patch <<` or `cd FOLDER && apply_patch <<`. That is bash's syntax on any platform:
/// PowerShell has no `<<`, and would run no part of such a command.
fn is_patch_in_heredoc(command: &str) -> bool {
    let Some((start, _)) = command.split_once("<<") else { return false };
    let words: Vec<&str> = start.split_whitespace().take(5).collect();
    match words[..] {
        ["apply_patch"] => true,
        ["cd", folder, "&&", "apply_patch"] => folder.chars().all(|c| c.is_alphanumeric() || "/._-:".contains(c)),
        _ => false,
    }
}

fn describe(name: &str, input: &Object) -> Description {
    let input = Input(input);
    let command = input.text("command").unwrap_or_default();
    match name {
        "Bash" if command.contains("*** Begin Patch") => {
            let dialect = if is_patch_in_heredoc(command) { Dialect::Posix } else { NATIVE_SHELL };
            (&["Bash", "apply_patch", "Edit", "Write"], input.run(dialect, None, false))
        }
        "Bash" => (&[], input.run(NATIVE_SHELL, None, false)),
        "apply_patch" => (PATCH, patch_effects(command)),
        "view_image" => (&["Read"], input.read("path")),
        _ if name.ends_with("spawn_agent") => (SUBAGENT, Vec::new()),
        _ if name.starts_with("mcp__") => (&[], input.of_mcp_tool(name)),
        _ => (&[], Vec::new()),
    }
}

/// A hook is not told a command's status.
fn output(payload: &mut Value, tool: &Tool) -> (Vec<String>, Ending) {
    let texts = payload.get_mut("tool_response").map(json::texts_of_blocks).unwrap_or_default();
    (json::take_texts(texts), if tool.command().is_some() { Ending::Unknown } else { Ending::Succeeded })
}

fn event(agent: &Agent, payload: Value) -> Parsed {
    let outer_call = payload["parent_tool_use_id"].as_str().map(str::to_owned);
    let Some(mut event) = payload::common_event(agent, payload, output)? else { return Ok(None) };
    // The payload's `cwd` is that of the command. The hook itself starts in the session's folder.
    event.launch_dir = Some(payload::absolute(""));
    // A patch that is given to the shell comes first as that command, then again as a patch, and ends as the patch.
    if let Some(outer_call) = outer_call {
        event.call_id = outer_call;
        if event.is_before_call() {
            (event.is_repeat, event.can.tell) = (true, false);
        }
    }
    Ok(Some(event))
}

/// One key that Codex does not know voids the whole reply, a denial included.
fn reply(reply: &Reply<'_>) -> Vec<Value> {
    let is_silent = !reply.occasion.can.tell && reply.decision.is_none();
    let mut line = json!({
        "systemMessage": if is_silent { "" } else { &reply.notice },
        "hookSpecificOutput": { "hookEventName": reply.occasion.hook, "additionalContext": reply.context },
    });
    let specific = &mut line["hookSpecificOutput"];
    if reply.occasion.phase == Phase::Call {
        // Here `allow` only makes it take the new input. It approves nothing.
        specific["permissionDecision"] = json!(reply.is_block().then_some("deny").or(reply.input.map(|_| "allow")));
        specific["permissionDecisionReason"] = json!(reply.reason);
        specific["updatedInput"] = json!(reply.input);
    } else if let Some(reason) = reply.block_or_new_output() {
        (line["decision"], line["reason"]) = (json!("block"), json!(reason));
    }
    vec![line]
}
