//! The bash parser. With `lower`, this is the only module that knows the library behind it.

use shuck_ast as ast;
use shuck_parser::parser::{Parser, ShellDialect};

use super::lower;
use super::tree::{Error, Script};
use crate::shell::{MAX_NESTING, TooDeep};

/// Parses as bash, or else as zsh, which is the shell on most Macs.
pub fn parse(text: &str) -> Result<Script, Error> {
    check_nesting(text).map_err(|TooDeep| Error::TooDeep)?;
    // The shell joins a continued line even between `$` and `(`. The parser does not.
    if text.split("$\\\n").skip(1).any(|after| after.starts_with(['(', '{', '\\'])) {
        return Err(Error::Syntax);
    }
    if has_unclosed_groups(text) {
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
fn check_nesting(text: &str) -> Result<(), TooDeep> {
    if memchr::memchr2_iter(b'(', b'{', text.as_bytes()).nth(MAX_NESTING).is_none() {
        return Ok(());
    }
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
            return Err(TooDeep);
        }
        previous = byte;
    }
    Ok(())
}

/// Whether a word opens many pattern groups and leaves them open. The parser would try every way to read them.
fn has_unclosed_groups(text: &str) -> bool {
    const MANY: usize = 12;
    let left_open = |word: &[u8]| {
        let pairs = word.windows(2).skip_while(|pair| pair[0] == b'(');
        pairs.fold(0usize, |open, pair| match pair {
            [b'$' | b'<' | b'>' | b'\\', _] => open,
            [_, b'('] => open + 1,
            [_, b')'] => open.saturating_sub(1),
            _ => open,
        })
    };
    let mut words = text.as_bytes().split(|byte| byte.is_ascii_whitespace() || matches!(byte, b'"' | b'\''));
    memchr::memchr_iter(b'(', text.as_bytes()).nth(MANY).is_some()
        && words.any(|word| word.len() > MANY && left_open(word) > MANY)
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
