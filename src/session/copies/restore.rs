//! Brings a kept version back. It never deletes, and first keeps what it replaces.

use std::io::{self, Write};
use std::path::Path;

use serde::{Deserialize, Serialize};

use super::sqlite::database_of;
use super::{Store, Version, set_mode};
use crate::text::paths;
use crate::world::disk;
use crate::world::git::{Git, Repositories, commits};
use crate::world::stamp::Stamp;

const DRAFT_PREFIX: &str = ".steerhook-";

/// What is at a version's path now; `None` if nothing is. An error says why nothing may be written there.
pub fn present(version: &Version) -> io::Result<Option<Version>> {
    let folder = paths::parent(&version.path).unwrap_or_default();
    if !paths::same(&disk::real_path(folder), folder) {
        return Err(io::Error::other("a folder above it is now a link; move that aside"));
    }
    match Stamp::of(&version.path) {
        None => Ok(None),
        Some(stamp) if stamp.is_file => Version::read(&version.path).map(Some),
        Some(_) => Err(io::Error::other("a folder or a device is in its place; move that aside")),
    }
}

impl Store {
    pub fn restore(&self, project: &str, version: &Version) -> io::Result<()> {
        let bytes = self.read(version)?;
        let (replaced, path) = (present(version)?, paths::to_native(&version.path));
        let journal = format!("{}-wal", version.path);
        if database_of(&journal).is_some() && Stamp::of(&journal).is_some_and(|stamp| stamp.size > 0) {
            return Err(io::Error::other("its `-wal` file would damage it; close the database, or move that aside"));
        }
        let folder = path.parent().unwrap_or(&path);
        let missing: Vec<&Path> = folder.ancestors().take_while(|above| !above.exists()).collect();
        std::fs::create_dir_all(folder)?;
        for (made, mode) in missing.into_iter().zip(&version.folder_modes).filter(|_| cfg!(unix)) {
            // Its owner must be able to fill it.
            set_mode(made, mode | 0o700)?;
        }

        let mut builder = tempfile::Builder::new();
        let draft = if version.is_link {
            let target = paths::to_native(&paths::from_bytes(&bytes)).into_owned();
            builder.prefix(DRAFT_PREFIX).make_in(folder, |draft| link(&target, draft))?.into_temp_path()
        } else {
            let mut draft = builder.prefix(DRAFT_PREFIX).tempfile_in(folder)?;
            draft.write_all(&bytes)?;
            draft.as_file().sync_all()?;
            draft.into_temp_path()
        };
        if replaced.is_some() {
            let failed = |error| io::Error::other(format!("what is there now cannot be kept first: {error}"));
            let kept = self.keep(project, &version.path, None).map_err(failed)?;
            self.note_loss(&kept);
        }
        // Windows renames no file that is read-only.
        let is_mode_set_first = cfg!(unix) && !version.is_link;
        if is_mode_set_first {
            set_mode(&draft, version.mode)?;
        }
        if replaced.is_some() { draft.persist(&path) } else { draft.persist_noclobber(&path) }?;
        if !is_mode_set_first && !version.is_link {
            set_mode(&path, version.mode)?;
        }
        // This is its newest version again, and not the one that was just replaced.
        let _ = replaced.map(|_| self.keep(project, &version.path, None));
        Ok(())
    }
}

#[cfg(unix)]
fn link(target: &Path, path: &Path) -> io::Result<()> {
    std::os::unix::fs::symlink(target, path)
}

#[cfg(windows)]
fn link(target: &Path, path: &Path) -> io::Result<()> {
    use std::os::windows::fs::{symlink_dir, symlink_file};
    if path.with_file_name("").join(target).is_dir() { symlink_dir(target, path) } else { symlink_file(target, path) }
}

/// A branch, a tag or a stash, by the id of its commit. Git itself keeps that commit for two weeks or more.
#[derive(Debug, Clone, PartialEq, Eq, Serialize, Deserialize)]
pub struct KeptRef {
    pub root: String,
    /// Such as `refs/heads/trial` or `HEAD`; for a stash, its message.
    pub name: String,
    pub is_stash: bool,
    pub id: String,
}

impl KeptRef {
    pub fn title(&self) -> String {
        match self.name.strip_prefix("refs/").and_then(|name| name.split_once('/')) {
            _ if self.is_stash => format!("stash {}", self.name),
            Some(("heads", branch)) => format!("branch {branch}"),
            Some(("tags", tag)) => format!("tag {tag}"),
            _ => format!("commits of {}", self.name),
        }
    }

    /// The ref that brings it back. One that has only been moved stays where it is, and gets a branch beside it.
    pub fn comeback(&self) -> io::Result<KeptRef> {
        if self.is_stash
            || self.name.starts_with("refs/") && !Repositories::default().has_ref(&self.root, &self.name)?
        {
            return Ok(self.clone());
        }
        let short = self.id.get(..7).unwrap_or(&self.id);
        Ok(KeptRef { name: format!("refs/heads/undo-{}-{short}", paths::basename(&self.name)), ..self.clone() })
    }

    pub fn create(&self) -> io::Result<()> {
        let create = if self.is_stash { commits::add_stash } else { commits::create_ref };
        create(&self.root, &self.name, &self.id)
    }
}
