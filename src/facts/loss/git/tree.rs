//! A work tree's status as a command finds it, after what the earlier ones stage, commit, stash and have git ignore.
//!
//! In `git add a && git commit -m x && git restore .`, the status has `a` and `b` now, and only `b` by then.

use std::collections::BTreeSet;
use std::io;

use crate::effects::files::{Target, Via};
use crate::effects::git::{GitCommand, Op, Pathspecs};
use crate::effects::{File, Step};
use crate::shell::{Word, listed};
use crate::text::paths;
use crate::world::event::Change;

use crate::world::{self, Host, Standing, Status, Untracked};

/// Git takes a file for binary if it finds a zero among this many bytes.
const BINARY_PROBE: usize = 8_000;

/// The unsaved work at or beneath these paths that is there now, and that the line has not surely put away by then.
/// What the line writes itself is the agent's own. With `keeps_head` false, a new commit is taken away again.
pub fn at_stake(step: Step, root: &str, at: &[String], lists: Untracked, keeps_head: bool) -> io::Result<Vec<Status>> {
    let earlier = Vec::from_iter(step.earlier().filter_map(|earlier| git_in(root, earlier)));
    let lists = earlier.iter().map(takes).fold(lists, Untracked::max);
    let mut tree = Tree { root, statuses: step.call.host.git.real_changes(root, at, lists)? };
    for earlier in &earlier {
        let is_known = !earlier.step.command().fed && !earlier.operands.iter().any(|word| word.computed);
        let is_undone = !keeps_head && matches!(earlier.op(), Op::Commit { all: false, .. });
        let is_partial = earlier.has(&["--patch", "--interactive", "--pathspec-from-file"]);
        tree.follow(earlier, is_known && step.depends_on(earlier.step) && !is_undone && !is_partial);
    }
    Ok(tree.statuses)
}

/// What is staged when this `git commit` has added its own, if all of the line goes well.
pub fn committed_by(commit: &GitCommand, root: &str) -> io::Result<Vec<String>> {
    let lists = commit.earlier().map(|earlier| takes(&earlier)).fold(Untracked::Skip, Untracked::max);
    let mut tree = Tree { root, statuses: commit.git().status(root, &[String::new()], lists)? };
    for step in commit.step.earlier() {
        let git = git_in(root, step);
        tree.add_writes(step, git.as_ref())?;
        git.iter().for_each(|git| tree.follow(git, true));
    }
    let is_taken = tree.taken_by(commit);
    let files: BTreeSet<String> = tree.statuses.into_iter().filter(is_taken).map(|status| status.path).collect();
    Ok(Vec::from_iter(files))
}

/// The command, if it is git and is known to run in this work tree.
fn git_in<'a>(root: &str, step: Step<'a>) -> Option<GitCommand<'a>> {
    let git = GitCommand::of(step)?;
    (git.git().root(&step.call.real_path(step.command().cwd.as_deref()?))? == root).then_some(git)
}

struct Tree<'a> {
    root: &'a str,
    statuses: Vec<Status>,
}

impl Tree<'_> {
    fn specs(&self, git: &GitCommand, paths: &[&Word]) -> Pathspecs {
        git.pathspecs(self.root, &git.step.call.real_path(git.step.folder()), paths).or_beneath("")
    }

    /// Which statuses a commit takes.
    fn taken_by(&self, commit: &GitCommand) -> impl Fn(&Status) -> bool + use<> {
        let (specs, all) = (self.specs(commit, &commit.operands), commit.has(&["--all"]));
        let has_paths = all || !commit.operands.is_empty();
        let takes_staged = all || commit.has(&["--include"]) || !has_paths && !commit.has(&["--only"]);
        move |status| {
            takes_staged && status.staged || has_paths && Untracked::Skip.lists(status) && specs.matches(&status.path)
        }
    }

    /// Work is put away only by a command that `is_sure` to have done all that it says.
    fn follow(&mut self, git: &GitCommand, is_sure: bool) {
        // No command saves a submodule's changes along with the rest.
        let can_be_saved = |status: &Status| is_sure && status.standing != Standing::Submodule;
        match git.op() {
            Op::Stage { paths, takes, is_whole } => {
                let specs = self.specs(git, paths);
                for status in self.statuses.iter_mut().filter(|it| takes.lists(it) && specs.matches(&it.path)) {
                    if !Untracked::Skip.lists(status) {
                        (status.standing, status.is_added) = (Standing::Changed, true);
                    }
                    (status.staged, status.unstaged) = (true, status.unstaged && !(is_sure && is_whole));
                }
            }
            Op::Unstage { paths } => {
                let specs = self.specs(git, paths);
                let mut untracked = Vec::new();
                for status in self.statuses.iter_mut().filter(|it| it.staged && specs.matches(&it.path)) {
                    (status.staged, status.unstaged) = (!is_sure, true);
                    untracked.extend(status.is_added.then(|| Status::new(&status.path, Standing::Untracked)));
                }
                // Where the command may fail, the file is at stake both as a tracked and as an untracked one.
                self.statuses.retain(|it| !(is_sure && it.is_added && specs.matches(&it.path)));
                self.statuses.append(&mut untracked);
            }
            Op::Commit { paths, all } if is_sure => {
                let (is_taken, takes_files) = (self.taken_by(git), all || !paths.is_empty());
                self.statuses.retain(|it| !(is_taken(it) && can_be_saved(it) && (takes_files || !it.unstaged)));
                self.statuses.iter_mut().filter(|it| is_taken(it)).for_each(|it| it.staged = false);
            }
            Op::Stash { paths, takes } => {
                let (specs, keeps_index) = (self.specs(git, paths), git.has(&["--keep-index"]));
                let is_gone = |it: &Status| takes.lists(it) && specs.matches(&it.path) && !(keeps_index && it.staged);
                self.statuses.retain(|it| !(can_be_saved(it) && is_gone(it)));
            }
            Op::SavePatch { paths, with_staged } => {
                let specs = self.specs(git, paths);
                let is_text = |bytes: Vec<u8>| !bytes.iter().take(BINARY_PROBE).any(|byte| *byte == 0);
                let read = |path: &str| git.step.call.host.files.read(&paths::join(&specs.root, path));
                let fits =
                    |path: &str| specs.matches(path) && (git.has(&["--binary"]) || read(path).is_ok_and(is_text));
                let is_in = |it: &Status| is_sure && it.standing == Standing::Changed && fits(&it.path);
                self.statuses.retain(|it| !(is_in(it) && (with_staged || !it.staged)));
                self.statuses.iter_mut().filter(|it| is_in(it)).for_each(|it| it.unstaged = false);
            }
            _ => {}
        }
    }

    /// `git mv` and `git rm` stage what they do, and git's other verbs bring back what it has.
    fn add_writes(&mut self, step: Step, git: Option<&GitCommand>) -> io::Result<()> {
        let (call, root, stages) = (step.call, self.root, git.is_some_and(|git| matches!(git.verb, "mv" | "rm")));
        let written = call.writes().iter().filter(|file| file.command == Some(step.index) && !file.is_folder(call));

        let mut files = Vec::from_iter(written.map(|file| (file.path.clone(), file.goes_away())));
        if let Some(git) = git.filter(|git| stages && git.has(&["--cached"])) {
            let specs = self.specs(git, &git.operands);
            let tracked = git.git().tracked(root, root)?.into_iter().filter(|file| specs.matches(file));
            files.extend(tracked.map(|file| (paths::join(root, &file), true)));
        }
        for (file, is_gone) in files {
            let Some(path) = paths::relative(&file, root) else { continue };
            let is_tracked = call.host.git.is_tracked(root, &file)?;
            if is_gone && !is_tracked {
                self.statuses.retain(|status| status.path != path);
            } else if stages || git.is_none() && (is_tracked || !world::is_ignored(&call.host, &file, false)) {
                let standing = if is_tracked { Standing::Changed } else { Standing::Untracked };
                self.statuses.push(Status { staged: stages, ..Status::new(path, standing) });
            }
        }
        Ok(())
    }
}

/// Which untracked files a command may make tracked ones.
fn takes(git: &GitCommand) -> Untracked {
    if let Op::Stage { takes, .. } = git.op() { takes } else { Untracked::Skip }
}

/// An error if an earlier command may leave work that no status shows yet, and no later one puts all of `needed` away.
/// A program that could write anywhere only counts if the command `sweeps` more than files that it names.
pub fn check_no_hidden_work(step: Step, needed: Untracked, sweeps: bool) -> io::Result<()> {
    let mut is_committed = false;
    // The shell that runs a command does nothing of its own before it.
    for earlier in step.earlier().rev().filter(|earlier| step.wrappers().all(|outer| outer.index != earlier.index)) {
        let is_sure = earlier.command().cwd == step.command().cwd && step.depends_on(earlier);
        let git = GitCommand::of(earlier);
        match git.as_ref().map(GitCommand::op) {
            Some(Op::Reopen { .. }) => return Err(earlier.runs_first()),
            Some(Op::Stash { paths: [], takes }) if is_sure && takes >= needed => return Ok(()),
            Some(Op::Commit { paths: [], all: true }) if is_sure && needed == Untracked::Skip => return Ok(()),
            Some(Op::Commit { paths: [], .. }) => is_committed |= is_sure,
            Some(Op::Stage { paths: [], takes, is_whole: true }) if is_sure && is_committed && takes >= needed => {
                return Ok(());
            }
            _ => {}
        }
        let is_argument = |target: &&Target| !matches!(target.via, Via::Redirection | Via::Source);
        let names_its_files = || earlier.targets().iter().filter(is_argument).any(|it| it.change != Change::Read);
        let is_quiet = listed::leave_no_work(&earlier.command().program) || names_its_files();
        if sweeps && !is_quiet && step.call.doubt_about(earlier.index).is_some() {
            return Err(earlier.runs_first());
        }
    }
    if step.is_far_into_line() { Err(io::Error::other("many commands run first")) } else { Ok(()) }
}

/// What git ignores by the time that a command runs, since the line may change an ignore file first.
pub struct Ignoring {
    pub has_changed: bool,
    /// Its disk has the ignore files as they are by then. Without one, nothing can be relied on to be ignored.
    host: Option<Host>,
}

impl Ignoring {
    pub fn at(step: Step) -> Ignoring {
        let is_ignore_file = |file: &&File| file.path.ends_with("/.gitignore") || file.path.ends_with("/info/exclude");
        let earlier = step.call.writes().iter().filter(|file| file.command < Some(step.index));
        let changes: Vec<Change> = earlier.filter(is_ignore_file).map(|file| file.change).collect();
        let is_known = changes.iter().all(|change| matches!(change, Change::Create | Change::Replace | Change::Append));
        let host = || if changes.is_empty() { step.call.host.clone() } else { step.disk().host(&step.call.host) };
        Ignoring { has_changed: !changes.is_empty(), host: is_known.then(host) }
    }

    /// Which of today's untracked files to list, for a command that `takes` these.
    pub fn listed(&self, takes: Untracked) -> Untracked {
        if self.has_changed && takes == Untracked::List { Untracked::WithIgnored } else { takes }
    }

    pub fn ignores(&self, path: &str, is_folder: bool) -> bool {
        self.host.as_ref().is_some_and(|host| world::is_ignored(host, path, is_folder))
    }
}
