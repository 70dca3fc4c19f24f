//! The uncommitted work that a git command would discard.

use std::collections::HashSet;
use std::io;

use super::pathspecs::Pathspecs;
use super::{GitCommand, Repository};
use crate::call::files::Via;
use crate::event::Change;
use crate::host::{Entry, Standing, Status, Untracked, glob};
use crate::loss::earlier::Step;
use crate::loss::names::is_among;
use crate::loss::only_copies;
use crate::loss::place::{self, Place};
use crate::loss::stake::{Kind, Noun, Stake};
use crate::paths;
use crate::shell::{Output, Values, Word};

const CHANGED: Noun = Noun { one: "the uncommitted changes in 1 file", many: "the uncommitted changes in # files" };

/// Programs and git's verbs that leave no new work in a tree, their redirections aside.
const QUIET_PROGRAMS: &str = "cd pushd popd set export unset true : sleep echo printf mkdir rm rmdir test [ [[ gh";
const QUIET_VERBS: &str = "fetch pull push checkout switch clean branch tag commit worktree submodule remote config \
    status diff log show ls-files rev-parse merge-base";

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
        return removed_worktree(git);
    }
    let discard = discard(git)?;
    git.look(Kind::Changes, |repository| {
        if is_stashed_first(git, repository, &discard)? {
            return Ok(None);
        }
        if let Discard::Untracked = discard {
            return Ok(only_copies::stake(git.step.call, Kind::Changes, cleaned(git, repository)));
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
        "apply" if undoes_own_diff(git) => Some(Discard::Unstaged(&[])),
        _ => None,
    }
}

fn needs_no_force(git: &GitCommand) -> bool {
    git.step.command().args.iter().any(|word| word.value.to_ascii_lowercase().starts_with("clean.requireforce="))
}

/// Taking one side of a conflict in named files is everyday work.
fn takes_one_side(git: &GitCommand) -> bool {
    let cwd = git.step.command().cwd.as_deref().unwrap_or_default();
    let sweeps = |word: &&Word| {
        let is_folder = git.step.call.host.files.entry(&paths::resolve(cwd, &word.value)) == Some(Entry::Folder);
        is_folder || word.value.contains('*') || word.value.starts_with(':')
    };
    git.has(&["--ours", "--theirs"]) && !git.operands.iter().any(sweeps)
}

/// `git diff | git apply -R`.
fn undoes_own_diff(git: &GitCommand) -> bool {
    let names_older_commit = |word: &&Word| word.value.contains(['~', '^']) || word.value.contains("..");
    let is_own_diff = |diff: GitCommand| diff.verb == "diff" && !diff.operands.iter().any(names_older_commit);
    git.has(&["--reverse"])
        && !git.has(&["--check", "--cached", "--stat"])
        && git.step.upstream().filter_map(GitCommand::of).any(is_own_diff)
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

/// Goes through the earlier commands. True if the last to matter put the work in a stash, and an error if it may have
/// made more.
fn is_stashed_first(git: &GitCommand, repository: &Repository, discard: &Discard) -> io::Result<bool> {
    for earlier in git.step.earlier().into_iter().rev() {
        if let Some(stash) = GitCommand::of(earlier).filter(|stash| stash.verb == "stash") {
            let stashed = match stash.first() {
                None | Some("save") => Some(&[][..]),
                Some("push") => Some(&stash.operands[1..]),
                _ => (stash.before_dashes == Some(0)).then_some(&stash.operands[..]),
            };
            let takes_all = stashed.is_some_and(|stashed| stashed.is_empty() || covers(stashed, discard));
            let takes_enough = match discard {
                Discard::Untracked => {
                    stash.has(&["--all"]) || stash.has(&["--include-untracked"]) && !git.has(&["-x", "-X"])
                }
                Discard::Submodules(_) => false,
                _ => true,
            };
            let is_here = earlier.command().cwd == git.step.command().cwd && git.step.depends_on(earlier);
            if takes_all && takes_enough && is_here && !stash.has(&["--patch", "--staged", "--pathspec-from-file"]) {
                return Ok(true);
            }
        }
        if may_make_work(earlier, repository) {
            return Err(earlier.runs_first());
        }
    }
    if git.step.is_far_into_line() { Err(io::Error::other("many commands run first")) } else { Ok(false) }
}

/// Whether the words given to `git stash push` include all that are then discarded.
fn covers(stashed: &[&Word], discard: &Discard) -> bool {
    let (Discard::Unstaged(words) | Discard::Paths(words)) = discard else { return false };
    let stashed: HashSet<&str> = stashed.iter().map(|word| word.value.as_str()).collect();
    !words.is_empty() && words.iter().all(|word| stashed.contains(word.value.as_str()))
}

fn may_make_work(step: Step, repository: &Repository) -> bool {
    let writes_here = step.targets().iter().any(|target| {
        let is_here = target
            .path
            .as_deref()
            .is_none_or(|path| paths::is_within(&place::locate(step.call, path), &repository.root));
        target.via == Via::Redirection && target.change != Change::Read && is_here
    });
    let is_quiet = match GitCommand::of(step) {
        Some(git) => match git.verb {
            "stash" => !matches!(git.first(), Some("pop" | "apply" | "branch")),
            "reset" => git.has(&["--hard", "--keep"]),
            "restore" => !git.has(&["--staged"]),
            verb => is_among(QUIET_VERBS, verb) || git.has(&["--abort"]),
        },
        None => is_among(QUIET_PROGRAMS, &step.command().program),
    };
    writes_here || !is_quiet && step.call.doubt_about(step.index).is_some()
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
        (Standing::Conflicted, _) => !git.has(&["--ours", "--theirs"]) && git.verb != "reset" || git.has(&["--hard"]),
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

/// What `git clean` deletes that has no other copy, as absolute paths.
fn cleaned(git: &GitCommand, repository: &Repository) -> io::Result<Vec<String>> {
    let (call, root) = (git.step.call, repository.root.as_str());
    let mut specs = Pathspecs::read(git, repository, &git.operands);
    let enters_folders = git.has(&["-d"]) || !specs.is_empty();
    if specs.is_empty() {
        specs = Pathspecs::beneath(paths::relative(&repository.cwd, root).unwrap_or_default());
    }
    let values = |names: [&str; 2]| {
        git.arguments.flags().filter(move |flag| names.contains(&flag.0)).map(|flag| flag.1).collect::<Vec<_>>()
    };
    let spared: Vec<&str> =
        values(["-e", "--exclude"]).into_iter().flatten().map(|spared| spared.trim_matches('/')).collect();
    let takes_clones = values(["-f", "--force"]).len() > 1;
    let is_deleted = |status: &Status| {
        let path = status.path.trim_end_matches('/');
        let is_spared = |path: &str| {
            spared.iter().any(|glob| glob::matches(glob, path) || glob::matches(glob, paths::basename(path)))
        };
        let is_reached = || {
            let folder = paths::resolve(root, paths::parent(path).unwrap_or_default());
            enters_folders
                || path == status.path
                    && (folder == repository.cwd || git.git().is_tracked(root, &folder).unwrap_or(true))
        };
        let is_wanted = match status.standing {
            Standing::Untracked => !git.has(&["-X"]) && (path == status.path || takes_clones),
            standing => standing == Standing::Ignored,
        };
        is_wanted && specs.matches(path) && (git.has(&["-X"]) || !paths::ancestors(path).any(is_spared)) && is_reached()
    };
    let untracked = if git.has(&["-x", "-X"]) { Untracked::WithIgnored } else { Untracked::List };
    let mut found = Vec::new();
    for status in git.git().status(root, &specs.starts(), untracked)?.iter().filter(|status| is_deleted(status)) {
        found.extend(only_copies::of_status(call, root, status)?);
    }
    Ok(only_copies::not_the_sessions(call, found))
}

fn removed_worktree(git: &GitCommand) -> Option<Stake> {
    let call = git.step.call;
    let known = git.operands.get(1).filter(|word| !word.computed).zip(git.step.command().cwd.as_deref());
    let Some((word, cwd)) = known else {
        return Some(Stake::unseen(Kind::Changes, "its worktree is only known when it runs"));
    };
    let named = call.real_path(&paths::resolve(cwd, &word.value));
    if Place::of(call, &named) == Place::Scratch {
        return None;
    }
    git.look(Kind::Changes, |repository| {
        // Git also finds a worktree by the end of its path.
        let ending = format!("/{}", word.value);
        let worktrees = git.git().worktrees(&repository.root)?.into_iter();
        let mut found = worktrees.filter(|root| paths::same(root, &named) || root.ends_with(&ending));
        let path = found.find(|root| Place::of(call, root) != Place::Scratch).unwrap_or(named.clone());
        let is_detached = git.git().is_worktree(&path) && git.git().branch(&path).is_none();
        let files = only_copies::stake(call, Kind::Changes, only_copies::at(call, std::slice::from_ref(&path)));
        Ok(if files.is_none() && is_detached { super::on_branch(git.git(), &path) } else { files })
    })
}

/// The changes that `git show REV:FILE > FILE` overwrites.
pub fn overwritten(git: &GitCommand) -> Option<Stake> {
    if !matches!(git.verb, "show" | "cat-file") || !git.operands.iter().any(|word| word.value.contains(':')) {
        return None;
    }
    let mut last = git.step;
    while let Output::Piped(next) = last.command().output
        && next > last.index
    {
        last = last.other(next);
    }
    let call = git.step.call;
    let files: Vec<String> =
        last.paths(Change::Replace).filter(|path| call.host.files.entry(path) == Some(Entry::File)).collect();
    let mut lost = Vec::new();
    for file in files.iter().map(|file| call.real_path(file)).filter(|file| Place::of(call, file) != Place::Scratch) {
        match only_copies::at(call, &[file]) {
            Ok(found) => lost.extend(found.iter().map(|file| only_copies::shown(call, file))),
            Err(error) => return Some(Stake::unseen(Kind::Changes, error)),
        }
    }
    Stake::of(Kind::Changes, CHANGED, lost)
}
