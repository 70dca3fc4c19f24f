//! The rows of Gemini's transcript. A message is written again, with all of its calls, whenever one of them ends.

use serde_json::Value;

use super::{SHELL, ending_of_command, tool, typed_part};
use crate::agents::history::{Anchor, Detail, Entry, Row, Transcripts};
use crate::agents::json::{self, items, text};
use crate::agents::reply::{REWRITTEN, is_stop_reason};
use crate::rules::Action;
use crate::world::disk;
use crate::world::event::Phase;
use crate::world::past::Ending;

pub const FORMAT: Transcripts = Transcripts {
    folder: Some("tmp"),
    first_row_marks: &["\"projectHash\""],
    row_marks: &["\"user\"", "\"gemini\"", "\"$rewindTo\""],
    row,
    // A project's transcripts are in its folder `chats`, beside a file that names the project.
    folder_of: |transcript| {
        Some(disk::read_text(&transcript.parent()?.with_file_name(".project_root"), 4096).ok()?.trim().to_owned())
    },
    ..Transcripts::NONE
};

const DENIED: &str = "Tool execution blocked: ";
/// How the client shows a result that a hook replaced.
const REPLACED: &str = "Tool result blocked: ";

/// What hooks added to a text.
fn hook_context(text: &str) -> &str {
    let after = text.rsplit_once("<hook_context>").map_or("", |(_, after)| after);
    after.split_once("</hook_context>").map_or("", |(context, _)| context)
}

/// A call that has ended, with its result.
fn add_call(call: &mut Value, row: &mut Row, detail: Detail) {
    let input = json::object(json::remove(call, "args"));
    let (id, response) = (text(&call["id"]), &call["result"][0]["functionResponse"]["response"]);
    let result = response["output"].as_str().unwrap_or(text(&response["error"]));
    let (context, is_replaced) = (hook_context(result), text(&call["resultDisplay"]).starts_with(REPLACED));
    let ending = match text(&call["status"]) {
        _ if result.starts_with(DENIED) => None,
        "cancelled" => None,
        "error" if !is_replaced => Some(Ending::Failed),
        _ if call["name"] == SHELL => Some(ending_of_command(result)),
        "error" => Some(Ending::Unknown),
        _ if call["resultDisplay"]["isNewFile"] == false => Some(Ending::Overwrote),
        _ => Some(Ending::Succeeded),
    };
    row.is_conversation &= ending.is_some() && context.is_empty();
    row.time = text(&call["timestamp"]).max(&row.time).to_owned();
    row.entries.push(Entry::Call { id: id.to_owned(), tool: tool(text(&call["name"]), input) });
    let output = if detail.outputs { result.to_owned() } else { String::new() };
    row.entries.push(Entry::Result { id: id.to_owned(), ending, output });
    if detail.messages {
        row.add_said(result.strip_prefix(DENIED).unwrap_or_default(), Phase::Call, id, Action::Block);
        row.add_said(context, Phase::Call, id, Action::Warn);
        row.add_said(context.split_once(REWRITTEN).map_or("", |(said, _)| said), Phase::Call, id, Action::Rewrite);
        row.add_said(if is_replaced { result } else { "" }, Phase::Output, id, Action::Rewrite);
    }
}

fn add_prompt(texts: &[&str], row: &mut Row) {
    let typed = texts.first().map_or("", |text| typed_part(text));
    if is_stop_reason(typed) {
        row.add_stop_reason(typed);
    } else if !typed.is_empty() && !typed.starts_with("<session_context>") {
        row.is_conversation = true;
        row.entries.push(Entry::Prompt(typed.to_owned()));
        texts.iter().for_each(|text| row.add_said(hook_context(text), Phase::Prompt, "", Action::Warn));
    }
}

fn row(bytes: &[u8], detail: Detail) -> serde_json::Result<Row> {
    let mut line = Value::Object(serde_json::from_slice(bytes)?);
    let (id, time, mut calls) = (text(&line["id"]).into(), text(&line["timestamp"]).into(), line["toolCalls"].take());
    let mut row = Row { id, time, may_repeat: true, ..Row::default() };
    let parts = items(&line["content"]).map(|part| text(&part["text"]));
    let texts: Vec<&str> = [text(&line["content"])].into_iter().chain(parts).filter(|text| !text.is_empty()).collect();
    if line["type"] == "user" {
        add_prompt(&texts, &mut row);
    } else if line["type"] == "gemini" {
        row.is_conversation = true;
        if !texts.is_empty() {
            row.entries.push(Entry::Words(texts.join("\n")));
        }
        let has_ended = |call: &&mut Value| matches!(text(&call["status"]), "success" | "error" | "cancelled");
        calls.as_array_mut().into_iter().flatten().filter(has_ended).for_each(|call| add_call(call, &mut row, detail));
    } else if let Some(id) = line["$rewindTo"].as_str() {
        row.may_repeat = false;
        row.entries.push(Entry::GoesOnFrom(Anchor { key: "id", value: Some(id.to_owned()), nth: 1 }));
    }
    Ok(row)
}
