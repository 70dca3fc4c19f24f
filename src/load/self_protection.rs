//! The rules that are in force without being added, so that an agent cannot switch the others off unasked.
//!
//! They have no place in the index. Each is read only for a call that comes near to firing it.

use std::collections::BTreeSet;
use std::path::Path;
use std::sync::Arc;

use super::{lint, named, user_origin};
use crate::effects::{Call, File, own_files};
use crate::rules::set::{Level, Source};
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
    let folder = folder.map(|folder| paths::normalize(&paths::from_native(folder)));
    let places: Vec<&str> = linked.iter().chain(&folder).map(String::as_str).collect();
    for part in call.with_scripts() {
        if !linked.is_empty() {
            own_files::add_links(part, linked);
        }
        if is_near(part, &places) {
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

/// Spares nearly every call the search for its commands and files. `places` are those that hold the user's rules.
fn is_near(call: &Call, places: &[&str]) -> bool {
    let has_word = |text: &str| {
        let text = text.to_lowercase();
        ["steerhook", "hookify", "claude"].iter().any(|word| text.contains(word))
            || places.iter().any(|place| text.contains(&paths::basename(place).to_lowercase()))
    };
    let Some(command) = call.command() else { return call.writes().iter().any(|file| has_word(&file.path)) };
    // In a folder of rules or above one, `rm -r *` names none of them.
    let cwd = &call.event.cwd;
    let is_reached = |place: &str| {
        call.writes().iter().any(|file| paths::is_within(&file.path, place) || paths::is_within(place, &file.path))
    };
    has_word(command)
        || cwd.contains("/steerhook")
        || cwd.ends_with("/.claude")
        || places.iter().any(|place| paths::is_within(cwd, place) || paths::is_within(place, cwd) && is_reached(place))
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
        // A project cannot switch the guard off or soften it.
        Source::ProjectPack => entry.is_on() && entry.choice.action != Some(Level::Warn),
        Source::File(_) => entry.origin.project.is_none(),
    }
}
