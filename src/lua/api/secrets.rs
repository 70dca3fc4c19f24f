//! `secrets`: what a call would show or put at risk, and what is written out in it. No value ever reaches Lua.

use mlua::{Error, Result, Value, Variadic};
use serde_json::json;

use crate::effects::Subject;
use crate::facts::secrets::{self, Agreed, Kind, Secret};
use crate::lua::Vm;
use crate::text::paths;

pub fn member(vm: &Vm, name: &str) -> Result<Value> {
    match name {
        "secrets.shown" => vm.function(|vm, kinds| {
            vm.note_look_at_files();
            list(vm, secrets::shown(&vm.call), kinds, &Kind::SHOWN)
        }),
        "secrets.at_risk" => vm.function(|vm, kinds| {
            vm.note_look_at_files();
            list(vm, secrets::at_risk(&vm.call), kinds, &Kind::AT_RISK)
        }),
        "secrets.found" => vm.function(|vm, kinds| {
            let subject = vm.file().map_or_else(|| vm.call.subject(), Subject::File);
            list(vm, secrets::found(&vm.call, subject), kinds, &Kind::FOUND)
        }),
        "secrets.may_show" => vm.function(|vm, ()| Ok(secrets::may_show(&vm.call))),
        "secrets.redact" => vm.function(|vm, (text, agreed): (String, Variadic<String>)| {
            Ok(secrets::redact_unless(&vm.call, &text, &Agreed::to(&vm.call, &kinds_named(&agreed, &Kind::SHOWN)?)))
        }),
        "secrets.is_file" => vm.function(|vm, path: String| {
            let path = paths::expand_home(&path, vm.call.host.files.home());
            Ok(secrets::is_credentials(&vm.call, &paths::resolve(&vm.call.event.cwd, &path)))
        }),
        "secrets.is_variable" => {
            vm.function(|vm, name: String| Ok(secrets::is_secret_name(&vm.call.config.secrets, &name)))
        }
        _ => super::unknown(name),
    }
}

fn kinds_named(names: &[String], kinds: &[Kind]) -> Result<Vec<Kind>> {
    let known = || kinds.iter().map(|kind| kind.name()).collect::<Vec<_>>().join(", ");
    let unknown = |name| Error::runtime(format!("`{name}` is not one of these kinds: {}", known()));
    let kind = |name| kinds.iter().copied().find(|kind| kind.name() == name).ok_or_else(|| unknown(name));
    names.iter().map(String::as_str).map(kind).collect()
}

/// The secrets of these kinds, or all if none is given.
fn list(vm: &Vm, secrets: Vec<Secret>, wanted: Variadic<String>, kinds: &[Kind]) -> Result<Value> {
    let wanted = kinds_named(&wanted, kinds)?;
    let record =
        |it: &Secret| json!({ "kind": it.kind.name(), "summary": it.summary(), "name": it.name, "file": it.file });
    vm.json(&secrets.iter().filter(|secret| wanted.is_empty() || wanted.contains(&secret.kind)).map(record).collect())
}
