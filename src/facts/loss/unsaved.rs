//! The files of which a copy is worth keeping. Unlike a guard, this goes into clones and submodules.

use std::io;

use super::only_copies::{self, is_disposable, is_precious};
use super::place::{self, Landmarks};
use crate::bounds::MAX_NAMES;
use crate::effects::{Call, Step, is_selected};

use crate::text::paths;
use crate::world::{self, Entry, Ignored, Mark, Next, Standing, Untracked, glob, names};

/// How deep clones may lie in each other.
const MAX_NESTING: usize = 8;

/// A project's unsaved work, and the tracked files that are missing from it. `root` has its links resolved.
///
/// It starts git once, since it runs at each prompt.
pub fn unsaved_in(call: &Call, root: &str) -> io::Result<Vec<String>> {
    unsaved_nested(call, root, 0)
}

fn unsaved_nested(call: &Call, root: &str, depth: usize) -> io::Result<Vec<String>> {
    let git = &call.host.git;
    if git.root(root).as_deref() != Some(root) {
        return only_copies::unsaved_at(call, &[root.to_owned()]).map(|found| open_clones(call, found, depth));
    }
    let (whole, mut found) = ([String::new()], Vec::new());
    for status in git.status(root, &whole, Untracked::WithIgnored)? {
        let path = paths::join(root, status.path.trim_end_matches('/'));
        match status.standing {
            Standing::Deleted => found.push(path),
            Standing::Submodule => found.push(paths::join(&path, ".git")),
            Standing::Untracked if status.path.ends_with('/') => found.push(paths::join(&path, ".git")),
            // One folder that cannot be read must not cost the rest their copies.
            _ => found.extend(only_copies::of_status(call, root, &status).unwrap_or_default()),
        }
    }
    let hidden = git.hidden_changes(root, &whole, &[Mark::AssumeUnchanged, Mark::SkipWorktree])?;
    found.extend(hidden.iter().map(|file| paths::join(root, file)));
    Ok(open_clones(call, found, depth))
}

/// Puts the unsaved work of each clone in the place of its `.git` and its files.
fn open_clones(call: &Call, mut found: Vec<String>, depth: usize) -> Vec<String> {
    let clones: Vec<String> = found.iter().filter_map(|path| path.strip_suffix("/.git")).map(str::to_owned).collect();
    found.retain(|path| !clones.iter().any(|clone| paths::is_within(path, clone)));
    for clone in clones.iter().filter(|_| depth < MAX_NESTING) {
        found.extend(unsaved_nested(call, clone, depth + 1).unwrap_or_default());
    }
    found
}

/// What git lacks at or beneath these absolute paths, which a call is about to destroy. So ignored files count too.
pub fn unsaved_at(call: &Call, wanted: &[String]) -> io::Result<Vec<String>> {
    let is_untracked_file = |path: &String| !is_tracked(call, path) && !only_copies::is_folder(call, path);
    let wanted = wanted.iter().filter(|path| is_worth_keeping(call, path)).cloned();
    let (mut found, others): (Vec<String>, Vec<String>) = wanted.partition(is_untracked_file);
    found.extend(open_clones(call, only_copies::unsaved_at(call, &others)?, 0));
    found.extend(others.iter().flat_map(|folder| ignored_beneath(call, folder)));
    Ok(found)
}

/// By the innermost repository, which may be a submodule or a clone within the project.
pub fn is_tracked(call: &Call, path: &str) -> bool {
    call.host.git.root(path).is_some_and(|root| call.host.git.is_tracked(&root, path).unwrap_or(false))
}

/// The ignored files in a folder that are neither packages nor build output.
fn ignored_beneath(call: &Call, folder: &str) -> Vec<String> {
    let ignored = match world::is_ignored(&call.host, folder, true) {
        true => vec![folder.to_owned()],
        false => world::walk(&call.host, folder, MAX_NAMES, Ignored::Skip, |_| Next::Continue).skipped,
    };
    let is_wanted = |path: &&String| !paths::ancestors(path).any(names::is_dependency_folder);
    let files_in = |path: &String| {
        let entry = call.host.files.entry(path).filter(|entry| may_hold_work(call, path, *entry))?;
        only_copies::on_disk(call, path, entry, &|_| true).ok()
    };
    ignored.iter().filter(is_wanted).filter_map(files_in).flatten().collect()
}

/// Every file that a path or a glob stands for, with links resolved.
pub fn files_at(call: &Call, path: &str) -> Vec<String> {
    let folder = paths::ancestors(path).find(|folder| !glob::is_glob(folder)).unwrap_or(path);
    let expanded = glob::expand(&call.host, folder, paths::relative(path, folder).unwrap_or_default(), MAX_NAMES);
    let mut files: Vec<String> = expanded.matches.iter().map(|(path, _)| call.real_path(path)).collect();
    for folder in files.clone() {
        world::walk(&call.host, &folder, MAX_NAMES, Ignored::Include, |visit| {
            files.push(visit.path.to_owned());
            Next::Continue
        });
    }
    files
}

/// Whether a file is neither scratch nor build output, unless git tracks it.
pub fn is_worth_keeping(call: &Call, path: &str) -> bool {
    may_hold_work(call, path, Entry::File)
}

/// The same for a file or a folder. Only a folder is build output by its own name.
fn may_hold_work(call: &Call, path: &str, entry: Entry) -> bool {
    if Landmarks::of(call).is_scratch(path) || path.contains("/.git/") || is_disposable(call, path) {
        return false;
    }
    match call.host.git.root(path) {
        _ if is_precious(call, path) => true,
        Some(root) => {
            let rest = paths::relative(path, &root).unwrap_or_default();
            !only_copies::is_rebuilt(call, &root, rest, entry) || call.host.git.is_tracked(&root, path).unwrap_or(true)
        }
        None => !names::is_leftover(path) && !place::is_rebuilt_elsewhere(path),
    }
}

/// Whether these phrases select each of the call's commands that may change something.
pub fn changes_only_by(call: &Call, phrases: &[&str]) -> bool {
    let changing = call.steps().filter(|it| !it.command().is_wrapper && !call.readers().commands.contains(&it.index));
    let mut changing = changing.peekable();
    changing.peek().is_some() && changing.all(|step| is_selected(step.command(), phrases.iter().copied()))
}

/// The archive into which the line has packed this file.
pub fn archive_of(call: &Call, path: &str) -> Option<String> {
    let has_packed = |step: Step| {
        let mut files = step.targets().iter().flat_map(|target| target.files(call));
        is_selected(step.command(), ["tar --create", "zip|gzip|bzip2|xz|zstd"])
            && files.any(|file| paths::is_within(path, &file.real_path(call)))
    };
    let packed = call.writes().iter().filter(|file| file.command.and_then(|at| call.step(at)).is_some_and(has_packed));
    let is_there = |archive: &String| archive != path && call.host.files.entry(archive) == Some(Entry::File);
    packed.map(|file| file.real_path(call)).find(is_there)
}

/// Whether the call may put work that git or steerhook keeps back into files, as `git stash pop` does.
pub fn turns_saved_work_unsaved(call: &Call) -> bool {
    call.steps().any(|step| super::git::reopens_work(step, true) || is_selected(step.command(), ["steerhook undo"]))
}
