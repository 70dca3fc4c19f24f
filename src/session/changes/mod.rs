//! The record of what really changed in a session, and by whom.
//!
//! | When | What is done | In |
//! | --- | --- | --- |
//! | At a start and a prompt | The project's unsaved work is listed, and copied if a rule says so | `look` |
//! | Before a call | Its time is noted, and the files that it names are watched | `calls` |
//! | When a guard asks | Work is found to be the session's own, and is kept | `owner` |
//! | After a call | The unsaved files are looked at, and what has gone is reported | `calls`, `gone`, `refs`, `report` |
//! | When a rule asks | The files that the session has changed are named | `changed` |
//!
//! Nothing here fails a call. Without a record all work is the user's, and the guards hold.

mod calls;
mod changed;
mod gone;
mod ledger;
mod look;
mod owner;
mod refs;
mod report;

use std::cell::{Cell, OnceCell, RefCell, RefMut};
use std::collections::BTreeSet;
use std::rc::Rc;

pub use report::{Gone, What};

use super::copies::restore::KeptRef;
use crate::effects::Call;
use crate::effects::record::{self, Lost, Record, Work};
use crate::engine::verdict::{Keep, ToKeep};
use crate::text::paths;
use crate::world::event::{Kind, Phase};
use crate::world::stamp;
use ledger::{LedgerFile, Listing};
use look::{Look, SMALL};

#[derive(Default)]
pub struct Changes {
    speaker: &'static str,
    /// Some rule in force keeps the project's unsaved work.
    is_undo_on: bool,
    open: RefCell<Option<Look>>,
    /// The notes on the call in hand, while the record is released.
    set_aside: Cell<Option<ledger::Running>>,
    gone: OnceCell<(Vec<Gone>, Vec<Lost>)>,
    earlier_credentials: RefCell<Vec<(String, Vec<u8>)>>,
}

/// The folder that a call's copies and losses are filed under.
pub fn project_of(call: &Call) -> String {
    call.real_path(call.project())
}

/// Whether a folder is too wide to be a project: the home folder, one above it, or a root.
pub fn is_too_wide(folder: &str, home: Option<&str>) -> bool {
    paths::parent(folder).is_none() || home.is_some_and(|home| paths::is_within(home, folder))
}

/// The trees whose unsaved work is listed: the session's, the one that it is working in, and those of the same repository
/// in which its commands run.
fn roots(call: &Call) -> Vec<String> {
    let home = call.host.files.home().map(|home| call.real_path(home));
    let mut roots = vec![call.real_path(call.session_project()), project_of(call)];
    let elsewhere = call.commands().iter().filter_map(|it| it.cwd.as_deref().filter(|cwd| *cwd != call.event.cwd));
    for folder in BTreeSet::from_iter(elsewhere).into_iter().map(|folder| call.real_path(folder)) {
        if !roots.iter().any(|root| paths::is_within(&folder, root)) && call.is_in_session_project(&folder) {
            roots.extend(call.work_tree_of(&folder));
        }
    }
    roots.dedup();
    roots.retain(|root| !is_too_wide(root, home.as_deref()));
    roots
}

impl Changes {
    /// Gives the call its record.
    pub fn attach(call: &Call, speaker: &'static str, is_undo_on: bool) -> Rc<Changes> {
        let changes = Rc::new(Changes { speaker, is_undo_on, ..Changes::default() });
        call.record.get_or_init(|| changes.clone());
        changes
    }

    fn look(&self, call: &Call, may_create: bool) -> Option<RefMut<'_, Look>> {
        let mut open = self.open.try_borrow_mut().ok()?;
        if open.is_none() {
            let (file, mut ledger) = LedgerFile::open(&call.event.session_id, self.speaker, may_create).ok()?;
            ledger.keeps_copies &= self.is_undo_on;
            open.insert(Look::new(file, ledger, project_of(call))).call_in_hand = self.set_aside.take();
        }
        RefMut::filter_map(open, Option::as_mut).ok()
    }

    /// After a call, finds what it has done, before the rules are tried. At a prompt, the same for calls that never ended.
    pub fn look_back(&self, call: &Call) -> &[Gone] {
        // Git lists the trees for the new turn while the record is read.
        let due = if self.is_undo_on && call.event.phase() == Phase::Prompt { roots(call) } else { Vec::new() };
        let begun = due.into_iter().map(|root| (root.clone(), Listing::begin(call, &root))).collect();
        let gone = self.look(call, false).map(|mut look| {
            look.begun = begun;
            match call.event.phase() {
                Phase::Prompt if look.ledger.keeps_copies => look.after_unfinished_calls(call),
                Phase::Output if call.may_change_files() => {
                    look.after_call(call, &mut self.earlier_credentials.borrow_mut())
                }
                _ => Vec::new(),
            }
        });
        let gone = gone.unwrap_or_default();
        let sentences = report::sentences(call, &gone);
        &self.gone.get_or_init(|| (gone, sentences)).0
    }

    /// Does what the verdict calls for, and saves the record. `is_needed` says that some rule reads it.
    pub fn finish(&self, call: &Call, keeps: &[Keep], is_blocked: bool, is_needed: bool) {
        let (phase, keeps_project) = (call.event.phase(), keeps.iter().any(|keep| keep.what == ToKeep::Project));
        let begins_turn = matches!(phase, Phase::Start | Phase::Prompt) && (is_needed || keeps_project);
        let is_let_through = phase == Phase::Call && !is_blocked && !call.event.is_repeat;
        let keeps = if phase == Phase::Call && !is_let_through { &[] } else { keeps };
        if (begins_turn || is_let_through || !keeps.is_empty())
            && let Some(mut look) = self.look(call, begins_turn || !keeps.is_empty())
        {
            let is_watched = is_let_through && call.may_change_files();
            if begins_turn {
                look.ledger.keeps_copies = keeps_project;
                look.begin_turn(call);
            } else if keeps_project {
                look.ledger.keeps_copies = true;
                look.list_and_copy(call);
            }
            if is_watched {
                look.before_call(call);
            }
            look.keep_all(call, keeps);
            if is_watched {
                look.let_through(call);
            }
        }
        self.release();
    }
}

impl Look {
    fn begin_turn(&mut self, call: &Call) {
        // A subagent's calls go on through a compaction.
        if matches!(&call.event.kind, Kind::Start { source } if source == "compact") && self.ledger.began.is_some() {
            return;
        }
        self.ledger.running.clear();
        self.ledger.only_staged.clear();
        self.list_and_copy(call);
        self.ledger.began.get_or_insert(stamp::now());
        self.settle_owners();
    }

    fn list_and_copy(&mut self, call: &Call) {
        if self.ledger.keeps_copies {
            self.check_copies(call);
        }
        let roots = roots(call);
        self.ledger.trees.retain(|root, _| roots.contains(root));
        roots.iter().for_each(|root| self.list(call, root));
        self.ledger.is_stale = false;
        let keeps_copies = self.ledger.keeps_copies;
        if keeps_copies && self.ledger.files.values().any(|file| file.is_unsaved && file.copy.is_none()) {
            self.learn_filed_versions(call);
        }
        for root in roots.iter().filter(|root| keeps_copies && call.host.git.root(root).as_ref() == Some(root)) {
            self.keep_staged(call, root);
        }
        self.catch_up(call, if keeps_copies { u64::from(call.config.undo.file_mib) << 20 } else { SMALL });
    }

    /// Lists the trees anew, if a call may have changed them since.
    fn list_again(&mut self, call: &Call) {
        if std::mem::take(&mut self.ledger.is_stale) {
            self.ledger.trees.clone().keys().for_each(|root| self.list(call, root));
        }
    }
}

impl Record for Changes {
    fn lets_go(&self, call: &Call, work: &Work) -> bool {
        let Some(mut look) = self.look(call, false).filter(|look| look.ledger.keeps_copies) else { return false };
        if let Work::File(path) = work { look.let_go(call, path) } else { look.keep_refs(call, work).unwrap_or(false) }
    }

    fn is_users(&self, call: &Call, path: &str) -> bool {
        self.look(call, false).is_some_and(|mut look| {
            look.ledger.began.is_some() && look.ledger.listing_of(path).is_some() && look.own_change(path).is_none()
        })
    }

    fn lost(&self) -> Vec<Lost> {
        self.gone.get().map(|(_, sentences)| sentences.clone()).unwrap_or_default()
    }

    fn earlier_credentials(&self) -> Vec<(String, Vec<u8>)> {
        self.earlier_credentials.borrow().clone()
    }

    fn changed(&self, call: &Call) -> Option<record::Changes> {
        let mut look =
            self.look(call, false).filter(|look| look.ledger.began.is_some() && !look.ledger.trees.is_empty())?;
        Some(look.changed(call))
    }

    fn release(&self) {
        if let Some(mut look) = self.open.take() {
            self.set_aside.set(look.call_in_hand.take());
            look.close();
        }
    }

    fn after_check(&self, call: &Call, began: stamp::Time, files: &[String]) {
        if let Some(mut look) = self.look(call, false) {
            look.after_check(call, began, files);
        }
    }
}
