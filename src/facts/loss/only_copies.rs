//! The files at a path that nothing could bring back: untracked and modified ones, and nested clones.
//!
//! Build output, leftovers and what this session made are no loss. Nor is what git ignores, unless its name says that
//! it is private, like `.env`, or data, like `app.sqlite`. The paths that `config.yaml` calls precious or disposable go
//! before all of that.

use std::collections::{BTreeMap, HashSet};
use std::io;
use std::rc::Rc;

use super::{Kind, Noun, Stake};
use crate::bounds::MAX_NAMES;
use crate::effects::Call;
use crate::text::paths;
use crate::world::{self, Entry, IgnoreFile, Ignored, Mark, Next, Standing, Status, Untracked, names};

const FILES: Noun = Noun { one: "1 file that has no other copy", many: "# files that have no other copy" };

/// The stake for a list of absolute paths.
pub fn stake(call: &Call, kind: Kind, found: io::Result<Vec<String>>) -> Option<Stake> {
    found.map_or_else(|error| Some(Stake::unseen(kind, error)), |files| Stake::of_files(call, kind, FILES, files))
}

/// The paths are absolute, with the links above them resolved. So is the answer, which is sorted.
pub fn at(call: &Call, wanted: &[String]) -> io::Result<Vec<String>> {
    Ok(not_the_sessions(call, unsaved_at(call, wanted)?))
}

/// The same with what the session made, in no order.
pub fn unsaved_at(call: &Call, wanted: &[String]) -> io::Result<Vec<String>> {
    let (mut found, mut by_root) = (Vec::new(), BTreeMap::<String, Vec<String>>::new());
    for path in wanted {
        let Some(entry) = call.host.files.entry(path) else { continue };
        // Deleting a link loses nothing. Where letter case does not matter, this also finds the spelling that git has.
        let real = &call.real_path(path);
        if !real.eq_ignore_ascii_case(path) {
            continue;
        }
        found.extend(precious_at(call, real));
        let (project, parent) = (&call.real_path(call.project()), paths::parent(real).unwrap_or_default());
        // A linked worktree or a submodule answers for itself. A clone goes with its history, so its parent does.
        let is_clone = is_folder(call, &paths::join(real, ".git")) && real != project;
        let rest = paths::relative(real, project).or(paths::relative(real, parent)).unwrap_or_default();
        match call.host.git.root(if is_clone { parent } else { real }) {
            Some(root) if is_surely_rebuilt(call, &root, real, entry)? => {}
            Some(root) => by_root.entry(root).or_default().push(real.clone()),
            None if is_build_output(rest, entry, |_| true) => {}
            None => found.extend(on_disk(call, real, entry, &|_| true)?),
        }
    }
    for (root, wanted) in by_root {
        found.extend(in_repository(call, &root, &wanted)?);
    }
    Ok(found)
}

pub fn not_the_sessions(call: &Call, mut files: Vec<String>) -> Vec<String> {
    let is_users = |file: &str| call.record.get().is_some_and(|record| record.is_users(call, file));
    files.retain(|file| !call.made_in_session(file) || is_users(file));
    files.sort();
    files.dedup();
    files
}

/// Whether a relative path is a leftover, or lies in a folder with a build folder's name of which `is_sure` holds.
fn is_build_output(path: &str, entry: Entry, is_sure: impl Fn(&str) -> bool) -> bool {
    let mut folders = paths::ancestors(path).skip(usize::from(entry == Entry::File));
    entry == Entry::File && names::is_leftover(path)
        || folders.any(|folder| names::is_build_folder(folder) && is_sure(folder))
}

/// The same for an untracked path from the root. A folder such as `build` counts only if git ignores it.
pub fn is_rebuilt(call: &Call, root: &str, path: &str, entry: Entry) -> bool {
    let is_ignored = |folder: &str| world::is_ignored(&call.host, &paths::join(root, folder), true);
    is_build_output(path, entry, |folder| names::is_tool_folder(folder) || is_ignored(folder))
}

/// The everyday case, `rm -r node_modules`, which needs no git.
fn is_surely_rebuilt(call: &Call, root: &str, path: &str, entry: Entry) -> io::Result<bool> {
    let rest = paths::relative(path, root).unwrap_or_default();
    let is_marked = || entry == Entry::Folder && is_marked_as_rebuilt(call, path);
    Ok((is_rebuilt(call, root, rest, entry) || is_marked()) && !call.host.git.is_tracked(root, path)?)
}

/// Caches, virtual environments and CMake's folders say what they are, whatever their names.
fn is_marked_as_rebuilt(call: &Call, folder: &str) -> bool {
    let has = |name: &str| call.host.files.entry(&paths::join(folder, name)).is_some();
    ["CACHEDIR.TAG", "pyvenv.cfg", "CMakeCache.txt"].into_iter().any(has) && !has("CMakeLists.txt")
}

fn in_repository(call: &Call, root: &str, wanted: &[String]) -> io::Result<Vec<String>> {
    let asked: Vec<String> = wanted.iter().filter_map(|path| paths::relative(path, root)).map(str::to_owned).collect();
    let set: HashSet<&str> = asked.iter().map(String::as_str).collect();
    let is_asked = |path: &str| set.contains("") || paths::ancestors(path).any(|above| set.contains(above));

    let mut found = Vec::new();
    for status in call.host.git.real_changes(root, &asked, Untracked::WithIgnored)? {
        let path = status.path.trim_end_matches('/');
        if is_asked(path) {
            found.extend(of_status(call, root, &status)?);
        } else if status.path.ends_with('/') {
            // Git names only the ignored folder that holds what was asked about.
            for inner in asked.iter().filter(|inner| paths::is_within(inner, path)) {
                found.extend(of_status(call, root, &Status::new(inner, status.standing))?);
            }
        }
    }
    let hidden = call.host.git.hidden_changes(root, &asked, &[Mark::AssumeUnchanged, Mark::SkipWorktree])?;
    found.extend(hidden.iter().map(|file| paths::join(root, file)));
    // A clone that was added as a submodule may still keep its history in itself.
    let submodules = call.host.git.submodules(root)?.into_iter().filter(|path| is_asked(path));
    found.extend(submodules.map(|path| paths::join(root, &format!("{path}/.git"))).filter(|it| is_folder(call, it)));
    Ok(found)
}

/// What would be lost with one path of a status, as absolute paths.
pub fn of_status(call: &Call, root: &str, status: &Status) -> io::Result<Vec<String>> {
    let mut found = by_name(call, root, status)?;
    if !Untracked::Skip.lists(status) {
        found.extend(precious_at(call, &paths::resolve(root, &status.path)));
    }
    found.retain(|file| !is_disposable(call, file));
    Ok(found)
}

fn by_name(call: &Call, root: &str, status: &Status) -> io::Result<Vec<String>> {
    let rest = status.path.trim_end_matches('/');
    let path = paths::join(root, rest);
    let entry = match status.standing {
        Standing::Deleted => None,
        Standing::Changed | Standing::Conflicted | Standing::Submodule => return Ok(vec![path]),
        Standing::Untracked if rest == status.path => Some(Entry::File),
        Standing::Untracked | Standing::Ignored => call.host.files.entry(&path),
    };
    let Some(entry) = entry.filter(|entry| !is_rebuilt(call, root, rest, *entry)) else { return Ok(Vec::new()) };
    if status.standing == Standing::Untracked {
        return on_disk(call, &path, entry, &|_| true);
    }
    // Packages come with their own keys and data, so among them only a clone counts.
    let mut folders = paths::ancestors(rest).filter(|folder| names::is_dependency_folder(folder));
    let holds_packages = folders.any(|folder| world::is_ignored(&call.host, &paths::join(root, folder), true));
    on_disk(call, &path, entry, &|file| {
        !holds_packages && names::is_private(paths::relative(file, root).unwrap_or(file))
    })
}

/// The files at a path that `counts` accepts, and each `.git` there, without build output.
pub fn on_disk(call: &Call, path: &str, entry: Entry, counts: &dyn Fn(&str) -> bool) -> io::Result<Vec<String>> {
    if entry == Entry::File {
        return Ok(Vec::from_iter(counts(path).then(|| path.to_owned())));
    } else if is_marked_as_rebuilt(call, path) {
        return Ok(Vec::new());
    }
    let mut found = Vec::new();
    let walked = world::walk(&call.host, path, MAX_NAMES, Ignored::Include, |visit| {
        let is_folder = visit.kind == world::Kind::Folder;
        let is_found =
            if is_folder { visit.name == ".git" } else { !names::is_leftover(visit.name) && counts(visit.path) };
        found.extend(is_found.then(|| visit.path.to_owned()));
        if is_folder && !is_found && !names::is_build_folder(visit.name) { Next::Continue } else { Next::Skip }
    });
    if found.is_empty() && !walked.unseen.is_empty() {
        return Err(io::Error::other("the folder cannot be looked through"));
    }
    Ok(found)
}

/// The user's own, from `config.yaml`.
struct Lists {
    precious: IgnoreFile,
    disposable: IgnoreFile,
}

fn lists(call: &Call) -> Rc<Lists> {
    call.once(|| {
        let (project, given) = (call.real_path(call.project()), &call.config.losses);
        let list = |lines: &[String]| IgnoreFile::of(lines.iter().map(String::as_str), &project);
        Lists { precious: list(&given.precious), disposable: list(&given.disposable) }
    })
}

pub fn is_precious(call: &Call, path: &str) -> bool {
    !call.config.losses.precious.is_empty() && lists(call).precious.covers(path, is_folder(call, path))
}

pub fn is_disposable(call: &Call, path: &str) -> bool {
    let is_listed = || lists(call).disposable.covers(path, is_folder(call, path));
    !call.config.losses.disposable.is_empty() && is_listed() && !is_precious(call, path)
}

pub fn is_folder(call: &Call, path: &str) -> bool {
    call.host.files.entry(path) == Some(Entry::Folder)
}

/// The precious files at or beneath a path that git does not track. Packages are not searched for any.
fn precious_at(call: &Call, path: &str) -> Vec<String> {
    if call.config.losses.precious.is_empty() {
        return Vec::new();
    }
    let mut found = Vec::from_iter((!is_folder(call, path) && is_precious(call, path)).then(|| path.to_owned()));
    let precious = &lists(call).precious;
    let enters = |it: &str| !names::is_tool_folder(it) && paths::basename(it) != ".git" || precious.covers(it, true);
    if enters(path) {
        world::walk(&call.host, path, MAX_NAMES, Ignored::Include, |visit| {
            let is_folder = visit.kind == world::Kind::Folder;
            found.extend((!is_folder && precious.covers(visit.path, false)).then(|| visit.path.to_owned()));
            if is_folder && enters(visit.path) { Next::Continue } else { Next::Skip }
        });
    }
    found.retain(|file| !super::is_tracked(call, file));
    found
}
