//! The store of copies, which all sessions share. It is the folder `copies` in the state folder.
//!
//! | In it | Holds |
//! | --- | --- |
//! | `kept/HASH` | One copy of each content. Its time of writing is when it was last needed. |
//! | `lost/HASH` | The same, for work that has gone. These are removed last. |
//! | `versions/PROJECT` | A row for each time that a file was kept |
//! | `drafts/` | Copies in the making |
//! | `added`, `swept`, `lock` | The sizes of the copies, a mark of the last clean-up, and what keeps that apart from copying |
//!
//! A copy gets its name only once it is whole, and a row is written only after its copy. So a kill at any moment
//! leaves at worst a draft, or a copy that no row names. The next clean-up removes both.

pub mod restore;
pub mod sqlite;
mod sweep;

use std::fs::File;
use std::io::{self, Read};
use std::path::{Path, PathBuf};
use std::time::SystemTime;

use serde::{Deserialize, Serialize};
use tempfile::TempPath;

use crate::text::paths;
use crate::world::config::UndoLimits;
use crate::world::disk;
use crate::world::stamp::{self, Stamp, Time};

/// How much of the disk is always left free.
const LEFT_FREE: u64 = 1 << 30;
/// How often a file that keeps changing is read.
const TRIES: usize = 3;
/// A smaller file is copied sooner than the system can be asked to share its blocks.
const WORTH_SHARING: u64 = 64 << 10;
/// How many of the folders above a file have their modes noted.
const FOLDERS_NOTED: usize = 8;
const SHELVES: [&str; 2] = ["kept", "lost"];

/// Enough of a hash to tell the texts of a session's files apart.
pub type Digest = u64;

/// A file as it was at one time.
#[derive(Debug, Clone, PartialEq, Eq, Serialize, Deserialize)]
pub struct Version {
    pub path: String,
    /// The BLAKE3 hash of its bytes or, for a link, of where that leads.
    pub hash: String,
    pub is_link: bool,
    pub mode: u32,
    /// Those of the folders above it, nearest first.
    pub folder_modes: Vec<u32>,
    pub stamp: Stamp,
    pub read_at: Time,
}

impl Version {
    /// Reads a file or a link, and keeps nothing.
    pub fn read(path: &str) -> io::Result<Version> {
        let (read_at, native) = (stamp::now(), paths::to_native(path));
        let stamp = Stamp::of_file(path).ok_or_else(|| io::Error::other("it is not a file"))?;
        let found = native.symlink_metadata()?;
        let mut version = Version {
            path: path.to_owned(),
            hash: String::new(),
            is_link: found.is_symlink(),
            mode: mode_of(&found),
            folder_modes: Vec::new(),
            stamp,
            read_at,
        };
        version.hash = hash_of(version.open()?)?;
        Ok(version)
    }

    /// What is at its path now.
    fn open(&self) -> io::Result<Box<dyn Read>> {
        let path = paths::to_native(&self.path);
        if self.is_link {
            return Ok(Box::new(io::Cursor::new(path.read_link()?.into_os_string().into_encoded_bytes())));
        }
        // A file that another program keeps adding to would have no end.
        Ok(Box::new(File::open(path)?.take(self.stamp.size + 1)))
    }

    /// Whether a file with this stamp is surely still this version.
    pub fn is_current(&self, stamp: Stamp) -> bool {
        self.stamp == stamp && stamp.vouches_at(self.read_at)
    }

    pub fn digest(&self) -> Digest {
        xxhash_rust::xxh3::xxh3_64(self.hash.as_bytes())
    }

    /// By this the user can ask for it.
    pub fn id(&self) -> String {
        format!("{:08x}", xxhash_rust::xxh3::xxh3_64(format!("{}{}", self.hash, self.path).as_bytes()) as u32)
    }

    pub fn is_same_as(&self, other: &Version) -> bool {
        (&self.hash, self.is_link, self.mode) == (&other.hash, other.is_link, other.mode)
    }
}

fn hash_of(bytes: impl Read) -> io::Result<String> {
    Ok(blake3::Hasher::new().update_reader(bytes)?.finalize().to_string())
}

#[cfg(unix)]
fn mode_of(found: &std::fs::Metadata) -> u32 {
    std::os::unix::fs::MetadataExt::mode(found) & 0o7777
}

#[cfg(windows)]
fn mode_of(found: &std::fs::Metadata) -> u32 {
    if found.permissions().readonly() { 0o444 } else { 0o644 }
}

#[cfg(unix)]
fn set_mode(path: &Path, mode: u32) -> io::Result<()> {
    std::fs::set_permissions(path, std::os::unix::fs::PermissionsExt::from_mode(mode))
}

#[cfg(windows)]
fn set_mode(path: &Path, mode: u32) -> io::Result<()> {
    let mut permissions = path.metadata()?.permissions();
    permissions.set_readonly(mode & 0o200 == 0);
    std::fs::set_permissions(path, permissions)
}

fn folder() -> Option<PathBuf> {
    Some(disk::state_folder()?.join("copies"))
}

/// For the user, when the store cannot be opened.
pub fn why_none(error: &io::Error) -> String {
    format!("no copies are kept, so `undo` cannot work: {error}; make that writable, or set XDG_STATE_HOME")
}

pub struct Store {
    folder: PathBuf,
    pub limits: UndoLimits,
    /// Shared while the store is open. A clean-up takes it alone.
    lock: File,
}

impl Store {
    pub fn open(limits: UndoLimits) -> io::Result<Store> {
        let folder = folder().ok_or_else(|| io::Error::other("there is no home folder"))?;
        let named = |error| io::Error::other(format!("{}: {error}", folder.display()));
        for inner in ["drafts", "kept", "lost"] {
            disk::create_private(&folder.join(inner)).map_err(named)?;
        }
        // An agent's sandbox may let `undo` only read here.
        let lock = folder.join("lock");
        let lock = File::open(&lock).or_else(|_| disk::private_file().read(true).open(lock)).map_err(named)?;
        lock.lock_shared()?;
        Ok(Store { folder, limits, lock })
    }

    /// Why a file of this size is not kept, if it is not.
    pub fn refusal(&self, size: u64) -> Option<String> {
        let most = self.limits.file_mib.min(self.limits.total_mib);
        if size > u64::from(most) << 20 {
            return Some(format!("it is larger than {most} MiB"));
        }
        let is_tight = fs4::available_space(&self.folder).is_ok_and(|free| free < LEFT_FREE + size);
        is_tight.then(|| format!("less than {} GiB of the disk would be left", LEFT_FREE >> 30))
    }

    /// Keeps a file as it is now, whatever its size. `last` is its latest version, which needs no second row.
    pub fn keep(&self, project: &str, path: &str, last: Option<&Version>) -> io::Result<Version> {
        for _ in 0..TRIES {
            let mut version = Version::read(path)?;
            let is_stored = self.has_whole(&version) || self.copy(&version)?;
            if is_stored && Stamp::of(path) == Some(version.stamp) {
                let folders = paths::ancestors(path).skip(1).take(FOLDERS_NOTED);
                let modes = folders.map_while(|folder| paths::to_native(folder).metadata().ok());
                version.folder_modes = modes.map(|found| mode_of(&found)).collect();
                if !last.is_some_and(|last| last.is_same_as(&version)) {
                    disk::append_row(&self.versions_file(project), &version)?;
                }
                return Ok(version);
            }
        }
        Err(io::Error::other("it keeps changing"))
    }

    /// Keeps a text that a file held at an earlier time, unless it is kept already.
    pub fn keep_text(&self, project: &str, path: &str, text: &[u8], time: Time) -> io::Result<()> {
        let stamp = Stamp { digest: stamp::UNSETTLED, changed: time, size: text.len() as u64, is_file: true };
        let mode = paths::to_native(path).metadata().map_or(0o644, |found| mode_of(&found));
        let (path, hash) = (path.to_owned(), hash_of(text)?);
        let version = Version { path, hash, is_link: false, mode, folder_modes: Vec::new(), stamp, read_at: time };
        if !self.renew(&version) && self.refusal(stamp.size).is_none() {
            disk::append_row(&self.folder.join("added"), &stamp.size)?;
            disk::save_private(&self.place("kept", &version.hash), text)?;
            disk::append_row(&self.versions_file(project), &version)?;
        }
        Ok(())
    }

    fn has_whole(&self, version: &Version) -> bool {
        let is_whole = |copy: PathBuf| File::open(copy).and_then(hash_of).is_ok_and(|hash| hash == version.hash);
        self.find(version).is_some_and(is_whole) && self.renew(version)
    }

    /// `false` if the file has changed since it was read.
    fn copy(&self, version: &Version) -> io::Result<bool> {
        let draft = self.draft_of(version)?;
        if hash_of(File::open(&draft)?)? != version.hash {
            return Ok(false);
        }
        disk::append_row(&self.folder.join("added"), &version.stamp.size)?;
        // A copy that is there already is a damaged one.
        let place = self.find(version).unwrap_or_else(|| self.place("kept", &version.hash));
        draft.persist(place)?;
        Ok(self.renew(version))
    }

    fn draft_of(&self, version: &Version) -> io::Result<TempPath> {
        let drafts = self.folder.join("drafts");
        let share = |draft: &Path| {
            reflink_copy::reflink(paths::to_native(&version.path), draft).and_then(|()| set_mode(draft, 0o600))
        };
        if version.stamp.size >= WORTH_SHARING
            && let Ok(shared) = tempfile::Builder::new().make_in(&drafts, share)
        {
            return Ok(shared.into_temp_path());
        }
        let mut draft = tempfile::NamedTempFile::new_in(drafts)?;
        io::copy(&mut version.open()?, &mut draft)?;
        Ok(draft.into_temp_path())
    }

    fn place(&self, shelf: &str, hash: &str) -> PathBuf {
        self.folder.join(shelf).join(hash)
    }

    /// Where its copy lies.
    pub fn find(&self, version: &Version) -> Option<PathBuf> {
        SHELVES.into_iter().map(|shelf| self.place(shelf, &version.hash)).find(|copy| copy.is_file())
    }

    pub fn has(&self, version: &Version) -> bool {
        self.find(version).is_some()
    }

    /// Notes that a copy is still needed. `false` if it is no longer there.
    pub fn renew(&self, version: &Version) -> bool {
        let touch = |copy| File::options().write(true).open(copy)?.set_modified(SystemTime::now());
        self.find(version).is_some_and(|copy| touch(copy).is_ok())
    }

    /// Notes that the file has gone, so that its copy is removed last. `false` if that is no longer there.
    pub fn note_loss(&self, version: &Version) -> bool {
        let _ = std::fs::rename(self.place("kept", &version.hash), self.place("lost", &version.hash));
        self.renew(version)
    }

    /// The bytes of a version. A damaged copy is removed, so that it stands in the way of no other.
    pub fn read(&self, version: &Version) -> io::Result<Vec<u8>> {
        let copy = self.find(version).ok_or_else(|| io::Error::other("its copy is no longer kept"))?;
        let bytes = std::fs::read(&copy)?;
        if hash_of(&bytes[..])? != version.hash {
            std::fs::remove_file(copy)?;
            return Err(io::Error::other("its copy is damaged"));
        }
        Ok(bytes)
    }

    fn versions_file(&self, project: &str) -> PathBuf {
        self.folder.join(format!("versions/{:032x}", xxhash_rust::xxh3::xxh3_128(project.as_bytes())))
    }

    /// Oldest first.
    pub fn versions_in(&self, project: &str) -> Vec<Version> {
        disk::rows(&self.versions_file(project))
    }

    /// Those of every project, oldest first.
    pub fn versions(&self) -> Vec<Version> {
        let mut all: Vec<Version> =
            disk::files_in(&self.folder.join("versions")).flat_map(|file| disk::rows(&file)).collect();
        // A text that was only staged has no stamp of a file, and is no later than the work on the disk.
        all.sort_by_key(|version| (version.stamp.digest != stamp::UNSETTLED, version.read_at));
        all
    }
}
