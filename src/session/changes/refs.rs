//! The branches and stashes that a call drops where no forecast can see it, as in a script.

use std::io;

use super::KeptRef;
use super::ledger::{Running, Span};
use super::look::{Look, time_of_change};
use super::report::Gone;
use crate::effects::{Call, is_selected};
use crate::text::paths;
use crate::world::git::commits;

/// Of a repository with more branches and stashes, only these many are watched.
const MAX_WATCHED: usize = 256;

impl Look {
    /// Reads the refs again if they may have changed, and gives those that are no longer as they were.
    pub fn update_refs(&mut self) -> Vec<KeptRef> {
        let Some(root) = self.ledger.trees.keys().next().filter(|_| self.ledger.keeps_copies) else {
            return Vec::new();
        };
        let mark = commits::mark_of_refs(root);
        if std::mem::replace(&mut self.ledger.mark_of_refs, mark) == mark {
            return Vec::new();
        }
        let kept = |is_stash| move |(name, id)| KeptRef { root: root.clone(), name, is_stash, id };
        let stashes = commits::stashes(root).into_iter().map(kept(true));
        let now = stashes.chain(commits::branches(root).into_iter().map(kept(false))).take(MAX_WATCHED).collect();
        let mut before = std::mem::replace(&mut self.ledger.refs, now);
        before.retain(|it| it.root == *root && !self.ledger.refs.contains(it));
        before
    }

    pub fn gone_refs(&mut self, call: &Call, running: Running, span: &Span) -> Vec<Gone> {
        let mut unforeseen = if call.names_all_its_files() { Vec::new() } else { self.update_refs() };
        // The guards have judged the first two, and the work of a merged pull request is on the server.
        let is_open = |it| is_selected(it, ["git stash|branch", "gh pr merge", "glab mr merge"]);
        unforeseen.retain(|it| {
            !running.refs.iter().any(|(kept, _)| kept.id == it.id) && !call.commands().iter().any(is_open)
        });

        let is_dropped = |(kept, _): &(KeptRef, bool)| !commits::is_reachable(&kept.root, &kept.id).unwrap_or(false);
        let foreseen = running.refs.into_iter().filter(is_dropped).map(|(kept, is_users)| Gone::of_ref(kept, is_users));
        foreseen.chain(unforeseen.into_iter().filter_map(|kept| self.loss_of(call, kept, span).ok()?)).collect()
    }

    /// Work that is in the files again is no loss, and stays whose it was.
    fn loss_of(&mut self, call: &Call, kept: KeptRef, span: &Span) -> io::Result<Option<Gone>> {
        let (root, id) = (&kept.root, &kept.id);
        // A branch that has new commits was carried on, amended or rebased.
        let now = self.ledger.refs.iter().find(|it| !it.is_stash && it.name == kept.name);
        let (is_reset, has_new) = (now.is_some(), |now: &KeptRef| commits::only_in(root, &now.id, id));
        if now.map(has_new).transpose()?.is_some_and(|new| !new.is_empty()) || commits::is_reachable(root, id)? {
            return Ok(None);
        }
        let ids = if kept.is_stash { vec![id.clone()] } else { commits::only_in(root, id, "--all")? };
        let is_users = !self.are_own_commits(root, &ids)?;
        self.list_again(call);
        let is_back = |path: &String| {
            self.ledger.files.get(path).is_some_and(|file| file.is_unsaved)
                && (is_reset || kept.is_stash && span.covers(time_of_change(path)))
        };
        let files = commits::files_with_untracked(root, &ids)?;
        let back: Vec<String> = files.iter().map(|file| paths::join(root, file)).filter(is_back).collect();
        back.iter().filter(|_| is_users).for_each(|path| self.hand_to_user(path));
        Ok(back.is_empty().then(|| Gone { is_told: is_users, ..Gone::of_ref(kept, is_users) }))
    }
}
