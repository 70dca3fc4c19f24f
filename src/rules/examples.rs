//! A rule's `examples`: calls, the world they happen in, and what should come of them.

use std::collections::BTreeMap;
use std::rc::Rc;

use serde::Deserialize;
use serde_json::Value;

use super::{Action, Checked, Rule, frontmatter, yaml};
use crate::text::diagnostic::{Diagnostic, did_you_mean};
use crate::text::paths;
use crate::world::event::{Change, Dialect, Effect, Object, Source, Tool};
use crate::world::made_up::{HOME, PROJECT, World};
use crate::world::{Ending, PastCall, Standing, Status};

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Expected {
    Action(Action),
    /// This rule has no objection.
    Pass,
    /// The advised alternative: this rule has no objection, and no rule under test blocks it.
    Instead,
}

impl Expected {
    pub fn name(self) -> &'static str {
        match self {
            Expected::Action(action) => action.name(),
            Expected::Pass => "pass",
            Expected::Instead => "instead",
        }
    }
}

#[derive(Debug, Clone, Default, Deserialize)]
#[serde(deny_unknown_fields, default)]
pub struct Example {
    /// The text of the rule's main field.
    pub text: Option<String>,
    /// Each of these makes a call of its own kind, whatever the rule's event.
    #[serde(alias = "bash")]
    pub command: Option<String>,
    pub prompt: Option<String>,
    pub last_message: Option<String>,
    #[serde(alias = "content")]
    pub new_text: Option<String>,
    pub old_text: Option<String>,
    pub file_path: Option<String>,
    pub tool: Option<String>,
    pub input: Option<Object>,
    /// With this, the call has already run.
    pub output: Option<String>,
    pub failed: bool,
    /// How the session starts.
    pub source: Option<String>,
    /// Text that the message must hold, and text that it must not.
    pub says: Option<String>,
    pub omits: Option<String>,
    /// What a rewrite must make of the main field.
    pub becomes: Option<String>,
    /// How many times the call is made; the last counts.
    pub times: Option<usize>,
    pub cwd: Option<String>,
    pub permission_mode: Option<String>,
    pub agent_type: Option<String>,
    pub agent: Option<String>,
    /// The rules that asked the user before the call ran.
    pub asked: Vec<String>,
    /// The user's files that the call, which has run, has destroyed.
    pub lost: Vec<String>,
    /// What the rule's check gives.
    pub check: Option<Checked>,
    branch: Option<String>,
    files: Files,
    modified: Files,
    staged: Files,
    untracked: Files,
    ignored: Files,
    /// Branches whose commits are all on another ref, and those that have a commit of their own.
    branches: Vec<String>,
    unmerged: Vec<String>,
    stashes: Vec<String>,
    changed_on_branch: Vec<String>,
    env: BTreeMap<String, String>,
    commands_run: Vec<String>,
    files_changed: Vec<String>,
    files_read: Vec<String>,
    history: Vec<Past>,
    last_prompt: Option<String>,
    transcript: String,
}

#[derive(Debug, Clone, Default, Deserialize)]
#[serde(untagged, expecting = "files are a list of paths, or a map from paths to their text")]
enum Files {
    #[default]
    #[serde(skip)]
    NotGiven,
    Names(Vec<String>),
    Texts(BTreeMap<String, Option<String>>),
}

impl Files {
    /// Each path, with its text if it is given.
    fn all(&self) -> Vec<(&String, Option<&String>)> {
        match self {
            Files::NotGiven => Vec::new(),
            Files::Names(names) => names.iter().map(|name| (name, None)).collect(),
            Files::Texts(texts) => texts.iter().map(|(name, text)| (name, text.as_ref())).collect(),
        }
    }

    fn names(&self) -> impl Iterator<Item = &String> {
        self.all().into_iter().map(|(name, _)| name)
    }
}

#[derive(Debug, Clone, Deserialize)]
#[serde(rename_all = "lowercase")]
enum Past {
    Ran(String),
    Failed(String),
    Edited(String),
    Made(String),
    Read(String),
}

impl Past {
    fn into_call(self) -> PastCall {
        let ending = if matches!(self, Past::Failed(_)) { Ending::Failed } else { Ending::Succeeded };
        let file = |path: String| Source::Derived(absolute(&path));
        let write = |path, change| Effect::Write { path: file(path), change, edits: Vec::new() };
        let (name, effect) = match self {
            Past::Ran(text) | Past::Failed(text) => {
                let script = Source::Derived(text);
                ("Bash", Effect::Run { script, dialect: Dialect::Posix, folder: None, background: false })
            }
            Past::Edited(path) => ("Edit", write(path, Change::Edit)),
            Past::Made(path) => ("Write", write(path, Change::Replace)),
            Past::Read(path) => ("Read", Effect::Read { path: file(path) }),
        };
        PastCall { tool: Tool::with_effect(name, effect), cwd: PROJECT.to_owned(), ending }
    }
}

/// A path in the made-up world, from the project.
pub fn absolute(path: &str) -> String {
    paths::resolve(PROJECT, &paths::expand_home(path, Some(HOME)))
}

impl Example {
    pub fn of_command(command: &str) -> Example {
        Example { command: Some(command.to_owned()), ..Example::default() }
    }

    pub fn with_changed_files(files_changed: Vec<String>) -> Example {
        Example { files_changed, ..Example::default() }
    }

    pub fn world(&self) -> World {
        // A file's text under `files` is the committed one if it has another as a changed file.
        let changed = [self.modified.all(), self.staged.all()].concat();
        let committed = |(name, text): (&String, Option<&String>)| {
            changed.iter().find(|(other, new)| *other == name && new.is_some())?;
            Some((name.clone(), text?.clone()))
        };
        World {
            files: self.files(),
            variables: self.env.clone(),
            branch: self.branch.clone(),
            committed: self.files.all().into_iter().filter_map(committed).collect(),
            statuses: self.statuses(),
            refs: self.refs(),
            stashes: self.stashes.clone(),
            branch_changes: self.changed_on_branch.clone(),
            calls: self.past().map(Past::into_call).collect(),
            last_prompt: self.last_prompt.clone(),
            transcript: Rc::new(self.transcript.clone()),
        }
    }

    /// What the session has done, in order.
    fn past(&self) -> impl Iterator<Item = Past> {
        let read = self.files_read.iter().cloned().map(Past::Read);
        let edited = self.files_changed.iter().cloned().map(Past::Edited);
        read.chain(edited).chain(self.commands_run.iter().cloned().map(Past::Ran)).chain(self.history.clone())
    }

    fn files(&self) -> BTreeMap<String, String> {
        let key = |name: &String| absolute(name) + if name.ends_with('/') { "/" } else { "" };
        let mut files = BTreeMap::<String, String>::new();
        let lists = [&self.files, &self.staged, &self.modified, &self.untracked, &self.ignored];
        for (name, text) in lists.into_iter().flat_map(Files::all) {
            let known = files.entry(key(name)).or_default();
            text.inspect(|text| known.clone_from(text));
        }
        // A check is given only files that exist.
        for past in self.past().filter(|_| self.check.is_some()) {
            if let Past::Edited(name) | Past::Made(name) = past {
                files.entry(key(&name)).or_default();
            }
        }
        for name in self.ignored.names() {
            files.entry(absolute(".gitignore")).or_default().push_str(&format!("\n/{name}\n"));
        }
        files
    }

    fn statuses(&self) -> Vec<Status> {
        let mut statuses = Vec::from_iter(self.modified.names().map(|path| Status::new(path, Standing::Changed)));
        for path in self.staged.names() {
            match statuses.iter_mut().find(|status| status.path == *path) {
                Some(modified) => modified.staged = true,
                None => statuses.push(Status { staged: true, unstaged: false, ..Status::new(path, Standing::Changed) }),
            }
        }
        statuses.extend(self.untracked.names().map(|path| Status::new(path, Standing::Untracked)));
        statuses.extend(self.ignored.names().map(|path| Status::new(path, Standing::Ignored)));
        statuses
    }

    fn refs(&self) -> BTreeMap<String, bool> {
        let full = |name: &String| if name.starts_with("refs/") { name.clone() } else { format!("refs/heads/{name}") };
        let merged = self.branch.iter().chain(&self.branches).map(|name| (full(name), false));
        merged.chain(self.unmerged.iter().map(|name| (full(name), true))).collect()
    }
}

/// Each example with what is expected of it, and the line of its list.
pub fn read(rule: &Rule) -> Result<Vec<(Expected, usize, Example)>, Diagnostic> {
    let head = frontmatter::split(&rule.text).map(|document| document.head).unwrap_or_default();
    let Some(entry) = frontmatter::entries(&head).0.into_iter().find(|entry| entry.key == "examples") else {
        return Ok(Vec::new());
    };
    let fault = |line, cause: &dyn std::fmt::Display| rule.error(line, format!("cannot read `examples`: {cause}"));
    let quoting = || "quote an example that holds `: `, ` #` or a backslash, with single quotes".to_owned();
    let lists = match entry.value().map_err(|error| fault(error.line, &error.message).help(quoting()))? {
        Value::Object(lists) => lists,
        Value::Null => Object::new(),
        _ => return Err(fault(entry.line, &"it takes lists under `block:`, `warn:`, `pass:`, `instead:` and so on")),
    };
    let headings = frontmatter::entries(&entry.more).0;
    let mut examples = Vec::new();
    for (name, list) in lists {
        let line = headings.iter().find(|heading| heading.key == name).map_or(entry.line, |heading| heading.line);
        let all = Action::ALL.map(Expected::Action).into_iter().chain([Expected::Pass, Expected::Instead]);
        let named = Action::named(&name).map(Expected::Action).or(all.clone().find(|known| known.name() == name));
        let Some(expected) = named else {
            let help = did_you_mean(&name, all.map(Expected::name));
            return Err(fault(line, &format!("`{name}` is not an action, `pass` or `instead`")).help(help));
        };
        for item in if let Value::Array(items) = list { items } else { vec![list] } {
            let example = match yaml::text(&item) {
                text @ Some(_) => Example { text, ..Example::default() },
                None => Example::deserialize(item).map_err(|error| fault(line, &error).help(quoting()))?,
            };
            examples.push((expected, line, example));
        }
    }
    Ok(examples)
}
