//! What is known about one program or one verb, and how a further description adds to it. The build reads this file too.

use serde::{Deserialize, Serialize};

use super::vocabulary::{Check, Language, Prints, Role, Trait};

#[derive(Debug, Clone, Default, Serialize, Deserialize)]
pub struct Entry {
    /// The program in lower case, and its verbs: `docker compose exec`.
    pub name: String,
    /// This entry is only an alias of that one.
    pub same_as: Option<String>,
    /// Other spellings of the last word of `name`.
    pub aliases: Vec<String>,
    /// Pairs of first operands that mean the same, as `test` and `run test` do to npm.
    /// Those that are paired with nothing only lead to the real command, as `workspace *` does for yarn.
    pub short_for: Vec<(String, String)>,
    /// The Unix command that does the same, for a cmdlet or a command of cmd.
    pub acts_as: Option<String>,
    pub language: Option<Language>,
    pub has_verbs: bool,
    pub facts: Facts,
    pub in_folders: Option<InFolders>,
    /// Later ones win.
    pub modes: Vec<Mode>,
    /// A command only reads if one of these allows it,
    pub read_only: Vec<Allowance>,
    /// and none of these phrases matches.
    pub not_read_only: Vec<String>,
    pub settings: Option<Settings>,
}

/// The part of an entry that a [`Mode`] can change.
#[derive(Debug, Clone, Default, Serialize, Deserialize)]
pub struct Facts {
    pub options: Vec<KnownOption>,
    /// Each role, and whether it repeats.
    pub operands: Option<Vec<(Role, bool)>>,
    pub stdin: Option<Role>,
    pub prints: Option<Prints>,
    /// Each trait, and whether it is given or taken away. Later ones win.
    pub traits: Vec<(Trait, bool)>,
}

/// Which files a formatter takes from a folder that it is given.
#[derive(Debug, Clone, Default, Serialize, Deserialize)]
#[serde(default, deny_unknown_fields)]
pub struct InFolders {
    /// Globs for their names. None means every file.
    pub names: Vec<String>,
    /// A file like `.gitignore` that lists those that it leaves out.
    pub ignore_file: Option<String>,
    /// The operand when none is given.
    pub default: Option<String>,
}

/// Files that can make a program do more than read. They are looked for in its folder and those above it.
#[derive(Debug, Clone, Default, Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct Settings {
    pub files: Vec<String>,
    /// It does not count as only reading if one of the files holds one of these texts.
    pub risky: Vec<String>,
}

/// What is different when one of the phrases matches, as for `sed -i`.
#[derive(Debug, Clone, Serialize, Deserialize)]
pub struct Mode {
    pub phrases: Vec<String>,
    pub facts: Facts,
}

#[derive(Debug, Clone, Serialize, Deserialize)]
pub struct KnownOption {
    /// Its spellings, with a space between them: `-f --force`.
    names: String,
    /// A bit for the last letter of each name. Most options are ruled out by it, without a look at their names.
    endings: u64,
    pub takes: Takes,
}

fn ending(name: &str) -> u64 {
    name.bytes().next_back().map_or(0, |last| 1 << (last.to_ascii_lowercase() % 64))
}

impl KnownOption {
    pub fn new(names: &[String], takes: Takes) -> KnownOption {
        KnownOption { names: names.join(" "), endings: names.iter().fold(0, |bits, name| bits | ending(name)), takes }
    }

    /// `false` only if this is none of its names, in any letter case.
    pub fn may_be_named(&self, name: &str) -> bool {
        self.endings & ending(name) != 0
    }

    pub fn names(&self) -> impl Iterator<Item = &str> {
        self.names.split_ascii_whitespace()
    }

    fn has_name(&self, name: &str) -> bool {
        self.names().any(|known| known == name)
    }

    pub fn roles(&self) -> Vec<Role> {
        match self.takes {
            Takes::One(role) => vec![role],
            Takes::Two(first, second) => vec![first, second],
            _ => Vec::new(),
        }
    }
}

/// What follows an option.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize, Deserialize)]
pub enum Takes {
    Nothing,
    /// The rest of its own word, if there is any: `git commit -uno`.
    Joined,
    /// The same, or the next word if that is empty or an extension: `sed -i ''`.
    Suffix,
    One(Role),
    Two(Role, Role),
}

/// One way in which a command only reads. The default allows everything.
#[derive(Debug, Clone, Default, PartialEq, Eq, Serialize, Deserialize)]
pub struct Allowance {
    /// One of these phrases must match, if there are any.
    pub phrases: Vec<String>,
    pub unless: Vec<String>,
    pub only_options: Option<Vec<String>>,
    pub max_operands: Option<usize>,
    pub check: Option<Check>,
}

impl Entry {
    pub fn named(name: &str) -> Entry {
        Entry { name: name.to_owned(), ..Entry::default() }
    }

    /// Lists grow, and single values are replaced.
    pub fn add(&mut self, more: Entry) {
        self.same_as = more.same_as.or(self.same_as.take());
        self.aliases.extend(more.aliases);
        self.short_for.extend(more.short_for);
        self.acts_as = more.acts_as.or(self.acts_as.take());
        self.language = more.language.or(self.language);
        self.has_verbs |= more.has_verbs;
        self.in_folders = more.in_folders.or(self.in_folders.take());
        self.settings = more.settings.or(self.settings.take());
        self.modes.extend(more.modes);
        self.read_only.extend(more.read_only);
        self.not_read_only.extend(more.not_read_only);

        let facts = &mut self.facts;
        facts.operands = more.facts.operands.or(facts.operands.take());
        facts.stdin = more.facts.stdin.or(facts.stdin);
        facts.prints = more.facts.prints.or(facts.prints);
        facts.traits.extend(more.facts.traits);
        for option in more.facts.options {
            // An option that shares a name with a known one is that option, with perhaps more names.
            match facts.options.iter_mut().find(|known| option.names().any(|name| known.has_name(name))) {
                Some(known) => {
                    let names = known.names().chain(option.names().filter(|name| !known.has_name(name)));
                    *known = KnownOption::new(&Vec::from_iter(names.map(str::to_owned)), option.takes);
                }
                None => facts.options.push(option),
            }
        }
    }

    /// Every role that something has in some use of it.
    pub fn roles(&self) -> impl Iterator<Item = Role> {
        std::iter::once(&self.facts).chain(self.modes.iter().map(|mode| &mode.facts)).flat_map(|facts| {
            let of_options = facts.options.iter().flat_map(KnownOption::roles);
            of_options.chain(facts.operands.iter().flatten().map(|(role, _)| *role)).chain(facts.stdin)
        })
    }
}
