//! Questions that can often be answered with a sure no, without a parse.

use super::{Dialect, MAX_NESTING};
use crate::programs::Programs;

/// The variables that are looked up in the environment. Each names a folder, so none holds a secret.
pub const FOLDER_VARIABLES: [&str; 16] = [
    "CLAUDE_PROJECT_DIR",
    "GEMINI_PROJECT_DIR",
    "TMPDIR",
    "TMP",
    "TEMP",
    "USERPROFILE",
    "APPDATA",
    "LOCALAPPDATA",
    "PROGRAMDATA",
    "PROGRAMFILES",
    "SYSTEMROOT",
    "WINDIR",
    "XDG_CONFIG_HOME",
    "XDG_CACHE_HOME",
    "XDG_DATA_HOME",
    "XDG_STATE_HOME",
];

/// A longer line is parsed in less time than its words are looked up.
const LONG: usize = 512;

fn words(line: &str) -> impl Iterator<Item = &str> {
    line.split(|c: char| !c.is_ascii_alphanumeric() && c != '-' && c != '_').filter(|word| !word.is_empty())
}

/// `false` only if a bash line has no value to fill in, and runs no script in another shell's language.
pub fn may_have_values(line: &str, programs: &Programs) -> bool {
    let has_other_text = |word: &str| {
        let name = programs.name(word);
        !name.eq_ignore_ascii_case(word)
            || Dialect::of_shell(&name) != Dialect::Posix
            || programs.usage(&name).acts_as().is_some()
    };
    memchr::memchr2(b'$', b'`', line.as_bytes()).is_some() || line.len() > LONG || words(line).any(has_other_text)
}

/// `false` only if the line has too few brackets, keywords and wrappers to pass the nesting limit.
pub fn may_nest_too_deep(line: &str, programs: &Programs) -> bool {
    if line.len() < 2 * MAX_NESTING || line.len() > LONG {
        return line.len() > LONG;
    }
    let opens = |word: &&str| {
        matches!(*word, "if" | "for" | "foreach" | "while" | "until" | "case" | "select" | "repeat" | "coproc")
            || programs.knows(word)
            || programs.wrappers.iter().any(|wrapper| wrapper.contains(word))
    };
    let brackets = line.bytes().filter(|byte| b"({`$!".contains(byte)).take(MAX_NESTING).count();
    brackets + words(line).filter(opens).take(MAX_NESTING - brackets).count() >= MAX_NESTING
}
