//! `steerhook eval`.

use std::collections::BTreeSet;
use std::io::Read;
use std::path::{Path, PathBuf};
use std::rc::Rc;

use anyhow::{Context, Result, anyhow, bail, ensure};
use serde::Deserialize;
use serde_json::{Value, json};

use super::explain;
use super::out::{self, BOLD, DIM, harmless, paint};
use super::watch::Watch;
use crate::agents;
use crate::agents::payload::{self, PayloadError};
use crate::agents::reply::{Occasion, Reply};
use crate::bounds::{MAX_PAYLOAD, MAX_SMALL_FILE};
use crate::effects::Call;
use crate::effects::record::Work;
use crate::engine::verdict::{Cause, Keep, ToKeep, Verdict};
use crate::engine::{self, NotRun, Options};
use crate::load::testing::{self, Tried};
use crate::load::{self, Reading, Scope, lint};
use crate::rules::examples::{self, Example};
use crate::rules::{Action, Rule, Rules, yaml};
use crate::session::checks::Checks;
use crate::text::diagnostic::Diagnostic;
use crate::text::paths;
use crate::world::event::{Event, Phase};
use crate::world::{Untracked, disk};

/// Try rules on one call, and show what the agent would be told
#[derive(clap::Args, Clone)]
#[command(
    group = clap::ArgGroup::new("call"),
    group = clap::ArgGroup::new("given").required(true).multiple(true).args(["input", "bash", "prompt", "stop", "example", "world"]),
    after_help = "The call is not executed, and no state is changed.\n\nExample:\n  steerhook eval rule.md --input sample.json\n  steerhook eval --bash 'git push -f' --explain\n  steerhook eval git --bash 'git reset --hard' --world 'modified: [src/a.rs]'\n  steerhook eval rule.md --example 2 --explain"
)]
pub struct Args {
    /// Rule files or folders, or names of rules or packs [default: the installed rules]
    paths: Vec<PathBuf>,
    /// A hook payload, or `-` for stdin. {"tool_name", "tool_input"} or {"prompt"} is enough
    #[arg(long, value_name = "FILE", group = "call")]
    input: Option<PathBuf>,
    /// A Bash command
    #[arg(long, value_name = "COMMAND", group = "call", allow_hyphen_values = true)]
    bash: Option<String>,
    /// A prompt
    #[arg(long, value_name = "TEXT", group = "call", allow_hyphen_values = true)]
    prompt: Option<String>,
    /// The end of a turn
    #[arg(long, group = "call")]
    stop: bool,
    /// Run the checks that are due. Outside a session, the uncommitted files count as changed
    #[arg(long, conflicts_with_all = ["example", "world"])]
    run_checks: bool,
    /// One of the rule's own examples, by the number that `steerhook test` gives it
    #[arg(long, value_name = "NUMBER", group = "call", conflicts_with = "world")]
    example: Option<usize>,
    /// A made-up world, or a whole call, in the keys of an example: YAML, or the name of a file of it
    #[arg(long, value_name = "KEYS")]
    world: Option<String>,
    /// Show what the call does, what matched where, and why each other rule did not fire
    #[arg(long)]
    explain: bool,
    /// Exit with 1 unless this is the verdict
    #[arg(long, value_name = "ACTION", ignore_case = true, value_parser = ["block", "ask", "rewrite", "approve", "warn", "allow", "keep", "none", "pass", "deny"])]
    expect: Option<String>,
    /// Print JSON
    #[arg(long)]
    json: bool,
}

/// The event of `--input`; `None` for one that rules have no say in.
fn read_payload(path: &Path) -> Result<Option<Event>> {
    let (mut bytes, limit) = (Vec::new(), MAX_PAYLOAD as u64 + 1);
    let (name, outcome) = match path == "-" {
        true => (Path::new("stdin").display(), std::io::stdin().take(limit).read_to_end(&mut bytes)),
        false => (path.display(), std::fs::File::open(path).and_then(|it| it.take(limit).read_to_end(&mut bytes))),
    };
    outcome.with_context(|| format!("cannot read {name}"))?;
    payload::parse(&bytes, None).map_err(|error| match error {
        PayloadError::Malformed(line, cause) => anyhow!("{name}:{line}: {cause}"),
        other => anyhow!("{name}: {other}"),
    })
}

fn read_world(given: &str) -> Result<Example> {
    let file = Path::new(given);
    let text = if file.is_file() { disk::read_text(file, MAX_SMALL_FILE)? } else { given.to_owned() };
    // Several keys on one line need no braces around them.
    let keys = yaml::parse(&text).or_else(|error| yaml::parse(&format!("{{{text}}}")).map_err(|_| error));
    let keys = keys.map_err(|error| anyhow!("--world:{}: {}", error.line, error.message))?;
    ensure!(
        keys.is_object(),
        "--world takes the keys of an example, as in `branch: main`, or the name of a file of them"
    );
    Example::deserialize(keys).context("cannot read --world")
}

fn own_example(rules: &Rules, number: usize) -> Result<Example> {
    let [rule] = Vec::from_iter(rules.iter())[..] else {
        bail!("--example needs exactly one rule; name it or its file")
    };
    let mut all = examples::read(rule).map_err(|problem| anyhow!("{problem}"))?;
    if number == 0 || number > all.len() {
        bail!("`{}` has {}, so there is no example {number}", rule.name, out::count(all.len(), "example"));
    }
    Ok(all.swap_remove(number - 1).2)
}

pub fn run(args: &Args) -> Result<bool> {
    let cwd = super::cwd();
    let mut example = args.world.as_deref().map(read_world).transpose()?.unwrap_or_default();
    example.command = args.bash.clone().or(example.command);
    example.prompt = args.prompt.clone().or(example.prompt);
    example.last_message = example.last_message.or(args.stop.then(String::new));
    let payload = args.input.as_deref().map(read_payload).transpose()?;
    if matches!(payload, Some(None)) {
        super::rules(&args.paths, &cwd)?;
        out::complain("Rules have no say in this event.");
        return report(args, &Verdict::default(), &Occasion::unread(agents::DEFAULT, "Stop"), Vec::new(), None);
    }
    let (payload, no_rule) = (payload.flatten(), Rule::default());
    if args.world.is_none() && args.example.is_none() {
        return on_this_machine(
            args,
            payload.unwrap_or_else(|| Event::new(testing::event(&no_rule, &example).kind, &cwd)),
        );
    }
    let rules = super::rules(&args.paths, &cwd)?;
    let example = args.example.map_or(Ok(example), |number| own_example(&rules, number))?;
    let mut event =
        testing::event(rules.iter().next().filter(|_| rules.entries.len() == 1).unwrap_or(&no_rule), &example);
    if let Some(payload) = payload {
        event = Event { cwd: event.cwd, launch_dir: event.launch_dir, ..payload };
    }
    judge(args, &rules, &event, &cwd, |it| testing::in_world(&rules, event.clone(), &example, example.world(), it))
}

fn on_this_machine(args: &Args, event: Event) -> Result<bool> {
    let mut host = agents::host(&event, false);
    // A call that is only tried belongs to no session, so nothing has run before it.
    if !Path::new(&event.transcript_path).exists() {
        let mut changed = Vec::new();
        if let Some(root) = host.git.root(&event.cwd).filter(|_| args.run_checks) {
            let statuses = host.git.status(&root, &[String::new()], Untracked::List)?;
            changed.extend(statuses.iter().map(|status| paths::join(&root, &status.path)));
        }
        host.past = Rc::new(Example::with_changed_files(changed).world());
    }
    let (rules, call) = if args.paths.is_empty() {
        load::for_call(event, host, Scope::User, Reading::Whole)
    } else {
        let rules = super::rules(&args.paths, &event.cwd)?;
        let call = Call::new(event, host, rules.config.clone());
        (rules, call)
    };
    let evaluate = |it: Options<'_>| Tried { verdict: engine::judge_call(&rules, &call, it), call: call.clone() };
    judge(args, &rules, &call.event, &call.event.cwd, evaluate)
}

/// Evaluates within the deadline, and reports. `cwd` is the real folder whose rules these are.
fn judge(
    args: &Args,
    rules: &Rules,
    event: &Event,
    cwd: &str,
    evaluate: impl Fn(Options<'_>) -> Tried,
) -> Result<bool> {
    super::target::tell_of_untrusted(cwd, &args.paths, "so no rule of the project's was tried");
    // A rule whose file is named is broken even if this call does not reach its fault.
    let is_named = args.paths.iter().any(|path| path.is_file());
    let errors = |rule: &Rule| if is_named { lint::errors(rule) } else { Vec::from_iter(rule.first_error().cloned()) };
    let broken: Vec<_> = rules.iter().filter(|rule| rule.enabled).flat_map(errors).collect();

    let (late_args, late_broken, occasion) = (args.clone(), broken.clone(), Occasion::of(event));
    let watch = Watch::start(move |verdict, cause| {
        let verdict = verdict.interrupted(cause, occasion.phase == Phase::Call);
        let _ = report(&late_args, &verdict, &occasion, late_broken, None);
        1
    });
    let tried = watch.guard(|options| {
        let checks = Checks::new(Scope::User, options);
        let run_check = |job: &engine::Job<'_>| match args.run_checks {
            true => checks.run(job),
            false => Err(NotRun::Refused(format!("`{}` has a check, which `--run-checks` runs.", job.rule.name))),
        };
        evaluate(Options { explain: args.explain, run_check: Some(&run_check), ..options })
    });
    if rules.iter().all(|rule| rule.path.as_os_str().is_empty()) {
        let place = args.paths.first().cloned().or_else(load::rules_folder);
        out::complain(format!("There are no rules in {}.", out::path(place.unwrap_or_default())));
    }
    for rule in rules.iter().filter(|rule| !rule.enabled && args.paths.contains(&rule.path)) {
        out::complain(format!("{} is disabled, so it was not tried.", harmless(&rule.name)));
    }
    report(args, &tried.verdict, &Occasion::of(event), broken, args.explain.then_some((rules, &tried)))
}

fn report(
    args: &Args,
    verdict: &Verdict,
    occasion: &Occasion,
    mut problems: Vec<Diagnostic>,
    to_explain: Option<(&Rules, &Tried)>,
) -> Result<bool> {
    let mut limits = Vec::new();
    for failure in &verdict.failures {
        match &failure.cause {
            Cause::Rule(new) if problems.iter().any(|known| known.path == new.path && known.line == new.line) => {}
            Cause::Rule(new) => problems.push(new.clone()),
            Cause::Limit(cause) => limits.push(json!({ "severity": "error", "message": cause })),
        }
    }
    let action = verdict.action().map_or("none", Action::name);
    if args.json {
        let hits = verdict.hits.iter().map(|it| json!({ "name": it.rule, "action": it.action, "message": it.message }));
        let errors = Value::from_iter(problems.iter().map(out::diagnostic_json).chain(limits));
        let mut all = json!({ "action": action, "rules": Value::from_iter(hits), "errors": errors });
        if !verdict.keeps.is_empty() {
            all["keep"] = kept(verdict).into();
        }
        verdict.rewritten.iter().for_each(|input| all["input"] = input.clone().into());
        verdict.output.iter().for_each(|texts| all["output"] = texts.join("\n").into());
        to_explain.inspect(|(rules, tried)| all["explain"] = explain::json(rules, tried));
        verdict.printed.iter().for_each(|(rule, line)| out::complain(harmless(&format!("[{rule}] {line}"))));
        out::json(all)?;
    } else {
        let explanation = to_explain.map(|(rules, tried)| explain::text(rules, tried));
        out::say(explanation.unwrap_or_default() + &plain(verdict, occasion))?;
        problems.iter().for_each(|problem| out::complain(format!("\n{}", out::diagnostic(problem))));
    }
    let expected = args.expect.as_deref().map_or(action, |word| Action::named(word).map_or("none", Action::name));
    let is_met = expected == action || expected == "keep" && !verdict.keeps.is_empty();
    if !is_met {
        out::fail(&format!("expected {expected}, got {action}"));
    }
    Ok(is_met && problems.is_empty())
}

/// What rules want a copy of, in words.
fn kept(verdict: &Verdict) -> Vec<String> {
    let name = |keep: &Keep| match &keep.what {
        ToKeep::Project => "the project's unsaved work".to_owned(),
        ToKeep::Path(path) | ToKeep::Work(Work::File(path)) => path.clone(),
        ToKeep::IfUnsaved(path) => format!("{path}, if it is unsaved"),
        ToKeep::Work(Work::Commits { refs, .. }) => refs.join(", "),
        ToKeep::Work(Work::Stash { position, .. }) => format!("stash@{{{position}}}"),
    };
    Vec::from_iter(BTreeSet::from_iter(verdict.keeps.iter().map(name)))
}

fn plain(verdict: &Verdict, occasion: &Occasion) -> String {
    let meaning = match (verdict.action(), occasion.phase) {
        (None, _) if verdict.keeps.is_empty() => "no rule fired",
        (Some(Action::Block), Phase::Call) => "the call is denied",
        (Some(Action::Block | Action::Ask), Phase::Output) => "the output is withheld",
        (Some(Action::Rewrite), Phase::Output) => "the output is changed",
        (Some(Action::Block), Phase::Prompt) => "the prompt is rejected",
        (Some(Action::Block), _) if occasion.repeated_stop => "the agent was sent back once already, so the turn ends",
        (Some(Action::Block), _) => "the agent goes back to work",
        (Some(Action::Ask), _) => "the call waits for the user",
        (Some(Action::Rewrite), _) => "the call is changed",
        (Some(Action::Approve), _) => "the call skips the permission prompt",
        (Some(Action::Warn), _) => "it goes on, with a message",
        (Some(Action::Allow), _) => "no objection",
        (Some(Action::Keep) | None, _) => "it goes on, once a copy is kept",
    };
    let painted = |action: Option<Action>| paint(out::style_of(action), action.map_or("none", Action::name));
    let mut text = format!("{}: {meaning}\n", painted(verdict.action()));
    for hit in &verdict.hits {
        let file = paint(DIM, &format!("({})", out::path(&hit.path)));
        text += &format!("  {} {} {file}\n", painted(Some(hit.action)), paint(BOLD, &hit.rule));
    }
    text += "\n";
    let mut section = |title: &str, body: String| text += &out::section(title, &harmless(&body));
    let (reply, agent) = (Reply::new(verdict, occasion), occasion.agent.short_title());
    if reply.for_agent() == reply.for_user() {
        section(&format!("{agent} and the user are told:"), reply.for_agent());
    } else {
        section(&format!("{agent} is told:"), reply.for_agent());
        section("The user is told:", reply.for_user());
    }
    section("The output becomes:", verdict.output.as_deref().unwrap_or_default().join("\n"));
    section("A copy is kept of:", kept(verdict).join("\n"));
    text + &explain::printed(verdict)
}
