//! Registration with Pi and OpenCode, which load a plugin. Its file opens with handlers like any other agent's.

use std::path::{Path, PathBuf};

use super::PI;
use crate::agents::Agent;
use crate::agents::json::{entries, items, text};
use crate::agents::setup::file::SettingsFile;
use crate::agents::setup::handler::Form;
use crate::agents::setup::{FLAT, Finding, Scope, Setup, is_on, lies_in, work_tree};

const PLUGIN: Setup = Setup { form: |_, _| Form::Direct("command"), ..FLAT };

pub const FOR_PI: Setup = Setup {
    user_file: "extensions/steerhook.ts",
    project_file: ".pi/extensions/steerhook.ts",
    plugin: Some(concat!(include_str!("../../../adapters/hook.ts"), "\n", include_str!("../../../adapters/pi.ts"))),
    // It looks for a project's plugins only where it starts.
    registered: |pi, cwd| {
        pi.registered_at(cwd, |scope, file| changed(pi, scope, file).or_else(|| kept_out_of_pi(scope, cwd)))
    },
    ..PLUGIN
};

pub const FOR_OPENCODE: Setup = Setup {
    user_file: "plugins/steerhook.ts",
    project_file: ".opencode/plugins/steerhook.ts",
    plugin: Some(concat!(
        include_str!("../../../adapters/hook.ts"),
        "\n",
        include_str!("../../../adapters/opencode.ts")
    )),
    registered: |agent, cwd| {
        agent.registered_at(work_tree(cwd).unwrap_or(cwd), |scope, file| changed(agent, scope, file))
    },
    findings: |_| {
        let is_pure = std::env::var("OPENCODE_PURE").is_ok_and(|value| is_on(&value));
        Vec::from_iter(is_pure.then(|| Finding::Off("OPENCODE_PURE switches every plugin off; unset it".to_owned())))
    },
    ..PLUGIN
};

/// The client skips a plugin that has a mistake, and may not say so.
fn changed(agent: &Agent, scope: Scope, file: &SettingsFile) -> Option<String> {
    let (path, install) = (file.path.display(), agent.install_command(scope));
    (Some(&*file.code()) != agent.setup.plugin)
        .then(|| format!("{path} is not the plugin of this version; run `{install}`"))
}

fn kept_out_of_pi(scope: Scope, cwd: &Path) -> Option<String> {
    let read = |path: PathBuf| SettingsFile::read(&path).ok();
    let (own, project) = ((PI.folder)()?, cwd.join(".pi"));
    let settings = read(if scope == Scope::User { &own } else { &project }.join("settings.json"))?;
    let path = own.join(FOR_PI.user_file).to_string_lossy().into_owned();
    let excludes = |pattern: &str| {
        let names = ["steerhook.ts", FOR_PI.user_file, &path];
        let glob = pattern.strip_prefix(['!', '-']).map(|glob| glob.trim_start_matches("./"));
        glob.is_some_and(|glob| names.iter().any(|name| fast_glob::glob_match(glob, name)))
    };
    if items(&settings.values["extensions"]).map(text).any(excludes) {
        return Some(format!("`extensions` in {} leaves the plugin out; remove that", settings.path.display()));
    }
    let decisions = read(own.join("trust.json")).filter(|_| scope == Scope::Project)?.values;
    let closest = entries(&decisions).filter(|(path, _)| lies_in(cwd, Path::new(path))).max_by_key(|it| it.0.len());
    let by_default = || Some(read(own.join("settings.json"))?.values["defaultProjectTrust"] == "always");
    let is_trusted = closest.and_then(|(_, decision)| decision.as_bool()).or_else(by_default) == Some(true);
    (!is_trusted).then(|| "Pi does not trust this project yet; start `pi` here and trust it".to_owned())
}
