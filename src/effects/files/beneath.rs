//! The files beneath a folder that a call deletes, moves, copies over or formats.
//!
//! Past the bound, a folder stands for its files. Their names are listed in a second look, which is taken only for a
//! rule whose path could match there. That look leaves out what an install or a build has made, so that
//! `rm -rf node_modules` stays quiet and quick.

use std::cell::OnceCell;
use std::collections::{BTreeSet, HashMap};
use std::rc::Rc;

use super::{File, Via};
use crate::effects::Call;
use crate::text::paths;
use crate::text::pattern::Folded;
use crate::world::event::Change;
use crate::world::{self, Entry, Files, Host, IgnoreFile, Ignored, Kind, Next, glob, names};

/// Which of a folder's files the call would reach.
#[derive(Default)]
pub(super) struct Reach {
    /// Globs, one of which the name must match. None means any name.
    pub names: Vec<String>,
    /// A folder of such a name is reached with all that it holds.
    pub takes_folders: bool,
    /// It also reaches what git ignores.
    pub takes_ignored: bool,
    /// A formatter's own list of what to leave alone.
    pub ignore_file: Option<String>,
}

#[derive(Default)]
pub struct UnseenFiles {
    /// From the folder.
    pub paths: Vec<String>,
    /// There may be others.
    pub is_partial: bool,
    folded: OnceCell<Folded>,
}

impl Reach {
    fn takes(&self, relative: &str) -> bool {
        let is_wanted = |name: &str| self.names.iter().any(|wanted| glob::matches(wanted, name));
        self.names.is_empty()
            || is_wanted(paths::basename(relative))
            || self.takes_folders && relative.split('/').any(is_wanted)
    }

    fn ignored(&self) -> Ignored {
        if self.takes_ignored { Ignored::Include } else { Ignored::Skip }
    }
}

/// What lies beneath each of these files that is a folder and takes its contents with it.
pub(super) fn files(call: &Call, named: &[File]) -> Vec<File> {
    let (mut found, mut done) = (Vec::new(), BTreeSet::new());
    for folder in named.iter().filter(|it| it.recursive && it.kind != Some(Kind::File) && it.via != Via::Unseen) {
        if let Some(source) = &folder.source {
            let step = folder.command.and_then(|command| call.step(command));
            let host = step.map_or_else(|| call.host.clone(), |step| step.disk().host(&call.host));
            let entry = host.files.entry(source);
            // An earlier command may make the source, and then any file of `cp -r out/. src` may be replaced.
            let is_made_first =
                || entry.is_none_or(|it| it == Entry::Folder && call.host.files.entry(source).is_none());
            if folder.given.ends_with(['.', '/']) && is_made_first() {
                add_contents(call, folder, &mut found);
            } else if entry == Some(Entry::Folder) && !world::is_ignored(&host, &folder.path, true) {
                add_copies(call, &host, folder, source, &mut found);
            }
        } else if !paths::ancestors(&folder.path).any(|above| done.contains(&(above, folder.change))) {
            add_contents(call, folder, &mut found);
            done.extend(folder.reach.is_none().then_some((folder.path.as_str(), folder.change)));
        }
    }
    found
}

fn add_contents(call: &Call, folder: &File, found: &mut Vec<File>) {
    let (host, budget, disk) = (&call.host, &call.cache.files.beneath, &*call.host.files);
    // `rm -r link` takes only the link, and `rm -r link/` what it leads to.
    if disk.entry(&folder.path) != Some(Entry::Folder) || folder.real_path(call) != call.real_path(&folder.given) {
        return;
    }
    let (is_formatted, reach) = (folder.reach.is_some(), folder.reach.clone().unwrap_or_default());
    if is_whole_disk(call, &folder.path) {
        return found.push(folder.unseen_inside(disk, "", &reach));
    }
    let left_alone = reach.ignore_file.as_ref().and_then(|file| IgnoreFile::read(host, file, paths::parent(file)?));
    let mut nested_clones: Vec<String> = Vec::new();
    let walked = world::walk(host, &folder.path, budget.limit(), Ignored::Skip, |entry| {
        let is_folder = entry.kind == Kind::Folder;
        // Most formatters leave hidden folders alone.
        let is_hidden = is_formatted && is_folder && entry.name.starts_with('.');
        if entry.name == ".git" {
            nested_clones.extend(paths::parent(entry.path).map(str::to_owned));
        } else if is_hidden || left_alone.as_ref().is_some_and(|file| file.covers(entry.path, is_folder)) {
            return Next::Skip;
        } else if !is_folder && reach.takes(entry.name) {
            let file = folder.inside(disk, &entry.path[folder.path.len()..], Some(entry.kind));
            let clone = nested_clones.iter().rfind(|clone| paths::is_within(entry.path, clone));
            found.push(File { walked_from: clone.map(String::len).or(file.walked_from), ..file });
        }
        Next::Continue
    });
    budget.spend(walked.listed);
    for unseen in gathered(call, &folder.path, &walked.unseen) {
        found.push(folder.unseen_inside(disk, &unseen[folder.path.len()..], &reach));
    }
    if !is_formatted && let Some(root) = host.git.root(&folder.path) {
        let (tracked, room) = (walked.tracked_anyway(host, &root).unwrap_or_default(), budget.limit());
        found.extend((tracked.len() > room).then(|| folder.unseen_inside(disk, "", &reach)));
        let present = tracked.iter().take(room).filter(|path| disk.entry(path) == Some(Entry::File));
        for rest in present.filter_map(|path| paths::relative(path, &folder.path)) {
            budget.spend(1);
            found.push(folder.inside(disk, rest, Some(Kind::File)));
        }
    }
}

/// What a copied or moved folder brings to its new place.
fn add_copies(call: &Call, host: &Host, folder: &File, source: &str, found: &mut Vec<File>) {
    let (budget, disk) = (&call.cache.files.beneath, &*call.host.files);
    let reach = Rc::new(Reach { takes_ignored: world::is_ignored(host, source, true), ..Reach::default() });
    // Nothing is beneath a folder that is new, so the disk need not be asked about each file.
    let is_new = folder.change == Change::Create && host.files.entry(&folder.path).is_none();
    let walked = world::walk(host, source, budget.limit(), reach.ignored(), |entry| {
        if entry.kind != Kind::Folder && entry.name != ".git" {
            found.push(folder.inside(disk, &entry.path[source.len()..], is_new.then_some(Kind::File)));
        }
        Next::Continue
    });
    budget.spend(walked.listed);
    let unseen = gathered(call, source, &walked.unseen);
    found.extend(unseen.iter().map(|unseen| folder.unseen_inside(disk, &unseen[source.len()..], &reach)));
}

impl File {
    /// This folder's change, for what lies at `rest` beneath it.
    fn inside(&self, disk: &dyn Files, rest: &str, kind: Option<Kind>) -> File {
        let below = |above: &String| paths::join(above, rest.trim_start_matches('/'));
        let model = File {
            from_shell: self.from_shell,
            command: self.command,
            guessed: self.guessed,
            // The folder itself may be a link.
            walked_from: Some(self.path.len()).filter(|_| kind.is_some() && !rest.is_empty()),
            source: self.source.as_ref().map(below),
            moved_to: self.moved_to.as_ref().map(below),
            ..File::new(self.change, Via::Folder)
        };
        model.at(disk, below(&self.path), kind)
    }

    fn unseen_inside(&self, disk: &dyn Files, rest: &str, reach: &Rc<Reach>) -> File {
        let folder = self.inside(disk, rest, Some(Kind::Folder));
        File { via: Via::Unseen, recursive: true, reach: Some(reach.clone()), ..folder }
    }

    /// The files that it stands for, if it is [`Via::Unseen`].
    pub fn unseen_files(&self, call: &Call) -> &UnseenFiles {
        let (folder, reach) = (self.source.as_ref().unwrap_or(&self.path), self.reach.as_ref());
        let is_listed = || self.via == Via::Unseen && !downwards(call, folder).any(|above| is_rebuilt(call, above));
        let listed = || reach.filter(|_| is_listed()).map(|reach| list_names(call, folder, reach));
        self.lazy.unseen.get_or_init(|| Box::new(listed().unwrap_or_default()))
    }

    /// Every form of their paths, for the literal filter.
    pub fn folded_unseen_paths(&self, call: &Call) -> &Folded {
        let unseen = self.unseen_files(call);
        unseen.folded.get_or_init(|| {
            let in_form = |form| unseen.paths.iter().map(move |rest| format!("{form}{rest}"));
            let paths: Vec<String> = self.forms(call).iter().flat_map(in_form).collect();
            Folded::of(paths.iter().map(String::as_str))
        })
    }

    /// Whether the project lies at or beneath it, or it is the root of a work tree.
    pub fn holds_root(&self, call: &Call) -> bool {
        paths::is_within(call.project(), &self.path) || call.host.git.root(&self.path).as_ref() == Some(&self.path)
    }
}

/// Whether this is the root of a disk, which holds more than any look could list. So none is begun there.
pub(super) fn is_whole_disk(call: &Call, folder: &str) -> bool {
    paths::is_absolute(folder) && paths::parent(folder).is_none() && folder != call.project()
}

/// Whether an install or a build has made this folder, and git tracks nothing in it.
fn is_rebuilt(call: &Call, folder: &str) -> bool {
    let (host, name) = (&call.host, paths::basename(folder));
    let may_be_output = names::is_build_folder(name) || names::is_dependency_folder(folder);
    let is_output = names::is_tool_folder(name) || may_be_output && world::is_ignored(host, folder, true);
    let is_untracked = |root: String| matches!(host.git.is_tracked(&root, folder), Ok(false));
    name == ".git" || is_output && host.git.root(folder).is_none_or(is_untracked)
}

/// The folder and those above it, the outermost first, without the project and what holds it.
fn downwards<'a>(call: &Call, folder: &'a str) -> impl Iterator<Item = &'a str> + use<'a> {
    let above = paths::ancestors(folder).take_while(|above| !paths::is_within(call.project(), above));
    above.collect::<Vec<_>>().into_iter().rev()
}

/// The folders that a walk has not entered, with the thousands inside `node_modules` or the like as that one.
/// None is raised above `start`.
pub(super) fn gathered<'a>(call: &Call, start: &'a str, folders: &'a [String]) -> BTreeSet<&'a str> {
    let mut known: HashMap<&str, bool> = HashMap::new();
    let raised = |folder: &'a String| {
        let rebuilt = downwards(call, folder).find(|it| *known.entry(it).or_insert_with(|| is_rebuilt(call, it)));
        rebuilt.map_or(folder.as_str(), |above| if above.len() < start.len() { start } else { above })
    };
    folders.iter().map(raised).collect()
}

fn list_names(call: &Call, folder: &str, reach: &Reach) -> UnseenFiles {
    let (host, budget, mut found) = (&call.host, &call.cache.files.names, Vec::new());
    let mut add = |path: &str| found.extend(paths::relative(path, folder).filter(|it| reach.takes(it)).map(Into::into));
    // Of a whole disk, rules are most likely to be about the project.
    let start = if is_whole_disk(call, folder) { call.project() } else { folder };
    let walked = world::walk(host, start, budget.limit(), reach.ignored(), |entry| {
        if entry.kind != Kind::Folder {
            add(entry.path);
        } else if is_rebuilt(call, entry.path) {
            return Next::Skip;
        }
        Next::Continue
    });
    budget.spend(walked.listed);
    let tracked = host.git.root(start).map_or(Ok(Vec::new()), |root| walked.tracked_anyway(host, &root));
    tracked.iter().flatten().for_each(|path| add(path));
    let is_partial = start != folder || !walked.unseen.is_empty() || tracked.is_err();
    UnseenFiles { paths: found, is_partial, folded: OnceCell::new() }
}
