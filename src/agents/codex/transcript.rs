//! The rows of Codex's transcript. A call has one row, which is written when it ends. A denied call has none.
//!
//! Most of its bytes are outputs, each written several times, so only the keys in use are decoded.

use serde::Deserialize;
use serde_json::{Value, json};

use super::CODEX;
use crate::agents::history::{Anchor, Detail, Entry, Lag, Row, Transcripts, Way};
use crate::agents::json::{self, Part, items, text, text_of};
use crate::rules::Action;
use crate::world::event::{Object, Phase, Tool};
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

#[derive(Default, Deserialize)]
#[serde(default)]
struct Line<'a> {
    timestamp: String,
    #[serde(borrow)]
    payload: Payload<'a>,
}

#[derive(Default, Deserialize)]
#[serde(default)]
struct Payload<'a> {
    #[serde(rename = "type")]
    kind: &'a str,
    role: &'a str,
    call_id: &'a str,
    cwd: String,
    git: Value,
    num_turns: usize,
    item: Option<Item<'a>>,
    content: Part<'a>,
    output: Part<'a>,
}

#[derive(Default, Deserialize)]
#[serde(default)]
struct Item<'a> {
    #[serde(rename = "type")]
    kind: &'a str,
    id: String,
    status: &'a str,
    #[serde(alias = "fragments")]
    content: Value,
    /// The shell, its options, and last the command.
    command: Vec<String>,
    cwd: String,
    exit_code: Option<i64>,
    changes: Object,
    server: String,
    tool: String,
    arguments: Value,
    path: String,
    #[serde(alias = "aggregated_output", alias = "result")]
    output: Part<'a>,
}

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
fn patch_of(changes: &Object) -> String {
    let mut patch = vec!["*** Begin Patch".to_owned()];
    for (path, change) in changes {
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

impl Item<'_> {
    fn as_call(&self) -> Option<Tool> {
        let (name, input) = match self.kind {
            "CommandExecution" => ("Bash".to_owned(), json!({ "command": self.command.last()? })),
            "FileChange" => ("apply_patch".to_owned(), json!({ "command": patch_of(&self.changes) })),
            "McpToolCall" => (format!("mcp__{}__{}", self.server, self.tool), self.arguments.clone()),
            "ImageView" => ("view_image".to_owned(), json!({ "path": path_of(&self.path) })),
            _ => return None,
        };
        Some((CODEX.tool)(&name, json::object(input)))
    }

    fn ending(&self) -> Option<Ending> {
        match (self.status, self.exit_code) {
            ("declined", _) => None,
            (status, code) if status == "failed" || code.is_some_and(|code| code != 0) => Some(Ending::Failed),
            ("completed" | "", code) if code.is_some() || self.command.is_empty() => Some(Ending::Succeeded),
            _ => Some(Ending::Unknown),
        }
    }

    fn add_to(self, row: &mut Row, detail: Detail) {
        row.is_conversation = self.kind != "HookPrompt";
        if let Some(tool) = self.as_call() {
            let output = text_of(self.output.filter(|_| detail.outputs));
            row.cwd = path_of(&self.cwd);
            row.entries.push(Entry::Call { id: self.id.clone(), tool });
            row.entries.push(Entry::Result { id: self.id.clone(), ending: self.ending(), output });
        }
        let words = items(&self.content).filter_map(|part| part["text"].as_str()).collect::<Vec<_>>().join("\n");
        match self.kind {
            "UserMessage" => row.entries.push(Entry::Prompt(words)),
            "AgentMessage" => row.entries.push(Entry::Words(words)),
            "ContextCompaction" => row.entries.push(Entry::Start("compact")),
            "HookPrompt" => row.add_stop_reason(&words),
            _ => {}
        }
        row.id = self.id;
    }
}

/// What steerhook said is only in the rows of what the model was sent.
fn add_said(payload: &Payload<'_>, row: &mut Row) {
    let has_heading = |raw: &&serde_json::value::RawValue| raw.get().contains("**[");
    let [context, result] = [payload.content, payload.output].map(|part| text_of(part.filter(has_heading)));
    if payload.role == "developer" && context.starts_with("**[") {
        row.add_said(&context, Phase::Call, "", Action::Warn);
    }
    let is_denial = |(before, _): &(&str, &str)| !before.contains('\n') || before.contains("Script error:\n");
    if let Some((_, reason)) = result.split_once(DENIED).filter(is_denial) {
        row.add_said(reason, Phase::Call, payload.call_id, Action::Block);
    }
}

fn row(bytes: &[u8], detail: Detail) -> serde_json::Result<Row> {
    let Line { timestamp, payload } = serde_json::from_slice(bytes)?;
    let branch = payload.git["branch"].as_str().map(str::to_owned);
    let mut row = Row { time: timestamp, cwd: payload.cwd.clone(), branch, ..Row::default() };
    if detail.messages {
        add_said(&payload, &mut row);
    }
    match (payload.kind, payload.item) {
        ("item_completed", Some(item)) => item.add_to(&mut row, detail),
        ("thread_rolled_back", _) if payload.num_turns > 0 => {
            let prompt = Anchor { key: "type", value: Some("UserMessage".to_owned()), nth: payload.num_turns };
            row.entries.push(Entry::GoesOnFrom(prompt));
        }
        _ => {}
    }
    Ok(row)
}
