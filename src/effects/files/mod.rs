//! The files that a call reads and changes, through a tool or through the shell.
//!
//! They are worked out in three stages, each only when someone asks. For `rm -r build *.log`:
//!
//! 1. [`Call::targets`] gives what the command says: delete `build` with its contents, and delete `*.log`.
//! 2. [`Target::files`] gives what each stands for on the disk: `build`, then `a.log` and `b.log`.
//! 3. [`Call::writes`] adds what lies beneath the folders: `build/main.o`.
//!
//! Every look at the disk is bounded. Past the bound, a folder stands for the files that were not seen, and
//! [`File::unseen_files`] gives their names to a rule that needs them.

mod beneath;
mod file;
mod listing;
pub(super) mod name;
mod named;
mod pipe;
pub mod search;
mod target;
mod text;

use std::cell::{Cell, OnceCell, RefCell};
use std::collections::{HashMap, HashSet};

pub use file::{File, Via};
pub use named::patch_effects;
pub(super) use named::targets_of;
pub use target::Target;
pub use text::NewText;

use super::Call;
use crate::bounds::{MAX_BENEATH, MAX_LISTED, MAX_NAMES, MAX_SEARCHED, MAX_SUBSTITUTED};
use crate::text::paths;
use crate::world::event::{Change, Effect};

/// What each further look may list once a bound is used up, so that one huge folder does not hide the next. At twice
/// the bound, that ends too.
const MIN_LOOK: usize = 100;

#[derive(Default)]
pub struct Cache {
    all: OnceCell<Vec<File>>,
    writes: OnceCell<Vec<File>>,
    reads: OnceCell<Vec<File>>,
    /// By folder, the root of its work tree.
    work_trees: RefCell<HashMap<String, Option<String>>>,
    listed: Budget<MAX_LISTED>,
    beneath: Budget<MAX_BENEATH>,
    names: Budget<MAX_NAMES>,
    substituted: Budget<MAX_SUBSTITUTED>,
    searched: Budget<MAX_SEARCHED>,
}

#[derive(Default)]
struct Budget<const MAX: usize> {
    spent: Cell<usize>,
}

impl<const MAX: usize> Budget<MAX> {
    /// How much the next look may take.
    fn limit(&self) -> usize {
        let spent = self.spent.get();
        if spent >= 2 * MAX { 0 } else { MAX.saturating_sub(spent).max(MIN_LOOK) }
    }

    /// Even a look that finds nothing takes time.
    fn spend(&self, amount: usize) {
        self.spent.set(self.spent.get() + amount.max(4));
    }
}

impl Call {
    /// Every file that the call changes, with those beneath the folders that it changes.
    pub fn writes(&self) -> &[File] {
        self.cache.files.writes.get_or_init(|| {
            let mut files = self.named_files(|change| change != Change::Read);
            let mut seen = HashSet::new();
            for file in &mut files {
                file.follows_change = !seen.insert(file.path.clone());
            }
            files.append(&mut beneath::files(self, &files));
            files
        })
    }

    /// Every file that the call reads. A folder that it searches is one entry.
    pub fn reads(&self) -> &[File] {
        self.cache.files.reads.get_or_init(|| self.named_files(|change| change == Change::Read))
    }

    /// The writes, then the reads.
    pub fn files(&self) -> &[File] {
        self.cache.files.all.get_or_init(|| [self.writes(), self.reads()].concat())
    }

    /// What one command of the call says that it reads and changes, its redirections included.
    pub fn targets(&self, command: usize) -> &[Target] {
        self.step(command).map_or(&[], |step| step.targets())
    }

    fn named_files(&self, wanted: fn(Change) -> bool) -> Vec<File> {
        let mut files = self.files_of_tool(wanted);
        let targets = (0..self.commands().len()).flat_map(|command| self.targets(command));
        targets.filter(|target| wanted(target.change)).for_each(|target| files.extend_from_slice(target.files(self)));
        files
    }

    fn files_of_tool(&self, wanted: fn(Change) -> bool) -> Vec<File> {
        let Some(tool) = self.event.tool() else { return Vec::new() };
        let mut files: Vec<File> = Vec::new();
        for (index, effect) in tool.effects.iter().enumerate() {
            let (path, change, edits) = match effect {
                Effect::Write { path, change, edits } => (Some(path), *change, &edits[..]),
                Effect::Read { path } => (Some(path), Change::Read, &[][..]),
                Effect::Search(search) => (search.path.as_ref(), Change::Read, &[][..]),
                _ => continue,
            };
            let Some(path) = path.and_then(|path| tool.text(path)).filter(|_| wanted(change)) else { continue };
            let expanded = paths::expand_home(path, self.host.files.home());
            let given = if paths::is_absolute(&expanded) { expanded } else { paths::join(&self.event.cwd, &expanded) };
            let text = NewText::new(edits.to_vec(), true);
            let model = File { effect: Some(index), text, ..File::new(change, Via::Tool) };
            let mut file = model.at(&*self.host.files, given, None);
            // A move is two effects: the old path, then the new one.
            if let Some(old) = files.last_mut().filter(|old| old.change == Change::Move) {
                old.moved_to = Some(file.path.clone());
                file.source = Some(old.path.clone());
            }
            files.push(file);
        }
        files
    }
}
