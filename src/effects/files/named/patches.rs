//! The files of a patch, whether a command or a tool applies it.

use super::Reader;
use crate::effects::files::listing::{Source, pathspec};
use crate::effects::files::name::Name;
use crate::effects::files::target::{Given, Origin};
use crate::effects::files::text::edit;
use crate::effects::files::{File, NewText, Target, Via};
use crate::effects::git::GitCommand;
use crate::shell::programs::{Role, Trait};
use crate::text::patch::{self, Action, FilePatch};
use crate::text::paths;
use crate::world::event::{self, Change, Edit, Effect};
use crate::world::{Log, glob};

/// What a patch does, as one effect for each file. A file that moves has two.
pub fn patch_effects(text: &str) -> Vec<Effect> {
    let write = |(path, change, edits)| Effect::Write { path: event::Source::Derived(path), change, edits };
    patch::parse(text).into_iter().flat_map(changes).map(write).collect()
}

fn changes(file: FilePatch) -> Vec<(String, Change, Vec<Edit>)> {
    let FilePatch { path, action, moved_to, hunks } = file;
    let edits = || hunks.iter().map(|hunk| edit(Some(hunk.old.clone()), hunk.new.clone())).collect();
    match (action, moved_to) {
        (Action::Add, _) => vec![(path, Change::Replace, vec![edit(None, hunks.iter().map(|it| &*it.new).collect())])],
        (Action::Delete, _) => vec![(path, Change::Delete, Vec::new())],
        (Action::Update, None) => vec![(path, Change::Edit, edits())],
        (Action::Update, Some(to)) => vec![(path, Change::Move, Vec::new()), (to, Change::Replace, edits())],
    }
}

fn reverse(file: &mut FilePatch) {
    file.action = match file.action {
        Action::Add => Action::Delete,
        Action::Delete => Action::Add,
        Action::Update => Action::Update,
    };
    if let Some(new_path) = &mut file.moved_to {
        std::mem::swap(&mut file.path, new_path);
    }
    file.hunks.iter_mut().for_each(|hunk| std::mem::swap(&mut hunk.old, &mut hunk.new));
}

impl Reader<'_> {
    pub(super) fn add_patches(&mut self) {
        let arguments = self.arguments;
        // `patch FILE` changes that file, whatever the patch calls it.
        let names_file = arguments.values().any(|value| matches!(value.role, Role::Edit | Role::Write));
        if names_file || arguments.usage.has(Trait::DryRun) {
            return;
        }
        let read = |file: &str| match file {
            // `apply_patch` may be given the patch itself.
            text if text.starts_with("*** Begin Patch") => Some(text.to_owned()),
            file => self.step.text_of(&paths::resolve(&self.place.folder, file)),
        };
        let mut texts = Vec::from_iter(arguments.with_role(Role::Patch).filter(|file| *file != "-").map(read));
        if texts.is_empty() && arguments.usage.stdin == Some(Role::Patch) {
            texts.push(self.step.input_text());
        }
        for text in texts {
            match text {
                Some(text) if !self.place.remote => self.add_patch(&text),
                _ => self.add_unknown_patch(),
            }
        }
    }

    fn add_patch(&mut self, text: &str) {
        let (arguments, mut place) = (self.arguments, self.place.clone());
        if self.command.program == "git" {
            // Git's own format leads from the root of the work tree.
            let root = self.step.call.host.git.root(&place.folder).filter(|_| text.contains("diff --git"));
            place.folder = root.map_or(place.folder, Into::into);
            place = place.enter(&Name::plain(arguments.flag_value(&["--directory"]).unwrap_or(".")));
        }
        let excluded = arguments.flag_values(&["--exclude"]);
        let mut files = patch::parse_stripped(text, arguments.flag_value(&["-p"]).and_then(|it| it.parse().ok()));
        files.retain(|file| !excluded.iter().any(|glob| glob::matches_across(glob, &file.path)));
        if arguments.has_flag(&["--reverse", "-R"]) {
            files.iter_mut().for_each(reverse);
        }
        for file in files {
            let resolve = |path: &String| paths::resolve(&place.folder, path);
            let (source, moved_to) = file.moved_to.as_ref().map(|to| (resolve(&file.path), resolve(to))).unzip();
            for (path, change, edits) in changes(file) {
                let mut model = File { text: NewText::new(edits, true), ..self.model(change, Via::Patch) };
                match change {
                    Change::Move => model.moved_to.clone_from(&moved_to),
                    _ => model.source.clone_from(&source),
                }
                self.targets.push(Target::new(model, Origin::new(Given::Name(Name::plain(&path)), &place), None));
            }
        }
    }

    /// Its text is not known. In `git show REV -- FILE | git apply -R`, git can say what files it has.
    fn add_unknown_patch(&mut self) {
        let model = self.model(Change::Edit, Via::Patch);
        self.add(Given::Unknown, model.clone());
        let printer = self.step.upstream().last().and_then(GitCommand::of).filter(|_| !self.place.remote);
        let Some(git) = printer.filter(|git| matches!(git.verb, "diff" | "show" | "format-patch")) else { return };
        let (revisions, words) = git.revisions_and_paths();
        let names: Vec<Name> = words.iter().flat_map(|word| Name::all_of(word, 0)).collect();
        let revisions: Vec<&str> = revisions.iter().map(|word| word.value.as_str()).collect();
        let commits = match (git.verb, &revisions[..]) {
            ("diff", [] | ["HEAD"]) => {
                return self.add_listings(pathspec(self.step.call, &names, &self.place, Source::Changed), model);
            }
            ("diff", [range]) if range.contains("..") => range.replace("...", "..").replace("..", "..."),
            ("diff", [from, rest @ ..]) => format!("{from}...{}", rest.first().unwrap_or(&"HEAD")),
            (_, revisions) => format!("{}^!", revisions.first().unwrap_or(&"HEAD")),
        };
        let Some(root) = git.git().root(&self.place.folder) else { return };
        let specs = git.pathspecs(&root, &self.place.folder, words).or_beneath("");
        // Git refuses the empty path that stands for the whole work tree.
        let paths = Some(specs.starts()).filter(|starts| !starts.contains(&String::new())).unwrap_or_default();
        let log = Log { revisions: vec![commits], paths, ..Log::default() };
        let files = git.git().logged_files(&root, &log).unwrap_or_default();
        let files = files.iter().filter(|file| specs.matches(file)).map(|file| Name::plain(&paths::join(&root, file)));
        files.chain(names).for_each(|name| self.add(Given::Name(name), model.clone()));
    }
}
