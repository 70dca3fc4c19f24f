//! Plain work on text, which knows nothing of agents or rules and does no I/O.

pub mod cursor;
pub mod diagnostic;
pub mod patch;
pub mod paths;
pub mod pattern;
pub mod records;

/// A name may hold anything, and it goes into a message for the model and the terminal.
pub fn quoted(name: &str) -> String {
    const MAX_LENGTH: usize = 120;
    let mut plain = name.chars().map(|c| if c.is_control() || c == '`' { '?' } else { c });
    let head: String = plain.by_ref().take(MAX_LENGTH).collect();
    format!("`{head}{}`", if plain.next().is_some() { "…" } else { "" })
}

/// The first line, from 1, on which more than `limit` brackets are open. The YAML parser takes quadratic time on
/// nested brackets before it finds that they are too deep.
pub fn line_nested_beyond(limit: usize, text: &str) -> Option<usize> {
    let mut depth = 0usize;
    let too_deep = text.bytes().position(|byte| {
        depth = (depth + usize::from(b"[{".contains(&byte))).saturating_sub(usize::from(b"]}".contains(&byte)));
        depth > limit
    })?;
    Some(1 + text[..too_deep].matches('\n').count())
}
