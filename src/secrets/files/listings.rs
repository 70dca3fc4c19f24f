//! Remembers which folders and which possible holders of secrets each folder has, so that a later walk costs one
//! `stat` a folder.
//!
//! Only names are stored. A listing is used while its folder's date is unchanged.

use std::cell::{Cell, RefCell};
use std::collections::HashMap;
use std::io::{self, ErrorKind};
use std::rc::Rc;
use std::time::{Duration, Instant, SystemTime};

use serde::{Deserialize, Serialize};

use super::cache::Cache;
use super::class::{self, Class};
use crate::host::{Entry, Files, Host, Kind, Listed, SLOWNESS};
use crate::paths;

/// A look ends after this, which is half the time that a call has. What it has listed is saved for the next.
pub const LONGEST_LOOK: Duration = Duration::from_secs(SLOWNESS);
/// Opening a folder takes about as long as listing this many entries.
const COST_OF_FOLDER: usize = 100;
/// Listing fewer entries than this again is quicker than saving them.
const WORTH_SAVING: usize = 8 * COST_OF_FOLDER;

#[derive(Serialize, Deserialize)]
struct Listing {
    changed_at: SystemTime,
    /// How many entries the folder has in all.
    size: usize,
    /// Each kept entry: a letter for its kind, its name, and a slash.
    kept: String,
}

impl Listing {
    fn new(changed_at: SystemTime, size: usize, kept: &[Listed]) -> Listing {
        let letter = |kind| match kind {
            Kind::Folder => "d",
            Kind::Link => "l",
            Kind::File => "f",
        };
        let kept = kept.iter().flat_map(|entry| [letter(entry.kind), &entry.name, "/"]).collect();
        Listing { changed_at, size, kept }
    }

    fn entries(&self) -> Vec<Listed> {
        let entry = |text: &str| {
            let (kind, name) = match text.split_at_checked(1)? {
                ("d", name) => (Kind::Folder, name),
                ("l", name) => (Kind::Link, name),
                (_, name) => (Kind::File, name),
            };
            Some(Listed { name: name.to_owned(), kind })
        };
        self.kept.split('/').filter_map(entry).collect()
    }
}

/// Runs `look` on a host whose folders seem to hold only folders, possible holders and git's own files. Once folders
/// with `limit` entries in all have been listed, or the time is up, listing another is an error.
pub fn with_holders_only<T>(host: &Host, cache: &Cache, limit: usize, look: impl FnOnce(&Host) -> T) -> T {
    let files = Rc::new(HoldersOnly {
        real: host.files.clone(),
        saved: RefCell::new(cache.load().unwrap_or_default()),
        seen: RefCell::default(),
        newly_listed: Cell::new(0),
        room: Cell::new(limit),
        until: Instant::now() + LONGEST_LOOK,
    });
    let answer = look(&Host { files: files.clone(), ..host.clone() });
    if files.newly_listed.get() >= WORTH_SAVING {
        cache.save(&*files.seen.borrow());
    }
    answer
}

struct HoldersOnly {
    real: Rc<dyn Files>,
    saved: RefCell<HashMap<String, Listing>>,
    /// What to save for the next call. A sequence of pairs is stored just as a map is.
    seen: RefCell<Vec<(String, Listing)>>,
    newly_listed: Cell<usize>,
    room: Cell<usize>,
    until: Instant,
}

impl HoldersOnly {
    fn is_kept(&self, folder: &str, entry: &Listed) -> bool {
        if entry.kind == Kind::Folder || matches!(entry.name.as_str(), ".git" | ".gitignore") {
            return true;
        }
        !class::is_source(&entry.name)
            && class::classify(&paths::join(folder, &entry.name), self.home()) != Class::Plain
    }
}

/// A second change within one tick of the file system's clock would leave the date as it is.
fn has_settled(changed_at: SystemTime) -> bool {
    let is_coarse = changed_at.duration_since(SystemTime::UNIX_EPOCH).is_ok_and(|since| since.subsec_nanos() == 0);
    changed_at.elapsed().is_ok_and(|age| age > Duration::from_millis(if is_coarse { 2_000 } else { 30 }))
}

impl Files for HoldersOnly {
    fn entries(&self, folder: &str, limit: usize) -> io::Result<Vec<Listed>> {
        if self.room.get() == 0 || Instant::now() >= self.until {
            return Err(ErrorKind::QuotaExceeded.into());
        }
        let changed_at = self.real.changed_at(folder);
        if let Some((folder, listing)) = self.saved.borrow_mut().remove_entry(folder)
            && Some(listing.changed_at) == changed_at
        {
            self.room.set(self.room.get().saturating_sub(listing.size));
            let mut entries = listing.entries();
            entries.truncate(limit);
            self.seen.borrow_mut().push((folder, listing));
            return Ok(entries);
        }
        let changed_at = changed_at.filter(|time| has_settled(*time));
        let mut entries = self.real.entries(folder, limit)?;
        let size = entries.len();
        self.room.set(self.room.get().saturating_sub(size));
        // A listing that was cut short keeps its length, from which the caller sees that.
        if size < limit {
            entries.retain(|entry| self.is_kept(folder, entry));
            if let Some(changed_at) = changed_at {
                self.seen.borrow_mut().push((folder.to_owned(), Listing::new(changed_at, size, &entries)));
                self.newly_listed.set(self.newly_listed.get() + COST_OF_FOLDER + size);
            }
        }
        Ok(entries)
    }

    fn home(&self) -> Option<&str> {
        self.real.home()
    }

    fn variable(&self, name: &str) -> Option<String> {
        self.real.variable(name)
    }

    fn variables(&self) -> Vec<(String, String)> {
        self.real.variables()
    }

    fn real_path(&self, path: &str) -> String {
        self.real.real_path(path)
    }

    fn entry(&self, path: &str) -> Option<Entry> {
        self.real.entry(path)
    }

    fn read(&self, path: &str) -> io::Result<Vec<u8>> {
        self.real.read(path)
    }

    fn list(&self, path: &str) -> io::Result<Vec<String>> {
        self.real.list(path)
    }
}
