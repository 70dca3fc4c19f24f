//! Lua predicates, and the only module that knows `mlua`.
//!
//! Each run gets a new VM, so no rule can change what another sees and each has its own limits. Everything in
//! the API is made on first use. The limits here give a good message in the ordinary case; only the process's
//! deadline is a guarantee, since a script can also hang inside one library call.

mod answer;
mod api;
mod check;
mod errors;
mod hints;
mod json;
mod lazy;
mod sandbox;
mod types;

use std::cell::{Cell, RefCell};
use std::path::PathBuf;
use std::rc::Rc;
use std::sync::Arc;

pub use check::check;
use mlua::{MultiValue, Value};
pub use sandbox::skip_clean_up;

use crate::call::{Call, File, Memory, Subject};
use crate::diagnostic::Diagnostic;
use crate::event::Object;
use crate::rule::{Action, Origin, Predicate, Rule};

/// The source of the bundled modules and the type definitions, for editors.
pub static BUNDLED: include_dir::Dir<'_> = include_dir::include_dir!("$CARGO_MANIFEST_DIR/lua");

/// What a predicate returned.
pub enum Answer {
    NoOpinion,
    /// The rule's own action and body, and perhaps a sentence to go before the body.
    AsDeclared(Option<String>),
    Say(Action, Option<String>),
    Approve(Option<Listed>),
    Rewrite(Rewritten, Option<String>),
}

pub enum Rewritten {
    /// The tool's whole input.
    Input(Object),
    Output(Vec<String>),
}

/// The commands that a predicate approves, by their index in the line.
pub struct Listed {
    pub commands: Vec<usize>,
    /// It also approves whatever variables and functions the line defines.
    pub assignments: bool,
}

pub struct Request<'a> {
    pub call: &'a Rc<Call>,
    pub rule: &'a Rule,
    pub subject: Subject<'a>,
    pub captures: Vec<Option<String>>,
    /// The commands that the rule has matched, by their index in the line.
    pub matched: Vec<usize>,
    pub memory: &'a Rc<Memory>,
    /// Whose state the predicate sees.
    pub owner: String,
}

/// What the API's functions share during one run.
struct Context {
    call: Rc<Call>,
    /// The file being tried: whether it is written, and its index among the call's writes or reads.
    file: Option<(bool, usize)>,
    captures: Vec<Option<String>>,
    matched: Vec<usize>,
    memory: Rc<Memory>,
    owner: String,
    origin: Arc<Origin>,
    reads: Vec<String>,
    notes: RefCell<Notes>,
    /// It has called `block`, `ask` or the like, whether or not it goes on to return that.
    made_objection: Cell<bool>,
    /// The user's code that has been loaded, for error messages.
    chunks: RefCell<Vec<Chunk>>,
    commands: api::command::Registry,
}

/// What a predicate did besides answering.
#[derive(Default)]
pub struct Notes {
    pub printed: Vec<String>,
    /// It asked about files or a work tree, which a replay can only show as they are today.
    pub saw_files: bool,
}

struct Chunk {
    name: String,
    path: PathBuf,
    /// Padded so that its lines are the file's.
    code: String,
}

fn files(call: &Call, written: bool) -> &[File] {
    if written { call.writes() } else { call.reads() }
}

impl Context {
    fn file(&self) -> Option<&File> {
        self.file.map(|(written, index)| &files(&self.call, written)[index])
    }

    fn subject(&self) -> Subject<'_> {
        self.file().map_or_else(|| self.call.subject(), Subject::File)
    }
}

pub fn run(predicate: &Predicate, request: Request<'_>, notes: &mut Notes) -> Result<Answer, Diagnostic> {
    let file = match request.subject {
        Subject::File(file) => files(request.call, file.writes).element_offset(file).map(|index| (file.writes, index)),
        _ => None,
    };
    let context = Rc::new(Context {
        call: request.call.clone(),
        file,
        captures: request.captures,
        matched: request.matched,
        memory: request.memory.clone(),
        owner: request.owner,
        origin: request.rule.origin.clone(),
        reads: request.rule.reads.clone(),
        notes: RefCell::new(std::mem::take(notes)),
        made_objection: Cell::new(false),
        chunks: RefCell::default(),
        commands: Default::default(),
    });

    let outcome = sandbox::run(&context, |lua| {
        let mut returned: MultiValue = sandbox::load(lua, &context.chunks, predicate)?.call(())?;
        if let Some(Value::Function(function)) = returned.front() {
            let globals = lua.globals();
            returned = function.call((globals.get::<Value>("input")?, globals.get::<Value>("call")?))?;
        }
        answer::read(lua, &context, returned)
    });
    *notes = context.notes.take();
    let answer = outcome.map_err(|error| errors::diagnose(&error, &context.chunks.borrow(), predicate))?;
    let is_silent = matches!(answer, Answer::NoOpinion | Answer::Say(Action::Allow, _));
    if is_silent && (context.made_objection.get() || check::ends_in_function(&predicate.code)) {
        return check::lost_answer(request.rule, predicate).map_or(Ok(answer), Err);
    }
    Ok(answer)
}
