//! Finds what programs print of a login: JSON web tokens, `Authorization` headers and connection strings.
//!
//! Only output is searched for these. In the text that an agent writes, they are nearly always a test's.

use memchr::memmem;

use super::keys::{Span, run_end};
use super::values::{can_be_secret, is_placeholder, is_random, is_well_known};

/// `{"sub":"1234567890"`, with which the token in every manual begins.
const SAMPLE_CLAIMS: &str = "eyJzdWIiOiIxMjM0NTY3ODkw";

pub(super) fn find(text: &str) -> Vec<Span> {
    let mut found = web_tokens(text);
    let in_header = |byte: u8| byte.is_ascii_alphanumeric() || b"-_.~+/=|".contains(&byte);
    let is_token = |value: &str| value.len() >= 20 && is_random(value) && !value.starts_with("eyJ");
    found.extend(after(text, "Bearer ", "BEARER_TOKEN", in_header, is_token));
    for start in ["uthorization: Basic ", "uthorization: token ", "uthorization: Token "] {
        found.extend(after(text, start, "AUTHORIZATION", in_header, |value| value.len() >= 16 && is_random(value)));
    }
    let in_string = |byte: u8| byte > b' ' && !b";\"'`\\".contains(&byte);
    for start in ["AccountKey=", "SharedAccessKey="] {
        found.extend(after(text, start, "AZURE_KEY", in_string, is_token));
    }
    let is_password = |value: &str| {
        let is_code = value.contains(['(', '{', '[']);
        value.contains(|letter: char| letter.is_ascii_digit()) && !is_code && !is_well_known(value)
    };
    for start in [";Password=", "; Password=", ";Pwd=", ";PWD="] {
        found.extend(after(text, start, "PASSWORD", in_string, is_password));
    }
    found
}

/// The values that follow `start`.
fn after(text: &str, start: &str, name: &str, belongs: fn(u8) -> bool, is_real: fn(&str) -> bool) -> Vec<Span> {
    let mut found = Vec::new();
    let mut end = 0;
    for at in memmem::find_iter(text.as_bytes(), start).map(|at| at + start.len()) {
        if at >= end {
            end = run_end(text.as_bytes(), at, belongs);
            if is_real(&text[at..end]) && can_be_secret(&text[at..end]) {
                found.push(Span { range: at..end, name: name.to_owned() });
            }
        }
    }
    found
}

/// A header, claims and a signature. The first two are JSON objects in base64, and so begin with `ey`.
fn web_tokens(text: &str) -> Vec<Span> {
    let bytes = text.as_bytes();
    let mut found = Vec::new();
    let mut end = 0;
    for start in memmem::find_iter(bytes, "eyJ") {
        if start < end {
            continue;
        }
        end = run_end(bytes, start, |byte| byte.is_ascii_alphanumeric() || b"-_.".contains(&byte));
        let parts: Vec<&str> = text[start..end].split('.').take(3).collect();
        if let [header, claims, signature] = parts[..]
            && claims.starts_with("ey")
            && !claims.starts_with(SAMPLE_CLAIMS)
            && signature.len() >= 20
            && !is_placeholder(signature)
        {
            let length = header.len() + claims.len() + signature.len() + 2;
            found.push(Span { range: start..start + length, name: "JWT".to_owned() });
        }
    }
    found
}
