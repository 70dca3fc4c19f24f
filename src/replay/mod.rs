//! What rules would have done in a past session. It goes through the one evaluator, and changes nothing.

mod repository;
mod tally;
mod world;

use std::collections::BTreeMap;
use std::io;
use std::rc::Rc;

pub use tally::{Fired, Sample, Tally};

use crate::agent::claude::archive::{Selection, Session};
use crate::agent::claude::payload;
use crate::agent::claude::session::{self, Recorder};
use crate::agent::claude::transcript::{self, Row};
use crate::call::{Call, Field};
use crate::event::{Event, Kind};
use crate::paths;
use crate::rule::Rules;
use crate::verdict::Verdict;
use world::Then;

pub struct Replay<'a> {
    pub rules: &'a Rules,
    pub selection: &'a Selection,
    /// Evaluates the rules, under whatever deadline the caller keeps.
    pub judge: &'a dyn Fn(&Rc<Call>) -> Verdict,
    pub progress: &'a dyn Fn(u64),
}

/// An event, when it happened, and whether it counts.
struct Moment {
    event: Event,
    time: String,
    counts: bool,
}

struct Player<'a> {
    replay: &'a Replay<'a>,
    session: &'a Session,
    then: Rc<Then>,
    recorder: Recorder,
    tally: Tally,
    permission_mode: String,
    agent_types: BTreeMap<usize, String>,
    /// Claude's latest words, which are a stop unless a tool call follows them.
    last_words: Option<Moment>,
    sent_back: bool,
    keeps_transcript: bool,
    has_state: bool,
}

impl Replay<'_> {
    pub fn session(&self, session: &Session) -> io::Result<Tally> {
        let enabled = || self.rules.iter().filter(|rule| rule.enabled);
        let mut player = Player {
            replay: self,
            session,
            then: Rc::default(),
            recorder: Recorder::default(),
            tally: Tally::default(),
            permission_mode: "default".to_owned(),
            agent_types: BTreeMap::new(),
            last_words: None,
            sent_back: false,
            keeps_transcript: enabled().flat_map(|rule| &rule.tests).any(|test| test.field == Field::Transcript),
            has_state: enabled().any(|rule| rule.once || rule.predicate.is_some()),
        };
        player.tally.damaged = session.each_row(self.progress, |file, row, line| player.row(file, row, line))?;
        player.stop();
        player.tally.sessions = u64::from(player.tally.calls + player.tally.prompts + player.tally.stops > 0);
        Ok(player.tally)
    }
}

impl Player<'_> {
    fn row(&mut self, file: usize, row: &Row<'_>, line: &[u8]) {
        let (selection, is_main) = (self.replay.selection, file == 0 && !row.is_sidechain);
        if is_main && row.kind == "user" && row.blocks("tool_result").next().is_none() {
            self.stop();
            self.sent_back = row.is_meta && row.text().starts_with("Stop hook");
        }
        if let Some(mode) = row.permission_mode {
            mode.clone_into(&mut self.permission_mode);
        }
        self.then.repositories.arrive(&row.cwd, row.git_branch.as_deref());

        let prompt = row.prompt().filter(|_| is_main);
        if let Some(prompt) = &prompt {
            let moment = self.moment(file, row, Kind::Prompt(prompt.clone()), selection.claims(row, None));
            self.play(moment);
        }
        if is_main
            && row.kind == "assistant"
            && row.blocks("text").next().is_some()
            && row.blocks("tool_use").next().is_none()
        {
            let stop = Kind::Stop { last_message: row.text(), repeated: self.sent_back };
            self.last_words = Some(self.moment(file, row, stop, selection.claims(row, None)));
        }
        for call in row.blocks("tool_use") {
            self.last_words.take_if(|_| is_main);
            let tool = payload::tool(call.name, call.input.and_then(transcript::decode).unwrap_or_default());
            let moment = self.moment(file, row, Kind::Tool(tool), selection.claims(row, Some(call)));
            self.play(moment);
        }

        let mut history = self.then.history.borrow_mut();
        self.recorder.feed(row, |step| Rc::make_mut(&mut history).steps.push(step));
        if prompt.is_some() {
            Rc::make_mut(&mut history).last_prompt = prompt;
        }
        if self.keeps_transcript && file == 0 && session::is_conversation(row) {
            Rc::make_mut(&mut self.then.transcript.borrow_mut()).extend([&String::from_utf8_lossy(line), "\n"]);
        }
    }

    fn stop(&mut self) {
        if let Some(moment) = self.last_words.take() {
            self.play(moment);
        }
    }

    fn moment(&mut self, file: usize, row: &Row<'_>, kind: Kind, counts: bool) -> Moment {
        let files = &self.session.files;
        let agent_type = self
            .agent_types
            .entry(file)
            .or_insert_with(|| if file == 0 { String::new() } else { transcript::agent_type(&files[file]) });
        let event = Event {
            launch_dir: self.then.repositories.launch_dir.get().cloned(),
            session_id: files[0].file_stem().unwrap_or_default().to_string_lossy().into_owned(),
            permission_mode: self.permission_mode.clone(),
            agent_type: agent_type.clone(),
            ..Event::new(kind, &paths::join("/", &row.cwd))
        };
        Moment { event, time: row.timestamp.to_string(), counts }
    }

    /// An event that does not count is still played if rules may remember it.
    fn play(&mut self, Moment { event, time, counts }: Moment) {
        if counts || self.has_state {
            let call = Call::new(event, self.then.host(), self.replay.rules.programs.clone());
            let verdict = (self.replay.judge)(&call);
            if counts {
                self.tally.count(&call, &verdict, &time);
            }
        }
    }
}
