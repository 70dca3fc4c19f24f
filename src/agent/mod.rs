//! Each agent's formats: payloads, replies, history and registration.

pub mod claude;
