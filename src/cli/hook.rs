//! `steerhook hook`. To an agent a crash or a time-out means "go ahead", so whatever happens, a reply is sent.

use std::io::{Read, Write};

use clap::builder::{PossibleValuesParser, TypedValueParser};

use super::watch;
use crate::agent::payload::{self, MAX_PAYLOAD, PayloadError};
use crate::agent::reply::{Occasion, Reply};
use crate::agent::{self, Agent, claude};
use crate::engine::Options;
use crate::event::{Event, Phase};
use crate::live;
use crate::verdict::Verdict;

const CRASHED: &str = "it crashed or ran out of memory";

/// Answer the agent: a hook payload on stdin, the reply on stdout
#[derive(clap::Args, Default)]
#[command(
    after_help = "Example:\n  echo '{\"tool_name\": \"Bash\", \"tool_input\": {\"command\": \"ls\"}}' | steerhook hook"
)]
pub struct Args {
    /// The agent that calls [default: the one that the payload is from]
    #[arg(long, value_name = "NAME", value_parser = agent_parser())]
    agent: Option<&'static dyn Agent>,
    /// Also read the rules of the project that registers this hook
    #[arg(long)]
    project: bool,
    /// Stay silent if the hook is also registered in the user's settings
    #[arg(long)]
    plugin: bool,
}

/// Reads the value of `--agent`.
pub fn agent_parser() -> impl TypedValueParser<Value = &'static dyn Agent> {
    PossibleValuesParser::new(agent::ALL.map(Agent::name)).map(|name| agent::named(&name).unwrap_or(agent::DEFAULT))
}

impl Args {
    /// Reads the arguments that `install` registers without the argument parser; `None` for any others.
    pub fn registered(mut arguments: impl Iterator<Item = std::ffi::OsString>) -> Option<Args> {
        let mut args = Args::default();
        while let Some(argument) = arguments.next() {
            match argument.to_str()? {
                "--agent" => args.agent = Some(agent::named(arguments.next()?.to_str()?)?),
                "--project" => args.project = true,
                "--plugin" => args.plugin = true,
                _ => return None,
            }
        }
        Some(args)
    }
}

fn cut_short(verdict: &Verdict, cause: String, occasion: &Occasion) -> String {
    let mut verdict = verdict.interrupted(cause, occasion.phase == Phase::Call);
    // A rule that has not had its turn might have redacted the output.
    if occasion.output_texts > 0 && verdict.output.is_none() {
        let mut texts = vec![String::new(); occasion.output_texts];
        texts[0] = "[steerhook withheld this output]".to_owned();
        verdict.output = Some(texts);
    }
    Reply::new(&verdict, occasion).to_json()
}

fn send(reply: &str) -> u8 {
    let mut stdout = std::io::stdout().lock();
    u8::from(!reply.is_empty() && stdout.write_all(reply.as_bytes()).and_then(|()| stdout.flush()).is_err())
}

pub fn run(args: &Args) -> u8 {
    let mut bytes = Vec::with_capacity(4096);
    let outcome = std::io::stdin().lock().take(MAX_PAYLOAD as u64 + 1).read_to_end(&mut bytes);
    if bytes.len() > MAX_PAYLOAD {
        // The client is still writing, and would take a closed pipe for a failure of the hook.
        let _ = std::io::copy(&mut std::io::stdin().lock(), &mut std::io::sink());
    }
    let parsed = match outcome {
        Ok(_) => payload::parse(&bytes, args.agent),
        Err(error) => Err(PayloadError::Malformed(1, error.to_string())),
    };
    match parsed {
        Ok(Some(event)) if !(args.plugin && claude::settings::registers(claude::payload::Hook::of(&event))) => {
            send(&answer(event))
        }
        Ok(_) => 0,
        Err(PayloadError::Limit(occasion, cause)) => send(&cut_short(&Verdict::default(), cause, &occasion)),
        // Only Claude Code shows the user what a failed hook wrote. The others run the call, or deny it with no reason.
        Err(malformed) if args.agent.is_some_and(|agent| agent.name() != agent::DEFAULT.name()) => {
            let cause = format!("stdin is not a hook payload: {malformed}");
            send(&cut_short(&Verdict::default(), cause, &payload::occasion_of_unread(&bytes, args.agent)))
        }
        Err(malformed) => super::out::fail(&format!("stdin is not a hook payload: {malformed}")),
    }
}

fn judge(event: Event, occasion: &Occasion, options: Options<'_>) -> String {
    let host = agent::host(&event, true);
    let verdict = live::judge(event, host, options);
    Reply::new(&verdict, occasion).to_json()
}

#[cfg(unix)]
fn answer(event: Event) -> String {
    let occasion = Occasion::of(&event);
    let prepare = |verdict: &Verdict, rule: Option<&crate::rule::Rule>| {
        super::signals::prepare(
            cut_short(verdict, watch::out_of_time(rule), &occasion),
            cut_short(verdict, CRASHED.to_owned(), &occasion),
        );
    };
    prepare(&Verdict::default(), None);
    let judged = std::panic::catch_unwind(std::panic::AssertUnwindSafe(|| {
        judge(event, &occasion, Options { progress: Some(&prepare), ..Options::default() })
    }));
    let reply = judged.unwrap_or_else(|_| std::process::abort());
    super::signals::stand_down();
    reply
}

#[cfg(not(unix))]
fn answer(event: Event) -> String {
    let occasion = Occasion::of(&event);
    let watched = occasion.clone();
    let watch = watch::Watch::start(move |verdict, cause| send(&cut_short(verdict, cause, &watched)));
    let judged = std::panic::catch_unwind(std::panic::AssertUnwindSafe(|| {
        watch.guard(|options| judge(event, &occasion, options))
    }));
    judged.unwrap_or_else(|_| cut_short(&watch.so_far(), CRASHED.to_owned(), &occasion))
}
