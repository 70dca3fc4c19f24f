//! The settings that Claude Code reads when it starts in a folder, and what they switch off.
//!
//! Most are in files. An organisation may also keep its own in the Windows registry, or in a macOS profile.

use std::collections::BTreeMap;
use std::io;
use std::path::{Path, PathBuf};
use std::process::Command;

use super::types;
use crate::agents::json::{entries, items};
use crate::agents::setup::file::{SettingsFile, json_files_in};
use crate::agents::setup::{Finding, Scope, is_on, work_tree};
use crate::agents::{config_folder, folder_from};
use crate::text::paths;
use crate::world::{disk, process};

/// Where an organisation puts its settings.
const MANAGED_FOLDER: &str = if cfg!(windows) {
    r"C:\Program Files\ClaudeCode"
} else if cfg!(target_os = "macos") {
    "/Library/Application Support/ClaudeCode"
} else {
    "/etc/claude-code"
};

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Owner {
    User,
    /// `settings.json` in a project.
    Team,
    /// `settings.local.json` in a project.
    Local,
    Organisation,
}

pub struct Layer {
    pub owner: Owner,
    pub file: SettingsFile,
    /// Says that the client ignores the file, and why.
    pub ignored: Option<String>,
}

pub struct Layers {
    /// A later one wins.
    pub all: Vec<Layer>,
    /// The errors of the files that are not JSON, other than the user's own.
    unreadable: Vec<io::Error>,
}

fn places(cwd: &Path) -> Vec<(Owner, PathBuf)> {
    let user = config_folder().map(|folder| folder.join("settings.json"));
    let mut places: Vec<_> = user.iter().map(|file| (Owner::User, file.clone())).collect();
    let shared = cwd.join(".claude/settings.json");
    if !user.is_some_and(|user| disk::is_same_place(&user, &shared)) {
        places.push((Owner::Team, shared));
    }
    places.push((Owner::Local, cwd.join(".claude/settings.local.json")));
    // From below the root of a repository, the client reads the root's local settings but not its shared ones.
    if let Some(root) = work_tree(cwd).filter(|root| *root != cwd) {
        places.push((Owner::Local, root.join(".claude/settings.local.json")));
    }
    let mut managed = vec![Path::new(MANAGED_FOLDER).join("managed-settings.json")];
    managed.extend(json_files_in(&Path::new(MANAGED_FOLDER).join("managed-settings.d")));
    // The client's copy of what an organisation's server last sent.
    managed.extend(config_folder().map(|folder| folder.join("remote-settings.json")));
    places.extend(managed.into_iter().map(|file| (Owner::Organisation, file)));
    places
}

/// Every file, and then the organisation's policy. One that is missing is empty.
pub fn files(cwd: &Path) -> Vec<(Owner, io::Result<SettingsFile>)> {
    let mut files: Vec<_> = places(cwd).into_iter().map(|(owner, path)| (owner, SettingsFile::read(&path))).collect();
    let mut managed = files.iter().filter(|(owner, _)| *owner == Owner::Organisation).flat_map(|(_, file)| file);
    let has_managed_file = managed.any(|file| !file.text.is_empty());
    let of_administrator = if cfg!(target_os = "macos") { in_profile() } else { in_registry("HKLM") };
    // The user's own part of the registry counts only if an administrator has set nothing anywhere.
    let policy = of_administrator.or_else(|| if has_managed_file { None } else { in_registry("HKCU") });
    files.extend(policy.map(|policy| (Owner::Organisation, policy)));
    files
}

fn in_profile() -> Option<io::Result<SettingsFile>> {
    let (folder, name) = (Path::new("/Library/Managed Preferences"), "com.anthropic.claudecode.plist");
    let for_user = std::env::var_os("USER").map(|user| folder.join(user).join(name));
    let profile = for_user.into_iter().chain([folder.join(name)]).find(|file| file.exists())?;
    let json = process::run(Command::new("/usr/bin/plutil").args(["-convert", "json", "-o", "-"]).arg(&profile), b"");
    Some(json.and_then(|json| SettingsFile::parse(&profile, json.stdout)))
}

#[cfg(windows)]
fn in_registry(root: &str) -> Option<io::Result<SettingsFile>> {
    const KEY: &str = r"SOFTWARE\Policies\ClaudeCode";
    let hive = if root == "HKLM" { winreg::HKLM } else { winreg::HKCU };
    let name = format!(r"{root}\{KEY}");
    match hive.open_subkey(KEY).and_then(|key| key.get_value("Settings")) {
        Ok(text) => Some(SettingsFile::parse(Path::new(&name), text)),
        Err(error) if error.kind() == io::ErrorKind::NotFound => None,
        Err(error) => Some(Err(io::Error::other(format!("{name}: {error}")))),
    }
}

#[cfg(not(windows))]
fn in_registry(_root: &str) -> Option<io::Result<SettingsFile>> {
    None
}

impl Layers {
    pub fn read(cwd: &Path) -> Layers {
        let mut layers = Layers { all: Vec::new(), unreadable: Vec::new() };
        for (owner, read) in files(cwd) {
            match read {
                Ok(file) if file.text.is_empty() => {}
                Ok(file) => {
                    // An organisation's file loses only the faulty setting.
                    let mistake = if owner == Owner::Organisation { None } else { types::mistake(&file) };
                    let ignored = mistake.map(|it| format!("Claude Code ignores all of {}: {it}", file.path.display()));
                    layers.all.push(Layer { owner, file, ignored });
                }
                Err(error) => layers.unreadable.extend((owner != Owner::User).then_some(error)),
            }
        }
        layers
    }

    pub fn in_force(&self) -> impl DoubleEndedIterator<Item = &Layer> {
        self.all.iter().filter(|layer| layer.ignored.is_none())
    }

    /// Says that the organisation lets no hook of this scope run, if that is so.
    pub fn forbidden(&self, scope: Scope) -> Option<String> {
        let forbids = |key: &str, remedy: &str| {
            let mut managed = self.all.iter().filter(|layer| layer.owner == Owner::Organisation);
            let file = &managed.rfind(|layer| layer.file.values.get(key).is_some())?.file;
            let is_set = file.values[key] == true || items(&file.values[key]).any(|item| item == "hooks");
            is_set.then(|| format!("`{key}` in {} keeps the hook from running; {remedy}", file.path.display()))
        };
        let for_all = ["allowManagedHooksOnly", "disableAllHooks"];
        let cause = for_all.into_iter().find_map(|key| forbids(key, "ask whoever manages it"));
        cause
            .or(forbids("strictPluginOnlyCustomization", "use the steerhook plugin").filter(|_| scope != Scope::Plugin))
    }

    /// Each `NAME@MARKETPLACE` with this name that some file mentions: whether it is on, and the last layer to say so.
    pub fn plugins(&self, name: &str) -> BTreeMap<&str, (bool, &Layer)> {
        let mut plugins = BTreeMap::new();
        for layer in self.in_force() {
            let mentioned = entries(&layer.file.values["enabledPlugins"]);
            plugins.extend(mentioned.map(|(id, state)| (id.as_str(), (state != false, layer))));
        }
        plugins.retain(|id, _| id.split('@').next() == Some(name));
        plugins
    }

    pub fn has_plugin_on(&self, name: &str) -> bool {
        self.plugins(name).values().any(|(is_on, _)| *is_on)
    }

    pub fn findings(&self) -> Vec<Finding> {
        let unreadable =
            self.unreadable.iter().map(|it| format!("Claude Code ignores settings that it cannot read: {it}"));
        let ignored = unreadable.chain(self.all.iter().filter_map(|layer| layer.ignored.clone()));
        let mut findings = Vec::from_iter(ignored.map(Finding::Warning));
        findings.extend(self.disables_all_hooks().map(Finding::Off));
        for name in ["CLAUDE_CODE_SAFE_MODE", "CLAUDE_CODE_SIMPLE"] {
            if let Some((_, place)) = self.start_up_variable(name).filter(|(value, _)| is_on(value)) {
                findings.push(Finding::Off(format!("{name} in {place} switches every hook off; remove it")));
            }
        }
        findings.extend(self.in_force().filter_map(Layer::rules_folder));
        let has_hookify = self.has_plugin_on("hookify")
            || self.in_force().any(|layer| layer.file.values["hooks"].to_string().contains("hookify"));
        if has_hookify {
            let text = "hookify is on, so a rule that both read fires twice; run `claude plugin disable hookify`";
            findings.push(Finding::Warning(text.to_owned()));
        }
        findings
    }

    fn disables_all_hooks(&self) -> Option<String> {
        let mut culprit: Option<&Layer> = None;
        for layer in self.in_force().filter(|layer| layer.owner != Owner::Organisation) {
            match layer.file.values["disableAllHooks"].as_bool() {
                Some(true) => culprit = culprit.or(Some(layer)),
                // A team cannot switch a user's hooks back on.
                Some(false) if layer.owner == Owner::Local => culprit = None,
                _ => {}
            }
        }
        Some(format!("`disableAllHooks` in {} switches every hook off; remove it", culprit?.file.path.display()))
    }

    /// A variable that the client reads before it trusts a project, and where it is set.
    fn start_up_variable(&self, name: &str) -> Option<(String, String)> {
        let state_folder = folder_from("CLAUDE_CONFIG_DIR").or_else(std::env::home_dir);
        let state = state_folder.and_then(|folder| SettingsFile::read(&folder.join(".claude.json")).ok());
        let trusted = self.in_force().rev().filter(|layer| matches!(layer.owner, Owner::User | Owner::Organisation));
        let in_file = trusted.map(|layer| &layer.file).chain(&state).find_map(|file| {
            let value = file.values["env"].get(name)?;
            Some((value.as_str().map_or_else(|| value.to_string(), str::to_owned), file.path.display().to_string()))
        });
        in_file.or_else(|| Some((std::env::var(name).ok()?, "the environment".to_owned())))
    }
}

impl Layer {
    /// What the file's `env` does to the folder in which the hook looks for the user's rules.
    fn rules_folder(&self) -> Option<Finding> {
        let home = std::env::home_dir().map(|home| paths::from_native(&home));
        let variable = |name| Some((name, self.file.values["env"][name].as_str()?));
        let (name, value) = ["STEERHOOK_RULES_DIR", "CLAUDE_CONFIG_DIR", "HOME"].into_iter().find_map(variable)?;
        let folder = paths::expand_home(value, home.as_deref());
        if std::env::var(name).is_ok_and(|own| paths::expand_home(&own, home.as_deref()) == folder) {
            return None;
        }
        let file = self.file.path.display();
        let cause = format!("{file} sets {name} to {folder}, which overrides your rules folder; remove it");
        match (self.owner, name) {
            (Owner::User, "STEERHOOK_RULES_DIR") => Some(Finding::RulesFolder(folder.into())),
            (Owner::User, _) => None,
            _ => Some(Finding::Off(cause)),
        }
    }
}
