//! Finds the passwords in addresses: `scheme://user:PASSWORD@host`, the same without a scheme, and Oracle's
//! `user/PASSWORD@database`.

use std::ops::Range;

use super::values::{can_be_secret, has_both_cases, is_odd, is_random, is_well_known};
use super::{Evidence, Span, is_base64, is_word_byte, line_before, run_end, run_start, words};

const LONGEST_LOGIN: usize = 200;

/// In settings a password is in use however plain it is, and `takes_any` says so.
pub fn find(text: &str, takes_any: bool) -> Vec<Span> {
    let (mut found, mut end) = (Vec::new(), 0);
    for at in memchr::memchr_iter(b'@', text.as_bytes()) {
        if at >= end {
            end = run_end(text, at, is_in_login);
            let word = run_start(text, at, is_in_login)..end;
            let password = with_slash(text, at).or_else(|| password_in(text, word.clone(), takes_any));
            found.extend(password.or_else(|| after_slash(text, word)));
        }
    }
    found
}

fn is_in_login(byte: u8) -> bool {
    byte > b' ' && !b"\"'`<>\\/".contains(&byte)
}

/// Whether this place lies between `://user:` and `@`. An escape there, such as `%22`, is a part of the password.
pub fn is_in_password(text: &str, at: usize) -> bool {
    let from = text.ceil_char_boundary(at.saturating_sub(LONGEST_LOGIN));
    let (near, at) = (&text[from..text.floor_char_boundary(at + LONGEST_LOGIN)], at - from);
    let (before, login) = near[..at].split_at(run_start(near, at, is_in_login));
    before.ends_with("://") && login.contains(':') && near[at..run_end(near, at, is_in_login)].contains('@')
}

fn password_in(text: &str, word: Range<usize>, takes_any: bool) -> Option<Span> {
    let (login, _) = text[word.clone()].rsplit_once('@').filter(|(_, host)| !host.is_empty())?;
    let has_scheme = text[..word.start].ends_with("://");
    let (user, password) = login.split_once(':').unwrap_or(("", login));
    let is_real = if password == login {
        // A token may stand in the user's place. Sentry's keys, which are 32 hexadecimal digits, are public.
        has_scheme && login.len() > 32 && login.bytes().all(is_word_byte) && is_random(login)
    } else if has_scheme {
        // `http://host:3000?to=a@b` has no password, and manuals write one as `PASSWORD` or `DB_PASS`.
        let after_port = password.trim_start_matches(|letter: char| letter.is_ascii_digit());
        let is_query = after_port != password && after_port.starts_with(['?', ',']) && after_port.contains(['=', ',']);
        let is_shouted = password.bytes().all(|byte| byte.is_ascii_uppercase() || b"_-".contains(&byte));
        !is_query && (takes_any || password.len() >= 4 && password != user && !is_well_known(password) && !is_shouted)
    } else {
        // `npm:left-pad@1` and `app:3f9a1c7e5b2d@sha256:…` are no logins, and nor is a line of minified code.
        let is_name = user.rsplit(['=', '(']).next().is_some_and(|name| name.bytes().all(is_word_byte));
        is_name && user != "mailto" && !password.contains(':') && looks_generated(password)
    };
    let end = word.start + login.len();
    let evidence = if has_scheme { Evidence::Url } else { Evidence::Context };
    (is_real && !password.contains(['[', ']', '{', '}', '|']) && can_be_secret(password))
        .then(|| Span::new(end - password.len()..end, "URL_PASSWORD", evidence))
}

/// Where nothing else says that it is a password, it must be unlike a name, a version and code.
fn looks_generated(password: &str) -> bool {
    password.len() >= 10 && has_both_cases(password) && is_odd(password, 5) && !password.contains(['.', ',', ';'])
}

/// A password in base64 may have a `/`, which ends any other login.
fn with_slash(text: &str, at: usize) -> Option<Span> {
    let from = text.ceil_char_boundary(at.saturating_sub(LONGEST_LOGIN));
    let start = from + run_start(&text[from..], at - from, |byte| is_base64(byte) || byte == b'=');
    let (password, before) = (&text[start..at], text[from..start].strip_suffix(':')?);
    let follows_user = before.trim_end_matches(|letter: char| letter.is_alphanumeric() || "_-.".contains(letter));
    // `http://host:8080/a@b` has a port.
    let has_port = password.split_once('/')?.0.bytes().all(|byte| byte.is_ascii_digit());
    (follows_user.ends_with("://") && !has_port && is_odd(password, 5) && can_be_secret(password))
        .then(|| Span::new(start..at, "URL_PASSWORD", Evidence::Url))
}

/// `owner/action@v4` and `@scope/package@2` look the same, so the password must be random unless the line is Oracle's.
fn after_slash(text: &str, word: Range<usize>) -> Option<Span> {
    // `@v4`, `@2x.png` and `@1.2.3` are versions, and `@10.0.0.5` is a machine.
    let is_version = |host: &str| {
        host.trim_start_matches('v').starts_with(|first: char| first.is_ascii_digit()) && host.matches('.').count() < 3
    };
    let has_host =
        |(_, host): &(&str, &str)| !host.is_empty() && !is_version(host) || text[word.end..].starts_with("//");
    let (password, _) = text[word.clone()].rsplit_once('@').filter(has_host)?;
    let user = text[..word.start].strip_suffix('/')?;
    let before = user.trim_end_matches(|letter: char| letter.is_ascii_alphanumeric() || "_#".contains(letter));
    let line = line_before(text, before.len(), 80);
    let is_real = match words::slash_logins(&line.to_ascii_lowercase()) {
        true => password.len() >= 4 && !is_well_known(password) && password.contains(|sign| !char::is_uppercase(sign)),
        false => looks_generated(password),
    };
    let is_user = user[before.len()..].starts_with(char::is_alphabetic)
        && (line.is_empty() || line.ends_with([' ', '\t', '=', ':', '"', '\'', '(']));
    (is_user && is_real && can_be_secret(password))
        .then(|| Span::new(word.start..word.start + password.len(), "URL_PASSWORD", Evidence::Context))
}
