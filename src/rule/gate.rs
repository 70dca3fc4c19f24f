//! The little that it takes to know that a rule cannot concern a call. It is all that the index stores.

use std::borrow::Cow;

use super::{Events, Rule};
use crate::call::{Call, Field, Subject};
use crate::pattern::Filter;

/// The text that a need is about.
const TOOL: char = 't';
const MAIN: char = 'm';
const COMMAND: char = 'c';
const PATH: char = 'p';
const NEW_TEXT: char = 'n';

#[derive(Debug, Clone, PartialEq, Eq)]
pub struct Gate {
    pub events: Events,
    /// What the literal filter needs, one need a line, each after its letter. The tool's come first.
    /// As one text, it is used straight from the index.
    pub needs: Cow<'static, str>,
}

impl Gate {
    pub fn of(rule: Option<&Rule>) -> Gate {
        let Some(rule) = rule.filter(|rule| rule.enabled) else {
            return Gate { events: Events::NONE, needs: "".into() };
        };
        let mut needs = String::new();
        let mut add = |about, filter: &Filter| filter.needs().for_each(|need| needs += &format!("{about}{need}\n"));
        rule.tools.iter().for_each(|tools| add(TOOL, &tools.filter()));
        for test in rule.tests.iter().filter(|test| !test.negated) {
            match test.field {
                Field::Main if rule.events.any(Events::READ | Events::TOOL) && test.path_prefix().is_some() => {}
                Field::Main => add(MAIN, test.pattern.filter()),
                Field::Command | Field::CommandRaw => add(COMMAND, test.pattern.filter()),
                Field::FilePath if test.path_prefix().is_none() => add(PATH, test.pattern.filter()),
                Field::NewText => add(NEW_TEXT, test.pattern.filter()),
                _ => {}
            }
        }
        Gate { events: rule.reach(), needs: needs.into() }
    }

    fn needs(&self) -> impl Iterator<Item = (char, &str)> {
        self.needs.split_terminator('\n').filter_map(|need| Some((need.chars().next()?, need.get(1..)?)))
    }

    pub fn admits(&self, call: &Call) -> bool {
        // Finding the subjects may take a parse, which a rule for other tools can spare.
        let mut on_tool = self.needs().take_while(|(about, _)| *about == TOOL);
        (!self.needs.starts_with(TOOL) || on_tool.all(|(_, need)| call.folded_tool().meets(need)))
            && self.events.subjects(call).any(|subject| self.admits_subject(call, subject))
    }

    pub fn admits_subject(&self, call: &Call, subject: Subject<'_>) -> bool {
        self.needs().all(|(about, need)| match (about, subject) {
            (MAIN, _) => call.folded(subject).meets(need),
            (COMMAND, _) if call.command().is_some() => call.folded(Subject::Command).meets(need),
            (PATH, Subject::File(file)) => file.folded_paths(call).meets(need),
            (NEW_TEXT, Subject::File(file)) => file.folded_text(call).meets(need),
            _ => true,
        })
    }
}
