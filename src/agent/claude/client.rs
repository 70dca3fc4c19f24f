//! Moved to `setup`.
