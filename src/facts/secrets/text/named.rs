//! Finds the values that go with the name of a secret in any text. This catches the secrets of other machines and
//! containers, whose values are not known here.
//!
//! Source code is full of such names, so the less sure the name and its link are, the more random the value must be.

use std::ops::Range;

use super::names::{Meaning, is_among, meaning};
use super::pairs::{self, Link, Pair, is_name_byte};
use super::values::{self, has, has_both_cases, is_odd, is_random, is_symbol};
use super::{Evidence, Span, line_before, records, run_end, run_start, words};
use crate::world::config::SecretLists;

pub fn find(lists: &SecretLists, text: &str) -> Vec<Span> {
    let mut found = records::find(text);
    for name in names_in(lists, text) {
        let (line, word) = (line_before(text, name.start, 200), &text[name.clone()]);
        let meaning = meaning_in_place(lists, line, word);
        let Some(points) = points_for(meaning).filter(|_| !is_random(word)) else { continue };
        let further = pairs::nearby(text, &name).into_iter().chain(pairs::column(text, &name));
        let further = further.chain(pairs::after_user(text, &name).filter(|_| words::take_user(&word.to_lowercase())));
        for pair in pairs::following(text, name.clone()).into_iter().chain(further) {
            let is_listed = pair.link == Link::Given && is_among(&lists.names, word) && !is_code(&pair);
            let is_believed =
                |needed: i8| points + pair.link as i8 >= needed && !is_checksum(text, line, meaning, &pair);
            if (is_listed || points_needed(text, &pair).is_some_and(is_believed)) && values::can_be_secret(pair.value) {
                found.push(span_of(word, meaning, &pair));
            } else {
                found.extend(phrase(text, meaning, &pair).map(|range| Span::new(range, word, Evidence::Context)));
            }
        }
    }
    found
}

/// A secret of several words, which needs no quotes in a `.env` file: a wallet's twelve or more, or the four groups of
/// letters that Google makes for an app.
fn phrase(text: &str, meaning: Meaning, pair: &Pair<'_>) -> Option<Range<usize>> {
    let start = (pair.link == Link::Given).then_some(pair.range.start)?;
    let phrase = text[start..run_end(text, start, |byte| byte.is_ascii_lowercase() || byte == b' ')].trim_end();
    let all = Vec::from_iter(phrase.split(' '));
    let is_secret = match all.len() {
        4 => meaning == Meaning::Password && all.iter().all(|word| word.len() == 4) && is_odd(&all.concat(), 6),
        // The phrases that test networks publish repeat one word.
        12 | 15 | 18 | 21 | 24 if all[0] != all[1] => {
            words::seed_names(&pair.name.to_ascii_lowercase()) && all.iter().all(|word| (3..=8).contains(&word.len()))
        }
        _ => false,
    };
    is_secret.then_some(start..start + phrase.len())
}

/// A branch, a folder or a library may have any name, and a commit or a checksum after it.
/// A cache's key ends in one.
fn is_checksum(text: &str, line: &str, meaning: Meaning, pair: &Pair<'_>) -> bool {
    let is_digest = |(_, digest): &(&str, &str)| digest.len() >= 32 && values::is_hexadecimal(digest);
    if let Some((words, _)) = pair.value.rsplit_once('-').filter(is_digest) {
        return meaning == Meaning::Parameter && words.contains('-') && !is_odd(words, 4);
    }
    let has_subject = text[pair.range.end..].strip_prefix(' ').is_some_and(|rest| !rest.starts_with([' ', '|', '\n']));
    let is_commit = matches!(pair.value.len(), 7..=12 | 40) && has_subject;
    let is_branch = words::before_branches(line) && pair.name.contains('-') && is_commit;
    let is_library = pair.value.len() == 40 && !pair.is_quoted && line.ends_with("  ") && words::libraries(pair.name);
    ((line.ends_with('/') || is_branch) && pair.link != Link::Given || is_library) && values::is_hexadecimal(pair.value)
}

/// The words that may be the name of a secret, since they hold one of its stems.
fn names_in(lists: &SecretLists, text: &str) -> Vec<Range<usize>> {
    let listed = lists.names.iter().filter_map(|name| name.split('*').max_by_key(|part| part.len()));
    let stems: Vec<&[u8]> = words::STEMS.iter().copied().chain(listed).map(str::as_bytes).collect();
    // A digest of three bytes, whatever their case, shows in one step whether a stem may begin with them.
    let digest = |start: [u8; 4]| ((u32::from_le_bytes(start) & 0x1F1F1F).wrapping_mul(0x9E37_79B1) >> 20) as usize;
    let mut may_begin = [false; 1 << 12];
    stems.iter().filter_map(|stem| stem.first_chunk()).for_each(|&[a, b, c]| may_begin[digest([a, b, c, 0])] = true);
    let (bytes, mut at, mut names) = (text.as_bytes(), 0, Vec::new());
    while let Some(skipped) = bytes[at..].array_windows().position(|start| may_begin[digest(*start)]) {
        let rest = &bytes[at + skipped..];
        let is_here = |stem: &&[u8]| rest.get(..stem.len()).is_some_and(|start| start.eq_ignore_ascii_case(stem));
        at += skipped + 1;
        if stems.iter().filter(|stem| stem.first().is_some_and(|first| first % 32 == rest[0] % 32)).any(is_here) {
            // A short option may have its value joined to it: `-pSECRET`.
            let end = if rest.starts_with(b" -") { at + 2 } else { run_end(text, at, is_name_byte) };
            // A row of dots may lead from a name to its value.
            let dots = bytes[at..end].windows(2).position(|two| two == b"..");
            names.push(run_start(text, at, is_name_byte)..dots.map_or(end, |dots| at + dots));
            at = end;
        }
    }
    names.retain(|name| name.len() <= 80 && text.get(name.clone()).is_some());
    names
}

/// A name may begin with the word before it on its line, as `API key` and `next token` do. One that counts only as a
/// whole name does so after a dot too: `smtp.login(…)` is a login, and `user_login` is not.
fn meaning_in_place(lists: &SecretLists, line: &str, name: &str) -> Meaning {
    let name = name.rsplit('.').next().filter(|member| words::logins(member)).unwrap_or(name);
    let word = line.strip_suffix(' ').and_then(|line| line.rsplit(|letter: char| !letter.is_alphabetic()).next());
    let takes_password = |option: &&str| option.strip_suffix(name).is_some_and(|program| line.contains(program.trim()));
    match (word, name) {
        (Some(_), _) if words::PASSWORD_OPTIONS.iter().any(takes_password) => Meaning::Password,
        (_, "Pwd" | "PWD") if line.ends_with(';') => Meaning::Password,
        (Some(word), "key") if meaning(lists, &format!("{word} key")) == Meaning::Key => Meaning::Parameter,
        (Some(word), "key" | "Key" | "token" | "Token") if word != "pub" => meaning(lists, &format!("{word} {name}")),
        _ => match meaning(lists, name) {
            Meaning::Parameter if line.ends_with(['?', '&']) || name.starts_with("--") => Meaning::Key,
            Meaning::Parameter if !name.starts_with("key") => Meaning::Unknown,
            meaning => meaning,
        },
    }
}

/// A name earns up to three points, and its link up to two.
fn points_for(meaning: Meaning) -> Option<i8> {
    match meaning {
        Meaning::Plain | Meaning::Unknown => None,
        Meaning::Parameter => Some(0),
        Meaning::Login | Meaning::Key => Some(1),
        Meaning::Secret => Some(2),
        Meaning::Password => Some(3),
    }
}

/// How many points it takes to believe that the value is a secret; `None` if none would do.
fn points_needed(text: &str, pair: &Pair<'_>) -> Option<i8> {
    let Pair { name, value, link, is_quoted, .. } = *pair;
    // A generated password may come in groups of one length, with blanks between them.
    let groups = Vec::from_iter(value.split(' '));
    let is_grouped = groups.len() >= 4 && groups.iter().all(|group| group.len() >= 4 && group.len() == groups[0].len());
    let value = if is_quoted && is_grouped { &groups.concat() } else { value };
    let (has_digit, has_symbol) = (has(value, u8::is_ascii_digit), has(value, is_symbol));
    // In `password: hashed2`, `PASSWORD = hashed2` and `PASSWORD: Text2 = x`, it may be a variable or a type.
    let is_setting = !has(name, u8::is_ascii_lowercase)
        && !text[..pair.range.start].ends_with("= ")
        && text[pair.range.end..].chars().next().is_none_or(|next| matches!(next, '\n' | '\r'));
    let is_literal = link == Link::Given && (is_quoted || name.starts_with('-') || is_setting);
    let is_chosen =
        has_digit && (has_symbol || text[..pair.range.start].ends_with('=') || is_literal && has_both_cases(value));
    let is_one_word = value.len() >= 8 && value.bytes().all(|byte| byte.is_ascii_graphic());
    if !is_one_word || !(is_chosen || is_odd(value, 4) || is_random(value)) {
        return None;
    }
    let (lower, is_random, is_hex) = (value.to_ascii_lowercase(), is_random(value), values::is_hexadecimal(value));
    let is_strong = is_random || value.len() >= 12 && is_odd(value, 5) && (has_digit || !value.contains('.'));
    let is_unlike_ids = is_strong && (has_both_cases(value) || has_symbol);
    // It is no path, no other setting, and no id such as `usr_…`.
    let head = value.split(['_', '=', ':', '/', '(']).next().unwrap_or(value);
    let is_bare = !value.contains('.') && (head == value || is_odd(head, 1) && has(head, u8::is_ascii_uppercase));
    let is_no_hash = is_unlike_ids || is_hex && !matches!(value.len(), ..32 | 36 | 40 | 64);
    let stands_out = is_bare && is_random && is_no_hash || is_unlike_ids && has_symbol && has_both_cases(value);
    let is_type = !is_literal && !text[..pair.range.start].ends_with('=') && words::types(value);
    let is_name = is_type || !(has_digit && is_random) && words::like_names(&lower);
    let is_other_kind = words::other_kinds(&lower) || value.starts_with("0x") && value.len() <= 42;
    let has_letter = has(value, u8::is_ascii_alphabetic);
    match link {
        _ if is_name || is_other_kind || !has_letter || is_code(pair) || values::is_for_tests(value) => None,
        _ if link != Link::Given && is_bare && is_random && is_unlike_ids && value.len() >= 28 => Some(0),
        Link::Far => stands_out.then_some(if is_bare && is_random && value.len() >= 16 { 2 } else { 3 }),
        Link::Near if value.len() >= 20 && (stands_out || is_strong && is_bare) => Some(2),
        _ if value.len() >= 20 && is_unlike_ids && is_bare && is_random => Some(2),
        _ if is_unlike_ids || is_strong && value.len() >= 16 => Some(3),
        _ if is_strong || is_hex && value.len() >= 16 => Some(4),
        _ => ((is_chosen || is_odd(value, 5)) && !values::is_for_development(value)).then_some(5),
    }
}

/// An expression or another setting, and no value.
fn is_code(pair: &Pair<'_>) -> bool {
    // In C, a function's name may have its pointer's star before it.
    let value = pair.value.strip_prefix('*').filter(|_| pair.link != Link::Given).unwrap_or(pair.value);
    let (name, rest) = value.split_at(run_end(value, 0, |byte| is_name_byte(byte) || byte == b'$'));
    let is_name = name.len() > 2 && !is_odd(name, 2) || name.contains('.') || rest.len() > 4 && !is_odd(rest, 1);
    let goes_on = rest.starts_with(['(', '[', '<']) || rest.len() > 2 && rest.starts_with('=');
    let is_generated = is_odd(value, 8) && has(value, is_symbol) && !value.contains(['.', ',', ';']);
    let is_variable = !has(pair.name, u8::is_ascii_lowercase) && has_both_cases(value) && is_odd(value, 8);
    let is_random = pair.link == Link::Given && (is_random(value) || is_variable && !value.contains(['.', '(']));
    !pair.is_quoted && !is_generated && (is_name && goes_on || words::code(value) && !is_random)
}

fn span_of(name: &str, meaning: Meaning, pair: &Pair<'_>) -> Span {
    let value = pair.value;
    let is_uuid = values::is_hexadecimal(value) && value.contains('-');
    let is_random = is_odd(value, 5) && value.len() >= 12 && has(value, u8::is_ascii_digit) && !is_uuid;
    let is_assigned = pair.link == Link::Given && meaning >= Meaning::Secret && is_random;
    // AWS's secret keys have no prefix, so they are known by their name and their length.
    let is_aws = value.len() == 40 && name.to_ascii_lowercase().replace('_', "").ends_with("secretaccesskey");
    let (mark, evidence) = match name.trim_start_matches(['-', '.']) {
        _ if is_aws => ("AWS_SECRET_ACCESS_KEY", Evidence::Form),
        short if short.len() <= 2 => ("PASSWORD", Evidence::Context),
        name => (name, if is_assigned { Evidence::Assigned } else { Evidence::Context }),
    };
    Span::new(pair.range.clone(), mark, evidence)
}
