//! Where a session's calls are in its transcripts. It holds positions, and none of the session's text.
//!
//! A call counts once it has a result, so the call in hand never does, and one that was refused never will.

use std::io;
use std::path::{Path, PathBuf};

use serde::{Deserialize, Serialize};

use super::lines::{self, Lines};
use super::row::{Detail, Entry, Row};
use crate::agents::Agent;
use crate::text::paths;
use crate::world::past::{Ending, PastCall, Sort};

/// How many calls may be waiting for their results, and how far back a repeated result is recognised.
const RECENT: usize = 256;
/// How many bytes one reading may go back over in search of the rows that prompts follow.
const MAX_SEARCHED: u64 = 256 << 20;

/// A call's place. A long session has a hundred thousand, so the index keeps them as bytes that need no decoding.
#[derive(Debug, Clone, Copy, Serialize, Deserialize)]
pub struct Place {
    pub offset: u64,
    /// A hash of the call's id.
    pub id: u32,
    /// Which of the session's files. The first is its own, and the others are its subagents'.
    pub file: u16,
    pub sort: Sort,
    pub ending: Ending,
}

const PLACE_SIZE: usize = 16;
const SORTS: [Sort; 4] = [Sort::Runs, Sort::Writes, Sort::Reads, Sort::Other];
const ENDINGS: [Ending; 4] = [Ending::Succeeded, Ending::Overwrote, Ending::Failed, Ending::Unknown];

impl Place {
    fn to_bytes(self) -> [u8; PLACE_SIZE] {
        let number = u128::from(self.offset)
            | u128::from(self.id) << 64
            | u128::from(self.file) << 96
            | (self.sort as u128) << 112
            | (self.ending as u128) << 120;
        number.to_le_bytes()
    }

    fn from_bytes(bytes: [u8; PLACE_SIZE]) -> Place {
        let number = u128::from_le_bytes(bytes);
        Place {
            offset: number as u64,
            id: (number >> 64) as u32,
            file: (number >> 96) as u16,
            sort: SORTS[(number >> 112) as usize % SORTS.len()],
            ending: ENDINGS[(number >> 120) as usize % ENDINGS.len()],
        }
    }
}

pub fn hash_of(id: &str) -> u32 {
    xxhash_rust::xxh3::xxh3_64(id.as_bytes()) as u32
}

/// A call that has no result yet.
#[derive(Debug, Serialize, Deserialize)]
struct Waiting {
    place: Place,
    time: String,
    has_started: bool,
}

#[derive(Default, Serialize, Deserialize)]
pub struct Index {
    /// The calls that ran. They are saved after the rest.
    #[serde(skip)]
    pub places: Vec<u8>,
    waiting: Vec<Waiting>,
    /// Where the row of the latest prompt begins.
    pub last_prompt: Option<u64>,
    /// The times of the first row, of the latest prompt and of the latest result.
    pub began: String,
    pub prompted: String,
    ended: String,
    #[serde(skip)]
    searched: u64,
}

impl Index {
    pub fn count(&self) -> usize {
        self.places.len() / PLACE_SIZE
    }

    pub fn place(&self, step: usize) -> Option<Place> {
        self.places.as_chunks().0.get(step).copied().map(Place::from_bytes)
    }

    /// Tells these first calls from any others.
    pub fn fingerprint(&self, count: usize, seed: u64) -> u64 {
        xxhash_rust::xxh3::xxh3_64_with_seed(self.places.get(..count * PLACE_SIZE).unwrap_or_default(), seed)
    }

    fn has_lately(&self, id: u32) -> bool {
        (0..self.count()).rev().take(RECENT).filter_map(|step| self.place(step)).any(|place| place.id == id)
    }

    /// Whether it lacks the call that a hook saw end at this time. Some agents give a hook no id.
    pub fn lacks(&self, id: &str, time: &str) -> bool {
        // The client notes a result after the hook has seen it, so an earlier one is in the transcript.
        let is_later = time > self.ended.as_str();
        if id.is_empty() {
            return is_later;
        }
        let id = hash_of(id);
        !self.has_lately(id) && (is_later || self.waiting.iter().any(|call| call.place.id == id))
    }

    /// The calls that have begun in this turn, and whose results the transcript does not have yet.
    pub fn under_way(&self) -> impl Iterator<Item = Place> {
        let is_under_way =
            |call: &&Waiting| call.has_started && call.time >= self.prompted && !self.has_lately(call.place.id);
        self.waiting.iter().filter(is_under_way).map(|call| call.place)
    }

    /// Takes in one entry of the row at `offset` in one of the session's files. `transcript` is the first of those.
    pub fn learn(&mut self, row: &Row, entry: &Entry, file: usize, offset: u64, transcript: &Path) -> io::Result<()> {
        let Ok(file) = u16::try_from(file) else { return Ok(()) };
        let is_main = file == 0 && !row.in_subagent;
        match entry {
            Entry::Call { id, tool } | Entry::Rewritten { id, tool } | Entry::Started { id, tool } => {
                let place = Place { offset, id: hash_of(id), file, sort: Sort::of(tool), ending: Ending::Unknown };
                self.wait_for(place, &row.time, matches!(entry, Entry::Started { .. }));
            }
            Entry::Result { id, ending, .. } => {
                let id = hash_of(id);
                let call = self.waiting.iter().position(|call| call.place.id == id && call.place.file == file);
                let call = call.map(|at| self.waiting.remove(at));
                // A subagent's call may have begun in the session's own file.
                self.waiting.retain(|other| other.place.id != id || !other.has_started);
                if let Some((call, ending)) = call.zip(*ending).filter(|_| !(row.may_repeat && self.has_lately(id))) {
                    self.places.extend(Place { ending, ..call.place }.to_bytes());
                }
                self.ended = (&row.time).max(&self.ended).clone();
            }
            Entry::Prompt(_) if is_main => (self.last_prompt, self.prompted) = (Some(offset), row.time.clone()),
            Entry::GoesOnFrom(anchor) if is_main && self.count() > 0 => {
                let mut budget = MAX_SEARCHED - self.searched;
                if let Some(earlier) = lines::find_back(transcript, offset, anchor, &mut budget)? {
                    self.rewind_to(earlier);
                }
                self.searched = MAX_SEARCHED - budget;
            }
            Entry::GoesOnFrom(_) if is_main => {}
            _ => return Ok(()),
        }
        if self.began.is_empty() {
            self.began.clone_from(&row.time);
        }
        Ok(())
    }

    fn wait_for(&mut self, place: Place, time: &str, has_started: bool) {
        match self.waiting.iter_mut().find(|call| call.place.id == place.id && call.place.file == place.file) {
            // The row that says that a call has begun has it as it was before any rewrite.
            Some(call) if has_started => call.has_started = true,
            Some(call) => call.place = place,
            None => self.waiting.push(Waiting { place, time: time.to_owned(), has_started }),
        }
        if self.waiting.len() > RECENT {
            self.waiting.remove(0);
        }
    }

    /// Drops the calls that the session made after this offset, with those that its subagents made meanwhile.
    fn rewind_to(&mut self, offset: u64) {
        let own = (0..self.count()).rev().filter_map(|step| Some((step, self.place(step).filter(|at| at.file == 0)?)));
        if let Some((first_dropped, _)) = own.take_while(|(_, place)| place.offset > offset).last() {
            // A subagent's calls end before the call that started it.
            let is_own = |step: &usize| self.place(*step).is_some_and(|place| place.file == 0);
            let kept = (0..first_dropped).rfind(is_own).map_or(0, |step| step + 1);
            self.places.truncate(kept * PLACE_SIZE);
        }
    }
}

/// Fetches rows by their places. It keeps the last file open, since calls are mostly wanted in order.
pub struct Reader {
    agent: &'static Agent,
    files: Vec<PathBuf>,
    open: Option<(u16, Lines)>,
}

impl Reader {
    pub fn new(agent: &'static Agent, files: Vec<PathBuf>) -> Reader {
        Reader { agent, files, open: None }
    }

    fn row(&mut self, file: u16, offset: u64) -> io::Result<Row> {
        let lines = match &mut self.open {
            Some((open, lines)) if *open == file => lines,
            other => {
                let path = self.files.get(usize::from(file)).ok_or_else(changed)?;
                &mut other.insert((file, Lines::open(path, 4 << 10)?)).1
            }
        };
        lines.go_to(offset)?;
        lines.advance()?;
        lines::row_on(self.agent, &lines.line, Detail::default()).ok_or_else(changed)
    }

    pub fn call(&mut self, place: Place) -> io::Result<PastCall> {
        let row = self.row(place.file, place.offset)?;
        let tool = row.entries.into_iter().find_map(|entry| match entry {
            Entry::Call { id, tool } | Entry::Started { id, tool } | Entry::Rewritten { id, tool } => {
                (hash_of(&id) == place.id).then_some(tool)
            }
            _ => None,
        });
        Ok(PastCall::new(tool.ok_or_else(changed)?, paths::portable(&row.cwd), place.ending))
    }

    pub fn prompt(&mut self, offset: u64) -> io::Result<String> {
        let text = |entry| if let Entry::Prompt(text) = entry { Some(text) } else { None };
        self.row(0, offset)?.entries.into_iter().find_map(text).ok_or_else(changed)
    }
}

fn changed() -> io::Error {
    io::Error::other("it was changed while it was being read")
}
