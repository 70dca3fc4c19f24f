//! Leaves nothing in a VM that reaches outside, and limits its memory and instructions.

use std::cell::Cell;
use std::rc::Rc;

use mlua::{Error, Function, HookTriggers, LuaString, Result, Table, Value, VmState};

use super::{Vm, api, types};
use crate::bounds::{MAX_LUA_INSTRUCTIONS, MAX_LUA_MEMORY};

const COUNT_EVERY: u32 = 10_000;

thread_local!(static LEFT_OPEN: Cell<usize> = const { Cell::new(0) });

/// For a process that is about to end: its first few small VMs are never closed, which takes as long as a run.
pub fn skip_clean_up() {
    LEFT_OPEN.set(3);
}

pub fn run<T>(vm: &Rc<Vm>, script: impl FnOnce() -> Result<T>) -> Result<T> {
    close(vm)?;
    let spent = Rc::new(Cell::new(0));
    limit(vm, spent.clone())?;
    let outcome = script();
    if vm.lua.used_memory() < 1 << 20 && LEFT_OPEN.get() > 0 {
        LEFT_OPEN.set(LEFT_OPEN.get() - 1);
        std::mem::forget(vm.clone());
    }
    if spent.get() > MAX_LUA_INSTRUCTIONS { outcome.and(Err(exhausted())) } else { outcome }
}

fn close(vm: &Vm) -> Result<()> {
    let globals = vm.lua.globals();
    let set_metatable: Function = globals.raw_get("setmetatable")?;
    let (kept, mut unlisted) = (Vec::from_iter(types::BASE.split(' ')), Vec::new());
    globals.for_each(|name: LuaString, _: Value| {
        unlisted.extend((!kept.iter().any(|kept| name == *kept)).then_some(name));
        Ok(())
    })?;
    unlisted.into_iter().try_for_each(|name| globals.raw_set(name, Value::Nil))?;
    globals.raw_get::<Table>("string")?.raw_set("dump", Value::Nil)?;
    // A finaliser runs where no limit can stop it.
    let without_finaliser = vm.function(move |_, (table, metatable): (Value, Option<Table>)| {
        if metatable.as_ref().is_some_and(|metatable| !metatable.raw_get::<Value>("__gc").is_ok_and(|gc| gc.is_nil())) {
            return Err(Error::runtime("`__gc` is not available in a predicate"));
        }
        set_metatable.call::<Value>((table, metatable))
    })?;
    globals.raw_set("setmetatable", without_finaliser)?;
    api::install(vm)
}

fn exhausted() -> Error {
    let millions = MAX_LUA_INSTRUCTIONS / 1_000_000;
    Error::runtime(format!("the predicate used up its budget of {millions} million instructions"))
}

fn limit(vm: &Vm, spent: Rc<Cell<u32>>) -> Result<()> {
    let input: usize = vm.call.event.tool().map_or(0, |tool| tool.strings().iter().map(|text| text.len()).sum());
    // A command is held as text, as words and as tables.
    let held = if vm.call.command().is_some() { 16 * input } else { 2 * input };
    vm.lua.set_memory_limit(MAX_LUA_MEMORY + held)?;
    vm.lua.set_global_hook(HookTriggers::new().every_nth_instruction(COUNT_EVERY), move |lua, _| {
        if spent.replace(spent.get().saturating_add(COUNT_EVERY)) == COUNT_EVERY {
            lua.gc_restart();
        }
        if spent.get() <= MAX_LUA_INSTRUCTIONS {
            return Ok(VmState::Continue);
        }
        // From here on every instruction fails, so `pcall` cannot carry on.
        lua.set_hook(HookTriggers::new().every_nth_instruction(1), |_, _| Err(exhausted()))?;
        Err(exhausted())
    })
}
