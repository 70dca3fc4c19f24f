//! The commands of a call that a phrase such as `git push --force`, or a pattern's match, selects.

use std::cell::OnceCell;

use super::{Call, Found};
use crate::programs::{Arguments, Phrase};
use crate::shell::{Command, Line};

/// Whether any of the phrases selects the command, with any of the values that its words take.
pub fn is_selected(command: &Command, phrases: &[Phrase]) -> bool {
    let mut for_program = phrases.iter().filter(|phrase| phrase.names(&command.program)).peekable();
    if for_program.peek().is_none() {
        return false;
    }
    let variants = command.variants();
    for_program.any(|phrase| variants.iter().any(|arguments| phrase.matches(&command.program, arguments)))
}

/// [`Command::variants`] for each command of a call, read on first use.
pub struct Variants<'a> {
    call: &'a Call,
    read: OnceCell<Vec<OnceCell<Vec<Arguments<'a>>>>>,
}

impl<'a> Variants<'a> {
    pub fn of(call: &'a Call) -> Variants<'a> {
        Variants { call, read: OnceCell::new() }
    }

    pub fn of_command(&self, index: usize) -> &[Arguments<'a>] {
        let commands = self.call.commands();
        let read = self.read.get_or_init(|| commands.iter().map(|_| OnceCell::new()).collect());
        read[index].get_or_init(|| commands[index].variants())
    }
}

impl Call {
    /// Every command that would run, wrappers included.
    pub fn commands(&self) -> &[Command] {
        self.script().map_or(&[], |script| &script.line.commands)
    }

    /// The places among [`Call::commands`] of those that the phrases select.
    pub fn selected(&self, phrases: &[Phrase]) -> Vec<usize> {
        let commands = self.commands().iter().enumerate();
        commands.filter(|(_, command)| is_selected(command, phrases)).map(|(index, _)| index).collect()
    }
}

/// The command in which a match begins, with its wrappers peeled.
pub fn command_of(line: &Line, found: &Found) -> Option<usize> {
    let range = found.range();
    let lead = line.text.get(range.clone())?.find(|c: char| !c.is_whitespace() && !";&|(".contains(c));
    let after = line.commands.partition_point(|command| command.at <= range.start + lead.unwrap_or(0));
    let in_statement = |index: &usize| Some(line.commands[*index].statement) == found.statement;
    // A match that begins at an assignment belongs to the command after it.
    let nearest = (0..after)
        .rev()
        .take(64)
        .find(in_statement)
        .or(Some(after).filter(|_| after < line.commands.len()).filter(in_statement))?;
    (nearest..line.commands.len()).filter(in_statement).find(|index| !line.commands[*index].is_wrapper)
}
