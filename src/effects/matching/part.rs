//! The piece of text that one search reads: a statement, or the whole line, in one spelling.

use std::borrow::Cow;
use std::ops::Range;

use crate::shell::Line;
use crate::shell::spelling::Spelling;

pub struct Part<'a> {
    pub spelling: &'a Spelling,
    pub statement: Option<usize>,
    pub text: Cow<'a, str>,
    /// `text` with NUL for each byte that a match may not read.
    pub masked: Cow<'a, str>,
    /// A statement's heredocs stand apart from it in the line, so each is a piece of its own.
    pieces: Vec<Piece>,
}

struct Piece {
    /// Where it begins in the part.
    start: usize,
    in_spelling: Range<usize>,
}

impl<'a> Part<'a> {
    pub fn whole(spelling: &'a Spelling) -> Part<'a> {
        Part::new(spelling, None, &spelling.code_only, 0..spelling.text.len())
    }

    fn new(spelling: &'a Spelling, statement: Option<usize>, masked: &'a str, span: Range<usize>) -> Part<'a> {
        let (text, masked) = (spelling.text[span.clone()].into(), masked[span.clone()].into());
        Part { spelling, statement, text, masked, pieces: vec![Piece { start: 0, in_spelling: span }] }
    }

    /// With `reads_mentions`, a flag or a `$NAME` in the statement's data is not masked.
    pub fn statement(line: &Line, spelling: &'a Spelling, index: usize, reads_mentions: bool) -> Part<'a> {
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

    pub fn to_spelling(&self, at: usize) -> usize {
        let piece = self.piece_at(at);
        (piece.in_spelling.start + at - piece.start).min(piece.in_spelling.end)
    }

    pub fn to_line(&self, at: usize) -> usize {
        self.spelling.to_line(self.to_spelling(at))
    }

    /// The offset here of the line's offset `at`, within the piece that holds `near`.
    pub fn locate(&self, at: usize, near: usize) -> usize {
        let Piece { start, in_spelling } = self.piece_at(near);
        start + self.spelling.locate(at).clamp(in_spelling.start, in_spelling.end) - in_spelling.start
    }
}
