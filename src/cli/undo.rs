//! `steerhook undo`.

use std::collections::{BTreeMap, HashSet};
use std::path::{Path, PathBuf};

use anyhow::{Context, Result, anyhow, ensure};

use super::out::{self, say, succeeded};
use crate::bounds::MAX_SMALL_FILE;
use crate::facts::secrets;
use crate::load::{self, config, projects};
use crate::session::changes::{Gone, What};
use crate::session::copies::restore::{self, KeptRef};
use crate::session::copies::{Store, Version, sqlite};
use crate::session::log::{self, Entry, Kind};
use crate::text::paths;
use crate::world::config::Config;
use crate::world::disk;
use crate::world::git::commits;
use crate::world::stamp::Stamp;

const OTHERS_NAMED: usize = 8;

/// Bring back what the latest loss in this project took
#[derive(clap::Args)]
#[command(
    after_help = "It first keeps what it replaces, deletes nothing, and leaves the index and HEAD alone.\n\nExample:\n  steerhook undo --dry-run\n  steerhook undo notes/plan.md\n  steerhook undo 3fa9c201"
)]
pub struct Args {
    /// A file, for the newest copy that differs from what is there; a folder, for the files that are missing from it; or
    /// the id of a loss in `steerhook log`, or of a copy
    #[arg(value_name = "PATH|ID")]
    targets: Vec<PathBuf>,
    /// Show the difference, and write nothing
    #[arg(long)]
    dry_run: bool,
    /// Delete this project's copies
    #[arg(long, conflicts_with_all = ["targets", "dry_run"])]
    forget: bool,
}

struct Undo {
    store: Store,
    project: String,
    dry_run: bool,
}

pub fn run(args: &Args) -> Result<bool> {
    // What can be read of a broken `config.yaml` still counts.
    let mut settings = Config::default();
    load::rules_folder().map(|folder| config::read(&load::user_origin(folder), &mut settings));
    let store = Store::open(settings.undo).context("cannot open the store of copies")?;
    let undo = Undo { store, project: projects::root_of(&super::cwd()), dry_run: args.dry_run };
    if args.forget {
        let (before, _) = undo.store.usage();
        undo.store.forget(&undo.project).context("cannot delete the copies")?;
        let deleted = out::count(before.saturating_sub(undo.store.usage().0), "file");
        return say(format!("Deleted the copies of {} ({deleted}).", out::path(&undo.project))).map(|()| true);
    }
    if args.targets.is_empty() {
        let entry = latest_loss()?;
        let again = format!(
            "The latest loss has been undone. `steerhook undo {}` writes its files again, and `steerhook log` lists earlier ones.",
            entry.id
        );
        return if entry.followed_by.is_some() { say(again).map(|()| true) } else { undo.loss(&entry) };
    }
    let (entries, versions) = (log::read(), undo.store.versions());
    let mut is_whole = true;
    for target in &args.targets {
        let is_id = |id: &str| *target == *id && !target.exists();
        let outcome = if let Some(entry) = entries.iter().find(|entry| is_id(&entry.id)) {
            undo.loss(entry)
        } else if let Some(version) = versions.iter().rfind(|version| is_id(&version.id())) {
            undo.file(version).map(|()| true)
        } else {
            undo.path(target, &versions)
        };
        // One thing that cannot come back does not keep the others from it.
        is_whole &= outcome.unwrap_or_else(|error| succeeded(Err(error)));
    }
    Ok(is_whole)
}

/// The loss that a bare `undo` means: the latest one that its session was told of, unless that has been undone or its
/// files have changed since. Otherwise it is the latest of all, even if the work went without a word.
fn latest_loss() -> Result<Entry> {
    let mut losses = super::log::entries_here();
    losses.retain(|entry| entry.kind == Kind::Loss);
    let latest = losses.last().context(
        "no work has been lost in this project; `steerhook undo PATH` brings back a file's copy, \
         and `steerhook log --all` lists the losses in other folders",
    )?;
    let names = |loss: &Entry| loss.gone.iter().map(Gone::name).collect::<HashSet<_>>();
    let is_as_left = |loss: &Entry| names(loss).iter().any(|it| Stamp::of(it).is_none_or(|it| it.changed <= loss.time));
    // What went last was only a draft that the session had put in the place of this work.
    let was_redrafted = |loss: &Entry| names(latest).is_subset(&names(loss));

    let told = losses.iter().filter(|it| it.session == latest.session && it.gone.iter().any(|gone| gone.is_told));
    let open = told.clone().rfind(|it| it.followed_by.is_none()).filter(|it| is_as_left(it) || was_redrafted(it));
    let undone = || told.clone().next_back().filter(|it| was_redrafted(it) && !is_as_left(latest));
    Ok(open.or_else(undone).unwrap_or(latest).clone())
}

/// Lists the first and the latest of a file's other copies.
fn name_others(versions: &[&Version], is_other: impl Fn(&Version) -> bool) -> Result<bool> {
    let mut seen = HashSet::new();
    let mut others: Vec<_> = versions.iter().filter(|it| is_other(it) && seen.insert(&it.hash)).collect();
    if others.len() > OTHERS_NAMED {
        others.drain(1..=others.len() - OTHERS_NAMED);
    }
    for other in others.iter().rev() {
        let (id, time, size) = (other.id(), super::log::local_time(other.read_at), other.stamp.size);
        say(format!("`steerhook undo {id}` takes the copy of {time} ({}).", out::count(size, "byte")))?;
    }
    Ok(true)
}

fn shown(path: &str) -> String {
    match paths::relative(path, &disk::real_path(&super::cwd())) {
        Some(rest) if !rest.is_empty() => out::harmless(rest),
        _ => out::path(path),
    }
}

impl Undo {
    fn loss(&self, entry: &Entry) -> Result<bool> {
        ensure!(entry.kind == Kind::Loss, "the entry {} of the log is no loss", entry.id);
        say(format!("{} took:", out::paint(out::BOLD, &out::brief(&entry.call, 100))))?;
        let mut is_whole = true;
        // Stashes go back oldest first, so that they keep their order.
        let (mut files, refs): (Vec<_>, Vec<_>) =
            entry.gone.iter().partition(|gone| matches!(gone.what, What::File { .. }));
        // A database goes before its journal.
        files.sort_by_cached_key(|gone| gone.name());
        for gone in files.into_iter().chain(refs.into_iter().rev()) {
            let outcome = match &gone.what {
                What::File { copy: Some(version), .. } => self.file(version),
                What::File { .. } => Err(anyhow!("no copy of it could be kept")),
                What::Ref(kept) => self.reference(kept),
            };
            is_whole &= succeeded(outcome.with_context(|| format!("cannot bring back {}", shown(&gone.name()))));
        }
        if is_whole && !self.dry_run {
            log::note_sequel(&entry.id, log::UNDONE, self.store.limits.days);
        }
        Ok(is_whole)
    }

    fn path(&self, target: &Path, versions: &[Version]) -> Result<bool> {
        let given = paths::resolve(&super::cwd(), &paths::from_native(target));
        let placed = paths::join(&disk::real_path(paths::parent(&given).unwrap_or(&given)), paths::basename(&given));
        // A link that has no copy of its own stands for what it leads to.
        let path = if versions.iter().any(|version| version.path == placed) { placed } else { disk::real_path(&given) };
        let mut kept = versions.iter().filter(|it| paths::is_within(&it.path, &path) && self.store.has(it)).peekable();
        ensure!(kept.peek().is_some(), "there is no copy of {}, and the log has no loss with that id", shown(&path));

        let failure = |version: &Version| format!("cannot bring back {}", shown(&version.path));
        let (own, beneath): (Vec<&Version>, Vec<&Version>) = kept.partition(|it| paths::same(&it.path, &path));
        let is_folder = paths::to_native(&path).symlink_metadata().is_ok_and(|it| it.is_dir());
        if let Some(newest) = own.last().filter(|_| !is_folder) {
            let present = restore::present(newest).with_context(|| failure(newest))?;
            let differs = |version: &&&Version| !present.as_ref().is_some_and(|present| present.is_same_as(version));
            let version = own.iter().rfind(differs).unwrap_or(newest);
            self.file(version).with_context(|| failure(version))?;
            return name_others(&own, |other| differs(&&other) && !other.is_same_as(version));
        }
        let mut missing: BTreeMap<&str, &Version> = beneath.into_iter().map(|it| (it.path.as_str(), it)).collect();
        missing.retain(|it, _| paths::to_native(it).symlink_metadata().is_err() && sqlite::database_of(it).is_none());
        let advice = "name a file to get an older one";
        ensure!(!missing.is_empty(), "no file that has a copy is missing from the folder {}; {advice}", shown(&path));
        let failed = missing.values().filter(|it| !succeeded(self.file(it).with_context(|| failure(it)))).count();
        Ok(failed == 0)
    }

    fn file(&self, version: &Version) -> Result<()> {
        let (present, name) = (restore::present(version)?, shown(&version.path));
        say(match &present {
            Some(present) if present.is_same_as(version) => format!("{name} is already as it was."),
            _ if self.dry_run => format!("Would write {name}\n{}", self.difference(version, present.is_some())?),
            _ => {
                self.store.restore(&self.project, version)?;
                let replaced = if present.is_some() { ", and kept what was there" } else { "" };
                format!("Wrote {name} ({}){replaced}.", out::count(version.stamp.size, "byte"))
            }
        })
    }

    fn difference(&self, version: &Version, is_present: bool) -> Result<String> {
        let kept = self.store.read(version)?;
        let home = std::env::home_dir().map(|home| paths::from_native(&home));
        if secrets::is_credential_file(&version.path, home.as_deref()) {
            return Ok("  It holds credentials, which are not shown.".to_owned());
        }
        let read = || disk::read(&paths::to_native(&version.path), MAX_SMALL_FILE).ok();
        let present = if is_present { read() } else { Some(Vec::new()) };
        let is_short_text = |text: &String| text.len() as u64 <= MAX_SMALL_FILE && !text.contains('\0');
        let text = |bytes| String::from_utf8(bytes).ok().filter(is_short_text);
        let Some((present, kept)) = present.and_then(text).zip(text(kept)) else {
            return Ok(format!("  It is not a short text: {}.", out::count(version.stamp.size, "byte")));
        };
        let diff =
            similar::TextDiff::configure().timeout(std::time::Duration::from_secs(1)).diff_lines(&present, &kept);
        Ok(out::indented(&out::harmless(&diff.unified_diff().to_string().replace("\r\n", "\n"))))
    }

    fn reference(&self, kept: &KeptRef) -> Result<()> {
        let comeback = kept.comeback()?;
        // A branch that has gone is made again even if a later one holds its commits.
        if (kept.is_stash || comeback != *kept) && commits::is_reachable(&kept.root, &kept.id)? {
            return say(format!("Git has the {} again already.", out::harmless(&kept.title())));
        }
        if !self.dry_run {
            comeback.create()?;
        }
        let verb = if self.dry_run { "Would make" } else { "Made" };
        say(out::harmless(&format!("{verb} the {} at {:.7}.", comeback.title(), kept.id)))
    }
}
