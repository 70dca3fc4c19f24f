//! Which files hold secrets, how they are found beneath a folder, and how they are read.

mod beneath;
mod class;

use std::cell::LazyCell;
use std::io::{self, ErrorKind};

use crate::bounds::MAX_FILE;
use crate::effects::{Call, File};
use crate::facts::loss::is_tracked;
use crate::facts::secrets::text::names::is_secret_name;
use crate::facts::secrets::text::settings::{Format, secrets_in};
use crate::facts::secrets::text::values::{can_be_secret, has, is_random, is_well_known};
use crate::facts::secrets::text::{Evidence, Span};
use crate::text::paths;
use crate::world::is_ignored;

pub use beneath::{Cache, is_foreign, paths_beneath, settled_date, tracked_beneath, with_holders_only};
pub use class::{
    Class, aims_at_credentials, classify, is_credential_file, is_credentials, is_source, lies_above_stores,
};

pub mod listed {
    include!(concat!(env!("OUT_DIR"), "/secret-files.rs"));
}

/// How many of the session's latest calls are searched for the one that wrote a file.
const MAX_CALLS: usize = 500;

/// A file that is credentials, or may hold a key.
pub struct Holder {
    pub path: String,
    pub class: Class,
}

/// A holder's text, and where the secrets are in it.
pub struct Contents {
    pub text: String,
    pub secrets: Vec<Span>,
}

impl Contents {
    pub fn values(&self) -> impl Iterator<Item = (&Span, &str)> {
        self.secrets.iter().map(|span| (span, &self.text[span.range.clone()]))
    }
}

impl Holder {
    /// `None` for a path that is of no interest.
    pub fn at(call: &Call, path: &str) -> Option<Holder> {
        let class = class::classify(call, path);
        (class > Class::Public).then(|| Holder { path: path.to_owned(), class })
    }

    /// By the file's own name, or by where its link leads.
    pub fn of(call: &Call, file: &File) -> Option<Holder> {
        if class::is_source(call, paths::basename(&file.path)) {
            return None;
        }
        let holders = [file.real_path(call), file.path.clone()].map(|path| Holder::at(call, &path));
        // Of two in the same class, the last is taken.
        holders.into_iter().flatten().max_by_key(|holder| holder.class)
    }

    pub fn is_credentials(&self) -> bool {
        self.class == Class::Credentials
    }

    pub fn name(&self) -> String {
        paths::basename(&self.path).to_ascii_lowercase()
    }

    pub fn format(&self) -> Format {
        match self.name().as_str() {
            _ if !self.is_credentials() => Format::Settings,
            name if listed::env_files(name) && !listed::archives(name) || listed::like_env_files(name) => Format::Env,
            name if listed::data(name) => Format::Data,
            _ => Format::Key,
        }
    }

    pub fn text(&self, call: &Call, limit: u64) -> io::Result<String> {
        // These files are made when they are read, and would describe this process.
        if self.path.starts_with("/proc/") || self.path.starts_with("/dev/") {
            return Err(ErrorKind::Unsupported.into());
        }
        decode(&call.host.files.read_at_most(&self.path, limit)?)
    }

    pub fn read(&self, call: &Call) -> io::Result<Contents> {
        Ok(self.contents(call, self.text(call, MAX_FILE)?))
    }

    fn contents(&self, call: &Call, text: String) -> Contents {
        let (name, lists) = (self.name(), &call.config.secrets);
        let is_committed = self.class == Class::Local && !is_ignored(&call.host, &self.path, false);
        let mut secrets = if is_committed { Vec::new() } else { secrets_in(lists, &text, self.format()) };
        let is_tracked = LazyCell::new(|| is_tracked(call, &self.path));
        secrets.retain(|span| match (self.class, &text[span.range.clone()]) {
            (Class::Local, value) => !is_well_known(value),
            // A design system has tokens too.
            (Class::Suspect, value) if name.ends_with("tokens.json") => is_random(value),
            // In a file that is only named for them, a sentence is about a secret, and so is a word that git has.
            (Class::Suspect, value) if !has(value, u8::is_ascii_digit) => {
                is_random(value) || !value.contains(' ') && !*is_tracked
            }
            _ => true,
        });
        if self.class == Class::Suspect && secrets.is_empty() && !name.ends_with("ignore") {
            secrets.extend(sole_word(&text));
        }
        Contents { text, secrets }
    }

    /// With only the secrets that are to be looked for in output; `None` if there are none. A file that is too large
    /// for its kind is something else, such as a talk that is saved as `.key`.
    pub fn values(&self, call: &Call) -> Option<Contents> {
        self.values_in(call, |limit| self.text(call, limit).ok())
    }

    /// The same for bytes that the file once had.
    pub fn earlier_values(&self, call: &Call, bytes: &[u8]) -> Option<Contents> {
        self.values_in(call, |limit| decode(bytes).ok().filter(|text| text.len() as u64 <= limit))
    }

    fn values_in(&self, call: &Call, read_up_to: impl Fn(u64) -> Option<String>) -> Option<Contents> {
        let format = self.format();
        let is_small = format == Format::Key || self.class == Class::Suspect;
        let limit = if is_small { 64 << 10 } else { MAX_FILE };
        let is_wanted = !listed::not_redacted(&self.name()) && !class::is_copy(&self.path);
        let Contents { text, mut secrets } = self.contents(call, is_wanted.then(|| read_up_to(limit))??);
        // A private key is found by its form.
        let is_private_key = format == Format::Key && text.contains("-----BEGIN ");
        secrets.retain(|span| match (&text[span.range.clone()], span.name.as_str()) {
            // Not a line of a document, or of a script.
            (line, "") => !line.contains([' ', '\t']) && (line.len() >= 16 || !line.contains('=')),
            // A short value with no secret's name is as likely an id.
            (value, name) => format != Format::Data || value.len() >= 16 || is_secret_name(&call.config.secrets, name),
        });
        (!secrets.is_empty() && !is_private_key).then_some(Contents { text, secrets })
    }

    /// The values in a file that everyone knows, or that the agent has made up.
    pub fn public_values(call: &Call, path: &str) -> Option<Vec<String>> {
        let holder = Holder::at(call, path);
        let as_credentials = Holder { path: path.to_owned(), class: Class::Credentials };
        let contents = holder.as_ref().unwrap_or(&as_credentials).values(call)?;
        let is_public = holder.as_ref().is_none_or(|holder| holder.is_shared(call, &contents));
        let is_own = LazyCell::new(|| as_credentials.is_made_up(call, &contents));
        let values = contents.values().map(|(_, value)| value.to_owned());
        Some(values.filter(|value| is_public || !is_random(value) && *is_own).collect())
    }

    /// Teams commit `.env.development` for their defaults, and `secrets.txt` as a document. `.env` and `.env.local` are
    /// each person's own.
    pub fn may_be_shared(&self) -> bool {
        let name = &self.name();
        listed::env_files(name) && name != ".env" && !name.ends_with(".local") || name.ends_with(".txt")
    }

    /// Whether it is a team's committed defaults, such as `.env.development`, with no real key added.
    pub fn is_shared(&self, call: &Call, contents: &Contents) -> bool {
        let is_real = |(span, value): (&Span, &str)| match span.evidence {
            Evidence::Form => true,
            Evidence::Url => is_random(value) || has(value, u8::is_ascii_digit) && !is_well_known(value),
            _ => is_random(value) && (span.name.is_empty() || is_secret_name(&call.config.secrets, &span.name)),
        };
        self.may_be_shared() && !contents.values().any(is_real) && is_tracked(call, &self.path)
    }

    /// Whether this session made it and wrote out each of its lines, none of which has a provider's token.
    pub fn is_made_up(&self, call: &Call, contents: &Contents) -> bool {
        let has_token = contents.secrets.iter().any(|span| span.evidence == Evidence::Form);
        if has_token || !call.made_in_session(&self.path) {
            return false;
        }
        let steps = (0..call.host.past.count().unwrap_or(0)).rev().take(MAX_CALLS);
        let inputs = steps.filter_map(|step| Some(call.host.past.call(step).ok()?.tool.strings().join("\n")));
        let written: String = inputs.filter(|input| input.contains(paths::basename(&self.path))).collect();
        contents.text.lines().all(|line| written.contains(line.trim()))
    }
}

/// All that a file such as `token.txt` or `secrets/db_password` holds.
fn sole_word(text: &str) -> Option<Span> {
    let word = text.trim();
    let start = text.len() - text.trim_start().len();
    let is_setting = word.trim_end_matches('=').contains(['=', '"']);
    let is_version_or_name = word.contains('.') && !is_random(word);
    let is_one_word = word.len() >= 6 && !word.contains(char::is_whitespace);
    let is_secret = is_one_word && !is_setting && !is_version_or_name && can_be_secret(word);
    is_secret.then(|| Span::new(start..start + word.len(), "", Evidence::Context))
}

pub fn is_missing(error: &io::Error) -> bool {
    matches!(error.kind(), ErrorKind::NotFound | ErrorKind::NotADirectory)
}

/// Text in UTF-8, or in the UTF-16 that PowerShell's `>` writes. Anything else with a NUL in it is binary.
fn decode(bytes: &[u8]) -> io::Result<String> {
    let utf16 = |bytes: &[u8], unit: fn([u8; 2]) -> u16| {
        String::from_utf16_lossy(&bytes.as_chunks().0.iter().copied().map(unit).collect::<Vec<_>>())
    };
    match bytes {
        [0xFF, 0xFE, rest @ ..] => Ok(utf16(rest, u16::from_le_bytes)),
        [0xFE, 0xFF, rest @ ..] => Ok(utf16(rest, u16::from_be_bytes)),
        // `echo A=1 >> .env` in Windows PowerShell adds UTF-16 to a file of UTF-8, which leaves a NUL after each
        // letter.
        [.., b'\n', 0] if bytes.iter().all(|byte| matches!(byte, 0 | b' '..) || byte.is_ascii_whitespace()) => {
            decode(&Vec::from_iter(bytes.iter().copied().filter(|byte| *byte != 0)))
        }
        _ if bytes.contains(&0) => Err(ErrorKind::InvalidData.into()),
        [0xEF, 0xBB, 0xBF, text @ ..] | text => Ok(String::from_utf8_lossy(text).into_owned()),
    }
}
