//! A hashtable that holds a cmdlet's parameters: `$options = @{ Path = 'dist' }; Remove-Item @options`.

use super::variable::variable_name;
use crate::shell::syntax::Span;
use crate::shell::syntax::powershell::tokens;
use crate::shell::walk::scanned::Scanned;
use crate::shell::walk::state::{Source, Walk};
use crate::shell::walk::variables::Meaning;

/// A larger table is data, and no list of parameters.
const MAX_ENTRIES: usize = 32;

impl Walk<'_> {
    /// The parameters that the table at `span` stands for, and its meaning. `None` if it is no plain table.
    pub(super) fn table(&mut self, source: Source<'_>, span: Span) -> Option<(Vec<Scanned>, Meaning)> {
        let mut words = Vec::new();
        let mut meaning = Meaning::default();
        let entries = entries(&source.text.as_str()[..span.end], span.start)?;
        if !entries.iter().all(|(key, _)| key.chars().all(char::is_alphanumeric)) {
            return None;
        }
        for (key, value) in entries {
            let value = self.word(source, value);
            self.classify(&value, None);
            meaning.draws_on(&self.flows_into(&value.text));
            let parameter = Scanned::made(&format!("-{key}"), &value);
            match value.value().to_ascii_lowercase().as_str() {
                "$false" => {}
                "$true" => words.push(parameter),
                _ => words.extend([parameter, value]),
            }
        }
        Some((words, meaning))
    }

    /// The words that `@options` stands for, if that variable holds a table.
    pub(in crate::shell::walk) fn splatted(&self, word: &Scanned) -> Option<Vec<Scanned>> {
        let table = self.tables.get(&variable_name(word.value().strip_prefix('@')?))?;
        let moved = |entry: &Scanned| Scanned { span: word.span.clone(), extent: word.extent.clone(), ..entry.clone() };
        Some(table.iter().map(moved).collect())
    }
}

/// The keys of a table that is kept as parameters, each with its value. One that is `$true` has none.
pub fn keyed_values(table: &[Scanned]) -> impl Iterator<Item = (&str, &Scanned)> {
    let is_value = |word: &Scanned| !word.value().starts_with('-') && word.commas.is_empty();
    table
        .windows(2)
        .filter(move |pair| is_value(&pair[1]))
        .filter_map(|pair| Some((pair[0].value().strip_prefix('-')?, &pair[1])))
}

/// What `$table.Keys` stands for after the table at `span` is assigned.
pub fn keys(text: &str, span: Span) -> Option<Meaning> {
    let mut keys = Meaning::none();
    for (key, _) in entries(&text[..span.end], span.start).filter(|entries| !entries.is_empty())? {
        keys.or(&Meaning::of(key));
    }
    Some(keys)
}

/// The keys and values of the `@{ … }` from `start` to the end of `text`, if each value is one word.
fn entries(text: &str, start: usize) -> Option<Vec<(&str, Span)>> {
    let mut rest = text[start..].trim_start_matches("[ordered]").strip_prefix("@{")?;
    let mut entries = Vec::new();
    while entries.len() <= MAX_ENTRIES {
        rest = rest.trim_start_matches(|c: char| c.is_whitespace() || c == ';');
        if rest == "}" {
            return Some(entries);
        }
        let (key, value) = rest.split_once('=')?;
        let key = key.trim_end().trim_matches(['\'', '"']);
        let value_start = text.len() - value.trim_start().len();
        let value_end = tokens::word_end(text, value_start).ok()?;
        rest = text[value_end..].trim_start_matches([' ', '\t']);
        if key.contains(['$', '`', '(', '{', '\n']) || !rest.starts_with([';', '\r', '\n', '}']) {
            return None;
        }
        entries.push((key, value_start..value_end));
    }
    None
}
