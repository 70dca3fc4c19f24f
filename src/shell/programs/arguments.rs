//! A command's arguments as its program reads them: options with their values, and operands with their roles.

use std::borrow::Cow;
use std::ops::{Deref, DerefMut};
use std::sync::Arc;

use super::entry::{Entry, KnownOption, Takes};
use super::{Role, Trait, Usage, words};

/// An option's value or an operand: the word that holds it, and where in that word it begins.
#[derive(Debug, Clone, Copy)]
pub struct Value {
    pub word: usize,
    pub offset: usize,
    pub role: Role,
}

/// An option that is given. A bundle is several.
#[derive(Debug, Clone)]
pub(super) struct Flag {
    /// As written.
    pub name: String,
    pub word: usize,
    /// Where the flag's own name ends in its word.
    pub end: usize,
    pub value: Option<Value>,
    pub second_value: Option<Value>,
    /// Which level lists it, and which of that level's options it is.
    pub listed: Option<(usize, usize)>,
    /// What follows it, if it is listed.
    pub takes: Option<Takes>,
    /// It stands before a verb that has an option of the same name, as in `git -C dir switch`.
    pub shadowed: bool,
}

/// The program, or one of the verbs after it that the table knows.
#[derive(Debug, Clone)]
pub(super) struct Level {
    pub entry: Arc<Entry>,
    /// The first of the operands that follow its name.
    pub first_operand: usize,
}

/// Some words, and what each of them is.
#[derive(Debug, Default)]
pub struct Arguments<'a> {
    pub(in crate::shell) words: Vec<&'a str>,
    pub(in crate::shell) layout: Cow<'a, Layout>,
}

/// What each word is. It names words by their places, so a command can keep it beside them.
#[derive(Debug, Clone, Default)]
pub struct Layout {
    pub(super) flags: Vec<Flag>,
    pub(super) operands: Vec<Value>,
    pub(super) levels: Vec<Level>,
    /// The word from which on the arguments belong to another command or a script.
    pub(super) handed_over: Option<usize>,
    /// The word `--` that ends the options.
    pub dashes: Option<usize>,
    /// The program and its known verbs, as the table names them: `docker compose exec`.
    pub name: String,
    /// The usage of `name`, with the modes that these arguments select.
    pub usage: Usage,
    /// How many words are options before the first verb.
    pub globals: usize,
}

impl Deref for Arguments<'_> {
    type Target = Layout;

    fn deref(&self) -> &Layout {
        &self.layout
    }
}

impl DerefMut for Arguments<'_> {
    fn deref_mut(&mut self) -> &mut Layout {
        self.layout.to_mut()
    }
}

impl<'a> Arguments<'a> {
    pub fn words(&self) -> &[&'a str] {
        &self.words
    }

    pub fn text(&self, value: Value) -> &'a str {
        &self.words[value.word][value.offset..]
    }

    /// Every option's value, then every operand.
    pub fn values(&self) -> impl Iterator<Item = Value> {
        let of_options = self.flags.iter().flat_map(|flag| [flag.value, flag.second_value]).flatten();
        of_options.chain(self.operands.iter().copied())
    }

    /// The text of each value that has this role.
    pub fn with_role(&self, role: Role) -> impl Iterator<Item = &'a str> {
        self.values().filter(move |value| value.role == role).map(|value| self.text(value))
    }

    /// The operands, verbs included.
    pub fn operand_values(&self) -> &[Value] {
        &self.operands
    }

    pub fn operands(&self) -> impl Iterator<Item = &'a str> {
        self.operands.iter().map(|operand| self.words[operand.word])
    }

    /// The word that closes the command that begins at `start`, as in `find -exec … ;`.
    pub fn exec_end(&self, start: usize) -> usize {
        let closes = |n: &usize| self.words[*n] == ";" || self.words[*n] == "+" && self.words[n - 1] == "{}";
        (start + 1..self.words.len()).find(closes).unwrap_or(self.words.len())
    }

    /// Every option's name and known value, with bundles taken apart, and whether it stands before the verb.
    pub fn flags(&self) -> impl Iterator<Item = (&str, Option<&'a str>, bool)> {
        let text = |value| self.text(value);
        self.flags.iter().map(move |flag| (flag.name.as_str(), flag.value.map(text), flag.word < self.globals))
    }

    /// The same with each option that the table lists under its first spelling there: `--invert` is `-v` to `grep`.
    pub fn usual_flags(&self) -> impl Iterator<Item = (&str, Option<&'a str>, bool)> {
        let usual = self.flags.iter().map(|flag| self.option_of(flag)?.names().next());
        self.flags().zip(usual).map(|((name, value, is_global), usual)| (usual.unwrap_or(name), value, is_global))
    }

    fn option_of(&self, flag: &Flag) -> Option<&KnownOption> {
        flag.listed.map(|(level, option)| &self.levels[level].entry.facts.options[option])
    }

    /// Whether one of these options is given, in any spelling that the table knows.
    pub fn has_flag(&self, names: &[impl AsRef<str>]) -> bool {
        self.flags_named(names).next().is_some()
    }

    /// The value of the first of these options. Asking says that it takes one, whatever the table knows.
    pub fn flag_value(&self, names: &[impl AsRef<str>]) -> Option<&'a str> {
        self.assumed_value(self.flags_named(names).next()?)
    }

    /// The same for each time that one of them is given.
    pub fn flag_values(&self, names: &[impl AsRef<str>]) -> Vec<&'a str> {
        self.flags_named(names).filter_map(|flag| self.assumed_value(flag)).collect()
    }

    /// The values that the table gives to these options.
    pub fn values_of(&self, names: &[&str]) -> impl Iterator<Item = Value> {
        self.flags_named(names).filter_map(|flag| flag.value)
    }

    pub(super) fn flags_named(&self, names: &[impl AsRef<str>]) -> impl Iterator<Item = &Flag> {
        self.flags.iter().filter(|flag| !flag.shadowed && names.iter().any(|name| self.is_named(flag, name.as_ref())))
    }

    pub(super) fn assumed_value(&self, flag: &Flag) -> Option<&'a str> {
        match (flag.value, &self.words[flag.word][flag.end..]) {
            (Some(value), _) => Some(self.text(value)),
            (None, "") => self.words.get(flag.word + 1).copied(),
            (None, attached) => Some(attached),
        }
    }

    /// Whether this word may be the value of an option that the table does not list.
    pub fn follows_unlisted_option(&self, word: usize) -> bool {
        let before = self.flags[..self.flags.partition_point(|flag| flag.word < word)].last();
        before.is_some_and(|flag| flag.word + 1 == word && flag.listed.is_none() && flag.value.is_none())
    }

    /// Whether `name`, which may hold a `*`, is a spelling of this option.
    pub(super) fn is_named(&self, flag: &Flag, name: &str) -> bool {
        let option = self.option_of(flag);
        if name.contains('*') {
            let mut spellings = option.into_iter().flat_map(KnownOption::names).chain([flag.name.as_str()]);
            return spellings.any(|spelling| words::matches(name, spelling, self.usage.has(Trait::IgnoresCase)));
        }
        // A name such as `-race` also finds a word that was read as a bundle.
        let is_whole_word =
            || name.len() > 2 && flag.end == name.len() && self.words[flag.word].split('=').next() == Some(name);
        self.is_same_name(&flag.name, name) || option.is_some_and(|option| self.spells(option, name)) || is_whole_word()
    }

    pub(super) fn spells(&self, option: &KnownOption, name: &str) -> bool {
        option.may_be_named(name) && option.names().any(|known| self.is_same_name(known, name))
    }

    fn is_same_name(&self, one: &str, other: &str) -> bool {
        // Where one dash begins a long option, two are usually taken as well.
        let has_spare_dash = |name: &str| self.usage.has(Trait::Long) && name.len() > 2 && name.starts_with("--");
        let [one, other] = [one, other].map(|name| &name[usize::from(has_spare_dash(name))..]);
        one == other || self.usage.has(Trait::IgnoresCase) && one.eq_ignore_ascii_case(other)
    }
}
