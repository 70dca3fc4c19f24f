//! What the name of a variable or a setting says about its value. `data/secret-names.yaml` has the words.

use super::words;
use crate::world::config::SecretLists;
use crate::world::glob;

/// From the least to the most sure.
#[derive(Debug, Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub enum Meaning {
    /// An everyday setting: `PORT`, `TOKEN_FILE`, `NEXT_PUBLIC_KEY`.
    Plain,
    Unknown,
    /// A secret only as a parameter of a URL: `sig`, `key`.
    Parameter,
    /// A secret only if its value is random: `pass`, `auth`, `bearer`.
    Login,
    /// It may also be about a secret, or be the name under which something is stored: `TOKEN_OLD`, `STORAGE_KEY`.
    Key,
    Secret,
    /// A person may have chosen it.
    Password,
}

/// A name in lower case, with a space between its words: `api key` for `APIKey`.
fn spaced(name: &str) -> String {
    let bytes = name.as_bytes();
    let mut spaced = String::with_capacity(name.len() + 4);
    for (at, byte) in bytes.iter().enumerate().filter(|(_, byte)| byte.is_ascii_alphabetic()) {
        let previous = bytes[at.saturating_sub(1)];
        let is_hump = previous.is_ascii_lowercase() || bytes.get(at + 1).is_some_and(u8::is_ascii_lowercase);
        if !spaced.is_empty() && (!previous.is_ascii_alphabetic() || byte.is_ascii_uppercase() && is_hump) {
            spaced.push(' ');
        }
        spaced.push(char::from(byte.to_ascii_lowercase()));
    }
    spaced
}

/// Whether a list of the user's has the name, in any letter case and with `-` for `_`.
pub fn is_among(list: &[String], name: &str) -> bool {
    let folded = |name: &str| name.trim_start_matches('-').to_ascii_lowercase().replace('-', "_");
    list.iter().any(|listed| glob::matches(&folded(listed), &folded(name)))
}

pub fn is_secret_word(word: &str) -> bool {
    words::secret_words(word) || words::password_words(word)
}

pub fn meaning(lists: &SecretLists, name: &str) -> Meaning {
    let spaced = spaced(name);
    let all: Vec<&str> = spaced.split_ascii_whitespace().collect();
    let is_secret_key = |pair: &[&str]| matches!(pair[1], "key" | "keys") && words::secret_keys(pair[0]);
    match all[..] {
        _ if is_among(&lists.not_names, name) => Meaning::Plain,
        _ if is_among(&lists.names, name) => Meaning::Password,
        _ if all.iter().any(|word| words::public_words(word)) => Meaning::Plain,
        _ if words::logins(&spaced) => Meaning::Login,
        [.., last] if words::plain_endings(last) || name.contains('.') && words::extensions(last) => Meaning::Plain,
        [] | [.., "url" | "uri"] => Meaning::Unknown,
        [first, ..] if words::switches(first) => Meaning::Unknown,
        [.., kind, "key"] if words::other_keys(kind) => Meaning::Unknown,
        // `CLIENT_TOKEN` is likely to be a login, and `clientToken` one that tells a request from its repeats.
        [.., kind, "token"] if words::other_tokens(kind) && name.contains(char::is_lowercase) => Meaning::Unknown,
        [.., last] if words::password_words(last) => Meaning::Password,
        [_, .., last] if words::password_endings(last) => Meaning::Password,
        [.., last] if words::secret_words(last) => Meaning::Secret,
        [.., kind, last] if is_secret_key(&[kind, last]) => Meaning::Secret,
        [_, .., last] if words::secret_endings(last) => Meaning::Key,
        _ if all.iter().any(|word| is_secret_word(word)) || all.windows(2).any(is_secret_key) => Meaning::Key,
        [.., "auth", "config"] | [.., "key", "data"] => Meaning::Key,
        [_] if words::lone_keys(name) => Meaning::Key,
        [.., last] if words::parameters(last) => Meaning::Parameter,
        [last] if words::password_endings(last) || words::secret_endings(last) => Meaning::Login,
        _ => Meaning::Unknown,
    }
}

/// Whether a variable of this name is taken for a secret when its value cannot be seen.
pub fn is_secret_name(lists: &SecretLists, name: &str) -> bool {
    let (meaning, spaced) = (meaning(lists, name), spaced(name));
    let has = |test: fn(&str) -> bool| spaced.split(' ').any(test);
    let is_address = has(|word| matches!(word, "url" | "uri")) && has(words::servers);
    let may_hold_password = is_address || has(|word| word == "dsn") || spaced.contains("connection string");
    meaning >= Meaning::Key || may_hold_password && meaning != Meaning::Plain
}

/// Whether a search pattern is looking for secrets, as `password` and `KEY|TOKEN` are.
pub fn hunts_secrets(lists: &SecretLists, pattern: &str) -> bool {
    let is_wanted = |word: &str| is_secret_word(word) || words::hunted(word);
    let name = pattern.trim_matches(['^', '=']);
    !is_among(&lists.not_names, name) && (spaced(name).split(' ').any(is_wanted) || is_secret_name(lists, name))
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn names_are_judged_by_their_words() {
        let lists = SecretLists::default();
        for name in ["GITHUB_TOKEN", "PGPASSWORD", "APIKey", "--api-key", "API_KEY_LIVE", "DB_PASS", "REDIS_URL"] {
            assert!(is_secret_name(&lists, name), "{name}");
        }
        for name in ["TOKEN_FILE", "MAX_TOKENS", "PWD", "PASS", "key", "BASE_URL", "NEXT_PUBLIC_KEY", "SSH_AUTH_SOCK"] {
            assert!(!is_secret_name(&lists, name), "{name}");
        }
    }
}
