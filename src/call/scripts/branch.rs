//! The branch on which each command of a line runs, after any `cd`, `git -C` and `git switch` before it.

use std::collections::BTreeMap;

use crate::call::Call;
use crate::paths;
use crate::programs::Arguments;
use crate::shell::{Command, Line};

#[derive(Debug, Clone, Default, PartialEq, Eq)]
pub struct Branch {
    /// Empty outside a repository, and when `HEAD` is detached.
    pub name: String,
    /// If not, `name` is the last one that was known. A guard may go by it, and an approval may not.
    pub certain: bool,
}

/// The branch of each command, in the order of the line's commands.
struct Branches(Vec<Branch>);

/// Where a work tree's `HEAD` is, and where it was before.
struct Head {
    now: Branch,
    previous: Option<String>,
}

impl Call {
    /// The branch where this command of the call's line runs.
    pub fn branch_at(&self, command: usize) -> Branch {
        let all = self.once(|| Branches(self.script().map(|script| self.branches(&script.line)).unwrap_or_default()));
        all.0.get(command).cloned().unwrap_or_default()
    }

    fn branches(&self, line: &Line) -> Vec<Branch> {
        let mut turns: Vec<usize> = (0..line.commands.len()).collect();
        turns.sort_by_key(|index| line.commands[*index].order);
        let mut branches = vec![Branch::default(); turns.len()];
        let mut roots: BTreeMap<&str, Option<String>> = BTreeMap::new();
        let mut heads: BTreeMap<String, Head> = BTreeMap::new();
        for index in turns {
            let command = &line.commands[index];
            let folder = command.cwd.as_deref().unwrap_or(&self.event.cwd);
            let Some(root) = roots.entry(folder).or_insert_with(|| self.host.git.root(folder)) else {
                branches[index].certain = command.cwd.is_some();
                continue;
            };
            let head = heads.entry(root.clone()).or_insert_with(|| Head {
                now: Branch { name: self.host.git.branch(root).unwrap_or_default(), certain: true },
                previous: None,
            });
            branches[index] =
                Branch { name: head.now.name.clone(), certain: head.now.certain && command.cwd.is_some() };
            if command.program == "git" && command.cwd.is_some() {
                match self.destination(command, folder) {
                    Destination::Stays => {}
                    Destination::Named(name) => head.move_to(name),
                    Destination::Previous if head.previous.is_some() => {
                        let previous = head.previous.take().unwrap_or_default();
                        head.move_to(previous);
                    }
                    Destination::Previous | Destination::Unknown => head.now.certain = false,
                }
            }
        }
        branches
    }

    fn destination(&self, git: &Command, folder: &str) -> Destination {
        let arguments = git.arguments();
        let operands: Vec<&str> = arguments.operands().collect();
        let is_path = |name: &str| self.host.files.entry(&paths::resolve(folder, name)).is_some();
        let names_paths = git.args.iter().any(|word| word.value == "--") || arguments.has_flag(&["-p", "--patch"]);
        let name = match (created_branch(&arguments, &operands), &operands[..]) {
            (Some(name), _) => name,
            (None, ["switch" | "checkout", ..]) if arguments.has_flag(&["--detach", "-d"]) => "",
            (None, ["checkout", name]) if names_paths || is_path(name) => return Destination::Stays,
            (None, ["switch" | "checkout", name]) if arguments.has_flag(&["-t", "--track"]) => {
                name.split_once('/').map_or(*name, |(_remote, branch)| branch)
            }
            (None, ["switch" | "checkout", name]) => name,
            (None, ["branch", name]) if arguments.has_flag(&["-m", "-M", "--move"]) => name,
            (None, ["rebase", _, name] | ["stash", "branch", name, ..]) => name,
            _ => return Destination::Stays,
        };
        match name {
            _ if git.fed || git.args.iter().any(|word| word.computed && word.value == name) => Destination::Unknown,
            "-" | "@{-1}" => Destination::Previous,
            "HEAD" => Destination::Stays,
            _ if name.contains(['~', '^']) || name.starts_with("origin/") => Destination::Named(String::new()),
            _ => Destination::Named(name.to_owned()),
        }
    }
}

/// Where a git command leaves `HEAD`.
enum Destination {
    Stays,
    /// Empty for a detached one.
    Named(String),
    Previous,
    Unknown,
}

fn created_branch<'a>(arguments: &Arguments<'a>, operands: &[&str]) -> Option<&'a str> {
    match *operands.first()? {
        "switch" => arguments.flag_value(&["-c", "-C", "--create", "--force-create", "--orphan"]),
        "checkout" => arguments.flag_value(&["-b", "-B", "--orphan"]),
        _ => None,
    }
}

impl Head {
    fn move_to(&mut self, name: String) {
        let before = std::mem::replace(&mut self.now, Branch { name, certain: true });
        self.previous = before.certain.then_some(before.name);
    }
}
