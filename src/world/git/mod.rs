//! What rules may ask about a git repository. [`Repositories`] answers for real ones.

pub mod commits;
mod folder;
mod index;
mod real;
mod run;
mod settings;
mod status;

use std::io;

pub use real::Repositories;
pub use settings::{GitSettings, users_git_folder};
pub use status::few_paths;

/// All but `root` take the root of a work tree. Paths in answers lead from that root.
pub trait Git {
    fn root(&self, folder: &str) -> Option<String>;
    /// `None` when `HEAD` is detached.
    fn branch(&self, root: &str) -> Option<String>;
    fn is_worktree(&self, root: &str) -> bool;
    /// For a linked worktree, the main one or the bare repository; otherwise the root itself.
    fn main_root(&self, root: &str) -> String;
    /// Git's folder for this work tree alone, and the one that all of the repository's share. Usually both are `.git`.
    fn folders(&self, root: &str) -> [String; 2] {
        [root; 2].map(|root| crate::text::paths::join(root, ".git"))
    }
    /// The roots of the repository's linked worktrees.
    fn worktrees(&self, root: &str) -> io::Result<Vec<String>>;
    /// The name is a full one, such as `refs/heads/main`.
    fn has_ref(&self, root: &str, name: &str) -> io::Result<bool>;

    /// Whether the index has a file at or beneath this absolute path.
    fn is_tracked(&self, root: &str, path: &str) -> io::Result<bool>;
    /// The files of the index at or beneath this absolute path.
    fn tracked(&self, root: &str, path: &str) -> io::Result<Vec<String>>;
    fn submodules(&self, root: &str) -> io::Result<Vec<String>>;
    /// What is not as committed, at or beneath these paths from the root; the empty path is the root itself.
    /// The answer may cover more than was asked.
    fn status(&self, root: &str, paths: &[String], untracked: Untracked) -> io::Result<Vec<Status>>;
    /// Starts on the status of a whole work tree with its ignored paths, which is about to be asked for.
    fn begin_whole_status(&self, _root: &str) {}
    /// A status in which a file that git would store just as the index has it is not modified. Under `core.autocrlf`,
    /// that is one in which only the line ends have changed.
    fn real_changes(&self, root: &str, paths: &[String], untracked: Untracked) -> io::Result<Vec<Status>> {
        self.status(root, paths, untracked)
    }
    /// Those of these files that have a conflict, or had one until they were staged.
    fn conflicts(&self, _root: &str, _files: &[String]) -> io::Result<Vec<Conflict>> {
        Ok(Vec::new())
    }
    /// The modified files at or beneath these paths that a status leaves out, since they are marked as this.
    fn hidden_changes(&self, _root: &str, _paths: &[String], _marks: &[Mark]) -> io::Result<Vec<String>> {
        Ok(Vec::new())
    }
    /// The untracked files at or beneath these paths for which a revision has another text.
    /// `None` if there is no such revision yet.
    fn in_the_way(&self, _root: &str, _revision: &str, _paths: &[String]) -> io::Result<Option<Vec<String>>> {
        Ok(None)
    }

    /// A line for each commit that no ref would lead to after this change, newest first.
    fn orphans(&self, root: &str, change: &RefChange) -> io::Result<Vec<String>>;
    /// A line for each stash, newest first.
    fn stashes(&self, root: &str) -> io::Result<Vec<String>>;
    /// Whether the work tree has every change of the stash at this position.
    fn is_applied(&self, root: &str, stash: usize) -> io::Result<bool>;
    /// The files changed by the commits that `HEAD` has and `base` lacks. The default is the main branch.
    fn branch_changes(&self, root: &str, base: Option<&str>) -> io::Result<Vec<String>>;
    /// The text of each file, named as in `HEAD:a.rs` or, in the index, `:a.rs`. One that is missing is empty.
    fn texts(&self, root: &str, names: &[String]) -> io::Result<Vec<Vec<u8>>>;
    /// What each commit does to each file, among those that these revisions have and no remote branch has.
    fn unpushed(&self, root: &str, revisions: &[String]) -> io::Result<Vec<Revised>>;
    /// The files that the chosen commits change, once for each commit. A repository with no history has none.
    fn logged_files(&self, _root: &str, _log: &Log) -> io::Result<Vec<String>> {
        Ok(Vec::new())
    }
}

/// What a status says of the files that git does not track.
#[derive(Debug, Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub enum Untracked {
    Skip,
    List,
    /// Ignored paths too. An ignored folder stands for its files.
    WithIgnored,
}

/// The ways in which `git update-index` tells git not to look at a file.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Mark {
    AssumeUnchanged,
    SkipWorktree,
}

/// A path that is not as committed.
#[derive(Debug, Clone)]
pub struct Status {
    /// An ignored folder and a nested clone end in `/`.
    pub path: String,
    pub standing: Standing,
    /// The index differs from `HEAD`.
    pub staged: bool,
    /// The work tree differs from the index.
    pub unstaged: bool,
    /// The index has it, and `HEAD` does not.
    pub is_added: bool,
}

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Standing {
    /// Modified, or added to the index.
    Changed,
    Deleted,
    Conflicted,
    /// It is at another commit, or has changes of its own.
    Submodule,
    Untracked,
    Ignored,
}

#[derive(Debug, Clone)]
pub struct Conflict {
    pub path: String,
    /// The file is neither as the merge left it, nor one of the two sides.
    pub is_edited: bool,
}

/// A file before a commit and after it.
pub struct Revised {
    pub path: String,
    pub old: Vec<u8>,
    pub new: Vec<u8>,
}

/// Commits, as `git log` chooses them.
#[derive(Debug, Clone, Default)]
pub struct Log {
    pub options: Vec<String>,
    pub revisions: Vec<String>,
    /// From the root.
    pub paths: Vec<String>,
}

/// Refs that are about to be deleted or moved.
#[derive(Debug, Clone, Default)]
pub struct RefChange {
    /// Their full names, or `HEAD` where it is detached.
    pub dropped: Vec<String>,
    /// Revisions that a ref will then point to.
    pub kept: Vec<String>,
}

impl Untracked {
    pub fn lists(self, status: &Status) -> bool {
        match status.standing {
            Standing::Untracked => self != Untracked::Skip,
            Standing::Ignored => self == Untracked::WithIgnored,
            _ => true,
        }
    }
}

impl Status {
    pub fn new(path: &str, standing: Standing) -> Status {
        Status { path: path.to_owned(), standing, staged: false, unstaged: true, is_added: false }
    }
}
