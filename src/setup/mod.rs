//! Registers the hook with an agent, and tells whether the agent would run it.
