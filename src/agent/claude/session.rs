//! What a session really did, from its transcript and those of its subagents.

use std::cell::OnceCell;
use std::collections::BTreeMap;
use std::io;
use std::path::{Path, PathBuf};
use std::rc::Rc;

use memchr::memmem::Finder;
use rayon::prelude::*;
use serde::Deserialize;

use super::payload;
use super::transcript::{self, Lines, Outcome, Row};
use crate::event::{Effect, Object};
use crate::host::{Deed, History, Past, Step};
use crate::paths;

/// How many bytes of a transcript one thread takes at a time.
const PART: u64 = 2 << 20;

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
    match payload::tool(tool, Object::new()).effects.first()? {
        Effect::Run { .. } => Some(Deed::Command { text: gist.command?, cwd: paths::portable(cwd) }),
        Effect::Write { .. } => Some(Deed::Made { path: paths::join(cwd, &gist.file_path?) }),
        _ => None,
    }
}

/// What a row says about a call.
enum Fact {
    Called {
        id: String,
        tool: String,
        deed: Deed,
    },
    /// A transcript keeps the call as the model made it. What ran instead is in the hook's reply.
    Rewritten {
        id: String,
        gist: Gist,
        cwd: String,
    },
    Ended {
        id: String,
        outcome: Outcome,
        time: String,
    },
}

/// What one part of a transcript adds to the history.
#[derive(Default)]
struct Findings {
    facts: Vec<Fact>,
    last_prompt: Option<String>,
}

fn facts_of_calls<'a>(row: &'a Row<'_>) -> impl Iterator<Item = Fact> + 'a {
    let called = row.blocks("tool_use").filter_map(|call| {
        let deed = deed(call.name, transcript::decode(call.input?)?, &row.cwd)?;
        Some(Fact::Called { id: call.id.to_owned(), tool: call.name.to_owned(), deed })
    });
    let rewritten = row.attachment.iter().filter(|hook| hook.kind == "hook_success").filter_map(|hook| {
        let gist = Gist::deserialize(&hook.reply()?["hookSpecificOutput"]["updatedInput"]).ok()?;
        Some(Fact::Rewritten { id: hook.tool_use_id.to_owned(), gist, cwd: row.cwd.to_string() })
    });
    let ended = row.blocks("tool_result").map(|result| Fact::Ended {
        id: result.id.to_owned(),
        outcome: row.outcome(result),
        time: row.timestamp.to_string(),
    });
    called.chain(rewritten).chain(ended)
}

impl Recorder {
    /// Gives `done` each step that this row completes.
    pub fn feed(&mut self, row: &Row<'_>, done: impl FnMut(Step)) {
        facts_of_calls(row).filter_map(|fact| self.learn(fact)).map(|(_, step)| step).for_each(done);
    }

    /// The step that a fact completes, with its time.
    fn learn(&mut self, fact: Fact) -> Option<(String, Step)> {
        match fact {
            Fact::Called { id, tool, deed } => drop(self.pending.insert(id, (tool, deed))),
            Fact::Rewritten { id, gist, cwd } => {
                let (tool, pending) = self.pending.get_mut(&id)?;
                *pending = deed(tool, gist, &cwd)?;
            }
            Fact::Ended { id, outcome, time } => {
                let (_, deed) = self.pending.remove(&id).filter(|_| outcome != Outcome::Refused)?;
                return Some((time, Step { deed, ok: outcome == Outcome::Succeeded }));
            }
        }
        None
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
        let (main, subagents) = (&self.path, transcript::subagents(&self.path));
        for path in std::iter::once(main).chain(&subagents) {
            let mut recorder = Recorder::default();
            let parts = gather(path, &["\"tool_use\"", "\"user\"", "updatedInput"], |part: &mut Findings, row, _| {
                part.facts.extend(facts_of_calls(row));
                if path == main {
                    part.last_prompt = row.prompt().or(part.last_prompt.take());
                }
            })?;
            for part in parts {
                steps.extend(part.facts.into_iter().filter_map(|fact| recorder.learn(fact)));
                last_prompt = part.last_prompt.or(last_prompt);
            }
        }
        if !subagents.is_empty() {
            steps.sort_by(|(a, _), (b, _)| a.cmp(b));
        }
        Ok(History { steps: steps.into_iter().map(|(_, step)| step).collect(), last_prompt })
    }

    fn read_transcript(&self) -> io::Result<String> {
        let parts = gather(&self.path, &["\"user\"", "\"assistant\""], |text: &mut String, row, line| {
            if is_conversation(row) {
                text.extend([&String::from_utf8_lossy(line), "\n"]);
            }
        })?;
        Ok(parts.into_iter().collect())
    }
}

/// What `visit` collects from the rows that hold one of `needles`, for each part of the file in order. The parts of
/// a large file are read on all cores. A missing file has no rows, and a damaged line is passed over.
fn gather<T: Default + Send>(
    path: &Path,
    needles: &[&str],
    visit: impl Fn(&mut T, &Row<'_>, &[u8]) + Sync,
) -> io::Result<Vec<T>> {
    let finders: Vec<Finder<'_>> = needles.iter().map(Finder::new).collect();
    let read = |part: u64| {
        let (mut lines, mut found) = (Lines::open(path)?.within(part * PART..(part + 1) * PART)?, T::default());
        while lines.advance()? {
            let line = lines.line.trim_ascii_end();
            // A row that has one mostly has it near its start, which spares a search of all its output for the others.
            let holds = |part: &[u8]| finders.iter().any(|finder| finder.find(part).is_some());
            if holds(&line[..line.len().min(512)]) || holds(line) {
                Row::read(line, |row| visit(&mut found, row, line));
            }
        }
        Ok(found)
    };
    match path.metadata() {
        Err(error) if error.kind() == io::ErrorKind::NotFound => Ok(Vec::new()),
        file => match file?.len().div_ceil(PART) {
            0 | 1 => Ok(vec![read(0)?]),
            parts => (0..parts).into_par_iter().map(read).collect(),
        },
    }
}

fn once<T>(cell: &OnceCell<Rc<T>>, read: impl FnOnce() -> io::Result<T>) -> io::Result<Rc<T>> {
    match cell.get() {
        Some(known) => Ok(known.clone()),
        None => read().map(|value| cell.get_or_init(|| Rc::new(value)).clone()),
    }
}

impl Past for OnDisk {
    fn count(&self) -> io::Result<usize> {
        Ok(once(&self.history, || self.read_history())?.steps.len())
    }

    fn sort(&self, step: usize) -> crate::host::Sort {
        self.call(step).map_or(crate::host::Sort::Other, |call| crate::host::Sort::of(&call.tool))
    }

    fn call(&self, step: usize) -> io::Result<crate::host::PastCall> {
        Ok(once(&self.history, || self.read_history())?.steps[step].as_call())
    }

    fn last_prompt(&self) -> io::Result<Option<String>> {
        Ok(once(&self.history, || self.read_history())?.last_prompt.clone())
    }

    fn transcript(&self) -> io::Result<Rc<String>> {
        once(&self.transcript, || self.read_transcript())
    }
}
