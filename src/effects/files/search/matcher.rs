//! A search's patterns, ready to be tried on text.

use regex::bytes::{Regex, RegexBuilder};

use crate::text::cursor::Cursor;

/// The dialect of a pattern.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Default)]
pub enum Syntax {
    Fixed,
    /// That of plain `grep` and `sed`, where `\|` gives choices and `|` is itself.
    #[default]
    Basic,
    Extended,
    /// That of `rg` and `grep -P`.
    Perl,
}

pub enum Matcher {
    /// Most searches are for a word or a few, and compiling a regex takes longer than the rest of the hook.
    Words {
        words: Vec<String>,
        ignores_case: bool,
    },
    Regex(Regex),
}

impl Matcher {
    /// `None` if the regex crate cannot read a pattern, such as one that looks ahead.
    pub fn new(patterns: &[String], syntax: Syntax, ignores_case: bool) -> Option<Matcher> {
        let sources: Vec<String> =
            patterns.iter().flat_map(|lines| lines.split('\n')).map(|line| to_regex(line, syntax)).collect();
        let source = sources.join("|");
        let is_plain = |byte: u8| byte.is_ascii() && !br"\.+*?()[]{}^$".contains(&byte);
        if source.bytes().all(is_plain) {
            let source = if ignores_case { source.to_ascii_lowercase() } else { source };
            return Some(Matcher::Words { words: source.split('|').map(str::to_owned).collect(), ignores_case });
        }
        let mut builder = RegexBuilder::new(&source);
        builder.unicode(!source.is_ascii()).multi_line(true).case_insensitive(ignores_case);
        builder.build().ok().map(Matcher::Regex)
    }

    pub fn is_match(&self, text: &str) -> bool {
        match self {
            Matcher::Regex(regex) => regex.is_match(text.as_bytes()),
            Matcher::Words { words, ignores_case } => {
                let text = if *ignores_case { &text.to_ascii_lowercase() } else { text };
                words.iter().any(|word| text.contains(word))
            }
        }
    }

    /// What `grep -o` prints of a line.
    pub fn matching_parts(&self, text: &str) -> String {
        let parts: Vec<&[u8]> = match self {
            Matcher::Regex(regex) => regex.find_iter(text.as_bytes()).map(|found| found.as_bytes()).collect(),
            Matcher::Words { words, ignores_case } => {
                let folded = if *ignores_case { &text.to_ascii_lowercase() } else { text };
                let places = words.iter().flat_map(|word| folded.match_indices(word));
                places.map(|(at, word)| &text.as_bytes()[at..at + word.len()]).collect()
            }
        };
        String::from_utf8_lossy(&parts.join(&b'\n')).into_owned()
    }
}

/// The same pattern for the regex crate.
pub fn to_regex(pattern: &str, syntax: Syntax) -> String {
    match syntax {
        Syntax::Fixed => return regex::escape(pattern),
        Syntax::Perl => return pattern.to_owned(),
        Syntax::Basic | Syntax::Extended => {}
    }
    let is_basic = syntax == Syntax::Basic;
    let (mut regex, mut rest) = (String::new(), Cursor(pattern));
    while let Some(letter) = rest.take_char() {
        let begins =
            regex.is_empty() || regex.ends_with(['(', '|']) && !regex.ends_with("\\(") && !regex.ends_with("\\|");
        let ends = rest.is_empty() || rest.starts_with("\\|") || rest.starts_with("\\)");
        match letter {
            '\\' => {
                let Some(escaped) = rest.take_char() else { break };
                match escaped {
                    '(' | ')' | '{' | '}' | '|' | '+' | '?' if is_basic => regex.push(escaped),
                    '<' | '>' => regex.push_str("\\b"),
                    _ => regex.extend(['\\', escaped]),
                }
            }
            '(' | ')' | '{' | '}' | '|' | '+' | '?' if is_basic => regex.extend(['\\', letter]),
            '{' if rest.starts_with(',') => regex.push_str("{0"),
            '{' if !rest.starts_with(|next: char| next.is_ascii_digit()) => regex.push_str("\\{"),
            '*' if begins => regex.push_str("\\*"),
            '^' if is_basic && !begins => regex.push_str("\\^"),
            '$' if is_basic && !ends => regex.push_str("\\$"),
            '[' => copy_class(&mut rest, &mut regex),
            _ => regex.push(letter),
        }
    }
    regex
}

/// Copies what follows a `[`, where POSIX has no escapes, up to its `]`.
fn copy_class(rest: &mut Cursor, regex: &mut String) {
    regex.push_str(if rest.eat("^") { "[^" } else { "[" });
    let first = rest.len();
    while let Some(letter) = rest.take_char() {
        match letter {
            ']' if rest.len() + 1 < first => return regex.push(']'),
            '[' if let Some(end) = rest.strip_prefix(':').and_then(|named| named.find(":]")) => {
                regex.extend(["[", rest.take(end + 3)])
            }
            '[' | ']' | '\\' | '&' | '~' => regex.extend(['\\', letter]),
            '-' if regex.ends_with('-') => regex.push_str("\\-"),
            _ => regex.push(letter),
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    fn finds(pattern: &str, syntax: Syntax, text: &str) -> bool {
        Matcher::new(&[pattern.to_owned()], syntax, false).unwrap().is_match(text)
    }

    #[test]
    fn each_dialect_has_its_own_signs() {
        assert!(finds(r"a\|f(x)", Syntax::Basic, "f(x)") && !finds("a|b", Syntax::Basic, "b"));
        assert!(finds("^a|b$", Syntax::Extended, "x\nab\ny") && finds("f {", Syntax::Extended, "f {"));
        assert!(finds("^a{,2}b", Syntax::Extended, "ab") && finds("[+--]", Syntax::Basic, ","));
        assert!(finds("a.b|c", Syntax::Fixed, "a.b|c") && !finds("a.b", Syntax::Fixed, "axb"));
        assert!(finds(r"[]\[:digit:]]$x", Syntax::Basic, "7$x"));
    }
}
