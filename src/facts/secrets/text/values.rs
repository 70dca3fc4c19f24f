//! What a value looks like: a placeholder, a pointer to a secret, a word, or something random.

use std::sync::LazyLock;

use super::{long_runs, words};

/// For each letter, a bit for each that often follows it.
static FOLLOWERS: LazyLock<Vec<u32>> = LazyLock::new(|| {
    words::FOLLOWERS.iter().map(|letters| letters.bytes().fold(0, |bits, letter| bits | 1 << (letter % 32))).collect()
});

/// The signs that people and generators put in passwords, and that names and paths lack.
pub fn is_symbol(byte: &u8) -> bool {
    matches!(byte, b'!' | b'@' | b'#' | b'$' | b'%' | b'^' | b'&' | b'*' | b'+')
}

pub fn has(value: &str, test: fn(&u8) -> bool) -> bool {
    value.as_bytes().iter().any(test)
}

pub fn has_both_cases(value: &str) -> bool {
    has(value, u8::is_ascii_lowercase) && has(value, u8::is_ascii_uppercase)
}

/// Whether two in five neighbouring characters, and at least `fewest`, would not stand together in a word or a number.
/// In random letters and digits, four in five would not. In `decodeBase64Url`, one in four.
pub fn is_odd(value: &str, fewest: usize) -> bool {
    let followers = &*FOLLOWERS;
    let is_odd = |pair: &[u8]| match *pair {
        [first, second] if first == second => None,
        [b'a'..=b'z', b'A'..=b'Z'] => Some(true),
        [first @ (b'a'..=b'z' | b'A'..=b'Z'), second @ (b'a'..=b'z' | b'A'..=b'Z')] => {
            Some(followers[usize::from(first % 32) - 1] >> (second % 32) & 1 == 0)
        }
        [b'0'..=b'9', b'0'..=b'9'] => None,
        _ => pair.iter().all(|byte| byte.is_ascii_alphanumeric() || is_symbol(byte)).then_some(true),
    };
    let (mut odd, mut all, mut streak, mut in_words, mut numbers) = (0, 0, 0, 0, 0);
    for pair in value.as_bytes().windows(2).take(256) {
        let is_odd = is_odd(pair);
        (odd, all) = (odd + usize::from(is_odd == Some(true)), all + usize::from(is_odd.is_some()));
        streak = if is_odd == Some(false) && pair[1].is_ascii_lowercase() { streak + 1 } else { 0 };
        in_words += if streak == 3 { 4 } else { usize::from(streak > 3) };
        numbers += usize::from(pair[1].is_ascii_digit() && !pair[0].is_ascii_digit());
    }
    // Abbreviations make a name such as `useSelfSignedJWT` odd, but half of it is still words.
    odd >= fewest && odd * 5 >= all * 2 && (numbers >= 2 || in_words * 2 < value.len())
}

/// Whether it has a run of twelve or more letters and digits that no person would choose.
pub fn is_random(value: &str) -> bool {
    long_runs(value, 12, |byte| byte.is_ascii_alphanumeric()).any(|run| is_odd(&value[run], 5))
}

/// A commit, a checksum or a UUID may look like this.
pub fn is_hexadecimal(value: &str) -> bool {
    value.bytes().all(|byte| byte.is_ascii_hexdigit() || byte == b'-')
}

/// The name under which something is stored, such as `reports/2025/may.csv`.
pub fn is_path(value: &str) -> bool {
    let is_plain = value.bytes().all(|byte| byte.is_ascii_alphanumeric() || b"/_-.".contains(&byte));
    is_plain && value.contains('/') && !is_odd(value, 4) && !is_random(value)
}

/// Text that stands where a secret would, such as `YOUR_API_KEY` or `ghp_xxxx`. `YourKey#2026` is a password.
pub fn is_placeholder(value: &str) -> bool {
    let lower = value.to_ascii_lowercase();
    let is_chosen = has_both_cases(value) && has(value, |byte| byte.is_ascii_digit() || is_symbol(byte));
    words::placeholders(&lower)
        || value.contains("***")
        || value.contains("EXAMPLE")
        || !is_chosen && words::placeholder_signs(&lower) && words::placeholder_nouns(&lower)
}

/// The value only says where the secret is: in a variable, a file or a vault.
fn is_reference(value: &str) -> bool {
    let is_name = |name: &str| name.bytes().all(|byte| byte.is_ascii_alphanumeric() || b"_:".contains(&byte));
    let is_variable =
        |name: &str| is_name(name) && !(has_both_cases(name) && (has(name, u8::is_ascii_digit) || is_random(name)));
    let is_folder = |name: &str| name.len() > 2 && is_name(name) && !is_odd(name, 2);
    words::references(value)
        || match value.as_bytes() {
            [b'$', ..] => value[1..].split('/').next().is_some_and(is_variable),
            [b'%', _] | [b'%', .., b'%'] => is_name(value.trim_matches('%')),
            [b'{' | b'[', ..] => !is_odd(value, 5),
            [b'/', ..] => !is_odd(value, 5) || value[1..].split_once('/').is_some_and(|(first, _)| is_folder(first)),
            [_, b':', b'\\', ..] => true,
            _ => false,
        }
}

/// Whether a value can be a secret at all. A switch, a small number and the like cannot.
pub fn can_be_secret(value: &str) -> bool {
    let is_switch = words::switch_values(&value.to_ascii_lowercase());
    let is_small_number = value.len() < 6 && value.bytes().all(|byte| byte.is_ascii_digit());
    value.contains(char::is_alphanumeric)
        && !(is_switch || is_small_number || is_placeholder(value) || is_reference(value))
}

/// A password that manuals and local test servers use, and that everyone knows.
pub fn is_well_known(password: &str) -> bool {
    let lower = password.to_ascii_lowercase();
    let word = lower.strip_prefix("my").unwrap_or(&lower);
    words::well_known(word.trim_matches(|letter: char| letter.is_ascii_digit() || "_-".contains(letter)))
}

/// Whether a password is one such as `local-dev` or `Test1234!`, which are all over a project.
pub fn is_for_development(password: &str) -> bool {
    words::development(&password.to_ascii_lowercase())
}

/// It looks random, but was typed for a test or a manual.
pub fn is_for_tests(value: &str) -> bool {
    let lower = value.to_ascii_lowercase();
    let is_short = long_runs(value, 20, |byte| byte.is_ascii_alphanumeric()).next().is_none();
    words::typed(&lower) || is_short && words::typed_if_short(&lower)
}
