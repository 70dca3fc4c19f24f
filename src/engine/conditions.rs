//! Whether a rule's tests hold on one subject of a call. The cheap tests go first, and the history last.

use std::borrow::Cow;
use std::collections::BTreeSet;
use std::ops::Range;
use std::rc::Rc;

use super::verdict::Reason;
use crate::effects::files::Via;
use crate::effects::{Call, Field, File, Found, Script, Subject, past};
use crate::rules::{Operator, Rule, Test};
use crate::text::diagnostic::Diagnostic;
use crate::text::paths;
use crate::text::pattern::{self, Groups, Search};

#[derive(Clone, Copy)]
pub struct Trial<'a> {
    pub call: &'a Rc<Call>,
    pub rule: &'a Rule,
    pub subject: Subject<'a>,
    /// For an approval: case matters, and only a path's resolved forms can satisfy a test.
    pub strict: bool,
}

/// What the tests of a rule found, when all of them hold.
#[derive(Default)]
pub struct Held {
    /// The match of the first test that has one.
    pub found: Option<Found>,
    /// The commands that the rule is about, by their place in the line. `None` if it singles out none.
    pub commands: Option<Vec<usize>>,
    /// What steerhook has worked out, as sentences that go before the rule's message.
    pub remarks: Vec<String>,
}

impl<'a> Trial<'a> {
    pub fn run(&self) -> Result<Held, Reason> {
        let rule = self.rule;
        if let Some(tools) = &rule.tools
            && !tools.matches(self.call.event.tool()).map_err(self.fault(rule.line_of("tool_matcher")))?
        {
            return Err(Reason::OtherTool);
        }
        let mut held = Held { commands: self.commands_by_runs()?, ..Held::default() };
        held.found = self.plain_tests(held.commands.as_deref().unwrap_or_default())?;
        self.exclude_otherwise(&mut held)?;
        self.narrow(&mut held)?;
        for (index, test) in rule.tests.iter().enumerate().filter(|(_, test)| test.field.is_history()) {
            if self.matches_history(test).map_err(self.fault(test.line))? == test.negated {
                return Err(Reason::NoMatch(index));
            }
        }
        if !rule.requirement.is_empty() {
            self.require(&mut held)?;
        }
        held.remarks.extend(self.remark_on_unseen());
        Ok(held)
    }

    /// Blames a line of the rule for a pattern that cannot run, or for a history that cannot be read.
    pub fn fault<E: Into<past::Error>>(&self, line: usize) -> impl Fn(E) -> Diagnostic + use<'a, E> {
        let rule = self.rule;
        move |error| rule.error(line, error.into().to_string())
    }

    /// The tests on the call's own texts. `selected` are the commands that `runs` has matched.
    fn plain_tests(&self, selected: &[usize]) -> Result<Option<Found>, Reason> {
        let is_plain = |test: &Test| !test.field.is_history() && !self.narrows(test);
        let (mut first, mut met_in_code, mut unmet_in_code) = (None, Vec::new(), Vec::new());
        for (index, test) in self.rule.tests.iter().enumerate().filter(|(_, test)| is_plain(test)) {
            match self.script_for(test) {
                Some(script) => match self.on_code(script, index, test) {
                    Ok(found) => {
                        met_in_code.push(test);
                        first = first.or(Some(found));
                    }
                    Err(broken @ Reason::Failed(_)) => return Err(broken),
                    Err(reason) => unmet_in_code.push((script, test, reason)),
                },
                None if test.field == Field::CommandRaw && !test.negated && self.excludes_by_statement() => {
                    first = first.or(Some(self.on_raw(index, test)?));
                }
                None => first = first.or(self.on_texts(index, test)?.filter(|_| test.operator == Operator::Regex)),
            }
        }
        for (script, test, reason) in unmet_in_code {
            first = first.or(Some(self.in_data_of(script, test, &met_in_code, selected)?.ok_or(reason)?));
        }
        Ok(first)
    }

    /// The script, if this test looks for code in it.
    pub fn script_for(&self, test: &Test) -> Option<&'a Script> {
        let is_on_code = !test.negated && test.field.on(self.call, self.subject) == Field::Command;
        if is_on_code { self.call.script() } else { None }
    }

    fn on_code(&self, script: &Script, index: usize, test: &Test) -> Result<Found, Reason> {
        let mut tried = BTreeSet::new();
        let counts = |found: &Found| Ok(tried.insert(found.statement) && !self.excludes(script, found.statement)?);
        match script.first(&test.pattern, None, counts).map_err(self.fault(test.line))? {
            Some(found) => Ok(found),
            None if !tried.is_empty() => Err(Reason::Excluded),
            None => Err(match test.pattern.find(Search::new(&script.line.text)).ok().flatten() {
                Some(range) if range.clone().any(|at| script.line.marks.is_data(at)) => {
                    Reason::OnlyInData(index, range)
                }
                _ => Reason::NoMatch(index),
            }),
        }
    }

    fn on_raw(&self, index: usize, test: &Test) -> Result<Found, Reason> {
        let script = self.call.script().ok_or(Reason::Lacks(index))?;
        let (fault, mut tried) = (self.fault(test.line), BTreeSet::new());
        for groups in test.pattern.all(&script.line.text).map_err(&fault)? {
            let found = Found::in_text(&script.line.text, groups);
            let statement = script.line.statement_of(found.range());
            if tried.insert(statement) && !self.excludes(script, statement).map_err(&fault)? {
                return Ok(found);
            }
        }
        Err(if tried.is_empty() { Reason::NoMatch(index) } else { Reason::Excluded })
    }

    /// A field may hold several texts. A test needs one of them to match, and a negated test none.
    fn on_texts(&self, index: usize, test: &Test) -> Result<Option<Found>, Reason> {
        for text in self.texts(test).ok_or(Reason::Lacks(index))? {
            if let Some(groups) = self.find(test, &text).map_err(self.fault(test.line))? {
                return if test.negated {
                    Err(Reason::NoMatch(index))
                } else {
                    Ok(Some(Found::in_text(&text, groups)))
                };
            }
        }
        let holds = test.negated || self.holds_beneath(test).map_err(self.fault(test.line))?;
        if holds { Ok(None) } else { Err(Reason::NoMatch(index)) }
    }

    /// An absolute path from the root of the rule's project, where that is only a folder of its repository.
    pub fn in_own_project(&self, path: &str) -> Option<Cow<'a, str>> {
        let root = self.rule.origin.project.as_deref().filter(|root| *root != self.call.project())?;
        paths::relative(path, root).filter(|rest| !rest.is_empty()).map(|rest| rest.to_owned().into())
    }

    pub fn texts(&self, test: &Test) -> Option<Vec<Cow<'a, str>>> {
        let is_path = test.field.on(self.call, self.subject) == Field::FilePath;
        let mut texts = match self.subject {
            Subject::File(file) if is_path && self.strict && !test.negated => {
                file.resolved_forms(self.call).iter().map(Cow::from).collect()
            }
            _ => self.call.field(self.subject, test.field, &test.name)?,
        };
        if is_path {
            texts.extend(texts.iter().filter_map(|path| self.in_own_project(path)).collect::<Vec<_>>());
        }
        if is_path && let Some(prefix) = test.path_prefix() {
            let folder = if prefix == "./" { Some(self.call.project()) } else { self.call.host.files.home() };
            let respelt = |path: &Cow<'_, str>| Some(format!("{prefix}{}", paths::relative(path, folder?)?).into());
            texts.extend(texts.iter().filter_map(respelt).collect::<Vec<_>>());
        }
        Some(texts)
    }

    /// A `pattern` on a file is about what the call adds, so it passes over the lines that stay as they were.
    pub fn find(&self, test: &Test, text: &str) -> Result<Option<Groups>, pattern::Error> {
        let (field, exact) = (test.field.on(self.call, self.subject), self.strict && !test.negated);
        match self.subject {
            Subject::File(file) if test.field == Field::Main && file.writes => {
                let added = std::cell::LazyCell::new(|| file.added_ranges(self.call));
                test.regex_on(field, exact)?.first_where(text, |found| touches(&added, found))
            }
            _ => test.find(text, field, exact),
        }
    }

    /// Once one test or `runs` has matched a statement, another test may match in that statement's data.
    fn in_data_of(&self, script: &Script, test: &Test, met: &[&Test], runs: &[usize]) -> Result<Option<Found>, Reason> {
        let mut statements = BTreeSet::from_iter(runs.iter().map(|index| script.line.commands[*index].statement));
        for other in met {
            let matches = script.all(&other.pattern).map_err(self.fault(other.line))?;
            statements.extend(matches.iter().filter_map(|found| found.statement));
        }
        if statements.is_empty() {
            return Ok(None);
        }
        let counts = |found: &Found| Ok(!self.excludes(script, found.statement)?);
        Ok(script.first(&test.pattern, Some(&Vec::from_iter(statements)), counts).map_err(self.fault(test.line))?)
    }
}

/// The value, or `None` if the rule simply does not hold.
pub fn if_held<T>(outcome: Result<T, Reason>) -> Result<Option<T>, Diagnostic> {
    if let Err(Reason::Failed(problem)) = outcome { Err(problem) } else { Ok(outcome.ok()) }
}

/// Whether a match touches one of these ranges, which are in order. An empty match is about the whole text.
pub fn touches(ranges: &[Range<usize>], found: &Range<usize>) -> bool {
    let next = ranges.partition_point(|range| range.end <= found.start);
    *found == (0..0) || ranges.get(next).is_some_and(|range| range.start < found.end.max(found.start + 1))
}

/// `any`, for a test that can fail.
pub fn try_any<T, E>(items: impl IntoIterator<Item = T>, test: impl FnMut(T) -> Result<bool, E>) -> Result<bool, E> {
    items.into_iter().map(test).find(|outcome| !matches!(outcome, Ok(false))).unwrap_or(Ok(false))
}

/// `filter`, for a test that can fail.
pub fn try_filter<T, E>(items: impl IntoIterator<Item = T>, test: impl Fn(&T) -> Result<bool, E>) -> Result<Vec<T>, E> {
    items.into_iter().filter_map(|item| test(&item).map(|holds| holds.then_some(item)).transpose()).collect()
}

/// A test of a path, on a folder that stands for files past the bound of a look.
///
/// `^src/generated/` cannot match beneath `assets/`, which settles it at no cost. `\.ts$` can, so the names of the files
/// there are listed and tried. If they are too many even for that, a guard holds.
impl<'a> Trial<'a> {
    fn unseen_folder(&self) -> Option<&'a File> {
        match self.subject {
            Subject::File(file) if file.via == Via::Unseen && !self.strict => Some(file),
            _ => None,
        }
    }

    /// Whether the test holds for one of the files that the subject stands for, or must be taken to.
    fn holds_beneath(&self, test: &Test) -> Result<bool, pattern::Error> {
        let is_on_path = !test.negated && test.field.on(self.call, self.subject) == Field::FilePath;
        let Some(folder) = self.unseen_folder().filter(|_| is_on_path) else { return Ok(false) };
        let mut forms = self.texts(test).unwrap_or_default();
        // The project and the work tree have no path of their own from themselves.
        if folder.holds_root(self.call) {
            forms.push("".into());
        }
        forms.retain(|form| test.pattern.may_match_after(form));
        if forms.is_empty() {
            return Ok(false);
        }
        let unseen = folder.unseen_files(self.call);
        if unseen.is_partial && self.rule.guards {
            return Ok(true);
        }
        // The filter knows nothing of a path that is respelt with `~/` or `./`.
        if test.path_prefix().is_none() && !test.pattern.filter().passes(folder.folded_unseen_paths(self.call)) {
            return Ok(false);
        }
        let paths = forms.iter().flat_map(|form| unseen.paths.iter().map(move |rest| [form, rest.as_str()].concat()));
        try_any(paths, |path| Ok(test.find(&path, Field::FilePath, false)?.is_some()))
    }

    /// Why a rule fires on a folder whose own path it may not match.
    fn remark_on_unseen(&self) -> Option<String> {
        let folder = self.unseen_folder().filter(|folder| self.call.host.files.entry(&folder.path).is_some())?;
        let folder = crate::text::quoted(&folder.path);
        Some(format!("This call reaches too many files to judge one by one, and this rule may cover some in {folder}."))
    }
}
