//! The calls that a broken rule never stops, so that it can be mended.

use crate::effects::Call;
use crate::rules::Rule;
use crate::shell::Command;
use crate::text::diagnostic::Diagnostic;
use crate::text::paths;

/// Whether the call does nothing but run `steerhook`, or read or edit the rule's own files.
pub fn is_repair(call: &Call, rule: &Rule, problem: &Diagnostic) -> bool {
    let real = |path: &str| call.real_path(path);
    let own = [Some(&rule.path), Some(&problem.path), rule.predicate.as_ref().map(|predicate| &predicate.path)];
    let own = own.into_iter().flatten().filter_map(|path| std::path::absolute(path).ok());
    let own: Vec<String> = own.map(|path| real(&paths::from_native(&path))).collect();
    let mut files = call.writes().iter().chain(call.reads()).peekable();
    let touches_files = files.peek().is_some();
    if !files.all(|file| own.contains(&real(&file.path))) {
        return false;
    }
    let Some(script) = call.script() else { return touches_files };

    let is_steerhook = |command: &Command| command.program == "steerhook";
    let purposeful = |command: &Command| is_steerhook(command) || touches_files && is_editor(command);
    let beside = |command: &Command| matches!(command.program.as_str(), "cd" | "head" | "tail" | "cat" | "grep" | "jq");
    let line = &script.line;
    !line.incomplete
        && line.commands.iter().any(purposeful)
        && line.commands.iter().all(|command| !command.fed && (purposeful(command) || beside(command)))
}

/// A redirection into the rule's file does not make any command a repair.
fn is_editor(command: &Command) -> bool {
    ["cat", "head", "tail", "nl", "grep", "sed", "tee", "echo", "printf", "rm"].contains(&&*command.program)
        && !command.is_dynamic()
}
