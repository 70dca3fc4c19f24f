//! What a command says about one file or set of files, and what that stands for on the disk.

use std::cell::OnceCell;

use super::{File, Via};
use crate::call::Call;
use crate::event::Change;

/// One word, redirection or listing of a command, as it is said.
#[derive(Clone)]
pub struct Target {
    pub change: Change,
    pub via: Via,
    /// If it is a folder, what it holds goes with it.
    pub recursive: bool,
    pub word: String,
    /// Absolute, with a closing `/` and globs as written, and `*` for a part that is not known. A listing is a
    /// glob too, such as `/a/**/*.log`. `None` if it could be anywhere.
    pub path: Option<String>,
    /// `path` is a glob.
    pub glob: bool,
    /// It is on another machine or in a container, so it has no files here.
    pub remote: bool,
    /// Each file is a copy of this one, with a path of its own.
    pub(super) model: File,
    pub(super) found: OnceCell<Found>,
}

#[derive(Clone, Default)]
pub(super) struct Found {
    pub files: Vec<File>,
    pub complete: bool,
}

impl Target {
    /// The files that it stands for now, without what lies beneath folders. A glob that matches nothing is kept as
    /// written, and so is a word whose value is not known. Devices and remote files are left out.
    pub fn files(&self, call: &Call) -> &[File] {
        &self.found(call).files
    }

    /// Whether [`Target::files`] are surely all.
    pub fn is_complete(&self, call: &Call) -> bool {
        self.found(call).complete
    }

    fn found(&self, call: &Call) -> &Found {
        self.found.get_or_init(|| Found {
            files: self.path.iter().map(|path| self.model.at(call, path.clone(), None)).collect(),
            complete: !self.word.contains(['$', '*']),
        })
    }
}
