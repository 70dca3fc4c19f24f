//! `require`: a module from `lib/` in the rules folder.

use std::path::{Path, PathBuf};

use mlua::chunk::ChunkMode;
use mlua::{Error, Function, Result, Value};

use crate::lua::{Vm, errors};
use crate::rules::{Origin, Predicate};
use crate::text::paths;
use crate::world::disk;

/// The one bundled module, which the two rules of the `mekara` pack share.
const MEKARA: &str = "steerhook/mekara.lua";
const MEKARA_CODE: &str = include_str!("../../../lua/steerhook/mekara.lua");

pub fn function(vm: &Vm) -> Result<Value> {
    let (loaded, loading) = (vm.lua.create_table()?, vm.lua.create_table()?);
    vm.function(move |vm, name: String| {
        let name = name.as_str();
        if loading.contains_key(name)? {
            return Err(Error::runtime(format!("the module `{name}` requires itself")));
        }
        if !loaded.contains_key(name)? {
            loading.raw_set(name, true)?;
            let module = load(vm, name).and_then(|chunk| chunk.call::<Option<Value>>(name));
            loading.raw_set(name, Value::Nil)?;
            loaded.raw_set(name, module?.unwrap_or(Value::Boolean(true)))?;
        }
        loaded.raw_get::<Value>(name)
    })
}

fn library(origin: &Origin) -> PathBuf {
    let library = origin.folder.join("lib");
    std::path::absolute(&library).unwrap_or(library)
}

/// The file of one of the user's modules; `None` for the bundled one.
pub fn path_of(origin: &Origin, name: &str) -> std::result::Result<Option<PathBuf>, String> {
    let is_word = |part: &str| !part.is_empty() && part.chars().all(|c| c.is_alphanumeric() || c == '_' || c == '-');
    if !name.split(['.', '/']).all(is_word) {
        return Err(format!("`{name}` is no module name; `team.checks` is lib/team/checks.lua in the rules folder"));
    }
    let file = name.replace('.', "/") + ".lua";
    Ok((file != MEKARA).then(|| library(origin).join(file)))
}

pub fn read(origin: &Origin, name: &str, path: PathBuf) -> std::result::Result<Predicate, String> {
    let fault = |cause| format!("cannot load the module `{name}` from {}: {cause}", path.display());
    Predicate::read(origin, &path).map_err(fault)
}

fn load(vm: &Vm, name: &str) -> Result<Function> {
    let origin = &vm.request.origin;
    let Some(path) = path_of(origin, name).map_err(Error::runtime)? else {
        return vm.lua.load(MEKARA_CODE).set_name(format!("={MEKARA}")).set_mode(ChunkMode::Text).into_function();
    };
    let resolve = |path: &Path| disk::real_path(&paths::from_native(path));
    let real = resolve(&path);
    let in_library = vm.confined_to().is_none() && paths::is_within(&real, &resolve(&library(origin)));
    if !in_library && !vm.is_in_bounds(&real) {
        return Err(Error::runtime(format!("{} is a link that leads out of what this rule may read", path.display())));
    }
    vm.refuse_if_private(&real)?;
    errors::load(&vm.lua, &vm.chunks, &read(origin, name, path).map_err(Error::runtime)?)
}
