//! A hook's output: who is told what.
//!
//! One `null` makes the client ignore a whole reply, a denial included, so a part that is empty is left out.

use serde::Serialize;

use super::payload::Hook;
use crate::diagnostic::harmless;
use crate::event::{Event, Kind, Object};
use crate::rule::Action;
use crate::verdict::{Hit, Verdict};

#[derive(Debug, Default, Serialize)]
#[serde(rename_all = "camelCase")]
pub struct Reply {
    #[serde(skip_serializing_if = "str::is_empty")]
    decision: &'static str,
    #[serde(skip_serializing_if = "String::is_empty")]
    reason: String,
    #[serde(skip_serializing_if = "String::is_empty")]
    system_message: String,
    #[serde(skip_serializing_if = "Specific::is_empty")]
    hook_specific_output: Specific,
}

#[derive(Debug, Default, Serialize)]
#[serde(rename_all = "camelCase")]
struct Specific {
    hook_event_name: &'static str,
    #[serde(skip_serializing_if = "str::is_empty")]
    permission_decision: &'static str,
    #[serde(skip_serializing_if = "String::is_empty")]
    permission_decision_reason: String,
    #[serde(skip_serializing_if = "String::is_empty")]
    additional_context: String,
    #[serde(skip_serializing_if = "Option::is_none")]
    updated_input: Option<Object>,
    #[serde(skip_serializing_if = "std::ops::Not::not")]
    suppress_original_prompt: bool,
}

impl Specific {
    fn is_empty(&self) -> bool {
        self.permission_decision.is_empty()
            && self.additional_context.is_empty()
            && self.updated_input.is_none()
            && !self.suppress_original_prompt
    }
}

/// What the reply depends on besides the verdict.
#[derive(Debug, Clone, Copy)]
pub struct Occasion {
    pub hook: Hook,
    /// Claude has been sent back to work once in this turn, which is enough.
    pub repeated_stop: bool,
}

impl Occasion {
    pub fn of(event: &Event) -> Occasion {
        Occasion { hook: Hook::of(event), repeated_stop: matches!(event.kind, Kind::Stop { repeated: true, .. }) }
    }
}

/// Begins the note of what a rewrite made of a call.
pub const REWRITTEN: &str = "The call was rewritten to:";

fn headed(hit: &Hit) -> String {
    format!("**[{}]**\n{}", hit.rule, hit.message).trim_end().to_owned()
}

fn paragraphs(parts: impl IntoIterator<Item = String>) -> String {
    parts.into_iter().filter(|part| !part.is_empty()).collect::<Vec<_>>().join("\n\n")
}

impl Reply {
    pub fn new(verdict: &Verdict, occasion: Occasion) -> Reply {
        use Action::*;
        let said = |actions: &[Action]| {
            let speaks = |hit: &&Hit| actions.contains(&hit.action) && (hit.action != Allow || !hit.message.is_empty());
            paragraphs(verdict.hits.iter().filter(speaks).map(headed))
        };
        let failed = |asks: &[bool]| {
            paragraphs(verdict.failures.iter().filter(|failure| asks.contains(&failure.asks)).map(ToString::to_string))
        };
        let became = verdict
            .rewritten
            .as_ref()
            .map(|_| format!("{}\n\n{REWRITTEN}\n{}", said(&[Rewrite]), verdict.became))
            .unwrap_or_default();
        let action = verdict.action();
        let all_failures = paragraphs([failed(&[true, false]), paragraphs(verdict.notices.clone())]);

        let mut reply = Reply::default();
        let specific = &mut reply.hook_specific_output;
        specific.hook_event_name = occasion.hook.name();
        specific.updated_input = verdict.rewritten.clone();
        let (for_claude, for_user) = match (occasion.hook, action) {
            (Hook::PreToolUse, Some(Block)) => {
                (specific.permission_decision, specific.permission_decision_reason) = ("deny", said(&[Block]));
                (said(&[Warn, Allow]), paragraphs([said(&[Block, Warn]), all_failures]))
            }
            (Hook::PreToolUse, Some(Ask)) => {
                let question = paragraphs([said(&[Ask]), failed(&[true])]);
                (specific.permission_decision, specific.permission_decision_reason) = ("ask", harmless(&question));
                (
                    paragraphs([question, became.clone(), said(&[Warn, Allow])]),
                    paragraphs([became, said(&[Warn]), failed(&[false])]),
                )
            }
            (Hook::UserPromptSubmit, Some(Block)) => {
                (reply.decision, reply.reason, specific.suppress_original_prompt) =
                    ("block", harmless(&said(&[Block])), true);
                (String::new(), paragraphs([said(&[Warn]), all_failures]))
            }
            // Any context on a stop would start another turn, so all but a block goes to the user.
            (Hook::Stop, Some(Block)) if !occasion.repeated_stop => {
                (reply.decision, reply.reason) = ("block", said(&[Block]));
                (String::new(), paragraphs([said(&[Warn, Allow]), all_failures]))
            }
            (Hook::Stop, _) => (String::new(), paragraphs([said(&[Block, Warn, Allow]), all_failures])),
            _ => {
                if verdict.hits.iter().any(|hit| hit.action == Approve) {
                    specific.permission_decision = "allow";
                }
                (paragraphs([became.clone(), said(&[Warn, Allow])]), paragraphs([became, said(&[Warn]), all_failures]))
            }
        };
        (specific.additional_context, reply.system_message) = (for_claude, harmless(&for_user));
        reply
    }

    /// One line of JSON, or nothing when there is nothing to say.
    pub fn to_json(&self) -> String {
        serde_json::to_string(self).ok().filter(|json| json != "{}").map(|json| json + "\n").unwrap_or_default()
    }

    pub fn for_claude(&self) -> String {
        let specific = &self.hook_specific_output;
        let reason = match specific.permission_decision {
            "deny" => &specific.permission_decision_reason,
            _ if specific.suppress_original_prompt => "",
            _ => &self.reason,
        };
        paragraphs([reason.to_owned(), specific.additional_context.clone()])
    }

    pub fn for_user(&self) -> String {
        let specific = &self.hook_specific_output;
        let reason = match specific.permission_decision {
            "ask" => &specific.permission_decision_reason,
            _ if specific.suppress_original_prompt => &self.reason,
            _ => "",
        };
        paragraphs([reason.to_owned(), self.system_message.clone()])
    }
}
