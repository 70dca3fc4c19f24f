//! A second look, at names only, into a folder that stands for files past the bound.
//!
//! It is taken only for a rule whose path could match there. What an install or a build has made is left out, so that
//! `rm -rf node_modules` stays quiet and quick.

use super::File;
use crate::call::Call;
use crate::host::{self, Ignored, Kind, Next, glob, names};
use crate::paths;

/// Which of a folder's files the call would reach.
pub(super) struct Reach {
    /// Globs, one of which the name must match. None means any name.
    pub names: Vec<String>,
    /// A folder of such a name is reached with all that it holds.
    pub takes_folders: bool,
    pub ignored: Ignored,
}

#[derive(Default)]
pub struct UnseenFiles {
    /// From the folder.
    pub paths: Vec<String>,
    /// There may be others.
    pub is_partial: bool,
}

impl Reach {
    fn takes(&self, relative: &str) -> bool {
        let is_wanted = |name: &str| self.names.iter().any(|wanted| glob::matches(wanted, name));
        self.names.is_empty()
            || is_wanted(paths::basename(relative))
            || self.takes_folders && relative.split('/').any(is_wanted)
    }
}

impl File {
    /// The files that it stands for, if it is [`super::Via::Unseen`].
    pub fn unseen_files(&self, call: &Call) -> &UnseenFiles {
        self.lazy.unseen.get_or_init(|| match &self.reach {
            Some(reach) => Box::new(list(call, self.source.as_ref().unwrap_or(&self.path), reach)),
            None => Box::default(),
        })
    }

    /// Whether the project lies at or beneath it, or it is the root of a work tree.
    pub fn holds_root(&self, call: &Call) -> bool {
        paths::is_within(call.project(), &self.path) || call.host.git.root(&self.path).as_ref() == Some(&self.path)
    }
}

fn list(call: &Call, folder: &str, reach: &Reach) -> UnseenFiles {
    let (host, budget) = (&call.host, &call.file_cache.names);
    let root = host.git.root(folder);
    let is_rebuilt = |path: &str| {
        let name = paths::basename(path);
        let may_be_output = names::is_build_folder(name) || names::is_dependency_folder(path);
        let is_output = names::is_tool_folder(name) || may_be_output && host::is_ignored(host, path, true);
        is_output && root.as_ref().is_none_or(|root| matches!(host.git.is_tracked(root, path), Ok(false)))
    };
    let mut above = paths::ancestors(folder).take_while(|above| !paths::is_within(call.project(), above));
    if above.any(|above| paths::basename(above) == ".git" || is_rebuilt(above)) {
        return UnseenFiles::default();
    }

    let mut found = Vec::new();
    let mut add = |path: &str| {
        if let Some(relative) = paths::relative(path, folder).filter(|relative| reach.takes(relative)) {
            found.push(relative.to_owned());
        }
    };
    let walked = host::walk(host, folder, budget.limit(), reach.ignored, |entry| {
        if entry.kind != Kind::Folder {
            add(entry.path);
        } else if entry.name == ".git" || is_rebuilt(entry.path) {
            return Next::Skip;
        }
        Next::Continue
    });
    budget.spend(walked.listed);
    let tracked = root.as_ref().map_or(Ok(Vec::new()), |root| walked.tracked_anyway(host, root));
    tracked.iter().flatten().for_each(|path| add(path));
    UnseenFiles { paths: found, is_partial: !walked.unseen.is_empty() || tracked.is_err() }
}
