//! What a command loses by deleting, however that is spelt: `rm`, `find -delete`, `rsync --delete`, `Remove-Item`.
//!
//! Each target is first judged by its [`Place`]: `~` is too much whatever it holds, and `/tmp/a` is scratch. Only for
//! one inside a work tree, such as `scans`, does it matter what is there and what the line does first.

use std::collections::BTreeMap;
use std::io;

use super::place::{self, Landmarks, Place};
use super::{Kind, Stake, git, only_copies, shown};
use crate::effects::files::{Target, Via};
use crate::effects::{Call, Step};
use crate::text::{paths, quoted};
use crate::world::event::Change;
use crate::world::names::{self, listed};
use crate::world::{Entry, Files, glob};

/// What deleting one target comes to.
enum Outcome {
    Nothing,
    /// Nothing that is there now matters, but the line may put something there first.
    Scratch(String),
    /// It is too much, whatever it holds just now.
    Sweeping(Kind, String),
    /// It depends on what lies at the target.
    Depends,
}

/// What a command deletes, where it depends on what is there.
#[derive(Default)]
struct Doomed {
    /// Files and whole folders, with the links above them resolved.
    paths: Vec<String>,
    /// Globs that could not be listed in full, as they are written.
    globs: Vec<String>,
    /// Paths in a temporary folder.
    scratch: Vec<String>,
}

pub fn stakes(step: Step) -> Vec<Stake> {
    let destroys = |target: &&Target| match step.command().program.as_str() {
        // Emptying each file of a listing is as good as deleting it.
        "truncate" => target.glob && target.change != Change::Read,
        // `rmdir` takes only empty folders, and git's own deletions are judged by what git keeps.
        "rmdir" | "git" => false,
        _ => target.change == Change::Delete,
    };
    let (mut sweeping, mut doomed) = (BTreeMap::<Kind, Vec<String>>::new(), Doomed::default());
    for target in step.targets().iter().filter(destroys) {
        match target.path.as_deref().map_or_else(|| in_unknown_folder(target), |path| outcome(step, target, path)) {
            Outcome::Nothing => {}
            Outcome::Scratch(path) => doomed.scratch.push(path),
            Outcome::Sweeping(kind, name) => sweeping.entry(kind).or_default().push(name),
            Outcome::Depends => doomed.add(step.call, target),
        }
        if let Some(path) = path_after_failed_cd(step, target) {
            match outcome(step, target, &path) {
                Outcome::Nothing | Outcome::Scratch(_) => {}
                Outcome::Sweeping(kind, name) => sweeping.entry(kind).or_default().push(name),
                Outcome::Depends => doomed.globs.push(path),
            }
        }
    }
    let deed = |kind| match kind {
        Kind::Everything => "delete a whole disk or home folder:",
        Kind::Project => "delete the whole project:",
        Kind::History => "delete a repository's history:",
        Kind::Unknown => "delete a tree whose path is only known when it runs:",
        _ => "delete what lies outside the project:",
    };
    let stakes = sweeping.into_iter().map(|(kind, names)| Stake::of_deed(kind, deed(kind), names));
    stakes.chain(doomed.stake(step)).collect()
}

/// What the target is instead, where the command runs in the folder in which the line began.
fn path_after_failed_cd(step: Step, target: &Target) -> Option<String> {
    let is_unaffected = paths::is_absolute(&target.word) || target.remote || !step.follows_failed_cd();
    let rest = paths::relative(target.path.as_deref().filter(|_| !is_unaffected)?, step.command().cwd.as_deref()?)?;
    Some(paths::join(&step.call.event.cwd, rest))
}

fn outcome(step: Step, target: &Target, given: &str) -> Outcome {
    let call = step.call;
    let sweeps = target.recursive
        || matches!(target.via, Via::Glob | Via::Listing)
        || target.via == Via::Source && target.glob && target.word.contains('*');
    let path = &if target.remote { paths::normalize(given) } else { step.disk().locate(given) };
    let folder = place::swept_folder(path);
    let sweeping = |kind| Outcome::Sweeping(kind, shown(call, path));
    let is_the_sessions = || step.disk().is_new(folder) || call.made_in_session(folder);
    // The project's own history is guarded even if this session began it.
    let is_own_history = || paths::is_within(path, &paths::join(&call.real_path(call.session_project()), ".git"));
    let is_one_file = || !sweeps || call.host.files.entry(path) == Some(Entry::File);
    match if target.remote { Place::of_remote(path) } else { Place::of(call, path) } {
        Place::Everything if sweeps => sweeping(Kind::Everything),
        Place::Project if sweeps => sweeping(Kind::Project),
        Place::History if spares_history(call, target, path) => Outcome::Depends,
        Place::History if is_own_history() || !is_the_sessions() => sweeping(Kind::History),
        Place::Inside if sweeps || only_copies::is_precious(call, path) => Outcome::Depends,
        Place::Scratch if !target.remote => Outcome::Scratch(folder.to_owned()),
        _ if target.remote && !sweeps || place::is_rebuilt_elsewhere(folder) => Outcome::Nothing,
        Place::System => sweeping(Kind::Outside),
        Place::Outside if target.remote => sweeping(Kind::Outside),
        Place::Outside if is_build_output(call, folder) || is_one_file() && !is_missed(call, path) => Outcome::Nothing,
        Place::Outside if call.host.git.is_worktree(path) || is_the_sessions() => Outcome::Depends,
        Place::Outside => sweeping(Kind::Outside),
        _ => Outcome::Nothing,
    }
}

/// Whether a glob that could match `.git`, such as `dist/.*`, finds none.
fn spares_history(call: &Call, target: &Target, path: &str) -> bool {
    let finds_history = || target.files(call).iter().any(|it| !glob::is_glob(&it.path) && place::is_history(&it.path));
    let is_inside = paths::parent(path).is_some_and(|folder| Place::of(call, folder) == Place::Inside);
    target.via == Via::Glob && is_inside && target.is_complete(call) && !finds_history()
}

/// Wherever that folder is, its `node_modules` is no loss.
fn in_unknown_folder(target: &Target) -> Outcome {
    let word = paths::normalize(&target.word);
    let name = paths::basename(place::swept_folder(&word));
    let is_tree = target.recursive || paths::basename(&word) == "*";
    let is_rebuilt = names::is_build_folder(name) && !names::is_in(listed::unsure_output_folders, name);
    let is_lost = is_tree && !is_rebuilt && !names::is_leftover(name);
    if is_lost { Outcome::Sweeping(Kind::Unknown, target.word.clone()) } else { Outcome::Nothing }
}

/// A folder of another project, such as `dist`, that lies beside a build file or is not there at all.
fn is_build_output(call: &Call, folder: &str) -> bool {
    let exists = |name: &str| call.host.files.entry(&paths::resolve(folder, name)).is_some();
    names::is_among("build dist target", paths::basename(folder))
        && (!exists(".") || listed::BUILD_FILES.iter().any(|name| exists(&format!("../{name}"))))
}

/// Whether one file outside the project would be missed.
fn is_missed(call: &Call, path: &str) -> bool {
    // The likes of `~/.bashrc` and `~/.ssh/config` are asked about even where they cannot be seen.
    let from_home = Landmarks::of(call).in_home(path).or(path.strip_prefix("/root/"));
    from_home.is_some_and(|rest| place::is_setting(rest) && rest.matches('/').count() < 2)
        || path.starts_with("/dev/")
        || place::is_personal(call, path) && call.host.files.entry(path).is_some()
}

impl Doomed {
    fn add(&mut self, call: &Call, target: &Target) {
        let path = target.path.as_deref().unwrap_or_default();
        // A search for `*.pyc` or `__pycache__` need not be followed through the whole tree.
        if target.via == Via::Listing && names::is_never_source(path) && call.config.losses.precious.is_empty() {
            return;
        }
        if place::is_all_but(path) {
            self.globs.push(paths::join(place::swept_folder(path), "*"));
        } else if !target.is_complete(call) {
            self.globs.push(path.to_owned());
        }
        for file in target.files(call).iter().filter(|file| file.via != Via::Unseen) {
            // A single file that is named outright is what the agent means to delete. What is not there yet may be a
            // folder by then.
            let may_be_folder = || file.recursive && call.host.files.entry(&file.path).is_none();
            let real = file.real_path(call);
            let is_taken = match file.is_folder(call) {
                true => file.recursive,
                false => target.glob || may_be_folder() || only_copies::is_precious(call, &real),
            };
            self.paths.extend(is_taken.then_some(real));
        }
    }

    fn stake(mut self, step: Step) -> Option<Stake> {
        let (call, all) = (step.call, [&self.paths[..], &self.scratch].concat());
        if !all.is_empty() {
            self.paths.extend(step.disk().moved_into(&all));
        }
        self.paths.retain(|path| !Landmarks::of(call).is_scratch(path));
        if self.paths.is_empty() && self.globs.is_empty() {
            return None;
        }
        if let Some(earlier) = step.earlier().find(|earlier| git::reopens_work(*earlier, false))
            && !self.paths.iter().all(|path| names::is_build_folder(path))
        {
            return Some(Stake::unseen(Kind::Files, earlier.runs_first()));
        }
        let is_history = |path: &&String| place::is_history(path) && Place::of(call, path) == Place::History;
        if let Some(history) = self.paths.iter().find(is_history) {
            let summary = format!("This would also delete {}.", quoted(&shown(call, history)));
            return Some(Stake::described(Kind::History, summary));
        }
        only_copies::stake(call, Kind::Files, self.lost_files(step, &all))
    }

    /// A copy that the line makes first keeps a file, unless it lies in `all` that the command deletes.
    fn lost_files(&self, step: Step, all: &[String]) -> io::Result<Vec<String>> {
        let (mut files, copies) = (only_copies::at(step.call, &self.paths)?, step.disk().copies(all));
        for glob in &self.globs {
            files.extend(possible_matches(step.call, glob)?);
        }
        files.retain(|file| !copies.keep(file));
        git::without_saved(step, &mut files)?;
        files.sort();
        files.dedup();
        Ok(files)
    }
}

/// The files with no other copy that a glob may take, for one that could not be listed in full.
fn possible_matches(call: &Call, glob: &str) -> io::Result<Vec<String>> {
    let glob = &call.host.files.locate(glob);
    if names::is_leftover(place::swept_folder(glob)) || names::is_build_folder(place::swept_folder(glob)) {
        return Ok(Vec::new());
    }
    let folder = paths::ancestors(glob).find(|folder| !glob::is_glob(folder)).unwrap_or(glob);
    let mut files = only_copies::at(call, &[folder.to_owned()])?;
    files.retain(|file| paths::ancestors(file).any(|path| glob::matches(glob, path)));
    Ok(files)
}
