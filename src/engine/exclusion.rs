//! What `exclude_pattern` exempts.
//!
//! In a command line it exempts only the statement that it matches, so `rm --help; rm -rf src` is still caught. In a
//! file's text it exempts the edit if it matches an added line. Anywhere else it exempts the whole call.

use std::borrow::Cow;

use super::conditions::{Held, Trial, touches, try_any, try_filter};
use super::verdict::Reason;
use crate::effects::{Field, File, Script, Subject};
use crate::rules::{Action, Test};
use crate::text::pattern::{self, Pattern};

impl Trial<'_> {
    /// Whether `exclude_pattern` drops a match that begins in this statement.
    pub fn excludes(&self, script: &Script, statement: Option<usize>) -> Result<bool, pattern::Error> {
        match (&self.rule.exclude, self.subject, statement) {
            (Some(exclude), Subject::Command, Some(index)) => exclude.is_match(&script.line.statement_text(index)),
            (Some(exclude), Subject::Command, None) => exclude.is_match(&script.line.text),
            _ => Ok(false),
        }
    }

    /// Whether the rule has a match or a command in the line, so that `exclude_pattern` can go by its statement.
    pub fn excludes_by_statement(&self) -> bool {
        let locates =
            |test: &Test| !test.negated && matches!(test.field, Field::Main | Field::Command | Field::CommandRaw);
        let has_place = !self.rule.runs.is_empty() || self.rule.tests.iter().any(locates);
        self.rule.exclude.is_some() && matches!(self.subject, Subject::Command) && has_place
    }

    /// Those of the commands whose statements `exclude_pattern` leaves, unless there are none.
    pub fn not_excluded(&self, commands: Vec<usize>) -> Result<Vec<usize>, Reason> {
        let script = self.call.script().ok_or(Reason::NotRun)?;
        let is_left = |index: &usize| self.excludes(script, Some(script.line.commands[*index].statement)).map(|is| !is);
        let kept = try_filter(commands, is_left).map_err(self.fault(self.rule.line_of("exclude_pattern")))?;
        if kept.is_empty() { Err(Reason::Excluded) } else { Ok(kept) }
    }

    /// Applies `exclude_pattern` where it has no match to go by: to the commands that a finding may be about, or else
    /// to the whole call.
    pub fn exclude_otherwise(&self, held: &mut Held) -> Result<(), Reason> {
        let Some(exclude) = self.rule.exclude.as_ref().filter(|_| !self.excludes_by_statement()) else { return Ok(()) };
        let finds = |test: &Test| !test.negated && matches!(test.field, Field::Finding(_));
        if matches!(self.subject, Subject::Command)
            && self.rule.tests.iter().any(finds)
            && let Some(script) = self.call.script().filter(|script| !script.line.commands.is_empty())
        {
            held.commands = Some(self.not_excluded(script.line.peeled().map(|(index, _)| index).collect())?);
        } else if self.excludes_whole(exclude).map_err(self.fault(self.rule.line_of("exclude_pattern")))? {
            return Err(Reason::Excluded);
        }
        Ok(())
    }

    fn excludes_whole(&self, exclude: &Pattern) -> Result<bool, pattern::Error> {
        let texts = |field| self.call.field(self.subject, field, "").unwrap_or_default();
        let by_line =
            || if Field::Main.on(self.call, self.subject).has_lines() { exclude.by_line() } else { Ok(exclude) };
        let forms = |path: Cow<'_, str>| self.in_own_project(&path).into_iter().chain([path.into_owned().into()]);
        let paths = || texts(Field::FilePath).into_iter().flat_map(forms);
        match self.subject {
            Subject::File(file) if file.writes => Ok(try_any(paths(), |path| exclude.is_match(&path))?
                || try_any(texts(Field::Main), |text| self.excludes_text(by_line()?, file, &text))?),
            _ => try_any(texts(Field::Main), |text| by_line()?.is_match(&text)),
        }
    }

    /// A line that stays as it was exempts only itself, and not the rest of the new text.
    fn excludes_text(&self, exclude: &Pattern, file: &File, text: &str) -> Result<bool, pattern::Error> {
        if !exclude.is_match(text)? {
            return Ok(false);
        }
        let sees_old_lines = |test: &&Test| matches!(test.field, Field::NewText | Field::ResultingText);
        let on_whole_text: Vec<&Test> = self.rule.tests.iter().filter(sees_old_lines).collect();
        // What a text lacks, it lacks on no line in particular. And an exception to an approval is the safe side.
        let is_about_absence =
            self.rule.pattern().is_none() && !on_whole_text.is_empty() && on_whole_text.iter().all(|test| test.negated);
        if is_about_absence || self.strict || self.rule.action == Some(Action::Approve) {
            return Ok(true);
        }
        let added = file.added_ranges(self.call);
        if exclude.first_where(text, |found| touches(added, found))?.is_some() {
            return Ok(true);
        }
        try_any(on_whole_text.into_iter().filter(|test| !test.negated), |test| {
            let texts = self.texts(test).unwrap_or_default();
            let lines = texts.iter().flat_map(|text| text.split_inclusive('\n'));
            let rest = try_filter(lines, |line| exclude.is_match(line).map(|is| !is))?;
            Ok(self.find(test, &rest.concat())?.is_none())
        })
    }
}
