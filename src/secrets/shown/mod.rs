//! What a call would show. Start with [`flow`], which has a worked example, and [`stream`].

pub mod builtins;
pub mod environment;
pub mod flow;
pub mod git;
pub mod git_settings;
pub mod history;
pub mod inline;
pub mod printing;
pub mod reading;
pub mod searching;
pub mod snippet;
pub mod stream;
pub mod verbose;
