//! Finds the secrets that their place in a record gives away: saved cookies, and the lines of a `.pgpass`.

use std::ops::Range;

use memchr::memmem::find_iter;

use super::pairs::{self, Pair, is_name_byte};
use super::values::{can_be_secret, has, is_odd, is_random, is_well_known};
use super::{Evidence, Span, line_before, run_end, words};

pub fn find(text: &str) -> Vec<Span> {
    // Browsers and their drivers save a cookie as JSON.
    let in_json = fields_beside(text, "httpOnly", |_| true).into_iter().filter(|pair| pair.name == "value");
    let cookies = in_json.map(|pair| pair.range).chain(cookies_in_jar(text));
    let cookies = cookies.filter(|range| is_random(&text[range.clone()]) && can_be_secret(&text[range.clone()]));
    let cookies = cookies.map(|range| Span::new(range, "COOKIE", Evidence::Context));
    cookies.chain(postgres_passwords(text).map(|range| Span::new(range, "PGPASSWORD", Evidence::Context))).collect()
}

/// The fields of each record in braces that has this field, with a value that fits.
pub fn fields_beside<'a>(text: &'a str, field: &str, fits: fn(&str) -> bool) -> Vec<Pair<'a>> {
    let (mut found, mut end) = (Vec::new(), 0);
    for at in find_iter(text.as_bytes(), field) {
        if at >= end && pairs::following(text, at..at + field.len()).is_some_and(|pair| fits(pair.value)) {
            let start = text[end..at].rfind(['{', '}']).map_or(end, |brace| end + brace);
            end = text[at..].find('}').map_or(text.len(), |length| at + length);
            let in_text = |pair: Pair<'a>| Pair { range: start + pair.range.start..start + pair.range.end, ..pair };
            found.extend(pairs::settings(&text[start..end]).map(in_text));
        }
    }
    found
}

/// curl and wget put tabs between a cookie's domain, a switch, its path, a switch, its expiry, its name and its value.
fn cookies_in_jar(text: &str) -> impl Iterator<Item = Range<usize>> {
    find_iter(text.as_bytes(), "E\t/").filter_map(|at| {
        let end = run_end(&text[..text.floor_char_boundary(at + 8192)], at, |byte| !b"\r\n".contains(&byte));
        let [_, _, "TRUE" | "FALSE", _, _, value] = text[at..end].split('\t').collect::<Vec<_>>()[..] else {
            return None;
        };
        Some(end - value.len()..end)
    })
}

/// `host:port:database:user:password`
fn postgres_passwords(text: &str) -> impl Iterator<Item = Range<usize>> {
    words::POSTGRES_PORTS.iter().flat_map(|port| find_iter(text.as_bytes(), port)).filter_map(|at| {
        let is_name = |name: &str| name == "*" || name.bytes().all(is_name_byte) && has(name, u8::is_ascii_alphabetic);
        line_before(text, at, 200).rsplit([' ', '\t', '"', '\'', '→']).next().filter(|host| is_name(host))?;
        let end =
            run_end(&text[..text.floor_char_boundary(at + 400)], at, |byte| byte > b' ' && !b"\"'`".contains(&byte));
        let [_, _, database, user, password] = text[at..end].splitn(5, ':').collect::<Vec<_>>()[..] else {
            return None;
        };
        let is_chosen = has(password, u8::is_ascii_digit) && !is_well_known(password) || is_odd(password, 4);
        let is_login = is_name(database) && is_name(user) && password.len() >= 8 && !password.contains("::");
        (is_login && is_chosen && can_be_secret(password)).then(|| end - password.len()..end)
    })
}
