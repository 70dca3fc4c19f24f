//! Registration with Copilot CLI, which reads every file in a folder of hooks, so that steerhook has its own.

use std::path::{Path, PathBuf};

use serde_json::Value;

use super::COPILOT;
use crate::agents::Agent;
use crate::agents::json::items;
use crate::agents::setup::file::{SettingsFile, json_files_in};
use crate::agents::setup::handler::Form;
use crate::agents::setup::{FLAT, Finding, Registered, Scope, Setup, Timeout, lies_in, work_tree};

/// A trusted project's settings. A later one wins.
const PROJECT_SETTINGS: [&str; 2] = [".github/copilot/settings.json", ".github/copilot/settings.local.json"];
/// It reads these first. The hooks in them count as Claude Code's here.
const BORROWED_SETTINGS: [&str; 2] = [".claude/settings.json", ".claude/settings.local.json"];

/// Lets the hook show the user a line. Unless a shell starts the hook, that line voids the reply, a denial included.
const PROGRESS: &str = "--progress";

pub const SETUP: Setup = Setup {
    user_file: "hooks/steerhook.json",
    project_file: ".github/hooks/steerhook.json",
    timeout: Timeout { key: "timeoutSec", per_second: 1, default: 30 },
    more_keys: |_| Value::Null,
    form: |scope, now| {
        now.unwrap_or(if cfg!(unix) && scope == Scope::User { Form::Posix } else { Form::Direct("exec") })
    },
    option_in_shell: Some(PROGRESS),
    registered,
    findings,
    ..FLAT
};

fn registered(copilot: &Agent, cwd: &Path) -> Vec<Registered> {
    let root = work_tree(cwd).unwrap_or(cwd);
    let mut all = Vec::new();
    for file in read((copilot.folder)().map(|folder| json_files_in(&folder.join("hooks"))).unwrap_or_default()) {
        all.extend(copilot.registered_in(&file, Scope::User, switched_off(&file)));
    }
    let untrusted = (!is_trusted(cwd))
        .then(|| "Copilot CLI does not trust this folder yet; start `copilot` here and trust it".to_owned());
    let settings = PROJECT_SETTINGS.map(|name| root.join(name));
    for file in read(json_files_in(&root.join(".github/hooks")).into_iter().chain(settings)) {
        all.extend(copilot.registered_in(&file, Scope::Project, untrusted.clone().or(switched_off(&file))));
    }
    for found in &mut all {
        if matches!(found.handler.form, Form::Direct(_)) && found.handler.has_option(PROGRESS) {
            found.obstacle = Some(format!("`{PROGRESS}` in {} voids each reply; remove it", found.file.display()));
        }
    }
    all
}

fn findings(cwd: &Path) -> Vec<Finding> {
    let root = work_tree(cwd).unwrap_or(cwd);
    let files = read(BORROWED_SETTINGS.iter().chain(&PROJECT_SETTINGS).map(|name| root.join(name)));
    let last_word = files.iter().rfind(|file| file.values["disableAllHooks"].is_boolean());
    Vec::from_iter(last_word.filter(|_| is_trusted(cwd)).and_then(switched_off).map(Finding::Off))
}

fn read(paths: impl IntoIterator<Item = PathBuf>) -> Vec<SettingsFile> {
    paths.into_iter().filter_map(|path| SettingsFile::read(&path).ok()).collect()
}

fn switched_off(file: &SettingsFile) -> Option<String> {
    (file.values["disableAllHooks"] == true)
        .then(|| format!("`disableAllHooks` in {} switches the hook off; remove it", file.path.display()))
}

fn is_trusted(cwd: &Path) -> bool {
    let folder = (COPILOT.folder)().unwrap_or_default();
    read([folder.join("config.json"), folder.join("settings.json")]).iter().any(|file| {
        items(&file.values["trustedFolders"]).filter_map(Value::as_str).any(|folder| lies_in(cwd, Path::new(folder)))
    })
}
