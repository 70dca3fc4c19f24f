//! Replaces the secrets in a tool's output with marks such as `[redacted:GITHUB_TOKEN]`.
//!
//! A secret is known by being a value of the environment or of the project's credential files, or by how it looks. A
//! yes to a question lets through the secrets that the question named, and no others.

use std::time::SystemTime;

use super::files::{Cache, Holder};
use super::known::{Known, may_have_changed_files};
use super::text::names::{Meaning, meaning};
use super::text::values::is_odd;
use super::text::{self, Evidence, Span, is_word_byte};
use super::{Kind, Secret, shown};
use crate::effects::{Call, Step};
use crate::text::paths;

pub const MARK_START: &str = "[redacted:";
/// How many findings a rule's message names. A yes lets through only those.
pub const MAX_NAMED: usize = 3;

/// The secrets in a text, in order and apart from each other.
pub fn secrets_in(call: &Call, text: &str, agreed: &Agreed) -> Vec<Span> {
    if text.is_empty() {
        return Vec::new();
    }
    let known = Known::of(call);
    let mut found = text::secrets_in(&call.config.secrets, text, |text, found| {
        found.retain(|span| span.evidence == Evidence::Form || !known.is_public(call, &text[span.range.clone()]));
        found.splice(..0, known.find(call, text));
        found.retain(|span| !agreed.covers(span, &text[span.range.clone()]));
    });
    // The sort is stable, so a value's own name wins over the name of its kind.
    found.sort_by_key(|span| (span.range.start, std::cmp::Reverse(span.range.end)));
    let mut apart: Vec<Span> = Vec::new();
    for span in found {
        match apart.last_mut() {
            Some(last) if span.range.start < last.range.end => last.range.end = last.range.end.max(span.range.end),
            _ => apart.push(Span { name: span.name.replace(|letter| !is_in_mark(letter), "_"), ..span }),
        }
    }
    apart
}

/// The text with a mark in place of each secret. It keeps its number of lines, so that line numbers stay true.
pub fn redact(call: &Call, text: &str) -> String {
    redact_unless(call, text, &Agreed::default())
}

/// Whether a command is made of plain words, options and operators, as `git reset --hard` is. Such a word is taken for
/// a known value only after a secret's name, so the project need not be searched for any.
pub fn has_only_plain_words(call: &Call, command: &str) -> bool {
    let is_plain = |word: &str| {
        let is_lower = word.trim_start_matches("--").bytes().all(|byte| byte.is_ascii_lowercase());
        let is_word = is_lower && word.len() <= 12 && !is_odd(word, 5);
        let is_sign = word.len() <= 3 && !word.contains(['"', '\'', '\\', '=', ':']);
        (is_word || is_sign) && meaning(&call.config.secrets, word) <= Meaning::Unknown
    };
    command.split(' ').all(is_plain) && text::secrets_in(&call.config.secrets, command, |_, _| ()).is_empty()
}

pub fn redact_unless(call: &Call, text: &str, agreed: &Agreed) -> String {
    let (mut redacted, mut at) = (String::with_capacity(text.len()), 0);
    for span in secrets_in(call, text, agreed) {
        redacted.extend([&text[at..span.range.start], MARK_START, &span.name, "]"]);
        redacted.extend(text[span.range.clone()].matches('\n'));
        at = span.range.end;
    }
    redacted + &text[at..]
}

pub fn is_in_mark(letter: char) -> bool {
    u8::try_from(letter).is_ok_and(is_word_byte) || letter == '.'
}

/// What a yes lets through.
#[derive(Default)]
pub struct Agreed {
    /// The files and the values that were named.
    texts: Vec<String>,
    /// All the output is a secret that was named and that cannot be seen from here, as that of `gh auth token` is.
    is_all: bool,
}

impl Agreed {
    /// After a call, what the questions about these kinds of secret named.
    pub fn to(call: &Call, kinds: &[Kind]) -> Agreed {
        let mut agreed = Agreed::default();
        let all = if kinds.is_empty() { Vec::new() } else { shown(call) };
        let noted: Option<Vec<_>> =
            may_have_changed_files(call).then(|| question_file(call).load().unwrap_or_default());
        let is_as_named =
            |secret: &&Secret| noted.as_ref().is_none_or(|noted| noted.contains(&with_date(call, secret)));
        for secret in kinds.iter().flat_map(|kind| named(&all, *kind)).filter(is_as_named) {
            let is_whole_file = secret.kind == Kind::File && secret.file.as_ref() == Some(&secret.name);
            let is_remote = secret.command.is_some() && call.commands().iter().any(|command| command.remote);
            let holder = path_of(call, secret).filter(|_| !is_remote).and_then(|path| Holder::at(call, &path));
            match holder.and_then(|holder| holder.read(call).ok()) {
                Some(contents) if is_whole_file => agreed.texts.push(contents.text),
                Some(contents) => {
                    let values = contents.values().filter(|(span, _)| span.name == secret.name);
                    agreed.texts.extend(values.map(|(_, value)| value.to_owned()));
                }
                None if is_whole_file || secret.kind == Kind::Token => agreed.is_all |= has_one_source(call, secret),
                None => agreed.texts.extend(call.host.files.variable(&secret.name)),
            }
        }
        agreed
    }

    fn covers(&self, span: &Span, value: &str) -> bool {
        // The lines of a key may have been numbered.
        let first_line = value.lines().next().unwrap_or(value);
        self.is_all && span.evidence != Evidence::Known || self.texts.iter().any(|text| text.contains(first_line))
    }
}

/// Before a call, notes what a question about it would name, with the dates of the files. What the call shows is worked
/// out again after it, and it may have made or changed files by then.
pub fn note_question(call: &Call, shown: &[Secret]) {
    if call.event.is_before_call() && !shown.is_empty() && may_have_changed_files(call) {
        let named = Kind::SHOWN.iter().flat_map(|kind| named(shown, *kind));
        question_file(call).save(&named.map(|secret| with_date(call, secret)).collect::<Vec<_>>());
    }
}

fn question_file(call: &Call) -> Cache {
    let (event, command) = (&call.event, call.command().unwrap_or_default());
    let digest = xxhash_rust::xxh3::xxh3_64(command.as_bytes()) as u16;
    Cache::of(call, call.session_project(), &format!("question {} {} {digest}", event.session_id, event.call_id))
}

fn named(shown: &[Secret], kind: Kind) -> Vec<&Secret> {
    let mut named: Vec<&Secret> = Vec::new();
    for secret in shown.iter().filter(|secret| secret.kind == kind) {
        if named.len() < MAX_NAMED && named.iter().all(|earlier| earlier.summary() != secret.summary()) {
            named.push(secret);
        }
    }
    named
}

fn path_of(call: &Call, secret: &Secret) -> Option<String> {
    Some(paths::resolve(call.project(), &paths::expand_home(secret.file.as_ref()?, call.host.files.home())))
}

fn with_date(call: &Call, secret: &Secret) -> (String, Option<SystemTime>) {
    (secret.summary(), path_of(call, secret).and_then(|path| call.host.files.changed_at(&path)))
}

/// Whether nothing else can have printed, but for filters.
fn has_one_source(call: &Call, secret: &Secret) -> bool {
    let runs_another = |at: usize| call.commands().iter().any(|command| command.wrapped_by == Some(at));
    let is_source =
        |step: &Step| !(step.command().reads_pipe || step.command().program == "cd" || runs_another(step.index));
    let files: usize = call.steps().map(|step| step.targets().len()).sum();
    call.steps().filter(is_source).count() == 1 && files <= usize::from(secret.kind == Kind::File)
}
