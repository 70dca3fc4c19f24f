//! Brings the record up to date with the disk: what each file holds, and who has changed it.
//!
//! A change is the session's if the file's time of change lies within one of its calls. So a call needs no look at the
//! whole tree: what `make format` did is still known for the session's when a guard or the next prompt comes upon it.

use std::cell::OnceCell;
use std::collections::{BTreeMap, BTreeSet, HashMap};
use std::io;
use std::time::{Duration, Instant};

use super::ledger::{LONG_AGO, Ledger, LedgerFile, Listing, Running, Span, Watched};
use crate::bounds::{LOOK_TIME, MAX_COMPARED};
use crate::effects::Call;
use crate::facts::loss;
use crate::session::copies::{Store, Version};
use crate::text::paths;
use crate::world::git::commits;
use crate::world::stamp::{self, Stamp, Time};
use crate::world::{Standing, Untracked};

/// A larger file that has changed is read only at a prompt, or before a call that is known to destroy it.
pub const SMALL: u64 = 1 << 20;

/// The record of one session, open for one event.
pub struct Look {
    pub ledger: Ledger,
    pub file: LedgerFile,
    pub call_in_hand: Option<Running>,
    /// By root, the listings that git is at work on.
    pub begun: BTreeMap<String, Listing>,
    /// The size of the files that the call in hand may take.
    pub bytes_let_go: u64,
    /// The records of other sessions.
    pub others: OnceCell<Vec<Ledger>>,
    /// What the copy of a file is filed under, if no listed tree holds it.
    project: String,
    store: OnceCell<Option<Store>>,
    /// By path, the latest copies that earlier sessions made.
    filed: OnceCell<HashMap<String, Version>>,
    spent: Duration,
}

/// When the file last changed or, if it is missing, the nearest folder above it.
pub fn time_of_change(path: &str) -> Time {
    paths::ancestors(path).find_map(Stamp::of).map_or(LONG_AGO, |stamp| stamp.changed)
}

impl Look {
    pub fn new(file: LedgerFile, ledger: Ledger, project: String) -> Look {
        Look {
            ledger,
            file,
            call_in_hand: None,
            begun: BTreeMap::new(),
            bytes_let_go: 0,
            others: OnceCell::new(),
            project,
            store: OnceCell::new(),
            filed: OnceCell::new(),
            spent: Duration::ZERO,
        }
    }

    /// `None` if it cannot be written.
    pub fn store(&self, call: &Call) -> Option<&Store> {
        self.store.get_or_init(|| Store::open(call.config.undo).ok()).as_ref()
    }

    /// Saves the record, and keeps the store within its limits if this event has used it.
    pub fn close(mut self) {
        let _ = self.file.save(&self.ledger);
        drop(self.file);
        // The end of the process frees its thousands of entries at no cost.
        std::mem::forget(self.ledger);
        if let Some(Some(store)) = self.store.get() {
            let _ = store.sweep_if_due();
        }
    }

    /// Renews the copies that the session relies on, and forgets those that a clean-up has removed.
    pub fn check_copies(&mut self, call: &Call) {
        let Some(store) = self.store.get_or_init(|| Store::open(call.config.undo).ok()) else { return };
        let _ = store.sweep_if_due();
        let swept_at = Store::swept_at();
        if std::mem::replace(&mut self.ledger.swept_at, swept_at) != swept_at {
            self.ledger.indexes.clear();
            for file in self.ledger.files.values_mut() {
                file.copy.take_if(|copy| !store.renew(copy));
            }
        }
    }

    /// Begins to watch a file that a call is about to change.
    pub fn watch(&mut self, call: &Call, path: &str) {
        if !self.ledger.files.contains_key(path) {
            let (stamp, listing) = (Stamp::of_file(path), self.ledger.listing_of(path));
            let is_committed = listing
                .zip(stamp)
                .is_some_and(|((_, listing), stamp)| stamp.vouches_at(listing.at) && loss::is_tracked(call, path));
            let is_apart = !is_committed && (listing.is_none() || !loss::is_worth_keeping(call, path));
            let is_unsaved = stamp.is_some() && !is_committed;
            if !is_unsaved {
                self.ledger.files.insert(path.to_owned(), Watched::as_found(stamp));
            }
            let file = self.discover(path);
            (file.is_apart, file.is_unsaved) = (is_apart, is_unsaved && !is_apart);
        }
        self.update(path, SMALL);
    }

    /// Makes a file the user's, since their work has come into it.
    pub fn hand_to_user(&mut self, path: &str) {
        let file = self.discover(path);
        (file.foreign_changes, file.is_unsaved) = (vec![LONG_AGO], true);
    }

    /// Adds a file that is not as committed, if it is new to the record.
    pub fn discover(&mut self, path: &str) -> &mut Watched {
        if !self.ledger.files.contains_key(path) {
            let mut file = Watched { stamp: Stamp::of_file(path), is_unsaved: true, ..Watched::default() };
            let time = self.ledger.listing_of(path).map_or(LONG_AGO, |_| time_of_change(path));
            self.note_change(path, &mut file, time);
            self.ledger.files.insert(path.to_owned(), file);
        }
        self.ledger.files.entry(path.to_owned()).or_default()
    }

    fn note_change(&self, path: &str, file: &mut Watched, time: Time) {
        let span = self.ledger.spans.iter().rfind(|span| span.may_have_changed(path, time));
        if span.is_some() {
            file.changed_at = Some(time);
        }
        let is_as_kept = file.copy.iter().map(Version::digest).chain(file.last_own).any(|it| Some(it) == file.digest());
        let is_older_work = |span: &Span| if is_as_kept { file.users_until.is_some() } else { span.brings_back };
        if span.is_none_or(is_older_work) && file.foreign_changes.first() != Some(&LONG_AGO) {
            file.foreign_changes.push(time);
        }
    }

    /// Looks at a watched file, and reads it if it has changed and is no larger than this. Gives what it was before, if
    /// it has changed.
    pub fn update(&mut self, path: &str, largest: u64) -> Option<Watched> {
        let (stamp, file) = (Stamp::of_file(path), self.ledger.files.get(path)?);
        if stamp == file.stamp && stamp.is_none_or(|stamp| file.is_content_sure || stamp.size > largest) {
            return None;
        }
        let (before, mut file) = (file.clone(), file.clone());
        file.stamp = stamp;
        let filed = |stamp| self.filed.get()?.get(path).filter(|version| version.is_current(stamp)).cloned();
        let read = match stamp.filter(|stamp| stamp.size <= largest) {
            Some(stamp) => filed(stamp).or_else(|| self.timed(|| Version::read(path))),
            None => None,
        };
        file.content = read.as_ref().map(Version::digest);
        file.is_content_sure = read.zip(stamp).is_some_and(|(read, stamp)| read.is_current(stamp));
        let has_changed = before.digest().zip(file.digest()).map_or(before.stamp != stamp, |(old, new)| old != new);
        if has_changed {
            self.note_change(path, &mut file, time_of_change(path));
            file.is_unsaved |= !file.is_apart;
            file.last_own = before.digest().filter(|_| before.is_changed() && !before.is_users());
        }
        let may_yet_be_explained = file.foreign_changes.last().is_some_and(|time| self.ledger.is_running_since(*time));
        if file.changed_at.is_none() && !may_yet_be_explained && (has_changed || file.original.is_none()) {
            file.original = file.digest();
        }
        self.ledger.files.insert(path.to_owned(), file);
        has_changed.then_some(before)
    }

    /// Makes sure that a watched file has a copy as it is now. If the file is at stake, a copy that it has is read
    /// back, and is the last that a clean-up would remove.
    pub fn keep(&mut self, call: &Call, path: &str, is_at_stake: bool) -> bool {
        let Some(Watched { stamp: Some(stamp), copy, .. }) = self.ledger.files.get(path).cloned() else { return false };
        let last = copy.or_else(|| {
            self.filed.get()?.get(path).filter(|it| self.store(call).is_some_and(|store| store.renew(it))).cloned()
        });
        let mut kept = last.clone().filter(|last| last.is_current(stamp) && !is_at_stake);
        if kept.is_none() && self.spent < LOOK_TIME {
            let (began, store) = (Instant::now(), self.store(call).filter(|store| store.refusal(stamp.size).is_none()));
            let project = self.ledger.trees.keys().find(|root| paths::is_within(path, root)).unwrap_or(&self.project);
            kept = store.and_then(|store| store.keep(project, path, last.as_ref()).ok());
            self.spent += began.elapsed();
        }
        kept.take_if(|kept| is_at_stake && !self.store(call).is_some_and(|store| store.note_loss(kept)));
        self.discover(path).copy = kept.clone().or(last);
        kept.is_some_and(|kept| kept.stamp == stamp)
    }

    /// `None` if it fails, or the time is used up.
    fn timed<T>(&mut self, work: impl FnOnce() -> io::Result<T>) -> Option<T> {
        let began = Some(Instant::now()).filter(|_| self.spent < LOOK_TIME)?;
        let outcome = work().ok();
        self.spent += began.elapsed();
        outcome
    }

    /// The unsaved files of up to this size for which something is still to be done, smallest first.
    fn unsaved_unless(&self, is_done: fn(&Watched) -> bool, largest: u64) -> Vec<(u64, String)> {
        let lacking = self.ledger.files.iter().filter(|(_, file)| file.is_unsaved && !is_done(file));
        let sized = lacking.filter_map(|(path, file)| Some((file.stamp?.size, path.clone())));
        let mut sized: Vec<_> = sized.filter(|(size, _)| *size <= largest).collect();
        sized.sort();
        sized
    }

    /// Reads the unsaved files of up to this size that have not been read as they are.
    pub fn read_unsaved(&mut self, largest: u64) {
        for (_, path) in self.unsaved_unless(|file| file.is_content_sure, largest) {
            self.update(&path, largest);
        }
    }

    /// The same, and copies them, until the time or the store's room is used up.
    pub fn catch_up(&mut self, call: &Call, largest: u64) {
        if !self.ledger.keeps_copies {
            return self.read_unsaved(largest);
        }
        let kept = self.ledger.files.values().filter(|file| file.is_unsaved && file.has_current_copy());
        let mut size: u64 = kept.filter_map(|file| Some(file.stamp?.size)).sum();
        for (more, path) in self.unsaved_unless(Watched::has_current_copy, largest) {
            size += more;
            if size > u64::from(call.config.undo.total_mib) << 20 || self.spent >= LOOK_TIME {
                return;
            }
            self.update(&path, largest);
            self.keep(call, &path, false);
        }
    }

    /// Keeps the staged texts that are not on the disk as well, which only the index has.
    pub fn keep_staged(&mut self, call: &Call, root: &str) -> Option<()> {
        let statuses = call.host.git.status(root, &[String::new()], Untracked::WithIgnored).ok()?;
        let only_staged = statuses.iter().filter(|it| it.standing == Standing::Changed && it.staged && it.unstaged);
        let names: Vec<String> = only_staged.map(|status| format!(":{}", status.path)).take(MAX_COMPARED).collect();
        let index = names.first().and_then(|_| Stamp::of(&paths::join(&call.host.git.folders(root)[0], "index")))?;
        if self.ledger.indexes.insert(root.to_owned(), index) != Some(index) {
            for (name, text) in names.iter().zip(commits::texts(root, &names).ok()?) {
                let _ = self.store(call)?.keep_text(root, &paths::join(root, &name[1..]), &text?, index.changed);
            }
        }
        Some(())
    }

    /// Spares a new session the reading of files that an earlier one has kept.
    pub fn learn_filed_versions(&self, call: &Call) {
        let versions = || self.store(call).map(|store| store.versions_in(&self.project)).unwrap_or_default();
        self.filed.get_or_init(|| versions().into_iter().map(|version| (version.path.clone(), version)).collect());
    }

    /// Looks at a whole tree. If that fails, the tree counts as never listed, so that what is found later is the user's.
    pub fn list(&mut self, call: &Call, root: &str) {
        let listing = self.begun.remove(root).unwrap_or_else(|| Listing::begin(call, root));
        // While git works, the files are found that need no other look if they are still unsaved.
        let is_as_read = |(path, file): &(&String, &Watched)| {
            file.is_unsaved && !file.is_apart && file.is_content_sure && file.stamp == Stamp::of_file(path)
        };
        let known = self.ledger.files.iter().filter(|(path, _)| paths::is_within(path, root));
        let (as_read, others): (Vec<_>, Vec<_>) = known.partition(is_as_read);
        let Ok(unsaved) = loss::unsaved_in(call, root) else {
            self.ledger.trees.remove(root);
            return;
        };
        let before = self.ledger.trees.get(root).filter(|before| before.head_log_size < listing.head_log_size);
        let mut committed = before.map(|before| self.committed_since(call, root, before)).unwrap_or_default();
        let unsaved = BTreeSet::from_iter(&unsaved);
        // A submodule or a clone has a log of its own.
        let saved = as_read
            .iter()
            .chain(&others)
            .filter(|(path, file)| file.is_unsaved && file.changed_at.is_some() && !unsaved.contains(path));
        let clones: BTreeSet<_> = saved.filter_map(|(path, _)| call.host.git.root(path)).collect();
        committed.extend(clones.iter().filter(|it| *it != root).flat_map(|it| self.in_own_commits(it, 0)));
        let as_read = as_read.into_iter().map(|(path, _)| path).collect();

        let due = unsaved.symmetric_difference(&as_read).copied().chain(others.into_iter().map(|(path, _)| path));
        for path in BTreeSet::from_iter(due.chain(&committed).cloned()) {
            // New files are read later, smallest first.
            let file = self.discover(&path);
            let (was_unsaved, largest) = (file.is_unsaved, if file.content.is_some() { SMALL } else { 0 });
            let has_changed = self.update(&path, largest).is_some();
            let file = self.discover(&path);
            if committed.contains(&path) {
                file.committed_change = file.changed_at;
            }
            if unsaved.contains(&path) {
                file.note_unsaved(was_unsaved || has_changed);
            } else if file.is_unsaved && (file.stamp.is_none() || loss::is_tracked(call, &path)) {
                file.note_as_git_has_it();
            }
        }
        self.ledger.trees.insert(root.to_owned(), Listing { took: stamp::now().saturating_sub(listing.at), ..listing });
    }

    /// Once no call is running, a change that none explains is the user's for good.
    pub fn settle_owners(&mut self) {
        for file in self.ledger.files.values_mut().filter(|file| file.is_users()) {
            file.foreign_changes = vec![LONG_AGO];
        }
        let may_be_stashed = |file: &Watched| file.last_own.is_some() && file.stamp.is_some();
        let says_something = |file: &Watched| {
            file.is_unsaved || file.users_until.is_some() || file.changed_at.is_some() || may_be_stashed(file)
        };
        self.ledger.files.retain(|_, file| says_something(file));
    }
}
