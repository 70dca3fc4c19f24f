//! The real file system, and the folders where steerhook keeps things.

use std::cell::RefCell;
use std::collections::BTreeMap;
use std::io::{self, Read, Write};
#[cfg(unix)]
use std::os::unix::fs::MetadataExt;
use std::path::{Path, PathBuf};

use etcetera::BaseStrategy;

use super::{Entry, Files, Kind, Listed};
use crate::bounds::{MAX_FILE, MAX_LINKS, MAX_PATH, MAX_REMEMBERED};
use crate::text::paths;

pub struct Disk {
    home: Option<String>,
    /// Rules ask about the same few paths again and again, and most share their folders.
    real_paths: RefCell<BTreeMap<String, String>>,
}

impl Default for Disk {
    fn default() -> Disk {
        let home = std::env::home_dir().map(|home| paths::normalize(&paths::from_native(&home)));
        Disk { home, real_paths: RefCell::default() }
    }
}

impl Files for Disk {
    fn home(&self) -> Option<&str> {
        self.home.as_deref()
    }

    fn variable(&self, name: &str) -> Option<String> {
        std::env::var(name).ok()
    }

    fn real_path(&self, path: &str) -> String {
        if let Some(known) = self.real_paths.borrow().get(path) {
            return known.clone();
        }
        // Other systems also mend the letter case or the short form of a name, so they are asked about all of it.
        let has_plain_name = cfg!(target_os = "linux") && path.len() <= MAX_PATH && path.starts_with('/');
        let real = match path.rsplit_once('/').filter(|_| has_plain_name) {
            Some((folder, name)) if !matches!(name, "" | "." | "..") && !folder.contains("/..") => {
                let folder = if folder.is_empty() { String::new() } else { self.real_path(folder) };
                let placed = [folder.trim_end_matches('/'), "/", name].concat();
                if paths::to_native(&placed).read_link().is_ok() { real_path(&placed) } else { placed }
            }
            _ => real_path(path),
        };
        let mut known = self.real_paths.borrow_mut();
        if known.len() < MAX_REMEMBERED {
            known.insert(path.to_owned(), real.clone());
        }
        real
    }

    fn entry(&self, path: &str) -> Option<Entry> {
        paths::to_native(path).metadata().ok().map(|found| if found.is_dir() { Entry::Folder } else { Entry::File })
    }

    fn read(&self, path: &str) -> io::Result<Vec<u8>> {
        read(&paths::to_native(path), MAX_FILE)
    }

    fn list(&self, path: &str) -> io::Result<Vec<String>> {
        Ok(self.entries(path, usize::MAX)?.into_iter().map(|entry| entry.name).collect())
    }

    fn variables(&self) -> Vec<(String, String)> {
        let text = |native: std::ffi::OsString| native.to_string_lossy().into_owned();
        std::env::vars_os().map(|(name, value)| (text(name), text(value))).collect()
    }

    fn entries(&self, folder: &str, limit: usize) -> io::Result<Vec<Listed>> {
        let mut entries = Vec::new();
        for entry in paths::to_native(folder).read_dir()?.take(limit) {
            let entry = entry?;
            let kind = match entry.file_type()? {
                found if found.is_dir() => Kind::Folder,
                found if found.is_symlink() => Kind::Link,
                _ => Kind::File,
            };
            let name =
                entry.file_name().into_string().unwrap_or_else(|name| paths::from_bytes(name.as_encoded_bytes()));
            entries.push(Listed { name, kind });
        }
        Ok(entries)
    }

    fn changed_at(&self, folder: &str) -> Option<std::time::SystemTime> {
        let found = std::fs::metadata(folder).ok()?;
        // `tar` and `rsync` set the other date back.
        #[cfg(unix)]
        {
            use std::os::unix::fs::MetadataExt;
            let since = std::time::Duration::new(found.ctime().try_into().ok()?, found.ctime_nsec().try_into().ok()?);
            std::time::UNIX_EPOCH.checked_add(since)
        }
        #[cfg(not(unix))]
        found.modified().ok()
    }

    fn read_at_most(&self, path: &str, limit: u64) -> io::Result<Vec<u8>> {
        read(&paths::to_native(path), limit.min(MAX_FILE))
    }
}

/// Unlike `canonicalize`, this also follows a link to a file that does not exist yet, as a write would.
pub fn real_path(path: &str) -> String {
    let (mut known, mut rest, mut links) = (paths::to_native(path).into_owned(), Vec::new(), 0);
    while known.is_absolute() && path.len() <= MAX_PATH {
        if let Ok(real) = known.canonicalize() {
            let whole = rest.iter().rev().fold(real, |path, name| path.join(name));
            let normal = paths::normalize(&paths::from_native(&whole));
            // `missing/../link` only shows its link once the dots are gone.
            return if rest.iter().any(|name| name == "..") { real_path(&normal) } else { normal };
        }
        let target = known.read_link().ok().filter(|_| links < MAX_LINKS);
        let name = known.components().next_back().map(|name| name.as_os_str().to_owned());
        if !known.pop() {
            break;
        }
        match target {
            Some(target) => {
                links += 1;
                known.push(target);
            }
            None => rest.extend(name),
        }
    }
    paths::normalize(path)
}

/// Reads a regular file of at most `limit` bytes. A named pipe would block for ever, so it is never opened.
pub fn read(path: &Path, limit: u64) -> io::Result<Vec<u8>> {
    let found = std::fs::metadata(path)?;
    if found.is_dir() {
        return Err(io::ErrorKind::IsADirectory.into());
    }
    if !found.is_file() {
        return Err(io::Error::other("it is not a regular file"));
    }
    if found.len() > limit {
        return Err(io::Error::new(
            io::ErrorKind::FileTooLarge,
            format!("it is larger than the limit of {} MiB", limit >> 20),
        ));
    }
    // One read takes all of a file whose size is right. Those in `/proc` claim to be empty.
    let mut file = std::fs::File::open(path)?;
    let mut bytes = vec![0; found.len() as usize + 1];
    let length = file.read(&mut bytes)?;
    bytes.truncate(length);
    if length as u64 != found.len() {
        file.take(limit.saturating_sub(length as u64)).read_to_end(&mut bytes)?;
    }
    Ok(bytes)
}

/// The same for UTF-8 text, without its byte order mark.
pub fn read_text(path: &Path, limit: u64) -> io::Result<String> {
    let text = String::from_utf8(read(path, limit)?)
        .map_err(|_| io::Error::new(io::ErrorKind::InvalidData, "it is not UTF-8"))?;
    Ok(text.strip_prefix('\u{FEFF}').map(str::to_owned).unwrap_or(text))
}

/// Writes one of the user's files in one step, through any symbolic link, and keeps its permissions.
pub fn save(path: &Path, bytes: &[u8]) -> io::Result<()> {
    replace(&paths::to_native(&real_path(&paths::from_native(&std::path::absolute(path)?))), bytes, true)
}

/// Writes one of steerhook's own files in one step. Only the user can read it, and a crash may lose it.
pub fn save_private(path: &Path, bytes: &[u8]) -> io::Result<()> {
    replace(path, bytes, false)
}

fn replace(path: &Path, bytes: &[u8], users: bool) -> io::Result<()> {
    let folder = path.parent().unwrap_or(path);
    if users { std::fs::create_dir_all(folder) } else { create_private(folder) }?;
    #[cfg_attr(not(unix), allow(unused_mut))]
    let mut builder = tempfile::Builder::new();
    #[cfg(unix)]
    if users && !path.exists() {
        builder.permissions(std::os::unix::fs::PermissionsExt::from_mode(0o666));
    }
    let mut draft = builder.tempfile_in(folder)?;
    draft.write_all(bytes)?;
    if users {
        if let Ok(old) = path.metadata() {
            // Only root can give a file away, and only root needs to.
            #[cfg(unix)]
            let _ = std::os::unix::fs::fchown(draft.as_file(), Some(old.uid()), Some(old.gid()));
            draft.as_file().set_permissions(old.permissions())?;
        }
        draft.as_file().sync_all()?;
    }
    draft.persist(path).map(drop).map_err(|failed| failed.error)
}

/// Creates a folder that only the user can enter.
pub fn create_private(folder: &Path) -> io::Result<()> {
    let mut builder = std::fs::DirBuilder::new();
    #[cfg(unix)]
    std::os::unix::fs::DirBuilderExt::mode(&mut builder, 0o700);
    builder.recursive(true).create(folder)
}

/// Options for writing a file that only the user can read.
pub fn private_file() -> std::fs::OpenOptions {
    let mut options = std::fs::File::options();
    #[cfg(unix)]
    std::os::unix::fs::OpenOptionsExt::mode(&mut options, 0o600);
    options.write(true).create(true);
    options
}

/// Adds a row of JSON to one of steerhook's own files, in one write. It begins with a line end, which parts it from
/// any row that a kill has left unfinished.
pub fn append_row(path: &Path, row: &impl serde::Serialize) -> io::Result<()> {
    let open = || private_file().append(true).open(path);
    let mut file = open().or_else(|_| create_private(path.parent().unwrap_or(path)).and_then(|()| open()))?;
    file.write_all(format!("\n{}", serde_json::to_string(row)?).as_bytes())
}

/// The whole rows of such a file. A missing one has none.
pub fn rows<T: serde::de::DeserializeOwned>(path: &Path) -> Vec<T> {
    let bytes = read(path, u64::MAX).unwrap_or_default();
    bytes.split(|byte| *byte == b'\n').filter_map(|row| serde_json::from_slice(row).ok()).collect()
}

/// The paths in a folder. One that cannot be listed is empty.
pub fn files_in(folder: &Path) -> impl Iterator<Item = PathBuf> + use<> {
    std::fs::read_dir(folder).into_iter().flatten().flatten().map(|entry| entry.path())
}

/// Removes the files in `folder` that nothing has written for thirty days. Failing to is no fault.
pub fn sweep(folder: &Path) {
    remove_older(folder, 30);
}

pub fn remove_older(folder: &Path, days: u32) {
    for file in files_in(folder) {
        let age = file.metadata().and_then(|found| found.modified()).ok().and_then(|time| time.elapsed().ok());
        if age.is_some_and(|age| age > std::time::Duration::from_hours(24) * days) {
            let _ = std::fs::remove_file(file);
        }
    }
}

pub fn cache_folder() -> Option<PathBuf> {
    Some(etcetera::choose_base_strategy().ok()?.cache_dir().join("steerhook"))
}

/// The file of a kind that is about `subject`. That is hashed, since it is text from outside and no file's name.
pub fn state_file(kind: &str, subject: impl AsRef<[u8]>) -> Option<PathBuf> {
    Some(state_folder()?.join(format!("{kind}/{:032x}", xxhash_rust::xxh3::xxh3_128(subject.as_ref()))))
}

/// Writes a file that steerhook can do without, if it can. A new one clears the old ones out of its folder.
pub fn keep(path: &Path, bytes: &[u8]) {
    path.parent().filter(|_| !path.exists()).inspect(|folder| sweep(folder));
    let _ = save_private(path, bytes);
}

/// Fails for a stored file whose `version` is later than 1, which must be neither read nor changed.
pub fn check_format(path: &Path, stored: &serde_json::Value) -> io::Result<()> {
    let Some(version) = stored["version"].as_u64().filter(|version| *version > 1) else { return Ok(()) };
    Err(io::Error::other(format!("{} has format {version}, from a newer steerhook; upgrade this one", path.display())))
}

/// Whether two paths lead to the same place, which need not exist yet.
pub fn is_same_place(one: &Path, other: &Path) -> bool {
    #[cfg(unix)]
    match (one.metadata(), other.metadata()) {
        (Ok(one), Ok(other)) => return (one.dev(), one.ino()) == (other.dev(), other.ino()),
        (Err(_), Err(_)) => {}
        _ => return false,
    }
    let disk = Disk::default();
    let real = |path: &Path| disk.real_path(&paths::from_native(&std::path::absolute(path).unwrap_or_default()));
    paths::same(&real(one), &real(other))
}

pub fn state_folder() -> Option<PathBuf> {
    let base = etcetera::choose_base_strategy().ok()?;
    Some(base.state_dir().unwrap_or_else(|| base.data_dir()).join("steerhook"))
}
