//! `require`: a module from the bundled library, or from `lib/` in the rules folder.

use std::rc::Rc;

use mlua::chunk::ChunkMode;
use mlua::{Error, Function, Lua, Result, Value};

use crate::host::disk;
use crate::lua::{Context, lazy, sandbox};
use crate::paths;
use crate::rule::{MAX_FILE, Predicate};

/// The bundled modules, compiled by the build script. No other bytecode is ever loaded.
static COMPILED: include_dir::Dir<'_> = include_dir::include_dir!("$OUT_DIR/lua");

pub fn function(lua: &Lua, context: &Rc<Context>) -> Result<Value> {
    let (loaded, loading) = (lua.create_table()?, lua.create_table()?);
    lazy::function(lua, context, move |lua, context, name: String| {
        if loading.contains_key(name.as_str())? {
            return Err(Error::runtime(format!("the module `{name}` requires itself")));
        }
        if !loaded.contains_key(name.as_str())? {
            loading.raw_set(name.as_str(), true)?;
            let module = load(lua, context, &name).and_then(|chunk| chunk.call::<Value>(name.as_str()));
            loading.raw_set(name.as_str(), Value::Nil)?;
            let module = module?;
            loaded.raw_set(name.as_str(), if module.is_nil() { Value::Boolean(true) } else { module })?;
        }
        loaded.raw_get::<Value>(name)
    })
}

fn load(lua: &Lua, context: &Context, name: &str) -> Result<Function> {
    let is_word = |part: &str| !part.is_empty() && part.chars().all(|c| c.is_alphanumeric() || c == '_' || c == '-');
    if !name.split(['.', '/']).all(is_word) {
        return Err(Error::runtime(format!(
            "`{name}` is no module name; `team.checks` is lib/team/checks.lua in the rules folder"
        )));
    }
    let file = name.replace('.', "/") + ".lua";
    if let Some(compiled) = COMPILED.get_file(&file) {
        return lua.load(compiled.contents()).set_mode(ChunkMode::Binary).into_function();
    }

    let library = std::path::absolute(context.origin.folder.join("lib")).map_err(Error::runtime)?;
    let path = library.join(&file);
    let real = |path: &std::path::Path| disk::real_path(&paths::from_native(path));
    let in_library = context.origin.project.is_none() && paths::is_within(&real(&path), &real(&library));
    if !in_library && !context.may_read(&real(&path)) {
        return Err(Error::runtime(format!("{} is a link that leads out of what this rule may read", path.display())));
    }
    context.keep_secrets(&real(&path))?;
    let code = disk::read_text(&path, MAX_FILE)
        .map_err(|error| Error::runtime(format!("cannot load the module `{name}` from {}: {error}", path.display())))?;
    sandbox::load(lua, &context.chunks, &Predicate { code, path, line: 1 })
}
