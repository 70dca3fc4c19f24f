//! Judges an event as it happens: loads the rules in force, lets through what the user has allowed, and gives
//! the session's one notice.

pub mod allow;
mod notice;

use crate::engine::{self, Options};
use crate::event::Event;
use crate::host::Host;
use crate::load::{self, Reading, Scope};
use crate::rule::Rule;
use crate::verdict::Verdict;

pub fn judge(event: Event, host: Host, options: Options<'_>) -> Verdict {
    judge_in(Scope::User, event, host, options)
}

pub fn judge_in(scope: Scope, event: Event, host: Host, options: Options<'_>) -> Verdict {
    crate::lua::skip_clean_up();
    let (rules, call) = load::for_call(event, host, scope, Reading::Indexed);
    let claims = allow::Claims::new(&call);
    let allowed = |rule: &Rule| claims.covers(rule);
    let mut verdict = engine::judge_call(&rules, &call, options /*SHIM*/);
    claims.settle(&mut verdict);
    verdict.notices.extend(notice::once(&rules, &call.event, scope));
    // The process is about to end, which frees them at no cost.
    std::mem::forget((rules, call));
    verdict
}
