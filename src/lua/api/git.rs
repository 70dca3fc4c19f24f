//! `git`.

use mlua::{Error, Result};

use crate::host::Change;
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

    fn changes(&self, folder: Option<String>) -> Result<Option<Vec<Change>>> {
        self.notes.borrow_mut().saw_files = true;
        self.repository(folder)?.map(|root| self.call.host.git.changes(&root).map_err(Error::runtime)).transpose()
    }

    fn changed_paths(&self, folder: Option<String>, only_staged: bool) -> Result<Option<Vec<String>>> {
        let paths = |changes: Vec<Change>| {
            changes.into_iter().filter(|change| change.staged || !only_staged).map(|change| change.path).collect()
        };
        Ok(self.changes(folder)?.map(paths))
    }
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
        function(lua, context, |_, context, folder| Ok(context.changes(folder)?.map(|changes| !changes.is_empty())))
    }),
    ("changed", |lua, context| function(lua, context, |_, context, folder| context.changed_paths(folder, false))),
    ("staged", |lua, context| function(lua, context, |_, context, folder| context.changed_paths(folder, true))),
    ("is_tracked", |lua, context| {
        function(lua, context, |_, context, path: String| {
            let (git, path) = (&context.call.host.git, context.visible(&path)?);
            git.root(&path).map(|root| git.is_tracked(&root, &path).map_err(Error::runtime)).transpose()
        })
    }),
];
