//! The targets that a command names: by the roles that the table of programs gives its words, by its redirections,
//! and by the patch or the inline source that it is given.

mod copies;
mod git;
mod new_text;
mod patches;
mod programs;

use std::rc::Rc;

use super::beneath::Reach;
use super::listing::Listing;
use super::name::{Name, Place, split_expansion};
use super::pipe::{Feed, Paths};
use super::target::{Destination, Given, Origin};
use super::{File, NewText, Target, Via};
use crate::bounds::MAX_TEXT;
use crate::effects::Step;
use crate::effects::git::GitCommand;
use crate::shell::inline::{self, Insertion};
use crate::shell::programs::{Arguments, InFolders, Role, Trait, Value};
use crate::shell::{Command, Opened, Word};
use crate::text::paths;
use crate::world::event::Change;
use crate::world::{Entry, Files};

pub use patches::patch_effects;

pub fn targets_of(step: Step) -> Vec<Target> {
    let (command, place, feed) = (step.command(), Place::of(step), step.feed());
    let added = Word::literal(&added_operand(command, feed.as_ref()).unwrap_or_default());
    let words = command.args.iter().chain([&added]).map(|word| word.value.as_str());
    let programs = &step.call.config.programs;
    let arguments =
        &if added.value.is_empty() { command.arguments() } else { programs.read(&command.program, words.collect()) };

    let folders = step.possible_folders();
    let others = folders.iter().map(|folder| Place { folder: folder.as_str().into(), known: true, ..place.clone() });
    let read =
        |place| Reader { step, command, arguments, added: &added, feed: &feed, place, targets: Vec::new() }.read();
    others.chain([place.clone()]).flat_map(read).collect()
}

/// The operand that `xargs` adds, or that a formatter assumes.
fn added_operand(command: &Command, feed: Option<&Feed>) -> Option<String> {
    if feed.is_some_and(|feed| feed.appends) && !command.is_wrapper {
        return Some("{}".to_owned());
    }
    let arguments = command.arguments();
    let assumed = arguments.usage.in_folders()?.default.clone();
    assumed.filter(|_| !arguments.operand_values().iter().any(|operand| operand.role.is_path()))
}

/// One command in one place, and the targets found in it so far.
struct Reader<'a> {
    step: Step<'a>,
    command: &'a Command,
    /// Those of its words, and of `added` after them.
    arguments: &'a Arguments<'a>,
    /// It is empty if no operand is added.
    added: &'a Word,
    feed: &'a Option<Feed>,
    place: Place,
    targets: Vec<Target>,
}

impl<'a> Reader<'a> {
    fn read(mut self) -> Vec<Target> {
        // A cmdlet is a wrapper around its POSIX equal, which names the same files.
        let is_cmdlet = self.command.is_wrapper && self.command.usage().acts_as().is_some();
        if !is_cmdlet && !GitCommand::of(self.step).is_some_and(|git| self.add_git_paths(&git)) {
            self.add_patches();
            self.add_implied();
            match self.arguments.values().find(|value| value.role == Role::Target) {
                _ if let Some(folder) = self.folder_of_members() => self.add_packed(folder),
                Some(destination) => self.add_copies(destination),
                None => self.add_roles(|_| true),
            }
        }
        if self.command.usage().language.is_some() {
            self.command.texts.iter().for_each(|(_, source)| self.add_inline_source(source.as_str()));
            // A script that this line has just written is as good as inline.
            let written = Vec::from_iter(self.arguments.with_role(Role::File).filter_map(|it| self.place.written(it)));
            written.iter().for_each(|written| self.add_inline_source(&written.text()));
        }
        self.command.opens.iter().for_each(|opened| self.add_redirection(opened));
        self.targets
    }

    /// Adds a target for each wanted value whose role is that of a file.
    fn add_roles(&mut self, wanted: impl Fn(&Value) -> bool) {
        let (arguments, usage) = (self.arguments, &self.arguments.usage);
        let formatted = usage.in_folders().map(|folders: &InFolders| {
            let ignore_file = folders.ignore_file.as_ref().map(|name| paths::join(&self.place.folder, name));
            Rc::new(Reach { names: folders.names.clone(), ignore_file, ..Reach::default() })
        });
        let is_formatter = formatted.is_some();
        // As in `cargo fmt -- --check`.
        let only_checks = is_formatter && arguments.operands().any(|word| word == "--check");
        let inserted = arguments.with_role(Role::Edit).next().and_then(|_| self.inserted_by(self.step));
        for value in arguments.values().filter(wanted) {
            let change = match value.role {
                role if role.reads() && self.word(value).value == "." && is_formatter => continue,
                role if role.reads() => Change::Read,
                _ if only_checks => continue,
                Role::Write if usage.has(Trait::KeepsExisting) => Change::Create,
                role if let Some(change) = change_by(role) => change,
                _ => continue,
            };
            let recursive = value.role != Role::Folder && (usage.has(Trait::Recursive) || is_formatter);
            let mut model = File { recursive, reach: formatted.clone(), ..self.model(change, Via::Name) };
            if model.writes && usage.has(Trait::Copies) {
                let source = self.step.upstream().next().unwrap_or(self.step);
                model.text = self.output_of(source, self.command.printed.as_ref());
            } else if value.role == Role::Edit {
                model.text.clone_from(&inserted);
            }
            for given in self.givens(self.word(value), value.offset) {
                match given {
                    Given::Name(name) if is_formatter || usage.has(Trait::PackageTool) => {
                        own_globs(name).into_iter().for_each(|name| self.add(Given::Name(name), model.clone()));
                    }
                    given => self.add(given, model.clone()),
                }
            }
        }
    }

    fn add_inline_source(&mut self, source: &str) {
        let home = self.step.call.host.files.home();
        let given = |word: inline::Word| {
            let name = Name { text: paths::expand_home(&word.text, home), glob: word.glob, known: word.known };
            if !name.known && name.starred() == "*" { Given::Unknown } else { Given::Name(name) }
        };
        let mut written = 0;
        for effect in inline::effects(self.command, source) {
            let inline::Effect::File(access) = effect else { continue };
            let fits = |text: &Insertion| {
                written += text.new.len() + text.old.as_deref().map_or(0, str::len) + 64;
                written <= MAX_TEXT
            };
            let text =
                NewText::new(access.texts.into_iter().take_while(fits).map(new_text::insertion).collect(), false);
            let (recursive, change) = (access.recursive, change_by(access.role).unwrap_or(Change::Read));
            let model = File { recursive, text, ..self.model(change, Via::Source) };
            match (given(access.path), access.source.map(given)) {
                (Given::Name(to), Some(from)) if to.known && !to.glob && self.place.known => {
                    let path = paths::join(&self.place.folder, &to.text);
                    let copies_tree = recursive && self.targets.last().is_none_or(|last| last.change != Change::Move);
                    let into = self.is_folder(&path) && !copies_tree;
                    let destination = if into { Destination::Into(path) } else { Destination::Exactly(path) };
                    self.targets.push(Target::new(model, Origin::new(from, &self.place), Some(destination)));
                }
                (given, _) => self.add(given, model),
            }
        }
    }

    fn add_redirection(&mut self, opened: &Opened) {
        let redirect = &opened.redirect;
        let change = match redirect.operator {
            _ if !redirect.reads() && !redirect.writes() => return,
            "<" => Change::Read,
            "<>" => Change::Edit,
            operator if operator.ends_with(">>") => Change::Append,
            _ => Change::Replace,
        };
        let mut model = self.model(change, Via::Redirection);
        // What goes to `2> log` is not what the command prints.
        if model.writes && (opened.printed.is_some() || redirect.descriptor.unwrap_or(1) == 1) {
            model.text = self.output_of(self.step, opened.printed.as_ref());
        }
        let is_elsewhere = opened.cwd != self.command.cwd || opened.remote != self.command.remote;
        let elsewhere = is_elsewhere.then(|| Place::new(self.step, opened.cwd.as_ref(), opened.remote));
        for given in self.givens(&redirect.target, 0) {
            let origin = Origin::new(given, elsewhere.as_ref().unwrap_or(&self.place));
            self.targets.push(Target::new(model.clone(), origin, None));
        }
    }

    fn model(&self, change: Change, via: Via) -> File {
        File { from_shell: true, command: Some(self.step.index), ..File::new(change, via) }
    }

    fn add(&mut self, given: Given, model: File) {
        self.targets.push(Target::new(model, Origin::new(given, &self.place), None));
    }

    fn add_name(&mut self, name: Name, change: Change) {
        self.add(Given::Name(name), self.model(change, Via::Name));
    }

    fn add_listings(&mut self, listings: Vec<Listing>, model: File) {
        listings.into_iter().for_each(|listing| self.add(Given::Listed(listing.into()), model.clone()));
    }

    fn word(&self, value: Value) -> &'a Word {
        self.command.args.get(value.word).unwrap_or(self.added)
    }

    fn is_folder(&self, path: &str) -> bool {
        self.place.disk.entry(path) == Some(Entry::Folder)
    }

    /// What a word stands for from `offset` on: its values, or the listings that fill it in.
    fn givens(&self, word: &Word, offset: usize) -> Vec<Given> {
        let text = word.value.get(offset..).unwrap_or_default();
        if matches!(text, "" | "-") || text.starts_with("<(") || text.starts_with(">(") {
            return Vec::new();
        }
        if let Some(feed) = self.feed
            && let placeholder = if std::ptr::eq(word, self.added) { "{}" } else { &feed.placeholder }
            && let Some((before, after)) = text.split_once(placeholder)
        {
            return each_path(if word.computed { Paths::default() } else { feed.paths.clone() }, before, after);
        }
        if let Some((before, expansion, after)) = split_expansion(text).filter(|_| word.computed)
            && split_expansion(after).is_none()
            && let Some(paths) = self.paths_in(word, expansion)
        {
            return each_path(paths, before, after);
        }
        Name::all_of(word, offset).into_iter().map(Given::Name).collect()
    }

    /// The paths in `$(find …)`, in a variable that a loop or `read` fills from them, or in a fed shell's `$1`.
    fn paths_in(&self, word: &Word, expansion: &str) -> Option<Paths> {
        if !expansion.starts_with("$(") && !expansion.starts_with('`') && expansion.contains(['%', '#', '/', ':']) {
            return None;
        }
        if word.sources.is_empty() && word.variables.iter().all(|name| !name.starts_with(char::is_alphabetic)) {
            return Some(self.feed.as_ref().filter(|feed| feed.through_shell && feed.lists_paths())?.paths.clone());
        }
        self.step.paths_in(word)
    }
}

/// What happens to a file in this role, if it changes.
fn change_by(role: Role) -> Option<Change> {
    Some(match role {
        Role::Write | Role::Target => Change::Replace,
        Role::Append => Change::Append,
        Role::Edit | Role::Folder => Change::Edit,
        Role::Create => Change::Create,
        Role::Delete => Change::Delete,
        Role::Move => Change::Move,
        _ => return None,
    })
}

/// Each of these paths, and any that are not known, with text around it.
fn each_path(paths: Paths, before: &str, after: &str) -> Vec<Given> {
    let others = match (before, after) {
        ("", "") => Given::Unknown,
        _ => Given::Name(Name { text: format!("{before}${{…}}{after}"), glob: false, known: false }),
    };
    let given = |listing| Given::Listed(Listing { around: [before, after].map(str::to_owned), ..listing }.into());
    paths.listings.into_iter().map(given).chain((!paths.are_all).then_some(others)).collect()
}

/// What a program that expands globs itself makes of `"src/**/*.{js,ts}"`, or Go of `./...`.
fn own_globs(name: Name) -> Vec<Name> {
    let text = name.text.strip_suffix("/...").unwrap_or(&name.text);
    let with_text = |text: String| Name { glob: name.glob || text.contains('*'), text, known: name.known };
    let braces = text.split_once('{').and_then(|(before, rest)| Some((before, rest.split_once('}')?)));
    let Some((before, (choices, after))) = braces.filter(|_| name.known) else { return vec![with_text(text.into())] };
    choices.split(',').map(|choice| with_text([before, choice, after].concat())).collect()
}
