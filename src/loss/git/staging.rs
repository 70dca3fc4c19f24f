//! What `git add` would stage, and what `git commit` would contain.

use std::collections::BTreeSet;
use std::io;

use super::pathspecs::Pathspecs;
use super::{GitCommand, Repository};
use crate::call::Call;
use crate::event::Change;
use crate::host::{self, Entry, Host, Ignored, Next, Standing, Status, Untracked};
use crate::loss::earlier::Step;
use crate::paths;

/// How many entries are listed in search of a wanted file, before git is asked instead.
const MAX_LISTED: usize = 10_000;

/// The files that a command takes into the index.
struct Staging {
    specs: Pathspecs,
    /// Whether it takes new files, and ignored ones.
    untracked: Untracked,
}

fn staging(git: &GitCommand, repository: &Repository) -> Option<Staging> {
    let named = Pathspecs::read(git, repository, &git.operands);
    let takes_all = git.has(&["--all", "--update"]);
    if git.has(&["--dry-run", "--help", "-h", "--intent-to-add"]) || named.is_empty() && !takes_all {
        return None;
    }
    let untracked = match git.verb {
        "commit" => Untracked::Skip,
        "add" | "stage" if git.has(&["--update", "--patch"]) => Untracked::Skip,
        "add" | "stage" if git.has(&["--force"]) => Untracked::WithIgnored,
        "add" | "stage" => Untracked::List,
        _ => return None,
    };
    Some(Staging { specs: if named.is_empty() { Pathspecs::beneath("") } else { named }, untracked })
}

/// The absolute paths that this `git add`, or `git commit -a`, would newly stage, among those that `wanted` accepts.
///
/// This runs on everyday calls, so it starts git only to tell whether a wanted file that is tracked has changed.
/// It lists folders through `host`, which may leave out the files that are not wanted.
pub fn added(call: &Call, host: &Host, index: usize, wanted: &dyn Fn(&str) -> bool) -> io::Result<Vec<String>> {
    let Some(script) = call.script() else { return Ok(Vec::new()) };
    let git = GitCommand::of(Step { call, line: &script.line, index });
    let Some(git) = git.filter(|git| matches!(git.verb, "add" | "stage" | "commit")) else { return Ok(Vec::new()) };
    let cwd = git.step.command().cwd.as_deref().ok_or_else(|| io::Error::other("it is not known where git runs"))?;
    // With no repository yet, the line may be about to make one here.
    let repository = Repository { root: git.git().root(cwd).unwrap_or_else(|| cwd.to_owned()), cwd: cwd.to_owned() };
    let Some(staging) = staging(&git, &repository) else { return Ok(Vec::new()) };
    let root = repository.root.as_str();
    let from_root = |path: &str| paths::relative(path, root).unwrap_or_default().to_owned();

    let mut candidates = BTreeSet::new();
    for start in staging.specs.starts() {
        candidates.extend(candidates_at(host, root, &paths::resolve(root, &start), staging.untracked, wanted)?);
    }
    let mut found = Vec::new();
    let mut tracked = Vec::new();
    for path in candidates.into_iter().filter(|path| staging.specs.matches(&from_root(path))) {
        if git.git().is_tracked(root, &path)? {
            tracked.push(from_root(&path));
        } else {
            found.push(path);
        }
    }
    let statuses = git.git().status(root, &tracked, Untracked::Skip)?;
    let is_changed = |status: &&Status| {
        status.standing != Standing::Deleted && status.unstaged && tracked.binary_search(&status.path).is_ok()
    };
    found.extend(statuses.iter().filter(is_changed).map(|status| paths::join(root, &status.path)));
    Ok(found)
}

/// The wanted files at or beneath a path that the command could take.
fn candidates_at(
    host: &Host,
    root: &str,
    path: &str,
    untracked: Untracked,
    wanted: &dyn Fn(&str) -> bool,
) -> io::Result<Vec<String>> {
    let git = &host.git;
    if untracked == Untracked::Skip {
        let tracked = git.tracked(root, path)?.into_iter().map(|file| paths::join(root, &file));
        return Ok(tracked.filter(|file| wanted(file)).collect());
    }
    if host.files.entry(path) != Some(Entry::Folder) {
        let is_refused = || untracked == Untracked::List && host::is_ignored(host, path, false);
        let is_taken =
            wanted(path) && host.files.entry(path).is_some() && (!is_refused() || git.is_tracked(root, path)?);
        return Ok(if is_taken { vec![path.to_owned()] } else { Vec::new() });
    }
    let mut found = Vec::new();
    let ignored = if untracked == Untracked::WithIgnored { Ignored::Last } else { Ignored::Skip };
    let walked = host::walk(host, path, MAX_LISTED, ignored, |visit| {
        if visit.kind == host::Kind::File && wanted(visit.path) {
            found.push(visit.path.to_owned());
        }
        if visit.name == ".git" { Next::Skip } else { Next::Continue }
    });
    if !walked.unseen.is_empty() {
        let asked = [paths::relative(path, root).unwrap_or_default().to_owned()];
        let listed = git.status(root, &asked, untracked)?.into_iter().map(|status| paths::join(root, &status.path));
        found.extend(listed.filter(|file| wanted(file)));
    }
    // Git takes a nested clone as one entry, without its files.
    found.retain(|file| git.root(file).is_none_or(|own| own == root));
    Ok(found)
}

/// The paths from the root that this `git commit` would change, given what the line stages first.
/// `None` for another command, and outside a repository.
pub fn committed(call: &Call, index: usize) -> io::Result<Option<Vec<String>>> {
    let Some(script) = call.script() else { return Ok(None) };
    let git = GitCommand::of(Step { call, line: &script.line, index });
    let Some(commit) = git.filter(|git| git.verb == "commit") else { return Ok(None) };
    let cwd = commit.step.command().cwd.as_deref().ok_or_else(|| io::Error::other("it is not known where git runs"))?;
    let Some(root) = commit.git().root(cwd) else { return Ok(None) };

    let steps = [commit.step.earlier(), vec![commit.step]].concat();
    let adds =
        || steps.iter().filter_map(|step| GitCommand::of(*step)).filter(|git| matches!(git.verb, "add" | "stage"));
    let untracked = match adds().map(|add| add.has(&["--force"])).max() {
        None => Untracked::Skip,
        Some(false) => Untracked::List,
        Some(true) => Untracked::WithIgnored,
    };
    let mut tree = Tree { statuses: commit.git().status(&root, &[String::new()], untracked)?, root };
    for step in steps {
        tree.follow(step, step.index == index)?;
    }
    let staged = tree.statuses.into_iter().filter(|status| status.staged).map(|status| status.path);
    Ok(Some(Vec::from_iter(staged.collect::<BTreeSet<String>>())))
}

/// A work tree's status, as the commands of a line change it.
struct Tree {
    root: String,
    statuses: Vec<Status>,
}

impl Tree {
    fn follow(&mut self, step: Step, is_last: bool) -> io::Result<()> {
        let git = GitCommand::of(step);
        let stages_itself = git.as_ref().is_some_and(|git| git.verb == "mv");
        for file in step.call.writes().iter().filter(|file| file.command == Some(step.index)) {
            let Some(path) = paths::relative(&file.path, &self.root).filter(|_| !file.is_folder(step.call)) else {
                continue;
            };
            let is_tracked = step.call.host.git.is_tracked(&self.root, &file.path)?;
            let is_gone = matches!(file.change, Change::Delete | Change::Move);
            if is_gone && !is_tracked {
                self.statuses.retain(|status| status.path != path);
            } else if stages_itself
                || git.is_none() && (is_tracked || !host::is_ignored(&step.call.host, &file.path, false))
            {
                let standing = if is_tracked { Standing::Changed } else { Standing::Untracked };
                self.statuses.push(Status { staged: stages_itself, ..Status::new(path, standing) });
            }
        }
        let cwd = step.command().cwd.as_deref().filter(|cwd| step.call.host.git.root(cwd).as_ref() == Some(&self.root));
        let (Some(git), Some(cwd)) = (git, cwd) else { return Ok(()) };
        let repository = Repository { root: self.root.clone(), cwd: cwd.to_owned() };
        match git.verb {
            "rm" if !git.has(&["--dry-run"]) => {
                let specs = Pathspecs::read(&git, &repository, &git.operands);
                for start in specs.starts() {
                    let tracked = git.git().tracked(&self.root, &paths::resolve(&self.root, &start))?;
                    let removed = tracked.iter().filter(|path| specs.matches(path));
                    self.statuses
                        .extend(removed.map(|path| Status { staged: true, ..Status::new(path, Standing::Deleted) }));
                }
            }
            "restore" if git.has(&["--staged"]) => self.unstage(&git, &repository, 0),
            "reset" if !git.has(&["--soft"]) => {
                self.unstage(&git, &repository, git.before_dashes.unwrap_or(usize::from(git.first() == Some("HEAD"))))
            }
            _ => {}
        }
        if let Some(staging) = staging(&git, &repository) {
            // A commit that names paths takes only those.
            let takes_only = git.verb == "commit" && !git.has(&["--all", "--include"]);
            for status in &mut self.statuses {
                let is_taken =
                    (status.staged || staging.untracked.lists(status)) && staging.specs.matches(&status.path);
                status.staged = is_taken || status.staged && !(takes_only && is_last);
            }
        }
        if git.verb == "commit" && !is_last {
            self.statuses.retain(|status| !status.staged);
        }
        Ok(())
    }

    /// The paths follow this many other operands.
    fn unstage(&mut self, git: &GitCommand, repository: &Repository, skipped: usize) {
        let specs = Pathspecs::read(git, repository, &git.operands[skipped..]);
        for status in self.statuses.iter_mut().filter(|status| specs.is_empty() || specs.matches(&status.path)) {
            status.staged = false;
        }
    }
}
