//! A cache of each rule file's [`Gate`], so that a call reads only the files that could concern it.
//!
//! It is believed only while every file and folder has the inode, size and times that it had. A file that had
//! changed just before it was read may change again within the same tick of the clock, so it is not believed
//! until it has been read once more, as git does. Whatever else is wrong with the cache only costs time.

use std::collections::HashMap;
use std::fs::Metadata;
use std::path::{Path, PathBuf};
use std::sync::Arc;
use std::time::{Duration, SystemTime};

use serde::{Deserialize, Serialize};
use xxhash_rust::xxh3::xxh3_64;

use super::scan::{self, Kind};
use crate::host::disk;
use crate::rule::{Entry, Gate, Origin};

/// Longer than the coarsest tick of a file system's clock.
const SETTLING: Duration = Duration::from_secs(2);
const MAX_INDEX: u64 = 256 << 20;

#[derive(Debug, Clone, PartialEq, Eq, Serialize, Deserialize)]
struct Record {
    path: PathBuf,
    /// [`UNSETTLED`] for what has to be looked at again.
    #[serde(with = "postcard::fixint::le")]
    stamp: u64,
    gate: Gate,
}

/// No file has this stamp.
const UNSETTLED: u64 = 0;
/// The stamp of a link that leads nowhere.
const ABSENT: u64 = 1;

/// A digest of what changes when a file does, and the time of its last change.
fn stamp(found: &Metadata) -> (u64, Option<SystemTime>) {
    #[cfg(unix)]
    let (facts, changed) = {
        use std::os::unix::fs::MetadataExt;
        let facts = [
            found.dev(),
            found.ino(),
            found.len(),
            found.mtime() as u64,
            found.mtime_nsec() as u64,
            found.ctime() as u64,
            found.ctime_nsec() as u64,
        ];
        (
            facts,
            SystemTime::UNIX_EPOCH.checked_add(Duration::new(found.ctime().max(0) as u64, found.ctime_nsec() as u32)),
        )
    };
    // Elsewhere there is no time that a program cannot set back, so no file ever counts as settled.
    #[cfg(not(unix))]
    let (facts, changed) = ([found.len()], None);
    (xxh3_64(facts.map(u64::to_le_bytes).as_flattened()).max(ABSENT + 1), changed)
}

struct Folder<'a> {
    path: &'a Path,
    /// Reused for each file's whole path.
    scratch: PathBuf,
}

impl Folder<'_> {
    fn stamp(&mut self, path: &Path) -> (u64, Option<SystemTime>) {
        self.path.clone_into(&mut self.scratch);
        self.scratch.push(path);
        self.scratch.metadata().map_or((ABSENT, Some(SystemTime::UNIX_EPOCH)), |found| stamp(&found))
    }
}

/// The index's file, and a digest of all else that its gates depend on: the program, and whose rules they are.
fn identity(origin: &Origin) -> Option<(PathBuf, u64)> {
    let folder = std::path::absolute(&origin.folder).ok()?;
    let name = xxh3_64(folder.as_os_str().as_encoded_bytes()) ^ u64::from(origin.project.is_some());
    let program = std::env::current_exe().and_then(std::fs::metadata).ok()?;
    Some((disk::cache_folder()?.join(format!("{name:016x}.index")), stamp(&program).0 ^ name))
}

fn checksum(bytes: &[u8], seed: u64) -> [u8; 8] {
    (xxh3_64(bytes) ^ seed).to_le_bytes()
}

fn decode(bytes: &[u8], seed: u64) -> Option<Vec<Record>> {
    let (body, sum) = bytes.split_last_chunk()?;
    (checksum(body, seed) == *sum).then(|| postcard::from_bytes(body).ok())?
}

fn write(file: &Path, seed: u64, records: &[Record]) -> Option<()> {
    let mut bytes = postcard::to_allocvec(records).ok()?;
    bytes.extend(checksum(&bytes, seed));
    let folder = file.parent()?;
    if !file.exists() {
        disk::create_private(folder).ok()?;
        disk::sweep(folder);
    }
    disk::save_private(file, &bytes).ok()
}

pub fn load(origin: &Arc<Origin>, entries: &mut Vec<Entry>) {
    let identity = identity(origin);
    let stored = identity
        .as_ref()
        .and_then(|(file, seed)| decode(&disk::read(file, MAX_INDEX).ok()?, *seed))
        .unwrap_or_default();
    let mut folder = Folder { path: &origin.folder, scratch: PathBuf::new() };
    if !stored.is_empty() && stored.iter().all(|record| folder.stamp(&record.path).0 == record.stamp) {
        let live = stored.into_iter().filter(|record| record.gate.is_open());
        return entries.extend(live.map(|record| Entry::unread(record.path, origin.clone(), record.gate)));
    }
    let records = refresh(origin, &mut folder, &stored, entries);
    if let Some((file, seed)) =
        identity.filter(|_| records != stored && records.iter().any(|record| record.stamp != UNSETTLED))
    {
        write(&file, seed, &records);
    }
}

/// Lists the folder again, and reads the files that the old records do not vouch for.
fn refresh(origin: &Arc<Origin>, folder: &mut Folder<'_>, old: &[Record], entries: &mut Vec<Entry>) -> Vec<Record> {
    // Taken before anything is listed or read, so that a change made meanwhile counts as recent.
    let settled_before = SystemTime::now() - SETTLING;
    let old: HashMap<&Path, &Record> = old.iter().map(|record| (record.path.as_path(), record)).collect();
    let record = |found: scan::Found| {
        let (stamp, changed) = folder.stamp(&found.path);
        if let Some(known) =
            old.get(found.path.as_path()).filter(|known| known.stamp == stamp && found.kind == Kind::Rule)
        {
            entries.push(Entry::unread(found.path, origin.clone(), known.gate.clone()));
            return Record::clone(known);
        }
        let rule = found.read(&origin.folder, origin);
        // What could not be read may be readable next time, with no change that a stamp would show.
        let was_read = rule.as_ref().is_none_or(|rule| !rule.text.is_empty());
        let believed = was_read && changed.is_some_and(|changed| changed < settled_before);
        let gate = Gate::of(rule.as_ref());
        entries.extend(rule.map(Entry::from));
        Record { path: found.path, stamp: if believed { stamp } else { UNSETTLED }, gate }
    };
    scan::folder(&origin.folder).into_iter().map(record).collect()
}
