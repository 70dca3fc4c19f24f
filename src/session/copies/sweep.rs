//! Keeps the store within its limits of time and size, and forgets a project on request.

use std::collections::HashSet;
use std::io;
use std::path::{Path, PathBuf};

use super::{SHELVES, Store, Version};
use crate::text::paths;
use crate::world::disk;
use crate::world::stamp::{self, SECOND, Time};

const DAY: Time = 24 * 60 * 60 * SECOND;

/// In the order in which they are removed.
#[derive(PartialEq, Eq, PartialOrd, Ord)]
struct Copy {
    is_of_lost_work: bool,
    needed_at: Time,
    size: u64,
    path: PathBuf,
}

fn written_at(path: &Path) -> Option<Time> {
    path.metadata().and_then(|found| found.modified()).map(stamp::time_of).ok()
}

impl Store {
    /// When copies were last removed. Whoever relies on some looks for them again once this has changed.
    pub fn swept_at() -> Time {
        super::folder().and_then(|folder| written_at(&folder.join("swept"))).unwrap_or(0)
    }

    fn most_bytes(&self) -> u64 {
        u64::from(self.limits.total_mib) << 20
    }

    /// A tenth is left free, so that the next copy does not call for another clean-up.
    pub fn room_after_sweep(&self) -> u64 {
        self.most_bytes() / 10 * 9
    }

    /// Cleans up once a day, and whenever the store is too large. If another session is copying, a later call does it.
    pub fn sweep_if_due(&self) -> io::Result<()> {
        let is_too_large = || disk::rows::<u64>(&self.folder.join("added")).iter().sum::<u64>() > self.most_bytes();
        if Store::swept_at() + DAY > stamp::now() && !is_too_large() {
            return Ok(());
        }
        self.unlock();
        let swept = if self.lock.try_lock().is_ok() { self.sweep() } else { Ok(()) };
        self.unlock();
        self.lock.lock_shared().and(swept)
    }

    /// The outcome says nothing: Wine reports an error after it has let go.
    fn unlock(&self) {
        let _ = self.lock.unlock();
    }

    /// Deletes the copies of a project's files, but for contents that another project has too.
    pub fn forget(&self, project: &str) -> io::Result<()> {
        self.unlock();
        self.lock.lock()?;
        // A work tree within another project has its files in that one's list.
        let own = self.versions_file(project);
        let is_inner = paths::to_native(project).join(".git").exists();
        for file in disk::files_in(&self.folder.join("versions")) {
            let is_left = |version: &Version| file != own && !(is_inner && paths::is_within(&version.path, project));
            keep_rows(&file, &disk::rows(&file), is_left)?;
        }
        self.sweep()
    }

    /// How many copies there are, and how many bytes they take.
    pub fn usage(&self) -> (usize, u64) {
        let copies = self.copies();
        (copies.len(), copies.iter().map(|copy| copy.size).sum())
    }

    fn copies(&self) -> Vec<Copy> {
        let on_shelf = |shelf: &'static str| {
            disk::files_in(&self.folder.join(shelf)).filter_map(move |path| {
                let found = path.metadata().ok()?;
                let needed_at = stamp::time_of(found.modified().ok()?);
                Some(Copy { is_of_lost_work: shelf == "lost", needed_at, size: found.len(), path })
            })
        };
        SHELVES.into_iter().flat_map(on_shelf).collect()
    }

    fn sweep(&self) -> io::Result<()> {
        let mut lists = Vec::new();
        for file in disk::files_in(&self.folder.join("versions")) {
            // A list that cannot be read just now must not cost its project all of its copies.
            std::fs::File::open(&file)?;
            lists.push((disk::rows::<Version>(&file), file));
        }
        let named: HashSet<&str> = lists.iter().flat_map(|(versions, _)| versions).map(|it| it.hash.as_str()).collect();
        let hash = |copy: &Copy| copy.path.file_name().unwrap_or_default().to_string_lossy().into_owned();
        let oldest = stamp::now().saturating_sub(DAY.saturating_mul(self.limits.days.into()));
        let (mut kept, mut removed): (Vec<Copy>, Vec<Copy>) =
            self.copies().into_iter().partition(|copy| copy.needed_at >= oldest && named.contains(&*hash(copy)));

        let mut size: u64 = kept.iter().map(|copy| copy.size).sum();
        let room = if size > self.most_bytes() { self.room_after_sweep() } else { size };
        kept.sort_by(|one, other| other.cmp(one));
        while let Some(copy) = kept.pop_if(|_| size > room) {
            size -= copy.size;
            removed.push(copy);
        }

        for file in removed.into_iter().map(|copy| copy.path).chain(disk::files_in(&self.folder.join("drafts"))) {
            std::fs::remove_file(file)?;
        }
        disk::save_private(&self.folder.join("swept"), b"\n")?;
        disk::save_private(&self.folder.join("added"), size.to_string().as_bytes())?;
        let left: HashSet<String> = kept.iter().map(hash).collect();
        lists.iter().try_for_each(|(versions, file)| keep_rows(file, versions, |version| left.contains(&version.hash)))
    }
}

/// Leaves only some of the versions that a list has.
fn keep_rows(file: &Path, versions: &[Version], is_left: impl Fn(&Version) -> bool) -> io::Result<()> {
    let rows = versions.iter().filter(|version| is_left(version)).map(serde_json::to_string);
    match rows.collect::<Result<Vec<String>, _>>()? {
        rows if rows.is_empty() => std::fs::remove_file(file),
        rows if rows.len() < versions.len() => disk::save_private(file, rows.join("\n").as_bytes()),
        _ => Ok(()),
    }
}
