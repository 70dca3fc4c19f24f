//! Whether the work in a file has really gone: it was deleted, emptied, reverted or replaced as a whole, and neither git
//! nor another file has it.
//!
//! An edit is no loss. So the test is how much is left of the lines that git lacked, counted in words, which a
//! formatter leaves as they are.

use std::collections::{BTreeMap, HashSet};

use super::ledger::{Forecast, Span, Watched};
use super::look::Look;
use crate::bounds::MAX_COMPARED_FILE;
use crate::effects::Call;
use crate::facts::loss;
use crate::session::copies::{Digest, Store, Version, sqlite};
use crate::text::paths;
use crate::world::disk;
use crate::world::files::names;
use crate::world::git::commits;

/// How many bytes are compared after one call, and how many other files are searched for a file's lines.
const MAX_IN_ALL: u64 = 32 << 20;
const MAX_SEARCHED: usize = 32;

/// A file with unsaved work that the call has changed or deleted.
pub struct Suspect {
    pub path: String,
    pub before: Watched,
    pub forecast: Option<Forecast>,
    /// The other files that have its work.
    pub heirs: Vec<String>,
    /// What it held, if that is to be compared.
    text: Option<Vec<u8>>,
    /// What `HEAD` has for it.
    committed: Vec<u8>,
    staged: Option<Vec<u8>>,
}

fn lines(text: &[u8]) -> impl Iterator<Item = &[u8]> {
    text.split(|byte| *byte == b'\n').map(<[u8]>::trim_ascii).filter(|line| !line.is_empty())
}

fn lines_beyond<'a>(text: &'a [u8], committed: &[u8]) -> Vec<&'a [u8]> {
    let committed: HashSet<&[u8]> = lines(committed).collect();
    lines(text).filter(|line| !committed.contains(line)).collect()
}

fn words<'a>(lines: &[&'a [u8]]) -> HashSet<&'a [u8]> {
    let split = |line: &&'a [u8]| line.split(|byte| byte.is_ascii() && !byte.is_ascii_alphanumeric());
    lines.iter().flat_map(split).filter(|word| !word.is_empty()).collect()
}

/// A line without the marks that a patch adds or a formatter changes; `None` if it has nothing else.
fn letters(line: &[u8]) -> Option<Vec<u8>> {
    let letters = line.iter().copied().filter(|byte| !byte.is_ascii() || byte.is_ascii_alphanumeric());
    Some(Vec::from_iter(letters)).filter(|letters| !letters.is_empty())
}

fn is_same_text(one: &[u8], other: &[u8]) -> bool {
    one.iter().filter(|byte| **byte != b'\r').eq(other.iter().filter(|byte| **byte != b'\r'))
}

fn small_text(path: &str) -> Option<Vec<u8>> {
    disk::read(&paths::to_native(path), MAX_COMPARED_FILE).ok()
}

impl Suspect {
    pub fn new(path: String, before: Watched, forecast: Option<Forecast>) -> Suspect {
        Suspect { path, before, forecast, heirs: Vec::new(), text: None, committed: Vec::new(), staged: None }
    }

    pub fn size(&self) -> u64 {
        self.before.stamp.map_or(0, |stamp| stamp.size)
    }

    fn is_edit(&self) -> bool {
        self.forecast == Some(Forecast::Edit)
    }

    /// Whether another version of the file still has a third of its unsaved words.
    fn lives_on_in(&self, version: &[u8]) -> bool {
        let Some(text) = &self.text else { return false };
        if is_same_text(version, &self.committed) || version.is_empty() {
            return is_same_text(version, text);
        }
        let unsaved = words(&lines_beyond(text, &self.committed));
        let left = words(&lines_beyond(version, &self.committed));
        let has_third_of = |counts: fn(&[u8]) -> bool| {
            let weigh = |word: &&[u8]| if counts(word) { word.len() } else { 0 };
            3 * unsaved.intersection(&left).map(weigh).sum::<usize>() >= unsaved.iter().map(weigh).sum()
        };
        // A template has all the names of an `.env`, and none of its keys.
        let could_be_key = |word: &[u8]| word.len() >= 8 && word.iter().any(u8::is_ascii_digit);
        version.starts_with(text.trim_ascii_end())
            || has_third_of(|_| true) && (!names::is_key(&self.path) || has_third_of(could_be_key))
    }

    /// Whether the index has all of the work.
    fn is_staged(&self) -> bool {
        let has_all = |staged, text| self.lives_on_in(staged) && lines_beyond(text, staged).is_empty();
        self.staged.as_ref().is_some_and(|staged| self.text.as_ref().is_none_or(|text| has_all(staged, text)))
    }

    /// Whether the file itself, as it is now, still has the work.
    fn is_still_there(&self, now: &Watched, store: Option<&Store>) -> bool {
        let holds_earlier_text = || Version::read(&self.path).is_ok_and(|now| store.is_some_and(|it| it.has(&now)));
        let Some(size) = now.stamp.map(|stamp| stamp.size).filter(|size| *size > 0) else { return false };
        let copy = self.before.copy.as_ref().and_then(|copy| store?.find(copy));
        match self.text.as_ref().and_then(|_| small_text(&self.path)) {
            _ if copy.is_some_and(|copy| sqlite::is_emptied(&paths::to_native(&self.path), &copy)) => false,
            Some(text) if self.is_edit() => !is_same_text(&text, &self.committed),
            Some(text) if self.staged.as_ref().is_some_and(|it| is_same_text(it, &text)) && holds_earlier_text() => {
                false
            }
            Some(text) => self.lives_on_in(&text),
            None => self.is_edit() || self.forecast != Some(Forecast::Destroy) && 2 * size > self.size(),
        }
    }

    /// Whether some other file, such as a patch, has most of its unsaved lines.
    fn is_quoted_in(&self) -> impl Fn(&HashSet<Vec<u8>>) -> bool + use<> {
        let unsaved = lines_beyond(self.text.as_deref().unwrap_or_default(), &self.committed);
        let unsaved: Vec<_> = unsaved.into_iter().filter_map(letters).collect();
        move |other| 2 * unsaved.iter().filter(|line| other.contains(*line)).count() > unsaved.len()
    }
}

impl Look {
    /// Drops the suspects that were only edited, and those that git has.
    pub fn without_edited_or_committed(&mut self, call: &Call, mut suspects: Vec<Suspect>) -> Vec<Suspect> {
        let has_text = |path: &str| self.ledger.files[path].stamp.is_some_and(|stamp| stamp.size > 0);
        suspects.retain(|suspect| !(suspect.is_edit() && call.command().is_none() && has_text(&suspect.path)));
        suspects.sort_by_key(Suspect::size);
        let mut room = MAX_IN_ALL;
        let mut by_root: BTreeMap<Option<String>, Vec<Suspect>> = BTreeMap::new();
        for mut suspect in suspects {
            if let Some(copy) =
                suspect.before.copy.as_ref().filter(|copy| copy.stamp.size <= MAX_COMPARED_FILE.min(room))
            {
                room -= copy.stamp.size;
                suspect.text = self.store(call).and_then(|store| store.read(copy).ok());
            }
            by_root.entry(call.host.git.root(&suspect.path)).or_default().push(suspect);
        }
        let mut left = Vec::new();
        for (root, mut suspects) in by_root {
            let in_git = |revisions: &[&str], suspects: &[Suspect]| {
                let Some(root) = root.as_ref().filter(|_| !suspects.is_empty()) else { return Vec::new() };
                let files = suspects.iter().map(|it| paths::relative(&it.path, root).unwrap_or_default());
                let names = files.flat_map(|file| revisions.iter().map(move |revision| format!("{revision}:{file}")));
                commits::texts(root, &Vec::from_iter(names)).unwrap_or_default()
            };
            // The empty revision is the index.
            let mut texts = in_git(&["HEAD", ""], &suspects).into_iter();
            for suspect in &mut suspects {
                (suspect.committed, suspect.staged) =
                    (texts.next().flatten().unwrap_or_default(), texts.next().flatten());
            }
            suspects.retain(|it| !it.is_still_there(&self.ledger.files[&it.path], self.store(call)));
            let staged = suspects.extract_if(.., |it| it.is_staged()).filter(|it| it.before.is_users());
            for Suspect { path, before, .. } in staged {
                self.ledger.only_staged.insert(path, before);
            }

            let since = suspects.iter().filter_map(|suspect| Some(suspect.before.stamp?.changed)).min();
            let recent = root.as_ref().zip(since).and_then(|(root, since)| commits::recent(root, since).ok());
            for revision in recent.iter().flatten().map(String::as_str).chain(["HEAD"]) {
                let mut versions = in_git(&[revision], &suspects).into_iter();
                suspects.retain(|it| {
                    versions.next().flatten().is_none_or(|version| it.text.is_some() && !it.lives_on_in(&version))
                });
            }
            left.append(&mut suspects);
        }
        left
    }

    /// Notes which other files have the work of each suspect.
    pub fn find_heirs(&self, call: &Call, suspects: &mut [Suspect], span: &Span) {
        let mut by_content: BTreeMap<(u64, Option<Digest>), Vec<&String>> = BTreeMap::new();
        let mut written = Vec::new();
        // A file keeps its stamp when a folder above it is moved.
        let stamps: HashSet<u64> = suspects.iter().filter_map(|it| Some(it.before.stamp?.digest)).collect();
        for (path, file) in &self.ledger.files {
            let Some(stamp) = file.stamp.filter(|stamp| stamp.size > 0) else { continue };
            if file.digest().is_some() || span.covers(stamp.changed) || stamps.contains(&stamp.digest) {
                by_content.entry((stamp.size, file.digest())).or_default().push(path);
            }
            if span.covers(stamp.changed) && written.len() < MAX_SEARCHED {
                written.extend(small_text(path).map(|text| (path, lines(&text).filter_map(letters).collect())));
            }
        }

        for suspect in suspects.iter_mut() {
            // A file that is too large to be read is known by its size, if the call has put it there.
            let twins =
                [suspect.before.digest(), None].into_iter().filter_map(|it| by_content.get(&(suspect.size(), it)));
            let is_quoted_in = suspect.is_quoted_in();
            let quoting = written.iter().filter(|(_, lines)| is_quoted_in(lines)).map(|(path, _)| path);
            let others = twins.flatten().chain(quoting).filter(|path| ***path != suspect.path);
            suspect.heirs = others.take(MAX_SEARCHED).map(|path| (*path).clone()).collect();
            suspect.heirs.extend(loss::archive_of(call, &suspect.path));
        }
    }
}
