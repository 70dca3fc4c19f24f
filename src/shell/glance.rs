//! Questions that can often be answered with a sure no, without a parse.

use super::MAX_NESTING;
use crate::programs::{rows, usage};

fn words(line: &str) -> impl Iterator<Item = &str> {
    line.split(|c: char| !c.is_ascii_alphanumeric() && c != '-' && c != '_').filter(|word| !word.is_empty())
}

/// `false` only if the line plainly writes no file.
pub fn may_write(line: &str) -> bool {
    let redirects = line.split('>').skip(1).any(|target| {
        let target = target.trim_start_matches(' ');
        !["&1", "&2", "/dev/null"].iter().any(|harmless| target.starts_with(harmless))
    });
    let writes = |row: &str| ["write", "move", "target", "edits"].iter().any(|role| row.contains(role));
    redirects || words(line).any(|word| rows::row(word).is_some_and(writes))
}

/// `false` only if the line has too few brackets, keywords and wrappers to pass the nesting limit.
pub fn may_nest_too_deep(line: &str, wrappers: &[String]) -> bool {
    if line.len() < 2 * MAX_NESTING {
        return false;
    }
    let opens = |word: &&str| {
        matches!(*word, "if" | "for" | "foreach" | "while" | "until" | "case" | "select" | "repeat" | "coproc")
            || usage::row(word).is_some()
            || wrappers.iter().any(|wrapper| wrapper.contains(word))
    };
    let brackets = line.bytes().filter(|byte| b"({`$!".contains(byte)).take(MAX_NESTING).count();
    brackets + words(line).filter(opens).take(MAX_NESTING - brackets).count() >= MAX_NESTING
}
