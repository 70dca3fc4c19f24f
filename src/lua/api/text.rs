//! `re`, `json`, `yaml` and `toml`.

use std::rc::Rc;

use mlua::{Error, LuaString, MultiValue, Result, Value};
use serde_json::Value as Json;

use crate::bounds::MAX_LUA_MEMORY;
use crate::effects::File;
use crate::lua::{Vm, json};
use crate::rules::yaml;
use crate::text::pattern::{self, Pattern, Replacement};

pub fn member(vm: &Vm, name: &str) -> Result<Value> {
    match name {
        "re.test" => vm.function(|vm, (source, text): (String, _)| {
            let Some(text) = known(vm, text)? else { return Ok(false) };
            pattern(&source)?.is_match(&String::from_utf8_lossy(&text.as_bytes())).map_err(fault)
        }),
        "re.captures" => vm.function(|vm, (source, text): (String, _)| {
            let Some(bytes) = known(vm, text)?.map(|text| text.as_bytes()) else { return Ok(None) };
            let text = String::from_utf8_lossy(&bytes);
            let Some(groups) = pattern(&source)?.first(&text).map_err(fault)? else { return Ok(None) };
            vm.lua.create_table_from(groups.into_iter().map(|group| Some(&text[group?])).enumerate()).map(Some)
        }),
        "re.replace" => vm.function(|_, (source, text, with): (String, LuaString, String)| {
            let text = text.to_string_lossy();
            let (matches, replacement) = (pattern(&source)?.all(&text).map_err(fault)?, Replacement::new(&with));
            let size = (matches.len() * with.len()).saturating_add(replacement.groups().count() * text.len());
            if size > 4 * MAX_LUA_MEMORY {
                return Err(Error::MemoryError(String::new()));
            }
            Ok(replacement.apply(&text, &matches))
        }),
        "re.escape" => vm.function(|_, text: String| Ok(Pattern::escape(&text))),

        "json.null" => Ok(Value::NULL),
        "json.encode" => vm.function(|_, value: Value| Ok(json::from_lua(&value)?.to_string())),
        "json.decode" => {
            decoder(vm, "JSON", |text| Ok(vec![serde_json::from_str(text).map_err(|error| error.to_string())?]))
        }
        "yaml.decode" => decoder(vm, "YAML", |text| {
            yaml::documents(text).map_err(|error| format!("{} on line {}", error.message, error.line))
        }),
        "toml.decode" => decoder(vm, "TOML", |text| {
            toml::from_str(text).map(|table| vec![from_toml(table)]).map_err(|error| error.message().to_owned())
        }),
        _ => super::unknown(name),
    }
}

pub fn pattern(source: &str) -> Result<Rc<Pattern>> {
    Pattern::cached(source).map_err(fault)
}

fn fault(error: pattern::Error) -> Error {
    Error::runtime(format!("cannot use this regex: {error}"))
}

/// A call such as `sed -i` shows no text, so there nil matches nothing, as with a rule's `pattern`. Elsewhere it is
/// a mistake.
fn known(vm: &Vm, text: Option<LuaString>) -> Result<Option<LuaString>> {
    let lacks_text = |file: &File| file.writes && (file.from_shell || file.new_text(&vm.call).is_none());
    if text.is_some() || vm.file().is_some_and(lacks_text) {
        return Ok(text);
    }
    let cause = Error::runtime("expected string, got nil").into();
    Err(Error::BadArgument { to: None, pos: 2, name: None, cause })
}

/// The function `decode` for a format. It returns each document of a text.
fn decoder(vm: &Vm, format: &'static str, parse: fn(&str) -> std::result::Result<Vec<Json>, String>) -> Result<Value> {
    vm.function(move |vm, text: LuaString| {
        let documents = parse(String::from_utf8_lossy(&text.as_bytes()).trim_start_matches('\u{FEFF}'));
        let documents = documents.map_err(|cause| Error::runtime(format!("this is not {format}: {cause}")))?;
        documents.iter().map(|document| vm.json(document)).collect::<Result<MultiValue>>()
    })
}

/// A date becomes a text.
fn from_toml(value: toml::Value) -> Json {
    match value {
        toml::Value::Table(table) => table.into_iter().map(|(key, value)| (key, from_toml(value))).collect(),
        toml::Value::Array(items) => items.into_iter().map(from_toml).collect(),
        toml::Value::Datetime(date) => date.to_string().into(),
        plain => serde_json::to_value(plain).unwrap_or_default(),
    }
}
