//! What each of git's verbs does to the work tree and the index.

use super::GitCommand;
use crate::effects::Step;
use crate::shell::programs::Role;
use crate::shell::{Output, Values, Word};
use crate::text::paths;
use crate::world::{Entry, Files, Untracked, glob};

type Words<'a> = &'a [&'a Word];

/// `paths` are pathspecs. With none, it is about the whole work tree unless it says otherwise.
#[derive(Clone, Copy)]
pub enum Op<'a> {
    /// Tracked files get another version. `revision` is `None` for `HEAD` and for the index.
    PutBack { version: Version, paths: Words<'a>, revision: Option<&'a str> },
    /// It goes to another revision, and git refuses if that would lose a file that it does not ignore.
    Switch { revision: &'a Word },
    /// With no paths, it is about the current folder.
    Clean { paths: Words<'a>, takes: Untracked },
    /// Changes are put aside, and with them the untracked files that it `takes`.
    Stash { paths: Words<'a>, takes: Untracked },
    /// Work that git has kept is in the files again. It is the only copy unless a stash is merely applied.
    Reopen { is_only_copy: bool },
    /// `is_whole` is false for `--patch`, which takes only part of a file.
    Stage { paths: Words<'a>, takes: Untracked, is_whole: bool },
    /// The index gets the last commit's version, or drops the file.
    Unstage { paths: Words<'a> },
    /// With no paths and no `all`, it takes what is staged.
    Commit { paths: Words<'a>, all: bool },
    /// It writes the changes to a file, as a patch.
    SavePatch { paths: Words<'a>, with_staged: bool },
    /// It makes this folder.
    Clone { folder: &'a str },
    /// It leaves both as they are, or what it does is not followed.
    Other,
}

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Version {
    /// A commit's, in the index too.
    Commit,
    /// The index's, so what is staged stays.
    Index,
    /// A commit's, but only in the files that are staged.
    CommitIfStaged,
    /// Each submodule gets the commit that is recorded for it.
    Submodules,
}

impl<'a> GitCommand<'a> {
    pub fn op(&'a self) -> Op<'a> {
        let (all, none) = (self.operands.as_slice(), &[][..]);
        let after = |count: usize| all.get(count..).unwrap_or_default();
        let put_back = |version, paths, from: Option<&'a str>| Op::PutBack {
            version,
            paths,
            revision: from.filter(|it| *it != "HEAD"),
        };
        let source = || self.arguments.flag_value(&["--source"]);
        let is_forced = || self.has(&["--force"]);
        match self.verb {
            _ if self.has(&["-h", "--help", "--dry-run"]) => Op::Other,
            "reset" if self.has(&["--hard"]) => put_back(Version::Commit, none, self.first()),
            "reset" if self.has(&["--merge"]) => put_back(Version::CommitIfStaged, none, None),
            "reset" if self.has(&["--keep"]) => Op::Other,
            "reset" => match self.revisions_and_paths() {
                ([revision], []) if !matches!(&*revision.value, "HEAD" | "@") => Op::Reopen { is_only_copy: true },
                _ if self.has(&["--soft"]) => Op::Other,
                (_, paths) => Op::Unstage { paths },
            },
            "rm" if self.has(&["--cached"]) => Op::Unstage { paths: all },
            "switch" if self.has(&["--force", "--discard-changes"]) => put_back(Version::Commit, none, self.first()),
            "checkout" | "restore" if self.has(&["--patch"]) => Op::Other,
            "checkout" => match self.checkout() {
                (_, None) if is_forced() => put_back(Version::Commit, none, self.first()),
                (revision, None) => revision.map_or(Op::Other, |revision| Op::Switch { revision }),
                (None, Some(paths)) => put_back(Version::Index, paths, None),
                (Some(revision), Some(paths)) => put_back(Version::Commit, paths, Some(&revision.value)),
            },
            "switch" | "merge" | "rebase" => all.first().map_or(Op::Other, |revision| Op::Switch { revision }),
            "restore" if !self.has(&["--staged"]) => put_back(Version::Index, all, source()),
            "restore" if self.has(&["--worktree"]) => put_back(Version::Commit, all, source()),
            "restore" => Op::Unstage { paths: all },
            "rm" if is_forced() => put_back(Version::Commit, all, None),
            "mv" if is_forced() && all.len() == 2 && !self.is_folder(all[1]) => {
                put_back(Version::Commit, after(1), None)
            }
            "checkout-index" if is_forced() && !self.has(&["--prefix"]) => put_back(Version::Index, all, None),
            "read-tree" if self.has(&["--reset"]) && self.has(&["-u"]) => put_back(Version::Commit, none, self.first()),
            "submodule" if is_forced() && matches!(self.first(), Some("deinit" | "update")) => {
                put_back(Version::Submodules, after(1), None)
            }
            "archive" if self.is_unpacked_in_place() => put_back(Version::Index, after(1), self.first()),
            "diff" if self.is_applied_in_reverse() => put_back(Version::Index, self.revisions_and_paths().1, None),
            "diff" => self.saved_patch().unwrap_or(Op::Other),
            "clean" => Op::Clean { paths: all, takes: self.takes(&["-x", "-X"], Untracked::List) },
            "stash" => self.stash(),
            "add" | "stage" if self.has(&["--intent-to-add"]) => Op::Other,
            "add" | "stage" if all.is_empty() && !self.has(&["--all", "--update"]) && !self.gets_paths() => Op::Other,
            "add" | "stage" => {
                let only_tracked = self.has(&["--update", "--patch"]);
                let takes = if only_tracked { Untracked::Skip } else { self.takes(&["--force"], Untracked::List) };
                Op::Stage { paths: all, takes, is_whole: self.has_only(&["--all", "--update", "--force", "--verbose"]) }
            }
            "commit" => Op::Commit { paths: all, all: self.has(&["--all"]) },
            "clone" => {
                let named =
                    || Some(self.first()?.trim_end_matches('/').rsplit(['/', ':']).next()?.trim_end_matches(".git"));
                self.operand(1).or_else(named).map_or(Op::Other, |folder| Op::Clone { folder })
            }
            _ => Op::Other,
        }
    }

    fn takes(&self, options_for_ignored: &[&str], otherwise: Untracked) -> Untracked {
        if self.has(options_for_ignored) { Untracked::WithIgnored } else { otherwise }
    }

    fn stash(&'a self) -> Op<'a> {
        let paths = match self.first() {
            Some(verb @ ("pop" | "branch" | "apply")) if self.before_dashes != Some(0) => {
                return Op::Reopen { is_only_copy: verb != "apply" };
            }
            _ if self.has(&["--patch", "--staged"]) => return Op::Other,
            _ if self.before_dashes == Some(0) => &self.operands[..],
            None | Some("save") => &[],
            Some("push") => &self.operands[1..],
            _ => return Op::Other,
        };
        let untracked = if self.has(&["--include-untracked"]) { Untracked::List } else { Untracked::Skip };
        Op::Stash { paths, takes: self.takes(&["--all"], untracked) }
    }

    /// The revision and the paths of `git checkout`, which takes either or both.
    fn checkout(&'a self) -> (Option<&'a Word>, Option<Words<'a>>) {
        let operands = self.operands.as_slice();
        let starts_with_path =
            || self.has(&["--ours", "--theirs"]) || operands.first().is_some_and(|it| self.is_path(it));
        let revisions = match self.before_dashes {
            _ if self.has(&["-b", "-B", "--orphan", "--track", "--detach"]) => operands.len(),
            Some(before) => before.min(1),
            None => usize::from(!operands.is_empty() && !starts_with_path()),
        };
        let is_fed = self.step.command().fed
            && (self.before_dashes.is_some() || self.step.feed().is_some_and(|feed| feed.lists_paths()));
        let has_paths = revisions < operands.len() || is_fed || self.has(&["--pathspec-from-file"]);
        (operands[..revisions].first().copied(), has_paths.then(|| &operands[revisions..]))
    }

    /// Whether an operand that could be either is a path. If a branch has that name, git takes the branch.
    pub fn is_path(&self, word: &Word) -> bool {
        let Values::Known([name, ..]) = word.values() else { return self.step.paths_in(word).is_some() };
        if name.starts_with(['.', '/', ':']) || name.ends_with('/') || name == "{}" || glob::is_glob(name) {
            return true;
        }
        let (git, path) = (self.git(), paths::resolve(self.step.folder(), name));
        // A file may be missing, or on another machine, and still be told from a version such as `1.2.x`.
        let is_type = |ending: &str| ending != "x" && ending.bytes().all(|byte| byte.is_ascii_alphabetic());
        let is_like_file = || {
            name.rsplit_once('.').is_some_and(|(_, ending)| is_type(ending)) || self.step.disk().entry(&path).is_some()
        };
        let Some(root) = git.root(self.step.folder()) else { return is_like_file() };
        let is_branch = || ["heads", "remotes", "remotes/origin"].iter().any(|kind| self.has_ref(&root, kind, name));
        let is_revision = name.starts_with("HEAD") && !is_like_file() || is_branch();
        !is_revision && (is_like_file() || git.is_tracked(&root, &path).unwrap_or(false))
    }

    /// For a verb such as `diff`, which takes any number of each.
    pub fn revisions_and_paths(&self) -> (&[&'a Word], &[&'a Word]) {
        let first_path = self.before_dashes.or_else(|| self.operands.iter().position(|word| self.is_path(word)));
        self.operands.split_at(first_path.unwrap_or(self.operands.len()))
    }

    pub fn is_folder(&self, word: &Word) -> bool {
        self.step.disk().entry(&paths::resolve(self.step.folder(), &word.value)) == Some(Entry::Folder)
    }

    /// `git archive HEAD | tar -x`.
    fn is_unpacked_in_place(&self) -> bool {
        let unpacks_here = |step: Step| {
            let (command, arguments) = (step.command(), step.command().arguments());
            let into = |cwd| paths::resolve(cwd, arguments.flag_value(&["-C"]).unwrap_or("."));
            let is_here = command.cwd.as_deref().map(into).as_deref() == self.step.command().cwd.as_deref();
            command.program == "tar" && is_here && arguments.has_flag(&["-x"]) && !arguments.has_flag(&["-O"])
        };
        !self.has(&["--prefix", "--remote"]) && self.step.downstream().any(unpacks_here)
    }

    /// `git diff | git apply -R`, or the same with `patch`.
    fn is_applied_in_reverse(&self) -> bool {
        let reverses = |step: Step| {
            let arguments = step.command().arguments();
            let patches_files = arguments.usage.stdin == Some(Role::Patch) && !arguments.has_flag(&["--cached"]);
            patches_files && arguments.has_flag(&["-R"])
        };
        let names_older_commit = |word: &&Word| word.value.contains(['~', '^']) || word.value.contains("..");
        self.step.downstream().any(reverses) && !self.operands.iter().any(names_older_commit)
    }

    fn saved_patch(&'a self) -> Option<Op<'a>> {
        let Output::File(redirect) = &self.step.command().output else { return None };
        let (revisions, paths) = self.revisions_and_paths();
        let with_staged = matches!(revisions, [only] if only.value == "HEAD");
        let is_whole = self.has_only(&["--binary", "--patch", "--no-color", "--no-ext-diff"]);
        (is_whole && (with_staged || revisions.is_empty()) && !redirect.target.value.starts_with("/dev/"))
            .then_some(Op::SavePatch { paths, with_staged })
    }
}
