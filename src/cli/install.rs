//! `steerhook install` and `steerhook uninstall`.

use std::path::{Path, PathBuf};

use anyhow::{Context, Result};

use super::out::{self, BOLD, GREEN, paint};
use crate::agent::claude::settings::{self, Settings};
use crate::agent::claude::{client, payload::Hook};
use crate::copies::{self, Copies, Fate};
use crate::host::disk;

static PLUGIN: include_dir::Dir<'_> = include_dir::include_dir!("$CARGO_MANIFEST_DIR/plugin");

/// The record of what was copied, beside the settings.
const RECORD: &str = ".steerhook-install.json";

#[derive(clap::Args)]
pub struct Args {
    /// Show what would change, and change nothing
    #[arg(long)]
    dry_run: bool,
}

/// The plugin's commands and skill, where Claude Code finds a user's own.
fn extras() -> Vec<(String, &'static [u8])> {
    let place = |(name, bytes): (String, _)| match name.strip_prefix("commands/") {
        Some(command) => Some((format!("commands/steerhook/{command}"), bytes)),
        None => name.starts_with("skills/").then_some((name, bytes)),
    };
    copies::embedded(&PLUGIN, Path::new("")).into_iter().filter_map(place).collect()
}

/// This program. A link to it on the PATH is preferred, since a package manager keeps that across upgrades.
fn program() -> Result<String> {
    let own = std::env::current_exe().and_then(std::fs::canonicalize).context("cannot find this program's own path")?;
    let on_path = which::which("steerhook")
        .ok()
        .filter(|found| found.is_absolute() && found.canonicalize().is_ok_and(|real| real == own));
    let path: PathBuf = on_path.unwrap_or(own);
    let text = path.to_str().with_context(|| {
        format!("{} is not UTF-8, so it cannot go into a settings file; move the program", path.display())
    })?;
    Ok(crate::paths::portable(text))
}

/// Saves the settings and brings the copies in line with `files`. Returns whether the settings changed, and the report.
fn apply(settings: &Settings, files: &[(String, &[u8])], dry_run: bool) -> Result<(bool, String)> {
    let text = settings.changed_text()?;
    if let Some(text) = text.as_ref().filter(|_| !dry_run) {
        disk::save(&settings.path, text.as_bytes())
            .with_context(|| format!("cannot write {}", settings.path.display()))?;
    }
    let folder = settings.path.with_file_name("");
    let fates = Copies::open(&folder, RECORD, dry_run)
        .sync("", files, true)
        .context("cannot put the slash commands in place")?;
    let line = |(name, fate): &(String, Fate)| {
        let verbs = match fate {
            Fate::Added | Fate::Refreshed => ["wrote", "would write"],
            Fate::Removed => ["removed", "would remove"],
            Fate::Kept => ["kept your", "would keep your"],
            Fate::Current | Fate::LeftOut => return None,
        };
        Some(format!("  {} {}\n", verbs[usize::from(dry_run)], out::path(&folder.join(name))))
    };
    Ok((text.is_some(), fates.iter().filter_map(line).collect()))
}

fn read() -> Result<Settings> {
    Settings::read(&settings::user_file()?).context("nothing was changed, since the settings cannot be read")
}

pub fn install(args: &Args) -> Result<bool> {
    let mut settings = read()?;
    settings.register(&program()?, client::form(client::version()));
    // The plugin brings the same commands, which would then be listed twice.
    let files = if settings.enables_plugin("steerhook") { Vec::new() } else { extras() };
    let (changed, copied) = apply(&settings, &files, args.dry_run)?;

    let file = out::path(&settings.path);
    let mut text = match (changed, args.dry_run) {
        (false, _) => format!("The hook is already registered in {file}\n"),
        (true, true) => format!("Would register the hook in {file}:\n"),
        (true, false) => format!("{} the hook in {file}\n", paint(GREEN, "Registered")),
    };
    for hook in Hook::ALL.into_iter().filter(|_| changed && args.dry_run) {
        text.extend(
            settings
                .registered(hook)
                .iter()
                .map(|found| format!("  {}: {}\n", hook.name(), out::harmless(&found.handler.to_string()))),
        );
    }
    text += &copied;
    if !args.dry_run {
        let steps = "steerhook add git filesystem   add shipped rules (`steerhook packs` lists them)\n\
                     steerhook new NAME             write your own, or type /steerhook:add in Claude Code\n\
                     steerhook doctor               prove that they are enforced";
        text += &format!(
            "\n{}\n{}\nRestart any Claude Code session that is open.",
            paint(BOLD, "Next:"),
            out::indented(steps)
        );
    }
    out::say(&text).map(|()| true)
}

pub fn uninstall(args: &Args) -> Result<bool> {
    let mut settings = read()?;
    settings.unregister();
    let (changed, removed) = apply(&settings, &[], args.dry_run)?;
    let verb = match (changed, args.dry_run) {
        (false, _) => "`install` has not registered the hook in",
        (true, true) => "Would remove the hook from",
        (true, false) => "Removed the hook from",
    };
    let mut text = format!("{verb} {}\n{removed}", out::path(&settings.path));
    if settings.enables_plugin("steerhook") {
        text += "The steerhook plugin still runs the hook; remove it with `claude plugin uninstall steerhook`.\n";
    }
    if Hook::ALL.into_iter().any(|hook| !settings.registered(hook).is_empty()) {
        text += "A handler of your own still runs `steerhook hook`.\n";
    }
    out::say(&format!("{text}Your rules stay in {}.", out::path(&super::rules_folder()?))).map(|()| true)
}
