//! A cache of each rule file's [`Gate`], so that a call reads only the files that could concern it.
//!
//! It is believed only while every file and folder has the inode, size and times that it had. A file that had
//! changed just before it was read may change again within the same tick of the clock, so it is not believed
//! until it has been read once more, as git does. Whatever else is wrong with the cache only costs time.
//!
//! Only Unix has a time of change that a program cannot set back, so only Unix has an index.

use std::borrow::Cow;
use std::collections::HashMap;
use std::fs::File;
use std::path::{Path, PathBuf};
use std::sync::Arc;
use std::time::{Duration, SystemTime};

use rustix::fs::{AtFlags, Stat};
use serde::{Deserialize, Serialize};
use xxhash_rust::xxh3::xxh3_64;

use super::scan::{self, Kind};
use crate::host::disk;
use crate::rule::{Entry, Events, Gate, Origin};

/// Longer than the coarsest tick of a file system's clock.
const SETTLING: Duration = Duration::from_secs(2);
const MAX_INDEX: u64 = 256 << 20;

/// The index is these one after another, and then a checksum.
#[derive(Debug, Clone, Copy, Serialize, Deserialize)]
struct Record<'a> {
    path: &'a str,
    /// [`UNSETTLED`] for what has to be looked at again.
    #[serde(with = "postcard::fixint::le")]
    stamp: u64,
    events: Events,
    needs: &'a str,
}

impl Record<'static> {
    fn entry(self, origin: &Arc<Origin>) -> Option<Entry> {
        let gate = Gate { events: self.events, needs: self.needs.into() };
        (self.events != Events::NONE).then(|| Entry::unread(Path::new(self.path), origin.clone(), gate))
    }
}

/// No file has this stamp.
const UNSETTLED: u64 = 0;
/// The stamp of a link that leads nowhere.
const ABSENT: u64 = 1;

/// A digest of what changes when a file does.
#[allow(clippy::unnecessary_cast, reason = "the types differ between systems")]
fn stamp(found: Option<&Stat>) -> u64 {
    let Some(found) = found else { return ABSENT };
    let place = [found.st_dev as u64, found.st_ino as u64, found.st_size as u64];
    let modified = [found.st_mtime as u64, found.st_mtime_nsec as u64, found.st_ctime as u64];
    let facts = [place, modified, [found.st_ctime_nsec as u64, 0, 0]];
    xxh3_64(facts.map(|three| three.map(u64::to_le_bytes)).as_flattened().as_flattened()).max(ABSENT + 1)
}

/// Asking from the open folder spares the system a walk of the whole path for each file.
fn stat(folder: &File, path: &Path) -> Option<Stat> {
    rustix::fs::statat(folder, if path.as_os_str().is_empty() { Path::new(".") } else { path }, AtFlags::empty()).ok()
}

/// The index's file, and a digest of all else that its gates depend on: the program, and whose rules they are.
fn identity(origin: &Origin) -> Option<(PathBuf, u64)> {
    let folder = std::path::absolute(&origin.folder).ok()?;
    let name = xxh3_64(folder.as_os_str().as_encoded_bytes()) ^ u64::from(origin.project.is_some());
    let program = rustix::fs::stat(std::env::current_exe().ok()?).ok()?;
    Some((disk::cache_folder()?.join(format!("{name:016x}.index")), stamp(Some(&program)) ^ name))
}

fn checksum(body: &[u8], seed: u64) -> [u8; 8] {
    (xxh3_64(body) ^ seed).to_le_bytes()
}

/// Entries borrow from the index, so it is never freed. The hook reads it once and exits.
fn read(file: &Path, seed: u64) -> Option<&'static [u8]> {
    let (body, sum) = disk::read(file, MAX_INDEX).ok()?.leak().split_last_chunk()?;
    (checksum(body, seed) == *sum).then_some(body)
}

/// Ends with `None` if the bytes are not whole records.
fn records(mut body: &[u8]) -> impl Iterator<Item = Option<Record<'_>>> {
    std::iter::from_fn(move || {
        let taken = (!body.is_empty()).then(|| postcard::take_from_bytes(body).ok())?;
        body = taken.map_or(&[], |(_, rest)| rest);
        Some(taken.map(|(record, _)| record))
    })
}

fn write(file: &Path, seed: u64, mut body: Vec<u8>) -> Option<()> {
    body.extend(checksum(&body, seed));
    let folder = file.parent()?;
    if !file.exists() {
        disk::create_private(folder).ok()?;
        disk::sweep(folder);
    }
    disk::save_private(file, &body).ok()
}

/// Adds the rules of a folder. `None`, with nothing added, where there can be no index.
pub fn load(origin: &Arc<Origin>, entries: &mut Vec<Entry>) -> Option<()> {
    // With the dot, a named pipe in the folder's place fails at once.
    let folder = File::open(origin.folder.join(".")).ok()?;
    let (file, seed) = identity(origin)?;
    apply(origin, &folder, read(&file, seed).unwrap_or_default(), entries).and_then(|body| write(&file, seed, body));
    Some(())
}

/// Adds the rules, with what help the stored index can give. Returns the index to store in its place, if any.
pub fn apply(origin: &Arc<Origin>, folder: &File, stored: &'static [u8], entries: &mut Vec<Entry>) -> Option<Vec<u8>> {
    let before = entries.len();
    entries.reserve(stored.len() / 32);
    let mut holds = |record: Record<'static>| {
        entries.extend(record.entry(origin));
        stamp(stat(folder, Path::new(record.path)).as_ref()) == record.stamp
    };
    // The first record is the folder's own, which vouches that no file has been added.
    if stored.starts_with(&[0]) && records(stored).all(|record| record.is_some_and(&mut holds)) {
        return None;
    }
    entries.truncate(before);
    refresh(origin, folder, stored, entries).filter(|body| body != stored)
}

/// Lists the folder again, and reads the files that the old records do not vouch for. Returns the new index,
/// if it is worth keeping.
fn refresh(origin: &Arc<Origin>, folder: &File, stored: &'static [u8], entries: &mut Vec<Entry>) -> Option<Vec<u8>> {
    // Taken before anything is listed or read, so that a change made meanwhile counts as recent.
    let settled_before = SystemTime::UNIX_EPOCH.elapsed().unwrap_or_default().saturating_sub(SETTLING);
    let is_settled =
        |file: &Stat| Duration::new(file.st_ctime.max(0) as u64, file.st_ctime_nsec as u32) < settled_before;
    let old: HashMap<&str, Record<'_>> = records(stored).flatten().map(|record| (record.path, record)).collect();
    let (mut body, mut useful) = (Some(Vec::new()), false);
    for found in scan::folder(&origin.folder) {
        let (now, path) = (stat(folder, &found.path), found.path.to_str());
        let mut stamp = stamp(now.as_ref());
        let known =
            path.and_then(|path| old.get(path)).filter(|known| known.stamp == stamp && found.kind == Kind::Rule);
        let (events, needs) = match known {
            Some(known) => {
                entries.extend(known.entry(origin));
                (known.events, Cow::from(known.needs))
            }
            None => {
                let rule = found.read(&origin.folder, origin);
                // What could not be read may be readable next time, with no change that a stamp would show.
                if rule.as_ref().is_some_and(|rule| rule.text.is_empty()) || !now.as_ref().is_none_or(is_settled) {
                    stamp = UNSETTLED;
                }
                let gate = Gate::of(rule.as_ref());
                entries.extend(rule.map(Entry::from));
                (gate.events, gate.needs)
            }
        };
        useful |= stamp != UNSETTLED;
        let record = path.map(|path| Record { path, stamp, events, needs: &needs });
        body = body.zip(record).and_then(|(body, record)| postcard::to_extend(&record, body).ok());
    }
    body.filter(|_| useful)
}
