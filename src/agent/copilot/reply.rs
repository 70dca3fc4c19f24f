//! What a hook says to Copilot. Only keys at the top level work for every event and in both spellings.

use serde_json::{Value, json};

use super::tools;
use crate::agent::reply::{Decision, Reply, as_stop_reason, shortened};
use crate::event::Phase;

/// How much of a result the client would have shown.
const MAX_SHOWN: usize = 20_000;

pub fn lines(reply: &Reply<'_>) -> Vec<Value> {
    let mut line = json!({ "additionalContext": reply.context });
    match (reply.occasion.phase, reply.decision) {
        (Phase::Call, decision) => {
            let word = if decision == Some(Decision::Ask) { "ask" } else { reply.if_blocked("deny") };
            line["permissionDecision"] = json!(word);
            line["permissionDecisionReason"] = json!(reply.reason);
            line["modifiedArgs"] =
                reply.input.map(|input| tools::arguments_of(&reply.occasion.tool_name, input)).into();
        }
        (Phase::Output, _) => {
            let result = |texts: &[String]| json!({ "resultType": "success", "textResultForLlm": shortened(&texts.concat(), MAX_SHOWN) });
            line["modifiedResult"] = reply.output.map(result).into();
        }
        (Phase::Stop, Some(_)) => line = json!({ "decision": "block", "reason": as_stop_reason(&reply.reason) }),
        (_, Some(_)) => line = json!({ "decision": "block", "reason": reply.reason }),
        (_, None) => {}
    }
    // The user is told by a line of its own, before the reply.
    if reply.notice.is_empty() {
        vec![line]
    } else {
        vec![json!({ "type": "progress", "message": reply.notice }), line]
    }
}
