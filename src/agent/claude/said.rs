//! Reads steerhook's own messages back out of a transcript, by their headings.

use super::payload::Hook;
use super::transcript::{Outcome, Row};
use crate::rule::Action;

/// One rule's message about one event. The client records most messages in several rows.
pub struct Said {
    pub hook: Hook,
    /// The tool call's id. Empty on a prompt or a stop.
    pub call: String,
    pub rule: String,
    pub action: Action,
}

/// The names in the lines of the form `**[name]**`. The client puts words of its own before the first.
fn headings(text: &str) -> impl Iterator<Item = &str> {
    let paragraphs = text.split("\n\n").enumerate().filter_map(|(n, paragraph)| match n {
        0 => paragraph.find("**[").map(|at| &paragraph[at..]),
        _ => Some(paragraph),
    });
    paragraphs.filter_map(|paragraph| paragraph.lines().next()?.strip_prefix("**[")?.strip_suffix("]**"))
}

/// Whether the row is hookify's reply, whose messages have the same headings.
pub fn is_hookify(row: &Row<'_>) -> bool {
    row.attachment
        .as_ref()
        .and_then(|hook| hook.command.as_ref())
        .is_some_and(|command| command.contains(".py") && !command.contains("steerhook"))
}

pub fn read(row: &Row<'_>) -> Vec<Said> {
    let mut all = Vec::new();
    let mut note = |hook: Hook, call: &str, text: &str, action: Action| {
        let call = if hook == Hook::PreToolUse { call } else { "" };
        all.extend(headings(text).map(|rule| Said { hook, call: call.to_owned(), rule: rule.to_owned(), action }));
    };
    if let Some(attached) = &row.attachment
        && let Some(hook) = Hook::ALL.into_iter().find(|hook| hook.name() == attached.hook_event)
    {
        let (call, reply) = (attached.tool_use_id, attached.reply().unwrap_or_default());
        let specific = &reply["hookSpecificOutput"];
        let text = |value: &serde_json::Value| value.as_str().unwrap_or_default().to_owned();
        let (context, reason) = (text(&specific["additionalContext"]), text(&specific["permissionDecisionReason"]));
        let mild = if attached.kind == "hook_system_message" { Action::Warn } else { Action::Allow };
        note(hook, call, &attached.text(), mild);
        note(hook, call, &context, Action::Allow);
        note(hook, call, &text(&reply["systemMessage"]), Action::Warn);
        note(hook, call, &text(&reply["reason"]), Action::Block);
        note(hook, call, &reason, if specific["permissionDecision"] == "ask" { Action::Ask } else { Action::Block });
        if let Some((rewrites, _)) = context.split_once(super::reply::REWRITTEN) {
            note(hook, call, rewrites, Action::Rewrite);
        }
    }
    for result in row.blocks("tool_result").filter(|result| row.outcome(result) == Outcome::Refused) {
        let text = result.result_text();
        // A denial has the client's words before it; a question that nobody could be asked has none.
        let is_question = text.starts_with("**[") && row.is_from_new_client();
        if text.starts_with("**[") || text.starts_with("PreToolUse:") {
            note(Hook::PreToolUse, result.id, &text, if is_question { Action::Ask } else { Action::Block });
        }
    }
    if row.is_meta && row.kind == "user" && row.text().starts_with("Stop hook feedback") {
        note(Hook::Stop, "", &row.text(), Action::Block);
    }
    if row.kind == "system" && row.notice().starts_with("UserPromptSubmit") {
        note(Hook::UserPromptSubmit, "", &row.notice(), Action::Block);
    }
    all
}
