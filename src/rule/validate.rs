//! Keys that can each be read, but make no working rule together.

use super::{Action, Events, Rule, ToolMatcher};
use crate::call::Field;
use crate::diagnostic::Diagnostic;

pub fn contradiction(rule: &Rule) -> Option<Diagnostic> {
    let (action, events) = (rule.action(), rule.events);
    let fault =
        |key: &str, message: &str, help: &str| Some(rule.error(rule.line_of(key), message).help(help.to_owned()));
    let (has_predicate, on_calls) = (rule.predicate.is_some(), events.any(Events::CALLS));

    if on_calls && rule.tests.is_empty() && rule.tools.is_none() && !has_predicate {
        return fault(
            "event",
            "this rule has nothing to match",
            "add a `pattern`, `conditions`, a `tool_matcher` or a predicate",
        );
    }
    if !on_calls && matches!(rule.tools, Some(ToolMatcher::Names(_) | ToolMatcher::Regex(_))) {
        return fault(
            "tool_matcher",
            "a prompt or a stop has no tool, so this rule can never fire",
            "remove `tool_matcher`",
        );
    }
    if !on_calls && matches!(action, Action::Ask | Action::Approve | Action::Rewrite) {
        return fault(
            "action",
            &format!("`{}` makes no sense on a prompt or a stop", action.name()),
            "use `block` or `warn`",
        );
    }
    if matches!(action, Action::Approve | Action::Rewrite)
        && let Some(refusal) = rule.may_not(action)
    {
        return Some(rule.error(rule.line_of("action"), refusal));
    }
    match action {
        Action::Rewrite => rewrite(rule),
        Action::Approve if !has_predicate => {
            let tests_path = rule.tests.iter().any(|test| {
                !test.negated
                    && (test.field == Field::FilePath || test.field == Field::Main && !events.any(Events::FILE))
            });
            let lacking = match events {
                _ if events.any(Events::BASH) && rule.pattern().is_none() => "on `bash` needs a `pattern`",
                _ if events.any(Events::FILE | Events::READ) && !tests_path => {
                    "on `file` or `read` needs a condition on `file_path`"
                }
                _ if events.any(Events::TOOL) && rule.tools.is_none() => "on `tool` needs a `tool_matcher`",
                _ => return None,
            };
            fault("action", &format!("`approve` {lacking}"), "say exactly what is approved")
        }
        _ => None,
    }
}

fn rewrite(rule: &Rule) -> Option<Diagnostic> {
    let (Some(test), Some(replacement)) = (rule.pattern(), &rule.replacement) else {
        let problem = rule.error(rule.line_of("action"), "`rewrite` needs a `pattern` and a `replacement`");
        return rule.predicate.is_none().then_some(problem);
    };
    let group = replacement.groups().find(|group| *group > test.pattern.group_count())?;
    let problem = rule.error(rule.line_of("replacement"), format!("the pattern has no group {group}"));
    Some(problem.help("write `${1}` where a digit follows".to_owned()))
}

impl Rule {
    /// Why this rule may not approve or rewrite, if it may not.
    pub fn may_not(&self, action: Action) -> Option<String> {
        if self.origin.project.is_some() {
            Some(format!("a project's rule may not {}; `steerhook add` makes it your own", action.name()))
        } else {
            self.events.includes(Events::ALL).then(|| format!("`{}` needs an `event` other than `all`", action.name()))
        }
    }
}
