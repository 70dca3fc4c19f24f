//! Reads statements, pipelines and commands, and finds where each expression ends.

use super::{terms, tokens};
use crate::shell::MAX_NESTING;
use crate::shell::syntax::tree::{Compound, Error, Flow, Joint, Pipeline, Redirect, Script, Span, Stage, StageKind};

pub fn parse(text: &str) -> Result<Script, Error> {
    // PowerShell takes typographic quotes for quotes, and passes on what follows `--%` unread.
    let partial = text.contains(['‘', '’', '‚', '‛', '“', '”', '„']) || text.contains(" --% ");
    let at = text.len() - text.trim_start_matches('\u{FEFF}').len();
    let mut parser = Parser { text, at, depth: 0, comments: Vec::new(), partial };
    let body = parser.statements()?;
    let script = Script { body, comments: parser.comments, expansions: Vec::new(), partial: parser.partial };
    if parser.at == text.len() { Ok(script) } else { Err(Error::Syntax) }
}

pub struct Parser<'a> {
    pub text: &'a str,
    pub at: usize,
    depth: usize,
    /// One that the parser has looked past may be listed more than once.
    comments: Vec<Span>,
    /// Something was passed over that could have an effect.
    pub partial: bool,
}

impl<'a> Parser<'a> {
    pub fn rest(&self) -> &'a str {
        &self.text[self.at..]
    }

    pub fn eat(&mut self, mark: &str) -> bool {
        let is_here = self.rest().starts_with(mark);
        if is_here {
            self.at += mark.len();
        }
        is_here
    }

    /// Passes over blanks, comments and continued lines.
    pub fn skip_blanks(&mut self) {
        loop {
            let rest = self.rest().trim_start_matches(|c: char| c.is_whitespace() && c != '\n');
            self.at = self.text.len() - rest.len();
            if let Some(end) = tokens::comment_end(self.text, self.at) {
                self.comments.push(self.at..end);
                self.at = end;
            } else if !self.eat("`\n") && !self.eat("`\r\n") {
                return;
            }
        }
    }

    pub fn skip_lines(&mut self) {
        self.skip_blanks();
        while self.eat("\n") {
            self.skip_blanks();
        }
    }

    /// Whether a command or an expression ends here.
    fn is_at_end(&self) -> bool {
        self.rest().is_empty() || self.rest().starts_with(['\n', ';', '|', '&', ')', '}'])
    }

    pub fn word(&mut self) -> Result<Span, Error> {
        let start = self.at;
        self.at = tokens::word_end(self.text, start)?;
        if self.at > start { Ok(start..self.at) } else { Err(Error::Syntax) }
    }

    pub fn nested<T>(&mut self, inner: impl FnOnce(&mut Self) -> Result<T, Error>) -> Result<T, Error> {
        if self.depth >= MAX_NESTING {
            return Err(Error::TooDeep);
        }
        self.depth += 1;
        let result = inner(self);
        self.depth -= 1;
        result
    }

    /// Reads up to the end of the text, or to a closing bracket.
    pub fn statements(&mut self) -> Result<Vec<Pipeline>, Error> {
        let mut pipelines: Vec<Pipeline> = Vec::new();
        let mut joint = Joint::Then;
        loop {
            self.skip_lines();
            if joint == Joint::Then && self.eat(";") {
                continue;
            }
            if joint == Joint::Then && (self.rest().is_empty() || self.rest().starts_with([')', '}'])) {
                return Ok(pipelines);
            }
            let mut pipeline = self.pipeline(joint)?;
            self.skip_blanks();
            joint = if self.eat("&&") {
                Joint::And
            } else if self.eat("||") {
                Joint::Or
            } else {
                // After a block, `&` begins the next statement.
                pipeline.background = !self.text[..pipeline.span.end].ends_with('}') && self.eat("&");
                Joint::Then
            };
            pipelines.push(pipeline);
        }
    }

    fn pipeline(&mut self, joint: Joint) -> Result<Pipeline, Error> {
        self.skip_binding()?;
        let start = self.at;
        let mut stages = vec![match self.keyword_statement()?.map(StageKind::Compound) {
            Some(kind) => Stage { span: start..self.at, kind, redirects: Vec::new() },
            None => self.stage()?,
        }];
        while self.eat_pipe() {
            self.skip_lines();
            stages.push(self.stage()?);
        }
        let end = stages.last().map_or(start, |last| last.span.end);
        Ok(Pipeline { span: start..end, stages, joint, negated: false, background: false })
    }

    /// A pipe may also begin the next line.
    fn eat_pipe(&mut self) -> bool {
        self.skip_blanks();
        let rest = self.rest().trim_start();
        let is_pipe = rest.starts_with('|') && !rest.starts_with("||");
        if is_pipe {
            self.at = self.text.len() - rest.len() + 1;
        }
        is_pipe
    }

    fn stage(&mut self) -> Result<Stage, Error> {
        let start = self.at;
        let is_called = self.eat("&") || self.eat(". ");
        self.skip_blanks();
        let mut redirects = Vec::new();
        let kind = if is_called && self.rest().starts_with('{') {
            let bodies = vec![self.block()?];
            let words = self.arguments(&mut redirects)?;
            StageKind::Compound(Compound { flow: Flow::Group, words, bodies, ..Compound::default() })
        } else if is_called || !begins_expression(self.rest()) {
            let mut words = vec![self.word()?];
            words.extend(self.arguments(&mut redirects)?);
            StageKind::Simple { assignments: Vec::new(), words }
        } else {
            let kind = self.expression()?;
            self.arguments(&mut redirects)?;
            kind
        };
        Ok(Stage { span: start..self.at, kind, redirects })
    }

    /// Reads to the end of a command, and stops right after its last word.
    fn arguments(&mut self, redirects: &mut Vec<Redirect>) -> Result<Vec<Span>, Error> {
        let mut words = Vec::new();
        loop {
            let end = self.at;
            self.skip_blanks();
            if self.is_at_end() {
                self.at = end;
                return Ok(words);
            }
            match self.redirect()? {
                Some(redirect) => redirects.push(redirect),
                None => words.push(self.word()?),
            }
        }
    }

    fn redirect(&mut self) -> Result<Option<Redirect>, Error> {
        let start = self.at;
        let stream = match self.rest().as_bytes() {
            [b'>' | b'<', ..] => None,
            [stream @ (b'*' | b'1'..=b'6'), b'>', ..] => Some(*stream),
            _ => return Ok(None),
        };
        self.at += usize::from(stream.is_some());
        let operator = [">>", ">&", ">", "<"].into_iter().find(|operator| self.eat(operator)).unwrap_or(">");
        let (operator, descriptor) = match (stream, operator) {
            (Some(b'*'), ">") => ("&>", None),
            (Some(b'*'), ">&") => (">&", Some(2)),
            _ => (operator, stream.filter(u8::is_ascii_digit).map(|digit| i32::from(digit - b'0'))),
        };
        self.skip_blanks();
        let target = self.word()?;
        Ok(Some(Redirect { span: start..target.end, operator, descriptor, target, heredoc: None }))
    }

    /// An expression, an assignment, or a call such as `[IO.File]::Delete($path)`.
    fn expression(&mut self) -> Result<StageKind, Error> {
        let start = self.at;
        let mut end = start;
        let mut open_squares = 0usize;
        while !self.is_at_end() && !begins_redirect(self.rest(), end < self.at) {
            match self.rest().as_bytes()[0] {
                b'=' if open_squares == 0 => return self.assignment(start..end),
                b'[' => open_squares += 1,
                b']' => open_squares = open_squares.saturating_sub(1),
                _ => {}
            }
            end = tokens::part_end(self.text, self.at)?;
            self.at = end;
            if awaits_operand(&self.text[start..end]) { self.skip_lines() } else { self.skip_blanks() }
        }
        self.at = end;
        if end == start {
            return Err(Error::Syntax);
        }
        Ok(match terms::call(&self.text[..end], start).filter(|call| call.end == end) {
            Some(call) => StageKind::Simple { assignments: Vec::new(), words: call.words },
            None => StageKind::Expression(start..end),
        })
    }

    /// From its `=` on. The value is read here only to find its end.
    fn assignment(&mut self, target: Span) -> Result<StageKind, Error> {
        self.at += 1;
        self.skip_lines();
        let value = self.nested(|parser| parser.pipeline(Joint::Then))?;
        self.at = value.span.end;
        Ok(StageKind::Assignment { target, value: value.span })
    }
}

/// `7z` is a command, and `7`, `1..9` and `1MB` are not.
fn begins_expression(text: &str) -> bool {
    let after_digits = text.trim_start_matches(|c: char| c.is_ascii_digit());
    let is_unit = after_digits.get(..2).is_some_and(|unit| unit.ends_with(['b', 'B']));
    let is_number = after_digits.len() < text.len() && (is_unit || !after_digits.starts_with(char::is_alphabetic));
    is_number || text.starts_with(['$', '(', '@', '[', '\'', '"', '{', '-', '+', '!', ','])
}

fn begins_redirect(text: &str, follows_blank: bool) -> bool {
    text.starts_with('>') || follows_blank && matches!(text.as_bytes(), [b'*' | b'1'..=b'6', b'>', ..])
}

/// After an operator, an expression goes on in the next line.
fn awaits_operand(text: &str) -> bool {
    [",", " +", " -and", " -or", " -f", " -join", " -replace"].iter().any(|operator| text.ends_with(operator))
}
