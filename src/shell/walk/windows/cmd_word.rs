//! Reads the inside of a word of cmd: its quotes, its `^` escapes and its variables.

use crate::shell::marks::EXPANDED;
use crate::shell::syntax::Span;
use crate::shell::walk::scanned::{Scanned, Standing};
use crate::shell::walk::state::{Source, Walk};
use crate::shell::walk::stream::Stream;

/// The length and the name of the variable that `text` begins with: `%NAME%`, or a loop's `%f` or `%%f`.
fn variable(text: &str) -> Option<(usize, &str)> {
    let rest = text.strip_prefix('%')?;
    let len = rest.find(|c: char| !c.is_ascii_alphanumeric() && !"_()".contains(c)).unwrap_or(rest.len());
    if len > 0 && rest[len..].starts_with('%') {
        return Some((len + 2, &rest[..len]));
    }
    let letter = rest.strip_prefix('%').unwrap_or(rest);
    let name =
        letter.get(..1).filter(|name| name.starts_with(|c: char| c.is_ascii_alphanumeric() || "~*".contains(c)))?;
    Some((text.len() - letter.len() + 1, name))
}

impl Walk<'_> {
    pub(in crate::shell::walk) fn cmd_word(&mut self, source: Source<'_>, span: Span, word: &mut Scanned) {
        let text = &source.text.as_str()[..span.end];
        let (mut at, mut in_quotes) = (span.start, false);
        while at < span.end {
            let rest = &text[at..];
            if rest.starts_with('"') {
                self.quoting(source, at..at + 1, word);
                in_quotes = !in_quotes;
                at += 1;
                continue;
            }
            if let Some((len, name)) = variable(rest) {
                let meaning = self.lookup_environment(name);
                let standing = if in_quotes { Standing::InQuotes } else { Standing::Bare };
                self.expand(source, at..at + len, (meaning, Stream::default()), standing, word);
                at += len;
                continue;
            }
            if rest.starts_with('^') && !in_quotes && rest.len() > 1 {
                self.quoting(source, at..at + 1, word);
                at += 1;
            }
            let first_end = text.ceil_char_boundary(at + 1);
            let end = text[first_end..].find(['"', '%', '^']).map_or(span.end, |found| first_end + found);
            if in_quotes {
                self.view(source, at..end, EXPANDED);
                Self::quoted(source, at..end, word);
            } else {
                word.text.copy(source.text, at..end);
            }
            at = end;
        }
        // It is the command that expands a wildcard, so quotes do not stop that.
        word.glob |= word.value().contains('*');
    }
}
