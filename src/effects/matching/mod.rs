//! Matches a pattern against what a command line runs.
//!
//! The pattern is the user's, unchanged. It is the text that is adapted. Take the pattern `git push.*--force` and
//! this line:
//!
//! ```text
//! echo "git push --force"; git -C app push "--force"
//! ```
//!
//! 1. **Spellings.** The line is tried as written, then without the quotes on its code, and then also without the
//!    options before a verb. That gives `echo "git push --force"; git push --force`.
//! 2. **Parts.** In each spelling, each statement is searched by itself, so that `^` and `$` match at its ends. The
//!    whole line comes last, for matches that span statements.
//! 3. **Masks.** The search runs on a copy in which what the match may not read is NUL, here `·`. A statement keeps
//!    its own data, but not the flags that it only mentions: `echo "git push ··force"`. The whole line has no data at
//!    all: `echo "················"; git push --force`. A match must also begin in code.
//! 4. **Confirmation.** What is found in the second statement is tried again on the unmasked text, so that groups and
//!    look-around see what is really there. Its place is then mapped back to the line as written.
//!
//! If the line has known values, as in `F=--force; git push $F`, it is read once more with those filled in, and the
//! four steps are repeated on that.

mod matcher;

use std::cell::OnceCell;
use std::ops::Range;
use std::rc::Rc;

use matcher::{Matcher, Next, Stop, Visit};

use super::scripts::Parser;
use crate::shell::spelling::Spellings;
use crate::shell::{FilledText, Line};
use crate::text::pattern::{Error, Groups, Pattern};

/// A parsed line, and the forms of it that patterns are tried on. Each is made on first use.
pub struct Script {
    pub line: Rc<Line>,
    spellings: Spellings,
    filled: OnceCell<Vec<Filled>>,
    parser: Parser,
}

/// The line with its known values filled in.
struct Filled {
    text: FilledText,
    parsed: OnceCell<(Line, Spellings)>,
}

/// A match of a pattern, at its place in the line as written.
#[derive(Debug, Clone, Default)]
pub struct Found {
    pub groups: Groups,
    pub captures: Vec<Option<String>>,
    /// The statement in which it begins.
    pub statement: Option<usize>,
    /// Nothing but blanks was left out of the text that matched.
    pub as_written: bool,
    /// It was found with the line's values filled in, so the line need not hold the text that matched.
    pub filled: bool,
}

impl Found {
    pub fn in_text(text: &str, groups: Groups) -> Found {
        let captures = groups.iter().map(|group| group.clone().map(|range| text[range].to_owned())).collect();
        Found { groups, captures, statement: None, as_written: true, filled: false }
    }

    pub fn range(&self) -> Range<usize> {
        self.groups.first().cloned().flatten().unwrap_or_default()
    }
}

impl Script {
    pub(super) fn new(command: &str, parser: Parser) -> Script {
        let line = Rc::new(parser.parse(command));
        Script { line, spellings: Spellings::default(), filled: OnceCell::new(), parser }
    }

    fn filled(&self) -> &[Filled] {
        let unparsed = |text| Filled { text, parsed: OnceCell::new() };
        self.filled.get_or_init(|| FilledText::all(&self.line).into_iter().map(unparsed).collect())
    }

    pub fn filled_texts(&self) -> impl Iterator<Item = &str> {
        self.filled().iter().map(|filled| filled.text.as_str())
    }

    /// The first match that `accept` takes. With `statements`, only those are searched, and it may begin in their data.
    pub fn first(
        &self,
        pattern: &Pattern,
        statements: Option<&[usize]>,
        mut accept: impl FnMut(&Found) -> Result<bool, Error>,
    ) -> Result<Option<Found>, Error> {
        let mut visit = |found| if accept(&found)? { Err(Stop::Accepted(found)) } else { Ok(()) };
        let ending = Matcher::search(&self.line, &self.spellings, pattern, statements, &mut visit).and_then(|()| {
            self.filled().iter().try_for_each(|it| self.search_filled(it, pattern, statements, &mut visit))
        });
        match ending {
            Ok(()) => Ok(None),
            Err(Stop::Accepted(found)) => Ok(Some(found)),
            Err(Stop::Failed(error)) => Err(error),
        }
    }

    /// Every match. One place may be found several times; the find within a statement comes first.
    pub fn all(&self, pattern: &Pattern) -> Result<Vec<Found>, Error> {
        let mut all = Vec::new();
        let turn_down = |found: &Found| {
            all.push(found.clone());
            Ok(false)
        };
        self.first(pattern, None, turn_down).map(|_| all)
    }

    /// Reports each match at its place in the line as written.
    fn search_filled(&self, filled: &Filled, pattern: &Pattern, only: Option<&[usize]>, visit: &mut Visit) -> Next {
        let text = &filled.text;
        let (line, spellings) = filled.parsed.get_or_init(|| (self.parser.parse(text.as_str()), Spellings::default()));
        let original = |statement: usize| self.line.statement_of(text.to_line(line.statements[statement].span.clone()));
        let counterparts = only.map(|wanted| {
            let is_wanted = |statement: &usize| original(*statement).is_some_and(|found| wanted.contains(&found));
            (0..line.statements.len()).filter(is_wanted).collect::<Vec<_>>()
        });
        Matcher::search(line, spellings, pattern, counterparts.as_deref(), &mut |mut found| {
            found.groups.iter_mut().flatten().for_each(|group| *group = text.to_line(group.clone()));
            visit(Found { statement: self.line.statement_of(found.range()), as_written: false, filled: true, ..found })
        })
    }
}

/// The command in which a match begins, with its wrappers peeled.
pub fn command_of(line: &Line, found: &Found) -> Option<usize> {
    let range = found.range();
    let lead = line.text.get(range.clone())?.find(|c: char| !c.is_whitespace() && !";&|(".contains(c));
    let after = line.commands.partition_point(|command| command.at <= range.start + lead.unwrap_or(0));
    let in_statement = |index: &usize| Some(line.commands[*index].statement) == found.statement;
    // A match that begins at an assignment belongs to the command after it.
    let next = Some(after).filter(|_| after < line.commands.len());
    let nearest = (0..after).rev().take(64).chain(next).find(in_statement)?;
    (nearest..line.commands.len()).filter(in_statement).find(|index| !line.commands[*index].is_wrapper)
}
