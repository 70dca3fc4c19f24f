//! Registration with Gemini CLI, which runs no hook in a folder that the user has not trusted.

use std::path::{Path, PathBuf};

use serde_json::{Value, json};

use super::GEMINI;
use crate::agents::json::{entries, items};
use crate::agents::setup::file::SettingsFile;
use crate::agents::setup::{Finding, Registered, Scope, Setup, Timeout, USUAL, lies_in};
use crate::agents::{Agent, folder_from};

/// Where an organisation puts its settings.
const SYSTEM_FILE: &str = if cfg!(windows) {
    r"C:\ProgramData\gemini-cli\settings.json"
} else if cfg!(target_os = "macos") {
    "/Library/Application Support/GeminiCli/settings.json"
} else {
    "/etc/gemini-cli/settings.json"
};

/// A shorter `timeout` was meant as seconds.
const LEAST_MILLISECONDS: f64 = 100.0;

pub const SETUP: Setup = Setup {
    user_file: "settings.json",
    project_file: ".gemini/settings.json",
    timeout: Timeout { key: "timeout", per_second: 1000, default: 60 },
    more_keys: |_| json!({ "name": "steerhook" }),
    registered,
    findings,
    ..USUAL
};

fn registered(gemini: &Agent, cwd: &Path) -> Vec<Registered> {
    let files = readable_files(cwd);
    let mut all: Vec<_> = files.iter().flat_map(|(scope, file)| gemini.registered_in(file, *scope, None)).collect();
    for found in all.iter_mut().filter(|found| found.obstacle.is_none()) {
        let keys = &found.handler.keys;
        let name = keys.get("name").unwrap_or(&keys["command"]);
        let disables = |file: &SettingsFile| items(&file.values["hooksConfig"]["disabled"]).any(|it| it == name);
        if let Some((_, file)) = files.iter().find(|(_, file)| disables(file)) {
            found.obstacle = Some(format!("`hooksConfig.disabled` in {} names the hook", file.path.display()));
        } else if keys["timeout"].as_f64().is_some_and(|time| time < LEAST_MILLISECONDS) {
            let file = found.file.display();
            found.obstacle = Some(format!("the hook's `timeout` in {file} is too short: it is in milliseconds"));
        }
    }
    all
}

fn findings(cwd: &Path) -> Vec<Finding> {
    let paths = [cwd.join(SETUP.project_file), system_file()].into_iter();
    let errors = paths.filter_map(|path| SettingsFile::read(&path).err());
    let mut off: Vec<String> = errors.map(|error| format!("Gemini CLI cannot read its settings: {error}")).collect();
    let files = readable_files(cwd);
    let switch = |file: &SettingsFile| file.values["hooksConfig"]["enabled"].as_bool();
    if let Some((false, file)) = files.iter().rev().find_map(|(_, file)| Some((switch(file)?, file.path.display()))) {
        off.push(format!("`hooksConfig.enabled` in {file} switches every hook off; remove it"));
    }
    if !is_trusted(cwd, &files) {
        let text = "Gemini CLI runs no hook in a folder that you have not trusted; start `gemini` here and trust it";
        off.push(text.to_owned());
    }
    off.into_iter().map(Finding::Off).collect()
}

fn system_file() -> PathBuf {
    folder_from("GEMINI_CLI_SYSTEM_SETTINGS_PATH").unwrap_or(SYSTEM_FILE.into())
}

/// The settings files that apply in `cwd`. A later one wins.
fn readable_files(cwd: &Path) -> Vec<(Scope, SettingsFile)> {
    let system = SettingsFile::read(&system_file()).map(|file| (Scope::User, file));
    GEMINI.readable_files(cwd).into_iter().chain(system).collect()
}

fn is_trusted(cwd: &Path, files: &[(Scope, SettingsFile)]) -> bool {
    let variable = |name| std::env::var(name).unwrap_or_default();
    if variable("GEMINI_RESTRICTED_MODE") == "true" {
        return false;
    }
    if let Ok(trusted) = variable("GEMINI_CLI_TRUST_WORKSPACE").parse() {
        return trusted;
    }
    let mut own = files.iter().rev().filter(|(scope, _)| *scope == Scope::User);
    if own.find_map(|(_, file)| file.values["security"]["folderTrust"]["enabled"].as_bool()) == Some(false) {
        return true;
    }
    let usual = || Some((GEMINI.folder)()?.join("trustedFolders.json"));
    let list = folder_from("GEMINI_CLI_TRUSTED_FOLDERS_PATH").or_else(usual);
    let Some(list) = list.and_then(|path| SettingsFile::read(&path).ok()) else { return false };
    let covers = |path: &Path, level: &Value| {
        lies_in(cwd, if level == "TRUST_PARENT" { path.parent().unwrap_or(path) } else { path })
    };
    // The longest path decides.
    let covering = entries(&list.values).filter(|(path, level)| covers(Path::new(path), level));
    covering.max_by_key(|(path, _)| path.len()).is_some_and(|(_, level)| level != "DO_NOT_TRUST")
}
