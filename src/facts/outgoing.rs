//! The text that a `git commit` or a `git push` would add.

use std::io;

use similar::{Algorithm, DiffOp};

use super::loss::staging;
use crate::bounds::MAX_COMPARED;
use crate::effects::git::GitCommand;
use crate::effects::{Call, Step};
use crate::text::paths;
use crate::world::{Host, Revised, Untracked};

/// With how many deleted files a new one is compared line by line.
const MAX_DIFFED: usize = 8;

/// What this git command of the call would change, in the work tree at `root`.
pub fn of(call: &Call, index: usize, root: &str) -> io::Result<Vec<Revised>> {
    let Some(git) = &call.step(index).and_then(GitCommand::of) else { return Ok(Vec::new()) };
    let mut all = if git.verb == "push" { pushed(git, root)? } else { committed(git, root)? };
    let gone = all.iter().filter(|file| file.new.is_empty()).map(|file| file.old.clone());
    let gone = Vec::from_iter(gone.take(MAX_COMPARED));
    for file in all.iter_mut().filter(|file| file.old.is_empty()).take(MAX_COMPARED) {
        file.old = renamed_from(&gone, &file.new).cloned().unwrap_or_default();
    }
    Ok(all)
}

/// A new file that is mostly one of these deleted ones was renamed.
fn renamed_from<'a>(gone: &'a [Vec<u8>], new: &[u8]) -> Option<&'a Vec<u8>> {
    gone.iter().find(|old| *old == new).or_else(|| {
        let mut alike = Vec::from_iter(gone);
        alike.sort_by_key(|old| old.len().abs_diff(new.len()));
        let (lacking, old) = alike.into_iter().take(MAX_DIFFED).map(|old| (new_lines(old, new).len(), old)).min()?;
        (lacking * 2 <= new_lines(b"", new).len()).then_some(old)
    })
}

fn pushed(push: &GitCommand, root: &str) -> io::Result<Vec<Revised>> {
    // The first operand is the remote, and each further one is `SOURCE` or `SOURCE:TARGET`.
    let sources = push.operands.iter().skip(1).filter_map(|spec| spec.value.trim_start_matches('+').split(':').next());
    let mut revisions: Vec<String> = sources.filter(|source| !source.starts_with('-')).map(str::to_owned).collect();
    if push.has(&["--delete", "--dry-run"]) || revisions == [""] {
        return Ok(Vec::new());
    } else if push.has(&["--all", "--branches", "--mirror"]) {
        revisions = vec!["--branches".to_owned()];
    } else if revisions.is_empty() || push.step.command().is_dynamic() {
        revisions = vec!["HEAD".to_owned()];
    }
    revisions.retain(|revision| !revision.is_empty());
    revisions.extend(push.has(&["--tags", "--mirror"]).then(|| "--tags".to_owned()));
    let mut all = push.git().unpushed(root, &revisions)?;
    for earlier in before(push.step).filter(|earlier| earlier.step.command().cwd == push.step.command().cwd) {
        all.extend(committed(&earlier, root)?);
    }
    Ok(all)
}

/// Every git command that runs before this one, however far back.
fn before(step: Step<'_>) -> impl Iterator<Item = GitCommand<'_>> {
    step.call.steps().take_while(move |other| other.index != step.index).filter_map(GitCommand::of)
}

fn committed(commit: &GitCommand, root: &str) -> io::Result<Vec<Revised>> {
    let (call, git) = (commit.step.call, commit.git());
    let Some(files) = staging::committed(call, commit.step.index)? else { return Ok(Vec::new()) };
    let is_after_add = || before(commit.step).any(|earlier| matches!(earlier.verb, "add" | "stage"));
    let stages = commit.has(&["--all"]) || !commit.operands.is_empty() || is_after_add();
    let at = |revision: &str| git.texts(root, &Vec::from_iter(files.iter().map(|file| format!("{revision}:{file}"))));
    let statuses = git.status(root, &[String::new()], Untracked::Skip)?;
    let mut all = Vec::new();
    for ((path, old), mut new) in files.iter().cloned().zip(at("HEAD")?).zip(at("")?) {
        let is_all_staged = statuses.iter().any(|status| status.path == path && !status.unstaged);
        let full = paths::join(root, &path);
        // What the line writes is not on the disk yet.
        let written = call.writes().iter().rfind(|file| file.path == full).and_then(|file| file.resulting_text(call));
        match written {
            Some(text) if stages => new = text.into_owned().into_bytes(),
            _ if stages && !is_all_staged => new = call.host.files.read(&full).unwrap_or_default(),
            _ => {}
        }
        all.push(Revised { path, old, new });
    }
    Ok(all)
}

/// The lines of a file that `HEAD` lacks. A renamed file is compared with what it was.
pub fn uncommitted_lines(host: &Host, root: &str, path: &str) -> io::Result<Vec<(usize, String)>> {
    let committed = |files: &[&str]| host.git.texts(root, &Vec::from_iter(files.iter().map(|it| format!("HEAD:{it}"))));
    let old = committed(&[paths::relative(path, root).unwrap_or_default()])?.concat();
    let new = host.files.read(path).unwrap_or_default();
    if !old.is_empty() {
        return Ok(new_lines(&old, &new));
    }
    let statuses = host.git.status(root, &[String::new()], Untracked::Skip)?;
    let is_gone = |file: &&str| host.files.entry(&paths::join(root, file)).is_none();
    let gone = Vec::from_iter(statuses.iter().map(|status| status.path.as_str()).filter(is_gone).take(MAX_COMPARED));
    Ok(new_lines(renamed_from(&committed(&gone)?, &new).unwrap_or(&old), &new))
}

/// The lines of `new` that `old` lacks at their place, with their numbers. A binary file has none.
pub fn new_lines(old: &[u8], new: &[u8]) -> Vec<(usize, String)> {
    if new.contains(&0) {
        return Vec::new();
    }
    let (old, new) = (String::from_utf8_lossy(old), String::from_utf8_lossy(new));
    let (old, new) = (Vec::from_iter(old.lines()), Vec::from_iter(new.lines()));
    let changes = similar::capture_diff_slices(Algorithm::Myers, &old, &new);
    let added = changes.iter().filter(|change| !matches!(change, DiffOp::Equal { .. })).flat_map(DiffOp::new_range);
    added.map(|at| (at + 1, new[at].to_owned())).collect()
}
