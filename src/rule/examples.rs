//! A rule's `examples`: calls, the world they happen in, and what should come of them.

use std::collections::BTreeMap;
use std::rc::Rc;

use serde::Deserialize;
use serde_json::Value;

use super::{Action, Rule, frontmatter, yaml};
use crate::diagnostic::{Diagnostic, did_you_mean};
use crate::event::Object;
use crate::host::made_up::{HOME, PROJECT, World};
use crate::host::{Change, Deed, History, Step};
use crate::paths;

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

#[derive(Debug, Default, Deserialize)]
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
    pub file_path: Option<String>,
    pub tool: Option<String>,
    pub input: Option<Object>,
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
    branch: Option<String>,
    files: Files,
    modified: Vec<String>,
    staged: Vec<String>,
    untracked: Vec<String>,
    env: BTreeMap<String, String>,
    commands_run: Vec<String>,
    files_changed: Vec<String>,
    history: Vec<Past>,
    last_prompt: Option<String>,
    transcript: String,
}

#[derive(Debug, Deserialize)]
#[serde(untagged, expecting = "`files` is a list of paths, or a map from paths to their text")]
enum Files {
    Names(Vec<String>),
    Texts(BTreeMap<String, Option<String>>),
}

impl Default for Files {
    fn default() -> Files {
        Files::Names(Vec::new())
    }
}

#[derive(Debug, Deserialize)]
#[serde(rename_all = "lowercase")]
enum Past {
    Ran(String),
    Failed(String),
    Edited(String),
}

/// A path in the made-up world, from the project.
pub fn absolute(path: &str) -> String {
    paths::resolve(PROJECT, &paths::expand_home(path, Some(HOME)))
}

impl Example {
    pub fn of_command(command: &str) -> Example {
        Example { command: Some(command.to_owned()), ..Example::default() }
    }

    pub fn world(&self) -> World {
        let listed: Vec<(&String, Option<&String>)> = match &self.files {
            Files::Names(names) => names.iter().map(|name| (name, None)).collect(),
            Files::Texts(texts) => texts.iter().map(|(name, text)| (name, text.as_ref())).collect(),
        };
        let dirty = self.modified.iter().chain(&self.staged).chain(&self.untracked).map(|name| (name, None));
        let file = |(name, text): (&String, Option<&String>)| {
            (absolute(name) + if name.ends_with('/') { "/" } else { "" }, text.cloned().unwrap_or_default())
        };
        let change = |staged| move |path: &String| Change { path: path.clone(), staged };
        let ran = |text: &String, ok| Step { deed: Deed::Command { text: text.clone(), cwd: PROJECT.to_owned() }, ok };
        let edited = |path: &String| Step { deed: Deed::Edit { path: absolute(path) }, ok: true };
        let told = self.history.iter().map(|past| match past {
            Past::Ran(text) => ran(text, true),
            Past::Failed(text) => ran(text, false),
            Past::Edited(path) => edited(path),
        });
        let steps = self
            .files_changed
            .iter()
            .map(edited)
            .chain(self.commands_run.iter().map(|text| ran(text, true)))
            .chain(told);
        World {
            files: dirty.chain(listed).map(file).collect(),
            variables: self.env.clone(),
            branch: self.branch.clone(),
            changes: self.modified.iter().map(change(false)).chain(self.staged.iter().map(change(true))).collect(),
            untracked: self.untracked.clone(),
            history: Rc::new(History { steps: steps.collect(), last_prompt: self.last_prompt.clone() }),
            transcript: Rc::new(self.transcript.clone()),
        }
    }
}

/// Each example with what is expected of it, and the line of its list.
pub fn read(rule: &Rule) -> Result<Vec<(Expected, usize, Example)>, Diagnostic> {
    let head = frontmatter::split(&rule.text).map(|document| document.head).unwrap_or_default();
    let Some(entry) = frontmatter::entries(&head, None).0.into_iter().find(|entry| entry.key == "examples") else {
        return Ok(Vec::new());
    };
    let fault = |line, cause: &dyn std::fmt::Display| rule.error(line, format!("cannot read `examples`: {cause}"));
    let quoting = || "quote an example that holds `: `, ` #` or a backslash, with single quotes".to_owned();
    let lists = match entry.value().map_err(|error| fault(error.line, &error.message).help(quoting()))? {
        Value::Object(lists) => lists,
        Value::Null => Object::new(),
        _ => return Err(fault(entry.line, &"it takes lists under `block:`, `warn:`, `pass:`, `instead:` and so on")),
    };
    let headings = frontmatter::entries(&entry.more, None).0;
    let mut examples = Vec::new();
    for (name, list) in lists {
        let line = headings.iter().find(|heading| heading.key == name).map_or(entry.line, |heading| heading.line);
        let all = Action::ALL.map(Expected::Action).into_iter().chain([Expected::Pass, Expected::Instead]);
        let expected =
            Action::named(&name).map(Expected::Action).or_else(|| all.clone().find(|known| known.name() == name));
        let unknown = || {
            fault(line, &format!("`{name}` is not an action, `pass` or `instead`"))
                .help(did_you_mean(&name, all.map(Expected::name)))
        };
        let expected = expected.ok_or_else(unknown)?;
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
