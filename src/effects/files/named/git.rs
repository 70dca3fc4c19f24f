//! The files that git restores or removes by pathspec.

use super::Reader;
use crate::effects::files::listing::{Listing, Source, Test, pathspec};
use crate::effects::files::target::Given;
use crate::effects::files::{File, Via};
use crate::effects::git::{GitCommand, Op, is_excluded};
use crate::shell::Word;
use crate::text::paths;
use crate::world::event::Change;
use crate::world::{Kind, Untracked};

/// With neither `-d` nor a path, `git clean` takes only files, and enters only folders that hold a tracked one.
fn is_outside_untracked_folders() -> Test {
    Test::broad(|entry| {
        let (git, folder) = (&entry.call.host.git, paths::parent(entry.path)?);
        let is_entered = !entry.relative.contains('/') || git.is_tracked(&git.root(folder)?, folder).ok()?;
        Some(entry.kind != Kind::Folder && is_entered)
    })
}

impl Reader<'_> {
    /// Returns whether those are all the files that its arguments name.
    pub(super) fn add_git_paths(&mut self, git: &GitCommand) -> bool {
        match git.op() {
            _ if git.verb == "rm" && !git.has(&["--cached", "--dry-run"]) => {
                // The table has the names, and only git expands a glob across folders.
                let is_pattern = |word: &&Word| !word.glob && word.value.contains(['*', '?']);
                let patterns: Vec<&Word> = git.operands.iter().copied().filter(is_pattern).collect();
                let listings = self.selected(&patterns, None, Source::Tracked);
                self.add_listings(listings, self.model(Change::Delete, Via::Listing));
            }
            Op::PutBack { paths, revision, .. } if matches!(git.verb, "checkout" | "restore") => {
                let source = if revision.is_some() { Source::Tracked } else { Source::Changed };
                let listings = self.selected(paths, Some(Change::Replace), source);
                self.add_listings(listings, self.model(Change::Replace, Via::Listing));
            }
            Op::Clean { paths, takes } => {
                let mut listings = self.selected(paths, Some(Change::Delete), Source::Untracked(takes));
                if paths.is_empty() && !self.command.fed {
                    listings = pathspec(self.step.call, &[], &self.place, Source::Untracked(takes));
                    if !git.has(&["-d"]) {
                        let is_reached = is_outside_untracked_folders();
                        listings.iter_mut().for_each(|listing| listing.test.require(&is_reached));
                    }
                }
                let spared = git.arguments.flag_values(&["--exclude"]).into_iter().filter(|_| !git.has(&["-X"]));
                let spared: Vec<String> = spared.map(str::to_owned).collect();
                let is_not_spared = Test::broad(move |entry| Some(!is_excluded(&spared, entry.printed)));
                listings.iter_mut().for_each(|listing| listing.test.require(&is_not_spared));
                self.add_removed(listings);
            }
            Op::Stash { paths, takes } => {
                let changed = self.selected(paths, None, Source::Changed);
                self.add_listings(changed, self.model(Change::Replace, Via::Listing));
                if takes != Untracked::Skip {
                    let listings = self.selected(paths, None, Source::Untracked(takes));
                    self.add_removed(listings);
                }
            }
            _ => {}
        }
        matches!(git.verb, "checkout" | "restore" | "clean" | "stash")
    }

    /// An ignored folder is listed as one entry.
    fn add_removed(&mut self, listings: Vec<Listing>) {
        self.add_listings(listings, File { recursive: true, ..self.model(Change::Delete, Via::Listing) });
    }

    /// The files of `source` that these pathspecs select. With `named`, a plain name is a target whatever git says of it.
    fn selected(&mut self, words: &[&Word], named: Option<Change>, source: Source) -> Vec<Listing> {
        let words = words.iter().copied().chain([self.added]);
        let mut specs = Vec::new();
        for given in words.flat_map(|word| self.givens(word, 0)).collect::<Vec<_>>() {
            let Given::Name(name) = &given else {
                self.add(given, self.model(named.unwrap_or(Change::Replace), Via::Name));
                continue;
            };
            let path = paths::resolve(&self.place.folder, &name.text);
            let is_pattern = name.text.starts_with(':') || name.text.contains(['*', '?']);
            if named.is_none() || is_pattern || self.is_folder(&path) {
                specs.push(name.clone());
            }
            if let Some(change) = named.filter(|_| !is_pattern && !paths::is_within(&self.place.folder, &path)) {
                self.add(given, self.model(change, Via::Name));
            }
        }
        if specs.is_empty() { Vec::new() } else { pathspec(self.step.call, &specs, &self.place, source) }
    }
}
