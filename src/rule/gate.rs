//! The little that it takes to know that a rule cannot concern a call. It is all that the index stores.

use serde::{Deserialize, Serialize};

use super::condition::is_among;
use super::{Events, Rule, ToolMatcher};
use crate::call::{Call, Field, Subject};
use crate::pattern::Filter;

#[derive(Debug, Clone, PartialEq, Eq, Serialize, Deserialize)]
pub struct Gate {
    pub events: Events,
    /// Empty for any tool.
    tools: Vec<String>,
    main: Filter,
    command: Filter,
    path: Filter,
    new_text: Filter,
}

impl Gate {
    pub fn of(rule: Option<&Rule>) -> Gate {
        let (tools, main, command, path, new_text) = Default::default();
        let mut gate = Gate { events: Events::NONE, tools, main, command, path, new_text };
        let Some(rule) = rule.filter(|rule| rule.enabled) else { return gate };
        gate.events = rule.events;
        if let Some(ToolMatcher::Names(names)) = &rule.tools {
            gate.tools = names.clone();
        }
        for test in rule.tests.iter().filter(|test| !test.negated) {
            match test.field {
                Field::Main => gate.main.and(test.pattern.filter()),
                Field::Command | Field::CommandRaw => gate.command.and(test.pattern.filter()),
                Field::FilePath => gate.path.and(test.pattern.filter()),
                Field::NewText => gate.new_text.and(test.pattern.filter()),
                _ => {}
            }
        }
        gate
    }

    pub fn is_open(&self) -> bool {
        self.events != Events::NONE
    }

    pub fn admits(&self, call: &Call) -> bool {
        (self.tools.is_empty() || call.event.tool().is_some_and(|tool| is_among(tool, &self.tools)))
            && self.events.subjects(call).any(|subject| self.admits_subject(call, subject))
    }

    pub fn admits_subject(&self, call: &Call, subject: Subject<'_>) -> bool {
        let file = if let Subject::File(file) = subject { Some(file) } else { None };
        (self.main.is_empty() || self.main.passes(call.folded(subject)))
            && (self.command.is_empty()
                || call.command().is_none()
                || self.command.passes(call.folded(Subject::Command)))
            && file.is_none_or(|file| {
                (self.new_text.is_empty() || self.new_text.passes(file.folded_text(call)))
                    && (self.path.is_empty() || self.path.passes(file.folded_paths(call)))
            })
    }
}
