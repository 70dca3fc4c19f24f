//! The secrets that are written out in a call: in its command, in the text that it adds to a file, or in its output.

use std::cell::RefCell;
use std::collections::{BTreeMap, BTreeSet};

use super::keys::{self, URL_PASSWORD};
use super::names::names_a_secret;
use super::places::is_credential_file;
use super::redact::{marks, secrets_in_output};
use super::settings::settings;
use super::values::{can_be_secret, is_random};
use super::{Kind, Secret};
use crate::call::{Call, File, Subject};
use crate::event::Tool;

/// The secrets in the subject's main text. A key in a file that is meant for credentials is not listed.
pub fn found(call: &Call, subject: Subject<'_>) -> Vec<Secret> {
    let found = match (call.event.output(), subject) {
        (Some(output), _) => call.once(|| InOutput(in_output(call, &output.texts))).0.clone(),
        (None, Subject::Command) => in_command(call),
        (None, Subject::File(file)) if file.writes => {
            let kept = call.once(InFiles::default);
            let mut kept = kept.0.borrow_mut();
            kept.entry((file.path.clone(), file.command.or(file.effect))).or_insert_with(|| in_file(call, file)).clone()
        }
        (None, Subject::File(_)) => Vec::new(),
        (None, Subject::Whole) => match &call.event.kind {
            crate::event::Kind::Prompt(text) => written_out(text),
            _ => call.event.tool().into_iter().flat_map(Tool::strings).flat_map(written_out).collect(),
        },
    };
    super::without_repeats(found)
}

struct InOutput(Vec<Secret>);

/// A file's path, and the command or effect that writes it.
type Write = (String, Option<usize>);

/// Several rules ask about each file.
#[derive(Default)]
struct InFiles(RefCell<BTreeMap<Write, Vec<Secret>>>);

fn in_output(call: &Call, texts: &[String]) -> Vec<Secret> {
    let mut found = Vec::new();
    for text in texts {
        match secrets_in_output(call, text) {
            Ok(spans) => found.extend(spans.into_iter().map(|span| {
                Secret::named(if span.name == URL_PASSWORD { Kind::Password } else { Kind::Key }, span.name)
            })),
            Err(cause) => found.push(Secret::named(Kind::Key, format!("text that is unchecked, since {cause}"))),
        }
    }
    found
}

fn in_command(call: &Call) -> Vec<Secret> {
    let spans = keys::find(call.command().unwrap_or_default());
    spans.into_iter().filter(|span| span.name != URL_PASSWORD).map(|span| Secret::named(Kind::Key, span.name)).collect()
}

fn in_file(call: &Call, file: &File) -> Vec<Secret> {
    let new_text = file.new_text(call);
    // `sed -i` and inline scripts have their new text somewhere in their words.
    let mut found = lacking_marks(call, file, [new_text.as_deref().unwrap_or_default(), words_of_writer(call, file)]);
    // The added lines are worked out from the disk, so the whole text is tried first.
    if new_text.is_some_and(|text| !written_out(&text).is_empty())
        && !is_credential_file(&file.path, call.host.files.home())
    {
        found.extend(written_out(&file.added_text(call).unwrap_or_default()));
    }
    found
}

fn words_of_writer<'a>(call: &'a Call, file: &File) -> &'a str {
    let command = file.command.and_then(|index| call.script()?.line.commands.get(index));
    match command {
        Some(command) if command.stdin.is_some() && file.via == crate::call::files::Via::Source => {
            command.stdin.as_ref().map_or("", |text| text.as_str())
        }
        Some(command) => &command.text,
        None => "",
    }
}

fn lacking_marks(call: &Call, file: &File, texts: [&str; 2]) -> Vec<Secret> {
    let marks: BTreeSet<&str> = texts.into_iter().flat_map(marks).collect();
    if marks.is_empty() {
        return Vec::new();
    }
    let on_disk = call.host.files.read(&file.path).unwrap_or_default();
    let on_disk = String::from_utf8_lossy(&on_disk);
    let present: BTreeSet<&str> = super::redact::marks(&on_disk).collect();
    marks.difference(&present).map(|mark| Secret::named(Kind::Mark, (*mark).to_owned())).collect()
}

/// Keys, and the passwords that look real: tests and manuals are full of those that do not.
fn written_out(text: &str) -> Vec<Secret> {
    let mut found = Vec::new();
    for span in keys::find(text) {
        if span.name != URL_PASSWORD {
            found.push(Secret::named(Kind::Key, span.name));
        } else if is_for_real_server(&text[span.range.clone()], &text[span.range.end..]) {
            found.push(Secret::named(Kind::Password, span.name));
        }
    }
    // Reading every setting is slow beside looking for a random word, and without one there is no password.
    if found.is_empty() {
        for line in text.lines().filter(|line| may_hold_password(line)) {
            for setting in settings(line) {
                let is_literal = setting.is_quoted || line[setting.range.end..].trim().is_empty();
                if is_literal && is_real_password(setting.value, setting.is_quoted) && names_a_secret(setting.name) {
                    found.push(Secret::named(Kind::Password, setting.name.to_owned()));
                }
            }
        }
    }
    found
}

/// A long word with three separate numbers in it, which most lines of source lack.
fn may_hold_password(line: &str) -> bool {
    let mut words = line.as_bytes().split(|byte| *byte == b' ');
    line.len() >= 16 && words.any(|word| word.len() >= 12 && numbers_in(word) >= 3)
}

fn numbers_in(text: &[u8]) -> usize {
    text.windows(2).filter(|pair| !pair[0].is_ascii_digit() && pair[1].is_ascii_digit()).count()
}

fn is_real_password(value: &str, is_quoted: bool) -> bool {
    if value.len() > 256 {
        return false;
    }
    let is_code = !is_quoted && value.contains(['(', '.', '[']);
    let has_symbols = value.contains(|letter: char| "!#%&*@^~".contains(letter));
    let looks_random = is_random(value) || value.len() >= 12 && has_symbols && numbers_in(value.as_bytes()) >= 3;
    looks_random && !is_code && !value.contains([' ', ':']) && !is_for_tests(value) && can_be_secret(value)
}

fn is_for_tests(value: &str) -> bool {
    let value = value.to_ascii_lowercase();
    ["test", "mock", "0123456789", "1234567890"].iter().any(|sign| value.contains(sign))
}

fn is_for_real_server(password: &str, after: &str) -> bool {
    let host = after.strip_prefix('@').and_then(|rest| rest.split([':', '/', ' ', '"', '\'', '\n']).next());
    let is_remote =
        host.is_none_or(|host| host.contains('.') && !host.starts_with("127.") && !host.contains("example"));
    is_remote
        && password.len() >= 8
        && password.contains(|letter: char| letter.is_ascii_digit())
        && !is_for_tests(password)
}
