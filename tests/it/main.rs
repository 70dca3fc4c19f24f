//! Drives the real binary, each test in a home folder of its own. Commands in these tests are text: only the
//! harmless ones in `client` are ever run, by the real Claude Code.

#![allow(clippy::unwrap_used, clippy::expect_used, reason = "a panic is how a test fails")]

mod cases;
mod check;
#[cfg(unix)]
mod client;
mod docs;
mod eval;
mod files;
mod hook;
#[cfg(unix)]
mod index;
mod install;
#[cfg(unix)]
mod limits;
mod lua;
mod manage;
#[cfg(unix)]
mod mock_api;
mod past;
mod properties;
mod support;
