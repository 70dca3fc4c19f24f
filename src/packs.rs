//! The shipped rule packs: the folders of `rules/`, embedded.
//!
//! A pack's `README.md` has a heading, a paragraph that says what it covers, and then anything that a user
//! must be told on adding it.

use std::path::Path;

use crate::copies;

static SHIPPED: include_dir::Dir<'_> = include_dir::include_dir!("$CARGO_MANIFEST_DIR/rules");

/// The record of what was copied, in the rules folder.
pub const RECORD: &str = ".packs.json";

pub struct Pack {
    pub name: String,
    pub summary: String,
    pub notice: String,
    /// By their paths from the rules folder.
    pub files: Vec<(String, &'static [u8])>,
}

impl Pack {
    pub fn rule_count(&self) -> usize {
        self.files.iter().filter(|(name, bytes)| name.ends_with(".md") && bytes.starts_with(b"---")).count()
    }
}

pub fn all() -> Vec<Pack> {
    let pack = |folder: &include_dir::Dir<'static>| {
        let readme = folder.get_file(folder.path().join("README.md")).and_then(|file| file.contents_utf8());
        let readme = readme.unwrap_or_default().replace('\r', "");
        let mut paragraphs = readme.splitn(3, "\n\n").skip(1).map(str::trim);
        Pack {
            name: folder.path().to_string_lossy().into_owned(),
            summary: paragraphs.next().unwrap_or_default().replace('\n', " "),
            notice: paragraphs.next().unwrap_or_default().to_owned(),
            files: copies::embedded(folder, Path::new("")),
        }
    };
    SHIPPED.dirs().map(pack).collect()
}
