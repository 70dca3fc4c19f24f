//! What a call loses by writing over something, or by moving it away.

use std::collections::BTreeMap;

use super::place::{self, Landmarks, Place};
use super::{Kind, Noun, Stake, is_tracked, only_copies, shown};
use crate::effects::files::{File, Target, Via};
use crate::effects::{Call, Step};
use crate::shell::{Dialect, Output};
use crate::text::paths;
use crate::world::event::Change;
use crate::world::names::{self, is_among};
use crate::world::{Entry, Files};

const OVERWRITTEN: Noun = Noun { one: "all that is now in 1 file", many: "all that is now in # files" };

/// For a tool that writes files itself.
pub fn by_tool(call: &Call) -> Vec<Stake> {
    let judge = |file: &File| {
        let is_replaced = || file.change == Change::Replace && is_only_copy(call, &file.path);
        Some((guarded_place(call, &file.path).or_else(|| is_replaced().then_some(Kind::Replaced))?, file.path.clone()))
    };
    by_kind(call, call.writes().iter().filter_map(judge))
}

pub fn stakes(step: Step) -> Vec<Stake> {
    // Deletions and git's own writes are judged elsewhere.
    let writes = step.targets().iter().filter(|target| !matches!(target.change, Change::Read | Change::Delete));
    let writes = writes.filter(|target| step.command().program != "git" || target.via == Via::Redirection);
    by_kind(step.call, writes.flat_map(|target| judge(step, target)))
}

/// The paths that one target puts at stake.
fn judge(step: Step, target: &Target) -> Vec<(Kind, String)> {
    let Some(given) = target.path.as_deref() else {
        // Which file `dd` writes to matters too much to leave to a variable.
        let may_be_disk = step.command().program == "dd" && target.via == Via::Name;
        return Vec::from_iter(may_be_disk.then(|| (Kind::Disk, target.word.clone())));
    };
    let (call, path) = (step.call, paths::normalize(given));
    let place = || if target.remote { Place::of_remote(&path) } else { Place::of(call, &step.disk().locate(given)) };
    if place::is_disk(&path) {
        vec![(Kind::Disk, path)]
    } else if target.change == Change::Move && is_vital(call, &path, place()) {
        vec![(Kind::Moved, path)]
    } else if path == "/dev/null" {
        step.paths(Change::Move).filter(|_| target.via != Via::Redirection).map(|moved| (Kind::Moved, moved)).collect()
    } else if target.remote {
        // Changing a server's or a container's own files is what one goes there for.
        Vec::new()
    } else if let Some(kind) = guarded_place(call, &path) {
        vec![(kind, path)]
    } else {
        let files = if target.change == Change::Replace { target.files(call) } else { &[] };
        files.iter().filter(|file| is_replaced(step, file)).map(|file| (Kind::Replaced, file.path.clone())).collect()
    }
}

fn by_kind(call: &Call, found: impl Iterator<Item = (Kind, String)>) -> Vec<Stake> {
    let mut paths = BTreeMap::<Kind, Vec<String>>::new();
    found.for_each(|(kind, path)| paths.entry(kind).or_default().push(path));
    let stake = |(kind, paths): (Kind, Vec<String>)| {
        let would = |deed| Some(Stake::of_deed(kind, deed, paths.iter().map(|path| shown(call, path)).collect()));
        match kind {
            Kind::Replaced => {
                Stake::of_files(call, kind, OVERWRITTEN, paths.iter().map(|it| call.real_path(it)).collect())
            }
            Kind::Moved => would("move away"),
            Kind::System => would("change"),
            _ => would("write straight to"),
        }
    };
    paths.into_iter().filter_map(stake).collect()
}

/// Where any change at all is a risk. The path's text rules out nearly all, so the disk is seldom asked.
fn guarded_place(call: &Call, path: &str) -> Option<Kind> {
    match (place::is_system(path) || place::is_history(path)).then(|| Place::of(call, &call.host.files.locate(path)))? {
        Place::System => Some(Kind::System),
        Place::History => Some(Kind::History),
        _ => None,
    }
}

/// Whether much expects to find this where it is.
fn is_vital(call: &Call, path: &str, place: Place) -> bool {
    match place {
        Place::Everything | Place::History => true,
        // Moving the project's files into one of its folders is ordinary tidying.
        Place::Project => place::swept_folder(path) == path,
        Place::Outside => {
            let is_home = paths::parent(path).is_some_and(|parent| is_among("/ /home /Users C:/Users", parent));
            is_home || Landmarks::of(call).in_home(path).is_some_and(|rest| is_among(".ssh .gnupg .config", rest))
        }
        _ => false,
    }
}

fn is_replaced(step: Step, file: &File) -> bool {
    let matters = || is_only_copy(step.call, &file.path) || is_document_copied_over(step.call, file);
    let is_lost = || matters() && !is_read_first(step, &file.path) && !file.stays_the_same(step.call);
    file.change == Change::Replace && !file.guessed && (is_lost() || is_emptied_unread(step, file))
}

/// Whether writing over this file loses what cannot be had again.
fn is_only_copy(call: &Call, path: &str) -> bool {
    // Rewriting the project's own files is the agent's job, and is most of what comes here.
    let is_in_project = paths::is_within(path, call.project()) && call.host.files.home() != Some(call.project());
    if is_in_project && !names::is_key(path) || call.host.files.entry(path) != Some(Entry::File) {
        return false;
    }
    let (located, real) = (call.host.files.locate(path), call.real_path(path));
    let matters = match Place::of(call, &located) {
        Place::Inside => names::is_key(&located),
        place => place == Place::Outside && place::is_personal(call, &located),
    };
    let is_empty = || call.host.files.read(path).is_ok_and(|bytes| bytes.trim_ascii().is_empty());
    let is_committed = || is_tracked(call, &real) && !is_unsaved(call, &real);
    matters && !is_empty() && !is_committed() && !call.made_in_session(path)
}

fn is_unsaved(call: &Call, path: &str) -> bool {
    !only_copies::at(call, &[path.to_owned()]).is_ok_and(|lost| lost.is_empty())
}

/// Whether `cp` or `mv` puts another file in the place of a document of the project that git has never had.
/// A new version of it, such as `notes.md.new`, is not another file. A database is never rewritten as a whole, so
/// there `>` and `truncate` count too.
fn is_document_copied_over(call: &Call, file: &File) -> bool {
    let name = paths::basename(&file.path);
    let is_database = names::is_in(names::listed::databases, name);
    let is_other_file = file.source.as_deref().map_or(is_database, |source| !paths::basename(source).starts_with(name));
    let is_lost = |path| Place::of(call, path) == Place::Inside && !is_tracked(call, path) && is_unsaved(call, path);
    is_other_file && names::is_document(name) && !file.is_folder(call) && is_lost(&call.host.files.locate(&file.path))
}

/// In `jq . a.json > a.json`, the shell empties the file before the program reads it.
fn is_emptied_unread(step: Step, file: &File) -> bool {
    let reads_it = |reader: Step| reader.paths(Change::Read).any(|read| read == file.path);
    let is_lost = |real: &str| {
        !step.disk().copies(&[]).keep(real)
            && Place::of(step.call, real) != Place::Scratch
            && is_unsaved(step.call, real)
    };
    file.via == Via::Redirection && step.upstream().chain([step]).any(reads_it) && is_lost(&file.real_path(step.call))
}

/// Whether the line first copies the file or builds on it, as in `jq … f > f.new && mv f.new f` or a script
/// that reads it.
fn is_read_first(step: Step, path: &str) -> bool {
    let by_source = step.targets().iter().filter(|target| target.via == Via::Source && target.change == Change::Read);
    let takes_care = |earlier: Step| {
        let command = earlier.command();
        // PowerShell's branches are not followed, so a test of the file counts for either.
        if command.program == "test-path" {
            let mut tested = command.args.iter().flat_map(|word| word.candidates());
            return tested.any(|name| paths::resolve(earlier.folder(), name) == path);
        }
        let takes_it = earlier.paths(Change::Read).chain(earlier.paths(Change::Move)).any(|taken| taken == path);
        let puts_it = earlier.paths(Change::Replace).any(|put| put != "/dev/null");
        // `sponge` reads all of its input before it opens the file, and so does `(Get-Content f) | Set-Content f`.
        let is_read_whole = step.command().program == "sponge"
            || step.command().dialect == Dialect::PowerShell && matches!(command.output, Output::Captured);
        takes_it && (puts_it && step.depends_on(earlier) || is_read_whole)
    };
    by_source.filter_map(|target| target.path.as_deref()).any(|read| paths::normalize(read) == path)
        || step.earlier().any(takes_care)
}
