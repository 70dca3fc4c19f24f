//! The effects that most agents' tools have. Each agent's table says under which keys of the input their texts are.

use serde_json::Value;

use super::json::items;
use crate::shell::quote;
use crate::world::event::{Change, Dialect, Edit, Effect, Object, Search, Source};

/// The shell of an agent that has one tool for commands, whichever the platform.
pub const NATIVE_SHELL: Dialect = if cfg!(windows) { Dialect::PowerShell } else { Dialect::Posix };
/// The names by which rules know a tool that applies a patch, and one that starts a subagent.
pub const PATCH: &[&str] = &["Edit", "Write", "apply_patch"];
pub const SUBAGENT: &[&str] = &["Agent", "Task"];

/// An MCP tool's `command` is one for a shell if the tool's name or its server's has one of these words.
const RUNNING: [&str; 12] =
    ["exec", "run", "shell", "bash", "zsh", "terminal", "command", "cmd", "process", "spawn", "ssh", "tmux"];
/// So it is if the key itself begins with one of these, as `cli_command` and `bashCmd` do.
const SHELLS: [&str; 6] = ["shell", "bash", "zsh", "powershell", "terminal", "cli"];
const COMMAND_KEYS: [&str; 4] = ["command", "cmd", "command_line", "commandLine"];
const FOLDER_KEYS: [&str; 7] =
    ["cwd", "workdir", "working_dir", "working_directory", "workingDir", "workingDirectory", "directory"];
/// With one of these, the command runs on another machine or in a container.
const REMOTE_KEYS: [&str; 8] =
    ["host", "hostname", "hostAlias", "connectionName", "container", "container_id", "pod", "sandbox_id"];
/// With one of these, a path is in a service's store.
const STORE_KEYS: [&str; 6] = ["repo", "repository", "project_id", "projectId", "bucket", "sandboxId"];

/// A tool's input.
#[derive(Clone, Copy)]
pub struct Input<'a>(pub &'a Object);

impl<'a> Input<'a> {
    pub fn text(self, key: &str) -> Option<&'a str> {
        self.0.get(key)?.as_str()
    }

    pub fn is_set(self, key: &str) -> bool {
        self.0.get(key).is_some_and(|value| value == true)
    }

    /// The first of these keys that holds a text, or else the last.
    pub fn either(self, key: &'a str, other: &'a str) -> &'a str {
        if self.text(key).is_some() { key } else { other }
    }

    /// The largest of the numbers under these keys.
    pub fn most(self, keys: &[&str]) -> Option<usize> {
        keys.iter().filter_map(|key| self.0.get(*key)?.as_u64()).max().map(|number| number as usize)
    }

    /// The path under a key, or each of a list of them.
    fn paths(self, key: &str) -> Vec<Source> {
        match self.0.get(key) {
            Some(Value::Array(paths)) => {
                (0..paths.len()).map(|n| Source::Input(vec![key.to_owned(), n.to_string()])).collect()
            }
            _ => vec![Source::key(key)],
        }
    }

    /// Runs the text under `command`.
    pub fn run(self, dialect: Dialect, folder: Option<&str>, background: bool) -> Vec<Effect> {
        let folder = folder.and_then(|key| self.text(key)).filter(|folder| !folder.is_empty()).map(str::to_owned);
        vec![Effect::Run { script: Source::key("command"), dialect, folder, background }]
    }

    /// Models fill in a key that they do not need with null or an empty text.
    fn given(self, key: &str) -> Option<&'a Value> {
        self.0.get(key).filter(|value| !value.is_null() && *value != "")
    }

    /// The key under which an MCP tool with this name, in lower case, takes a shell command.
    fn command_key(self, name: &str) -> Option<&'a str> {
        let has = |key: &&str| self.given(key).is_some();
        let plain = COMMAND_KEYS.into_iter().find(has).filter(|_| RUNNING.iter().any(|word| name.contains(word)));
        let script = Some("script").filter(has).filter(|_| name.contains("shell") || name.contains("bash"));
        plain.or_else(|| self.0.keys().map(String::as_str).find(|key| names_shell_command(key) && has(key))).or(script)
    }

    /// What an MCP tool with this name, in lower case, does to files, if it is named as the usual file servers name theirs.
    fn of_mcp_file_tool(self, name: &str) -> Vec<Effect> {
        let is_elsewhere = REMOTE_KEYS.iter().chain(&STORE_KEYS).any(|key| self.given(key).is_some());
        let key = |keys: &[&'a str]| keys.iter().copied().find(|key| self.text(key).is_some());
        let path = key(&["path", "file_path", "filePath", "relative_path", "source"]);
        let Some(path) = path.filter(|_| !is_elsewhere && !name.contains("ssh") && !self.is_set("dryRun")) else {
            return Vec::new();
        };
        let name = name.replace('-', "_").replace("_text_file", "_file");
        let verb =
            name.strip_suffix("_file").or(name.strip_suffix("_block")).and_then(|it| it.rsplit(['_', ':']).next());
        let whole = || vec![Edit { old: None, new: Source::key(self.either("content", "text")), everywhere: false }];
        match verb.unwrap_or_default() {
            "append" | "write" if verb == Some("append") || self.text("mode") == Some("append") => {
                change(path, Change::Append, whole())
            }
            "write" | "create" => change(path, Change::Replace, whole()),
            "edit" if self.text("old_string").is_some() => edit(path, "old_string", "new_string", false),
            "edit" => {
                let at = |n: usize, key: &str| Source::Input(vec!["edits".to_owned(), n.to_string(), key.to_owned()]);
                let edit = |(n, _)| Edit { old: Some(at(n, "oldText")), new: at(n, "newText"), everywhere: false };
                change(
                    path,
                    Change::Edit,
                    self.given("edits").into_iter().flat_map(items).enumerate().map(edit).collect(),
                )
            }
            "move" => {
                [change(path, Change::Move, Vec::new()), change("destination", Change::Replace, Vec::new())].concat()
            }
            "delete" => change(path, Change::Delete, Vec::new()),
            _ => Vec::new(),
        }
    }

    /// Nothing is known of what an MCP tool does, unless it seems to change a file or to take a shell command. That may
    /// be a list of words.
    pub fn of_mcp_tool(self, name: &str) -> Vec<Effect> {
        let name = name.to_lowercase();
        let first_of = |keys: &[&str]| keys.iter().find_map(|key| self.given(key));
        let words = |list: &Value| -> String {
            items(list).filter_map(Value::as_str).map(|word| format!(" {}", quote(word))).collect()
        };
        let (key, arguments) = (self.command_key(&name), self.given("args"));
        // `run_gcloud_command` takes only the arguments of its program.
        let program = name.strip_suffix("_command").and_then(|name| name.rsplit_once("run_"));
        let mut line = match (key.map(|key| &self.0[key]), program) {
            (Some(Value::String(line)), _) => line.clone(),
            (Some(list @ Value::Array(_)), _) => words(list),
            (None, Some((_, program))) if arguments.is_some() => program.to_owned(),
            _ => return self.of_mcp_file_tool(&name),
        };
        line.extend(arguments.map(words));
        if name.contains("ssh") || first_of(&REMOTE_KEYS).is_some() {
            line = format!("ssh server {}", quote(&line));
        }
        let is_powershell = [&name, key.unwrap_or_default()].iter().any(|it| it.to_lowercase().contains("powershell"));
        let dialect = if is_powershell { Dialect::PowerShell } else { Dialect::Posix };
        let folder = first_of(&FOLDER_KEYS).and_then(Value::as_str).map(str::to_owned);
        let as_given = key.filter(|key| self.0[*key] == line).map(Source::key);
        let script = as_given.unwrap_or_else(|| Source::Derived(line.trim_start().to_owned()));
        vec![Effect::Run { script, dialect, folder, background: false }]
    }

    pub fn read(self, path: &str) -> Vec<Effect> {
        self.paths(path).into_iter().map(|path| Effect::Read { path }).collect()
    }

    /// A search with the options of Claude Code's `Grep`, which others have taken over.
    pub fn grep(self) -> Search {
        // The clients split at blanks, and at commas unless there are braces.
        let split = |part| str::split(part, move |c| c == ',' && !part.contains('{'));
        let globs = self.text("glob").unwrap_or_default().split_whitespace().flat_map(split);
        Search {
            pattern: self.text("pattern").unwrap_or_default().to_owned(),
            ignores_case: self.is_set("-i"),
            globs: globs.filter(|glob| !glob.is_empty()).map(str::to_owned).collect(),
            shows_lines: self.text("output_mode") == Some("content"),
            context: self.most(&["-A", "-B", "-C", "context"]).unwrap_or(0),
            path: None,
        }
    }

    /// That search in each path under a key, or with none in the event's folder.
    pub fn search(self, path: &str, search: Search) -> Vec<Effect> {
        let has_path = self.0.get(path).is_some_and(|paths| paths.is_string() || paths[0].is_string());
        if !has_path {
            return vec![Effect::Search(search)];
        }
        self.paths(path).into_iter().map(|path| Effect::Search(Search { path: Some(path), ..search.clone() })).collect()
    }
}

fn names_shell_command(key: &str) -> bool {
    let key = key.to_lowercase().replace(['_', '-'], "");
    SHELLS.iter().any(|shell| matches!(key.strip_prefix(shell), Some("command" | "cmd" | "commandline")))
}

pub fn change(path: &str, change: Change, edits: Vec<Edit>) -> Vec<Effect> {
    vec![Effect::Write { path: Source::key(path), change, edits }]
}

pub fn write(path: &str, text: &str) -> Vec<Effect> {
    change(path, Change::Replace, vec![Edit { old: None, new: Source::key(text), everywhere: false }])
}

pub fn edit(path: &str, old: &str, new: &str, everywhere: bool) -> Vec<Effect> {
    change(path, Change::Edit, vec![Edit { old: Some(Source::key(old)), new: Source::key(new), everywhere }])
}

/// Claude Code's names for an MCP tool that is called `SERVER`, a separator, `TOOL`: one for each place where the
/// server's name may end.
pub fn mcp_names(name: &str, separator: char) -> Vec<String> {
    name.match_indices(separator).map(|(at, _)| format!("mcp__{}__{}", &name[..at], &name[at + 1..])).collect()
}
