//! The paths that `find`, `fd`, `ls`, `grep -l` or `git ls-files` would print, worked out without running it.
//!
//! Each of them becomes a [`Listing`]: a root, a [`Source`] of entries beneath it, and a [`Test`]. `rg -l old src` has
//! the root `src`, the files that git does not ignore, and a test that they hold `old`.
//!
//! Where a test cannot be known, such as a file's age, the file counts. So a listing may hold too much, never too little.

pub mod find;
mod listers;
mod test;

use std::ops::RangeInclusive;
use std::rc::Rc;

pub(super) use listers::{pathspec, printed_by, searched};
pub(super) use test::Test;

use self::test::{Candidate, Outcome, SOME_NAMES};
use super::beneath::is_whole_disk;
use super::name::{Hit, Hits, Name, Place};
use super::search::Matcher;
use crate::bounds::MAX_SMALL_FILE;
use crate::effects::Call;
use crate::text::paths;
use crate::world::git::{Standing, Untracked};
use crate::world::{self, Files, Ignored, Kind, Next};

#[derive(Clone)]
pub(super) struct Listing {
    pub root: Name,
    /// Where the lister runs.
    pub place: Place,
    pub source: Source,
    pub test: Test,
    /// 0 is the root itself.
    pub depths: RangeInclusive<usize>,
    /// It prints what a folder holds without the folder's path, as `ls` does.
    pub names_only: bool,
    /// It prints a slash after each folder, as `ls -p` does.
    pub marks_folders: bool,
    /// Each `grep` that its output goes through, and whether that has `-v`.
    pub filters: Vec<(Rc<Matcher>, bool)>,
    /// What git is asked about, from the work tree, so that one run answers for all of the command's listings.
    pub asked: Rc<[String]>,
    /// The texts that are put before and after each path, as in `{}.bak`. Joining them with a path gives the whole.
    pub around: [String; 2],
}

#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum Source {
    Disk(Ignored),
    Tracked,
    /// The tracked files that differ from the last commit.
    Changed,
    /// Those of them that are missing.
    Deleted,
    Untracked(Untracked),
    /// The root is a file, with a path on each line.
    Lines,
}

/// A lister that is given no root takes the current folder.
fn or_here(roots: Vec<Name>) -> impl Iterator<Item = Name> {
    if roots.is_empty() { vec![Name::plain(".")] } else { roots }.into_iter()
}

impl Listing {
    pub fn new(root: Name, place: &Place, source: Source, test: Test, depths: RangeInclusive<usize>) -> Listing {
        let (names_only, marks_folders, filters, asked, around) = Default::default();
        Listing { root, place: place.clone(), source, test, depths, names_only, marks_folders, filters, asked, around }
    }

    /// Just what the name stands for.
    pub fn of_name(name: Name, place: &Place) -> Listing {
        Listing::new(name, place, Source::Disk(Ignored::Last), Test::Select, 0..=0)
    }

    /// A glob for all that it may give.
    pub fn as_glob(&self) -> Option<Name> {
        let is_narrowed =
            !self.filters.is_empty() || matches!(self.source, Source::Changed | Source::Deleted | Source::Untracked(_));
        let name = self.test.name_glob().or(is_narrowed.then_some(SOME_NAMES));
        let root = self.root.text.trim_end_matches('/');
        let text = match self.depths.end() {
            _ if self.source == Source::Lines => return None,
            0 => match (self.root.text.strip_suffix('*'), name) {
                (Some(folder), Some(name)) if folder.is_empty() || folder.ends_with('/') => format!("{folder}{name}"),
                _ => self.root.text.clone(),
            },
            _ if self.names_only && !self.root.glob => name.unwrap_or("*").to_owned(),
            1 => format!("{root}/{}", name.unwrap_or("*")),
            _ => name.map_or_else(|| format!("{root}/**"), |name| format!("{root}/**/{name}")),
        };
        Some(Name { text: self.around.join(&text), glob: true, known: self.root.known })
    }

    /// What its paths mean to a command that is given them in `place`.
    pub fn hits(&self, call: &Call, place: &Place) -> Hits {
        let roots = self.root.hits(call, &self.place);
        let mut hits = Hits { list: Vec::new(), partial: roots.partial || !place.known };
        roots.list.iter().for_each(|root| self.add_printed(call, root, &mut hits));
        let passes = |path: &str| self.filters.iter().all(|(matcher, inverted)| matcher.is_match(path) != *inverted);
        let ending = |hit: &Hit| if self.marks_folders && hit.kind == Some(Kind::Folder) { "/" } else { "" };
        hits.list.retain(|hit| hit.unseen || self.filters.is_empty() || passes(&[&hit.given, ending(hit)].concat()));

        let is_as_listed = self.around == ["", ""] && self.place.folder == place.folder && !self.names_only;
        for hit in hits.list.iter_mut().filter(|hit| !hit.unseen) {
            let path = paths::join(&place.folder, &self.around.join(&hit.given));
            hit.kind = hit.kind.filter(|_| is_as_listed);
            hit.given = if hit.kind.is_some() { paths::normalize(&path) } else { path };
        }
        hits
    }

    /// Adds each path at or beneath one root, as it would be printed. Unseen folders are absolute.
    fn add_printed(&self, call: &Call, root: &Hit, hits: &mut Hits) {
        let path = paths::normalize(&root.given);
        let from_place = paths::relative(&path, &self.place.folder).filter(|_| !paths::is_absolute(&self.root.text));
        // The matches of `./*/` begin and end as the glob does.
        let start = if self.root.text.starts_with("./") && from_place.is_some() { "./" } else { "" };
        let matched =
            || [start, from_place.unwrap_or(&path), if root.given.ends_with('/') { "/" } else { "" }].concat();
        let printed = if self.root.glob { &matched() } else { &self.root.text };
        match self.source {
            // What is not known stays as written, so that `find src/$x -delete` still changes something in `src`.
            _ if root.unseen || !self.root.known => hits.list.push(Hit::unseen(path)),
            Source::Disk(_) if *self.depths.end() > 1 && is_whole_disk(call, &path) => {
                hits.add_unseen(call, "", &[path])
            }
            Source::Lines => add_lines(call, &self.place.disk, &path, hits),
            Source::Disk(ignored) => self.add_walked(call, &path, printed, ignored, hits),
            _ if let Some(files) = self.ask_git(call, &path) => self.add_files(call, &path, printed, &files, hits),
            // Without git's answer, any file there may be meant.
            _ => self.add_walked(call, &path, printed, Ignored::Skip, hits),
        }
    }

    fn add_walked(&self, call: &Call, root: &str, printed_root: &str, ignored: Ignored, hits: &mut Hits) {
        let (host, budget) = (self.place.disk.host(&call.host), &call.cache.files.listed);
        let Some(kind) = host.files.entry(root).map(Kind::from) else {
            // An earlier command may make it.
            return hits.list.push(Hit::at(printed_root.to_owned()));
        };
        let mut visit = |path: &str, kind: Kind, depth: usize| {
            let relative = path[root.len()..].trim_start_matches('/');
            let printed = self.printed(printed_root, relative);
            let entry = Candidate { call, path, printed: &printed, relative, kind };
            let counts = self.depths.contains(&depth) || kind != Kind::Folder && depth == 0;
            let outcome = if counts { self.test.apply(&entry) } else { Outcome::default() };
            if outcome.selected {
                // The root may be a link.
                hits.list.push(Hit { kind: Some(kind).filter(|_| depth > 0), ..Hit::at(printed) });
            }
            if outcome.pruned || depth >= *self.depths.end() { Next::Skip } else { Next::Continue }
        };
        if visit(root, kind, 0) == Next::Continue && kind == Kind::Folder {
            let walked =
                world::walk(&host, root, budget.limit(), ignored, |entry| visit(entry.path, entry.kind, entry.depth));
            budget.spend(walked.listed);
            hits.add_unseen(call, root, &walked.unseen);
        }
    }

    fn printed(&self, printed_root: &str, relative: &str) -> String {
        match relative {
            "" => printed_root.to_owned(),
            _ if self.names_only => relative.to_owned(),
            _ => format!("{}/{relative}", printed_root.trim_end_matches('/')),
        }
    }

    /// The absolute paths at or beneath `root` that this source has. A folder ends in `/`.
    fn ask_git(&self, call: &Call, root: &str) -> Option<Vec<String>> {
        let git = &call.host.git;
        let work_tree = git.root(root)?;
        if self.source == Source::Tracked {
            return Some(git.tracked(&work_tree, root).ok()?.iter().map(|it| paths::join(&work_tree, it)).collect());
        }
        let own = [paths::relative(root, &work_tree)?.to_owned()];
        let covers = |asked: &String| asked.is_empty() || paths::ancestors(&own[0]).any(|path| path == asked);
        let asked = if self.asked.iter().any(covers) { &*self.asked } else { &own };
        let untracked = if let Source::Untracked(untracked) = self.source { untracked } else { Untracked::Skip };
        let mut statuses = git.status(&work_tree, asked, untracked).ok()?;
        statuses.retain(|status| match status.standing {
            Standing::Untracked | Standing::Ignored => untracked != Untracked::Skip,
            Standing::Deleted => untracked == Untracked::Skip,
            _ => self.source == Source::Changed,
        });
        Some(statuses.iter().map(|status| paths::join(&work_tree, &status.path)).collect())
    }

    fn add_files(&self, call: &Call, root: &str, printed_root: &str, files: &[String], hits: &mut Hits) {
        let (budget, before) = (&call.cache.files.listed, hits.list.len());
        for (path, relative) in files.iter().filter_map(|path| Some((path, paths::relative(path, root)?))) {
            // Git prints no `./`.
            let printed = paths::normalize(&self.printed(printed_root, relative));
            let kind = if path.ends_with('/') { Kind::Folder } else { Kind::File };
            if hits.list.len() - before >= budget.limit() {
                hits.partial = true;
                let folder = paths::parent(path).unwrap_or(path);
                if hits.list.last().is_none_or(|last| last.given != folder) {
                    hits.list.push(Hit::unseen(folder.to_owned()));
                }
            } else if self.test.apply(&Candidate { call, path, printed: &printed, relative, kind }).selected {
                let walked_from = Some(root.len()).filter(|_| !relative.is_empty());
                hits.list.push(Hit { kind: Some(kind), walked_from, ..Hit::at(printed) });
            }
        }
        budget.spend(hits.list.len() - before);
    }
}

fn add_lines(call: &Call, disk: &dyn Files, file: &str, hits: &mut Hits) {
    // An earlier command may still change the list.
    hits.partial = true;
    let bytes = disk.read_at_most(file, MAX_SMALL_FILE).unwrap_or_default();
    let text = String::from_utf8_lossy(&bytes);
    let lines = text.trim_start_matches('\u{FEFF}').split(['\n', '\0']).map(str::trim).filter(|line| !line.is_empty());
    hits.list.extend(lines.take(call.cache.files.listed.limit()).map(|line| Hit::at(line.to_owned())));
}
