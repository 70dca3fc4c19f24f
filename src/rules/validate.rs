//! Keys that can each be read, but make no working rule together.

use super::{Action, Check, Events, Rule, Test, ToolMatcher, findings};
use crate::effects::{Field, file_kinds};
use crate::text::diagnostic::{Diagnostic, remedy};
use crate::world::event::Change;

pub fn contradiction(rule: &Rule) -> Option<Diagnostic> {
    let (action, events) = (rule.action(), rule.events);
    let fault = |key: &str, message: &str, help: &str| Some(rule.fault(rule.line_of(key), message, help));
    let (has_predicate, has_check) = (rule.predicate.is_some(), rule.check.is_some());
    let (has_tool, named) = (events.any(Events::WITH_TOOL), events.names().join("` or `"));

    let has_test = !rule.tests.is_empty() || !rule.runs.is_empty() || !rule.requirement.is_empty();
    if has_tool && !has_test && rule.tools.is_none() && !has_predicate && !has_check && action != Action::Keep {
        let help = "add `runs`, a `pattern`, `conditions` or a predicate";
        return fault("event", "this rule has nothing to match", help);
    }
    if rule.check.as_ref().is_some_and(Check::takes_files) && rule.requirement.after_changing.is_none() {
        let help =
            r"say which changed files, as in `after_changing: \.py$`; a call that has yet to run is on its stdin";
        return fault("check", "`{files}` needs `after_changing`", help);
    }
    if has_check && !rule.lines.contains_key("event") {
        return fault("check", "a `check` needs an `event`", "use `stop`, `output`, or `bash` with `runs`");
    }
    if has_check && action == Action::Approve && !has_predicate {
        return fault("action", "this would approve a call when its check fails", "use `block`, `ask` or `warn`");
    }
    let names_tools = matches!(rule.tools, Some(ToolMatcher::Names(_) | ToolMatcher::Regex(_)));
    if !has_tool && (names_tools || !rule.runs.is_empty()) {
        let key = if names_tools { "tool_matcher" } else { "runs" };
        let message = format!("a `{named}` event has no tool, so this rule can never fire");
        return fault(key, &message, &format!("remove `{key}`"));
    }
    let is_possible = match action {
        Action::Ask | Action::Approve => events.any(Events::CALLS),
        Action::Rewrite => has_tool,
        Action::Block => events != Events::START,
        Action::Warn | Action::Allow | Action::Keep => true,
    };
    if !is_possible {
        let help = if events == Events::START { "use `warn` or `allow`" } else { "use `block` or `warn`" };
        return fault("action", &format!("`{}` makes no sense on `{named}`", action.name()), help);
    }
    match (action, rule.may_not(action)) {
        (Action::Approve | Action::Rewrite, Some(refusal)) => Some(rule.error(rule.line_of("action"), refusal)),
        (Action::Rewrite, None) => rewrite(rule),
        (Action::Approve, None) if !has_predicate => {
            fault("action", &format!("`approve` {}", approval_lacks(rule)?), "say exactly what is approved")
        }
        _ => None,
    }
}

/// What a rule lacks that would keep it from approving too much.
fn approval_lacks(rule: &Rule) -> Option<&'static str> {
    let events = rule.events;
    let is_path = |field| field == Field::FilePath || field == Field::Main && !events.any(Events::FILE);
    let tests_path = rule.tests.iter().any(|test| !test.negated && !test.text.is_empty() && is_path(test.field));
    if events.any(Events::BASH) && rule.pattern().is_none() && !rule.selects_readers() {
        Some("on `bash` needs a `pattern`, since `runs` takes any other words too")
    } else if events.any(Events::FILE | Events::READ) && !tests_path {
        Some("on `file` or `read` needs a condition on `file_path`")
    } else {
        (events.any(Events::TOOL) && rule.tools.is_none()).then_some("on `tool` needs a `tool_matcher`")
    }
}

/// A test on a field of kinds that names a kind which the field never holds.
pub fn unknown_kind(rule: &Rule, test: &Test) -> Option<Diagnostic> {
    let mut named = test.kinds()?;
    let of_finding = if let Field::Finding(finding) = test.field { findings::kinds(finding) } else { Vec::new() };
    let known = match test.field {
        Field::Finding(_) => of_finding.iter().map(String::as_str).collect(),
        Field::ReadOnly => vec!["true", "false"],
        Field::SteerhookFile => vec!["rules", "program", "copies"],
        Field::FileKind => file_kinds::ALL.to_vec(),
        _ => Change::ALL.map(Change::name).to_vec(),
    };
    let unknown = named.find(|kind| !known.contains(kind))?;
    let help = remedy(unknown, &known, "it holds");
    Some(rule.error(test.line, format!("`{}` never holds `{unknown}`", test.name)).help(help))
}

fn rewrite(rule: &Rule) -> Option<Diagnostic> {
    let (Some(test), Some(replacement)) = (rule.pattern(), &rule.replacement) else {
        let problem = rule.error(rule.line_of("action"), "`rewrite` needs a `pattern` and a `replacement`");
        return rule.predicate.is_none().then_some(problem);
    };
    let group = replacement.groups().find(|group| *group > test.pattern.features().groups)?;
    let message = format!("the pattern has no group {group}");
    Some(rule.fault(rule.line_of("replacement"), &message, "write `${1}` where a digit follows"))
}

impl Rule {
    /// Why this rule may not approve or rewrite, if it may not.
    pub fn may_not(&self, action: Action) -> Option<String> {
        if self.origin.project.is_some() {
            Some(format!("a project's rule may not {}; `steerhook add` makes it your own", action.name()))
        } else if let Some(key) = self.unknown_key.as_ref().filter(|_| action == Action::Approve) {
            let why = "which may be meant to narrow it";
            Some(format!("a rule approves nothing while it has the unknown key `{key}`, {why}"))
        } else if self.check.is_some() && action == Action::Rewrite {
            Some("a rule with a `check` may not rewrite".to_owned())
        } else {
            self.events.includes(Events::ALL).then(|| format!("`{}` needs an `event` other than `all`", action.name()))
        }
    }
}
