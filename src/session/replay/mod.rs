//! What rules would have done in a past session. It goes through the one evaluator, and changes nothing.

mod tally;
mod world;

use std::collections::{BTreeMap, HashMap};
use std::io;
use std::rc::Rc;

pub use tally::{Fired, Sample, Tally};

use crate::agents::history::archive::{Selection, Session};
use crate::agents::history::index::Reader;
use crate::agents::history::lines::Lines;
use crate::agents::history::{Detail, Entry, Row};
use crate::effects::{Call, Field};
use crate::engine::verdict::Verdict;
use crate::rules::{Events, Rule, Rules};
use crate::text::paths;
use crate::world::event::{Event, Kind, Output, Tool};
use crate::world::past::Ending;
use crate::world::state::InMemory;
use crate::world::{Host, disk::Disk};
use world::{GitThen, History};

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
    history: Rc<History>,
    git: Rc<GitThen>,
    host: Host,
    tally: Tally,
    permission_mode: String,
    agent_types: BTreeMap<usize, String>,
    /// The calls that have no result yet, by file and id, and whether each counts. They are kept only for rules on
    /// output.
    under_way: HashMap<(usize, String), (Tool, bool)>,
    /// The agent's latest words, which are a stop unless a tool call follows them.
    last_words: Option<Moment>,
    has_begun: bool,
    sent_back: bool,
    wants_outputs: bool,
    keeps_transcript: bool,
    has_state: bool,
}

impl Replay<'_> {
    pub fn session(&self, session: &Session) -> io::Result<Tally> {
        let enabled = || self.rules.iter().filter(|rule| rule.enabled);
        let history = Rc::new(History {
            index: Default::default(),
            reader: Reader::new(session.agent, session.files.clone()).into(),
            answers: Default::default(),
            transcript: Default::default(),
            searches: Default::default(),
        });
        let (git, files, store) = (Rc::<GitThen>::default(), Rc::<Disk>::default(), Rc::<InMemory>::default());
        let restrictions = session.agent.setup.restrictions;
        let mut player = Player {
            host: Host { files, git: git.clone(), past: history.clone(), store, kept: Rc::default(), restrictions },
            history,
            git,
            replay: self,
            session,
            tally: Tally::default(),
            permission_mode: "default".to_owned(),
            agent_types: BTreeMap::new(),
            under_way: HashMap::new(),
            last_words: None,
            has_begun: false,
            sent_back: false,
            wants_outputs: enabled().any(|rule| rule.events.any(Events::OUTPUT)),
            keeps_transcript: enabled().flat_map(|rule| &rule.tests).any(|test| test.field == Field::Transcript),
            has_state: enabled().any(|rule| rule.once || rule.predicate.is_some()),
        };
        let detail = Detail { outputs: player.wants_outputs, messages: false };
        player.tally.damaged_lines =
            session.each_row(detail, self.progress, |file, row, line| player.row(file, row, line))?;
        player.stop();
        // Such a rule is also quiet because of today's files, and then no verdict names it.
        for (index, entry) in self.rules.entries.iter().enumerate().filter(|_| player.tally.calls > 0) {
            if entry.is_on() && entry.rule().is_some_and(Rule::looks_at_files) {
                player.tally.rules.entry(index).or_default().saw_todays_files = true;
            }
        }
        player.tally.sessions = u64::from(player.tally.calls + player.tally.prompts + player.tally.stops > 0);
        Ok(player.tally)
    }
}

impl Player<'_> {
    fn row(&mut self, file: usize, row: Row, line: &Lines) -> io::Result<()> {
        let is_main = file == 0 && !row.in_subagent;
        if is_main && row.entries.iter().any(|entry| matches!(entry, Entry::Prompt(_) | Entry::Resumed(_))) {
            self.stop();
        }
        if !row.permission_mode.is_empty() {
            self.permission_mode.clone_from(&row.permission_mode);
        }
        self.git.arrive(&row.cwd, row.branch.as_deref());
        if !self.has_begun && row.is_conversation {
            self.has_begun = true;
            self.start(&row, "startup");
        }
        for entry in &row.entries {
            // An event is no part of its own history.
            self.entry(file, &row, entry);
            let mut index = self.history.index.borrow_mut();
            let before = index.count();
            index.learn(&row, entry, file, line.start, &self.session.files[0])?;
            if index.count() < before {
                self.history.answers.forget();
            }
        }
        if self.keeps_transcript && file == 0 && row.is_conversation {
            let text = String::from_utf8_lossy(line.line.trim_ascii_end());
            Rc::make_mut(&mut self.history.transcript.borrow_mut()).extend([&text, "\n"]);
        }
        Ok(())
    }

    fn entry(&mut self, file: usize, row: &Row, entry: &Entry) {
        let (selection, is_main) = (self.replay.selection, file == 0 && !row.in_subagent);
        match entry {
            Entry::Start(source) if is_main => self.start(row, source),
            Entry::Resumed(by_stop_hook) if is_main => self.sent_back = *by_stop_hook,
            Entry::Prompt(prompt) if is_main => {
                self.sent_back = false;
                self.happen(file, row, Kind::Prompt(prompt.clone()), selection.claims(row, None));
            }
            Entry::Words(words) if is_main => {
                let stop = Kind::Stop { last_message: words.clone(), repeated: self.sent_back };
                self.last_words = Some(self.moment(file, row, stop, selection.claims(row, None)));
            }
            Entry::Call { id, tool } => {
                self.last_words.take_if(|_| is_main);
                let counts = selection.claims(row, Some((id, tool)));
                if self.wants_outputs {
                    self.under_way.insert((file, id.clone()), (tool.clone(), counts));
                }
                self.happen(file, row, Kind::Tool(tool.clone()), counts);
            }
            Entry::Result { id, ending, output } => {
                if let Some(((tool, counts), ending)) = self.under_way.remove(&(file, id.clone())).zip(*ending) {
                    let output = Output { texts: vec![output.clone()], failed: ending == Ending::Failed };
                    self.happen(file, row, Kind::Output(tool, output), counts);
                }
            }
            _ => {}
        }
    }

    fn start(&mut self, row: &Row, source: &str) {
        self.happen(0, row, Kind::Start { source: source.to_owned() }, self.replay.selection.includes(row));
    }

    fn stop(&mut self) {
        if let Some(moment) = self.last_words.take() {
            self.play(moment);
        }
    }

    fn happen(&mut self, file: usize, row: &Row, kind: Kind, counts: bool) {
        let moment = self.moment(file, row, kind, counts);
        self.play(moment);
    }

    /// The event is judged as if its agent could do all that a rule asks.
    fn moment(&mut self, file: usize, row: &Row, kind: Kind, counts: bool) -> Moment {
        let Session { agent, files, .. } = self.session;
        let mut event = Event {
            launch_dir: self.git.launch_dir.get().cloned(),
            session_id: files[0].file_stem().unwrap_or_default().to_string_lossy().into_owned(),
            permission_mode: self.permission_mode.clone(),
            ..agent.new_event(kind, &paths::join("/", &row.cwd))
        };
        if file > 0 {
            let kind = self.agent_types.entry(file).or_insert_with(|| (agent.transcripts.subagent_type)(&files[file]));
            (event.subagent_id, event.agent_type) = (file.to_string(), kind.clone());
        }
        Moment { event, time: row.time.clone(), counts }
    }

    /// An event that does not count is still played if rules may remember it.
    fn play(&mut self, Moment { event, time, counts }: Moment) {
        if counts || self.has_state {
            let call = Call::new(event, self.host.clone(), self.replay.rules.config.clone());
            let verdict = (self.replay.judge)(&call);
            if counts {
                self.tally.count(&call, &verdict, &time);
            }
        }
    }
}
