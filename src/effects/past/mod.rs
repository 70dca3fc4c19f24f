//! The session's history as rules see it. Each earlier call is looked at as the present one is, as a [`Call`], so
//! that a command or a file means the same in both.

mod changed;
mod commands;
mod touches;

use std::rc::Rc;
use std::{fmt, io};

use serde::de::DeserializeOwned;
use serde::{Deserialize, Serialize};

use super::Call;
use crate::text::pattern;
use crate::world::Host;
use crate::world::event::{Event, Kind};
use crate::world::made_up::World;
use crate::world::past::{Answers, PastCall, Sort};

pub use changed::{ChangedFile, ChangedFiles};
pub use commands::{Runs, is_mention};
pub use touches::Touches;

/// When something happened in the session. In `make && rm a`, the command comes before the change to the file.
#[derive(Debug, Clone, Copy, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize)]
pub struct Moment {
    pub step: usize,
    /// The command's turn within that step's line.
    pub command: usize,
}

/// Why a question has no answer, in words for the author of a rule.
#[derive(Debug)]
pub struct Error(String);

impl From<io::Error> for Error {
    fn from(error: io::Error) -> Error {
        Error(format!("cannot read the session's transcript: {error}"))
    }
}

impl From<pattern::Error> for Error {
    fn from(error: pattern::Error) -> Error {
        Error(format!("cannot run this pattern: {error}"))
    }
}

impl fmt::Display for Error {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(&self.0)
    }
}

impl Call {
    /// Gives `add` each earlier call of these sorts, with its step. The result is remembered under `question`, which
    /// must therefore name all that `add` depends on.
    fn go_through<T: Serialize + DeserializeOwned + Default + Clone + 'static>(
        &self,
        question: &str,
        sorts: &[Sort],
        mut add: impl FnMut(&mut T, usize, PastCall) -> Result<(), Error>,
    ) -> Result<Rc<T>, Error> {
        let past = &self.host.past;
        let count = past.count()?;
        let in_memory = self.once(Answers::default);
        past.answers().unwrap_or(&in_memory).work_out(question, count, |answer, step| {
            if sorts.contains(&past.sort(step)) { add(answer, step, past.call(step)?) } else { Ok(()) }
        })
    }

    /// An earlier call in today's world. It has no history of its own.
    fn look_back_at(&self, past: PastCall) -> Rc<Call> {
        let cwd = if past.cwd.is_empty() { &self.event.cwd } else { &past.cwd };
        let mut event = Event::new(Kind::Tool(past.tool), cwd);
        event.launch_dir.clone_from(&self.event.launch_dir);
        let host = Host { past: Rc::new(World::default()), ..self.host.clone() };
        Call::new(event, host, self.config.clone())
    }

    /// The steps of the calls whose tool has this name, or of all calls.
    pub fn past_calls(&self, tool: Option<&str>) -> Result<Rc<Vec<usize>>, Error> {
        let Some(tool) = tool else { return Ok(Rc::new((0..self.host.past.count()?).collect())) };
        let globs = tool.to_lowercase();
        let is_named = |name: &str| globs.split('|').any(|glob| fast_glob::glob_match(glob.trim(), name));
        let all = [Sort::Runs, Sort::Writes, Sort::Reads, Sort::Other];
        self.go_through(&format!("calls of {tool}"), &all, |steps: &mut Vec<usize>, step, past| {
            steps.extend(past.tool.names().any(|name| is_named(&name.to_lowercase())).then_some(step));
            Ok(())
        })
    }

    pub fn last_prompt(&self) -> Result<Option<String>, Error> {
        Ok(self.host.past.last_prompt()?)
    }

    /// The whole conversation, for a test that may span its rows.
    pub fn transcript(&self) -> io::Result<&str> {
        if let Some(transcript) = self.cache.transcript.get() {
            return Ok(transcript);
        }
        let transcript = self.host.past.transcript()?;
        Ok(self.cache.transcript.get_or_init(|| transcript))
    }

    /// Whether `is_match` holds for some run of the conversation's rows. `question` names the test.
    pub fn transcript_matches(
        &self,
        question: &str,
        is_match: impl Fn(&str) -> Result<bool, pattern::Error>,
    ) -> Result<bool, Error> {
        let mut fault = None;
        let mut test = |rows: &str| is_match(rows).map_err(|error| fault = Some(error)).ok();
        let found = self.host.past.search_transcript(question, &mut test);
        if let Some(error) = fault { Err(error.into()) } else { Ok(found?) }
    }
}
