//! What a session really did, from its transcripts.
//!
//! An agent's folder turns a line into a [`Row`]. The index notes where each call is, and is saved once the
//! transcript is long, so that a hook reads only the rows that are new. The journal adds the calls that the client
//! has not written yet, and is the whole history where there is no transcript to read.

pub mod archive;
pub mod index;
mod journal;
pub mod lines;
mod progress;
mod row;
pub mod unchecked;

use std::cell::{OnceCell, RefCell};
use std::io;
use std::path::{Path, PathBuf};
use std::rc::Rc;

use index::Reader;
use journal::Line;
pub use journal::record;
use progress::Progress;
pub use row::{Anchor, Detail, Entry, Lag, Row, Said, Transcripts, Way};

use super::Agent;
use crate::world::disk;
use crate::world::event::{Event, Tool};
use crate::world::past::{Answers, Ending, Past, PastCall, Sort, Test};

/// The history of the session that an event is from. Nothing is read until a rule asks.
pub struct Live {
    agent: &'static Agent,
    transcript: PathBuf,
    session_id: String,
    /// The call in hand, which is no part of its own history. Without an id, it is known by its command or its file.
    call_id: String,
    call_subject: Option<String>,
    /// Where a call ran whose row does not say.
    launch_dir: String,
    /// Whether it may write files of its own.
    may_save: bool,
    known: OnceCell<Result<Known, String>>,
}

struct Known {
    progress: Rc<Progress>,
    reader: RefCell<Reader>,
    /// The calls that follow those of the index, and a prompt that is later than its last.
    latest_calls: Vec<PastCall>,
    latest_prompt: Option<String>,
    began: String,
    answers: Answers,
}

fn subject_of(tool: &Tool) -> Option<&str> {
    tool.command().or(tool.path())
}

impl Live {
    pub fn new(event: &Event, may_save: bool) -> Live {
        let agent = super::of(event);
        Live {
            agent,
            transcript: agent.transcripts.folder.map(|_| PathBuf::from(&event.transcript_path)).unwrap_or_default(),
            session_id: event.session_id.clone(),
            call_id: event.call_id.clone(),
            call_subject: event.tool().filter(|_| event.call_id.is_empty()).and_then(subject_of).map(str::to_owned),
            launch_dir: event.launch_dir.clone().unwrap_or_default(),
            may_save,
            known: OnceCell::new(),
        }
    }

    /// The name, without an extension, of the files that are kept about this transcript. Another version of steerhook
    /// may work out other answers, so it has other files.
    fn saved(&self) -> Option<PathBuf> {
        let identity = format!("{} {}", env!("CARGO_PKG_VERSION"), self.transcript.display());
        disk::state_file("history", identity).filter(|_| self.may_save)
    }

    fn has_only_journal(&self) -> bool {
        !self.agent.keeps_transcripts() && !self.session_id.is_empty()
    }

    /// For a session with no record yet. A client makes the transcript a moment after the first event. If it names
    /// none, or one in a folder that is not there, it keeps none.
    fn check_that_session_is_new(&self) -> io::Result<()> {
        let is_new = self.has_only_journal() || self.transcript.parent().is_some_and(Path::is_dir);
        let cause = "the agent keeps none, so what the session did is not known";
        if is_new { Ok(()) } else { Err(io::Error::other(cause)) }
    }

    fn read(&self) -> io::Result<Known> {
        let (saved, lines) = (self.saved(), journal::lines(&self.session_id));
        let (progress, lines) = if self.transcript.exists() {
            (Rc::new(Progress::of(self.agent, &self.transcript, saved.as_deref())?), lines.unwrap_or_default())
        } else {
            if lines.as_ref().is_ok_and(Vec::is_empty) {
                self.check_that_session_is_new()?;
            }
            (Rc::default(), lines?)
        };
        let (index, mut reader) = (&progress.index, Reader::new(self.agent, progress.paths()));

        let began = lines.first().filter(|_| index.began.is_empty()).map_or(&*index.began, Line::time).to_owned();
        let (mut latest_calls, mut latest_prompt) = (Vec::new(), None);
        let mut listed = vec![index::hash_of(&self.call_id)];
        for line in lines {
            match line {
                Line::Prompt { time, text } if time > index.prompted => latest_prompt = Some(text),
                Line::Call { time, id, name, input, cwd, ending } if index.lacks(&id, &time) => {
                    let tool = (self.agent.tool)(&name, input);
                    let is_alike = id.is_empty() && subject_of(&tool) == self.call_subject.as_deref();
                    let is_in_hand = is_alike || !id.is_empty() && id == self.call_id;
                    if ending.is_some() || !is_in_hand {
                        latest_calls.push(PastCall::new(tool, cwd, ending.unwrap_or(Ending::Unknown)));
                    }
                    listed.push(index::hash_of(&id));
                }
                _ => {}
            }
        }
        for place in index.under_way().filter(|place| !listed.contains(&place.id)) {
            latest_calls.push(reader.call(place)?);
        }

        let (settled, shared) = (progress.settled, progress.clone());
        let fingerprint = move |count| shared.index.fingerprint(count, shared.seed);
        let answers = saved.filter(|_| settled > 0).map(|stem| Answers::saved(stem, settled, fingerprint));
        let answers = answers.unwrap_or_default();
        Ok(Known { progress, reader: RefCell::new(reader), latest_calls, latest_prompt, began, answers })
    }

    fn known(&self) -> io::Result<&Known> {
        let known = self.known.get_or_init(|| self.read().map_err(|error| error.to_string()));
        known.as_ref().map_err(|cause| io::Error::other(cause.clone()))
    }
}

impl Known {
    fn latest(&self, step: usize) -> Option<&PastCall> {
        self.latest_calls.get(step.checked_sub(self.progress.index.count())?)
    }
}

impl Past for Live {
    fn count(&self) -> io::Result<usize> {
        self.known().map(|known| known.progress.index.count() + known.latest_calls.len())
    }

    fn sort(&self, step: usize) -> Sort {
        let Ok(known) = self.known() else { return Sort::Other };
        match known.progress.index.place(step) {
            Some(place) => place.sort,
            None => known.latest(step).map_or(Sort::Other, |call| Sort::of(&call.tool)),
        }
    }

    fn call(&self, step: usize) -> io::Result<PastCall> {
        let known = self.known()?;
        let mut call = match known.progress.index.place(step) {
            Some(place) => known.reader.borrow_mut().call(place)?,
            None => known.latest(step).cloned().ok_or(io::ErrorKind::NotFound)?,
        };
        if call.cwd.is_empty() {
            call.cwd.clone_from(&self.launch_dir);
        }
        Ok(call)
    }

    fn last_prompt(&self) -> io::Result<Option<String>> {
        let known = self.known()?;
        match known.progress.index.last_prompt {
            Some(offset) if known.latest_prompt.is_none() => known.reader.borrow_mut().prompt(offset).map(Some),
            _ => Ok(known.latest_prompt.clone()),
        }
    }

    fn transcript(&self) -> io::Result<Rc<String>> {
        if self.has_only_journal() {
            return Ok(Rc::new(journal::text(&self.session_id)));
        } else if !self.transcript.exists() {
            return self.check_that_session_is_new().map(|()| Rc::default());
        }
        progress::whole_conversation(self.agent, &self.transcript).map(Rc::new)
    }

    fn search_transcript(&self, question: &str, is_match: Test<'_>) -> io::Result<bool> {
        if !self.transcript.exists() {
            return Ok(is_match(&self.transcript()?) == Some(true));
        }
        let extension = format!("{:016x}", xxhash_rust::xxh3::xxh3_64(format!("transcript {question}").as_bytes()));
        let saved = self.saved().map(|stem| stem.with_extension(extension));
        progress::search_conversation(self.agent, &self.transcript, saved.as_deref(), is_match)
    }

    fn answers(&self) -> Option<&Answers> {
        self.known().ok().map(|known| &known.answers)
    }

    fn is_younger_than_session(&self, path: &str) -> Option<bool> {
        let began: jiff::Timestamp = self.known().ok()?.began.parse().ok()?;
        let born = jiff::Timestamp::try_from(std::fs::symlink_metadata(path).ok()?.created().ok()?).ok()?;
        Some(born >= began)
    }
}
