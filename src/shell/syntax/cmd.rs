//! Reads the language of `cmd.exe`: commands joined by `&`, `&&`, `||` and `|`, brackets, `if` and `for`.

use super::tree::{Compound, Error, Flow, Joint, Pipeline, Redirect, Script, Span, Stage, StageKind};
use crate::shell::MAX_NESTING;

pub fn parse(text: &str) -> Result<Script, Error> {
    let mut parser = Parser { text, at: 0, depth: 0, brackets: 0, comments: Vec::new() };
    let body = parser.list(false)?;
    // cmd fills in a variable before it reads the line, so a value can add commands.
    Ok(Script { body, comments: parser.comments, expansions: Vec::new(), partial: text.contains(['%', '!']) })
}

struct Parser<'a> {
    text: &'a str,
    at: usize,
    depth: usize,
    /// Outside brackets, `)` is an ordinary character.
    brackets: usize,
    comments: Vec<Span>,
}

impl<'a> Parser<'a> {
    fn rest(&self) -> &'a str {
        &self.text[self.at..]
    }

    fn skip(&mut self, marks: &[char]) {
        self.at = self.text.len() - self.rest().trim_start_matches(marks).len();
    }

    fn eat(&mut self, mark: &str) -> bool {
        self.skip(&[' ', '\t', '\r']);
        let is_here = self.rest().get(..mark.len()).is_some_and(|here| here.eq_ignore_ascii_case(mark));
        if is_here {
            self.at += mark.len();
        }
        is_here
    }

    fn expect(&mut self, mark: &str) -> Result<(), Error> {
        if self.eat(mark) { Ok(()) } else { Err(Error::Syntax) }
    }

    fn is_at_close(&self) -> bool {
        self.rest().is_empty() || self.brackets > 0 && self.rest().starts_with(')')
    }

    /// The commands up to a closing bracket, or with `one_line` up to the end of the line.
    fn list(&mut self, one_line: bool) -> Result<Vec<Pipeline>, Error> {
        if self.depth >= MAX_NESTING {
            return Err(Error::TooDeep);
        }
        self.depth += 1;
        let mut pipelines = Vec::new();
        let mut joint = Joint::Then;
        loop {
            self.skip(if one_line { &[' ', '\t', '\r', '@'] } else { &[' ', '\t', '\r', '@', '\n', '\u{FEFF}'] });
            if self.is_at_close() || self.rest().starts_with('\n') {
                self.depth -= 1;
                return Ok(pipelines);
            }
            let start = self.at;
            if self.eat(":") || self.eat("rem ") {
                self.at += self.rest().find('\n').unwrap_or(self.rest().len());
                self.comments.push(start..self.at);
                continue;
            }
            let mut stages = vec![self.stage()?];
            while !self.rest().trim_start().starts_with("||") && self.eat("|") {
                self.skip(&[' ', '\t']);
                stages.push(self.stage()?);
            }
            let span = start..stages.last().map_or(start, |last| last.span.end);
            pipelines.push(Pipeline { span, stages, joint, negated: false, background: false });
            let joints = [("&&", Joint::And), ("||", Joint::Or), ("&", Joint::Then)];
            joint = joints.into_iter().find(|(mark, _)| self.eat(mark)).map_or(Joint::Then, |(_, joint)| joint);
        }
    }

    fn stage(&mut self) -> Result<Stage, Error> {
        let start = self.at;
        let compound = if self.eat("(") {
            Some(Compound { flow: Flow::Group, bodies: vec![self.bracketed()?], ..Compound::default() })
        } else if self.eat("if ") {
            Some(self.condition()?)
        } else if self.eat("for ") {
            Some(self.repetition()?)
        } else {
            None
        };
        let (mut words, mut redirects) = (Vec::new(), Vec::new());
        let mut end = self.at;
        while compound.is_none() || !self.rest().trim_start().starts_with(char::is_alphabetic) {
            self.skip(&[' ', '\t', '\r']);
            if self.eat("^\n") || self.eat("^\r\n") {
                continue;
            } else if self.is_at_close() || self.rest().starts_with(['\n', '&', '|']) {
                break;
            }
            match self.redirect()? {
                Some(redirect) => redirects.push(redirect),
                None if words.is_empty() => words.push(self.name()?),
                None => words.push(self.word()?),
            }
            end = self.at;
        }
        if end == start {
            return Err(Error::Syntax);
        }
        let kind = compound.map_or(StageKind::Simple { assignments: Vec::new(), words }, StageKind::Compound);
        Ok(Stage { span: start..end, kind, redirects })
    }

    fn bracketed(&mut self) -> Result<Vec<Pipeline>, Error> {
        self.brackets += 1;
        let body = self.list(false)?;
        self.brackets -= 1;
        self.expect(")").map(|()| body)
    }

    fn branch(&mut self) -> Result<Vec<Pipeline>, Error> {
        if self.eat("(") { self.bracketed() } else { self.list(true) }
    }

    /// After `if`.
    fn condition(&mut self) -> Result<Compound, Error> {
        self.eat("/i ");
        self.eat("not ");
        let mut words = vec![self.word()?];
        let first = self.text[words[0].clone()].to_ascii_lowercase();
        let more = match first.as_str() {
            "exist" | "defined" | "errorlevel" => 1,
            _ if first.contains("==") => usize::from(first.ends_with("==")),
            _ => 2,
        };
        for _ in 0..more {
            words.push(self.word()?);
        }
        let mut bodies = vec![self.branch()?];
        if self.eat("else") {
            bodies.push(self.branch()?);
        }
        Ok(Compound { flow: Flow::Case, words, bodies, ..Compound::default() })
    }

    /// After `for`. With `/f` or `/l`, the words in brackets are not the items themselves.
    fn repetition(&mut self) -> Result<Compound, Error> {
        let mut heading = vec![self.word()?];
        while !self.eat("in ") {
            heading.push(self.word()?);
        }
        self.expect("(")?;
        let mut words = Vec::new();
        while !self.eat(")") {
            // Here a comma parts the items as a blank does.
            if !self.eat(",") {
                words.push(self.word_up_to(",)")?);
            }
        }
        self.expect("do")?;
        let variables = Vec::from_iter(heading.pop());
        let is = |word: &Span, option: &str| self.text[word.clone()].eq_ignore_ascii_case(option);
        if heading.iter().any(|word| is(word, "/f") || is(word, "/l")) {
            words.clear();
        }
        let folder = heading.iter().find(|word| !is(word, "/r") && !is(word, "/d")).cloned();
        let beneath = heading.iter().any(|word| is(word, "/r")).then(|| folder.unwrap_or_default());
        Ok(Compound { variables, words, beneath, bodies: vec![self.branch()?], ..Compound::default() })
    }

    fn redirect(&mut self) -> Result<Option<Redirect>, Error> {
        let start = self.at;
        let descriptor = match self.rest().as_bytes() {
            [b'>' | b'<', ..] => None,
            [digit @ b'0'..=b'9', b'>', ..] => Some(i32::from(digit - b'0')),
            _ => return Ok(None),
        };
        self.at += usize::from(descriptor.is_some());
        let operator = [">>", ">&", ">", "<"].into_iter().find(|operator| self.eat(operator)).unwrap_or(">");
        let target = self.word()?;
        Ok(Some(Redirect { span: start..target.end, operator, descriptor, target, heredoc: None }))
    }

    /// An option may follow a command's name with no blank between: `rd/s/q`.
    fn name(&mut self) -> Result<Span, Error> {
        let word = self.word()?;
        if let Some((name, options)) = self.text[word.clone()].split_once('/')
            && !name.is_empty()
            && name.bytes().all(|byte| byte.is_ascii_alphabetic())
            && options.split('/').all(|option| option.len() == 1)
        {
            self.at = word.start + name.len();
        }
        Ok(word.start..self.at)
    }

    fn word(&mut self) -> Result<Span, Error> {
        self.word_up_to("")
    }

    /// A word that these marks end as well.
    fn word_up_to(&mut self, marks: &str) -> Result<Span, Error> {
        self.skip(&[' ', '\t', '\r']);
        let start = self.at;
        while !self.is_at_close() && !self.rest().starts_with(|c| " \t\r\n&|<>".contains(c) || marks.contains(c)) {
            let rest = self.rest();
            self.at += match rest.as_bytes() {
                // A quote that is left open ends with its line.
                [b'"', ..] => rest[1..]
                    .find(['"', '\n'])
                    .map_or(rest.len(), |at| at + 1 + usize::from(rest[1 + at..].starts_with('"'))),
                [b'^', _, ..] => rest.ceil_char_boundary(2),
                _ => rest.ceil_char_boundary(1),
            };
        }
        if self.at > start { Ok(start..self.at) } else { Err(Error::Syntax) }
    }
}
