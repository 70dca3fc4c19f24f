//! What a git command would lose: uncommitted changes, commits, or a stash.

mod changes;
mod refs;
pub mod staging;
mod tree;

use std::io;

use super::place::Place;
use super::{Kind, Stake};
use crate::effects::git::{GitCommand, Op};
use crate::effects::{Call, Step};
use crate::text::{paths, quoted};
use crate::world::Untracked;

pub use refs::on_branch;

/// The repository where a command runs.
struct Repository {
    root: String,
    cwd: String,
}

/// What a look finds at stake, or why it cannot tell.
type Found = io::Result<Option<Stake>>;

pub fn stakes(step: Step) -> Vec<Stake> {
    let Some(git) = GitCommand::of(step).filter(|git| !git.has(&["-h", "--help"])) else { return Vec::new() };
    [changes::discarded(&git), refs::orphaned(&git), refs::dropped_stashes(&git)].into_iter().flatten().collect()
}

/// Whether the command turns what git keeps into uncommitted work. A stash that is merely applied is still kept.
pub fn reopens_work(step: Step, or_applies: bool) -> bool {
    let Some(git) = GitCommand::of(step) else { return false };
    matches!(git.op(), Op::Reopen { is_only_copy } if is_only_copy || or_applies)
}

/// Leaves out the files that the line surely commits or stashes before this command.
pub fn without_saved(step: Step, files: &mut Vec<String>) -> io::Result<()> {
    let saves = |it: &GitCommand| matches!(it.op(), Op::Commit { .. } | Op::Stash { .. }) && step.depends_on(it.step);
    let saver = step.earlier().filter_map(GitCommand::of).rfind(saves).filter(|_| !files.is_empty());
    let Some(repository) = saver.and_then(|git| Repository::of(&git).ok().flatten()) else { return Ok(()) };
    let (call, root) = (step.call, &repository.root);
    let statuses = tree::at_stake(step, root, &[String::new()], Untracked::WithIgnored, true)?;
    let unsaved: Vec<String> = statuses.iter().map(|it| paths::resolve(root, &it.path)).collect();
    let is_here = |file: &str| paths::basename(file) != ".git" && call.host.git.root(file).as_ref() == Some(root);
    files.retain(|file| !is_here(file) || unsaved.iter().any(|above| paths::is_within(file, above)));
    Ok(())
}

impl Repository {
    /// `None` if the line itself makes the repository. An error says why it is not known.
    fn of(git: &GitCommand) -> io::Result<Option<Repository>> {
        let (call, command) = (git.step.call, git.step.command());
        let is_redirected = git.has(&["--git-dir", "--work-tree"])
            || command.env.iter().any(|(name, _)| name == "GIT_DIR" || name == "GIT_WORK_TREE");
        let Some(cwd) = command.cwd.as_deref().filter(|_| !is_redirected) else {
            return Err(io::Error::other("it runs in a repository that cannot be seen from here"));
        };
        let around = |cwd: String| git.git().root(&cwd).map(|root| Repository { root, cwd });
        let cwd = call.real_path(cwd);
        let is_scratch = || Place::of(call, &cwd) == Place::Scratch;
        // In a replay, the session's own folder may be gone by now.
        if command.cwd.as_deref() == Some(&call.event.cwd) || call.host.files.entry(&cwd).is_some() {
            return match around(cwd.clone()) {
                None if !is_scratch() => Err(io::Error::other("its folder is in no repository yet")),
                found => Ok(found),
            };
        }
        if !is_scratch() && !git.earlier().any(|earlier| matches!(earlier.verb, "clone" | "init" | "worktree")) {
            return Err(io::Error::other("its folder does not exist yet"));
        }
        Ok(if git.step.follows_failed_cd() { around(call.real_path(&call.event.cwd)) } else { None })
    }
}

/// The work tree in which a command is written to run, before any link is resolved.
fn root_of(git: &GitCommand) -> Option<String> {
    git.git().root(git.step.command().cwd.as_deref()?)
}

/// Looks at the repository where a command runs, unless it is a scratch one. A look that fails is a stake too.
fn look(git: &GitCommand, kind: Kind, look: impl Fn(&Repository) -> Found) -> Option<Stake> {
    let is_scratch = |repository: &Repository| {
        // A worktree in a temporary folder has files of its own, but shares the project's refs and stashes.
        let root = if kind == Kind::Changes { repository.root.clone() } else { git.git().main_root(&repository.root) };
        Place::of(git.step.call, &root) == Place::Scratch
    };
    let is_in_each_submodule = || git.step.wrappers().filter_map(GitCommand::of).any(|git| git.verb == "submodule");
    let found = Repository::of(git).and_then(|repository| match repository {
        Some(repository) if is_scratch(&repository) => Ok(None),
        Some(repository) if is_in_each_submodule() => in_submodules(git.step.call, &repository.root, &look),
        Some(repository) => look(&repository),
        None => Ok(None),
    });
    found.unwrap_or_else(|error| Some(Stake::unseen(kind, error)))
}

/// The first stake in a submodule that is checked out, at any depth.
fn in_submodules(call: &Call, root: &str, look: &dyn Fn(&Repository) -> Found) -> Found {
    for name in call.host.git.submodules(root)? {
        let root = paths::join(root, &name);
        // A link could lead back to a folder above.
        if call.host.files.entry(&paths::join(&root, ".git")).is_none() || call.real_path(&root) != root {
            continue;
        }
        if let Some(stake) = look(&Repository { root: root.clone(), cwd: root.clone() })? {
            return Ok(Some(Stake { summary: format!("In {}: {}", quoted(&name), stake.summary), ..stake }));
        }
        if let Some(stake) = in_submodules(call, &root, look)? {
            return Ok(Some(stake));
        }
    }
    Ok(None)
}
