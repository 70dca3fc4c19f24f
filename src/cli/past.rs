//! `steerhook replay` and `steerhook stats`, which read the agents' transcripts on all cores.

use std::cmp::Reverse;
use std::collections::BTreeMap;
use std::io;
use std::path::PathBuf;

use anyhow::{Context, Result, anyhow, ensure};
use indicatif::{ProgressBar, ProgressStyle};
use jiff::civil::{Date, DateTime};
use jiff::{Span, Timestamp, ToSpan, ZonedDateTime, tz::TimeZone};
use rayon::prelude::*;
use serde_json::{Value, json};

use super::out::{self, BOLD, DIM, RED, YELLOW, count, harmless, paint};
use super::watch::Watch;
use crate::agents::history::archive::{self, Selection, Session};
use crate::agents::{self, Agent};
use crate::engine;
use crate::load::lint;
use crate::rules::{Action, Entry};
use crate::session::replay::{Fired, Replay, Sample, Tally};
use crate::session::stats::{Record, Stats, WINDOW};
use crate::text::paths;
use crate::world::disk;

/// Below this, a run is over before a progress bar could be read.
const LONG_RUN: u64 = 100 << 20;
const TREND_DAYS: i32 = 14;

/// Show what rules would have done in past sessions
#[derive(clap::Args)]
#[command(
    after_help = "No command from a transcript is executed, and no state is changed. History, state and the branch are as\nthey were at the time. Files can only be seen as they are today, and the report names the rules that looked.\n\nExample:\n  steerhook replay draft.md --since 30d\n  steerhook replay read-only"
)]
pub struct ReplayArgs {
    /// Rule files, folders, or the names of rules or packs [default: the installed rules]
    #[arg(value_name = "PATH|NAME")]
    paths: Vec<PathBuf>,
    #[command(flatten)]
    past: Args,
}

#[derive(clap::Args)]
#[group(skip)]
pub struct Args {
    /// A folder of transcripts, or one [default: those of every agent]
    #[arg(long, value_name = "DIR")]
    transcripts: Option<PathBuf>,
    /// Only the sessions of this agent
    #[arg(long, value_name = "NAME", value_parser = super::hook::agent_parser(Agent::keeps_transcripts))]
    agent: Option<&'static Agent>,
    /// Only since a date (2026-12-01) or a time ago (12h, 30d, 2w, 3mo)
    #[arg(long, value_name = "WHEN")]
    since: Option<String>,
    /// Only in this project, given by its path or its folder's name
    #[arg(long, value_name = "DIR")]
    project: Option<String>,
    /// Print JSON
    #[arg(long)]
    json: bool,
}

pub fn moment(text: &str) -> Result<Timestamp> {
    let local = || text.parse::<DateTime>()?.to_zoned_datetime(TimeZone::system());
    let ago = |_| ZonedDateTime::now().checked_sub(text.parse::<Span>()?.abs());
    let parsed = text.parse::<Timestamp>().or_else(|_| local().or_else(ago).map(|time| time.timestamp()));
    parsed.map_err(|_| anyhow!("`--since {text}` is neither a date such as 2026-12-01 nor a time ago such as 30d"))
}

struct Archive {
    selection: Selection,
    sessions: Vec<Session>,
}

impl Archive {
    /// If there are no transcripts, it says where it looked. Only JSON then has anything more to print.
    fn open(args: &Args) -> Result<Option<Archive>> {
        let is_wanted = |agent: &Agent| args.agent.is_none_or(|wanted| wanted.name == agent.name);
        let (mut folders, mut sessions) = (Vec::new(), Vec::new());
        if let Some(folder) = &args.transcripts {
            ensure!(folder.exists(), "there are no transcripts in {}, which does not exist", folder.display());
            sessions.extend(archive::find(folder).into_iter().filter(|session| is_wanted(session.agent)));
            folders.push(folder.display().to_string());
        } else {
            for agent in agents::ALL.into_iter().filter(|agent| agent.keeps_transcripts() && is_wanted(agent)) {
                let folder = agent.transcript_folder();
                let folder = folder.context("there is no home folder; name the transcripts with --transcripts")?;
                sessions.extend(archive::find(&folder).into_iter().filter(|found| found.agent.name == agent.name));
                folders.push(folder.display().to_string());
            }
        }
        let mut projects = Vec::new();
        if let Some(project) = &args.project {
            let absolute = paths::resolve(&super::cwd(), project);
            projects = vec![disk::real_path(&absolute), absolute, project.trim_end_matches('/').to_owned()];
            projects.retain(|form| !form.is_empty());
        }
        let selection = Selection::new(args.since.as_deref().map(moment).transpose()?, projects);
        if sessions.is_empty() {
            let folders = harmless(&folders.join(", "));
            let text = format!("There are no transcripts in {folders}. Name another folder with --transcripts.");
            if !args.json {
                return out::say(text).map(|()| None);
            }
            out::complain(text);
        }
        // The largest come first, so that all cores finish together.
        sessions.sort_by_key(|session| Reverse(session.bytes));
        Ok(Some(Archive { selection, sessions }))
    }

    /// Reads every session. Each thread has its own `worker`. A file that cannot be read is reported and passed over.
    fn gather<W, T: Default + Send>(
        &self,
        worker: impl Fn() -> W + Sync,
        read: impl Fn(&W, &Session, &dyn Fn(u64)) -> io::Result<T> + Sync,
        merge: fn(T, T) -> T,
    ) -> T {
        let bytes = self.sessions.iter().map(|session| session.bytes).sum();
        let bar = if bytes > LONG_RUN { ProgressBar::new(bytes) } else { ProgressBar::hidden() };
        bar.set_style(
            ProgressStyle::with_template("{wide_bar} {bytes}/{total_bytes}, {eta} left").unwrap_or(bar.style()),
        );
        let one = |worker: &mut W, session: &Session| {
            let outcome = read(worker, session, &|bytes| bar.inc(bytes));
            let skip = |error| out::complain(harmless(&format!("Skipped a session that cannot be read: {error}")));
            outcome.map_err(|error| bar.suspend(|| skip(error))).unwrap_or_default()
        };
        let all = self.sessions.iter().par_bridge().map_init(&worker, one).reduce(T::default, merge);
        bar.finish_and_clear();
        all
    }
}

/// The end of a report's first line.
fn from_sessions(sessions: u64, damaged_lines: u64) -> String {
    let damage = (damaged_lines > 0).then(|| format!(" Skipped {}.", count(damaged_lines, "damaged line")));
    format!("from {}.{}\n", count(sessions, "session"), damage.unwrap_or_default())
}

/// The actions that a rule took, the strongest first.
fn actions(counts: &BTreeMap<Action, u64>) -> String {
    counts.keys().rev().map(|action| action.name()).collect::<Vec<_>>().join(", ")
}

/// A rule's counts as JSON, with its name first.
fn named(name: &str, counts: &impl serde::Serialize) -> Value {
    agents::setup::joined(json!({ "name": name }), json!(counts))
}

pub fn replay(args: &ReplayArgs) -> Result<bool> {
    let rules = super::rules(&args.paths, &super::cwd())?;
    // Compiling every shipped rule would take longer than replaying a long session.
    let own = rules.entries.iter().filter(|entry| entry.is_on() && !entry.is_shipped());
    let broken: Vec<_> = own.filter_map(Entry::rule).flat_map(lint::errors).collect();
    broken.iter().for_each(|problem| out::complain(out::diagnostic(problem)));
    let Some(archive) = Archive::open(&args.past)? else { return Ok(broken.is_empty()) };
    let play = |watch: &Watch, session: &_, progress: &dyn Fn(u64)| {
        let judge = |call: &_| watch.guard(|options| engine::judge_call(&rules, call, options));
        Replay { rules: &rules, selection: &archive.selection, judge: &judge, progress }.session(session)
    };
    let mut tally = archive.gather(Watch::fatal, play, Tally::merge);
    let enabled = rules.entries.iter().zip(0..).filter(|(entry, _)| entry.rule().is_some_and(|rule| rule.enabled));
    let mut found =
        Vec::from_iter(enabled.map(|(entry, at)| (&*entry.name, tally.rules.remove(&at).unwrap_or_default())));
    found.sort_by_key(|(_, fired)| Reverse(fired.fired));
    if args.past.json { out::json(replay_json(&tally, &found)) } else { out::say(replay_text(&tally, &found)) }?;
    Ok(broken.is_empty())
}

fn replay_json(tally: &Tally, found: &[(&str, Fired)]) -> Value {
    let errors = tally.failures.iter().map(|(message, times)| json!({ "message": message, "count": times }));
    let rules = found.iter().map(|(name, fired)| named(name, fired));
    agents::setup::joined(json!(tally), json!({ "rules": Value::from_iter(rules), "errors": Value::from_iter(errors) }))
}

fn sample(label: &str, Sample { time, before, matched, after, .. }: &Sample) -> String {
    let flat = |text: &str| harmless(&text.replace('\n', "↵").replace('\t', " "));
    let marked = if matched.is_empty() { String::new() } else { paint(YELLOW, &format!("«{}»", flat(matched))) };
    format!("  {} {label}{}{marked}{}\n", paint(DIM, time.get(..10).unwrap_or_default()), flat(before), flat(after))
}

fn replay_text(tally: &Tally, found: &[(&str, Fired)]) -> String {
    let (calls, prompts) = (count(tally.calls, "tool call"), count(tally.prompts, "prompt"));
    let (stops, sessions) = (count(tally.stops, "stop"), from_sessions(tally.sessions, tally.damaged_lines));
    let mut text = format!("Replayed {calls}, {prompts} and {stops} {sessions}");
    let active = Vec::from_iter(found.iter().filter(|(_, fired)| fired.fired + fired.near_misses > 0));
    if !active.is_empty() {
        let rows = active.iter().map(|(name, it)| {
            vec![out::brief(name, 60), it.fired.to_string(), actions(&it.actions), it.near_misses.to_string()]
        });
        text += &format!("\n{}", out::table(&["rule", "fired", "action", "only in quoted text"], rows));
    }
    for (name, fired) in active {
        text += &format!("\n{}\n", paint(BOLD, name));
        text.extend(fired.samples.iter().map(|one| sample("", one)));
        text.extend(fired.near_miss_samples.iter().map(|one| sample("(quoted) ", one)));
    }
    let mut list = |title: &str, wanted: fn(&Fired) -> bool| {
        let names: Vec<&str> = found.iter().filter(|(_, fired)| wanted(fired)).map(|(name, _)| *name).collect();
        if !names.is_empty() {
            text += &format!("\n{} {}\n", paint(BOLD, title), out::names(&names, 12));
        }
    };
    list("Never fired:", |fired| fired.fired == 0);
    list("Looked at today's files, not those of the time:", |fired| fired.saw_todays_files);
    if tally.approved > 0 {
        let (title, approved, share) = (paint(BOLD, "Approved:"), tally.approved, 100 * tally.approved / tally.calls);
        text += &format!("\n{title} {approved} of {calls} ({share}%) would have skipped the permission prompt.\n");
    }
    for (message, times) in tally.failures.iter().take(10) {
        text += &format!("\n{} {}\n", paint(RED, &format!("Failed {}:", count(*times, "time"))), harmless(message));
    }
    text
}

pub fn stats(args: &Args) -> Result<()> {
    let Some(archive) = Archive::open(args)? else { return Ok(()) };
    let read = |zone: &_, session: &_, progress: &dyn Fn(u64)| Stats::of(session, &archive.selection, zone, progress);
    let Stats { calls, sessions, damaged, rules, .. } = archive.gather(TimeZone::system, read, Stats::merge);
    let mut rules = Vec::from_iter(rules);
    rules.sort_by_key(|(_, record)| Reverse(record.fired));
    if args.json {
        let rules: Value = rules.iter().map(|(name, record)| named(name, record)).collect();
        return out::json(json!({ "calls": calls, "sessions": sessions, "damaged_lines": damaged, "rules": rules }));
    }

    let head = format!("Read {} {}\n", count(calls, "tool call"), from_sessions(sessions, damaged));
    if rules.is_empty() {
        return out::say(head + "No rule spoke in them. `steerhook replay` shows what your rules would have done.");
    }
    let last = rules.iter().flat_map(|(_, record)| record.by_day.keys()).max().and_then(|day| day.parse().ok());
    let rows = rules.iter().map(|(name, it)| {
        let numbers = [it.fired, it.approved, it.changed_course, it.repeated, it.ended_turn, it.unanswered];
        let mut row = vec![out::brief(name, 60), actions(&it.actions)];
        row.extend(numbers.iter().map(ToString::to_string).chain(last.map(|last| trend(it, last))));
        row
    });
    let table = out::table(&["rule", "action", "fired", "yes", "changed", "again", "ended", "refused", "trend"], rows);
    let key = format!(
        "\nyes:     it asked, and you let the call run.\n\
         changed: the agent went on, and the rule did not fire on its next {WINDOW} calls.\n\
         again:   it did. A clearer alternative in the message may help.\n\
         ended:   the agent made no further call in that turn.\n\
         refused: it asked in a run with nobody to answer, so the call did not run.\n"
    );
    let span = last.map(|last| format!("trend:   the {TREND_DAYS} days up to {last}.")).unwrap_or_default();
    out::say(head + &table + &key + &span)
}

fn trend(record: &Record, last: Date) -> String {
    const BARS: [char; 8] = ['·', '▁', '▂', '▃', '▄', '▅', '▆', '▇'];
    let days = (0..TREND_DAYS).rev().map(|ago| last.saturating_sub(ago.days()).to_string());
    let counts: Vec<u64> = days.map(|day| record.by_day.get(&day).copied().unwrap_or(0)).collect();
    let most = counts.iter().copied().max().unwrap_or(0).max(1);
    counts.iter().map(|count| BARS[(7 * count).div_ceil(most) as usize]).collect()
}
