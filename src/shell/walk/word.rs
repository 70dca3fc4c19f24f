//! Reads the inside of a word or a heredoc: its quoting and its value.

use super::scanned::{Quoting, Scanned};
use super::state::{Source, Walk};
use crate::shell::marks::{DATA, DECORATION, EXPANDED, Flags, LITERAL, PROSE, QUOTING};
use crate::shell::programs::Role;
use crate::shell::syntax::{self, Span};
use crate::shell::{Dialect, is_in_name};

/// Reads text into one word, in any dialect.
pub struct WordReader<'a, 'w> {
    pub walk: &'a mut Walk<'w>,
    pub source: Source<'a>,
    pub word: &'a mut Scanned,
}

impl<'w> Walk<'w> {
    pub fn reader<'a>(&'a mut self, source: Source<'a>, word: &'a mut Scanned) -> WordReader<'a, 'w> {
        WordReader { walk: self, source, word }
    }

    pub fn word(&mut self, source: Source<'_>, span: Span) -> Scanned {
        let mut word = Scanned { extent: source.text.extent(span.clone()), span: span.clone(), ..Scanned::default() };
        let mut reader = self.reader(source, &mut word);
        match reader.walk.scope.dialect {
            Dialect::Posix => reader.bash_word(span),
            Dialect::PowerShell => reader.powershell_word(span),
            Dialect::Cmd => reader.cmd_word(span),
        }
        word
    }

    pub fn heredoc(&mut self, source: Source<'_>, heredoc: &syntax::Heredoc) -> Scanned {
        let mut body = Scanned::default();
        let mut reader = self.reader(source, &mut body);
        reader.view(heredoc.body.clone(), if heredoc.expands { EXPANDED } else { LITERAL });
        if heredoc.expands {
            reader.scan(heredoc.body.clone(), Quoting::InHeredoc);
        } else {
            reader.quoted(heredoc.body.clone());
        }
        self.classify(&body, Some(Role::Text));
        body
    }

    /// Walks the substitutions in arithmetic and in patterns, whose values do not matter.
    pub fn opaque(&mut self, source: Source<'_>, spans: &[Span]) {
        for span in spans {
            if self.scope.dialect == Dialect::Posix {
                self.arithmetic(source, span.clone());
            } else {
                self.word(source, span.clone());
            }
        }
    }

    /// Marks a word as code or data, by its role if the program's row gives it one, or else by its looks.
    pub fn classify(&mut self, word: &Scanned, role: Option<Role>) {
        let data = match role {
            Some(Role::Text | Role::Pattern | Role::Source) => true,
            Some(role) if role.is_path() || role == Role::Command => false,
            _ => word.quotes_white_space && !word.is_plainly_a_path(),
        };
        let (ranges, flag) =
            if data && !self.scope.all_code { (&word.quoted, DATA) } else { (&word.quoting, DECORATION) };
        // Filled in without quotes, the prose of `echo $message` would look like code.
        if word.was_split && matches!(role, Some(Role::Text | Role::Pattern)) {
            word.text.expansions().for_each(|start| drop(self.line.fills.remove(&start)));
        }
        // The usual commit message is a heredoc in a substitution.
        if let Some(extent) = word.extent.clone().filter(|_| flag == DATA || word.value().starts_with("$(cat <<")) {
            self.line.marks.change(extent, 0, PROSE);
        }
        for range in ranges {
            self.line.marks.change(range.clone(), 0, flag);
        }
    }
}

impl WordReader<'_, '_> {
    fn bash_word(&mut self, span: Span) {
        let mut at = span.start;
        let raw = &self.source.text.as_str()[span.clone()];
        // A tilde also counts after the `=` of a word that looks like an assignment, as in `dd of=~/x`.
        let name = raw.chars().take_while(|c| is_in_name(*c)).count();
        let tilde = if name > 0 && raw[name..].starts_with("=~") { name + 1 } else { 0 };
        self.word.assigns = name > 0 && (raw[name..].starts_with('=') || raw[name..].starts_with("+="));
        self.word.opens_array = self.word.assigns && raw[name..].trim_start_matches('+').starts_with("=(");
        if raw[tilde..].starts_with('~') {
            match self.walk.home().filter(|_| raw[tilde..].split('/').next() == Some("~")) {
                Some(home) => {
                    self.word.text.copy(self.source.text, at..at + tilde);
                    self.word.text.stand_in(home, None);
                    at += tilde + 1;
                }
                None => self.word.unknown = true,
            }
        }
        self.scan(at..span.end, Quoting::Bare);
    }

    pub fn view(&mut self, range: Span, view: Flags) {
        if !self.walk.scope.requoted {
            self.walk.mark(self.source.text, range, LITERAL | EXPANDED, view);
        }
    }

    /// Quote marks and backslashes, which are not part of the value.
    pub fn quoting(&mut self, range: Span) {
        self.walk.mark(self.source.text, range.clone(), 0, QUOTING);
        self.word.quoting.extend(self.source.text.written(range));
    }

    pub fn quoted(&mut self, range: Span) {
        self.word.quotes_white_space |= self.source.text.as_str()[range.clone()].contains(char::is_whitespace);
        self.word.quoted.extend(self.source.text.written(range.clone()));
        self.word.text.copy(self.source.text, range);
    }

    /// Reads up to the end of `span` or of the double quotes, and returns where it stopped.
    /// Of `Whole` text, only the expansions are read.
    pub fn scan(&mut self, span: Span, context: Quoting) -> usize {
        let text = &self.source.text.as_str()[..span.end];
        let special = |byte: &u8| match context {
            Quoting::Bare => b"\\$`'\"*?[{,}()".contains(byte),
            Quoting::InQuotes => b"\\$`\"".contains(byte),
            Quoting::InHeredoc => b"\\$`".contains(byte),
            Quoting::Whole => b"\\$`(".contains(byte),
        };
        let mut at = span.start;
        while at < span.end {
            let mut end = text.as_bytes()[at..].iter().position(special).map_or(span.end, |found| at + found);
            if end == at {
                if let Some(next) = self.special(span.start, at..span.end, context) {
                    at = next;
                    continue;
                } else if text[at..].starts_with('"') {
                    break;
                }
                end += 1;
            }
            match context {
                Quoting::Bare => self.word.text.copy(self.source.text, at..end),
                Quoting::InQuotes | Quoting::InHeredoc => self.quoted(at..end),
                Quoting::Whole => {}
            }
            at = end;
        }
        at.min(span.end)
    }

    /// Reads the construct that `rest` begins with and returns its end; `None` for an ordinary byte.
    fn special(&mut self, start: usize, rest: Span, context: Quoting) -> Option<usize> {
        let (text, at) = (&self.source.text.as_str()[..rest.end], rest.start);
        let bare = context == Quoting::Bare;
        match &text.as_bytes()[at..] {
            [b'\\', next, ..] => {
                if !(bare || b"\\$`\n".contains(next) || *next == b'"' && context == Quoting::InQuotes) {
                    return None;
                }
                let end = text.ceil_char_boundary(at + 2);
                let removed = if *next == b'\n' { at..end } else { at..at + 1 };
                self.quoting(removed.clone());
                self.word.text.copy(self.source.text, removed.end..end);
                if !bare {
                    self.word.quoted.extend(self.source.text.written(at..end));
                }
                Some(end)
            }
            [b'\'', ..] => {
                let close = text[at + 1..].find('\'').map_or(rest.end, |found| at + 1 + found);
                self.view(at + 1..close, LITERAL);
                self.quoted(at + 1..close);
                Some(self.close_quote(at..at + 1, close..rest.end))
            }
            [b'$', b'\'', ..] if bare => {
                let close = self.dollar_quotes(at + 2..rest.end);
                Some(self.close_quote(at..at + 2, close..rest.end))
            }
            [b'"', ..] | [b'$', b'"', ..] if bare => {
                let inside = at + if text.as_bytes()[at] == b'$' { 2 } else { 1 };
                let close = self.scan(inside..rest.end, Quoting::InQuotes);
                self.expanded(inside..close);
                Some(self.close_quote(at..inside, close..rest.end))
            }
            [b'`', ..] => Some(self.backticks(rest, context)),
            [b'$', ..] => self.dollar(rest, context),
            [b'(', ..] if at > start && (matches!(text.as_bytes()[at - 1], b'<' | b'>') || &text[start..at] == "=") => {
                let len = self.expansion_len(at - 1..rest.end);
                Some(self.process_substitution(at..at - 1 + len))
            }
            [b'(', ..] if bare => {
                // A zsh glob qualifier can run code: `*(e:…:)`, `*(+name)`.
                self.walk.line.incomplete |=
                    matches!(text.as_bytes()[at + 1..], [b'+', ..] | [b'e', b':' | b'{' | b'[' | b'\'', ..]);
                self.word.glob = true;
                None
            }
            [b'{' | b',' | b'}', ..] => {
                self.word.braces.push(self.word.text.len());
                None
            }
            [b'*' | b'?', ..] | [b'[', _, _, ..] => {
                self.word.glob = true;
                None
            }
            _ => None,
        }
    }

    /// Gives double-quoted text its view, but for the single quotes and heredocs of a substitution in it.
    fn expanded(&mut self, range: Span) {
        for part in self.source.text.written(range).filter(|_| !self.walk.scope.requoted) {
            let flags = self.walk.line.marks.flags.get_mut(part).unwrap_or_default();
            flags.iter_mut().filter(|flags| **flags & LITERAL == 0).for_each(|flags| *flags |= EXPANDED);
        }
    }

    fn close_quote(&mut self, open: Span, rest: Span) -> usize {
        self.quoting(open);
        if rest.is_empty() {
            // The parser and this reading disagree about the word.
            self.walk.line.incomplete = true;
            self.word.quoted.clear();
            return rest.end;
        }
        self.quoting(rest.start..rest.start + 1);
        rest.start + 1
    }

    /// Reads the inside of `$'…'`, and returns where it closes.
    fn dollar_quotes(&mut self, rest: Span) -> usize {
        let text = &self.source.text.as_str()[..rest.end];
        let mut at = rest.start;
        loop {
            let next = text[at..].find(['\\', '\'']).map_or(rest.end, |found| at + found);
            self.quoted(at..next);
            if !text[next..].starts_with('\\') {
                self.view(rest.start..next, LITERAL);
                return next;
            }
            let Some((decoded, len)) = decode_escape(&text[next..]) else {
                at = next + 1;
                self.quoted(next..at);
                continue;
            };
            at = next + len;
            // The escape's last bytes stand for the character, and the others are quoting.
            let (bytes, kept) = (&mut [0; 4], at - decoded.len_utf8()..at);
            let decoded = decoded.encode_utf8(bytes);
            let place = self.source.text.written(kept.clone()).find(|part| part.len() == kept.len());
            self.walk.line.marks.respelt.extend(place.clone().into_iter().flatten().zip(decoded.bytes()));
            self.quoting(next..kept.start);
            self.word.text.stand_in(decoded, place.map(|place| place.start));
            self.word.quoted.extend(self.source.text.written(next..at));
            self.word.quotes_white_space |= decoded.contains(char::is_whitespace);
        }
    }
}

/// The character and the length of the escape that `text` begins with, as `$'…'`, `echo -e` and `printf` read it.
pub fn decode_escape(text: &str) -> Option<(char, usize)> {
    let rest = text.strip_prefix('\\')?;
    let number = |skip: usize, radix: u32, most: usize| {
        let digits = rest[skip..].chars().take(most).take_while(|digit| digit.is_digit(radix)).count();
        let code = u32::from_str_radix(&rest[skip..skip + digits], radix).ok()?;
        Some((char::from_u32(code)?, 1 + skip + digits))
    };
    let simple = match rest.chars().next()? {
        'x' => return number(1, 16, 2),
        'u' => return number(1, 16, 4),
        'U' => return number(1, 16, 8),
        '0'..='7' => return number(0, 8, 3),
        'n' => '\n',
        't' => '\t',
        'r' => '\r',
        'a' => '\x07',
        'b' => '\x08',
        'e' | 'E' => '\x1b',
        'f' => '\x0c',
        'v' => '\x0b',
        same @ ('\\' | '\'' | '"' | '?') => same,
        _ => return None,
    };
    Some((simple, 2))
}
