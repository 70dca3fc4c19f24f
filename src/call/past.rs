//! The session's history as rules see it: commands and edits in one numbered order.

use std::cell::OnceCell;
use std::io;
use std::rc::Rc;

use super::{Call, Script, files};
use crate::host::{Deed, History};
use crate::pattern::{self, Folded, Pattern};
use crate::{paths, shell};

#[derive(Default)]
pub struct Cache {
    deeds: OnceCell<Deeds>,
    transcript: OnceCell<Rc<String>>,
}

pub struct Deeds {
    pub history: Rc<History>,
    edits: OnceCell<Vec<Edit>>,
}

pub struct Edit {
    pub path: String,
    pub ok: bool,
    /// The step that made it. A command comes after the edits that it makes itself.
    pub step: usize,
}

impl Deeds {
    /// Each command with its step, and whether it succeeded.
    pub fn commands(&self) -> impl DoubleEndedIterator<Item = (usize, &str, bool)> {
        self.history.steps.iter().enumerate().filter_map(|(n, step)| match &step.deed {
            Deed::Command { text, .. } => Some((n, text.as_str(), step.ok)),
            Deed::Edit { .. } => None,
        })
    }

    /// Edits by tools, and the project's files that shell commands plainly wrote.
    pub fn edits(&self, call: &Call) -> &[Edit] {
        self.edits.get_or_init(|| {
            let mut edits = Vec::new();
            for (step, done) in self.history.steps.iter().enumerate() {
                match &done.deed {
                    Deed::Edit { path } => edits.push(Edit { path: paths::normalize(path), ok: done.ok, step }),
                    Deed::Command { text, cwd } if shell::may_write(text) => {
                        let line = call.parse(text, if cwd.is_empty() { &call.event.cwd } else { cwd });
                        let written =
                            line.commands.iter().flat_map(|command| &command.files).filter(|touch| touch.writes);
                        let files = written.flat_map(|touch| files::from_shell(call, touch));
                        let own = files.filter(|file| paths::is_within(&file.path, call.project()));
                        // `sed -i … && make` has changed the file even if `make` failed.
                        edits.extend(own.map(|file| Edit { path: file.path, ok: true, step }));
                    }
                    Deed::Command { .. } => {}
                }
            }
            edits
        })
    }
}

impl Call {
    pub fn deeds(&self) -> io::Result<&Deeds> {
        if let Some(deeds) = self.past_cache.deeds.get() {
            return Ok(deeds);
        }
        let history = self.host.past.history()?;
        Ok(self.past_cache.deeds.get_or_init(|| Deeds { history, edits: OnceCell::new() }))
    }

    pub fn transcript(&self) -> io::Result<&str> {
        if let Some(transcript) = self.past_cache.transcript.get() {
            return Ok(transcript);
        }
        let transcript = self.host.past.transcript()?;
        Ok(self.past_cache.transcript.get_or_init(|| transcript))
    }

    /// Whether an earlier command matches as the field `command` would: `echo "cargo test"` ran no tests.
    pub fn has_run<'a>(
        &self,
        commands: impl DoubleEndedIterator<Item = &'a str>,
        pattern: &Pattern,
    ) -> Result<bool, pattern::Error> {
        let mut seen = std::collections::HashSet::new();
        for command in commands.rev().filter(|command| pattern.filter().passes(&Folded::of_command(command))) {
            if seen.insert(command)
                && Script::new(self.parse(command, &self.event.cwd)).first(pattern, |_| Ok(true))?.is_some()
            {
                return Ok(true);
            }
        }
        Ok(false)
    }
}
