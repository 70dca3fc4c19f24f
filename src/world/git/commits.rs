//! What the session's record asks about the commits of a real repository, and the refs that `undo` makes again.

use std::collections::BTreeMap;
use std::io::{self, Read, Seek, SeekFrom};

use super::folder::GitFolder;
use super::run::Run;
use crate::bounds::MAX_SMALL_FILE;
use crate::text::paths;
use crate::world::disk;
use crate::world::stamp::{SECOND, Stamp, Time};

/// How many of the latest commits are searched for a file's text.
const MAX_RECENT: &str = "--max-count=32";

fn head_log(root: &str) -> String {
    paths::join(&GitFolder::of(root).own, "logs/HEAD")
}

/// It grows with each commit, checkout, reset and stash.
pub fn head_log_size(root: &str) -> u64 {
    Stamp::of(&head_log(root)).map_or(0, |stamp| stamp.size)
}

/// The commits that were written in this work tree since its log had this size, without those that git made by itself.
pub fn made_since(root: &str, size: u64) -> io::Result<Vec<String>> {
    logged_since(root, size, &["\tcommit", " (continue)"])
}

/// The commits that were made of earlier ones in this work tree.
pub fn rewritten(root: &str) -> io::Result<Vec<String>> {
    logged_since(
        root,
        0,
        &["\tcommit (amend)", "\tcherry-pick", " (pick)", " (reword)", " (squash)", " (fixup)", " (continue)"],
    )
}

fn logged_since(root: &str, size: u64, deeds: &[&str]) -> io::Result<Vec<String>> {
    let (mut file, mut rest) = (std::fs::File::open(paths::to_native(&head_log(root)))?, Vec::new());
    file.seek(SeekFrom::Start(size))?;
    file.read_to_end(&mut rest)?;
    // Each line reads `OLD NEW WHO WHEN`, a tab, and what happened.
    let made =
        |line: &str| deeds.iter().any(|deed| line.contains(deed)).then(|| line.split(' ').nth(1).map(str::to_owned))?;
    Ok(String::from_utf8_lossy(&rest).lines().filter_map(made).collect())
}

/// The files that these commits change; of a merge, those that differ from each parent's.
pub fn files_written_in(root: &str, commits: &[String]) -> io::Result<Vec<String>> {
    files_of(root, commits, &["-c"])
}

/// The files that differ from the first parent's, and the untracked ones that a stash has in a third parent.
pub fn files_with_untracked(root: &str, commits: &[String]) -> io::Result<Vec<String>> {
    let with_parents: Vec<_> = commits.iter().flat_map(|id| [id.clone(), format!("{id}^3")]).collect();
    files_of(root, &with_parents, &["-m", "--first-parent"])
}

/// A revision that does not exist is passed over.
fn files_of(root: &str, commits: &[String], of_merge: &[&str]) -> io::Result<Vec<String>> {
    if commits.is_empty() {
        return Ok(Vec::new());
    }
    let list = ["log", "--no-walk", "--format=", "--name-only", "-z", "--no-renames", "--no-show-signature"];
    Run::new(root, &list).with(of_merge).with(["--ignore-missing"]).with(commits).with(["--"]).records()
}

/// The commits on any ref or in the latest stash that were made since then.
pub fn recent(root: &str, since: Time) -> io::Result<Vec<String>> {
    Run::new(root, &["rev-list", "--all", MAX_RECENT, &format!("--max-age={}", since / SECOND)]).lines()
}

/// The text of each object, named as in `HEAD:src/a.rs`; `None` for one that is missing.
pub fn texts(root: &str, names: &[String]) -> io::Result<Vec<Option<Vec<u8>>>> {
    let asked: String = names.iter().map(|name| name.replace('\n', "?") + "\n").collect();
    let output = Run::new(root, &["cat-file", "--batch"]).answer_to(paths::to_bytes(&asked).into_owned())?;
    // Each answer is `ID TYPE SIZE` and then the text, or `NAME missing`. Both end in a line end.
    let mut rest = &output[..];
    let mut next = || {
        let heading = rest.split_off(..=memchr::memchr(b'\n', rest)?)?;
        let size: usize = str::from_utf8(heading).ok()?.trim_end().rsplit(' ').next()?.parse().ok()?;
        Some(rest.split_off(..=size)?[..size].to_vec())
    };
    Ok(names.iter().map(|_| next()).collect())
}

pub fn id_of(root: &str, revision: &str) -> io::Result<Option<String>> {
    Ok(Run::new(root, &["rev-parse", "--quiet", "--verify"]).with([revision]).lines()?.pop())
}

/// When a commit came into this repository; `None` once it has been packed.
pub fn stored_at(root: &str, id: &str) -> Option<Time> {
    let (folder, name) = id.split_at_checked(2)?;
    Some(Stamp::of_file(&format!("{}/objects/{folder}/{name}", GitFolder::of(root).common()))?.changed)
}

/// The full id of each commit, and the second in which its author first wrote it. A rebase leaves that as it is.
pub fn authored(root: &str, commits: &[String]) -> io::Result<Vec<(String, u64)>> {
    let read = |line: &String| {
        let (id, seconds) = line.split_once(' ').unwrap_or_default();
        (id.to_owned(), seconds.parse().unwrap_or(0))
    };
    let list = Run::new(root, &["log", "--no-walk", "--no-show-signature", "--format=%H %at"]).with(commits);
    Ok(list.with(["--"]).lines()?.iter().map(read).collect())
}

/// Whether a ref leads to this commit, or it is in the list of stashes.
pub fn is_reachable(root: &str, id: &str) -> io::Result<bool> {
    let stashes = Run::new(root, &["rev-list", "--ignore-missing", "--walk-reflogs", "refs/stash", "--"]).lines()?;
    Ok(stashes.iter().any(|stash| stash == id) || only_in(root, id, "--all")?.is_empty())
}

/// The commits that one revision leads to, and the other does not.
pub fn only_in(root: &str, revision: &str, other: &str) -> io::Result<Vec<String>> {
    Run::new(root, &["rev-list", revision, "--not", other, "--"]).lines()
}

/// It differs once a branch or a stash has gone, since git then takes a lock in one of these folders.
pub fn mark_of_refs(root: &str) -> u64 {
    let common = GitFolder::of(root).common();
    let places = [format!("{common}/refs"), format!("{common}/refs/heads"), head_log(root), common];
    places.iter().filter_map(|place| Stamp::of(place)).fold(0, |mark, stamp| mark ^ stamp.digest)
}

fn text_in(folder: &str, name: &str) -> String {
    paths::from_bytes(&disk::read(&paths::to_native(folder).join(name), MAX_SMALL_FILE).unwrap_or_default())
}

/// The message and the id of each stash, newest first, as far as they can be read without starting git.
pub fn stashes(root: &str) -> Vec<(String, String)> {
    let read = |line: &str| Some((line.split_once('\t')?.1.to_owned(), line.split(' ').nth(1)?.to_owned()));
    text_in(&GitFolder::of(root).common(), "logs/refs/stash").lines().rev().filter_map(read).collect()
}

/// The same for the branches, by their full names.
pub fn branches(root: &str) -> BTreeMap<String, String> {
    let (common, mut folders) = (GitFolder::of(root).common(), vec!["refs/heads".to_owned()]);
    let read = |line: &str| line.split_once(" refs/heads/").map(|(id, it)| (format!("refs/heads/{it}"), id.to_owned()));
    let mut found: BTreeMap<_, _> = text_in(&common, "packed-refs").lines().filter_map(read).collect();
    while let Some(folder) = folders.pop() {
        for entry in paths::to_native(&common).join(&folder).read_dir().into_iter().flatten().flatten() {
            let name = paths::join(&folder, &paths::from_native(entry.file_name().as_ref()));
            if entry.file_type().is_ok_and(|it| it.is_dir()) {
                folders.push(name);
            } else if !name.ends_with(".lock") {
                found.insert(name.clone(), text_in(&common, &name).trim().to_owned());
            }
        }
    }
    found.retain(|_, id| !id.is_empty() && id.bytes().all(|byte| byte.is_ascii_hexdigit()));
    found
}

/// It fails if the ref exists.
pub fn create_ref(root: &str, name: &str, id: &str) -> io::Result<()> {
    Run::new(root, &["update-ref", "-m", "steerhook undo", name, id, ""]).lines().map(drop)
}

pub fn add_stash(root: &str, message: &str, id: &str) -> io::Result<()> {
    Run::new(root, &["update-ref", "--create-reflog", "-m", message, "refs/stash", id]).lines().map(drop)
}
