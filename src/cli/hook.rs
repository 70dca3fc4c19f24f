//! `steerhook hook`. To Claude Code a crash or a time-out means "go ahead", so whatever happens, a reply is sent.

use std::io::{Read, Write};

use super::watch;
use crate::agent::claude;
use crate::agent::claude::payload::{self, Hook, MAX_PAYLOAD, PayloadError};
use crate::agent::claude::reply::{Occasion, Reply};
use crate::engine::Options;
use crate::event::Event;
use crate::live;
use crate::verdict::Verdict;

const CRASHED: &str = "it crashed or ran out of memory";

fn cut_short(verdict: &Verdict, cause: String, occasion: Occasion) -> String {
    Reply::new(&verdict.interrupted(cause, occasion.hook == Hook::PreToolUse), occasion).to_json()
}

fn send(reply: &str) -> u8 {
    let mut stdout = std::io::stdout().lock();
    u8::from(!reply.is_empty() && stdout.write_all(reply.as_bytes()).and_then(|()| stdout.flush()).is_err())
}

/// Answer the agent: a hook payload on stdin, the reply on stdout
#[derive(clap::Args, Default)]
#[command(
    after_help = "Example:\n  echo '{\"tool_name\": \"Bash\", \"tool_input\": {\"command\": \"ls\"}}' | steerhook hook"
)]
pub struct Args {
    /// Stay silent if the hook is also registered in the user's settings
    #[arg(long)]
    plugin: bool,
}

impl Args {
    /// Reads the arguments that `install` registers without the argument parser; `None` for any others.
    pub fn registered(arguments: impl Iterator<Item = std::ffi::OsString>) -> Option<Args> {
        let mut args = Args::default();
        for argument in arguments {
            match argument.to_str()? {
                "--plugin" => args.plugin = true,
                _ => return None,
            }
        }
        Some(args)
    }
}

pub fn run(args: &Args) -> u8 {
    let mut bytes = Vec::with_capacity(4096);
    let outcome = std::io::stdin().lock().take(MAX_PAYLOAD as u64 + 1).read_to_end(&mut bytes);
    if bytes.len() > MAX_PAYLOAD {
        // The client is still writing, and would take a closed pipe for a failure of the hook.
        let _ = std::io::copy(&mut std::io::stdin().lock(), &mut std::io::sink());
    }
    let parsed =
        outcome.map_err(|error| PayloadError::Malformed(1, error.to_string())).and_then(|_| payload::parse(&bytes));
    match parsed {
        Ok(Some(event)) if !(args.plugin && claude::settings::registers(Hook::of(&event))) => send(&answer(event)),
        Ok(_) => 0,
        Err(PayloadError::Limit(hook, cause)) => {
            send(&cut_short(&Verdict::default(), cause, Occasion { hook, repeated_stop: false }))
        }
        Err(malformed) => super::out::fail(&format!("stdin is not a hook payload: {malformed}")),
    }
}

fn judge(event: Event, options: Options<'_>) -> String {
    let (occasion, host) = (Occasion::of(&event), claude::host(&event, true));
    Reply::new(&live::judge(event, host, options), occasion).to_json()
}

#[cfg(unix)]
fn answer(event: Event) -> String {
    let occasion = Occasion::of(&event);
    let prepare = |verdict: &Verdict, rule: Option<&crate::rule::Rule>| {
        super::signals::prepare(
            cut_short(verdict, watch::out_of_time(rule), occasion),
            cut_short(verdict, CRASHED.to_owned(), occasion),
        );
    };
    prepare(&Verdict::default(), None);
    let judged = std::panic::catch_unwind(std::panic::AssertUnwindSafe(|| {
        judge(event, Options { progress: Some(&prepare), ..Options::default() })
    }));
    let reply = judged.unwrap_or_else(|_| std::process::abort());
    super::signals::stand_down();
    reply
}

#[cfg(not(unix))]
fn answer(event: Event) -> String {
    let occasion = Occasion::of(&event);
    let watch = watch::Watch::start(move |verdict, cause| send(&cut_short(verdict, cause, occasion)));
    let judged =
        std::panic::catch_unwind(std::panic::AssertUnwindSafe(|| watch.guard(|options| judge(event, options))));
    judged.unwrap_or_else(|_| cut_short(&watch.so_far(), CRASHED.to_owned(), occasion))
}
