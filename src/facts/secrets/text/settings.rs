//! Finds the secrets in a file of settings, or in one variable. There a name says enough, however plain its value is.

use std::ops::Range;

use super::names::{Meaning, is_among, meaning};
use super::pairs::{Pair, settings};
use super::values::{can_be_secret, has, is_odd, is_path, is_random};
use super::{Evidence, Span, encoded, keys, named, run_end, urls, without_exceptions, words};
use crate::world::config::SecretLists;

/// How readily a file's text is taken for secrets.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Format {
    /// Settings of any kind. A value is secret by its name or its form.
    Settings,
    /// A `.env` file. Random values are secret too.
    Env,
    /// Credentials in JSON, YAML or the like. So is any value that mixes letters and digits.
    Data,
    /// A key or a list of passwords. Every line is secret.
    Key,
}

fn is_secret(lists: &SecretLists, Pair { name, value, .. }: &Pair<'_>, format: Format) -> bool {
    let is_mixed = || {
        let is_one_word = value.len() >= 6 && value.bytes().all(|byte| byte.is_ascii_alphanumeric() || byte == b'=');
        is_one_word && has(value, u8::is_ascii_digit) && has(value, u8::is_ascii_alphabetic)
    };
    let looks_secret = match meaning(lists, name) {
        Meaning::Plain => false,
        Meaning::Key => !is_path(value),
        Meaning::Secret | Meaning::Password => true,
        Meaning::Login if is_mixed() || is_odd(value, 5) => true,
        Meaning::Parameter if name.eq_ignore_ascii_case("key") && is_random(value) => true,
        _ => format != Format::Settings && is_random(value) || format == Format::Data && is_mixed(),
    };
    looks_secret && can_be_secret(value)
}

/// The secrets in a file's text, in order. One may lie inside another.
pub fn secrets_in(lists: &SecretLists, text: &str, format: Format) -> Vec<Span> {
    // In a `.env` file, each value follows its name.
    let nested = |text: &str| if format == Format::Env { Vec::new() } else { named::find(lists, text) };
    let mut found =
        encoded::search(text, |text| [keys::find(lists, text), urls::find(text, true), nested(text)].concat());
    found.sort_by_key(|span| span.range.start);
    let (by_form, mut named_until) = (found.len(), 0);
    for pair in settings(text) {
        // A secret that is known by its form takes the name of the outermost setting that holds it.
        let first = found[..by_form].partition_point(|span| span.range.start < pair.range.start);
        let inside = found[first..by_form].iter().take_while(|span| span.is_within(&pair.range)).count();
        for span in found[first..first + inside].iter_mut().filter(|span| span.range.start >= named_until) {
            span.name = pair.name.to_owned();
        }
        named_until = if inside > 0 { named_until.max(pair.range.end) } else { named_until };
        let has_form = found[first..first + inside].iter().any(|span| span.range != pair.range);
        if !has_form && is_secret(lists, &pair, format) {
            let more = if format == Format::Env { as_loaded(text, &pair) } else { Vec::new() };
            let ranges = more.into_iter().chain([pair.range]);
            found.extend(ranges.map(|range| Span::new(range, pair.name.trim_start_matches('-'), Evidence::Context)));
        }
    }
    if format == Format::Key {
        found.extend(lines_in(text, 0..text.len()).map(|line| Span::new(line, "", Evidence::Context)));
    }
    found.sort_by_key(|span| (span.range.start, span.range.end));
    found.dedup_by_key(|span| span.range.clone());
    without_exceptions(lists, text, found)
}

/// The libraries that load `.env` take `PASS=two words` as one value, and let one in quotes go on over several lines.
fn as_loaded(text: &str, pair: &Pair<'_>) -> Vec<Range<usize>> {
    let Range { start, end } = pair.range;
    if !pair.is_quoted {
        let rest = &text[end..run_end(text, end, |byte| !b"\r\n#=".contains(&byte))];
        let goes_on = !rest.trim().is_empty() && !text[end + rest.len()..].starts_with('=');
        return Vec::from_iter(goes_on.then(|| start..end + rest.trim_end().len()));
    }
    // A quote that is never closed is followed by the one that opens the next value.
    let closed = text[..start].chars().next_back().and_then(|quote| text[end..].split_once(quote));
    let closed = closed.filter(|(_, after)| after.is_empty() || after.starts_with(char::is_whitespace));
    closed.map_or(Vec::new(), |(inside, _)| lines_in(text, end..end + inside.len()).collect())
}

/// Every line that is not a comment or a PEM marker. A certificate or a public key has none.
fn lines_in(text: &str, within: Range<usize>) -> impl Iterator<Item = Range<usize>> {
    let part = &text[within.clone()];
    let is_public = part.contains("-----BEGIN ") && !part.contains("PRIVATE KEY");
    let mut end = within.start;
    part.split_inclusive('\n').filter_map(move |line| {
        let start = end;
        end += line.len();
        let is_secret = !(is_public || line.trim().is_empty() || line.starts_with('#') || line.starts_with("-----"));
        is_secret.then(|| start..start + line.trim_end().len())
    })
}

/// The secret parts of a variable's value: all of it if the name says so, or else a password or a token in it.
pub fn secrets_of_variable(lists: &SecretLists, name: &str, value: &str) -> Vec<Range<usize>> {
    let mut inside = match value.contains(['=', '{', ' ']) && words::with_settings(&value.to_ascii_lowercase()) {
        true => secrets_in(lists, value, Format::Settings),
        false => [keys::find(lists, value), urls::find(value, true)].concat(),
    };
    let least = if is_path(value) { Meaning::Secret } else { Meaning::Key };
    if inside.is_empty() && meaning(lists, name) >= least && can_be_secret(value) {
        inside.push(Span::new(0..value.len(), name, Evidence::Context));
    }
    let inside = if is_among(&lists.not_names, name) { Vec::new() } else { without_exceptions(lists, value, inside) };
    inside.into_iter().map(|span| span.range).collect()
}

#[cfg(test)]
mod tests {
    use super::*;

    fn secrets(text: &str, format: Format) -> Vec<String> {
        let found = secrets_in(&SecretLists::default(), text, format).into_iter();
        found.map(|span| format!("{}={}", span.name, &text[span.range])).collect()
    }

    #[test]
    fn every_format_of_settings_is_read() {
        let text = "export A_TOKEN='one two'\r\nport: 80\n{\"apiKey\":\"three\",\"args\":[\"--token\", \"four\"]}\n\
                    set -gx B_SECRET five\nDB=postgres://app:six6@db/app\n";
        let expected = ["A_TOKEN=one two", "apiKey=three", "token=four", "B_SECRET=five", "DB=six6"];
        assert_eq!(secrets(text, Format::Settings), expected);
    }

    #[test]
    fn a_long_row_of_dashes_is_read_in_linear_time() {
        assert_eq!(secrets(&("- ".repeat(50_000) + "\nA_TOKEN=one"), Format::Settings), ["A_TOKEN=one"]);
    }

    #[test]
    fn references_switches_and_placeholders_are_no_secrets() {
        let text = "A_TOKEN=$(gh auth token)\nB_KEY=${OTHER}\nUSE_TOKEN=1\nC_SECRET=\nD_KEY=your-key\nE_KEY=~/.ssh/a\n";
        assert_eq!(secrets(text, Format::Env), [""; 0]);
    }
}
