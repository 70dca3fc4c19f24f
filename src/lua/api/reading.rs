//! Which commands only read.

use mlua::{Lua, Result, Value};

use crate::call::Call;

/// `command.read_only`, for the command at `index` of the call's own line.
pub fn command(_: &Lua, _: &Call, _index: usize) -> Result<Value> {
    Ok(Value::Nil)
}

/// `call.read_only`.
pub fn call(_: &Lua, _: &Call) -> Result<Value> {
    Ok(Value::Nil)
}
