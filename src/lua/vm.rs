//! The VM of one run, what it knows about the call, and how Rust gives it values and functions.

use std::cell::{Cell, RefCell};
use std::collections::BTreeMap;
use std::rc::{Rc, Weak};
use std::sync::Arc;

use mlua::{Error, FromLuaMulti, IntoLua, IntoLuaMulti, Lua, LuaOptions, Result, StdLib, Table, Value};

use super::errors::Chunk;
use super::json;
use crate::effects::{Call, Field, File, Memory, Subject};
use crate::rules::{Checked, Origin, Rule};
use crate::shell::Line;

/// What the engine tells a predicate.
pub struct Request {
    pub call: Rc<Call>,
    pub origin: Arc<Origin>,
    pub checked: Option<Rc<Checked>>,
    pub captures: Vec<Option<String>>,
    /// The commands that the rule has matched, by their index in the line.
    pub matched: Vec<usize>,
    pub memory: Rc<Memory>,
    /// Whose state the predicate sees.
    pub owner: String,
    pub notes: Rc<Notes>,
}

/// What a predicate did besides answering.
#[derive(Default)]
pub struct Notes {
    pub printed: RefCell<Vec<String>>,
    /// It asked about files or a work tree, which a replay can only show as they are today.
    pub saw_files: Cell<bool>,
}

pub struct Vm {
    pub lua: Lua,
    /// The way back for the functions that `lua` owns.
    this: Weak<Vm>,
    pub call: Rc<Call>,
    pub request: Request,
    /// The file being tried: whether it is written, and its index among the call's writes or reads.
    file: Option<(bool, usize)>,
    /// The folders under the rule's `reads`.
    pub reads: Vec<String>,
    /// The rule has a test on `resulting_text`, so its captures may hold any part of the file.
    pub tests_whole_file: bool,
    /// It has called `block`, `ask` or the like, whether or not it goes on to return that.
    pub made_answer: Cell<bool>,
    pub chunks: RefCell<Vec<Chunk>>,
    /// The command that each table stands for, by the table's address, which a script cannot forge.
    pub commands: RefCell<BTreeMap<usize, (Rc<Line>, usize)>>,
    /// Keeps those tables alive, each under its command's address, and their metatable.
    pub command_tables: Table,
}

fn files(call: &Call, written: bool) -> &[File] {
    if written { call.writes() } else { call.reads() }
}

impl Vm {
    pub fn new(rule: &Rule, subject: Subject<'_>, request: Request) -> Result<Rc<Vm>> {
        let file = match subject {
            Subject::File(file) => files(&request.call, file.writes).element_offset(file).map(|n| (file.writes, n)),
            _ => None,
        };
        let lua = Lua::new_with(StdLib::STRING | StdLib::TABLE, LuaOptions::default())?;
        // Most predicates end before a collection would pay. The sandbox starts it for the others.
        lua.gc_stop();
        let command_tables = lua.create_table()?;
        Ok(Rc::new_cyclic(|this| Vm {
            lua,
            this: this.clone(),
            call: request.call.clone(),
            request,
            file,
            reads: rule.reads.clone(),
            tests_whole_file: rule.tests.iter().any(|test| test.field == Field::ResultingText),
            made_answer: Cell::new(false),
            chunks: RefCell::default(),
            commands: RefCell::default(),
            command_tables,
        }))
    }

    pub fn file(&self) -> Option<&File> {
        self.file.map(|(written, index)| &files(&self.call, written)[index])
    }

    /// The call's command line, if it has one.
    pub fn line(&self) -> Option<&Rc<Line>> {
        self.call.script().map(|script| &script.line)
    }

    pub fn note_look_at_files(&self) {
        self.request.notes.saw_files.set(true);
    }

    pub fn value(&self, value: impl IntoLua) -> Result<Value> {
        value.into_lua(&self.lua)
    }

    pub fn json(&self, value: &serde_json::Value) -> Result<Value> {
        json::to_lua(&self.lua, value)
    }

    pub fn function<A: FromLuaMulti, R: IntoLuaMulti>(
        &self,
        body: impl Fn(&Vm, A) -> Result<R> + 'static,
    ) -> Result<Value> {
        let this = self.this.clone();
        let run = move |_: &Lua, arguments| body(&*this.upgrade().ok_or(Error::CallbackDestructed)?, arguments);
        self.value(self.lua.create_function(run)?)
    }

    /// A metatable that gets each missing key from `get`, so that a predicate pays only for what it touches. `pairs`
    /// first fills in all of `keys`.
    pub fn lazy(
        &self,
        keys: impl Fn() -> Vec<String> + 'static,
        get: impl Fn(&Vm, &Table, &str) -> Result<Value> + 'static,
    ) -> Result<Table> {
        let index = self.function(move |vm, (table, key): (Table, Value)| {
            let Some(name) = key.as_string().and_then(|name| name.to_str().ok()) else { return Ok(Value::Nil) };
            let value = get(vm, &table, &name)?;
            table.raw_set(&key, &value)?;
            Ok(value)
        })?;
        let pairs = self.function(move |vm, table: Table| {
            keys().into_iter().try_for_each(|key| table.get::<Value>(key).map(drop))?;
            Ok((vm.lua.globals().get::<Value>("next")?, table, Value::Nil))
        })?;
        self.lua.create_table_from([("__index", index), ("__pairs", pairs)])
    }
}
