//! The two readings of a live session's transcript: for the index of its calls, and for the field `transcript`.
//!
//! Each is saved with how far it has come, so that the next hook reads only what has been added.

use std::io;
use std::path::{Path, PathBuf};

use serde::{Deserialize, Serialize};

use super::index::Index;
use super::lines;
use crate::agents::Agent;
use crate::bounds::MAX_OWN_FILE;
use crate::world::disk;
use crate::world::past::Test;

/// Reading less than this costs less than saving, so a short session leaves no file.
const WORTH_SAVING: u64 = 256 << 10;
/// Long work is saved after this much, so that a hook that runs out of time has not worked in vain.
const BATCH: u64 = 16 << 20;
/// The largest transcript that is read into memory whole.
const MAX_WHOLE: u64 = 128 << 20;

#[derive(Default, Serialize, Deserialize)]
pub struct Progress {
    /// The session's own transcript comes first.
    files: Vec<Read>,
    /// Differs for each index that was begun afresh.
    pub seed: u64,
    pub index: Index,
    /// How many calls the saved index has.
    #[serde(skip)]
    pub settled: usize,
}

#[derive(Serialize, Deserialize)]
struct Read {
    path: PathBuf,
    to: u64,
    seal: Option<u64>,
}

impl Progress {
    pub fn paths(&self) -> Vec<PathBuf> {
        self.files.iter().map(|file| file.path.clone()).collect()
    }

    /// Reads what the session's transcripts have gained since the index at `saved` was made.
    pub fn of(agent: &Agent, transcript: &Path, saved: Option<&Path>) -> io::Result<Progress> {
        let mut progress = saved.and_then(Progress::load).unwrap_or_else(|| Progress {
            files: vec![Read { path: transcript.to_owned(), to: 0, seal: None }],
            seed: jiff::Timestamp::now().as_nanosecond() as u64,
            ..Progress::default()
        });
        for path in (agent.transcripts.subagents)(transcript) {
            if progress.files.iter().all(|file| file.path.as_os_str() != path.as_os_str()) {
                progress.files.push(Read { path, to: 0, seal: None });
            }
        }
        progress.catch_up(agent, saved)?;
        Ok(progress)
    }

    fn load(saved: &Path) -> Option<Progress> {
        let mut bytes = disk::read(saved, MAX_OWN_FILE).ok()?;
        let (body, length) = bytes.split_last_chunk()?;
        let places = usize::try_from(u64::from_le_bytes(*length)).ok()?;
        let mut progress: Progress = postcard::from_bytes(body.get(places..)?).ok()?;
        let own = progress.files.first()?;
        let is_there = |file: &Read| file.path.metadata().is_ok_and(|found| found.len() >= file.to);
        if lines::seal(&own.path, own.to) != own.seal || !progress.files.iter().all(is_there) {
            return None;
        }
        bytes.truncate(places);
        progress.index.places = bytes;
        progress.settled = progress.index.count();
        Some(progress)
    }

    /// The file has the places, then the rest, then the length of the places.
    fn save(&mut self, saved: &Path) {
        self.files[0].seal = lines::seal(&self.files[0].path, self.files[0].to);
        let Ok(rest) = postcard::to_allocvec(self) else { return };
        let bytes = &mut self.index.places;
        let places = bytes.len();
        bytes.extend(rest.into_iter().chain((places as u64).to_le_bytes()));
        disk::keep(saved, bytes);
        bytes.truncate(places);
        self.settled = self.index.count();
    }

    fn catch_up(&mut self, agent: &Agent, saved: Option<&Path>) -> io::Result<()> {
        let (paths, mut unsaved) = (self.paths(), 0);
        let files: Vec<_> = paths.iter().zip(&self.files).map(|(path, read)| (path.as_path(), read.to)).collect();
        lines::new_rows(agent, &files, |file, row, line| {
            for entry in &row.entries {
                self.index.learn(&row, entry, file, line.start, &paths[0])?;
                self.settled = self.settled.min(self.index.count());
            }
            unsaved += line.end - std::mem::replace(&mut self.files[file].to, line.end);
            if let Some(saved) = saved.filter(|_| unsaved >= BATCH) {
                self.save(saved);
                unsaved = 0;
            }
            Ok(true)
        })?;
        if let Some(saved) = saved.filter(|_| unsaved >= WORTH_SAVING) {
            self.save(saved);
        }
        Ok(())
    }
}

/// How far a search has come.
#[derive(Default, Serialize, Deserialize)]
struct Search {
    to: u64,
    seal: Option<u64>,
    found: bool,
}

/// The conversation's rows in about `most` bytes from an offset, and where they end. What hooks said is left out.
fn conversation(agent: &Agent, path: &Path, from: u64, most: u64) -> io::Result<(String, u64)> {
    let (mut text, mut end) = (String::new(), from);
    lines::new_rows(agent, &[(path, from)], |_, row, line| {
        if row.is_conversation {
            text.extend([&String::from_utf8_lossy(line.line.trim_ascii_end()), "\n"]);
        }
        end = line.end;
        Ok(end - from < most)
    })?;
    Ok((text, end))
}

pub fn whole_conversation(agent: &Agent, path: &Path) -> io::Result<String> {
    let size = lines::open(path)?.metadata()?.len();
    if size > MAX_WHOLE {
        let cause = format!("a pattern that spans rows has a limit of {} MiB, and it is larger", MAX_WHOLE >> 20);
        return Err(io::Error::other(cause));
    }
    Ok(conversation(agent, path, 0, size)?.0)
}

/// Tries the rows that the search at `saved` has not seen, a [`BATCH`] at a time.
pub fn search_conversation(agent: &Agent, path: &Path, saved: Option<&Path>, is_match: Test<'_>) -> io::Result<bool> {
    let size = lines::open(path)?.metadata()?.len();
    let earlier = saved.filter(|_| size >= WORTH_SAVING).and_then(|saved| disk::read(saved, BATCH).ok());
    let earlier = earlier.and_then(|bytes| postcard::from_bytes::<Search>(&bytes).ok());
    let mut search = earlier.filter(|search| search.seal == lines::seal(path, search.to)).unwrap_or_default();
    while !search.found {
        let (text, end) = conversation(agent, path, search.to, BATCH)?;
        let Some(found) = is_match(&text) else { return Ok(false) };
        let advance = end - search.to;
        (search.to, search.found) = (end, found);
        if let Some(saved) = saved.filter(|_| advance >= WORTH_SAVING) {
            search.seal = lines::seal(path, search.to);
            disk::keep(saved, &postcard::to_allocvec(&search).unwrap_or_default());
        }
        if advance < BATCH {
            break;
        }
    }
    Ok(search.found)
}
