//! Finds the mistakes for which Claude Code ignores a whole settings file, hooks included, without a word.
//!
//! `types.json` has each setting for which version 2.1.358 was seen to do so, with the type that it wants: a few
//! words, a list of one type, or an object, in which `*` stands for any key. A setting that is not there is let be.

use serde_json::{Value, json};

use crate::agents::json::{entries, items};
use crate::agents::setup::file::SettingsFile;

/// A faulty handler of one of these events voids the file. Any other is only skipped.
const GUARDING_EVENTS: [&str; 3] = ["PreToolUse", "PermissionRequest", "PreSkillShellCommand"];

/// The first such mistake in a file.
pub fn mistake(file: &SettingsFile) -> Option<String> {
    if file.has_comments {
        return Some("it has comments, which are not JSON".to_owned());
    }
    let types: Value = serde_json::from_str(include_str!("types.json")).ok()?;
    let in_event = |event| mistake_in_event(event, &file.values);
    mistyped("", &file.values, &types).or_else(|| GUARDING_EVENTS.into_iter().find_map(in_event))
}

fn mistake_in_event(event: &str, settings: &Value) -> Option<String> {
    if items(&settings[event]).next().is_some() {
        return Some(format!("`{event}` must be inside `hooks`"));
    }
    let (name, groups) = (format!("hooks.{event}"), settings["hooks"].get(event)?);
    let lacks_list = items(groups).any(|group| group.get("hooks").is_none());
    let mut handlers = items(groups).flat_map(|group| items(&group["hooks"]));
    mistyped(&name, groups, &json!([{ "matcher": "string", "hooks": "list" }]))
        .or_else(|| lacks_list.then(|| format!("each item of `{name}` must have a list of `hooks`")))
        .or_else(|| handlers.find_map(|handler| mistake_in_handler(event, handler)))
}

pub fn mistake_in_handler(event: &str, handler: &Value) -> Option<String> {
    let name = format!("hooks.{event}");
    let needed = match handler["type"].as_str() {
        Some("command") => "command",
        Some("prompt" | "agent") => "prompt",
        Some("http") => "url",
        Some("mcp_tool") => "tool",
        _ => return Some(format!("a handler in `{name}` has no known `type`")),
    };
    if !handler[needed].is_string() {
        return Some(format!("a handler in `{name}` has no `{needed}`"));
    }
    let types = json!({
        "args": ["string"], "timeout": "positive number", "onFailure": "`continue` or `block`", "if": "string",
        "shell": "`bash` or `powershell`", "statusMessage": "string", "once": "boolean", "async": "boolean",
    });
    mistyped(&name, handler, &types)
}

fn mistyped(name: &str, value: &Value, wanted: &Value) -> Option<String> {
    let words = match wanted {
        Value::Object(_) => "object",
        Value::Array(_) => "list",
        _ => wanted.as_str()?,
    };
    if !words.split(" or ").any(|kind| is_of_kind(value, kind)) {
        let article = match words.chars().next() {
            Some('`') => "",
            Some('o') => "an ",
            _ => "a ",
        };
        return Some(format!("`{name}` must be {article}{words}"));
    }
    if let Some(item_type) = wanted.get(0) {
        return items(value).enumerate().find_map(|(at, item)| mistyped(&format!("{name}[{at}]"), item, item_type));
    }
    entries(value).find_map(|(key, inner)| {
        let inner_type = wanted.get(key).or(wanted.get("*"))?;
        mistyped(format!("{name}.{key}").trim_start_matches('.'), inner, inner_type)
    })
}

fn is_of_kind(value: &Value, kind: &str) -> bool {
    let number = value.as_f64();
    match kind {
        "string" => value.is_string(),
        "boolean" => value.is_boolean(),
        "list" => value.is_array(),
        "object" => value.is_object(),
        "number" => value.is_number(),
        "positive number" => number.is_some_and(|number| number > 0.0),
        "natural number" => number.is_some_and(|number| number >= 0.0 && number.fract() == 0.0),
        "positive integer" => number.is_some_and(|number| number > 0.0 && number.fract() == 0.0),
        quoted => value.as_str() == Some(quoted.trim_matches('`')),
    }
}
