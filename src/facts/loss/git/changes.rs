//! The uncommitted work that a git command would discard, write over, or delete without git ever having had it.

use std::collections::HashMap;
use std::io;

use super::tree::{self, Ignoring, check_no_hidden_work};
use super::{Found, Repository, look, root_of};
use crate::effects::git::{GitCommand, Op, Pathspecs, Version, is_excluded};
use crate::facts::loss::place::Place;
use crate::facts::loss::{Kind, Noun, Stake, only_copies};
use crate::shell::Word;
use crate::text::paths;
use crate::world::event::Change;
use crate::world::{self, Entry, Mark, Standing, Status, Untracked};

const CHANGED: Noun = Noun { one: "the uncommitted changes in 1 file", many: "the uncommitted changes in # files" };
const UNTRACKED: Noun = Noun {
    one: "1 untracked file, which only `git stash push -u` puts aside",
    many: "# untracked files, which only `git stash push -u` puts aside",
};
const IGNORED: Noun = Noun {
    one: "1 ignored file that the other revision tracks, which only `git stash push -a` puts aside",
    many: "# ignored files that the other revision tracks, which only `git stash push -a` puts aside",
};
const MARKED: Noun = Noun {
    one: "the changes in 1 file that is marked assume-unchanged, which no stash keeps",
    many: "the changes in # files that are marked assume-unchanged, which no stash keeps",
};

pub fn discarded(git: &GitCommand) -> Option<Stake> {
    match git.op() {
        Op::PutBack { version, paths, revision } if !takes_one_side(git) => look(git, Kind::Changes, |repository| {
            PutBack { git, version, specs: put_back_paths(git, repository, paths), revision }.stake()
        }),
        Op::Switch { revision } if !revision.computed && !git.has(&["--no-overwrite-ignore"]) => {
            ignored_in_the_way(git, &revision.value)
        }
        Op::Clean { takes, .. } if is_forced(git) => look(git, Kind::Changes, |repository| {
            check_no_hidden_work(git.step, takes, true)?;
            Ok(only_copies::stake(git.step.call, Kind::Changes, cleaned_files(git, repository, takes)))
        }),
        _ if git.verb == "worktree" && git.first() == Some("remove") && git.has(&["--force"]) => removed_worktree(git),
        _ => shown_over_file(git),
    }
}

/// Taking one side of a conflict in named files is everyday work.
fn takes_one_side(git: &GitCommand) -> bool {
    let sweeps = |word: &&Word| git.is_folder(word) || word.value.contains('*') || word.value.starts_with(':');
    git.has(&["--ours", "--theirs"]) && !git.operands.iter().any(sweeps)
}

/// They are the operands, or those that `xargs` or the like gives to the command if they are all known.
fn put_back_paths(git: &GitCommand, Repository { root, cwd }: &Repository, operands: &[&Word]) -> Pathspecs {
    let (call, targets) = (git.step.call, git.step.targets());
    if !git.step.command().fed || targets.is_empty() || !targets.iter().all(|target| target.is_complete(call)) {
        return git.pathspecs(root, cwd, operands).or_beneath("");
    }
    let mut specs = Pathspecs::new(root, cwd);
    targets.iter().flat_map(|target| target.files(call)).for_each(|file| specs.add(call, &file.path, false));
    specs
}

/// A command such as `git restore`, which gives tracked files another version.
struct PutBack<'a> {
    git: &'a GitCommand<'a>,
    version: Version,
    specs: Pathspecs,
    revision: Option<&'a str>,
}

impl PutBack<'_> {
    fn stake(&self) -> Found {
        let (git, call, specs) = (self.git, self.git.step.call, &self.specs);
        let is_file = |path: &String| call.host.files.entry(&paths::join(&specs.root, path)) == Some(Entry::File);
        check_no_hidden_work(git.step, Untracked::Skip, !specs.named().all(is_file))?;
        let keeps_head = self.revision.is_none() || git.verb != "reset";
        let untracked = if self.revision.is_some() { Untracked::List } else { Untracked::Skip };
        let statuses = tree::at_stake(git.step, &specs.root, &specs.starts(), untracked, keeps_head)?;
        let stake = |noun, files| Stake::of_files(call, Kind::Changes, noun, files);
        let changed = stake(CHANGED, [self.not_copied(self.changed_files(&statuses)?), self.moved_in()?].concat());
        if changed.is_some() || matches!(self.version, Version::CommitIfStaged | Version::Submodules) {
            return Ok(changed);
        } else if let Some(untracked) = stake(UNTRACKED, self.untracked_files(&statuses)?) {
            return Ok(Some(untracked));
        }
        // Git spares a file that is marked skip-worktree, but not one that it assumes to be unchanged.
        let marked = git.git().hidden_changes(&specs.root, &specs.starts(), &[Mark::AssumeUnchanged])?;
        Ok(stake(MARKED, self.not_copied(marked)))
    }

    /// The tracked files whose changes are lost.
    fn changed_files(&self, statuses: &[Status]) -> io::Result<Vec<String>> {
        let (git, specs) = (self.git, &self.specs);
        let recurses = || !git.has(&["--no-recurse-submodules"]) && git.is_on("submodule.recurse") == Some(true);
        let reaches_submodules = || git.verb == "rm" || git.has(&["--recurse-submodules"]) || recurses();
        let is_merge_given_up = git.earlier().any(|it| it.has(&["--abort"]) && git.step.depends_on(it.step));
        let is_named = |file: &str| self.revision.is_some() && specs.named().any(|named| named == file);
        let takes_side = |file: &str| git.has(&["--ours", "--theirs"]) || is_named(file);
        let is_lost = |status: &Status| match (status.standing, self.version) {
            (Standing::Submodule, Version::Submodules) => true,
            (_, Version::Submodules) | (Standing::Deleted | Standing::Ignored | Standing::Untracked, _) => false,
            (Standing::Submodule, _) => reaches_submodules(),
            // Giving up a merge or taking one side is how a conflict is dealt with.
            (Standing::Conflicted, Version::CommitIfStaged) => false,
            (Standing::Conflicted, _) => !is_merge_given_up && !takes_side(&status.path),
            (Standing::Changed, _) if is_merge_given_up => status.unstaged,
            (Standing::Changed, Version::CommitIfStaged) => status.staged,
            (Standing::Changed, Version::Index) => status.unstaged,
            (Standing::Changed, Version::Commit) => true,
        };
        let statuses = statuses.iter().filter(|status| specs.matches(&status.path));
        // `git checkout -m FILE` makes the conflict anew, which loses only what was done about it by hand.
        let mut is_edited = HashMap::new();
        if self.version == Version::Index && git.has(&["--merge", "--conflict"]) {
            let files = statuses.clone().filter(|status| status.standing != Standing::Deleted);
            let files: Vec<String> = files.map(|status| status.path.clone()).collect();
            is_edited.extend(git.git().conflicts(&specs.root, &files)?.into_iter().map(|it| (it.path, it.is_edited)));
        }
        let lost = statuses.filter(|status| is_edited.get(&status.path).copied().unwrap_or_else(|| is_lost(status)));
        Ok(lost.map(|status| status.path.clone()).collect())
    }

    /// What the line has moved over tracked files, as `mv draft.py a.py && git restore a.py` does.
    fn moved_in(&self) -> io::Result<Vec<String>> {
        let (step, root) = (self.git.step, &self.specs.root);
        let moved = step.earlier().flat_map(|earlier| earlier.targets()).filter(|target| target.change == Change::Move);
        let mut places = Vec::from_iter(moved.flat_map(|it| it.files(step.call)).filter_map(|it| it.moved_to.clone()));
        let is_taken = |place: &str| paths::relative(place, root).is_some_and(|rest| self.specs.matches(rest));
        places.retain(|place| is_taken(place) && self.git.git().is_tracked(root, place).unwrap_or(true));
        only_copies::at(step.call, &step.disk().moved_into(&places))
    }

    /// The untracked files that give way to those of another revision.
    fn untracked_files(&self, statuses: &[Status]) -> io::Result<Vec<String>> {
        let (call, root) = (self.git.step.call, &self.specs.root);
        let Some(revision) = self.revision.filter(|_| !self.specs.is_empty()) else { return Ok(Vec::new()) };
        let in_the_way = self.git.git().in_the_way(root, revision, &self.specs.starts())?;
        // The line may fetch the revision first, and a file that is asked for by name is surely in it.
        let mut files = in_the_way.unwrap_or_else(|| self.specs.named().cloned().collect());
        let is_listed = |file: &str| statuses.iter().any(|it| it.standing == Standing::Untracked && it.path == file);
        let is_ignored =
            |file: &str| !file.is_empty() && world::is_ignored(&call.host, &paths::join(root, file), false);
        files.retain(|file| is_listed(file) || is_ignored(file));
        only_copies::at(call, &self.not_copied(files))
    }

    /// Those of the files that the command takes, and that the line does not copy first, as absolute paths.
    fn not_copied(&self, files: Vec<String>) -> Vec<String> {
        let copies = self.git.step.disk().copies(&[]);
        let taken = files.iter().filter(|file| self.specs.matches(file));
        taken.map(|file| paths::join(&self.specs.root, file)).filter(|file| !copies.keep(file)).collect()
    }
}

/// Git refuses to write over an untracked file, but not over one that it ignores. This is an everyday command, so it
/// passes unless the loss can be seen.
fn ignored_in_the_way(git: &GitCommand, revision: &str) -> Option<Stake> {
    let (call, root) = (git.step.call, root_of(git)?);
    let is_ref = |name: &String| git.git().has_ref(&root, name).unwrap_or(false);
    let names = ["heads", "tags", "remotes", "remotes/origin"].map(|kind| format!("refs/{kind}/{revision}"));
    let is_here = || git.git().branch(&root).as_deref() == Some(revision);
    let name = names.iter().find(|name| is_ref(name)).filter(|_| !is_here())?;
    let in_the_way = git.git().in_the_way(&root, name, &[String::new()]).ok()??;
    let (files, copies) = (in_the_way.iter().map(|file| paths::join(&root, file)), git.step.disk().copies(&[]));
    let ignored = Vec::from_iter(files.filter(|file| world::is_ignored(&call.host, file, false) && !copies.keep(file)));
    let stashes_all = |it: &GitCommand| matches!(it.op(), Op::Stash { takes: Untracked::WithIgnored, .. });
    let is_stashed = git.earlier().filter(stashes_all).any(|stash| git.step.depends_on(stash.step));
    Stake::of_files(call, Kind::Changes, IGNORED, only_copies::at(call, &ignored).ok().filter(|_| !is_stashed)?)
}

/// The changes that `git show REV:FILE > FILE` overwrites, straight away or by way of a temporary file.
fn shown_over_file(git: &GitCommand) -> Option<Stake> {
    // `:2:FILE` and `:3:FILE` are the two sides of a conflict, and taking one is everyday work.
    let is_version = |word: &&Word| word.value.contains(':') && !matches!(word.value.get(..3), Some(":2:" | ":3:"));
    if !matches!(git.verb, "show" | "cat-file") || !git.operands.iter().any(is_version) {
        return None;
    }
    let (call, last) = (git.step.call, git.step.downstream().last().unwrap_or(git.step));
    let mut files: Vec<String> = last.paths(Change::Replace).collect();
    for file in call.writes().iter().filter(|file| file.command > Some(last.index)) {
        if file.source.as_ref().is_some_and(|source| files.contains(source)) {
            files.push(file.path.clone());
        }
    }
    let copies = git.step.disk().copies(&[]);
    files.retain(|file| call.host.files.entry(file) == Some(Entry::File));
    let real = files.iter().map(|file| call.real_path(file));
    let doomed = Vec::from_iter(real.filter(|file| Place::of(call, file) == Place::Inside && !copies.keep(file)));
    match only_copies::at(call, &doomed) {
        Ok(lost) => Stake::of_files(call, Kind::Changes, CHANGED, lost),
        Err(error) => Some(Stake::unseen(Kind::Changes, error)),
    }
}

fn is_forced(clean: &GitCommand) -> bool {
    (clean.has(&["--force"]) || clean.is_on("clean.requireForce") == Some(false)) && !clean.has(&["--interactive"])
}

/// The files with no other copy that `git clean` deletes, as absolute paths.
fn cleaned_files(git: &GitCommand, repository: &Repository, untracked: Untracked) -> io::Result<Vec<String>> {
    let (call, root) = (git.step.call, repository.root.as_str());
    let named = git.pathspecs(root, &repository.cwd, &git.operands);
    let enters_folders = git.has(&["-d"]) || !named.is_empty();
    let here = paths::relative(&repository.cwd, root).unwrap_or_default();
    let specs = named.or_here();

    let (mut found, ignoring) = (Vec::new(), Ignoring::at(git.step));
    for today in tree::at_stake(git.step, root, &specs.starts(), ignoring.listed(untracked), true)? {
        let mut status = today.clone();
        if ignoring.has_changed && !Untracked::Skip.lists(&status) {
            let is_ignored = ignoring.ignores(&paths::resolve(root, &status.path), status.path.ends_with('/'));
            status.standing = if is_ignored { Standing::Ignored } else { Standing::Untracked };
        }
        let folder = paths::parent(&status.path).unwrap_or_default();
        let is_known = || folder == here || git.git().is_tracked(root, &paths::resolve(root, folder)).unwrap_or(true);
        let is_reached = enters_folders || !status.path.ends_with('/') && is_known();
        let is_clone = today.standing == Standing::Untracked && today.path.ends_with('/');
        if is_reached && untracked.lists(&status) && specs.matches(&status.path) && cleans(git, &status, is_clone) {
            found.extend(only_copies::of_status(call, root, &today)?);
        }
    }
    // What the line has put there is untracked too, unless it took a tracked file's place.
    let (disk, swept) = (git.step.disk(), specs.starts().iter().map(|it| paths::resolve(root, it)).collect::<Vec<_>>());
    let is_spared = |place: &str| untracked != Untracked::WithIgnored && ignoring.ignores(place, false);
    let mut doomed = disk.arrivals(&swept);
    doomed.retain(|place| !git.git().is_tracked(root, place).unwrap_or(false) && !is_spared(place));
    found.extend(only_copies::unsaved_at(call, &disk.moved_into(&doomed))?);
    let copies = disk.copies(&doomed);
    found.retain(|file| !copies.keep(file));
    Ok(only_copies::not_the_sessions(call, found))
}

/// Whether the options of `git clean` let it delete this sort of path.
fn cleans(git: &GitCommand, status: &Status, is_clone: bool) -> bool {
    if git.has(&["-X"]) {
        return status.standing == Standing::Ignored;
    }
    let is_spared = is_excluded(&git.arguments.flag_values(&["--exclude"]), &status.path);
    // A nested clone needs force twice.
    let forces = git.arguments.usual_flags().filter(|(name, ..)| *name == "-f").count();
    match status.standing {
        Standing::Untracked => !is_spared && (!is_clone || forces > 1),
        Standing::Ignored => !is_spared,
        _ => false,
    }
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
    look(git, Kind::Changes, |repository| {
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
