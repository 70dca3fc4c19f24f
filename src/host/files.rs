//! Files and the environment, as rules see them.

use std::collections::BTreeSet;
use std::io;

use super::made_up::{HOME, PROJECT, World};
use crate::paths;

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Entry {
    File,
    Folder,
}

/// Paths are absolute, in the form of [`crate::paths`].
pub trait Files {
    fn home(&self) -> Option<&str>;
    fn variable(&self, name: &str) -> Option<String>;
    /// Resolves symbolic links in as much of the path as exists.
    fn real_path(&self, path: &str) -> String;
    fn entry(&self, path: &str) -> Option<Entry>;
    fn read(&self, path: &str) -> io::Result<Vec<u8>>;
    fn list(&self, path: &str) -> io::Result<Vec<String>>;
}

impl World {
    fn beneath<'a>(&'a self, folder: &'a str) -> impl Iterator<Item = &'a str> {
        self.files.keys().map(String::as_str).chain([PROJECT]).filter_map(move |path| paths::relative(path, folder))
    }
}

impl Files for World {
    fn home(&self) -> Option<&str> {
        Some(HOME)
    }

    fn variable(&self, name: &str) -> Option<String> {
        self.variables.get(name).cloned()
    }

    fn real_path(&self, path: &str) -> String {
        paths::normalize(path)
    }

    fn entry(&self, path: &str) -> Option<Entry> {
        if self.files.contains_key(path) { Some(Entry::File) } else { self.beneath(path).next().map(|_| Entry::Folder) }
    }

    fn read(&self, path: &str) -> io::Result<Vec<u8>> {
        self.files.get(path).map(|text| text.clone().into_bytes()).ok_or(io::ErrorKind::NotFound.into())
    }

    fn list(&self, path: &str) -> io::Result<Vec<String>> {
        if self.entry(path) != Some(Entry::Folder) {
            return Err(io::ErrorKind::NotFound.into());
        }
        let names: BTreeSet<&str> = self.beneath(path).filter_map(|rest| rest.split('/').next()).collect();
        Ok(names.into_iter().filter(|name| !name.is_empty()).map(str::to_owned).collect())
    }
}
