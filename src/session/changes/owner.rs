//! Whether some work is the session's own, and the copies that are kept before a call.

use std::collections::BTreeSet;
use std::io;

use super::KeptRef;
use super::ledger::{Ledger, Watched};
use super::look::{Look, SMALL, time_of_change};
use crate::effects::Call;
use crate::effects::record::Work;
use crate::engine::verdict::{Keep, ToKeep};
use crate::facts::loss;
use crate::text::paths;
use crate::world::git::commits;
use crate::world::stamp::{SECOND, Stamp, Time};

impl Look {
    /// When the session last changed this unsaved file, if nobody else has had a hand in it.
    pub fn own_change(&mut self, path: &str) -> Option<Time> {
        self.ledger.began?;
        self.discover(path);
        self.update(path, SMALL);
        let file = self.discover(path);
        file.changed_at.filter(|_| !file.is_users())
    }

    /// The other sessions that work in this file's tree.
    fn others_at(&self, path: &str) -> impl Iterator<Item = &Ledger> {
        let others = self.others.get_or_init(|| self.file.others_since(self.ledger.began.unwrap_or(0)));
        others.iter().filter(move |other| other.session != self.ledger.session && other.listing_of(path).is_some())
    }

    /// Whether a call of one of those was running then, and so may be what changed it.
    fn is_shared(&self, path: &str, time: Time) -> bool {
        self.others_at(path).any(|other| other.was_running(time))
    }

    /// Whether a file that has just changed was another session's own work, and a call of that one was running.
    pub fn is_dropped_by_another(&self, path: &str) -> bool {
        let is_own = |file: &Watched| file.changed_at.is_some() && !file.is_users() && file.users_until.is_none();
        let time = time_of_change(path);
        self.others_at(path).any(|other| other.files.get(path).is_some_and(is_own) && other.was_running(time))
    }

    /// Of two sessions' calls that were both running then, the shorter is taken to have made a change.
    pub fn is_changed_by_another(&self, path: &str, time: Time) -> bool {
        let length =
            |ledger: &Ledger| ledger.span_at(time).map_or(Time::MAX, |span| span.end.saturating_sub(span.start));
        let has_seen = |other: &&Ledger| other.files.get(path).is_some_and(|file| file.changed_at == Some(time));
        self.others_at(path).filter(has_seen).any(|other| length(other) < length(&self.ledger))
    }

    /// Whether the session wrote each of these commits, and put none of the user's work in them.
    pub fn are_own_commits(&self, root: &str, ids: &[String]) -> io::Result<bool> {
        let Some(began) = self.ledger.began else { return Ok(false) };
        let (mut first, rewritten) = (Time::MAX, commits::rewritten(root).unwrap_or_default());
        for (id, second) in commits::authored(root, ids)? {
            match commits::stored_at(root, &id).filter(|time| self.ledger.ran_command_at(*time)) {
                Some(_) if second < began / SECOND => return Ok(false),
                // It holds what went into it when it was first written.
                Some(_) if rewritten.contains(&id) => first = first.min(second * SECOND),
                Some(time) => first = first.min(time),
                None => return Ok(false),
            }
        }
        let files = commits::files_with_untracked(root, ids)?;
        let mut watched = files.iter().filter_map(|file| self.ledger.files.get(&paths::join(root, file)));
        Ok(watched.all(|file| !file.is_users() && file.users_until.is_none_or(|until| until < first)))
    }

    /// Keeps a file of the session's own, if the store can hold it together with all else that the call would take.
    pub fn let_go(&mut self, call: &Call, path: &str) -> bool {
        let is_known = self.running(call).let_go.contains(path);
        let bytes = self.bytes_let_go + Stamp::of(path).filter(|_| !is_known).map_or(0, |stamp| stamp.size);
        let may_go = self.own_change(path).is_some_and(|time| !self.is_shared(path, time))
            && self.store(call).is_some_and(|store| bytes <= store.room_after_sweep())
            && self.keep(call, path, true);
        if may_go {
            self.bytes_let_go = bytes;
            self.running(call).let_go.insert(path.to_owned());
        }
        may_go
    }

    /// Notes the ids of a stash or of refs, and says whether they are the session's own.
    pub fn keep_refs(&mut self, call: &Call, work: &Work) -> io::Result<bool> {
        let (root, named) = match work {
            Work::File(_) => return Ok(false),
            Work::Commits { root, refs, .. } => (root, refs.iter().map(|name| (name, name.clone())).collect()),
            Work::Stash { root, position, message } => (root, vec![(message, format!("refs/stash@{{{position}}}"))]),
        };
        let mut kept = Vec::new();
        for (name, revision) in named {
            let is_stash = matches!(work, Work::Stash { .. });
            kept.extend(commits::id_of(root, &revision)?.map(|id| KeptRef {
                root: root.clone(),
                name: name.clone(),
                is_stash,
                id,
            }));
        }
        let ids = if let Work::Commits { ids, .. } = work {
            ids.clone()
        } else {
            kept.iter().map(|it| it.id.clone()).collect()
        };
        let is_own = !kept.is_empty() && self.are_own_commits(root, &ids)?;
        let refs = &mut self.running(call).refs;
        refs.retain(|(known, _)| !kept.contains(known));
        refs.extend(kept.into_iter().map(|kept| (kept, !is_own)));
        Ok(is_own)
    }

    /// Keeps what rules have asked for, but for the whole project's unsaved work.
    pub fn keep_all(&mut self, call: &Call, keeps: &[Keep]) {
        let (mut files, mut if_unsaved) = (Vec::new(), BTreeSet::new());
        for keep in keeps {
            let is_in_reach =
                |path: &String| keep.within.as_ref().is_none_or(|project| paths::is_within(path, project));
            match &keep.what {
                ToKeep::Path(path) => files.extend(loss::files_at(call, path).into_iter().filter(is_in_reach)),
                ToKeep::IfUnsaved(path) if is_in_reach(path) => drop(if_unsaved.insert(path.as_str())),
                ToKeep::Work(Work::File(path)) if is_in_reach(path) => files.push(path.clone()),
                ToKeep::Work(work @ (Work::Commits { root, .. } | Work::Stash { root, .. })) if is_in_reach(root) => {
                    let _ = self.keep_refs(call, work);
                }
                _ => {}
            }
        }
        let is_outermost = |path: &&&str| !paths::ancestors(path).skip(1).any(|above| if_unsaved.contains(above));
        let outermost = if_unsaved.iter().filter(is_outermost).map(|path| (*path).to_owned());
        // The record spares git the question about a file that it watches.
        let (known, unknown): (Vec<String>, Vec<String>) =
            outermost.partition(|path| self.ledger.files.get(path).is_some_and(|file| !file.is_apart));
        files.extend(known.into_iter().filter(|path| self.ledger.files[path].is_unsaved));
        files.extend(loss::unsaved_at(call, &unknown).unwrap_or(unknown));

        let mut files: Vec<_> =
            files.into_iter().filter_map(|path| Some((Stamp::of_file(&path)?.size, path))).collect();
        files.sort();
        files.dedup();
        for (_, path) in files {
            self.discover(&path).is_unsaved = true;
            self.update(&path, SMALL);
            self.keep(call, &path, true);
        }
    }
}
