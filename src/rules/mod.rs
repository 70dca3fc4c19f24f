//! A rule file's text to a [`Rule`]. A broken rule keeps the parts that could be read, beside its problems,
//! so that the engine can tell which calls it was meant for.

mod build;
pub mod check;
mod condition;
mod events;
pub mod examples;
pub mod findings;
pub mod frontmatter;
mod gate;
pub mod packs;
mod predicate;
pub mod set;
mod validate;
pub mod yaml;

use std::collections::BTreeMap;
use std::path::{Path, PathBuf};
use std::sync::Arc;

pub use check::{Check, Checked};
pub use condition::{OPERATORS, Operator, Requirement, Test, ToolMatcher};
pub use events::Events;
pub use gate::Gate;
pub use predicate::Predicate;
pub use set::{Entry, Rules};

use crate::bounds::MAX_SMALL_FILE;
use crate::effects::{Field, Finding};
use crate::shell::programs::Phrase;
use crate::text::diagnostic::Diagnostic;
use crate::text::paths;
use crate::text::pattern::{Pattern, Replacement};
use crate::world::disk;

/// What a rule asks for. The order is the precedence: the greatest action that fired decides.
#[derive(Debug, Clone, Copy, PartialEq, Eq, PartialOrd, Ord, serde::Serialize)]
#[serde(rename_all = "lowercase")]
pub enum Action {
    /// A copy is kept, for `steerhook undo`. Nobody is told.
    Keep,
    /// No objection. It never skips a permission prompt.
    Allow,
    /// The call goes on, with a message.
    Warn,
    /// The call skips the permission prompt.
    Approve,
    /// The call is changed.
    Rewrite,
    /// The call waits for the user.
    Ask,
    /// The call is denied.
    Block,
}

impl Action {
    pub(crate) const ALL: [Action; 7] =
        [Action::Block, Action::Ask, Action::Rewrite, Action::Approve, Action::Warn, Action::Allow, Action::Keep];

    /// The word for it in rule files.
    pub fn name(self) -> &'static str {
        match self {
            Action::Keep => "keep",
            Action::Allow => "allow",
            Action::Warn => "warn",
            Action::Approve => "approve",
            Action::Rewrite => "rewrite",
            Action::Ask => "ask",
            Action::Block => "block",
        }
    }

    pub(crate) fn named(word: &str) -> Option<Action> {
        let word = match word.to_ascii_lowercase().as_str() {
            "deny" => "block",
            "confirm" => "ask",
            _ => word,
        };
        Action::ALL.into_iter().find(|action| action.name().eq_ignore_ascii_case(word))
    }
}

/// Whose rule it is.
#[derive(Debug, Default)]
pub struct Origin {
    /// The rules folder, which holds `lib/`.
    pub folder: PathBuf,
    /// For a trusted project's rule, that project with links resolved.
    pub project: Option<String>,
}

impl Origin {
    /// In a worktree, the rules folder may be that of the trusted checkout.
    pub fn holds(&self, project: &str, real: &str) -> bool {
        paths::is_within(real, project) || paths::is_within(real, &paths::from_native(&self.folder))
    }

    /// A project's rule may not read outside the project, through a link or otherwise.
    pub fn read(&self, path: &Path) -> std::io::Result<Vec<u8>> {
        match &self.project {
            Some(project) if !self.holds(project, &disk::real_path(&paths::from_native(path))) => {
                Err(std::io::Error::other("it lies outside the trusted project"))
            }
            _ => disk::read(path, MAX_SMALL_FILE),
        }
    }
}

#[derive(Debug, Default)]
pub struct Rule {
    pub name: String,
    pub path: PathBuf,
    pub origin: Arc<Origin>,
    pub enabled: bool,
    pub events: Events,
    /// `None` if the file names none.
    pub action: Option<Action>,
    pub tools: Option<ToolMatcher>,
    /// `pattern`, if there is one, and then the conditions.
    pub tests: Vec<Test>,
    pub exclude: Option<Pattern>,
    pub runs: Vec<Phrase>,
    pub exclude_runs: Vec<Phrase>,
    pub requirement: Requirement,
    pub check: Option<Check>,
    pub predicate: Option<Predicate>,
    pub reads: Vec<String>,
    pub once: bool,
    pub replacement: Option<Replacement>,
    pub message: String,
    pub description: String,
    /// It could stop a tool call or hide its output, so its failure must not pass for consent.
    pub guards: bool,
    /// A key that means nothing to this version. To a later one, it may narrow the rule.
    pub unknown_key: Option<String>,
    pub problems: Vec<Diagnostic>,
    /// The file, with plain line ends.
    pub text: String,
    /// The line of each key.
    pub lines: BTreeMap<&'static str, usize>,
    pub body_line: usize,
}

impl Rule {
    /// `None` for a file without frontmatter, which is no rule.
    pub fn read(path: &Path, origin: &Arc<Origin>) -> Option<Rule> {
        match origin.read(path) {
            Ok(bytes) => Rule::parse(&bytes, path, origin),
            Err(error) => Some(Rule::unreadable(path, origin, &format!("cannot read this file: {error}"))),
        }
    }

    pub fn parse(bytes: &[u8], path: &Path, origin: &Arc<Origin>) -> Option<Rule> {
        build::rule(bytes, Rule::blank(path, origin))
    }

    /// Nothing is known about it, so it might have stopped any call.
    pub fn unreadable(path: &Path, origin: &Arc<Origin>, cause: &str) -> Rule {
        Rule { guards: true, problems: vec![Diagnostic::error(path, "", 1, cause)], ..Rule::blank(path, origin) }
    }

    fn blank(path: &Path, origin: &Arc<Origin>) -> Rule {
        let file = path.file_name().unwrap_or_default().to_string_lossy();
        let name = file.get(..file.len().saturating_sub(3)).filter(|_| is_markdown(path)).unwrap_or(&file);
        let name = name.strip_suffix(".local").unwrap_or(name);
        let name = name.strip_prefix("hookify.").unwrap_or(name).to_owned();
        Rule { name, path: path.to_owned(), origin: origin.clone(), enabled: true, ..Rule::default() }
    }

    pub fn action(&self) -> Action {
        self.action.unwrap_or(Action::Warn)
    }

    pub fn pattern(&self) -> Option<&Test> {
        self.tests.first().filter(|test| test.field == Field::Main)
    }

    /// The events that it is tried on. A rule for any tool that looks for a path also sees the shell's files.
    pub fn reach(&self) -> Events {
        let seeks_path = self.tests.iter().any(|test| test.field == Field::FilePath && !test.negated);
        let sees_files = seeks_path && self.events.any(Events::TOOL);
        if sees_files { self.events | Events::FILE | Events::READ } else { self.events }
    }

    /// Whether it is about just those commands that only read.
    pub fn selects_readers(&self) -> bool {
        self.tests.iter().any(|test| test.field == Field::ReadOnly && !test.negated && test.text == "true")
    }

    /// Whether its conditions depend on what is on the disk.
    pub fn looks_at_files(&self) -> bool {
        self.tests.iter().any(|test| match test.field {
            Field::Finding(finding) => finding != Finding::SecretsFound,
            field => field == Field::ResultingText,
        })
    }

    /// Whether it may ask what the session has done. A module or a Lua file may come to ask without the index
    /// seeing it change.
    pub fn reads_session(&self) -> bool {
        let may_ask = |Predicate { code, path, .. }: &Predicate| {
            let requires_own_module = code.matches("require").count() > code.matches("(\"steerhook.").count();
            code.contains("session.") || requires_own_module || *path != self.path
        };
        self.predicate.as_ref().is_some_and(may_ask)
            || self.check.is_some() && self.events.any(Events::STOP | Events::SUBAGENT_STOP)
            || !self.requirement.is_empty()
            || self.tests.iter().any(|test| test.field.is_history() && test.field != Field::Transcript)
    }

    pub fn first_error(&self) -> Option<&Diagnostic> {
        self.problems.iter().find(|problem| problem.is_error())
    }

    /// The line of a key, or the top of the file if the rule lacks it.
    pub fn line_of(&self, key: &str) -> usize {
        self.lines.get(key).copied().unwrap_or(1)
    }

    pub fn error(&self, line: usize, message: impl Into<String>) -> Diagnostic {
        Diagnostic::error(&self.path, &self.text, line, message)
    }

    /// An error with its remedy.
    fn fault(&self, line: usize, message: &str, help: &str) -> Diagnostic {
        self.error(line, message).help(help.to_owned())
    }
}

/// What the user runs to let a call past the rule with this name.
pub fn allow_command(name: &str) -> String {
    let end_of_options = if name.starts_with('-') { "-- " } else { "" };
    format!("steerhook allow {end_of_options}{}", shell_words::quote(name))
}

pub fn is_markdown(path: &Path) -> bool {
    path.extension().is_some_and(|extension| extension.eq_ignore_ascii_case("md"))
}
