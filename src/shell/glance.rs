//! Questions that can often be answered with a sure no, without a parse.

use super::{Dialect, MAX_NESTING, listed};
use crate::shell::programs::Programs;

/// A longer line is parsed in less time than its words are looked up.
const LONG: usize = 512;

/// `false` only if a verb of git's own follows each `git`.
fn may_have_git_alias(line: &str) -> bool {
    let mut pairs = words(line).zip(words(line).skip(1));
    pairs.any(|(program, next)| program.eq_ignore_ascii_case("git") && !listed::git_verbs(next))
}

fn words(line: &str) -> impl Iterator<Item = &str> {
    line.split(|c: char| !c.is_ascii_alphanumeric() && c != '-' && c != '_').filter(|word| !word.is_empty())
}

/// Agents give long messages as `-m "$(cat <<'EOF' …`. That expansion yields only text that stands in the line, so
/// it is enough to look at that text.
fn without_message_heredocs(line: &str) -> String {
    line.replace(" \"$(cat <<", " ")
}

/// `false` only if a bash line has no value to fill in, no alias, and no script in another shell's language.
pub fn may_have_values(line: &str, programs: &Programs) -> bool {
    let has_other_text = |word: &str| {
        let name = programs.name(word);
        !name.eq_ignore_ascii_case(word) || Dialect::of_shell(&name) != Dialect::Posix
    };
    line.len() > LONG
        || has_expansion(&without_message_heredocs(line))
        || words(line).any(has_other_text)
        || may_have_git_alias(line)
}

/// `false` only if a bash line names no shell, and no file that could be a script.
pub fn may_run_script(line: &str, programs: &Programs) -> bool {
    let is_shell = |word: &str| {
        let name = programs.name(word);
        let stem = name.trim_end_matches(|c: char| c.is_ascii_digit() || c == '.');
        matches!(stem, "source" | "cat" | "cmd" | "powershell") || stem.ends_with("sh") && programs.knows(stem)
    };
    if line.len() > LONG || may_have_git_alias(line) {
        return true;
    }
    let line = without_message_heredocs(line);
    let words: Vec<&str> = line.split(|c: char| c.is_whitespace() || ";&|()'\"".contains(c)).collect();
    let is_folder = |at: usize| at > 0 && words[at - 1] == "cd";
    has_expansion(&line)
        || line.contains('<')
        || words.iter().enumerate().any(|(at, word)| {
            !word.is_empty() && (*word == "." || is_script_path(word) && !is_folder(at) || is_shell(word))
        })
}

/// Whether a program word is the path of a file that a shell could run.
pub fn is_script_path(word: &str) -> bool {
    let is_installed = ["/bin/", "/usr/", "/opt/"].iter().any(|folder| word.starts_with(folder))
        || ["node_modules/.bin/", "venv/bin/"].iter().any(|folder| word.contains(folder));
    let name = word.rsplit(['/', '\\']).next().unwrap_or(word);
    let is_path = name.len() < word.len() && !name.is_empty() && !is_installed;
    match name.rsplit_once('.').map(|(_, extension)| extension.to_ascii_lowercase()).as_deref() {
        Some("ps1" | "bat") => true,
        None | Some("sh" | "bash" | "zsh" | "ksh" | "command" | "cmd") => is_path,
        // The name that stands in for one from `mktemp`.
        Some(extension) => is_path && extension.contains("xxx"),
    }
}

fn has_expansion(line: &str) -> bool {
    line.contains('$') || line.contains('`')
}

/// `false` only if the line has too few brackets, keywords and wrappers to pass the nesting limit.
pub fn may_nest_too_deep(line: &str, programs: &Programs) -> bool {
    if line.len() > LONG || may_have_git_alias(line) {
        return true;
    }
    if line.len() < 2 * MAX_NESTING {
        return false;
    }
    let opens = |word: &&str| {
        matches!(*word, "if" | "for" | "foreach" | "while" | "until" | "case" | "select" | "repeat" | "coproc")
            || programs.knows(word)
            || programs.wrappers.iter().any(|wrapper| wrapper.contains(word))
    };
    let brackets = line.bytes().filter(|byte| b"({`$!".contains(byte)).take(MAX_NESTING).count();
    brackets + words(line).filter(opens).take(MAX_NESTING - brackets).count() >= MAX_NESTING
}
