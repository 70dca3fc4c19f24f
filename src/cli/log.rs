//! `steerhook log`.

use anyhow::Result;
use jiff::Timestamp;
use jiff::tz::TimeZone;
use serde_json::{Value, json};

use super::{out, past};
use crate::load::{self, named};
use crate::session::changes::{Gone, is_too_wide};
use crate::session::log::{self, Entry, Kind};
use crate::text::diagnostic::did_you_mean;
use crate::text::paths;
use crate::world::disk;
use crate::world::git::{Git, Repositories};
use crate::world::stamp::Time;

/// List what was blocked, asked, warned of, redacted and lost in this project, newest last
#[derive(clap::Args)]
#[command(
    after_help = "With `log: all` in config.yaml, every call is listed.\n\nExample:\n  steerhook log --since 2h\n  steerhook log no-force-push --all --json"
)]
pub struct Args {
    /// Only the entries of this rule
    rule: Option<String>,
    /// Only since a date (2026-12-01) or a time ago (12h, 30d)
    #[arg(long, value_name = "WHEN")]
    since: Option<String>,
    /// Of every project
    #[arg(long)]
    all: bool,
    /// Print JSON
    #[arg(long)]
    json: bool,
}

/// The entries of the project around the working folder. That project's repository, or all of it, may have gone.
pub fn entries_here() -> Vec<Entry> {
    let cwd = disk::real_path(&super::cwd());
    let root = Repositories::default().root(&cwd);
    let home = std::env::home_dir().map(|home| disk::real_path(&paths::from_native(&home)));
    let is_here = |project: &str| match &root {
        _ if paths::is_within(project, &cwd) && !paths::to_native(project).exists() => true,
        // That includes the clones inside it.
        Some(root) if !is_too_wide(root, home.as_deref()) => paths::is_within(project, root),
        Some(root) => paths::is_within(&cwd, project) && paths::is_within(project, root),
        None => paths::is_within(&cwd, project),
    };
    log::read().into_iter().filter(|entry| is_here(&entry.project)).collect()
}

fn timestamp(time: Time) -> Timestamp {
    Timestamp::from_nanosecond(time.into()).unwrap_or_default()
}

pub fn local_time(time: Time) -> String {
    timestamp(time).to_zoned_datetime(TimeZone::system()).strftime("%b %e %H:%M").to_string()
}

fn followed_by(entry: &Entry) -> Option<&str> {
    entry.followed_by.as_deref().or((entry.kind == Kind::Ask).then_some("not run"))
}

/// What to say of a name that no rule has. The log also knows rules that have gone, and those of other projects.
fn advice_on(name: &str) -> Option<String> {
    let (here, logged) =
        (load::nameable(&super::cwd()), Vec::from_iter(log::read().into_iter().flat_map(|it| it.rules)));
    let is_known = logged.iter().any(|rule| rule == name) || !named::find(&here, name).is_empty();
    let advice = did_you_mean(name, logged.iter().map(String::as_str)).unwrap_or_else(|| named::advice(&here, name));
    (!is_known).then(|| format!("No rule here is named `{name}`; {advice}"))
}

pub fn run(args: &Args) -> Result<()> {
    let since = args.since.as_deref().map(past::moment).transpose()?;
    let mut entries = if args.all { log::read() } else { entries_here() };
    entries.retain(|it| Some(timestamp(it.time)) >= since && args.rule.iter().all(|rule| it.rules.contains(rule)));
    if let Some(advice) = args.rule.as_deref().filter(|_| entries.is_empty()).and_then(advice_on) {
        out::complain(out::harmless(&advice));
    }
    if args.json {
        let item = |entry: &Entry| {
            json!({
                "id": entry.id, "time": format!("{:.3}", timestamp(entry.time)), "project": entry.project, "agent": entry.agent,
                "session": entry.session, "kind": entry.kind, "rules": entry.rules, "call": entry.call,
                "lost": entry.gone.iter().map(Gone::name).collect::<Value>(), "followed_by": followed_by(entry),
            })
        };
        return out::json(entries.iter().map(item).collect());
    }
    if entries.is_empty() {
        let advice = if args.all { "" } else { " for this project; `--all` shows every project" };
        return out::say(format!("The log has no such entry{advice}."));
    }
    let line = |entry: &Entry| {
        let time = local_time(entry.time);
        let kind = out::paint(out::BOLD, &format!("{:7}", format!("{:?}", entry.kind).to_lowercase()));
        let name =
            |gone: &Gone| paths::relative(&gone.name(), &entry.project).map_or_else(|| gone.name(), str::to_owned);
        let about = if entry.gone.is_empty() { entry.rules.clone() } else { entry.gone.iter().map(name).collect() };
        let mut parts = vec![out::paint(out::DIM, &format!("{}  {time}", entry.id)), kind];
        parts.extend(args.all.then(|| out::path(&entry.project)));
        parts.extend([out::paint(out::CYAN, &out::brief(&about.join(", "), 60)), out::brief(&entry.call, 100)]);
        parts.extend(followed_by(entry).map(|sequel| format!("→ {}", out::harmless(sequel))));
        parts.join("  ") + "\n"
    };
    out::say(entries.iter().map(line).collect::<String>())
}
