//! The bash parser. With `lower`, this is the only module that knows the library behind it.

use shuck_ast as ast;
use shuck_parser::parser::{Parser, ShellDialect};

use super::lower;
use super::tree::{Error, Script};
use crate::bounds::MAX_NESTING;

/// Parses as bash, or else as zsh, which is the shell on most Macs.
pub fn parse(text: &str) -> Result<Script, Error> {
    check_nesting(text)?;
    // The shell joins a continued line even between `$` and `(`. The parser does not.
    let splits_expansion = text.split("$\\\n").skip(1).any(|after| after.starts_with(['(', '{', '\\']));
    if splits_expansion || has_unclosed_groups(text) {
        return Err(Error::Syntax);
    }
    parse_as(text, ShellDialect::Bash).or_else(|error| match error {
        Error::Syntax => parse_as(text, ShellDialect::Zsh),
        error => Err(error),
    })
}

fn parse_as(text: &str, dialect: ShellDialect) -> Result<Script, Error> {
    let result = Parser::with_dialect(text, dialect).parse();
    if result.is_err() {
        let cause = result.strict_error().to_string();
        return Err(match cause {
            _ if cause.contains("chain") => Error::LongChain,
            _ if cause.contains("too deep") => Error::TooDeep,
            _ => Error::Syntax,
        });
    }
    lower::script(text, &result.file.body).ok_or(Error::Syntax)
}

/// The parser takes exponential time on expansions inside each other, so they are counted first.
fn check_nesting(text: &str) -> Result<(), Error> {
    let (mut open, mut depth, mut previous) = (Vec::new(), 0, 0);
    for byte in text.bytes() {
        let expands = previous == b'$' || byte == b'(' && matches!(previous, b'<' | b'>');
        match byte {
            b'(' | b'{' if expands || depth > 0 => {
                open.push(expands);
                depth += usize::from(expands);
            }
            b')' | b'}' => depth -= usize::from(open.pop() == Some(true)),
            _ => {}
        }
        if depth > MAX_NESTING {
            return Err(Error::TooDeep);
        }
        previous = byte;
    }
    Ok(())
}

/// Whether many pattern groups, such as `@(`, are open at once. The parser would try every way to read them.
fn has_unclosed_groups(text: &str) -> bool {
    const MANY: usize = 8;
    let bytes = text.as_bytes();
    // For each open bracket, how many pattern groups are open with it, and how many brackets in its word.
    let mut open: Vec<(usize, usize)> = Vec::new();
    let mut last_open = 0;
    let has_test = std::cell::LazyCell::new(|| text.contains("[[ "));
    for at in memchr::memchr2_iter(b'(', b')', bytes) {
        let before = at.checked_sub(1).map_or(b' ', |before| bytes[before]);
        if before == b'\\' {
            continue;
        } else if bytes[at] == b')' {
            open.pop();
            continue;
        }
        let (mut groups, mut in_word) = open.last().copied().unwrap_or_default();
        // zsh has groups with no sign before them: `[[ a == (b|(c|d)) ]]`.
        let follows_choice = !open.is_empty() && memchr::memchr(b'|', &bytes[last_open..at]).is_some() && *has_test;
        groups += usize::from(b"@?*+!".contains(&before) || follows_choice);
        if in_word > 0 && bytes[last_open..at].iter().any(|byte| byte.is_ascii_whitespace() || b"\"'".contains(byte)) {
            in_word = 0;
        }
        in_word +=
            usize::from(!b"$<>".contains(&before) && (in_word > 0 || before != b'(' && !before.is_ascii_whitespace()));
        if groups > MANY || in_word > MANY + MANY / 2 {
            return true;
        }
        open.push((groups, in_word));
        last_open = at;
    }
    false
}

/// The length of the expansion that `text` begins with. Reads little more than that, however long `text` is.
pub fn expansion_len(text: &str) -> Option<usize> {
    let mut window = 128;
    loop {
        let head = &text[..text.floor_char_boundary(window)];
        check_nesting(head).ok()?;
        let word = Parser::parse_word_string(head);
        let first = word.parts.first().filter(|part| !matches!(part.kind, ast::WordPart::Literal(_)));
        let end = first.map(|part| part.span.end.offset());
        if head.len() == text.len() || end.is_some_and(|end| end < head.len()) {
            return end.filter(|end| head.is_char_boundary(*end));
        }
        window *= 8;
    }
}
