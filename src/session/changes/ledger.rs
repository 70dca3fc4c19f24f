//! The record as it is stored: one file a session, which is also its lock.

use std::collections::{BTreeMap, BTreeSet};
use std::fs::File;
use std::io::{self, Read, Seek, Write};
use std::path::{Path, PathBuf};

use serde::{Deserialize, Serialize};
use xxhash_rust::xxh3::xxh3_64_with_seed;

use crate::effects::Call;
use crate::session::copies::restore::KeptRef;
use crate::session::copies::{Digest, Version};
use crate::text::paths;
use crate::world::disk;
use crate::world::git::commits;
use crate::world::stamp::{self, SECOND, Stamp, TICK, Time};

/// A record in another layout counts as none, and then all work is the user's.
const LAYOUT: u64 = 5;

#[derive(Default, Serialize, Deserialize)]
pub struct Ledger {
    /// A digest of its id.
    pub session: u64,
    /// When its project was first listed.
    pub began: Option<Time>,
    /// A rule has asked for the project's unsaved work to be kept.
    pub keeps_copies: bool,
    /// The store's last clean-up that its copies are known to have outlasted.
    pub swept_at: Time,
    /// By their roots.
    pub trees: BTreeMap<String, Listing>,
    /// A call may have changed any file since the trees were listed.
    pub is_stale: bool,
    /// By root, the index's stamp when its staged versions were last kept.
    pub indexes: BTreeMap<String, Stamp>,
    /// The user's files as they were before a call of this turn left their work only in the index.
    pub only_staged: BTreeMap<String, Watched>,
    /// The first tree's stashes and branches, and a mark of when they were read.
    pub refs: Vec<KeptRef>,
    pub mark_of_refs: u64,
    pub running: Vec<Running>,
    /// The calls that may have changed files, in the order in which they ended.
    pub spans: Vec<Span>,
    /// By path, with the links above it resolved. A file of a listed tree that is not here was as committed then.
    #[serde(deserialize_with = "sorted_files")]
    pub files: BTreeMap<String, Watched>,
}

/// A map is built from a sorted list with no search for each entry's place.
fn sorted_files<'de, D: serde::Deserializer<'de>>(stored: D) -> Result<BTreeMap<String, Watched>, D::Error> {
    Vec::deserialize(stored).map(BTreeMap::from_iter)
}

/// The last look at a whole tree.
#[derive(Clone, Copy, Serialize, Deserialize)]
pub struct Listing {
    pub at: Time,
    pub took: Time,
    pub head_log_size: u64,
}

impl Listing {
    /// Sets git to work on a tree.
    pub fn begin(call: &Call, root: &str) -> Listing {
        let listing = Listing { at: stamp::now(), took: 0, head_log_size: commits::head_log_size(root) };
        call.host.git.begin_whole_status(root);
        listing
    }

    /// The user may be at work during a turn too. So a tree is listed again as often as takes a hundredth of the time, and
    /// a large one as often as takes a twentieth.
    pub fn is_old(&self) -> bool {
        self.at + (100 * self.took).min((20 * self.took).clamp(3 * SECOND, 60 * SECOND)) < stamp::now()
    }
}

/// A call that has been let through, and is not known to have ended.
#[derive(Default, Serialize, Deserialize)]
pub struct Running {
    /// [`IN_BACKGROUND`] once its own hook has come.
    pub key: u64,
    pub start: Time,
    /// What it was forecast to do to each file. Of several changes, the most destructive.
    pub forecast: BTreeMap<String, Forecast>,
    /// The session's own files that a guard has let go.
    pub let_go: BTreeSet<String>,
    /// The refs that it may drop, and whether each is the user's.
    pub refs: Vec<(KeptRef, bool)>,
    /// The unsaved files that another call's look has found changed while this one ran, as they were before.
    pub changed: BTreeMap<String, Watched>,
}

#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize)]
pub enum Forecast {
    Edit,
    /// It is made, or moved away.
    Other,
    /// It gets a file of the user's that is moved in from outside.
    Arrival,
    /// It is deleted, or gets a whole new text.
    Destroy,
}

/// The time in which a call ran.
#[derive(Clone, Default, Serialize, Deserialize)]
pub struct Span {
    /// A digest of its command or its file.
    pub subject: u64,
    /// The id of the subagent that made it, or empty.
    pub subagent: String,
    pub start: Time,
    pub end: Time,
    /// What it wrote may be older work, as with `git stash pop`.
    pub brings_back: bool,
    /// What it wrote is git's doing, as with `git merge`, and so makes no check due.
    pub only_merges: bool,
    /// For a file tool, the [keys](key_of_path) of the only files that it can have changed.
    pub only_files: Option<Vec<u64>>,
}

#[derive(Clone, Default, Serialize, Deserialize)]
pub struct Watched {
    /// `None` while there is no such file.
    pub stamp: Option<Stamp>,
    /// What it holds; `None` if that has not been read.
    pub content: Option<Digest>,
    /// It holds that content for as long as it has this stamp.
    pub is_content_sure: bool,
    /// The latest copy of it, which may be older.
    pub copy: Option<Version>,
    /// Git lacks it as it is, so it is looked at after each call.
    pub is_unsaved: bool,
    /// It is scratch or build output, or lies outside the listed trees. Only a rule can have it kept.
    pub is_apart: bool,
    /// When it changed with none of the session's calls known to be running. With none, it is the session's own.
    pub foreign_changes: Vec<Time>,
    /// Until when it held work of the user's, which may now be in a commit or a stash.
    pub users_until: Option<Time>,
    /// What it held before the session changed it, or [`ABSENT`]; `None` if that is not known.
    pub original: Option<Digest>,
    /// What it held before its last change, if that was the session's own work. A stash may bring it back.
    pub last_own: Option<Digest>,
    /// When the session last changed it, and the same as of its last commit.
    pub changed_at: Option<Time>,
    pub committed_change: Option<Time>,
}

pub const ABSENT: Digest = 0;
pub const IN_BACKGROUND: u64 = 0;
/// Stands for all that happened before this turn.
pub const LONG_AGO: Time = 0;

impl Ledger {
    /// The innermost listed tree that holds a file, with its root.
    pub fn listing_of(&self, path: &str) -> Option<(&String, &Listing)> {
        self.trees.iter().rfind(|(root, _)| paths::is_within(path, root))
    }

    /// Whether a call that had begun by then has not ended.
    pub fn is_running_since(&self, time: Time) -> bool {
        self.running.iter().any(|call| call.start <= time + TICK)
    }

    pub fn was_running(&self, time: Time) -> bool {
        self.span_at(time).is_some() || self.is_running_since(time)
    }

    /// When the command that has been in the background the longest was started.
    pub fn in_background_since(&self) -> Option<Time> {
        self.running.iter().find(|call| call.key == IN_BACKGROUND).map(|call| call.start)
    }

    /// Whether a call was running then that may have run git, as no file tool does.
    pub fn ran_command_at(&self, time: Time) -> bool {
        self.spans.iter().any(|span| span.only_files.is_none() && span.covers(time))
    }

    /// The call that was running then.
    pub fn span_at(&self, time: Time) -> Option<&Span> {
        self.spans.iter().rfind(|span| span.covers(time))
    }
}

pub fn key_of_path(path: &str) -> u64 {
    xxh3_64_with_seed(path.to_lowercase().as_bytes(), 0)
}

impl Span {
    pub fn may_have_changed(&self, path: &str, time: Time) -> bool {
        self.covers(time) && self.only_files.as_ref().is_none_or(|files| files.contains(&key_of_path(path)))
    }

    pub fn covers(&self, time: Time) -> bool {
        (self.start.saturating_sub(TICK)..=self.end).contains(&time)
    }
}

impl Watched {
    /// One that is as committed, or is not there.
    pub fn as_found(stamp: Option<Stamp>) -> Watched {
        Watched { stamp, original: stamp.is_none().then_some(ABSENT), ..Watched::default() }
    }

    pub fn has_current_copy(&self) -> bool {
        self.copy.as_ref().zip(self.stamp).is_some_and(|(copy, stamp)| copy.is_current(stamp))
    }

    pub fn is_users(&self) -> bool {
        !self.foreign_changes.is_empty()
    }

    /// The user's work has left it, so what is done to it from now on is judged afresh.
    pub fn release(&mut self) {
        if !std::mem::take(&mut self.foreign_changes).is_empty() {
            self.users_until = Some(stamp::now());
        }
    }

    /// It has been committed, stashed, put back or merely checked out, or it has gone and git does not miss it.
    pub fn note_as_git_has_it(&mut self) {
        let is_deleted = self.stamp.is_none() && self.original.is_some_and(|original| original != ABSENT);
        if !is_deleted {
            self.changed_at = self.committed_change;
        }
        self.is_unsaved = false;
        self.release();
    }

    pub fn note_unsaved(&mut self, is_expected: bool) {
        // A commit that is taken back makes its files unsaved again, without a change to them.
        if !is_expected && (self.users_until.is_some() || self.changed_at.is_none()) {
            self.foreign_changes = vec![LONG_AGO];
        }
        (self.is_unsaved, self.is_apart) = (true, false);
    }

    pub fn digest(&self) -> Option<Digest> {
        if self.stamp.is_none() { Some(ABSENT) } else { self.content }
    }

    /// The session has changed it, and has not put it back.
    pub fn is_changed(&self) -> bool {
        self.changed_at.is_some() && self.differs_from_original()
    }

    pub fn differs_from_original(&self) -> bool {
        self.original.is_none() || self.original != self.digest()
    }
}

/// A session's record, for which its other hooks wait while this is open.
pub struct LedgerFile {
    file: File,
    path: PathBuf,
    stored: Vec<u8>,
}

fn decode(stored: &[u8]) -> Option<Ledger> {
    let (body, sum) = stored.split_last_chunk()?;
    postcard::from_bytes(body).ok().filter(|_| xxh3_64_with_seed(body, LAYOUT).to_le_bytes() == *sum)
}

impl LedgerFile {
    /// The user's hook and a project's may run side by side, and each `speaker` has a record of its own.
    pub fn open(session_id: &str, speaker: &str, may_create: bool) -> io::Result<(LedgerFile, Ledger)> {
        let folder = disk::state_folder().ok_or_else(|| io::Error::other("there is no home folder"))?.join("changes");
        let session = xxh3_64_with_seed(session_id.as_bytes(), 0);
        let path = folder.join(format!("{session:016x}.{speaker}"));
        if may_create && !path.exists() {
            disk::create_private(&folder)?;
            disk::sweep(&folder);
        }
        let mut file = disk::private_file().create(may_create).read(true).open(&path)?;
        file.lock()?;
        let mut stored = Vec::new();
        file.read_to_end(&mut stored)?;
        let ledger = Ledger { session, ..decode(&stored).unwrap_or_default() };
        Ok((LedgerFile { file, path, stored }, ledger))
    }

    /// It is written in place, since replacing a file makes some systems wait for the disk. A torn one fails its sum.
    pub fn save(&mut self, ledger: &Ledger) -> io::Result<()> {
        let mut bytes = postcard::to_allocvec(ledger).map_err(io::Error::other)?;
        bytes.extend(xxh3_64_with_seed(&bytes, LAYOUT).to_le_bytes());
        if bytes != self.stored {
            self.file.rewind()?;
            self.file.write_all(&bytes)?;
            self.file.set_len(bytes.len() as u64)?;
        }
        Ok(())
    }

    /// The records of the other sessions that have been active since then.
    pub fn others_since(&self, time: Time) -> Vec<Ledger> {
        let is_active = |path: &Path| {
            path.metadata().and_then(|found| found.modified()).is_ok_and(|written| stamp::time_of(written) >= time)
        };
        let others = disk::files_in(self.path.parent().unwrap_or(&self.path));
        let active = others.filter(|other| *other != self.path && is_active(other));
        active.filter_map(|other| decode(&std::fs::read(other).ok()?)).collect()
    }
}
