//! Claude Code's formats: payloads, replies, transcripts and settings. Another agent would be one more folder.

pub mod archive;
pub mod client;
pub mod payload;
pub mod reply;
pub mod said;
pub mod session;
pub mod settings;
pub mod setup;
pub mod transcript;

use std::path::PathBuf;
use std::rc::Rc;

use crate::event::Event;
use crate::host::state::{ReadOnly, SessionFile};
use crate::host::{Host, Store, disk, git};

/// A variable that names a folder. An empty one names none, and `~` is expanded, since settings files do not.
pub fn folder_from(variable: &str) -> Option<PathBuf> {
    let path = PathBuf::from(std::env::var_os(variable).filter(|value| !value.is_empty())?);
    path.strip_prefix("~").ok().and_then(|rest| Some(std::env::home_dir()?.join(rest))).or(Some(path))
}

pub fn config_folder() -> Option<PathBuf> {
    folder_from("CLAUDE_CONFIG_DIR").or_else(|| Some(std::env::home_dir()?.join(".claude")))
}

/// This machine, and the event's own session. Only if it is `live` can rules change the session's state.
pub fn host(event: &Event, live: bool) -> Host {
    let file = SessionFile::new(&event.session_id);
    let store: Rc<dyn Store> = if live { Rc::new(file) } else { Rc::new(ReadOnly(file)) };
    let past = Rc::new(session::OnDisk::new(&event.transcript_path));
    Host { files: Rc::new(disk::Disk::default()), git: Rc::new(git::Repositories), past, store }
}
