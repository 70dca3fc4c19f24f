//! Past sessions: finds their transcripts, and streams each session's rows in the order that they happened.

use std::collections::HashSet;
use std::hash::{BuildHasher, RandomState};
use std::io::{self, Read};
use std::mem::{Discriminant, discriminant};
use std::path::{Path, PathBuf};
use std::sync::{Mutex, PoisonError};

use jiff::Timestamp;

use super::lines::{self, Lines};
use super::row::{Detail, Entry, Row};
use crate::agents::{self, Agent};
use crate::text::paths;
use crate::world::event::Tool;

/// A transcript, and then those of its subagents.
pub struct Session {
    pub agent: &'static Agent,
    pub files: Vec<PathBuf>,
    pub bytes: u64,
}

/// Whose transcript it is, by how it begins.
fn writer_of(path: &Path) -> &'static Agent {
    let mut start = Vec::new();
    let _ = lines::open(path).and_then(|file| file.take(512).read_to_end(&mut start));
    let first_row = String::from_utf8_lossy(start.split(|byte| *byte == b'\n').next().unwrap_or_default());
    let has_written = |agent: &&Agent| agent.transcripts.first_row_marks.iter().any(|mark| first_row.contains(mark));
    agents::ALL.into_iter().rfind(has_written).unwrap_or(agents::DEFAULT)
}

/// The sessions beneath a folder, or in one file.
pub fn find(root: &Path) -> Vec<Session> {
    let entries = walkdir::WalkDir::new(root).follow_links(true).sort_by_file_name().into_iter().flatten();
    let is_transcript = |entry: &walkdir::DirEntry| {
        entry.file_type().is_file() && (entry.depth() == 0 || entry.path().extension() == Some("jsonl".as_ref()))
    };
    let mut sessions: Vec<Session> = entries.filter(is_transcript).map(|entry| Session::at(entry.path())).collect();
    let subagents: HashSet<PathBuf> = sessions.iter().flat_map(|session| session.files[1..].to_vec()).collect();
    sessions.retain(|session| !subagents.contains(&session.files[0]));
    sessions
}

/// What an entry has in common with its repetitions.
fn identity(row: &str, entry: &Entry) -> (Discriminant<Entry>, String) {
    let name = match entry {
        Entry::Call { id, .. } | Entry::Result { id, .. } => id.clone(),
        Entry::Said(said) => format!("{row} {} {}", said.call, said.rule),
        _ => row.to_owned(),
    };
    (discriminant(entry), name)
}

impl Session {
    pub fn at(transcript: &Path) -> Session {
        let agent = writer_of(transcript);
        let files = [vec![transcript.to_owned()], (agent.transcripts.subagents)(transcript)].concat();
        let bytes = files.iter().filter_map(|file| file.metadata().ok()).map(|found| found.len()).sum();
        Session { agent, files, bytes }
    }

    /// Gives `visit` each row, with the index of its file and its line, and `progress` the bytes read.
    /// Returns how many lines were damaged.
    pub fn each_row(
        &self,
        detail: Detail,
        progress: &dyn Fn(u64),
        mut visit: impl FnMut(usize, Row, &Lines) -> io::Result<()>,
    ) -> io::Result<u64> {
        // Most agents say only now and then where the session is.
        let mut cwd = (self.agent.transcripts.folder_of)(&self.files[0]).unwrap_or_default();
        let (mut seen, mut damaged, mut unreported) = (HashSet::new(), 0, 0);
        let files: Vec<_> = self.files.iter().map(|path| (path.as_path(), 0)).collect();
        lines::merged(&files, |file, lines| {
            unreported += lines.line.len() as u64;
            if unreported > 1 << 20 {
                progress(std::mem::take(&mut unreported));
            }
            let Some(mut row) = lines::row_on(self.agent, &lines.line, detail) else {
                damaged += 1;
                return Ok(true);
            };
            if !row.cwd.is_empty() {
                cwd.clone_from(&row.cwd);
            }
            row.cwd.clone_from(&cwd);
            if row.may_repeat {
                row.entries.retain(|entry| seen.insert(identity(&row.id, entry)));
            }
            visit(file, row, lines).map(|()| true)
        })?;
        progress(unreported);
        Ok(damaged)
    }
}

/// Which rows count.
#[derive(Default)]
pub struct Selection {
    since: Option<Timestamp>,
    /// Any of these: an absolute folder, or the name of one.
    projects: Vec<String>,
    seen: Mutex<HashSet<u64>>,
    hasher: RandomState,
}

impl Selection {
    pub fn new(since: Option<Timestamp>, projects: Vec<String>) -> Selection {
        Selection { since, projects, ..Selection::default() }
    }

    pub fn includes(&self, row: &Row) -> bool {
        let holds = |project: &String| {
            let cwd = paths::portable(&row.cwd);
            paths::is_within(&cwd, project) || cwd.split('/').any(|name| name == project)
        };
        self.since.is_none_or(|since| row.time.parse::<Timestamp>().is_ok_and(|time| time >= since))
            && (self.projects.is_empty() || self.projects.iter().any(holds))
    }

    /// Whether a row, or one call in it, counts: a resumed session repeats rows, and they count once.
    pub fn claims(&self, row: &Row, call: Option<(&str, &Tool)>) -> bool {
        // The APIs' ids are long and unique. Some gateways number calls from 1 in each session.
        let is_unique = |id: &str| id.rsplit("__").next().is_some_and(|end| end.len() >= 20);
        let key = match call {
            Some((id, _)) if is_unique(id) => self.hasher.hash_one(id),
            Some((id, tool)) => self.hasher.hash_one((id, &tool.input, &row.time)),
            None if row.id.is_empty() => return self.includes(row),
            None => self.hasher.hash_one((&row.id, &row.time)),
        };
        self.includes(row) && self.seen.lock().unwrap_or_else(PoisonError::into_inner).insert(key)
    }
}
