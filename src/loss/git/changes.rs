//! The uncommitted work that a git command would discard.

use std::io;

use super::pathspecs::Pathspecs;
use super::saving::{self, Saved};
use super::{GitCommand, Repository, cleaning};
use crate::host::{Entry, Standing, Status, Untracked, glob};
use crate::loss::earlier::Step;
use crate::loss::names::is_among;
use crate::loss::only_copies;
use crate::loss::stake::{Kind, Noun, Stake};
use crate::paths;
use crate::shell::{Values, Word};

pub const CHANGED: Noun = Noun { one: "the uncommitted changes in 1 file", many: "the uncommitted changes in # files" };

/// Which files a command puts back, and from where.
enum Discard<'a> {
    /// Every tracked file gets a commit's version.
    All,
    /// Only what is staged is lost.
    Staged,
    /// These paths get the index's version.
    Unstaged(&'a [&'a Word]),
    /// These paths get a commit's version, in the index too.
    Paths(&'a [&'a Word]),
    Untracked,
    Submodules(&'a [&'a Word]),
}

pub fn discarded(git: &GitCommand) -> Option<Stake> {
    if git.verb == "worktree" && git.first() == Some("remove") && git.has(&["--force"]) {
        return cleaning::removed_worktree(git);
    }
    let discard = discard(git)?;
    git.look(Kind::Changes, |repository| {
        let needed = match discard {
            Discard::Untracked if git.has(&["-x", "-X"]) => Saved::Ignored,
            Discard::Untracked => Saved::Untracked,
            Discard::Submodules(_) => Saved::Submodules,
            _ => Saved::Tracked,
        };
        let words = if let Discard::Unstaged(words) | Discard::Paths(words) = discard { words } else { &[] };
        if saving::is_saved_first(git.step, &repository.root, needed, words)? {
            return Ok(None);
        }
        if let Discard::Untracked = discard {
            return Ok(only_copies::stake(git.step.call, Kind::Changes, cleaning::cleaned(git, repository)));
        }
        Ok(Stake::of(Kind::Changes, CHANGED, put_back(git, repository, &discard)?))
    })
}

fn discard<'a>(git: &'a GitCommand) -> Option<Discard<'a>> {
    let operands = git.operands.as_slice();
    let is_forced = || git.has(&["--force"]) && !git.has(&["--dry-run"]);
    match git.verb {
        "reset" if git.has(&["--hard"]) => Some(Discard::All),
        "reset" if git.has(&["--merge"]) => Some(Discard::Staged),
        "switch" if git.has(&["--force", "--discard-changes"]) => Some(Discard::All),
        "checkout" | "restore" if git.has(&["--patch"]) || takes_one_side(git) => None,
        "checkout" => checkout(git),
        "restore" if !git.has(&["--staged"]) => Some(Discard::Unstaged(operands)),
        "restore" if git.has(&["--worktree"]) => Some(Discard::Paths(operands)),
        "clean" if !git.has(&["--dry-run", "--interactive"]) && (is_forced() || needs_no_force(git)) => {
            Some(Discard::Untracked)
        }
        "rm" if is_forced() && !git.has(&["--cached"]) => Some(Discard::Paths(operands)),
        "checkout-index" if is_forced() && !git.has(&["--prefix"]) => Some(Discard::Unstaged(operands)),
        "read-tree" if git.has(&["--reset"]) && git.has(&["-u"]) && !git.has(&["--dry-run"]) => Some(Discard::All),
        "submodule" if is_forced() && matches!(git.first()?, "deinit" | "update") => {
            Some(Discard::Submodules(&operands[1..]))
        }
        "archive" if is_unpacked_in_place(git) => Some(Discard::Unstaged(operands.get(1..)?)),
        "mv" if is_forced() && operands.len() == 2 && !is_folder(git, operands[1]) => {
            Some(Discard::Paths(&operands[1..]))
        }
        "diff" if is_applied_in_reverse(git) => {
            Some(Discard::Unstaged(&operands[git.before_dashes.unwrap_or(operands.len())..]))
        }
        _ => None,
    }
}

fn needs_no_force(git: &GitCommand) -> bool {
    git.step.command().args.iter().any(|word| word.value.to_ascii_lowercase().starts_with("clean.requireforce="))
}

/// Taking one side of a conflict in named files is everyday work.
fn takes_one_side(git: &GitCommand) -> bool {
    let sweeps = |word: &&Word| is_folder(git, word) || word.value.contains('*') || word.value.starts_with(':');
    git.has(&["--ours", "--theirs"]) && !git.operands.iter().any(sweeps)
}

fn is_folder(git: &GitCommand, word: &Word) -> bool {
    let cwd = git.step.command().cwd.as_deref().unwrap_or_default();
    git.step.call.host.files.entry(&paths::resolve(cwd, &word.value)) == Some(Entry::Folder)
}

/// `git archive HEAD | tar -x`.
fn is_unpacked_in_place(archive: &GitCommand) -> bool {
    let unpacks_here = |step: Step| {
        let command = step.command();
        command.program == "tar"
            && command.cwd == archive.step.command().cwd
            && command.arguments().has_flag(&["-x"])
            && !command.arguments().has_flag(&["-C", "-O"])
    };
    !archive.has(&["--prefix", "--remote"]) && archive.step.downstream().any(unpacks_here)
}

/// `git diff | git apply -R`, or the same with `patch`.
fn is_applied_in_reverse(diff: &GitCommand) -> bool {
    let reverses = |step: Step| {
        let (command, arguments) = (step.command(), step.command().arguments());
        (command.program == "patch" || arguments.name == "git apply")
            && arguments.has_flag(&["-R"])
            && !arguments.has_flag(&["--check", "--cached", "--stat", "--dry-run"])
    };
    let names_older_commit = |word: &&Word| word.value.contains(['~', '^']) || word.value.contains("..");
    diff.step.downstream().any(reverses) && !diff.operands.iter().any(names_older_commit)
}

/// `git checkout` takes a revision, paths, or both.
fn checkout<'a>(git: &'a GitCommand) -> Option<Discard<'a>> {
    let operands = git.operands.as_slice();
    let starts_with_path = || operands.first().is_some_and(|first| is_path(git, first));
    let makes_branch = git.has(&["-b", "-B", "--orphan", "--track", "--detach"]);
    let revisions = match git.before_dashes {
        _ if makes_branch => operands.len(),
        Some(before) => before.min(1),
        None if starts_with_path() => 0,
        None => operands.len().min(1),
    };
    let paths = &operands[revisions..];
    let is_fed_paths = git.step.command().fed && (git.before_dashes.is_some() || git.step.upstream().any(lists_files));
    if paths.is_empty() && !is_fed_paths && !git.has(&["--pathspec-from-file"]) {
        return git.has(&["--force"]).then_some(Discard::All);
    }
    Some(if revisions == 0 { Discard::Unstaged(paths) } else { Discard::Paths(paths) })
}

fn lists_files(step: Step) -> bool {
    let lists = |git: GitCommand| matches!(git.verb, "diff" | "ls-files" | "status" | "grep");
    GitCommand::of(step).map_or_else(|| is_among("find fd grep rg ls", &step.command().program), lists)
}

/// Whether the first operand of `git checkout` is a path. Git takes it for a branch if there is one of that name.
pub fn is_path(git: &GitCommand, word: &Word) -> bool {
    let call = git.step.call;
    let name = match word.values() {
        Values::Known([first, ..]) => first.as_str(),
        _ => {
            return git.step.sources_of(word).find(|step| step.command().piped_from.is_none()).is_some_and(lists_files);
        }
    };
    if name.starts_with(['.', '/', ':']) || name.ends_with('/') || glob::is_glob(name) {
        return true;
    }
    let cwd = git.step.command().cwd.as_deref().unwrap_or(&call.event.cwd);
    // A file may be missing, or on another machine, and still be told from a version such as `1.2.x`.
    let has_type =
        name.rsplit_once('.').is_some_and(|(_, end)| end != "x" && end.bytes().all(|byte| byte.is_ascii_alphabetic()));
    if !has_type && call.host.files.entry(&paths::resolve(cwd, name)).is_none() {
        return false;
    }
    let Some(root) = git.git().root(cwd) else { return true };
    let is_branch = |folder: &str| git.git().has_ref(&root, &format!("{folder}/{name}")).unwrap_or(false);
    !is_branch("refs/heads") && !is_branch("refs/remotes/origin")
}

/// The tracked files whose changes are lost.
fn put_back(git: &GitCommand, repository: &Repository, discard: &Discard) -> io::Result<Vec<String>> {
    let mut specs = match discard {
        Discard::Unstaged(words) | Discard::Paths(words) | Discard::Submodules(words) => {
            Pathspecs::read(git, repository, words)
        }
        _ => Pathspecs::default(),
    };
    if specs.is_empty() {
        specs = Pathspecs::beneath("");
    }
    // Another commit may have a file that is untracked here.
    let from_commit = git.has(&["--source"]) || git.verb == "checkout" && matches!(discard, Discard::Paths(_));
    let reaches_submodules = git.verb == "rm" || git.has(&["--recurse-submodules"]);
    let is_lost = |status: &Status| match (status.standing, discard) {
        (Standing::Submodule, Discard::Submodules(_)) => true,
        (_, Discard::Submodules(_)) | (Standing::Deleted | Standing::Ignored, _) => false,
        (Standing::Submodule, _) => reaches_submodules,
        (Standing::Untracked, _) => specs.names(&status.path),
        // Giving up a merge or taking one side is how a conflict is dealt with.
        (Standing::Conflicted, Discard::Staged) => false,
        (Standing::Conflicted, _) => !git.has(&["--ours", "--theirs"]),
        (Standing::Changed, Discard::Staged) => status.staged,
        (Standing::Changed, Discard::Unstaged(_)) => status.unstaged,
        (Standing::Changed, _) => true,
    };
    let untracked = if from_commit { Untracked::List } else { Untracked::Skip };
    let statuses = git.git().status(&repository.root, &specs.starts(), untracked)?;
    Ok(statuses
        .into_iter()
        .filter(|status| specs.matches(&status.path) && is_lost(status))
        .map(|status| status.path)
        .collect())
}
