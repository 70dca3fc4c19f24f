//! Adds a user's `programs/*.yaml` to the table, and says what is wrong with one in its author's words.

use std::collections::BTreeSet;
use std::path::Path;
use std::sync::Arc;

use super::entry::Entry;
use super::{Programs, format};
use crate::text::diagnostic::{self, Diagnostic};
use crate::text::line_nested_beyond;

const MAX_BYTES: usize = 256 * 1024;
const MAX_DEPTH: usize = 100;

impl Programs {
    /// Adds what a file describes. A file with a mistake adds nothing.
    pub fn add_file(&mut self, path: &Path, text: &str) -> Result<(), Diagnostic> {
        let text = text.trim_start_matches('\u{feff}');
        if text.len() > MAX_BYTES {
            let cause = format!("the file is larger than the limit of {} KiB", MAX_BYTES / 1024);
            return Err(Diagnostic::error(path, text, 1, cause).help("split it into several files".to_owned()));
        }
        if let Some(line) = line_nested_beyond(MAX_DEPTH, text) {
            return Err(Diagnostic::error(path, text, line, "its brackets nest too deeply"));
        }
        for entry in format::parse(text).map_err(|error| explain(path, text, &error))? {
            self.add(entry);
        }
        Ok(())
    }

    pub fn is_empty(&self) -> bool {
        self.added.is_empty()
    }

    /// Adds a project's programs as far as they are new here, without what would let one count as only reading.
    /// Gives the names of those that it has left out or cut.
    pub fn add_of_project(&mut self, project: &Programs) -> BTreeSet<String> {
        let program = |name: &str| name.split(' ').next().unwrap_or_default().to_owned();
        let (known, mut cut) = (self.clone(), BTreeSet::new());
        for (name, entry) in &project.added {
            let real = entry.same_as.as_ref().unwrap_or(name);
            if [name, real].iter().any(|name| known.program(&program(name)).is_some()) {
                cut.insert(program(name));
                continue;
            }
            if !entry.read_only.is_empty() || entry.acts_as.is_some() {
                cut.insert(program(name));
            }
            let entry = Entry { read_only: Vec::new(), acts_as: None, ..Entry::clone(entry) };
            self.added.insert(name.clone(), Arc::new(entry));
            self.of_projects.push(program(name));
        }
        cut
    }

    fn add(&mut self, more: Entry) {
        let name = if more.same_as.is_some() { more.name.clone() } else { self.real_name(&more.name) };
        let known = self.entry(&name).filter(|known| known.name == name);
        // Taken out first, so that adding to it does not copy it.
        self.added.remove(&name);
        let mut entry = known.map_or_else(|| Entry::named(&name), Arc::unwrap_or_clone);
        entry.add(more);
        self.added.insert(name, Arc::new(entry));
    }

    /// `npm install` for `npm i`, and `pip list` for `pip3 list`.
    fn real_name(&self, name: &str) -> String {
        let mut words = name.split(' ');
        let program = words.next().unwrap_or(name);
        let mut real = self.program(program).map_or_else(|| program.to_owned(), |entry| entry.name.clone());
        for verb in words {
            real = format!("{real} {verb}");
            if let Some(entry) = self.entry(&real) {
                real.clone_from(&entry.name);
            }
        }
        real
    }
}

/// Turns "acme: unknown field `option`, expected one of `aliases`, … at line 2 column 3" into a cause and a remedy.
fn explain(path: &Path, text: &str, error: &serde_yaml::Error) -> Diagnostic {
    let (line, message) = (error.location().map_or(1, |place| place.line()), error.to_string());
    let message = message.split(" at line ").next().unwrap_or_default();
    let message = message.replace("unknown field", "unknown key").replace("unknown variant", "unknown word");
    let Some((cause, known)) = message.split_once(", expected one of ") else {
        return Diagnostic::error(path, text, line, message.replace("invalid type: ", "found "));
    };
    let given = cause.rsplit('`').nth(1).unwrap_or_default();
    let nearest = diagnostic::did_you_mean(given, known.split(", ").map(|word| word.trim_matches('`')));
    Diagnostic::error(path, text, line, cause).help(nearest.unwrap_or_else(|| format!("use one of {known}")))
}
