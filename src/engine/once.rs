//! `once`: a message is given once to each context that can hear it, which is the session or a subagent.
//!
//! Where state cannot be kept, the message is given every time.

use super::judge::owner;
use super::verdict::Verdict;
use crate::effects::Memory;
use crate::rules::{Action, Rule};
use crate::world::event::{Event, Kind};

/// The owner, in the session's state, of what this context has heard.
fn context(event: &Event) -> String {
    if event.subagent_id.is_empty() { "once".to_owned() } else { format!("once for {}", event.subagent_id) }
}

pub fn counts(rule: &Rule, action: Action, message: &str) -> bool {
    rule.once && (action == Action::Warn || action == Action::Allow && !message.is_empty())
}

pub fn is_spent(memory: &Memory, event: &Event, rule: &Rule) -> bool {
    memory.get(&context(event), &owner(rule)).is_ok_and(|said| !said.is_null())
}

pub fn spend(memory: &Memory, event: &Event, rule: &Rule) {
    let _ = memory.set(&context(event), &owner(rule), true.into());
}

/// Whether the messages beside this verdict reach anyone. A rejected prompt takes them with it.
pub fn is_heard(event: &Event, verdict: &Verdict) -> bool {
    match event.kind {
        Kind::Prompt(_) if verdict.action() == Some(Action::Block) => false,
        Kind::Stop { .. } => true,
        _ => event.can.tell,
    }
}

/// Compaction takes earlier messages out of the context, so they are due again.
pub fn renew_after_compaction(memory: &Memory, event: &Event) {
    if matches!(&event.kind, Kind::Start { source } if source == "compact") {
        let _ = memory.clear(&context(event));
    }
}
