//! What a session really did, from its transcript and those of its subagents.

use std::cell::OnceCell;
use std::collections::BTreeMap;
use std::io;
use std::path::{Path, PathBuf};
use std::rc::Rc;

use memchr::memmem::Finder;
use serde::Deserialize;

use super::payload;
use super::transcript::{self, Lines, Outcome, Row};
use crate::event::{Object, Shape};
use crate::host::{Deed, History, Past, Step};
use crate::paths;

/// Pairs calls with their results. A call counts once it has a result, so the call in hand never does.
#[derive(Default)]
pub struct Recorder {
    pending: BTreeMap<String, (String, Deed)>,
}

/// The keys of a call's input that say what it did. The rest, such as a file's text, is skipped.
#[derive(Deserialize)]
struct Gist {
    command: Option<String>,
    #[serde(alias = "notebook_path")]
    file_path: Option<String>,
}

fn deed(tool: &str, gist: Gist, cwd: &str) -> Option<Deed> {
    match payload::tool(tool, Object::new()).shape {
        Shape::Shell { .. } => Some(Deed::Command { text: gist.command?, cwd: paths::portable(cwd) }),
        Shape::Write { .. } => Some(Deed::Edit { path: paths::join(cwd, &gist.file_path?) }),
        _ => None,
    }
}

impl Recorder {
    /// Gives `done` each step that this row completes.
    pub fn feed(&mut self, row: &Row<'_>, mut done: impl FnMut(Step)) {
        for call in row.blocks("tool_use") {
            let found = call.input.and_then(transcript::decode).and_then(|gist| deed(call.name, gist, &row.cwd));
            self.pending.extend(found.map(|deed| (call.id.to_owned(), (call.name.to_owned(), deed))));
        }
        // A transcript keeps the call as the model made it. What ran instead is in the hook's reply.
        if let Some(hook) = row.attachment.as_ref().filter(|hook| hook.kind == "hook_success")
            && let Some((tool, pending)) = self.pending.get_mut(hook.tool_use_id)
            && let Some(gist) =
                hook.reply().and_then(|reply| Gist::deserialize(&reply["hookSpecificOutput"]["updatedInput"]).ok())
            && let Some(rewritten) = deed(tool, gist, &row.cwd)
        {
            *pending = rewritten;
        }
        for result in row.blocks("tool_result") {
            match (self.pending.remove(result.id), row.outcome(result)) {
                (None, _) | (_, Outcome::Refused) => {}
                (Some((_, deed)), outcome) => done(Step { deed, ok: outcome == Outcome::Succeeded }),
            }
        }
    }
}

/// Whether a row belongs in the field `transcript`. What hooks said does not, or a rule's advice would satisfy it.
pub fn is_conversation(row: &Row<'_>) -> bool {
    let from_hook = row.is_meta && row.text().lines().next().is_some_and(|first| first.contains(" hook "))
        || row.blocks("tool_result").any(|result| row.outcome(result) == Outcome::Refused);
    matches!(&*row.kind, "user" | "assistant") && !from_hook
}

pub struct OnDisk {
    path: PathBuf,
    history: OnceCell<Rc<History>>,
    transcript: OnceCell<Rc<String>>,
}

impl OnDisk {
    pub fn new(path: &str) -> OnDisk {
        OnDisk { path: path.into(), history: OnceCell::new(), transcript: OnceCell::new() }
    }

    fn read_history(&self) -> io::Result<History> {
        let (mut steps, mut last_prompt) = (Vec::new(), None);
        let subagents = transcript::subagents(&self.path);
        for path in std::iter::once(&self.path).chain(&subagents) {
            let mut recorder = Recorder::default();
            each_row(path, &["\"tool_use\"", "\"user\"", "updatedInput"], |row, _| {
                recorder.feed(row, |step| steps.push((row.timestamp.to_string(), step)));
                last_prompt = row.prompt().filter(|_| path == &self.path).or(last_prompt.take());
            })?;
        }
        if !subagents.is_empty() {
            steps.sort_by(|(a, _), (b, _)| a.cmp(b));
        }
        Ok(History { steps: steps.into_iter().map(|(_, step)| step).collect(), last_prompt })
    }

    fn read_transcript(&self) -> io::Result<String> {
        let mut text = String::new();
        each_row(&self.path, &["\"user\"", "\"assistant\""], |row, line| {
            if is_conversation(row) {
                text.extend([&String::from_utf8_lossy(line), "\n"]);
            }
        })?;
        Ok(text)
    }
}

/// The rows that hold one of `needles`. A missing file has none, and a damaged line is passed over.
fn each_row(path: &Path, needles: &[&str], mut visit: impl FnMut(&Row<'_>, &[u8])) -> io::Result<()> {
    let finders: Vec<Finder<'_>> = needles.iter().map(Finder::new).collect();
    let mut lines = match Lines::open(path) {
        Err(error) if error.kind() == io::ErrorKind::NotFound => return Ok(()),
        opened => opened?,
    };
    while lines.advance()? {
        let line = lines.line.trim_ascii_end();
        // A row that has one mostly has it near its start, which spares a search of all its output for the others.
        let holds = |part: &[u8]| finders.iter().any(|finder| finder.find(part).is_some());
        if holds(&line[..line.len().min(512)]) || holds(line) {
            Row::read(line, |row| visit(row, line));
        }
    }
    Ok(())
}

fn once<T>(cell: &OnceCell<Rc<T>>, read: impl FnOnce() -> io::Result<T>) -> io::Result<Rc<T>> {
    match cell.get() {
        Some(known) => Ok(known.clone()),
        None => read().map(|value| cell.get_or_init(|| Rc::new(value)).clone()),
    }
}

impl Past for OnDisk {
    fn history(&self) -> io::Result<Rc<History>> {
        once(&self.history, || self.read_history())
    }

    fn transcript(&self) -> io::Result<Rc<String>> {
        once(&self.transcript, || self.read_transcript())
    }
}
