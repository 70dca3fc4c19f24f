//! Reads YAML into JSON values.

use serde::Deserialize;
use serde_json::Value;
use serde_yaml::Value as Yaml;

const MAX_DEPTH: usize = 2000;
/// How many unknown escapes are mended. Each takes another parse.
const MAX_MENDED: usize = 40;

/// A cause, and its line from 1.
pub struct Error {
    pub line: usize,
    pub message: String,
}

impl From<serde_yaml::Error> for Error {
    fn from(error: serde_yaml::Error) -> Error {
        let message = error.to_string();
        let cause = message.split(" at line ").next().unwrap_or(&message).to_owned();
        Error { line: error.location().map_or(1, |place| place.line()), message: cause }
    }
}

fn check_depth(text: &str) -> Result<(), Error> {
    let fault = |line| Err(Error { line, message: "its brackets nest too deeply".to_owned() });
    crate::text::line_nested_beyond(MAX_DEPTH, text).map_or(Ok(()), fault)
}

/// One of steerhook's own files.
pub fn parse(text: &str) -> Result<Value, Error> {
    check_depth(text)?;
    let (mut text, mut parsed) = (text.to_owned(), serde_yaml::from_str(text));
    // In double quotes, people write a regex's `\s` as it is.
    for _ in 0..MAX_MENDED {
        let unknown =
            parsed.as_ref().err().filter(|error: &&serde_yaml::Error| error.to_string().contains("unknown escape"));
        let at = unknown.and_then(|error| Some(error.location()?.index()));
        let Some(at) = at.filter(|at| text.as_bytes().get(*at) == Some(&b'\\')) else { break };
        text.insert(at, '\\');
        parsed = serde_yaml::from_str(&text);
    }
    Ok(parsed?)
}

/// Each document of another program's file, with `<<` merged and without tags such as `!Ref`.
pub fn documents(text: &str) -> Result<Vec<Value>, Error> {
    check_depth(text)?;
    let read = |document| {
        let mut value = Yaml::deserialize(document)?;
        value.apply_merge()?;
        Ok(plain(value))
    };
    serde_yaml::Deserializer::from_str(text).map(read).collect()
}

fn plain(value: Yaml) -> Value {
    match value {
        Yaml::Tagged(tagged) => plain(tagged.value),
        Yaml::Sequence(items) => items.into_iter().map(plain).collect(),
        Yaml::Mapping(map) => {
            map.into_iter().filter_map(|(key, value)| Some((text(&plain(key))?, plain(value)))).collect()
        }
        scalar => serde_json::to_value(scalar).unwrap_or_default(),
    }
}

/// A scalar as text; `None` for null, a list or a map.
pub fn text(value: &Value) -> Option<String> {
    match value {
        Value::String(text) => Some(text.clone()),
        Value::Number(_) | Value::Bool(_) => Some(value.to_string()),
        _ => None,
    }
}

/// A list of scalars, or one, as texts.
pub fn texts(value: &Value) -> Option<Vec<String>> {
    match value {
        Value::Null => Some(Vec::new()),
        Value::Array(items) => items.iter().map(text).collect(),
        one => text(one).map(|text| vec![text]),
    }
}
