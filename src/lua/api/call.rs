//! `input` and `call`.

use std::collections::BTreeSet;

use mlua::{Result, Table, Value};
use serde_json::json;

use super::{files, unknown};
use crate::effects::File;
use crate::facts::{loss, secrets};
use crate::lua::Vm;
use crate::world::event::{Effect, Kind, Object};

/// Longer strings are copied into the VM only when they are read.
const EAGER_TEXT: usize = 1024;

pub fn member(vm: &Vm, name: &str) -> Result<Value> {
    let (call, event, request) = (&*vm.call, &vm.call.event, &vm.request);
    let edited = || vm.file().filter(|_| vm.may_see_edits());
    let whole = || vm.file().filter(|_| vm.may_see_whole_file());
    match name {
        "call.event" => vm.value(event_name(vm)),
        "call.tool" => vm.value(event.tool().map(|tool| tool.name.as_str())),
        "call.cwd" => vm.value(event.cwd.as_str()),
        "call.project" => vm.value(vm.project()),
        "call.session_id" => vm.value(event.session_id.as_str()),
        "call.permission_mode" => vm.value(event.permission_mode.as_str()),
        "call.agent_type" => vm.value(event.agent_type.as_str()),
        "call.agent" => vm.value(event.agent),
        "call.prompt" => vm.value(call.prompt()),
        "call.last_message" => vm.value(call.last_message()),
        "call.source" => vm.value(call.start_source()),
        "call.output" => vm.value(event.output().map(|output| output.texts.join("\n"))),
        "call.failed" => vm.value(event.output().map(|output| output.failed)),
        "call.can_replace" => vm.value(event.output().map(|_| event.can.rewrite)),
        "call.asked" => vm.value(request.memory.asked(event)),
        "call.change" => vm.value(vm.file().map(|file| file.change.name())),
        "call.file_path" => vm.value(vm.file().map(|file| file.path.as_str())),
        "call.new_text" => vm.value(edited().and_then(|file| file.new_text(call))),
        "call.old_text" => vm.value(edited().and_then(|file| file.old_text(call))),
        "call.added_text" => vm.value(edited().and_then(|file| file.added_text(call))),
        "call.resulting_text" => vm.value(whole().and_then(|file| file.resulting_text(call))),
        "call.files" => records(vm, call.writes().iter().chain(call.reads())),
        "call.writes" => paths(vm, call.writes().iter()),
        "call.reads" => paths(vm, call.reads().iter()),
        "call.sql" => vm.value(call.sql().to_vec()),
        "call.matched" => vm.command_list(vm.line(), request.matched.iter().copied()),
        "call.commands" => vm.commands_where(vm.line(), |command| !command.is_wrapper),
        "call.assigned" => vm.value(vm.line().map(|line| line.assigned.clone()).unwrap_or_default()),
        "call.parsed" => vm.value(vm.line().is_some_and(|line| !line.incomplete)),
        "call.background" => {
            let effect = event.tool().and_then(|tool| tool.effects.first());
            vm.value(matches!(effect, Some(Effect::Run { background: true, .. })))
        }
        "call.captures" => {
            // A match must not show a text that the other fields keep from the rule.
            let may_see = vm.may_see_edits() && (!vm.tests_whole_file || vm.may_see_whole_file());
            let captures = request.captures.iter().filter(|_| may_see);
            vm.value(vm.lua.create_table_from(captures.map(Option::as_deref).enumerate())?)
        }
        "call.read_only" => {
            let (readers, count) = (call.readers(), vm.line().map_or(0, |line| line.peeled().count()));
            vm.value(count > 0 && readers.commands.len() == count && readers.assignments && !secrets::may_show(call))
        }
        "call.losses" => {
            vm.note_look_at_files();
            vm.value(loss::stakes(call).iter().map(|stake| files::stake(vm, stake)).collect::<Result<Vec<_>>>()?)
        }
        "call.check" => {
            let Some(check) = &request.checked else { return Ok(Value::Nil) };
            let output = [&*check.stdout, &check.stderr].concat();
            vm.json(&json!({ "output": output, "stdout": check.stdout, "status": check.status, "files": check.files }))
        }
        "call.payload" => {
            let payload = object(vm, |vm| Some(&vm.call.event.payload))?;
            if event.tool().is_some() {
                payload.raw_set("tool_input", input(vm)?)?;
            }
            vm.value(payload)
        }
        _ => unknown(name),
    }
}

/// The event that the call itself is, or that of the file being tried.
fn event_name(vm: &Vm) -> &'static str {
    match (&vm.call.event.kind, vm.file()) {
        (Kind::Prompt(_), _) => "prompt",
        (Kind::Stop { .. }, _) => "stop",
        (Kind::Start { .. }, _) => "start",
        (Kind::Output(..), _) => "output",
        (_, Some(file)) if file.writes => "file",
        (_, Some(_)) => "read",
        _ if vm.call.command().is_some() => "bash",
        _ => "tool",
    }
}

/// The paths of these files, each once.
pub fn paths<'a>(vm: &Vm, files: impl Iterator<Item = &'a File>) -> Result<Value> {
    let mut seen = BTreeSet::new();
    vm.value(vm.lua.create_sequence_from(files.map(|file| file.path.as_str()).filter(|path| seen.insert(*path)))?)
}

/// Each of these files with what happens to it.
pub fn records<'a>(vm: &Vm, files: impl Iterator<Item = &'a File>) -> Result<Value> {
    let record = |file: &File| {
        let record = vm.lua.create_table_from([("path", file.path.as_str()), ("change", file.change.name())])?;
        record.raw_set("from", file.source.as_deref().filter(|_| file.links_to.is_none())).map(|()| record)
    };
    vm.value(files.map(record).collect::<Result<Vec<_>>>()?)
}

pub fn input(vm: &Vm) -> Result<Value> {
    let input = object(vm, |vm| vm.call.event.tool().map(|tool| &tool.input))?;
    for (key, text) in vm.file().into_iter().flat_map(|file| vm.call.common_inputs(file)) {
        input.raw_set(key, text)?;
    }
    vm.value(input)
}

fn object(vm: &Vm, of: fn(&Vm) -> Option<&Object>) -> Result<Table> {
    let (table, mut deferred) = (vm.lua.create_table()?, Vec::new());
    for (key, value) in of(vm).into_iter().flatten() {
        if value.is_array() || value.is_object() || value.as_str().is_some_and(|text| text.len() > EAGER_TEXT) {
            deferred.push(key.clone());
        } else {
            table.raw_set(key.as_str(), vm.json(value)?)?;
        }
    }
    if !deferred.is_empty() {
        let get = move |vm: &Vm, _: &Table, key: &str| {
            of(vm).and_then(|object| object.get(key)).map_or(Ok(Value::Nil), |value| vm.json(value))
        };
        table.set_metatable(Some(vm.lazy(move || deferred.clone(), get)?))?;
    }
    Ok(table)
}
