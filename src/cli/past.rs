//! What `replay` and `stats` share: their options, and reading many sessions on all cores.

use std::collections::BTreeMap;
use std::io;
use std::path::PathBuf;

use anyhow::{Context, Result, ensure};
use indicatif::{ProgressBar, ProgressStyle};
use jiff::{Span, Timestamp, ZonedDateTime, civil, tz::TimeZone};
use rayon::prelude::*;

use super::out::{self, count};
use crate::agent::claude;
use crate::agent::claude::archive::{self, Selection, Session};
use crate::host::disk;
use crate::paths;
use crate::rule::Action;

/// Below this, a run is over before a progress bar could be read.
const LONG_RUN: u64 = 100 << 20;

#[derive(clap::Args)]
#[group(skip)]
pub struct Args {
    /// A folder of transcripts, or one [default: Claude Code's]
    #[arg(long, value_name = "DIR")]
    transcripts: Option<PathBuf>,
    /// Only since a date (2026-12-01) or a time ago (12h, 30d, 2w, 3mo)
    #[arg(long, value_name = "WHEN")]
    since: Option<String>,
    /// Only in this project, given by its path or its folder's name
    #[arg(long, value_name = "DIR")]
    project: Option<String>,
    /// Print JSON
    #[arg(long)]
    pub json: bool,
}

fn moment(text: &str) -> Result<Timestamp> {
    let local = || text.parse::<civil::DateTime>()?.to_zoned_datetime(TimeZone::system());
    let ago = |_| ZonedDateTime::now().checked_sub(text.parse::<Span>()?.abs());
    let parsed = text.parse::<Timestamp>().or_else(|_| local().or_else(ago).map(|time| time.timestamp()));
    parsed
        .ok()
        .with_context(|| format!("`--since {text}` is neither a date such as 2026-12-01 nor a time ago such as 30d"))
}

pub struct Archive {
    pub selection: Selection,
    folder: PathBuf,
    sessions: Vec<Session>,
}

impl Archive {
    pub fn open(args: &Args) -> Result<Archive> {
        let default = || Some(claude::config_folder()?.join("projects"));
        let folder = args
            .transcripts
            .clone()
            .or_else(default)
            .context("there is no home folder; name the transcripts with --transcripts")?;
        ensure!(
            args.transcripts.is_none() || folder.exists(),
            "there are no transcripts in {}, which does not exist",
            folder.display()
        );
        let forms = |project: &String| {
            let absolute = paths::resolve(&super::cwd(), project);
            [disk::real_path(&absolute), absolute, project.trim_end_matches('/').to_owned()]
                .into_iter()
                .filter(|form| !form.is_empty())
        };
        let selection = Selection::new(
            args.since.as_deref().map(moment).transpose()?,
            args.project.iter().flat_map(forms).collect(),
        );
        Ok(Archive { selection, sessions: archive::find(&folder), folder })
    }

    /// Says so, and where it looked, if there are no transcripts.
    pub fn is_empty(&self, json: bool) -> Result<bool> {
        let text = format!(
            "There are no transcripts in {}. Name another folder with --transcripts.",
            out::harmless(&self.folder.to_string_lossy())
        );
        match (self.sessions.is_empty(), json) {
            (true, true) => out::complain(&text),
            (true, false) => out::say(&text)?,
            _ => {}
        }
        Ok(self.sessions.is_empty() && !json)
    }

    /// Reads every session. Each thread has its own `worker`. A file that cannot be read is reported and passed over.
    pub fn gather<W, T: Default + Send>(
        &self,
        worker: impl Fn() -> W + Sync,
        read: impl Fn(&W, &Session, &dyn Fn(u64)) -> io::Result<T> + Sync,
        merge: fn(T, T) -> T,
    ) -> T {
        let bytes = self.sessions.iter().map(|session| session.bytes).sum();
        let bar = if bytes > LONG_RUN { ProgressBar::new(bytes) } else { ProgressBar::hidden() };
        bar.set_style(
            ProgressStyle::with_template("{wide_bar} {bytes}/{total_bytes}, {eta} left")
                .unwrap_or_else(|_| ProgressStyle::default_bar()),
        );
        let one = |worker: &mut W, session: &Session| {
            read(worker, session, &|bytes| bar.inc(bytes)).unwrap_or_else(|error| {
                bar.suspend(|| {
                    out::complain(&out::harmless(&format!("Skipped a session that cannot be read: {error}")))
                });
                T::default()
            })
        };
        let all = self.sessions.iter().par_bridge().map_init(&worker, one).reduce(T::default, merge);
        bar.finish_and_clear();
        all
    }
}

pub fn damage(lines: u64) -> String {
    if lines == 0 { String::new() } else { format!(" Skipped {}.", count(lines, "damaged line")) }
}

/// The actions that a rule took, the strongest first.
pub fn actions(counts: &BTreeMap<Action, u64>) -> String {
    counts.keys().rev().map(|action| action.name()).collect::<Vec<_>>().join(", ")
}

/// A rule's counts as JSON, with its name first.
pub fn named(name: &str, counts: &impl serde::Serialize) -> serde_json::Value {
    #[derive(serde::Serialize)]
    struct Named<'a, T> {
        name: &'a str,
        #[serde(flatten)]
        counts: T,
    }
    serde_json::json!(Named { name, counts })
}
