//! Lets rules change the output of a failed command and of a skill's inline shell, which no hook's reply can.
//!
//! The client runs what a hook has added to `$CLAUDE_ENV_FILE` before each command, and reads the command's output from
//! a file once the shell has ended. So a trap on the shell's exit can have that file rewritten. It does not run after
//! `exec`, nor in bash if the command sets its own. Then [`super::batch`] ends the turn.

use std::io::Write;
use std::path::Path;

use serde_json::json;
use xxhash_rust::xxh3::xxh3_64;

use super::batch::{self, Note};
use super::{CLAUDE, SKILL_SHELL};
use crate::agents::folder_from;
use crate::shell::quote;
use crate::world::disk;
use crate::world::event::Event;

/// The hidden command that the trap runs.
pub const COMMAND: &str = "shell-exit";
/// These say where the rules and the state are, and a command may have changed them.
const VARIABLES: [&str; 6] =
    ["HOME", "CLAUDE_CONFIG_DIR", "CLAUDE_PROJECT_DIR", "STEERHOOK_RULES_DIR", "XDG_CACHE_HOME", "XDG_STATE_HOME"];
/// Around what rules say of an output that the trap has changed. It goes first, since the client drops the end.
const OPENING: &str = "<steerhook>\n";
const CLOSING: &str = "\n</steerhook>\n";

/// At a session's start. `scope` is a word that names whose rules the trap is for.
pub fn set(event: &Event, scope: &str) -> Option<()> {
    let env_file = folder_from("CLAUDE_ENV_FILE").filter(|_| cfg!(unix) && event.agent == CLAUDE.name)?;
    let (program, notes) = (std::env::current_exe().ok()?, batch::folder(&event.session_id)?);
    // A session that ends within a batch leaves its notes.
    for left in disk::files_in(notes.parent()?) {
        disk::sweep(&left);
        let _ = std::fs::remove_dir(left);
    }
    let variables = VARIABLES.map(|name| format!("{name}={}", quote(&std::env::var(name).unwrap_or_default())));
    let words = [program.to_str()?, COMMAND, "--", scope, &event.session_id, &event.transcript_path].map(quote);
    let script = format!(
        "__steerhook_{scope}_notes={}\n__steerhook_{scope}_run() {{ export {} && exec {} \"$@\"; }}\n\n{}",
        quote(notes.to_str()?),
        variables.join(" "),
        words.join(" "),
        include_str!("trap.sh").replace("SCOPE", scope),
    );
    // The client puts the env file on each shell's command line, where `pkill -f` would match the script's words.
    let path = disk::state_file("traps", &script)?;
    disk::keep(&path, script.as_bytes());
    let line = format!("\nif [ -r {0} ]; then . {0}; fi\n", quote(path.to_str()?));
    if !std::fs::read_to_string(&env_file).is_ok_and(|text| text.contains(&line)) {
        disk::private_file().append(true).open(env_file).ok()?.write_all(line.as_bytes()).ok()?;
    }
    Some(())
}

/// Before a call. The trap is not told a call's id, which it needs to know what the user has agreed to.
pub fn announce(event: &Event, was_asked: bool) {
    let is_in_skill = event.hook == SKILL_SHELL;
    if let Some(command) = event.tool().and_then(|tool| tool.command()).filter(|_| was_asked || is_in_skill) {
        Note::Command { digest: xxh3_64(command.as_bytes()), call_id: event.call_id.clone(), is_in_skill }.leave(event);
    }
}

/// What the trap says of its shell.
#[cfg_attr(feature = "cli", derive(clap::Args))]
pub struct Exit {
    session_id: String,
    transcript_path: String,
    status: u8,
    cwd: String,
    /// All that the client gave the shell to run.
    script: String,
}

impl Exit {
    /// The client's script ends `&& eval COMMAND [< /dev/null] && pwd …`.
    fn command(&self) -> Option<String> {
        self.script.match_indices("&& eval ").find_map(|(at, start)| {
            let words = shell_words::split(&self.script[at + start.len()..]).ok()?;
            words.iter().skip(2).take(3).any(|word| word == "pwd").then(|| words[0].clone())
        })
    }

    /// The event after the call, as if its output could be replaced. `None` if a hook's reply really can do that.
    pub fn event(&self, output: &str) -> Option<Event> {
        let command = self.command().unwrap_or_default();
        let mut notes = disk::files_in(&batch::folder(&self.session_id)?).flat_map(|file| disk::rows(&file));
        let announced = notes.find_map(|note| match note {
            Note::Command { digest, call_id, is_in_skill } if digest == xxh3_64(command.as_bytes()) => {
                Some((call_id, is_in_skill))
            }
            _ => None,
        });
        let (call_id, is_in_skill) = announced.unwrap_or_default();
        let payload = json!({
            "hook_event_name": if self.status == 0 { "PostToolUse" } else { "PostToolUseFailure" },
            "session_id": self.session_id, "transcript_path": self.transcript_path, "cwd": self.cwd,
            "tool_name": "Bash", "tool_input": { "command": command }, "tool_use_id": call_id,
            "tool_response": output, "error": output,
        });
        let mut event = super::event(&CLAUDE, payload).ok()??;
        event.can.rewrite = true;
        (self.status != 0 || is_in_skill).then_some(event)
    }
}

/// Whether the client collects a command's output in this file. The command may have sent it to one of the user's.
pub fn is_output_file(path: &Path) -> bool {
    path.extension().is_some_and(|end| end == "output") && path.parent().is_some_and(|it| it.ends_with("tasks"))
}

pub fn with_messages(messages: &str, output: &str) -> String {
    [OPENING, messages, CLOSING, output].concat()
}

/// The opposite, for the error that holds such an output. `None` if the trap has not changed it.
pub(super) fn without_messages(error: &str) -> Option<String> {
    let (status, rest) = error.split_once('\n').filter(|(first, _)| first.starts_with("Exit code "))?;
    Some([status, "\n", rest.strip_prefix(OPENING)?.split_once(CLOSING)?.1].concat())
}
