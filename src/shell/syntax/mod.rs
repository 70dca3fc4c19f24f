//! The bash parser, and the only module that knows it: text in, a small tree of byte ranges out.
//!
//! The tree stops at words. What is inside one is read by the walk, which takes from here only where each
//! expansion ends, so that nothing the parser passes over in silence can hide.

mod lower;

use std::ops::Range;

use shuck_ast as ast;
use shuck_parser::parser::{Parser, ShellDialect};

use super::{MAX_NESTING, TooDeep};

pub type Span = Range<usize>;

#[derive(Debug, Default)]
pub struct Script {
    pub body: Vec<Pipeline>,
    pub comments: Vec<Span>,
    /// The expansions that the parser saw in words and heredocs, in order.
    pub expansions: Vec<Span>,
}

#[derive(Debug)]
pub struct Pipeline {
    pub span: Span,
    pub stages: Vec<Stage>,
    pub joint: Joint,
    /// It begins with `!`.
    pub negated: bool,
    pub background: bool,
}

/// What joins a pipeline to the one before it.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Joint {
    /// `;` or a new line, or nothing.
    Then,
    And,
    Or,
}

#[derive(Debug)]
pub struct Stage {
    pub span: Span,
    pub kind: Kind,
    pub redirects: Vec<Redirect>,
}

#[derive(Debug)]
pub enum Kind {
    Simple {
        assignments: Vec<Span>,
        words: Vec<Span>,
    },
    /// `[[ … ]]` or `(( … ))`: the opening bracket, the words that the parser told apart, and the rest.
    Test {
        name: Span,
        words: Vec<Span>,
        opaque: Vec<Span>,
    },
    Compound(Compound),
}

#[derive(Debug, Default)]
pub struct Compound {
    pub flow: Flow,
    pub variables: Vec<Span>,
    pub words: Vec<Span>,
    /// Arithmetic and patterns, which may hold substitutions.
    pub opaque: Vec<Span>,
    pub bodies: Vec<Vec<Pipeline>>,
}

#[derive(Debug, Default, Clone, Copy, PartialEq, Eq)]
pub enum Flow {
    /// Runs once, in this shell.
    Group,
    Subshell,
    Function,
    /// Its bodies are conditions and their branches in turn, and then perhaps an `else`.
    If,
    /// At most one of its bodies runs.
    Case,
    /// Runs any number of times.
    #[default]
    Loop,
}

#[derive(Debug)]
pub struct Redirect {
    pub span: Span,
    pub operator: &'static str,
    pub descriptor: Option<i32>,
    pub target: Span,
    pub heredoc: Option<Heredoc>,
}

#[derive(Debug)]
pub struct Heredoc {
    pub body: Span,
    pub expands: bool,
}

pub enum Error {
    Syntax,
    /// More than a thousand `&&`, `||` or `|` in a row.
    LongChain,
    TooDeep,
}

/// The names that a piece of script may assign: all that it has without a `$` before them.
pub fn assigned_names(text: &str, _: super::Dialect) -> Vec<String> {
    let words = text.split(|c: char| !c.is_ascii_alphanumeric() && !"_${".contains(c));
    words.map(|word| word.trim_start_matches('{')).filter(|word| !word.contains('$')).map(str::to_owned).collect()
}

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
