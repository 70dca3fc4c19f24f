//! `session` and `state`.

use std::rc::Rc;

use mlua::{Error, Result, Table, Value};
use serde_json::{Value as Json, json};

use super::{text, unknown};
use crate::effects::past::Touches;
use crate::lua::{Vm, json};

/// A list up to this long is an ordinary table. The items of a longer one are made as they are read.
const MAX_PLAIN_LIST: usize = 200;

pub fn member(vm: &Vm, name: &str) -> Result<Value> {
    match name {
        "session.commands" => vm.function(|vm, ()| calls(vm, vm.call.past_commands().map_err(Error::runtime)?, false)),
        "session.calls" => vm.function(|vm, tool: Option<String>| {
            calls(vm, vm.call.past_calls(tool.as_deref()).map_err(Error::runtime)?, true)
        }),
        "session.edits" => vm.function(|vm, ()| files(vm, vm.call.past_edits().map_err(Error::runtime)?)),
        "session.reads" => vm.function(|vm, ()| files(vm, vm.call.past_reads().map_err(Error::runtime)?)),
        "session.changed" => vm.function(|vm, ()| {
            let changed = vm.call.changed_files().map_err(Error::runtime)?;
            vm.lua.create_sequence_from(changed.files.iter().map(|file| file.path.as_str()))
        }),
        "session.ran" => vm.function(|vm, (source, after): (String, Option<usize>)| {
            let runs = vm.call.last_run(&*text::pattern(&source)?).map_err(Error::runtime)?;
            Ok(match after {
                Some(after) => runs.passed.is_some_and(|moment| index_of_call(moment.step) > after),
                None => runs.matched.is_some(),
            })
        }),
        "session.last_prompt" => vm.function(|vm, ()| vm.call.last_prompt().map_err(Error::runtime)),

        "state.get" => vm.function(|vm, key: String| vm.json(&recall(vm, &key)?)),
        "state.set" => vm.function(|vm, (key, value): (String, Value)| remember(vm, &key, json::from_lua(&value)?)),
        "state.increment" => vm.function(|vm, key: String| {
            let before = recall(vm, &key)?;
            let count = if before.is_null() { Some(0) } else { before.as_i64() };
            let count = count.ok_or_else(|| Error::runtime(format!("the state `{key}` is not a whole number")))?;
            let count = count.saturating_add(1);
            remember(vm, &key, count.into()).map(|()| count)
        }),
        _ => unknown(name),
    }
}

fn recall(vm: &Vm, key: &str) -> Result<Json> {
    vm.request.memory.get(&vm.request.owner, key).map_err(Error::runtime)
}

fn remember(vm: &Vm, key: &str, value: Json) -> Result<()> {
    vm.request.memory.set(&vm.request.owner, key, value).map_err(Error::runtime)
}

/// The files of a step get the index just before this, so that one order runs across all lists.
fn index_of_call(step: usize) -> usize {
    2 * step + 2
}

fn files(vm: &Vm, touches: Rc<Touches>) -> Result<Table> {
    list(vm, touches.count(), move |vm, n| match touches.get(n) {
        Some((path, touch)) => {
            vm.json(&json!({ "path": path, "ok": touch.ok, "index": index_of_call(touch.step) - 1 }))
        }
        None => vm.json(&json!({})),
    })
}

/// With `whole`, each item has the tool and its input, and not only the command.
fn calls(vm: &Vm, steps: Rc<Vec<usize>>, whole: bool) -> Result<Table> {
    list(vm, steps.len(), move |vm, n| {
        let past = vm.call.host.past.call(steps[n]).map_err(Error::runtime)?;
        let ok = vm.call.has_succeeded(&past);
        let mut item = json!({ "command": past.tool.command(), "ok": ok, "index": index_of_call(steps[n]) });
        if whole {
            item["tool"] = past.tool.name.as_str().into();
            item["input"] = past.tool.input.into();
        }
        vm.json(&item)
    })
}

/// A long list turns into an ordinary table when it is changed or given to `pairs`.
fn list(vm: &Vm, len: usize, item: impl Fn(&Vm, usize) -> Result<Value> + Clone + 'static) -> Result<Table> {
    let make = item.clone();
    let fill = move |vm: &Vm, list: &Table, count: usize| {
        for n in 1..=count {
            if list.raw_get::<Value>(n)?.is_nil() {
                list.raw_set(n, make(vm, n - 1)?)?;
            }
        }
        list.set_metatable(None)
    };
    let list = vm.lua.create_table()?;
    if len <= MAX_PLAIN_LIST {
        return fill(vm, &list, len).map(|()| list);
    }
    // `next` must not find it empty.
    fill(vm, &list, 1)?;
    let get = vm.function(move |vm, (_, key): (Table, Value)| {
        key.as_usize().filter(|n| (1..=len).contains(n)).map(|n| item(vm, n - 1)).transpose()
    })?;
    let fill_to_set = fill.clone();
    let set = vm.function(move |vm, (list, key, value): (Table, Value, Value)| {
        fill_to_set(vm, &list, len)?;
        list.raw_set(key, value)
    })?;
    let pairs = vm.function(move |vm, list: Table| {
        fill(vm, &list, len)?;
        Ok((vm.lua.globals().get::<Value>("next")?, list, Value::Nil))
    })?;
    let length = vm.function(move |_, ()| Ok(len))?;
    let methods = [("__index", get), ("__newindex", set), ("__len", length), ("__pairs", pairs)];
    list.set_metatable(Some(vm.lua.create_table_from(methods)?))?;
    Ok(list)
}
