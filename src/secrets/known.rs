//! Finds the secret values of the environment and of the project's credential files in a text.
//!
//! The values are read afresh for each call, and are never stored.

use std::cell::OnceCell;
use std::rc::Rc;

use memchr::memmem;

use super::disk::{Contents, Holder};
use super::keys::Span;
use super::names::{is_ambiguous, is_secret_name, names_a_secret};
use super::settings::{Format, secrets_in, secrets_of_variable, settings};
use super::values::{is_distinctive, is_for_development, is_placeholder, is_well_known};
use crate::call::Call;
use crate::paths;

/// The most values that are looked for.
const MAX_VALUES: usize = 2_000;
/// A password of plain words that is shorter than this is too likely to be ordinary text.
const SHORTEST_WORDS: usize = 8;

/// A secret that this machine holds.
struct Value {
    name: String,
    text: String,
    /// `None` for a variable.
    file: Option<Rc<File>>,
}

/// A credentials file. What takes a further look at the disk is worked out only once one of its values is found.
struct File {
    holder: Holder,
    contents: Contents,
    is_shared: OnceCell<bool>,
    in_template: OnceCell<Vec<String>>,
}

/// Where in a text a value is taken for the secret.
#[derive(Clone, Copy)]
enum Reach {
    Anywhere,
    AsWholeWord,
    AfterName,
}

impl Value {
    fn reach(&self, call: &Call) -> Reach {
        let is_words = !self.text.contains(|letter: char| letter.is_ascii_digit() || letter.is_ascii_uppercase());
        if is_words && is_ambiguous(&self.name) {
            Reach::AfterName
        } else if is_distinctive(&self.text) {
            Reach::Anywhere
        } else if self.text.len() >= SHORTEST_WORDS && !is_for_development(&self.text) && !self.is_also_a_name(call) {
            Reach::AsWholeWord
        } else {
            Reach::AfterName
        }
    }

    /// A local database's password is often the name of the project or of the database.
    fn is_also_a_name(&self, call: &Call) -> bool {
        let is_in_plain_setting = |file: &Rc<File>| {
            let mut plain = settings(&file.contents.text).filter(|setting| !is_secret_name(setting.name));
            plain.any(|setting| setting.value == self.text)
        };
        call.project().contains(&self.text) || self.file.as_ref().is_some_and(is_in_plain_setting)
    }

    /// A team's defaults are no secret, and nor is a value that was copied from `.env.example`.
    fn is_public(&self, call: &Call) -> bool {
        let Some(file) = &self.file else { return false };
        *file.is_shared.get_or_init(|| file.holder.is_shared(call, &file.contents))
            || file.in_template.get_or_init(|| template_values(call, &file.holder)).contains(&self.text)
    }
}

struct Values(Vec<Value>);

fn values(call: &Call) -> Values {
    let mut values = Vec::new();
    for (name, value) in call.host.files.variables() {
        for range in secrets_of_variable(&name, &value) {
            values.push(Value { name: name.clone(), text: value[range].to_owned(), file: None });
        }
    }
    for holder in super::nearby::holders(call) {
        if values.len() < MAX_VALUES {
            values.extend(values_of(call, holder));
        }
    }
    values.retain(|value| value.text.len() >= 4 && !is_well_known(&value.text) && !is_placeholder(&value.text));
    values.truncate(MAX_VALUES);
    Values(values)
}

fn values_of(call: &Call, holder: Holder) -> Vec<Value> {
    let Ok(contents) = holder.read(call) else { return Vec::new() };
    let format = holder.format();
    // A private key is found by its form.
    if format == Format::Key && contents.text.contains("-----BEGIN ") {
        return Vec::new();
    }
    let file = Rc::new(File { holder, contents, is_shared: OnceCell::new(), in_template: OnceCell::new() });
    let mut values = Vec::new();
    for span in &file.contents.secrets {
        let text = &file.contents.text[span.range.clone()];
        let is_guess = format == Format::Data && !is_secret_name(&span.name);
        if !is_guess || text.len() >= 16 {
            let name = if span.name.is_empty() { paths::basename(&file.holder.path) } else { &span.name };
            values.push(Value { name: name.to_owned(), text: text.to_owned(), file: Some(file.clone()) });
        }
    }
    values
}

fn template_values(call: &Call, holder: &Holder) -> Vec<String> {
    if holder.format() != Format::Env {
        return Vec::new();
    }
    let folder = paths::parent(&holder.path).unwrap_or_default();
    let templates = [".env.example", ".env.sample", ".env.template"];
    let read = templates.iter().find_map(|name| call.host.files.read_at_most(&paths::join(folder, name), 1 << 20).ok());
    let text = String::from_utf8_lossy(read.as_deref().unwrap_or_default());
    secrets_in(&text, Format::Env).into_iter().map(|span| text[span.range].to_owned()).collect()
}

/// Whether the text before a value is its own name or any secret's, as in `DB_PASSWORD=` or `"password": "`.
fn follows_name(before: &str, name: &str) -> bool {
    let gap = before.bytes().rev().take(8).take_while(|byte| b" =:\"'\\".contains(byte)).count();
    let (before, gap) = before.split_at(before.len() - gap);
    let length = before.bytes().rev().take(64).take_while(|byte| is_word_byte(*byte)).count();
    let is_labelled = || gap.contains(['=', ':']) && names_a_secret(&before[before.len() - length..]);
    !gap.is_empty() && (before.ends_with(name) || is_labelled())
}

fn is_word_byte(byte: u8) -> bool {
    byte.is_ascii_alphanumeric() || matches!(byte, b'_' | b'-')
}

/// Where the values are in a text, in no particular order.
pub(super) fn find(call: &Call, text: &str) -> Vec<Span> {
    let is_edge =
        |at: Option<usize>| !at.and_then(|at| text.as_bytes().get(at)).is_some_and(|byte| is_word_byte(*byte));
    let mut found = Vec::new();
    for value in &call.once(|| values(call)).0 {
        let reach = OnceCell::new();
        // JSON doubles backslashes and escapes quotes and line breaks.
        let escaped = serde_json::to_string(&value.text).unwrap_or_default();
        let escaped = escaped.get(1..escaped.len().saturating_sub(1)).filter(|escaped| *escaped != value.text);
        for form in std::iter::once(value.text.as_str()).chain(escaped) {
            for at in memmem::find_iter(text.as_bytes(), form) {
                let is_whole_word = is_edge(at.checked_sub(1)) && is_edge(Some(at + form.len()));
                let counts = match reach.get_or_init(|| value.reach(call)) {
                    Reach::Anywhere => true,
                    Reach::AsWholeWord if is_whole_word => true,
                    _ => follows_name(&text[..at], &value.name),
                };
                if counts && !value.is_public(call) {
                    found.push(Span { range: at..at + form.len(), name: value.name.clone() });
                }
            }
        }
    }
    found
}
