//! Reads what a predicate returned. Anything that is not plainly an answer is an error.

use mlua::{Error, Lua, MultiValue, Result, Table, Value};
use serde_json::Value as Json;

use super::{Answer, Context, Listed, json};
use crate::diagnostic::did_you_mean;
use crate::event::Object;
use crate::rule::Action;

pub fn read(lua: &Lua, context: &Context, returned: MultiValue) -> Result<Answer> {
    let mut values = returned.into_iter();
    match (values.next().unwrap_or(Value::Nil), values.next().unwrap_or(Value::Nil)) {
        (Value::Nil | Value::Boolean(false), _) => Ok(Answer::NoOpinion),
        (Value::Boolean(true), _) => Ok(Answer::AsDeclared),
        (Value::String(word), message) => match action(&word.to_string_lossy())? {
            Action::Approve => Ok(Answer::Approve(None)),
            Action::Rewrite => Err(Error::runtime("a rewrite needs its changes; return `rewrite(changes, message)`")),
            action => Ok(Answer::Say(action, text(message)?)),
        },
        (Value::Table(table), _) => from_table(lua, context, &table),
        (other, _) => Err(not_an_answer(&format!("a {}", other.type_name()))),
    }
}

fn not_an_answer(what: &str) -> Error {
    Error::runtime(format!(
        "the predicate returned {what}; return `block()`, `warn()`, `ask()`, `allow()`, true, false or nil"
    ))
}

fn action(word: &str) -> Result<Action> {
    Action::named(word).ok_or_else(|| match did_you_mean(word, Action::ALL.map(Action::name)) {
        Some(help) => Error::runtime(format!("`{word}` is not an action; {help}")),
        // The text may be anything that the predicate read, so it is not repeated.
        None => not_an_answer("a string that is no action"),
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

fn from_table(lua: &Lua, context: &Context, table: &Table) -> Result<Answer> {
    let Value::String(word) = table.raw_get("action")? else { return Err(not_an_answer("a table with no `action`")) };
    let message = text(table.raw_get("message")?)?;
    match action(&word.to_string_lossy())? {
        Action::Approve => {
            let assignments = table.raw_get::<Option<bool>>("assignments")?.unwrap_or(false);
            let commands =
                table.raw_get::<Option<Table>>("commands")?.map(|list| context.commands.in_call(context, &list));
            Ok(Answer::Approve(commands.transpose()?.map(|commands| Listed { commands, assignments })))
        }
        Action::Rewrite => match json::from_lua(&table.raw_get("changes")?)? {
            Json::Object(mut changes) => {
                // Lua cannot tell `{}` from `[]`, nor hold a null, so what only went there and back stays as it was.
                let there_and_back = |key: &str| {
                    let before = context.call.event.tool()?.input.get(key)?;
                    json::to_lua(lua, before).and_then(|value| json::from_lua(&value)).ok()
                };
                changes.retain(|key, value| there_and_back(key).as_ref() != Some(value));
                Ok(Answer::Rewrite(changes, message))
            }
            Json::Array(none) if none.is_empty() => Ok(Answer::Rewrite(Object::new(), message)),
            _ => Err(Error::runtime("`rewrite` takes a table of the input's keys, as in `rewrite({ command = … })`")),
        },
        action => Ok(Answer::Say(action, message)),
    }
}
