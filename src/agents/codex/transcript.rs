//! The rows of Codex's transcript. A call has one row, which is written when it ends. A denied call has none.

use serde_json::{Value, json};

use super::CODEX;
use crate::agents::history::{Anchor, Detail, Entry, Lag, Row, Transcripts, Way};
use crate::agents::json::{self, entries, items, text};
use crate::rules::Action;
use crate::world::event::{Phase, Tool};
use crate::world::past::Ending;

pub const FORMAT: Transcripts = Transcripts {
    folder: Some("sessions"),
    lag: Lag::None,
    first_row_marks: &["\"session_meta\"", "\"event_msg\""],
    row_marks: &["\"item_completed\"", "\"session_meta\"", "\"thread_rolled_back\""],
    row,
    // A script may print a running command's output in any form, so those rows cannot be told from the others.
    unchecked: &[Way { source: "the output of a running command", mark: "_call_output\"", part: "/payload/output" }],
    ..Transcripts::NONE
};

const DENIED: &str = "blocked by PreToolUse hook: ";

/// The path of a `file://` address.
fn path_of(address: &str) -> String {
    let Some(encoded) = address.strip_prefix("file://") else { return address.to_owned() };
    let mut parts = encoded.split('%');
    let mut bytes = parts.next().unwrap_or_default().as_bytes().to_vec();
    for part in parts {
        match part.split_at_checked(2).and_then(|(hex, rest)| Some((u8::from_str_radix(hex, 16).ok()?, rest))) {
            Some((byte, rest)) => bytes.extend([byte].iter().chain(rest.as_bytes())),
            None => bytes.extend(b"%".iter().chain(part.as_bytes())),
        }
    }
    let has_drive = bytes.get(2) == Some(&b':');
    String::from_utf8_lossy(&bytes[usize::from(has_drive)..]).into_owned()
}

/// The patch that makes these changes.
fn patch_of(changes: &Value) -> String {
    let mut patch = vec!["*** Begin Patch".to_owned()];
    for (path, change) in entries(changes) {
        let lines = |key: &str| text(&change[key]).lines();
        if change["type"] == "add" {
            patch.push(format!("*** Add File: {path}"));
            patch.extend(lines("content").map(|line| format!("+{line}")));
        } else if change["type"] == "delete" {
            patch.push(format!("*** Delete File: {path}"));
        } else {
            patch.push(format!("*** Update File: {path}"));
            patch.extend(change["move_path"].as_str().map(|to| format!("*** Move to: {to}")));
            let hunks = lines("unified_diff").filter(|line| line.starts_with(['@', '+', '-', ' ']));
            patch.extend(hunks.map(|line| if line.starts_with("@@") { "@@" } else { line }.to_owned()));
        }
    }
    patch.join("\n") + "\n*** End Patch\n"
}

fn call_in(item: &Value) -> Option<Tool> {
    let (name, input) = match text(&item["type"]) {
        // The list has the shell, its options, and last the command.
        "CommandExecution" => ("Bash".to_owned(), json!({ "command": items(&item["command"]).last()? })),
        "FileChange" => ("apply_patch".to_owned(), json!({ "command": patch_of(&item["changes"]) })),
        "McpToolCall" => {
            (format!("mcp__{}__{}", text(&item["server"]), text(&item["tool"])), item["arguments"].clone())
        }
        "ImageView" => ("view_image".to_owned(), json!({ "path": path_of(text(&item["path"])) })),
        _ => return None,
    };
    Some((CODEX.tool)(&name, json::object(input)))
}

fn ending(item: &Value) -> Option<Ending> {
    match (text(&item["status"]), item["exit_code"].as_i64()) {
        ("declined", _) => None,
        (status, code) if status == "failed" || code.is_some_and(|code| code != 0) => Some(Ending::Failed),
        ("completed" | "", code) if code.is_some() || item["type"] != "CommandExecution" => Some(Ending::Succeeded),
        _ => Some(Ending::Unknown),
    }
}

fn add_item(mut item: Value, row: &mut Row, detail: Detail) {
    row.id = text(&item["id"]).to_owned();
    row.is_conversation = item["type"] != "HookPrompt";
    if let Some(tool) = call_in(&item) {
        let output = ["aggregated_output", "result", "output"].map(|key| json::remove(&mut item, key));
        let output = if detail.outputs { json::content(output.into()) } else { String::new() };
        row.cwd = path_of(text(&item["cwd"]));
        row.entries.push(Entry::Call { id: row.id.clone(), tool });
        row.entries.push(Entry::Result { id: row.id.clone(), ending: ending(&item), output });
    }
    let parts = items(&item["content"]).chain(items(&item["fragments"]));
    let words = parts.filter_map(|part| part["text"].as_str()).collect::<Vec<_>>().join("\n");
    match text(&item["type"]) {
        "UserMessage" => row.entries.push(Entry::Prompt(words)),
        "AgentMessage" => row.entries.push(Entry::Words(words)),
        "ContextCompaction" => row.entries.push(Entry::Start("compact")),
        "HookPrompt" => row.add_stop_reason(&words),
        _ => {}
    }
}

/// What steerhook said is only in the rows of what the model was sent.
fn add_said(payload: &mut Value, row: &mut Row) {
    let [context, result] = ["content", "output"].map(|key| json::content(json::remove(payload, key)));
    if payload["role"] == "developer" && context.starts_with("**[") {
        row.add_said(&context, Phase::Call, "", Action::Warn);
    }
    let is_denial = |(before, _): &(&str, &str)| !before.contains('\n') || before.contains("Script error:\n");
    if let Some((_, reason)) = result.split_once(DENIED).filter(is_denial) {
        row.add_said(reason, Phase::Call, text(&payload["call_id"]), Action::Block);
    }
}

fn row(bytes: &[u8], detail: Detail) -> serde_json::Result<Row> {
    let mut line = Value::Object(serde_json::from_slice(bytes)?);
    let (time, mut payload) = (text(&line["timestamp"]).to_owned(), line["payload"].take());
    let branch = payload["git"]["branch"].as_str().map(str::to_owned);
    let mut row = Row { time, cwd: text(&payload["cwd"]).to_owned(), branch, ..Row::default() };
    if detail.messages {
        add_said(&mut payload, &mut row);
    }
    match (text(&payload["type"]), payload["num_turns"].as_u64()) {
        ("item_completed", _) if payload["item"].is_object() => add_item(payload["item"].take(), &mut row, detail),
        ("thread_rolled_back", Some(turns @ 1..)) => {
            let prompt = Anchor { key: "type", value: Some("UserMessage".to_owned()), nth: turns as usize };
            row.entries.push(Entry::GoesOnFrom(prompt));
        }
        _ => {}
    }
    Ok(row)
}
