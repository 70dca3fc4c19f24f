//! Reads a command's words as its program does.
//!
//! One pass tells options from operands and follows the verbs; [`super::roles`] does the rest. An option that the table
//! does not list is taken to have no value.

use std::borrow::Cow;
use std::sync::Arc;

use super::arguments::{Arguments, Flag, Layout, Level, Value};
use super::entry::{Entry, KnownOption, Takes};
use super::roles::role_at;
use super::{Programs, Role, Trait, Usage};

impl Programs {
    /// Reads the words after a program's name as that program does.
    pub fn read<'a>(&self, program: &str, words: Vec<&'a str>) -> Arguments<'a> {
        self.read_as(self.usage(program), program, words)
    }

    /// The same with a given usage, such as [`Usage::prefix`].
    pub fn read_as<'a>(&self, usage: Usage, program: &str, words: Vec<&'a str>) -> Arguments<'a> {
        let name = usage.entry.as_ref().map_or(program, |entry| &entry.name).to_owned();
        let levels = usage.entry.iter().map(|entry| Level { entry: entry.clone(), first_operand: 0 }).collect();
        let read = Arguments { words, layout: Cow::Owned(Layout { name, usage, levels, ..Layout::default() }) };
        let mut parser = Parser { programs: self, read, next: 0, first_level: 0, first_operand: 0 };
        while parser.next < parser.read.words.len() {
            parser.word();
        }
        parser.read.settle_roles(parser.first_operand);
        parser.read
    }
}

/// An option of the table, with the number of its level and its own number there.
type Listed<'e> = (&'e KnownOption, (usize, usize));

struct Parser<'p, 'a> {
    programs: &'p Programs,
    read: Arguments<'a>,
    /// The next word to read.
    next: usize,
    /// The outermost level whose options may still be given.
    first_level: usize,
    /// The first operand after the last verb.
    first_operand: usize,
}

impl Parser<'_, '_> {
    fn has(&self, wanted: Trait) -> bool {
        self.read.usage.has(wanted)
    }

    fn word(&mut self) {
        let at = self.next;
        let word = self.read.words[at];
        self.next += 1;
        if self.read.dashes.is_some() {
            self.operand(at);
        } else if word == "--" && self.find(word).is_none() {
            self.read.dashes = Some(at);
        } else if self.has(Trait::Slashes) && word.len() > 1 && word.starts_with('/') {
            self.slash_options(at);
        } else if self.is_option(word) {
            self.options(at);
        } else if at == 0 && self.has(Trait::BareBundle) && word.bytes().all(|byte| byte.is_ascii_alphabetic()) {
            // In `tar cfC a.tar dir`, the values follow in the order of their letters.
            for letter in word.chars() {
                self.flag(format!("-{letter}"), at, word.len());
            }
        } else {
            self.operand(at);
        }
    }

    fn is_option(&self, word: &str) -> bool {
        let no_operand_yet = self.read.operands.is_empty();
        if self.has(Trait::Prints) && !self.has(Trait::Cmdlet) {
            let letters = word.strip_prefix('-').unwrap_or_default();
            return no_operand_yet && !letters.is_empty() && letters.bytes().all(|letter| b"neEv".contains(&letter));
        }
        match word.as_bytes() {
            [b'-', _, ..] => true,
            // The option `+` stands for a toolchain, as in `cargo +nightly`.
            [b'+', ..] => self.find(word).is_some() || no_operand_yet && self.find("+").is_some(),
            [b'-'] => self.find(word).is_some(),
            _ => false,
        }
    }

    /// The options that may be given here, the verb's own first.
    fn known_options(&self) -> impl Iterator<Item = Listed<'_>> {
        let levels = self.read.levels.iter().enumerate().skip(self.first_level).rev();
        let levels = levels.filter(|_| self.read.handed_over.is_none());
        levels.flat_map(|(level, Level { entry, .. })| {
            entry.facts.options.iter().enumerate().map(move |(n, option)| (option, (level, n)))
        })
    }

    fn find(&self, name: &str) -> Option<Listed<'_>> {
        self.known_options().find(|(option, _)| self.read.spells(option, name))
    }

    /// The one option whose name begins like this.
    fn find_abbreviated(&self, start: &str) -> Option<Listed<'_>> {
        let is_long = start.len() > 2 && start.starts_with("--") || start.starts_with('-') && self.has(Trait::Cmdlet);
        if !is_long || !self.has(Trait::Abbreviates) {
            return None;
        }
        let begins = |known: &str| known.get(..start.len()).is_some_and(|known| known.eq_ignore_ascii_case(start));
        let mut options = self.known_options().filter(|(option, _)| option.names().any(begins));
        options.next().filter(|_| options.next().is_none())
    }

    /// Reads a long option, or a bundle of short ones.
    fn options(&mut self, at: usize) {
        let word = self.read.words[at];
        let name = word.split(if self.has(Trait::Cmdlet) { ':' } else { '=' }).next().unwrap_or(word);
        let is_one = !word.starts_with('-')
            || word.starts_with("--")
            || self.has(Trait::Long)
            || word.bytes().skip(1).all(|byte| byte.is_ascii_digit())
            || name.len() > 2 && self.find(name).is_some();
        if is_one {
            self.flag(name.to_owned(), at, name.len());
            return;
        }
        for (n, letter) in word.char_indices().skip(1) {
            if self.flag(format!("-{letter}"), at, n + letter.len_utf8()) {
                break;
            }
        }
    }

    /// Reads `/s`, `/s/q` or `/log:file`.
    fn slash_options(&mut self, at: usize) {
        let word = self.read.words[at];
        let names = word.split(':').next().unwrap_or(word);
        let mut end = 0;
        for name in names.split('/').skip(1) {
            end += 1 + name.len();
            if !name.is_empty() && self.flag(format!("/{name}"), at, end) {
                break;
            }
        }
    }

    /// Records one option, whose name ends at `end` of its word. Returns whether it has a value.
    fn flag(&mut self, name: String, word: usize, end: usize) -> bool {
        let found = self.find(&name).or_else(|| self.find_abbreviated(&name));
        let (takes, listed) = found.map(|(option, listed)| (option.takes, listed)).unzip();
        let mut flag = Flag { name, word, end, value: None, second_value: None, listed, takes, shadowed: false };

        let rest = &self.read.words[word][end..];
        let separator = if self.has(Trait::Cmdlet) || flag.name.starts_with('/') { ':' } else { '=' };
        let is_separated = rest.starts_with(separator);
        let offset = end + usize::from(is_separated);
        let attached = |role| (!rest.is_empty()).then_some(Value { word, offset, role });
        match takes {
            Some(Takes::One(role)) => flag.value = attached(role).or_else(|| self.take_word(role)),
            Some(Takes::Two(first, second)) => {
                flag.value = attached(first).or_else(|| self.take_word(first));
                flag.second_value = self.take_word(second);
            }
            Some(Takes::Suffix) if rest.is_empty() && self.next_is_suffix() => flag.value = self.take_word(Role::Word),
            Some(Takes::Joined | Takes::Suffix) => flag.value = attached(Role::Word),
            _ if is_separated => flag.value = attached(Role::Word),
            _ => {}
        }

        match flag.value {
            Some(Value { role: Role::Exec, word, .. }) => self.next = self.read.exec_end(word) + 1,
            Some(Value { role: Role::Module, .. }) => self.read.handed_over = Some(self.next),
            _ => {}
        }
        let has_value = flag.value.is_some();
        self.read.flags.push(flag);
        has_value
    }

    fn take_word(&mut self, role: Role) -> Option<Value> {
        self.read.words.get(self.next)?;
        self.next += 1;
        Some(Value { word: self.next - 1, offset: 0, role })
    }

    /// BSD's `sed -i` takes its suffix as a word of its own. To GNU's, a last word such as `.env` is the file.
    fn next_is_suffix(&self) -> bool {
        let Some(word) = self.read.words.get(self.next) else { return false };
        let is_extension = word.strip_prefix('.').is_some_and(|name| name.bytes().all(|b| b.is_ascii_alphanumeric()));
        word.is_empty() || is_extension && self.read.operands.is_empty() && self.read.words.len() > self.next + 2
    }

    fn operand(&mut self, at: usize) {
        let word = self.read.words[at];
        if self.read.handed_over.is_some() {
            return self.read.operands.push(Value { word: at, offset: 0, role: Role::Word });
        }
        // An operand with a name, as in `dd of=file`.
        if let Some(end) = word.find('=').map(|equals| equals + 1)
            && let Some((&KnownOption { takes: Takes::One(role), .. }, _)) = self.find(&word[..end])
        {
            return self.read.operands.push(Value { word: at, offset: end, role });
        }

        let position = self.read.operands.len() - self.first_operand;
        let mut role = role_at(&self.read.usage.operands, position, usize::MAX);
        if position == 0 {
            let verb = self.verb(word);
            if verb.is_none() && self.has(Trait::Launcher) && self.programs.usage(word).has(Trait::PackageTool) {
                role = Role::Command;
                self.read.usage.operands = vec![(role, false)];
            } else if verb.is_none() && self.give_to_unlisted_option(at) {
                return;
            } else if verb.is_some() || role == Role::Verb {
                return self.enter(at, verb);
            }
        }
        self.read.operands.push(Value { word: at, offset: 0, role });
        if matches!(role, Role::Command | Role::Line | Role::File) {
            self.read.handed_over = Some(at);
        }
    }

    fn verb(&self, word: &str) -> Option<Arc<Entry>> {
        let parent = self.read.usage.entry.as_ref().filter(|entry| entry.has_verbs && !word.contains(' '))?;
        let name = [&parent.name, word].join(" ");
        self.programs.entry(&if self.has(Trait::IgnoresCase) { name.to_lowercase() } else { name })
    }

    /// In `kubectl --new-option x exec`, a known verb follows, so `x` must be the option's value.
    fn give_to_unlisted_option(&mut self, at: usize) -> bool {
        let verb_follows = || self.read.words.get(at + 1).is_some_and(|next| self.verb(next).is_some());
        if !(self.read.follows_unlisted_option(at) && self.read.words[at - 1].starts_with("--") && verb_follows()) {
            return false;
        }
        if let Some(flag) = self.read.flags.last_mut() {
            flag.value = Some(Value { word: at, offset: 0, role: Role::Word });
        }
        true
    }

    /// Moves on to the verb at `at`.
    fn enter(&mut self, at: usize, verb: Option<Arc<Entry>>) {
        if self.read.operands.is_empty() {
            self.read.globals = at;
        }
        self.read.operands.push(Value { word: at, offset: 0, role: Role::Verb });
        let closes_options = self.has(Trait::Globals);
        if verb.is_none() && !closes_options {
            return;
        }
        self.first_operand = self.read.operands.len();
        self.read.usage = self.read.usage.of_verb(verb.clone());
        let level = self.read.levels.len();
        if let Some(entry) = verb {
            self.read.name.clone_from(&entry.name);
            self.read.levels.push(Level { entry, first_operand: self.first_operand });
        }
        if closes_options {
            self.first_level = level;
            for n in 0..self.read.flags.len() {
                self.read.flags[n].shadowed = self.find(&self.read.flags[n].name).is_some();
            }
        }
    }
}
