//! Runs a rule's examples through the one evaluator, in their made-up worlds.

use serde_json::json;

use crate::agent::claude::payload;
use crate::call::Field;
use crate::engine::{self, Options};
use crate::event::{Event, Kind, Object};
use crate::host::made_up::PROJECT;
use crate::rule::examples::{Example, Expected, absolute};
use crate::rule::{Action, Events, Rule, Rules, ToolMatcher};
use crate::verdict::Verdict;

fn tool(name: &str, input: serde_json::Value) -> Kind {
    Kind::Tool(payload::tool(name, input.as_object().cloned().unwrap_or_default()))
}

fn write(path: Option<&str>, text: &str) -> Kind {
    tool("Write", json!({ "file_path": absolute(path.unwrap_or("example.txt")), "content": text }))
}

/// The call that an example stands for. Plain text is the rule's main field, or the only field that it tests.
fn kind(rule: &Rule, example: &Example) -> Kind {
    let (events, path) = (rule.events, example.file_path.as_deref());
    let stop = |text: &str| Kind::Stop { last_message: text.to_owned(), repeated: false };
    let tests = |fields: &[Field]| rule.tests.iter().any(|test| fields.contains(&test.field));
    let named_tool =
        if let Some(ToolMatcher::Names(names)) = &rule.tools { names.first().map(String::as_str) } else { None };
    let read = |path: &str| tool("Read", json!({ "file_path": absolute(path) }));
    let text = example.text.as_deref().unwrap_or_default();
    match example {
        Example { tool: Some(_), .. } | Example { input: Some(_), .. } => {
            let name = example.tool.as_deref().or(named_tool).unwrap_or("Bash");
            Kind::Tool(payload::tool(name, example.input.clone().unwrap_or_default()))
        }
        Example { command: Some(command), .. } => tool("Bash", json!({ "command": command })),
        Example { prompt: Some(prompt), .. } => Kind::Prompt(prompt.clone()),
        Example { last_message: Some(message), .. } => stop(message),
        Example { new_text: Some(new_text), .. } => write(path, new_text),
        Example { file_path: Some(path), text: None, .. } if events.any(Events::READ) => read(path),
        Example { file_path: Some(_), .. } => write(path, text),
        _ if events.any(Events::BASH) => tool("Bash", json!({ "command": text })),
        _ if events.any(Events::FILE | Events::TOOL)
            && tests(&[Field::FilePath])
            && !tests(&[Field::Main, Field::NewText]) =>
        {
            write(Some(text), "")
        }
        _ if events.any(Events::FILE) || tests(&[Field::NewText]) => write(None, text),
        _ if events.any(Events::READ) => read(text),
        _ if events.any(Events::PROMPT) && (!events.any(Events::TOOL) || tests(&[Field::Prompt])) => {
            Kind::Prompt(text.to_owned())
        }
        _ if !events.any(Events::TOOL) || events.any(Events::STOP) && tests(&[Field::LastMessage]) => stop(text),
        _ => {
            let key =
                rule.tests.iter().find(|test| test.field == Field::Input).map_or("command", |test| test.name.as_str());
            let input: Object = [(key.trim_start_matches("input.").to_owned(), text.into())].into_iter().collect();
            Kind::Tool(payload::tool(named_tool.unwrap_or("Bash"), input))
        }
    }
}

pub fn evaluate(rules: &Rules, rule: &Rule, example: &Example, options: Options<'_>) -> Verdict {
    let event = Event {
        session_id: "example".to_owned(),
        permission_mode: example.permission_mode.clone().unwrap_or_else(|| "default".to_owned()),
        agent_type: example.agent_type.clone().unwrap_or_default(),
        ..Event::new(kind(rule, example), &example.cwd.as_deref().map_or_else(|| PROJECT.to_owned(), absolute))
    };
    let host = example.world().into_host();
    let verdicts = (0..example.times.unwrap_or(1).clamp(1, 1000))
        .map(|_| engine::evaluate(rules, event.clone(), host.clone(), options));
    verdicts.reduce(|earlier, later| if earlier.failures.is_empty() { later } else { earlier }).unwrap_or_default()
}

/// The example in a few words.
pub fn describe(rule: &Rule, example: &Example) -> String {
    match kind(rule, example) {
        Kind::Prompt(text) | Kind::Stop { last_message: text, .. } => text,
        Kind::Start { source } => source,
        Kind::Tool(tool) | Kind::Output(tool, _) => match (&example.text, tool.command()) {
            (Some(text), _) => text.clone(),
            (_, Some(command)) => command.to_owned(),
            _ => format!("{} {}", tool.name, serde_json::Value::Object(tool.input)),
        },
    }
}

/// What is wrong with the outcome of the example of the rule at `index`, if anything.
pub fn fault(
    rules: &Rules,
    index: usize,
    expected: Expected,
    example: &Example,
    options: Options<'_>,
) -> Option<String> {
    let rule = rules.entries[index].rule()?;
    let verdict = evaluate(rules, rule, example, Options { only: Some(index), ..options });
    if let Some(failure) = verdict.failures.first() {
        return Some(failure.to_string());
    }
    let got = verdict.action();
    let as_expected = match expected {
        Expected::Action(action) => got == Some(action),
        Expected::Pass | Expected::Instead => got <= Some(Action::Allow),
    };
    if !as_expected {
        return Some(format!(
            "expected {}, got {}",
            expected.name().replace("instead", "pass"),
            got.map_or("pass", Action::name)
        ));
    }
    let said = verdict.hits.iter().map(|hit| hit.message.as_str()).collect::<Vec<_>>().join("\n");
    let became = || verdict.rewritten.iter().flat_map(|input| input.values()).filter_map(|value| value.as_str());
    match example {
        Example { says: Some(text), .. } if !said.contains(text) => {
            Some(format!("the message does not say `{text}`: {said}"))
        }
        Example { omits: Some(text), .. } if said.contains(text) => Some(format!("the message says `{text}`")),
        Example { becomes: Some(text), .. } if !became().any(|value| value == text) => {
            Some(format!("it became {}", verdict.became))
        }
        _ if expected == Expected::Instead => {
            let together = evaluate(rules, rule, example, options);
            let blocker = together.hits.iter().find(|hit| hit.action == Action::Block);
            blocker.map(|hit| format!("the advised alternative is blocked by `{}`", hit.rule))
        }
        _ => None,
    }
}
