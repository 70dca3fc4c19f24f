//! Gathers one set of rules from several folders, and applies the user's choices to it.

use std::collections::BTreeSet;
use std::path::{Path, PathBuf};
use std::rc::Rc;
use std::sync::Arc;

use super::folder::{self, Contents, Header};
use super::projects::{self, Place, Project, Touched};
use super::settings::{self, Settings};
use super::{index, project_origin, rules_folder, self_protection, shipped, trust, user_origin};
use crate::effects::Call;
use crate::rules::set::{Choice, Level, Source};
use crate::rules::{Action, Entry, Events, Origin, Rule, Rules};
use crate::text::diagnostic::Diagnostic;
use crate::text::paths;
use crate::world::event::Event;
use crate::world::{Host, disk};

/// Whether to go through the index, which only the hook has reason to keep.
#[derive(Debug, Clone, Copy, Default, PartialEq, Eq)]
pub enum Reading {
    Indexed,
    #[default]
    Whole,
}

/// Whose rules a hook applies.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Scope {
    /// The user's, and those of trusted projects.
    User,
    /// Also those of the session's project, trusted or not. It is the project that has registered the hook.
    UserAndProject,
    /// Only what `UserAndProject` adds to `User`, since the user's hook runs as well.
    ProjectOnly,
}

/// The rules for one event, wherever it does its work, and the event as those rules see it.
pub fn for_call(event: Event, host: Host, scope: Scope, reading: Reading) -> (Rules, Rc<Call>) {
    let mut loader = Loader::start(rules_folder(), reading);
    let mut call = Call::new(event, host, loader.rules.config.clone());
    loader.follow(&call);
    loader.add_project_of_hook(scope, call.event.launch_dir.as_ref().unwrap_or(&call.event.cwd), &call.event.cwd);
    // A project has described programs, so the call is read again.
    if !loader.rules.config.programs.of_projects.is_empty() {
        call = Call::new(call.event.clone(), call.host.clone(), loader.rules.config.clone());
        loader.follow(&call);
    }
    let guards = match scope {
        // The user's hook protects itself.
        Scope::ProjectOnly => BTreeSet::new(),
        _ => self_protection::needed_for(&call, loader.user_folder.as_deref(), &loader.linked),
    };
    guards.iter().for_each(|name| loader.add_default_rule(name));
    let mut rules = loader.finish(|| call.with_scripts().flat_map(projects::working_folders).collect());
    rules.entries.extend(self_protection::no_self_allow(&guards));
    (rules, call)
}

/// The rules that the user's hook applies to a call that stays in `cwd`.
pub fn installed(cwd: &str) -> Rules {
    in_scope(rules_folder(), cwd, Scope::User, &[])
}

/// The rules that a command may name in `cwd`: also those of an untrusted project, and those that are on by default.
pub fn nameable(cwd: &str) -> Rules {
    in_scope(rules_folder(), cwd, Scope::UserAndProject, &self_protection::ON_BY_DEFAULT)
}

/// The rules for a call that stays in `cwd`, with these of the rules that are on by default.
pub fn in_scope(user_folder: Option<PathBuf>, cwd: &str, scope: Scope, defaults: &[&str]) -> Rules {
    let mut loader = Loader::start(user_folder, Reading::Whole);
    loader.visit(&Place::at(cwd));
    loader.add_project_of_hook(scope, cwd, cwd);
    defaults.iter().for_each(|name| loader.add_default_rule(name));
    loader.finish(|| [cwd].into())
}

/// The rules and packs of the user's folder, without any project's.
pub fn of_user(folder: PathBuf) -> Rules {
    let mut loader = Loader::default();
    loader.add_user_folder(folder);
    loader.finish(BTreeSet::new)
}

/// A project's own rules, whether or not it is trusted. `root` has its links resolved.
pub fn of_project(root: &str) -> Rules {
    let mut loader = Loader { user_folder: rules_folder(), ..Loader::default() };
    loader.add_project(Project { root: root.to_owned(), trusted: Place::at(root).in_main_checkout() });
    loader.rules
}

#[derive(Default)]
struct Loader {
    rules: Rules,
    reading: Reading,
    user_folder: Option<PathBuf>,
    /// Where the links of the user's folder lead.
    linked: Vec<String>,
    /// The user's.
    settings: Settings,
    trusted: BTreeSet<String>,
    /// Those whose rules have been added.
    projects: Vec<Project>,
}

impl Loader {
    /// With the user's rules and packs, and the list of trusted projects.
    fn start(user_folder: Option<PathBuf>, reading: Reading) -> Loader {
        let mut loader = Loader { user_folder: user_folder.clone(), reading, ..Loader::default() };
        if let Some(folder) = user_folder {
            loader.add_user_folder(folder);
        } else {
            let problem = Diagnostic::error("~/.claude/steerhook", "", 1, "there is no home folder");
            let problem = problem.help("set HOME or STEERHOOK_RULES_DIR".to_owned());
            loader.rules.entries.push(folder::fault(problem, Events::ALL));
        }
        match trust::List::read() {
            Ok(list) => loader.trusted = list.projects,
            Err(problem) => loader.rules.entries.push(folder::fault(problem, Events::ALL)),
        }
        loader
    }

    fn add_default_rule(&mut self, name: &str) {
        if !self.rules.entries.iter().any(|entry| self_protection::replaces(entry, name)) {
            self.rules.entries.extend(shipped::entry(name, self.user_folder.clone()));
        }
    }

    fn add_files(&mut self, origin: &Arc<Origin>) -> Header<'static> {
        let entries = &mut self.rules.entries;
        let indexed = if self.reading == Reading::Indexed { index::load(origin, entries) } else { None };
        let mut header = indexed.unwrap_or_else(|| Contents::afresh(origin).into_entries(origin, entries));
        self.rules.notes.append(&mut header.notes);
        self.rules.warnings.append(&mut header.warnings);
        header
    }

    fn add_user_folder(&mut self, folder: PathBuf) {
        let origin = user_origin(folder);
        let Header { shipped, config, settings, linked, .. } = self.add_files(&origin);
        self.rules.entries.extend(shipped::entries(shipped, &origin));
        (self.rules.config, self.settings, self.linked) = (Arc::new(config), settings, linked);
    }

    /// The trusted projects that hold a place, outermost first.
    fn holding(&self, place: &Place) -> Vec<Project> {
        self.trusted.iter().filter_map(|trusted| place.under(trusted)).collect()
    }

    fn visit(&mut self, place: &Place) {
        self.holding(place).into_iter().for_each(|project| self.add_project(project));
    }

    /// Adds the trusted projects of the session, of each command's folder and of each file.
    fn follow(&mut self, call: &Call) {
        if self.trusted.is_empty() {
            return;
        }
        let cwd = &call.event.cwd;
        self.visit(&Place::at(cwd));
        for part in call.with_scripts() {
            let Touched { paths: mut places, trees } = Touched::by(part);
            places.extend(projects::working_folders(part).into_iter().map(str::to_owned));
            places.iter().filter(|path| *path != cwd).for_each(|path| self.visit(&Place::at(path)));
            for tree in trees.iter().map(|tree| Place::at(tree)) {
                self.visit(&tree);
                let beneath =
                    Vec::from_iter(self.trusted.iter().filter(|it| paths::is_within(it, &tree.real)).cloned());
                beneath.into_iter().for_each(|root| self.add_project(Project { trusted: root.clone(), root }));
            }
        }
        // A session that has moved to a worktree has that checkout's rules.
        if let Some(launch_dir) = call.event.launch_dir.as_ref().filter(|launch_dir| *launch_dir != cwd) {
            self.holding(&Place::at(launch_dir)).into_iter().for_each(|project| self.add_unless_known(project));
        }
    }

    /// Adds a project, unless one of its checkouts has been added.
    fn add_unless_known(&mut self, project: Project) {
        if self.projects.iter().all(|known| known.trusted != project.trusted) {
            self.add_project(project);
        }
    }

    /// Adds the project that has registered the hook, if one has. The session was started in it.
    fn add_project_of_hook(&mut self, scope: Scope, launch_dir: &str, cwd: &str) {
        if scope == Scope::User {
            return;
        }
        let (entries_before, notes_before) = (self.rules.entries.len(), self.rules.notes.len());
        let here = Place::at(cwd);
        for root in projects::folders_up_from(launch_dir).into_iter().rev() {
            let trusted = Place::at(&root).in_main_checkout();
            self.add_unless_known(here.under(&trusted).unwrap_or(Project { root, trusted }));
        }
        if scope == Scope::ProjectOnly {
            self.rules.entries.drain(..entries_before);
            self.rules.notes.drain(..notes_before);
        }
    }

    fn add_project(&mut self, project: Project) {
        if self.projects.iter().any(|known| known.root == project.root) {
            return;
        }
        let first = self.rules.entries.len();
        self.add_checkout(&project.root);
        // A worktree lacks the rule files that git ignores, and those that are newer than its branch.
        if project.trusted != project.root {
            let own_end = self.rules.entries.len();
            self.add_checkout(&project.trusted);
            let mut inherited = self.rules.entries.split_off(own_end);
            let own: BTreeSet<&str> = self.rules.entries[first..].iter().map(|entry| &*entry.name).collect();
            inherited.retain(|entry| !own.contains(&*entry.name));
            inherited.iter_mut().filter(|entry| !entry.is_shipped()).for_each(|entry| entry.move_to(&project.root));
            self.rules.entries.append(&mut inherited);
        }
        for (_, choices) in self.settings.projects.iter().filter(|(name, _)| paths::is_within(&project.trusted, name)) {
            settings::apply(choices, &mut self.rules.entries[first..], true);
        }
        self.projects.push(project);
    }

    /// Adds the rules folder of one checkout, and its hookify files.
    fn add_checkout(&mut self, root: &str) {
        let (origin, dot_claude) = (project_origin(root), Path::new(root).join(".claude"));
        // A folder that cannot be listed may still be entered.
        let Ok(listing) = std::fs::read_dir(&dot_claude) else { return self.add_project_folder(&origin) };
        let mut names = Vec::from_iter(listing.flatten().filter_map(|entry| entry.file_name().into_string().ok()));
        if names.iter().any(|name| name.eq_ignore_ascii_case("steerhook")) {
            self.add_project_folder(&origin);
        }
        names.retain(|name| name.starts_with("hookify.") && name.ends_with(".md"));
        names.sort();
        let Rules { entries, notes, warnings, .. } = &mut self.rules;
        for path in names.iter().map(|name| dot_claude.join(name)) {
            match Rule::read(&path, &origin) {
                Some(rule) if super::is_hookify_rule(&path) => entries.push(rule.into()),
                Some(_) => notes.push(format!("{} is not read: its name lacks `.local.md`.", path.display())),
                None => folder::report_stray(&path, notes, warnings),
            }
        }
    }

    fn add_project_folder(&mut self, origin: &Arc<Origin>) {
        // Trusting the home folder must not read the user's rules a second time, as a project's.
        if self.user_folder.as_ref().is_some_and(|own| disk::is_same_place(own, &origin.folder)) {
            return;
        }
        let mut header = self.add_files(origin);
        self.rules.add_programs_of_project(&header.config);
        let (first, entries) = (self.rules.entries.len(), &mut self.rules.entries);
        // A rule runs once. But what one project has made of it must not stand for another project's wish.
        let serves_all = |entry: &&Entry| match entry.source {
            Source::ProjectPack => entry.choice == Choice::default(),
            _ => entry.origin.project.is_none(),
        };
        header.shipped.retain(|rule| {
            !entries.iter().filter(serves_all).any(|it| it.pack == rule.summary.pack && it.name == rule.summary.name)
        });
        entries.extend(shipped::entries(header.shipped, origin));
        // A project's choices reach only the rules that its own packs bring.
        settings::apply(&header.settings.rules, &mut entries[first..], false);
    }

    /// Applies the user's choices. `folders` are those in which the work is done.
    fn finish<'a>(mut self, folders: impl FnOnce() -> BTreeSet<&'a str>) -> Rules {
        let entries = &mut self.rules.entries;
        settings::apply(&self.settings.rules, entries.iter_mut().filter(|entry| entry.origin.project.is_none()), false);
        if self.settings.projects.is_empty() {
            return self.rules;
        }
        let folders: Vec<String> = folders().into_iter().map(|folder| Place::at(folder).in_main_checkout()).collect();
        for (project, choices) in &self.settings.projects {
            let inside = folders.iter().filter(|folder| paths::is_within(folder, project)).count();
            for entry in entries.iter_mut().take_while(|_| inside > 0) {
                for choice in settings::for_rule(choices, entry) {
                    entry.choose(if inside == folders.len() { choice } else { strict_part(choice, entry) }, true);
                }
            }
        }
        self.rules
    }
}

/// What holds of a choice for one project if the call also works elsewhere: a guard that is switched on or made to
/// block, and an approval that is switched off.
fn strict_part(choice: Choice, entry: &Entry) -> Choice {
    let approves = entry.rule().map(Rule::action) == Some(Action::Approve);
    let enabled = choice.enabled.filter(|is_on| *is_on != approves);
    Choice { enabled, action: choice.action.filter(|level| *level == Level::Block) }
}
