//! What is known about a script while it is read: its variables, its own functions, and its effects.

use std::collections::HashMap;

use super::bindings::Imports;
use super::library::parent;
use super::value::Value;
use super::{Access, Data, Effect};
use crate::shell::programs::{Language, Role};

/// After this many, further accesses count as one of an unknown file.
pub const MAX_EFFECTS: usize = 20_000;
/// A longer string is no path.
const MAX_PATH: usize = 1024;

/// All variables share one scope.
#[derive(Default)]
pub struct Script<'s> {
    pub env: &'s [(String, String)],
    /// What it finds in `sys.argv` and the like.
    pub arguments: Vec<&'s str>,
    pub source: &'s str,
    pub language: Language,
    pub may_spawn: bool,
    pub imports: Imports<'s>,
    pub variables: HashMap<String, Value>,
    /// For each of its own functions, the arguments of each call.
    pub calls: HashMap<String, Vec<Vec<Value>>>,
    /// Where `chdir` has led.
    pub folder: Option<Value>,
    /// The variable that the last `if` narrowed down, and what it held before.
    pub before_narrowing: Option<(String, Value)>,
    /// In a language whose grammar is not known, the value of each operand.
    pub operands: Vec<Value>,
    pub effects: Vec<Effect>,
    pub depth: usize,
    pub is_evaluating: bool,
}

impl Script<'_> {
    /// A name that is not called, and is no variable of the script.
    pub fn property(&self, owner: &str, receiver: Option<&Value>, name: &str) -> Value {
        match (receiver, name) {
            (Some(table), "parsed") => table.clone(),
            (Some(table), _) if table.is_settings => self.setting(table, &Value::text(name)),
            (_, "environ" | "environb" | "ENV" | "$ENV" | "$_ENV" | "ENVIRON") => Value::settings(Data::Environment),
            (Some(_), "env") if matches!(owner, "process" | "Bun" | "Deno" | "meta") => {
                Value::settings(Data::Environment)
            }
            (Some(path), "parent") => parent(path),
            (None, "__dirname") => Value::text("."),
            _ => Value::default(),
        }
    }

    /// One entry of a table of settings. Its text is known if the line sets it.
    pub fn setting(&self, table: &Value, key: &Value) -> Value {
        let given = self.env.iter().rfind(|(name, _)| Some(name.as_str()) == key.only());
        let value = match key.only() {
            Some("HOME") => Value::text("~"),
            Some("PWD") => Value::text("."),
            _ => given.map(|(_, value)| Value::text(value)).unwrap_or_default(),
        };
        match key.words() {
            names if names.iter().all(|name| name.known) => {
                value.holding(names.into_iter().map(|it| Data::Variable(it.text)))
            }
            _ => value.with([table]),
        }
    }

    /// Adds to what a variable holds, as `+=` and `append` do.
    pub fn add_to(&mut self, variable: &str, added: &Value) {
        let before = self.variables.get(variable).cloned().unwrap_or_default();
        if !before.is_settings && !variable.is_empty() && !self.property("", None, variable).is_settings {
            self.variables.insert(variable.to_owned(), before.followed_by(added));
        }
    }

    /// Where its input has gone is not followed, so whatever it prints may hold that.
    pub fn show(&mut self, value: &Value) {
        self.effects.extend(value.data.iter().cloned().chain([Data::Input]).map(Effect::Shows));
    }

    pub fn placed(&self, path: &Value) -> Value {
        self.folder.as_ref().map_or_else(|| path.clone(), |folder| folder.joined(path))
    }

    pub fn access(&mut self, path: &Value, role: Role, recursive: bool, source: Option<&Value>) {
        let source = source.map(|source| self.placed(source)).filter(|source| source.only().is_some());
        let source = source.and_then(|source| source.words().pop());
        let fits = self.effects.len() < MAX_EFFECTS && path.words().iter().all(|word| word.text.len() <= MAX_PATH);
        let paths = if fits { self.placed(path) } else { Value::default() }.words().into_iter();
        let access = |path| Effect::File(Access { path, role, recursive, source: source.clone(), texts: Vec::new() });
        self.effects.extend(paths.map(access));
    }

    /// Puts a text into the files of these effects.
    pub fn write(&mut self, effects: std::ops::Range<usize>, text: &Value) {
        let file = |effect| if let &mut Effect::File(ref mut access) = effect { Some(access) } else { None };
        let mut files: Vec<&mut Access> =
            self.effects.get_mut(effects).into_iter().flatten().filter_map(file).collect();
        for text in text.texts.iter() {
            let is_own = |file: &Access| text.beside.contains(&file.path.text);
            let has_own = files.iter().any(|file| is_own(file));
            let takers = files.iter_mut().filter(|file| (!has_own || is_own(file)) && file.texts.len() < MAX_EFFECTS);
            takers.for_each(|file| file.texts.push(text.clone()));
        }
        if files.iter().any(|file| file.path.text.starts_with("/dev/std")) {
            self.show(text);
        }
    }

    /// A path that was not followed, as in `files.each { |f| File.delete(f) }`, may be any of these.
    pub fn change_all_if_any_is_unknown(&mut self, values: &[Value]) {
        let mut changes = Vec::new();
        for effect in &self.effects {
            if let Effect::File(Access { path, role, recursive, .. }) = effect
                && path.text.starts_with(super::UNKNOWN)
                && !changes.contains(&(*role, *recursive))
            {
                changes.push((*role, *recursive));
            }
        }
        // A mode such as `"w"` is no path.
        let is_path = |text: &str| text.len() > 2 && !text.contains('\n') || text.contains(['.', '*']);
        for value in
            values.iter().filter(|value| !value.is_unknown() && value.words().iter().any(|word| is_path(&word.text)))
        {
            let is_glob = value.words().iter().any(|word| word.text.contains('*'));
            let paths = if is_glob { value.as_glob() } else { value.clone() };
            changes.iter().for_each(|(role, recursive)| self.access(&paths, *role, *recursive, None));
        }
    }
}
