//! `steerhook allow`.

use anyhow::{Context, Result, ensure};
use jiff::{Span, ZonedDateTime};

use super::out;
use crate::load::{self, named, projects, trust};
use crate::session::allow::{self, Allowance};

/// How long an allowance for one call waits for that call, in seconds.
const WAIT: u64 = 24 * 60 * 60;

/// Let the next call in this project past a rule that would stop it
#[derive(clap::Args)]
#[command(
    after_help = "The call then takes the agent's normal permission flow. It has to come within a day. The agent can never run this command.\n\nExample:\n  steerhook allow no-force-push\n  steerhook allow no-force-push --for 30m"
)]
pub struct Args {
    /// Names of rules, as the block shows them
    #[arg(required = true, value_name = "RULE")]
    names: Vec<String>,
    /// Let every call through for this long, such as 30m or 2h
    #[arg(long = "for", value_name = "TIME")]
    time: Option<String>,
    /// Take an allowance back
    #[arg(long, conflicts_with = "time")]
    undo: bool,
}

/// In seconds since 1970.
fn end_of(time: &str) -> Result<u64> {
    let span = time.parse::<Span>().ok().filter(|span| span.is_positive());
    let end = span.and_then(|span| ZonedDateTime::now().checked_add(span).ok());
    let end = end.and_then(|end| u64::try_from(end.timestamp().as_second()).ok());
    // The current second has already begun.
    end.map(|end| end + 1).with_context(|| format!("`--for {time}` is not a length of time such as 30m or 2h"))
}

pub fn run(args: &Args) -> Result<()> {
    let cwd = super::cwd();
    let project = projects::name_of(&cwd);
    let until = args.time.as_deref().map_or_else(|| Ok(allow::now() + WAIT), end_of)?;
    let (here, mut names) = (load::nameable(&cwd), Vec::new());
    for name in &args.names {
        let found = named::find(&here, name);
        if found.is_empty() {
            // A call here can also meet the rules of another trusted project.
            let has_it = |project: &String| load::of_project(project).entries.iter().any(|entry| entry.name == *name);
            let is_known = trust::List::read().is_ok_and(|trusted| trusted.projects.iter().any(has_it));
            ensure!(is_known, "no rule here is named `{name}`; {}", named::advice(&here, name));
            names.push(name.clone());
        }
        names.extend(found.iter().map(|entry| entry.name.to_string()));
    }
    names.sort();
    names.dedup();

    let once = args.time.is_none();
    let new = |rule: &String| Allowance { rule: rule.clone(), project: project.clone(), until, once, spent_on: None };
    allow::change(|allowances| {
        allowances.retain(|old| old.project != project || !names.contains(&old.rule));
        if !args.undo {
            allowances.extend(names.iter().map(new));
        }
    })
    .context("cannot record the allowance")?;

    let names =
        if names.len() > 3 { format!("any of {}", out::names(&names, 3)) } else { out::harmless(&names.join(" or ")) };
    let project = out::path(project);
    out::say(match &args.time {
        _ if args.undo => format!("Nothing in {project} is allowed past {names} any more."),
        Some(time) => format!("For {}, calls in {project} are not stopped by {names}.", out::harmless(time)),
        None => format!("The next call in {project} that {names} would stop is let through."),
    })
}
