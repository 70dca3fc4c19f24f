//! The branch on which each command of a line runs, after any `cd`, `git -C` and `git switch` before it.

use std::collections::BTreeMap;

use super::{GitCommand, Op};
use crate::effects::Call;
use crate::text::paths;

#[derive(Debug, Clone, Default, PartialEq, Eq)]
pub struct Branch {
    /// Empty outside a repository, and when `HEAD` is detached.
    pub name: String,
    /// If not, `name` is the likeliest one. A guard may go by it, and an approval may not.
    pub certain: bool,
}

/// Where a work tree's `HEAD` is at some point of the line.
struct Head {
    name: String,
    is_known: bool,
    previous: Option<String>,
    /// The command that put it there, which may have failed.
    moved_by: Option<usize>,
}

impl Call {
    /// The branch where this command of the call's line runs.
    pub fn branch_at(&self, command: usize) -> Branch {
        self.once(|| branches(self)).get(command).cloned().unwrap_or_default()
    }
}

/// The branch of each command, in the order of the line's commands.
fn branches(call: &Call) -> Vec<Branch> {
    let mut branches = vec![Branch::default(); call.commands().len()];
    // By the root of their work tree.
    let mut heads: BTreeMap<String, Head> = BTreeMap::new();
    let mut roots: BTreeMap<&str, Option<String>> = BTreeMap::new();
    for step in call.steps() {
        let (index, command, folder) = (step.index, step.command(), step.folder());
        let on_disk = roots.entry(folder).or_insert_with(|| call.host.git.root(folder));
        let is_root = |above: &&str| heads.contains_key(*above) || Some(*above) == on_disk.as_deref();
        let root = paths::ancestors(folder).find(is_root).map(str::to_owned).or_else(|| on_disk.clone());
        let Some(root) = root else {
            branches[index].certain = command.cwd.is_some();
            continue;
        };
        let on_disk = || Head::new(Some(call.host.git.branch(&root).unwrap_or_default()), None);
        let head = heads.entry(root.clone()).or_insert_with(on_disk);
        let has_moved = |switch: usize| step.depends_on(step.other(switch));
        let certain = head.is_known && command.cwd.is_some() && head.moved_by.is_none_or(has_moved);
        branches[index] = Branch { name: head.name.clone(), certain };

        match GitCommand::of(step) {
            _ if command.cwd.is_none() => {}
            Some(git) if git.verb == "worktree" => heads.extend(new_work_tree(&git)),
            Some(git) => head.follow(&git, &root),
            None if matches!(&*command.program, "gh" | "glab") => {
                head.is_known &= !command.arguments().matches("pr|mr checkout");
            }
            None => {}
        }
    }
    branches
}

impl Head {
    fn new(name: Option<String>, moved_by: Option<usize>) -> Head {
        Head { is_known: name.is_some(), name: name.unwrap_or_default(), previous: None, moved_by }
    }

    fn follow(&mut self, git: &GitCommand, root: &str) {
        let Some(name) = created(git).or_else(|| switched_to(git, root)) else { return };
        let next = match name {
            // Whatever a new branch is called, it is not the one that is left.
            _ if is_unknown(git, name) => created(git).map(str::to_owned),
            "-" | "@{-1}" => self.previous.take(),
            _ => Some(name.to_owned()),
        };
        let was_known = std::mem::replace(&mut self.is_known, next.is_some() && !is_unknown(git, name));
        if let Some(next) = next {
            self.previous = was_known.then_some(std::mem::replace(&mut self.name, next));
            self.moved_by = Some(git.step.index);
        }
    }
}

fn is_unknown(git: &GitCommand, name: &str) -> bool {
    git.step.command().fed || git.step.command().args.iter().any(|word| word.computed && word.value == name)
}

/// The branch that it makes and goes to.
fn created<'a>(git: &GitCommand<'a>) -> Option<&'a str> {
    match git.verb {
        "switch" => git.arguments.flag_value(&["-c", "-C", "--create", "--force-create", "--orphan"]),
        "checkout" | "worktree" => git.arguments.flag_value(&["-b", "-B", "--orphan"]),
        _ => None,
    }
}

/// The folder of `git worktree add`, and its `HEAD`.
fn new_work_tree(git: &GitCommand) -> Option<(String, Head)> {
    let path = git.operand(1).filter(|_| git.first() == Some("add"))?;
    let branch = created(git).or(git.operand(2)).unwrap_or(paths::basename(path));
    let name = (!is_unknown(git, branch)).then(|| if git.has(&["--detach"]) { "" } else { branch }.to_owned());
    Some((paths::resolve(git.step.folder(), path), Head::new(name, Some(git.step.index))))
}

/// Any other branch that it goes to, or an empty name if it detaches `HEAD`.
fn switched_to<'a>(git: &'a GitCommand, root: &str) -> Option<&'a str> {
    match git.verb {
        "switch" | "checkout" if git.has(&["--detach"]) => Some(""),
        "switch" | "checkout" if git.has(&["-t", "--track"]) => git.first()?.splitn(2, '/').last(),
        "checkout" => match git.op() {
            Op::Switch { revision } => checked_out(git, root, &revision.value),
            Op::PutBack { paths: [], revision, .. } => checked_out(git, root, revision?),
            _ => None,
        },
        "switch" => git.first(),
        "rebase" => git.operand(1),
        "stash" if git.first() == Some("branch") => git.operand(1),
        "branch" if git.has(&["-m", "-M", "--move"]) && git.operands.len() == 1 => git.first(),
        _ => None,
    }
}

/// The branch that a checkout of this revision is on: empty for a commit or a tag, and `None` if it stays.
fn checked_out<'a>(git: &GitCommand, root: &str, name: &'a str) -> Option<&'a str> {
    let has = |kind| git.has_ref(root, kind, name);
    let is_hash = name.len() >= 7 && name.bytes().all(|byte| byte.is_ascii_hexdigit());
    let is_commit = !has("heads") && (is_hash || name.contains(['~', '^']) || has("tags") || has("remotes"));
    (name != "HEAD").then_some(if is_commit { "" } else { name })
}
