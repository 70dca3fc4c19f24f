//! The command line: a file for each command or family of commands, with its arguments, its wiring and its printing.

mod add;
mod allow;
mod check;
mod doctor;
mod eval;
mod explain;
mod hook;
mod import;
mod install;
mod list;
mod log;
mod new;
mod out;
mod past;
#[cfg(unix)]
mod shell_exit;
mod signals;
mod switch;
mod target;
mod test;
mod trust;
mod undo;
mod watch;

use std::io::IsTerminal;
use std::path::{Path, PathBuf};

use anyhow::{Context, Result};
use clap::{CommandFactory, Parser};

#[cfg(windows)]
pub use signals::Allocator;

use crate::load;
use crate::rules::Rules;
use crate::world::disk;

#[derive(Parser)]
#[command(
    name = "steerhook",
    version,
    about = "Checks a coding agent's tool calls against your rules, and tells it the alternative",
    after_help = "Example:\n  steerhook install\n  steerhook eval --bash 'git push -f'"
)]
enum Command {
    /// Register the hook with each agent, add the starter packs, and prove that they hold
    #[command(
        after_help = "Claude Code also gets the /steerhook commands, and a skill for writing rules.\n\nExample:\n  steerhook install\n  steerhook install --agent codex --dry-run\n  steerhook install --project"
    )]
    Install(install::Args),
    /// Undo `install`. Your rules stay
    #[command(after_help = "Example:\n  steerhook uninstall")]
    Uninstall(install::Args),
    /// Prove that rules are enforced here, or say why not
    #[command(after_help = "Example:\n  cd ~/work/shop && steerhook doctor")]
    Doctor(doctor::Args),
    Add(add::Args),
    Remove(add::RemoveArgs),
    /// List the shipped rule packs
    #[command(after_help = "Example:\n  steerhook packs\n  steerhook add git")]
    Packs {
        /// Print JSON
        #[arg(long)]
        json: bool,
    },
    New(new::Args),
    List(list::Args),
    Show(list::ShowArgs),
    /// Switch rules on
    #[command(after_help = "Example:\n  steerhook enable no-force-push")]
    Enable(switch::Args),
    /// Switch rules off
    #[command(
        after_help = "A rule that you wrote gets `enabled: false`. No shipped or project's file is changed.\n\nExample:\n  steerhook disable no-force-push\n  steerhook disable --project cloud"
    )]
    Disable(switch::Args),
    Set(switch::SetArgs),
    Eject(add::EjectArgs),
    Allow(allow::Args),
    Undo(undo::Args),
    Log(log::Args),
    Eval(eval::Args),
    Test(test::Args),
    Check(check::Args),
    Replay(past::ReplayArgs),
    /// Show which rules fired in past sessions, and what the agent did next
    #[command(
        after_help = "It finds steerhook's messages in the transcripts. Approvals have none, so they are not counted.\n\"Changed\" does not show that the advice was taken: the agent may have found a way around the rule.\n\nExample:\n  steerhook stats --since 2w\n  steerhook stats --project . --json"
    )]
    Stats(past::Args),
    /// Read a project's own rules from now on, in its worktrees too
    #[command(after_help = "Example:\n  steerhook trust ~/work/shop")]
    Trust(trust::Args),
    /// Stop reading a project's own rules
    #[command(after_help = "Example:\n  steerhook untrust ~/work/shop")]
    Untrust(trust::Args),
    Hook(hook::Args),
    #[cfg(unix)]
    #[command(name = crate::agents::trap::COMMAND, hide = true)]
    ShellExit(shell_exit::Args),
    /// Print a completion script for a shell
    #[command(after_help = "Example:\n  steerhook completions zsh > ~/.zfunc/_steerhook")]
    Completions {
        shell: clap_complete::Shell,
    },
}

/// Runs the `steerhook` command on the process's arguments, and returns its exit status.
pub fn main() -> u8 {
    // The hook runs on every tool call, and building the argument parser would take a third of its time.
    let mut arguments = std::env::args_os().skip(1);
    let is_bare_hook = || crate::agents::drops_arguments() && !std::io::stdin().is_terminal();
    let is_hook = arguments.next().map_or_else(is_bare_hook, |command| command == "hook");
    if is_hook && let Some(args) = hook::Args::registered(arguments) {
        return hook::run(&args);
    }
    signals::survive_closed_pipes();
    match Command::try_parse() {
        Ok(command) => match std::panic::catch_unwind(|| run(command)) {
            Ok(Ok(succeeded)) => u8::from(!succeeded),
            Ok(Err(error)) => out::fail(&format!("{error:#}")),
            Err(_) => 101,
        },
        Err(usage) => {
            let _ = usage.print();
            // To Claude Code, a hook's exit status 2 means that the call is blocked.
            let status_of_mistake = if is_hook { 1 } else { 2 };
            if usage.use_stderr() { status_of_mistake } else { 0 }
        }
    }
}

/// `false` if the command ran and found a failure, which it has reported.
fn run(command: Command) -> Result<bool> {
    match command {
        Command::Install(args) => return install::install(&args),
        Command::Uninstall(args) => return install::uninstall(&args),
        Command::Doctor(args) => return doctor::run(&args),
        Command::Undo(args) => return undo::run(&args),
        Command::Eval(args) => return eval::run(&args),
        Command::Test(args) => return test::run(&args),
        Command::Check(args) => return check::run(&args),
        Command::Replay(args) => return past::replay(&args),
        Command::Hook(args) => return Ok(hook::run(&args) == 0),
        #[cfg(unix)]
        Command::ShellExit(args) => return Ok(shell_exit::run(&args).is_some()),
        // These fail only with an error.
        Command::Add(args) => add::run(&args)?,
        Command::Remove(args) => add::remove(&args)?,
        Command::Eject(args) => add::eject(&args)?,
        Command::Packs { json } => add::list_packs(json)?,
        Command::New(args) => new::run(&args)?,
        Command::List(args) => list::run(&args)?,
        Command::Show(args) => list::show(&args)?,
        Command::Enable(args) => switch::run(&args, true)?,
        Command::Disable(args) => switch::run(&args, false)?,
        Command::Set(args) => switch::set(&args)?,
        Command::Allow(args) => allow::run(&args)?,
        Command::Log(args) => log::run(&args)?,
        Command::Stats(args) => past::stats(&args)?,
        Command::Trust(args) => trust::grant(&args)?,
        Command::Untrust(args) => trust::revoke(&args)?,
        Command::Completions { shell } => {
            let mut script = Vec::new();
            clap_complete::generate(shell, &mut Command::command(), "steerhook", &mut script);
            out::data(&String::from_utf8_lossy(&script))?;
        }
    }
    Ok(true)
}

fn cwd() -> String {
    crate::agents::payload::absolute("")
}

fn rules_folder() -> Result<PathBuf> {
    load::rules_folder().context("there is no home folder; set HOME or STEERHOOK_RULES_DIR")
}

/// The rules at these paths or with these names, or with none those in force at `cwd`.
fn rules(paths: &[PathBuf], cwd: &str) -> Result<Rules> {
    Ok(if paths.is_empty() { load::installed(cwd) } else { load::named::from_arguments(paths, cwd)? })
}

fn save(path: &Path, contents: impl AsRef<[u8]>) -> Result<()> {
    disk::save(path, contents.as_ref()).with_context(|| format!("cannot write {}", path.display()))
}

/// Every file beneath an embedded folder, with its path.
fn embedded(folder: &include_dir::Dir<'static>) -> Vec<(String, &'static [u8])> {
    let own = folder.files().map(|file| (file.path().to_string_lossy().replace('\\', "/"), file.contents()));
    own.chain(folder.dirs().flat_map(embedded)).collect()
}
