//! Reads the inside of a word or a heredoc: its quoting, its value, and the scripts in its substitutions.

use super::output::Stream;
use super::{Source, Walk, escapes};
use crate::shell::marks::{EXPANDED, LITERAL, ORNATE, QUOTING};
use crate::shell::syntax::{self, Span};
use crate::shell::usage::Role;
use crate::shell::{Text, Word};

/// Beyond this a word with braces counts as computed.
const MAX_BRACE_WORDS: usize = 256;

/// A word, with what it takes to mark it once its role is known. Ranges in the line unless they say otherwise.
#[derive(Debug, Clone, Default)]
pub struct Scanned {
    pub text: Text,
    pub glob: bool,
    /// In its own script.
    pub span: Span,
    pub extent: Option<Span>,
    /// What the substitutions in it print, and what the variables in it were given.
    pub carries: Stream,
    /// Its value is unknown for another reason than an expansion in `text`.
    unknown: bool,
    quoted: Vec<Span>,
    quoting: Vec<Span>,
    quotes_white_space: bool,
    /// The unquoted `{`, `,` and `}` in `text`.
    braces: Vec<usize>,
}

impl Scanned {
    pub fn value(&self) -> &str {
        self.text.as_str()
    }

    pub fn to_word(&self) -> Word {
        let computed = self.unknown || self.text.is_computed(self.text.all());
        Word { value: self.value().to_owned(), computed, glob: self.glob }
    }

    /// The word from `offset` on, and whatever it carries.
    pub fn stream_from(&self, offset: usize) -> Stream {
        let mut stream = Stream::of(self.text.slice(offset..self.text.len()));
        if !self.carries.texts().is_empty() {
            stream.append(self.carries.clone().blurred());
        }
        stream
    }

    pub fn stream(&self) -> Stream {
        self.stream_from(0)
    }

    /// The words that `a{b,c}` stands for.
    pub fn expand_braces(mut self, out: &mut Vec<Scanned>) {
        let mut pending = vec![(self.text.clone(), std::mem::take(&mut self.braces))];
        let mut texts = Vec::new();
        while let Some((text, braces)) = pending.pop() {
            let byte = |n: &usize| text.as_str().as_bytes()[braces[*n]];
            let group = (0..braces.len()).filter(|n| byte(n) == b'}').find_map(|close| {
                let open = (0..close).rfind(|n| byte(n) != b',').filter(|n| byte(n) == b'{')?;
                (close > open + 1 || text.as_str()[braces[open]..braces[close]].contains("..")).then_some((open, close))
            });
            match group {
                None => texts.push(text),
                Some((open, close))
                    if close > open + 1
                        && texts.len() + pending.len() + close - open <= MAX_BRACE_WORDS
                        && text.len() < 4096 =>
                {
                    for choice in braces[open..=close].windows(2).rev() {
                        let mut one = text.slice(0..braces[open]);
                        one.copy(&text, choice[0] + 1..choice[1]);
                        one.copy(&text, braces[close] + 1..text.len());
                        let later = braces[close + 1..].iter().map(|at| at - (text.len() - one.len()));
                        let braces = braces[..open].iter().copied().chain(later).collect();
                        pending.push((one, braces));
                    }
                }
                Some(_) => return out.push(Scanned { unknown: true, ..self }),
            }
        }
        out.extend(texts.into_iter().map(|text| Scanned { text, ..self.clone() }));
    }

    pub fn has_braces(&self) -> bool {
        self.braces.len() > 1
    }

    fn is_plainly_a_path(&self) -> bool {
        let value = self.value();
        let first = value.split(' ').next().unwrap_or_default();
        let extension = value
            .rsplit_once('.')
            .is_some_and(|(_, end)| end.len() <= 5 && end.bytes().all(|b| b.is_ascii_alphanumeric()));
        let rooted = first.starts_with(['/', '~', '$']) || first.starts_with("./") || first.starts_with("../");
        let sentence = value.contains(['\n', '\t', ';', '|', '<', '>'])
            || [" -", " /", " ~", "&&"].iter().any(|s| value.contains(s));
        let several_parts = value.matches('/').count() > 1;
        first.contains('/') && !sentence && (extension || rooted && several_parts)
    }
}

#[derive(Clone, Copy, PartialEq, Eq)]
enum Context {
    Bare,
    DoubleQuotes,
    Heredoc,
    /// Inside `${…}`, arithmetic or a pattern. Only substitutions matter, and all of it is code.
    Opaque,
}

impl Walk<'_> {
    pub(super) fn word(&mut self, source: Source<'_>, span: Span) -> Scanned {
        let mut word = Scanned { extent: source.text.extent(span.clone()), span: span.clone(), ..Scanned::default() };
        let mut at = span.start;
        let raw = &source.text.as_str()[span.clone()];
        // A tilde also counts after the `=` of a word that looks like an assignment, as in `dd of=~/x`.
        let name = raw.bytes().take_while(|byte| byte.is_ascii_alphanumeric() || *byte == b'_').count();
        let tilde = if name > 0 && raw[name..].starts_with("=~") { name + 1 } else { 0 };
        if raw[tilde..].starts_with('~') {
            match self.home().filter(|_| raw[tilde..].split('/').next() == Some("~")) {
                Some(home) => {
                    word.text.copy(source.text, at..at + tilde);
                    word.text.stand_in(home, None);
                    at += tilde + 1;
                }
                None => word.unknown = true,
            }
        }
        self.scan(source, at..span.end, Context::Bare, &mut word);
        word
    }

    pub(super) fn heredoc(&mut self, source: Source<'_>, heredoc: &syntax::Heredoc) -> Scanned {
        let mut body = Scanned::default();
        if heredoc.expands {
            self.view(source, heredoc.body.clone(), EXPANDED);
            self.scan(source, heredoc.body.clone(), Context::Heredoc, &mut body);
        } else {
            self.view(source, heredoc.body.clone(), LITERAL);
            Self::quoted(source, heredoc.body.clone(), &mut body);
        }
        self.classify(&body, Some(Role::Text));
        body
    }

    pub(super) fn opaque(&mut self, source: Source<'_>, spans: &[Span]) {
        for span in spans {
            self.arithmetic(source, span.clone());
        }
    }

    /// Marks a word as code or data, by its role if the program's row gives it one, or else by its looks.
    pub(super) fn classify(&mut self, word: &Scanned, role: Option<Role>) {
        let data = match role {
            Some(Role::Text | Role::Pattern | Role::Source) => true,
            Some(Role::Read | Role::Write | Role::Move | Role::Target | Role::Dir | Role::File | Role::Command) => {
                false
            }
            _ => word.quotes_white_space && !word.is_plainly_a_path(),
        };
        let (ranges, flag) = match data && !self.scope.all_code {
            true => (&word.quoted, crate::shell::marks::DATA),
            false => (&word.quoting, ORNATE),
        };
        for range in ranges {
            self.line.marks.change(range.clone(), 0, flag);
        }
    }

    fn home(&self) -> Option<&str> {
        self.setting.home.filter(|_| !self.scope.remote)
    }

    fn view(&mut self, source: Source<'_>, range: Span, view: u8) {
        if !self.scope.requoted {
            self.mark(source.text, range, LITERAL | EXPANDED, view);
        }
    }

    /// Quote marks and backslashes, which are not part of the value.
    fn quoting(&mut self, source: Source<'_>, range: Span, word: &mut Scanned) {
        self.mark(source.text, range.clone(), 0, QUOTING);
        word.quoting.extend(source.text.written(range));
    }

    fn quoted(source: Source<'_>, range: Span, word: &mut Scanned) {
        word.quotes_white_space |= source.text.as_str()[range.clone()].contains(char::is_whitespace);
        word.quoted.extend(source.text.written(range.clone()));
        word.text.copy(source.text, range);
    }

    /// Reads up to the end of `span` or of the double quotes, and returns where it stopped.
    fn scan(&mut self, source: Source<'_>, span: Span, context: Context, word: &mut Scanned) -> usize {
        let text = &source.text.as_str()[..span.end];
        let special = |byte: &u8| match context {
            Context::Bare => b"\\$`'\"*?[{,}()".contains(byte),
            Context::DoubleQuotes => b"\\$`\"".contains(byte),
            Context::Heredoc => b"\\$`".contains(byte),
            Context::Opaque => b"\\$`(".contains(byte),
        };
        let mut at = span.start;
        while at < span.end {
            let plain = text.as_bytes()[at..].iter().position(special).map_or(span.end, |found| at + found);
            let mut literal = at..plain;
            if literal.is_empty() {
                match self.special(source, span.start, at..span.end, context, word) {
                    Some(next) => {
                        at = next;
                        continue;
                    }
                    None if text.as_bytes()[at] == b'"' => return at,
                    None => literal.end += 1,
                }
            }
            at = literal.end;
            match context {
                Context::Bare => word.text.copy(source.text, literal),
                Context::DoubleQuotes | Context::Heredoc => Self::quoted(source, literal, word),
                Context::Opaque => {}
            }
        }
        span.end
    }

    /// Reads the construct that `rest` begins with and returns its end; `None` for an ordinary byte.
    fn special(
        &mut self,
        source: Source<'_>,
        start: usize,
        rest: Span,
        context: Context,
        word: &mut Scanned,
    ) -> Option<usize> {
        let (text, at) = (&source.text.as_str()[..rest.end], rest.start);
        let bare = context == Context::Bare;
        match &text.as_bytes()[at..] {
            [b'\\', next, ..] => {
                if !(bare || b"\\$`\n".contains(next) || *next == b'"' && context == Context::DoubleQuotes) {
                    return None;
                }
                let end = text.ceil_char_boundary(at + 2);
                let removed = if *next == b'\n' { at..end } else { at..at + 1 };
                self.quoting(source, removed.clone(), word);
                word.text.copy(source.text, removed.end..end);
                if !bare {
                    word.quoted.extend(source.text.written(at..end));
                }
                Some(end)
            }
            [b'\'', ..] => {
                let close = text[at + 1..].find('\'').map(|found| at + 1 + found);
                self.view(source, at + 1..close.unwrap_or(rest.end), LITERAL);
                Self::quoted(source, at + 1..close.unwrap_or(rest.end), word);
                Some(self.close_quote(source, at..at + 1, close.unwrap_or(rest.end)..rest.end, word))
            }
            [b'$', b'\'', ..] if bare => {
                let close = self.dollar_quotes(source, at + 2..rest.end, word);
                Some(self.close_quote(source, at..at + 2, close..rest.end, word))
            }
            [b'"', ..] | [b'$', b'"', ..] if bare => {
                let inside = at + if text.as_bytes()[at] == b'$' { 2 } else { 1 };
                let close = self.scan(source, inside..rest.end, Context::DoubleQuotes, word);
                self.expanded(source, inside..close);
                Some(self.close_quote(source, at..inside, close..rest.end, word))
            }
            [b'`', ..] => Some(self.backticks(source, rest, context, word)),
            [b'$', ..] => self.dollar(source, rest, word),
            [b'(', ..] if at > start && (matches!(text.as_bytes()[at - 1], b'<' | b'>') || &text[start..at] == "=") => {
                let len = self.expansion_len(source, at - 1..rest.end);
                Some(self.substitution(source, at..at - 1 + len, 1, word))
            }
            [b'(', ..] if bare => {
                // A zsh glob qualifier can run code: `*(e:…:)`, `*(+name)`.
                self.line.incomplete |=
                    matches!(text.as_bytes()[at + 1..], [b'+', ..] | [b'e', b':' | b'{' | b'[' | b'\'', ..]);
                word.glob = true;
                None
            }
            [b'{' | b',' | b'}', ..] => {
                word.braces.push(word.text.len());
                None
            }
            [b'*' | b'?', ..] | [b'[', _, _, ..] => {
                word.glob = true;
                None
            }
            _ => None,
        }
    }

    /// Gives double-quoted text its view, but for the single quotes and heredocs of a substitution in it.
    fn expanded(&mut self, source: Source<'_>, range: Span) {
        for part in source.text.written(range).filter(|_| !self.scope.requoted) {
            let flags = self.line.marks.flags.get_mut(part).unwrap_or_default();
            flags.iter_mut().filter(|flags| **flags & LITERAL == 0).for_each(|flags| *flags |= EXPANDED);
        }
    }

    fn close_quote(&mut self, source: Source<'_>, open: Span, rest: Span, word: &mut Scanned) -> usize {
        self.quoting(source, open, word);
        if rest.is_empty() {
            // The parser and this reading disagree about the word.
            self.line.incomplete = true;
            word.quoted.clear();
            return rest.end;
        }
        self.quoting(source, rest.start..rest.start + 1, word);
        rest.start + 1
    }

    /// Reads the inside of `$'…'`, and returns where it closes.
    fn dollar_quotes(&mut self, source: Source<'_>, rest: Span, word: &mut Scanned) -> usize {
        let text = &source.text.as_str()[..rest.end];
        let mut at = rest.start;
        loop {
            let next = text[at..].find(['\\', '\'']).map_or(rest.end, |found| at + found);
            Self::quoted(source, at..next, word);
            if !text[next..].starts_with('\\') {
                self.view(source, rest.start..next, LITERAL);
                return next;
            }
            let Some((decoded, len)) = escapes::decode(&text[next..]) else {
                at = next + 1;
                Self::quoted(source, next..at, word);
                continue;
            };
            at = next + len;
            // The escape's last bytes stand for the character, and the others are quoting.
            let (bytes, kept) = (&mut [0; 4], at - decoded.len_utf8()..at);
            let decoded = decoded.encode_utf8(bytes);
            let place = source.text.written(kept.clone()).find(|part| part.len() == kept.len());
            self.line.marks.respelt.extend(place.clone().into_iter().flatten().zip(decoded.bytes()));
            self.quoting(source, next..kept.start, word);
            word.text.stand_in(decoded, place.map(|place| place.start));
            word.quoted.extend(source.text.written(next..at));
            word.quotes_white_space |= decoded.contains(char::is_whitespace);
        }
    }

    fn backticks(&mut self, source: Source<'_>, rest: Span, context: Context, word: &mut Scanned) -> usize {
        let bytes = &source.text.as_str().as_bytes()[..rest.end];
        let (mut inner, mut from, mut at) = (Text::default(), rest.start + 1, rest.start + 1);
        while at < rest.end && bytes[at] != b'`' {
            if let [b'\\', next, ..] = bytes[at..] {
                if b"\\$`".contains(&next) || next == b'"' && context == Context::DoubleQuotes {
                    inner.copy(source.text, from..at);
                    self.mark(source.text, at..at + 1, 0, crate::shell::marks::OUTER);
                    from = at + 1;
                }
                at += 1;
            }
            at += 1;
        }
        inner.copy(source.text, from..at);
        self.line.incomplete |= at == rest.end;
        self.substitute(source, rest.start..rest.end.min(at + 1), &inner, word)
    }

    fn dollar(&mut self, source: Source<'_>, rest: Span, word: &mut Scanned) -> Option<usize> {
        let (text, at) = (&source.text.as_str()[rest.clone()], rest.start);
        let name_len = text.bytes().skip(1).take_while(|byte| byte.is_ascii_alphanumeric() || *byte == b'_').count();
        let len = match text.as_bytes().get(1)? {
            b'(' | b'{' | b'[' => self.expansion_len(source, rest),
            byte if byte.is_ascii_digit() || b"@*#?$!-".contains(byte) => 2,
            _ if name_len > 0 => 1 + name_len,
            _ => return None,
        };
        let (whole, span) = (&text[..len], at..at + len);
        let name = whole[1..].strip_prefix('{').and_then(|name| name.strip_suffix('}')).unwrap_or(&whole[1..]);
        if let Some(home) = self.home().filter(|_| name == "HOME") {
            word.text.stand_in(home, None);
            return Some(span.end);
        }
        match whole.as_bytes() {
            [_, b'(', b'(', .., b')', b')'] if is_balanced(&whole[3..len - 2]) => {
                self.arithmetic(source, at + 3..span.end - 2)
            }
            [_, b'(', ..] | [_, b'{', b' ' | b'\t' | b'\n' | b'|', ..] => {
                return Some(self.substitution(source, span, 2, word));
            }
            [_, b'[', ..] => self.arithmetic(source, at + 2..span.end),
            [_, b'{', ..] => {
                let variable = name.split(|c: char| !c.is_ascii_alphanumeric() && c != '_').next().unwrap_or_default();
                if name[variable.len()..].trim_start_matches(':').starts_with('=') {
                    self.assign(variable, Stream::default());
                }
                // These run the value as code: `${x@P}` in bash, `${(e)x}` in zsh.
                self.line.spliced |= name.ends_with("@P") || name.starts_with("(e");
                self.nested(|walk| walk.scan(source, at + 2..span.end, Context::Opaque, &mut Scanned::default()));
            }
            _ => {}
        }
        word.carries.append(self.variables.get(name).cloned().unwrap_or_default());
        word.text.copy_computed(source.text, span.clone());
        Some(span.end)
    }

    fn arithmetic(&mut self, source: Source<'_>, span: Span) {
        let text = &source.text.as_str()[span.clone()];
        for (at, _) in text.match_indices('=').filter(|(at, _)| !text[at + 1..].starts_with('=')) {
            let before = text[..at].trim_end_matches([' ', '+', '-', '*', '/']);
            let name = before.rsplit(|c: char| !c.is_ascii_alphanumeric() && c != '_').next().unwrap_or_default();
            if !name.is_empty() {
                self.assign(name, Stream::default());
            }
        }
        self.nested(|walk| walk.scan(source, span, Context::Opaque, &mut Scanned::default()));
    }

    /// The length of the bracketed expansion that `rest` begins with. One with no end takes all of `rest`.
    fn expansion_len(&mut self, source: Source<'_>, rest: Span) -> usize {
        let text = &source.text.as_str()[rest.clone()];
        let close = match text.as_bytes()[1] {
            b'(' => ')',
            b'[' => ']',
            _ => '}',
        };
        let closed = |len: &usize| *len > 2 && text.get(..*len).is_some_and(|whole| whole.ends_with(close));
        let seen = source.expansions.binary_search_by_key(&rest.start, |span| span.start).ok();
        let len = seen
            .map(|n| source.expansions[n].len())
            .filter(closed)
            .or_else(|| syntax::expansion_len(text).filter(closed));
        self.line.incomplete |= len.is_none();
        len.unwrap_or(text.len())
    }

    /// Walks the script between an opening of `open` bytes and the closing bracket.
    fn substitution(&mut self, source: Source<'_>, span: Span, open: usize, word: &mut Scanned) -> usize {
        let closed = source.text.as_str()[span.start + open..span.end].ends_with([')', '}']);
        let inner = source.text.slice(span.start + open..span.end - usize::from(closed));
        self.substitute(source, span, &inner, word)
    }

    fn substitute(&mut self, source: Source<'_>, span: Span, inner: &Text, word: &mut Scanned) -> usize {
        // An outer shell's substitution was walked where it was written.
        if !source.text.is_computed(span.start..span.start + 1) {
            let output = self.nested(|walk| {
                walk.scope.redirects.clear();
                walk.scope.env.clear();
                walk.subshell(|walk| walk.script(inner))
            });
            word.carries.append(output);
        }
        word.text.copy_computed(source.text, span.clone());
        span.end
    }
}

/// Tells `$((1 + (2)))` from `$((cmd) | (cmd))`.
fn is_balanced(inside: &str) -> bool {
    let step =
        |depth: usize, byte| if byte == b')' { depth.checked_sub(1) } else { Some(depth + usize::from(byte == b'(')) };
    inside.bytes().try_fold(0, step) == Some(0)
}
