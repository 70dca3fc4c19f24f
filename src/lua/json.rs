//! JSON values to Lua and back. Null is `nil`, and integers stay integers.

use mlua::{Error, Function, IntoLua, Lua, Result, Table, Value};
use serde_json::Value as Json;

use crate::bounds::MAX_LUA_MEMORY;

const MAX_DEPTH: usize = 100;

pub fn to_lua(lua: &Lua, json: &Json) -> Result<Value> {
    match json {
        Json::Null => Ok(Value::Nil),
        Json::Bool(truth) => Ok(Value::Boolean(*truth)),
        Json::Number(number) if number.is_i64() => number.as_i64().into_lua(lua),
        Json::Number(number) => number.as_f64().into_lua(lua),
        Json::String(text) => text.as_str().into_lua(lua),
        Json::Array(items) => {
            let table = lua.create_table_with_capacity(items.len(), 0)?;
            items.iter().zip(1..).try_for_each(|(item, n): (_, i64)| table.raw_set(n, to_lua(lua, item)?))?;
            Ok(Value::Table(table))
        }
        Json::Object(object) => {
            let table = lua.create_table_with_capacity(0, object.len())?;
            object.iter().try_for_each(|(key, item)| table.raw_set(key.as_str(), to_lua(lua, item)?))?;
            Ok(Value::Table(table))
        }
    }
}

/// Makes the members of a table that is lazy, before it is read raw.
pub fn fill(table: &Table) -> Result<()> {
    let pairs = table.metatable().map(|metatable| metatable.raw_get::<Option<Function>>("__pairs")).transpose()?;
    pairs.flatten().map_or(Ok(()), |pairs| pairs.call(table))
}

/// A table with keys 1 to n, or with none, is a list. Other keys come out sorted.
pub fn from_lua(value: &Value) -> Result<Json> {
    convert(value, 0, &mut MAX_LUA_MEMORY.clone())
}

/// `room` bounds the result, since one small table can be in another a million times.
fn convert(value: &Value, depth: usize, room: &mut usize) -> Result<Json> {
    let size = size_of::<Json>() + value.as_string().map_or(0, |text| text.as_bytes().len());
    *room = room.checked_sub(size).ok_or_else(|| Error::runtime("this value is too large for JSON"))?;
    Ok(match value {
        Value::Nil | Value::LightUserData(_) => Json::Null,
        Value::Boolean(truth) => (*truth).into(),
        Value::Integer(number) => (*number).into(),
        Value::Number(number) => (*number).into(),
        Value::String(text) => text.to_string_lossy().into(),
        Value::Table(_) if depth > MAX_DEPTH => {
            return Err(Error::runtime("this table holds itself, or nests too deeply for JSON"));
        }
        Value::Table(table) => {
            fill(table)?;
            let (len, mut items) = (table.raw_len(), Vec::new());
            table.for_each(|key: Value, item: Value| {
                if !item.is_function() {
                    let position = key.as_integer().filter(|n| (1..=len as i64).contains(n));
                    items.push((position, key.to_string()?, convert(&item, depth + 1, room)?));
                }
                Ok(())
            })?;
            items.sort_by(|a, b| (a.0, &a.1).cmp(&(b.0, &b.1)));
            let holes = len.saturating_sub(items.len());
            if holes > *room / size || items.iter().any(|(position, ..)| position.is_none()) {
                return Ok(items.into_iter().map(|(_, key, item)| (key, item)).collect());
            }
            // A hole is a null, so that the items after it keep their places.
            *room -= holes * size;
            let mut items = items.into_iter().peekable();
            let at = |n| items.next_if(|(position, ..)| *position == Some(n)).map_or(Json::Null, |(.., item)| item);
            (1..=len as i64).map(at).collect()
        }
        other => return Err(Error::runtime(format!("JSON cannot hold a {}", other.type_name()))),
    })
}
