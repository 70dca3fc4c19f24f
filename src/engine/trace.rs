//! Puts into words why each rule fired or did not.

use super::verdict::{Reason, Step, Verdict};
use crate::effects::{Call, Field, Subject};
use crate::rules::{Events, OPERATORS, Rule, Rules};
use crate::text::diagnostic::brief;

/// What one rule made of an event.
#[derive(Debug, Clone)]
pub struct Explained {
    /// The rule's name.
    pub rule: String,
    /// Whether it fired.
    pub fired: bool,
    /// What matched, or what kept it from firing. It is for people, and its words may change.
    pub why: String,
    /// It plainly does not apply.
    pub(crate) is_unrelated: bool,
}

pub fn explain(rules: &Rules, call: &Call, verdict: &Verdict) -> Vec<Explained> {
    let explained = |step: &Step| {
        let entry = &rules.entries[step.index];
        let rule = entry.rule()?;
        let is_unrelated = step.reason.rank() <= 1 && !entry.gate.admits(call);
        let fired = matches!(step.reason, Reason::Fired { .. });
        Some(Explained { rule: rule.name.clone(), fired, is_unrelated, why: why(call, rule, &step.reason) })
    };
    verdict.trace.iter().filter_map(explained).collect()
}

fn why(call: &Call, rule: &Rule, reason: &Reason) -> String {
    let field = |index: &usize| match rule.tests[*index].name.as_str() {
        "" => "its pattern".to_owned(),
        name => format!("`{name}`"),
    };
    match reason {
        Reason::Fired { matched, file } => {
            let on = file.as_ref().map(|file| format!(" on {file}")).unwrap_or_default();
            let Some((span, text)) = matched else { return format!("fired{on}") };
            format!("matched `{}` at bytes {}-{}{on}", brief(text, 80), span.start, span.end)
        }
        Reason::Disabled => "it is disabled".to_owned(),
        Reason::OtherEvent
            if matches!(call.subject(), Subject::Command) && rule.events.any(Events::FILE | Events::READ) =>
        {
            format!("the command {} no file", if rule.events.any(Events::FILE) { "writes" } else { "reads" })
        }
        Reason::OtherEvent => format!("it is for `{}` events", rule.events.names().join("` and `")),
        Reason::OtherTool => "it is for other tools".to_owned(),
        Reason::Lacks(test) if rule.tests[*test].field == Field::Main => {
            "the text being written is not known".to_owned()
        }
        Reason::Lacks(test) => format!("the call has no {}", field(test)),
        Reason::NoMatch(test) if rule.tests[*test].field == Field::Main && rule.events == Events::FILE => {
            "its pattern matches no line that the call adds or changes".to_owned()
        }
        Reason::NoMatch(test) if rule.tests[*test].field == Field::Main => "its pattern does not match".to_owned(),
        Reason::NoMatch(index) => {
            let test = &rule.tests[*index];
            let known = OPERATORS.iter().find(|(_, it, negated)| (*it, *negated) == (test.operator, test.negated));
            let operator = known.map_or("", |(name, ..)| name);
            format!("{} {operator} `{}` does not hold", field(index), brief(&test.text, 60))
        }
        Reason::OnlyInData(_, range) => {
            let text = call.script().and_then(|script| script.line.text.get(range.clone())).unwrap_or_default();
            let (text, help) = (brief(text, 60), "use `command_raw` to match there");
            format!("it matches only inside quoted text, a heredoc or a comment (`{text}`); {help}")
        }
        Reason::NotRun => "no command matches its `runs`".to_owned(),
        Reason::CheckPassed => "its check passed".to_owned(),
        Reason::NotDue(why) => (*why).to_owned(),
        Reason::Excluded if rule.exclude.is_none() => "`exclude_runs` drops the match".to_owned(),
        Reason::Excluded => "`exclude_pattern` drops the match".to_owned(),
        Reason::NoOpinion if rule.predicate.is_some() => "its predicate has no opinion".to_owned(),
        Reason::NoOpinion => "it would change nothing, or would change quoted text".to_owned(),
        Reason::AlreadySaid => "it has been said once already".to_owned(),
        Reason::Unapproved(why) => format!("it does not approve: {why}"),
        Reason::Failed(_) => "it is broken".to_owned(),
    }
}
