//! The counts and samples that a replay gathers.

use std::collections::BTreeMap;
use std::ops::Range;

use serde::Serialize;

use crate::agents::reply;
use crate::effects::{Call, Field};
use crate::engine::verdict::{Cause, Reason, Verdict};
use crate::rules::Action;
use crate::world::event::Kind;

const SAMPLES: usize = 3;
/// How many bytes a sample shows on either side of its match.
const CONTEXT: usize = 60;

#[derive(Debug, Default, Serialize)]
pub struct Tally {
    pub calls: u64,
    /// Counted only if some rule is about output.
    pub outputs: u64,
    pub starts: u64,
    pub prompts: u64,
    pub stops: u64,
    pub sessions: u64,
    pub approved: u64,
    pub damaged_lines: u64,
    /// By the rule's index.
    #[serde(skip)]
    pub rules: BTreeMap<usize, Fired>,
    /// How often each failure came, by its text.
    #[serde(skip)]
    pub failures: BTreeMap<String, u64>,
}

#[derive(Debug, Default, Clone, Serialize)]
pub struct Fired {
    pub fired: u64,
    pub actions: BTreeMap<Action, u64>,
    pub samples: Vec<Sample>,
    /// Matches that lie in quoted text, a heredoc or a comment.
    pub near_misses: u64,
    pub near_miss_samples: Vec<Sample>,
    pub saw_todays_files: bool,
}

/// Ordered by time.
#[derive(Debug, Clone, Default, PartialEq, Eq, PartialOrd, Ord, Serialize)]
pub struct Sample {
    pub time: String,
    pub session: String,
    pub before: String,
    pub matched: String,
    pub after: String,
}

/// Keeps the latest few that differ, whatever the order in which they come.
fn keep(samples: &mut Vec<Sample>, new: Sample) {
    let is_alike = |old: &Sample| (&old.before, &old.matched, &old.after) == (&new.before, &new.matched, &new.after);
    match samples.iter_mut().find(|old| is_alike(old)) {
        Some(old) => *old = new.max(old.clone()),
        None => samples.push(new),
    }
    samples.sort_by(|a, b| b.cmp(a));
    samples.truncate(SAMPLES);
}

/// `place` is the match and its text, and `file` is the file that the rule fired on.
fn sample(call: &Call, time: &str, place: Option<(&Range<usize>, &str)>, file: Option<&str>) -> Sample {
    let blank = Sample { time: time.to_owned(), session: call.event.session_id.clone(), ..Sample::default() };
    // An output is shown by its call, since what a rule looks for in it may be a secret.
    if let Kind::Output(tool, _) = &call.event.kind {
        let about = tool.command().or(tool.path()).unwrap_or(&tool.name);
        return Sample {
            before: format!("the output of {}", &about[..about.floor_char_boundary(2 * CONTEXT)]),
            ..blank
        };
    }
    // A command names its files itself.
    let (is_about_command, file) =
        (call.command().is_some() && file.is_none(), file.filter(|_| call.command().is_none()));
    let texts = call.field(call.subject(), Field::Main, "").unwrap_or_default();
    let marked = place.and_then(|(range, matched)| {
        let holds = |text: &&str| text.get(range.clone()).is_some_and(|found| is_about_command || found == matched);
        Some((texts.iter().map(AsRef::as_ref).chain(file).find(holds)?, range.clone()))
    });
    // A match in another field than the main one is shown as the whole call.
    let (text, range) = marked.unwrap_or((file.or(texts.first().map(AsRef::as_ref)).unwrap_or_default(), 0..0));
    let end = text.floor_char_boundary(range.end.min(range.start + 2 * CONTEXT));
    let from = text.ceil_char_boundary(range.start.saturating_sub(CONTEXT));
    let to = text.floor_char_boundary(end + if range.is_empty() { 2 * CONTEXT } else { CONTEXT });
    let tool = call.event.tool().filter(|tool| tool.command().is_none()).map(|tool| format!("{} ", tool.name));
    let label = String::from_iter(tool.into_iter().chain(file.filter(|it| *it != text).map(|it| format!("{it}: "))));
    Sample {
        before: format!("{label}{}{}", if from > 0 { "…" } else { "" }, &text[from..range.start]),
        matched: text[range.start..end].to_owned(),
        after: format!("{}{}", &text[end..to], if to < text.len() { "…" } else { "" }),
        ..blank
    }
}

impl Tally {
    pub(super) fn count(&mut self, call: &Call, verdict: &Verdict, time: &str) {
        *match call.event.kind {
            Kind::Tool(_) => &mut self.calls,
            Kind::Prompt(_) => &mut self.prompts,
            Kind::Stop { .. } => &mut self.stops,
            Kind::Output(..) => &mut self.outputs,
            Kind::Start { .. } => &mut self.starts,
        } += 1;
        self.approved += u64::from(verdict.hits.iter().any(|hit| hit.action == Action::Approve));
        for step in &verdict.trace {
            let own = verdict.hits.iter().filter(|hit| hit.index == step.index && reply::speaks(hit));
            match (&step.reason, own.map(|hit| hit.action).max()) {
                (Reason::Fired { matched, file }, Some(action)) => {
                    let rule = self.rules.entry(step.index).or_default();
                    rule.fired += 1;
                    *rule.actions.entry(action).or_default() += 1;
                    let place = matched.as_ref().map(|(range, text)| (range, text.as_str()));
                    keep(&mut rule.samples, sample(call, time, place, file.as_deref()));
                }
                (Reason::OnlyInData(_, range), _) => {
                    let rule = self.rules.entry(step.index).or_default();
                    rule.near_misses += 1;
                    keep(&mut rule.near_miss_samples, sample(call, time, Some((range, "")), None));
                }
                _ => {}
            }
        }
        for index in &verdict.saw_files {
            self.rules.entry(*index).or_default().saw_todays_files = true;
        }
        for failure in &verdict.failures {
            let text = match &failure.cause {
                Cause::Rule(problem) => problem.to_string(),
                Cause::Limit(cause) => cause.clone(),
            };
            *self.failures.entry(text).or_default() += 1;
        }
    }

    pub fn merge(mut self, other: Tally) -> Tally {
        self.sessions += other.sessions;
        self.calls += other.calls;
        self.outputs += other.outputs;
        self.starts += other.starts;
        self.prompts += other.prompts;
        self.stops += other.stops;
        self.approved += other.approved;
        self.damaged_lines += other.damaged_lines;
        other.failures.into_iter().for_each(|(text, times)| *self.failures.entry(text).or_default() += times);
        for (index, more) in other.rules {
            let rule = self.rules.entry(index).or_default();
            rule.fired += more.fired;
            rule.near_misses += more.near_misses;
            rule.saw_todays_files |= more.saw_todays_files;
            more.actions.into_iter().for_each(|(action, times)| *rule.actions.entry(action).or_default() += times);
            more.samples.into_iter().for_each(|sample| keep(&mut rule.samples, sample));
            more.near_miss_samples.into_iter().for_each(|sample| keep(&mut rule.near_miss_samples, sample));
        }
        self
    }
}
