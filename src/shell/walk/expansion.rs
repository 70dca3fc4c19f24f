//! Expansions inside a word, and the scripts in its substitutions.

use super::output::Stream;
use super::scanned::Scanned;
use super::word::Context;
use super::{Source, Walk};
use crate::shell::Text;
use crate::shell::marks::OUTER;
use crate::shell::syntax::{self, Span};

impl Walk<'_> {
    pub(super) fn backticks(&mut self, source: Source<'_>, rest: Span, context: Context, word: &mut Scanned) -> usize {
        let bytes = &source.text.as_str().as_bytes()[..rest.end];
        let (mut inner, mut from, mut at) = (Text::default(), rest.start + 1, rest.start + 1);
        while at < rest.end && bytes[at] != b'`' {
            if let [b'\\', next, ..] = bytes[at..] {
                if b"\\$`".contains(&next) || next == b'"' && context == Context::DoubleQuotes {
                    inner.copy(source.text, from..at);
                    self.mark(source.text, at..at + 1, 0, OUTER);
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

    pub(super) fn dollar(&mut self, source: Source<'_>, rest: Span, word: &mut Scanned) -> Option<usize> {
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

    pub(super) fn arithmetic(&mut self, source: Source<'_>, span: Span) {
        let text = &source.text.as_str()[span.clone()];
        if text.contains("++") || text.contains("--") {
            let names = text.split(|c: char| !c.is_ascii_alphanumeric() && c != '_');
            names
                .filter(|name| name.starts_with(char::is_alphabetic))
                .for_each(|name| self.assign(name, Stream::default()));
        }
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
    pub(super) fn expansion_len(&mut self, source: Source<'_>, rest: Span) -> usize {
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
    pub(super) fn substitution(&mut self, source: Source<'_>, span: Span, open: usize, word: &mut Scanned) -> usize {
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
            let is_quoted = source.text.as_str()[..span.start].ends_with('"');
            let printed = (is_quoted && output.texts().len() == 1).then(|| output.exactly()).flatten();
            word.printed = printed.map(|text| (word.text.len()..word.text.len() + span.len(), text));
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
