//! Keeps output that a rule has redacted or withheld out of what the other rules say.

use std::collections::HashSet;
use std::rc::Rc;

use super::Run;
use super::judge::Decision;
use super::verdict::Cause;
use crate::effects::Call;
use crate::rules::Action;

/// A shorter word tells nothing, and is as likely a part of the error itself.
const SHORTEST_TELLING: usize = 4;

impl Run<'_> {
    /// A predicate's message may quote the output, and must not bring back what a rewrite has taken out of it. So
    /// each says what it makes of the `changed` output, or else gives its rule's own message.
    pub(super) fn reword(&mut self, changed: &Rc<Call>) {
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
    pub(super) fn keep_withheld(&mut self) {
        for hit in self.verdict.hits.iter_mut().filter(|hit| hit.action < Action::Rewrite && !hit.message.is_empty()) {
            if let Some(rule) = self.rules.entries[hit.index].rule().filter(|rule| rule.predicate.is_some()) {
                hit.message.clone_from(&rule.message);
            }
        }
    }

    /// An error that a predicate raises may quote the `original` output. Each word that is hidden becomes `…`.
    pub(super) fn hide_in_failures(&mut self, original: &[String]) {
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
    texts.iter().flat_map(|text| text.split(is_between_words)).filter(|word| word.len() >= SHORTEST_TELLING).collect()
}

fn is_between_words(character: char) -> bool {
    !character.is_alphanumeric()
}
