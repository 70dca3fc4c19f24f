//! A problem with a rule or another of the user's files, as data: where, what, and the remedy.

use std::path::PathBuf;

use serde::Serialize;

/// Whether a rule can still work.
#[derive(Debug, Clone, Copy, PartialEq, Eq, PartialOrd, Ord, Serialize)]
#[serde(rename_all = "lowercase")]
pub enum Severity {
    /// It works, but probably not as meant.
    Warning,
    /// It is broken.
    Error,
}

/// One problem in one file.
#[derive(Debug, Clone, PartialEq, Eq)]
pub struct Diagnostic {
    /// Whether the rule can still work.
    pub severity: Severity,
    /// The file.
    pub path: PathBuf,
    /// The line, from 1.
    pub line: usize,
    /// The cause.
    pub message: String,
    /// The remedy.
    pub help: Option<String>,
    /// The text of that line.
    pub source: String,
}

impl Diagnostic {
    pub(crate) fn error(path: impl Into<PathBuf>, text: &str, line: usize, message: impl Into<String>) -> Diagnostic {
        let source = text.lines().nth(line.saturating_sub(1)).unwrap_or_default();
        let source = source[..source.floor_char_boundary(400)].to_owned();
        Diagnostic { severity: Severity::Error, path: path.into(), line, message: message.into(), help: None, source }
    }

    pub(crate) fn help(self, help: impl Into<Option<String>>) -> Diagnostic {
        Diagnostic { help: help.into(), ..self }
    }

    pub(crate) fn warning(self) -> Diagnostic {
        Diagnostic { severity: Severity::Warning, ..self }
    }

    pub(crate) fn is_error(&self) -> bool {
        self.severity == Severity::Error
    }
}

impl std::fmt::Display for Diagnostic {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        write!(f, "{}:{}: {}", self.path.display(), self.line, self.message)?;
        self.help.as_ref().map_or(Ok(()), |help| write!(f, " ({help})"))
    }
}

/// The known name that is fewest edits from `word`, if it is at most `edits` away.
pub(crate) fn nearest<'a>(word: &str, known: impl IntoIterator<Item = &'a str>, edits: usize) -> Option<&'a str> {
    let comparable = known.into_iter().filter(|name| name.len().abs_diff(word.len()) <= edits);
    let scored = comparable.map(|name| (strsim::osa_distance(&word.to_lowercase(), &name.to_lowercase()), name));
    scored.filter(|(distance, _)| *distance <= edits).min_by_key(|(distance, _)| *distance).map(|(_, name)| name)
}

pub(crate) fn did_you_mean<'a>(word: &str, known: impl IntoIterator<Item = &'a str>) -> Option<String> {
    let edits = if word.len() > 4 { 2 } else { 1 };
    nearest(word, known, edits).filter(|name| *name != word).map(|name| format!("did you mean `{name}`?"))
}

/// The name that was probably meant, or else all of them after `lead`.
pub(crate) fn remedy(word: &str, known: &[&str], lead: &str) -> String {
    did_you_mean(word, known.iter().copied()).unwrap_or_else(|| format!("{lead} {}", known.join(", ")))
}

/// Text with its control characters written out, so that it cannot drive a terminal or reorder what it shows.
pub(crate) fn harmless(text: &str) -> String {
    let plain = text.bytes().take_while(|byte| matches!(byte, b' '..=b'~' | b'\n')).count();
    let mut out = text[..plain].to_owned();
    for character in text[plain..].chars() {
        match character {
            '\n' | '\t' => out.push(character),
            '\u{202A}'..='\u{202E}' | '\u{2066}'..='\u{2069}' => out.extend(character.escape_unicode()),
            _ if character.is_control() => out.extend(character.escape_default()),
            _ => out.push(character),
        }
    }
    out
}

/// One line of at most `width` characters.
pub fn brief(text: &str, width: usize) -> String {
    let mut shown = text.trim().chars().map(|c| if c == '\n' { '↵' } else { c });
    let head: String = shown.by_ref().take(width).collect();
    harmless(&head) + if shown.next().is_some() { "…" } else { "" }
}
