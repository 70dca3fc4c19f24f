//! `git`: what a predicate may ask about a repository.

use std::collections::{BTreeMap, BTreeSet};

use mlua::{Error, Result, Table, Value};

use crate::facts::loss::staging;
use crate::facts::outgoing;
use crate::lua::Vm;
use crate::text::paths;
use crate::world::Untracked;

pub fn member(vm: &Vm, name: &str) -> Result<Value> {
    match name {
        "git.root" => vm.function(Vm::repository),
        "git.branch" => {
            vm.function(|vm, folder| Ok(vm.repository(folder)?.and_then(|root| vm.call.host.git.branch(&root))))
        }
        "git.is_worktree" => {
            vm.function(|vm, folder| Ok(vm.repository(folder)?.map(|root| vm.call.host.git.is_worktree(&root))))
        }
        "git.is_dirty" => vm.function(|vm, folder| Ok(changed(vm, folder, false)?.map(|files| !files.is_empty()))),
        "git.changed" => vm.function(|vm, folder| changed(vm, folder, false)),
        "git.staged" => vm.function(|vm, folder| changed(vm, folder, true)),
        "git.changed_on_branch" => vm.function(|vm, (folder, base): (_, Option<String>)| {
            look(vm, folder, |root| vm.call.host.git.branch_changes(root, base.as_deref()))
        }),
        "git.would_commit" => vm.function(|vm, command| {
            let mut all: Option<BTreeSet<String>> = None;
            for (index, _) in git_commands(vm, command)? {
                if let Some(files) = staging::committed(&vm.call, index).map_err(Error::runtime)? {
                    all.get_or_insert_default().extend(files);
                }
            }
            Ok(all.map(Vec::from_iter))
        }),
        "git.would_add" => vm.function(|vm, command| {
            let mut added = BTreeMap::<String, Vec<String>>::new();
            for (index, root) in git_commands(vm, command)? {
                for file in outgoing::of(&vm.call, index, &root).map_err(Error::runtime)? {
                    let lines = outgoing::new_lines(&file.old, &file.new);
                    if !lines.is_empty() && vm.may_see_text(&paths::join(&root, &file.path)) {
                        added.entry(file.path).or_default().extend(lines.into_iter().map(|(_, line)| line));
                    }
                }
            }
            Ok(added)
        }),
        "git.new_lines" => vm.function(|vm, path: String| {
            let (host, real) = (&vm.call.host, vm.readable(&path)?);
            let Some(root) = host.git.root(&real) else { return Ok(None) };
            Ok(Some(BTreeMap::from_iter(outgoing::uncommitted_lines(host, &root, &real).map_err(Error::runtime)?)))
        }),
        "git.is_tracked" => vm.function(|vm, path: String| {
            let (git, path) = (&vm.call.host.git, vm.visible(&path)?);
            git.root(&path).map(|root| git.is_tracked(&root, &path).map_err(Error::runtime)).transpose()
        }),
        _ => super::unknown(name),
    }
}

impl Vm {
    /// The root of the work tree around a folder, or around the call's own.
    pub fn repository(&self, folder: Option<String>) -> Result<Option<String>> {
        let Some(folder) = folder else { return Ok(self.call.host.git.root(&self.call.event.cwd)) };
        if self.confined_to().is_some() {
            self.visible(&folder)?;
        }
        Ok(self.call.host.git.root(&self.resolve(&folder, None)))
    }
}

/// Asks about the state of a repository.
fn look<T>(vm: &Vm, folder: Option<String>, ask: impl FnOnce(&str) -> std::io::Result<T>) -> Result<Option<T>> {
    vm.note_look_at_files();
    vm.repository(folder)?.map(|root| ask(&root).map_err(Error::runtime)).transpose()
}

fn changed(vm: &Vm, folder: Option<String>, only_staged: bool) -> Result<Option<Vec<String>>> {
    look(vm, folder, |root| {
        let untracked = if only_staged { Untracked::Skip } else { Untracked::List };
        let statuses = vm.call.host.git.status(root, &[String::new()], untracked)?;
        Ok(statuses.into_iter().filter(|status| status.staged || !only_staged).map(|status| status.path).collect())
    })
}

/// This command of the call or else all of them, as far as they run git in a repository, each with its root.
fn git_commands(vm: &Vm, command: Option<Table>) -> Result<Vec<(usize, String)>> {
    vm.note_look_at_files();
    let foreign = || Error::runtime("it takes a command from `call.commands` or `shell.find`");
    let chosen = command.map(|command| vm.index_in_call(&command).ok_or_else(foreign)).transpose()?;
    let mut found = Vec::new();
    for (index, command) in vm.call.commands().iter().enumerate() {
        if command.program == "git" && chosen.is_none_or(|chosen| chosen == index) {
            found.extend(vm.repository(command.cwd.as_deref().map(str::to_owned))?.map(|root| (index, root)));
        }
    }
    Ok(found)
}
