//! Registration with Claude Code: in the user's settings, in a project's, or as a plugin.

mod client;
mod layers;
mod permissions;
mod types;

use std::path::{Path, PathBuf};

use serde_json::json;

use super::{CLAUDE, SKILL_SHELL, batch};
use crate::agents::json::items;
use crate::agents::setup::file::SettingsFile;
use crate::agents::setup::handler::{self, Form};
use crate::agents::setup::{Finding, Registered, Scope, Setup, USUAL, joined, work_tree};
use crate::agents::{Agent, config_folder, cursor, folder_from};
use layers::{Layers, Owner};

const DIRECT: Form = Form::Direct("command");

pub const SETUP: Setup = Setup {
    user_file: "settings.json",
    project_file: ".claude/settings.json",
    form,
    rejects: |event| matches!(event, SKILL_SHELL | batch::HOOK) && client::is_modern() == Some(false),
    // The plugin brings the same commands, which would then be listed twice.
    takes_commands: || !Layers::read(&std::env::home_dir().unwrap_or_default()).has_plugin_on("steerhook"),
    registered,
    findings,
    restrictions: permissions::restrictions,
    may_skip_user_settings: client::may_skip_user_settings,
    ..USUAL
};

fn form(scope: Scope, now: Option<Form>) -> Form {
    // Copilot also runs a project's hooks, and drops their `args`. Cursor runs the user's too, and has no such key.
    if scope == Scope::Project || cfg!(unix) && cursor::CURSOR.is_found() {
        return Form::Posix;
    }
    match client::is_modern() {
        Some(false) => Form::Posix,
        // Only old clients are sure to have a POSIX shell there.
        _ if cfg!(windows) => DIRECT,
        Some(true) => now.unwrap_or(DIRECT),
        None => now.unwrap_or(Form::Posix),
    }
}

fn registered(claude: &Agent, cwd: &Path) -> Vec<Registered> {
    let layers = Layers::read(cwd);
    let mut all = Vec::new();
    for layer in &layers.all {
        let scope = if matches!(layer.owner, Owner::Team | Owner::Local) { Scope::Project } else { Scope::User };
        let forbidden = layers.forbidden(scope).filter(|_| layer.owner != Owner::Organisation);
        for mut found in claude.registered_in(&layer.file, scope, layer.ignored.clone().or(forbidden)) {
            let mistake = types::mistake_in_handler(&found.handler.event, &found.handler.keys);
            found.obstacle = found.obstacle.or(mistake.map(|cause| format!("{cause} in {}", found.file.display())));
            all.push(found);
        }
    }
    all.extend(plugin_handlers(&layers));
    if let Some(root) = work_tree(cwd).filter(|root| all.is_empty() && *root != cwd) {
        let path = root.join(SETUP.project_file);
        let unread = format!("Claude Code reads {} only when it starts in {}", path.display(), root.display());
        if let Ok(file) = SettingsFile::read(&path) {
            all.extend(claude.registered_in(&file, Scope::Project, Some(unread)));
        }
    }
    all
}

fn findings(cwd: &Path) -> Vec<Finding> {
    let mut findings = Layers::read(cwd).findings();
    let is_modern_only = |found: &Registered| {
        found.scope != Scope::Plugin && (found.handler.form == DIRECT || (SETUP.rejects)(&found.handler.event))
    };
    if CLAUDE.registered(cwd).iter().any(is_modern_only) && client::is_modern() == Some(false) {
        let text = "this Claude Code is too old for the way in which the hook is registered; run `steerhook install`";
        findings.push(Finding::Off(text.to_owned()));
    }
    findings
}

/// The plugin's handlers, written as the command that its script comes to.
fn plugin_handlers(layers: &Layers) -> Vec<Registered> {
    let mut all = Vec::new();
    for (id, (is_on, layer)) in layers.plugins("steerhook") {
        let record = config_folder().and_then(|it| SettingsFile::read(&it.join("plugins/installed_plugins.json")).ok());
        let copy = record.iter().flat_map(|record| items(&record.values["plugins"][id])).find_map(|install| {
            SettingsFile::read(&Path::new(install["installPath"].as_str()?).join("hooks/hooks.json")).ok()
        });
        let market = id.split_once('@').map_or("", |(_, market)| market);
        let can_fetch = layers.in_force().any(|layer| layer.file.values["extraKnownMarketplaces"][market].is_object());
        let program = plugin_program();
        let obstacle = if !is_on {
            let file = layer.file.path.display();
            Some(format!("{file} switches the plugin {id} off; remove that, or run `steerhook install`"))
        } else if copy.is_none() && !can_fetch {
            Some(format!("the plugin {id} is on, but not installed; run `claude plugin install {id}`"))
        } else if program.is_none() {
            Some("the plugin is on, but `steerhook` is not on the PATH".to_owned())
        } else {
            // An organisation that switches a plugin on vouches for its hooks.
            layers.forbidden(Scope::Plugin).filter(|_| layer.owner != Owner::Organisation)
        };
        let program = program.map_or("steerhook".into(), |program| program.to_string_lossy().into_owned());
        for (event, trigger) in CLAUDE.hooks {
            let shipped = copy.as_ref().filter(|copy| !copy.text.is_empty()).map(|copy| &copy.values["hooks"][event]);
            let outdated = shipped.filter(|groups| groups.is_null());
            let outdated = outdated.map(|_| format!("the plugin is out of date; run `claude plugin update {id}`"));
            let timeout = shipped.map(|groups| json!({ "timeout": groups[0]["hooks"][0]["timeout"] }));
            let keys = joined(DIRECT.keys(&program, &["hook"]), timeout.unwrap_or(SETUP.timeout.keys(*trigger)));
            for handler in handler::ours(&json!({ "hooks": { *event: [keys] } })) {
                let obstacle = obstacle.clone().or(outdated.clone());
                all.push(Registered { handler, file: layer.file.path.clone(), scope: Scope::Plugin, obstacle });
            }
        }
    }
    all
}

/// The program that the plugin's script would find.
fn plugin_program() -> Option<PathBuf> {
    let home = std::env::home_dir().unwrap_or_default();
    let folder = |variable, usual| folder_from(variable).unwrap_or_else(|| home.join(usual));
    let folders = [
        folder("CARGO_HOME", ".cargo").join("bin"),
        home.join(".local/bin"),
        folder("XDG_DATA_HOME", ".local/share").join("steerhook/bin"),
    ];
    which::which("steerhook").ok().or_else(|| folders.iter().find_map(|at| which::which(at.join("steerhook")).ok()))
}
