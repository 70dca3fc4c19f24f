//! The rules in force. A rule whose gate is known is not read until a call gets through that gate.

use std::borrow::Cow;
use std::sync::{Arc, OnceLock};

use serde::{Deserialize, Serialize};

use super::{Action, Events, Gate, Origin, Rule, packs};
use crate::text::diagnostic::Diagnostic;
use crate::world::config::Config;

/// A set of rules, in the order that they apply.
#[derive(Debug, Default)]
pub struct Rules {
    pub(crate) entries: Vec<Entry>,
    pub(crate) config: Arc<Config>,
    /// What loading found to be silently off, in whole sentences.
    pub(crate) notes: Vec<String>,
    /// What `check` says of the files that are not in force as rules.
    pub(crate) warnings: Vec<Diagnostic>,
    /// They stand for the rules that the hook would find for each event, in a session that began here.
    pub(crate) installed_at: Option<String>,
}

/// What is known about a rule without reading it. The index stores this.
#[derive(Debug, Clone, Serialize, Deserialize)]
pub struct Summary<'a> {
    #[serde(borrow)]
    pub name: Cow<'a, str>,
    /// The pack that it is in, or whose rule it replaces. It is empty for any other rule.
    #[serde(borrow)]
    pub pack: Cow<'a, str>,
    #[serde(borrow)]
    pub gate: Gate<'a>,
    /// Nothing has shown yet that it can fire in practice.
    pub doubtful: bool,
}

impl Summary<'static> {
    pub fn of(rule: &Rule) -> Summary<'static> {
        Summary { name: rule.name.clone().into(), pack: "".into(), gate: Gate::of(Some(rule)), doubtful: true }
    }
}

/// Where a rule's text is.
#[derive(Debug, Clone)]
pub enum Source {
    /// In a file, by its path from the origin's folder.
    File(Cow<'static, str>),
    /// In the program.
    Pack,
    /// In the program, and it is a project that has added the pack.
    ProjectPack,
}

/// What `steerhook set` can make of a rule's objection.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "lowercase")]
pub enum Level {
    Warn,
    Ask,
    Block,
}

impl Level {
    pub fn action(self) -> Action {
        match self {
            Level::Warn => Action::Warn,
            Level::Ask => Action::Ask,
            Level::Block => Action::Block,
        }
    }
}

/// What the user has decided about a rule, in place of what its text says.
#[derive(Debug, Clone, Copy, Default, PartialEq, Eq, Serialize, Deserialize)]
#[serde(default)]
pub struct Choice {
    pub enabled: Option<bool>,
    pub action: Option<Level>,
}

#[derive(Debug)]
pub struct Entry {
    pub gate: Gate<'static>,
    pub name: Cow<'static, str>,
    /// As in [`Summary`].
    pub pack: Cow<'static, str>,
    pub source: Source,
    pub origin: Arc<Origin>,
    pub doubtful: bool,
    pub choice: Choice,
    /// The choice holds for one project alone.
    pub chosen_for_project: bool,
    rule: OnceLock<Option<Box<Rule>>>,
}

impl Entry {
    /// `rule` is the rule itself, if it has been read already.
    pub fn new(summary: Summary<'static>, source: Source, origin: Arc<Origin>, rule: Option<Box<Rule>>) -> Entry {
        Entry {
            gate: summary.gate,
            name: summary.name,
            pack: summary.pack,
            source,
            origin,
            doubtful: summary.doubtful,
            choice: Choice::default(),
            chosen_for_project: false,
            rule: rule.map_or_else(OnceLock::new, |rule| OnceLock::from(Some(rule))),
        }
    }

    pub fn rule(&self) -> Option<&Rule> {
        self.rule.get_or_init(|| self.read().map(Box::new)).as_deref()
    }

    fn read(&self) -> Option<Rule> {
        let mut rule = match &self.source {
            Source::File(path) => Rule::read(&self.origin.folder.join(&**path), &self.origin)?,
            _ => packs::named(&self.pack)?.rules().find(|rule| rule.name == self.name)?.parse(&self.origin)?,
        };
        self.choice.apply(&mut rule);
        Some(rule)
    }

    pub fn is_shipped(&self) -> bool {
        !matches!(self.source, Source::File(_))
    }

    pub fn is_on(&self) -> bool {
        self.gate.events != Events::NONE
    }

    /// Puts a choice over those made so far. One that holds everywhere gives way to one for the project.
    pub fn choose(&mut self, choice: Choice, for_project: bool) {
        let (over, under) =
            if self.chosen_for_project && !for_project { (self.choice, choice) } else { (choice, self.choice) };
        self.choice = Choice { enabled: over.enabled.or(under.enabled), action: over.action.or(under.action) };
        self.chosen_for_project |= for_project;
        if let Some(Some(rule)) = self.rule.get_mut() {
            self.choice.apply(rule);
        }
        match self.choice.enabled {
            Some(false) => self.gate.events = Events::NONE,
            Some(true) if !self.is_on() => self.gate = Gate::of(self.rule()),
            _ => {}
        }
    }

    /// Makes a project's rule apply in another checkout of that project.
    pub fn move_to(&mut self, root: &str) {
        self.rule();
        self.origin = Arc::new(Origin { folder: self.origin.folder.clone(), project: Some(root.to_owned()) });
        if let Some(Some(rule)) = self.rule.get_mut() {
            rule.origin = self.origin.clone();
        }
    }

    /// What comes of an action that the rule or its predicate asks for.
    pub fn chosen(&self, action: Action) -> Action {
        match self.choice.action {
            Some(level) if matches!(action, Action::Warn | Action::Ask | Action::Block) => level.action(),
            _ => action,
        }
    }
}

impl Choice {
    fn apply(self, rule: &mut Rule) {
        rule.enabled = self.enabled.unwrap_or(rule.enabled);
        rule.guards |= matches!(self.action, Some(Level::Ask | Level::Block));
    }
}

impl From<Rule> for Entry {
    fn from(rule: Rule) -> Entry {
        let path = rule.path.strip_prefix(&rule.origin.folder).unwrap_or(&rule.path);
        let source = Source::File(crate::text::paths::from_native(path).into());
        Entry::new(Summary::of(&rule), source, rule.origin.clone(), Some(Box::new(rule)))
    }
}

impl Rules {
    pub(crate) fn add_programs_of_project(&mut self, project: &Config) {
        if !project.programs.is_empty() {
            Arc::make_mut(&mut Arc::make_mut(&mut self.config).programs).add_of_project(&project.programs);
        }
    }

    pub(crate) fn iter(&self) -> impl Iterator<Item = &Rule> {
        self.entries.iter().filter_map(Entry::rule)
    }
}
