//! Lists a rules folder, in path order and through symbolic links.

use std::io::ErrorKind;
use std::path::{Path, PathBuf};
use std::sync::Arc;

use crate::rules::{self, Origin, Rule};

#[derive(Debug, Clone, PartialEq, Eq)]
pub enum Kind {
    /// A markdown file, which is a rule if it has frontmatter.
    Rule,
    /// A folder, or a link that could come to lead to one.
    Folder,
    /// Any other file.
    Other,
    /// It may hold rules, and cannot be listed.
    Closed(String),
}

#[derive(Debug, Clone)]
pub struct Found {
    /// From the folder that was listed.
    pub path: PathBuf,
    pub kind: Kind,
    pub is_link: bool,
}

impl Found {
    pub fn read(&self, folder: &Path, origin: &Arc<Origin>) -> Option<Rule> {
        let path = folder.join(&self.path);
        match &self.kind {
            Kind::Rule => Rule::read(&path, origin),
            Kind::Folder | Kind::Other => None,
            Kind::Closed(cause) => {
                Some(Rule::unreadable(&path, origin, &format!("cannot list the rules here: {cause}")))
            }
        }
    }
}

/// The folder itself comes first, unless it does not exist.
pub fn folder(root: &Path) -> impl Iterator<Item = Found> {
    let listed = |entry: &walkdir::DirEntry| entry.depth() == 0 || !is_skipped(entry.path());
    let entries = walkdir::WalkDir::new(root).follow_links(true).sort_by_file_name().into_iter().filter_entry(listed);
    entries.filter_map(move |entry| {
        let (path, kind) = match &entry {
            Ok(entry) if entry.depth() == 0 && !entry.path().is_dir() => {
                (entry.path(), Kind::Closed("it is not a folder".to_owned()))
            }
            Ok(entry) if entry.depth() == 0 || entry.file_type().is_dir() => (entry.path(), Kind::Folder),
            Ok(entry) if rules::is_markdown(entry.path()) => (entry.path(), Kind::Rule),
            Ok(entry) if entry.path_is_symlink() => (entry.path(), Kind::Folder),
            Ok(entry) => (entry.path(), Kind::Other),
            Err(error) => (error.path().unwrap_or(root), failed(error)?),
        };
        let is_link = entry.as_ref().is_ok_and(walkdir::DirEntry::path_is_symlink);
        Some(Found { path: path.strip_prefix(root).unwrap_or(path).to_owned(), kind, is_link })
    })
}

/// The rules among the first files of a folder that may hold anything at all.
pub fn sample(root: &Path, origin: &Arc<Origin>) -> impl Iterator<Item = Rule> {
    const MAX_LOOKED_AT: usize = 500;
    folder(root).take(MAX_LOOKED_AT).filter_map(|found| found.read(root, origin))
}

fn is_skipped(path: &Path) -> bool {
    path.file_name().is_some_and(|name| matches!(name.as_encoded_bytes().first(), Some(b'.' | b'_')))
}

fn failed(error: &walkdir::Error) -> Option<Kind> {
    let Some(cause) = error.io_error() else {
        // A link back to a folder above it adds nothing new.
        return Some(Kind::Folder);
    };
    let is_link = error.path().is_some_and(Path::is_symlink);
    match error.path() {
        Some(path) if error.depth() > 0 && is_skipped(path) => None,
        Some(path) if rules::is_markdown(path) => Some(Kind::Rule),
        // A dead link named like a script or a note held no rules.
        Some(path) if is_link && error.depth() > 0 && path.extension().is_some() => Some(Kind::Folder),
        _ if !is_link && matches!(cause.kind(), ErrorKind::NotFound | ErrorKind::NotADirectory) => None,
        _ => Some(Kind::Closed(cause.to_string())),
    }
}
