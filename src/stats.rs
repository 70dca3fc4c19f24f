//! Which rules really fired in a past session, and what Claude did next.
//!
//! "Next" is the few tool calls that Claude made after it had read the message, within the same turn and the
//! same agent. Whether they followed the advice is not known, only whether the same rule fired on them.

use std::collections::BTreeMap;
use std::io;

use jiff::tz::TimeZone;
use serde::Serialize;

use crate::agent::claude::archive::{Selection, Session};
use crate::agent::claude::payload::Hook;
use crate::agent::claude::said;
use crate::agent::claude::transcript::Row;
use crate::rule::Action;

/// How many later calls are looked at.
pub const WINDOW: usize = 3;

#[derive(Debug, Default)]
pub struct Stats {
    pub sessions: u64,
    pub calls: u64,
    pub damaged: u64,
    pub rules: BTreeMap<String, Record>,
}

#[derive(Debug, Default, Serialize)]
pub struct Record {
    pub fired: u64,
    pub actions: BTreeMap<Action, u64>,
    /// Claude went on, and the rule did not fire again.
    pub changed_course: u64,
    pub repeated: u64,
    /// Claude made no further call in that turn.
    pub ended_turn: u64,
    pub by_day: BTreeMap<String, u64>,
}

/// A call, a prompt or a stop, and what was said about it.
struct Occurrence {
    hook: Hook,
    call: String,
    time: String,
    counts: bool,
    /// How many occurrences there were when Claude got the result. Calls made side by side come before that.
    answered_at: Option<usize>,
    fired: BTreeMap<String, Action>,
    by_hookify: bool,
}

/// One agent's current turn.
#[derive(Default)]
struct Turn(Vec<Occurrence>);

impl Turn {
    fn push(&mut self, hook: Hook, call: &str, row: &Row<'_>, counts: bool) {
        let (call, time) = (call.to_owned(), row.timestamp.to_string());
        self.0.push(Occurrence {
            hook,
            call,
            time,
            counts,
            answered_at: None,
            fired: BTreeMap::new(),
            by_hookify: false,
        });
    }

    fn latest(&mut self, hook: Hook, call: &str) -> Option<&mut Occurrence> {
        self.0.iter_mut().rev().find(|known| known.hook == hook && known.call == call)
    }
}

impl Stats {
    pub fn of(session: &Session, selection: &Selection, zone: &TimeZone, progress: &dyn Fn(u64)) -> io::Result<Stats> {
        let (mut stats, mut turns) = (Stats::default(), BTreeMap::<usize, Turn>::new());
        let damaged = session
            .each_row(progress, |file, row, _| stats.row(turns.entry(file).or_default(), row, selection, zone))?;
        turns.values_mut().for_each(|turn| stats.close(turn, zone));
        Ok(Stats { damaged, sessions: u64::from(stats.calls > 0 || !stats.rules.is_empty()), ..stats })
    }

    fn row(&mut self, turn: &mut Turn, row: &Row<'_>, selection: &Selection, zone: &TimeZone) {
        let said = said::read(row);
        // A rejected prompt has no row but the one that rejects it.
        if row.prompt().is_some() || row.kind == "system" && !said.is_empty() {
            self.close(turn, zone);
            turn.push(Hook::UserPromptSubmit, "", row, selection.claims(row, None));
        }
        if row.kind == "assistant" && row.blocks("text").next().is_some() {
            turn.push(Hook::Stop, "", row, selection.claims(row, None));
        }
        for call in row.blocks("tool_use") {
            let counts = selection.claims(row, Some(call));
            self.calls += u64::from(counts);
            turn.push(Hook::PreToolUse, call.id, row, counts);
        }
        for result in row.blocks("tool_result") {
            let now = turn.0.len();
            turn.latest(Hook::PreToolUse, result.id).into_iter().for_each(|call| call.answered_at = Some(now));
        }
        for message in said {
            if turn.latest(message.hook, &message.call).is_none() {
                turn.push(message.hook, &message.call, row, selection.claims(row, None));
            }
            if let Some(about) = turn.latest(message.hook, &message.call) {
                about.by_hookify |= said::is_hookify(row);
                let action = about.fired.entry(message.rule).or_insert(message.action);
                *action = message.action.max(*action);
            }
        }
    }

    fn close(&mut self, turn: &mut Turn, zone: &TimeZone) {
        let all = std::mem::take(&mut turn.0);
        for (n, one) in all.iter().enumerate().filter(|(_, one)| one.counts && !one.by_hookify) {
            for (rule, action) in &one.fired {
                let record = self.rules.entry(rule.clone()).or_default();
                record.fired += 1;
                *record.actions.entry(*action).or_default() += 1;
                if let Ok(time) = one.time.parse::<jiff::Timestamp>() {
                    *record.by_day.entry(time.to_zoned_datetime(zone.clone()).date().to_string()).or_default() += 1;
                }
                let later = all[one.answered_at.unwrap_or(n + 1)..].iter().filter(|later| later.hook == one.hook);
                let next = match one.hook {
                    Hook::PreToolUse => later.take(WINDOW),
                    Hook::Stop if *action == Action::Block => later.take(usize::MAX),
                    _ => continue,
                };
                *match next.clone().next() {
                    None => &mut record.ended_turn,
                    Some(_) if next.clone().any(|later| later.fired.contains_key(rule)) => &mut record.repeated,
                    Some(_) => &mut record.changed_course,
                } += 1;
            }
        }
    }

    pub fn merge(mut self, other: Stats) -> Stats {
        self.sessions += other.sessions;
        self.calls += other.calls;
        self.damaged += other.damaged;
        for (name, more) in other.rules {
            let record = self.rules.entry(name).or_default();
            record.fired += more.fired;
            record.changed_course += more.changed_course;
            record.repeated += more.repeated;
            record.ended_turn += more.ended_turn;
            more.actions.into_iter().for_each(|(action, times)| *record.actions.entry(action).or_default() += times);
            more.by_day.into_iter().for_each(|(day, times)| *record.by_day.entry(day).or_default() += times);
        }
        self
    }
}
