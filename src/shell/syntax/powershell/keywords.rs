//! The statements that begin with a keyword: conditions, loops, functions and their parameters.

use super::parser::Parser;
use super::tokens;
use crate::shell::syntax::tree::{Compound, Error, Flow, Parameter, Pipeline, Span, StageKind};

type Body = Vec<Pipeline>;

fn of(flow: Flow, bodies: Vec<Body>) -> Compound {
    Compound { flow, bodies, ..Compound::default() }
}

fn require(is_there: bool) -> Result<(), Error> {
    if is_there { Ok(()) } else { Err(Error::Syntax) }
}

impl Parser<'_> {
    /// `None` if no keyword begins here.
    pub fn keyword_statement(&mut self) -> Result<Option<Compound>, Error> {
        let (start, keyword) = (self.at, self.keyword());
        self.at += keyword.len();
        let next = self.rest().trim_start();
        Ok(Some(match keyword.as_str() {
            "if" => self.branches()?,
            "while" => of(Flow::Loop, vec![self.condition()?, self.block()?]),
            "for" => of(Flow::Loop, vec![self.condition()?, Vec::new(), self.block()?]),
            "do" => {
                let body = self.block()?;
                require(self.eat_keyword("while until"))?;
                of(Flow::Loop, vec![self.condition()?, body])
            }
            "foreach" if next.starts_with('(') => self.foreach()?,
            "switch" => self.switch()?,
            // Any of its blocks may be cut short or left out, as the body of a loop may.
            "try" => {
                let mut body = self.block()?;
                while self.eat_keyword("catch finally") {
                    self.skip_to(&['{'])?;
                    body.extend(self.block()?);
                }
                of(Flow::Loop, vec![body])
            }
            "function" | "filter" => self.function()?,
            "trap" => Compound { opaque: vec![self.skip_to(&['{'])?], ..of(Flow::Function, vec![self.block()?]) },
            "begin" | "process" | "end" if next.starts_with('{') => of(Flow::Group, vec![self.block()?]),
            "param" => Compound { parameters: self.parameters()?, ..of(Flow::Group, Vec::new()) },
            "return" | "throw" | "break" | "continue" => {
                self.skip_blanks();
                // What follows is an ordinary statement, and the success of the line proves nothing after it.
                self.partial = true;
                of(Flow::Group, Vec::new())
            }
            _ => {
                self.at = start;
                return Ok(None);
            }
        }))
    }

    /// The word of letters that begins here, in lower case, if it could be a keyword.
    fn keyword(&self) -> String {
        let rest = self.rest();
        let len = rest.bytes().take(16).take_while(u8::is_ascii_alphabetic).count();
        let stands_alone = !rest[len..].starts_with(|c: char| !c.is_whitespace() && !"({;}".contains(c));
        if stands_alone { rest[..len].to_ascii_lowercase() } else { String::new() }
    }

    /// Passes over any space and one of these keywords, if one comes next.
    fn eat_keyword(&mut self, keywords: &str) -> bool {
        let before = self.at;
        self.skip_lines();
        let keyword = self.keyword();
        let is_here = tokens::is_among(keywords, &keyword);
        self.at = if is_here { self.at + keyword.len() } else { before };
        is_here
    }

    /// Passes over any space and line ends, and then over `mark` if that comes next.
    fn eat_next(&mut self, mark: &str) -> bool {
        self.skip_lines();
        self.eat(mark)
    }

    fn expect(&mut self, mark: &str) -> Result<(), Error> {
        require(self.eat_next(mark))
    }

    /// Goes to the next of these marks outside strings and brackets, and returns what it has passed over.
    fn skip_to(&mut self, marks: &[char]) -> Result<Span, Error> {
        self.skip_lines();
        let mut passed = self.at..self.at;
        while !self.rest().starts_with(marks) {
            if self.rest().is_empty() || self.rest().starts_with([')', '}']) {
                return Err(Error::Syntax);
            }
            self.at = tokens::part_end(self.text, self.at)?;
            passed.end = self.at;
            self.skip_lines();
        }
        Ok(passed)
    }

    pub fn block(&mut self) -> Result<Body, Error> {
        self.between("{", "}")
    }

    fn between(&mut self, open: &str, close: &str) -> Result<Body, Error> {
        self.expect(open)?;
        let body = self.nested(Parser::statements)?;
        self.expect(close).map(|()| body)
    }

    fn condition(&mut self) -> Result<Body, Error> {
        // `(-not (Test-Path a))` is what bash writes as `! test -e a`.
        let negated = self.rest().trim_start().strip_prefix('(').map(str::trim_start).and_then(|inside| {
            let test = inside.strip_prefix("-not").or(inside.strip_prefix('!'))?.trim_start();
            let open = test.starts_with('(').then(|| self.text.len() - test.len())?;
            self.text[tokens::part_end(self.text, open).ok()?..].trim_start().starts_with(')').then_some(open)
        });
        let Some(open) = negated else { return self.between("(", ")") };
        self.at = open;
        let mut body = self.between("(", ")")?;
        body.iter_mut().for_each(|pipeline| pipeline.negated = true);
        self.expect(")").map(|()| body)
    }

    /// After `if`.
    fn branches(&mut self) -> Result<Compound, Error> {
        let mut bodies = vec![self.condition()?, self.block()?];
        while self.eat_keyword("elseif") {
            bodies.extend([self.condition()?, self.block()?]);
        }
        if self.eat_keyword("else") {
            bodies.push(self.block()?);
        }
        Ok(of(Flow::If, bodies))
    }

    fn foreach(&mut self) -> Result<Compound, Error> {
        self.expect("(")?;
        self.skip_lines();
        let variables = vec![self.word()?];
        require(self.eat_keyword("in"))?;
        let items = self.skip_to(&[')'])?;
        self.expect(")")?;
        Ok(Compound { variables, items: Some(items), ..of(Flow::Loop, vec![self.block()?]) })
    }

    fn switch(&mut self) -> Result<Compound, Error> {
        // With `-File` it reads a file, and its `$_` is not followed.
        self.partial = true;
        let mut compound = Compound { opaque: vec![self.skip_to(&['{'])?], ..of(Flow::Case, Vec::new()) };
        self.expect("{")?;
        while !self.eat_next("}") {
            if !self.eat(";") {
                // A label may be a block itself.
                let start = self.at;
                if self.rest().starts_with('{') {
                    self.at = tokens::part_end(self.text, start)?;
                }
                compound.opaque.push(start..self.skip_to(&['{'])?.end);
                compound.bodies.push(self.block()?);
            }
        }
        Ok(compound)
    }

    fn function(&mut self) -> Result<Compound, Error> {
        let words = vec![self.skip_to(&['(', '{'])?];
        let mut parameters = if self.rest().starts_with('(') { self.parameters()? } else { Vec::new() };
        let mut body = self.block()?;
        // `function f { param($a) … }` is `function f($a) { … }`.
        if let Some(StageKind::Compound(first)) = body.first_mut().map(|first| &mut first.stages[0].kind)
            && first.flow == Flow::Group
        {
            parameters.append(&mut first.parameters);
        }
        Ok(Compound { words, parameters, ..of(Flow::Function, vec![body]) })
    }

    /// Passes over the `[CmdletBinding()]` before a `param`.
    pub fn skip_binding(&mut self) -> Result<(), Error> {
        const BINDING: &str = "[CmdletBinding(";
        if self.rest().get(..BINDING.len()).is_some_and(|start| start.eq_ignore_ascii_case(BINDING)) {
            self.partial = true;
            self.skip_to(&[']'])?;
            self.expect("]")?;
            self.skip_lines();
        }
        Ok(())
    }

    /// `([string]$Path = 'dist', [switch]$Force)`
    fn parameters(&mut self) -> Result<Vec<Parameter>, Error> {
        // An attribute may change a value, or run code of its own.
        self.partial = true;
        self.expect("(")?;
        let mut parameters = Vec::new();
        while !self.eat_next(")") {
            let attributes = self.skip_to(&['$'])?;
            let name = self.at..tokens::variable_end(self.text, self.at).ok_or(Error::Syntax)?;
            self.at = name.end;
            let default = if self.eat_next("=") { Some(self.skip_to(&[',', ')'])?) } else { None };
            self.eat(",");
            parameters.push(Parameter { attributes, name, default });
        }
        Ok(parameters)
    }
}
