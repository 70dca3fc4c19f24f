//! `steerhook hook`. To an agent a crash or a time-out means "go ahead", so whatever happens, a reply is sent.

use std::io::{Read, Write};

use clap::builder::{PossibleValuesParser, TypedValueParser};

use super::{signals, watch};
use crate::agents::payload::{self, PayloadError};
use crate::agents::reply::{Held, Occasion, Reply};
use crate::agents::setup::{self, Registered};
use crate::agents::{self, Agent};
use crate::bounds::MAX_PAYLOAD;
use crate::engine::Options;
use crate::engine::verdict::Verdict;
use crate::load::Scope;
use crate::rules::Rule;
use crate::session;
use crate::world::event::{Event, Phase};

const CRASHED: &str = "it crashed or ran out of memory";

/// Answer the agent: a hook payload on stdin, the reply on stdout
#[derive(clap::Args, Default)]
#[command(
    after_help = "Example:\n  echo '{\"tool_name\": \"Bash\", \"tool_input\": {\"command\": \"ls\"}}' | steerhook hook"
)]
pub struct Args {
    /// The agent that calls [default: the one that the payload is from]
    #[arg(long, value_name = "NAME", value_parser = agent_parser(|_| true))]
    agent: Option<&'static Agent>,
    /// Also read the rules of the project that registers this hook
    #[arg(long)]
    project: bool,
    /// Stay silent if the hook is also registered in the user's settings
    #[arg(long)]
    plugin: bool,
    /// Also print messages for the user. This voids the reply unless a shell starts the hook
    #[arg(long)]
    progress: bool,
}

/// Reads the value of `--agent`, which names one of the agents that fit.
pub fn agent_parser(fits: fn(&Agent) -> bool) -> impl TypedValueParser<Value = &'static Agent> {
    let names = agents::ALL.into_iter().filter(|agent| fits(agent)).map(|agent| agent.name);
    PossibleValuesParser::new(names).map(|name| agents::named(&name).unwrap_or(agents::DEFAULT))
}

impl Args {
    /// Reads the arguments that `install` registers without the argument parser; `None` for any others.
    pub fn registered(mut arguments: impl Iterator<Item = std::ffi::OsString>) -> Option<Args> {
        let mut args = Args::default();
        while let Some(argument) = arguments.next() {
            match argument.to_str()? {
                "--agent" => args.agent = Some(agents::named(arguments.next()?.to_str()?)?),
                "--project" => args.project = true,
                "--plugin" => args.plugin = true,
                "--progress" => args.progress = true,
                _ => return None,
            }
        }
        Some(args)
    }
}

fn cut_short(verdict: &Verdict, cause: String, occasion: &Occasion) -> String {
    Reply::new(&verdict.interrupted(cause, occasion.phase == Phase::Call), occasion).to_json()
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
        Ok(Some(event)) => send(&answer(args, event)),
        Ok(None) if let Some(reply) = agents::batch::answer(&bytes) => send(&reply),
        Ok(None) => send(args.agent.unwrap_or(agents::DEFAULT).silence),
        Err(PayloadError::Limit(occasion, cause)) => send(&cut_short(&Verdict::default(), cause, &occasion)),
        // Only the default agent shows the user what a failed hook wrote. The others run the call, or deny it with no reason.
        Err(malformed) if args.agent.is_some_and(|agent| !agent.is_default()) => {
            let cause = format!("stdin is not a hook payload: {malformed}");
            send(&cut_short(&Verdict::default(), cause, &payload::occasion_of_unread(&bytes, args.agent)))
        }
        Err(malformed) => super::out::fail(&format!("stdin is not a hook payload: {malformed}")),
    }
}

/// Whose rules this run of the hook is to judge by; `None` if another run has them in hand.
fn scope(args: &Args, event: &Event) -> Option<Scope> {
    use setup::Scope::{Plugin, Project, User};
    let agent = agents::of(event);
    let is_users = |found: &Registered| found.scope == User;
    let is_peer = |found: &Registered| {
        found.handler.has_option("--agent") && if args.project { found.scope == Project } else { is_users(found) }
    };
    // A handler that was registered for the default agent gives way to the agent's own.
    let is_borrowed = args.agent.is_none() && agent.borrows_hooks;
    let stands_down = is_borrowed && setup::runs(event, event.hook, is_peer)
        || (agent.setup.narrower_hook)(event).is_some_and(|hook| setup::runs(event, hook, is_peer))
        || args.plugin && setup::runs(event, event.hook, is_users);
    match args.project {
        _ if stands_down => None,
        false => Some(Scope::User),
        true if setup::runs(event, event.hook, |found| matches!(found.scope, User | Plugin)) => {
            Some(Scope::ProjectOnly)
        }
        true => Some(Scope::UserAndProject),
    }
}

fn answer(args: &Args, event: Event) -> String {
    let occasion = Occasion { may_show_progress: args.progress, ..Occasion::of(&event) };
    let prepare = |verdict: &Verdict, rule: Option<&Rule>| {
        let cause = watch::out_of_time(rule);
        let in_json = serde_json::Value::from(cause.as_str()).to_string();
        let on_deadline = cut_short(verdict, cause, &occasion);
        // The two replies differ only in their cause.
        let on_crash = on_deadline.replace(&in_json[1..in_json.len() - 1], CRASHED);
        signals::prepare(on_deadline, on_crash);
    };
    // Until the rules have been read, any of them might be one that redacts.
    let guarded_texts = event.output().filter(|_| event.can.rewrite).map(|output| output.texts.len());
    prepare(&Verdict { guarded_texts, ..Verdict::default() }, None);
    let judged = std::panic::catch_unwind(std::panic::AssertUnwindSafe(|| {
        let Some(scope) = scope(args, &event) else { return occasion.agent.silence.to_owned() };
        let options =
            Options { progress: Some(&prepare), put_off_deadline: Some(&signals::put_off), ..Options::default() };
        let (host, held) = (agents::host(&event, true), Held::of(&event, scope != Scope::User));
        let verdict = session::judge_in(scope, event, host, options);
        let mut reply = Reply::new(&verdict, &occasion);
        held.and_then(|held| held.pass_on(&mut reply));
        reply.to_json()
    }));
    let reply = judged.unwrap_or_else(|_| signals::crashed());
    signals::stand_down();
    reply
}
