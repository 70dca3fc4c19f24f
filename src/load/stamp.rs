//! A digest of what changes when a file does.
//!
//! Unix has a time of change that a program cannot set back. On Windows, an edit that keeps a file's size and
//! then restores its very time of writing goes unseen.

use std::path::Path;
use std::sync::OnceLock;
use std::time::{Duration, SystemTime};

use xxhash_rust::xxh3::xxh3_64;

/// Longer than the coarsest tick of a file system's clock.
const SETTLING: Duration = Duration::from_secs(2);

/// No file has this digest, so what is stored with it is looked at again.
pub const UNSETTLED: u64 = 0;
/// The digest of a link that leads nowhere.
const ABSENT: u64 = 1;

pub struct Stamp {
    pub digest: u64,
    /// Since 1970.
    changed: Duration,
}

impl Stamp {
    fn new(facts: [u64; 7], changed: Duration) -> Stamp {
        Stamp { digest: xxh3_64(facts.map(u64::to_le_bytes).as_flattened()).max(ABSENT + 1), changed }
    }

    /// Whether it had long been at rest when the reading of its folder began.
    pub fn is_settled(&self, began: SystemTime) -> bool {
        self.changed + SETTLING < began.duration_since(SystemTime::UNIX_EPOCH).unwrap_or_default()
    }
}

/// The files of one folder.
pub struct Stamps(system::Folder);

impl Stamps {
    pub fn open(folder: &Path) -> Option<Stamps> {
        system::open(folder).map(Stamps)
    }

    /// The empty path is the folder itself.
    pub fn of(&self, path: &str) -> Stamp {
        let path = if path.is_empty() { "." } else { path };
        system::stamp_in(&self.0, path).unwrap_or(Stamp { digest: ABSENT, changed: Duration::ZERO })
    }
}

pub fn of_program() -> Option<u64> {
    static DIGEST: OnceLock<Option<u64>> = OnceLock::new();
    *DIGEST.get_or_init(|| Some(system::stamp(&std::env::current_exe().ok()?)?.digest))
}

#[cfg(unix)]
mod system {
    use rustix::fs::{AtFlags, Stat};

    use super::{Duration, Path, Stamp};

    /// Asking from the open folder spares the system a walk of the whole path for each file.
    pub type Folder = std::fs::File;

    pub fn open(folder: &Path) -> Option<Folder> {
        // With the dot, a named pipe in the folder's place fails at once.
        Folder::open(folder.join(".")).ok()
    }

    pub fn stamp_in(folder: &Folder, path: &str) -> Option<Stamp> {
        rustix::fs::statat(folder, path, AtFlags::empty()).ok().map(from_stat)
    }

    pub fn stamp(path: &Path) -> Option<Stamp> {
        rustix::fs::stat(path).ok().map(from_stat)
    }

    #[allow(clippy::unnecessary_cast, reason = "the types differ between systems")]
    fn from_stat(found: Stat) -> Stamp {
        let facts = [
            found.st_dev as u64,
            found.st_ino as u64,
            found.st_size as u64,
            found.st_mtime as u64,
            found.st_mtime_nsec as u64,
            found.st_ctime as u64,
            found.st_ctime_nsec as u64,
        ];
        Stamp::new(facts, Duration::new(found.st_ctime.max(0) as u64, found.st_ctime_nsec as u32))
    }
}

#[cfg(not(unix))]
mod system {
    use super::{Path, Stamp, SystemTime};

    pub type Folder = std::path::PathBuf;

    pub fn open(folder: &Path) -> Option<Folder> {
        folder.is_dir().then(|| folder.to_owned())
    }

    pub fn stamp_in(folder: &Folder, path: &str) -> Option<Stamp> {
        stamp(&folder.join(path))
    }

    pub fn stamp(path: &Path) -> Option<Stamp> {
        let found = path.metadata().ok()?;
        let since_1970 = |time: SystemTime| time.duration_since(SystemTime::UNIX_EPOCH).unwrap_or_default();
        let written = since_1970(found.modified().ok()?);
        let created = found.created().map(since_1970).unwrap_or_default();
        let facts = [
            found.len(),
            u64::from(found.is_dir()),
            u64::from(found.permissions().readonly()),
            written.as_secs(),
            written.subsec_nanos().into(),
            created.as_secs(),
            created.subsec_nanos().into(),
        ];
        Some(Stamp::new(facts, written.max(created)))
    }
}
