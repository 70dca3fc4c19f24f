//! Runs programs the way the client would: Claude Code itself, to learn its version, and a registered hook.

use std::io::{self, Read, Seek, Write};
use std::process::{Command, ExitStatus};
use std::time::Duration;

use serde_json::Value;
use wait_timeout::ChildExt;

use super::settings::Form;

/// The first client that starts a hook from `command` and `args`. Older ones drop `args` without a word.
const FIRST_WITH_EXEC_FORM: [u32; 3] = [2, 1, 139];
const PATIENCE: Duration = Duration::from_secs(10);

pub struct Finished {
    pub status: ExitStatus,
    pub stdout: String,
    pub stderr: String,
}

/// Files stand in for pipes, so that neither side can wait on the other.
fn run(command: &mut Command, stdin: &[u8]) -> io::Result<Finished> {
    let [mut input, stdout, stderr] = [tempfile::tempfile()?, tempfile::tempfile()?, tempfile::tempfile()?];
    input.write_all(stdin)?;
    input.rewind()?;
    let mut child = command.stdin(input).stdout(stdout.try_clone()?).stderr(stderr.try_clone()?).spawn()?;
    let Some(status) = child.wait_timeout(PATIENCE)? else {
        child.kill()?;
        child.wait()?;
        return Err(io::Error::new(
            io::ErrorKind::TimedOut,
            format!("it gave no answer in {} seconds", PATIENCE.as_secs()),
        ));
    };
    let text = |mut file: std::fs::File| {
        let mut bytes = Vec::new();
        file.rewind().and_then(|()| file.read_to_end(&mut bytes)).map(|_| String::from_utf8_lossy(&bytes).into_owned())
    };
    Ok(Finished { status, stdout: text(stdout)?, stderr: text(stderr)? })
}

/// The version of the `claude` on the PATH.
pub fn version() -> Option<[u32; 3]> {
    let printed = run(Command::new(which::which("claude").ok()?).arg("--version"), b"").ok()?.stdout;
    let numbers = printed.split_whitespace().next()?.split(['.', '-']).take(3).map(|number| number.parse().ok());
    numbers.collect::<Option<Vec<u32>>>()?.try_into().ok()
}

/// The best form that a client is known to support.
pub fn form(version: Option<[u32; 3]>) -> Form {
    if version >= Some(FIRST_WITH_EXEC_FORM) { Form::Exec } else { Form::Shell }
}

pub fn run_handler(handler: &Value, payload: &Value, variables: &[(&str, &std::path::Path)]) -> io::Result<Finished> {
    let program = handler["command"].as_str().unwrap_or_default();
    let mut command = Command::new(if handler["args"].is_array() { program } else { "sh" });
    match handler["args"].as_array() {
        Some(arguments) => command.args(arguments.iter().filter_map(Value::as_str)),
        None => command.args(["-c", program]),
    };
    run(command.envs(variables.iter().copied()), payload.to_string().as_bytes())
}
