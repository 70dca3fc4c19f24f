//! A word as the walk has read it.

use super::printout::Printout;
use crate::bounds::MAX_PATH;
use crate::shell::is_in_name;
use crate::shell::syntax::Span;
use crate::shell::text::Text;

/// Beyond this a word with braces counts as computed.
const MAX_BRACE_WORDS: usize = 256;

/// What surrounds a piece of a word, and so what the shell does with an expansion there.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Quoting {
    /// A value is split at blanks, and is a glob if it looks like one.
    Bare,
    /// There are no quotes, but a value stays whole: in `name=…`, and inside `${…}`, arithmetic or a pattern.
    Whole,
    InQuotes,
    InHeredoc,
}

/// A word, with what it takes to mark it once its role is known. Ranges in the line unless they say otherwise.
#[derive(Debug, Clone, Default)]
pub struct Scanned {
    pub text: Text,
    pub glob: bool,
    /// In its own script.
    pub span: Span,
    pub extent: Option<Span>,
    /// What the substitutions in it print, and what the variables in it were given.
    pub carries: Printout,
    /// The parts of `text` that are unquoted values, which the shell splits at their blanks.
    pub splits: Vec<Span>,
    /// It has an unquoted `=(`.
    pub opens_array: bool,
    pub backticks: bool,
    pub may_split: bool,
    /// It comes from an unquoted value with blanks in it.
    pub was_split: bool,
    /// It has the form `name=…`, in which a shell splits no value.
    pub assigns: bool,
    /// Its value is unknown for another reason than an expansion in `text`.
    pub unknown: bool,
    pub quoted: Vec<Span>,
    pub quoting: Vec<Span>,
    pub quotes_white_space: bool,
    /// The unquoted `{`, `,` and `}` in `text`.
    pub braces: Vec<usize>,
    /// In PowerShell, the commas in `text` that part the items of a list.
    pub commas: Vec<usize>,
    /// That list comes from a variable, so a native program gets its items as words of their own.
    pub is_list: bool,
}

impl Scanned {
    pub fn value(&self) -> &str {
        self.text.as_str()
    }

    /// For `name=value`, the name and where the value begins.
    pub fn assignment(&self) -> Option<(&str, usize)> {
        let (left, _) = self.value().split_once('=')?;
        let name = left.split(['[', '+']).next().unwrap_or(left);
        let valid = !name.is_empty() && name.chars().all(is_in_name);
        valid.then_some((name, left.len() + 1))
    }

    /// A word in the same place with another text. Its quotes are left for this one to mark.
    pub fn with_text(&self, text: Text) -> Scanned {
        Scanned {
            text,
            glob: self.glob,
            backticks: self.backticks,
            may_split: self.may_split,
            was_split: self.was_split,
            span: self.span.clone(),
            extent: self.extent.clone(),
            carries: self.carries.clone(),
            unknown: self.unknown,
            quotes_white_space: self.quotes_white_space,
            ..Scanned::default()
        }
    }

    /// A word that is not in the line, and stands where `place` does.
    pub fn made(value: &str, place: &Scanned) -> Scanned {
        let (span, extent) = (place.span.clone(), place.extent.clone());
        Scanned { text: Text::made(value), span, extent, ..Scanned::default() }
    }

    /// The word from `offset` on.
    pub fn tail(&self, offset: usize) -> Scanned {
        self.with_text(self.text.slice(offset..self.text.len()))
    }

    /// The items of a PowerShell list such as `a, b`. Any other word is one item.
    pub fn items(self) -> Vec<Scanned> {
        self.items_from(0)
    }

    pub fn items_from(self, offset: usize) -> Vec<Scanned> {
        if offset == 0 && self.commas.is_empty() {
            return vec![self];
        }
        let trimmed = |item: Span| {
            let start = item.end - self.value()[item.clone()].trim_start().len();
            start..start + self.value()[item].trim().len()
        };
        let commas = self.commas.iter().copied().filter(|comma| *comma >= offset);
        let mut items = self.parts(self.text.between(offset, commas).map(trimmed));
        items.iter_mut().for_each(|item| item.glob &= item.value().contains(['*', '?']));
        items
    }

    /// The words that it becomes when its unquoted values are split. An empty value by itself is no word.
    pub fn split(&self) -> Vec<Scanned> {
        let is_blank = |at: &usize| self.value().as_bytes()[*at].is_ascii_whitespace();
        let blanks = self.splits.iter().flat_map(Span::clone).filter(is_blank);
        self.parts(self.text.between(0, blanks).filter(|word| !word.is_empty()))
    }

    /// A word for each of these parts of its text. The first one gets all the quotes to mark.
    fn parts(&self, ranges: impl Iterator<Item = Span>) -> Vec<Scanned> {
        let mut parts: Vec<Scanned> = ranges.map(|range| self.with_text(self.text.slice(range))).collect();
        if let Some(first) = parts.first_mut() {
            (first.quoted, first.quoting) = (self.quoted.clone(), self.quoting.clone());
        }
        parts
    }

    /// The word from `offset` on, and whatever it carries.
    pub fn printout_from(&self, offset: usize) -> Printout {
        let mut printout = Printout::of(self.text.slice(offset..self.text.len()));
        if !self.carries.texts().is_empty() {
            printout.append(self.carries.clone().inexact());
        }
        printout
    }

    pub fn printout(&self) -> Printout {
        self.printout_from(0)
    }

    /// The words that `a{b,c}` stands for.
    pub fn expand_braces(mut self) -> Vec<Scanned> {
        let mut pending = vec![(self.text.clone(), std::mem::take(&mut self.braces))];
        let mut words = Vec::new();
        while let Some((text, braces)) = pending.pop() {
            let byte = |n: &usize| text.as_str().as_bytes()[braces[*n]];
            let group = (0..braces.len()).filter(|n| byte(n) == b'}').find_map(|close| {
                let open = (0..close).rfind(|n| byte(n) != b',').filter(|n| byte(n) == b'{')?;
                (close > open + 1 || text.as_str()[braces[open]..braces[close]].contains("..")).then_some((open, close))
            });
            let Some((open, close)) = group else {
                words.push(Scanned { text, ..self.clone() });
                continue;
            };
            let is_range = close == open + 1;
            if is_range || words.len() + pending.len() + close - open > MAX_BRACE_WORDS || text.len() >= MAX_PATH {
                return vec![Scanned { unknown: true, ..self }];
            }
            for choice in braces[open..=close].windows(2).rev() {
                let mut one = text.slice(0..braces[open]);
                one.copy(&text, choice[0] + 1..choice[1]);
                one.copy(&text, braces[close] + 1..text.len());
                let later = braces[close + 1..].iter().map(|at| at - (text.len() - one.len()));
                let braces = braces[..open].iter().copied().chain(later).collect();
                pending.push((one, braces));
            }
        }
        words
    }

    pub fn is_plainly_a_path(&self) -> bool {
        let value = self.value();
        let first = value.split(' ').next().unwrap_or_default();
        let extension = value
            .rsplit_once('.')
            .is_some_and(|(_, end)| end.len() <= 5 && end.bytes().all(|b| b.is_ascii_alphanumeric()));
        let rooted = first.starts_with(['/', '~', '$']) || first.starts_with("./") || first.starts_with("../");
        let sentence = value.contains(['\n', '\t', ';', '|', '<', '>'])
            || [" -", " /", " ~", "&&"].iter().any(|s| value.contains(s));
        let several_parts = value.matches('/').count() > 1;
        first.contains('/') && !sentence && (extension || rooted && several_parts)
    }
}
