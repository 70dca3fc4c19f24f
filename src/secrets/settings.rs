//! Finds the secrets in a file of settings, or in one variable.
//!
//! One reader serves `NAME=value`, YAML, JSON, TOML, INI and shell startup files, since all of them put a name
//! before a value. It needs no file to be well formed.

use std::ops::Range;

use super::keys::{self, Span, run_end};
use super::names::{is_plain_name, names_a_secret};
use super::places::{Class, is_data, is_env_file};
use super::values::{can_be_secret, is_random};

/// How readily a file's text is taken for secrets.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub(super) enum Format {
    /// Settings of any kind. A value is secret by its name or its form.
    Settings,
    /// A `.env` file. Random values are secret too.
    Env,
    /// Credentials in JSON, YAML or the like. So is any value that mixes letters and digits.
    Data,
    /// A key or a list of passwords. Every line is secret.
    Key,
}

impl Format {
    /// `name` is in lower case.
    pub fn of(name: &str, class: Class) -> Format {
        if class != Class::Credentials {
            Format::Settings
        } else if is_env_file(name) || matches!(name, "environ" | ".npmrc" | ".pypirc" | ".secrets" | "credentials") {
            Format::Env
        } else if is_data(name) {
            Format::Data
        } else {
            Format::Key
        }
    }
}

pub(super) struct Setting<'a> {
    pub name: &'a str,
    pub value: &'a str,
    /// Where the value is, without its quotes.
    pub range: Range<usize>,
    pub is_quoted: bool,
}

fn is_name_byte(byte: u8) -> bool {
    byte.is_ascii_alphanumeric() || matches!(byte, b'_' | b'-' | b'.')
}

/// Each name with its value, also those inside another's value.
pub(super) fn settings(text: &str) -> impl Iterator<Item = Setting<'_>> {
    let bytes = text.as_bytes();
    let mut at = 0;
    std::iter::from_fn(move || {
        while at < bytes.len() {
            let start = run_end(bytes, at, |byte| !is_name_byte(byte));
            at = run_end(bytes, start, is_name_byte);
            if let Some(setting) = value_start(text, start..at).and_then(|value| setting(text, start..at, value)) {
                return Some(setting);
            }
        }
        None
    })
}

/// Where the value begins, if this word is a setting's name.
fn value_start(text: &str, name: Range<usize>) -> Option<usize> {
    let bytes = text.as_bytes();
    let blanks = |at| run_end(bytes, at, |byte| byte == b' ' || byte == b'\t');
    let sign = blanks(name.end + usize::from(matches!(bytes.get(name.end), Some(b'"' | b'\''))));
    let word = &text[name.clone()];
    let before = &text[..name.start];
    let follows_set = ["-x ", "-gx ", "-Ux "].iter().any(|flag| before.ends_with(flag));
    match bytes[sign..] {
        // A URL's user is no setting. Nor is a token, whose text must not come out as a name.
        _ if word.is_empty() || before.ends_with("//") || word.len() > 64 || is_random(word) => None,
        [b':', b'/', b'/', ..] | [b'=', b'=' | b'~', ..] | [b':', b':', ..] => None,
        [b':', b'=', ..] | [b'=', b'>', ..] => Some(blanks(sign + 2)),
        [b'=' | b':', ..] => Some(blanks(sign + 1)),
        // `"--api-key", "value"` in a list of arguments, and `define('DB_PASSWORD', 'value')`.
        [b',', ..] if word.starts_with("--") || before.ends_with("define('") => {
            Some(run_end(bytes, sign + 1, |byte| byte.is_ascii_whitespace()))
        }
        // `Bearer value`, `--token value`, and fish's `set -gx NAME value`.
        _ if sign > name.end && (word == "Bearer" || word.starts_with("--") || follows_set) => Some(sign),
        _ => None,
    }
}

fn setting(text: &str, name: Range<usize>, start: usize) -> Option<Setting<'_>> {
    /// No secret but a private key is longer, and the bound keeps `a=a=a=…` from taking quadratic time.
    const LONGEST_VALUE: usize = 4096;
    let bytes = &text.as_bytes()[..text.floor_char_boundary(start + LONGEST_VALUE)];
    let first = *bytes.get(start)?;
    let is_quoted = first == b'"' || first == b'\'';
    let range = if is_quoted {
        let mut end = start + 1;
        while end < bytes.len() && bytes[end] != b'\n' && (bytes[end] != first || bytes[end - 1] == b'\\') {
            end += 1;
        }
        start + 1..end
    } else if matches!(first, b'{' | b'[' | b'-') {
        return None;
    } else {
        let end = run_end(bytes, start, |byte| byte > b' ' && byte != b'"' && byte != b'\'');
        start..start + text[start..end].trim_end_matches([',', ';']).len()
    };
    let value = &text[range.clone()];
    (!value.is_empty()).then(|| Setting { name: &text[name], value, range, is_quoted })
}

fn is_secret(name: &str, value: &str, format: Format) -> bool {
    if name == "Bearer" || name == "auth" {
        return value.len() >= 8 && value.contains(|letter: char| letter.is_ascii_digit()) && can_be_secret(value);
    }
    // In `Authorization: Bearer …` the secret is the next word.
    if names_a_secret(name) {
        return !value.starts_with("Bearer") && can_be_secret(value);
    }
    let is_mixed = || value.len() >= 6 && value.bytes().all(|byte| byte.is_ascii_alphanumeric() || byte == b'=');
    let looks_secret = match format {
        Format::Settings => name.eq_ignore_ascii_case("key") && is_random(value),
        Format::Env | Format::Key => is_random(value),
        Format::Data => {
            let has = |test: fn(&u8) -> bool| value.as_bytes().iter().any(test);
            is_random(value) || is_mixed() && has(u8::is_ascii_digit) && has(u8::is_ascii_alphabetic)
        }
    };
    looks_secret && !is_plain_name(name) && can_be_secret(value)
}

/// The secrets in a file's text, in order. One may lie inside another.
pub(super) fn secrets_in(text: &str, format: Format) -> Vec<Span> {
    let mut found = keys::find_in_settings(text);
    found.sort_by_key(|span| span.range.start);
    let by_form = found.len();
    let mut named_until = 0;
    for setting in settings(text) {
        // A secret that is known by its form takes the name of the outermost setting that holds it.
        let first = found[..by_form].partition_point(|span| span.range.start < setting.range.start);
        let inside = found[first..by_form].iter_mut().take_while(|span| span.range.end <= setting.range.end);
        let mut holds_one = false;
        for span in inside {
            holds_one = true;
            if span.range.end > named_until {
                span.name = setting.name.to_owned();
                named_until = span.range.end;
            }
        }
        if !holds_one && is_secret(setting.name, setting.value, format) {
            let name = setting.name.trim_start_matches('-');
            let longer = if format == Format::Env { with_further_words(text, &setting) } else { None };
            found.extend(longer.into_iter().chain([setting.range]).map(|range| Span { range, name: name.to_owned() }));
        }
    }
    if format == Format::Key {
        found.extend(lines_of_key(text));
    }
    found.sort_by_key(|span| span.range.start);
    found
}

/// The libraries that load `.env` take `PASS=two words` as one value.
fn with_further_words(text: &str, setting: &Setting<'_>) -> Option<Range<usize>> {
    let rest = &text[setting.range.end..];
    let rest = rest.split(['\r', '\n', '#', '=']).next().filter(|words| !rest[words.len()..].starts_with('='))?;
    let length = rest.trim_end().len();
    (!setting.is_quoted && rest.starts_with(' ') && length > 0).then(|| setting.range.start..setting.range.end + length)
}

/// Every line that is not a comment or a PEM marker. A certificate or a public key has none.
fn lines_of_key(text: &str) -> Vec<Span> {
    if text.contains("-----BEGIN ") && !text.contains("PRIVATE KEY") {
        return Vec::new();
    }
    let mut spans = Vec::new();
    let mut at = 0;
    for line in text.split_inclusive('\n') {
        if !line.trim().is_empty() && !line.starts_with('#') && !line.starts_with("-----") {
            spans.push(Span { range: at..at + line.trim_end().len(), name: String::new() });
        }
        at += line.len();
    }
    spans
}

/// The secret parts of a variable's value: all of it if the name says so, or else a password or a token in it.
pub(super) fn secrets_of_variable(name: &str, value: &str) -> Vec<Range<usize>> {
    let inside =
        if value.starts_with('{') { secrets_in(value, Format::Settings) } else { keys::find_in_settings(value) };
    let mut ranges: Vec<Range<usize>> = inside.into_iter().map(|span| span.range).collect();
    if ranges.is_empty() && names_a_secret(name) && can_be_secret(value) {
        ranges.push(0..value.len());
    }
    ranges
}

#[cfg(test)]
mod tests {
    use super::*;

    fn secrets(text: &str, format: Format) -> Vec<String> {
        secrets_in(text, format).into_iter().map(|span| format!("{}={}", span.name, &text[span.range])).collect()
    }

    #[test]
    fn every_format_of_settings_is_read() {
        let text = "export A_TOKEN='one two'\r\nport: 80\n{\"apiKey\":\"three\",\"args\":[\"--token\", \"four\"]}\n\
                    set -gx B_SECRET five\nDB=postgres://app:six6@db/app\n";
        let expected = ["A_TOKEN=one two", "apiKey=three", "token=four", "B_SECRET=five", "DB=six6"];
        assert_eq!(secrets(text, Format::Settings), expected);
    }

    #[test]
    fn references_switches_and_placeholders_are_no_secrets() {
        let text = "A_TOKEN=$(gh auth token)\nB_KEY=${OTHER}\nUSE_TOKEN=1\nC_SECRET=\nD_KEY=your-key\nE_KEY=~/.ssh/a\n";
        assert_eq!(secrets(text, Format::Env), [""; 0]);
    }
}
