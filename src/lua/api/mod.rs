//! The globals that a predicate sees. Each file makes the members of a few modules, by their full names.

mod access;
pub mod answer;
mod call;
mod command;
mod files;
mod git;
#[cfg(test)]
mod reference;
pub mod require;
mod secrets;
mod session;
mod shell;
mod text;

use mlua::{Either, Error, MultiValue, Result, StdLib, Table, Value};

use super::{Vm, errors, hints, json, types};
use crate::rules::Action;

const MAX_PRINTED: usize = 1000;

pub fn install(vm: &Vm) -> Result<()> {
    let metatable = vm.lazy(|| types::members("").map(str::to_owned).collect(), |vm, _, name| global(vm, name))?;
    // With this table in hand, a script could watch a standard library being opened.
    metatable.raw_set("__metatable", false)?;
    vm.lua.globals().set_metatable(Some(metatable))
}

fn global(vm: &Vm, name: &str) -> Result<Value> {
    let library = |library| vm.lua.load_std_libs(library).and_then(|()| vm.lua.globals().raw_get(name));
    match name {
        "call" => module(vm, name, call::member),
        "shell" | "reading" => module(vm, name, shell::member),
        "re" | "json" | "yaml" | "toml" => module(vm, name, text::member),
        "path" | "fs" | "env" | "loss" => module(vm, name, files::member),
        "git" => module(vm, name, git::member),
        "secrets" => module(vm, name, secrets::member),
        "session" | "state" => module(vm, name, session::member),
        "input" => call::input(vm),
        "require" => require::function(vm),
        "print" => vm.function(print),
        "math" => library(StdLib::MATH),
        "utf8" => library(StdLib::UTF8),
        "coroutine" => library(StdLib::COROUTINE),
        "os" => {
            let (kept, whole) = (vm.lua.create_table()?, library(StdLib::OS));
            // Whatever happens next, the whole library must not stay among the globals.
            vm.lua.globals().raw_set("os", &kept)?;
            let whole: Table = vm.lua.unpack(whole?)?;
            for name in ["time", "date", "difftime"] {
                kept.raw_set(name, whole.raw_get::<Value>(name)?)?;
            }
            vm.value(kept)
        }
        _ => match Action::ALL.into_iter().find(|action| action.name() == name) {
            Some(action) => answer::function(vm, action),
            None => Ok(Value::Nil),
        },
    }
}

fn module(vm: &Vm, name: &str, make: fn(&Vm, &str) -> Result<Value>) -> Result<Value> {
    let (table, owner, prefix) = (vm.lua.create_table()?, name.to_owned(), format!("{name}."));
    let keys = move || types::members(&owner).map(str::to_owned).collect();
    let get = move |vm: &Vm, _: &Table, key: &str| member(vm, prefix.clone() + key, |name| make(vm, name));
    table.set_metatable(Some(vm.lazy(keys, get)?))?;
    vm.value(table)
}

/// What `make` gives for a name such as `git.branch`. The errors of a function say which one it is.
fn member(vm: &Vm, name: String, make: impl FnOnce(&str) -> Result<Value>) -> Result<Value> {
    let value = make(&name)?;
    debug_assert!(types::named(&name).is_some(), "lua/types lacks `{name}`");
    let Value::Function(inner) = value else { return Ok(value) };
    vm.function(move |_, arguments: MultiValue| {
        inner.call::<MultiValue>(arguments).map_err(|error| errors::in_function(&name, error))
    })
}

/// A name that a module lacks is an error, since as `nil` it would make a rule silently dead.
fn unknown(name: &str) -> Result<Value> {
    let (owner, key) = name.split_once('.').unwrap_or_default();
    Err(Error::runtime(format!("`{owner}` has no `{key}`; {}", hints::for_member(owner, key))))
}

/// An argument that is one text, or a list of them.
type Texts = Either<String, Vec<String>>;

fn listed(texts: Texts) -> Vec<String> {
    texts.either(|one| vec![one], |several| several)
}

fn print(vm: &Vm, values: MultiValue) -> Result<()> {
    let shown = |value: &Value| match value {
        Value::Table(_) => json::from_lua(value).map(|json| json.to_string()).or_else(|_| value.to_string()),
        Value::String(text) => Ok(text.to_string_lossy()),
        _ => value.to_string(),
    };
    let printed = &vm.request.notes.printed;
    if printed.borrow().len() < MAX_PRINTED {
        let line = values.iter().map(shown).collect::<Result<Vec<_>>>()?.join("\t");
        printed.borrow_mut().push(line[..line.floor_char_boundary(10_000)].to_owned());
    }
    Ok(())
}
