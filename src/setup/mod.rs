//! Registers the hook with an agent, and tells whether the agent would run it.

use std::path::Path;

use serde_json::Value;

use crate::agent::claude::setup::user_settings;

/// Whether the client that started this hook also runs the one in the user's settings, for the same event.
pub fn user_hook_runs(agent: &str, event: &str, _project: impl AsRef<Path>) -> bool {
    agent == "claude" && user_settings().is_some_and(|settings: Value| settings["hooks"][event].to_string().contains("steerhook"))
}
