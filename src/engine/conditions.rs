//! Whether a rule's tests hold on one subject of a call.

use std::borrow::Cow;

use crate::call::{Call, Field, Found, Script, Subject};
use crate::diagnostic::Diagnostic;
use crate::paths;
use crate::pattern::{self, Search};
use crate::rule::{Operator, Rule, Test};
use crate::verdict::Reason;

pub struct Trial<'a> {
    pub call: &'a Call,
    pub rule: &'a Rule,
    pub subject: Subject<'a>,
    /// For an approval: case matters, and only a path's resolved forms can satisfy a test.
    pub strict: bool,
}

/// The match of the first test that has one, or why the rule does not hold.
pub type Outcome = Result<Option<Found>, Reason>;

impl Trial<'_> {
    pub fn fault(&self, line: usize) -> impl Fn(pattern::Error) -> Diagnostic {
        move |error| self.rule.error(line, format!("cannot run this pattern: {error}"))
    }

    pub fn run(&self) -> Result<Outcome, Diagnostic> {
        let rule = self.rule;
        if let Some(tools) = &rule.tools
            && !tools.matches(self.call.event.tool()).map_err(self.fault(rule.line_of("tool_matcher")))?
        {
            return Ok(Err(Reason::OtherTool));
        }
        // The session's history is the dearest thing to read, so its tests come last.
        let is_dear = |test: &Test| matches!(test.field, Field::Transcript | Field::CommandsRun | Field::FilesChanged);
        let tests = rule.tests.iter().enumerate();
        let (mut first, mut unmet, mut met_on_command) = (None, Vec::new(), Vec::new());
        for (index, test) in tests.clone().filter(|(_, test)| !is_dear(test)) {
            match (self.test(index, test)?, self.script_for(test)) {
                (Ok(found), script) => {
                    met_on_command.extend(script.map(|_| test));
                    first = first.or(found.filter(|_| test.operator == Operator::Regex || script.is_some()));
                }
                (Err(reason), Some(script)) if rule.tests.len() > 1 => unmet.push((script, test, reason)),
                (Err(reason), _) => return Ok(Err(reason)),
            }
        }
        for (script, test, reason) in unmet {
            if !self.in_data_of(script, test, &met_on_command)? {
                return Ok(Err(reason));
            }
        }
        if self.is_excluded_as_a_whole()? {
            return Ok(Err(Reason::Excluded));
        }
        for (index, test) in tests.filter(|(_, test)| is_dear(test)) {
            if let Err(reason) = self.test(index, test)? {
                return Ok(Err(reason));
            }
        }
        Ok(Ok(first))
    }

    /// The script, if this test looks for code in it.
    fn script_for(&self, test: &Test) -> Option<&Script> {
        (!test.negated && test.field.on(self.subject) == Field::Command).then(|| self.call.script()).flatten()
    }

    /// Whether `exclude_pattern` drops a match that begins in this statement.
    pub fn excludes(&self, script: &Script, statement: Option<usize>) -> Result<bool, pattern::Error> {
        let Some(exclude) = self.rule.exclude.as_ref().filter(|_| matches!(self.subject, Subject::Command)) else {
            return Ok(false);
        };
        exclude
            .is_match(&statement.map_or(Cow::from(&script.line.text), |index| script.line.statement_text(index).into()))
    }

    fn test(&self, index: usize, test: &Test) -> Result<Outcome, Diagnostic> {
        let outcome = match (self.script_for(test), test.field) {
            (Some(script), ..) => self.on_code(script, index, test),
            (None, Field::CommandRaw) if !test.negated && self.excludes_by_statement() => self.on_raw(index, test),
            _ => return self.on_texts(index, test),
        };
        outcome.map_err(self.fault(test.line))
    }

    fn on_code(&self, script: &Script, index: usize, test: &Test) -> Result<Outcome, pattern::Error> {
        let mut excluded = std::collections::BTreeSet::new();
        let found = script.first(&test.pattern, |found| {
            let dropped = excluded.contains(&found.statement) || self.excludes(script, found.statement)?;
            excluded.extend(dropped.then_some(found.statement));
            Ok(!dropped)
        })?;
        Ok(match found {
            Some(found) => Ok(Some(found)),
            None if !excluded.is_empty() => Err(Reason::Excluded),
            None => Err(match test.pattern.find(Search::new(&script.line.text)).ok().flatten() {
                Some(range) if range.clone().any(|at| script.line.marks.is_data(at)) => {
                    Reason::OnlyInData(index, range)
                }
                _ => Reason::NoMatch(index),
            }),
        })
    }

    fn on_raw(&self, index: usize, test: &Test) -> Result<Outcome, pattern::Error> {
        let Some(script) = self.call.script() else { return Ok(Err(Reason::Lacks(index))) };
        let mut excluded = std::collections::BTreeSet::new();
        for groups in test.pattern.all(&script.line.text)? {
            let found = Found::in_text(&script.line.text, groups);
            let statement = script.statement_of(found.range());
            if excluded.insert(statement) && !self.excludes(script, statement)? {
                return Ok(Ok(Some(found)));
            }
        }
        Ok(Err(if excluded.is_empty() { Reason::NoMatch(index) } else { Reason::Excluded }))
    }

    fn on_texts(&self, index: usize, test: &Test) -> Result<Outcome, Diagnostic> {
        let texts = match (self.subject, test.field.on(self.subject)) {
            (Subject::File(file), Field::FilePath) if self.strict && !test.negated => {
                Ok(Some(file.resolved_forms(self.call).iter().map(Cow::from).collect()))
            }
            _ => self.call.texts(self.subject, test.field, &test.name),
        };
        let unreadable = |error| self.rule.error(test.line, format!("cannot read the session's transcript: {error}"));
        let Some(mut texts) = texts.map_err(unreadable)? else { return Ok(Err(Reason::Lacks(index))) };
        if let Some(prefix) = (test.field.on(self.subject) == Field::FilePath).then(|| test.path_prefix()).flatten() {
            let folder = if prefix == "./" { Some(self.call.project()) } else { self.call.host.files.home() };
            let respelt = |path: &Cow<'_, str>| Some(format!("{prefix}{}", paths::relative(path, folder?)?).into());
            texts.extend(texts.iter().filter_map(respelt).collect::<Vec<_>>());
        }
        let (mut matched, mut found) = (false, None);
        if test.field == Field::CommandsRun {
            matched = self.call.has_run(texts.iter().map(Cow::as_ref), &test.pattern).map_err(self.fault(test.line))?;
        } else {
            for text in &texts {
                if let Some(groups) = test.find(text, self.strict && !test.negated).map_err(self.fault(test.line))? {
                    (matched, found) = (true, Some(Found::in_text(text, groups)));
                    break;
                }
            }
        }
        Ok(if matched == test.negated { Err(Reason::NoMatch(index)) } else { Ok(found) })
    }

    /// Once one test has matched a statement, another may match in that statement's data.
    fn in_data_of(&self, script: &Script, test: &Test, met: &[&Test]) -> Result<bool, Diagnostic> {
        let mut statements = Vec::new();
        for other in met {
            script.each(&other.pattern, |found| statements.extend(found.statement)).map_err(self.fault(other.line))?;
        }
        statements.sort_unstable();
        statements.dedup();
        let found =
            script.first_in(&test.pattern, Some(&statements), |found| Ok(!self.excludes(script, found.statement)?));
        Ok(found.map_err(self.fault(test.line))?.is_some())
    }

    fn excludes_by_statement(&self) -> bool {
        let locates =
            |test: &Test| !test.negated && matches!(test.field, Field::Main | Field::Command | Field::CommandRaw);
        self.rule.exclude.is_some() && matches!(self.subject, Subject::Command) && self.rule.tests.iter().any(locates)
    }

    fn is_excluded_as_a_whole(&self) -> Result<bool, Diagnostic> {
        let Some(exclude) = self.rule.exclude.as_ref().filter(|_| !self.excludes_by_statement()) else {
            return Ok(false);
        };
        let writes = matches!(self.subject, Subject::File(file) if file.writes);
        for field in std::iter::once(Field::Main).chain(writes.then_some(Field::FilePath)) {
            for text in self.call.texts(self.subject, field, "").ok().flatten().unwrap_or_default() {
                if exclude.is_match(&text).map_err(self.fault(self.rule.line_of("exclude_pattern")))? {
                    return Ok(true);
                }
            }
        }
        Ok(false)
    }
}
