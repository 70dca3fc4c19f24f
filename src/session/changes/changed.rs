//! The files that count as changed by the session, for `after_changing` and its like.

use super::ledger::Watched;
use super::look::Look;
use crate::effects::Call;
use crate::effects::record::{Changed, Changes};
use crate::world::event::Phase;
use crate::world::stamp::{TICK, Time};

impl Look {
    pub fn changed(&mut self, call: &Call) -> Changes {
        let background = self.ledger.in_background_since();
        self.ledger.is_stale |= background.is_some();
        self.list_again(call);
        let (files, spans) = (&self.ledger.files, &self.ledger.spans);

        let is_merged = |at: Time| self.ledger.span_at(at).is_some_and(|span| span.only_merges);
        let written = Vec::from_iter(files.iter().filter(|(_, file)| file.changed_at.is_some_and(|at| !is_merged(at))));
        // A merge may bring in what the session itself wrote in another work tree.
        let is_from_other_tree = |path: &str| {
            let from_root = self.ledger.listing_of(path).and_then(|(root, _)| path.get(root.len()..));
            from_root.is_some_and(|ending| written.iter().any(|(other, _)| other.ends_with(ending)))
        };
        let item = |(path, file): (&String, &Watched)| {
            let by_call = file.changed_at.filter(|at| !is_merged(*at) || is_from_other_tree(path));
            let by_call = by_call.filter(|at| !self.is_changed_by_another(path, *at)).or(file.committed_change);
            let by_call = by_call.filter(|at| file.changed_at.is_some() && !self.is_of_other_subagent(call, path, *at));
            // To a guard this may be the user's work, but it may as well be what a check is there for.
            let in_background = file.foreign_changes.last().filter(|at| background.is_some_and(|it| it <= **at + TICK));
            let at = in_background.copied().max(by_call).filter(|_| file.differs_from_original())?;
            Some(Changed { path: path.clone(), at, call: spans.partition_point(|span| span.end < at) })
        };
        Changes { files: files.iter().filter_map(item).collect(), calls: spans.iter().map(|it| it.subject).collect() }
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
