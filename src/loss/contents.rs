//! What a deletion inside a work tree would lose, given what its targets hold and what the line does first.

use std::collections::HashSet;
use std::io;

use super::earlier::Step;
use super::names;
use super::only_copies::{self, shown};
use super::place::{self, Place};
use super::stake::{Kind, Stake, quoted};
use crate::call::Call;
use crate::call::files::{File, Target, Via};
use crate::event::Change;
use crate::host::{self, glob};
use crate::paths;

/// `globs` are further paths that are deleted, as they are said.
pub fn stake(step: Step, targets: &[&Target], mut globs: Vec<String>) -> Option<Stake> {
    let call = step.call;
    let mut doomed = Vec::new();
    for target in targets {
        let said = target.path.as_deref().unwrap_or_default();
        // A search for `*.pyc` or `__pycache__` need not be followed through the whole tree.
        if target.via == Via::Listing && names::is_never_source(said) {
            continue;
        }
        if place::is_all_but(said) {
            globs.push(paths::join(place::swept_folder(said), "*"));
        } else if !target.is_complete(call) {
            globs.push(said.to_owned());
        }
        for file in target.files(call).iter().filter(|file| file.via != Via::Unseen) {
            // A single file that is named outright is what the agent means to delete.
            let is_taken = if file.is_folder(call) { file.recursive } else { target.glob };
            if is_taken {
                // A closing slash makes `rm` follow a link, and only the path as it is said still has it.
                doomed.push(place::locate(call, if target.glob { &file.path } else { said }));
            }
        }
    }
    let earlier = step.earlier();
    for &earlier in &earlier {
        let is_source = |path: &String| !names::is_build_folder(paths::basename(path));
        if super::git::restores_work(earlier) && doomed.iter().any(is_source) {
            return Some(Stake::unseen(Kind::Files, earlier.runs_first()));
        }
        doomed.extend(moved_into(earlier, &doomed));
    }
    let is_history = |path: &&String| place::is_history(path) && Place::of(call, path) == Place::History;
    if let Some(history) = doomed.iter().find(is_history) {
        let summary = format!("This would also delete {}.", quoted(&shown(call, history)));
        return Some(Stake::described(Kind::History, summary));
    }
    let sure_to_run = earlier.iter().filter(|earlier| step.depends_on(**earlier));
    let saved: HashSet<String> = sure_to_run.flat_map(|step| saved_by(*step, &doomed)).collect();
    let found = only_copies::at(call, &doomed).and_then(|mut files| {
        for glob in &globs {
            files.extend(possible_matches(call, glob)?);
        }
        files.retain(|file| !holds(&saved, file));
        if let Some(root) = super::git::root_saved_before(step) {
            let is_left_out = |file: &str| paths::basename(file) == ".git" || host::is_ignored(&call.host, file, false);
            files.retain(|file| call.host.git.root(file).as_ref() != Some(&root) || is_left_out(file));
        }
        files.sort();
        files.dedup();
        Ok(files)
    });
    only_copies::stake(call, Kind::Files, found)
}

/// The files with no other copy that a glob may take, for one that could not be listed in full.
fn possible_matches(call: &Call, glob: &str) -> io::Result<Vec<String>> {
    let said = place::locate(call, glob);
    let name = paths::basename(place::swept_folder(&said));
    if names::is_leftover(name) || names::is_build_folder(name) {
        return Ok(Vec::new());
    }
    let folder = paths::ancestors(&said).find(|folder| !glob::is_glob(folder)).unwrap_or(&said);
    let mut files = only_copies::at(call, &[folder.to_owned()])?;
    files.retain(|file| paths::ancestors(file).any(|path| glob::matches(&said, path)));
    Ok(files)
}

/// Whether a path is one of these, or lies beneath one.
fn holds(folders: &HashSet<String>, path: &str) -> bool {
    paths::ancestors(path).any(|above| folders.contains(above))
}

/// What a command moves into what is doomed.
fn moved_into(step: Step, doomed: &[String]) -> Vec<String> {
    let call = step.call;
    let moves = step.targets().iter().filter(|target| target.change == Change::Move);
    let mut files = moves.flat_map(|target| target.files(call)).peekable();
    let doomed: HashSet<String> =
        if files.peek().is_some() { doomed.iter().cloned().collect() } else { HashSet::new() };
    let arrives = |file: &&File| file.moved_to.as_deref().is_some_and(|to| holds(&doomed, &place::locate(call, to)));
    files.filter(arrives).map(|file| place::locate(call, &file.path)).collect()
}

/// What a command moves or copies to somewhere that is not doomed.
fn saved_by(step: Step, doomed: &[String]) -> Vec<String> {
    let (call, command) = (step.call, step.command());
    // Other programs, and these options, may leave some files out.
    if !matches!(command.program.as_str(), "mv" | "cp") || command.arguments().has_flag(&["-n", "-u", "-s"]) {
        return Vec::new();
    }
    let doomed: HashSet<String> = doomed.iter().cloned().collect();
    let copies = step.targets().iter().filter(|target| matches!(target.change, Change::Create | Change::Replace));
    let safe =
        copies.flat_map(|target| target.files(call)).filter(|file| !holds(&doomed, &place::locate(call, &file.path)));
    safe.filter_map(|file| Some(place::locate(call, file.source.as_deref()?))).collect()
}
