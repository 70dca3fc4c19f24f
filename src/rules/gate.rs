//! The little that it takes to know that a rule cannot concern a call. It is all that the index stores.
//!
//! A rule with `pattern: git\s+push` on `bash` has the needs `Main("\bpush")` and `Main("git\b")`. `ls -la` fails the
//! first, so that rule's file is never read and its pattern is never compiled. A gate may let through a call on which
//! the rule then does not fire, but it never turns away one on which it would.

use std::borrow::Cow;

use serde::{Deserialize, Serialize};

use super::{Action, Events, Rule, Test, findings};
use crate::effects::files::Via;
use crate::effects::{self, Call, Field, Finding, Subject, file_kinds, own_files};
use crate::shell::Command;
use crate::shell::programs::ProgramFilter;
use crate::text::pattern::Folded;
use crate::text::records;

/// Words with blanks between them, one of which the literal filter must find in a text.
type Words<'a> = &'a str;
/// Kinds with `|` between them, one of which the call must have. With none, any will do.
type Kinds<'a> = &'a str;

/// What a call must have, whatever its subject.
#[derive(Serialize, Deserialize)]
enum CallNeed<'a> {
    Tool(Words<'a>),
    /// Phrases with tabs between them, one of which must select a command.
    Runs(&'a str),
}

/// What the subject must have.
#[derive(Serialize, Deserialize)]
#[serde(bound(deserialize = "'de: 'a"))]
enum Need<'a> {
    Main(Words<'a>),
    Command(Words<'a>),
    Path(Words<'a>),
    NewText(Words<'a>),
    Change(Kinds<'a>),
    /// With no words, any SQL will do.
    Sql(Words<'a>),
    InlineCode(Words<'a>),
    SteerhookFile(Kinds<'a>),
    FileKind(Kinds<'a>),
    Finding(Finding, Kinds<'a>),
    /// Some command must only read.
    Readers,
}

#[derive(Debug, Clone, Default, PartialEq, Eq, Serialize, Deserialize)]
pub struct Gate<'a> {
    pub events: Events,
    /// The rule can hide output, which is therefore withheld if the rule fails.
    pub guards_output: bool,
    /// The rule reads the session's history, so the calls that the transcript lacks must be recorded.
    pub reads_session: bool,
    /// Its action is `keep`.
    pub keeps: bool,
    pub has_check: bool,
    /// For the programs of its phrases, unless they may be any.
    programs: Option<ProgramFilter>,
    /// The needs stay encoded as they are in the index, since most calls fail the first.
    #[serde(borrow)]
    call_needs: Cow<'a, [u8]>,
    #[serde(borrow)]
    needs: Cow<'a, [u8]>,
}

/// Nothing in a need can fail to encode. Leaving them out would only let more calls through.
fn encode(needs: &[impl Serialize]) -> Cow<'static, [u8]> {
    records::encode(needs).unwrap_or_default().into()
}

impl Gate<'static> {
    pub fn of(rule: Option<&Rule>) -> Gate<'static> {
        let Some(rule) = rule.filter(|rule| rule.enabled) else {
            return Gate { events: Events::NONE, ..Gate::default() };
        };

        let tools = rule.tools.as_ref().map(|tools| tools.filter()).unwrap_or_default();
        let mut call_needs: Vec<CallNeed<'_>> = tools.needs().map(CallNeed::Tool).collect();
        let phrases = rule.runs.iter().map(AsRef::as_ref).collect::<Vec<&str>>().join("\t");
        call_needs.extend((!phrases.is_empty()).then_some(CallNeed::Runs(&phrases)));

        let mut needs: Vec<Need<'_>> = rule.tests.iter().flat_map(|test| Need::of(rule, test)).collect();
        needs.extend(rule.selects_readers().then_some(Need::Readers));
        needs.sort_by_key(Need::is_costly);
        Gate {
            events: rule.reach(),
            guards_output: rule.guards && rule.events.any(Events::OUTPUT),
            reads_session: rule.reads_session(),
            keeps: rule.action == Some(Action::Keep),
            has_check: rule.check.is_some(),
            programs: ProgramFilter::of(&rule.runs),
            call_needs: encode(&call_needs),
            needs: encode(&needs),
        }
    }
}

impl Gate<'_> {
    pub fn admits(&self, call: &Call) -> bool {
        // Finding the subjects takes work, which a rule for other tools or other programs can spare.
        self.events.concern(call)
            && self.admits_call(call)
            && self.events.subjects(call).any(|subject| self.admits_subject(call, subject))
    }

    fn admits_call(&self, call: &Call) -> bool {
        let passes = |program: &str| self.programs.is_none_or(|filter| filter.lets_through(program));
        let is_let_through = |command: &&Command| {
            passes(&command.program) || command.script.as_ref().is_some_and(|script| passes(&script.name))
        };
        let candidates = || call.commands().iter().filter(is_let_through);
        if self.programs.is_some() && candidates().next().is_none() {
            return false;
        }
        records::decode(&self.call_needs).all(|need| match need {
            CallNeed::Tool(words) => call.folded_tool().meets(words),
            CallNeed::Runs(phrases) => candidates().any(|command| effects::is_selected(command, phrases.split('\t'))),
        })
    }

    pub fn admits_subject(&self, call: &Call, subject: Subject<'_>) -> bool {
        records::decode::<Need<'_>>(&self.needs).all(|need| need.is_met(call, subject))
    }
}

impl<'a> Need<'a> {
    fn of(rule: &Rule, test: &'a Test) -> Vec<Need<'a>> {
        let words = test.pattern.filter().needs();
        let kinds = if test.kinds().is_some() { test.text.as_str() } else { "" };
        match test.field {
            _ if test.negated => Vec::new(),
            // A path is respelt for a pattern that begins with `./` or `~/`.
            Field::Main if rule.events.any(Events::READ | Events::TOOL) && test.path_prefix().is_some() => Vec::new(),
            Field::FilePath if test.path_prefix().is_some() => Vec::new(),
            Field::Main => words.map(Need::Main).collect(),
            Field::Command | Field::CommandRaw => words.map(Need::Command).collect(),
            Field::FilePath => words.map(Need::Path).collect(),
            Field::NewText | Field::AddedText => words.map(Need::NewText).collect(),
            Field::Change => vec![Need::Change(kinds)],
            Field::Sql => [""].into_iter().chain(words).map(Need::Sql).collect(),
            Field::InlineCode => [""].into_iter().chain(words).map(Need::InlineCode).collect(),
            Field::SteerhookFile if !kinds.is_empty() => vec![Need::SteerhookFile(kinds)],
            Field::FileKind if !kinds.is_empty() => vec![Need::FileKind(kinds)],
            Field::Finding(finding) => vec![Need::Finding(finding, kinds)],
            _ => Vec::new(),
        }
    }

    /// It takes more than a look at a text, so it is tried last.
    fn is_costly(&self) -> bool {
        !matches!(self, Need::Main(_) | Need::Command(_) | Need::Path(_) | Need::NewText(_) | Need::Change(_))
    }

    /// A need that does not apply to this kind of subject is met.
    fn is_met(&self, call: &Call, subject: Subject<'_>) -> bool {
        match (self, subject) {
            // The folder stands for files of any name.
            (Need::Main(_) | Need::Path(_), Subject::File(file)) if file.via == Via::Unseen => true,
            (Need::Main(words), _) => call.folded(subject).meets(words),
            (Need::Command(words), _) if call.command().is_some() => call.folded(Subject::Command).meets(words),
            (Need::Path(words), Subject::File(file)) => file.folded_paths(call).meets(words),
            (Need::NewText(words), Subject::File(file)) => file.folded_text(call).meets(words),
            (Need::Change(kinds), Subject::File(file)) => is_among(kinds, file.change.name()),
            (Need::Sql(words), _) => any_meets(call.sql(), words),
            (Need::InlineCode(words), _) => any_meets(call.inline_code(), words),
            (Need::SteerhookFile(kinds), Subject::File(file)) => {
                own_files::kind(call, file).is_some_and(|kind| is_among(kinds, kind))
            }
            (Need::FileKind(kinds), Subject::File(file)) => file_kinds::of(call, file).any(|it| is_among(kinds, it)),
            (Need::Finding(finding, kinds), _) => {
                findings::of(call, subject, *finding).iter().any(|item| is_among(kinds, &item.kind))
            }
            (Need::Readers, _) => !call.readers().commands.is_empty(),
            _ => true,
        }
    }
}

fn is_among(kinds: Kinds<'_>, kind: &str) -> bool {
    kinds.is_empty() || kinds.split('|').any(|known| known == kind)
}

fn any_meets(texts: &[String], words: Words<'_>) -> bool {
    !texts.is_empty() && (words.is_empty() || Folded::of(texts.iter().map(String::as_str)).meets(words))
}
