//! What follows once each rule has had its say: rewrites in turn, approval, what the session remembers, and a verdict
//! that the agent can carry out.

use std::collections::HashSet;
use std::rc::Rc;

use super::judge::{self, Decision, Fired};
use super::verdict::{Cause, Reason, Verdict};
use super::{Run, approve, once, rewrite};
use crate::effects::Call;
use crate::rules::{Action, Rule, allow_command};
use crate::world::event::Event;

const NOT_HIDDEN: &str = "This output could not be changed or withheld, so it was shown as it is.";

impl Run<'_> {
    /// Applies the rewrites in path order, each to the result of those before it.
    pub(super) fn rewrite(&mut self, original: &Rc<Call>) -> Option<Rc<Call>> {
        let offers = std::mem::take(&mut self.rewrites);
        let offered: Vec<usize> = offers.iter().map(|(index, _)| *index).collect();
        let (mut next, mut current) = (offers.into_iter().min_by_key(|(index, _)| *index), None);
        while let Some((index, (Decision::Rewrite(call, message), reason))) = next {
            self.trace(index, reason);
            self.hit(index, self.rule(index)?, Action::Rewrite, message);
            let rewrites = |(other, rule): &(usize, &Rule)| {
                *other > index && (rule.action == Some(Action::Rewrite) || offered.contains(other))
            };
            let mut later = self.candidates(&call, false).filter(rewrites).collect::<Vec<_>>().into_iter();
            next = later.find_map(|(index, rule)| Some((index, self.next_rewrite(&call, index, rule)?)));
            current = Some(call);
        }
        let changed = current?;
        if let Some(output) = changed.event.output() {
            self.verdict.output = Some(output.texts.clone());
            self.reword(&changed);
        } else if let (Some(before), Some(after)) = (original.event.tool(), changed.event.tool()) {
            self.verdict.became = rewrite::describe(before, after);
            self.verdict.rewritten = Some(after.input.clone());
        }
        Some(changed)
    }

    /// What a rule makes of a call that an earlier rule has rewritten.
    fn next_rewrite(&mut self, call: &Rc<Call>, index: usize, rule: &Rule) -> Option<Fired> {
        self.memory.next_round();
        for outcome in self.judge(call, index, rule) {
            match outcome {
                Ok(fired @ (Decision::Rewrite(..), _)) => return Some(fired),
                Err(Reason::Failed(problem)) => self.blame(call, rule, problem),
                _ => {}
            }
        }
        None
    }

    pub(super) fn approve(&mut self, call: &Call) {
        let offers = std::mem::take(&mut self.covers).into_iter();
        let offers = offers.filter_map(|(index, cover)| Some(((index, self.rule(index)?), cover)));
        let (rules, covers): (Vec<_>, Vec<_>) = offers.filter(|((_, rule), _)| approve::may_cover(rule, call)).unzip();
        if covers.is_empty() {
            return;
        }
        let Some(why) = approve::why_not(call, &covers) else {
            return rules.into_iter().for_each(|(index, rule)| self.hit(index, rule, Action::Approve, String::new()));
        };
        for step in self.verdict.trace.iter_mut().filter(|step| rules.iter().any(|(index, _)| *index == step.index)) {
            step.reason = Reason::Unapproved(why.clone());
        }
    }

    /// Notes what later events need to know about this verdict.
    fn remember(&self, event: &Event) {
        let hits = &self.verdict.hits;
        for hit in hits.iter().filter(|_| once::is_heard(event, &self.verdict)) {
            if let Some(rule) = self.rule(hit.index).filter(|rule| once::counts(rule, hit.action, &hit.message)) {
                once::spend(&self.memory, event, rule);
            }
        }
        let asking = hits.iter().filter(|hit| hit.action == Action::Ask).map(|hit| &hit.rule);
        let asked: Vec<String> = asking.chain(&self.verdict.waived).cloned().collect();
        if !asked.is_empty() && self.has_rule(|gate| gate.guards_output) {
            self.memory.note_question(event, asked);
        }
    }

    /// Stores what rules have noted, and blames those whose notes are lost.
    pub(super) fn commit(&mut self, call: &Call) {
        if let Err((cause, owners)) = self.memory.commit() {
            let tried = self.verdict.trace.iter().filter_map(|step| self.rule(step.index));
            for rule in tried.filter(|rule| owners.contains(&judge::owner(rule))).collect::<Vec<_>>() {
                self.blame(call, rule, rule.error(1, &cause));
            }
        }
    }

    pub(super) fn finish(mut self, call: &Call) -> Verdict {
        let event = &call.event;
        self.remember(event);
        self.commit(call);
        if self.verdict.action() == Some(Action::Block) {
            if event.output().is_some() && event.can.rewrite {
                self.use_own_messages();
            }
            self.verdict.drop_hits(Action::Rewrite);
        }
        if self.verdict.action() >= Some(Action::Ask) || !self.verdict.waived.is_empty() {
            self.verdict.drop_hits(Action::Approve);
        }
        if let Some(output) = event.output() {
            self.verdict.guarded_texts = Some(output.texts.len());
            self.verdict.fit_after_call(event);
            self.hide_in_failures(&output.texts);
        } else if event.is_before_call() {
            self.verdict.fit_before_call(event);
        }
        self.verdict.hits.sort_by_key(|hit| hit.index);
        self.verdict.trace.sort_by_key(|step| step.index);
        self.verdict
    }
}

/// Where the agent cannot do what a rule asks, the safe side wins.
impl Verdict {
    fn fit_before_call(&mut self, event: &Event) {
        if !event.can.approve {
            self.drop_hits(Action::Approve);
        }
        if !event.can.rewrite && self.rewritten.take().is_some() {
            let note = format!("Make the call again with this change:\n{}", self.became);
            self.drop_hits(Action::Approve);
            self.turn_hits(Action::Rewrite, Action::Block, |_| note.clone());
        }
        if !event.can.ask && self.action() >= Some(Action::Ask) {
            self.drop_hits(Action::Rewrite);
            self.turn_hits(Action::Ask, Action::Block, |rule| {
                format!("A person must approve this. Have the user run `{}`, and then try again.", allow_command(rule))
            });
        }
    }

    fn fit_after_call(&mut self, event: &Event) {
        if !event.can.rewrite {
            self.output = None;
            self.failures.iter_mut().for_each(|failure| failure.asks = false);
            for action in [Action::Rewrite, Action::Ask, Action::Block] {
                self.turn_hits(action, Action::Warn, |_| NOT_HIDDEN.to_owned());
            }
        } else if self.action() >= Some(Action::Ask) {
            self.withhold();
        }
    }

    fn drop_hits(&mut self, action: Action) {
        self.hits.retain(|hit| hit.action != action);
        self.rewritten.take_if(|_| action == Action::Rewrite);
    }

    /// Gives the hits of one action another, and adds a note for the rule to each message.
    fn turn_hits(&mut self, from: Action, to: Action, note: impl Fn(&str) -> String) {
        for hit in self.hits.iter_mut().filter(|hit| hit.action == from) {
            hit.action = to;
            hit.message = format!("{}\n{}", hit.message, note(&hit.rule)).trim().to_owned();
        }
    }
}

/// A shorter word gives no secret away, and may as well belong to the error's own text.
const SHORTEST_HIDDEN: usize = 4;

/// Output that a rule has redacted or withheld is kept out of what the other rules say.
impl Run<'_> {
    /// A predicate's message may quote the output, and must not bring back what a rewrite has taken out of it. So
    /// each says what it makes of the `changed` output, or else gives its rule's own message.
    fn reword(&mut self, changed: &Rc<Call>) {
        for at in 0..self.verdict.hits.len() {
            let (index, action) = (self.verdict.hits[at].index, self.verdict.hits[at].action);
            let Some(rule) = self.rule(index).filter(|rule| rule.predicate.is_some()) else { continue };
            if action == Action::Rewrite || self.verdict.hits[at].message.is_empty() {
                continue;
            }
            self.memory.next_round();
            let said = self.judge(changed, index, rule).into_iter().find_map(|outcome| match outcome {
                Ok((Decision::Say(_, message), _)) => Some(message),
                _ => None,
            });
            self.verdict.hits[at].message = said.unwrap_or_else(|| rule.message.clone());
        }
    }

    /// Where a block withholds the output, the advice of other predicates must not quote it either.
    fn use_own_messages(&mut self) {
        for hit in self.verdict.hits.iter_mut().filter(|hit| hit.action < Action::Rewrite && !hit.message.is_empty()) {
            if let Some(rule) = self.rules.entries[hit.index].rule().filter(|rule| rule.predicate.is_some()) {
                hit.message.clone_from(&rule.message);
            }
        }
    }

    /// An error that a predicate raises may quote the `original` output. Each word that is hidden becomes `…`.
    fn hide_in_failures(&mut self, original: &[String]) {
        let Some(shown) = self.verdict.output.as_ref().filter(|_| !self.verdict.failures.is_empty()) else { return };
        let (original, shown) = (words(original), words(shown));
        let tried = self.verdict.trace.iter().filter_map(|step| self.rule(step.index));
        let ran_predicate = tried.filter(|rule| rule.predicate.is_some() && rule.first_error().is_none());
        let names: Vec<&String> = ran_predicate.map(|rule| &rule.name).collect();
        let hide = |piece: &str| {
            let word = piece.trim_end_matches(is_between_words);
            let is_hidden = original.contains(word) && !shown.contains(word);
            [if is_hidden { "…" } else { word }, &piece[word.len()..]].concat()
        };
        for failure in &mut self.verdict.failures {
            if let (Some(rule), Cause::Rule(problem)) = (&failure.rule, &mut failure.cause)
                && names.contains(&rule)
            {
                problem.message = problem.message.split_inclusive(is_between_words).map(hide).collect();
            }
        }
    }
}

fn words(texts: &[String]) -> HashSet<&str> {
    texts.iter().flat_map(|text| text.split(is_between_words)).filter(|word| word.len() >= SHORTEST_HIDDEN).collect()
}

fn is_between_words(character: char) -> bool {
    !character.is_alphanumeric()
}
