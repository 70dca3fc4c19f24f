//! Tables whose members are made on first use, so that a predicate pays only for what it touches.

use std::rc::Rc;

use mlua::{Error, FromLuaMulti, Function, IntoLua, IntoLuaMulti, Lua, MultiValue, Result, Table, Value};

use super::{Context, errors, hints};

/// A name, and how to make its value.
pub type Member<Of = Rc<Context>> = (&'static str, fn(&Lua, &Of) -> Result<Value>);

/// A metatable that gets each missing key from `get`. `pairs` first fills in all of `keys`.
pub fn metatable(
    lua: &Lua,
    keys: impl Fn() -> Vec<String> + 'static,
    get: impl Fn(&Lua, &Table, &str) -> Result<Value> + 'static,
) -> Result<Table> {
    let index = lua.create_function(move |lua, (table, key): (Table, Value)| {
        let Some(name) = key.as_string().and_then(|name| name.to_str().ok()) else { return Ok(Value::Nil) };
        let value = get(lua, &table, &name)?;
        table.raw_set(&key, &value)?;
        Ok(value)
    })?;
    let pairs = lua.create_function(move |lua, table: Table| {
        keys().into_iter().try_for_each(|key| table.get::<Value>(key).map(drop))?;
        Ok((lua.globals().get::<Value>("next")?, table, Value::Nil))
    })?;
    lua.create_table_from([("__index", index), ("__pairs", pairs)])
}

/// Makes the members of a table that is lazy, before it is read raw.
pub fn fill(table: &Table) -> Result<()> {
    let pairs = table.metatable().map(|metatable| metatable.raw_get::<Option<Function>>("__pairs")).transpose()?;
    pairs.flatten().map_or(Ok(()), |pairs| pairs.call(table))
}

pub fn names<Of>(members: &[Member<Of>]) -> Vec<String> {
    members.iter().map(|(name, _)| (*name).to_owned()).collect()
}

/// A member's value. An unknown name is an error, since as `nil` it would make a rule silently dead.
pub fn member<Of>(lua: &Lua, owner: &str, members: &[Member<Of>], of: &Of, key: &str) -> Result<Value> {
    match members.iter().find(|(name, _)| *name == key) {
        Some((_, make)) => match make(lua, of)? {
            Value::Function(inner) => named(lua, format!("{owner}.{key}"), inner),
            value => Ok(value),
        },
        None => Err(Error::runtime(format!("`{owner}` has no `{key}`; {}", hints::for_member(owner, key)))),
    }
}

/// The same function, whose errors say which one it is.
fn named(lua: &Lua, name: String, inner: Function) -> Result<Value> {
    let call = move |_: &Lua, arguments: MultiValue| {
        inner.call::<MultiValue>(arguments).map_err(|error| errors::in_function(&name, error))
    };
    lua.create_function(call).map(Value::Function)
}

pub fn table(lua: &Lua, context: &Rc<Context>, name: &'static str, members: &'static [Member]) -> Result<Value> {
    let (table, context) = (lua.create_table()?, context.clone());
    table.set_metatable(Some(metatable(
        lua,
        || names(members),
        move |lua, _, key| member(lua, name, members, &context, key),
    )?))?;
    Ok(Value::Table(table))
}

/// A function of the API.
pub fn function<A: FromLuaMulti, R: IntoLuaMulti>(
    lua: &Lua,
    context: &Rc<Context>,
    body: impl Fn(&Lua, &Rc<Context>, A) -> Result<R> + 'static,
) -> Result<Value> {
    let context = context.clone();
    lua.create_function(move |lua, arguments| body(lua, &context, arguments))?.into_lua(lua)
}
