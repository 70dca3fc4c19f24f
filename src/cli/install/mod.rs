//! `steerhook install` and `steerhook uninstall`. An agent that fails is reported, and holds up no other.

mod commands;
mod hindsight;

use std::path::{Path, PathBuf};

use anyhow::{Context, Result, anyhow, ensure};

use super::out::{self, GREEN, paint};
use super::{doctor, hook, target};
use crate::agents::install::program::{self, Program};
use crate::agents::install::{Registration, unregistered};
use crate::agents::setup::file::SettingsFile;
use crate::agents::setup::{Scope, handler};
use crate::agents::{self, Agent};
use crate::load::projects;
use crate::load::settings::{self, Editor};
use crate::rules::{Origin, packs};
use crate::text::paths;
use crate::world::disk;
use commands::Commands;

const UNDO: &str = "undo";
const STARTERS: [&str; 7] = ["git", "filesystem", UNDO, "secrets", "databases", "cloud", "self-protect"];
/// With this file in the rules folder, a lack of `undo` is the user's choice. It travels with the rules, so that the
/// choice also holds on the user's other machines.
const UNDO_OFFERED: &str = ".undo-offered";

#[derive(clap::Args)]
pub struct Args {
    /// Only these agents [default: each that is found, but `install --project` takes claude]
    #[arg(long, value_name = "NAME", value_delimiter = ',', value_parser = hook::agent_parser(Agent::is_installable))]
    agent: Vec<&'static Agent>,
    /// Change this repository's settings, not yours. That hook reads the repository's rules with no `trust`, for CI
    /// and cloud sessions, and needs `steerhook` on the PATH
    #[arg(long)]
    project: bool,
    /// For `install`: add no pack
    #[arg(long)]
    no_packs: bool,
    /// Show what would change, and change nothing
    #[arg(long)]
    dry_run: bool,
}

impl Args {
    fn scope(&self) -> Scope {
        if self.project { Scope::Project } else { Scope::User }
    }

    /// Picks the wording for a real run or a dry one.
    fn verb(&self, done: &'static str, planned: &'static str) -> &'static str {
        if self.dry_run { planned } else { done }
    }

    /// Those of `--agent`, or else the usual ones.
    fn agents(&self, is_usual: impl Fn(&Agent) -> bool) -> Vec<&'static Agent> {
        let is_named = |agent: &Agent| self.agent.iter().any(|named| named.name == agent.name);
        let is_chosen = |agent: &&Agent| if self.agent.is_empty() { is_usual(agent) } else { is_named(agent) };
        agents::ALL.into_iter().filter(is_chosen).collect()
    }

    /// The agent's settings, and the record of the slash commands that were copied beside them.
    fn read(&self, agent: &Agent) -> Result<(SettingsFile, Option<Commands>)> {
        if !self.project {
            let commands = (agent.folder)().map(Commands::open).transpose()?;
            return Ok((SettingsFile::read(&agent.user_path()?)?, commands));
        }
        let root = projects::root_of(&super::cwd());
        let path = Path::new(&root).join(agent.setup.project_file);
        let real = disk::real_path(&paths::from_native(&path));
        ensure!(paths::is_within(&real, &root), "{} leads out of the project, to {real}", path.display());
        Ok((SettingsFile::read(&path)?, None))
    }

    /// Does the same for each agent, while any other `install` waits. Returns those for which it succeeded.
    fn for_each(
        &self,
        agents: &[&'static Agent],
        mut change: impl FnMut(&'static Agent) -> Result<()>,
    ) -> Result<Vec<&'static Agent>> {
        let root = projects::root_of(&super::cwd());
        let is_home = std::env::home_dir().is_some_and(|home| disk::is_same_place(&home, Path::new(&root)));
        ensure!(!(self.project && is_home), "{root} is your home folder, not a project; leave out `--project`");
        let _lock = (!self.dry_run).then(agents::install::lock).transpose().context("cannot take the lock")?;
        Ok(agents.iter().copied().filter(|agent| out::succeeded(change(agent).context(agent.title))).collect())
    }
}

/// A reader of the output that has gone, or a full disk beneath it, is no reason to stop half-way.
fn tell(line: impl AsRef<str>) {
    let _ = out::say(line);
}

fn save(file: &SettingsFile, text: &str) -> Result<()> {
    agents::install::save(file, text).with_context(|| format!("cannot write {}", file.path.display()))
}

fn put_commands(args: &Args, commands: Option<Commands>, are_wanted: bool) -> Result<()> {
    commands.map_or(Ok(()), |it| it.sync(args, are_wanted)).context("the hook is done, but not the slash commands")
}

fn register(args: &Args, agent: &Agent, program: &mut Program) -> Result<()> {
    let (file, commands) = args.read(agent).context("nothing was changed")?;
    let registration = Registration { agent, scope: args.scope(), program: &program.path };
    let new = registration.add_to(&file).context("nothing was changed")?;

    let copy = out::path(&program.path);
    if program.source.is_some() && (args.dry_run || program.copy().with_context(|| format!("cannot write {copy}"))?) {
        let verb = args.verb("Copied", "Would copy");
        tell(format!(
            "{verb} this program to {copy}, since its own folder may not last. Install again after each upgrade."
        ));
    }
    program.source = None;
    let place = format!("{} in {}", agent.title, out::path(&file.path));
    if new == file.text {
        tell(format!("The hook is already registered with {place}"));
    } else if args.dry_run {
        tell(format!("Would register the hook with {place}:"));
        for found in handler::ours(&SettingsFile::parse(&file.path, new)?.values) {
            tell(format!("  {}: {}", found.event, out::harmless(&found.keys.to_string())));
        }
    } else {
        save(&file, &new).map_err(|error| anyhow!("{error:#}; `--dry-run` shows what to add yourself"))?;
        tell(format!("{} the hook with {place}", paint(GREEN, "Registered")));
    }
    put_commands(args, commands, (agent.setup.takes_commands)())
}

/// A step that is left to the user, such as Codex's review of the hook, is no failure.
pub fn install(args: &Args) -> Result<bool> {
    // A project's settings are shared, so they depend neither on this machine's agents nor on its paths.
    let mut chosen = args.agents(|agent| !args.project && agent.is_found());
    if chosen.is_empty() {
        chosen.push(agents::DEFAULT);
    }
    let mut program = match args.scope() {
        Scope::Project => Program { path: "steerhook".to_owned(), source: None },
        _ => Program::find().context("cannot find this program's own path")?,
    };
    let done = args.for_each(&chosen, |agent| register(args, agent, &mut program))?;
    if done.is_empty() {
        return Ok(false);
    }
    let has_packs = args.project || out::succeeded(add_starter_packs(args).context("no pack was added"));
    let is_complete = done.len() == chosen.len();
    if !args.dry_run {
        tell(format!("\n{}", doctor::in_brief(&done, is_complete)?));
        tell(if args.project {
            "Add rules with `steerhook add --project PACK`, and commit these files. Everyone who works in this\n\
             repository, CI included, needs `steerhook` on the PATH."
        } else {
            "Restart any session that is open. `steerhook packs` lists more rules, and `steerhook new NAME` starts your own."
        });
        hindsight::of_past_sessions().inspect(|text| tell(format!("\n{text}")));
    }
    Ok(has_packs && is_complete)
}

/// Adds the starter packs in a new home, and `undo` once after an upgrade.
fn add_starter_packs(args: &Args) -> Result<()> {
    let target = target::find(false)?;
    let _lock = (!args.dry_run && !args.no_packs).then(settings::lock).transpose()?;
    let (entries, mark) = (target::rules(&target).entries, target.folder.join(UNDO_OFFERED));
    let can_use_undo = entries.iter().all(|entry| entry.pack != UNDO)
        && entries.iter().any(|entry| entry.is_on() && matches!(&*entry.pack, "git" | "filesystem"));
    let mut wanted = if entries.is_empty() { STARTERS.to_vec() } else { Vec::from_iter(can_use_undo.then_some(UNDO)) };
    wanted.retain(|name| *name != UNDO || !mark.exists());
    if !wanted.is_empty() {
        // The offer stays open for the next `install`.
        if args.no_packs {
            return Ok(());
        }
        let editor = Editor::open(&target)?;
        if !args.dry_run {
            wanted.iter().for_each(|name| _ = editor.add_pack(name));
            editor.save()?;
        }
        let (verb, noun) = (paint(GREEN, args.verb("Added", "Would add")), out::count(wanted.len(), "pack"));
        tell(format!("{verb} {noun}: {}. `steerhook remove PACK` takes one off.", wanted.join(", ")));
        let notices = wanted.iter().filter_map(|name| packs::named(name)).map(|pack| pack.notice());
        notices.filter(|notice| !notice.is_empty()).for_each(|notice| tell(out::indented(&notice)));
    }
    if !args.dry_run {
        note_offered(UNDO, &target);
    }
    Ok(())
}

/// Once the user has had `undo`, `install` does not put it back.
pub fn note_offered(pack: &str, target: &Origin) {
    let mark = target.folder.join(UNDO_OFFERED);
    if pack == UNDO && target.project.is_none() && !mark.exists() && target.folder.is_dir() {
        // A folder that cannot be written cannot be given the pack either.
        let _ =
            disk::save(&mark, b"While this file is here, `steerhook install` does not add the pack `undo` again.\n");
    }
}

/// Returns whether the agent had the hook.
fn unregister(args: &Args, agent: &Agent) -> Result<bool> {
    let (file, commands) = args.read(agent).context("nothing was changed")?;
    let new = SettingsFile::parse(&file.path, unregistered(agent, &file).context("nothing was changed")?)?;
    let changes = new.text != file.text;
    if changes {
        if !args.dry_run {
            save(&file, &new.text)?;
        }
        tell(format!("{} the hook from {}", args.verb("Removed", "Would remove"), out::path(&file.path)));
    }
    if !handler::ours(&new.values).is_empty() {
        tell(format!("A handler of your own in {} still runs `steerhook hook`.", out::path(&file.path)));
    }
    put_commands(args, commands, false).map(|()| changes)
}

pub fn uninstall(args: &Args) -> Result<bool> {
    let (chosen, mut had_hook) = (args.agents(Agent::is_installable), false);
    let done = args.for_each(&chosen, |agent| unregister(args, agent).map(|had| had_hook |= had))?;
    let is_complete = done.len() == chosen.len();
    if !had_hook && is_complete {
        tell(match args.project {
            true => "This project's settings do not have the hook.",
            false => "Your own settings do not have the hook. For a project's, add `--project`.",
        });
    }
    let left: Vec<_> = agents::ALL.into_iter().flat_map(|agent| agent.registered(super::cwd())).collect();
    // An agent whose settings cannot be read may still run the copy of the program.
    let is_used = |copy: &PathBuf| {
        left.iter().filter_map(|found| found.handler.location()).any(|file| disk::is_same_place(&file, copy))
    };
    let copy = program::copy_path().filter(|_| !args.dry_run && !args.project && is_complete);
    if let Some(copy) = copy.filter(|copy| !is_used(copy) && std::fs::remove_file(copy).is_ok()) {
        tell(format!("Removed {}", out::path(&copy)));
    }
    if left.iter().any(|found| found.scope == Scope::Plugin && found.obstacle.is_none()) {
        tell("The steerhook plugin still runs the hook; remove it with `claude plugin uninstall steerhook`.");
    }
    if had_hook && !args.dry_run {
        tell("Restart any session that is open.");
    }
    out::say("Your rules stay where they are.").map(|()| is_complete)
}
