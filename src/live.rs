//! Judges an event as it happens: loads the rules in force, and keeps the session's state.

use crate::call::Call;
use crate::engine::{self, Options};
use crate::event::Event;
use crate::host::Host;
use crate::load;
use crate::verdict::Verdict;

pub fn judge(event: Event, host: Host, options: Options<'_>) -> Verdict {
    crate::lua::skip_clean_up();
    let rules = load::installed(&event.cwd, load::Reading::Indexed);
    let call = Call::new(event, host, rules.programs.clone());
    let verdict = engine::judge_call(&rules, &call, options);
    // The process is about to end, which frees them at no cost.
    std::mem::forget((rules, call));
    verdict
}
