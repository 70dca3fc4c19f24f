//! Whether a command only reads.
