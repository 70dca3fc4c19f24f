//! Reads and edits JSON that others wrote, in which any key may be absent or have an unexpected type.

use jsonc_parser::cst::{CstInputValue, CstObject, CstObjectProp};
use serde_json::value::RawValue;
use serde_json::{Value, json};

use crate::world::event::Object;

/// Empty if it is no string.
pub fn text(value: &Value) -> &str {
    value.as_str().unwrap_or_default()
}

/// The items of a list. Anything else has none.
pub fn items(value: &Value) -> impl Iterator<Item = &Value> {
    value.as_array().into_iter().flatten()
}

/// The keys and values of an object. Anything else has none.
pub fn entries(value: &Value) -> impl Iterator<Item = (&String, &Value)> {
    value.as_object().into_iter().flatten()
}

/// Empty if it is no object.
pub fn object(value: Value) -> Object {
    if let Value::Object(object) = value { object } else { Object::new() }
}

/// Takes a key out of an object. Null if there is no such key.
pub fn remove(object: &mut Value, key: &str) -> Value {
    object.as_object_mut().and_then(|object| object.remove(key)).unwrap_or_default()
}

/// Parses JSON, and mends it only if it must.
pub fn parse(json: &[u8]) -> serde_json::Result<Value> {
    serde_json::from_slice(json).or_else(|_| serde_json::from_str(&mend(json)))
}

/// JSON without what a strict parser refuses: a byte order mark, bytes that are not UTF-8, and lone surrogates.
/// JavaScript writes half a surrogate pair as an escape, which becomes U+FFFD.
pub fn mend(json: &[u8]) -> String {
    let json = String::from_utf8_lossy(json);
    let json = json.trim_start_matches('\u{FEFF}');
    let unit = |at: usize| u16::from_str_radix(json.get(at..at + 6)?.strip_prefix("\\u")?, 16).ok();
    let (mut mended, mut at) = (json.to_owned(), 0);
    while let Some(distance) = json.as_bytes().get(at..).and_then(|rest| memchr::memchr(b'\\', rest)) {
        let escape = at + distance;
        at = escape + 2;
        match (unit(escape), unit(escape + 6)) {
            (Some(0xD800..=0xDBFF), Some(0xDC00..=0xDFFF)) => at = escape + 12,
            (Some(0xD800..=0xDFFF), _) => mended.replace_range(at..at + 4, "FFFD"),
            _ => {}
        }
    }
    mended
}

/// The strings of a tool's response whose nearest key is wanted, in a fixed order. A string with no key counts too,
/// and nothing in an image does.
pub fn texts_under(response: &mut Value, is_wanted: fn(&str) -> bool) -> Vec<&mut String> {
    let mut texts = Vec::new();
    let mut pending = vec![(true, response)];
    while let Some((wanted, value)) = pending.pop() {
        if matches!(value["type"].as_str(), Some("image" | "input_image" | "audio")) {
            continue;
        }
        match value {
            Value::String(text) if wanted => texts.push(text),
            Value::Array(items) => pending.extend(items.iter_mut().rev().map(|item| (wanted, item))),
            Value::Object(object) => pending.extend(object.iter_mut().rev().map(|(key, item)| (is_wanted(key), item))),
            _ => {}
        }
    }
    texts
}

/// The same for an MCP server's content blocks: all but their kinds and binary data.
pub fn texts_of_blocks(response: &mut Value) -> Vec<&mut String> {
    texts_under(response, |key| !matches!(key, "type" | "mimeType" | "blob"))
}

/// Moves the texts out. The response keeps its shape, into which a reply can put new ones.
pub fn take_texts(places: Vec<&mut String>) -> Vec<String> {
    places.into_iter().map(std::mem::take).collect()
}

/// The opposite of [`take_texts`].
pub fn put_texts(places: Vec<&mut String>, texts: &[String]) {
    places.into_iter().zip(texts).for_each(|(place, text)| text.clone_into(place));
}

/// A part of a transcript's row that comes in several shapes and may be long, so that it is decoded only if needed.
pub type Part<'a> = Option<&'a RawValue>;

pub fn decode(part: Part<'_>) -> Value {
    part.and_then(|raw| parse(raw.get().as_bytes()).ok()).unwrap_or_default()
}

/// A string, or the texts of some content blocks as paragraphs.
pub fn text_of(part: Part<'_>) -> String {
    match decode(part) {
        Value::String(text) => text,
        mut blocks => take_texts(texts_under(&mut blocks, |key| matches!(key, "text" | "content"))).join("\n\n"),
    }
}

/// A key of an object that is edited as text, to keep its comments and layout. Of two with one name, the last counts.
pub fn property(object: &CstObject, name: &str) -> Option<CstObjectProp> {
    object.properties().into_iter().rfind(|property| property.decoded_name().as_deref() == Some(name))
}

/// The same, added with this value if it is missing.
pub fn property_or(object: &CstObject, name: &str, value: &Value) -> CstObjectProp {
    property(object, name).unwrap_or_else(|| object.append(name, input(value)))
}

/// Sets the value under these keys, or with `None` removes it and each object that held nothing else.
pub fn put(object: &CstObject, keys: &[&str], value: Option<&Value>) {
    match (keys, value) {
        ([key], Some(value)) => match property(object, key) {
            Some(old) => old.set_value(input(value)),
            None => _ = object.append(key, input(value)),
        },
        ([key], None) => std::iter::from_fn(|| property(object, key)).for_each(CstObjectProp::remove),
        ([key, deeper @ ..], _) if value.is_some() || property(object, key).is_some() => {
            let inner = property_or(object, key, &json!({})).object_value_or_set();
            put(&inner, deeper, value);
            if inner.properties().is_empty() {
                put(object, &[key], None);
            }
        }
        _ => {}
    }
}

pub fn input(value: &Value) -> CstInputValue {
    match value {
        Value::Null => CstInputValue::Null,
        Value::Bool(truth) => CstInputValue::Bool(*truth),
        Value::Number(number) => CstInputValue::Number(number.to_string()),
        Value::String(text) => CstInputValue::String(text.clone()),
        Value::Array(items) => CstInputValue::Array(items.iter().map(input).collect()),
        Value::Object(keys) => CstInputValue::Object(keys.iter().map(|(key, it)| (key.clone(), input(it))).collect()),
    }
}
