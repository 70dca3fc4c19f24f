//! The shipped rule packs: the folders of `rules/`, embedded.
//!
//! A rule's file has the rule's name. A pack's `README.md` has a heading, a paragraph that says what it covers,
//! and then anything that a user must be told on adding it.

use std::path::Path;
use std::sync::Arc;

use include_dir::{Dir, File};

use super::{Origin, Rule};

static SHIPPED: Dir<'_> = include_dir::include_dir!("$CARGO_MANIFEST_DIR/rules");

#[derive(Clone, Copy)]
pub struct Pack {
    pub name: &'static str,
    folder: &'static Dir<'static>,
}

#[derive(Clone, Copy)]
pub struct ShippedRule {
    pub pack: &'static str,
    pub name: &'static str,
    pub bytes: &'static [u8],
}

impl ShippedRule {
    pub fn parse(self, origin: &Arc<Origin>) -> Option<Rule> {
        Rule::parse(self.bytes, Path::new(&format!("pack:{}/{}.md", self.pack, self.name)), origin)
    }
}

fn stem(file: &'static File<'static>) -> &'static str {
    file.path().file_stem().and_then(|stem| stem.to_str()).unwrap_or_default()
}

impl Pack {
    pub fn rules(self) -> impl Iterator<Item = ShippedRule> {
        let files = self.folder.files().filter(|file| file.contents().starts_with(b"---"));
        files.map(move |file| ShippedRule { pack: self.name, name: stem(file), bytes: file.contents() })
    }

    /// What it covers, in one line.
    pub fn summary(self) -> String {
        self.readme_part(1).replace('\n', " ")
    }

    /// What a user must know before adding it. It may be empty.
    pub fn notice(self) -> String {
        self.readme_part(2)
    }

    fn readme_part(self, position: usize) -> String {
        let readme = self.folder.files().find(|file| stem(file) == "README").and_then(File::contents_utf8);
        let readme = readme.unwrap_or_default().replace('\r', "");
        readme.splitn(3, "\n\n").nth(position).unwrap_or_default().trim().to_owned()
    }
}

pub fn all() -> impl Iterator<Item = Pack> {
    SHIPPED.dirs().map(|folder| Pack { name: folder.path().to_str().unwrap_or_default(), folder })
}

pub fn named(name: &str) -> Option<Pack> {
    all().find(|pack| pack.name == name)
}

/// A rule by its name, or by `PACK/NAME`.
pub fn rule(name: &str) -> Option<ShippedRule> {
    match name.split_once('/') {
        Some((pack, name)) => named(pack)?.rules().find(|rule| rule.name == name),
        None => all().flat_map(Pack::rules).find(|rule| rule.name == name),
    }
}
