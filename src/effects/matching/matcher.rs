//! One pattern on one line: each spelling, each part of it, and the confirmation of what is found there.

use std::borrow::Cow;
use std::ops::Range;

use super::Found;
use crate::shell::Line;
use crate::shell::spelling::{Form, Spelling, Spellings};
use crate::text::pattern::{Error, Pattern, Search, next_char};

/// How many times over a text may be scanned for matches that are then turned down.
const RESCANS: usize = 32;
const FREE_SCAN: usize = 1 << 22;
/// How far a match may reach that is anchored at one statement and goes on into the next.
const ANCHORED_REACH: usize = 2048;

/// Why a search ends early.
pub enum Stop {
    Accepted(Found),
    Failed(Error),
}

impl From<Error> for Stop {
    fn from(error: Error) -> Stop {
        Stop::Failed(error)
    }
}

/// `Ok` if the search goes on.
pub type Next = Result<(), Stop>;
pub type Visit<'a> = dyn FnMut(Found) -> Next + 'a;

/// A search in one spelling.
pub struct Matcher<'a> {
    line: &'a Line,
    pattern: &'a Pattern,
    form: Form,
    spelling: &'a Spelling,
    /// All of that spelling.
    whole: Search<'a>,
    /// The other spellings in which a negative look-around may find what this one leaves out or cuts short.
    fuller: Vec<(Form, &'a Spelling, Search<'a>)>,
    /// The pattern opens with `^(?!…)`, and the line as a whole does not begin with that exception.
    line_is_not_exempt: bool,
    /// Only these statements are searched, and a match may begin in their data.
    only: Option<&'a [usize]>,
    /// Every match begins with a quote mark, so the pattern is about quoted text.
    is_about_quotes: bool,
}

impl<'a> Matcher<'a> {
    pub fn search(
        line: &'a Line,
        spellings: &'a Spellings,
        pattern: &'a Pattern,
        only: Option<&'a [usize]>,
        visit: &mut Visit<'_>,
    ) -> Next {
        let (features, opening) = (pattern.features(), pattern.opening());
        for form in Form::ALL {
            let Some(spelling) = spellings.get(line, form) else { continue };
            if only.is_none() && !may_begin_in_code(spelling, opening) {
                continue;
            }
            let others = [Form::Written, Form::Flat].into_iter().filter(|other| features.negates && *other != form);
            let fuller =
                others.filter_map(|form| spellings.get(line, form).map(|it| (form, it, Search::new(&it.text))));
            let (fuller, whole) = (fuller.collect(), Search::new(&spelling.text));
            let written = spellings.get(line, Form::Written).unwrap_or(spelling);
            let line_is_not_exempt = features.denial_len > 0 && is_not_exempt(pattern, &written.text)?;
            let is_about_quotes = !opening.is_empty() && opening.iter().all(|text| text.starts_with(['"', '\'']));
            let matcher =
                Matcher { line, pattern, form, spelling, whole, fuller, line_is_not_exempt, only, is_about_quotes };
            if let Some(statements) = only {
                statements.iter().try_for_each(|index| matcher.statement(*index, visit))?;
            } else {
                (0..line.statements.len()).try_for_each(|index| matcher.statement(index, visit))?;
                matcher.whole_line(visit)?;
            }
        }
        Ok(())
    }

    /// Searches a statement from each place where `^` matches to each place where `$` does.
    fn statement(&self, index: usize, visit: &mut Visit<'_>) -> Next {
        let (statement, features) = (&self.line.statements[index], self.pattern.features());
        let part = Part::statement(self.line, self.spelling, index, self.is_about_quotes);
        let mut starts = vec![0];
        // `^(?!timeout).*wget` must not get past `timeout` by starting after it.
        if features.caret
            && !features.looks_behind
            && (!features.denies_start || self.line_is_not_exempt && is_not_exempt(self.pattern, &part.text)?)
        {
            starts.extend(statement.starts.iter().map(|at| part.locate(*at, 0)));
        }
        let ends = if features.dollar { &statement.ends[..] } else { &[] };
        for start in starts {
            let early_ends = ends.iter().rev().map(|at| part.locate(*at, 0)).filter(|end| *end > start);
            early_ends.chain([part.text.len()]).try_for_each(|end| self.window(&part, start..end, visit))?;
        }
        Ok(())
    }

    fn whole_line(&self, visit: &mut Visit<'_>) -> Next {
        let (spelling, features) = (self.spelling, self.pattern.features());
        let (part, len) = (Part::whole(spelling), spelling.text.len());
        self.window(&part, 0..len, visit)?;
        if !features.caret || !features.joins || features.denies_start {
            return Ok(());
        }
        // `^sleep 5 &&` begins at any statement, and goes on past its end.
        let starts = self.line.statements.iter().flat_map(|it| std::iter::once(&it.span.start).chain(&it.starts));
        for start in starts.map(|at| spelling.locate(*at)) {
            let end = spelling.text.floor_char_boundary(start + ANCHORED_REACH);
            let cuts_off_end = features.dollar && end < len;
            if start > 0 && !cuts_off_end {
                self.window(&part, start..end, visit)?;
            }
        }
        Ok(())
    }

    /// Searches `window` of a part, as if the text began and ended there. A later window is searched only at its start.
    fn window(&self, part: &Part<'_>, window: Range<usize>, visit: &mut Visit<'_>) -> Next {
        let marks = &self.line.marks;
        let masked = Search::new(&part.masked[window.clone()]);
        let real = std::cell::LazyCell::new(|| Search::new(&part.text[window.clone()]));
        let (mut from, mut rescanned) = (0, 0);
        while let Some(found) = self.pattern.find(if window.start > 0 { masked.at(0) } else { masked.from(from) })? {
            let begin = window.start + found.start + self.lead_in(&masked.text()[found.clone()]);
            let in_line = part.to_line(begin);
            let is_elsewhere = part.statement.is_some() && marks.statement_at(in_line) != part.statement;
            let mut next = next_char(masked.text(), found.start);
            if self.only.is_none() && (marks.is_data(in_line) || is_elsewhere) {
                next = next.max(part.locate(marks.run_end(in_line), begin) - window.start);
            } else if let Some(confirmed) = self.confirm(part, &window, *real, found.start)? {
                if !self.has_read_flattened_prose(&confirmed) {
                    visit(confirmed)?;
                }
                // A match that is turned down may reach over later ones, but those are found in their statements.
                next = next.max(found.end);
            }
            rescanned += found.end.saturating_sub(next);
            if window.start > 0 || rescanned > FREE_SCAN + RESCANS * window.len() {
                break;
            }
            from = if next < window.len() { part.text.ceil_char_boundary(next) } else { next };
        }
        Ok(())
    }

    /// How many blanks and quote marks come before the byte that decides whether a match begins in code.
    fn lead_in(&self, matched: &str) -> usize {
        matched.find(|c: char| self.is_about_quotes || !c.is_whitespace() && c != '"' && c != '\'').unwrap_or(0)
    }

    /// The flat spelling is for passing over prose. A match that stops in the prose must respect its line ends.
    fn has_read_flattened_prose(&self, found: &Found) -> bool {
        let (range, marks) = (found.range(), &self.line.marks);
        self.form == Form::Flat && (marks.is_prose(range.start) || marks.is_prose(range.end.saturating_sub(1)))
    }

    /// Tries the pattern at `offset` of the window again, on `real`, which masks nothing.
    fn confirm(&self, part: &Part, window: &Range<usize>, real: Search, offset: usize) -> Result<Option<Found>, Error> {
        let features = self.pattern.features();
        let in_spelling = part.to_spelling(window.start + offset);
        if !real.text().is_char_boundary(offset) || !self.whole.text().is_char_boundary(in_spelling) {
            return Ok(None);
        }
        // Look-around sees the whole line, unless an anchor ties the pattern to its statement.
        let exception_reads_line = features.denies_start && !(self.line_is_not_exempt && part.statement.is_some());
        let looks_around = (features.looks_ahead || features.looks_behind) && !features.caret && !features.dollar;
        let mut on_whole = exception_reads_line || looks_around;
        let first_try = if on_whole { self.whole.at(in_spelling) } else { real.at(offset) };
        let Some(mut groups) = self.pattern.groups(first_try)? else { return Ok(None) };
        // There, a greedy match may have run on into later statements.
        if on_whole
            && !exception_reads_line
            && groups[0].as_ref().is_some_and(|all| all.end > part.to_spelling(window.end))
            && let Some(own) = self.pattern.groups(real.at(offset))?
        {
            on_whole = false;
            groups = own;
        }
        if features.negates && self.is_ruled_out(part, window, offset)? {
            return Ok(None);
        }

        let mut found = Found::in_text(if on_whole { self.whole.text() } else { real.text() }, groups);
        for group in found.groups.iter_mut().flatten() {
            let to_spelling = |at: usize| if on_whole { at } else { part.to_spelling(window.start + at) };
            let start = to_spelling(group.start);
            *group = self.spelling.range_to_line(start..to_spelling(group.end).max(start));
        }
        found.as_written = self.form == Form::Written;
        found.statement = part.statement.or_else(|| self.line.statement_of(found.range()));
        Ok(Some(found))
    }

    /// Whether a negative look-around fails on text that is really there, though this window does not show it: what
    /// the spelling leaves out, a closing `| tail`, or what follows a line end in a message.
    fn is_ruled_out(&self, part: &Part<'_>, window: &Range<usize>, offset: usize) -> Result<bool, Error> {
        let in_line = part.to_line(window.start + offset);
        let mut searches = Vec::new();
        if part.statement.is_some() && window.end < part.text.len() {
            searches.push(Search::new(&part.text[window.start..]).at(offset));
        }
        for (form, spelling, all) in &self.fuller {
            let at = spelling.locate(in_line);
            let begins_here = *form == Form::Flat && self.pattern.features().caret;
            searches.push(if begins_here { all.slice(at..spelling.text.len()).at(0) } else { all.at(at) });
        }
        for search in searches {
            if self.pattern.find(search)?.is_none() && self.pattern.permissive()?.find(search)?.is_some() {
                return Ok(true);
            }
        }
        Ok(false)
    }
}

/// Whether a text gets past the `^(?!…)` that the pattern opens with.
fn is_not_exempt(pattern: &Pattern, text: &str) -> Result<bool, Error> {
    Ok(pattern.denial()?.find(Search::new(text).at(0))?.is_some())
}

/// `false` if what every match opens with is only in data. A heredoc full of commands then costs no compile.
fn may_begin_in_code(spelling: &Spelling, opening: &[String]) -> bool {
    let (text, code) = (spelling.text.as_bytes(), spelling.code_only.as_bytes());
    let begins = |word: &String| {
        let Some(first) = word.bytes().next().filter(|first| !b"\"'".contains(first)) else { return true };
        let is_here =
            |at: usize| text.get(at..at + word.len()).is_some_and(|here| here.eq_ignore_ascii_case(word.as_bytes()));
        memchr::memchr2_iter(first, first.to_ascii_uppercase(), code).any(is_here)
    };
    opening.is_empty() || opening.iter().any(begins)
}

/// The piece of text that one search reads: a statement, or the whole line, in one spelling.
struct Part<'a> {
    spelling: &'a Spelling,
    statement: Option<usize>,
    text: Cow<'a, str>,
    /// `text` with NUL for each byte that a match may not read.
    masked: Cow<'a, str>,
    /// A statement's heredocs stand apart from it in the line, so each is a piece of its own.
    pieces: Vec<Piece>,
}

struct Piece {
    /// Where it begins in the part.
    start: usize,
    in_spelling: Range<usize>,
}

impl<'a> Part<'a> {
    fn whole(spelling: &'a Spelling) -> Part<'a> {
        Part::new(spelling, None, &spelling.code_only, 0..spelling.text.len())
    }

    fn new(spelling: &'a Spelling, statement: Option<usize>, masked: &'a str, span: Range<usize>) -> Part<'a> {
        let (text, masked) = (spelling.text[span.clone()].into(), masked[span.clone()].into());
        Part { spelling, statement, text, masked, pieces: vec![Piece { start: 0, in_spelling: span }] }
    }

    /// With `reads_mentions`, a flag or a `$NAME` in the statement's data is not masked.
    fn statement(line: &Line, spelling: &'a Spelling, index: usize, reads_mentions: bool) -> Part<'a> {
        let statement = &line.statements[index];
        let masked = if reads_mentions { &spelling.text } else { &spelling.without_mentions };
        let spelt = |range: Range<usize>| spelling.locate(range.start)..spelling.locate(range.end);
        let span = spelt(statement.span.clone());
        let mut part = Part::new(spelling, Some(index), masked, span.clone());
        for heredoc in statement.ranges().skip(1).map(spelt) {
            part.pieces.push(Piece { start: part.text.len() + 1, in_spelling: heredoc.clone() });
            part.text.to_mut().extend(["\n", &spelling.text[heredoc.clone()]]);
            part.masked.to_mut().extend(["\n", &masked[heredoc]]);
        }
        // The data in a loop or a group belongs to the statements inside it.
        for compound in statement.compounds.iter().cloned().map(spelt) {
            if span.start <= compound.start && compound.end <= span.end {
                let here = compound.start - span.start..compound.end - span.start;
                part.masked.to_mut().replace_range(here, &spelling.code_only[compound]);
            }
        }
        part
    }

    fn piece_at(&self, at: usize) -> &Piece {
        &self.pieces[self.pieces.partition_point(|piece| piece.start <= at) - 1]
    }

    fn to_spelling(&self, at: usize) -> usize {
        let piece = self.piece_at(at);
        (piece.in_spelling.start + at - piece.start).min(piece.in_spelling.end)
    }

    fn to_line(&self, at: usize) -> usize {
        self.spelling.to_line(self.to_spelling(at))
    }

    /// The offset here of the line's offset `at`, within the piece that holds `near`.
    fn locate(&self, at: usize, near: usize) -> usize {
        let Piece { start, in_spelling } = self.piece_at(near);
        start + self.spelling.locate(at).clamp(in_spelling.start, in_spelling.end) - in_spelling.start
    }
}
