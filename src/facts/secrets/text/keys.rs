//! Finds the secrets that their form gives away: providers' tokens, those of the forms that the user has added, and
//! private keys.

use std::ops::Range;

use super::values::{can_be_secret, has, has_both_cases, is_odd, is_placeholder, is_random};
use super::{Evidence, Span, alphabet, is_base64, long_runs, records, run_end, run_start, words};
use crate::text::pattern::Pattern;
use crate::world::config::SecretLists;

const SHORTEST: usize = 20;
/// The most that may stand between two lines of a private key, such as a file's name and a line number.
const LONGEST_GAP: usize = 200;
/// `{"sub":"1234567890"`, with which the claims of the web token in every manual begin.
const SAMPLE_CLAIMS: &str = "eyJzdWIiOiIxMjM0NTY3ODkw";

/// A form in `data/secret-tokens.yaml`.
struct Form {
    mark: &'static str,
    /// The fixed text, such as `ghp_`.
    sign: &'static str,
    /// How many characters stand before that, if it is not the start of a word.
    before: Option<usize>,
    /// How many follow it.
    least: usize,
    is_exact: bool,
    has_slashes: bool,
}

include!(concat!(env!("OUT_DIR"), "/secret-tokens.rs"));

pub fn find(lists: &SecretLists, text: &str) -> Vec<Span> {
    let mut found = tokens_of_user(lists, text);
    // Most commands and variables are too short for any other.
    if text.len() >= SHORTEST {
        let private = pem_keys(text).into_iter().chain(web_keys(text)).chain(putty_keys(text));
        found.extend(private.map(|range| Span::new(range, "PRIVATE_KEY", Evidence::Form)).chain(tokens(text)));
    }
    found
}

fn is_in_token(byte: u8, has_slashes: bool) -> bool {
    static BYTES: [[bool; 256]; 2] = [alphabet(b"_-.~"), alphabet(b"_-.~/+=%:")];
    BYTES[usize::from(has_slashes)][usize::from(byte)]
}

fn tokens(text: &str) -> Vec<Span> {
    let mut found = Vec::new();
    for Range { start: mut at, end } in long_runs(text, SHORTEST, |byte| is_in_token(byte, true)) {
        // Only a random word is searched for a fixed text in its middle.
        let is_random = is_random(&text[at..end]);
        while at < end {
            let mut forms = forms_at(&text.as_bytes()[at..end]).iter().filter(|form| form.stands_at(text, at));
            let Some(longest) = forms.clone().next() else {
                at = if is_random { at + 1 } else { run_end(text, at, |byte| byte.is_ascii_alphanumeric()) + 1 };
                continue;
            };
            if let Some(token) = forms.find_map(|form| form.token_at(text, at)) {
                at = token.range.end;
                found.push(token);
            } else {
                // Trying each place in a long word again would take quadratic time.
                let body = longest.body_at(text, at);
                at = if body.len() > 256 { body.end } else { body.start };
            }
        }
    }
    found
}

impl Form {
    fn stands_at(&self, text: &str, at: usize) -> bool {
        let start = at.checked_sub(self.before.unwrap_or(0));
        let Some(start) = start.filter(|_| text[at..].starts_with(self.sign)) else { return false };
        let (before, head) = text.as_bytes()[..at].split_at(start);
        let begins_word = !before.last().is_some_and(u8::is_ascii_alphanumeric);
        self.before == Some(0) || begins_word && head.iter().all(|byte| is_in_token(*byte, self.has_slashes))
    }

    /// What follows the fixed text, without the end of a sentence.
    fn body_at(&self, text: &str, at: usize) -> Range<usize> {
        let start = at + self.sign.len();
        let body = &text[start..run_end(text, start, |byte| is_in_token(byte, self.has_slashes))];
        start..start + body.trim_end_matches(['.', ':']).len()
    }

    fn token_at(&self, text: &str, at: usize) -> Option<Span> {
        let body = self.body_at(text, at);
        let token = at - self.before.unwrap_or(0)..body.end;
        // In the text that an agent writes, a web token is nearly always a test's.
        let evidence = if self.mark == "JWT" { Evidence::Context } else { Evidence::Form };
        self.fits(&text[token.clone()], &text[body]).then(|| Span::new(token, self.mark, evidence))
    }

    fn fits(&self, token: &str, body: &str) -> bool {
        if body.len() < self.least || self.is_exact && body.len() > self.least || is_placeholder(token) {
            return false;
        }
        if self.mark == "JWT" {
            let [_, claims, signature, ..] = body.splitn(4, '.').collect::<Vec<_>>()[..] else { return false };
            return !claims.starts_with(SAMPLE_CLAIMS) && (claims.starts_with("ey") && signature.len() >= 20);
        }
        // Names such as `sk-button-primary-large-2` and `npm_config_userconfig` have no long run of letters and digits.
        let is_one_run = self.sign.ends_with(['_', '-']) && body.bytes().all(|byte| byte.is_ascii_alphanumeric());
        is_one_run || is_random(token) || is_odd(body, 8) && has(body, u8::is_ascii_digit)
    }
}

fn tokens_of_user(lists: &SecretLists, text: &str) -> Vec<Span> {
    let mut found = Vec::new();
    for (mark, form) in &lists.tokens {
        // `is_match` spares compiling it for most texts.
        let pattern = Pattern::cached(form).ok().filter(|pattern| pattern.is_match(text) == Ok(true));
        let matches = pattern.and_then(|pattern| pattern.all(text).ok());
        let ranges = matches.into_iter().flatten().filter_map(|mut groups| groups.swap_remove(0));
        found.extend(ranges.filter(|range| !range.is_empty()).map(|range| Span::new(range, mark, Evidence::Form)));
    }
    found
}

/// A tool seldom prints a key as it is saved. Its lines may be numbered, quoted, joined, or cut off at either end. So
/// the body is taken to be the long runs of base64 that stand next to a `BEGIN` or an `END` line.
fn pem_keys(text: &str) -> Vec<Range<usize>> {
    let markers = memchr::memmem::find_iter(text.as_bytes(), "PRIVATE KEY").filter_map(|at| marker(text, at));
    let (mut found, mut from, mut has_begun) = (Vec::new(), 0, false);
    // The end of the text is as the start of another key.
    for (line, begins) in markers.chain([(text.len()..text.len(), true)]) {
        let between = from.min(line.start)..line.start;
        if has_begun {
            found.extend(body(text, between, !begins));
        } else if !begins {
            found.extend(tail(text, between));
        }
        (from, has_begun) = (line.end, begins);
    }
    found
}

/// The private parts of JSON Web Keys. One is a record with the field `kty`.
fn web_keys(text: &str) -> Vec<Range<usize>> {
    let mut parts = records::fields_beside(text, "kty", words::web_key_types);
    parts.retain(|it| words::web_key_secrets(it.name) && is_random(&it.value.replace(['-', '_'], "")));
    parts.into_iter().filter(|it| can_be_secret(it.value)).map(|it| it.range).collect()
}

/// PuTTY counts the private lines of a key, and puts a checksum after them.
fn putty_keys(text: &str) -> impl Iterator<Item = Range<usize>> {
    memchr::memmem::find_iter(text.as_bytes(), "Private-Lines: ").filter_map(|at| {
        let start = at + "Private-Lines: ".len();
        let rest = Some(&text[start..]).filter(|rest| rest.starts_with(|first: char| first.is_ascii_digit()))?;
        let length = rest.find("Private-");
        body(text, start..start + length.unwrap_or(rest.len()), length.is_some())
    })
}

/// Where a line such as `-----BEGIN RSA PRIVATE KEY-----` is, and whether it begins a key.
fn marker(text: &str, at: usize) -> Option<(Range<usize>, bool)> {
    let after = &text[at + "PRIVATE KEY".len()..];
    let rest = after.strip_prefix(" BLOCK").unwrap_or(after).strip_prefix("-----")?;
    let label = run_start(text, at, |byte| byte.is_ascii_uppercase() || byte == b' ');
    let range = text[..label].strip_suffix("-----")?.len()..text.len() - rest.len();
    let begins = text[label..].starts_with("BEGIN ");
    (begins || text[label..].starts_with("END ")).then_some((range, begins))
}

/// The runs of base64 that are no numbers.
fn words(text: &str, within: Range<usize>) -> impl Iterator<Item = Range<usize>> {
    let runs = long_runs(&text[within.clone()], 1, |byte| is_base64(byte) || byte == b'=');
    let runs = runs.map(move |run| within.start + run.start..within.start + run.end);
    runs.filter(|run| has(&text[run.clone()], u8::is_ascii_alphabetic))
}

/// A whole line of a key, which no name or path looks like.
fn is_full_line(word: &str) -> bool {
    word.len() >= 60 && has_both_cases(word)
}

/// The key in the part of a text that follows a `BEGIN` line. If `is_closed`, that ends at an `END` line.
fn body(text: &str, within: Range<usize>, is_closed: bool) -> Option<Range<usize>> {
    let (mut start, mut line_end, mut word_end) = (None, within.start, within.start);
    for word in words(text, within) {
        if word.start - line_end > LONGEST_GAP {
            return Some(start?..line_end);
        }
        let line = &text[word.clone()];
        if is_full_line(line) || word_end == line_end && line.len() >= 16 && !line.trim_matches(['x', 'X']).is_empty() {
            (start, line_end) = (start.or(Some(word.start)), word.end);
        }
        word_end = word.end;
    }
    // The last line is short, so only the `END` line shows that it belongs.
    Some(start?..if is_closed { word_end } else { line_end })
}

/// The key in the part of a text before an `END` line that has no `BEGIN`, as `tail` prints it.
fn tail(text: &str, within: Range<usize>) -> Option<Range<usize>> {
    let (mut start, words) = (within.end, Vec::from_iter(words(text, within)));
    let end = words.last()?.end;
    for line in words.iter().rev().filter(|word| is_full_line(&text[(*word).clone()])) {
        if start - line.end <= LONGEST_GAP {
            start = line.start;
        }
    }
    (start < end).then_some(start..end)
}
