//! The rules that are in force without being added, so that an agent cannot switch the others off unasked.
//!
//! They have no place in the index. Each is read only for a call that comes near to firing it.

use std::collections::BTreeSet;
use std::path::Path;
use std::sync::Arc;

use super::{lint, named, user_origin};
use crate::effects::{Call, File, own_files};
use crate::rules::set::Source;
use crate::rules::{Entry, Rule};
use crate::shell::Command;
use crate::text::paths;
use crate::world::event::Change;

/// Two rules of the `self-protect` pack. The user can `disable`, `set`, `allow` and `eject` them like any other.
pub const ON_BY_DEFAULT: [&str; 2] = [PROTECT_COMMANDS, PROTECT_RULES];
const PROTECT_COMMANDS: &str = "protect-commands";
const PROTECT_RULES: &str = "protect-rules";

/// Those of [`ON_BY_DEFAULT`] that a call could fire. `folder` is the user's rules folder, and `linked` is where its
/// links lead.
pub fn needed_for(call: &Call, folder: Option<&Path>, linked: &[String]) -> BTreeSet<&'static str> {
    let mut needed = BTreeSet::new();
    if !call.event.is_before_call() {
        return needed;
    }
    let folder_name = folder.and_then(Path::file_name).and_then(|name| name.to_str());
    let names: Vec<&str> = linked.iter().map(|place| paths::basename(place)).chain(folder_name).collect();
    for part in std::iter::once(call).chain(call.scripts_run().iter().map(|script| &**script)) {
        if !linked.is_empty() {
            own_files::add_links(part, linked);
        }
        // In a folder of rules, `rm *.md` names none of them.
        if has_own_word(part, &names) || linked.iter().any(|place| paths::is_within(&part.event.cwd, place)) {
            needed.extend(part.commands().iter().any(names_steerhook).then_some(PROTECT_COMMANDS));
            needed.extend(part.writes().iter().any(|file| is_guarded(part, file)).then_some(PROTECT_RULES));
        }
    }
    needed
}

/// The rule against `steerhook allow`. It has no file, so nothing can switch it off or allow a call past it.
pub fn no_self_allow(needed: &BTreeSet<&str>) -> Option<Entry> {
    let text = needed.contains(PROTECT_COMMANDS).then_some(include_bytes!("no-self-allow.md"))?;
    Rule::parse(text, Path::new(""), &Arc::default()).map(Entry::from)
}

/// Spares nearly every call the search for its commands and files.
fn has_own_word(call: &Call, names: &[&str]) -> bool {
    let has_word = |text: &str| {
        let text = text.to_lowercase();
        ["steerhook", "hookify", "claude"].iter().any(|word| text.contains(word))
            || names.iter().any(|name| text.contains(&name.to_lowercase()))
    };
    match call.command() {
        Some(command) => has_word(command) || call.event.cwd.contains("/steerhook"),
        None => call.writes().iter().any(|file| has_word(&file.path)),
    }
}

/// It runs `steerhook`, or a program that may remove it.
fn names_steerhook(command: &Command) -> bool {
    command.program.contains("steerhook")
        || command.program == "claude"
        || command.args.iter().any(|word| word.value.starts_with("steerhook"))
}

/// A broken rule stops calls until it is mended, so the agent may mend it.
fn is_guarded(call: &Call, file: &File) -> bool {
    let (path, is_kept) = (Path::new(&file.path), !matches!(file.change, Change::Delete | Change::Move));
    // A file that is not there yet reads as a rule without text.
    let is_broken = |rule: Rule| !rule.text.is_empty() && !lint::errors(&rule).is_empty();
    let is_mended = || is_kept && Rule::read(path, &user_origin(named::folder_for(path))).is_some_and(is_broken);
    own_files::kind(call, file) == Some("rules") && !is_mended()
}

/// Whether the entry is one of [`ON_BY_DEFAULT`], from its pack, or is the user's own version of it.
pub fn replaces(entry: &Entry, name: &str) -> bool {
    match entry.source {
        _ if entry.name != name => false,
        Source::Pack => true,
        Source::ProjectPack => entry.is_on(),
        Source::File(_) => entry.origin.project.is_none(),
    }
}
