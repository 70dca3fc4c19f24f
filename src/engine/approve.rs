//! Approval, which covers all of a call or none of it. Whatever is in doubt is not approved.

use std::collections::BTreeSet;

use super::conditions::{Trial, if_held, try_filter};
use super::restricted;
use super::verdict::Reason;
use crate::effects::{Call, Field, Script, Subject, Vouched};
use crate::facts::secrets;
use crate::rules::{Rule, Test};
use crate::shell::programs::steers_programs;
use crate::shell::{Command, Line};
use crate::text::diagnostic::Diagnostic;
use crate::text::pattern::{self, Pattern, Search};
use crate::world::event::Tool;

pub enum Cover {
    /// A call that touches no file, and runs no command but through an MCP server.
    Call,
    /// One of the files of a tool call.
    File(String),
    /// Commands that a pattern matches, by their index in the line.
    Matched(Vec<usize>),
    /// Commands that a predicate has looked at.
    Listed(Vouched),
    /// Commands that only read. They are covered unless the line may show a secret.
    Readers(Vouched),
}

/// What a rule's own pattern and conditions approve. `selected` are the commands that its other tests hold for.
pub fn by_rule(trial: &Trial<'_>, selected: Option<&[usize]>) -> Result<Cover, Reason> {
    let refusal = |why: &str| Reason::Unapproved(why.to_owned());
    match (trial.subject, trial.call.script(), trial.rule.pattern()) {
        (Subject::Command, _, None) if is_mcp_shell(trial.call) && !trial.rule.selects_readers() => Ok(Cover::Call),
        (Subject::Command, Some(script), Some(test)) => {
            let matched = matched(trial, script, &test.pattern).map_err(trial.fault(test.line))?;
            let chosen = matched.into_iter().filter(|index| selected.is_none_or(|selected| selected.contains(index)));
            let mut covered = try_filter(chosen, |index| meets_conditions(trial, &script.line.commands[*index]))?;
            if covered.is_empty() {
                let why = "its pattern covers no command from its start to the end of a word, with the conditions met";
                return Err(refusal(why));
            }
            covered.retain(|index| runs_in_project(trial.call, &script.line, *index));
            if covered.is_empty() {
                return Err(refusal("the command is not known to run in the session's project"));
            }
            Ok(Cover::Matched(covered))
        }
        (Subject::Command, Some(_), None) if trial.rule.selects_readers() => {
            let commands = selected.unwrap_or_default().to_vec();
            Ok(Cover::Readers(Vouched { commands, assignments: trial.call.readers().assignments }))
        }
        (Subject::Command, ..) => Err(refusal("only a `pattern` can approve a shell command")),
        (_, Some(_), _) => Err(refusal("a `file` or `read` rule never approves a shell command")),
        (Subject::File(_), ..) if trial.rule.tools.is_none() && trial.call.event.tool().is_some_and(Tool::is_mcp) => {
            Err(refusal("its `tool_matcher` does not name this MCP tool"))
        }
        _ => match (if_held(Trial { strict: true, ..*trial }.run())?, trial.subject) {
            (None, _) => Err(refusal("it does not match with links resolved and in the same letter case")),
            (Some(_), Subject::File(file)) => Ok(Cover::File(file.path.clone())),
            (Some(_), _) => Ok(Cover::Call),
        },
    }
}

/// `make test` means something else in another folder. A remote command counts where its runner starts, if the
/// pattern has covered that runner too, as in `docker exec app ls`.
fn runs_in_project(call: &Call, line: &Line, index: usize) -> bool {
    let mut command = &line.commands[index];
    while command.remote {
        match command.wrapped_by.map(|outer| &line.commands[outer]) {
            Some(outer) if outer.is_wrapper => command = outer,
            _ => return false,
        }
    }
    command.cwd.as_deref().is_some_and(|folder| call.is_in_session_project(folder))
}

/// One command's `--dry-run` must not vouch for the next, so each has to meet the conditions by itself.
fn meets_conditions(trial: &Trial<'_>, command: &Command) -> Result<bool, Diagnostic> {
    let on_command = |test: &Test| matches!(test.field, Field::Command | Field::CommandRaw | Field::CommandView(_));
    if !trial.rule.tests.iter().any(|test| on_command(test) && !test.negated) {
        return Ok(true);
    }
    let Some(alone) = trial.call.event.tool().and_then(|tool| tool.aimed_at(&command.text)) else { return Ok(false) };
    let alone = trial.call.rewritten(alone);
    let nests = alone.script().is_some_and(|script| script.line.statements.len() > 1);
    Ok(!nests && if_held(Trial { call: &alone, ..*trial }.run())?.is_some())
}

/// The commands that a pattern matches from their start to the end of a word.
fn matched(trial: &Trial<'_>, script: &Script, pattern: &Pattern) -> Result<Vec<usize>, pattern::Error> {
    let pattern = pattern.exact()?;
    // The first match may stop inside a word where a longer one would not, as with `test|test-all`.
    let to_word_end =
        std::cell::LazyCell::new(|| Pattern::with_case(&format!(r"(?:{})(?:\s|\z)", pattern.source()), false));
    let reach = |command: &Command, from: usize| -> Result<Option<usize>, pattern::Error> {
        let text = command.text.get(from..).unwrap_or_default();
        let end = |pattern: &Pattern| {
            Ok(pattern.find(Search::new(text).at(0))?.map(|found| from + text[..found.end].trim_end().len()))
        };
        let ends_word = |end: &usize| *end > from && command.word_ends.contains(end);
        match end(pattern)? {
            Some(at) if !ends_word(&at) => Ok(end(to_word_end.as_ref().map_err(Clone::clone)?)?.filter(ends_word)),
            found => Ok(found),
        }
    };
    // An exception for `git push` also holds for `git -C app "push"`.
    let negated = trial.rule.tests.iter().filter(|test| test.negated && test.field == Field::Command);
    let mut excepted = BTreeSet::new();
    for exception in negated.map(|test| &test.pattern).chain(&trial.rule.exclude) {
        excepted.extend(script.all(exception)?.iter().filter_map(|found| found.statement));
    }
    let mut covered = Vec::new();
    for (index, command) in script.line.peeled().filter(|(_, command)| !excepted.contains(&command.statement)) {
        // `timeout` covers `timeout 5 ls` only if it covers `ls` too: a plain prefix is no command of its own.
        let mut from = Some(0);
        while let Some(end) = from.map(|from| reach(command, from)).transpose()?.flatten() {
            from = command.prefixed.iter().copied().find(|inner| *inner >= end);
        }
        let unquoted = || command.args.iter().fold(command.program.clone(), |all, arg| all + " " + &arg.value);
        if from.is_none()
            && !trial.excludes(script, Some(command.statement))?
            && !trial.rule.exclude.as_ref().map_or(Ok(false), |exclude| exclude.is_match(&unquoted()))?
        {
            covered.push(index);
        }
    }
    Ok(covered)
}

pub fn is_mcp_shell(call: &Call) -> bool {
    call.event.tool().is_some_and(Tool::is_mcp_shell)
}

/// An MCP server may run a command anywhere, so only a rule whose `tool_matcher` names that tool approves it.
pub fn may_cover(rule: &Rule, call: &Call) -> bool {
    let Some(mut tool) = call.event.tool().filter(|tool| tool.is_mcp_shell()).cloned() else { return true };
    tool.effects.clear();
    rule.tools.as_ref().is_some_and(|tools| tools.matches(Some(&tool)).unwrap_or(false))
}

/// Why these covers do not add up to an approval of the call; `None` if they do.
pub fn why_not(call: &Call, covers: &[Cover]) -> Option<String> {
    what_is_uncovered(call, covers)
        .or_else(|| restricted::first_bypassed(call).map(|rule| format!("it may get round your `{rule}`")))
}

fn what_is_uncovered(call: &Call, covers: &[Cover]) -> Option<String> {
    let is_whole = covers.iter().any(|cover| matches!(cover, Cover::Call));
    let Some(line) = call.script().filter(|_| !is_whole).map(|script| &script.line) else {
        let is_covered = |path: &String| covers.iter().any(|cover| !matches!(cover, Cover::File(file) if file != path));
        let left = call.writes().iter().chain(call.reads()).find(|file| !is_covered(&file.path))?;
        return Some(format!("nothing covers {}", left.path));
    };
    if line.incomplete {
        return Some("the line was not fully parsed".to_owned());
    }
    if line.spliced {
        return Some("a computed value is part of a nested script".to_owned());
    }
    let is_projects = |command: &Command| call.config.programs.of_projects.contains(&command.program);
    if let Some(runner) = line.commands.iter().find(|command| command.is_wrapper && is_projects(command)) {
        return Some(format!("only the project says what `{}` runs", runner.program));
    }
    if let Some(index) = uncovered(line, covers, true) {
        return Some(why_uncovered(call, line, index));
    }
    if line.commands.is_empty() {
        return Some("the line runs no command".to_owned());
    }
    // Looking for secrets may take a walk of the tree, so it comes last.
    (uncovered(line, covers, false).is_some() && secrets::may_show(call)).then(|| "it may show a secret".to_owned())
}

fn assigns(line: &Line) -> bool {
    line.defines_function || !line.assigned.is_empty()
}

/// The first command that nothing covers.
fn uncovered(line: &Line, covers: &[Cover], readers_count: bool) -> Option<usize> {
    let mut covered = vec![false; line.commands.len()];
    let assigns_harmlessly = !line.defines_function && line.assigned.iter().all(|name| is_private(name));
    for cover in covers {
        match cover {
            Cover::Matched(commands) if !assigns(line) => {
                commands.iter().for_each(|n| covered[*n] |= is_plain(&line.commands[*n]))
            }
            Cover::Readers(_) if !readers_count => {}
            Cover::Listed(listed) | Cover::Readers(listed) if assigns_harmlessly || listed.assignments => {
                listed.commands.iter().for_each(|n| covered[*n] = true)
            }
            _ => {}
        }
    }
    line.peeled().map(|(index, _)| index).find(|index| !covered[*index])
}

fn why_uncovered(call: &Call, line: &Line, index: usize) -> String {
    let command = &line.commands[index];
    if !is_plain(command) {
        return format!("`{}` has a redirection, an assignment or a computed name", command.text);
    }
    match call.doubt_about(index) {
        None if assigns(line) => "the line assigns a variable or defines a function".to_owned(),
        None => format!("nothing covers `{}`", command.text),
        Some(doubt) => format!("nothing covers `{}` ({doubt})", command.text),
    }
}

/// Nothing about it lies outside what a pattern can see.
fn is_plain(command: &Command) -> bool {
    !command.path.computed && command.env.is_empty() && command.redirects.iter().all(|redirect| redirect.is_harmless())
}

/// Whether only the line itself reads the variable. Those of other programs are in capitals, with a few exceptions.
fn is_private(name: &str) -> bool {
    !name.contains(|c: char| c.is_ascii_uppercase()) && !name.ends_with("path") && !steers_programs(name)
}
