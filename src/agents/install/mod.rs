//! Adds, mends and removes steerhook's handlers in a settings file.
//!
//! The file is edited as a tree of its own text, so comments, layout and numbers stay as the user wrote them.
//! New handlers go last, since Codex knows a reviewed handler by its position.

pub mod probe;
pub mod program;

use std::fs::File;
use std::io;
use std::path::{Path, PathBuf};

use jsonc_parser::cst::{CstArray, CstNode, CstObject};
use serde_json::{Value, json};

use crate::agents::json::{entries, input, property, property_or, put};
use crate::agents::setup::file::SettingsFile;
use crate::agents::setup::handler::{self, Form, Handler};
use crate::agents::setup::{Scope, Timeout, has_tool, joined};
use crate::agents::{Agent, Trigger};
use crate::world::disk;

/// Keeps any other `install` or `uninstall` waiting until the file is dropped.
pub fn lock() -> io::Result<File> {
    // A project is no place for a lock file, and a CI job may have no home to write to.
    let own = disk::state_folder().filter(|folder| disk::create_private(folder).is_ok());
    let path = own.unwrap_or_else(std::env::temp_dir).join("steerhook-install.lock");
    let file = disk::private_file().open(path)?;
    file.lock()?;
    Ok(file)
}

/// Gives a settings file its new text. One that `install` made is removed instead, once it holds nothing.
pub fn save(old: &SettingsFile, text: &str) -> io::Result<()> {
    let (path, new) = (&old.path, SettingsFile::parse(&old.path, text.to_owned())?);
    // A file is saved by replacing it, which its permissions would not prevent.
    if path.metadata().is_ok_and(|found| found.permissions().readonly()) {
        return Err(io::Error::other("it is read-only"));
    }
    // A note says that `install` made the file. If the hook has left it by other means, it may be a new one.
    let note = disk::state_file("made", path.as_os_str().as_encoded_bytes());
    let has_hook = |file: &SettingsFile| !handler::ours(&file.values).is_empty();
    let is_made = !path.exists() || note.as_ref().is_some_and(|note| note.exists()) && has_hook(old);
    let is_ours = (is_made || path.file_stem() == Some("steerhook".as_ref())) && !path.is_symlink();
    let is_empty = !new.has_comments && [json!({}), json!({ "version": 1 })].contains(&new.values);
    if is_ours && is_empty { std::fs::remove_file(path) } else { disk::save(path, text.as_bytes()) }?;
    if let Some(note) = note {
        let _ = if is_ours && has_hook(&new) { disk::save_private(&note, b"") } else { std::fs::remove_file(note) };
    }
    Ok(())
}

/// What a file is to register.
pub struct Registration<'a> {
    pub agent: &'a Agent,
    pub scope: Scope,
    pub program: &'a str,
}

impl Registration<'_> {
    /// The file's text with the hook registered for each event.
    pub fn add_to(&self, file: &SettingsFile) -> io::Result<String> {
        let setup = self.agent.setup;
        check_version(self.agent, file)?;
        let is_list = |event: &str| file.values["hooks"].get(event).is_none_or(Value::is_array);
        if !file.values.get("hooks").is_none_or(Value::is_object) || !self.agent.hooks.iter().all(|it| is_list(it.0)) {
            let cause = "`hooks` is not an object that holds a list for each event";
            return Err(io::Error::other(format!("{}: {cause}", file.path.display())));
        }
        let tree = file.tree()?;
        let root = tree.object_value_or_set();
        if setup.has_version {
            property_or(&root, "version", &json!(1));
        }
        let hooks = property_or(&root, "hooks", &json!({})).object_value_or_set();

        let existing = handler::ours(&file.values);
        let (kept, spare) = self.kept_and_spare(&existing);
        for handler in &kept {
            // The short time-out is what 0.2.0 wrote. Any other is the user's choice.
            let outdated = self.agent.hook(&handler.event).filter(|_| setup.timeout.of(handler) == Timeout::SHORT);
            let timeout = outdated.map(|(_, trigger)| setup.timeout.keys(trigger));
            set_keys(&hooks, handler, &joined(self.working_command(handler), timeout.unwrap_or_default()));
        }
        // If the user has wrapped the command, a new event gets the same wrapper.
        let for_calls = kept.iter().find(|handler| handler.event == self.agent.hooks[0].0);
        let for_new_event = for_calls.map(|handler| self.working_command(handler)).unwrap_or_else(|| {
            let form = (setup.form)(self.scope, None);
            form.keys(self.program, &self.arguments(form))
        });
        for &(event, trigger) in self.agent.hooks {
            if !(setup.rejects)(event) && kept.iter().all(|handler| handler.event != event) {
                let list = property_or(&hooks, event, &json!([])).array_value_or_set();
                list.append(input(&self.entry(trigger, for_new_event.clone())));
            }
        }
        remove(&hooks, &spare);
        Ok(file.with(&tree, setup.plugin))
    }

    /// The arguments that the hook is started with.
    fn arguments(&self, form: Form) -> Vec<&'static str> {
        let option = self.agent.setup.option_in_shell.filter(|_| form == Form::Posix && cfg!(unix));
        ["hook"].into_iter().chain(self.agent.options(self.scope)).chain(option).collect()
    }

    /// A new item for an event's list, around the keys that hold the command.
    fn entry(&self, trigger: Trigger, command: Value) -> Value {
        let setup = self.agent.setup;
        // In a project's settings that would lock out a teammate who has not installed steerhook yet.
        let fails_closed = trigger == Trigger::Call && self.scope == Scope::User;
        let handler = joined(joined(command, setup.timeout.keys(trigger)), (setup.more_keys)(fails_closed));
        let matcher = if has_tool(trigger) { json!({ "matcher": "*" }) } else { json!({}) };
        if setup.has_version { handler } else { joined(matcher, json!({ "hooks": [handler] })) }
    }

    /// The handlers to keep, and those that would only repeat one of them or upset the client.
    fn kept_and_spare<'h>(&self, existing: &'h [Handler]) -> (Vec<&'h Handler>, Vec<&'h Handler>) {
        let covers_all = |handler: &Handler| {
            self.agent.hook(&handler.event).is_none_or(|(_, trigger)| handler.narrowing(trigger).is_none())
        };
        // The best come first, so that they are the ones kept.
        let mut by_merit: Vec<&Handler> = existing.iter().collect();
        by_merit.sort_by_key(|handler| (!covers_all(handler), handler.is_dead(), handler.is_plain()));
        let (mut kept, mut spare) = (Vec::<&Handler>::new(), Vec::new());
        for handler in by_merit {
            let repeats = kept.iter().any(|other| {
                other.event == handler.event
                    && (covers_all(other) || other.keys == handler.keys && other.matcher == handler.matcher)
            });
            if (self.agent.setup.rejects)(&handler.event) || repeats && (handler.is_plain() || handler.is_dead()) {
                spare.push(handler);
            } else {
                kept.push(handler);
            }
        }
        (kept, spare)
    }

    /// The keys that hold a handler's command, once it runs a program that works.
    fn working_command(&self, handler: &Handler) -> Value {
        let form = (self.agent.setup.form)(self.scope, Some(handler.form));
        let arguments = self.arguments(form);
        if handler.is_plain() {
            // `steerhook` and `~/bin/steerhook` are the user's way to share settings between machines.
            let is_users_spelling = !Path::new(handler.program()).is_absolute();
            let is_sound = |file: PathBuf| program::lasts(&file) && !program::is_launcher(&file);
            let works = !handler.is_dead() && handler.location().is_none_or(is_sound);
            let is_current = handler.words[1..] == arguments && handler.form == form;
            if !is_users_spelling || !works || !is_current {
                return form.keys(self.program, &arguments);
            }
        }
        let mut keys = json!({ "type": "command", handler.command_key: handler.command() });
        if let Form::Direct(_) = handler.form {
            keys["args"] = handler.keys["args"].clone();
        }
        if handler.is_dead() {
            self.replace_program(handler, &mut keys);
        }
        keys
    }

    /// Replaces the program inside a command that the user has wrapped.
    fn replace_program(&self, handler: &Handler, keys: &mut Value) {
        let old = handler.program();
        if let Form::Direct(key) = handler.form {
            let mut words = handler.words.iter().map(|word| if word == old { self.program } else { word });
            keys[key] = words.next().into();
            keys["args"] = words.collect();
            return;
        }
        let spellings = [handler.form.quote(old), format!("'{old}'"), format!("\"{old}\""), old.to_owned()];
        let line = handler.command();
        if let Some(written) = spellings.iter().map(|it| format!("{it} hook")).find(|it| line.contains(it)) {
            let new = format!("{} hook", handler.form.quote(self.program));
            keys[handler.command_key] = line.replacen(&written, &new, 1).into();
        }
    }
}

fn check_version(agent: &Agent, file: &SettingsFile) -> io::Result<()> {
    if agent.setup.has_version { disk::check_format(&file.path, &file.values) } else { Ok(()) }
}

/// The file's text without what `install` added. A handler that the user has wrapped stays, unless it is dead.
pub fn unregistered(agent: &Agent, file: &SettingsFile) -> io::Result<String> {
    check_version(agent, file)?;
    let handlers = handler::ours(&file.values);
    let removable: Vec<&Handler> = handlers.iter().filter(|handler| handler.is_plain() || handler.is_dead()).collect();
    let tree = file.tree()?;
    let hooks = tree.object_value().and_then(|root| property(&root, "hooks"));
    let Some(hooks) = hooks.filter(|_| !removable.is_empty()) else { return Ok(file.text.clone()) };
    remove(&hooks.object_value_or_set(), &removable);
    if holds_nothing(&hooks.object_value_or_set().into()) {
        hooks.remove();
    }
    Ok(file.with(&tree, agent.setup.plugin))
}

fn list(object: &CstObject, name: &str) -> Option<CstArray> {
    property(object, name)?.array_value()
}

/// A handler's item in its event's list, and the handler itself, which may be that item.
fn nodes(hooks: &CstObject, handler: &Handler) -> Option<(CstObject, CstObject)> {
    let item = list(hooks, &handler.event)?.elements().get(handler.position)?.as_object()?;
    let own = match handler.position_in_group {
        Some(at) => list(&item, "hooks")?.elements().get(at)?.as_object()?,
        None => item.clone(),
    };
    Some((item, own))
}

fn set_keys(hooks: &CstObject, handler: &Handler, command: &Value) {
    let Some((_, node)) = nodes(hooks, handler) else { return };
    for (key, value) in entries(command).filter(|(key, value)| handler.keys[key] != **value) {
        put(&node, &[key], Some(value));
    }
    for key in [handler.command_key, "args"].into_iter().filter(|key| command.get(key).is_none()) {
        put(&node, &[key], None);
    }
}

/// Whether a list or an object has neither an item nor a comment.
fn holds_nothing(node: &CstNode) -> bool {
    node.children_exclude_trivia_and_tokens().is_empty() && !node.children().iter().any(CstNode::is_comment)
}

/// Removes handlers, then the groups and the events that held nothing else.
fn remove(hooks: &CstObject, handlers: &[&Handler]) {
    // Positions shift with each removal, so all are looked up first.
    let found: Vec<_> = handlers.iter().filter_map(|handler| Some((handler, nodes(hooks, handler)?))).collect();
    for (handler, (item, own)) in found {
        own.remove();
        if handler.position_in_group.is_some() && list(&item, "hooks").is_some_and(|it| holds_nothing(&it.into())) {
            item.remove();
        }
        if list(hooks, &handler.event).is_some_and(|it| holds_nothing(&it.into())) {
            put(hooks, &[&handler.event], None);
        }
    }
}
