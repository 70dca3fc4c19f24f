//! Finds the rules in force: the user's, and those of the trusted projects around the working folder.

pub mod config;
#[cfg(unix)]
pub mod index;
pub mod scan;
pub mod trust;

use std::io;
use std::path::{Path, PathBuf};
use std::sync::Arc;

use crate::agent::claude;
use crate::diagnostic::Diagnostic;
use crate::rule::{Entry, Events, Origin, Rule, Rules};
use scan::Kind;

/// `None` only if there is no home folder.
pub fn rules_folder() -> Option<PathBuf> {
    claude::folder_from("STEERHOOK_RULES_DIR").or_else(|| Some(claude::config_folder()?.join("steerhook")))
}

/// Whether to go through the index, which only the hook has reason to keep.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Reading {
    Indexed,
    Whole,
}

pub fn installed(cwd: &str, reading: Reading) -> Rules {
    in_force(rules_folder(), cwd, reading)
}

pub fn in_force(folder: Option<PathBuf>, cwd: &str, reading: Reading) -> Rules {
    let mut rules = Rules::default();
    match folder {
        Some(folder) => {
            rules.configure(&folder);
            rules.add_folder(&Arc::new(Origin { folder, project: None }), reading);
        }
        None => rules.add_fault(
            Diagnostic::error("~/.claude/steerhook", "", 1, "there is no home folder")
                .help("set HOME or STEERHOOK_RULES_DIR".to_owned()),
            Events::ALL,
        ),
    }
    match trust::List::read() {
        Ok(list) => list.around(cwd).for_each(|project| rules.add_project(project, reading)),
        Err(problem) => rules.add_fault(problem, Events::ALL),
    }
    rules
}

/// The rules in these files and folders. A file that is named must be a rule.
pub fn from_paths(paths: &[PathBuf]) -> io::Result<Rules> {
    let mut rules = Rules::default();
    let installed = rules_folder().and_then(|folder| folder.canonicalize().ok());
    for path in paths {
        let real = path
            .canonicalize()
            .map_err(|error| io::Error::new(error.kind(), format!("cannot read {}: {error}", path.display())))?;
        let own = if real.is_dir() {
            path.clone()
        } else {
            path.parent().filter(|parent| parent != &"").unwrap_or(Path::new(".")).to_owned()
        };
        // `lib/` and `config.yaml` are those of the rules folder, unless a draft has its own beside it.
        let has_own = !installed.as_ref().is_some_and(|installed| real.starts_with(installed))
            && (own.join("lib").is_dir() || own.join(config::FILE).exists());
        let origin = Arc::new(Origin { folder: installed.clone().filter(|_| !has_own).unwrap_or(own), project: None });
        if rules.programs.wrappers.is_empty() {
            rules.configure(&origin.folder);
        }
        if real.is_dir() {
            rules.add_whole(path, &origin);
        } else {
            let no_rule =
                || Rule::unreadable(path, &origin, "this file has no frontmatter; a rule begins with a line of `---`");
            rules.entries.push(Rule::read(path, &origin).unwrap_or_else(no_rule).into());
        }
    }
    Ok(rules)
}

/// A project's own rules, whether or not it is trusted. `project` has its links resolved.
pub fn of_project(project: &str) -> Rules {
    let mut rules = Rules::default();
    rules.add_project(project, Reading::Whole);
    rules
}

impl Rules {
    #[cfg_attr(not(unix), allow(unused_variables))]
    fn add_folder(&mut self, origin: &Arc<Origin>, reading: Reading) {
        #[cfg(unix)]
        if reading == Reading::Indexed && index::load(origin, &mut self.entries).is_some() {
            return;
        }
        self.add_whole(&origin.folder, origin);
    }

    fn add_whole(&mut self, folder: &Path, origin: &Arc<Origin>) {
        self.entries
            .extend(scan::folder(folder).iter().filter_map(|found| found.read(folder, origin)).map(Entry::from));
    }

    fn add_project(&mut self, project: &str, reading: Reading) {
        let settings = Path::new(project).join(".claude");
        let origin = Arc::new(Origin { folder: settings.join("steerhook"), project: Some(project.to_owned()) });
        // Trusting the home folder must not read the user's rules a second time, as a project's.
        if rules_folder().and_then(|own| own.canonicalize().ok()).is_none_or(|own| own != origin.folder) {
            self.add_folder(&origin, reading);
        }
        let is_hookify = |name: &str| name.starts_with("hookify.") && name.ends_with(".local.md");
        let names = std::fs::read_dir(&settings)
            .into_iter()
            .flatten()
            .flatten()
            .filter_map(|entry| entry.file_name().into_string().ok());
        let mut found: Vec<_> = names
            .filter(|name| is_hookify(name))
            .map(|name| scan::Found { path: name.into(), kind: Kind::Rule })
            .collect();
        found.sort_by(|a, b| a.path.cmp(&b.path));
        self.entries.extend(found.iter().filter_map(|found| found.read(&settings, &origin)).map(Entry::from));
    }

    fn configure(&mut self, folder: &Path) {
        let (wrappers, problem) = config::read(folder);
        Arc::make_mut(&mut self.programs).wrappers = wrappers;
        if let Some(problem) = problem {
            self.add_fault(problem, Events::BASH);
        }
    }

    /// A fault in a file that rules depend on is handled as a broken rule is.
    fn add_fault(&mut self, problem: Diagnostic, events: Events) {
        let name = problem.path.file_name().unwrap_or_default().to_string_lossy().into_owned();
        let (path, enabled) = (problem.path.clone(), problem.is_error());
        self.entries.push(
            Rule { name, path, enabled, events, guards: true, problems: vec![problem], ..Rule::default() }.into(),
        );
    }
}
