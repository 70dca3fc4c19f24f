//! Where `cp`, `mv`, `ln`, `rsync` and the like put each of their sources.

use std::rc::Rc;

use super::Reader;
use crate::effects::files::listing::{Listing, Source, Test};
use crate::effects::files::name::{Name, Place};
use crate::effects::files::target::{Destination, Given, Origin};
use crate::effects::files::{File, Target, Via};
use crate::shell::programs::{Role, Trait, Value};
use crate::text::paths;
use crate::world::event::Change;
use crate::world::{Ignored, glob};

/// A loop gives several sources and destinations. Past this many pairs, each side stands alone.
const MAX_PAIRS: usize = 4096;

impl Reader<'_> {
    pub(super) fn add_copies(&mut self, target: Value) {
        let (arguments, operands) = (self.arguments, self.arguments.operand_values());
        let is_operand = |value: &Value| operands.binary_search_by_key(&value.word, |it| it.word).is_ok();
        let is_source = |value: &Value| matches!(value.role, Role::Read | Role::Move | Role::Word) && is_operand(value);
        self.add_roles(|value| value.role != Role::Target && !is_source(value));

        let values: Vec<Value> = arguments.values().filter(is_source).collect();
        let each = |value: &Value| std::iter::repeat(value.role).zip(self.origins(*value));
        let (sources, destinations) = (Vec::from_iter(values.iter().flat_map(each)), self.origins(target));
        let is_paired = destinations.len() == 1 || destinations.len() * sources.len() <= MAX_PAIRS;
        let change = if arguments.usage.has(Trait::KeepsExisting) { Change::Create } else { Change::Replace };
        let (recursive, mut moved_to) = (arguments.usage.has(Trait::Recursive), vec![None; sources.len()]);
        for as_given in destinations {
            let Some(path) = self.single_path(&as_given).filter(|_| is_paired && !sources.is_empty()) else {
                self.targets.push(Target::new(self.model(change, Via::Name), as_given, None));
                continue;
            };
            let is_written_as_folder = path.ends_with('/') || matches!(paths::basename(path), "." | "..");
            let into = !arguments.has_flag(&["--no-target-directory"])
                && (!is_operand(&target) || values.len() > 1 || is_written_as_folder || self.is_folder(path));
            for ((_, source), moved_to) in sources.iter().zip(&mut moved_to) {
                let destination = self.destination(source, path, into);
                let (guessed, links_to) = (as_given.is_guessed(), self.link_from(source, &destination));
                let model = File { recursive, guessed, links_to, ..self.model(change, Via::Name) };
                self.add_arriving(model, source, &destination, &as_given);
                self.add_mirrored(source, &destination);
                *moved_to = Some(destination);
            }
        }
        for ((role, source), moved_to) in sources.into_iter().zip(moved_to) {
            let moves = role == Role::Move || arguments.has_flag(&["--remove-source-files"]);
            let model = File { recursive, ..self.model(if moves { Change::Move } else { Change::Read }, Via::Name) };
            if moves || role == Role::Read {
                self.targets.push(Target::new(model, source, moved_to.filter(|_| moves)));
            }
        }
    }

    /// A name such as `host:path` or `s3://bucket/key` is on another machine.
    fn origins(&self, value: Value) -> Vec<Rc<Origin>> {
        let origin = |given| {
            if let Given::Name(name) = &given
                && let Some((host, path)) = name.text.split_once(':')
                && (self.arguments.usage.has(Trait::HostPaths) || path.starts_with("//"))
                && !host.contains('/')
                && !self.command.is_on_drive(&name.text)
            {
                let text = if path.starts_with("//") { path.trim_start_matches('/') } else { path };
                let place = Place { known: false, remote: true, ..self.place.clone() };
                return Origin::new(Given::Name(Name { text: text.to_owned(), ..*name }), &place);
            }
            Origin::new(given, &self.place)
        };
        self.givens(self.word(value), value.offset).into_iter().map(origin).collect()
    }

    /// The one path on this machine that a destination stands for.
    fn single_path<'o>(&self, origin: &'o Origin) -> Option<&'o str> {
        if let [only] = &origin.hits(self.step.call).list[..] { origin.name().and(Some(&only.given)) } else { None }
    }

    /// A symbolic link leads on from its own folder, unless `-r` has the program work that path out.
    fn link_from(&self, source: &Origin, link: &Destination) -> Option<String> {
        let is_symbolic = self.arguments.usage.has(Trait::Links) && self.arguments.has_flag(&["-s"]);
        let name = source.name().filter(|name| is_symbolic && !name.glob && !self.arguments.has_flag(&["-r"]))?;
        Some(paths::resolve(paths::parent(&paths::normalize(&link.of(&name.text)))?, &name.text))
    }

    fn destination(&self, source: &Origin, path: &str, into: bool) -> Destination {
        let text = source.name().map_or("", |name| &name.text);
        let is_folder = || matches!(&source.hits(self.step.call).list[..], [only] if self.is_folder(&only.given));
        let takes_contents = match self.command.program.as_str() {
            _ if paths::basename(text) == "." => true,
            "rsync" => text.ends_with('/'),
            "cp" => text.ends_with('/') && cfg!(target_os = "macos"),
            "ditto" => is_folder(),
            "aws" | "rclone" => self.arguments.usage.has(Trait::Recursive),
            _ => false,
        };
        if takes_contents {
            Destination::Exactly(paths::join(path, "."))
        } else if !self.arguments.usage.has(Trait::Links)
            && self.arguments.has_flag(&["--parents", "--relative"])
            && let Some(above) = paths::parent(text.trim_end_matches('/')).filter(|it| !glob::is_glob(it))
        {
            Destination::Into(paths::join(path, above.trim_start_matches('/')))
        } else if into || self.command.program == "rsync" && is_folder() {
            Destination::Into(path.to_owned())
        } else {
            Destination::Exactly(path.to_owned())
        }
    }

    /// `as_given` is the destination as the command gives it.
    fn add_arriving(&mut self, model: File, source: &Rc<Origin>, destination: &Destination, as_given: &Origin) {
        let is_into = matches!(destination, Destination::Into(_));
        let mut target = if let Some(name) = source.name().filter(|_| source.place.remote) {
            // What a download or a remote copy brings cannot be listed.
            let name = Name { text: destination.of(&name.text), glob: name.glob, known: name.known || !is_into };
            Target::new(File { recursive: false, ..model }, Origin::new(Given::Name(name), &self.place), None)
        } else {
            let text = source.name().and_then(|name| self.place.written(&name.text)?.as_new_text());
            Target::new(File { text, ..model }, source.clone(), Some(destination.clone()))
        };
        target.word = as_given.name().map_or(target.word, |name| name.text.clone());
        if as_given.is_guessed() {
            let name = target.path.as_deref().filter(|_| is_into).map(paths::basename);
            target.path = as_given.path().map(|path| name.map_or(path.clone(), |name| paths::join(&path, name)));
            target.glob = true;
        }
        self.targets.push(target);
    }

    /// A mirror deletes what its source lacks.
    fn add_mirrored(&mut self, source: &Origin, destination: &Destination) {
        let mirrors = self.arguments.has_flag(&["--delete", "--delete-*", "--del"]);
        let Some(name) = source.name().filter(|name| mirrors && !name.glob) else { return };
        let from = paths::resolve(&self.place.folder, &name.text);
        let is_lacking = if name.known && !source.place.remote {
            Test::narrow(move |entry| Some(entry.call.host.files.entry(&paths::join(&from, entry.relative)).is_none()))
        } else {
            Test::unknown()
        };
        let kept = self.arguments.flag_values(&["--exclude"]).into_iter().map(Test::at_any_depth);
        let kept = kept.filter(|_| !self.arguments.has_flag(&["--delete-excluded"])).collect();
        let root = Name::as_written(&paths::normalize(&destination.of(&name.text)));
        let test = Test::selecting(vec![is_lacking], kept);
        let listing = Listing::new(root, &self.place, Source::Disk(Ignored::Last), test, 1..=usize::MAX);
        self.add_listings(vec![listing], self.model(Change::Delete, Via::Listing));
    }
}
