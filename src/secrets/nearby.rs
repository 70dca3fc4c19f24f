//! Finds the credential files whose values a tool's output may hold.
//!
//! This runs after every call. The likely folders are checked each time. The whole project is checked once a minute,
//! and whenever the output has a word that looks random; between those looks, the files that it found are remembered.

use std::cell::Cell;
use std::collections::BTreeSet;
use std::time::{Duration, SystemTime};

use serde::{Deserialize, Serialize};

use super::disk::{Holder, holders_beneath, holders_in};
use super::keys::long_words;
use super::listings::Cache;
use super::places::{self, Class};
use super::values::is_random_run;
use crate::call::Call;
use crate::host::{Kind, Visit};
use crate::paths;

/// How many entries of the project are listed, shallowest first.
const MAX_LISTED: usize = 20_000;
/// How many folders count as likely.
const LIKELY_FOLDERS: usize = 24;
/// A project with no more folders than this is looked through each time.
const FEW_FOLDERS: usize = 8;
const REMEMBERED_FOR: Duration = Duration::from_secs(60);

/// What the last look through the whole project found.
#[derive(Serialize, Deserialize)]
struct Remembered {
    at: SystemTime,
    paths: Vec<String>,
}

pub(super) fn holders(call: &Call) -> Vec<Holder> {
    let project = call.project();
    // In a home folder, what lies deeper belongs to other projects.
    let is_wide = places::lies_above_stores(project, call.host.files.home());
    let mut holders = if is_wide { holders_in(call, project) } else { in_project(call, project) };
    for folder in working_folders(call).iter().filter(|folder| *folder != project) {
        holders.extend(holders_in(call, folder));
    }
    let mut seen = BTreeSet::new();
    holders.retain(|holder| has_values(holder) && seen.insert(holder.path.clone()));
    holders
}

/// State files are mostly ids, files that only hint at secrets are mostly something else, and a key in PEM is found by
/// its form.
fn has_values(holder: &Holder) -> bool {
    let name = holder.name();
    (holder.class != Class::Suspect || name.ends_with(".tfvars"))
        && !name.contains(".tfstate")
        && !name.ends_with(".pem")
}

fn in_project(call: &Call, project: &str) -> Vec<Holder> {
    let cache = Cache::of(&call.host, project, "holders");
    let remembered = cache.load().filter(|last: &Remembered| last.at.elapsed().is_ok_and(|age| age < REMEMBERED_FOR));
    let texts = call.event.output().map(|output| output.texts.as_slice());
    let folders = Cell::new(0);
    let count = || folders.replace(folders.get() + 1);
    if let Some(remembered) = &remembered
        && texts.is_some_and(|texts| !texts.iter().any(|text| has_random_word(text)))
    {
        let is_wanted = |visit: &Visit| visit.kind != Kind::Folder || is_likely(visit) && count() < LIKELY_FOLDERS;
        let mut holders = holders_beneath(call, project, "likely", MAX_LISTED, is_wanted).holders;
        holders.extend(remembered.paths.iter().filter_map(|path| Holder::at(call, path)));
        return holders;
    }
    let counts_folders = |visit: &Visit| {
        if visit.kind == Kind::Folder {
            count();
        }
        true
    };
    let holders = holders_beneath(call, project, "all", MAX_LISTED, counts_folders).holders;
    let paths: Vec<String> = holders.iter().filter(|it| has_values(it)).map(|holder| holder.path.clone()).collect();
    if folders.get() > FEW_FOLDERS && remembered.is_none_or(|last| last.paths != paths) {
        cache.save(&Remembered { at: SystemTime::now(), paths });
    }
    holders
}

/// Whether a folder is worth a share of a short look. Settings lie at the top of an app, and not among its source.
fn is_likely(folder: &Visit) -> bool {
    let parent = paths::parent(folder.path).map_or("", paths::basename);
    let is_hidden = folder.name.starts_with('.') && folder.name != ".claude";
    let is_source = folder.depth > 1 && (parent.starts_with('.') || matches!(parent, "src" | "lib" | "internal"));
    !(is_hidden || is_source || matches!(folder.name, "docs" | "public" | "assets" | "dist" | "build"))
}

/// Where the call ran. A program most often prints what it loaded from its own folder.
fn working_folders(call: &Call) -> BTreeSet<String> {
    let mut folders = BTreeSet::from([call.event.cwd.clone()]);
    if call.command().is_some_and(|command| command.contains("cd ")) {
        let commands = call.script().into_iter().flat_map(|script| &script.line.commands);
        folders.extend(commands.filter_map(|command| command.cwd.as_deref()).take(20).map(str::to_owned));
    }
    folders
}

/// Commit ids and checksums are left out, since they are in so much output.
fn has_random_word(text: &str) -> bool {
    let is_commit = |run: &[u8]| run.len() == 40 && run.iter().all(u8::is_ascii_hexdigit);
    let is_checksum = |at: usize| {
        let before = &text[text.floor_char_boundary(at.saturating_sub(120))..at + "sha512".len()];
        let line = before.rsplit('\n').next().unwrap_or(before);
        ["sha1", "sha256", "sha512", "checksum", "hash", "h1:"].iter().any(|sign| line.contains(sign))
    };
    long_words(text.as_bytes(), 16).any(|word| {
        let mut runs = text.as_bytes()[word.clone()].split(|byte| !byte.is_ascii_alphanumeric());
        runs.any(|run| run.len() >= 16 && !is_commit(run) && is_random_run(run)) && !is_checksum(word.start)
    })
}
