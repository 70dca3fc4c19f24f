//! What is secret, and whether a call would show it.
