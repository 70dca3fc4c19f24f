//! The functions that make an answer, and what a predicate has returned. Anything that is not plainly an answer is an
//! error.

use std::rc::Rc;

use mlua::{Error, MultiValue, Result, Table, Value};
use serde_json::Value as Json;

use super::listed;
use crate::effects::{Call, Vouched};
use crate::lua::{Vm, json};
use crate::rules::Action;
use crate::text::diagnostic::did_you_mean;
use crate::text::paths;

/// What a predicate returned.
pub enum Answer {
    NoOpinion,
    /// The rule's own action and body, and perhaps a sentence to go before the body.
    AsDeclared(Option<String>),
    Say(Action, Option<String>),
    Approve(Option<Vouched>),
    /// With absolute paths, if it names any.
    Keep(Option<Vec<String>>),
    /// With the call as it becomes.
    Rewrite(Rc<Call>, Option<String>),
}

/// The global function for an action. It only makes a table, which the predicate has to return.
pub fn function(vm: &Vm, action: Action) -> Result<Value> {
    vm.function(move |vm, arguments: MultiValue| {
        vm.made_answer.set(vm.made_answer.get() || action != Action::Allow);
        let is_given = !arguments.is_empty();
        let (first, second): (Value, Value) = vm.lua.unpack_multi(arguments)?;
        let answer = vm.lua.create_table_from([("action", action.name())])?;
        match action {
            Action::Approve if first.is_table() => {
                let assignments = second.as_table().map(|options| options.get::<bool>("assignments"));
                answer.raw_set("commands", first)?;
                answer.raw_set("assignments", assignments.transpose()?)?;
            }
            // A list that came out as nil must not turn into an approval of something else.
            Action::Approve if is_given => {
                return Err(Error::runtime(format!("`approve` takes a list of commands, not {}", first.type_name())));
            }
            Action::Keep if !first.is_nil() => {
                let wrong = |_| Error::runtime("`keep` takes a path or a list of paths");
                let paths = listed(vm.lua.unpack(first).map_err(wrong)?).into_iter().map(|path| to_keep(vm, &path));
                answer.raw_set("paths", paths.collect::<Result<Vec<_>>>()?)?;
            }
            Action::Rewrite => {
                answer.raw_set("changes", first)?;
                answer.raw_set("message", second)?;
            }
            _ => answer.raw_set("message", first)?,
        }
        Ok(answer)
    })
}

/// A copy shows the rule nothing, so the user's own rule may name any file.
fn to_keep(vm: &Vm, path: &str) -> Result<String> {
    let path = vm.resolve(path, None);
    if vm.confined_to().is_some_and(|project| !paths::is_within(&vm.call.real_path(&path), project)) {
        return Err(Error::runtime(format!("a project's rule may not keep {path}, which is outside the project")));
    }
    Ok(path)
}

pub fn read(vm: &Vm, returned: MultiValue) -> Result<Answer> {
    match vm.lua.unpack_multi::<(Value, Value)>(returned)? {
        (Value::Nil | Value::Boolean(false), _) => Ok(Answer::NoOpinion),
        (Value::Boolean(true), lead) => Ok(Answer::AsDeclared(lead.as_string().map(|text| text.to_string_lossy()))),
        (Value::String(word), message) => match action(&word.to_string_lossy())? {
            Action::Approve => Ok(Answer::Approve(None)),
            Action::Keep => Ok(Answer::Keep(None)),
            Action::Rewrite => Err(Error::runtime("a rewrite needs its changes; return `rewrite(changes, message)`")),
            action => Ok(Answer::Say(action, text(message)?)),
        },
        (Value::Table(table), _) => from_table(vm, &table),
        (Value::Integer(_), _) => Err(not_a_match("a number", "find")),
        (other, _) => Err(not_an_answer(&format!("a {}", other.type_name()))),
    }
}

fn not_an_answer(what: &str) -> Error {
    let remedy = "return `block()`, `warn()`, `ask()`, `allow()`, true, false or nil";
    Error::runtime(format!("the predicate returned {what}; {remedy}"))
}

/// Lua's own searches give what they have found, and not true.
fn not_a_match(what: &str, search: &str) -> Error {
    let remedy = format!("write `return text:{search}(…) ~= nil`, or else return `block()`, true or false");
    Error::runtime(format!("the predicate returned {what}, which is no answer; to fire on a match, {remedy}"))
}

fn action(word: &str) -> Result<Action> {
    Action::named(word).ok_or_else(|| match did_you_mean(word, Action::ALL.map(Action::name)) {
        Some(help) => Error::runtime(format!("`{word}` is not an action; {help}")),
        // The text may be anything that the predicate read, so it is not repeated.
        None => not_a_match("a string", "match"),
    })
}

fn text(message: Value) -> Result<Option<String>> {
    match message {
        Value::Nil => Ok(None),
        Value::String(text) => Ok(Some(text.to_string_lossy())),
        Value::Integer(_) | Value::Number(_) => message.to_string().map(Some),
        other => Err(Error::runtime(format!("a message is text, not a {}", other.type_name()))),
    }
}

fn from_table(vm: &Vm, table: &Table) -> Result<Answer> {
    let Value::String(word) = table.raw_get("action")? else {
        return match table.raw_get("summary")? {
            Value::String(summary) => Ok(Answer::AsDeclared(Some(summary.to_string_lossy()))),
            _ if table.raw_len() > 0 || table.is_empty() => {
                Err(Error::runtime("the predicate returned a list; to fire if it has items, write `return #list > 0`"))
            }
            _ => Err(not_an_answer("a table with no `action`")),
        };
    };
    let message = text(table.raw_get("message")?)?;
    match action(&word.to_string_lossy())? {
        Action::Approve => {
            let assignments = table.raw_get::<Option<bool>>("assignments")?.unwrap_or(false);
            let commands = table.raw_get::<Option<Table>>("commands")?.map(|list| vm.indices_in_call(&list));
            Ok(Answer::Approve(commands.transpose()?.map(|commands| Vouched { commands, assignments })))
        }
        Action::Keep => Ok(Answer::Keep(table.raw_get("paths")?)),
        Action::Rewrite => Ok(Answer::Rewrite(rewritten(vm, table.raw_get("changes")?)?, message)),
        action => Ok(Answer::Say(action, message)),
    }
}

fn rewritten(vm: &Vm, changes: Value) -> Result<Rc<Call>> {
    let event = &vm.call.event;
    match (event.output(), changes) {
        (Some(output), Value::Function(change)) => {
            let not_text = |what| Error::runtime(format!("the function given to `rewrite` returned {what}, not text"));
            let changed = |text: &String| match change.call(text.as_str())? {
                Value::String(text) => Ok(text.to_string_lossy()),
                other => Err(not_text(other.type_name())),
            };
            output.texts.iter().map(changed).collect::<Result<_>>().map(|texts| vm.call.with_output(texts))
        }
        (Some(_), _) => Err(Error::runtime("on `output`, write `rewrite(function(text) return … end)`")),
        (None, Value::Table(changes)) if changes.raw_len() == 0 => {
            let tool = event.tool().ok_or_else(|| Error::runtime("`rewrite` makes no sense on this event"))?;
            let mut input = tool.input.clone();
            json::fill(&changes)?;
            changes.for_each(|key: String, value: Value| {
                // Lua cannot tell `{}` from `[]`, nor hold a null, so what only went there and back stays as it was.
                let there_and_back = |before: &Json| vm.json(before).and_then(|value| json::from_lua(&value)).ok();
                match json::from_lua(&value)? {
                    Json::Null => drop(input.shift_remove(&key)),
                    new if input.get(&key).and_then(there_and_back).as_ref() == Some(&new) => {}
                    new => drop(input.insert(key, new)),
                }
                Ok(())
            })?;
            Ok(vm.call.rewritten(tool.with_input(input)))
        }
        _ => Err(Error::runtime("`rewrite` takes a table of the input's keys, as in `rewrite({ command = … })`")),
    }
}
