//! The former way to ask whether the user's hook runs.

pub fn registers(hook: super::payload::Hook) -> bool {
    crate::setup::user_hook_runs("claude", hook.name(), std::env::var("CLAUDE_PROJECT_DIR").unwrap_or_default())
}
