//! `steerhook list` and `steerhook show`.

use std::path::PathBuf;

use anyhow::{Result, bail, ensure};
use serde_json::{Value, json};

use super::out::{self, DIM, YELLOW, paint};
use crate::load::{self, named, projects, trust};
use crate::rules::set::{Entry, Source};
use crate::rules::{Rule, Rules};

/// List the rules, where each comes from, and what overrides it
#[derive(clap::Args)]
#[command(
    after_help = "The JSON is an array of `name`, `enabled`, `event`, `action`, `description`, `file`, `project`, `pack`, `source`, `overrides` and `error`.\n\nExample:\n  steerhook list\n  steerhook list git --json"
)]
pub struct Args {
    /// Rule files or folders, or names of rules or packs [default: the rules in force here]
    paths: Vec<PathBuf>,
    /// Only this project's own rules, trusted or not
    #[arg(long, conflicts_with = "paths")]
    project: bool,
    /// Print JSON
    #[arg(long)]
    json: bool,
}

/// Print a rule
#[derive(clap::Args)]
#[command(after_help = "Where it comes from is printed on stderr.\n\nExample:\n  steerhook show no-force-push")]
pub struct ShowArgs {
    /// The name of a rule or a pack, or a rule file
    #[arg(value_name = "RULE")]
    name: PathBuf,
}

fn action(entry: &Entry, rule: &Rule) -> &'static str {
    let is_open = rule.action.is_none() && rule.predicate.is_some() && entry.choice.action.is_none();
    if is_open { "lua" } else { entry.chosen(rule.action()).name() }
}

/// Where a rule comes from: its name in JSON, and in words.
fn source(entry: &Entry) -> (&'static str, String) {
    match entry.source {
        Source::Pack => ("pack", format!("pack {}", entry.pack)),
        Source::ProjectPack => ("project-pack", format!("project's pack {}", entry.pack)),
        Source::File(_) if entry.origin.project.is_some() => ("project", "project".to_owned()),
        Source::File(_) => ("user", "yours".to_owned()),
    }
}

fn waits_for_trust(entry: &Entry) -> bool {
    let is_projects = entry.origin.project.is_some() || matches!(entry.source, Source::ProjectPack);
    is_projects && named::project_of(&entry.origin.folder).is_some_and(|project| !trust::covers(&project))
}

/// How what is in force differs from what was shipped or written.
fn overrides(entry: &Entry) -> Vec<String> {
    let place = if entry.chosen_for_project { " in this project" } else { "" };
    let replaces = !entry.is_shipped() && !entry.pack.is_empty();
    let found = [
        replaces.then(|| format!("replaces the rule of pack {}", entry.pack)),
        (entry.choice.enabled == Some(false)).then(|| format!("disabled{place}")),
        (entry.choice.enabled == Some(true) && entry.chosen_for_project).then(|| format!("enabled{place}")),
        entry.choice.action.map(|level| format!("set to {}{place}", level.action().name())),
        waits_for_trust(entry).then(|| "not trusted".to_owned()),
    ];
    found.into_iter().flatten().collect()
}

fn provenance(entry: &Entry) -> String {
    [vec![source(entry).1], overrides(entry)].concat().join("; ")
}

fn readable(rules: &Rules) -> impl Iterator<Item = (&Entry, &Rule)> {
    rules.entries.iter().filter_map(|entry| Some((entry, entry.rule()?)))
}

fn as_json((entry, rule): (&Entry, &Rule)) -> Value {
    json!({
        "name": rule.name,
        "enabled": rule.enabled,
        "event": rule.events.names(),
        "action": action(entry, rule),
        "description": rule.description,
        "file": rule.path.to_string_lossy(),
        "project": rule.origin.project,
        "pack": Some(&entry.pack).filter(|pack| !pack.is_empty()),
        "source": source(entry).0,
        "overrides": overrides(entry),
        "error": rule.first_error().map(ToString::to_string),
    })
}

fn row((entry, rule): (&Entry, &Rule)) -> Vec<String> {
    let state = match rule.first_error() {
        _ if !rule.enabled => "off",
        Some(_) => "BROKEN",
        None if waits_for_trust(entry) => "waits",
        None => "on",
    };
    let first_line = rule.message.lines().next().unwrap_or_default();
    let about = out::brief(if rule.description.is_empty() { first_line } else { &rule.description }, 90);
    let (name, events) = (out::brief(&rule.name, 60), rule.events.names().join(","));
    vec![name, state.to_owned(), events, action(entry, rule).to_owned(), provenance(entry), about]
}

pub fn run(args: &Args) -> Result<()> {
    let cwd = super::cwd();
    let nearest_project = || load::projects_around(&cwd).into_iter().next().unwrap_or_else(|| projects::root_of(&cwd));
    let project = args.project.then(nearest_project);
    let rules = project.as_ref().map_or_else(|| super::rules(&args.paths, &cwd), |it| Ok(load::of_project(it)))?;
    if args.json {
        return out::json(readable(&rules).map(as_json).collect());
    }

    let named = project.map(|project| load::project_origin(&project).folder.clone()).or(args.paths.first().cloned());
    let folder = out::path(named.clone().map_or_else(super::rules_folder, Ok)?);
    let mut text = if rules.entries.is_empty() {
        let advice = "Add some with `steerhook add PACK` (see `steerhook packs`) or `steerhook new NAME`.";
        format!("There are no rules in {folder}.\n{advice}\n")
    } else {
        let table = out::table(&["rule", "state", "event", "action", "from", "about"], readable(&rules).map(row));
        let yours = if named.is_none() { format!("; yours are in {folder}") } else { String::new() };
        format!("{table}\n{}{yours}.\n", out::count(rules.iter().count(), "rule"))
    };
    let mut defaults = if named.is_none() { load::nameable(&cwd).entries } else { Vec::new() };
    defaults.retain(|it| matches!(it.source, Source::Pack) && it.is_on());
    defaults.retain(|it| rules.entries.iter().all(|listed| listed.name != it.name));
    if !defaults.is_empty() {
        text += &format!("On by default: {}.\n", Vec::from_iter(defaults.iter().map(|it| &*it.name)).join(", "));
    }
    if rules.iter().any(|rule| rule.enabled && rule.first_error().is_some()) {
        text += "Run `steerhook check` to see what is broken.\n";
    }
    let waiting = load::untrusted(&cwd).into_iter().filter(|_| args.paths.is_empty());
    let waiting = waiting.map(|project| format!("This project's rules wait for `{}`.", trust::command_for(&project)));
    for note in load::notes(&rules).into_iter().chain(waiting) {
        text += &format!("{} {}\n", paint(YELLOW, "note:"), out::harmless(&note));
    }
    out::say(text)
}

pub fn show(args: &ShowArgs) -> Result<()> {
    let rules = super::rules(std::slice::from_ref(&args.name), &super::cwd())?;
    ensure!(!rules.entries.is_empty(), "there are no rules in {}", args.name.display());
    for (entry, rule) in readable(&rules) {
        if let Some(problem) = rule.first_error().filter(|_| rule.text.is_empty()) {
            bail!("{problem}");
        }
        let file = if entry.is_shipped() { rule.name.clone() } else { out::path(&rule.path) };
        out::complain(paint(DIM, &format!("{file} ({})", provenance(entry))));
        out::say(out::harmless(&rule.text))?;
        if let Some(predicate) = rule.predicate.as_ref().filter(|predicate| predicate.path != rule.path) {
            out::complain(paint(DIM, &out::path(&predicate.path)));
            out::say(out::harmless(&predicate.code.replace("\r\n", "\n")))?;
        }
    }
    Ok(())
}
