//! What `install`, `doctor` and the hook itself must know about an agent's settings. Each agent's folder answers in
//! its own `setup` file. Each answer reads the settings afresh.
//!
//! All keep a list of *handlers* for each event in some JSON, so [`file`] and [`handler`] serve them all.

pub mod file;
pub mod handler;

use std::io;
use std::path::{Path, PathBuf};
use std::time::Duration;

use serde_json::{Value, json};

use super::{Agent, Hook, Trigger};
use crate::rules::Events;
use crate::world::event::{Event, Phase};
use crate::world::{Restriction, disk};
use file::SettingsFile;
use handler::{Form, Handler};

/// Who registered the hook.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Scope {
    User,
    Project,
    Plugin,
}

/// A handler of steerhook's in one of the files that an agent reads.
pub struct Registered {
    pub handler: Handler,
    pub file: PathBuf,
    pub scope: Scope,
    /// Why the agent skips it on some calls or all, and the remedy.
    pub obstacle: Option<String>,
}

/// What an agent's settings mean for steerhook, apart from its handlers.
pub enum Finding {
    /// No hook runs, or it would not read the user's rules. With the remedy.
    Off(String),
    Warning(String),
    /// The agent gives its hooks this `STEERHOOK_RULES_DIR`.
    RulesFolder(PathBuf),
}

/// Where and how the hook is registered with one agent.
#[derive(Debug)]
pub struct Setup {
    /// The file that `install` edits, from the agent's folder. Empty if there is none.
    pub user_file: &'static str,
    /// The file that `install --project` edits, from a project's root.
    pub project_file: &'static str,
    /// The code that follows the handlers in that file, if it is a plugin.
    pub plugin: Option<&'static str>,
    /// The file holds only hooks, and says that its `version` is 1. Each handler stands by itself there, and not in a
    /// group with a matcher.
    pub has_version: bool,
    pub timeout: Timeout,
    /// A new handler's other keys, of which null ones are left out. The argument is whether a call is to be stopped if
    /// the program cannot be run.
    pub more_keys: fn(bool) -> Value,
    /// How to write the command, given how it is written at present.
    pub form: fn(Scope, Option<Form>) -> Form,
    /// An option that the hook gets when a POSIX shell starts it.
    pub option_in_shell: Option<&'static str>,
    /// Whether the installed client would reject its settings if they named this event.
    pub rejects: fn(&str) -> bool,
    /// Whether the agent loads the slash commands and the skill from its folder, and lacks them otherwise.
    pub takes_commands: fn() -> bool,
    /// steerhook's handlers in every file that the agent reads when it starts in a folder, the user's first.
    /// The hook itself may ask, so this starts no program.
    pub registered: fn(&Agent, &Path) -> Vec<Registered>,
    /// What else the settings mean, apart from a user's file that cannot be read.
    pub findings: fn(&Path) -> Vec<Finding>,
    /// The user's own rules in the agent, which an approval must not get round.
    pub restrictions: fn(&Event) -> Vec<Restriction>,
    /// Whether the client that started this process may have been told to leave the user's settings out.
    pub may_skip_user_settings: fn() -> bool,
    /// Another of the agent's events, which comes before the same call and serves it better.
    pub narrower_hook: fn(&Event) -> Option<&'static str>,
}

pub const USUAL: Setup = Setup {
    user_file: "",
    project_file: "",
    plugin: None,
    has_version: false,
    timeout: Timeout { key: "timeout", per_second: 1, default: 600 },
    more_keys: |guards| json!({ "onFailure": guards.then_some("block") }),
    form: |_, _| Form::NATIVE_SHELL,
    option_in_shell: None,
    rejects: |_| false,
    takes_commands: || false,
    registered: |agent, cwd| agent.registered_at(work_tree(cwd).unwrap_or(cwd), |_, _| None),
    findings: |_| Vec::new(),
    restrictions: |_| Vec::new(),
    may_skip_user_settings: || false,
    narrower_hook: |_| None,
};

/// For a file of hooks alone, in which each handler stands by itself.
pub const FLAT: Setup =
    Setup { has_version: true, more_keys: |guards| json!({ "failClosed": guards.then_some(true) }), ..USUAL };

/// How a handler says how long the agent waits for it.
#[derive(Debug)]
pub struct Timeout {
    pub key: &'static str,
    pub per_second: u64,
    /// In seconds, for a handler without the key.
    pub default: u64,
}

impl Timeout {
    /// Enough for a hook that runs no check, whose own deadline comes well before it. 0.2.0 gave it to every event.
    pub const SHORT: Duration = Duration::from_secs(10);
    /// Enough for the longest check that a rule may run.
    const LONG: Duration = Duration::from_secs(630);

    pub fn needed(trigger: Trigger) -> Duration {
        let runs_no_check = matches!(trigger, Trigger::Prompt | Trigger::Start | Trigger::Batch);
        if runs_no_check { Timeout::SHORT } else { Timeout::LONG }
    }

    /// The key and the value that give a handler the time that it needs.
    pub fn keys(&self, trigger: Trigger) -> Value {
        json!({ self.key: Timeout::needed(trigger).as_secs() * self.per_second })
    }

    pub fn of(&self, handler: &Handler) -> Duration {
        let seconds = handler.keys[self.key].as_f64().map(|time| time / self.per_second as f64);
        Duration::try_from_secs_f64(seconds.unwrap_or(self.default as f64)).unwrap_or_default()
    }
}

impl Agent {
    pub fn is_installable(&self) -> bool {
        !self.setup.user_file.is_empty()
    }

    /// Whether this user seems to have the agent. A folder that holds only steerhook's own files does not say so.
    pub fn is_found(&self) -> bool {
        let listing = (self.folder)().and_then(|folder| std::fs::read_dir(folder).ok());
        let has_folder = listing.is_some_and(|listing| {
            let names: Vec<_> = listing.flatten().map(|entry| entry.file_name()).collect();
            names.is_empty() || names.iter().any(|name| !name.to_string_lossy().contains("steerhook"))
        });
        has_folder || self.is_installable() && which::which(self.name).is_ok()
    }

    pub fn user_path(&self) -> io::Result<PathBuf> {
        let folder = (self.folder)().ok_or_else(|| io::Error::other("there is no home folder; set HOME"))?;
        Ok(folder.join(self.setup.user_file))
    }

    /// The user's file and a project's, as far as they can be read.
    pub fn readable_files(&self, project: &Path) -> Vec<(Scope, SettingsFile)> {
        let mut places = Vec::from_iter(self.user_path().map(|path| (Scope::User, path)));
        places.push((Scope::Project, project.join(self.setup.project_file)));
        places.dedup_by(|(_, project), (_, user)| disk::is_same_place(user, project));
        places.into_iter().filter_map(|(scope, path)| Some((scope, SettingsFile::read(&path).ok()?))).collect()
    }

    /// steerhook's handlers in those two files. `ignored` says why the agent does not read one, if it does not.
    pub fn registered_at(
        &self,
        project: &Path,
        ignored: impl Fn(Scope, &SettingsFile) -> Option<String>,
    ) -> Vec<Registered> {
        let files = self.readable_files(project);
        files.iter().flat_map(|(scope, file)| self.registered_in(file, *scope, ignored(*scope, file))).collect()
    }

    /// The same in one file.
    pub fn registered_in(&self, file: &SettingsFile, scope: Scope, ignored: Option<String>) -> Vec<Registered> {
        let registered = |handler: Handler| {
            let (_, trigger) = self.hooks.iter().find(|(name, _)| *name == handler.event)?;
            let narrowed = handler.narrowing(*trigger).map(|cause| format!("{cause} in {}", file.path.display()));
            Some(Registered { handler, file: file.path.clone(), scope, obstacle: ignored.clone().or(narrowed) })
        };
        handler::ours(&file.values).into_iter().filter_map(registered).collect()
    }

    pub fn registered(&self, cwd: impl AsRef<Path>) -> Vec<Registered> {
        (self.setup.registered)(self, cwd.as_ref())
    }

    /// The options that say, to `hook` and to `install` alike, which agent and whose settings are meant.
    pub fn options(&self, scope: Scope) -> Vec<&'static str> {
        let agent = if self.is_default() { Vec::new() } else { vec!["--agent", self.name] };
        agent.into_iter().chain((scope == Scope::Project).then_some("--project")).collect()
    }

    pub fn install_command(&self, scope: Scope) -> String {
        [vec!["steerhook install"], self.options(scope)].concat().join(" ")
    }
}

/// Where the event's session began.
fn project_of(event: &Event) -> &str {
    event.launch_dir.as_ref().unwrap_or(&event.cwd)
}

/// The handlers that the agent, started in `cwd`, runs on every such event.
fn running(agent: &Agent, hook: &str, cwd: impl AsRef<Path>) -> Vec<Registered> {
    let mut all = agent.registered(cwd);
    all.retain(|found| found.handler.event == hook && found.obstacle.is_none() && !found.handler.is_dead());
    all
}

/// Whether the client that sent this event runs such a handler on `hook`. In doubt this is false, since to say a thing
/// twice is better than to miss a block.
pub fn runs(event: &Event, hook: &str, is_wanted: impl Fn(&Registered) -> bool) -> bool {
    let agent = super::of(event);
    running(agent, hook, project_of(event)).iter().any(is_wanted) && !(agent.setup.may_skip_user_settings)()
}

/// Whether `install --project` has registered a hook there that the agent runs.
pub fn project_hook_runs(agent: &str, project: impl AsRef<Path>) -> bool {
    let handlers = super::named(agent).map(|agent| running(agent, agent.hooks[0].0, project));
    handlers.iter().flatten().any(|found| found.handler.has_option("--project"))
}

/// How long the agent waits for the hook on this event. `None` if no registration is found.
pub fn registered_timeout(event: &Event) -> Option<Duration> {
    let agent = super::of(event);
    let handlers = running(agent, event.hook, project_of(event));
    // The plugin's hook leaves the work to any other.
    let timeouts = handlers.iter().map(|found| (found.scope == Scope::Plugin, agent.setup.timeout.of(&found.handler)));
    timeouts.min().map(|(_, timeout)| timeout)
}

/// Says what rules on the `needed` events lose, where the session's agent does not run the hook on all of its own.
/// Calls never count, and nothing does if the hook's registration cannot be found at all.
pub fn unregistered(event: &Event, needed: Events) -> Option<String> {
    let agent = super::of(event);
    let mut all = agent.registered(project_of(event));
    all.retain(|found| found.scope != Scope::Project);
    let scope = all.iter().find(|found| found.obstacle.is_none())?.scope;
    let handlers = |hook: &'static str| all.iter().filter(move |found| found.handler.event == hook);
    let lacking: Vec<&Hook> =
        agent.hooks.iter().filter(|it| handlers(it.0).all(|found| found.obstacle.is_some())).collect();
    let remedy = |(hook, _): &Hook| {
        let obstacle = handlers(hook).find(|found| found.scope == scope).and_then(|found| found.obstacle.clone());
        obstacle.unwrap_or_else(|| format!("run `{}`", agent.install_command(Scope::User)))
    };
    let missed = || lacking.iter().filter(|(_, it)| it.events() != Events::CALLS && needed.any(it.events()));
    if let Some(hook) = missed().next_back() {
        let kinds = missed().fold(Events::NONE, |all, (_, it)| all | it.events()).names().join("` and `");
        let remedy = remedy(hook);
        return Some(format!("Rules on `{kinds}` never run, since the hook is not registered for that: {remedy}."));
    }
    // A client that is too old for this event also lacks one before calls.
    let is_old = lacking.iter().any(|(_, trigger)| *trigger == Trigger::Call);
    let hook @ (name, _) = lacking.iter().find(|(_, trigger)| *trigger == Trigger::Batch && !is_old)?;
    let remedy = needed.any(Events::OUTPUT).then(|| remedy(hook))?;
    Some(format!("Rules cannot keep every failed call's output from the model without `{name}`: {remedy}."))
}

/// Whether an agent matches the handlers of such an event against a tool's name.
pub fn has_tool(trigger: Trigger) -> bool {
    matches!(trigger.phase(), Phase::Call | Phase::Output) && trigger != Trigger::Batch
}

/// Whether an agent takes a variable with this value to be set.
pub fn is_on(value: &str) -> bool {
    matches!(value.trim().to_lowercase().as_str(), "1" | "true" | "yes" | "on")
}

/// The root of the work tree that holds `cwd`.
pub fn work_tree(cwd: &Path) -> Option<&Path> {
    cwd.ancestors().find(|folder| folder.join(".git").exists())
}

/// Whether `path` is `folder` or lies beneath it, once links are followed.
pub fn lies_in(path: &Path, folder: &Path) -> bool {
    matches!((path.canonicalize(), folder.canonicalize()), (Ok(path), Ok(folder)) if path.starts_with(&folder))
}

/// The keys of two objects in one, without the null ones of the second.
pub fn joined(mut first: Value, second: Value) -> Value {
    if let (Some(keys), Value::Object(more)) = (first.as_object_mut(), second) {
        keys.extend(more.into_iter().filter(|(_, value)| !value.is_null()));
    }
    first
}
