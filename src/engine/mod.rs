//! The one evaluator: precedence, rewriting and the failure policy. `hook`, `eval`, `test` and `replay` all
//! call [`evaluate`], and explaining only prints what it returns.

mod approve;
mod conditions;
mod judge;
mod mending;
mod rewrite;

use std::rc::Rc;

use crate::call::{Call, Memory};
use crate::diagnostic::Diagnostic;
use crate::event::Event;
use crate::host::Host;
use crate::rule::{Action, Rule, Rules};
use crate::shell::TooDeep;
use crate::verdict::{Cause, Failure, Hit, Reason, Step, Verdict};
use approve::Cover;
use judge::{Decision, Judge, Judgement};

/// Is shown the verdict so far before each step that could hang, with the rule whose predicate is next.
pub type Progress<'a> = &'a dyn Fn(&Verdict, Option<&Rule>);

#[derive(Clone, Copy, Default)]
pub struct Options<'a> {
    /// Tries every rule, even where its gate says that it cannot fire, so that the trace says why.
    pub explain: bool,
    /// Tries only the rule with this index.
    pub only: Option<usize>,
    pub progress: Option<Progress<'a>>,
}

pub fn evaluate(rules: &Rules, event: Event, host: Host, options: Options<'_>) -> Verdict {
    judge_call(rules, &Call::new(event, host, rules.programs.clone()), options)
}

/// For a caller that wants to look at the call afterwards.
pub fn judge_call(rules: &Rules, call: &Rc<Call>, options: Options<'_>) -> Verdict {
    let memory = Rc::new(Memory::new(call.host.store.clone()));
    let mut run = Run { rules, options, memory, verdict: Verdict::default(), covers: Vec::new(), rewrites: Vec::new() };
    run.round(call, true);
    let rewritten = run.rewrite(call);
    if let Some(rewritten) = &rewritten {
        run.covers.clear();
        run.memory.next_round();
        run.round(rewritten, false);
    }
    run.approve(rewritten.as_ref().unwrap_or(call));
    run.finish(call)
}

struct Run<'a> {
    rules: &'a Rules,
    options: Options<'a>,
    memory: Rc<Memory>,
    verdict: Verdict,
    covers: Vec<(usize, Cover)>,
    /// What each rule would make of the original call.
    rewrites: Vec<(usize, Judgement)>,
}

impl<'a> Run<'a> {
    fn candidates(&self, call: &Call, from: usize) -> impl Iterator<Item = (usize, &'a Rule)> {
        let Options { explain, only, .. } = self.options;
        let entries = self
            .rules
            .entries
            .iter()
            .enumerate()
            .skip(from)
            .filter(move |(index, _)| only.is_none_or(|only| only == *index));
        let admitted = entries.filter(move |(_, entry)| explain || entry.gate.admits(call));
        admitted.filter_map(|(index, entry)| Some((index, entry.rule()?)))
    }

    fn judge(&mut self, call: &Rc<Call>, index: usize, rule: &Rule) -> Vec<Judgement> {
        let gate = (!self.options.explain).then(|| &self.rules.entries[index].gate);
        let before_predicate = || self.options.progress.map_or((), |progress| progress(&self.verdict, Some(rule)));
        let mut judge = Judge {
            call,
            rule,
            memory: &self.memory,
            gate,
            before_predicate: &before_predicate,
            notes: Default::default(),
            behind_link: false,
        };
        let judgements = judge.all();
        let notes = judge.notes;
        self.verdict.printed.extend(notes.printed.into_iter().map(|line| (rule.name.clone(), line)));
        self.verdict.saw_files.extend(notes.saw_files.then_some(index));
        judgements
    }

    /// Tries every rule on a call. Those without a predicate go first, so that a hang cannot hide their block.
    fn round(&mut self, call: &Rc<Call>, original: bool) {
        let mut candidates: Vec<_> = self.candidates(call, 0).collect();
        candidates.sort_by_key(|(_, rule)| rule.predicate.is_some());
        for (index, rule) in candidates {
            for judgement in self.judge(call, index, rule) {
                match judgement.decision {
                    Ok(Some(Decision::Rewrite(..))) => self.rewrites.extend(original.then_some((index, judgement))),
                    _ => self.record(call, index, rule, judgement),
                }
            }
        }
        let reads_commands =
            || self.rules.entries.iter().any(|entry| entry.gate.events.any(crate::rule::Events::CALLS));
        if call.command().is_some() && reads_commands() && call.nests_too_deep() {
            self.fail(Failure { rule: None, cause: Cause::Limit(TooDeep.to_string()), asks: true });
        }
    }

    fn record(&mut self, call: &Call, index: usize, rule: &Rule, judgement: Judgement) {
        self.trace(index, judgement.reason);
        match judgement.decision {
            Err(problem) => self.blame(call, rule, problem),
            Ok(None) => {}
            Ok(Some(Decision::Approve(cover))) => self.covers.push((index, cover)),
            Ok(Some(Decision::Rewrite(_, message))) => self.hit(index, rule, Action::Rewrite, message),
            Ok(Some(Decision::Say(action, message))) => self.hit(index, rule, action, message),
        }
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
        if let Some(progress) = self.options.progress.filter(|_| first_block) {
            progress(&self.verdict, None);
        }
    }

    fn blame(&mut self, call: &Call, rule: &Rule, problem: Diagnostic) {
        let asks = rule.guards && call.event.tool().is_some() && !mending::mends(call, rule, &problem);
        self.fail(Failure { rule: Some(rule.name.clone()), cause: Cause::Rule(problem), asks });
    }

    fn fail(&mut self, failure: Failure) {
        if !self.verdict.failures.contains(&failure) {
            self.verdict.failures.push(failure);
        }
    }

    /// Applies the rewrites in path order, each to the result of those before it.
    fn rewrite(&mut self, original: &Rc<Call>) -> Option<Rc<Call>> {
        let mut offers = std::mem::take(&mut self.rewrites);
        offers.sort_by_key(|(index, _)| *index);
        let offered: Vec<usize> = offers.iter().map(|(index, _)| *index).collect();
        let mut next = offers.into_iter().next();
        let mut current = None;
        while let Some((index, judgement)) = next.take() {
            let Ok(Some(Decision::Rewrite(tool, _))) = &judgement.decision else { break };
            let call = original.rewritten(tool.clone());
            self.record(&call, index, self.rules.entries[index].rule()?, judgement);
            let rewrites =
                |(index, rule): &(usize, &Rule)| rule.action == Some(Action::Rewrite) || offered.contains(index);
            let later: Vec<_> = self.candidates(&call, index + 1).filter(rewrites).collect();
            next = later.into_iter().find_map(|(index, rule)| {
                self.memory.next_round();
                let mut judgements = self.judge(&call, index, rule).into_iter();
                Some((
                    index,
                    judgements.find(|judgement| matches!(judgement.decision, Ok(Some(Decision::Rewrite(..)))))?,
                ))
            });
            current = Some(call);
        }
        let (before, after) = (original.event.tool()?, current.as_ref()?.event.tool()?);
        self.verdict.became = rewrite::describe(before, after);
        self.verdict.rewritten = Some(after.input.clone());
        current
    }

    fn approve(&mut self, call: &Call) {
        let covers = std::mem::take(&mut self.covers);
        let shortfall = approve::shortfall(call, covers.iter().map(|(_, cover)| cover));
        for (index, _) in covers {
            match (&shortfall, self.rules.entries[index].rule()) {
                (None, Some(rule)) => self.hit(index, rule, Action::Approve, String::new()),
                (Some(why), _) => self.verdict.trace.iter_mut().filter(|step| step.index == index).for_each(|step| {
                    step.reason = Reason::Unapproved(why.clone());
                }),
                _ => {}
            }
        }
    }

    fn finish(mut self, call: &Call) -> Verdict {
        if let Err((cause, owners)) = self.memory.commit() {
            let lost = self.verdict.trace.iter().filter_map(|step| self.rules.entries[step.index].rule());
            for rule in lost.filter(|rule| owners.contains(&judge::owner(rule))).collect::<Vec<_>>() {
                self.blame(call, rule, rule.error(1, &cause));
            }
        }
        let mut verdict = self.verdict;
        if verdict.action() == Some(Action::Block) {
            verdict.rewritten = None;
            verdict.hits.retain(|hit| hit.action != Action::Rewrite);
        }
        if verdict.action() >= Some(Action::Ask) {
            verdict.hits.retain(|hit| hit.action != Action::Approve);
        }
        verdict.hits.sort_by_key(|hit| hit.index);
        verdict.trace.sort_by_key(|step| step.index);
        verdict
    }
}
