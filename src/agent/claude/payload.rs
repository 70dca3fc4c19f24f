//! A hook's input.

use std::borrow::Cow;

use serde_json::Value;

use crate::event::{Change, Dialect, Edit, Effect, Event, Kind, Object, Search, Source, Tool};
use crate::paths;

pub const MAX_PAYLOAD: usize = 64 << 20;

/// The three events that steerhook is registered for.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Hook {
    /// Before a tool call.
    PreToolUse,
    /// On a prompt.
    UserPromptSubmit,
    /// At the end of a turn.
    Stop,
}

impl Hook {
    pub const ALL: [Hook; 3] = [Hook::PreToolUse, Hook::UserPromptSubmit, Hook::Stop];

    pub fn name(self) -> &'static str {
        match self {
            Hook::PreToolUse => "PreToolUse",
            Hook::UserPromptSubmit => "UserPromptSubmit",
            Hook::Stop => "Stop",
        }
    }

    pub fn of(event: &Event) -> Hook {
        match event.kind {
            Kind::Tool(_) | Kind::Output(..) => Hook::PreToolUse,
            Kind::Prompt(_) | Kind::Start { .. } => Hook::UserPromptSubmit,
            Kind::Stop { .. } => Hook::Stop,
        }
    }

    /// The event of a payload that cannot be read whole. When in doubt, a tool call.
    fn sniff(bytes: &[u8]) -> Hook {
        let after = memchr::memmem::find(bytes, b"\"hook_event_name\"").map_or(&[][..], |at| &bytes[at..]);
        let name = after.split(|byte| *byte == b'"').nth(3).unwrap_or_default();
        Hook::ALL.into_iter().find(|hook| hook.name().as_bytes() == name).unwrap_or(Hook::PreToolUse)
    }
}

/// Why bytes are not an event.
#[derive(Debug)]
pub enum PayloadError {
    /// It is no hook payload. With the line of the fault, from 1.
    Malformed(usize, String),
    /// It is past a limit, so it cannot be checked.
    Limit(Hook, String),
}

impl std::fmt::Display for PayloadError {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        let (PayloadError::Malformed(_, cause) | PayloadError::Limit(_, cause)) = self;
        f.write_str(cause)
    }
}

impl std::error::Error for PayloadError {}

pub fn tool(name: &str, input: Object) -> Tool {
    let aliases: &[&str] = match name.trim().to_ascii_lowercase().as_str() {
        "monitor" => &["Bash"],
        "agent" => &["Task"],
        _ => &[],
    };
    Tool::new(name, aliases, input, effects)
}

fn effects(name: &str, input: &Object) -> Vec<Effect> {
    let is_set = |key: &str| input.get(key).and_then(Value::as_bool).unwrap_or(false);
    let text = |key: &str| input.get(key).and_then(Value::as_str);
    let run = |dialect| Effect::Run {
        script: Source::key("command"),
        dialect,
        folder: None,
        background: is_set("run_in_background"),
    };
    let write = |path: &str, change, edits| Effect::Write { path: Source::key(path), change, edits };
    let whole = |key: &str| vec![Edit { old: None, new: Source::key(key), everywhere: false }];
    // A sample payload may be typed by hand.
    let effect = match name.trim().to_ascii_lowercase().as_str() {
        "bash" | "monitor" => run(Dialect::Posix),
        "powershell" => run(Dialect::PowerShell),
        "write" => write("file_path", Change::Replace, whole("content")),
        "edit" => {
            let (old, new) = (Some(Source::key("old_string")), Source::key("new_string"));
            write("file_path", Change::Edit, vec![Edit { old, new, everywhere: is_set("replace_all") }])
        }
        "multiedit" => {
            let edits = input.get("edits").and_then(Value::as_array).into_iter().flatten();
            let edit = |(n, edit): (usize, &Value)| {
                let at = |key: &str| Source::Input(vec!["edits".to_owned(), n.to_string(), key.to_owned()]);
                Edit { old: Some(at("old_string")), new: at("new_string"), everywhere: edit["replace_all"] == true }
            };
            write("file_path", Change::Edit, edits.enumerate().map(edit).collect())
        }
        "notebookedit" => write("notebook_path", Change::Edit, whole("new_source")),
        "read" => Effect::Read { path: Source::key("file_path") },
        "grep" => Effect::Search(Search {
            pattern: text("pattern").unwrap_or_default().to_owned(),
            ignores_case: is_set("-i"),
            globs: text("glob").map(str::to_owned).into_iter().collect(),
            shows_lines: text("output_mode") == Some("content"),
            context: ["-A", "-B", "-C", "context"].iter().filter_map(|key| input.get(*key)?.as_u64()).max().unwrap_or(0)
                as usize,
            path: text("path").map(|_| Source::key("path")),
        }),
        _ => return Vec::new(),
    };
    vec![effect]
}

/// A finished background task arrives as a prompt, with nothing else to tell it from one that was typed.
pub fn is_typed(prompt: &str) -> bool {
    !prompt.trim_start().starts_with("<task-notification>")
}

/// JavaScript writes half a surrogate pair as an escape, which is no Unicode. It becomes U+FFFD.
pub fn mend_surrogates(json: &str) -> Cow<'_, str> {
    let unit = |at: usize| u16::from_str_radix(json.get(at..at + 6)?.strip_prefix("\\u")?, 16).ok();
    let (mut mended, mut at) = (Cow::from(json), 0);
    while let Some(escape) =
        json.as_bytes().get(at..).and_then(|rest| memchr::memchr(b'\\', rest)).map(|found| at + found)
    {
        at = escape + 2;
        match (unit(escape), unit(escape + 6)) {
            (Some(0xD800..=0xDBFF), Some(0xDC00..=0xDFFF)) => at = escape + 12,
            (Some(0xD800..=0xDFFF), _) => mended.to_mut().replace_range(at..at + 4, "FFFD"),
            _ => {}
        }
    }
    mended
}

/// `None` for an event that rules have no say in.
pub fn parse(bytes: &[u8]) -> Result<Option<Event>, PayloadError> {
    if bytes.len() > MAX_PAYLOAD {
        return Err(PayloadError::Limit(
            Hook::sniff(bytes),
            format!("the payload is larger than the limit of {} MiB", MAX_PAYLOAD >> 20),
        ));
    }
    let parsed = serde_json::from_slice(bytes).or_else(|_| {
        serde_json::from_str(&mend_surrogates(String::from_utf8_lossy(bytes).trim_start_matches('\u{FEFF}')))
    });
    match parsed {
        Ok(Value::Object(payload)) => from_object(payload),
        Ok(_) => Err(PayloadError::Malformed(1, "a hook payload is a JSON object".to_owned())),
        Err(error) if error.to_string().starts_with("recursion limit") => Err(PayloadError::Limit(
            Hook::sniff(bytes),
            "the payload nests deeper than the limit of 128 levels".to_owned(),
        )),
        Err(_) if bytes.starts_with(&[0xFF, 0xFE]) || bytes.starts_with(&[0xFE, 0xFF]) => {
            Err(PayloadError::Malformed(1, "it is UTF-16; save it as UTF-8".to_owned()))
        }
        Err(error) => Err(PayloadError::Malformed(error.line().max(1), format!("it is not JSON: {error}"))),
    }
}

pub fn from_object(mut payload: Object) -> Result<Option<Event>, PayloadError> {
    let malformed = |cause: &str| PayloadError::Malformed(1, cause.to_owned());
    let has = |keys: &[&str]| keys.iter().any(|key| payload.contains_key(*key));
    let hook = match payload.get("hook_event_name").and_then(Value::as_str) {
        Some(name) => Hook::ALL.into_iter().find(|hook| hook.name().eq_ignore_ascii_case(name)),
        None if has(&["tool_name", "tool_input"]) => Some(Hook::PreToolUse),
        None if has(&["prompt", "user_prompt"]) => Some(Hook::UserPromptSubmit),
        None if has(&["stop_hook_active", "last_assistant_message"]) => Some(Hook::Stop),
        None => {
            return Err(malformed(
                "it has none of `hook_event_name`, `tool_name`, `prompt` and `last_assistant_message`",
            ));
        }
    };
    let input = payload.get_mut("tool_input").map(Value::take);
    let find = |key: &str| payload.get(key).and_then(Value::as_str);
    let text = |key: &str| find(key).unwrap_or_default().to_owned();
    let kind = match hook {
        None => return Ok(None),
        Some(Hook::PreToolUse) => match (find("tool_name"), input.unwrap_or_default()) {
            (None, _) => return Err(malformed("a tool call needs a `tool_name`")),
            (Some(name), Value::Object(input)) => Kind::Tool(tool(name, input)),
            (Some(name), Value::Null) => Kind::Tool(tool(name, Object::new())),
            _ => return Err(malformed("`tool_input` is not an object")),
        },
        Some(Hook::UserPromptSubmit) => match find("prompt").or(find("user_prompt")) {
            Some(prompt) if is_typed(prompt) => Kind::Prompt(prompt.to_owned()),
            Some(_) => return Ok(None),
            None => return Err(malformed("a prompt event needs a `prompt`")),
        },
        Some(Hook::Stop) => Kind::Stop {
            last_message: text("last_assistant_message"),
            repeated: payload.get("stop_hook_active").and_then(Value::as_bool).unwrap_or(false),
        },
    };
    let here = || std::env::current_dir().map_or_else(|_| "/".to_owned(), |folder| paths::from_native(&folder));
    let cwd =
        Some(text("cwd")).filter(|cwd| paths::is_absolute(cwd)).unwrap_or_else(|| paths::join(&here(), &text("cwd")));
    Ok(Some(Event {
        launch_dir: super::folder_from("CLAUDE_PROJECT_DIR")
            .map(|folder| paths::normalize(&paths::from_native(&folder))),
        session_id: text("session_id"),
        subagent_id: text("agent_id"),
        call_id: text("tool_use_id"),
        transcript_path: text("transcript_path"),
        permission_mode: text("permission_mode"),
        agent_type: text("agent_type"),
        payload,
        ..Event::new(kind, &cwd)
    }))
}
