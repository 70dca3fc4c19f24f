//! `steerhook list`.

use std::path::PathBuf;

use anyhow::Result;
use serde_json::json;

use super::out;
use crate::rule::Rule;

/// List the rules
#[derive(clap::Args)]
#[command(after_help = "Example:\n  steerhook list\n  steerhook list --json")]
pub struct Args {
    /// Rule files or folders [default: the installed rules]
    paths: Vec<PathBuf>,
    /// Print JSON
    #[arg(long)]
    json: bool,
}

fn action(rule: &Rule) -> &'static str {
    if rule.action.is_none() && rule.predicate.is_some() { "lua" } else { rule.action().name() }
}

pub fn run(args: &Args) -> Result<bool> {
    let rules = super::rules(&args.paths, &super::cwd())?;
    if args.json {
        let describe = |rule: &Rule| {
            json!({
                "name": rule.name,
                "enabled": rule.enabled,
                "event": rule.events.names(),
                "action": action(rule),
                "description": rule.description,
                "file": rule.path.to_string_lossy(),
                "project": rule.origin.project,
                "error": rule.first_error().map(ToString::to_string),
            })
        };
        return out::json(&rules.iter().map(describe).collect()).map(|()| true);
    }
    let folder = args.paths.first().cloned().map_or_else(super::rules_folder, Ok)?;
    if rules.entries.is_empty() {
        let advice = "Add some with `steerhook add PACK` (see `steerhook packs`) or `steerhook new NAME`.";
        return out::say(&format!("There are no rules in {}.\n{advice}", out::path(&folder))).map(|()| true);
    }
    let state = |rule: &Rule| match rule {
        Rule { enabled: false, .. } => "off",
        _ if rule.first_error().is_some() => "BROKEN",
        _ => "on",
    };
    let row = |rule: &Rule| {
        let about = if rule.description.is_empty() {
            rule.message.lines().next().unwrap_or_default()
        } else {
            &rule.description
        };
        let name = out::brief(&rule.name, 60) + if rule.origin.project.is_some() { " (project)" } else { "" };
        vec![
            name,
            state(rule).to_owned(),
            rule.events.names().join(","),
            action(rule).to_owned(),
            out::brief(about, 90),
        ]
    };
    let mut text = out::table(&["rule", "state", "event", "action", "about"], rules.iter().map(row));
    text += &format!("\n{}", out::count(rules.iter().count(), "rule"));
    text += &if args.paths.is_empty() { format!("; yours are in {}.\n", out::path(&folder)) } else { ".\n".to_owned() };
    if rules.iter().any(|rule| state(rule) == "BROKEN") {
        text += "Run `steerhook check` to see what is broken.";
    }
    out::say(&text).map(|()| true)
}
