//! The parser's place in the text, and its smallest steps.

use super::tokens;
use crate::shell::MAX_NESTING;
use crate::shell::syntax::tree::{Error, Span};

pub struct Parser<'a> {
    pub text: &'a str,
    pub at: usize,
    depth: usize,
    pub comments: Vec<Span>,
    /// Something was passed over that could have an effect.
    pub partial: bool,
}

impl<'a> Parser<'a> {
    pub fn new(text: &'a str) -> Parser<'a> {
        let at = text.len() - text.trim_start_matches('\u{FEFF}').len();
        Parser { text, at, depth: 0, comments: Vec::new(), partial: false }
    }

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

    /// Passes over any space and line ends, and then over `mark`, which must be there.
    pub fn expect(&mut self, mark: &str) -> Result<(), Error> {
        self.skip_lines();
        if self.eat(mark) { Ok(()) } else { Err(Error::Syntax) }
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
    pub fn is_at_end(&self) -> bool {
        self.rest().is_empty() || self.rest().starts_with(['\n', ';', '|', '&', ')', '}'])
    }

    pub fn word(&mut self) -> Result<Span, Error> {
        let start = self.at;
        self.at = tokens::word_end(self.text, start)?;
        if self.at > start { Ok(start..self.at) } else { Err(Error::Syntax) }
    }

    /// The word of letters that begins here, in lower case, if it could be a keyword.
    pub fn keyword(&self) -> String {
        let rest = self.rest();
        let len = rest.bytes().take(16).take_while(u8::is_ascii_alphabetic).count();
        let stands_alone = !rest[len..].starts_with(|c: char| !c.is_whitespace() && !"({;}".contains(c));
        if stands_alone { rest[..len].to_ascii_lowercase() } else { String::new() }
    }

    /// Passes over any space and this keyword, if it comes next.
    pub fn eat_keyword(&mut self, keyword: &str) -> bool {
        let (before, comments) = (self.at, self.comments.len());
        self.skip_lines();
        if self.keyword() == keyword {
            self.at += keyword.len();
            return true;
        }
        self.at = before;
        self.comments.truncate(comments);
        false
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
}
