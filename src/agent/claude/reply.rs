//! What a hook says to Claude Code.

use serde_json::{Value, json};

use super::payload::SAVED_COPY;
use super::tools;
use crate::agent::payload::put_texts;
use crate::agent::reply::{self, Decision};
use crate::event::Phase;

/// How much of a command's output the client shows.
const MAX_SHOWN: usize = 30_000;

/// The tool's response with the new texts. It must keep its shape, or the client sends the original.
fn new_response(reply: &reply::Reply<'_>, texts: &[String]) -> Value {
    let mut response = reply.occasion.response.clone();
    put_texts(tools::texts_of(&reply.occasion.tool_name, &mut response), texts);
    if let Some(response) = response.as_object_mut().filter(|response| response.contains_key(SAVED_COPY[0])) {
        // The saved copy still has the original, so the model is not told where it is.
        response.retain(|key, _| !SAVED_COPY.contains(&key.as_str()));
        if let Some(Value::String(stdout)) = response.get_mut("stdout") {
            *stdout = reply::shortened(stdout, MAX_SHOWN);
        }
    }
    response
}

pub fn lines(reply: &reply::Reply<'_>) -> Vec<Value> {
    let mut line = json!({
        "systemMessage": reply.notice,
        "hookSpecificOutput": { "hookEventName": reply.occasion.hook, "additionalContext": reply.context },
    });
    let specific = &mut line["hookSpecificOutput"];
    match reply.occasion.phase {
        Phase::Call => {
            specific["permissionDecision"] = match reply.decision {
                Some(Decision::Block) => "deny".into(),
                Some(Decision::Ask) => "ask".into(),
                Some(Decision::Approve) => "allow".into(),
                None => Value::Null,
            };
            specific["permissionDecisionReason"] = json!(reply.reason);
            specific["updatedInput"] = json!(reply.input);
        }
        Phase::Output => specific["updatedToolOutput"] = reply.output.map(|texts| new_response(reply, texts)).into(),
        Phase::Prompt | Phase::Stop | Phase::Start => {
            if reply.occasion.phase == Phase::Prompt && reply.decision.is_some() {
                specific["suppressOriginalPrompt"] = true.into();
            }
            line["decision"] = json!(reply.if_blocked("block"));
            line["reason"] = json!(reply.reason);
        }
    }
    vec![line]
}

// OLD BEGIN
#[derive(Debug, Clone, Copy)]
pub struct Occasion {
    pub hook: super::payload::Hook,
    pub repeated_stop: bool,
}

impl Occasion {
    pub fn of(event: &crate::event::Event) -> Occasion {
        Occasion { hook: super::payload::Hook::of(event), repeated_stop: reply::Occasion::of(event).repeated_stop }
    }
}

pub struct Reply([String; 3]);

impl Reply {
    pub fn new(verdict: &crate::verdict::Verdict, old: Occasion) -> Reply {
        let mut occasion = reply::Occasion::unread(crate::agent::DEFAULT, old.hook.name());
        occasion.repeated_stop = old.repeated_stop;
        let reply = reply::Reply::new(verdict, &occasion);
        Reply([reply.to_json(), reply.for_agent(), reply.for_user()])
    }

    pub fn to_json(&self) -> String {
        self.0[0].clone()
    }

    pub fn for_claude(&self) -> String {
        self.0[1].clone()
    }

    pub fn for_user(&self) -> String {
        self.0[2].clone()
    }
}
// OLD END
