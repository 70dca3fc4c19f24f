//! When a rule's `check` is due, and what comes of its result. Running it is up to whoever calls the engine.

use std::collections::BTreeSet;
use std::rc::Rc;

use serde::{Deserialize, Serialize};
use xxhash_rust::xxh3::{Xxh3, xxh3_64_with_seed};

use super::judge::{Decision, Judge, owner};
use super::verdict::Reason;
use crate::effects::{Call, command_of};
use crate::lua::Answer;
use crate::rules::{Action, Check, Checked, Rule};
use crate::text::paths;
use crate::world::Entry;
use crate::world::event::Kind;

/// How much of the end of each stream a message quotes.
const MAX_LINES: usize = 60;
const MAX_BYTES: usize = 4000;
const UNCHANGED: &str = "Its check still fails, and nothing has changed since the agent was sent back for that.";
const NO_CHANGE: &str = "no file has changed since its check last passed";
/// The owner of these notes in the session's state.
const CHECKS: &str = "checks";

/// A check that is due.
pub struct Job<'a> {
    pub call: &'a Call,
    pub rule: &'a Rule,
    pub check: &'a Check,
    pub root: &'a str,
    /// From the root.
    pub files: &'a [String],
}

pub type Runner<'a> = &'a dyn Fn(&Job<'_>) -> Result<Checked, NotRun>;

pub enum NotRun {
    /// The rule is broken, for this cause.
    Failed(String),
    /// The check is not in force, and the user is told this.
    Refused(String),
}

/// What the session remembers of one check, as digests.
#[derive(Default, Serialize, Deserialize)]
struct Notes {
    /// Each file as it was when the check last passed, in order.
    passed: Vec<u64>,
    /// The files of the last run that did not pass.
    tried: Option<u64>,
    /// The last failure that blocked a stop, with all that had changed by then.
    blocked: Option<u64>,
}

fn digest(parts: impl IntoIterator<Item = u64>) -> u64 {
    let mut digest = Xxh3::new();
    parts.into_iter().for_each(|part| digest.update(&part.to_le_bytes()));
    digest.digest()
}

impl Judge<'_> {
    /// Runs the check in each work tree where it is due, until the rule has something to say.
    pub fn with_check(&self, check: &Check) -> Result<Decision, Reason> {
        let mut outcome = Err(Reason::NotDue(NO_CHANGE));
        for root in self.work_trees()? {
            outcome = self.with_check_in(root, check);
            if matches!(outcome, Ok(_) | Err(Reason::Failed(_))) {
                break;
            }
        }
        outcome
    }

    fn with_check_in(&self, root: String, check: &Check) -> Result<Decision, Reason> {
        let (call, rule, memory) = (self.trial.call, self.trial.rule, &self.run.memory);
        let run = self.run.options.run_check.ok_or(Reason::NotDue(
            "only the hook and `eval --run-checks` run its check; an example gives the result under `check`",
        ))?;
        let key = format!("{} {root} {}", owner(rule), check.text);
        let mut notes: Notes = serde_json::from_value(memory.get(CHECKS, &key).unwrap_or_default()).unwrap_or_default();

        let (versions, due) = self.changes(&root, &notes)?;
        let has_paths = rule.requirement.after_changing.is_some();
        let is_file = |path: &String| call.host.files.entry(&paths::join(&root, path)) == Some(Entry::File);
        let files: Vec<String> = due.iter().filter(|path| is_file(path)).cloned().collect();
        // A file that it passed with has since been removed or put back.
        let has_fewer = !versions.is_empty() && versions != notes.passed;
        if has_paths && due.is_empty() && !has_fewer || check.takes_files() && files.is_empty() {
            return Err(Reason::NotDue(NO_CHANGE));
        }
        let tried = has_paths.then(|| digest(versions.iter().copied()));
        if call.event.output().is_some() && has_paths && notes.tried == tried {
            return Err(Reason::AlreadySaid);
        }

        // Other hooks of the session must not wait for the check.
        let _ = memory.commit();
        let decision = match run(&Job { call, rule, check, root: &root, files: &files }) {
            Ok(checked) => self.judge_result(Rc::new(Checked { files, ..checked }), &mut notes),
            Err(NotRun::Failed(cause)) => Err(rule.error(rule.line_of("check"), cause).into()),
            Err(NotRun::Refused(notice)) => Ok(Decision::Notice(notice)),
        };
        match decision {
            Err(Reason::CheckPassed | Reason::NoOpinion) => notes = Notes { passed: versions, ..Notes::default() },
            _ => notes.tried = tried,
        }
        let _ = memory.set(CHECKS, &key, serde_json::to_value(notes).unwrap_or_default());
        decision
    }

    fn judge_result(&self, checked: Rc<Checked>, notes: &mut Notes) -> Result<Decision, Reason> {
        let (call, rule) = (self.trial.call, self.trial.rule);
        if rule.predicate.is_none() && checked.status == 0 {
            return Err(Reason::CheckPassed);
        }
        let answer = self.answer(Some(checked.clone()))?;
        // A predicate that has words of its own has said what matters in the output.
        let quotes_output = matches!(answer, Answer::AsDeclared(None) | Answer::Say(_, None));
        let (action, mut message) = match self.decide(answer)? {
            Decision::Say(action, message) => (action, message),
            other => return Ok(other),
        };
        if quotes_output {
            message = [&message, end_of(&checked.stdout), end_of(&checked.stderr)].join("\n").trim().to_owned();
        }
        if let Kind::Stop { repeated, .. } = call.event.kind {
            // The output is no part of it, since timings and temporary names differ from run to run.
            let changed = call.changed_files().unwrap_or_default();
            let failure = Some(digest(changed.files.iter().map(|file| file.version).chain([checked.status as u64])));
            if self.action_of(action) == Action::Block && notes.blocked == failure {
                return Ok(Decision::Notice(format!("**[{}]**\n{UNCHANGED}\n{message}", rule.name)));
            }
            if !repeated {
                notes.blocked = failure;
            }
        }
        Ok(Decision::Say(action, message))
    }

    /// Where the check runs. A project's runs in that project, and a user's in the work trees of the commands that the
    /// rule is about. If it is about none, it runs in the project, and in any other work tree where the session has
    /// changed a file that `after_changing` matches.
    fn work_trees(&self) -> Result<BTreeSet<String>, Reason> {
        if let Some(project) = &self.origin().project {
            return Ok([project.clone()].into());
        }
        let (call, held) = (self.trial.call, &self.held);
        let (here, session) = (call.project(), call.session_project());
        let matched = held.found.as_ref().zip(call.script()).and_then(|(found, it)| command_of(&it.line, found));
        let commands = held.commands.iter().flatten().copied().chain(matched);
        let root_of = |index: usize| call.work_tree_of(call.commands().get(index)?.cwd.as_deref()?);
        let mut roots: BTreeSet<String> = commands.map(|index| root_of(index).unwrap_or_else(|| here.into())).collect();
        if roots.is_empty() {
            // A shell that stands in a nested clone has not left the session's project. One in a linked worktree has.
            let is_nested = paths::is_within(here, session) && call.work_tree_of(session).is_some();
            let project = if is_nested && !call.host.git.is_worktree(here) { session } else { here };
            roots.insert(project.to_owned());
            for file in &self.trial.changed_files()?.files {
                if !paths::is_within(&file.path, project) && self.trial.watches(&file.path)? {
                    roots.extend(call.work_tree_of(&file.path));
                }
            }
        }
        Ok(roots)
    }

    /// The version of each changed file in the project that `after_changing` matches, and those that have not passed.
    fn changes(&self, root: &str, notes: &Notes) -> Result<(Vec<u64>, Vec<String>), Reason> {
        let (mut versions, mut due) = (Vec::new(), Vec::new());
        let inside = |path: &str| paths::relative(path, root).map(str::to_owned);
        for file in &self.trial.changed_files()?.files {
            if self.trial.watches(&file.path)?
                && let Some(path) = inside(&file.path).or_else(|| inside(&self.trial.call.real_path(&file.path)))
            {
                let version = xxh3_64_with_seed(path.as_bytes(), file.version);
                versions.push(version);
                due.extend(notes.passed.binary_search(&version).is_err().then_some(path));
            }
        }
        versions.sort_unstable();
        Ok((versions, due))
    }
}

fn end_of(output: &str) -> &str {
    let output = output.trim_end();
    let end = &output[output.ceil_char_boundary(output.len().saturating_sub(MAX_BYTES))..];
    end.rmatch_indices('\n').nth(MAX_LINES - 1).map_or(end, |(at, _)| &end[at + 1..])
}
