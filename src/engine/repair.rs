//! The calls that a broken rule never stops, so that it can be mended.

use super::names;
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

    let is_editor = |command: &Command| names::repair_programs(&command.program) && !command.is_dynamic();
    let repairs = |command: &Command| command.program == "steerhook" || touches_files && is_editor(command);
    let is_harmless =
        |command: &Command| !command.fed && (repairs(command) || names::repair_companions(&command.program));
    let line = &script.line;
    !line.incomplete && line.commands.iter().any(repairs) && line.commands.iter().all(is_harmless)
}
