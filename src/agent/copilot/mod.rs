//! Copilot's formats.
