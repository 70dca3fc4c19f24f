//! Registration with Codex, which skips each handler until the user has reviewed it.

use std::path::{Path, PathBuf};

use serde_json::{Value, json};
use sha2::{Digest, Sha256};

use super::CODEX;
use crate::agents::Agent;
use crate::agents::json::{entries, items};
use crate::agents::setup::file::SettingsFile;
use crate::agents::setup::handler::Handler;
use crate::agents::setup::{Finding, Registered, Scope, Setup, USUAL, work_tree};
use crate::world::disk;

/// Where an organisation puts its settings, on Unix.
const MANAGED_FILES: [&str; 2] = ["/etc/codex/managed_config.toml", "/etc/codex/requirements.toml"];

pub const SETUP: Setup =
    Setup { user_file: "hooks.json", project_file: ".codex/hooks.json", registered, findings, ..USUAL };

fn registered(codex: &Agent, cwd: &Path) -> Vec<Registered> {
    let config = user_config();
    let mut all = Vec::new();
    for (scope, folder) in folders(cwd) {
        let untrusted = (scope == Scope::Project && !is_trusted(&config, cwd))
            .then(|| "Codex does not trust this project yet; start `codex` here and answer its question".to_owned());
        if let Ok(file) = SettingsFile::read(&folder.join("hooks.json")) {
            let void = mistake(&file).map(|cause| format!("Codex ignores all of {}: {cause}", file.path.display()));
            all.extend(codex.registered_in(&file, scope, void.or(untrusted.clone())));
        }
        if let Ok(file) = SettingsFile::read_toml(&folder.join("config.toml")) {
            all.extend(codex.registered_in(&file, scope, untrusted));
        }
    }
    for found in all.iter_mut().filter(|found| found.obstacle.is_none()) {
        found.obstacle = unreviewed(&config, found);
    }
    all
}

fn findings(cwd: &Path) -> Vec<Finding> {
    let is_trusted = is_trusted(&user_config(), cwd);
    let read = folders(cwd).into_iter().filter(|(scope, _)| *scope == Scope::User || is_trusted);
    let files = read.map(|(_, folder)| folder.join("config.toml")).chain(MANAGED_FILES.map(PathBuf::from));
    let (mut off, mut switched_off) = (Vec::new(), None);
    for path in files {
        let unreadable = |error| off.push(format!("Codex cannot read its settings: {error}"));
        let Ok(SettingsFile { values, .. }) = SettingsFile::read_toml(&path).map_err(unreadable) else { continue };
        if let Some(is_on) = values["features"]["hooks"].as_bool().or(values["features"]["codex_hooks"].as_bool()) {
            switched_off = (!is_on).then(|| path.display().to_string());
        }
        if path.ends_with("requirements.toml") && values["allow_managed_hooks_only"] == true {
            off.push(format!("`allow_managed_hooks_only` in {} keeps the hook from running", path.display()));
        }
    }
    off.extend(switched_off.map(|file| format!("`features.hooks` in {file} switches every hook off; remove it")));
    off.into_iter().map(Finding::Off).collect()
}

fn user_config() -> Value {
    let file = (CODEX.folder)().and_then(|folder| SettingsFile::read_toml(&folder.join("config.toml")).ok());
    file.map(|file| file.values).unwrap_or_default()
}

/// The folders from `cwd` up to the project's root.
fn up_to_root(cwd: &Path) -> Vec<&Path> {
    let root = work_tree(cwd).unwrap_or(cwd);
    cwd.ancestors().take_while(|folder| folder.starts_with(root)).collect()
}

/// The folders of settings that apply in `cwd`. A later one wins.
fn folders(cwd: &Path) -> Vec<(Scope, PathBuf)> {
    let user = (CODEX.folder)();
    let is_users = |folder: &Path| user.as_ref().is_some_and(|user| disk::is_same_place(user, folder));
    let projects = up_to_root(cwd).into_iter().rev().map(|folder| folder.join(".codex")).filter(|it| !is_users(it));
    user.iter().map(|user| (Scope::User, user.clone())).chain(projects.map(|it| (Scope::Project, it))).collect()
}

fn is_trusted(config: &Value, cwd: &Path) -> bool {
    let mut projects = up_to_root(cwd);
    // Trust in a repository covers its other work trees, whose `.git` is a file that leads back to it.
    let link = work_tree(cwd).and_then(|root| std::fs::read_to_string(root.join(".git")).ok()).unwrap_or_default();
    projects.extend(link.strip_prefix("gitdir: ").and_then(|path| Path::new(path.trim()).ancestors().nth(3)));
    entries(&config["projects"]).any(|(path, project)| {
        project["trust_level"] == "trusted"
            && projects.iter().any(|folder| disk::is_same_place(Path::new(path), folder))
    })
}

/// The mistake for which Codex ignores a whole `hooks.json`.
fn mistake(file: &SettingsFile) -> Option<String> {
    if file.has_comments {
        return Some("it has comments, which are not JSON".to_owned());
    }
    if let Some((key, _)) = entries(&file.values).find(|(key, _)| !matches!(key.as_str(), "hooks" | "description")) {
        return Some(format!("it has the unknown key `{key}`"));
    }
    let groups = entries(&file.values["hooks"]).flat_map(|(_, groups)| items(groups));
    for handler in groups.flat_map(|group| items(&group["hooks"])) {
        if !handler["type"].is_string() {
            return Some("a handler has no `type`".to_owned());
        }
        if !handler["timeout"].is_null() && !handler["timeout"].is_u64() {
            return Some("a `timeout` is not a whole number of seconds".to_owned());
        }
    }
    None
}

/// `PreToolUse` as `pre_tool_use`.
fn snake_case(event: &str) -> String {
    let mut name = String::new();
    for letter in event.chars() {
        name.extend((letter.is_ascii_uppercase() && !name.is_empty()).then_some('_'));
        name.push(letter.to_ascii_lowercase());
    }
    name
}

/// What Codex records when the user approves a handler: a digest of its keys, with the defaults filled in.
fn digest(handler: &Handler) -> String {
    let mut keys = json!({ "async": false, "timeout": 600 });
    for key in ["type", "command", "async", "timeout", "onFailure", "statusMessage", "additionalContextLimit"] {
        if !handler.keys[key].is_null() {
            keys[key] = handler.keys[key].clone();
        }
    }
    let mut whole = json!({ "event_name": snake_case(&handler.event), "hooks": [keys] });
    if handler.matcher.is_some() && !matches!(&*handler.event, "UserPromptSubmit" | "Stop") {
        whole["matcher"] = json!(handler.matcher);
    }
    whole.sort_all_objects();
    format!("sha256:{:x}", Sha256::digest(whole.to_string()))
}

fn unreviewed(config: &Value, found: &Registered) -> Option<String> {
    let Registered { handler, file, .. } = found;
    let in_group = handler.position_in_group.unwrap_or_default();
    let place = format!(":{}:{}:{in_group}", snake_case(&handler.event), handler.position);
    let is_this = |key: &str| key.strip_suffix(&place).is_some_and(|path| disk::is_same_place(Path::new(path), file));
    let record = entries(&config["hooks"]["state"]).find(|(key, _)| is_this(key)).map_or(&Value::Null, |(_, it)| it);
    if record["enabled"] == false {
        Some("the hook is switched off in Codex; start `codex`, type `/hooks` and switch it on".to_owned())
    } else if record["trusted_hash"] != digest(handler) {
        Some("Codex skips the hook until you have reviewed it; start `codex` and trust it there (`/hooks`)".to_owned())
    } else {
        None
    }
}
