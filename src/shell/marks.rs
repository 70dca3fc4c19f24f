//! What each byte of a command line is: code or data, quoted how, and part of which statement.

use std::collections::BTreeMap;
use std::ops::Range;

pub(super) type Flags = u16;

pub(super) const DATA: Flags = 1;
/// A quote mark or backslash that the shell removes.
pub(super) const QUOTING: Flags = 1 << 1;
/// The quoting of an outer shell inside a nested script. Every spelling leaves it out.
pub(super) const OUTER: Flags = 1 << 2;
/// What changes nothing about a command, and the plain spelling leaves out: quotes on code, `/usr/bin/`, `.exe`.
pub(super) const DECORATION: Flags = 1 << 3;
pub(super) const LITERAL: Flags = 1 << 4;
pub(super) const EXPANDED: Flags = 1 << 5;
/// In a word of prose, whose line ends and `;` join no commands.
pub(super) const PROSE: Flags = 1 << 6;
/// Source text in another language, which is code only because it may start a process.
pub(super) const FOREIGN: Flags = 1 << 7;
/// An option before a verb, as in `kubectl -n prod apply`.
pub(super) const BEFORE_VERB: Flags = 1 << 8;
/// What may be the verb or an option's value, as `prod` in `acme --env prod deploy` if nothing describes `acme`.
pub(super) const PERHAPS_VALUE: Flags = 1 << 9;

/// The line seen by its kinds of quoting.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum View {
    /// Inside single quotes and quoted heredocs.
    Literal,
    /// Inside double quotes and unquoted heredocs.
    Expanded,
    /// The rest.
    Code,
}

#[derive(Debug, Default)]
pub struct Marks {
    pub(super) flags: Vec<Flags>,
    /// The innermost statement that each run of bytes belongs to, by the run's first offset.
    owners: BTreeMap<usize, Option<usize>>,
    /// Bytes that the plain spelling shows as something else, such as the escapes of `$'…'`.
    pub(super) respelt: BTreeMap<usize, u8>,
}

impl Marks {
    pub(super) fn new(len: usize) -> Marks {
        Marks { flags: vec![0; len], ..Marks::default() }
    }

    pub(super) fn change(&mut self, range: Range<usize>, clear: Flags, set: Flags) {
        for flags in self.flags.get_mut(range).unwrap_or_default() {
            *flags = *flags & !clear | set;
        }
    }

    pub(super) fn own(&mut self, range: Range<usize>, statement: usize) {
        let after = self.statement_at(range.end);
        while let Some((&inside, _)) = self.owners.range(range.clone()).next() {
            self.owners.remove(&inside);
        }
        self.owners.insert(range.start, Some(statement));
        self.owners.insert(range.end, after);
    }

    pub fn statement_at(&self, at: usize) -> Option<usize> {
        self.owners.range(..=at).next_back().and_then(|(_, owner)| *owner)
    }

    fn has(&self, at: usize, flag: Flags) -> bool {
        self.flags.get(at).is_some_and(|flags| flags & flag != 0)
    }

    pub fn is_data(&self, at: usize) -> bool {
        self.has(at, DATA)
    }

    /// Some spelling leaves it out.
    pub fn is_decoration(&self, at: usize) -> bool {
        self.has(at, DECORATION | BEFORE_VERB | PERHAPS_VALUE)
    }

    pub fn is_prose(&self, at: usize) -> bool {
        self.has(at, PROSE)
    }

    pub fn is_foreign(&self, at: usize) -> bool {
        self.has(at, FOREIGN)
    }

    /// Where the run of bytes ends that are like the one at `at` in kind and statement.
    pub fn run_end(&self, at: usize) -> usize {
        let limit = self.owners.range(at + 1..).next().map_or(self.flags.len(), |(next, _)| *next);
        let rest = self.flags.get(at..limit).unwrap_or_default();
        at + rest.iter().take_while(|flags| (*flags ^ rest[0]) & DATA == 0).count().max(1)
    }

    /// The longest runs that agree in the flags of `mask`, each with those flags.
    pub(super) fn runs(&self, mask: Flags) -> impl Iterator<Item = (Range<usize>, Flags)> {
        self.flags.chunk_by(move |a, b| (a ^ b) & mask == 0).scan(0, move |at, run| {
            *at += run.len();
            Some((*at - run.len()..*at, run[0] & mask))
        })
    }

    /// The line cut into code (`false`) and data (`true`).
    pub fn data_runs(&self) -> impl Iterator<Item = (Range<usize>, bool)> {
        self.runs(DATA).map(|(range, flags)| (range, flags != 0))
    }

    pub fn view(&self, line: &str, view: View) -> String {
        let (wanted, between) = match view {
            View::Literal => (LITERAL, "\n"),
            View::Expanded => (EXPANDED, "\n"),
            View::Code => (0, ""),
        };
        let pieces = self.runs(LITERAL | EXPANDED).filter(|(_, flags)| *flags == wanted);
        pieces.filter_map(|(range, _)| line.get(range)).collect::<Vec<_>>().join(between)
    }
}
