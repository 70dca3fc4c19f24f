//! `git`: what a predicate may ask about a repository.

use mlua::{Error, Result};

use crate::host::{Status, Untracked};
use crate::lua::Context;
use crate::lua::lazy::{Member, function};
use crate::paths;

impl Context {
    fn repository(&self, folder: Option<String>) -> Result<Option<String>> {
        let Some(folder) = folder else { return Ok(self.call.host.git.root(&self.call.event.cwd)) };
        if self.origin.project.is_some() {
            self.readable(&folder)?;
        }
        Ok(self.call.host.git.root(&paths::normalize(&self.absolute(&folder, None))))
    }

    /// Asks about the state of a repository, which a replay can only see as it is today.
    fn look<T>(&self, folder: Option<String>, ask: impl FnOnce(&str) -> std::io::Result<T>) -> Result<Option<T>> {
        self.notes.borrow_mut().saw_files = true;
        self.repository(folder)?.map(|root| ask(&root).map_err(Error::runtime)).transpose()
    }

    fn status(&self, folder: Option<String>, untracked: Untracked) -> Result<Option<Vec<Status>>> {
        self.look(folder, |root| self.call.host.git.status(root, &[String::new()], untracked))
    }
}

fn paths_of(statuses: impl IntoIterator<Item = Status>) -> Vec<String> {
    statuses.into_iter().map(|status| status.path).collect()
}

pub const GIT: &[Member] = &[
    ("branch", |lua, context| {
        function(lua, context, |_, context, folder| {
            Ok(context.repository(folder)?.and_then(|root| context.call.host.git.branch(&root)))
        })
    }),
    ("root", |lua, context| function(lua, context, |_, context, folder| context.repository(folder))),
    ("is_worktree", |lua, context| {
        function(lua, context, |_, context, folder| {
            Ok(context.repository(folder)?.map(|root| context.call.host.git.is_worktree(&root)))
        })
    }),
    ("is_dirty", |lua, context| {
        function(lua, context, |_, context, folder| {
            Ok(context.status(folder, Untracked::List)?.map(|statuses| !statuses.is_empty()))
        })
    }),
    ("changed", |lua, context| {
        function(lua, context, |_, context, folder| Ok(context.status(folder, Untracked::List)?.map(paths_of)))
    }),
    ("staged", |lua, context| {
        function(lua, context, |_, context, folder| {
            let statuses = context.status(folder, Untracked::Skip)?;
            Ok(statuses.map(|statuses| paths_of(statuses.into_iter().filter(|status| status.staged))))
        })
    }),
    ("changed_on_branch", |lua, context| {
        function(lua, context, |_, context, (folder, base): (Option<String>, Option<String>)| {
            context.look(folder, |root| context.call.host.git.branch_changes(root, base.as_deref()))
        })
    }),
    ("is_tracked", |lua, context| {
        function(lua, context, |_, context, path: String| {
            let (git, path) = (&context.call.host.git, context.visible(&path)?);
            git.root(&path).map(|root| git.is_tracked(&root, &path).map_err(Error::runtime)).transpose()
        })
    }),
];
