//! Asks git which files of a work tree differ from what it has. All paths lead from the root.

use std::collections::{BTreeSet, HashSet};
use std::io;

use super::index::Index;
use super::run::{Run, Running};
use super::{Conflict, Mark, Standing, Status, Untracked};
use crate::bounds::MAX_COMPARED;
use crate::text::paths;

/// Git tries each path that it is given on each file, so more than this many give way to their folders.
const MAX_PATHS: usize = 32;

/// A file, and the hash of the text that git has for it.
struct Version {
    path: String,
    hash: String,
}

pub fn start(root: &str, paths: &[String], untracked: Untracked) -> io::Result<Running> {
    let listing: &[&str] = match untracked {
        Untracked::Skip => &["--untracked-files=no"],
        Untracked::List => &["--untracked-files=all"],
        Untracked::WithIgnored => &["--untracked-files=all", "--ignored=matching"],
    };
    // Git would look into submodules with their own filters on, so [`answer`] does that.
    let command = ["status", "--porcelain", "-z", "--no-renames", "--ignore-submodules=dirty"];
    Run::on_files(root, &command)?.with(listing).about(paths).start()
}

pub fn answer(running: Running, root: &str, paths: &[String], untracked: Untracked) -> io::Result<Vec<Status>> {
    // A large index takes a while to read, so that is done while git works.
    let index = Index::of(root)?;
    let mut found: Vec<Status> = running.records()?.iter().filter_map(|record| read_status(record)).collect();

    let mut unreported: HashSet<&str> = index.submodules.iter().map(String::as_str).collect();
    for status in &mut found {
        if unreported.remove(status.path.as_str()) {
            status.standing = Standing::Submodule;
        }
    }
    let asked = few_paths(paths);
    for path in index.submodules.iter().filter(|path| unreported.contains(path.as_str()) && covers(&asked, path)) {
        let inner = paths::join(root, path);
        let is_checked_out = paths::to_native(&inner).join(".git").exists();
        let (whole, untracked) = ([String::new()], untracked.min(Untracked::List));
        if is_checked_out && !answer(start(&inner, &whole, untracked)?, &inner, &whole, untracked)?.is_empty() {
            found.push(Status::new(path, Standing::Submodule));
        }
    }
    Ok(found)
}

/// A status calls a file modified as soon as its size differs, without converting its line ends. A diff does that.
pub fn without_unchanged(root: &str, mut statuses: Vec<Status>) -> io::Result<Vec<Status>> {
    let is_modified = |status: &Status| status.standing == Standing::Changed && status.unstaged;
    let modified: Vec<String> = statuses.iter().filter(|it| is_modified(it)).map(|it| it.path.clone()).collect();
    if modified.is_empty() {
        return Ok(statuses);
    }
    let command = ["diff-files", "--numstat", "-z", "--no-renames", "--no-ext-diff", "--no-textconv"];
    let run = Run::on_files(root, &command)?.with(["--ignore-submodules=all"]).about(few_paths(&modified));
    // Each reads `ADDED DELETED PATH`, with tabs between them.
    let records = run.records()?;
    let differing: HashSet<&str> = records.iter().filter_map(|record| record.splitn(3, '\t').nth(2)).collect();
    statuses.retain_mut(|status| {
        if is_modified(status) && !differing.contains(status.path.as_str()) {
            status.unstaged = false;
            return status.staged;
        }
        true
    });
    Ok(statuses)
}

pub fn hidden_changes(root: &str, paths: &[String], marks: &[Mark]) -> io::Result<Vec<String>> {
    let index = Index::of(root)?;
    let asked: BTreeSet<&str> = paths.iter().map(String::as_str).collect();
    let mut hidden = Vec::new();
    for (path, mark) in &index.marked {
        if marks.contains(mark) && covers(&asked, path) && paths::to_native(&paths::join(root, path)).is_file() {
            hidden.push(path.clone());
        }
    }
    if hidden.is_empty() || hidden.len() > MAX_COMPARED {
        return Ok(hidden);
    }
    differing(root, versions(Run::new(root, &["ls-files", "-z", "--stage"]).about(&hidden), 1)?)
}

pub fn in_the_way(root: &str, revision: &str, paths: &[String]) -> io::Result<Vec<String>> {
    // What the revision has and the index lacks. Each gives `:MODE MODE HASH HASH D`, and then its path.
    let command = ["diff-index", "--cached", "-z", "--no-renames", "--diff-filter=D", "--end-of-options", revision];
    let records = Run::new(root, &command).about(few_paths(paths)).records()?;
    let version =
        |pair: &[String]| Some(Version { path: pair[1].clone(), hash: pair[0].split(' ').nth(2)?.to_owned() });
    let arriving = records.chunks_exact(2).filter_map(version);
    differing(root, arriving.filter(|version| paths::to_native(&paths::join(root, &version.path)).is_file()).collect())
}

/// The files whose text on the disk is not that version.
fn differing(root: &str, mut versions: Vec<Version>) -> io::Result<Vec<String>> {
    let mut on_disk = hashes(root, &Vec::from_iter(versions.iter().map(|version| &version.path)))?.into_iter();
    versions.retain(|version| on_disk.next().as_ref() != Some(&version.hash));
    Ok(versions.into_iter().map(|version| version.path).collect())
}

/// Those of the files that have a conflict, or had one until they were staged.
pub fn conflicts(root: &str, files: &[String]) -> io::Result<Vec<Conflict>> {
    let sides = Run::new(root, &["ls-files", "-z", "--unmerged", "--resolve-undo"]).about(few_paths(files));
    // The texts that git can make again.
    let mut known = versions(sides, 1)?;
    let conflicted: HashSet<&String> = known.iter().map(|version| &version.path).collect();
    let paths: Vec<&String> = files.iter().filter(|file| conflicted.contains(file)).collect();
    let on_disk = hashes(root, &paths)?;
    if !on_disk.is_empty() {
        // The tree as the merge left it, with its markers. An older git does not keep it.
        known.extend(versions(Run::new(root, &["ls-tree", "-z", "AUTO_MERGE"]).about(&paths), 2).unwrap_or_default());
    }
    let conflict = |(position, path): (usize, &String)| Conflict {
        path: path.clone(),
        is_edited: on_disk
            .get(position)
            .is_none_or(|hash| !known.iter().any(|it| it.path == *path && it.hash == *hash)),
    };
    Ok(paths.into_iter().enumerate().map(conflict).collect())
}

/// Reads records of a few fields with blanks between them, a tab, and the path. The hash is the field at this position.
fn versions(listing: Run, position: usize) -> io::Result<Vec<Version>> {
    let version = |record: &String| {
        let (fields, path) = record.split_once('\t')?;
        Some(Version { path: path.to_owned(), hash: fields.split(' ').nth(position)?.to_owned() })
    };
    Ok(listing.records()?.iter().filter_map(version).collect())
}

/// The hashes of these files as they are on the disk, or none if they are too many.
fn hashes(root: &str, files: &[&String]) -> io::Result<Vec<String>> {
    if !(1..=MAX_COMPARED).contains(&files.len()) {
        return Ok(Vec::new());
    }
    Run::on_files(root, &["hash-object"])?.about(files).lines()
}

fn covers(folders: &BTreeSet<&str>, path: &str) -> bool {
    folders.contains("") || paths::ancestors(path).any(|above| folders.contains(above))
}

/// At most [`MAX_PATHS`] paths that cover all of these. If the root is among them, it is the only one.
pub fn few_paths(paths: &[String]) -> BTreeSet<&str> {
    let mut few: BTreeSet<&str> = paths.iter().map(String::as_str).collect();
    while few.len() > MAX_PATHS {
        let depth = |path: &str| path.matches('/').count();
        let deepest = few.iter().map(|path| depth(path)).max().unwrap_or_default();
        let raised =
            few.iter().map(|&path| if depth(path) == deepest { paths::parent(path).unwrap_or("") } else { path });
        few = raised.collect();
    }
    if few.contains("") { BTreeSet::from([""]) } else { few }
}

/// Reads `XY PATH`, where X is about the index and Y about the work tree.
fn read_status(record: &str) -> Option<Status> {
    let (code, path) = (record.get(..2)?, record.get(3..)?);
    let standing = match code {
        "??" => return Some(Status::new(path, Standing::Untracked)),
        "!!" => return Some(Status::new(path, Standing::Ignored)),
        "D " | " D" | "DD" => Standing::Deleted,
        _ if code == "AA" || code.contains('U') => Standing::Conflicted,
        _ => Standing::Changed,
    };
    let (staged, unstaged, is_added) = (!code.starts_with(' '), !code.ends_with(' '), code.contains('A'));
    Some(Status { path: path.to_owned(), standing, staged, unstaged, is_added })
}
