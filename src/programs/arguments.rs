//! Reads a command's arguments as its program does: options, their values, and operands with their roles.
//!
//! An option that the program's row does not list is taken to have no value.

use super::usage::{Effect, Kind, Role, Trait, Usage};

/// An option's value or an operand: the word that holds it, and where in that word it begins.
#[derive(Debug, Clone, Copy)]
pub struct Value {
    pub word: usize,
    pub offset: usize,
    pub role: Role,
}

#[derive(Debug)]
struct Flag {
    name: String,
    word: usize,
    /// Where the flag's own name ends in its word.
    end: usize,
    value: Option<Value>,
    /// It stands before a verb that has an option of the same name, as in `git -C dir switch`.
    shadowed: bool,
}

#[derive(Debug, Default)]
pub struct Arguments<'a> {
    words: Vec<&'a str>,
    flags: Vec<Flag>,
    operands: Vec<Value>,
    effects: Vec<Effect>,
    /// The program and its verbs that have rows: `docker compose exec`.
    pub name: String,
    /// The row of `name`.
    pub usage: Usage,
    /// How many words are global options before the verb.
    pub globals: usize,
    parents: Vec<Usage>,
}

impl<'a> Arguments<'a> {
    pub fn read(program: &str, words: Vec<&'a str>) -> Arguments<'a> {
        Arguments::with_usage(program, Usage::of(program), words)
    }

    pub fn with_usage(program: &str, usage: Usage, words: Vec<&'a str>) -> Arguments<'a> {
        let mut read = Arguments { words, name: program.to_owned(), usage, ..Arguments::default() };
        let (mut next, mut first_operand, mut options_ended, mut handed_over) = (0, 0, false, false);
        while let Some(&word) = read.words.get(next) {
            let at = next;
            next += 1;
            let dashed = word.len() > 1 && word.starts_with('-')
                || word.starts_with(['-', '+']) && read.kind(word).is_some()
                || read.is_toolchain(word);
            if word == "--" && !options_ended && read.kind(word).is_none() {
                options_ended = true;
            } else if dashed && !options_ended && !read.is_printed(word) {
                next = read.option(at, handed_over);
                handed_over |=
                    read.flags.last().and_then(|flag| flag.value).is_some_and(|value| value.role == Role::Module);
            } else if handed_over {
                read.operands.push(Value { word: at, offset: 0, role: Role::Word });
            } else {
                let operand = read.operand(at, read.operands.len() - first_operand);
                read.operands.push(operand);
                handed_over = matches!(operand.role, Role::Command | Role::Line | Role::File);
                if operand.role == Role::Verb && read.enter(at) {
                    first_operand = read.operands.len();
                }
            }
        }
        read.settle(first_operand);
        read
    }

    fn is_printed(&self, word: &str) -> bool {
        self.usage.has(Trait::Prints)
            && (!self.operands.is_empty() || !word.bytes().skip(1).all(|letter| b"neEv".contains(&letter)))
    }

    /// `+nightly`, for a program whose row has the option `+`.
    fn is_toolchain(&self, word: &str) -> bool {
        word.starts_with('+') && self.operands.is_empty() && self.kind("+").is_some()
    }

    fn kind(&self, name: &str) -> Option<Kind> {
        std::iter::once(&self.usage).chain(self.parents.iter().rev()).find_map(|usage| usage.option(name))
    }

    /// Reads the options in the word at `at`, and returns the next word to read.
    fn option(&mut self, at: usize, foreign: bool) -> usize {
        let word = self.words[at];
        let name = word.split('=').next().unwrap_or(word);
        if word.starts_with("--")
            || self.is_toolchain(word)
            || self.usage.has(Trait::Long)
            || name.len() > 2 && self.kind(name).is_some()
        {
            return self.flag(name.to_owned(), at, name.len(), true, foreign).unwrap_or(at + 1);
        }
        let sign = &word[..1];
        for (n, letter) in word.char_indices().skip(1) {
            if let Some(next) = self.flag(format!("{sign}{letter}"), at, n + letter.len_utf8(), false, foreign) {
                return next;
            }
        }
        at + 1
    }

    /// Records one flag. If it has a value, returns the word after that value.
    fn flag(&mut self, name: String, word: usize, end: usize, long: bool, foreign: bool) -> Option<usize> {
        let kind = if foreign { None } else { self.kind(&name) };
        let rest = &self.words[word][end..];
        let attached = |role| Value { word, offset: end + usize::from(rest.starts_with('=')), role };
        let value = match kind {
            Some(Kind::Value(role)) if !rest.is_empty() => Some(attached(role)),
            Some(Kind::Value(role)) => {
                (word + 1 < self.words.len()).then_some(Value { word: word + 1, offset: 0, role })
            }
            _ if rest.starts_with('=') => Some(attached(Role::Word)),
            // The suffix of `sed -i.bak` is no bundle.
            Some(Kind::Switch(Effect::Edits)) if !long && rest.starts_with(['.', '~']) => Some(attached(Role::Word)),
            Some(Kind::Switch(Effect::Joined)) if !rest.is_empty() => Some(attached(Role::Word)),
            _ => None,
        };
        if let Some(Kind::Switch(effect)) = kind {
            self.effects.push(effect);
        }
        self.flags.push(Flag { name, word, end, value, shadowed: false });
        value.map(|value| match value.role {
            Role::Exec => self.exec_end(value.word) + 1,
            Role::Pair => value.word + 2,
            _ => value.word + 1,
        })
    }

    /// The word that closes the command that begins at `start`, as in `find -exec … ;`.
    pub fn exec_end(&self, start: usize) -> usize {
        let closes = |n: &usize| self.words[*n] == ";" || self.words[*n] == "+" && self.words[n - 1] == "{}";
        (start + 1..self.words.len()).find(closes).unwrap_or(self.words.len())
    }

    fn operand(&self, word: usize, position: usize) -> Value {
        if let Some((key, _)) = self.words[word].split_once('=')
            && let Some(Kind::Value(role)) = self.usage.option(key)
        {
            return Value { word, offset: key.len() + 1, role };
        }
        Value { word, offset: 0, role: self.role_at(position) }
    }

    fn role_at(&self, position: usize) -> Role {
        let found = self.usage.operands.iter().enumerate().find(|(n, (_, repeats))| *n == position || *repeats);
        found.map_or(Role::Word, |(_, (role, _))| *role)
    }

    /// Moves to the row of the verb at `at`, if it has one.
    fn enter(&mut self, at: usize) -> bool {
        let name = format!("{} {}", self.name, self.words[at]);
        let usage = Usage::of(&name);
        let (known, globals) = (usage.known, self.usage.has(Trait::Globals));
        if globals {
            self.globals = at;
            self.flags.iter_mut().for_each(|flag| flag.shadowed = usage.option(&flag.name).is_some());
            self.usage = usage;
        } else if known {
            self.parents.push(std::mem::replace(&mut self.usage, usage));
        }
        if known {
            self.name = name;
        }
        known
    }

    /// Corrects the roles that depend on what came later.
    fn settle(&mut self, first: usize) {
        let given = |roles: &[Role]| self.flags.iter().filter_map(|flag| flag.value).any(|v| roles.contains(&v.role));
        let has_pattern = given(&[Role::Pattern, Role::Patterns]);
        let (has_source, has_target) = (given(&[Role::Source]), given(&[Role::Target]));
        // BSD sed takes the suffix of `-i ''` as a word of its own.
        let empty_suffix =
            self.has(Effect::Edits) && self.operands.get(first).is_some_and(|v| self.text(*v).is_empty());
        let first = first + usize::from(empty_suffix);
        let skipped = usize::from(has_pattern && self.role_at(0) == Role::Pattern);
        let ends_in_target = !has_target && self.usage.operands.last().is_some_and(|(role, _)| *role == Role::Target);
        for n in first..self.operands.len() {
            let mut role = self.operands[n].role;
            if empty_suffix || skipped > 0 {
                role = self.role_at(n - first + skipped);
            }
            self.operands[n].role = match role {
                _ if ends_in_target && n > first && n + 1 == self.operands.len() => Role::Target,
                Role::Read if self.has(Effect::Edits) => Role::Write,
                Role::File | Role::Word if has_source && self.has(Effect::Edits) => Role::Write,
                Role::File | Role::Command if self.has(Effect::Inline) => Role::Script,
                Role::File if has_source || self.has(Effect::Stdin) => Role::Word,
                Role::Command | Role::Write if self.has(Effect::Inert) => Role::Word,
                role => role,
            };
        }
    }

    pub fn has(&self, effect: Effect) -> bool {
        self.effects.contains(&effect)
    }

    pub fn text(&self, value: Value) -> &'a str {
        &self.words[value.word][value.offset..]
    }

    /// Every option's value, then every operand.
    pub fn values(&self) -> impl Iterator<Item = Value> {
        self.flags.iter().filter_map(|flag| flag.value).chain(self.operands.iter().copied())
    }

    pub fn operand_values(&self) -> &[Value] {
        &self.operands
    }

    pub fn operands(&self) -> impl Iterator<Item = &'a str> {
        self.operands.iter().map(|operand| self.words[operand.word])
    }

    /// Every option's name and known value, with bundles taken apart, and whether it is a global one.
    pub fn flags(&self) -> impl Iterator<Item = (&str, Option<&'a str>, bool)> {
        self.flags
            .iter()
            .map(|flag| (flag.name.as_str(), flag.value.map(|value| self.text(value)), flag.word < self.globals))
    }

    /// A name such as `-race` also finds a word that was read as a bundle.
    fn is_named(&self, flag: &Flag, name: &str) -> bool {
        let whole_word =
            || name.len() > 2 && flag.end == name.len() && self.words[flag.word].split('=').next() == Some(name);
        !flag.shadowed && (flag.name == name || whole_word())
    }

    pub fn has_flag(&self, names: &[impl AsRef<str>]) -> bool {
        self.flags.iter().any(|flag| names.iter().any(|name| self.is_named(flag, name.as_ref())))
    }

    /// The value of the first of these options. Asking says that it takes one, whatever the row knows.
    pub fn flag_value(&self, names: &[impl AsRef<str>]) -> Option<&'a str> {
        let flag = self.flags.iter().find(|flag| names.iter().any(|name| self.is_named(flag, name.as_ref())))?;
        match (flag.value, &self.words[flag.word][flag.end..]) {
            (Some(value), _) => Some(self.text(value)),
            (None, "") => self.words.get(flag.word + 1).copied(),
            (None, attached) => Some(attached),
        }
    }
}
