//! Runs a rule's examples through the one evaluator, in their made-up worlds.

use std::rc::Rc;

use crate::agents::{self, sample};
use crate::effects::record::Lost;
use crate::effects::{Call, Field, Memory};
use crate::engine::verdict::Verdict;
use crate::engine::{self, Options};
use crate::rules::examples::{Example, Expected, absolute};
use crate::rules::{Action, Events, Rule, Rules, ToolMatcher};
use crate::text::quoted;
use crate::world::event::{Event, Kind, Object, Output, Tool};
use crate::world::made_up::{PROJECT, World};

/// The file that an example writes if it names none.
const DEFAULT_FILE: &str = "example.txt";

/// An example's call, and what the rules made of it.
pub struct Tried {
    pub call: Rc<Call>,
    pub verdict: Verdict,
}

fn named_tool(rule: &Rule) -> &str {
    match &rule.tools {
        Some(ToolMatcher::Names(names)) => names.first().map_or("Bash", String::as_str),
        _ => "Bash",
    }
}

fn write(example: &Example, text: &str) -> Tool {
    let path = absolute(example.file_path.as_deref().unwrap_or(DEFAULT_FILE));
    match &example.old_text {
        Some(old) => sample::edit(&path, old, text),
        None => sample::write(&path, text),
    }
}

/// The tool call that an example spells out with its keys, if it does.
fn given_call(rule: &Rule, example: &Example) -> Option<Tool> {
    let reads = rule.events.any(Events::READ) && example.text.is_none() || example.output.is_some();
    Some(match example {
        Example { tool, input, .. } if tool.is_some() || input.is_some() => {
            sample::named(tool.as_deref().unwrap_or(named_tool(rule)), input.clone().unwrap_or_default())
        }
        Example { command: Some(command), .. } => sample::shell(command),
        Example { new_text: Some(text), .. } => write(example, text),
        Example { file_path: Some(path), .. } if reads => sample::read(&absolute(path)),
        Example { file_path: Some(_), text, .. } => write(example, text.as_deref().unwrap_or_default()),
        _ => return None,
    })
}

/// The event that an example stands for.
fn kind(rule: &Rule, example: &Example) -> Kind {
    let tool = given_call(rule, example);
    let output = example.output.as_ref().or(example.text.as_ref().filter(|_| rule.events == Events::OUTPUT));
    if let Some(output) = output {
        let tool = tool.unwrap_or_else(|| sample::named(named_tool(rule), Object::new()));
        return Kind::Output(tool, Output { texts: vec![output.clone()], failed: example.failed });
    }
    match (tool, example) {
        (Some(tool), _) => Kind::Tool(tool),
        (_, Example { prompt: Some(prompt), .. }) => Kind::Prompt(prompt.clone()),
        (_, Example { last_message: Some(message), .. }) => stop(message),
        (_, Example { source: Some(source), .. }) => Kind::Start { source: source.clone() },
        _ => from_text(rule, example, example.text.as_deref().unwrap_or_default()),
    }
}

fn stop(message: &str) -> Kind {
    Kind::Stop { last_message: message.to_owned(), repeated: false }
}

/// Plain text is the rule's main field, or the only field that it tests.
fn from_text(rule: &Rule, example: &Example, text: &str) -> Kind {
    let events = rule.events;
    let tests = |fields: &[Field]| rule.tests.iter().any(|test| fields.contains(&test.field));
    let tests_text = tests(&[Field::NewText, Field::AddedText, Field::ResultingText]);
    let tests_only_path = tests(&[Field::FilePath]) && !tests_text && !tests(&[Field::Main]);
    // A rule for all events gets a tool call, unless it tests a field of this one.
    let is_for = |event, field| events.any(event) && (!events.any(Events::TOOL) || tests(&[field]));
    if events.any(Events::BASH) || !rule.runs.is_empty() {
        Kind::Tool(sample::shell(text))
    } else if events.any(Events::FILE | Events::TOOL) && tests_only_path {
        Kind::Tool(sample::write(&absolute(text), ""))
    } else if events.any(Events::FILE) || tests_text {
        Kind::Tool(write(example, text))
    } else if events.any(Events::READ) {
        Kind::Tool(sample::read(&absolute(text)))
    } else if is_for(Events::PROMPT, Field::Prompt) {
        Kind::Prompt(text.to_owned())
    } else if is_for(Events::STOP | Events::SUBAGENT_STOP, Field::LastMessage) {
        stop(text)
    } else if !events.any(Events::TOOL) {
        Kind::Start { source: text.to_owned() }
    } else {
        let key = rule.tests.iter().find(|test| test.field == Field::Input).map_or("command", |test| &test.name);
        let input: Object = [(key.trim_start_matches("input.").to_owned(), text.into())].into_iter().collect();
        Kind::Tool(sample::named(named_tool(rule), input))
    }
}

/// The example's event. With `Rule::default()`, its keys must say what kind of call it is.
pub fn event(rule: &Rule, example: &Example) -> Event {
    let kind = kind(rule, example);
    let agent = example.agent.as_deref().and_then(agents::named).unwrap_or(agents::DEFAULT);
    let mut event = agent.new_event(kind, &example.cwd.as_deref().map_or_else(|| PROJECT.to_owned(), absolute));
    event.session_id = "example".to_owned();
    if rule.events.any(Events::SUBAGENT_STOP) && !rule.events.any(Events::STOP) {
        event.subagent_id = "example".to_owned();
    }
    event.launch_dir = Some(PROJECT.to_owned());
    event.permission_mode = example.permission_mode.clone().unwrap_or_else(|| "default".to_owned());
    event.agent_type = example.agent_type.clone().unwrap_or_default();
    event
}

pub fn evaluate(rules: &Rules, rule: &Rule, example: &Example, options: Options<'_>) -> Tried {
    in_world(rules, event(rule, example), example, example.world(), options)
}

/// Makes the call as often as the example says. The last counts, unless one fails.
pub fn in_world(rules: &Rules, event: Event, example: &Example, world: World, options: Options<'_>) -> Tried {
    let host = world.into_host();
    let give_result = |_: &engine::Job<'_>| Ok(example.check.clone().unwrap_or_default());
    let run_check = example.check.is_some().then_some(&give_result as engine::Runner<'_>);
    let options = Options { run_check, project: Some(PROJECT), ..options };
    if !example.asked.is_empty() {
        let memory = Memory::new(host.store.clone());
        memory.note_question(&event, example.asked.clone());
        let _ = memory.commit();
    }
    let mut left = example.times.unwrap_or(1).clamp(1, 1000);
    loop {
        let call = Call::new(event.clone(), host.clone(), rules.config.clone());
        let lost = |file: &String| Lost { is_users: true, summary: format!("This call deleted {}.", quoted(file)) };
        call.record.get_or_init(|| Rc::new(example.lost.iter().map(lost).collect::<Vec<_>>()));
        let verdict = engine::judge_call(rules, &call, options);
        left -= 1;
        if left == 0 || !verdict.failures.is_empty() {
            return Tried { call, verdict };
        }
    }
}

/// The example in a few words.
pub fn describe(rule: &Rule, example: &Example) -> String {
    match kind(rule, example) {
        Kind::Prompt(text) | Kind::Stop { last_message: text, .. } | Kind::Start { source: text } => text,
        Kind::Output(_, output) => output.texts.concat(),
        Kind::Tool(tool) => match (&example.text, tool.command()) {
            (Some(text), _) => text.clone(),
            (_, Some(command)) => command.to_owned(),
            _ => format!("{} {}", tool.name, serde_json::Value::Object(tool.input)),
        },
    }
}

/// What is wrong with the outcome of an example, if anything. `options.only` is the position of `rule`.
pub fn fault(rules: &Rules, rule: &Rule, wanted: Expected, example: &Example, options: Options<'_>) -> Option<String> {
    let verdict = evaluate(rules, rule, example, options).verdict;
    let got = verdict.action().or(verdict.keeps.first().map(|_| Action::Keep));
    let (name, is_as_wanted) = match wanted {
        Expected::Action(action) => (action.name(), got == Some(action)),
        Expected::Pass | Expected::Instead => ("pass", matches!(got, None | Some(Action::Allow))),
    };
    let said = verdict.hits.iter().map(|hit| hit.message.as_str()).collect::<Vec<_>>().join("\n");
    let has_become = |text: &String| {
        verdict.rewritten.iter().flat_map(|input| input.values()).any(|value| value == text)
            || verdict.output.as_ref().is_some_and(|texts| texts.contains(text))
    };
    Some(match example {
        _ if let Some(failure) = verdict.failures.first() => format!("{failure}{}", path_as_text(rule, example)),
        _ if !is_as_wanted => {
            format!("expected {name}, got {}{}", got.map_or("pass", Action::name), path_as_text(rule, example))
        }
        Example { says: Some(text), .. } if !said.contains(text) => {
            format!("the message does not say `{text}`: {said}")
        }
        Example { omits: Some(text), .. } if said.contains(text) => format!("the message says `{text}`"),
        Example { becomes: Some(text), .. } if !has_become(text) => {
            format!("it became {}", verdict.output.as_ref().map_or(verdict.became.clone(), |texts| texts.concat()))
        }
        _ if wanted == Expected::Instead => unsafe_advice(rules, rule, example, Options { only: None, ..options })?,
        _ => return None,
    })
}

/// A line to add to a failure, if the example's bare text may be meant as a path and has become a file's text.
fn path_as_text(rule: &Rule, example: &Example) -> String {
    let is_bare_word = |text: &str| example.file_path.is_none() && !text.contains(char::is_whitespace);
    match (kind(rule, example), &example.text) {
        (Kind::Tool(tool), Some(text)) if is_bare_word(text) && tool.input == write(example, text).input => format!(
            "\nThis example is the text written to {DEFAULT_FILE}. If it is a path, write `{{ file_path: {text} }}`."
        ),
        _ => String::new(),
    }
}

/// The advised alternative must get past the other rules, and must lose nothing in a tree with changes.
fn unsafe_advice(rules: &Rules, rule: &Rule, example: &Example, options: Options<'_>) -> Option<String> {
    let together = evaluate(rules, rule, example, options).verdict;
    if let Some(hit) = together.hits.iter().find(|hit| hit.action == Action::Block) {
        return Some(format!("the advised alternative is blocked by `{}`", hit.rule));
    }
    let dirty = in_world(rules, event(rule, example), example, example.world().dirtied(), options).verdict;
    let is_new = |rule: &String| together.hits.iter().all(|hit| hit.rule != *rule);
    let hit = dirty.hits.iter().find(|hit| hit.action >= Action::Ask && hit.rule != rule.name && is_new(&hit.rule))?;
    Some(format!("in a tree with changes, the advised alternative is stopped by `{}`", hit.rule))
}
