//! `steerhook doctor`. A finding is a failure only if the user's rules would not be enforced here.

use std::path::{Path, PathBuf};

use anyhow::{Context, Result, bail, ensure};
use serde_json::{Value, json};

use super::out::{self, GREEN, RED, YELLOW, count, paint};
use crate::agent::claude::client;
use crate::agent::claude::payload::Hook;
use crate::agent::claude::settings::{self, Form, Settings};
use crate::host::{Git, git};
use crate::load::{self, trust::List};
use crate::{lint, paths};

#[derive(Default)]
struct Report {
    text: String,
    failed: bool,
}

impl Report {
    fn add(&mut self, label: String, message: &str) {
        self.text += &format!("{label} {}\n", out::harmless(message).replace('\n', "\n     "));
    }

    fn ok(&mut self, message: &str) {
        self.add(paint(GREEN, "ok  "), message);
    }

    fn warn(&mut self, message: &str) {
        self.add(paint(YELLOW, "warn"), message);
    }

    fn fail(&mut self, message: &str) {
        self.failed = true;
        self.add(paint(RED, "FAIL"), message);
    }
}

#[derive(clap::Args)]
pub struct Args {}

pub fn run(_: &Args) -> Result<bool> {
    let (mut report, cwd) = (Report::default(), super::cwd());
    let layers = layers(&mut report, &cwd)?;
    registration(&mut report, &layers);
    let folder = overrides(&mut report, &layers)?;
    rules(&mut report, &folder, &cwd);
    let verdict = if report.failed {
        paint(RED, "Not all of your rules would be enforced here.")
    } else {
        paint(GREEN, "Your rules are enforced here.")
    };
    out::say(&format!("{}\n{verdict}", report.text))?;
    Ok(!report.failed)
}

/// The settings that apply here, the user's first. Later ones win.
fn layers(report: &mut Report, cwd: &str) -> Result<Vec<Settings>> {
    let user = settings::user_file()?;
    let root = git::Repositories.root(cwd).filter(|root| root != cwd);
    let projects = root.into_iter().chain([cwd.to_owned()]);
    let files = projects.flat_map(|folder| {
        ["settings.json", "settings.local.json"].map(|name| Path::new(&folder).join(".claude").join(name))
    });
    let mut layers = Vec::new();
    for file in std::iter::once(user.clone()).chain(files.filter(|file| *file != user)) {
        match Settings::read(&file) {
            Ok(settings) => {
                if let Some(cause) = settings.mistyped().filter(|_| file == user) {
                    report.fail(&format!("Claude Code ignores all of {}: {cause}", out::path(&file)));
                }
                layers.push(settings)
            }
            Err(error) if file == user => {
                report.fail(&format!("Claude Code ignores settings that it cannot read: {error}"))
            }
            Err(error) => report.warn(&format!("Claude Code ignores settings that it cannot read: {error}")),
        }
    }
    Ok(layers)
}

fn registration(report: &mut Report, layers: &[Settings]) {
    let as_plugin = layers.iter().any(|settings| settings.enables_plugin("steerhook"));
    let too_old = || client::version().is_some_and(|version| client::form(Some(version)) == Form::Shell);
    for hook in Hook::ALL {
        let found: Vec<_> = layers.iter().flat_map(|settings| settings.registered(hook)).collect();
        let handler = match (found.iter().find(|found| found.covers_all()), which::which("steerhook")) {
            (Some(found), _) if !found.program_exists() => {
                Err(format!("the registered program {} has moved or is gone", found.program()))
            }
            (Some(found), _) if found.handler["args"].is_array() && hook == Hook::PreToolUse && too_old() => {
                Err("this Claude Code is too old for the form in which the hook is registered".to_owned())
            }
            (Some(found), _) => Ok(found.handler.clone()),
            (None, Ok(program)) if as_plugin => {
                Ok(json!({ "command": program.to_string_lossy(), "args": ["hook", "--plugin"] }))
            }
            (None, Err(_)) if as_plugin => Err("the plugin is on, but `steerhook` is not on the PATH".to_owned()),
            (None, _) => Err(found.first().map_or("the hook is not registered".to_owned(), |found| {
                match found.narrowing_key() {
                    Some(key) => format!("the hook is registered with `{key}`, so it cannot stop every call"),
                    None => format!("the hook is registered only for `{}`", found.matcher),
                }
            })),
        };
        match handler.and_then(|handler| {
            probe(hook, &handler)
                .map(|()| handler)
                .map_err(|error| format!("the registered command does not work: {error:#}"))
        }) {
            Ok(handler) => report.ok(&format!(
                "{}: {} blocked a test event",
                hook.name(),
                handler["command"].as_str().unwrap_or_default()
            )),
            Err(cause) => report.fail(&format!("{}: {cause}; run `steerhook install`", hook.name())),
        }
        if found.iter().any(|other| other.handler != found[0].handler) {
            report.warn(&format!("{}: the hook is registered more than once, so messages come twice", hook.name()));
        }
    }
    let own = std::env::current_exe().and_then(std::fs::canonicalize).ok();
    let mut programs = layers
        .iter()
        .flat_map(|settings| settings.registered(Hook::PreToolUse))
        .filter_map(|found| Path::new(found.program()).canonicalize().ok());
    if let Some(other) = programs.find(|program| Some(program) != own.as_ref()) {
        report.warn(&format!(
            "Claude Code runs {}, which is not this program; run `steerhook install` to change that",
            out::path(&other)
        ));
    }
}

/// Runs a handler as the client would, on a rule of its own that must block.
fn probe(hook: Hook, handler: &Value) -> Result<()> {
    const WORD: &str = "steerhook-doctor-probe";
    let scratch = tempfile::tempdir()?;
    let rules = scratch.path().join("rules");
    std::fs::create_dir(&rules)?;
    std::fs::write(rules.join("probe.md"), format!("---\npattern: {WORD}\nlua: return block('{WORD}')\n---\n"))?;
    let payload = json!({
        "hook_event_name": hook.name(), "cwd": scratch.path().to_string_lossy(), "session_id": WORD,
        "tool_name": "Bash", "tool_input": { "command": WORD }, "prompt": WORD, "last_assistant_message": WORD,
    });
    let done =
        client::run_handler(handler, &payload, &[("STEERHOOK_RULES_DIR", &rules), ("XDG_CACHE_HOME", scratch.path())])?;
    ensure!(done.status.success(), "it ended with {}: {}", done.status, out::brief(&done.stderr, 200));
    // A handler that sets its own rules folder cannot be shown the probe.
    if handler["command"].as_str().is_some_and(|command| command.contains("STEERHOOK_RULES_DIR=")) {
        return Ok(());
    }
    let reply: Value = serde_json::from_str(&done.stdout)
        .ok()
        .with_context(|| format!("it replied `{}`", out::brief(&done.stdout, 200)))?;
    if reply["hookSpecificOutput"]["permissionDecision"] != "deny" && reply["decision"] != "block" {
        bail!("it did not block a test event");
    }
    Ok(())
}

/// Returns the rules folder that the hook would read.
fn overrides(report: &mut Report, layers: &[Settings]) -> Result<PathBuf> {
    let switch =
        layers.iter().rev().find_map(|settings| Some((settings, settings.values.get("disableAllHooks")?.as_bool()?)));
    if let Some((settings, true)) = switch {
        report.fail(&format!("`disableAllHooks` in {} switches every hook off; remove it", out::path(&settings.path)));
    }
    let (user, mut folder) = (settings::user_file()?, super::rules_folder()?);
    let home = std::env::home_dir().map(|home| paths::from_native(&home));
    for settings in layers {
        let file = out::path(&settings.path);
        let named = ["STEERHOOK_RULES_DIR", "CLAUDE_CONFIG_DIR", "HOME"]
            .into_iter()
            .find_map(|name| Some((name, settings.variable(name)?)));
        match named.map(|(name, value)| (name, PathBuf::from(paths::expand_home(value, home.as_deref())))) {
            Some(("STEERHOOK_RULES_DIR", other)) if other == folder => {}
            Some(("STEERHOOK_RULES_DIR", other)) if settings.path == user => {
                report.warn(&format!("{file} sets STEERHOOK_RULES_DIR to {}; set it in your shell too, or `steerhook` commands use another folder", out::path(&other)));
                folder = other;
            }
            Some((name, other)) if settings.path != user => {
                report.fail(&format!(
                    "{file} sets {name} to {}, which overrides your rules folder; remove it",
                    out::path(&other)
                ));
            }
            _ => {}
        }
        if settings.enables_plugin("hookify")
            || settings.values.get("hooks").is_some_and(|hooks| hooks.to_string().contains("hookify"))
        {
            report.warn(&format!(
                "hookify is on in {file}, so a rule that both read fires twice; run `claude plugin disable hookify`"
            ));
        }
    }
    Ok(folder)
}

fn rules(report: &mut Report, folder: &Path, cwd: &str) {
    let rules = load::in_force(Some(folder.to_owned()), cwd, load::Reading::Whole);
    let enabled: Vec<_> = rules.iter().filter(|rule| rule.enabled).collect();
    let broken: Vec<String> =
        enabled.iter().filter_map(|rule| lint::errors(rule).first().map(ToString::to_string)).collect();
    match (enabled.len(), broken.len()) {
        (0, _) => report.warn(&format!("there are no rules in {} yet; see `steerhook packs`", out::path(folder))),
        (on, 0) => report.ok(&format!("{} on, from {}", count(on, "rule"), out::path(folder))),
        (_, number) => {
            report.fail(&format!("{}; run `steerhook check`\n{}", count(number, "broken rule"), broken.join("\n")))
        }
    }
    let trusted = List::read().map(|list| list.projects).unwrap_or_default();
    for project in super::trust::projects_around(cwd).into_iter().filter(|project| !trusted.contains(project)) {
        let files: Vec<String> = load::of_project(&project).iter().map(|rule| out::path(&rule.path)).collect();
        let command = shell_words::join(["steerhook", "trust", &project]);
        report.warn(&format!(
            "this project is not trusted, so these rules are not read; review them, then run `{command}`\n{}",
            files.join("\n")
        ));
    }
}
