//! What `git add` would stage, and what `git commit` would contain.

use std::collections::BTreeSet;
use std::io;

use super::tree::{self, Ignoring};
use crate::bounds::MAX_LISTED_IN_TIME;
use crate::effects::Call;
use crate::effects::git::{GitCommand, Op};
use crate::text::paths;
use crate::world::{self, Entry, Host, Ignored, Next, Standing, Untracked};

type Wanted<'a> = &'a dyn Fn(&str) -> bool;

/// The paths from the root that this `git commit` would change, given what the line stages first.
/// `None` for another command, and outside a repository.
pub fn committed(call: &Call, index: usize) -> io::Result<Option<Vec<String>>> {
    let Some(git) = call.step(index).and_then(GitCommand::of).filter(|it| it.verb == "commit") else { return Ok(None) };
    git.git().root(folder_of(&git)?).map(|root| tree::committed_by(&git, &root)).transpose()
}

fn folder_of<'a>(git: &GitCommand<'a>) -> io::Result<&'a str> {
    git.step.command().cwd.as_deref().ok_or_else(|| io::Error::other("it is not known where git runs"))
}

/// The absolute paths that this `git add`, or `git commit -a`, would newly stage, among those that `wanted` accepts.
///
/// This runs on everyday calls, so it starts git only to tell whether a wanted file that is tracked has changed.
/// It lists folders through `host`, which may leave out the files that are not wanted.
pub fn added(git: &GitCommand, host: &Host, wanted: Wanted) -> io::Result<Vec<String>> {
    let (words, untracked) = match git.op() {
        Op::Stage { paths, takes, .. } => (paths, takes),
        Op::Commit { paths, all } if all || !paths.is_empty() => (paths, Untracked::Skip),
        _ => return Ok(Vec::new()),
    };
    let cwd = folder_of(git)?;
    // With no repository yet, the line may be about to make one here.
    let root = &git.git().root(cwd).unwrap_or_else(|| cwd.to_owned());
    let specs = git.pathspecs(root, cwd, words).or_beneath("");
    let from_root = |path: &str| paths::relative(path, root).unwrap_or_default().to_owned();

    let (mut candidates, ignoring) = (BTreeSet::new(), Ignoring::at(git.step));
    for start in specs.starts() {
        let path = if start.is_empty() { root.to_owned() } else { paths::join(root, &start) };
        candidates.extend(candidates_at(host, root, &path, ignoring.listed(untracked), wanted)?);
    }
    let (mut found, mut tracked) = (Vec::new(), Vec::new());
    for path in candidates.into_iter().filter(|path| specs.matches(&from_root(path))) {
        if git.git().is_tracked(root, &path)? {
            tracked.push(from_root(&path));
        } else if untracked == Untracked::WithIgnored || !ignoring.has_changed || !ignoring.ignores(&path, false) {
            found.push(path);
        }
    }
    let statuses = git.git().status(root, &tracked, Untracked::Skip)?.into_iter();
    let changed = statuses.filter(|it| it.standing != Standing::Deleted && it.unstaged).map(|it| it.path);
    found.extend(changed.filter(|path| tracked.binary_search(path).is_ok()).map(|path| paths::join(root, &path)));
    Ok(found)
}

/// The wanted files at or beneath a path that a command which `takes` these untracked ones could stage.
fn candidates_at(host: &Host, root: &str, path: &str, takes: Untracked, wanted: Wanted) -> io::Result<Vec<String>> {
    let (git, entry) = (&host.git, host.files.entry(path));
    if takes == Untracked::Skip {
        let tracked = git.tracked(root, path)?.into_iter().map(|it| [root.trim_end_matches('/'), "/", &it].concat());
        return Ok(tracked.filter(|file| wanted(file)).collect());
    } else if entry != Some(Entry::Folder) {
        let is_refused = || takes == Untracked::List && world::is_ignored(host, path, false);
        let is_taken = entry.is_some() && wanted(path) && (!is_refused() || git.is_tracked(root, path)?);
        return Ok(Vec::from_iter(is_taken.then(|| path.to_owned())));
    }
    let mut found = Vec::new();
    let ignored = if takes == Untracked::WithIgnored { Ignored::Last } else { Ignored::Skip };
    let walked = world::walk(host, path, MAX_LISTED_IN_TIME, ignored, |visit| {
        found.extend((visit.kind == world::Kind::File && wanted(visit.path)).then(|| visit.path.to_owned()));
        if visit.name == ".git" { Next::Skip } else { Next::Continue }
    });
    found.extend(walked.tracked_anyway(host, root)?.into_iter().filter(|file| wanted(file)));
    if !walked.unseen.is_empty() {
        let listed = git.status(root, &[paths::relative(path, root).unwrap_or_default().to_owned()], takes)?;
        found.extend(listed.iter().map(|status| paths::join(root, &status.path)).filter(|file| wanted(file)));
    }
    // Git takes a nested clone as one entry, without its files.
    found.retain(|file| git.root(file).is_none_or(|own| own == *root));
    Ok(found)
}
