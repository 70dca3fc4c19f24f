//! What the rules decided about one event, with the reasons and the failures. Every command prints this.

use std::ops::Range;
use std::path::PathBuf;

use crate::effects::record::Work;
use crate::rules::Action;
use crate::text::diagnostic::Diagnostic;
use crate::world::event::Object;

const WITHHELD: &str = "[steerhook withheld this output]";

/// The outcome of evaluating rules on an event.
#[derive(Debug, Clone, Default)]
pub struct Verdict {
    /// The rules that fired, in path order.
    pub hits: Vec<Hit>,
    /// What could not be checked.
    pub failures: Vec<Failure>,
    /// The tool's whole input after rewriting.
    pub rewritten: Option<Object>,
    /// After a call: the texts of its output, if a rule has changed or withheld them.
    pub output: Option<Vec<String>>,
    /// What the user alone is told, beside the verdict.
    pub notices: Vec<String>,
    /// What rules want a copy of. They have no say in the action.
    pub(crate) keeps: Vec<Keep>,
    /// The rules that would have stopped the call, had the user not allowed it.
    pub(crate) waived: Vec<String>,
    /// Nobody can be asked, so a failure that would ask blocks.
    pub(crate) cannot_ask: bool,
    /// After a call whose output some rule may hide: how many texts it has.
    pub(crate) guarded_texts: Option<usize>,
    /// What a rewrite made of the call, in a few words.
    pub(crate) became: String,
    /// Why each rule that was tried fired or did not.
    pub(crate) trace: Vec<Step>,
    /// What predicates printed, each line with its rule.
    pub(crate) printed: Vec<(String, String)>,
    /// The rules whose predicates looked at files or at a work tree.
    pub(crate) saw_files: Vec<usize>,
}

/// A rule that fired.
#[derive(Debug, Clone, PartialEq, Eq)]
pub struct Hit {
    /// The rule's name.
    pub rule: String,
    /// What it asks for.
    pub action: Action,
    /// Its message, which may be empty.
    pub message: String,
    /// Its file.
    pub path: PathBuf,
    /// Its place among the rules.
    pub(crate) index: usize,
}

#[derive(Debug, Clone)]
pub(crate) struct Keep {
    pub what: ToKeep,
    /// For a project's rule, that project.
    pub within: Option<String>,
}

/// Paths are absolute.
#[derive(Debug, Clone, PartialEq, Eq)]
pub(crate) enum ToKeep {
    /// All of the project's unsaved work.
    Project,
    /// A file, a folder or a glob, whatever it holds.
    Path(String),
    /// A file or a folder, as far as git lacks it and it is neither build output nor scratch.
    IfUnsaved(String),
    Work(Work),
}

/// A rule that is broken, or a limit that was passed.
#[derive(Debug, Clone, PartialEq, Eq)]
pub struct Failure {
    /// The rule's name, if one rule is to blame.
    pub rule: Option<String>,
    /// What went wrong.
    pub cause: Cause,
    /// The call might have been stopped, so the user is asked; after a call, its output is withheld. Otherwise the
    /// user is only told.
    pub asks: bool,
}

/// Why something could not be checked.
#[derive(Debug, Clone, PartialEq, Eq)]
pub enum Cause {
    /// A fault in a rule's file.
    Rule(Diagnostic),
    /// A deadline, a size limit or a crash.
    Limit(String),
}

#[derive(Debug, Clone)]
pub(crate) struct Step {
    pub index: usize,
    pub reason: Reason,
}

/// Why a rule fired or did not. Later variants got further, and say more.
#[derive(Debug, Clone, PartialEq, Eq)]
pub(crate) enum Reason {
    Disabled,
    OtherEvent,
    OtherTool,
    /// No command matches `runs`.
    NotRun,
    /// The call lacks the field of the test with this index.
    Lacks(usize),
    NoMatch(usize),
    /// The test would match here, were it not data.
    OnlyInData(usize, Range<usize>),
    Excluded,
    /// `after_changing`, `must_run` or `must_pass` finds nothing left to do.
    NotDue(&'static str),
    CheckPassed,
    NoOpinion,
    AlreadySaid,
    /// It would approve, but for this.
    Unapproved(String),
    /// The rule is broken.
    Failed(Diagnostic),
    /// With the place and the text of the match, and the file that was tried.
    Fired {
        matched: Option<(Range<usize>, String)>,
        file: Option<String>,
    },
}

impl From<Diagnostic> for Reason {
    fn from(problem: Diagnostic) -> Reason {
        Reason::Failed(problem)
    }
}

impl Reason {
    /// For a rule with a check, whether that has had its turn.
    pub fn has_checked(&self) -> bool {
        matches!(self, Reason::CheckPassed | Reason::NoOpinion | Reason::Failed(_) | Reason::Fired { .. })
    }

    pub fn rank(&self) -> u8 {
        match self {
            Reason::Disabled | Reason::OtherEvent | Reason::OtherTool | Reason::Lacks(_) => 0,
            Reason::NotRun | Reason::NoMatch(_) => 1,
            Reason::OnlyInData(..) => 2,
            Reason::Excluded | Reason::NotDue(_) | Reason::CheckPassed | Reason::NoOpinion => 3,
            Reason::AlreadySaid | Reason::Unapproved(_) => 3,
            Reason::Failed(_) => 4,
            Reason::Fired { .. } => 5,
        }
    }
}

impl Verdict {
    /// The action that decides; `None` if nothing fired.
    pub fn action(&self) -> Option<Action> {
        let on_failure = if self.cannot_ask { Action::Block } else { Action::Ask };
        let failed = self.failures.iter().any(|failure| failure.asks).then_some(on_failure);
        self.hits.iter().map(|hit| hit.action).chain(failed).max()
    }

    /// Puts a note in the place of the call's output.
    pub(crate) fn withhold(&mut self) {
        let mut texts = vec![String::new(); self.guarded_texts.unwrap_or(0)];
        if let Some(first) = texts.first_mut() {
            WITHHELD.clone_into(first);
        }
        self.output = Some(texts);
    }

    /// The verdict so far, cut short: a block stands, and nothing else can be trusted.
    pub(crate) fn interrupted(&self, cause: String, before_call: bool) -> Verdict {
        let Verdict { cannot_ask, guarded_texts, .. } = *self;
        let (mut hits, mut failures) = (self.hits.clone(), self.failures.clone());
        hits.retain(|hit| !matches!(hit.action, Action::Approve | Action::Rewrite));
        failures.push(Failure { rule: None, cause: Cause::Limit(cause), asks: before_call || guarded_texts.is_some() });
        let mut verdict = Verdict { hits, failures, cannot_ask, guarded_texts, ..Verdict::default() };
        if verdict.guarded_texts.is_some() {
            verdict.withhold();
        }
        verdict
    }
}

impl std::fmt::Display for Failure {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        match &self.cause {
            Cause::Limit(cause) => write!(f, "steerhook could not check this: {cause}."),
            Cause::Rule(problem) => {
                write!(f, "steerhook could not apply `{}`: {problem}", self.rule.as_deref().unwrap_or_default())?;
                if problem.source.trim().is_empty() { Ok(()) } else { write!(f, "\n    {}", problem.source.trim()) }
            }
        }
    }
}
