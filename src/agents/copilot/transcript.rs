//! The rows of Copilot's transcript. It has a call as the model made it, before any rewrite.

use std::path::Path;
use std::time::{Duration, Instant};

use serde_json::Value;

use crate::agents::history::{Detail, Entry, Row, Transcripts, Way, lines};
use crate::agents::json::{self, text};
use crate::agents::reply::is_stop_reason;
use crate::rules::Action;
use crate::world::event::Phase;
use crate::world::past::Ending;

pub const FORMAT: Transcripts = Transcripts {
    folder: Some("session-state"),
    first_row_marks: &["\"session.start\"", "\"user.message\"", "\"tool.execution_start\""],
    row_marks: &["\"tool.execution_", "\"user.message\"", "\"assistant.message\"", "\"session.start\""],
    row,
    // When such a command ends, the client reads its output as if the model had asked.
    unchecked: &[Way {
        source: "a background command's output",
        mark: "\"read_target_state\"",
        part: "/data/result/content",
    }],
    ..Transcripts::NONE
};

/// What comes before the context that hooks add to a result.
const GUIDANCE: &str = "Additional guidance from postToolUse hooks:\n";

/// The client writes its rows once it has been quiet for a tenth of a second.
const PATIENCE: Duration = Duration::from_millis(600);

fn ending(data: &Value) -> Option<Ending> {
    let is_command = data["toolTelemetry"]["properties"]["executionMode"].is_string();
    match data["shellExecution"]["exitCode"].as_i64() {
        _ if matches!(text(&data["error"]["code"]), "denied" | "rejected") => None,
        _ if data["success"] == false => Some(Ending::Failed),
        Some(0) => Some(Ending::Succeeded),
        Some(_) => Some(Ending::Failed),
        // It was still running when the client stopped waiting.
        None if is_command || data["shellExecution"].is_object() => Some(Ending::Unknown),
        None => Some(Ending::Succeeded),
    }
}

fn add_result(data: &Value, row: &mut Row, detail: Detail) {
    let (id, ending) = (text(&data["toolCallId"]), ending(data));
    let (result, error) = (text(&data["result"]["content"]), text(&data["error"]["message"]));
    let (output, context) = result.split_once(GUIDANCE).unwrap_or((result, ""));
    row.is_conversation = ending.is_some() && context.is_empty();
    let output = if detail.outputs { [output, error].concat() } else { String::new() };
    row.entries.push(Entry::Result { id: id.to_owned(), ending, output });
    row.add_said(context, Phase::Output, id, Action::Warn);
    if ending.is_none() {
        row.add_said(error, Phase::Call, id, Action::Block);
    }
}

fn add_prompt(data: &Value, row: &mut Row) {
    let prompt = text(&data["content"]);
    if is_stop_reason(prompt) {
        row.add_stop_reason(prompt);
    } else if !row.in_subagent {
        row.is_conversation = true;
        row.entries.push(Entry::Prompt(prompt.to_owned()));
        let context = text(&data["transformedContent"]).rsplit_once("<system_reminder>").map_or("", |(_, after)| after);
        row.add_said(context, Phase::Prompt, "", Action::Warn);
    }
}

fn row(bytes: &[u8], detail: Detail) -> serde_json::Result<Row> {
    let line = Value::Object(serde_json::from_slice(bytes)?);
    let (id, time, data) = (text(&line["id"]).to_owned(), text(&line["timestamp"]).to_owned(), &line["data"]);
    let mut row = Row { id, time, in_subagent: line["agentId"].is_string(), ..Row::default() };
    match text(&line["type"]) {
        "session.start" | "session.resume" => {
            row.cwd = text(&data["context"]["cwd"]).to_owned();
            row.branch = data["context"]["branch"].as_str().map(str::to_owned);
        }
        "session.compaction_complete" => row.entries.push(Entry::Start("compact")),
        "user.message" => add_prompt(data, &mut row),
        "assistant.message" => {
            let words = Some(text(&data["content"])).filter(|words| !words.is_empty());
            row.is_conversation = true;
            row.entries.extend(words.map(str::to_owned).map(Entry::Words));
        }
        "tool.execution_start" => {
            let input = json::object(super::input_of(data["arguments"].clone()));
            let tool = super::tool(text(&data["toolName"]), input);
            row.entries.push(Entry::Call { id: text(&data["toolCallId"]).to_owned(), tool });
        }
        "tool.execution_complete" => add_result(data, &mut row, detail),
        _ => {}
    }
    Ok(row)
}

/// The model's last words, which a stop's payload lacks. Under the client, it waits for the row of the stop itself.
pub fn last_message(transcript: &Path) -> String {
    let (since, is_live) = (Instant::now(), std::env::var_os("COPILOT_CLI").is_some());
    let is_stop = |row: &str| row.contains("\"hook.start\"") && row.contains("agentStop");
    let mut tail = lines::tail(transcript).unwrap_or_default();
    while is_live && since.elapsed() < PATIENCE && !tail.lines().next_back().is_some_and(is_stop) {
        std::thread::sleep(Duration::from_millis(10));
        tail = lines::tail(transcript).unwrap_or_default();
    }
    let rows = tail.lines().rev().filter_map(|line| row(line.as_bytes(), Detail::default()).ok());
    if let Some(Entry::Words(words)) = rows.flat_map(|row| row.entries).next() { words } else { String::new() }
}
