//! Which commands of a line a rule is about.
//!
//! `runs` or the pattern picks some, and the tests that hold for each command by itself then narrow them down. So
//! `runs: git commit` with `branch` equal to `main` needs one command that is a commit and runs on `main`.

use std::collections::BTreeSet;

use super::conditions::{Held, Trial, try_filter};
use super::verdict::Reason;
use crate::effects::{Field, Finding, Subject, command_of, is_selected};
use crate::facts::secrets::MAX_NAMED;
use crate::rules::{Action, Test, findings};
use crate::text::diagnostic::Diagnostic;
use crate::text::pattern;

impl Trial<'_> {
    /// The commands that `runs` selects; `None` if the rule has no `runs`.
    pub fn commands_by_runs(&self) -> Result<Option<Vec<usize>>, Reason> {
        let (call, runs) = (self.call, &self.rule.runs);
        let mut selected = match self.subject {
            _ if runs.is_empty() => return Ok(None),
            Subject::File(file) => Vec::from_iter(file.command),
            _ => Vec::from_iter(0..call.commands().len()),
        };
        selected.retain(|index| is_selected(&call.commands()[*index], runs));
        if selected.is_empty() { Err(Reason::NotRun) } else { self.not_excluded(selected).map(Some) }
    }

    /// Whether [`Trial::narrow`] tries this test.
    pub fn narrows(&self, test: &Test) -> bool {
        match test.field {
            Field::Finding(_) | Field::ReadOnly => true,
            Field::Branch => !matches!(self.subject, Subject::File(_)) && !self.call.commands().is_empty(),
            _ => false,
        }
    }

    /// Keeps the commands that `exclude_runs` leaves, and for which the tests on `branch`, `read_only` and findings hold.
    pub fn narrow(&self, held: &mut Held) -> Result<(), Reason> {
        let (call, rule) = (self.call, self.rule);
        let tests = || rule.tests.iter().enumerate().filter(|(_, test)| self.narrows(test));
        let needs_commands = tests().next().is_some()
            || !rule.exclude_runs.is_empty()
            || rule.predicate.is_some()
            || !rule.requirement.is_empty();
        if held.commands.is_none() && needs_commands {
            held.commands = self.commands_without_runs()?;
        }
        if let Some(commands) = &mut held.commands {
            commands.retain(|index| !is_selected(&call.commands()[*index], &rule.exclude_runs));
            if commands.is_empty() {
                return Err(Reason::Excluded);
            }
        }
        for (index, test) in tests() {
            let holds = match test.field {
                Field::Finding(finding) => self.on_findings(test, finding, held),
                _ => try_filter(held.commands.take().unwrap_or_default(), |command| self.on_command(test, *command))
                    .map(|kept| !held.commands.insert(kept).is_empty()),
            };
            if !holds.map_err(self.fault(test.line))? {
                return Err(Reason::NoMatch(index));
            }
        }
        Ok(())
    }

    /// The command that touches the file, or those in which the pattern matches, or else all.
    fn commands_without_runs(&self) -> Result<Option<Vec<usize>>, Diagnostic> {
        if let Subject::File(file) = self.subject {
            return Ok(file.command.map(|own| vec![own]));
        }
        let Some(script) = self.call.script().filter(|script| !script.line.commands.is_empty()) else {
            return Ok(None);
        };
        let mut commands = BTreeSet::new();
        if let Some(test) = self.rule.tests.iter().find(|test| self.script_for(test).is_some()) {
            for found in script.all(&test.pattern).map_err(self.fault(test.line))? {
                if !self.excludes(script, found.statement).map_err(self.fault(test.line))? {
                    commands.extend(command_of(&script.line, &found));
                }
            }
        }
        if commands.is_empty() {
            commands.extend(script.line.peeled().map(|(index, _)| index));
        }
        Ok(Some(commands.into_iter().collect()))
    }

    /// Whether a test on `read_only` or on `branch` holds for this command.
    fn on_command(&self, test: &Test, command: usize) -> Result<bool, pattern::Error> {
        let holds = |text: &str, exact| Ok(test.find(text, test.field, exact)?.is_some() != test.negated);
        if test.field == Field::ReadOnly {
            return holds(&self.call.readers().commands.binary_search(&command).is_ok().to_string(), false);
        }
        let branch = self.call.branch_at(command);
        Ok(holds(&branch.name, self.strict)? && (branch.certain || self.rule.action != Some(Action::Approve)))
    }

    fn on_findings(&self, test: &Test, finding: Finding, held: &mut Held) -> Result<bool, pattern::Error> {
        let is_ours = |own: usize| held.commands.as_ref().is_none_or(|commands| commands.binary_search(&own).is_ok());
        let items = try_filter(findings::of(self.call, self.subject, finding), |item| {
            Ok(item.command.is_none_or(is_ours) && test.find(&item.kind, test.field, false)?.is_some())
        })?;
        if test.negated || items.is_empty() {
            return Ok(test.negated == items.is_empty());
        }
        if let Some(sources) = items.iter().map(|item| item.command).collect::<Option<BTreeSet<usize>>>() {
            held.commands = Some(sources.into_iter().collect());
        }
        for item in items {
            if !item.summary.is_empty() && held.remarks.len() < MAX_NAMED && !held.remarks.contains(&item.summary) {
                held.remarks.push(item.summary);
            }
        }
        Ok(true)
    }
}
