//! How a rule behaves here that its author, coming from hookify, would not expect.

use crate::call::Field;
use crate::rule::{Action, Events, Rule};

/// Each completes a sentence that begins with the rule's name.
pub fn surprises(rule: &Rule) -> Vec<String> {
    let (events, mut found) = (rule.events, Vec::<String>::new());
    let from_hookify = rule.path.file_name().is_some_and(|name| name.to_string_lossy().starts_with("hookify."));
    if from_hookify && rule.enabled {
        let on_new_text = rule.tests.iter().any(|test| test.field == Field::Main || test.name == "new_text");
        let notes = [
            (
                rule.pattern().is_some() && events == Events::STOP,
                "never fired in hookify; its pattern now reads Claude's last message",
            ),
            (
                rule.pattern().is_some() && events == Events::PROMPT,
                "never fired in hookify; its pattern now reads each prompt",
            ),
            (
                rule.pattern().is_some() && events == Events::ALL,
                "saw only file edits in hookify; its pattern now reads commands, prompts and last messages too",
            ),
            (
                events == Events::FILE && on_new_text,
                "never fired on Write in hookify; it now does, and on shell commands that write a file",
            ),
            (
                events == Events::FILE && !on_new_text && rule.tools.is_none(),
                "now also fires on shell commands that write a file",
            ),
            (rule.action == Some(Action::Ask), "only warned in hookify; it now asks"),
        ];
        found.extend(notes.iter().filter(|(applies, _)| *applies).map(|(_, note)| (*note).to_owned()));
    }
    if let Some(action @ (Action::Approve | Action::Rewrite)) = rule.action {
        found.push(match action {
            _ if rule.origin.project.is_some() => format!("would {}, which a project's rule may not do", action.name()),
            Action::Approve => "approves calls: they skip the permission prompt".to_owned(),
            _ => "rewrites calls before they run".to_owned(),
        });
    }
    if rule.predicate.is_some() {
        let powers = if rule.origin.project.is_some() {
            "read the project's files"
        } else {
            "read files, and approve or rewrite calls"
        };
        found.push(format!("runs Lua, which can {powers}"));
    }
    found
}
