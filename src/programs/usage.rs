//! The notation of the rows in [`super::rows`]: what a program does with its arguments.
//!
//! A row is a list of tokens, much like a usage line.
//!
//! | Token | Meaning |
//! | --- | --- |
//! | `-o,--output=write` | Options that take a value, and the value's [`Role`] (none if left out) |
//! | `of=write` | The same for an operand of the form `of=VALUE` |
//! | `-i!edits` | Options without a value, and their effect: see [`Effect`] |
//! | `read`, `read...` | The role of the next operand, or of several |
//! | `<script` | The role of standard input |
//! | `@remote` | A [`Trait`] |

use super::rows;

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Role {
    /// Nothing special.
    Word,
    /// Prose: data when quoted.
    Text,
    /// A search pattern or a filter: data when quoted. As an operand, absent if an option gave one.
    Pattern,
    /// A file that is read.
    Read,
    /// A file of patterns or source, which stands in for the `pattern` operand.
    Patterns,
    /// A file that is written or removed.
    Write,
    /// A file that is written under a new name.
    Move,
    /// Where `cp` and `mv` put things: a file or a folder.
    Target,
    /// The working folder.
    Dir,
    /// Text that a shell runs.
    Script,
    /// `name=script`.
    Alias,
    /// Text for a database.
    Query,
    /// Source text in another language.
    Source,
    /// A subcommand, which may have a row of its own.
    Verb,
    /// This word and the rest are a command.
    Command,
    /// The words up to `;` or `+` are a command.
    Exec,
    /// This word and the rest are joined into a script.
    Line,
    /// A script's file; the rest are the script's own arguments.
    File,
    /// A module to run, as in `python -m`; the rest are its own arguments.
    Module,
    /// The first of an option's two values.
    Pair,
}

/// What an option without a value changes.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Effect {
    /// None, though the row of the parent command gives the option a value.
    Plain,
    /// The files that would be read are written.
    Edits,
    /// No command is run, and no file is written.
    Inert,
    /// The `file` or `command` operand is a script.
    Inline,
    /// The script comes from standard input.
    Stdin,
    /// None, but the rest of its word is its value, as in `git commit -uno`.
    Joined,
}

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Trait {
    /// A plain prefix, which `^` overlooks.
    Prefix,
    /// What it runs, it runs on another machine or in a container.
    Remote,
    /// It adds arguments to what it runs.
    Feeds,
    /// One dash begins a long option, not a bundle.
    Long,
    /// Its options come before the verb only, and are left out of the plain spelling.
    Globals,
    /// It prints its operands, which may begin with a dash.
    Prints,
    /// It prints its standard input, if it has no file to read.
    Copies,
    /// What it runs, it runs in the current shell.
    Here,
    /// Its `pattern` is a program, which can print commands or start them.
    Computes,
}

const ROLES: [(&str, Role); 21] = [
    ("", Role::Word),
    ("word", Role::Word),
    ("text", Role::Text),
    ("pattern", Role::Pattern),
    ("read", Role::Read),
    ("patterns", Role::Patterns),
    ("write", Role::Write),
    ("move", Role::Move),
    ("target", Role::Target),
    ("dir", Role::Dir),
    ("script", Role::Script),
    ("alias", Role::Alias),
    ("query", Role::Query),
    ("source", Role::Source),
    ("verb", Role::Verb),
    ("command", Role::Command),
    ("exec", Role::Exec),
    ("line", Role::Line),
    ("file", Role::File),
    ("module", Role::Module),
    ("pair", Role::Pair),
];
const EFFECTS: [(&str, Effect); 6] = [
    ("", Effect::Plain),
    ("edits", Effect::Edits),
    ("inert", Effect::Inert),
    ("inline", Effect::Inline),
    ("stdin", Effect::Stdin),
    ("joined", Effect::Joined),
];
const TRAITS: [(&str, Trait); 9] = [
    ("@prefix", Trait::Prefix),
    ("@remote", Trait::Remote),
    ("@feeds", Trait::Feeds),
    ("@long", Trait::Long),
    ("@globals", Trait::Globals),
    ("@prints", Trait::Prints),
    ("@copies", Trait::Copies),
    ("@here", Trait::Here),
    ("@computes", Trait::Computes),
];

fn named<T: Copy>(table: &[(&str, T)], name: &str) -> Option<T> {
    table.iter().find(|(known, _)| *known == name).map(|(_, value)| *value)
}

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Kind {
    Value(Role),
    Switch(Effect),
}

/// One row, read.
#[derive(Debug, Clone, Default)]
pub struct Usage {
    pub known: bool,
    /// Each role, and whether it repeats.
    pub operands: Vec<(Role, bool)>,
    pub stdin: Option<Role>,
    traits: u16,
    /// Options are looked up in the text of the row: most commands have few, and most rows have many.
    options: &'static str,
}

impl Usage {
    pub fn of(name: &str) -> Usage {
        row(name).map_or_else(Usage::default, Usage::read)
    }

    /// Reads all but the options, which stand together at the start of a row.
    pub fn read(row: &'static str) -> Usage {
        let options_end = row.rfind(['=', '!']).map_or(0, |at| row[at..].find(' ').map_or(row.len(), |end| at + end));
        let (options, rest) = row.split_at(options_end);
        let mut usage = Usage { known: true, options, ..Usage::default() };
        for token in rest.split_ascii_whitespace() {
            if let Some(role) = token.strip_prefix('<') {
                usage.stdin = named(&ROLES, role);
            } else if token.starts_with('@') {
                usage.traits |= named(&TRAITS, token).map_or(0, |found| 1 << found as u16);
            } else {
                let role = named(&ROLES, token.trim_end_matches('.'));
                usage.operands.extend(role.map(|role| (role, token.ends_with('.'))));
            }
        }
        usage
    }

    pub fn has(&self, wanted: Trait) -> bool {
        self.traits & 1 << wanted as u16 != 0
    }

    pub fn option(&self, name: &str) -> Option<Kind> {
        let row = self.options.as_bytes();
        let at = memchr::memchr_iter(*name.as_bytes().last()?, row).map(|last| last + 1).find(|&end| {
            let before = row[..end].strip_suffix(name.as_bytes());
            before.is_some_and(|before| matches!(before.last(), None | Some(b' ' | b',')))
                && matches!(row.get(end), Some(b',' | b'=' | b'!'))
        })?;
        let token = self.options[at..].split(' ').next()?;
        match token.split_once('=') {
            Some((_, role)) => named(&ROLES, role).map(Kind::Value),
            None => named(&EFFECTS, token.split_once('!')?.1).map(Kind::Switch),
        }
    }
}

/// Finds `python3.12` under `python`, and `Git.exe` under `git`.
pub fn row(name: &str) -> Option<&'static str> {
    rows::row(name).or_else(|| {
        let name = name.to_ascii_lowercase();
        let name = name.strip_suffix(".exe").unwrap_or(&name);
        rows::row(name).or_else(|| rows::row(name.trim_end_matches(|c: char| c.is_ascii_digit() || c == '.')))
    })
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn every_token_of_every_row_means_something() {
        for row in rows::ROWS {
            let usage = Usage::read(row);
            for token in usage.options.split_whitespace() {
                let (names, _) = token.split_once(['=', '!']).unwrap_or_else(|| panic!("{token} is no option: {row}"));
                for name in names.split(',') {
                    assert!(usage.option(name).is_some(), "{name} in {row}");
                }
            }
            let understood = usage.operands.len() + usage.stdin.iter().count() + usage.traits.count_ones() as usize;
            assert_eq!(understood, row[usage.options.len()..].split_whitespace().count(), "{row}");
        }
    }
}
