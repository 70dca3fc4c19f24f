//! A command line as the shell would run it: statements, commands, and which bytes are code or data.
//!
//! Patterns, Lua, approval and explanations all read this one model. Nothing is executed, so a value is
//! known only where the line itself, or the place where it runs, gives it.

mod command;
mod filled;
mod glance;
pub mod inline;
mod line;
mod marks;
pub mod programs;
pub mod spelling;
mod syntax;
#[cfg(test)]
mod tests;
mod text;
mod walk;
mod word;

use std::sync::Arc;

use crate::bounds::MAX_NESTING;
use crate::shell::programs::Programs;

pub use command::{Command, Opened, Output, Printed, Redirect};
pub use filled::FilledText;
pub use glance::{is_script_path, may_have_values, may_nest_too_deep, may_run_script};
pub use line::Line;
pub use marks::View;
pub use walk::parse;
pub use word::{Values, Word};

pub mod listed {
    include!(concat!(env!("OUT_DIR"), "/command-names.rs"));
}

/// The line nests deeper than [`MAX_NESTING`].
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub struct TooDeep;

impl std::fmt::Display for TooDeep {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        write!(f, "the command nests deeper than the limit of {MAX_NESTING} levels")
    }
}

/// A word that a shell reads as this text.
pub fn quote(text: &str) -> String {
    let quoted = shell_words::quote(text);
    // The library leaves braces bare, as POSIX does not expand them.
    if quoted == text && text.contains('{') { format!("'{text}'") } else { quoted.into_owned() }
}

/// Whether a variable's name may hold this character.
pub fn is_in_name(character: char) -> bool {
    character.is_ascii_alphanumeric() || character == '_'
}

/// Whether this many of a secret's characters tell one key from another, and give neither away.
fn shows_little(count: &str) -> bool {
    count.parse::<u8>().is_ok_and(|count| count <= 8)
}

/// The language of a command line.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Default)]
pub enum Dialect {
    /// bash, or else zsh.
    #[default]
    Posix,
    PowerShell,
    Cmd,
}

impl Dialect {
    /// The language of the scripts that a program runs, by its one name.
    pub fn of_shell(program: &str) -> Dialect {
        match program {
            "pwsh" | "powershell" => Dialect::PowerShell,
            "cmd" => Dialect::Cmd,
            _ => Dialect::Posix,
        }
    }
}

/// Where a line starts out.
#[derive(Clone, Copy)]
pub struct Setting<'a> {
    pub dialect: Dialect,
    pub cwd: &'a str,
    pub home: Option<&'a str>,
    pub programs: &'a Arc<Programs>,
    /// For a script's file: its path, and then the words that it is run with.
    pub parameters: &'a [Word],
    pub outside: &'a dyn Outside,
}

/// What a line may ask about its surroundings.
pub trait Outside {
    /// A variable of the environment. Only those that name a folder are asked for.
    fn variable(&self, name: &str) -> Option<String>;
    /// The session's project, if this is a variable in which an agent gives that to its commands.
    fn project_folder(&self, variable: &str) -> Option<String>;
    /// A setting of git in a folder, such as `alias.co`.
    fn git_setting(&self, folder: &str, key: &str) -> Option<String>;
    /// The root of the work tree that holds a folder.
    fn work_tree(&self, folder: &str) -> Option<String>;
}
