//! A path as a command gives it, and the folder that it starts from.

use std::rc::Rc;

use super::beneath;
use crate::effects::overlay::{Disk, Written};
use crate::effects::{Call, Step};
use crate::shell::programs::Role;
use crate::shell::{Command, Values, Word};
use crate::text::paths;
use crate::world::{Kind, glob};

#[derive(Debug, Clone)]
pub struct Name {
    /// What is not known stays as written, as in `src/$name.ts`.
    pub text: String,
    pub glob: bool,
    pub known: bool,
}

/// Where relative names start, and on what disk.
#[derive(Clone)]
pub(super) struct Place {
    /// After a `cd` to an unknown folder, this is where the line began.
    pub folder: Rc<str>,
    pub known: bool,
    pub remote: bool,
    pub disk: Disk,
}

/// The paths that something stands for on the disk.
pub(super) struct Hits {
    pub list: Vec<Hit>,
    /// There may be others.
    pub partial: bool,
}

#[derive(Clone, Default)]
pub(super) struct Hit {
    /// Absolute, but not normalized.
    pub given: String,
    /// What a listing showed it to be.
    pub kind: Option<Kind>,
    /// It is a folder that stands for files past the bound.
    pub unseen: bool,
    /// The length of the path of a folder above it, with no link and no other work tree between them.
    pub walked_from: Option<usize>,
}

impl Hit {
    pub fn at(given: String) -> Hit {
        Hit { given, ..Hit::default() }
    }

    pub fn unseen(given: String) -> Hit {
        Hit { given, kind: Some(Kind::Folder), unseen: true, walked_from: None }
    }
}

impl Hits {
    /// Adds the folders that a look from `start` has not entered.
    pub fn add_unseen(&mut self, call: &Call, start: &str, folders: &[String]) {
        self.partial |= !folders.is_empty();
        self.list.extend(beneath::gathered(call, start, folders).into_iter().map(|it| Hit::unseen(it.to_owned())));
    }
}

impl Name {
    pub fn plain(text: &str) -> Name {
        Name { text: text.to_owned(), glob: false, known: true }
    }

    /// A name that is put together from words that may still hold expansions.
    pub(super) fn as_written(text: &str) -> Name {
        Name { known: !text.contains(['$', '`']), ..Name::plain(text) }
    }

    /// An absolute path, as a command that runs in this place would name it.
    pub(super) fn from_place(path: &str, place: &Place) -> Name {
        Name::plain(paths::relative(path, &place.folder).map_or(path, |rest| if rest.is_empty() { "." } else { rest }))
    }

    /// Each value of a word from `offset` on, and the word as written if it may have others.
    pub(super) fn all_of(word: &Word, offset: usize) -> Vec<Name> {
        let name = |text: &str, known| Name { text: text.get(offset..).unwrap_or("").into(), glob: word.glob, known };
        let as_written = matches!(word.values(), Values::Unknown { .. }).then(|| name(&word.value, false));
        word.candidates().iter().map(|text| name(text, true)).chain(as_written).collect()
    }

    pub(super) fn with_role(command: &Command, role: Role) -> Vec<Name> {
        let arguments = command.arguments();
        let values = arguments.values().filter(|value| value.role == role);
        values.flat_map(|value| Name::all_of(&command.args[value.word], value.offset)).collect()
    }

    /// The text with `*` for each part that is not known.
    pub(super) fn starred(&self) -> String {
        let (mut starred, mut rest) = (String::new(), self.text.as_str());
        while let Some((before, _, after)) = split_expansion(rest).filter(|_| !self.known) {
            starred.extend([before, if before.is_empty() && starred.ends_with('*') { "" } else { "*" }]);
            rest = after;
        }
        starred + rest
    }

    /// The absolute path, or a glob for it. `None` if it could be anywhere.
    pub(super) fn absolute(&self, place: &Place) -> Option<String> {
        let text = self.starred();
        let starts_unknown =
            !self.known && (self.text.starts_with(['$', '`']) || text.starts_with('*') || text == self.text);
        (!starts_unknown && (place.known || paths::is_absolute(&text))).then(|| paths::join(&place.folder, &text))
    }

    pub(super) fn is_guessed(&self, place: &Place) -> bool {
        !self.known || !place.known && !paths::is_absolute(&self.text)
    }

    /// What it names now. A glob that matches nothing stays as written, as in a shell.
    pub(super) fn hits(&self, call: &Call, place: &Place) -> Hits {
        let mut hits = Hits { list: Vec::new(), partial: self.is_guessed(place) };
        if self.glob && self.known {
            self.add_matches(call, place, &mut hits);
        }
        if hits.list.is_empty() {
            hits.list.push(Hit::at(paths::join(&place.folder, &self.text)));
        }
        hits
    }

    fn add_matches(&self, call: &Call, place: &Place, hits: &mut Hits) {
        let (text, budget) = (paths::portable(&self.text), &call.cache.files.listed);
        let root = paths::ancestors(&text).last().filter(|_| paths::is_absolute(&text));
        let (folder, pattern) = root.map_or((&*place.folder, &*self.text), |root| (root, &text[root.len()..]));
        if pattern == "*" && beneath::is_whole_disk(call, folder) {
            return hits.add_unseen(call, "", &[folder.to_owned()]);
        }
        let expanded = glob::expand(&place.disk.host(&call.host), folder, pattern, budget.limit());
        budget.spend(expanded.listed);
        let ending = if self.text.ends_with('/') { "/" } else { "" };
        let hit = |(path, kind): (String, Kind)| Hit { kind: Some(kind), ..Hit::at(path + ending) };
        hits.list.extend(expanded.matches.into_iter().map(hit));
        hits.add_unseen(call, "", &expanded.unseen);
        // A loop over `*/` may go on to name a file in each that does not exist yet.
        let (folders, file) = self.text.rsplit_once('/').unwrap_or_default();
        if hits.list.is_empty() && glob::is_glob(folders) && !glob::is_glob(file) && !file.is_empty() {
            let folders = Name { text: format!("{folders}/"), ..*self }.hits(call, place).list;
            hits.list.extend(folders.iter().map(|folder| Hit::at(paths::join(&folder.given, file))));
        }
    }
}

impl Place {
    pub fn of(step: Step) -> Place {
        Place::new(step, step.command().cwd.as_ref(), step.command().remote)
    }

    pub fn new(step: Step, cwd: Option<&Rc<str>>, remote: bool) -> Place {
        let folder = cwd.cloned().unwrap_or_else(|| step.call.event.cwd.as_str().into());
        Place { folder, known: cwd.is_some(), remote, disk: step.disk() }
    }

    /// What the line has written to a file by now.
    pub fn written(&self, name: &str) -> Option<Written> {
        self.disk.written(&paths::resolve(&self.folder, name))
    }

    /// The same machine, in another folder.
    pub fn enter(&self, folder: &Name) -> Place {
        let known = folder.known && (self.known || paths::is_absolute(&folder.text));
        Place { folder: paths::resolve(&self.folder, &folder.text).into(), known, ..self.clone() }
    }
}

/// What stands before the first `$name`, `${…}`, `$(…)` or pair of backticks, that expansion, and what follows.
pub(super) fn split_expansion(text: &str) -> Option<(&str, &str, &str)> {
    let (before, rest) = text.split_at(text.find(['$', '`'])?);
    let mut depth = 0;
    let mut closes = |letter: char| {
        depth += i32::from(matches!(letter, '(' | '{')) - i32::from(matches!(letter, ')' | '}'));
        depth == 0
    };
    let end = match rest.as_bytes() {
        [b'`', ..] => rest[1..].find('`').map(|end| end + 2),
        [_, b'(' | b'{', ..] => rest[1..].find(&mut closes).map(|end| end + 2),
        [_, b'$' | b'@' | b'*' | b'!' | b'?' | b'0'..=b'9', ..] => Some(2),
        _ => rest[1..].find(|letter: char| !letter.is_ascii_alphanumeric() && letter != '_').map(|end| end + 1),
    };
    let (expansion, after) = rest.split_at(end.unwrap_or(rest.len()));
    Some((before, expansion, after))
}
