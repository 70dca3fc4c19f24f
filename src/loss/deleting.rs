//! What a command loses by deleting, however that is spelt: `rm`, `find -delete`, `rsync --delete`, `Remove-Item`.

use std::collections::BTreeMap;

use super::earlier::Step;
use super::only_copies::{self, shown};
use super::place::{self, Landmarks, Place};
use super::stake::{Kind, Stake, first_few, quoted};
use super::{names, writing};
use crate::call::files::{Target, Via};
use crate::event::Change;
use crate::host::Entry;
use crate::paths;

/// What deleting one target comes to.
enum Outcome {
    Nothing,
    /// It is too much, whatever it holds just now.
    Sweeping(Kind, String),
    /// It depends on what lies at the target.
    Depends,
}

pub fn stakes(step: Step) -> Vec<Stake> {
    // Git's own deletions are judged by what git keeps.
    if step.command().program == "git" {
        return Vec::new();
    }
    let mut sweeping: BTreeMap<Kind, Vec<String>> = BTreeMap::new();
    let mut looked_at = Vec::new();
    for target in step.targets().iter().filter(|target| destroys(step, target)) {
        match outcome(step, target) {
            Outcome::Nothing => {}
            Outcome::Sweeping(kind, name) => sweeping.entry(kind).or_default().push(name),
            Outcome::Depends => looked_at.push(target),
        }
    }
    let mut stakes: Vec<Stake> = sweeping.into_iter().map(|(kind, names)| describe(kind, names)).collect();
    if !looked_at.is_empty() {
        stakes.extend(contents(step, &looked_at));
    }
    stakes
}

/// Emptying each file of a listing is as good as deleting it.
fn destroys(step: Step, target: &Target) -> bool {
    let empties = step.command().program == "truncate" && target.glob && target.change != Change::Read;
    (target.change == Change::Delete || empties) && step.command().program != "rmdir"
        || target.change == Change::Delete && target.recursive
}

fn outcome(step: Step, target: &Target) -> Outcome {
    let call = step.call;
    let is_relative = !paths::is_absolute(&target.word);
    let sweeps = target.recursive || target.glob;
    let Some(given) = target.path.as_deref().filter(|_| !(is_relative && sweeps && step.follows_failed_cd())) else {
        // Whichever folder the line is in, `node_modules` there is no loss.
        let word = paths::normalize(&target.word);
        let name = paths::basename(place::swept_folder(&word));
        let is_harmless = names::is_build_folder(name) && name != "tmp" || names::is_leftover(name) || word == ".";
        let is_wide = target.recursive || target.word.ends_with("/*") || target.word == "*";
        return if is_wide && (!is_harmless || word == "." && !target.word.is_empty()) {
            Outcome::Sweeping(Kind::Unknown, target.word.clone())
        } else {
            Outcome::Nothing
        };
    };
    let path = if target.remote { paths::normalize(given) } else { place::locate(call, given) };
    let named = |kind| Outcome::Sweeping(kind, shown(call, &path));
    let is_the_sessions = || {
        let folder = place::swept_folder(&path);
        !target.remote && (call.made_in_session(folder) || step.follows_creation_of(folder))
    };
    match if target.remote { Place::of_remote(&path) } else { Place::of(call, &path) } {
        Place::Scratch => Outcome::Nothing,
        Place::Everything if sweeps => named(Kind::Everything),
        Place::Project if sweeps => named(Kind::Project),
        Place::Everything | Place::Project => Outcome::Nothing,
        Place::History if is_the_sessions() && !is_own_history(step, &path) => Outcome::Nothing,
        Place::History => named(Kind::History),
        Place::Inside if sweeps || target.via != Via::Name && target.via != Via::Source => Outcome::Depends,
        Place::Inside => Outcome::Nothing,
        Place::System => named(Kind::Outside),
        Place::Outside if place::is_rebuilt_elsewhere(place::swept_folder(&path)) => Outcome::Nothing,
        Place::Outside => {
            let is_file = !target.remote && !target.glob && call.host.files.entry(&path) == Some(Entry::File);
            let is_lost = if sweeps && !is_file { true } else { !target.remote && is_missed_file(step, &path) };
            if !is_lost {
                Outcome::Nothing
            } else if !target.remote && (call.host.git.is_worktree(&path) || is_the_sessions()) {
                Outcome::Depends
            } else {
                named(Kind::Outside)
            }
        }
    }
}

/// The project's own history is guarded even if this session began it.
fn is_own_history(step: Step, path: &str) -> bool {
    paths::is_within(path, &paths::join(&step.call.real_path(step.call.project()), ".git"))
}

/// Whether one file outside the project would be missed.
fn is_missed_file(step: Step, path: &str) -> bool {
    let is_dotfile = Landmarks::of(step.call).in_home(path).is_some_and(writing::is_setting);
    let is_elsewhere = ["/root/.", "/dev/"].iter().any(|start| path.starts_with(start));
    is_dotfile || is_elsewhere || writing::is_personal(step.call, path) && step.call.host.files.entry(path).is_some()
}

fn describe(kind: Kind, names: Vec<String>) -> Stake {
    let what = match kind {
        Kind::Everything => "a whole disk or home folder",
        Kind::Project => "the whole project",
        Kind::History => "a repository's history",
        Kind::Unknown => "a tree whose path is only known when it runs",
        _ => "what lies outside the project",
    };
    let summary = format!("This would delete {what}: {}.", first_few(&names));
    Stake { kind, command: None, items: names, summary }
}

/// The files with no other copy that these targets hold.
fn contents(step: Step, targets: &[&Target]) -> Option<Stake> {
    let call = step.call;
    let mut doomed = Vec::new();
    for target in targets {
        let path = target.path.as_deref().unwrap_or_default();
        let name = paths::basename(place::swept_folder(path));
        if !target.is_complete(call) && !names::is_leftover(name) && !names::is_build_folder(name) {
            // What the target may stand for lies in the folder where its known part ends.
            let folder = paths::ancestors(path).find(|folder| !host_glob(folder)).unwrap_or(path);
            doomed.push(place::locate(call, folder));
        }
        for file in target.files(call).iter().filter(|file| file.via != Via::Unseen) {
            let is_named_file = !target.glob && target.via == Via::Name && !file.is_folder(call);
            if !is_named_file && (target.recursive || !file.is_folder(call)) {
                doomed.push(place::locate(call, &file.path));
            }
        }
    }
    let earlier = step.earlier();
    if let Some(mover) = earlier.iter().find(|earlier| brings_work(**earlier, &mut doomed)) {
        return Some(Stake::unseen(Kind::Files, format!("{} runs first", quoted(&mover.command().text))));
    }
    let saved: Vec<String> =
        earlier.iter().filter(|earlier| step.depends_on(**earlier)).flat_map(|step| saved_by(*step, &doomed)).collect();
    let is_saved = |file: &String| saved.iter().any(|saved| paths::is_within(file, saved));
    let found = only_copies::at(call, &doomed).map(|files| files.into_iter().filter(|file| !is_saved(file)).collect());
    only_copies::stake(call, Kind::Files, found)
}

fn host_glob(path: &str) -> bool {
    crate::host::glob::is_glob(path)
}

/// Whether an earlier command puts work into what is doomed, in a way that cannot be followed.
/// What it moves there is doomed too.
fn brings_work(step: Step, doomed: &mut Vec<String>) -> bool {
    for target in step.targets().iter().filter(|target| target.change == Change::Move) {
        for file in target.files(step.call) {
            let to = file.moved_to.as_deref().map(|to| place::locate(step.call, to));
            if to.is_some_and(|to| doomed.iter().any(|doomed| paths::is_within(&to, doomed))) {
                doomed.push(place::locate(step.call, &file.path));
            }
        }
    }
    let holds_sources = |path: &String| !path.split('/').next_back().is_some_and(names::is_build_folder);
    super::git::restores_work(step) && doomed.iter().any(holds_sources)
}

/// What a command moves or copies to somewhere that is not doomed.
fn saved_by(step: Step, doomed: &[String]) -> Vec<String> {
    let call = step.call;
    let is_safe = |path: &str| !doomed.iter().any(|doomed| paths::is_within(&place::locate(call, path), doomed));
    let copies = step.targets().iter().filter(|target| matches!(target.change, Change::Create | Change::Replace));
    let files = copies.flat_map(|target| target.files(call)).filter(|file| is_safe(&file.path));
    let is_whole = matches!(step.command().program.as_str(), "mv" | "cp")
        && !step.command().arguments().has_flag(&["-n", "-u", "-s"]);
    files.filter(|_| is_whole).filter_map(|file| Some(place::locate(call, file.source.as_deref()?))).collect()
}
