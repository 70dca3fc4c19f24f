//! Registration with Claude Code.

use serde_json::Value;

pub fn user_settings() -> Option<Value> {
    serde_json::from_slice(&std::fs::read(super::config_folder()?.join("settings.json")).ok()?).ok()
}

/// Whether the user's settings register the hook, but not for this event, as after an `install` by 0.1.0.
pub fn lacks_event(event: &str) -> bool {
    let hooks = user_settings().unwrap_or_default()["hooks"].take();
    hooks.to_string().contains("steerhook") && !hooks[event].to_string().contains("steerhook")
}
