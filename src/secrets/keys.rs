//! Finds the secrets that are known by their form: private keys, providers' tokens and passwords in URLs.
//!
//! This runs on every tool's output, so it uses no regex, and takes time in line with the text's length.

use std::ops::Range;
use std::sync::LazyLock;

use super::sign::Sign;
use super::values::{can_be_secret, is_placeholder, is_random_run, is_well_known};

/// A secret in a text.
#[derive(Debug, Clone)]
pub(super) struct Span {
    pub range: Range<usize>,
    /// What it is, as its mark says: `GITHUB_TOKEN`.
    pub name: String,
}

/// The name that AWS's own programs print, which is too short to be found as a long word.
static AWS_SECRET: Sign = Sign::new("SecretAccessKey");
static WEBHOOKS: [Sign; 2] = [Sign::new("hooks.slack.com/services/"), Sign::new("discord.com/api/webhooks/")];
static URL: Sign = Sign::new("://");

const SHORTEST_TOKEN: usize = 20;
const LONGEST_TOKEN: usize = 2048;

pub(super) const URL_PASSWORD: &str = "URL_PASSWORD";

/// Private keys, providers' tokens and passwords in URLs, in no particular order.
pub(super) fn find(text: &str) -> Vec<Span> {
    find_with(text, |user, password| {
        password.len() >= 4 && password != user && !is_well_known(password) && !is_shouted(password)
    })
}

/// The same in settings, where a password in a URL is in use however plain it is.
pub(super) fn find_in_settings(text: &str) -> Vec<Span> {
    find_with(text, |_, _| true)
}

fn find_with(text: &str, is_real_login: fn(&str, &str) -> bool) -> Vec<Span> {
    let mut found = Vec::new();
    if text.len() >= SHORTEST_TOKEN {
        found = super::private_keys::find(text);
        find_tokens(text, &mut found);
        find_webhooks(text, &mut found);
        found.extend(AWS_SECRET.ends_in(text).filter_map(|end| aws_secret_at(text, end)));
    }
    find_url_passwords(text, is_real_login, &mut found);
    found
}

fn is_token_byte(byte: u8) -> bool {
    byte.is_ascii_alphanumeric() || matches!(byte, b'_' | b'-' | b'.')
}

/// Where the run of such bytes that begins at `start` ends.
pub(super) fn run_end(bytes: &[u8], start: usize, belongs: impl Fn(u8) -> bool) -> usize {
    bytes[start..].iter().position(|byte| !belongs(*byte)).map_or(bytes.len(), |length| start + length)
}

/// The words that are long enough to be a token. It looks at the far end of each first, so it skips most bytes.
pub(super) fn long_words(bytes: &[u8], shortest: usize) -> impl Iterator<Item = Range<usize>> {
    let mut start = 0;
    std::iter::from_fn(move || {
        loop {
            match bytes.get(start..start + shortest)?.iter().rposition(|byte| !is_token_byte(*byte)) {
                Some(gap) => start += gap + 1,
                None => {
                    let word = start..run_end(bytes, start + shortest, is_token_byte);
                    start = word.end;
                    return Some(word);
                }
            }
        }
    })
}

struct Provider {
    prefix: &'static str,
    shortest: usize,
    name: &'static str,
}

/// The lines of `providers.txt`, by the first byte of their prefix.
static PROVIDERS: LazyLock<[Vec<Provider>; 128]> = LazyLock::new(|| {
    let provider = |line: &'static str| {
        let mut columns = line.split_ascii_whitespace();
        Some(Provider { prefix: columns.next()?, shortest: columns.next()?.parse().ok()?, name: columns.next()? })
    };
    let mut providers = [const { Vec::new() }; 128];
    for provider in include_str!("providers.txt").lines().filter(|line| !line.starts_with('#')).filter_map(provider) {
        providers[usize::from(provider.prefix.as_bytes()[0])].push(provider);
    }
    providers
});

fn provider_of(word: &str) -> Option<&'static Provider> {
    let candidates = PROVIDERS.get(usize::from(word.bytes().next()?))?;
    candidates.iter().find(|provider| word.starts_with(provider.prefix))
}

fn find_tokens(text: &str, found: &mut Vec<Span>) {
    let bytes = text.as_bytes();
    for word in long_words(bytes, SHORTEST_TOKEN) {
        if let Some(span) = aws_secret(text, &word) {
            found.push(span);
        }
        // Hashes are the commonest long words, and no token's prefix is without one of these.
        if !bytes[word.clone()].iter().any(|byte| matches!(byte, b'_' | b'-' | b'.' | b'A')) {
            continue;
        }
        let mut at = word.start;
        while at + SHORTEST_TOKEN <= word.end {
            let rest = &text[at..word.end.min(at + LONGEST_TOKEN)];
            let provider = if begins_word(bytes, at) { provider_of(rest) } else { None };
            let Some(provider) = provider else {
                at += 1;
                continue;
            };
            let body = body_after(provider, rest);
            let end = at + provider.prefix.len() + body.len();
            if is_real(provider, body) {
                found.push(Span { range: at..end, name: provider.name.to_owned() });
            }
            at = end;
        }
    }
}

/// A word also begins after `\n` in quoted text, after `%3D` in a URL, and after a terminal's colour code.
fn begins_word(bytes: &[u8], at: usize) -> bool {
    match bytes[..at] {
        [] | [.., b'\\', b'n' | b't' | b'r'] | [.., b'%', b'2' | b'3', _] => true,
        [.., b'[' | b';', _, _, b'm'] | [.., b'[' | b';', _, b'm'] | [.., b'[', b'm'] => true,
        [.., last] => !last.is_ascii_alphanumeric(),
    }
}

/// Only a token whose prefix ends in a dot has dots in it.
fn body_after<'a>(provider: &Provider, word: &'a str) -> &'a str {
    let body = &word[provider.prefix.len()..];
    if provider.prefix.ends_with('.') { body.trim_end_matches('.') } else { body.split('.').next().unwrap_or(body) }
}

fn is_real(provider: &Provider, body: &str) -> bool {
    if body.len() < provider.shortest || is_placeholder(body) {
        return false;
    }
    if provider.name == "AWS_ACCESS_KEY_ID" {
        return body.len() == 16 && body.bytes().all(|byte| byte.is_ascii_uppercase() || byte.is_ascii_digit());
    }
    // Names such as `sk-button-primary-large-2` and `npm_config_userconfig` have no long run of letters and digits.
    let mut runs = body.as_bytes().split(|byte| !byte.is_ascii_alphanumeric());
    runs.any(|run| {
        let is_whole = run.len() == body.len() && !provider.prefix.ends_with('.');
        is_whole || run.len() >= 12 && run.iter().any(u8::is_ascii_digit) || is_random_run(run)
    })
}

/// AWS's secret keys have no prefix, so they are known by the name before them.
fn aws_secret(text: &str, word: &Range<usize>) -> Option<Span> {
    let name = text[word.clone()].as_bytes();
    let ending = b"secret_access_key";
    if !name[name.len() - ending.len()..].eq_ignore_ascii_case(ending) {
        return None;
    }
    aws_secret_at(text, word.end)
}

fn aws_secret_at(text: &str, name_end: usize) -> Option<Span> {
    let bytes = text.as_bytes();
    let start = run_end(bytes, name_end, |byte| b" =:\"'\\".contains(&byte));
    let end = run_end(&bytes[..bytes.len().min(start + 41)], start, |byte| {
        byte.is_ascii_alphanumeric() || b"/+".contains(&byte)
    });
    let is_key = end - start == 40 && !is_placeholder(&text[start..end]);
    is_key.then(|| Span { range: start..end, name: "AWS_SECRET_ACCESS_KEY".to_owned() })
}

/// A webhook's address is all that it takes to post to it.
fn find_webhooks(text: &str, found: &mut Vec<Span>) {
    let bytes = text.as_bytes();
    for webhook in &WEBHOOKS {
        for at in webhook.ends_in(text) {
            let end = run_end(bytes, at, |byte| byte.is_ascii_alphanumeric() || b"/_-".contains(&byte));
            if end - at >= 40 && !is_placeholder(&text[at..end]) {
                found.push(Span { range: at..end, name: "WEBHOOK".to_owned() });
            }
        }
    }
}

/// `scheme://user:PASSWORD@host`, and `?password=PASSWORD`.
fn find_url_passwords(text: &str, is_real_login: fn(&str, &str) -> bool, found: &mut Vec<Span>) {
    let bytes = text.as_bytes();
    let mut url_end = 0;
    let mut add = |range: Range<usize>, user: &str| {
        let password = &text[range.clone()];
        let is_pattern = password.contains(['[', ']', '{', '}', '|']);
        if can_be_secret(password) && !is_pattern && is_real_login(user, password) {
            found.push(Span { range, name: URL_PASSWORD.to_owned() });
        }
    };
    for start in URL.ends_in(text) {
        let in_url = |byte: u8| byte > b' ' && !b"\"'`<>\\".contains(&byte);
        let authority = &text[start..run_end(bytes, start, |byte| in_url(byte) && byte != b'/')];
        if let Some((login, host)) = authority.rsplit_once('@')
            && let Some((user, password)) = login.split_once(':')
            && !host.is_empty()
            && !is_port_then_query(password)
        {
            add(start + user.len() + 1..start + login.len(), user);
        } else if let Some((token, _)) = authority.split_once('@').filter(|(user, _)| is_random_token(user)) {
            add(start..start + token.len(), "");
        }
        // A URL inside another was read with it.
        if start < url_end {
            continue;
        }
        url_end = run_end(bytes, start, in_url);
        let mut at = start;
        for part in text[start..url_end].split(['?', '&', ';']) {
            if let Some((name, value)) = part.split_once('=')
                && ["password", "passwd", "sslpassword"].iter().any(|known| name.eq_ignore_ascii_case(known))
            {
                let value = value.trim_end_matches([')', ',']);
                add(at + name.len() + 1..at + name.len() + 1 + value.len(), "");
            }
            at += part.len() + 1;
        }
    }
}

/// A token that stands in the place of a URL's user. Sentry's keys, which are 32 hexadecimal digits, are public.
fn is_random_token(user: &str) -> bool {
    user.len() > 32 && user.bytes().all(|byte| byte.is_ascii_alphanumeric()) && is_random_run(user.as_bytes())
}

/// `PASSWORD` or `DB_PASS`, as manuals write it.
fn is_shouted(value: &str) -> bool {
    value.bytes().all(|byte| byte.is_ascii_uppercase() || byte == b'_' || byte == b'-')
}

/// `http://host:3000?to=a@b` has no password.
fn is_port_then_query(password: &str) -> bool {
    let after_port = password.trim_start_matches(|letter: char| letter.is_ascii_digit());
    after_port.len() < password.len() && after_port.starts_with(['?', ',']) && after_port.contains(['=', ','])
}
