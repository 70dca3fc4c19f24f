//! `steerhook eval`.

use std::io::Read;
use std::path::PathBuf;

use anyhow::{Context, Result, anyhow};
use serde_json::{Value, json};

use super::out::{self, BOLD, DIM, paint};
use super::watch::Watch;
use crate::agent::claude;
use crate::agent::claude::payload::{self, Hook, MAX_PAYLOAD, PayloadError};
use crate::agent::claude::reply::{Occasion, Reply};
use crate::call::Call;
use crate::diagnostic::Diagnostic;
use crate::engine::{self, Options};
use crate::event::Event;
use crate::lint;
use crate::rule::{Action, Rules};
use crate::verdict::{Cause, Verdict};

/// Try rules on one call, and show what Claude would be told
#[derive(clap::Args, Clone)]
#[command(
    group = clap::ArgGroup::new("call").required(true),
    after_help = "Nothing is executed, and no state is changed.\n\nExample:\n  steerhook eval rule.md --input sample.json\n  steerhook eval --bash 'git push -f' --explain"
)]
pub struct Args {
    /// Rule files or folders [default: the installed rules]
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
    /// Show code and data, what matched where, and why each other rule did not fire
    #[arg(long)]
    explain: bool,
    /// Exit with 1 unless this is the verdict
    #[arg(long, value_name = "ACTION", ignore_case = true, value_parser = ["block", "ask", "rewrite", "approve", "warn", "allow", "none", "pass", "deny"])]
    expect: Option<String>,
    /// Print JSON
    #[arg(long)]
    json: bool,
}

fn event(args: &Args) -> Result<Option<Event>> {
    let (name, bytes) = match (&args.input, &args.bash) {
        (Some(path), _) => {
            let mut bytes = Vec::new();
            let open = || -> std::io::Result<Box<dyn Read>> {
                Ok(if path == "-" { Box::new(std::io::stdin()) } else { Box::new(std::fs::File::open(path)?) })
            };
            open()
                .and_then(|input| input.take(MAX_PAYLOAD as u64 + 1).read_to_end(&mut bytes))
                .with_context(|| format!("cannot read {}", path.display()))?;
            (if path == "-" { "stdin".to_owned() } else { path.display().to_string() }, bytes)
        }
        (_, Some(command)) => (
            String::new(),
            json!({ "tool_name": "Bash", "tool_input": { "command": command } }).to_string().into_bytes(),
        ),
        _ => (String::new(), json!({ "prompt": args.prompt }).to_string().into_bytes()),
    };
    payload::parse(&bytes).map_err(|error| match error {
        PayloadError::Malformed(line, cause) => anyhow!("{name}:{line}: {cause}"),
        PayloadError::Limit(_, cause) => anyhow!("{name}: {cause}"),
    })
}

pub fn run(args: &Args) -> Result<bool> {
    let Some(event) = event(args)? else {
        super::rules(&args.paths, &super::cwd())?;
        out::complain("Rules have no say in this event: it is not a tool call, a typed prompt or a stop.");
        return report(args, &Verdict::default(), Occasion { hook: Hook::Stop, repeated_stop: false }, &[], None);
    };
    let rules = super::rules(&args.paths, &event.cwd)?;
    let (occasion, host) = (Occasion::of(&event), claude::host(&event, false));
    // A rule that is named is broken even if this call does not reach its fault.
    let broken = broken(&rules, args.paths.iter().any(|path| path.is_file()));

    let (late_args, late_broken) = (args.clone(), broken.clone());
    let watch = Watch::start(move |verdict, cause| {
        let verdict = verdict.interrupted(cause, occasion.hook == Hook::PreToolUse);
        let _ = report(&late_args, &verdict, occasion, &late_broken, None);
        1
    });
    let call = Call::new(event, host, rules.programs.clone());
    let verdict =
        watch.guard(|options| engine::judge_call(&rules, &call, Options { explain: args.explain, ..options }));
    if rules.entries.is_empty() {
        out::complain(&format!(
            "There are no rules in {}.",
            args.paths
                .first()
                .cloned()
                .or_else(crate::load::rules_folder)
                .map_or_else(String::new, |path| out::path(&path))
        ));
    }
    for rule in rules.iter().filter(|rule| !rule.enabled && args.paths.contains(&rule.path)) {
        out::complain(&format!("{} is disabled, so it was not tried.", out::harmless(&rule.name)));
    }
    let explanation =
        args.explain.then(|| super::explain::Explanation { rules: &rules, call: &call, verdict: &verdict });
    report(args, &verdict, occasion, &broken, explanation)
}

fn broken(rules: &Rules, thorough: bool) -> Vec<Diagnostic> {
    let errors = |rule: &crate::rule::Rule| {
        if thorough { lint::errors(rule) } else { rule.first_error().cloned().into_iter().collect() }
    };
    rules.iter().filter(|rule| rule.enabled).flat_map(errors).collect()
}

fn report(
    args: &Args,
    verdict: &Verdict,
    occasion: Occasion,
    broken: &[Diagnostic],
    explanation: Option<super::explain::Explanation<'_>>,
) -> Result<bool> {
    let (mut problems, mut limits) = (broken.to_vec(), Vec::new());
    for failure in &verdict.failures {
        match &failure.cause {
            Cause::Rule(problem)
                if !problems.iter().any(|known| (&known.path, known.line) == (&problem.path, problem.line)) =>
            {
                problems.push(problem.clone())
            }
            Cause::Rule(_) => {}
            Cause::Limit(cause) => limits.push(cause),
        }
    }
    let action = verdict.action().map_or("none", Action::name);
    if args.json {
        let hits =
            verdict.hits.iter().map(|hit| json!({ "name": hit.rule, "action": hit.action, "message": hit.message }));
        let errors = problems
            .iter()
            .map(out::diagnostic_json)
            .chain(limits.iter().map(|cause| json!({ "severity": "error", "message": cause })));
        let mut all =
            json!({ "action": action, "rules": hits.collect::<Value>(), "errors": errors.collect::<Value>() });
        verdict.rewritten.iter().for_each(|input| all["input"] = input.clone().into());
        explanation.iter().for_each(|explanation| all["explain"] = explanation.json());
        verdict.printed.iter().for_each(|(rule, line)| out::complain(&out::harmless(&format!("[{rule}] {line}"))));
        out::json(&all)?;
    } else {
        out::say(&(explanation.map(|explanation| explanation.text()).unwrap_or_default() + &plain(verdict, occasion)))?;
        problems.iter().for_each(|problem| out::complain(&format!("\n{}", out::diagnostic(problem))));
    }
    let expected = args.expect.as_deref().map(|word| Action::named(word).map_or("none", Action::name));
    if let Some(expected) = expected.filter(|expected| *expected != action) {
        out::fail(&format!("expected {expected}, got {action}"));
        return Ok(false);
    }
    Ok(problems.is_empty())
}

fn plain(verdict: &Verdict, occasion: Occasion) -> String {
    let meaning = match (verdict.action(), occasion.hook) {
        (None, _) => "no rule fired",
        (Some(Action::Block), Hook::PreToolUse) => "the call is denied",
        (Some(Action::Block), Hook::UserPromptSubmit) => "the prompt is rejected",
        (Some(Action::Block), Hook::Stop) if occasion.repeated_stop => {
            "Claude was sent back once already, so the turn ends"
        }
        (Some(Action::Block), Hook::Stop) => "Claude goes back to work",
        (Some(Action::Ask), _) => "the call waits for the user",
        (Some(Action::Rewrite), _) => "the call is changed",
        (Some(Action::Approve), _) => "the call skips the permission prompt",
        (Some(Action::Warn), _) => "it goes on, with a message",
        (Some(Action::Allow), _) => "no objection",
    };
    let mut text = format!(
        "{}: {meaning}\n",
        paint(out::style_of(verdict.action()), verdict.action().map_or("none", Action::name))
    );
    for hit in &verdict.hits {
        text += &format!(
            "  {} {} {}\n",
            paint(out::style_of(Some(hit.action)), hit.action.name()),
            paint(BOLD, &hit.rule),
            paint(DIM, &format!("({})", out::path(&hit.path)))
        );
    }
    let reply = Reply::new(verdict, occasion);
    let (for_claude, for_user) = (reply.for_claude(), reply.for_user());
    let printed: Vec<_> = verdict.printed.iter().map(|(rule, line)| format!("[{rule}] {line}")).collect();
    let sections = match for_claude == for_user {
        true => [("Claude and the user are told:", for_claude), ("", String::new()), ("Printed:", printed.join("\n"))],
        false => [("Claude is told:", for_claude), ("The user is told:", for_user), ("Printed:", printed.join("\n"))],
    };
    for (title, body) in sections.iter().filter(|(_, body)| !body.is_empty()) {
        text += &format!("\n{}\n{}", paint(BOLD, title), out::indented(&out::harmless(body)));
    }
    text
}
