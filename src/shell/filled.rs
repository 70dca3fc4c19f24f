//! A line's text with its known values filled in, and the way back from there to the line as written.

use std::collections::BTreeMap;
use std::ops::Range;

use super::line::{Fill, Line};
use super::text::{Origin, Text};
use crate::bounds::MAX_VALUES;

const MAX_BYTES: usize = 1 << 20;

#[derive(Debug, Default)]
pub struct FilledText {
    text: Text,
    line_len: usize,
}

impl FilledText {
    /// One for each way to pick the values. None if the line has nothing to fill in.
    pub fn all(line: &Line) -> Vec<FilledText> {
        // Two uses of one loop variable have the same value at a time.
        let mut lists: BTreeMap<&[String], usize> = BTreeMap::new();
        let mut lengths = Vec::new();
        for fill in line.fills.values() {
            lists.entry(&fill.values).or_insert_with(|| {
                lengths.push(fill.values.len());
                lengths.len() - 1
            });
        }
        let most = (MAX_BYTES / line.text.len().max(1)).clamp(1, MAX_VALUES);
        let filled = |picks: Vec<usize>| FilledText::new(line, |fill| picks[lists[&fill.values[..]]]);
        combinations(&lengths, most).into_iter().map(filled).collect()
    }

    fn new(line: &Line, pick: impl Fn(&Fill) -> usize) -> FilledText {
        let (mut text, mut copied) = (Text::default(), 0);
        for (&start, fill) in line.fills.iter().filter(|(_, fill)| line.text.is_char_boundary(fill.end)) {
            // One that lies inside another is gone with it.
            let Some(before) = line.text.get(copied..start) else { continue };
            text.push(before, Origin::Written(copied));
            text.push(&fill.values[pick(fill)], Origin::Filled { start, end: fill.end });
            copied = fill.end;
        }
        text.push(&line.text[copied..], Origin::Written(copied));
        FilledText { text, line_len: line.text.len() }
    }

    pub fn as_str(&self) -> &str {
        self.text.as_str()
    }

    /// The part of the line that `range` stands for. Any part of a value stands for all of its expansion.
    pub fn to_line(&self, range: Range<usize>) -> Range<usize> {
        let start = self.text.extent(range.start..range.start + 1).map_or(self.line_len, |first| first.start);
        self.text.extent(range).unwrap_or(start..start)
    }
}

/// The ways to pick one value from each of several lists, as a place in each. There is none if all the lists are empty.
///
/// Where there are more than `most` ways, the lists advance in step, so that every value still gets a turn.
pub(super) fn combinations(lengths: &[usize], most: usize) -> Vec<Vec<usize>> {
    let Some(longest) = lengths.iter().copied().max().filter(|longest| *longest > 0) else { return Vec::new() };
    let lengths = || lengths.iter().map(|length| (*length).max(1));
    let all = lengths().fold(1, usize::saturating_mul);
    if all > most {
        return (0..longest.min(most)).map(|turn| lengths().map(|length| turn % length).collect()).collect();
    }
    // The picks are the digits of a way's number, each in the base of its list's length.
    let digit = |rest: &mut usize, length: usize| Some(std::mem::replace(rest, *rest / length) % length);
    (0..all).map(|number| lengths().scan(number, digit).collect()).collect()
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn every_value_gets_a_turn() {
        assert_eq!(combinations(&[2, 0, 2], 4), [[0, 0, 0], [1, 0, 0], [0, 0, 1], [1, 0, 1]]);
        assert_eq!(combinations(&[3, 2], 4), [[0, 0], [1, 1], [2, 0]]);
        assert!(combinations(&[0, 0], 4).is_empty());
    }
}
