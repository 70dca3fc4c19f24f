//! What one command does to the disk, as far as a later one can tell.

use super::Disk;
use crate::effects::files::{File, NewText, Target, Via};
use crate::effects::git::{GitCommand, Op};
use crate::effects::{Call, Step};
use crate::shell::listed;
use crate::shell::programs::{Arguments, Role, Trait};
use crate::text::paths;
use crate::world::event::Change;
use crate::world::{Entry, Files, glob, names};

#[derive(Clone)]
pub struct Deed {
    pub path: String,
    /// By its index in the line.
    pub command: usize,
    pub effect: Effect,
}

#[derive(Clone)]
pub enum Effect {
    /// It is not certain where a test that cannot be known chooses the files.
    Removed { is_certain: bool },
    /// The command asks whether it is there: `[ -f .env ]`.
    Tested { succeeds_if_missing: bool },
    /// It is a new, empty folder.
    MadeFolder,
    /// It is `link`, or lies beneath that.
    Linked { link: String, destination: String },
    /// It gets what `origin` holds on the real disk.
    Arrived { origin: String, is_move: bool, is_whole: bool },
    /// It is an archive of these files and folders.
    Packed(Vec<String>),
    /// The change is `Replace` for a new file too.
    Written { change: Change, text: Option<NewText> },
}

impl Deed {
    /// What it means for a path at or beneath its own.
    pub fn for_path(&self, path: &str, real: &dyn Files) -> Option<Deed> {
        let rest = paths::relative(path, &self.path)?;
        let effect = match &self.effect {
            effect @ (Effect::Removed { .. } | Effect::Tested { .. } | Effect::Linked { .. }) => effect.clone(),
            effect if rest.is_empty() => effect.clone(),
            &Effect::Arrived { ref origin, is_move, is_whole } => {
                let origin = Some(paths::join(origin, rest)).filter(|origin| real.entry(origin).is_some())?;
                Effect::Arrived { origin, is_move, is_whole }
            }
            _ => return None,
        };
        Some(Deed { path: path.to_owned(), command: self.command, effect })
    }
}

pub fn deeds_of(step: Step) -> Vec<Deed> {
    // A search for `*.pyc` need not be followed through the whole tree.
    let is_cleanup =
        |target: &Target| target.via == Via::Listing && target.path.as_deref().is_some_and(names::is_never_source);
    let mut changes =
        step.targets().iter().filter(|target| target.change != Change::Read && !is_cleanup(target)).peekable();
    let (tested, cloned) = (tested(step), cloned(step));
    if changes.peek().is_none() && tested.is_none() && cloned.is_none() {
        return Vec::new();
    }
    let mut deeds = Deeds { step, disk: step.disk(), arguments: step.command().arguments(), list: Vec::new() };
    cloned.into_iter().for_each(|folder| deeds.make_folder(&folder));
    if let Some((path, succeeds_if_missing)) = tested {
        deeds.push(deeds.disk.real_path(&path), Effect::Tested { succeeds_if_missing });
    }
    // `mv a a.old` and a swap both remove first.
    let files = changes.flat_map(|target| target.files(step.call)).filter(|file| file.via != Via::Unseen);
    let (removed, made): (Vec<_>, Vec<_>) = files.partition(|file| file.goes_away());
    for file in removed {
        let is_certain = !file.guessed && file.via != Via::Listing && !deeds.arguments.usage.has(Trait::KeepsExisting);
        // A glob that could not be listed may take anything in its folder.
        let place = file.real_path(step.call);
        let folder = paths::ancestors(&place).find(|above| !glob::is_glob(above)).unwrap_or(&place);
        deeds.push(folder.to_owned(), Effect::Removed { is_certain: is_certain && folder == place });
    }
    made.into_iter().for_each(|file| deeds.make(step.call, file));
    deeds.list
}

struct Deeds<'a> {
    step: Step<'a>,
    /// From before the command.
    disk: Disk,
    arguments: Arguments<'a>,
    list: Vec<Deed>,
}

impl Deeds<'_> {
    fn push(&mut self, path: String, effect: Effect) {
        self.list.push(Deed { path, command: self.step.index, effect });
    }

    fn make_folder(&mut self, folder: &str) {
        let place = self.disk.real_path(folder);
        let missing = Vec::from_iter(paths::ancestors(&place).take_while(|above| self.disk.entry(above).is_none()));
        missing.into_iter().for_each(|above| self.push(above.to_owned(), Effect::MadeFolder));
    }

    fn make(&mut self, call: &Call, file: &File) {
        let (place, is_argument) = (file.real_path(call), file.via != Via::Redirection);
        let has = |wanted| is_argument && self.arguments.usage.has(wanted);
        if let Some(destination) = file.links_to.clone().or(file.source.clone().filter(|_| has(Trait::Links))) {
            self.push(place.clone(), Effect::Linked { link: place, destination });
        } else if let Some(source) = &file.source {
            self.arrive(file, &self.disk.locate(source), place);
        } else if has(Trait::MakesFolders) || is_argument && self.arguments.with_role(Role::Folder).next().is_some() {
            self.make_folder(&place);
        } else if has(Trait::Sends) && self.copies_all() {
            let members = self.step.targets().iter().filter(|target| target.change == Change::Read);
            let members = members.flat_map(|target| target.files(call)).map(|member| self.disk.locate(&member.path));
            self.push(place, Effect::Packed(members.collect()));
        } else if file.change != Change::Create || self.disk.entry(&place).is_none() {
            let change = if file.change == Change::Create { Change::Replace } else { file.change };
            self.push(place, Effect::Written { change, text: file.text.clone() });
        }
    }

    /// What the line has done in the source goes with it.
    fn arrive(&mut self, file: &File, source: &str, place: String) {
        let is_move = self.step.targets().iter().any(|target| target.change == Change::Move);
        let is_whole =
            self.copies_all() && !file.guessed && (file.recursive || self.disk.entry(source) != Some(Entry::Folder));
        let (origin, was_moved) = self.disk.arrival(source).unwrap_or((source.to_owned(), true));
        self.push(place.clone(), Effect::Arrived { origin, is_move: is_move && was_moved, is_whole });
        for deed in self.disk.beneath(source) {
            let path = paths::resolve(&place, paths::relative(&deed.path, source).unwrap_or_default());
            let mut effect = deed.effect.clone();
            match &mut effect {
                Effect::Tested { .. } | Effect::Linked { .. } => {}
                Effect::Arrived { .. } | Effect::Removed { .. } if path == place => {}
                Effect::Arrived { is_move: was_moved, is_whole: was_whole, .. } => {
                    (*was_moved, *was_whole) = (*was_moved && is_move, *was_whole && is_whole);
                    self.push(path, effect);
                }
                _ => self.list.push(Deed { path, command: deed.command, effect }),
            }
        }
    }

    fn copies_all(&self) -> bool {
        let arguments = &self.arguments;
        let is_path =
            |text: &str| arguments.values().any(|value| value.role.is_path() && arguments.text(value) == text);
        let is_harmless = |(name, value, _): (&str, Option<&str>, bool)| {
            listed::whole_copy_options(name) && (name.starts_with("--") || value.is_none_or(is_path))
        };
        let packs_folders = arguments.with_role(Role::Target).next().is_some() || arguments.usage.has(Trait::Recursive);
        packs_folders && arguments.flags().all(is_harmless)
    }
}

/// The path that `[ -f PATH ]` or `ls PATH` asks about, and whether it has a `!`.
fn tested(step: Step) -> Option<(String, bool)> {
    let command = step.command();
    let is_test = matches!(&*command.program, "test" | "[" | "[[");
    if !is_test && !matches!(&*command.program, "ls" | "stat") {
        return None;
    }
    let words = command.args.iter().map(|word| word.value.as_str()).filter(|word| !word.starts_with(']'));
    let (name, is_negated) = match (is_test, &Vec::from_iter(words)[..]) {
        (false, &[name] | &["-l" | "-la" | "-d", name]) | (true, &["-e" | "-f" | "-d" | "-s", name]) => (name, false),
        (true, &["!", "-e" | "-f" | "-d" | "-s", name]) => (name, true),
        _ => return None,
    };
    Some((paths::resolve(step.folder(), name), is_negated))
}

fn cloned(step: Step) -> Option<String> {
    let git = GitCommand::of(step)?;
    if let Op::Clone { folder } = git.op() { Some(paths::resolve(step.command().cwd.as_ref()?, folder)) } else { None }
}
