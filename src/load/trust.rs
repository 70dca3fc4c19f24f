//! The list of projects whose own rules are read.
//!
//! It lives beside Claude Code's settings and not among the rules, which people share and sync.

use std::collections::{BTreeMap, BTreeSet};
use std::io::{self, ErrorKind};
use std::path::PathBuf;

use serde::{Deserialize, Serialize};

use super::projects::Place;
use crate::agents;
use crate::bounds::MAX_SMALL_FILE;
use crate::rules::{Entry, Rule, Rules};
use crate::text::diagnostic::Diagnostic;
use crate::text::paths;
use crate::world::disk;

const VERSION: u64 = 1;

#[derive(Debug, Serialize, Deserialize)]
pub struct List {
    version: u64,
    /// Absolute, with links resolved. Each stands for the same folder in the repository's worktrees too.
    pub projects: BTreeSet<String>,
    /// The commands that each of them may run as checks.
    #[serde(default, skip_serializing_if = "BTreeMap::is_empty")]
    pub checks: BTreeMap<String, BTreeSet<String>>,
}

fn file() -> io::Result<PathBuf> {
    agents::config_folder()
        .map(|folder| folder.join("steerhook-trust.json"))
        .ok_or_else(|| io::Error::new(ErrorKind::NotFound, "there is no home folder"))
}

/// Whether the rules of this project are read.
pub fn covers(project: &str) -> bool {
    let place = Place::at(project);
    let is_it = |trusted: &String| place.under(trusted).is_some_and(|found| paths::same(&found.root, project));
    List::read().is_ok_and(|list| list.projects.iter().any(is_it))
}

/// What a user types to trust a project.
pub fn command_for(project: &str) -> String {
    format!("steerhook trust {}", crate::shell::quote(project))
}

/// What to tell the user, if this is a project's rule whose check was not there, as it is now, at `steerhook trust`.
pub fn unconfirmed(rule: &Rule) -> Option<String> {
    let (project, check) = (rule.origin.project.as_ref()?, rule.check.as_ref()?);
    let trusted = List::read().ok().and_then(|mut list| list.checks.remove(&Place::at(project).in_main_checkout()));
    (!trusted.is_some_and(|checks| checks.contains(&check.text))).then(|| {
        let (path, command) = (rule.path.display(), command_for(project));
        format!("The check in {path} is new or has changed, and does not run. Review it, then run `{command}`.")
    })
}

pub fn unconfirmed_among(rules: &Rules) -> Vec<String> {
    let checks = rules.entries.iter().filter(|entry| entry.gate.has_check && entry.is_on());
    checks.filter_map(Entry::rule).filter_map(unconfirmed).collect()
}

impl List {
    pub fn read() -> Result<List, Diagnostic> {
        let fault = |text: &str, line, cause: String| Diagnostic::error(file().unwrap_or_default(), text, line, cause);
        let text = match file().and_then(|file| disk::read_text(&file, MAX_SMALL_FILE)) {
            Ok(text) => text,
            Err(error) if matches!(error.kind(), ErrorKind::NotFound | ErrorKind::NotADirectory) => {
                return Ok(List { version: VERSION, projects: BTreeSet::new(), checks: BTreeMap::new() });
            }
            Err(error) => return Err(fault("", 1, format!("cannot read the list of trusted projects: {error}"))),
        };
        let damaged = |error: serde_json::Error| {
            fault(&text, error.line(), format!("the list of trusted projects is damaged: {error}"))
                .help("mend it, or remove it and run `steerhook trust` again".to_owned())
        };
        let value = serde_json::from_str(&text).map_err(damaged)?;
        super::settings::check_version(&file().unwrap_or_default(), &text, &value, VERSION)?;
        serde_json::from_str(&text).map_err(damaged)
    }

    /// Reads, changes and writes the list while other changes wait.
    pub fn change<T>(change: impl FnOnce(&mut List) -> T) -> io::Result<T> {
        let file = file()?;
        let _lock = super::settings::lock()?;
        let mut list = List::read().map_err(|problem| io::Error::other(problem.to_string()))?;
        let outcome = change(&mut list);
        list.checks.retain(|project, checks| list.projects.contains(project) && !checks.is_empty());
        disk::save(&file, (serde_json::to_string_pretty(&list)? + "\n").as_bytes()).map(|()| outcome)
    }
}
