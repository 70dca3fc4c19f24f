//! The files that count as changed by the session, for `after_changing` and its like.

use std::collections::BTreeSet;

use super::ledger::{Listing, Watched};
use super::look::{Look, time_of_change};
use crate::effects::Call;
use crate::effects::record::{Changed, Changes};
use crate::text::paths;
use crate::world::event::Phase;
use crate::world::git::commits;
use crate::world::stamp::{Stamp, TICK, Time};

impl Look {
    pub fn changed(&mut self, call: &Call) -> Changes {
        let background = self.ledger.in_background_since();
        self.ledger.is_stale |= background.is_some();
        self.list_again(call);
        let (files, spans) = (&self.ledger.files, &self.ledger.spans);

        let item = |(path, file): (&String, &Watched)| {
            let by_call = file.changed_at.filter(|at| !self.is_merged(*at) && !self.is_changed_by_another(path, *at));
            let by_call = by_call.or(file.committed_change);
            let by_call = by_call.filter(|at| file.changed_at.is_some() && !self.is_of_other_subagent(call, path, *at));
            // To a guard this may be the user's work, but it may as well be what a check is there for.
            let in_background = file.foreign_changes.last().filter(|at| background.is_some_and(|it| it <= **at + TICK));
            let at = in_background.copied().max(by_call).filter(|_| file.differs_from_original())?;
            Some(Changed { path: path.clone(), at, call: spans.partition_point(|span| span.end < at) })
        };
        Changes { files: files.iter().filter_map(item).collect(), calls: spans.iter().map(|it| it.subject).collect() }
    }

    /// The files that the session's own commits have brought into a tree since an earlier listing of it.
    pub fn committed_since(&self, call: &Call, root: &str, before: &Listing) -> BTreeSet<String> {
        // A merge may bring in what the session has committed in another work tree.
        let merged =
            self.ledger.files.iter().filter(|(_, file)| file.committed_change.is_some()).filter_map(|(path, _)| {
                let tree =
                    self.ledger.listing_of(path).map(|(tree, _)| tree.clone()).or_else(|| call.host.git.root(path))?;
                let here = paths::join(root, paths::relative(path, &tree).filter(|_| tree != root)?);
                Stamp::of(&here)
                    .filter(|stamp| stamp.changed + TICK > before.at && self.ledger.ran_command_at(stamp.changed))
                    .map(|_| here)
            });
        self.in_own_commits(root, before.head_log_size).into_iter().chain(merged).collect()
    }

    /// The files of the commits that the session's calls have written in a tree since its log had this size.
    pub fn in_own_commits(&self, root: &str, log_size: u64) -> Vec<String> {
        let mut made = commits::made_since(root, log_size).unwrap_or_default();
        made.retain(|id| commits::stored_at(root, id).is_some_and(|time| self.ledger.ran_command_at(time)));
        let files = commits::files_written_in(root, &made).unwrap_or_default();
        // A rebase that is carried on commits more than the files that were in conflict.
        let files = files.iter().map(|file| paths::join(root, file));
        files.filter(|path| !self.is_merged(time_of_change(path)) || self.was_written(path)).collect()
    }

    fn is_merged(&self, at: Time) -> bool {
        self.ledger.span_at(at).is_some_and(|span| span.only_merges)
    }

    fn was_written(&self, path: &str) -> bool {
        self.ledger.files.get(path).and_then(|file| file.changed_at).is_some_and(|at| !self.is_merged(at))
    }

    /// A subagent that stops does not answer for a change that only other subagents can have made.
    fn is_of_other_subagent(&self, call: &Call, path: &str, at: Time) -> bool {
        let (own, spans) = (&call.event.subagent_id, &self.ledger.spans);
        let mut authors = spans.iter().filter(|span| span.may_have_changed(path, at)).map(|it| &it.subagent).peekable();
        call.event.phase() == Phase::Stop
            && !own.is_empty()
            && authors.peek().is_some()
            && authors.all(|author| !author.is_empty() && author != own)
    }
}
