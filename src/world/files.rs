//! Files and the environment, as rules see them.

pub mod glob;
mod ignore;
pub mod names;
mod walk;

use std::io;

pub use ignore::{IgnoreFile, is_ignored};
pub use walk::{Ignored, Next, Visit, walk};

use crate::text::paths;

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Entry {
    File,
    Folder,
}

/// What an entry of a folder is, with links not followed.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Kind {
    File,
    Folder,
    Link,
}

impl From<Entry> for Kind {
    fn from(entry: Entry) -> Kind {
        if entry == Entry::Folder { Kind::Folder } else { Kind::File }
    }
}

#[derive(Debug, Clone)]
pub struct Listed {
    pub name: String,
    pub kind: Kind,
}

/// Paths are absolute, in the form of [`crate::text::paths`].
pub trait Files {
    fn home(&self) -> Option<&str>;
    fn variable(&self, name: &str) -> Option<String>;
    /// Resolves symbolic links in as much of the path as exists.
    fn real_path(&self, path: &str) -> String;
    fn entry(&self, path: &str) -> Option<Entry>;
    fn read(&self, path: &str) -> io::Result<Vec<u8>>;
    fn list(&self, path: &str) -> io::Result<Vec<String>>;
    /// The whole environment.
    fn variables(&self) -> Vec<(String, String)>;

    /// Resolves links as `rm` does: all but one that is the last part, unless a slash follows it.
    fn locate(&self, path: &str) -> String {
        match path.rsplit_once('/') {
            Some((folder, name)) if !matches!(name, "" | "." | "..") => {
                let is_root = folder.is_empty() || folder.ends_with(':');
                paths::resolve(&self.real_path(if is_root { &path[..=folder.len()] } else { folder }), name)
            }
            _ => self.real_path(path),
        }
    }

    /// At most `limit` entries of a folder, in no order.
    fn entries(&self, folder: &str, limit: usize) -> io::Result<Vec<Listed>> {
        let listed = |name: String| Listed {
            kind: self.entry(&paths::join(folder, &name)).map_or(Kind::Link, Kind::from),
            name,
        };
        Ok(self.list(folder)?.into_iter().take(limit).map(listed).collect())
    }

    /// When a folder's entries last changed. `None` where that is not known, and then no listing of it is remembered.
    fn changed_at(&self, _folder: &str) -> Option<std::time::SystemTime> {
        None
    }

    /// Like `read`, but a file of more than `limit` bytes is an error.
    fn read_at_most(&self, path: &str, limit: u64) -> io::Result<Vec<u8>> {
        let bytes = self.read(path)?;
        if bytes.len() as u64 > limit { Err(io::ErrorKind::FileTooLarge.into()) } else { Ok(bytes) }
    }
}
