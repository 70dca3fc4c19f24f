//! Registration with Claude Code.
