//! The little that it takes to know that a rule cannot concern a call. It is all that the index stores.
//!
//! A gate is a text of needs, one a line, so that it can be used straight from the index. The first letter of a
//! line says what the need is about, and the cheapest come first.

use std::borrow::Cow;

use super::{Events, Rule, findings};
use crate::call::{self, Call, Field, Finding, Subject, own_files};
use crate::pattern::{Filter, Folded};
use crate::programs::Sieve;

/// No need: the rule can hide output, which is therefore withheld if the rule fails.
const GUARDS_OUTPUT: u8 = b'g';
/// No need: the rule reads the session's history, so the calls that the transcript lacks must be recorded.
const READS_SESSION: u8 = b'y';
/// Words that the literal filter must find in a text.
const TOOL: u8 = b't';
const MAIN: u8 = b'm';
const COMMAND: u8 = b'c';
const PATH: u8 = b'p';
const NEW_TEXT: u8 = b'n';
const SQL: u8 = b'q';
const INLINE_CODE: u8 = b'i';
/// Phrases, with tabs between them. One must select a command.
const RUNS: u8 = b'r';
/// Some command must only read.
const READERS: u8 = b'e';
/// Kinds, with `|` between them, one of which the call must have. With none, any will do.
const CHANGE: u8 = b'h';
const STEERHOOK_FILE: u8 = b'o';
/// The needs that hold for a call whatever its subject. They come first.
const OF_CALL: [u8; 3] = [GUARDS_OUTPUT, TOOL, RUNS];
const FINDINGS: [(u8, Finding); 4] = [
    (b'l', Finding::Losses),
    (b's', Finding::SecretsShown),
    (b'a', Finding::SecretsAtRisk),
    (b'f', Finding::SecretsFound),
];

#[derive(Debug, Clone, PartialEq, Eq)]
pub struct Gate {
    pub events: Events,
    /// For the programs of its phrases.
    pub programs: Sieve,
    pub needs: Cow<'static, str>,
}

fn lines(about: u8, filter: &Filter) -> String {
    filter.needs().map(|need| line(about, need)).collect()
}

fn line(about: u8, need: &str) -> String {
    format!("{}{need}\n", char::from(about))
}

/// The text before and after the first `mark`. On texts this short, `split_once` takes longer to set up than to search.
fn cut(text: &str, mark: u8) -> (&str, &str) {
    match memchr::memchr(mark, text.as_bytes()) {
        Some(at) => (&text[..at], &text[at + 1..]),
        None => (text, ""),
    }
}

fn pieces(mut text: &str, mark: u8) -> impl Iterator<Item = &str> {
    std::iter::from_fn(move || {
        let (piece, rest) = cut(Some(text).filter(|text| !text.is_empty())?, mark);
        text = rest;
        Some(piece)
    })
}

impl Gate {
    pub fn of(rule: Option<&Rule>) -> Gate {
        let Some(rule) = rule.filter(|rule| rule.enabled) else {
            return Gate { events: Events::NONE, programs: Sieve::ANY, needs: "".into() };
        };
        let (mut cheap, mut dear) = (String::new(), String::new());
        if rule.guards && rule.events.any(Events::OUTPUT) {
            cheap += &line(GUARDS_OUTPUT, "");
        }
        if let Some(tools) = &rule.tools {
            cheap += &lines(TOOL, &tools.filter());
        }
        let mut programs = Sieve::ANY;
        if !rule.runs.is_empty() {
            programs = Sieve::of(&rule.runs);
            cheap += &line(RUNS, &rule.runs.iter().map(AsRef::as_ref).collect::<Vec<&str>>().join("\t"));
        }
        for test in rule.tests.iter().filter(|test| !test.negated) {
            let filter = test.pattern.filter();
            let kinds = || test.kinds().map_or("", |_| test.text.as_str());
            match test.field {
                Field::Main if rule.events.any(Events::READ | Events::TOOL) && test.path_prefix().is_some() => {}
                Field::Main => cheap += &lines(MAIN, filter),
                Field::Command | Field::CommandRaw => cheap += &lines(COMMAND, filter),
                Field::FilePath if test.path_prefix().is_none() => cheap += &lines(PATH, filter),
                Field::NewText | Field::AddedText => cheap += &lines(NEW_TEXT, filter),
                // The empty need first, which only asks that there is some.
                Field::Sql => dear += &(line(SQL, "") + &lines(SQL, filter)),
                Field::InlineCode => dear += &(line(INLINE_CODE, "") + &lines(INLINE_CODE, filter)),
                Field::SteerhookFile if test.kinds().is_some() => dear += &line(STEERHOOK_FILE, kinds()),
                Field::Change => cheap += &line(CHANGE, kinds()),
                Field::Finding(finding) => {
                    dear.extend(
                        FINDINGS.iter().filter(|(_, known)| *known == finding).map(|(about, _)| line(*about, kinds())),
                    );
                }
                _ => {}
            }
        }
        if rule.selects_readers() {
            dear += &line(READERS, "");
        }
        if rule.reads_session() {
            dear += &line(READS_SESSION, "");
        }
        Gate { events: rule.reach(), programs, needs: (cheap + &dear).into() }
    }

    fn needs(&self) -> impl Iterator<Item = (u8, &str)> {
        pieces(&self.needs, b'\n').filter_map(|need| Some((*need.as_bytes().first()?, need.get(1..)?)))
    }

    pub fn guards_output(&self) -> bool {
        self.needs.as_bytes().first() == Some(&GUARDS_OUTPUT)
    }

    pub fn reads_session(&self) -> bool {
        self.needs.as_bytes().ends_with(&[b'\n', READS_SESSION, b'\n'])
            || *self.needs.as_bytes() == [READS_SESSION, b'\n']
    }

    pub fn admits(&self, call: &Call) -> bool {
        if !self.events.concern(call) {
            return false;
        }
        let sieved = || call.commands().iter().filter(|command| self.programs.lets_through(&command.program));
        if self.programs != Sieve::ANY && sieved().next().is_none() {
            return false;
        }
        // Finding the subjects takes work, which a rule for other tools or other programs can spare.
        let has_needs_of_call = self.needs.as_bytes().first().is_some_and(|about| OF_CALL.contains(about));
        let mut of_call = self.needs().take_while(|(about, _)| OF_CALL.contains(about));
        let fits_call = !has_needs_of_call
            || of_call.all(|(about, need)| match about {
                TOOL => call.folded_tool().meets(need),
                RUNS => sieved().any(|command| call::is_selected(command, pieces(need, b'\t'))),
                _ => true,
            });
        fits_call && self.events.subjects(call).any(|subject| self.admits_subject(call, subject))
    }

    pub fn admits_subject(&self, call: &Call, subject: Subject<'_>) -> bool {
        let is_among = |kinds: &str, kind: &str| kinds.is_empty() || kinds.split('|').any(|known| known == kind);
        self.needs().all(|(about, need)| match (about, subject) {
            (MAIN, _) => call.folded(subject).meets(need),
            (COMMAND, _) if call.command().is_some() => call.folded(Subject::Command).meets(need),
            (PATH, Subject::File(file)) => file.folded_paths(call).meets(need),
            (NEW_TEXT, Subject::File(file)) => file.folded_text(call).meets(need),
            (CHANGE, Subject::File(file)) => is_among(need, file.change.name()),
            (STEERHOOK_FILE, Subject::File(file)) => {
                own_files::kind(call, file).is_some_and(|kind| is_among(need, kind))
            }
            (READERS, _) => !call.readers().commands.is_empty(),
            (SQL, _) => any_meets(&call.sql(), need),
            (INLINE_CODE, _) => any_meets(&call.inline_code(), need),
            _ => match FINDINGS.iter().find(|(letter, _)| *letter == about) {
                Some((_, finding)) => {
                    findings::of(call, subject, *finding).iter().any(|item| is_among(need, item.kind))
                }
                None => true,
            },
        })
    }
}

fn any_meets(texts: &[String], need: &str) -> bool {
    !texts.is_empty() && (need.is_empty() || Folded::of(texts.iter().map(String::as_str)).meets(need))
}
