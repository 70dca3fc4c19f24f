//! Conditions on what the session has done, and whether "after changing X, run Y" is still to be done.
//!
//! For the latter, the line in hand counts as well as the session. In `cargo test && git push`, the push runs only once
//! the tests have passed, so nothing is due. In `cargo test; git push` they have run, and are not known to have passed.

use std::borrow::Cow;
use std::collections::BTreeSet;
use std::rc::Rc;

use super::conditions::{Held, Trial, try_any, try_filter};
use super::verdict::Reason;
use crate::effects::past::{ChangedFile, ChangedFiles, Error, Moment, Runs, is_mention};
use crate::effects::{Field, command_of};
use crate::rules::{Operator, Test};
use crate::text::diagnostic::Diagnostic;
use crate::text::paths;
use crate::text::pattern::Pattern;

const HIDDEN: &str = "The command has run, but its exit status was hidden by a pipe, a later command or the background, \
    so it is not known to have passed. Run it by itself, or join it to what follows with `&&`.";

/// The step of the line in hand, which comes after all of the session's.
const NOW: usize = usize::MAX;

impl Trial<'_> {
    /// Whether a test on the history, if it were positive, would match. Each is put as a question whose answer the
    /// history can remember.
    pub fn matches_history(&self, test: &Test) -> Result<bool, Error> {
        let call = self.call;
        let is_match = |text: &str| self.find(test, text).map(|found| found.is_some());
        let is_path_match = |path: &str| try_any(self.past_forms(path), |form| is_match(&form));
        Ok(match test.field {
            Field::CommandsRun => call.last_run(&test.pattern)?.matched.is_some(),
            Field::Transcript if spans_rows(test) => is_match(call.transcript()?)?,
            Field::Transcript => call.transcript_matches(&format!("{:?} {}", test.operator, test.text), is_match)?,
            Field::LastPrompt => match call.prompt() {
                Some(prompt) => is_match(prompt)?,
                None => is_match(&call.last_prompt()?.unwrap_or_default())?,
            },
            Field::FilesRead => try_any(call.past_reads()?.paths(), is_path_match)?,
            _ => try_any(&call.changed_files()?.files, |file| is_path_match(&file.path))?,
        })
    }

    /// Holds if what the rule requires is still to be done.
    pub fn require(&self, held: &mut Held) -> Result<(), Reason> {
        let (call, requirement) = (self.call, &self.rule.requirement);
        // A rule that singles out commands would stop the last of them.
        let own = held.commands.iter().flatten().copied().max_by_key(|index| call.commands()[*index].order);
        let own = own.filter(|_| call.event.is_before_call());
        let changed = if requirement.after_changing.is_some() { self.last_change(own)? } else { None };
        let last_run = |pattern, key| self.last_run(pattern, own).map_err(self.fault(self.rule.line_of(key)));
        let mut is_done = self.requires_command();
        if let Some(pattern) = &requirement.must_run {
            is_done &= last_run(pattern, "must_run")?.ran > changed;
        }
        if let Some(pattern) = &requirement.must_pass {
            let runs = last_run(pattern, "must_pass")?;
            is_done &= runs.passed > changed;
            if runs.passed <= changed && runs.hidden > changed && runs.hidden == runs.ran {
                held.remarks.push(HIDDEN.to_owned());
            }
        }
        if is_done { Err(Reason::NotDue("what it requires has been done")) } else { Ok(()) }
    }

    fn requires_command(&self) -> bool {
        self.rule.requirement.must_run.is_some() || self.rule.requirement.must_pass.is_some()
    }

    fn past_forms<'p>(&'p self, path: &'p str) -> impl Iterator<Item = Cow<'p, str>> {
        self.call.past_forms(path).map(Cow::from).chain(self.in_own_project(path))
    }

    /// Whether `after_changing` matches this path.
    pub fn watches(&self, path: &str) -> Result<bool, Diagnostic> {
        let Some(paths) = &self.rule.requirement.after_changing else { return Ok(false) };
        let is_match = try_any(self.past_forms(path), |form| paths.is_match(&form));
        is_match.map_err(self.fault(self.rule.line_of("after_changing")))
    }

    /// The session's changed files, as far as a rule with `after_changing` needs them.
    pub fn changed_files(&self) -> Result<Rc<ChangedFiles>, Diagnostic> {
        if self.rule.requirement.after_changing.is_none() {
            return Ok(Rc::default());
        }
        self.call.changed_files().map_err(self.fault(self.rule.line_of("after_changing")))
    }

    /// When a command of the line in hand runs, if that is before the rule's `own`.
    fn moment_of(&self, command: usize, own: usize) -> Option<Moment> {
        let [command, own] = [command, own].map(|index| self.call.commands()[index].order);
        (command < own).then_some(Moment { step: NOW, command })
    }

    /// `None` if any run in the history is late enough.
    fn last_change(&self, own: Option<usize>) -> Result<Option<Moment>, Reason> {
        let (call, mut latest) = (self.call, None);
        for file in own.map_or(&[][..], |_| call.writes()) {
            let moment = file.command.and_then(|command| self.moment_of(command, own?));
            if moment > latest && paths::is_within(&file.path, call.project()) && self.watches(&file.path)? {
                latest = moment;
            }
        }
        if latest.is_some() {
            return Ok(latest);
        }
        let changed = self.changed_files()?;
        let files: Vec<&ChangedFile> = try_filter(&changed.files, |file| self.watches(&file.path))?;
        if files.is_empty() {
            return Err(Reason::NotDue("no file that matches `after_changing` has changed"));
        }
        // Only a command that is required has to be put in order with the changes.
        let moment = if self.requires_command() { call.last_change(&files) } else { Ok(None) };
        Ok(moment.map_err(self.fault(self.rule.line_of("after_changing")))?)
    }

    fn last_run(&self, pattern: &Pattern, own: Option<usize>) -> Result<Runs, Error> {
        let mut runs = self.call.last_run(pattern)?;
        let (Some(own), Some(script)) = (own, self.call.script()) else { return Ok(runs) };
        let succeeded: BTreeSet<usize> = script.line.succeeded_before(own).collect();
        for found in script.all(pattern)? {
            if let Some(command) = command_of(&script.line, &found)
                && !is_mention(&script.line, &script.line.commands[command], &found)
            {
                let moment = self.moment_of(command, own);
                runs.ran = runs.ran.max(moment);
                let latest = if succeeded.contains(&command) { &mut runs.passed } else { &mut runs.hidden };
                *latest = moment.max(*latest);
            }
        }
        Ok(runs)
    }
}

/// Whether a test must see all of the transcript at once, and not a few rows at a time.
fn spans_rows(test: &Test) -> bool {
    let features = test.pattern.features();
    let crosses_lines =
        test.operator == Operator::Regex && ["(?s", r"\n", r"\s\S", "[^]"].iter().any(|sign| test.text.contains(sign));
    crosses_lines || features.caret || features.dollar || features.looks_ahead || features.looks_behind
}
