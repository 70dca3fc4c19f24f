//! What a secret looks like in a text. Nothing here touches the disk.
//!
//! A secret is known by its form (`keys`, `urls`, `records`), or by the name before it. `pairs` finds names with their
//! values. `named` judges those in any text, and `settings` those in a file that is meant for them.
//! All of this runs on every output, so it compiles no regex of its own and takes linear time.

pub mod encoded;
mod keys;
mod named;
pub mod names;
pub mod pairs;
mod records;
pub mod settings;
mod urls;
pub mod values;

use std::ops::Range;

use crate::world::config::SecretLists;

pub mod words {
    include!(concat!(env!("OUT_DIR"), "/secret-names.rs"));
}

/// A secret in a text.
#[derive(Debug, Clone)]
pub struct Span {
    pub range: Range<usize>,
    /// What it is, as its mark says: `GITHUB_TOKEN`. Empty for a line of a file that is all secret.
    pub name: String,
    pub evidence: Evidence,
}

/// Why it is taken for one.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Evidence {
    /// It is a private key or a provider's token.
    Form,
    /// It is a value that this machine holds.
    Known,
    /// It is the password of an address.
    Url,
    /// It is random, and is given to a secret's name.
    Assigned,
    /// Anything less. That is enough to hide it, but not to stop an agent from writing it.
    Context,
}

impl Span {
    pub fn new(range: Range<usize>, name: &str, evidence: Evidence) -> Span {
        Span { range, name: name.to_owned(), evidence }
    }

    fn is_within(&self, range: &Range<usize>) -> bool {
        range.start <= self.range.start && self.range.end <= range.end
    }
}

/// The private keys and the providers' tokens in a text, in no particular order.
pub fn keys_in(lists: &SecretLists, text: &str) -> Vec<Span> {
    let mut found = encoded::search(text, |text| without_exceptions(lists, text, keys::find(lists, text)));
    found.retain(|span| span.evidence == Evidence::Form);
    found
}

/// The secrets in any text, in no particular order. They may overlap. `amend` can add to those of the plain text, and
/// take from them.
pub fn secrets_in(lists: &SecretLists, text: &str, amend: impl Fn(&str, &mut Vec<Span>)) -> Vec<Span> {
    encoded::search(text, |text| {
        let found = [keys::find(lists, text), urls::find(text, false), named::find(lists, text)].concat();
        let mut found = without_exceptions(lists, text, found);
        amend(text, &mut found);
        found
    })
}

/// What the user has said is no secret by its form is none by its name either, and the other way round.
fn without_exceptions(lists: &SecretLists, text: &str, mut found: Vec<Span>) -> Vec<Span> {
    if !(found.is_empty() || lists.not_tokens.is_empty() && lists.not_names.is_empty()) {
        let forms = [keys::find(lists, text), urls::find(text, true)].concat().into_iter();
        let forms = forms.filter(|span| lists.not_tokens.contains(&span.name)).map(|span| span.range);
        let named = pairs::settings(text).filter(|pair| names::is_among(&lists.not_names, pair.name));
        let excepted: Vec<_> = forms.chain(named.map(|pair| pair.range)).collect();
        found.retain(|span| !excepted.iter().any(|range| span.is_within(range)));
    }
    found
}

/// Where the run of such bytes that begins at `start` ends.
pub fn run_end(text: &str, start: usize, belongs: impl Fn(u8) -> bool) -> usize {
    text.as_bytes()[start..].iter().position(|byte| !belongs(*byte)).map_or(text.len(), |length| start + length)
}

/// Where the run of such bytes that ends at `end` begins.
fn run_start(text: &str, end: usize, belongs: impl Fn(u8) -> bool) -> usize {
    text.as_bytes()[..end].iter().rposition(|byte| !belongs(*byte)).map_or(0, |gap| gap + 1)
}

/// The line up to `end`, as far as it is within reach.
fn line_before(text: &str, end: usize, reach: usize) -> &str {
    text[text.ceil_char_boundary(end.saturating_sub(reach))..end].rsplit('\n').next().unwrap_or_default()
}

/// The runs of such bytes that have at least this length. It looks at the far end of each first, so it skips most
/// bytes.
pub fn long_runs(text: &str, shortest: usize, belongs: impl Fn(u8) -> bool) -> impl Iterator<Item = Range<usize>> {
    let mut start = 0;
    std::iter::from_fn(move || {
        while let Some(gap) = text.as_bytes().get(start..start + shortest)?.iter().rposition(|byte| !belongs(*byte)) {
            start += gap + 1;
        }
        let run = start..run_end(text, start + shortest, &belongs);
        start = run.end;
        Some(run)
    })
}

/// Whether each byte is a letter, a digit or one of these signs. A table, since that is asked of most bytes of a text.
const fn alphabet(signs: &[u8]) -> [bool; 256] {
    let (mut table, mut at) = ([false; 256], 0);
    while at < table.len() {
        table[at] |= (at as u8).is_ascii_alphanumeric();
        if at < signs.len() {
            table[signs[at] as usize] = true;
        }
        at += 1;
    }
    table
}

pub fn is_word_byte(byte: u8) -> bool {
    byte.is_ascii_alphanumeric() || matches!(byte, b'_' | b'-')
}

pub fn is_base64(byte: u8) -> bool {
    static BYTES: [bool; 256] = alphabet(b"+/");
    BYTES[usize::from(byte)]
}
