//! What programs do with their arguments: the shipped table, and what the user has added to it.
//!
//! `docs/programs.md` describes the format. [`Programs::read`] reads a command's words as its program would, and a
//! [`Phrase`] selects commands by what was read.

mod arguments;
mod checks;
mod entry;
mod format;
mod parse;
mod phrase;
mod program_filter;
mod read_only;
mod roles;
pub mod sed;
mod shipped;
mod usage;
mod user;
mod values;

mod vocabulary;
mod words;

use std::borrow::Cow;
use std::collections::BTreeMap;
use std::sync::Arc;

use serde::{Deserialize, Serialize};

pub use arguments::{Arguments, Layout, Value};
use entry::Entry;
pub use entry::{InFolders, Settings};
pub use phrase::Phrase;
pub use program_filter::ProgramFilter;
pub use read_only::{Doubt, is_plain_setting, steers_programs};
pub use sed::is_computed_range;
pub use usage::Usage;

pub use vocabulary::{Language, Prints, Role, Trait};

/// The programs that are known here.
#[derive(Debug, Clone, Default, Serialize, Deserialize)]
pub struct Programs {
    /// The user's plain prefixes, each of one or more words.
    pub wrappers: Vec<String>,
    /// The entries that the user's files name, each with what the shipped table says of it.
    added: BTreeMap<String, Arc<Entry>>,
    /// Those of these programs that a project describes.
    pub of_projects: Vec<String>,
}

/// [`Programs::name`] by the shipped table alone.
pub fn name(word: &str) -> Cow<'_, str> {
    Programs::default().name(word)
}

/// Without folder, Windows extension and capitals. A variable's name keeps its capitals.
pub fn plain_name(word: &str) -> Cow<'_, str> {
    let mut name = word.rsplit(['/', '\\']).next().unwrap_or(word);
    if let Some((stem, extension)) = name.rsplit_once('.')
        && !stem.is_empty()
        && ["exe", "cmd", "bat", "com"].iter().any(|known| extension.eq_ignore_ascii_case(known))
    {
        name = stem;
    }
    if name.bytes().any(|byte| byte.is_ascii_uppercase()) && !name.contains('$') {
        return Cow::Owned(name.to_ascii_lowercase());
    }
    Cow::Borrowed(name)
}

/// `python3.12` without its version.
fn unversioned(name: &str) -> &str {
    name.trim_end_matches(|c: char| c.is_ascii_digit() || c == '.' || c == '-')
}

impl Programs {
    /// A command's one name: `/usr/bin/RM.exe` is `rm`, and `gsed` is `sed`. A version stays, as in `python3`.
    pub fn name<'w>(&self, word: &'w str) -> Cow<'w, str> {
        let name = plain_name(word);
        let shipped = || shipped::row(&name).filter(|row| row.is_alias)?.entry();
        let alias = self.added.get(name.as_ref()).cloned().or_else(shipped);
        alias.and_then(|alias| alias.same_as.clone()).map_or(name, Cow::Owned)
    }

    /// What a program does before any argument is read.
    pub fn usage(&self, program: &str) -> Usage {
        Usage::default().of_verb(self.program(program))
    }

    /// Whether a program has this very name, in lower case. It decodes nothing.
    pub fn knows(&self, name: &str) -> bool {
        self.added.contains_key(name) || shipped::row(name).is_some()
    }

    /// Whether one of the user's files describes the program or verb with this name, such as [`Arguments::name`].
    pub fn is_users(&self, name: &str) -> bool {
        self.added.contains_key(name)
    }

    fn program(&self, word: &str) -> Option<Arc<Entry>> {
        let mut name = plain_name(word);
        if name.contains('$') {
            name = name.to_ascii_lowercase().into();
        }
        if name.contains(' ') {
            return None;
        }
        self.entry(&name).or_else(|| {
            let stem = Some(unversioned(&name)).filter(|stem| stem.len() < name.len())?;
            self.entry(stem).filter(|entry| entry.facts.traits.contains(&(Trait::Versioned, true)))
        })
    }

    /// The entry of a program or a verb, or of the one that it is an alias of.
    fn entry(&self, name: &str) -> Option<Arc<Entry>> {
        let stored = |name: &str| self.added.get(name).cloned().or_else(|| shipped::row(name)?.entry());
        let entry = stored(name)?;
        entry.same_as.as_deref().map_or_else(|| Some(entry.clone()), stored)
    }
}
