//! Turns a Lua error into a diagnostic: the user's own file and line, the cause, and a likely remedy.

use std::cell::RefCell;

use mlua::chunk::ChunkMode;
use mlua::{Error, Function, Lua, Result};

use super::{hints, types};
use crate::bounds::MAX_LUA_MEMORY;
use crate::rules::Predicate;
use crate::text::diagnostic::{Diagnostic, did_you_mean};

/// A piece of the user's code that has been loaded, and the name that Lua's errors give it.
pub struct Chunk {
    name: String,
    /// Padded so that its lines are the file's.
    source: Predicate,
}

/// Compiles the code, as text only, and adds it to `chunks`.
pub fn load(lua: &Lua, chunks: &RefCell<Vec<Chunk>>, source: &Predicate) -> Result<Function> {
    let file = source.path.file_name().unwrap_or_default().to_string_lossy().replace([':', '\n'], "_");
    let mut name = file[..file.floor_char_boundary(40)].to_owned();
    while chunks.borrow().iter().any(|chunk| chunk.name == name) {
        name.push('\'');
    }
    let code = "\n".repeat(source.line - 1) + &source.code;
    let function = lua.load(&code).set_name(format!("={name}")).set_mode(ChunkMode::Text).into_function();
    chunks.borrow_mut().push(Chunk { name, source: Predicate { code, path: source.path.clone(), line: 1 } });
    function
}

pub fn diagnose(error: &Error, chunks: &[Chunk], predicate: &Predicate) -> Diagnostic {
    let mut traceback = String::new();
    let text = cause(error, &mut traceback);
    let (message, frames) = text.split_once("\nstack traceback:").unwrap_or((&text, ""));
    let mut frames = frames.lines().chain(traceback.lines()).filter_map(|frame| place(frame.trim(), chunks));
    let (source, line, message) = match (place(message, chunks), frames.next(), chunks.first()) {
        (Some(located), ..) => located,
        (None, Some((source, line, _)), _) => (source, line, message),
        (None, None, Some(first)) => (&first.source, predicate.line, message),
        // Code that was never loaded may be a file that the rule may not read, so none of it is quoted.
        (None, None, None) => return Diagnostic::error(&predicate.path, "", 1, message),
    };
    let message = &message[..message.floor_char_boundary(1000)];
    // An error at the end of the code is reported on the line after it.
    let line = line.min(source.code.lines().count().max(1));
    Diagnostic::error(&source.path, &source.code, line, message).help(remedy(message))
}

/// An error of the API's function `name`, reworded to name that function and any argument that is at fault.
pub fn in_function(name: &str, error: Error) -> Error {
    let Error::CallbackError { cause: inner, .. } = &error else { return error };
    let shown = name.replace("command.", "command:");
    let (position, why) = match &**inner {
        Error::RuntimeError(message) => return Error::runtime(format!("`{shown}`: {message}")),
        Error::BadArgument { pos, cause: why, .. } => (*pos, cause(why, &mut String::new())),
        _ => return error,
    };
    let parameters = types::named(name).and_then(|known| known.parameters.as_deref()).unwrap_or_default();
    // A method's first argument is the command itself.
    let before = if name.starts_with("command.") { 2 } else { 1 };
    let parameter = parameters.split(", ").nth(position.saturating_sub(before)).filter(|name| *name != "...");
    let argument = parameter.map_or_else(|| "an argument".to_owned(), |name| format!("its argument `{name}`"));
    let remedy =
        if why.ends_with("nil") { "; test the value first, or give a default, as in `value or \"\"`" } else { "" };
    Error::runtime(format!("`{shown}` cannot use {argument}: {why}{remedy}"))
}

/// The innermost cause. The tracebacks around it are collected, innermost first.
fn cause(error: &Error, tracebacks: &mut String) -> String {
    match error {
        Error::CallbackError { traceback, cause: inner } => {
            let text = cause(inner, tracebacks);
            tracebacks.extend(["\n", traceback]);
            text
        }
        Error::RuntimeError(message) | Error::SyntaxError { message, .. } => message.clone(),
        Error::MemoryError(_) => format!("the predicate needs more than its {} MiB of memory", MAX_LUA_MEMORY >> 20),
        Error::BadArgument { pos, cause: inner, .. } => format!("bad argument {pos}: {}", cause(inner, tracebacks)),
        Error::FromLuaConversionError { from, to, .. } => {
            format!("expected {}, got {from}", to.to_lowercase().replace("luastring", "string"))
        }
        other => other.to_string(),
    }
}

/// Reads `name:line: rest`, if `name` is one of the user's files.
fn place<'a, 'b>(text: &'a str, chunks: &'b [Chunk]) -> Option<(&'b Predicate, usize, &'a str)> {
    let (name, rest) = text.split_once(':')?;
    let (line, rest) = rest.split_once(':')?;
    Some((&chunks.iter().find(|chunk| chunk.name == name)?.source, line.parse().ok()?, rest.trim()))
}

/// Lua names what was nil: `attempt to call a nil value (global 'blok')`.
fn remedy(message: &str) -> Option<String> {
    let name = message.strip_suffix("')").filter(|_| message.contains("a nil value"))?.rsplit('\'').next()?;
    if name.ends_with("_text") {
        return Some(format!("a command such as `rm` or `sed -i` has no known text; write `(call.{name} or \"\")`"));
    }
    if message.contains("(global ") || matches!(name, "execute" | "popen") {
        return hints::for_global(name);
    }
    did_you_mean(name, types::ALL.iter().filter_map(|known| Some(known.name.split_once('.')?.1)))
}
