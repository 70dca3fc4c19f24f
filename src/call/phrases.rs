//! The commands of a call that phrases such as `git push --force` select.

use super::Call;
use crate::programs::Phrase;
use crate::shell::Command;

/// Whether any of the phrases selects the command, with any of the values that its words take.
pub fn is_selected(command: &Command, phrases: &[Phrase]) -> bool {
    let mut for_program = phrases.iter().filter(|phrase| phrase.names(&command.program)).peekable();
    if for_program.peek().is_none() {
        return false;
    }
    let variants = command.variants();
    for_program.any(|phrase| variants.iter().any(|arguments| phrase.matches(&command.program, arguments)))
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
