//! Puts the plugin's slash commands and its skill in an agent's folder. Later it refreshes or removes only those files
//! that the user has not changed.

use std::collections::{BTreeMap, BTreeSet};
use std::io::{self, ErrorKind};
use std::path::{Path, PathBuf};

use anyhow::{Context, Result};
use serde_json::{Value, json};

use super::{Args, tell};
use crate::bounds::MAX_SMALL_FILE;
use crate::cli::out;
use crate::world::disk;

static PLUGIN: include_dir::Dir<'_> = include_dir::include_dir!("$CARGO_MANIFEST_DIR/plugin");

/// The record of what was copied, in the same folder.
const RECORD: &str = ".steerhook-install.json";

pub struct Commands {
    folder: PathBuf,
    /// The digest of each file as it was copied, by its path from the folder.
    copied: BTreeMap<String, String>,
}

/// Line ends are left out, since git and editors change them unasked.
fn digest(bytes: &[u8]) -> String {
    let text: Vec<u8> = bytes.iter().copied().filter(|byte| *byte != b'\r').collect();
    format!("{:016x}", xxhash_rust::xxh3::xxh3_64(&text))
}

impl Commands {
    /// Without a readable record, every file that differs counts as the user's own.
    pub fn open(folder: PathBuf) -> Result<Commands> {
        let text = disk::read_text(&folder.join(RECORD), MAX_SMALL_FILE).unwrap_or_default();
        let record: Value = serde_json::from_str(&text).unwrap_or_default();
        disk::check_format(&folder.join(RECORD), &record)?;
        Ok(Commands { folder, copied: serde_json::from_value(record["files"].clone()).unwrap_or_default() })
    }

    /// Makes the folder have the files, or lack them.
    pub fn sync(self, args: &Args, are_wanted: bool) -> Result<()> {
        let place = |(name, bytes): (String, _)| match name.strip_prefix("commands/") {
            Some(command) => Some((format!("commands/steerhook/{command}"), bytes)),
            None => name.starts_with("skills/").then_some((name, bytes)),
        };
        let files =
            BTreeMap::from_iter(crate::cli::embedded(&PLUGIN).into_iter().filter(|_| are_wanted).filter_map(place));
        let (mut record, mut written, mut removed) = (self.copied.clone(), 0, 0);
        let outcome = BTreeSet::from_iter(files.keys().chain(self.copied.keys())).into_iter().try_for_each(|name| {
            let (path, bytes) = (self.folder.join(name), files.get(name).copied());
            let present = match disk::read(&path, u64::MAX) {
                Err(error) if error.kind() == ErrorKind::NotFound => None,
                read => Some(digest(&read.with_context(|| path.display().to_string())?)),
            };
            let shipped = bytes.map(digest);
            let is_users = present.is_some() && present != shipped && present.as_ref() != self.copied.get(name);
            if is_users {
                tell(format!("  {} {}", args.verb("kept your", "would keep your"), out::path(&path)));
            } else if present != shipped {
                *(if bytes.is_some() { &mut written } else { &mut removed }) += 1;
                if !args.dry_run {
                    self.put(&path, bytes).with_context(|| path.display().to_string())?;
                }
            }
            match shipped {
                None => record.remove(name),
                Some(_) if is_users => None,
                Some(shipped) => record.insert(name.clone(), shipped),
            };
            anyhow::Ok(())
        });
        // What was copied before a failure must still be known as ours.
        if record != self.copied && !args.dry_run {
            let text = format!("{:#}\n", json!({ "version": 1, "files": record }));
            self.put(&self.folder.join(RECORD), (!record.is_empty()).then_some(text.as_bytes()))?;
        }
        outcome?;
        let changes = [(args.verb("wrote", "would write"), written), (args.verb("removed", "would remove"), removed)];
        for (verb, number) in changes.into_iter().filter(|(_, number)| *number > 0) {
            tell(format!("  {verb} {} of the /steerhook commands and their skill", out::count(number, "file")));
        }
        Ok(())
    }

    /// Makes one file hold `bytes`, or with `None` be gone.
    fn put(&self, path: &Path, bytes: Option<&[u8]>) -> io::Result<()> {
        if let Some(bytes) = bytes {
            return disk::save(path, bytes);
        }
        std::fs::remove_file(path)?;
        // Only an empty folder can be removed.
        let _ = path.ancestors().skip(1).take_while(|folder| *folder != self.folder).try_for_each(std::fs::remove_dir);
        Ok(())
    }
}
