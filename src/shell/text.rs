//! Text that remembers where each of its bytes stands in the command line.
//!
//! A nested script is parsed after the outer shell has removed its quoting. This is how its code and data
//! find their way back to the line as written.

use std::ops::Range;

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub(super) enum Origin {
    /// Typed at this offset.
    Written(usize),
    /// The expansion at this part of the line, as written. A shell replaces it before this text is read.
    Computed { start: usize, end: usize },
    /// The value of the expansion at this part of the line.
    Filled { start: usize, end: usize },
    /// Not in the line at all, such as the home folder.
    Made,
}

impl Origin {
    fn advanced(self, by: usize) -> Origin {
        match self {
            Origin::Written(at) => Origin::Written(at + by),
            other => other,
        }
    }
}

#[derive(Debug, Clone, Default, PartialEq, Eq)]
pub struct Text {
    text: String,
    /// Each runs from its offset in `text` to the next one's.
    pieces: Vec<(usize, Origin)>,
}

impl Text {
    pub(super) fn new(text: &str, origin: Origin) -> Text {
        Text { text: text.to_owned(), pieces: vec![(0, origin)] }
    }

    /// Text that is not in the line.
    pub(super) fn made(text: &str) -> Text {
        Text::new(text, Origin::Made)
    }

    pub fn as_str(&self) -> &str {
        &self.text
    }

    pub(super) fn len(&self) -> usize {
        self.text.len()
    }

    pub(super) fn all(&self) -> Range<usize> {
        0..self.len()
    }

    pub(super) fn push(&mut self, text: &str, origin: Origin) {
        let continues = self.pieces.last().is_some_and(|(at, last)| last.advanced(self.len() - at) == origin);
        if !continues && !text.is_empty() {
            self.pieces.push((self.len(), origin));
        }
        self.text.push_str(text);
    }

    pub(super) fn pieces(&self, range: Range<usize>) -> impl Iterator<Item = (Range<usize>, Origin)> {
        let first = self.pieces.partition_point(|(at, _)| *at <= range.start).saturating_sub(1);
        (first..self.pieces.len()).map_while(move |n| {
            let (at, origin) = self.pieces[n];
            let next = self.pieces.get(n + 1).map_or(self.len(), |(at, _)| *at);
            let part = at.max(range.start)..next.min(range.end);
            (!part.is_empty()).then(|| (part.clone(), origin.advanced(part.start - at)))
        })
    }

    pub(super) fn copy(&mut self, from: &Text, range: Range<usize>) {
        for (part, origin) in from.pieces(range) {
            self.push(&from.text[part], origin);
        }
    }

    /// Adds text that stands in for what is written at `at`, such as the character of an escape.
    pub(super) fn stand_in(&mut self, text: &str, at: Option<usize>) {
        self.push(text, at.map_or(Origin::Made, Origin::Written));
    }

    pub(super) fn slice(&self, range: Range<usize>) -> Text {
        let mut slice = Text::default();
        slice.copy(self, range);
        slice
    }

    /// The parts from `start` on that are left between these separators, each of which is one byte.
    pub(super) fn between(
        &self,
        start: usize,
        cuts: impl Iterator<Item = usize>,
    ) -> impl Iterator<Item = Range<usize>> {
        cuts.chain([self.len()]).scan(start, |start, end| Some(std::mem::replace(start, end + 1)..end))
    }

    /// The parts of the line that `range` was typed as.
    pub(super) fn written(&self, range: Range<usize>) -> impl Iterator<Item = Range<usize>> {
        self.pieces(range).filter_map(|(part, origin)| match origin {
            Origin::Written(at) => Some(at..at + part.len()),
            _ => None,
        })
    }

    /// The part of the line that holds all of `range`.
    pub(super) fn extent(&self, range: Range<usize>) -> Option<Range<usize>> {
        let parts = self.pieces(range).filter_map(|(part, origin)| match origin {
            Origin::Written(at) => Some(at..at + part.len()),
            Origin::Computed { start, end } | Origin::Filled { start, end } => Some(start..end),
            Origin::Made => None,
        });
        parts.reduce(|all, part| all.start.min(part.start)..all.end.max(part.end))
    }

    pub(super) fn is_computed(&self, range: Range<usize>) -> bool {
        self.pieces(range).any(|(_, origin)| matches!(origin, Origin::Computed { .. }))
    }

    /// Where in the line each expansion in it begins, whether its value is known or not.
    pub(super) fn expansions(&self) -> impl Iterator<Item = usize> {
        self.pieces.iter().filter_map(|(_, origin)| match origin {
            Origin::Computed { start, .. } | Origin::Filled { start, .. } => Some(*start),
            _ => None,
        })
    }
}
