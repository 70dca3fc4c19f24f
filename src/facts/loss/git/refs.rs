//! The commits and stashes that a git command would leave on no ref, by deleting or moving the last that leads to them.
//!
//! `git branch -D spike` drops `refs/heads/spike`. `git reset --hard HEAD~1` drops the current branch and keeps
//! `HEAD~1`. Git is then asked for the commits that only the dropped refs lead to.

use std::io;

use super::{Repository, look, root_of};
use crate::effects::git::{GitCommand, Op};
use crate::effects::record::Work;
use crate::facts::loss::{Kind, Noun, Stake, may_go};
use crate::shell::{Values, Word};
use crate::text::paths;
use crate::world::{Git, RefChange, Standing};

const COMMITS: Noun = Noun { one: "1 commit that is on no other ref", many: "# commits that are on no other ref" };
const STASHES: Noun = Noun { one: "1 stash", many: "# stashes" };

/// The refs that a command deletes or moves.
struct Dropping {
    /// By their full names. `None` if they are only known when the command runs.
    refs: Option<Vec<String>>,
    /// Where they move to.
    to: Option<String>,
    /// The command nearly always makes a new ref or loses nothing, so it passes unless the loss can be seen.
    is_everyday: bool,
}

pub fn orphaned(git: &GitCommand) -> Option<Stake> {
    let dropping = dropping(git)?;
    if dropping.is_everyday && (dropping.refs.is_none() || Repository::of(git).is_err()) {
        return None;
    }
    look(git, Kind::Commits, |repository| {
        let commits = orphans(git, &repository.root, &dropping)?;
        let ids = commits.iter().filter_map(|line| line.split(' ').next()).map(str::to_owned).collect();
        let refs = dropping.refs.clone().unwrap_or_default();
        let work = Work::Commits { root: repository.root.clone(), refs, ids };
        let stake = Stake::of(Kind::Commits, COMMITS, commits).filter(|_| !may_go(git.step.call, &work));
        Ok(stake.map(|stake| Stake { work: vec![work], ..stake }))
    })
}

/// What would be lost with the branch that is checked out in this work tree.
pub fn on_branch(git: &dyn Git, root: &str) -> Option<Stake> {
    let name = git.branch(root).map_or_else(|| "HEAD".to_owned(), |branch| format!("refs/heads/{branch}"));
    match git.orphans(root, &RefChange { dropped: vec![name], kept: Vec::new() }) {
        Ok(commits) => Stake::of(Kind::Commits, COMMITS, commits),
        Err(error) => Some(Stake::unseen(Kind::Commits, error)),
    }
}

fn dropping(git: &GitCommand) -> Option<Dropping> {
    let revision = |position: usize| Some(at_that_time(git, git.operand(position).unwrap_or("HEAD")));
    let all = |folder| full_names(git, folder, &git.operands);
    let first = |folder| Some(full_names(git, folder, git.operands.get(..1)?));
    let branch = |name: &str| Some(vec![format!("refs/heads/{name}")]);
    let deliberate = |refs, to| Some(Dropping { refs, to, is_everyday: false });
    let everyday = |refs, to| Some(Dropping { refs, to, is_everyday: true });
    let created_by = |option, start| everyday(branch(git.arguments.flag_value(&[option])?), revision(start));
    let is_forced = || git.has(&["--force"]);
    match git.verb {
        "branch" if git.has(&["-D"]) || git.has(&["--delete"]) && is_forced() => {
            let folder = if git.has(&["--remotes"]) { "refs/remotes/" } else { "refs/heads/" };
            deliberate(all(folder), None).filter(|_| !is_given_merged_branches(git))
        }
        "branch" if git.has(&["-M", "-C"]) || git.has(&["--move", "--copy"]) && is_forced() => {
            everyday(branch(&git.operands.last()?.value), revision(if git.operands.len() > 1 { 0 } else { 1 }))
        }
        "branch" if is_forced() => deliberate(first("refs/heads/")?, revision(1)),
        "tag" if git.has(&["--delete"]) => deliberate(all("refs/tags/"), None),
        "tag" if is_forced() => deliberate(first("refs/tags/")?, revision(1)),
        "update-ref" if git.has(&["--stdin"]) => deliberate(None, None),
        "update-ref" if git.first()? == "HEAD" && git.has(&["-d"]) => deliberate(Some(vec![current(git)]), None),
        "update-ref" if git.first()? == "HEAD" => deliberate(Some(vec![current(git)]), revision(1)),
        "update-ref" if git.has(&["-d"]) => deliberate(first("")?, None),
        "update-ref" if git.first()?.starts_with("refs/heads/") => deliberate(first("")?, revision(1)),
        "update-ref" => everyday(first("")?, revision(1)),
        "checkout" if git.has(&["-B"]) => created_by("-B", 0),
        "worktree" => created_by("-B", 2),
        "switch" if git.has(&["--force-create"]) => created_by("--force-create", 0),
        "checkout" | "switch" if leaves_detached_head(git) => {
            everyday(Some(vec!["HEAD".to_owned()]), git.first().map(str::to_owned))
        }
        "reset" if git.has(&["--hard", "--keep", "--merge"]) && git.first()? != "HEAD" => {
            everyday(Some(vec![current(git)]), revision(0))
        }
        "fetch" | "pull" if !git.has(&["--dry-run"]) => {
            let forced = git.operands.iter().skip(1).filter(|word| word.value.starts_with('+') || is_forced());
            let names = forced.filter_map(|word| Some(word.value.split_once(':')?.1.trim_start_matches("refs/heads/")));
            let refs: Vec<String> = names.filter_map(branch).flatten().collect();
            if refs.is_empty() { None } else { everyday(Some(refs), None) }
        }
        _ => None,
    }
}

fn full_names(git: &GitCommand, folder: &str, words: &[&Word]) -> Option<Vec<String>> {
    let mut names = Vec::new();
    for word in words {
        // `-` and `@{-1}` stand for the branch before this one.
        let is_name = !word.glob && word.value != "-" && !word.value.contains("@{");
        let (Values::Known(values), true) = (word.values(), is_name) else { return None };
        names.extend(values.iter().map(|name| format!("{folder}{name}")));
    }
    (!git.step.command().fed).then_some(names)
}

/// `git branch --merged | xargs git branch -D`.
fn is_given_merged_branches(git: &GitCommand) -> bool {
    let lists_merged = |step| GitCommand::of(step).is_some_and(|listing| listing.has(&["--merged"]));
    if git.step.command().fed {
        return git.operands.iter().all(|word| word.value == "{}") && git.step.upstream().any(lists_merged);
    }
    git.operands.iter().all(|word| git.step.sources_of(word).any(lists_merged))
}

/// The ref that `HEAD` stands for when the command runs.
fn current(git: &GitCommand) -> String {
    let branch = git.step.call.branch_at(git.step.index).name;
    if branch.is_empty() { "HEAD".to_owned() } else { format!("refs/heads/{branch}") }
}

/// A revision as it can be asked about now, though the line may switch branches first.
fn at_that_time(git: &GitCommand, revision: &str) -> String {
    let branch = git.step.call.branch_at(git.step.index).name;
    let has_branch = |root: &str| git.git().has_ref(root, &format!("refs/heads/{branch}")).unwrap_or(false);
    let exists = || root_of(git).is_some_and(|root| has_branch(&root));
    match revision.strip_prefix("HEAD") {
        Some(rest) if !rest.starts_with('@') && exists() => format!("refs/heads/{branch}{rest}"),
        _ if revision.starts_with("@{") && exists() => format!("{branch}{revision}"),
        _ => revision.to_owned(),
    }
}

fn leaves_detached_head(git: &GitCommand) -> bool {
    let is_detached =
        |root: String| git.git().branch(&root).is_none() && git.git().has_ref(&root, "HEAD").unwrap_or(false);
    matches!((git.op(), &git.operands[..]), (Op::Switch { .. } | Op::PutBack { paths: [], .. }, [_]))
        && root_of(git).is_some_and(is_detached)
        && !git.earlier().any(|earlier| matches!(earlier.verb, "checkout" | "switch" | "bisect" | "rebase"))
}

fn orphans(git: &GitCommand, root: &str, dropping: &Dropping) -> io::Result<Vec<String>> {
    let refs = dropping.refs.as_ref().ok_or_else(|| io::Error::other("its refs are only known when it runs"))?;
    let mut change = RefChange { dropped: Vec::new(), kept: Vec::from_iter(dropping.to.clone()) };
    for name in refs {
        match git.git().has_ref(root, name) {
            Ok(true) => change.dropped.push(name.clone()),
            Err(error) if !dropping.is_everyday => return Err(error),
            _ => {}
        }
    }
    // What the line commits to these refs cannot be seen yet, unless it is then put on another.
    let (mut unseen, mut also_dropped) = (None, Vec::new());
    for earlier in git.earlier() {
        let is_on_dropped_ref = || refs.contains(&current(&earlier));
        if matches!(earlier.verb, "commit" | "cherry-pick" | "revert" | "am") && is_on_dropped_ref() {
            unseen = Some(earlier.step);
        } else if let Some(other) = self::dropping(&earlier) {
            also_dropped.extend(other.refs.into_iter().flatten().filter(|name| name != "HEAD"));
        } else if let Some(kept) = kept_by(&earlier).filter(|_| git.step.depends_on(earlier.step)) {
            if refs.iter().any(|name| *name == kept || name.strip_prefix("refs/heads/") == Some(&kept)) {
                unseen = None;
            }
            if earlier.verb != "merge" || !is_on_dropped_ref() {
                change.kept.push(kept);
            }
        }
    }
    if let Some(earlier) = unseen {
        return Err(earlier.runs_first());
    } else if change.dropped.is_empty() {
        return Ok(Vec::new());
    }
    change.dropped.extend(also_dropped);
    git.git().orphans(root, &change)
}

/// The revision that a command puts on a further ref, by making a branch or a tag there, merging it or pushing it.
fn kept_by(git: &GitCommand) -> Option<String> {
    let is_plain = git.arguments.flags().all(|(name, _, is_global)| is_global || matches!(name, "-q" | "-a" | "-m"));
    let revision = match git.verb {
        "branch" if is_plain && !git.has(&["-m", "-a"]) && git.first().is_some() => git.operand(1),
        "tag" if is_plain && git.first().is_some() => git.operand(1),
        "checkout" if git.has(&["-b"]) => git.first(),
        "switch" if git.has(&["--create"]) => git.first(),
        "merge" if !git.has(&["--squash", "--no-commit"]) => Some(git.first()?),
        "push" if !git.has(&["--delete", "--dry-run"]) => git.operand(1).and_then(|refspec| refspec.split(':').next()),
        _ => return None,
    };
    Some(at_that_time(git, revision.unwrap_or("HEAD"))).filter(|revision| !revision.is_empty())
}

pub fn dropped_stashes(git: &GitCommand) -> Option<Stake> {
    let action = git.first().filter(|action| git.verb == "stash" && matches!(*action, "drop" | "clear"))?;
    look(git, Kind::Stash, |Repository { root, .. }| {
        let changes_list = |it: &GitCommand| it.verb == "stash" && !matches!(it.first(), Some("list" | "show"));
        if let Some(earlier) = git.earlier().rfind(changes_list) {
            // Applying a stash and then dropping it is what `git stash pop` does.
            let is_pop = earlier.first() == Some("apply") && action == "drop" && position(&earlier) == position(git);
            let is_safe = git.step.depends_on(earlier.step)
                && (is_pop || action == "drop" && position(git) == Some(0) && stashes_own_work(&earlier, root)?);
            return if is_safe { Ok(None) } else { Err(earlier.step.runs_first()) };
        }
        let mut stashes = Vec::from_iter(git.git().stashes(root)?.into_iter().enumerate());
        if action == "drop" && !stashes.is_empty() {
            let dropped = position(git).ok_or_else(|| io::Error::other("it is not known which stash it drops"))?;
            stashes.retain(|(position, _)| *position == dropped);
            // An earlier command may take the stash's changes out of the tree again.
            if stashes.is_empty() || git.earlier().next().is_none() && git.git().is_applied(root, dropped)? {
                return Ok(None);
            }
        }
        let work = |position, message| Work::Stash { root: root.clone(), position, message };
        let stashes = stashes.into_iter().map(|(position, message)| (message.clone(), work(position, message)));
        let (messages, work) = stashes.filter(|(_, work)| !may_go(git.step.call, work)).unzip();
        Ok(Stake::of(Kind::Stash, STASHES, messages).map(|stake| Stake { work, ..stake }))
    })
}

/// Whether the command surely makes a stash, and all that goes into it [may go](may_go).
fn stashes_own_work(git: &GitCommand, root: &str) -> io::Result<bool> {
    let (call, Op::Stash { paths: [], takes }) = (git.step.call, git.op()) else { return Ok(false) };
    let is_first = git.step.earlier().all(|it| call.readers().commands.contains(&it.index));
    if !is_first || Repository::of(git)?.is_none_or(|it| it.root != root) {
        return Ok(false);
    }
    let mut taken = git.git().real_changes(root, &[String::new()], takes)?;
    taken.retain(|it| takes.lists(it) && !matches!(it.standing, Standing::Submodule | Standing::Deleted));
    Ok(!taken.is_empty() && taken.iter().all(|it| may_go(call, &Work::File(paths::join(root, &it.path)))))
}

/// Reads `stash@{2}` or `2`.
fn position(git: &GitCommand) -> Option<usize> {
    match git.operand(1) {
        Some(name) => name.trim_start_matches("stash@{").trim_end_matches('}').parse().ok(),
        None => (!git.step.command().fed).then_some(0),
    }
}
