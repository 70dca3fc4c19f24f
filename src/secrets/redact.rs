//! Replaces the secrets in a tool's output with marks such as `[redacted:GITHUB_TOKEN]`.
//!
//! A secret is known by its form, or by being a value of the environment or of the project's credential files. Those
//! values are read afresh for each call, and are never stored.

use std::cell::Cell;
use std::collections::BTreeSet;
use std::ops::Range;

use memchr::memmem;

use super::disk::{Holder, holders_beneath};
use super::keys::{self, Span, long_words, run_end};
use super::names::{is_ambiguous, is_secret_name};
use super::places::{self, Class};
use super::settings::{Format, secrets_in, secrets_of_variable};
use super::values::{is_distinctive, is_placeholder, is_random_run, is_well_known};
use crate::call::Call;
use crate::host::{Kind, Visit};
use crate::paths;

const MARK_START: &str = "[redacted:";

/// How many entries of the project are listed to find its credential files, shallowest first. Listing costs more than
/// all the rest, so it goes far only if the output has a word that looks random.
const NEAR: usize = 400;
const FAR: usize = 20_000;
/// How many folders the near look opens.
const NEAR_FOLDERS: usize = 24;
/// The most values that are looked for.
const MAX_VALUES: usize = 2_000;

/// A secret that this machine holds.
struct Value {
    name: String,
    text: String,
}

impl Value {
    /// Whether it counts anywhere in a text. Otherwise it counts only after its name.
    fn stands_alone(&self) -> bool {
        let is_words = !self.text.contains(|letter: char| letter.is_ascii_digit() || letter.is_ascii_uppercase());
        is_distinctive(&self.text) && !(is_words && is_ambiguous(&self.name))
    }
}

struct Values(Vec<Value>);

fn known_values(call: &Call) -> Values {
    let mut values = Vec::new();
    for (name, value) in call.host.files.variables() {
        for range in secrets_of_variable(&name, &value) {
            values.push(Value { name: name.clone(), text: value[range].to_owned() });
        }
    }
    for holder in project_holders(call) {
        values.extend(values_of(call, &holder));
    }
    let mut seen = BTreeSet::new();
    values.retain(|value| {
        let is_worth_hiding = value.text.len() >= 4 && !is_well_known(&value.text) && !is_placeholder(&value.text);
        let name = if value.stands_alone() { String::new() } else { value.name.clone() };
        is_worth_hiding && seen.insert((name, value.text.clone()))
    });
    values.truncate(MAX_VALUES);
    Values(values)
}

fn project_holders(call: &Call) -> Vec<Holder> {
    let texts = call.event.output().map(|output| output.texts.as_slice());
    let limit = if texts.is_none_or(|texts| texts.iter().any(|text| has_random_word(text))) { FAR } else { NEAR };
    let project = call.project();
    // In a home folder, what lies deeper belongs to other projects.
    let is_wide = places::lies_above_stores(project, call.host.files.home());
    let opened = Cell::new(0);
    let is_near = |folder: &Visit| is_likely(folder) && opened.replace(opened.get() + 1) < NEAR_FOLDERS;
    let is_wanted = |visit: &Visit| visit.kind != Kind::Folder || !is_wide && (limit == FAR || is_near(visit));
    let mut holders = holders_beneath(call, project, limit, is_wanted).holders;
    for folder in working_folders(call).iter().filter(|folder| *folder != project) {
        holders.extend(holders_beneath(call, folder, NEAR, |visit| visit.kind != Kind::Folder).holders);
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

fn values_of(call: &Call, holder: &Holder) -> Vec<Value> {
    // State files are mostly ids, and files that only hint at secrets are mostly something else.
    let name = holder.name();
    if holder.class == Class::Suspect && !name.ends_with(".tfvars") || name.contains(".tfstate") {
        return Vec::new();
    }
    let Ok(contents) = holder.read(call) else { return Vec::new() };
    // A private key is found by its form.
    let is_pem = holder.format() == Format::Key && contents.text.contains("-----BEGIN ");
    if is_pem || contents.secrets.is_empty() || holder.is_shared(call, &contents) {
        return Vec::new();
    }
    let public = if holder.format() == Format::Env { template_values(call, holder) } else { Vec::new() };
    let mut values = Vec::new();
    for span in contents.secrets {
        let text = &contents.text[span.range];
        let is_guess = holder.format() == Format::Data && !is_secret_name(&span.name);
        if !(public.iter().any(|known| known == text) || is_guess && text.len() < 16) {
            let name = if span.name.is_empty() { paths::basename(&holder.path).to_owned() } else { span.name };
            values.push(Value { name, text: text.to_owned() });
        }
    }
    values
}

/// A value that was copied from `.env.example` is no secret.
fn template_values(call: &Call, holder: &Holder) -> Vec<String> {
    let folder = paths::parent(&holder.path).unwrap_or_default();
    let templates = [".env.example", ".env.sample", ".env.template"];
    let read = templates.iter().find_map(|name| call.host.files.read_at_most(&paths::join(folder, name), 1 << 20).ok());
    let text = String::from_utf8_lossy(read.as_deref().unwrap_or_default());
    secrets_in(&text, Format::Env).into_iter().map(|span| text[span.range].to_owned()).collect()
}

/// Whether the text before a value is its name, as in `DB_PASSWORD=` or `"DB_PASSWORD": "`.
fn follows_name(before: &str, name: &str) -> bool {
    let gap = before.bytes().rev().take(8).take_while(|byte| b" =:\"'\\".contains(byte)).count();
    gap > 0 && before[..before.len() - gap].ends_with(name)
}

/// The secrets in a text, in order and apart from each other.
pub(super) fn secrets_in_output(call: &Call, text: &str) -> Vec<Span> {
    if text.is_empty() {
        return Vec::new();
    }
    let mut found = Vec::new();
    for value in &call.once(|| known_values(call)).0 {
        let stands_alone = value.stands_alone();
        // JSON doubles backslashes and escapes quotes and line breaks.
        let escaped = serde_json::to_string(&value.text).unwrap_or_default();
        let escaped = escaped.get(1..escaped.len().saturating_sub(1)).filter(|escaped| *escaped != value.text);
        for form in std::iter::once(value.text.as_str()).chain(escaped) {
            for at in memmem::find_iter(text.as_bytes(), form) {
                if stands_alone || follows_name(&text[..at], &value.name) {
                    found.push(Span { range: at..at + form.len(), name: value.name.clone() });
                }
            }
        }
    }
    found.extend(keys::find(text));
    // The sort is stable, so a value's own name wins over the name of its kind.
    found.sort_by_key(|span| (span.range.start, std::cmp::Reverse(span.range.end)));
    let mut apart: Vec<Span> = Vec::new();
    for span in found {
        match apart.last_mut() {
            Some(last) if span.range.start < last.range.end => last.range.end = last.range.end.max(span.range.end),
            _ => apart.push(Span { name: span.name.replace(|letter| !is_mark_letter(letter), "_"), ..span }),
        }
    }
    apart
}

/// The text with a mark in place of each secret. It keeps its number of lines, so that line numbers stay true.
pub fn redact(call: &Call, text: &str) -> String {
    let mut redacted = String::with_capacity(text.len());
    let mut at = 0;
    for span in secrets_in_output(call, text) {
        redacted.extend([&text[at..span.range.start], MARK_START, &span.name, "]"]);
        redacted.extend(text[span.range.clone()].matches('\n'));
        at = span.range.end;
    }
    redacted + &text[at..]
}

fn is_mark_letter(letter: char) -> bool {
    letter.is_ascii_alphanumeric() || matches!(letter, '_' | '-' | '.')
}

/// Where the marks are in a text.
pub(super) fn marks(text: &str) -> impl Iterator<Item = Range<usize>> {
    memmem::find_iter(text.as_bytes(), MARK_START).filter_map(|start| {
        let name = start + MARK_START.len();
        let end = run_end(text.as_bytes(), name, |byte| is_mark_letter(byte.into()));
        (end > name && text[end..].starts_with(']')).then_some(start..end + 1)
    })
}
