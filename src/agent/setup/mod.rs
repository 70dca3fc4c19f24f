//! What registering the hook has in common for all agents.
