//! Where PowerShell's strings, brackets, variables and words end.

use crate::shell::MAX_NESTING;
use crate::shell::syntax::tree::{Error, Span};

type End = Result<usize, Error>;

/// Whether a name is one of the blank-separated words of `list`. PowerShell ignores letter case.
pub fn is_among(list: &str, name: &str) -> bool {
    list.split(' ').any(|listed| listed.eq_ignore_ascii_case(name))
}

/// For a here-string that opens at `at`, where its text begins.
pub fn here_string_start(text: &str, at: usize) -> Option<usize> {
    let rest = text[at..].strip_prefix("@'").or_else(|| text[at..].strip_prefix("@\""))?;
    let body = rest.trim_start_matches([' ', '\t', '\r']).strip_prefix('\n')?;
    Some(text.len() - body.len())
}

/// The end of the string, bracket, escape or `${…}` that begins at `at`, or else of the character there.
pub fn part_end(text: &str, at: usize) -> End {
    nested_part_end(text, at, 0)
}

fn nested_part_end(text: &str, at: usize, depth: usize) -> End {
    if depth > MAX_NESTING {
        return Err(Error::TooDeep);
    }
    let after = |from: usize, close: &str| text[from..].find(close).map(|found| from + found + close.len());
    if let Some(body) = here_string_start(text, at) {
        let close = if text[at..].starts_with("@'") { "\n'@" } else { "\n\"@" };
        return after(body - 1, close).ok_or(Error::Syntax);
    }
    match text.as_bytes()[at..] {
        [b'`', b'\r', b'\n', ..] => Ok(at + 3),
        [b'`', _, ..] => Ok(text.ceil_char_boundary(at + 2)),
        [b'$', b'{', ..] => after(at, "}").ok_or(Error::Syntax),
        [quote @ (b'\'' | b'"'), ..] => string_end(text, at + 1, quote, depth),
        [b'(', ..] => bracket_end(text, at + 1, b')', depth),
        [b'{', ..] => bracket_end(text, at + 1, b'}', depth),
        _ => Ok(text.ceil_char_boundary(at + 1)),
    }
}

fn string_end(text: &str, mut at: usize, quote: u8, depth: usize) -> End {
    loop {
        at = match text.as_bytes()[at..] {
            [] => return Err(Error::Syntax),
            [first, second, ..] if first == quote && second == quote => at + 2,
            [first, ..] if first == quote => return Ok(at + 1),
            [b'`', _, ..] if quote == b'"' => at + 2,
            [b'$', b'(', ..] if quote == b'"' => bracket_end(text, at + 2, b')', depth)?,
            _ => at + 1,
        };
    }
}

fn bracket_end(text: &str, mut at: usize, close: u8, depth: usize) -> End {
    loop {
        at = match text.as_bytes().get(at) {
            Some(byte) if *byte == close => return Ok(at + 1),
            None | Some(b')' | b'}') => return Err(Error::Syntax),
            _ => comment_end(text, at).map_or_else(|| nested_part_end(text, at, depth + 1), Ok)?,
        };
    }
}

/// The end of the comment that begins at `at`, if one does. Inside a word, `#` is an ordinary character.
pub fn comment_end(text: &str, at: usize) -> Option<usize> {
    let rest = &text[at..];
    if rest.starts_with("<#") {
        return Some(rest.find("#>").map_or(text.len(), |found| at + found + 2));
    }
    let follows_word = || text[..at].ends_with(|c: char| !c.is_whitespace() && !";|&(){},".contains(c));
    (rest.starts_with('#') && !follows_word()).then(|| rest.find('\n').map_or(text.len(), |found| at + found))
}

/// The end of the variable, such as `$x`, `$env:PATH` or `${a b}`, whose `$` is at `at`. `None` for a `$` by itself.
pub fn variable_end(text: &str, at: usize) -> Option<usize> {
    let rest = text[at..].strip_prefix('$')?;
    if rest.starts_with('{') {
        return rest.find('}').map(|close| at + close + 2);
    }
    let name_len = |text: &str| text.find(|c: char| !c.is_alphanumeric() && c != '_').unwrap_or(text.len());
    let mut len = name_len(rest);
    if let Some(name) = rest[len..].strip_prefix(':').filter(|name| len > 0 && name_len(name) > 0) {
        len += 1 + name_len(name);
    }
    if len == 0 && rest.starts_with(['?', '$', '^']) {
        len = 1;
    }
    (len > 0).then_some(at + 1 + len)
}

/// The end of the argument that begins at `at`. A list such as `a, b` is one argument.
///
/// One that begins with a string ends with it. A backslash escapes no quote, so `"rd /s \"a\""` is `rd /s \` and `a\`.
pub fn word_end(text: &str, mut at: usize) -> End {
    let (start, mut follows_string) = (at, false);
    loop {
        let rest = &text[at..];
        let continues_line = at > start && (rest.starts_with("`\n") || rest.starts_with("`\r"));
        let after_blanks = rest.trim_start_matches([' ', '\t']);
        if let Some(more) = after_blanks.strip_prefix(',') {
            (at, follows_string) = (text.len() - more.trim_start().len(), false);
        } else if rest.is_empty()
            || rest.starts_with(|c: char| c.is_whitespace() || ";|&)}".contains(c))
            || continues_line
            || follows_string && !rest.starts_with(['.', '['])
        {
            return Ok(at);
        } else {
            follows_string = at == start && rest.starts_with(['\'', '"']);
            at = part_end(text, at)?;
        }
    }
}

pub fn is_word(text: &str) -> bool {
    word_end(text, 0).is_ok_and(|end| end == text.len())
}

/// The blank-separated words of an expression: `$a`, `-replace` and `'b', 'c'`. `None` if it has more than words.
pub fn words(text: &str, span: Span) -> Option<Vec<Span>> {
    let mut words = Vec::new();
    let mut rest = trimmed(text, span);
    while !rest.is_empty() {
        let end = word_end(&text[..rest.end], rest.start).ok().filter(|end| *end > rest.start)?;
        words.push(rest.start..end);
        rest = trimmed(text, end..rest.end);
    }
    Some(words)
}

/// The parts between the marks that stand outside strings and brackets, trimmed. A comment also ends a part.
pub fn split(text: &str, span: Span, marks: &[char]) -> Vec<Span> {
    let text = &text[..span.end];
    let mut parts = Vec::new();
    let (mut from, mut at) = (span.start, span.start);
    while at < span.end {
        if let Some(end) = comment_end(text, at).or(text[at..].starts_with(marks).then_some(at + 1)) {
            parts.push(trimmed(text, from..at));
            (from, at) = (end, end);
        } else if let Some(after) = text[at..].strip_prefix([',', '=']) {
            // After these, a line end parts nothing.
            at = span.end - after.trim_start().len();
        } else {
            at = part_end(text, at).unwrap_or(span.end);
        }
    }
    parts.push(trimmed(text, from..span.end));
    parts
}

pub fn trimmed(text: &str, span: Span) -> Span {
    let rest = text[span.clone()].trim_start();
    let start = span.end - rest.len();
    start..start + rest.trim_end().len()
}

/// What is inside the brackets, if the span is one `(…)`.
pub fn unbracketed(text: &str, span: Span) -> Option<Span> {
    let is_one = text[span.clone()].starts_with('(') && part_end(text, span.start).ok() == Some(span.end);
    is_one.then(|| trimmed(text, span.start + 1..span.end - 1))
}

/// The text of a string or a bare word that has no variable in it.
pub fn literal(word: &str) -> Option<&str> {
    let inside = |quote: char| word.strip_prefix(quote)?.strip_suffix(quote).filter(|text| !text.contains(quote));
    let has_no_variable = |text: &&str| !text.trim_end_matches('$').contains(['$', '`']);
    let bare = Some(word).filter(|word| !word.contains(['(', '{', '\'', '"']));
    inside('\'').or_else(|| inside('"').or(bare).filter(has_no_variable))
}
