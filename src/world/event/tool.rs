//! A tool call: its input, and the effects that its agent says it has.

use serde_json::Value;

use super::{Dialect, Object};

#[derive(Debug, Clone)]
pub struct Tool {
    /// The default agent's name for it, where it has an equal there, so that one rule holds for every agent.
    pub name: String,
    /// The agent's own name for it.
    pub own_name: String,
    /// Other names that a `tool_matcher` may know it by.
    pub aliases: Vec<String>,
    pub input: Object,
    pub effects: Vec<Effect>,
    describe: Describe,
}

/// An agent's account of its tool of this name, with this input.
pub type Describe = fn(&str, &Object) -> Description;
/// The names by which rules know a tool, unless that is only its own, and what it does.
pub type Description = (&'static [&'static str], Vec<Effect>);

/// One thing that a tool call does.
#[derive(Debug, Clone)]
pub enum Effect {
    Run {
        script: Source,
        dialect: Dialect,
        /// Where it runs, if that is not the event's folder.
        folder: Option<String>,
        background: bool,
    },
    Read {
        path: Source,
    },
    /// Searches the text of files.
    Search(Search),
    Write {
        path: Source,
        change: Change,
        edits: Vec<Edit>,
    },
}

#[derive(Debug, Clone, Default)]
pub struct Search {
    pub pattern: String,
    pub ignores_case: bool,
    pub globs: Vec<String>,
    /// It shows the lines that match, and not only the names of files.
    pub shows_lines: bool,
    /// How many lines it shows around each match.
    pub context: usize,
    /// `None` for the event's folder.
    pub path: Option<Source>,
}

/// What happens to a file.
#[derive(Debug, Clone, Copy, PartialEq, Eq, PartialOrd, Ord, Default)]
pub enum Change {
    #[default]
    Read,
    /// It is made, and one that exists is left as it is.
    Create,
    /// It gets a whole new text. Where the file turns out not to exist, that is a `Create`.
    Replace,
    Append,
    Edit,
    /// It goes on under another name.
    Move,
    Delete,
}

/// New text for a file: all of it, or what takes the place of `old`.
#[derive(Debug, Clone)]
pub struct Edit {
    pub old: Option<Source>,
    pub new: Source,
    /// It replaces every occurrence of `old`, and not only the first.
    pub everywhere: bool,
}

/// Where a text of an effect is.
#[derive(Debug, Clone)]
pub enum Source {
    /// In the tool's input, by these keys and list positions. A rewrite can change it there.
    Input(Vec<String>),
    /// It was worked out from the input, as the files of a patch are.
    Derived(String),
}

impl Change {
    pub const ALL: [Change; 7] =
        [Change::Read, Change::Create, Change::Replace, Change::Append, Change::Edit, Change::Move, Change::Delete];

    /// The word for it in rules.
    pub fn name(self) -> &'static str {
        match self {
            Change::Read => "read",
            Change::Create => "create",
            Change::Replace => "replace",
            Change::Append => "append",
            Change::Edit => "edit",
            Change::Move => "move",
            Change::Delete => "delete",
        }
    }
}

impl Source {
    pub fn key(key: &str) -> Source {
        Source::Input(vec![key.to_owned()])
    }
}

impl Tool {
    pub fn new(name: &str, input: Object, describe: Describe) -> Tool {
        let (names, effects) = describe(name, &input);
        let own_name = name.to_owned();
        let mut tool = Tool { name: own_name.clone(), own_name, aliases: Vec::new(), input, effects, describe };
        tool.know_as(names);
        tool
    }

    /// A call of no agent's, of which only the effect is known.
    pub fn with_effect(name: &str, effect: Effect) -> Tool {
        Tool { effects: vec![effect], ..Tool::new(name, Object::new(), |_, _| (&[], Vec::new())) }
    }

    /// Gives it the default agent's names, if there are any, and the first of them as its main one.
    pub fn know_as(&mut self, names: &[impl AsRef<str>]) {
        if let Some((name, others)) = names.split_first() {
            self.name = name.as_ref().to_owned();
            let others = others.iter().map(AsRef::as_ref).filter(|alias| *alias != self.own_name);
            self.aliases = others.map(str::to_owned).collect();
        }
    }

    pub fn names(&self) -> impl Iterator<Item = &str> {
        let own_name = Some(&self.own_name).filter(|own| **own != self.name);
        let names = std::iter::once(&self.name).chain(own_name).chain(&self.aliases).map(String::as_str);
        names.chain(self.is_mcp_shell().then_some("Bash"))
    }

    pub fn is_mcp(&self) -> bool {
        std::iter::once(&self.name).chain(&self.aliases).any(|name| name.starts_with("mcp__"))
    }

    /// It hands a command to an MCP server. Where and how that runs it, and how it ends, is not known.
    pub fn is_mcp_shell(&self) -> bool {
        self.is_mcp() && self.command().is_some()
    }

    pub fn text<'a>(&'a self, source: &'a Source) -> Option<&'a str> {
        match source {
            Source::Derived(text) => Some(text),
            Source::Input(keys) => {
                let (first, rest) = keys.split_first()?;
                let step =
                    |value: &'a Value, key: &String| value.get(key).or_else(|| value.get(key.parse::<usize>().ok()?));
                // Every rule asks, and an input has too few keys for hashing to pay.
                let (_, value) = self.input.iter().find(|(key, _)| *key == first)?;
                rest.iter().try_fold(value, step)?.as_str()
            }
        }
    }

    /// The same tool with another input.
    pub fn with_input(&self, input: Object) -> Tool {
        let tool = Tool::new(&self.own_name, input, self.describe);
        Tool { name: self.name.clone(), aliases: self.aliases.clone(), ..tool }
    }

    /// The same call with one text changed; `None` if the input does not hold that text as such.
    pub fn with_text(&self, source: &Source, text: &str) -> Option<Tool> {
        let Source::Input(keys) = source else { return None };
        let (first, rest) = keys.split_first()?;
        let mut input = self.input.clone();
        let mut place = input.get_mut(first)?;
        for key in rest {
            place = if place.is_array() { place.get_mut(key.parse::<usize>().ok()?)? } else { place.get_mut(key)? };
        }
        *place = text.into();
        Some(self.with_input(input))
    }

    /// The command or the file that the call is about in the first place.
    pub fn main_source(&self) -> Option<&Source> {
        match self.effects.first()? {
            Effect::Run { script: source, .. } | Effect::Read { path: source } => Some(source),
            Effect::Write { path, .. } => Some(path),
            Effect::Search(search) => search.path.as_ref(),
        }
    }

    pub fn command(&self) -> Option<&str> {
        if let Effect::Run { script, .. } = self.effects.first()? { self.text(script) } else { None }
    }

    /// It starts a command and does not wait for its end.
    pub fn runs_in_background(&self) -> bool {
        matches!(self.effects.first(), Some(Effect::Run { background: true, .. }))
    }

    /// The first file of a call that runs no command.
    pub fn path(&self) -> Option<&str> {
        if matches!(self.effects.first()?, Effect::Run { .. }) { None } else { self.text(self.main_source()?) }
    }

    /// The same call with another command, or on another file.
    pub fn aimed_at(&self, text: &str) -> Option<Tool> {
        self.with_text(self.main_source()?, text)
    }

    /// Every string in the input.
    pub fn strings(&self) -> Vec<&str> {
        let (mut strings, mut pending) = (Vec::new(), self.input.values().rev().collect::<Vec<_>>());
        while let Some(value) = pending.pop() {
            match value {
                Value::String(text) => strings.push(text.as_str()),
                Value::Array(items) => pending.extend(items.iter().rev()),
                Value::Object(object) => pending.extend(object.values().rev()),
                _ => {}
            }
        }
        strings
    }
}
