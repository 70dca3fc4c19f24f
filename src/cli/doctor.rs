//! `steerhook doctor`. It says "enforced" only if the agent would run the hook here, with rules in force.

use std::collections::{BTreeMap, BTreeSet};
use std::path::{Path, PathBuf};

use anyhow::Result;

use super::out::{self, BOLD, GREEN, RED, YELLOW, count, paint};
use crate::agents::install::{probe, program};
use crate::agents::setup::file::SettingsFile;
use crate::agents::setup::{Finding, Registered, Scope, Timeout};
use crate::agents::{self, Agent, Hook, Trigger};
use crate::effects::Call;
use crate::facts::loss;
use crate::load::{self, Reading, lint, trust};
use crate::rules::Rules;
use crate::session::changes;
use crate::session::copies::{self, Store};
use crate::text::paths;
use crate::world::disk;
use crate::world::event::Event;
use crate::world::stamp::Stamp;

#[derive(clap::Args)]
pub struct Args {
    /// Check this agent alone. Otherwise each agent that has the hook is checked
    #[arg(long, value_parser = super::hook::agent_parser(Agent::is_installable))]
    agent: Option<&'static Agent>,
}

/// How a line of the report begins, from good to bad.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
enum Label {
    Fine,
    Warn,
    /// A warning that some rule is not read, or not as it was written.
    LeftOut,
    Fail,
}
use Label::{Fail, Fine, LeftOut, Warn};

fn line(label: Label, message: &str) -> String {
    let word = match label {
        Fine => paint(GREEN, "ok  "),
        Warn | LeftOut => paint(YELLOW, "warn"),
        Fail => paint(RED, "FAIL"),
    };
    format!("{word} {}\n", out::harmless(message).replace('\n', "\n     "))
}

/// What is said of one agent, or of the copies.
struct Section {
    title: &'static str,
    lines: Vec<(Label, String)>,
}

impl Section {
    /// A cause may come both for some events and as a finding, and is said once.
    fn add(&mut self, label: Label, message: impl Into<String>) {
        let message = message.into();
        if !self.lines.iter().any(|(known, said)| (*known == label || label == Warn) && said.ends_with(&message)) {
            self.lines.push((label, message));
        }
    }
}

fn worst(sections: &[Section]) -> Label {
    sections.iter().flat_map(|section| &section.lines).map(|(label, _)| *label).max().unwrap_or(Fine)
}

fn verdict(worst: Label) -> String {
    match worst {
        Fail => paint(RED, "Not all of your rules would hold here."),
        LeftOut => paint(YELLOW, "The hook runs here, but some rules are not in force."),
        Warn | Fine => paint(GREEN, "Your rules are enforced here."),
    }
}

/// Only the faults, and once what is said of every agent. `is_complete` says that no agent is missing from them.
pub fn in_brief(agents: &[&Agent], is_complete: bool) -> Result<String> {
    let sections = agents.iter().map(|agent| examine(agent)).collect::<Result<Vec<_>>>()?;
    let mut text = String::new();
    for (n, Section { title, lines }) in sections.iter().enumerate() {
        for fault @ (label, message) in lines.iter().filter(|(label, _)| *label != Fine) {
            let is_common = sections.iter().all(|section| section.lines.contains(fault));
            if !is_common && !message.starts_with(title) {
                text += &line(*label, &format!("{title}: {message}"));
            } else if !is_common || n == 0 {
                text += &line(*label, message);
            }
        }
    }
    Ok(format!("{text}`steerhook doctor` says: {}", verdict(if is_complete { worst(&sections) } else { Fail })))
}

pub fn run(args: &Args) -> Result<bool> {
    let cwd = super::cwd();
    // A project's hook for some agent does not mean that this user has that agent.
    let is_set_up = |agent: &&Agent| {
        let is_used = agent.is_default() || agent.is_found();
        agent.registered(&cwd).iter().any(|found| found.scope != Scope::Project || is_used)
    };
    let mut chosen = args.agent.map_or_else(|| agents::ALL.into_iter().filter(is_set_up).collect(), |it| vec![it]);
    if chosen.is_empty() {
        chosen.push(agents::DEFAULT);
    }
    let mut sections = chosen.iter().map(|agent| examine(agent)).collect::<Result<Vec<_>>>()?;
    let event = Event::start(cwd);
    let (rules, call) = load::for_call(event.clone(), agents::host(&event, false), load::Scope::User, Reading::Whole);
    if rules.entries.iter().any(|entry| entry.is_on() && entry.gate.keeps) {
        copies(sections.push_mut(Section { title: "Copies", lines: Vec::new() }), &call);
    }

    let (mut text, mut seen) = (String::new(), BTreeSet::new());
    for Section { title, lines } in &sections {
        text += &(paint(BOLD, title) + "\n");
        for (label, message) in lines {
            // A list that is the same for each agent is given once.
            text += &line(*label, if seen.insert(message) { message } else { message.lines().next().unwrap_or("") });
        }
        text += "\n";
    }
    let is_left_out = |agent: &&Agent| agent.is_found() && chosen.iter().all(|other| other.name != agent.name);
    for agent in agents::ALL.into_iter().filter(is_left_out).filter(|_| args.agent.is_none()) {
        let install = agent.install_command(Scope::User);
        text += &line(Warn, &format!("{} is on this machine, and has no hook; run `{install}`", agent.title));
    }
    out::say(text + &verdict(worst(&sections))).map(|()| worst(&sections) != Fail)
}

fn examine(agent: &Agent) -> Result<Section> {
    let (cwd, mut report) = (&super::cwd(), Section { title: agent.title, lines: Vec::new() });
    let (registered, findings) = (agent.registered(cwd), (agent.setup.findings)(Path::new(cwd)));
    let working: Vec<&Registered> =
        registered.iter().filter(|found| found.obstacle.is_none() && !found.handler.is_dead()).collect();

    let own_folder = super::rules_folder()?;
    let set_by_agent = findings.iter().rev().find_map(|finding| match finding {
        Finding::RulesFolder(folder) => Some(folder.clone()),
        _ => None,
    });
    let set_by_handler = working.first().and_then(|found| found.handler.assigned("STEERHOOK_RULES_DIR"));
    let folder = set_by_handler.map(PathBuf::from).or(set_by_agent).unwrap_or(own_folder.clone());
    // A hook that the agent has yet to accept is reported as that, and not also for the rules that it would read.
    let counted = if working.is_empty() { registered.iter().collect() } else { working.clone() };
    let reads_project = counted.iter().any(|found| found.handler.has_option("--project"));
    let scope = if reads_project { load::Scope::UserAndProject } else { load::Scope::User };
    let rules = load::in_scope(Some(folder.clone()), cwd, scope, &[]);

    events(&mut report, agent, &registered, &rules, Path::new(cwd));
    programs(&mut report, agent, &working);
    timeouts(&mut report, agent, &working, &rules);
    if let Err(error) = agent.user_path().and_then(|path| SettingsFile::read(&path)) {
        report.add(Fail, format!("{} runs no hook from a file that cannot be read: {error}", agent.title));
    }
    for finding in &findings {
        match finding {
            Finding::Off(cause) => report.add(Fail, cause),
            Finding::Warning(cause) => report.add(Warn, cause),
            Finding::RulesFolder(_) => {}
        }
    }
    if !disk::is_same_place(&folder, &own_folder) {
        let advice = "set it in your shell too, or `steerhook` commands use another folder";
        report.add(Warn, format!("{} sets STEERHOOK_RULES_DIR to {}; {advice}", agent.title, out::path(&folder)));
    }
    rules_in_force(&mut report, &rules);
    if !reads_project {
        for project in load::untrusted(cwd) {
            let files = Vec::from_iter(load::of_project(&project).iter().map(|rule| out::path(&rule.path))).join("\n");
            let advice = format!("review them, then run `{}`", trust::command_for(&project));
            report.add(LeftOut, format!("this project is not trusted, so these rules are not read; {advice}\n{files}"));
        }
        trust::unconfirmed_among(&rules).into_iter().for_each(|note| report.add(LeftOut, note));
    }
    Ok(report)
}

/// Reports on each event, with one line for the events that fare alike.
fn events(report: &mut Section, agent: &Agent, registered: &[Registered], rules: &Rules, cwd: &Path) {
    let mut outcomes: Vec<(Result<String, String>, Vec<Hook>)> = Vec::new();
    for &hook in agent.hooks {
        let found: Vec<&Registered> = registered.iter().filter(|found| found.handler.event == hook.0).collect();
        if found.is_empty() && (agent.setup.rejects)(hook.0) {
            continue;
        }
        let outcome = try_event(agent, hook, &found, cwd);
        match outcomes.iter_mut().find(|(known, _)| *known == outcome) {
            Some((_, hooks)) => hooks.push(hook),
            None => outcomes.push((outcome, vec![hook])),
        }
        let running = |scope| found.iter().filter(move |found| found.scope == scope && found.obstacle.is_none());
        for mut handlers in [running(Scope::User), running(Scope::Project)] {
            if handlers.next().is_some_and(|first| handlers.any(|other| other.handler.keys != first.handler.keys)) {
                report.add(Warn, "the hook is registered more than once, so messages come twice");
            }
        }
    }
    for (outcome, hooks) in outcomes {
        let names = hooks.iter().map(|(name, _)| *name).collect::<Vec<_>>().join(", ");
        let names = if hooks.len() == agent.hooks.len() { "every event" } else { &names };
        let is_needed = |(_, trigger): &Hook| {
            *trigger == Trigger::Call || rules.iter().any(|rule| rule.enabled && rule.events.any(trigger.events()))
        };
        match outcome {
            Ok(program) => report.add(Fine, format!("{names}: {program} applied a test rule")),
            Err(cause) if hooks.iter().any(is_needed) => report.add(Fail, format!("{names}: {cause}")),
            Err(cause) => report.add(Warn, format!("{names}: {cause}")),
        }
    }
}

/// The program that answered a test of the event, or why none would.
fn try_event(agent: &Agent, hook: Hook, found: &[&Registered], cwd: &Path) -> Result<String, String> {
    let install = agent.install_command(Scope::User);
    let Some(first) = found.first() else { return Err(format!("the hook is not registered; run `{install}`")) };
    let running: Vec<_> = found.iter().filter(|found| found.obstacle.is_none()).collect();
    // A dead handler may block every call, whatever the others do.
    let is_fatal =
        |found: &Registered| found.handler.is_dead() && (found.scope != Scope::Project || running.len() == 1);
    if let Some(dead) = running.iter().find(|found| is_fatal(found)) {
        return Err(match dead.handler.location() {
            Some(file) => format!("the registered program {} has moved or is gone; run `{install}`", out::path(&file)),
            None => format!("{} runs `{}`, which is not on the PATH", out::path(&dead.file), dead.handler.program()),
        });
    }
    let Some(Registered { handler, scope, file, .. }) = running.first() else {
        return Err(first.obstacle.clone().unwrap_or_default());
    };
    // A repository can put any command in its settings, and the user may have come here to look before trusting it.
    if *scope == Scope::Project && !(handler.is_plain() && handler.program() == "steerhook") {
        let file = out::path(file);
        return Err(format!("{file} has a command of its own, which was not tried; run `{install} --project`"));
    }
    match probe::probe(agent, hook, handler, cwd) {
        Ok(()) => Ok(out::path(handler.program())),
        Err(error) => Err(format!("the registered command does not work: {error:#}; run `{install}`")),
    }
}

/// Warns if the program that the agent starts is not the best one.
fn programs(report: &mut Section, agent: &Agent, working: &[&Registered]) {
    let (title, install) = (agent.title, agent.install_command(Scope::User));
    let Some(first) = working.first().filter(|found| found.scope != Scope::Plugin) else { return };
    let Some(file) = first.handler.location() else { return };
    let shown = out::path(&file);
    if program::is_launcher(&file) {
        report.add(Warn, format!("{title} runs {shown}, a script that slows down every call; run `{install}`"));
    } else if program::own().is_ok_and(|own| !program::same_program(&own, &file)) {
        report.add(Warn, format!("{title} runs {shown}, which is not this program; run `{install}` to change that"));
    } else if first.scope == Scope::User && !program::lasts(&file) {
        report.add(Warn, format!("{title} runs {shown}, from a folder that may not last; run `{install}`"));
    }
}

/// An agent that stops waiting for the hook goes ahead, or denies the call with no reason.
fn timeouts(report: &mut Section, agent: &Agent, working: &[&Registered], rules: &Rules) {
    let timeout = &agent.setup.timeout;
    let needed = |found: &Registered| agent.hook(&found.handler.event).map(|(_, trigger)| Timeout::needed(trigger));
    let Some(short) = working.iter().find(|found| Some(timeout.of(&found.handler)) < needed(found)) else { return };
    let (given, needed) = (timeout.of(&short.handler), needed(short).unwrap_or_default().as_secs());
    let remedy = match short.scope {
        Scope::Plugin => "update the plugin".to_owned(),
        scope if given == Timeout::SHORT => format!("run `{}`", agent.install_command(scope)),
        _ => format!("make `{}` {} in {}", timeout.key, needed * timeout.per_second, out::path(&short.file)),
    };
    let (event, given) = (&short.handler.event, given.as_secs_f64());
    let label = if rules.iter().any(|rule| rule.enabled && rule.check.is_some()) { Fail } else { Warn };
    let cause = format!("the time-out of {given} seconds on {event} is too short for a rule's `check`");
    report.add(label, format!("{cause}; {remedy}"));
}

fn rules_in_force(report: &mut Section, rules: &Rules) {
    let enabled: Vec<_> = rules.iter().filter(|rule| rule.enabled).collect();
    let broken: Vec<String> =
        enabled.iter().filter_map(|rule| lint::errors(rule).first().map(ToString::to_string)).collect();
    for (rule, program) in enabled.iter().filter_map(|rule| Some((rule, rule.check.as_ref()?.words.first()?))) {
        // A path may be that of a script which only some projects have.
        if !program.contains(['/', '\\']) && which::which(program).is_err() {
            report.add(Fail, format!("the check of `{}` needs `{program}`, which is not on the PATH", rule.name));
        }
    }
    if enabled.is_empty() {
        report.add(Fail, "no rules are in force here; add some with `steerhook add PACK` (see `steerhook packs`)");
    } else if broken.is_empty() {
        report.add(Fine, format!("{} in force", count(enabled.len(), "rule")));
    } else {
        let (number, list) = (count(broken.len(), "broken rule"), broken.join("\n"));
        report.add(Fail, format!("{number}; run `steerhook check`\n{list}"));
    }
    load::notes(rules).into_iter().for_each(|note| report.add(LeftOut, note));
}

/// How much the store holds, and which of the project's unsaved work gets no copy.
fn copies(report: &mut Section, call: &Call) {
    let store = match Store::open(call.config.undo) {
        Ok(store) => store,
        Err(error) => return report.add(Fail, copies::why_none(&error)),
    };
    let ((number, bytes), most, project) = (store.usage(), store.limits.total_mib, changes::project_of(call));
    let mebibytes = bytes as f64 / f64::from(1 << 20);
    report.add(Fine, format!("{} kept, in {mebibytes:.1} of at most {most} MiB", count(number, "version")));
    if changes::is_too_wide(&project, call.host.files.home().map(|home| call.real_path(home)).as_deref()) {
        return report.add(Warn, "this folder is no project, so only what calls are known to destroy is kept");
    }
    let unsaved = match loss::unsaved_in(call, &project) {
        Ok(unsaved) => unsaved,
        Err(error) => return report.add(Warn, format!("the unsaved work here cannot be listed, nor kept: {error}")),
    };
    let mut sized: Vec<_> = unsaved.iter().filter_map(|path| Some((Stamp::of_file(path)?.size, path))).collect();
    sized.sort();
    let (mut total, mut left_out) = (0, BTreeMap::<String, Vec<String>>::new());
    for (size, path) in sized {
        total += size;
        let is_full = || (total > u64::from(most) << 20).then(|| format!("the unsaved work takes over {most} MiB"));
        let native = paths::to_native(path);
        let unreadable =
            || std::fs::File::open(&native).err().filter(|_| !native.is_symlink()).map(|it| it.to_string());
        if let Some(cause) = store.refusal(size).or_else(is_full).or_else(unreadable) {
            left_out.entry(cause).or_default().push(loss::shown(call, path));
        }
    }
    for (cause, files) in left_out {
        report.add(Warn, format!("not kept, since {cause}: {}", loss::first_few(&files)));
    }
}
