//! The one evaluator: precedence, rewriting and the failure policy. `hook`, `eval`, `test` and `replay` all
//! call [`judge_call`], and explaining only prints what it returns.

mod approve;
mod check;
mod conclude;
mod conditions;
mod exclusion;
mod history;
mod judge;
mod once;
mod repair;
mod restricted;
mod rewrite;
mod selection;
pub mod trace;
pub mod verdict;

use std::rc::Rc;
use std::time::Duration;

pub use check::{Job, NotRun, Runner};

use crate::effects::{Call, Memory};
use crate::rules::{Action, Entry, Events, Gate, Rule, Rules};
use crate::shell::TooDeep;
use crate::text::diagnostic::Diagnostic;
use crate::world::event::{Event, Phase};
use approve::Cover;
use judge::{Decision, Fired};
use verdict::{Cause, Failure, Hit, Keep, Reason, Step, Verdict};

mod names {
    include!(concat!(env!("OUT_DIR"), "/approval-names.rs"));
}

/// Is called with the verdict so far before each step that could hang, with the rule whose predicate is next.
pub type Progress<'a> = &'a dyn Fn(&Verdict, Option<&Rule>);

#[derive(Clone, Copy, Default)]
pub struct Options<'a> {
    /// Tries every rule, even where its gate says that it cannot fire, so that the trace says why.
    pub explain: bool,
    /// Tries only the rule with this index.
    pub only: Option<usize>,
    pub progress: Option<Progress<'a>>,
    /// Whether the user has let this call past a rule that would stop it.
    pub allowed: Option<&'a dyn Fn(&Rule) -> bool>,
    /// Without it, a rule with a `check` does not fire.
    pub run_check: Option<Runner<'a>>,
    /// Starts the caller's deadline anew, with this much more time.
    pub put_off_deadline: Option<&'a dyn Fn(Duration)>,
    /// The made-up project, which stands in for that of a project's rule.
    pub project: Option<&'a str>,
}

impl Options<'_> {
    /// Does work that may take this long, and that the deadline of the rules does not count.
    pub fn taking<T>(&self, time: Duration, work: impl FnOnce() -> T) -> T {
        self.put_off_deadline.inspect(|put_off| put_off(time));
        let outcome = work();
        self.put_off_deadline.inspect(|put_off| put_off(Duration::ZERO));
        outcome
    }
}

pub fn judge_call(rules: &Rules, call: &Rc<Call>, options: Options<'_>) -> Verdict {
    let memory = Rc::new(Memory::new(call.host.store.clone()));
    let event = &call.event;
    let verdict = Verdict { cannot_ask: !event.can.ask, ..Verdict::default() };
    let mut run = Run { rules, options, memory, verdict, covers: Vec::new(), rewrites: Vec::new() };
    // A rule on files always needs the line parsed. Parsing it first spares other rules their tests to avoid that.
    if call.is_shell_call && run.has_rule(|gate| gate.events.any(Events::FILE | Events::READ)) {
        call.script();
    }
    run.guard_output(event);
    once::renew_after_compaction(&run.memory, event);
    run.round(call, Round::Original);
    let rewritten = run.rewrite(call);
    if let Some(rewritten) = rewritten.as_ref().filter(|_| event.is_before_call()) {
        run.covers.clear();
        run.memory.next_round();
        run.round(rewritten, Round::Rewritten);
    }
    let last = rewritten.as_ref().unwrap_or(call);
    for script in run.scripts(last) {
        run.round(script, Round::Script);
    }
    run.checks(last);
    run.approve(last);
    run.finish(call)
}

/// What the rules are being tried on.
#[derive(Clone, Copy, PartialEq, Eq)]
enum Round {
    Original,
    /// The call after its rewrites, which must get past the guards too.
    Rewritten,
    /// A script file that the agent wrote and now runs. Only `block`, `ask` and `keep` see inside it.
    Script,
}

struct Run<'a> {
    rules: &'a Rules,
    options: Options<'a>,
    memory: Rc<Memory>,
    verdict: Verdict,
    covers: Vec<(usize, Cover)>,
    /// What each rule would make of the original call.
    rewrites: Vec<(usize, Fired)>,
}

impl<'a> Run<'a> {
    /// The rules that may fire on the call: those with a check, or else the others.
    fn candidates<'c>(&self, call: &'c Call, checks: bool) -> impl Iterator<Item = (usize, &'a Rule)> + use<'a, 'c> {
        let Options { explain, only, .. } = self.options;
        let is_admitted = move |(index, entry): &(usize, &Entry)| {
            entry.gate.has_check == checks
                && only.is_none_or(|only| only == *index)
                && (explain || entry.gate.admits(call))
        };
        let admitted = self.rules.entries.iter().enumerate().filter(is_admitted);
        admitted.filter_map(|(index, entry)| Some((index, entry.rule()?)))
    }

    fn rule(&self, index: usize) -> Option<&'a Rule> {
        self.rules.entries[index].rule()
    }

    fn has_rule(&self, wanted: impl Fn(&Gate) -> bool) -> bool {
        self.rules.entries.iter().any(|entry| wanted(&entry.gate))
    }

    /// From here on, a failure withholds the output if some rule might have hidden part of it.
    fn guard_output(&mut self, event: &Event) {
        if let Some(output) = event.output().filter(|_| event.can.rewrite)
            && self.has_rule(|gate| gate.guards_output)
        {
            self.verdict.guarded_texts = Some(output.texts.len());
            self.report(None);
        }
    }

    fn report(&self, next: Option<&Rule>) {
        self.options.progress.inspect(|progress| progress(&self.verdict, next));
    }

    /// Tries every rule on a call. Those without a predicate go first, so that a hang cannot hide their block.
    fn round(&mut self, call: &Rc<Call>, round: Round) {
        let mut with_predicate = Vec::new();
        for (index, rule) in self.candidates(call, false) {
            match rule.predicate {
                _ if round == Round::Script && !rule.guards && rule.action != Some(Action::Keep) => {}
                Some(_) => with_predicate.push((index, rule)),
                None => self.try_rule(call, round, index, rule),
            }
        }
        for (index, rule) in with_predicate {
            self.try_rule(call, round, index, rule);
        }
        if self.reads_command(call) && call.nests_too_deep() {
            self.fail(Failure { rule: None, cause: Cause::Limit(TooDeep.to_string()), asks: true });
        }
    }

    fn reads_command(&self, call: &Call) -> bool {
        call.event.is_before_call() && call.command().is_some() && self.has_rule(|gate| gate.events.any(Events::CALLS))
    }

    /// The script files that the agent has written and that the call runs.
    fn scripts<'c>(&self, call: &'c Call) -> &'c [Rc<Call>] {
        if self.reads_command(call) { call.scripts_run() } else { &[] }
    }

    /// Tries the rules with a check. They come last, since a call that is blocked anyway needs none.
    fn checks(&mut self, call: &Rc<Call>) {
        if !self.has_rule(|gate| gate.has_check) {
            return;
        }
        let scripts = self.scripts(call).iter().map(|script| (script, Round::Script));
        for (part, round) in std::iter::once((call, Round::Original)).chain(scripts) {
            for (index, rule) in self.candidates(part, true) {
                let is_blocked = matches!(call.event.phase(), Phase::Call | Phase::Prompt)
                    && self.verdict.action() == Some(Action::Block);
                let has_run = |step: &Step| step.index == index && step.reason.has_checked();
                if is_blocked {
                    self.trace(index, Reason::NotDue("another rule has blocked the call, so its check is not run"));
                } else if !self.verdict.trace.iter().any(has_run) && (round == Round::Original || rule.guards) {
                    self.commit(call);
                    self.report(None);
                    self.try_rule(part, round, index, rule);
                }
            }
        }
    }

    fn try_rule(&mut self, call: &Rc<Call>, round: Round, index: usize, rule: &Rule) {
        for outcome in self.judge(call, index, rule) {
            match (outcome, round) {
                (Err(Reason::Failed(problem)), _) => {
                    self.trace(index, Reason::Failed(problem.clone()));
                    self.blame(call, rule, problem);
                }
                (Err(_) | Ok((Decision::Approve(_), _)), Round::Script) => {}
                (Ok((Decision::Say(action, _), _)), Round::Script) if action < Action::Ask => {}
                (Err(reason), _) => self.trace(index, reason),
                (Ok(fired @ (Decision::Rewrite(..), _)), Round::Original) => self.rewrites.push((index, fired)),
                (Ok((decision, reason)), _) => self.record(index, rule, decision, reason),
            }
        }
    }

    fn record(&mut self, index: usize, rule: &Rule, decision: Decision, reason: Reason) {
        match decision {
            // Only the original call is rewritten.
            Decision::Rewrite(..) => return,
            Decision::Approve(cover) => self.covers.push((index, cover)),
            Decision::Keep(all) => {
                let keep = |what| Keep { what, within: rule.origin.project.clone() };
                self.verdict.keeps.extend(all.into_iter().map(keep));
            }
            Decision::Notice(notice) => self.verdict.notices.push(notice),
            Decision::Say(action, _) if action >= Action::Ask && self.is_allowed(rule) => {}
            Decision::Say(action, message) => self.hit(index, rule, action, message),
        }
        self.trace(index, reason);
    }

    fn is_allowed(&mut self, rule: &Rule) -> bool {
        let allowed = self.options.allowed.is_some_and(|allowed| allowed(rule));
        if allowed {
            self.verdict.waived.push(rule.name.clone());
        }
        allowed
    }

    fn trace(&mut self, index: usize, reason: Reason) {
        match self.verdict.trace.iter_mut().rev().find(|step| step.index == index) {
            Some(step) if step.reason.rank() < reason.rank() => step.reason = reason,
            Some(_) => {}
            None => self.verdict.trace.push(Step { index, reason }),
        }
    }

    fn hit(&mut self, index: usize, rule: &Rule, action: Action, message: String) {
        let hits = &mut self.verdict.hits;
        if hits.iter().any(|hit| hit.action == action && hit.rule == rule.name && hit.message == message) {
            return;
        }
        let first_block = action == Action::Block && hits.iter().all(|hit| hit.action != Action::Block);
        hits.push(Hit { rule: rule.name.clone(), action, message, path: rule.path.clone(), index });
        if first_block {
            self.report(None);
        }
    }

    fn blame(&mut self, call: &Call, rule: &Rule, problem: Diagnostic) {
        let asks = rule.guards
            && call.event.tool().is_some()
            && !repair::is_repair(call, rule, &problem)
            && !self.is_allowed(rule);
        self.fail(Failure { rule: Some(rule.name.clone()), cause: Cause::Rule(problem), asks });
    }

    fn fail(&mut self, failure: Failure) {
        if !self.verdict.failures.contains(&failure) {
            self.verdict.failures.push(failure);
        }
    }
}
