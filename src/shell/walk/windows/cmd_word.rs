//! Reads the inside of a word of cmd: its quotes, its `^` escapes and its variables.

use std::rc::Rc;

use crate::shell::marks::EXPANDED;
use crate::shell::syntax::Span;
use crate::shell::walk::printout::Printout;
use crate::shell::walk::scanned::Quoting;
use crate::shell::walk::variables::Meaning;
use crate::shell::walk::word::WordReader;
use crate::text::paths;

/// The variable that `text` begins with: `%NAME%` or `!NAME!`, a script's `%1`, or a loop's `%f` or `%%f`. Returns its
/// length, its name, and the letters that pick parts of a path, as `dp` does in `%~dp0`.
fn variable(text: &str) -> Option<(usize, &str, &str)> {
    let (mark, rest) = text.split_at_checked(1).filter(|(mark, _)| matches!(*mark, "%" | "!"))?;
    let len = rest.find(|c: char| !c.is_ascii_alphanumeric() && !"_()".contains(c)).unwrap_or(rest.len());
    if len > 0 && rest[len..].starts_with(mark) {
        return Some((len + 2, &rest[..len], ""));
    } else if mark == "!" {
        return None;
    }
    let mut rest = rest.strip_prefix('%').unwrap_or(rest);
    let mut modifiers = "";
    if let Some(after) = rest.strip_prefix('~') {
        let letters = after.find(|c: char| !c.is_ascii_alphabetic()).unwrap_or(after.len());
        let is_numbered = after[letters..].starts_with(|c: char| c.is_ascii_digit());
        (modifiers, rest) = after.split_at(if is_numbered { letters } else { letters.checked_sub(1)? });
    }
    let name = rest.get(..1).filter(|name| name.starts_with(|c: char| c.is_ascii_alphanumeric() || c == '*'))?;
    Some((text.len() - rest.len() + 1, name, modifiers))
}

impl WordReader<'_, '_> {
    pub fn cmd_word(&mut self, span: Span) {
        let text = &self.source.text.as_str()[..span.end];
        let (mut at, mut in_quotes) = (span.start, false);
        while at < span.end {
            let rest = &text[at..];
            if rest.starts_with('"') {
                self.quoting(at..at + 1);
                in_quotes = !in_quotes;
                at += 1;
            } else if let Some((len, name, modifiers)) = variable(rest) {
                let name = name.to_uppercase();
                let mut meaning = self.walk.lookup(if name == "CD" { "PWD" } else { &name });
                if !matches!(modifiers, "" | "f") {
                    let folder = meaning.single().and_then(paths::parent).filter(|_| modifiers == "dp");
                    meaning =
                        Rc::new(folder.map_or(meaning.made_unknown(), |folder| Meaning::of(&format!("{folder}/"))));
                }
                let quoting = if in_quotes { Quoting::InQuotes } else { Quoting::Bare };
                self.expand(at..at + len, (meaning, Printout::default()), quoting);
                at += len;
            } else {
                if rest.starts_with('^') && !in_quotes && rest.len() > 1 {
                    self.quoting(at..at + 1);
                    at += 1;
                }
                let first_end = text.ceil_char_boundary(at + 1);
                let end = text[first_end..].find(['"', '%', '!', '^']).map_or(span.end, |found| first_end + found);
                if in_quotes {
                    self.view(at..end, EXPANDED);
                    self.quoted(at..end);
                } else {
                    self.word.text.copy(self.source.text, at..end);
                }
                at = end;
            }
        }
        // It is the command that expands a wildcard, so quotes do not stop that.
        self.word.glob |= self.word.value().contains('*');
    }
}
