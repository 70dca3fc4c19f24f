//! The log of what steerhook stopped, said and saw go. It is a file of rows for each day, in the state folder.
//!
//! It holds no secret and no file's text: a command is redacted, and of any other call there is only its tool and path.

use std::collections::{BTreeMap, HashMap};
use std::path::PathBuf;

use serde::{Deserialize, Serialize};
use xxhash_rust::xxh3::xxh3_64;

use super::changes::{Gone, project_of};
use crate::effects::{Call, is_selected};
use crate::engine::verdict::Verdict;
use crate::facts::{loss, secrets};
use crate::rules::Action;
use crate::shell::Output;
use crate::shell::programs::Trait;
use crate::world::config::LogDetail;
use crate::world::disk;
use crate::world::event::Phase;
use crate::world::stamp::{self, SECOND, Time};

/// Past this, a day's file takes only losses.
const MAX_DAY: u64 = 16 << 20;
/// How much of a command is redacted, and how many characters of that are kept.
const MAX_READ: usize = 8 << 10;
const MAX_SHOWN: usize = 300;
const SHORTEST_PASSWORD: usize = 7;

#[derive(Debug, Clone, Copy, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize)]
#[serde(rename_all = "lowercase")]
pub enum Kind {
    Block,
    Ask,
    Warn,
    Rewrite,
    Redact,
    /// A rule would have stopped it, and the user had run `steerhook allow`.
    Allowed,
    Approve,
    Pass,
    Loss,
}

#[derive(Debug, Clone, Serialize, Deserialize)]
pub struct Entry {
    pub id: String,
    pub time: Time,
    pub project: String,
    pub agent: String,
    pub session: String,
    pub kind: Kind,
    pub rules: Vec<String>,
    pub call: String,
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub gone: Vec<Gone>,
    /// Such as `yes` or `undone`. It is stored in a row of its own.
    #[serde(skip)]
    pub followed_by: Option<String>,
}

#[derive(Serialize, Deserialize)]
#[serde(untagged)]
enum Row {
    Entry(Entry),
    Sequel { after: String, came: String },
}

const UNFINISHED: &str = "(you, or a call that did not end)";
pub const YES: &str = "yes";
pub const UNDONE: &str = "undone";

fn folder() -> Option<PathBuf> {
    Some(disk::state_folder()?.join("log"))
}

/// The log is a help, and failing to write it changes no verdict.
fn append(row: &Row, days: u32) -> Option<()> {
    let folder = folder()?;
    let file = folder.join((stamp::now() / (24 * 60 * 60 * SECOND)).to_string());
    match file.metadata() {
        Err(_) => disk::remove_older(&folder, days),
        Ok(found) if found.len() > MAX_DAY && matches!(row, Row::Entry(entry) if entry.gone.is_empty()) => return None,
        Ok(_) => {}
    }
    disk::append_row(&file, row).ok()
}

pub fn note_sequel(id: &str, came: &str, days: u32) {
    append(&Row::Sequel { after: id.to_owned(), came: came.to_owned() }, days);
}

/// Oldest first.
pub fn read() -> Vec<Entry> {
    let (mut entries, mut sequels) = (Vec::new(), HashMap::new());
    for row in folder().iter().flat_map(|folder| disk::files_in(folder)).flat_map(|file| disk::rows(&file)) {
        match row {
            Row::Entry(entry) => entries.push(entry),
            Row::Sequel { after, came } => drop(sequels.insert(after, came)),
        }
    }
    entries.iter_mut().for_each(|entry| entry.followed_by = sequels.remove(&entry.id));
    entries.sort_by_key(|entry| entry.time);
    entries
}

/// A file that holds the id of a question's entry until its call has run, which is how a yes shows.
fn open_question(call: &Call) -> Option<PathBuf> {
    let (event, tool) = (&call.event, call.event.tool()?);
    let subject = if event.call_id.is_empty() { tool.command().or(tool.path())? } else { &event.call_id };
    disk::state_file("asked", format!("{} {subject}", event.session_id))
}

/// Notes what became of an event.
pub fn record(call: &Call, verdict: &Verdict, gone: &[Gone]) {
    let (phase, days) = (call.event.phase(), call.config.undo.days);
    if phase == Phase::Output
        && let Some(question) = open_question(call)
        && let Ok(id) = std::fs::read_to_string(&question)
    {
        note_sequel(&id, YES, days);
        let _ = std::fs::remove_file(question);
    }
    let kinds = kinds_in(call, verdict, gone);
    if kinds.is_empty() || call.event.is_repeat {
        return;
    }
    let (time, described) = (stamp::now(), describe(call));
    for (kind, rules) in kinds {
        let id = format!("{:08x}", xxh3_64(format!("{time} {kind:?} {}", std::process::id()).as_bytes()) as u32);
        if let Some(question) = open_question(call).filter(|_| kind == Kind::Ask) {
            question.parent().inspect(|folder| disk::remove_older(folder, 1));
            let _ = disk::save_private(&question, id.as_bytes());
        }
        let entry = Entry {
            id,
            time,
            project: project_of(call),
            agent: call.event.agent.to_owned(),
            session: call.event.session_id.clone(),
            kind,
            rules,
            call: if kind == Kind::Loss && phase == Phase::Prompt { UNFINISHED.into() } else { described.clone() },
            gone: if kind == Kind::Loss { gone.to_vec() } else { Vec::new() },
            followed_by: None,
        };
        append(&Row::Entry(entry), days);
    }
}

/// Each kind of thing that happened, with the rules behind it.
fn kinds_in(call: &Call, verdict: &Verdict, gone: &[Gone]) -> BTreeMap<Kind, Vec<String>> {
    let logs_all = call.config.log == LogDetail::All && call.event.is_before_call();
    let is_blocked = verdict.action() == Some(Action::Block);
    let on_failure = if verdict.cannot_ask { Action::Block } else { Action::Ask };
    let failed = verdict.failures.iter().filter(|failure| failure.asks);
    let failed = failed.map(|failure| (on_failure, failure.rule.as_deref().unwrap_or("steerhook")));
    let lost = call.record.get().map(|record| record.lost()).unwrap_or_default();
    let reports_loss = |rule: &str| {
        verdict.hits.iter().any(|hit| hit.rule == rule && lost.iter().any(|lost| hit.message.contains(&lost.summary)))
    };
    let mut kinds: BTreeMap<Kind, Vec<String>> = BTreeMap::new();
    for (action, rule) in verdict.hits.iter().map(|hit| (hit.action, hit.rule.as_str())).chain(failed) {
        let kind = match action {
            Action::Block => Kind::Block,
            Action::Ask if !is_blocked => Kind::Ask,
            Action::Rewrite if call.event.output().is_some() => Kind::Redact,
            Action::Rewrite => Kind::Rewrite,
            Action::Warn if reports_loss(rule) => Kind::Loss,
            Action::Warn => Kind::Warn,
            Action::Approve if logs_all => Kind::Approve,
            _ => continue,
        };
        let rules = kinds.entry(kind).or_default();
        if !rules.iter().any(|known| known == rule) {
            rules.push(rule.to_owned());
        }
    }
    if !verdict.waived.is_empty() && !is_blocked {
        kinds.insert(Kind::Allowed, verdict.waived.clone());
    }
    if !gone.is_empty() || logs_all && kinds.is_empty() {
        kinds.entry(if gone.is_empty() { Kind::Pass } else { Kind::Loss }).or_default();
    }
    kinds
}

fn describe(call: &Call) -> String {
    let Some(tool) = call.event.tool() else { return format!("({:?})", call.event.phase()).to_lowercase() };
    let Some(script) = call.script() else {
        return format!("{} {}", tool.name, tool.path().map(|path| loss::shown(call, path)).unwrap_or_default());
    };
    // In a line that writes files, the data may be their text.
    let line = &script.line;
    let hides_data = line.text.contains('\n') || call.writes().iter().any(|file| file.new_text(call).is_some());
    let mut text = String::new();
    for (range, is_data) in line.marks.data_runs().take_while(|(range, _)| range.start < MAX_READ) {
        text += if is_data && hides_data { "…" } else { line.text.get(range).unwrap_or_default() };
    }
    text.truncate(text.floor_char_boundary(MAX_READ));
    // A password that is piped in or stored has no name beside it by which redaction would know it.
    for command in &line.commands {
        let is_piped = command.usage().has(Trait::Prints) && matches!(command.output, Output::Piped(_));
        let stores = is_selected(command, ["* ** secret|secrets|kv set|put|create|add", "* ** put-secret-value"]);
        let words = command.args.iter().filter(|_| is_piped || stores).map(|word| word.value.as_str());
        for word in words.skip(if stores { 2 } else { 0 }).filter(|word| word.len() >= SHORTEST_PASSWORD) {
            text = text.replace(word, "…");
        }
    }
    // `echo` joins its words, which may then be a passphrase.
    let prints = line.commands.iter().any(|command| command.usage().has(Trait::Prints));
    let text = if !prints && secrets::has_only_plain_words(call, &text) { text } else { secrets::redact(call, &text) };
    text.chars().take(MAX_SHOWN).collect()
}
