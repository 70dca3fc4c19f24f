//! Matches a pattern against what a command line runs.
//!
//! The pattern is the user's, unchanged. It is searched for in a probe, a copy of the text in which the data
//! that the match may not read is NUL, and each find is confirmed on the real text. There is a probe for each
//! statement, which keeps its own data, and one for the whole script, in each spelling.

use std::borrow::Cow;
use std::cell::OnceCell;
use std::ops::{ControlFlow, Range};
use std::rc::Rc;

use crate::pattern::{Error, Groups, Pattern, Search, next_char};
use crate::shell::Line;
use crate::shell::spelling::Spelling;

/// How many times over a text may be scanned for matches that are then turned down.
const RESCANS: usize = 32;
const FREE_SCAN: usize = 1 << 22;
/// How far a match may reach that is anchored at one statement and goes on into the next.
const ANCHORED_REACH: usize = 2048;

pub struct Script {
    pub line: Rc<Line>,
    tidy: OnceCell<Spelling>,
    plain: OnceCell<Option<Spelling>>,
    flat: OnceCell<Option<Spelling>>,
}

/// A match. Positions are in the line as written.
#[derive(Debug, Clone, Default)]
pub struct Found {
    pub groups: Groups,
    pub captures: Vec<Option<String>>,
    /// The statement in which it begins.
    pub statement: Option<usize>,
    /// It is in the tidy spelling, so that nothing but blanks lies hidden in it.
    pub as_written: bool,
}

impl Found {
    pub fn in_text(text: &str, groups: Groups) -> Found {
        let captures = groups.iter().map(|group| group.clone().map(|range| text[range].to_owned())).collect();
        Found { groups, captures, statement: None, as_written: true }
    }

    pub fn range(&self) -> Range<usize> {
        self.groups.first().cloned().flatten().unwrap_or_default()
    }
}

/// The whole script or one statement, in one spelling.
struct Part<'a> {
    spelling: &'a Spelling,
    statement: Option<usize>,
    text: Cow<'a, str>,
    probe: Cow<'a, str>,
    /// For each piece, where it begins here and its range in the spelling. Heredocs are pieces of their own.
    pieces: Vec<(usize, Range<usize>)>,
}

impl<'a> Part<'a> {
    fn script(spelling: &'a Spelling) -> Part<'a> {
        let pieces = vec![(0, 0..spelling.text.len())];
        Part { spelling, statement: None, text: (&spelling.text).into(), probe: (&spelling.code_only).into(), pieces }
    }

    fn statement(line: &Line, spelling: &'a Spelling, index: usize) -> Part<'a> {
        let statement = &line.statements[index];
        let spelt = |range: &Range<usize>| spelling.locate(range.start)..spelling.locate(range.end);
        let mut part = Part { spelling, statement: Some(index), text: "".into(), probe: "".into(), pieces: Vec::new() };
        for range in statement.ranges().map(|range| spelt(&range)) {
            let (text, probe) = (&spelling.text[range.clone()], &spelling.defused[range.clone()]);
            if part.pieces.is_empty() {
                (part.text, part.probe) = (text.into(), probe.into());
            } else {
                part.text.to_mut().extend(["\n", text]);
                part.probe.to_mut().extend(["\n", probe]);
            }
            part.pieces.push((part.text.len() - text.len(), range));
        }
        let span = part.pieces[0].1.clone();
        for compound in statement.compounds.iter().map(spelt).filter(|c| span.start <= c.start && c.end <= span.end) {
            let here = compound.start - span.start..compound.end - span.start;
            part.probe.to_mut().replace_range(here, &spelling.code_only[compound]);
        }
        part
    }

    fn to_spelling(&self, at: usize) -> usize {
        let (start, range) = &self.pieces[self.pieces.partition_point(|(start, _)| *start <= at) - 1];
        (range.start + at - start).min(range.end)
    }

    /// The offset here of the line's offset `at`, within the piece that holds `near`.
    fn locate(&self, at: usize, near: usize) -> usize {
        let (start, range) = &self.pieces[self.pieces.partition_point(|(start, _)| *start <= near) - 1];
        start + self.spelling.locate(at).clamp(range.start, range.end) - range.start
    }
}

type Visit<'a> = dyn FnMut(Found) -> Result<ControlFlow<()>, Error> + 'a;

struct Hunt<'a> {
    script: &'a Script,
    pattern: &'a Pattern,
    /// The whole text of the spelling at hand.
    whole: Search<'a>,
    /// That of the tidy spelling, while the plain one is at hand.
    tidy: Option<Search<'a>>,
    /// The flat spelling, if the pattern has a negative look-around to try on it.
    flat: Option<(&'a Spelling, Search<'a>)>,
    /// The line does not begin with what the pattern's opening `^(?!…)` denies, so later statements may match.
    undenied: bool,
    /// A match may begin in the statement's data.
    in_data: bool,
}

impl Script {
    pub fn new(line: Line) -> Script {
        Script { line: Rc::new(line), tidy: OnceCell::new(), plain: OnceCell::new(), flat: OnceCell::new() }
    }

    fn tidy(&self) -> &Spelling {
        self.tidy.get_or_init(|| Spelling::tidy(&self.line))
    }

    /// The first match that `accept` takes.
    pub fn first(
        &self,
        pattern: &Pattern,
        accept: impl FnMut(&Found) -> Result<bool, Error>,
    ) -> Result<Option<Found>, Error> {
        self.first_in(pattern, None, accept)
    }

    /// The same, but with `statements` only in those, where a match may then also begin in data.
    pub fn first_in(
        &self,
        pattern: &Pattern,
        statements: Option<&[usize]>,
        mut accept: impl FnMut(&Found) -> Result<bool, Error>,
    ) -> Result<Option<Found>, Error> {
        let mut first = None;
        self.search(pattern, statements, &mut |found| {
            first = accept(&found)?.then_some(found);
            Ok(if first.is_some() { ControlFlow::Break(()) } else { ControlFlow::Continue(()) })
        })?;
        Ok(first)
    }

    /// Every match. One place may be found several times; the find within a statement comes first.
    pub fn each(&self, pattern: &Pattern, mut visit: impl FnMut(Found)) -> Result<(), Error> {
        self.search(pattern, None, &mut |found| {
            visit(found);
            Ok(ControlFlow::Continue(()))
        })
    }

    fn search(&self, pattern: &Pattern, statements: Option<&[usize]>, visit: &mut Visit<'_>) -> Result<(), Error> {
        let (tidy, features) = (Search::new(&self.tidy().text), pattern.features());
        let flat = || self.flat.get_or_init(|| Spelling::flat(&self.line)).as_ref();
        let mut hunt = Hunt {
            script: self,
            pattern,
            whole: tidy,
            tidy: None,
            flat: features.negates.then(flat).flatten().map(|flat| (flat, Search::new(&flat.text))),
            undenied: features.denial_len > 0 && pattern.denial()?.find(tidy.at(0))?.is_some(),
            in_data: statements.is_some(),
        };
        if hunt.spelling(self.tidy(), statements, visit)?.is_break() {
            return Ok(());
        }
        if let Some(plain) = self.plain.get_or_init(|| Spelling::plain(&self.line)) {
            (hunt.whole, hunt.tidy) = (Search::new(&plain.text), Some(tidy));
            if hunt.spelling(plain, statements, visit)?.is_break() {
                return Ok(());
            }
        }
        let Some(flat) = flat() else { return Ok(()) };
        (hunt.whole, hunt.tidy) = (Search::new(&flat.text), Some(tidy));
        // A match that stops in the prose has read it, and there a line's end is one.
        let mut if_past_prose = |found: Found| match [found.range().start, found.range().end.saturating_sub(1)] {
            ends if ends.iter().any(|at| self.line.marks.is_prose(*at)) => Ok(ControlFlow::Continue(())),
            _ => visit(found),
        };
        hunt.spelling(flat, statements, &mut if_past_prose).map(drop)
    }

    /// The statement in which a match at `range` of the line begins, separators aside.
    pub fn statement_of(&self, range: Range<usize>) -> Option<usize> {
        let text = self.line.text.as_bytes().get(range.clone()).unwrap_or_default();
        let first = text.iter().position(|byte| !b" \t\n;&|('\"`".contains(byte));
        self.line.marks.statement_at(range.start + first.unwrap_or(0))
    }
}

impl Hunt<'_> {
    fn spelling(
        &self,
        spelling: &Spelling,
        only: Option<&[usize]>,
        visit: &mut Visit<'_>,
    ) -> Result<ControlFlow<()>, Error> {
        let (line, features) = (&self.script.line, self.pattern.features());
        let all = 0..if only.is_some() { 0 } else { line.statements.len() };
        for index in all.chain(only.unwrap_or_default().iter().copied()) {
            let (part, statement) = (Part::statement(line, spelling, index), &line.statements[index]);
            let undenied = self.undenied && self.pattern.denial()?.find(Search::new(&part.text).at(0))?.is_some();
            let overlooks_prefixes = features.caret && !features.looks_behind && (undenied || !features.denies_start);
            let starts = statement.starts.iter().filter(|_| overlooks_prefixes).map(|at| part.locate(*at, 0));
            let ends = statement.ends.iter().rev().filter(|_| features.dollar).map(|at| part.locate(*at, 0));
            for start in std::iter::once(0).chain(starts) {
                for end in ends.clone().filter(|end| *end > start).chain([part.text.len()]) {
                    if self.part(&part, start..end, visit)?.is_break() {
                        return Ok(ControlFlow::Break(()));
                    }
                }
            }
        }
        if only.is_some() {
            return Ok(ControlFlow::Continue(()));
        }
        // `^sleep 5 &&` begins at any statement, and goes on past its end.
        let (script, len) = (Part::script(spelling), spelling.text.len());
        let statements = line.statements.iter().filter(|_| features.caret && features.joins && !features.denies_start);
        let starts = statements.flat_map(|statement| std::iter::once(&statement.span.start).chain(&statement.starts));
        let later = starts.map(|at| spelling.locate(*at)).filter(|start| *start > 0);
        let windows = later.map(|start| start..spelling.text.floor_char_boundary(start + ANCHORED_REACH));
        for window in std::iter::once(0..len).chain(windows.filter(|window| !features.dollar || window.end == len)) {
            if self.part(&script, window, visit)?.is_break() {
                return Ok(ControlFlow::Break(()));
            }
        }
        Ok(ControlFlow::Continue(()))
    }

    /// Searches `window` of a part, as if the text began and ended there.
    fn part(&self, part: &Part<'_>, window: Range<usize>, visit: &mut Visit<'_>) -> Result<ControlFlow<()>, Error> {
        let marks = &self.script.line.marks;
        let probe = Search::new(&part.probe[window.clone()]);
        let mut real = None;
        let (mut from, mut wasted) = (0, 0);
        while let Some(found) = self.pattern.find(if window.start > 0 { probe.at(0) } else { probe.from(from) })? {
            let lead = probe.text()[found.clone()].find(|c: char| !c.is_whitespace() && !"'\"".contains(c));
            let begin = window.start + found.start + lead.unwrap_or(0);
            let at = part.spelling.to_line(part.to_spelling(begin));
            let foreign = part.statement.is_some() && marks.statement_at(at) != part.statement;
            let mut next = next_char(probe.text(), found.start);
            if !self.in_data && (marks.is_data(at) || foreign) {
                next = next.max(part.locate(marks.run_end(at), begin) - window.start);
            } else if let Some(confirmed) = self.confirm(
                part,
                &window,
                *real.get_or_insert_with(|| Search::new(&part.text[window.clone()])),
                found.start,
            )? {
                if visit(confirmed)?.is_break() {
                    return Ok(ControlFlow::Break(()));
                }
                // A match that is turned down may reach over later ones, but those are found in their statements.
                next = next.max(found.end);
            }
            wasted += found.end.saturating_sub(next);
            if window.start > 0 || wasted > FREE_SCAN + RESCANS * window.len() {
                break;
            }
            from = if next < window.len() { part.text.ceil_char_boundary(next) } else { next };
        }
        Ok(ControlFlow::Continue(()))
    }

    /// Tries the pattern at `offset` of the window again, on text that hides nothing.
    fn confirm(
        &self,
        part: &Part<'_>,
        window: &Range<usize>,
        real: Search<'_>,
        offset: usize,
    ) -> Result<Option<Found>, Error> {
        let (features, spelling) = (self.pattern.features(), part.spelling);
        let spelt = part.to_spelling(window.start + offset);
        let looks_around = features.looks_ahead || features.looks_behind;
        let denies = features.denies_start && !(self.undenied && part.statement.is_some());
        let mut on_whole = denies || looks_around && !features.caret && !features.dollar;
        let mut search = if on_whole { self.whole.at(spelt) } else { real.at(offset) };
        if !real.text().is_char_boundary(offset) || !self.whole.text().is_char_boundary(spelt) {
            return Ok(None);
        }
        let Some(mut groups) = self.pattern.groups(search)? else { return Ok(None) };
        // On the whole text, a greedy match may have run on into later statements.
        let overran = groups[0].as_ref().is_some_and(|whole| whole.end > part.to_spelling(window.end));
        if on_whole
            && overran
            && !denies
            && let Some(own) = self.pattern.groups(real.at(offset))?
        {
            (on_whole, search, groups) = (false, real, own);
        }

        // What a spelling or a closing `| tail` leaves out is really there, and look-around gets to see it. It
        // also sees past the line ends in a message.
        let in_line = spelling.to_line(spelt);
        let cut = (part.statement.is_some() && window.end < part.text.len())
            .then(|| Search::new(&part.text[window.start..]).at(offset));
        let written = self.tidy.map(|tidy| tidy.at(self.script.tidy().locate(in_line)));
        let flat = self.flat.map(|(flat, all)| match flat.locate(in_line) {
            at if features.caret => all.slice(at..flat.text.len()).at(0),
            at => all.at(at),
        });
        for fuller in cut.into_iter().chain(written).chain(flat).filter(|_| features.negates) {
            if self.pattern.find(fuller)?.is_none() && self.pattern.permissive()?.find(fuller)?.is_some() {
                return Ok(None);
            }
        }

        let mut found = Found { as_written: self.tidy.is_none(), ..Found::in_text(search.text(), groups) };
        for group in found.groups.iter_mut().flatten() {
            let in_spelling = |at: usize| if on_whole { at } else { part.to_spelling(window.start + at) };
            let start = in_spelling(group.start);
            *group = spelling.range_to_line(start..in_spelling(group.end).max(start));
        }
        found.statement = part.statement.or_else(|| self.script.statement_of(found.range()));
        Ok(Some(found))
    }
}
