//! Past sessions: finds their transcripts, and streams each session's rows in the order that they happened.

use std::collections::{HashSet, VecDeque};
use std::hash::{BuildHasher, RandomState};
use std::io;
use std::path::{Path, PathBuf};
use std::sync::{Mutex, PoisonError};

use jiff::Timestamp;

use super::transcript::{self, Block, Lines, Row};
use crate::paths;

/// A transcript, and then those of its subagents.
pub struct Session {
    pub files: Vec<PathBuf>,
    pub bytes: u64,
}

/// The sessions beneath a folder, or in one file. The largest come first, so that all cores finish together.
pub fn find(root: &Path) -> Vec<Session> {
    let is_subagent = |path: &Path| {
        let folder = path.ancestors().find(|folder| folder.ends_with("subagents")).and_then(Path::parent);
        path != root
            && folder.is_some_and(|folder| {
                folder.with_added_extension("jsonl").is_file() && folder.starts_with(root) && folder != root
            })
    };
    let entries = walkdir::WalkDir::new(root).follow_links(true).sort_by_file_name().into_iter().flatten();
    let files = entries
        .filter(|entry| entry.file_type().is_file() && (entry.depth() == 0 || transcript::is_transcript(entry.path())));
    let session = |main: PathBuf| {
        let files: Vec<PathBuf> = std::iter::once(main.clone()).chain(transcript::subagents(&main)).collect();
        Session { bytes: files.iter().filter_map(|file| file.metadata().ok()).map(|found| found.len()).sum(), files }
    };
    let mut sessions: Vec<Session> =
        files.map(walkdir::DirEntry::into_path).filter(|path| !is_subagent(path)).map(session).collect();
    sessions.sort_by_key(|session| std::cmp::Reverse(session.bytes));
    sessions
}

/// A row's time, found without parsing it. A row without one goes at once.
fn time_of(line: &[u8]) -> &[u8] {
    let after = memchr::memmem::find(line, b"\"timestamp\":").map_or(&[][..], |at| &line[at..]);
    after.split(|byte| *byte == b'"').nth(3).unwrap_or_default()
}

impl Session {
    /// Gives `visit` each row, with the index of its file and its line, and `progress` the bytes read.
    /// Returns how many lines were damaged.
    pub fn each_row(&self, progress: &dyn Fn(u64), mut visit: impl FnMut(usize, &Row<'_>, &[u8])) -> io::Result<u64> {
        let open = |file: usize| -> io::Result<Option<(Vec<u8>, usize, Lines)>> {
            let path = &self.files[file];
            let mut lines = Lines::open(path)
                .map_err(|error| io::Error::new(error.kind(), format!("{}: {error}", path.display())))?;
            Ok(lines.advance()?.then(|| (time_of(&lines.line).to_vec(), file, lines)))
        };
        // A session may have hundreds of subagents, so each file is open only while its rows are due.
        let starts = (1..self.files.len()).map(|file| Ok(open(file)?.map(|(time, ..)| (time, file))));
        let mut waiting: VecDeque<_> = starts.filter_map(io::Result::transpose).collect::<io::Result<_>>()?;
        waiting.make_contiguous().sort();
        let (mut active, mut damaged, mut unreported) = (Vec::from_iter(open(0)?), 0, 0);
        loop {
            let next = (0..active.len()).min_by_key(|n| (&active[*n].0, active[*n].1));
            if let Some((_, file)) = waiting.pop_front_if(|(time, _)| next.is_none_or(|next| *time < active[next].0)) {
                active.extend(open(file)?);
                continue;
            }
            let Some(next) = next else { break };
            let alone = active.len() == 1 && waiting.is_empty();
            let (time, file, lines) = &mut active[next];
            damaged +=
                u64::from(Row::read(&lines.line, |row| visit(*file, row, lines.line.trim_ascii_end())).is_none());
            unreported += lines.line.len() as u64;
            if unreported > 1 << 20 {
                progress(std::mem::take(&mut unreported));
            }
            match lines.advance()? {
                false => drop(active.swap_remove(next)),
                true if alone => {}
                true => time_of(&lines.line).clone_into(time),
            }
        }
        progress(unreported);
        Ok(damaged)
    }
}

/// Which rows count.
#[derive(Default)]
pub struct Selection {
    pub since: Option<Timestamp>,
    /// Any of these: an absolute folder, or the name of one.
    pub projects: Vec<String>,
    seen: Mutex<HashSet<u64>>,
    hasher: RandomState,
}

impl Selection {
    pub fn new(since: Option<Timestamp>, projects: Vec<String>) -> Selection {
        Selection { since, projects, ..Selection::default() }
    }

    pub fn includes(&self, row: &Row<'_>) -> bool {
        let holds = |project: &String| {
            let cwd = paths::portable(&row.cwd);
            paths::is_within(&cwd, project) || cwd.split('/').any(|name| name == project)
        };
        self.since.is_none_or(|since| row.timestamp.parse::<Timestamp>().is_ok_and(|time| time >= since))
            && (self.projects.is_empty() || self.projects.iter().any(holds))
    }

    /// Whether a row, or one call in it, counts: a resumed session repeats rows, and they count once.
    pub fn claims(&self, row: &Row<'_>, call: Option<&Block<'_>>) -> bool {
        // The API's ids are long and unique. Some gateways number calls from 1 in each session.
        let id = call.map_or("", |call| call.id);
        let input = call.and_then(|call| call.input).map_or("", |input| input.get());
        let key = match (id, row.uuid) {
            _ if id.len() >= 20 => self.hasher.hash_one(id),
            ("", None) => return self.includes(row),
            ("", Some(uuid)) => self.hasher.hash_one((uuid, &row.timestamp)),
            _ => self.hasher.hash_one((id, input, &row.timestamp)),
        };
        self.includes(row) && self.seen.lock().unwrap_or_else(PoisonError::into_inner).insert(key)
    }
}
