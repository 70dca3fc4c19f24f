//! `config.yaml` in the rules folder.

use std::sync::Arc;

use serde::de::DeserializeOwned;
use serde_json::Value;

use crate::rules::frontmatter::{self, Entry};
use crate::rules::{Origin, yaml};
use crate::text::diagnostic::{Diagnostic, nearest};
use crate::text::pattern::Pattern;
use crate::world::config::Config;

pub const FILE: &str = "config.yaml";

/// Each setting, and how it is written.
const SETTINGS: [(&str, &str); 6] = [
    ("wrappers", "wrappers: [one, another]"),
    ("secrets", "secrets: { files: [acme.conf], tokens: { ACME_KEY: 'acme_[0-9a-f]{32}' } }"),
    ("losses", "losses: { precious: [checkpoints/], disposable: [shots/] }"),
    ("tests", "tests: { files: [checks/], settings: [acme-lint.toml] }"),
    ("undo", "undo: { days: 14, total_mib: 1024, file_mib: 100 }"),
    ("log", "log: all"),
];

/// Fills in what the file sets, as far as it can be read. The error is its worst problem, which may be a warning.
pub fn read(origin: &Origin, config: &mut Config) -> Result<(), Diagnostic> {
    let path = origin.folder.join(FILE);
    let text = super::folder::text_of(&path, origin)?.replace("\r\n", "\n").replace('\r', "\n");
    let fault = |line, message: String, (_, form): (&str, &str)| {
        Diagnostic::error(&path, &text, line, message).help(format!("write it as `{form}`"))
    };
    let lines: Vec<_> = (1..).zip(text.lines()).filter(|(_, line)| !matches!(line.trim_end(), "---" | "...")).collect();
    let (entries, strays) = frontmatter::entries(&lines);
    let mut problems: Vec<_> =
        strays.into_iter().map(|line| fault(line, "this line is not `key: value`".to_owned(), SETTINGS[0])).collect();
    for entry in entries {
        let edits = if entry.key.len() > 4 { 2 } else { 1 };
        let meant = nearest(&entry.key, SETTINGS.map(|(key, _)| key), edits);
        let unknown = format!("`{}` is not a setting", entry.key);
        problems.extend(match SETTINGS.into_iter().find(|(key, _)| Some(*key) == meant) {
            Some(setting) if setting.0 == entry.key => set(config, &entry)
                .err()
                .map(|error| fault(error.line, format!("cannot read `{}`: {}", entry.key, error.message), setting)),
            Some(setting) => Some(fault(entry.line, unknown, setting)),
            None => {
                let help = format!("it is ignored; the settings are {}", SETTINGS.map(|(key, _)| key).join(", "));
                Some(Diagnostic::error(&path, &text, entry.line, unknown).help(help).warning())
            }
        });
    }
    // The later of two equal keys would drop what the earlier one protects. Only `wrappers` adds up.
    if problems.is_empty()
        && let Err(error) = serde_yaml::from_str::<serde_yaml::Value>(&text).map_err(yaml::Error::from)
        && let Some((_, key)) = error.message.split_once("duplicate entry with key ")
        && !key.contains("wrappers")
    {
        let twice = Diagnostic::error(&path, &text, error.line, format!("{key} is set twice"));
        problems.push(twice.help("join the two".to_owned()));
    }
    problems.into_iter().rev().max_by_key(|problem| problem.severity).map_or(Ok(()), Err)
}

fn set(config: &mut Config, entry: &Entry<'_>) -> Result<(), yaml::Error> {
    match entry.key.as_str() {
        "wrappers" => {
            let lists = entry.list()?;
            let names = lists.iter().flat_map(|names| names.split(',')).map(str::trim);
            let wrappers = &mut Arc::make_mut(&mut config.programs).wrappers;
            wrappers.extend(names.filter(|name| !name.is_empty()).map(str::to_owned));
        }
        "secrets" => {
            config.secrets = value_of(entry, &["tokens"])?;
            for (name, form) in &config.secrets.tokens {
                let message = |error| format!("`{name}` is not a valid regex: {error}");
                Pattern::new(form).map_err(|error| yaml::Error { line: entry.line, message: message(error) })?;
            }
        }
        "losses" => config.losses = value_of(entry, &[])?,
        "tests" => config.tests = value_of(entry, &[])?,
        "undo" => config.undo = value_of(entry, &["days", "total_mib", "file_mib"])?,
        _ => config.log = value_of(entry, &[])?,
    }
    Ok(())
}

/// The value of a setting. Each key beneath it but `not_lists` holds a list, for which one word will do.
fn value_of<T: DeserializeOwned + Default>(entry: &Entry<'_>, not_lists: &[&str]) -> Result<T, yaml::Error> {
    let mut value = entry.value()?;
    if let Value::Object(keys) = &mut value {
        keys.retain(|_, value| !value.is_null());
        for (_, list) in keys.iter_mut().filter(|(key, _)| !not_lists.contains(&key.as_str())) {
            *list = yaml::texts(list).map_or(list.take(), Value::from);
        }
    }
    let setting: Result<Option<T>, _> = serde_json::from_value(value);
    setting.map(Option::unwrap_or_default).map_err(|error| yaml::Error { line: entry.line, message: error.to_string() })
}
