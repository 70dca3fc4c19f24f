//! The hook's last resort: if it runs out of time or crashes, it still sends a reply that was made ready beforehand.
//!
//! `prepare` sets the replies and starts the clock, `put_off` starts it anew, and `stand_down` ends the watch.
//! `crashed` sends the reply for a crash, and ends the process.

#![allow(unsafe_code, reason = "a crash cannot be handled without it")]

#[cfg_attr(unix, path = "unix.rs")]
#[cfg_attr(windows, path = "windows.rs")]
mod platform;
pub use platform::*;
