//! The commands that the session ran, and what is known of their success.
//!
//! The agent reports one status for a whole line. That proves the success of `cargo test` in `cd a && cargo test`,
//! and proves nothing about it in `cargo test | tail`.

use std::collections::HashMap;
use std::rc::Rc;

use serde::{Deserialize, Serialize};

use super::{Error, Moment};
use crate::bounds::MAX_REMEMBERED;
use crate::effects::{Call, Found, Script, command_of};
use crate::shell::programs::Role;
use crate::shell::{Command, Line, Output, listed};
use crate::text::pattern::{self, Folded, Pattern};
use crate::world::past::{PastCall, Sort};

/// The latest commands that a pattern matches.
#[derive(Debug, Clone, Copy, Default, Serialize, Deserialize)]
pub struct Runs {
    pub matched: Option<Moment>,
    /// The match is more than a [mention](is_mention).
    pub ran: Option<Moment>,
    pub passed: Option<Moment>,
    /// It ran, and a pipe, `|| true` or the background hid its status.
    pub hidden: Option<Moment>,
}

/// Whether a match in this command begins among the arguments of one that runs none of them.
pub fn is_mention(line: &Line, command: &Command, found: &Found) -> bool {
    let before = line.text.get(command.at..found.range().start).unwrap_or_default();
    if before.len() <= command.program.len() {
        return false;
    }

    // In `make install test`, `install` is a target and no verb.
    let has_naming_verb = || command.arguments().with_role(Role::Verb).any(listed::naming_verbs);
    listed::viewers(&command.program) || before.split_whitespace().any(listed::naming_verbs) && has_naming_verb()
}

/// What a line that succeeded as step 0 says about a pattern.
fn runs_in(script: &Script, pattern: &Pattern) -> Result<Runs, pattern::Error> {
    let mut runs = Runs::default();
    for found in script.all(pattern)? {
        let command = command_of(&script.line, &found).map(|index| &script.line.commands[index]);
        let moment = Some(Moment { step: 0, command: command.map_or(0, |command| command.order) });
        runs.matched = runs.matched.max(moment);
        if !command.is_some_and(|command| is_mention(&script.line, command, &found)) {
            runs.ran = runs.ran.max(moment);
            let outcome =
                if command.is_some_and(|command| command.proven) { &mut runs.passed } else { &mut runs.hidden };
            *outcome = moment.max(*outcome);
        }
    }
    Ok(runs)
}

impl Call {
    /// The steps that ran a command.
    pub fn past_commands(&self) -> Result<Rc<Vec<usize>>, Error> {
        let past = &self.host.past;
        Ok(Rc::new((0..past.count()?).filter(|step| past.sort(*step) == Sort::Runs).collect()))
    }

    /// Whether an earlier line succeeded as a whole; `None` if the status of some command in it is not known.
    pub fn has_succeeded(&self, past: &PastCall) -> Option<bool> {
        let ok = past.ending.ok()?;
        if !ok || past.tool.command().is_none_or(|text| !text.contains(['|', '&', ';', '\n', '!'])) {
            return Some(ok);
        }
        let call = self.look_back_at(past.clone());
        let is_known = |command: &Command| {
            command.proven || listed::preparations(&command.program) || matches!(command.output, Output::Captured)
        };
        call.script()?.line.peeled().all(|(_, command)| is_known(command)).then_some(true)
    }

    /// Finds earlier commands as the field `command` would: `echo "cargo test"` ran no tests.
    pub fn last_run(&self, pattern: &Pattern) -> Result<Runs, Error> {
        let mut remembered: HashMap<String, Runs> = HashMap::new();
        let question = format!("runs of {}", pattern.source());
        let runs = self.go_through(&question, &[Sort::Runs], |runs: &mut Runs, step, past| {
            let text = past.tool.command().unwrap_or_default().to_owned();
            if !pattern.filter().passes(&Folded::of_command(&text)) {
                return Ok(());
            }
            let ok = past.ending.ok();
            let read = || self.look_back_at(past).script().map_or(Ok(Runs::default()), |it| runs_in(it, pattern));
            let in_line = remembered.get(&text).copied().map_or_else(read, Ok)?;
            let (passed, hidden) = match ok {
                Some(true) => (in_line.passed, in_line.hidden),
                Some(false) => (None, None),
                None => (None, in_line.ran),
            };
            let here = |moment: Option<Moment>| moment.map(|moment| Moment { step, ..moment });
            runs.matched = here(in_line.matched).or(runs.matched);
            runs.ran = here(in_line.ran).or(runs.ran);
            runs.passed = here(passed).or(runs.passed);
            runs.hidden = here(hidden).or(runs.hidden);
            if remembered.len() < MAX_REMEMBERED {
                remembered.insert(text, in_line);
            }
            Ok(())
        })?;
        Ok(*runs)
    }
}
