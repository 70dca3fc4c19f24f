//! `steerhook enable`, `steerhook disable` and `steerhook set`.
//!
//! A rule that the user wrote is switched in its own file. Every other choice goes into the user's settings.

use std::sync::Arc;

use anyhow::{Context, Result, bail, ensure};
use serde_json::Value;

use super::out::{self, harmless, say};
use super::{cwd, target};
use crate::load::projects::{self, Place};
use crate::load::settings::{self, Editor};
use crate::load::{self, named, upgrade};
use crate::rules::set::{Entry, Source};
use crate::rules::{Action, Rule, Rules, frontmatter};
use crate::world::disk;

#[derive(clap::Args)]
pub struct Args {
    /// Names of rules, or of a pack or folder that holds them
    #[arg(required = true, value_name = "NAME")]
    names: Vec<String>,
    /// Only in this project, and only for you
    #[arg(long)]
    project: bool,
}

/// Make a rule block, ask or warn, whatever it says itself
#[derive(clap::Args)]
#[command(
    after_help = "No rule file is changed.\n\nExample:\n  steerhook set no-force-push ask\n  steerhook set --project cloud block\n  steerhook set no-force-push default"
)]
pub struct SetArgs {
    /// The name of a rule, or of a pack or folder
    name: String,
    /// `default` goes back to what the rule says
    #[arg(value_parser = ["block", "ask", "warn", "default"])]
    action: String,
    /// Only in this project, and only for you
    #[arg(long)]
    project: bool,
}

/// The rules that one argument names.
fn select<'a>(rules: &'a Rules, name: &str) -> Result<Vec<&'a Entry>> {
    let entries = named::find(rules, name);
    ensure!(!entries.is_empty(), "no rule here is named `{name}`; {}", named::advice(rules, name));
    if entries.len() > 1 && entries.iter().all(|entry| entry.name == name) {
        let files: Vec<String> = entries.iter().filter_map(|entry| Some(out::path(&entry.rule()?.path))).collect();
        bail!("several rules are named `{name}`; name one by its path: {}", files.join(", "));
    }
    Ok(entries)
}

/// The same rule, after the rules have been read again.
fn same_rule_in<'a>(rules: &'a Rules, entry: &Entry) -> Option<&'a Entry> {
    rules.entries.iter().find(|now| now.name == entry.name && now.origin.folder == entry.origin.folder)
}

/// Changes to the user's settings.
struct Changes {
    editor: Editor,
    /// With `--project`, the project around the working folder.
    project: Option<String>,
}

impl Changes {
    fn open(for_project: bool) -> Result<Changes> {
        let editor = Editor::open(&*target::find(false)?)?;
        Ok(Changes { editor, project: for_project.then(|| projects::name_of(&cwd())) })
    }

    /// If `name` is the pack of these rules, the choice will also hold for the rules that it gains.
    fn record(&self, name: &str, entries: &[&Entry], key: &str, value: Option<Value>) {
        let is_in_pack = |entry: &&Entry| !name.is_empty() && entry.pack == name;
        for entry in entries {
            let is_covered = is_in_pack(entry) && entry.origin.project.is_none();
            // Another project may have a different rule of the same name.
            let own_project = entry.origin.project.as_ref().map(|root| Place::at(root).in_main_checkout());
            let project = self.project.clone().or(own_project);
            self.editor.choose(project.as_deref(), &entry.name, key, value.as_ref().filter(|_| !is_covered));
        }
        if entries.iter().any(is_in_pack) {
            self.editor.choose(self.project.as_deref(), &settings::whole_pack(name), key, value.as_ref());
        }
    }

    /// Returns the rules as they are afterwards, and words for where the changes hold.
    fn save(self) -> Result<(Rules, String)> {
        self.editor.save()?;
        let place = self.project.map(|project| format!(" in {}", out::path(project)));
        Ok((load::nameable(&cwd()), place.unwrap_or_default()))
    }
}

/// It is no shipped rule, no copy of one, and no project's.
fn is_written_by_user(entry: &Entry) -> bool {
    let Source::File(path) = &entry.source else { return false };
    entry.origin.project.is_none() && entry.pack.is_empty() && upgrade::old_files().all(|old| old.path != *path)
}

fn switch_in_file(entry: &Entry, enabled: bool) -> Result<()> {
    let path = &entry.rule().context("the rule has gone")?.path;
    let switch = || -> Result<()> {
        let before = std::fs::read_to_string(path)?;
        let rule = Rule::parse(before.as_bytes(), path, &Arc::default()).context("it has no frontmatter")?;
        let is_unreadable = rule.first_error().is_some_and(|problem| problem.line == rule.line_of("enabled"));
        if rule.enabled != enabled || is_unreadable {
            disk::save(path, frontmatter::with_enabled(&before, enabled).context("it has no frontmatter")?.as_bytes())?;
        }
        Ok(())
    };
    switch().with_context(|| format!("cannot change {}", path.display()))
}

pub fn run(args: &Args, enabled: bool) -> Result<()> {
    let (_lock, changes, before) = (settings::lock()?, Changes::open(args.project)?, load::nameable(&cwd()));
    let selections = args.names.iter().map(|name| select(&before, name)).collect::<Result<Vec<_>>>()?;
    for (name, entries) in args.names.iter().zip(&selections) {
        let (in_files, others): (Vec<&Entry>, Vec<_>) =
            entries.iter().partition(|it| !args.project && is_written_by_user(it));
        in_files.iter().try_for_each(|entry| switch_in_file(entry, enabled))?;
        changes.record(name, &in_files, "enabled", None);
        changes.record(name, &others, "enabled", Some(enabled.into()));
    }
    let (after, place) = changes.save()?;
    let word = if enabled { "enabled" } else { "disabled" };
    selections.iter().flatten().try_for_each(|entry| {
        let name = harmless(&entry.name);
        say(match same_rule_in(&after, entry) {
            Some(now) if now.is_on() != enabled && now.chosen_for_project => {
                format!("{name} is {word}, but not in this project; add `--project` to change that too.")
            }
            _ if entry.is_on() == enabled && !args.project => format!("{name} is already {word}."),
            _ => format!("{name} is {word}{place}."),
        })
    })
}

pub fn set(SetArgs { name, action, project }: &SetArgs) -> Result<()> {
    let (_lock, changes, before) = (settings::lock()?, Changes::open(*project)?, load::nameable(&cwd()));
    let mut entries = select(&before, name)?;
    entries.retain(|it| matches!(it.rule().map(Rule::action), Some(Action::Warn | Action::Ask | Action::Block)));
    if entries.is_empty() {
        bail!("`{name}` does not block, ask or warn, so there is nothing to set; `steerhook disable` switches it off");
    }
    // `default` is no action.
    let wanted = Action::named(action);
    changes.record(name, &entries, "action", wanted.map(|action| action.name().into()));
    let (after, place) = changes.save()?;
    let does = if wanted.is_none() { "does what it says itself".to_owned() } else { format!("now {action}s") };
    entries.iter().try_for_each(|entry| {
        let but = match same_rule_in(&after, entry).map(|now| (now.is_on(), now.choice.action.map(|it| it.action()))) {
            Some((false, _)) => ", but it is disabled",
            Some((_, chosen)) if chosen != wanted => ", unless it is set for its pack or for a project, as it is here",
            _ => "",
        };
        say(format!("{} {does}{place}{but}.", harmless(&entry.name)))
    })
}
