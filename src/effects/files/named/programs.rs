//! The files that a program changes though no role of its words says so: those that `find` deletes, sed's `w` writes,
//! or a compressor, an unpacker or a downloader names by itself.

use super::Reader;
use super::new_text::sed_script;
use crate::effects::files::listing::find;
use crate::effects::files::name::Name;
use crate::effects::files::target::Given;
use crate::effects::files::{File, Via};
use crate::shell::programs::{Role, Trait, Value, sed};
use crate::text::paths;
use crate::world::event::Change;
use crate::world::names;

impl<'a> Reader<'a> {
    pub(super) fn add_implied(&mut self) {
        let arguments = self.arguments;
        let has = |option| arguments.has_flag(&[option]);
        match arguments.name.as_str() {
            "find" => {
                let listings = find::listings(&self.command.args, arguments, &self.place, find::Action::Delete);
                self.add_listings(listings, self.model(Change::Delete, Via::Listing));
            }
            "sed" => self.add_sed_outputs(),
            _ if arguments.usage.has(Trait::CreatesMissing) => self.add_database(),
            _ if arguments.usage.has(Trait::DryRun) => {}
            "curl" if has("--remote-name") || has("--remote-name-all") => self.add_downloads("--output-dir"),
            "wget" if !has("--output-document") => self.add_downloads("--directory-prefix"),
            "tar" if has("--extract") && !has("--to-stdout") => self.add_unpacked("--directory", 0),
            "unzip" => self.add_unpacked("-d", 1),
            "7z x" | "7z e" | "unrar x" | "unrar e" if arguments.with_role(Role::Folder).next().is_none() => {
                self.add_name(Name::plain("."), Change::Edit);
            }
            "gzip" | "gunzip" => self.add_compressed(".gz"),
            "bzip2" | "bunzip2" => self.add_compressed(".bz2"),
            "xz" | "unxz" => self.add_compressed(".xz"),
            "zstd" | "unzstd" => self.add_compressed(".zst"),
            _ => {}
        }
    }

    fn add_sed_outputs(&mut self) {
        for step in sed::steps(&sed_script(self.command, self.arguments)) {
            if let sed::Action::Write(file) = step.action {
                self.add_name(Name::as_written(file), Change::Replace);
            }
        }
    }

    /// A database that is a file, as SQLite's is, changes with its rows.
    fn add_database(&mut self) {
        const CHANGING: &str = "insert update delete replace drop alter create vacuum";
        let changes = |statement: &String| names::is_among(CHANGING, statement.split(' ').next().unwrap_or_default());
        if let Some(database) = self.arguments.operands().next().filter(|_| self.step.statements().iter().any(changes))
        {
            self.add_name(Name::as_written(database), Change::Edit);
        }
        // The client has commands of its own that write a file, as in `.output rows.csv`.
        for line in self.command.texts.iter().flat_map(|(_, text)| text.as_str().lines()) {
            if let Some((".output" | ".once" | ".backup" | ".save", rest)) = line.trim().split_once(' ')
                && let Some(file) = shell_words::split(rest).unwrap_or_default().pop()
                && !file.starts_with(['-', '|'])
                && !matches!(&*file, "stdout" | "off")
            {
                self.add_name(Name::as_written(&file), Change::Replace);
            }
        }
    }

    fn add_downloads(&mut self, folder_option: &str) {
        let folder = self.arguments.flag_value(&[folder_option]).unwrap_or_default();
        for url in self.names(self.arguments.values().filter(|value| value.role == Role::Url)) {
            let address = url.text.split(['?', '#']).next().unwrap_or_default();
            self.add_name(Name::as_written(&paths::join(folder, paths::basename(address))), Change::Replace);
        }
    }

    /// The members that are named, which follow `skipped` other operands, or else the current folder.
    fn add_unpacked(&mut self, folder_option: &str, skipped: usize) {
        let folder = self.arguments.flag_value(&[folder_option]);
        let keeps_paths = !self.arguments.has_flag(&["--strip-components", "--transform"]);
        let members: Vec<&str> = self.arguments.operands().skip(skipped).filter(|_| keeps_paths).collect();
        for member in &members {
            let name =
                Name { glob: member.contains('*'), ..Name::as_written(&paths::join(folder.unwrap_or(""), member)) };
            self.add(Given::Name(name), File { recursive: true, ..self.model(Change::Replace, Via::Name) });
        }
        if folder.is_none() && members.is_empty() {
            self.add_name(Name::plain("."), Change::Edit);
        }
    }

    fn add_compressed(&mut self, ending: &str) {
        let arguments = self.arguments;
        // Each program that only unpacks has `un` in its name, as `gunzip` and `unxz` do.
        let unpacks = arguments.name.contains("un") || arguments.has_flag(&["--decompress"]);
        // Without `--force`, a file that exists is left alone.
        let change = if arguments.has_flag(&["--force"]) { Change::Replace } else { Change::Create };
        for name in self.names(arguments.operand_values().iter().copied().filter(|_| !arguments.has_flag(&["-o"]))) {
            let text = match name.text.strip_suffix(ending) {
                Some(plain) if unpacks => plain.to_owned(),
                None if !unpacks && name.text != "{}" => format!("{}{ending}", name.text),
                _ => continue,
            };
            self.add_name(Name { text, ..name }, change);
        }
    }

    fn names(&self, values: impl Iterator<Item = Value>) -> Vec<Name> {
        values.flat_map(|value| Name::all_of(self.word(value), value.offset)).collect()
    }

    /// The folder of `tar -c -C FOLDER`.
    pub(super) fn folder_of_members(&self) -> Option<&'a str> {
        let packs = self.arguments.name == "tar" && self.arguments.has_flag(&["--create", "--append", "--update"]);
        if packs { self.arguments.flag_value(&["--directory"]) } else { None }
    }

    /// The archive is named from here, and its members from that folder.
    pub(super) fn add_packed(&mut self, folder: &str) {
        let first_member = self.arguments.operand_values().first().map_or(usize::MAX, |operand| operand.word);
        let is_member = |value: &Value| value.role == Role::Read && value.word >= first_member;
        self.add_roles(|value| !is_member(value));
        let (inside, here) = (self.place.enter(&Name::as_written(folder)), self.place.clone());
        self.place = inside;
        self.add_roles(is_member);
        self.place = here;
    }
}
