//! Replaces the secrets in a tool's output with marks such as `[redacted:GITHUB_TOKEN]`.
//!
//! A secret is known by its form, or by being a value of the environment or of the project's credential files.

use std::ops::Range;

use memchr::memmem;

use super::keys::{self, Span, run_end};
use super::{known, logins};
use crate::call::Call;

const MARK_START: &str = "[redacted:";

/// The secrets in a text, in order and apart from each other.
pub(super) fn secrets_in_output(call: &Call, text: &str) -> Vec<Span> {
    if text.is_empty() {
        return Vec::new();
    }
    let mut found = known::find(call, text);
    found.extend(keys::find(text));
    found.extend(logins::find(text));
    // The sort is stable, so a value's own name wins over the name of its kind.
    found.sort_by_key(|span| (span.range.start, std::cmp::Reverse(span.range.end)));
    let mut apart: Vec<Span> = Vec::new();
    for span in found {
        match apart.last_mut() {
            Some(last) if span.range.start < last.range.end => last.range.end = last.range.end.max(span.range.end),
            _ => apart.push(Span { name: span.name.replace(|letter| !is_mark_letter(letter), "_"), ..span }),
        }
    }
    apart
}

/// The text with a mark in place of each secret. It keeps its number of lines, so that line numbers stay true.
pub fn redact(call: &Call, text: &str) -> String {
    let mut redacted = String::with_capacity(text.len());
    let mut at = 0;
    for span in secrets_in_output(call, text) {
        redacted.extend([&text[at..span.range.start], MARK_START, &span.name, "]"]);
        redacted.extend(text[span.range.clone()].matches('\n'));
        at = span.range.end;
    }
    redacted + &text[at..]
}

fn is_mark_letter(letter: char) -> bool {
    letter.is_ascii_alphanumeric() || matches!(letter, '_' | '-' | '.')
}

/// Where the marks are in a text.
pub(super) fn marks(text: &str) -> impl Iterator<Item = Range<usize>> {
    memmem::find_iter(text.as_bytes(), MARK_START).filter_map(|start| {
        let name = start + MARK_START.len();
        let end = run_end(text.as_bytes(), name, |byte| is_mark_letter(byte.into()));
        (end > name && text[end..].starts_with(']')).then_some(start..end + 1)
    })
}
