//! Claude Code's settings files, and steerhook's registration in them.

use std::io::{self, ErrorKind};
use std::path::{Path, PathBuf};

use serde::Serialize;
use serde_json::{Value, json};

use super::payload::Hook;
use crate::event::Object;
use crate::host::disk;
use crate::paths;

/// In seconds. The hook's own deadline comes well before it.
const TIMEOUT: u32 = 10;
const MAX_SETTINGS: u64 = 16 << 20;

pub struct Settings {
    pub path: PathBuf,
    pub values: Object,
    /// The file as it was, whose layout is kept.
    text: String,
}

/// How the client is to start the hook.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Form {
    /// Directly, with a list of arguments.
    Exec,
    /// Through a shell, which every client can do.
    Shell,
}

/// A handler in the settings that runs `steerhook hook`.
pub struct Registered {
    pub matcher: String,
    pub handler: Value,
    /// The program and its arguments, with any assignments or wrappers before them.
    pub words: Vec<String>,
}

pub fn user_file() -> io::Result<PathBuf> {
    super::config_folder()
        .map(|folder| folder.join("settings.json"))
        .ok_or_else(|| io::Error::other("there is no home folder; set HOME or CLAUDE_CONFIG_DIR"))
}

/// Whether the user's settings run the hook on every event of this kind.
pub fn registers(hook: Hook) -> bool {
    let settings = user_file().and_then(|file| Settings::read(&file));
    settings.is_ok_and(|settings| {
        settings.registered(hook).iter().any(|found| found.covers_all() && found.program_exists())
    })
}

impl Registered {
    pub fn covers_all(&self) -> bool {
        matches!(self.matcher.as_str(), "" | "*" | ".*") && self.narrowing_key().is_none()
    }

    /// A key with which the client skips the handler on some calls, or does not wait for its answer.
    pub fn narrowing_key(&self) -> Option<&'static str> {
        let is_set = |key: &&str| !matches!(self.handler[*key], Value::Null | Value::Bool(false));
        ["if", "async", "asyncRewake"].into_iter().find(is_set)
    }

    pub fn program(&self) -> &str {
        &self.words[self.words.len() - 2]
    }

    /// A bare name or a variable is the shell's to find.
    pub fn program_exists(&self) -> bool {
        !paths::is_absolute(self.program()) || Path::new(self.program()).is_file()
    }
}

fn words(handler: &Value) -> Option<Vec<String>> {
    let command = handler["command"].as_str()?;
    let words: Vec<String> = match handler["args"].as_array() {
        Some(arguments) => std::iter::once(Some(command))
            .chain(arguments.iter().map(Value::as_str))
            .map(|word| word.map(str::to_owned))
            .collect::<Option<_>>()?,
        None => shell_words::split(command).ok()?,
    };
    let [.., program, last] = &words[..] else { return None };
    let name = paths::basename(&paths::portable(program)).to_lowercase();
    let is_self = || std::env::current_exe().is_ok_and(|own| own == Path::new(program));
    (last == "hook" && (name.trim_end_matches(".exe") == "steerhook" || is_self())).then_some(words)
}

/// As `install` writes it, with nothing of the user's around it.
fn is_ours(handler: &Value) -> bool {
    words(handler).is_some_and(|words| words.len() == 2)
}

impl Settings {
    /// A value of the wrong type, for which the client ignores the whole file. Only the commonest are looked for.
    pub fn mistyped(&self) -> Option<&'static str> {
        let permissions = self.values.get("permissions");
        let lists = ["allow", "ask", "deny"].into_iter().filter_map(|key| permissions?.get(key));
        let groups = self.values.get("hooks").and_then(Value::as_object).into_iter().flat_map(|hooks| hooks.values());
        let handlers =
            groups.filter_map(Value::as_array).flatten().filter_map(|group| group["hooks"].as_array()).flatten();
        let faults = [
            (lists.into_iter().any(|list| !list.is_array()), "`permissions` must hold lists"),
            (
                handlers.filter_map(|handler| handler.get("timeout")).any(|time| !time.is_number()),
                "a hook's `timeout` must be a number",
            ),
        ];
        faults.into_iter().find(|(found, _)| *found).map(|(_, cause)| cause)
    }

    /// A missing or empty file has no settings.
    pub fn read(path: &Path) -> io::Result<Settings> {
        let invalid = |cause: String| io::Error::new(ErrorKind::InvalidData, format!("{}{cause}", path.display()));
        let text = match disk::read(path, MAX_SETTINGS) {
            Ok(bytes) => String::from_utf8(bytes).map_err(|_| invalid(": it is not UTF-8".to_owned()))?,
            Err(error) if error.kind() == ErrorKind::NotFound => String::new(),
            Err(error) => return Err(invalid(format!(": {error}"))),
        };
        let values = match text.trim_start_matches('\u{FEFF}') {
            json if json.trim().is_empty() => Object::new(),
            json => serde_json::from_str(json)
                .map_err(|error| invalid(format!(":{}: it is not a JSON object: {error}", error.line())))?,
        };
        let hooks = values.get("hooks");
        let is_list = |hook: &Hook| hooks.and_then(|hooks| hooks.get(hook.name())).is_none_or(Value::is_array);
        if hooks.is_some_and(|hooks| !hooks.is_object()) || !Hook::ALL.iter().all(is_list) {
            return Err(invalid(": `hooks` is not an object that holds a list for each event".to_owned()));
        }
        Ok(Settings { path: path.to_owned(), values, text })
    }

    pub fn registered(&self, hook: Hook) -> Vec<Registered> {
        let groups = self.values.get("hooks").and_then(|hooks| hooks[hook.name()].as_array()).into_iter().flatten();
        let handlers = groups
            .flat_map(|group| group["hooks"].as_array().into_iter().flatten().map(move |handler| (group, handler)));
        let found = |(group, handler): (&Value, &Value)| {
            Some(Registered {
                matcher: group["matcher"].as_str().unwrap_or_default().to_owned(),
                words: words(handler)?,
                handler: handler.clone(),
            })
        };
        handlers.filter_map(found).collect()
    }

    /// Whether a plugin of this name is on, from any marketplace.
    pub fn enables_plugin(&self, name: &str) -> bool {
        let mut plugins = self.values.get("enabledPlugins").and_then(Value::as_object).into_iter().flatten();
        plugins.any(|(id, on)| id.split('@').next() == Some(name) && on == true)
    }

    pub fn variable(&self, name: &str) -> Option<&str> {
        self.values.get("env")?.get(name)?.as_str()
    }

    /// Registers the hook once for each event. A handler that the user has wrapped is left to do the job.
    pub fn register(&mut self, program: &str, form: Form) {
        for hook in Hook::ALL {
            let mut handler = match form {
                Form::Exec => json!({ "type": "command", "command": program, "args": ["hook"], "timeout": TIMEOUT }),
                Form::Shell => {
                    json!({ "type": "command", "command": format!("{} hook", crate::shell::quote(program)), "timeout": TIMEOUT })
                }
            };
            let mut group = json!({});
            if hook == Hook::PreToolUse {
                (group["matcher"], handler["onFailure"]) = ("*".into(), "block".into());
            }
            let found = self.registered(hook);
            if matches!(&found[..], [only] if only.covers_all() && only.handler == handler) {
                continue;
            }
            let hooks = self.values.entry("hooks").or_insert_with(|| json!({}));
            let mut groups = hooks[hook.name()].as_array().cloned().unwrap_or_default();
            remove_ours(&mut groups);
            if found.iter().all(|found| is_ours(&found.handler) || !found.covers_all()) {
                group["hooks"] = json!([handler]);
                groups.push(group);
            }
            hooks[hook.name()] = groups.into();
        }
    }

    pub fn unregister(&mut self) {
        let Some(hooks) = self.values.get_mut("hooks").and_then(Value::as_object_mut).filter(|hooks| !hooks.is_empty())
        else {
            return;
        };
        for hook in Hook::ALL {
            if hooks
                .get_mut(hook.name())
                .and_then(Value::as_array_mut)
                .is_some_and(|groups| remove_ours(groups) && groups.is_empty())
            {
                hooks.shift_remove(hook.name());
            }
        }
        if hooks.is_empty() {
            self.values.shift_remove("hooks");
        }
    }

    /// The file's new text, in its own indent and line ends; `None` if no setting has changed.
    pub fn changed_text(&self) -> io::Result<Option<String>> {
        let json = self.text.trim_start_matches('\u{FEFF}');
        if serde_json::from_str::<Object>(json).unwrap_or_default() == self.values {
            return Ok(None);
        }
        let second = json.trim_start().lines().nth(1).unwrap_or_default();
        let indent = Some(&second[..second.len() - second.trim_start().len()])
            .filter(|indent| !indent.is_empty())
            .unwrap_or("  ");
        let mut bytes = self.text.as_bytes()[..self.text.len() - json.len()].to_vec();
        let formatter = serde_json::ser::PrettyFormatter::with_indent(indent.as_bytes());
        self.values.serialize(&mut serde_json::Serializer::with_formatter(&mut bytes, formatter))?;
        let text = String::from_utf8_lossy(&bytes).into_owned() + if json.ends_with('}') { "" } else { "\n" };
        Ok(Some(if json.contains("\r\n") { text.replace('\n', "\r\n") } else { text }))
    }
}

/// Removes our handlers, and the groups that held nothing else. Returns whether there were any.
fn remove_ours(groups: &mut Vec<Value>) -> bool {
    let mut removed = false;
    groups.retain_mut(|group| match group.get_mut("hooks").and_then(Value::as_array_mut) {
        Some(handlers) if handlers.iter().any(is_ours) => {
            handlers.retain(|handler| !is_ours(handler));
            removed = true;
            !handlers.is_empty()
        }
        _ => true,
    });
    removed
}
