//! A digest of what changes when a file does.
//!
//! Besides the time of writing, which tools set back, Unix and Windows both keep a time of the last change.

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
    fn new<const N: usize>(facts: [u64; N], changed: Duration) -> Stamp {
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

#[cfg(windows)]
mod system {
    use std::fs::File;
    use std::os::windows::fs::OpenOptionsExt;
    use std::os::windows::io::{AsRawHandle, RawHandle};

    use super::{Duration, Path, Stamp};

    const READ_ATTRIBUTES: u32 = 0x80;
    /// Without this flag a folder cannot be opened.
    const BACKUP_SEMANTICS: u32 = 0x0200_0000;
    const BASIC_INFO_CLASS: i32 = 0;
    /// Windows counts in steps of 100 ns from 1601.
    const STEPS_TO_1970: u64 = 116_444_736_000_000_000;

    /// Windows' `FILE_BASIC_INFO`. The standard library does not give its time of change.
    #[repr(C)]
    #[derive(Default)]
    struct BasicInfo {
        created: u64,
        accessed: u64,
        written: u64,
        changed: u64,
        attributes: u32,
    }

    pub type Folder = std::path::PathBuf;

    pub fn open(folder: &Path) -> Option<Folder> {
        folder.is_dir().then(|| folder.to_owned())
    }

    pub fn stamp_in(folder: &Folder, path: &str) -> Option<Stamp> {
        stamp(&folder.join(path))
    }

    pub fn stamp(path: &Path) -> Option<Stamp> {
        let file = File::options().access_mode(READ_ATTRIBUTES).custom_flags(BACKUP_SEMANTICS).open(path).ok()?;
        let info = basic_info(&file)?;
        let facts = [file.metadata().ok()?.len(), info.attributes.into(), info.created, info.written, info.changed];
        // FAT has no time of change.
        let latest = if info.changed == 0 { info.written.max(info.created) } else { info.changed };
        Some(Stamp::new(facts, Duration::from_micros(latest.saturating_sub(STEPS_TO_1970) / 10)))
    }

    #[allow(unsafe_code, reason = "it calls Windows")]
    fn basic_info(file: &File) -> Option<BasicInfo> {
        #[link(name = "kernel32")]
        unsafe extern "system" {
            fn GetFileInformationByHandleEx(file: RawHandle, class: i32, info: *mut BasicInfo, size: u32) -> i32;
        }
        let (mut info, size) = (BasicInfo::default(), size_of::<BasicInfo>() as u32);
        // SAFETY: the file is open, and `info` has the layout and the size that this class is written in.
        let status =
            unsafe { GetFileInformationByHandleEx(file.as_raw_handle(), BASIC_INFO_CLASS, &raw mut info, size) };
        (status != 0).then_some(info)
    }
}
