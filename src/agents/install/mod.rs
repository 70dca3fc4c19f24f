//! Registers the hook with an agent, and tells whether the agent would run it.

pub mod edit;
pub mod probe;
pub mod program;

use std::fs::File;
use std::io;

use serde_json::json;

use super::setup::file::SettingsFile;
use super::setup::handler;
use crate::world::disk;

/// Keeps any other `install` or `uninstall` waiting until the file is dropped.
pub fn lock() -> io::Result<File> {
    // A project is no place for a lock file, and a CI job may have no home to write to.
    let own = disk::state_folder().filter(|folder| disk::create_private(folder).is_ok());
    let path = own.unwrap_or_else(std::env::temp_dir).join("steerhook-install.lock");
    let file = disk::private_file().open(path)?;
    file.lock()?;
    Ok(file)
}

/// Gives a settings file its new text. One that `install` made is removed instead, once it holds nothing.
pub fn save(old: &SettingsFile, text: &str) -> io::Result<()> {
    let (path, new) = (&old.path, SettingsFile::parse(&old.path, text.to_owned())?);
    // A file is saved by replacing it, which its permissions would not prevent.
    if path.metadata().is_ok_and(|found| found.permissions().readonly()) {
        return Err(io::Error::other("it is read-only"));
    }
    // A note says that `install` made the file. If the hook has left it by other means, it may be a new one.
    let note = disk::state_file("made", path.as_os_str().as_encoded_bytes());
    let has_hook = |file: &SettingsFile| !handler::ours(&file.values).is_empty();
    let is_made = !path.exists() || note.as_ref().is_some_and(|note| note.exists()) && has_hook(old);
    let is_ours = (is_made || path.file_stem() == Some("steerhook".as_ref())) && !path.is_symlink();
    let is_empty = !new.has_comments && [json!({}), json!({ "version": 1 })].contains(&new.values);
    if is_ours && is_empty { std::fs::remove_file(path) } else { disk::save(path, text.as_bytes()) }?;
    if let Some(note) = note {
        let _ = if is_ours && has_hook(&new) { disk::save_private(&note, b"") } else { std::fs::remove_file(note) };
    }
    Ok(())
}
