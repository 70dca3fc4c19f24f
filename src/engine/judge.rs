//! What one rule makes of one call: its tests, then its predicate, on each subject in turn.

use std::rc::Rc;

use super::approve::{self, Cover};
use super::conditions::Trial;
use super::rewrite;
use crate::call::{Call, Memory, Subject};
use crate::diagnostic::Diagnostic;
use crate::event::Tool;
use crate::lua::{self, Answer};
use crate::rule::{Action, Gate, Rule};
use crate::verdict::Reason;

const NOT_REWRITTEN: &str = "The command could not be rewritten as it is spelt or quoted, so it is unchanged.";

pub enum Decision {
    Say(Action, String),
    Approve(Cover),
    Rewrite(Tool, String),
}

pub struct Judgement {
    pub decision: Result<Option<Decision>, Diagnostic>,
    pub reason: Reason,
}

type Decided = Result<Result<Decision, Reason>, Diagnostic>;

pub struct Judge<'a> {
    pub call: &'a Rc<Call>,
    pub rule: &'a Rule,
    pub memory: &'a Rc<Memory>,
    pub gate: Option<&'a Gate>,
    pub before_predicate: &'a dyn Fn(),
    pub notes: lua::Notes,
    /// The call is a second try, on the file that a link leads to.
    pub behind_link: bool,
}

/// Whose state it is. Names may repeat; paths do not.
pub fn owner(rule: &Rule) -> String {
    rule.path.to_string_lossy().into_owned()
}

impl Judge<'_> {
    pub fn all(&mut self) -> Vec<Judgement> {
        let (call, rule) = (&**self.call, self.rule);
        let miss = |reason| Judgement { decision: Ok(None), reason };
        if !rule.enabled {
            return vec![miss(Reason::Disabled)];
        }
        let gate = self.gate;
        let subjects =
            rule.reach().subjects(call).filter(|subject| gate.is_none_or(|gate| gate.admits_subject(call, *subject)));
        let mut judgements = Vec::new();
        for subject in subjects {
            let mut matched = None;
            let file = if let Subject::File(file) = subject { Some(file.path.clone()) } else { None };
            match self.subject(subject, &mut matched) {
                Ok(Ok(decision)) => {
                    judgements.push(Judgement { decision: Ok(Some(decision)), reason: Reason::Fired { matched, file } })
                }
                Ok(Err(reason)) => judgements.push(miss(reason)),
                Err(problem) => {
                    judgements.push(Judgement { decision: Err(problem), reason: Reason::Failed });
                    if rule.first_error().is_some() {
                        break;
                    }
                }
            }
        }
        if judgements.is_empty() { vec![miss(Reason::OtherEvent)] } else { judgements }
    }

    fn subject(&mut self, subject: Subject<'_>, matched: &mut Option<(std::ops::Range<usize>, String)>) -> Decided {
        let (call, rule) = (self.call, self.rule);
        let trial = Trial { call, rule, subject, strict: false };
        let found = match trial.run()? {
            Ok(found) => found,
            Err(reason) => return Ok(Err(reason)),
        };
        if let Some(problem) = rule.first_error() {
            return Err(problem.clone());
        }
        *matched = found.as_ref().and_then(|found| Some((found.range(), found.captures.first()?.clone()?)));

        let answer = match &rule.predicate {
            None => Answer::AsDeclared,
            Some(predicate) => {
                (self.before_predicate)();
                let captures = found.map(|found| found.captures).unwrap_or_default();
                let request = lua::Request { call, rule, subject, captures, memory: self.memory, owner: owner(rule) };
                lua::run(predicate, request, &mut self.notes)?
            }
        };
        match self.decide(&trial, answer)? {
            Ok(Decision::Approve(_)) if rule.predicate.is_some() && !self.approves_link_target(subject)? => {
                Ok(Err(Reason::Unapproved("its predicate does not approve the path with links resolved".to_owned())))
            }
            decided => Ok(decided),
        }
    }

    /// A predicate that approves a path which is a link must also approve the file that it leads to.
    fn approves_link_target(&self, subject: Subject<'_>) -> Result<bool, Diagnostic> {
        let (Subject::File(file), Some(tool)) = (subject, self.call.event.tool()) else { return Ok(true) };
        let target = file.link_target(self.call).filter(|_| !self.behind_link);
        let Some(target) = target else { return Ok(true) };
        let Some(call) = tool.aimed_at(&target).map(|tool| self.call.rewritten(tool)) else { return Ok(false) };
        let mut judge = Judge { call: &call, behind_link: true, notes: Default::default(), ..*self };
        Ok(matches!(judge.subject(call.subject(), &mut None)?, Ok(Decision::Approve(_))))
    }

    fn decide(&self, trial: &Trial<'_>, answer: Answer) -> Decided {
        let rule = self.rule;
        let or_body = |message: Option<String>| message.unwrap_or_else(|| rule.message.clone());
        let by_predicate = |message: &str| {
            let line =
                rule.predicate.as_ref().filter(|predicate| predicate.path == rule.path).map(|predicate| predicate.line);
            rule.error(line.unwrap_or_else(|| rule.line_of("lua")), message)
        };
        let permit = |action| match rule.may_not(action) {
            Some(refusal) => Err(by_predicate(&refusal)),
            None if self.call.event.tool().is_none() => {
                Err(by_predicate(&format!("`{}` makes no sense on a prompt or a stop", action.name())))
            }
            None => Ok(()),
        };
        let from_shell = matches!(trial.subject, Subject::File(file) if file.from_shell);
        match answer {
            Answer::NoOpinion => Ok(Err(Reason::NoOpinion)),
            Answer::AsDeclared
                if self.call.event.tool().is_none() && matches!(rule.action(), Action::Approve | Action::Rewrite) =>
            {
                Ok(Err(Reason::OtherEvent))
            }
            Answer::AsDeclared => match rule.action() {
                Action::Approve => approve::by_rule(trial).map(|cover| cover.map(Decision::Approve)),
                Action::Rewrite if from_shell => Ok(Err(Reason::OtherTool)),
                Action::Rewrite => Ok(match rewrite::by_pattern(trial)? {
                    None => self.say(Action::Warn, format!("{}\n{NOT_REWRITTEN}", rule.message).trim().to_owned()),
                    tool => self.changed(tool, rule.message.clone()),
                }),
                action => Ok(self.say(action, rule.message.clone())),
            },
            Answer::Say(Action::Allow, message) => Ok(self.say(Action::Allow, message.unwrap_or_default())),
            Answer::Say(action, message) => Ok(self.say(action, or_body(message))),
            Answer::Approve(listed) => {
                permit(Action::Approve)?;
                match listed.filter(|_| matches!(trial.subject, Subject::Command)) {
                    Some(listed) => Ok(Ok(Decision::Approve(Cover::Listed(listed)))),
                    None if matches!(trial.subject, Subject::Command) && rule.pattern().is_none() => Err(by_predicate(
                        "on a shell call, `approve()` needs the rule to have a `pattern`; or list what it covers, as in `approve(commands)`",
                    )),
                    None => approve::by_rule(trial).map(|cover| cover.map(Decision::Approve)),
                }
            }
            Answer::Rewrite(changes, message) => {
                permit(Action::Rewrite)?;
                let tool = self.call.event.tool().map(|tool| {
                    let mut input = tool.input.clone();
                    input.extend(changes);
                    tool.with_input(input)
                });
                Ok(self.changed(tool, or_body(message)))
            }
        }
    }

    fn changed(&self, tool: Option<Tool>, message: String) -> Result<Decision, Reason> {
        let differs = |tool: &Tool| self.call.event.tool().is_some_and(|before| before.input != tool.input);
        tool.filter(differs).map(|tool| Decision::Rewrite(tool, message)).ok_or(Reason::NoOpinion)
    }

    fn say(&self, action: Action, message: String) -> Result<Decision, Reason> {
        // Nobody can be asked about a prompt or a stop.
        let action = if action == Action::Ask && self.call.event.tool().is_none() { Action::Warn } else { action };
        if self.rule.once && (action == Action::Warn || action == Action::Allow && !message.is_empty()) {
            // Where state cannot be kept, the message is given every time.
            let key = owner(self.rule);
            if self.memory.get("once", &key).is_ok_and(|said| !said.is_null()) {
                return Err(Reason::AlreadySaid);
            }
            let _ = self.memory.set("once", &key, true.into());
        }
        Ok(Decision::Say(action, message))
    }
}
