//! What one rule makes of one call: its tests, then its predicate, on each subject in turn.

use std::rc::Rc;
use std::sync::Arc;

use super::approve::{self, Cover};
use super::conditions::{Held, Trial, if_held};
use super::verdict::{Reason, ToKeep};
use super::{Run, once, rewrite};
use crate::effects::{Call, Field, File, Subject};
use crate::facts::loss;
use crate::lua::{self, Answer};
use crate::rules::{Action, Checked, Origin, Rule};
use crate::world::event::{Change, Kind};

const NOT_REWRITTEN: &str = "The call could not be rewritten as it is spelt or quoted, so it is unchanged.";
const NOTHING_TO_APPROVE: &str = "on a shell call, `approve()` needs the rule to have a `pattern`; or list what it covers, \
    as in `approve(call.matched)`";

pub enum Decision {
    Say(Action, String),
    Approve(Cover),
    Keep(Vec<ToKeep>),
    Rewrite(Rc<Call>, String),
    /// Only the user is told.
    Notice(String),
}

/// What a rule has decided about one subject, and what it matched there, for the trace.
pub type Fired = (Decision, Reason);

/// Whose state it is. Names may repeat; paths do not.
pub fn owner(rule: &Rule) -> String {
    rule.path.to_string_lossy().into_owned()
}

impl Run<'_> {
    pub(super) fn judge(&mut self, call: &Rc<Call>, index: usize, rule: &Rule) -> Vec<Result<Fired, Reason>> {
        if !rule.enabled {
            return vec![Err(Reason::Disabled)];
        }
        let (mut outcomes, notes) = (Vec::new(), Rc::<lua::Notes>::default());
        for subject in rule.reach().subjects(call) {
            if !self.options.explain && !self.rules.entries[index].gate.admits_subject(call, subject) {
                continue;
            }
            let trial = Trial { call, rule, subject, strict: false };
            let held = trial.run();
            // A check is about the project, so it runs once.
            let is_checked = held.is_ok() && rule.check.is_some();
            let outcome =
                held.and_then(|held| Judge { run: self, index, trial, held, notes: notes.clone() }.conclude());
            // Without a predicate, a further file could only repeat the fault or the message.
            let is_final = match &outcome {
                Err(Reason::Failed(_)) => rule.first_error().is_some(),
                Ok((Decision::Say(..), _)) => rule.predicate.is_none(),
                _ => false,
            };
            outcomes.push(outcome);
            if is_checked || is_final {
                break;
            }
        }
        self.verdict.printed.extend(notes.printed.take().into_iter().map(|line| (rule.name.clone(), line)));
        self.verdict.saw_files.extend(notes.saw_files.get().then_some(index));
        if outcomes.is_empty() { vec![Err(Reason::OtherEvent)] } else { outcomes }
    }
}

/// A rule whose tests hold on one subject.
pub struct Judge<'a> {
    pub(super) run: &'a Run<'a>,
    index: usize,
    pub trial: Trial<'a>,
    pub held: Held,
    notes: Rc<lua::Notes>,
}

impl Judge<'_> {
    fn conclude(&self) -> Result<Fired, Reason> {
        let (Trial { call, rule, subject, .. }, held) = (self.trial, &self.held);
        let mut decision = self.decision()?;
        match &mut decision {
            Decision::Say(action, _) => *action = self.action_of(*action),
            Decision::Approve(_) if rule.predicate.is_some() && !self.approves_link_target()? => {
                return Err(Reason::Unapproved("its predicate does not approve the path with links resolved".into()));
            }
            _ => {}
        }
        let by_pattern = held.found.as_ref().and_then(|found| Some((found.range(), found.captures.first()?.clone()?)));
        let by_phrase = || {
            let command = &call.commands()[*held.commands.as_ref().filter(|_| !rule.runs.is_empty())?.first()?];
            Some((command.span.clone(), call.command()?.get(command.span.clone())?.to_owned()))
        };
        let file = if let Subject::File(file) = subject { Some(file.path.clone()) } else { None };
        Ok((decision, Reason::Fired { matched: by_pattern.or_else(by_phrase), file }))
    }

    fn decision(&self) -> Result<Decision, Reason> {
        match (self.trial.rule.first_error(), &self.trial.rule.check) {
            (Some(problem), _) => Err(problem.clone().into()),
            (None, Some(check)) => self.with_check(check),
            (None, None) => self.decide(self.answer(None)?),
        }
    }

    /// A predicate that approves a path which is a link must also approve the file that it leads to.
    fn approves_link_target(&self) -> Result<bool, Reason> {
        let call = self.trial.call;
        let (Subject::File(file), Some(tool)) = (self.trial.subject, call.event.tool()) else { return Ok(true) };
        let Some(target) = file.link_target(call) else { return Ok(true) };
        let Some(call) = tool.aimed_at(&target).map(|tool| call.rewritten(tool)) else { return Ok(false) };
        let trial = Trial { call: &call, subject: call.subject(), ..self.trial };
        let decision = trial.run().and_then(|held| Judge { trial, held, notes: Rc::default(), ..*self }.decision());
        Ok(matches!(if_held(decision)?, Some(Decision::Approve(_))))
    }

    /// Whose rule it is. In an example, a project's rule belongs to the made-up project.
    pub fn origin(&self) -> Arc<Origin> {
        let origin = &self.trial.rule.origin;
        match self.run.options.project.filter(|_| origin.project.is_some()) {
            Some(project) => Arc::new(Origin { folder: origin.folder.clone(), project: Some(project.to_owned()) }),
            None => origin.clone(),
        }
    }

    /// What the user has made of an action that the rule asks for. An example tests the rule as it is written.
    pub fn action_of(&self, written: Action) -> Action {
        if self.run.options.only.is_some() { written } else { self.run.rules.entries[self.index].chosen(written) }
    }

    pub fn answer(&self, checked: Option<Rc<Checked>>) -> Result<Answer, Reason> {
        let Trial { call, rule, subject, .. } = self.trial;
        let Some(predicate) = &rule.predicate else { return Ok(Answer::AsDeclared(None)) };
        self.run.report(Some(rule));
        let request = lua::Request {
            call: call.clone(),
            origin: self.origin(),
            captures: self.held.found.as_ref().map(|found| found.captures.clone()).unwrap_or_default(),
            matched: self.held.commands.clone().unwrap_or_default(),
            checked,
            memory: self.run.memory.clone(),
            owner: owner(rule),
            notes: self.notes.clone(),
        };
        Ok(lua::run(rule, predicate, subject, request)?)
    }

    pub fn decide(&self, answer: Answer) -> Result<Decision, Reason> {
        let (trial @ Trial { call, rule, subject, .. }, held) = (&self.trial, &self.held);
        let body = |lead: Option<String>| {
            let parts = held.remarks.iter().cloned().chain(lead).chain([rule.message.clone()]);
            parts.filter(|part| !part.is_empty()).collect::<Vec<_>>().join("\n")
        };
        let selects = !rule.runs.is_empty()
            || !rule.exclude_runs.is_empty()
            || rule.tests.iter().any(|test| matches!(test.field, Field::Branch | Field::ReadOnly));
        let selected = held.commands.as_deref().filter(|_| selects);
        match (answer, rule.action()) {
            (Answer::NoOpinion, _) => Err(Reason::NoOpinion),
            (Answer::Keep(None), _) | (Answer::AsDeclared(_), Action::Keep) => Ok(Decision::Keep(at_stake(trial))),
            (Answer::Keep(Some(paths)), _) => Ok(Decision::Keep(paths.into_iter().map(ToKeep::Path).collect())),
            (Answer::AsDeclared(_), Action::Approve) if !call.event.is_before_call() => Err(Reason::OtherEvent),
            (Answer::AsDeclared(_), Action::Approve) => approve::by_rule(trial, selected).map(Decision::Approve),
            (Answer::AsDeclared(lead), Action::Rewrite) => match rewrite::by_rule(trial, selected)? {
                Some(changed) => self.if_different(changed, body(lead)),
                None => self.say(Action::Warn, format!("{}\n{NOT_REWRITTEN}", body(lead)).trim().to_owned()),
            },
            (Answer::AsDeclared(lead), action) => self.say(action, body(lead)),
            (Answer::Say(Action::Allow, message), _) => self.say(Action::Allow, message.unwrap_or_default()),
            (Answer::Say(action, message), _) => self.say(action, message.unwrap_or_else(|| body(None))),
            (Answer::Approve(listed), _) => {
                self.refuse(rule.may_not(Action::Approve).as_deref())?;
                self.refuse((!call.event.is_before_call()).then_some("`approve` makes no sense on this event"))?;
                match (subject, listed) {
                    (Subject::Command, Some(listed)) => return Ok(Decision::Approve(Cover::Listed(listed))),
                    (Subject::Command, None) if !approve::is_mcp_shell(call) => {
                        self.refuse(rule.pattern().is_none().then_some(NOTHING_TO_APPROVE))?;
                    }
                    _ => {}
                }
                approve::by_rule(trial, selected).map(Decision::Approve)
            }
            (Answer::Rewrite(changed, message), _) => {
                self.refuse(rule.may_not(Action::Rewrite).as_deref())?;
                self.if_different(changed, message.unwrap_or_else(|| body(None)))
            }
        }
    }

    /// Fails if there is a `cause` why the predicate may not give the answer that it has given.
    fn refuse(&self, cause: Option<&str>) -> Result<(), Reason> {
        let (rule, Some(cause)) = (self.trial.rule, cause) else { return Ok(()) };
        let inline = rule.predicate.as_ref().filter(|predicate| predicate.path == rule.path);
        Err(rule.error(inline.map_or_else(|| rule.line_of("lua"), |predicate| predicate.line), cause).into())
    }

    fn if_different(&self, changed: Rc<Call>, message: String) -> Result<Decision, Reason> {
        let (before, after) = (&self.trial.call.event, &changed.event);
        let differs = before.tool().map(|tool| &tool.input) != after.tool().map(|tool| &tool.input)
            || before.output().map(|output| &output.texts) != after.output().map(|output| &output.texts);
        if differs { Ok(Decision::Rewrite(changed, message)) } else { Err(Reason::NoOpinion) }
    }

    fn say(&self, action: Action, message: String) -> Result<Decision, Reason> {
        let (event, rule) = (&self.trial.call.event, self.trial.rule);
        // Only a call that has not run yet can wait for the user, and nothing can stop a session's start.
        let action = match (action, &event.kind) {
            (Action::Ask, Kind::Tool(_)) => action,
            (Action::Ask, _) | (Action::Block, Kind::Start { .. }) => Action::Warn,
            _ => action,
        };
        if once::counts(rule, action, &message) && once::is_spent(&self.run.memory, event, rule) {
            return Err(Reason::AlreadySaid);
        }
        Ok(Decision::Say(action, message))
    }
}

/// What `keep` keeps if it is given no paths: the file in hand, what a call is known to destroy, or else the project's
/// unsaved work.
fn at_stake(trial: &Trial<'_>) -> Vec<ToKeep> {
    let call = trial.call;
    let if_unsaved = |file: &File| ToKeep::IfUnsaved(file.real_path(call));
    match trial.subject {
        Subject::File(file) => vec![if_unsaved(file)],
        _ if call.event.is_before_call() => {
            let destroyed = call.writes().iter().filter(|file| matches!(file.change, Change::Delete | Change::Replace));
            let stakes = loss::stakes(call);
            let work = stakes.iter().flat_map(|stake| stake.work.iter().cloned().map(ToKeep::Work));
            destroyed.map(if_unsaved).chain(work).collect()
        }
        _ => vec![ToKeep::Project],
    }
}
