//! Looks at the files that may hold secrets: finds them beneath a folder, and reads them.

use std::io::{self, ErrorKind};

use super::keys::{self, Span};
use super::listings::{Cache, with_holders_only};
use super::names::is_secret_name;
use super::places::{self, Class};
use super::settings::{Format, secrets_in};
use super::values::is_random;
use crate::call::Call;
use crate::host::Host;
use crate::host::files::{Ignored, Kind, Next, Visit, walk};
use crate::paths;

/// A larger file is not read, and counts as unknown.
pub(super) const MAX_FILE: u64 = 16 << 20;
/// As a number of entries to list. Time is then the only bound.
pub(super) const NO_LIMIT: usize = usize::MAX / 2;

/// A file that is credentials, or may hold a key.
pub(super) struct Holder {
    pub path: String,
    pub class: Class,
}

/// A holder's text, and where the secrets are in it.
pub(super) struct Contents {
    pub text: String,
    pub secrets: Vec<Span>,
}

impl Holder {
    /// `None` for a path that is of no interest.
    pub fn at(call: &Call, path: &str) -> Option<Holder> {
        let class = places::classify(path, call.host.files.home());
        (class != Class::Plain).then(|| Holder { path: path.to_owned(), class })
    }

    pub fn name(&self) -> String {
        paths::basename(&self.path).to_ascii_lowercase()
    }

    pub fn format(&self) -> Format {
        Format::of(&self.name(), self.class)
    }

    /// As a message names it.
    pub fn label(&self, call: &Call) -> String {
        super::label(call, &self.path)
    }

    pub fn text(&self, call: &Call) -> io::Result<String> {
        // These files are made when they are read, and would describe this process.
        if self.path.starts_with("/proc/") || self.path.starts_with("/dev/") {
            return Err(ErrorKind::Unsupported.into());
        }
        decode(&call.host.files.read_at_most(&self.path, MAX_FILE)?)
    }

    pub fn read(&self, call: &Call) -> io::Result<Contents> {
        let text = self.text(call)?;
        let secrets = secrets_in(&text, self.format());
        Ok(Contents { text, secrets })
    }

    /// Whether it is a team's committed defaults, such as `.env.development`, with no real key added.
    pub fn is_shared(&self, call: &Call, contents: &Contents) -> bool {
        let is_real = |span: &Span| {
            let value = &contents.text[span.range.clone()];
            is_random(value) && is_secret_name(&span.name) || !keys::find(value).is_empty()
        };
        places::may_be_shared(&self.name()) && !contents.secrets.iter().any(is_real) && is_tracked(call, &self.path)
    }
}

pub(super) fn is_tracked(call: &Call, path: &str) -> bool {
    let root = paths::parent(path).and_then(|folder| call.host.git.root(folder));
    root.is_some_and(|root| call.host.git.is_tracked(&root, path).unwrap_or(false))
}

pub(super) fn is_missing(error: &io::Error) -> bool {
    matches!(error.kind(), ErrorKind::NotFound | ErrorKind::NotADirectory)
}

/// Text in UTF-8, or in the UTF-16 that PowerShell's `>` writes. Anything else with a NUL in it is binary.
fn decode(bytes: &[u8]) -> io::Result<String> {
    if let [0xFF, 0xFE, rest @ ..] = bytes {
        let units: Vec<u16> = rest.chunks_exact(2).map(|pair| u16::from_le_bytes([pair[0], pair[1]])).collect();
        return Ok(String::from_utf16_lossy(&units));
    }
    if memchr::memchr(0, bytes).is_some() {
        return Err(ErrorKind::InvalidData.into());
    }
    Ok(String::from_utf8_lossy(bytes.strip_prefix(b"\xEF\xBB\xBF").unwrap_or(bytes)).into_owned())
}

/// Other people's packages and tools' caches. The keys in them are test data, and they are most of a project's files.
#[rustfmt::skip]
pub(super) fn is_foreign(folder: &str) -> bool {
    matches!(folder,
        "node_modules" | ".pnpm-store" | ".yarn" | ".next" | ".nuxt" | ".turbo" | ".venv" | "venv" | "site-packages"
        | "__pycache__" | ".tox" | ".mypy_cache" | ".pytest_cache" | ".ruff_cache" | "target" | "vendor" | "Pods"
        | ".hg" | ".svn" | "bower_components" | ".dart_tool" | ".svelte-kit" | "CMakeFiles" | "DerivedData")
}

/// An app of the user's own may be called `vendor` or `target` too, so the files at the top of those are looked at.
fn is_left_out(folder: &Visit) -> bool {
    let is_common_word = |name: &str| matches!(name, "vendor" | "target");
    let is_in_such = folder.depth > 1 && paths::parent(folder.path).map(paths::basename).is_some_and(is_common_word);
    is_in_such || is_foreign(folder.name) && !is_common_word(folder.name)
}

pub(super) struct Beneath {
    /// Shallowest first.
    pub holders: Vec<Holder>,
    /// Nothing was left out because of the bound or an error.
    pub is_complete: bool,
}

/// The holders beneath a folder, among the first `limit` entries. `wanted` can leave out files and folders, and looks
/// with the same `purpose` share a cache.
pub(super) fn holders_beneath(
    call: &Call,
    folder: &str,
    purpose: &str,
    limit: usize,
    wanted: impl Fn(&Visit) -> bool,
) -> Beneath {
    let cache = Cache::of(&call.host, folder, purpose);
    with_holders_only(&call.host, &cache, limit, |host| walk_to_holders(call, host, folder, limit, wanted))
}

/// The holders in a folder itself.
pub(super) fn holders_in(call: &Call, folder: &str) -> Vec<Holder> {
    walk_to_holders(call, &call.host, folder, NO_LIMIT, |visit| visit.kind != Kind::Folder).holders
}

fn walk_to_holders(call: &Call, host: &Host, folder: &str, limit: usize, wanted: impl Fn(&Visit) -> bool) -> Beneath {
    let mut holders = Vec::new();
    let walked = walk(host, folder, limit, Ignored::Include, |visit| {
        if visit.kind != Kind::Folder {
            if !places::is_source(visit.name) && wanted(&visit) {
                holders.extend(Holder::at(call, visit.path));
            }
            Next::Continue
        } else if is_left_out(&visit) || !wanted(&visit) {
            Next::Skip
        } else if visit.name == ".git" {
            let path = paths::join(visit.path, "config");
            if wanted(&Visit { path: &path, name: "config", kind: Kind::File, depth: visit.depth + 1 }) {
                holders.push(Holder { path, class: Class::Settings });
            }
            Next::Skip
        } else {
            Next::Continue
        }
    });
    Beneath { holders, is_complete: walked.unseen.is_empty() }
}
