//! Codex's formats.
