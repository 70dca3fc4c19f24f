//! What the table says about whether a command only reads. `effects::read_only` adds what the rest of the line says.

use super::arguments::{Arguments, Flag, Level, Value};
use super::entry::Allowance;
use super::vocabulary::Check;
use super::{Prints, Role, Trait};
use crate::shell::listed;

/// Why a command is not known to only read.
pub type Doubt = &'static str;

impl Arguments<'_> {
    /// Why this use of the program may do more than read. What it runs in turn is judged by itself.
    pub fn doubt(&self) -> Option<Doubt> {
        let Some((_, allowance)) = self.allowances().find(|(level, allowance)| self.is_allowed_by(level, allowance))
        else {
            return Some("no `read_only` in the table of programs covers it");
        };
        if self.levels.iter().any(|level| self.matches_any(level, &level.entry.not_read_only)) {
            return Some("a `not_read_only` in the table of programs matches it");
        }
        if self.with_role(Role::Setting).any(|setting| !listed::git_looks(&setting.to_ascii_lowercase())) {
            return Some("a setting may name a program");
        }
        let is_checked = |role: Role| {
            matches!((role, allowance.check), (Role::Source, Some(Check::Python)) | (Role::Query, Some(Check::Sqlite)))
        };
        let is_discarded = |value: Value| value.role == Role::Write && self.text(value) == "/dev/null";
        if self.values().any(|value| acts(value.role) && !is_checked(value.role) && !is_discarded(value)) {
            return Some("an argument names a file to change or code to run");
        }
        if self.usage.prints == Some(Prints::Credential) {
            return Some("it prints a credential");
        }
        let last_verb = self.operands.iter().rfind(|operand| operand.role == Role::Verb);
        if last_verb.is_some_and(|verb| verb.word >= self.known_words()) {
            return Some("an unknown option stands before its verb");
        }
        if self.unlisted_flags().any(|flag| self.may_be_short_for_a_risk(flag)) {
            return Some("an option may be short for one that does more than read");
        }
        None
    }

    /// Whether no argument at all could make it write, run something or show what is in a file: `ls`, `echo`, `wc`.
    pub fn is_safe_with_any_words(&self) -> bool {
        let [Level { entry, .. }] = &self.levels[..] else { return false };
        let allows_all = |allowance: &Allowance| *allowance == Allowance::default();
        let is_about_an_option = |phrase: &String| phrase.split(' ').any(|word| word.starts_with('-'));
        let hides_content = matches!(entry.facts.prints, Some(Prints::Names | Prints::Summary | Prints::Nothing));
        entry.read_only.iter().any(allows_all)
            && !entry.has_verbs
            && !entry.not_read_only.iter().any(is_about_an_option)
            && entry.modes.iter().all(|mode| mode.facts.prints.is_none())
            && !entry.roles().any(|role| role.writes() || role.runs() || role.reads() && !hides_content)
    }

    /// Whether the table has any way for this program to only read.
    pub fn may_only_read(&self) -> bool {
        self.allowances().next().is_some()
    }

    fn allowances(&self) -> impl Iterator<Item = (&Level, &Allowance)> {
        self.levels.iter().flat_map(|level| level.entry.read_only.iter().map(move |allowance| (level, allowance)))
    }

    fn is_allowed_by(&self, level: &Level, allowance: &Allowance) -> bool {
        // In `git stash -- list`, `list` is a file.
        let words = self.known_words().min(self.dashes.unwrap_or(usize::MAX));
        let end = self.operands.partition_point(|operand| operand.word < words).max(level.first_operand);
        let is_asked = |phrase: &String| self.matches_among(level.first_operand..end, phrase);
        (allowance.phrases.is_empty() || allowance.phrases.iter().any(is_asked))
            && allowance.max_operands.is_none_or(|most| self.operands.len() - level.first_operand <= most)
            && allowance.only_options.as_ref().is_none_or(|names| self.has_only_options(level, names))
            && !self.matches_any(level, &allowance.unless)
            && allowance.check.is_none_or(|check| self.passes(check))
    }

    fn matches_any(&self, level: &Level, phrases: &[String]) -> bool {
        phrases.iter().any(|phrase| self.matches_from(level.first_operand, phrase))
    }

    /// The options that are not those of a command that it runs.
    fn own_flags(&self) -> impl Iterator<Item = &Flag> {
        let command = self.operands.iter().find(|operand| operand.role == Role::Command);
        self.flags.iter().filter(move |flag| command.is_none_or(|command| flag.word < command.word))
    }

    fn unlisted_flags(&self) -> impl Iterator<Item = &Flag> {
        self.own_flags().filter(|flag| flag.listed.is_none())
    }

    /// How many words come before the first option that the table lacks. What follows it may be its value.
    fn known_words(&self) -> usize {
        self.unlisted_flags().next().map_or(self.words.len(), |flag| flag.word)
    }

    fn has_only_options(&self, level: &Level, names: &[String]) -> bool {
        let first_word = level.first_operand.checked_sub(1).map_or(0, |verb| self.operands[verb].word);
        let is_count = |flag: &Flag| flag.name.len() > 1 && flag.name.bytes().skip(1).all(|b| b.is_ascii_digit());
        let is_allowed = |flag: &Flag| is_count(flag) || names.iter().any(|name| self.is_named(flag, name));
        // To `find`, what follows `--` is still an expression.
        let hides_options = self.dashes.is_some() && self.usage.has(Trait::Long);
        !hides_options && self.own_flags().filter(|flag| flag.word >= first_word).all(is_allowed)
    }

    /// Many programs take `--outp` for `--output`, whether or not the table knows that they do.
    fn may_be_short_for_a_risk(&self, flag: &Flag) -> bool {
        let is_longer = |name: &str| name.len() > flag.name.len() && name.starts_with(&flag.name);
        let has_longer = |Level { entry, .. }: &Level| {
            let exceptions = entry.read_only.iter().flat_map(|allowance| &allowance.unless);
            let mut refused =
                entry.not_read_only.iter().chain(exceptions).flat_map(|phrase| phrase.split([' ', '|', '=']));
            let is_risky = |role: Role| role.writes() || role.runs();
            let mut risky = entry.facts.options.iter().filter(|option| option.roles().into_iter().any(is_risky));
            refused.any(is_longer) || risky.any(|option| option.names().any(is_longer))
        };
        flag.name.len() > 2 && flag.name.starts_with("--") && self.levels.iter().any(has_longer)
    }
}

/// It changes a file, or runs code that is not itself a command of the line.
fn acts(role: Role) -> bool {
    role.writes() || matches!(role, Role::Patch | Role::Alias | Role::Query | Role::Source | Role::File)
}

/// Whether merely assigning to this variable may change what later commands do.
pub fn steers_programs(name: &str) -> bool {
    listed::steering_variables(name) && !listed::plain_variables(name)
}

/// Whether a command that only reads still does with this in its environment.
pub fn is_plain_setting(name: &str, value: &str) -> bool {
    match name {
        _ if value.contains(['$', '`']) => false,
        _ if name.ends_with("PAGER") => matches!(value, "" | "cat"),
        _ if listed::cache_variables(name) => value.starts_with("/tmp/") && !value.contains(".."),
        _ => listed::plain_variables(name) && !value.starts_with(['/', '.']),
    }
}
