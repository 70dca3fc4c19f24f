//! `session` and `state`.

use mlua::{Error, IntoLua, Lua, Result, Table, Value};

use super::text;
use crate::lua::lazy::{Member, function};
use crate::lua::{Context, json};

fn unreadable(error: std::io::Error) -> Error {
    Error::runtime(format!("cannot read the session's transcript: {error}"))
}

/// Step `n` gives its edits the index `2n + 1` and its command `2n + 2`, so one order runs across both.
fn record(lua: &Lua, key: &str, text: &str, ok: bool, index: usize) -> Result<Table> {
    lua.create_table_from([(key, text.into_lua(lua)?), ("ok", Value::Boolean(ok)), ("index", index.into_lua(lua)?)])
}

pub const SESSION: &[Member] = &[
    ("commands", |lua, context| {
        function(lua, context, |lua, context, ()| {
            let list = lua.create_table()?;
            for (step, command, ok) in context.call.deeds().map_err(unreadable)?.commands() {
                list.raw_push(record(lua, "command", command, ok, 2 * step + 2)?)?;
            }
            Ok(list)
        })
    }),
    ("edits", |lua, context| {
        function(lua, context, |lua, context, ()| {
            let list = lua.create_table()?;
            for edit in context.call.deeds().map_err(unreadable)?.edits(&context.call) {
                list.raw_push(record(lua, "path", &edit.path, edit.ok, 2 * edit.step + 1)?)?;
            }
            Ok(list)
        })
    }),
    ("ran", |lua, context| {
        function(lua, context, |_, context, (source, after): (String, Option<usize>)| {
            let commands = context.call.deeds().map_err(unreadable)?.commands();
            let later = commands.filter(|(step, _, ok)| after.is_none_or(|after| *ok && 2 * step + 2 > after));
            context.call.has_run(later.map(|(_, command, _)| command), &*text::pattern(&source)?).map_err(text::fault)
        })
    }),
    ("last_prompt", |lua, context| {
        function(lua, context, |_, context, ()| {
            Ok(context.call.deeds().map_err(unreadable)?.history.last_prompt.clone())
        })
    }),
];

impl Context {
    fn recall(&self, key: &str) -> Result<serde_json::Value> {
        self.memory.get(&self.owner, key).map_err(Error::runtime)
    }

    fn remember(&self, key: &str, value: serde_json::Value) -> Result<()> {
        self.memory.set(&self.owner, key, value).map_err(Error::runtime)
    }
}

pub const STATE: &[Member] = &[
    ("get", |lua, context| {
        function(lua, context, |lua, context, key: String| json::to_lua(lua, &context.recall(&key)?))
    }),
    ("set", |lua, context| {
        function(lua, context, |_, context, (key, value): (String, Value)| {
            context.remember(&key, json::from_lua(&value)?)
        })
    }),
    ("increment", |lua, context| {
        function(lua, context, |_, context, key: String| {
            let before = context.recall(&key)?;
            let count = if before.is_null() { Some(0) } else { before.as_i64() };
            let count = count
                .ok_or_else(|| Error::runtime(format!("the state `{key}` is not a whole number")))?
                .saturating_add(1);
            context.remember(&key, count.into()).map(|()| count)
        })
    }),
];
