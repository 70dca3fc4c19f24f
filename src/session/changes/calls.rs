//! What the record does before and after a call that may change files.

use std::collections::{BTreeMap, BTreeSet};

use xxhash_rust::xxh3::xxh3_64;

use super::gone::Suspect;
use super::ledger::{ABSENT, Forecast, IN_BACKGROUND, LONG_AGO, Listing, Running, Span, Watched, key_of_path};
use super::look::{Look, SMALL, time_of_change};
use super::report::Gone;
use crate::effects::files::Via;
use crate::effects::record::subject_of;
use crate::effects::{Call, File, is_selected};
use crate::facts::{loss, secrets};
use crate::session::copies::Store;
use crate::session::copies::sqlite::database_of;
use crate::text::paths;
use crate::world;
use crate::world::event::{Change, Tool};
use crate::world::git::commits;
use crate::world::stamp::{self, SECOND, TICK, Time};

/// How many calls are remembered. A change by an earlier one that no look has come upon is then the user's.
const MAX_SPANS: usize = 4096;
/// How long an agent may take to call the hook once a tool has ended.
const HOOK_DELAY: Time = 2 * SECOND;

fn key_of(call: &Call) -> u64 {
    match call.event.tool() {
        Some(tool) if call.event.call_id.is_empty() => subject_of(tool),
        _ => xxh3_64(call.event.call_id.as_bytes()),
    }
}

impl Look {
    /// The notes on the call in hand. They count only if it is then let through.
    pub fn running(&mut self, call: &Call) -> &mut Running {
        self.call_in_hand.get_or_insert_with(|| Running { key: key_of(call), ..Running::default() })
    }

    /// With the missing files that the user may bring back from their copies.
    fn unsaved_paths(&self) -> Vec<String> {
        let may_be_unsaved = |file: &Watched| file.is_unsaved || file.stamp.is_none() && file.copy.is_some();
        self.ledger.files.iter().filter(|(_, file)| may_be_unsaved(file)).map(|(path, _)| path.clone()).collect()
    }

    /// Notes what the user has changed since the last look, and what the call is forecast to change.
    pub fn before_call(&mut self, call: &Call) {
        let key = key_of(call);
        self.ledger.running.retain(|other| other.key != key);
        let is_open_ended = !call.names_all_its_files();
        // What is unsaved after such a call and was not before is older work. What is stashed unseen would be taken for it.
        if loss::turns_saved_work_unsaved(call) || call.commands().iter().any(|it| is_selected(it, ["git stash"])) {
            self.list_again(call);
        }
        if is_open_ended {
            for path in self.unsaved_paths() {
                let Some(before) = self.update(&path, SMALL) else { continue };
                // It may be the doing of a call that is still running, which the look after that one must know.
                for other in &mut self.ledger.running {
                    other.changed.entry(path.clone()).or_insert_with(|| before.clone());
                }
            }
        }
        for root in self.ledger.began.map(|_| super::roots(call)).unwrap_or_default() {
            let is_old = |listing: &Listing| is_open_ended && listing.is_old();
            // With no listing, the session has moved to another work tree.
            if self.ledger.trees.get(&root).is_none_or(is_old) {
                self.list(call, &root);
            }
        }
        if is_open_ended {
            if self.ledger.keeps_copies && self.ledger.swept_at != Store::swept_at() {
                self.check_copies(call);
            }
            self.update_refs();
            self.catch_up(call, SMALL);
        }
        let moving_in: BTreeSet<_> =
            call.writes().iter().filter(|file| self.is_moved_in(call, file)).map(|file| file.command).collect();
        for file in call.writes().iter().filter(|file| file.via != Via::Unseen && !file.guessed) {
            let path = file.real_path(call);
            let is_one_of_many = file.via == Via::Folder && !matches!(file.change, Change::Create | Change::Replace);
            if self.ledger.files.contains_key(&path) || !is_one_of_many && !file.is_folder(call) {
                self.watch(call, &path);
                let forecast = match file.change {
                    Change::Edit | Change::Append => Forecast::Edit,
                    Change::Delete | Change::Replace => Forecast::Destroy,
                    Change::Create if moving_in.contains(&file.command) => Forecast::Arrival,
                    _ => Forecast::Other,
                };
                let known = self.running(call).forecast.entry(path).or_insert(forecast);
                *known = forecast.max(*known);
            }
        }
    }

    /// Whether the call moves what is the user's and in no listing: it lies elsewhere, or is an ignored folder.
    fn is_moved_in(&self, call: &Call, file: &File) -> bool {
        let is_users = |path: String| {
            (self.ledger.listing_of(&path).is_none()
                || file.via != Via::Unseen && file.is_folder(call) && world::is_ignored(&call.host, &path, true))
                && self.ledger.files.get(&path).is_none_or(Watched::is_users)
                && loss::is_worth_keeping(call, &path)
        };
        file.change == Change::Move && is_users(file.real_path(call))
    }

    pub fn let_through(&mut self, call: &Call) {
        self.running(call).start = stamp::now();
        self.ledger.running.extend(self.call_in_hand.take());
    }

    /// Finds what the call has done. Its cost grows with the unsaved work, unless some has gone or `HEAD` has moved.
    pub fn after_call(&mut self, call: &Call, earlier_credentials: &mut Vec<(String, Vec<u8>)>) -> Vec<Gone> {
        let (key, end) = (key_of(call), stamp::now());
        let known = self.ledger.running.iter().position(|running| running.key == key);
        let took = call.event.duration.and_then(|took| Time::try_from(took.as_nanos()).ok());
        // A subagent's call may have begun before the last prompt.
        let forgotten = || Running { start: end.saturating_sub(took.unwrap_or(0)), ..Running::default() };
        let mut running = known.map_or_else(forgotten, |at| self.ledger.running.remove(at));
        // While a call waited for a yes, it was the user who changed files.
        let ran_from = took.map_or(0, |took| end.saturating_sub(took).saturating_sub(HOOK_DELAY));
        let named = || call.writes().iter().map(|file| key_of_path(&file.real_path(call))).collect();
        let span = Span {
            only_files: call.names_all_its_files().then(named),
            subject: call.event.tool().map_or(0, subject_of),
            subagent: call.event.subagent_id.clone(),
            start: running.start.max(ran_from),
            end,
            brings_back: loss::turns_saved_work_unsaved(call),
            only_merges: loss::changes_only_by(call, &["git merge|pull|rebase|cherry-pick|switch|fetch"]),
        };
        self.add_span(&span);
        // A command in the background may go on changing files.
        if call.event.tool().is_some_and(Tool::runs_in_background) {
            self.ledger.running.push(Running { key: IN_BACKGROUND, start: end, ..Running::default() });
        }
        self.ledger.is_stale |= !call.names_all_its_files();

        let is_absent = |path: &&String| self.ledger.files.get(*path).is_some_and(|file| file.stamp.is_none());
        let absent: Vec<String> = running.forecast.keys().filter(is_absent).cloned().collect();
        let suspects = self.suspects(call, &mut running);
        // A script may print a key and then replace it, so redaction needs the file as it was.
        let may_be_printed = |it: &&Suspect| {
            !call.names_all_its_files() && it.size() <= SMALL && secrets::is_credentials(call, &it.path)
        };
        let earlier = |it: &Suspect| Some((it.path.clone(), self.store(call)?.read(it.before.copy.as_ref()?).ok()?));
        earlier_credentials.extend(suspects.iter().filter(may_be_printed).filter_map(earlier));
        if span.brings_back {
            self.hand_new_files_to_user(call);
        } else {
            self.claim_moved_files(&absent, &suspects, &span);
        }
        for (path, _) in running.forecast.iter().filter(|(_, forecast)| **forecast == Forecast::Arrival) {
            self.hand_to_user(path);
        }
        // `steerhook undo` keeps what it replaces, and says so itself.
        let undoes = |it| is_selected(it, ["steerhook undo"]) && !is_selected(it, ["steerhook undo --dry-run"]);
        let is_undo = call.commands().iter().any(undoes);
        let mut gone = if self.ledger.keeps_copies && !is_undo {
            self.gone_files(call, suspects, &running, &span)
        } else {
            Vec::new()
        };
        gone.extend(self.gone_refs(call, running, &span));

        let has_moved = |(root, listing): (&String, &Listing)| commits::head_log_size(root) != listing.head_log_size;
        if !call.names_all_its_files() && self.ledger.trees.iter().any(has_moved) {
            self.list_again(call);
        }
        // After a loss, the newest copy must stay that of the work.
        if gone.is_empty() {
            self.catch_up(call, SMALL);
        }
        gone
    }

    /// What has gone since calls began that never ended: they were interrupted, refused, or run in the background. It
    /// may as well be the user's doing, so it goes into the log without a word.
    pub fn after_unfinished_calls(&mut self, call: &Call) -> Vec<Gone> {
        // The earliest has the notes of all that changed since.
        let Some(mut running) = self.ledger.running.drain(..).next() else { return Vec::new() };
        let span = Span { start: running.start, end: stamp::now(), ..Span::default() };
        let suspects = self.suspects(call, &mut running);
        self.ledger.is_stale = true;
        let gone = self.gone_files(call, suspects, &running, &span);
        gone.into_iter().map(|gone| Gone { is_told: false, ..gone }).collect()
    }

    /// A file that has moved with its folder has its old stamp, by which it would seem to be nobody's doing.
    fn claim_moved_files(&mut self, were_absent: &[String], suspects: &[Suspect], span: &Span) {
        let unsaved: BTreeMap<u64, bool> =
            suspects.iter().filter_map(|it| Some((it.before.stamp?.digest, it.before.is_users()))).collect();
        for path in were_absent {
            let Some(stamp) = self.ledger.files[path].stamp.filter(|it| it.changed + TICK < span.start) else {
                continue;
            };
            let was_committed = || self.ledger.listing_of(path).is_some_and(|(_, it)| stamp.vouches_at(it.at));
            if unsaved.get(&stamp.digest).map_or_else(was_committed, |is_users| !is_users) {
                let file = self.discover(path);
                (file.foreign_changes, file.changed_at, file.original) = (Vec::new(), Some(span.end), Some(ABSENT));
            }
        }
    }

    /// A file that was as committed before a `git stash pop` or the like, and is unsaved now, holds older work.
    fn hand_new_files_to_user(&mut self, call: &Call) {
        let known = BTreeSet::from_iter(self.ledger.files.keys().cloned());
        self.list_again(call);
        // What another program of the line may have changed is still to be checked.
        let only_brings_back = loss::changes_only_by(call, &["git", "steerhook undo"]);
        for (_, file) in self.ledger.files.iter_mut().filter(|(path, file)| file.is_unsaved && !known.contains(*path)) {
            (file.foreign_changes, file.changed_at) = (vec![LONG_AGO], file.changed_at.filter(|_| !only_brings_back));
        }
    }

    /// A formatter's changes belong to the change that it was run on, so they make no check due again.
    pub fn after_check(&mut self, call: &Call, began: Time, files: &[String]) {
        for path in files {
            if let Some(before) = self.update(path, SMALL) {
                let file = self.discover(path);
                (file.changed_at, file.foreign_changes) = (before.changed_at, before.foreign_changes);
            }
        }
        // Right after a call, what it does to other files is the call's too. At a stop, the user may be at work.
        if let Some(span) = self.ledger.spans.last_mut().filter(|span| span.end + HOOK_DELAY > began)
            && call.event.output().is_some()
        {
            span.start = if span.only_files.take().is_some() { began } else { span.start };
            span.end = stamp::now();
            self.ledger.is_stale = true;
        }
        self.catch_up(call, SMALL);
    }

    fn add_span(&mut self, span: &Span) {
        let spans = &mut self.ledger.spans;
        spans.drain(..spans.len().saturating_sub(MAX_SPANS - 1));
        spans.push(span.clone());
        // A look may have come upon this call's changes while it ran.
        for (path, file) in self.ledger.files.iter_mut().filter(|_| !span.brings_back) {
            let explained = file.foreign_changes.extract_if(.., |time| span.may_have_changed(path, *time));
            file.changed_at = explained.last().or(file.changed_at);
        }
    }

    /// Looks at each file that the call may have changed, and gives those that held unsaved work.
    fn suspects(&mut self, call: &Call, running: &mut Running) -> Vec<Suspect> {
        let mut paths = BTreeSet::from_iter(running.forecast.keys().cloned());
        let mut changed = BTreeMap::new();
        if !call.names_all_its_files() {
            paths.extend(self.unsaved_paths());
            changed = std::mem::take(&mut running.changed);
        }
        for path in paths {
            if let Some(before) = self.update(&path, SMALL) {
                changed.entry(path).or_insert(before);
            }
        }
        // Work that was left only in the index is at stake again whenever that is written.
        let is_index_written = |path: &String, _: &mut Watched| {
            let index = call.host.git.root(path).map(|root| paths::join(&call.host.git.folders(&root)[0], "index"));
            index.is_some_and(|index| time_of_change(&index) + TICK > running.start)
        };
        let staged: Vec<_> = self.ledger.only_staged.extract_if(.., is_index_written).collect();
        changed.extend(staged.into_iter().filter(|(path, _)| self.ledger.span_at(time_of_change(path)).is_some()));
        // This call answers for them.
        for other in &mut self.ledger.running {
            other.changed.retain(|path, _| !changed.contains_key(path));
        }
        let is_suspect = |(path, before): &(String, Watched)| {
            before.is_unsaved && before.stamp.is_some() && self.ledger.files.contains_key(path)
        };
        let suspect = |(path, before): (String, Watched)| {
            let forecast = running.forecast.get(&path).copied();
            Suspect::new(path, before, forecast)
        };
        changed.into_iter().filter(is_suspect).map(suspect).collect()
    }

    fn gone_files(&mut self, call: &Call, suspects: Vec<Suspect>, running: &Running, span: &Span) -> Vec<Gone> {
        let (empty, suspects): (Vec<_>, Vec<_>) = suspects.into_iter().partition(|suspect| suspect.size() == 0);
        let mut suspects = self.without_edited_or_committed(call, suspects);
        let of_others = suspects.iter().filter(|it| it.before.is_users() && self.is_dropped_by_another(&it.path));
        let of_others: BTreeSet<String> = of_others.map(|suspect| suspect.path.clone()).collect();
        let is_told = |Suspect { path, before, .. }: &Suspect| {
            before.is_users() && !of_others.contains(path) || running.let_go.contains(path)
        };
        let is_as_forecast = |suspect: &Suspect| suspect.forecast == Some(Forecast::Destroy);
        if suspects.iter().any(|suspect| is_told(suspect) || !is_as_forecast(suspect)) {
            self.list_again(call);
            self.read_unsaved(SMALL);
        }
        if !suspects.is_empty() {
            self.find_heirs(call, &mut suspects, span);
        }
        // SQLite removes its journal once the database has it all.
        let paths = BTreeSet::from_iter(suspects.iter().map(|suspect| suspect.path.clone()));
        suspects.retain(|suspect| database_of(&suspect.path).is_none_or(|database| paths.contains(database)));
        let (moved, lost): (Vec<_>, Vec<_>) = suspects.into_iter().partition(|suspect| !suspect.heirs.is_empty());
        let mut gone = Vec::new();
        for suspect in &lost {
            let copy =
                suspect.before.copy.clone().filter(|copy| self.store(call).is_some_and(|store| store.note_loss(copy)));
            let file = self.discover(&suspect.path);
            file.release();
            gone.push(Gone::of_file(suspect, copy, file.stamp.is_some(), is_told(suspect)));
        }
        for heir in moved.iter().filter(|suspect| suspect.before.is_users()).flat_map(|suspect| &suspect.heirs) {
            self.hand_to_user(heir);
        }
        // A large file is otherwise not kept under its new name before the next prompt.
        for heir in moved.iter().filter(|suspect| suspect.size() > SMALL).flat_map(|suspect| &suspect.heirs) {
            self.keep(call, heir, false);
        }
        if gone.is_empty() {
            return gone;
        }
        // These are no loss, but come back with the rest: an empty file, and one that was moved over a lost one.
        let lost_paths: BTreeSet<&String> = lost.iter().map(|suspect| &suspect.path).collect();
        let moved_over = moved.iter().filter(|suspect| suspect.heirs.iter().all(|heir| lost_paths.contains(heir)));
        let is_deleted = |path: &String| self.ledger.files[path].stamp.is_none() && database_of(path).is_none();
        let deleted = empty.iter().filter(|suspect| is_deleted(&suspect.path));
        let others = moved_over.chain(deleted).filter(|suspect| suspect.before.copy.is_some());
        gone.extend(others.map(|suspect| Gone::of_file(suspect, suspect.before.copy.clone(), false, false)));
        gone
    }
}
