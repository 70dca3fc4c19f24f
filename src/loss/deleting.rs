//! What a command loses by deleting, however that is spelt: `rm`, `find -delete`, `rsync --delete`, `Remove-Item`.

use std::collections::BTreeMap;

use super::earlier::Step;
use super::only_copies::{self, shown};
use super::place::{self, Landmarks, Place};
use super::stake::{Kind, Stake, first_few, quoted};
use super::{names, writing};
use crate::call::files::{Target, Via};
use crate::event::Change;
use crate::host::{Entry, glob};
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
    match step.command().program.as_str() {
        "truncate" => target.glob && target.change != Change::Read,
        // It takes only empty folders, except as `rmdir /s` on Windows.
        "rmdir" => target.change == Change::Delete && target.recursive,
        _ => target.change == Change::Delete,
    }
}

fn outcome(step: Step, target: &Target) -> Outcome {
    let call = step.call;
    let sweeps = target.recursive || target.glob;
    let is_adrift = || sweeps && !paths::is_absolute(&target.word) && step.follows_failed_cd();
    let Some(given) = target.path.as_deref().filter(|_| !is_adrift()) else { return anywhere(target) };
    let path = if target.remote { paths::normalize(given) } else { place::locate(call, given) };
    let sweeping = |kind| Outcome::Sweeping(kind, shown(call, &path));
    match if target.remote { Place::of_remote(&path) } else { Place::of(call, &path) } {
        Place::Everything if sweeps => sweeping(Kind::Everything),
        Place::Project if sweeps => sweeping(Kind::Project),
        Place::History if is_own_history(step, &path) || !is_the_sessions(step, &path) => sweeping(Kind::History),
        Place::Inside if sweeps || target.via == Via::Listing => Outcome::Depends,
        Place::System => sweeping(Kind::Outside),
        Place::Outside if place::is_rebuilt_elsewhere(place::swept_folder(&path)) => Outcome::Nothing,
        Place::Outside if target.remote && sweeps => sweeping(Kind::Outside),
        Place::Outside if !target.remote => {
            let is_one_file = !sweeps || call.host.files.entry(&path) == Some(Entry::File);
            if is_one_file && !is_missed_file(step, &path) {
                Outcome::Nothing
            } else if call.host.git.is_worktree(&path) || is_the_sessions(step, &path) {
                Outcome::Depends
            } else {
                sweeping(Kind::Outside)
            }
        }
        _ => Outcome::Nothing,
    }
}

/// For a target whose folder is not known. Wherever that is, its `node_modules` is no loss.
fn anywhere(target: &Target) -> Outcome {
    let word = paths::normalize(&target.word);
    let name = paths::basename(place::swept_folder(&word));
    let is_tree = target.recursive || paths::basename(&word) == "*";
    let is_rebuilt =
        names::is_build_folder(name) && !names::is_among("tmp out target", name) || names::is_leftover(name);
    if is_tree && !is_rebuilt { Outcome::Sweeping(Kind::Unknown, target.word.clone()) } else { Outcome::Nothing }
}

fn is_the_sessions(step: Step, path: &str) -> bool {
    let folder = place::swept_folder(path);
    step.follows_creation_of(folder) || step.call.made_in_session(folder)
}

/// The project's own history is guarded even if this session began it.
fn is_own_history(step: Step, path: &str) -> bool {
    paths::is_within(path, &paths::join(&step.call.real_path(step.call.session_project()), ".git"))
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
            let folder = paths::ancestors(path).find(|folder| !glob::is_glob(folder)).unwrap_or(path);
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
