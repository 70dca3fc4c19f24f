//! Finds the handlers that run steerhook among an agent's hooks, and writes their commands.
//!
//! A handler stands in an event's list, either by itself or in a *group* with a matcher:
//!
//! ```json
//! { "hooks": { "PreToolUse": [{ "matcher": "*", "hooks": [{ "command": "/usr/bin/steerhook hook" }] }] } }
//! ```

use std::path::{Path, PathBuf};

use serde_json::{Value, json};

use super::has_tool;
use crate::agents::json::{entries, items, text};
use crate::agents::{self, Trigger};
use crate::shell;
use crate::text::paths;
use crate::world::disk;

/// How a handler gives its command.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Form {
    /// The program under this key, and a list under `args`. No shell is started.
    Direct(&'static str),
    Posix,
    PowerShell,
}

impl Form {
    /// The shell in which an agent runs a line on this platform.
    pub const NATIVE_SHELL: Form = if cfg!(windows) { Form::PowerShell } else { Form::Posix };

    /// A program's path as the first word of a line.
    pub fn quote(self, program: &str) -> String {
        let is_plain = program.chars().all(|c| c.is_ascii_alphanumeric() || "/:._-".contains(c));
        match self {
            // Without the `&`, PowerShell would print a quoted path. It takes curly quotes for straight ones.
            Form::PowerShell if !is_plain => {
                let doubled = |c: char| c.to_string().repeat(if "'‘’‚‛".contains(c) { 2 } else { 1 });
                format!("& '{}'", program.chars().map(doubled).collect::<String>())
            }
            Form::Posix => shell::quote(program),
            _ => program.to_owned(),
        }
    }

    /// The keys of a handler that runs a program. The arguments are steerhook's own, and need no quotes.
    pub fn keys(self, program: &str, arguments: &[&str]) -> Value {
        match self {
            Form::Direct(key) => json!({ "type": "command", key: program, "args": arguments }),
            _ => json!({ "type": "command", "command": format!("{} {}", self.quote(program), arguments.join(" ")) }),
        }
    }
}

/// A handler that runs `PROGRAM hook`.
#[derive(Debug, Clone)]
pub struct Handler {
    pub event: String,
    /// Its place, or its group's, in the event's list.
    pub position: usize,
    /// Its place in its group.
    pub position_in_group: Option<usize>,
    pub matcher: Option<String>,
    pub keys: Value,
    /// The key that holds the line or the program.
    pub command_key: &'static str,
    pub form: Form,
    /// The whole command, with any assignments and wrappers of the user's.
    pub words: Vec<String>,
    program_at: usize,
}

impl Handler {
    fn parse(event: &str, position: usize, entry: &Value, position_in_group: Option<usize>) -> Option<Handler> {
        let keys = position_in_group.map_or(entry, |at| &entry["hooks"][at]);
        let command_key = ["exec", "command", "bash"].into_iter().find(|key| keys[*key].is_string())?;
        let command = keys[command_key].as_str()?;
        let (form, words) = if keys["args"].is_array() {
            let words = std::iter::once(command).chain(items(&keys["args"]).map(text));
            (Form::Direct(command_key), words.map(str::to_owned).collect())
        } else if let Some(line) = command.strip_prefix("& ") {
            // In PowerShell, `''` within quotes is one quote.
            (Form::PowerShell, shell_words::split(&line.replace("''", r"'\''")).ok()?)
        } else {
            (Form::Posix, shell_words::split(command).ok()?)
        };
        let program_at = words.iter().skip(1).position(|word| word.trim_end_matches(';') == "hook")?;
        let matcher = entry["matcher"].as_str().map(str::to_owned);
        let (event, keys) = (event.to_owned(), keys.clone());
        Some(Handler { event, position, position_in_group, matcher, keys, command_key, form, words, program_at })
    }

    /// The line, or for a direct command the program.
    pub fn command(&self) -> &str {
        text(&self.keys[self.command_key])
    }

    /// The program as it is written.
    pub fn program(&self) -> &str {
        &self.words[self.program_at]
    }

    /// Whether the command is steerhook's alone, with nothing of the user's around it.
    pub fn is_plain(&self) -> bool {
        let is_option = |word: &String| {
            matches!(word.as_str(), "--agent" | "--project" | "--progress") || agents::named(word).is_some()
        };
        // After `;` or a line end, a word such as `claude` is another command.
        self.words[1] == "hook" && !self.command().contains('\n') && self.words[2..].iter().all(is_option)
    }

    pub fn has_option(&self, option: &str) -> bool {
        self.words[self.program_at..].iter().any(|word| word == option)
    }

    /// The value of an assignment before the program, as in `NAME=value steerhook hook`.
    pub fn assigned(&self, name: &str) -> Option<String> {
        let value = self.words[..self.program_at].iter().find_map(|word| word.strip_prefix(name)?.strip_prefix('='));
        value.map(expand_home)
    }

    /// The file that would run. `None` if the PATH has none, or a variable hides it.
    pub fn location(&self) -> Option<PathBuf> {
        let program = self.program();
        let program = if matches!(self.form, Form::Direct(_)) { program.to_owned() } else { expand_home(program) };
        if paths::is_absolute(&program) {
            return Some(program.into());
        }
        if program.contains(['/', '\\', '$']) { None } else { which::which(program).ok() }
    }

    /// Whether the program is known to be gone.
    pub fn is_dead(&self) -> bool {
        match self.location() {
            Some(file) => which::which(file).is_err(),
            // A wrapper, such as `npx`, may find a name elsewhere.
            None => self.program_at == 0 && !self.program().contains(['/', '\\', '$']),
        }
    }

    /// Why the agent skips it on some calls, or does not wait for its answer.
    pub fn narrowing(&self, trigger: Trigger) -> Option<String> {
        let is_set = |key: &&str| !matches!(self.keys[*key], Value::Null | Value::Bool(false));
        if let Some(key) = ["if", "async", "asyncRewake"].into_iter().find(is_set) {
            return Some(format!("the hook is registered with `{key}`, so it cannot stop every call; remove that key"));
        }
        let matcher = self.matcher.as_deref().filter(|_| has_tool(trigger) || trigger == Trigger::Start)?;
        let matches_all = matches!(matcher, "" | "*" | ".*");
        (!matches_all).then(|| format!("the hook is registered only for `{matcher}`; make that matcher `*`"))
    }

    fn names_steerhook(&self) -> bool {
        let name = self.program().rsplit(['/', '\\']).next().unwrap_or_default().to_lowercase();
        let is_self = || std::env::current_exe().is_ok_and(|own| disk::is_same_place(&own, Path::new(self.program())));
        let Some(rest) = name.trim_end_matches(".exe").strip_prefix("steerhook") else { return is_self() };
        // `steerhook-0.2.0` and `steerhook-linux-x64` are this program, but `steerhook-log.sh` is the user's.
        let label = rest.trim_start_matches(['-', '_', '.', '@', ' ', '(', 'v']);
        let builds = ["linux", "darwin", "macos", "win", "x86", "aarch", "arm", "old", "new", "dev", "latest"];
        let is_build = label.starts_with(|c: char| c.is_ascii_digit()) || builds.iter().any(|it| label.starts_with(it));
        rest.is_empty() || is_build || self.is_dead() || is_self()
    }
}

fn expand_home(word: &str) -> String {
    let rest = ["~/", "$HOME/", "${HOME}/"].into_iter().find_map(|prefix| word.strip_prefix(prefix));
    rest.and_then(agents::in_home).map_or(word.to_owned(), |path| paths::from_native(&path))
}

/// steerhook's handlers in a file's settings, in the file's order.
pub fn ours(settings: &Value) -> Vec<Handler> {
    let mut handlers = Vec::new();
    for (event, list) in entries(&settings["hooks"]) {
        for (position, entry) in items(list).enumerate() {
            let parse = |position_in_group| Handler::parse(event, position, entry, position_in_group);
            match entry["hooks"].as_array() {
                Some(group) => handlers.extend((0..group.len()).map(Some).filter_map(parse)),
                None => handlers.extend(parse(None)),
            }
        }
    }
    handlers.iter().filter(|one| one.names_steerhook() || was_renamed(one, &handlers)).cloned().collect()
}

/// Whether a handler is what `install` wrote from a program of another name, which has since gone.
fn was_renamed(handler: &Handler, all: &[Handler]) -> bool {
    let alike: Vec<_> = all.iter().filter(|other| other.is_plain() && other.words == handler.words).collect();
    let is_marked = |other: &&Handler| other.keys["onFailure"] == "block" || other.words.len() > 2;
    alike.len() >= 3 && alike.iter().any(is_marked) && handler.location().is_some() && handler.is_dead()
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn every_form_of_an_awkward_path_is_read_back() {
        let program = "C:/Users/O'Brien & $on/my tools/steerhook.exe";
        for form in [Form::Direct("command"), Form::Direct("exec"), Form::Posix, Form::PowerShell] {
            let found = ours(&json!({ "hooks": { "Stop": [form.keys(program, &["hook", "--agent", "codex"])] } }));
            assert_eq!((found[0].program(), found[0].form, found[0].is_plain()), (program, form, true));
        }
    }

    #[test]
    fn a_second_command_is_not_taken_for_an_option() {
        for line in ["steerhook hook; claude", "steerhook hook\nclaude"] {
            assert!(!ours(&json!({ "hooks": { "Stop": [{ "command": line }] } }))[0].is_plain(), "{line}");
        }
    }
}
