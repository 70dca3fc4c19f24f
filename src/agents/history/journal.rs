//! A short record of the turn's calls, since every client but Codex writes its transcript late.
//!
//! Without it, `git push` would not see the failed test that the same model message ran just before. It is kept only
//! while a rule needs it, holds no file's text and no secret that steerhook knows, and starts afresh at each prompt
//! once the transcript exists. For an agent whose transcripts steerhook does not read, it has the whole session.

use std::io::{self, Write};
use std::path::{Path, PathBuf};

use serde::{Deserialize, Serialize};
use serde_json::Value;

use super::Lag;
use crate::agents::{self, json};
use crate::effects::Call;
use crate::facts::secrets;
use crate::world::disk;
use crate::world::event::{Event, Kind, Object, Phase, Tool};
use crate::world::past::{Ending, Sort};

/// At this size it starts afresh, if there is a transcript.
const MAX_TURN: u64 = 1 << 20;
/// At this size it takes no more.
const MAX_SIZE: u64 = 16 << 20;
/// A longer text in the input of a call that runs no command is left out.
const MAX_TEXT: usize = 2000;
/// How many calls may be under way together.
const MAX_AT_ONCE: usize = 32;

#[derive(Serialize, Deserialize)]
pub enum Line {
    /// What the user typed.
    Prompt { time: String, text: String },
    /// With no `ending`, it is about to run.
    Call { time: String, id: String, name: String, input: Object, cwd: String, ending: Option<Ending> },
}

impl Line {
    pub fn time(&self) -> &str {
        let (Line::Prompt { time, .. } | Line::Call { time, .. }) = self;
        time
    }

    /// Whether both are about one call: before and after it, or as two registered hooks saw it.
    fn replaces(&self, earlier: &Line) -> bool {
        let (Line::Call { id, input, .. }, Line::Call { id: old_id, input: old_input, ending, .. }) = (self, earlier)
        else {
            return false;
        };
        // A rewrite changes the input, and some gateways use an id again.
        let has_same_command = input.get("command").is_some_and(|it| Some(it) == old_input.get("command"));
        let is_same = match ending {
            None => !id.is_empty() || has_same_command || input == old_input,
            Some(_) => !id.is_empty() && input == old_input,
        };
        id == old_id && is_same
    }
}

/// `None` without a session or a folder for state.
fn path(session_id: &str) -> Option<PathBuf> {
    Some(disk::state_file("turns", session_id).filter(|_| !session_id.is_empty())?.with_extension("jsonl"))
}

/// Empty if none is kept.
pub fn text(session_id: &str) -> String {
    let bytes = path(session_id).and_then(|path| disk::read(&path, u64::MAX).ok());
    String::from_utf8_lossy(&bytes.unwrap_or_default()).into_owned()
}

/// Fails if it has had to leave some of the session out.
pub fn lines(session_id: &str) -> io::Result<Vec<Line>> {
    let text = text(session_id);
    if text.len() as u64 >= MAX_SIZE {
        return Err(io::Error::other("the agent keeps none, and steerhook's own record is full"));
    }
    let mut lines: Vec<Line> = Vec::new();
    for line in text.lines().filter_map(|line| serde_json::from_str::<Line>(line).ok()) {
        if let Some(at) = (0..lines.len()).rev().take(MAX_AT_ONCE).find(|at| line.replaces(&lines[*at])) {
            lines.remove(at);
        }
        lines.push(line);
    }
    Ok(lines)
}

/// Adds an event that no rule has stopped, if the transcript may be slow to show it. Unless some rule reads the
/// session, that is only which files were written, as any guard may ask.
pub fn record(call: &Call, a_rule_reads_session: bool) {
    let (event, agent) = (&call.event, agents::of(&call.event));
    let lag = agent.transcripts.lag;
    let is_unseen_write = lag == Lag::Message && event.tool().is_some_and(|tool| Sort::of(tool) == Sort::Writes);
    if !a_rule_reads_session && !is_unseen_write && agent.keeps_transcripts() {
        return;
    }
    let has_transcript = agent.keeps_transcripts() && Path::new(&event.transcript_path).is_file();
    let is_lacking = match event.phase() {
        // These agents may have the hook judge all calls of a message before they run any.
        Phase::Call => lag == Lag::Message,
        Phase::Prompt | Phase::Output => lag != Lag::None || !has_transcript,
        Phase::Stop | Phase::Start => false,
    };
    if is_lacking {
        add(call, has_transcript);
    }
}

/// Without a transcript the journal is the only history, so nothing is dropped from it.
fn add(call: &Call, has_transcript: bool) -> Option<()> {
    let (path, line) = (path(&call.event.session_id)?, line_for(call)?);
    let size = path.metadata().map(|found| found.len()).ok();
    let is_new_turn = matches!(line, Line::Prompt { .. });
    let bytes = serde_json::to_string(&line).ok()? + "\n";
    if size.is_none() || has_transcript && (is_new_turn || size >= Some(MAX_TURN)) {
        disk::keep(&path, bytes.as_bytes());
    } else if size < Some(MAX_SIZE) {
        std::fs::File::options().append(true).open(path).ok()?.write_all(bytes.as_bytes()).ok()?;
    }
    Some(())
}

fn line_for(call: &Call) -> Option<Line> {
    let (event, time) = (&call.event, format!("{:.3}", jiff::Timestamp::now()));
    // An empty prompt stands for the place, whose secrets are the ones to leave out.
    let prompt = Event { launch_dir: event.launch_dir.clone(), ..Event::new(Kind::Prompt(String::new()), &event.cwd) };
    let place = Call::new(prompt, agents::host(event, false), call.config.clone());
    if let Kind::Prompt(text) = &event.kind {
        return Some(Line::Prompt { time, text: secrets::redact(&place, text) });
    }
    let tool = event.tool()?;
    let mut input = Value::Object(tool.input.clone());
    for text in json::texts_under(&mut input, |_| true) {
        if tool.command().is_none() {
            drop_file_text(tool, text);
        }
        *text = secrets::redact(&place, text);
    }
    let (id, name, cwd) = (event.call_id.clone(), tool.own_name.clone(), event.cwd.clone());
    Some(Line::Call { time, id, name, input: json::object(input), cwd, ending: event.output().map(|_| event.ending) })
}

/// Of a call that writes, only the names of its files are kept. Of a patch, that is its headings.
fn drop_file_text(tool: &Tool, text: &mut String) {
    if text.starts_with("*** Begin Patch") {
        *text = text.split_inclusive('\n').filter(|line| line.starts_with("*** ")).collect();
    } else if text.len() > MAX_TEXT || Sort::of(tool) == Sort::Writes && Some(text.as_str()) != tool.path() {
        text.clear();
    }
}
