//! Source text in another language, as a list of [`Effect`]s. File rules, secrets, SQL and the commands that a script
//! starts are all questions on that list.
//!
//! This is no interpreter. It reads the source from top to bottom, and follows strings and secrets through variables,
//! loops and the parameters of the script's own functions to the calls that have an effect. So it finds `a.ts` in:
//!
//! ```python
//! def edit(path): Path(path).write_text("…")
//! for name in ["a"]: edit(f"{name}.ts")
//! ```
//!
//! It knows the grammar of Python and JavaScript. Other languages go through the same reader, and what it cannot follow
//! there counts against the script: if that changes an unknown file it changes every path that it spells, and if it
//! prints it shows every variable that it reads.

pub mod awk;
mod bindings;
mod files;
mod insertions;
pub mod jq;
mod library;
pub mod python;
mod reader;
mod script;
mod tokens;
mod value;

use std::rc::Rc;

pub use insertions::{insertions, perl_substitution};
pub use tokens::bare;
pub use value::UNKNOWN;

use super::programs::{Language, Role};
use super::{Command, is_in_name};

mod listed {
    include!(concat!(env!("OUT_DIR"), "/inline-names.rs"));
}

pub enum Effect {
    File(Access),
    /// It starts a command, whose words a shell joins and splits again if `has_shell`.
    Spawn {
        words: Vec<Word>,
        has_shell: bool,
    },
    Shows(Data),
    /// It gives this text to a database.
    Query(String),
}

/// One thing that the source does to a file.
pub struct Access {
    pub path: Word,
    /// What a program would call the path in the table: `Read`, `Write`, `Delete` and so on.
    pub role: Role,
    pub recursive: bool,
    /// What is copied or moved here.
    pub source: Option<Word>,
    /// The script's own strings that it puts there.
    pub texts: Vec<Insertion>,
}

/// A string that the script puts together, such as a path.
#[derive(Clone)]
pub struct Word {
    /// It has [`UNKNOWN`] for each part that is not known.
    pub text: Rc<str>,
    pub glob: bool,
    pub known: bool,
    /// Where in the source it begins.
    pub at: Option<usize>,
}

#[derive(Clone, Default, PartialEq, Eq, PartialOrd, Ord)]
pub struct Insertion {
    /// Where in the source it stands, which keeps them in order.
    at: usize,
    pub new: Rc<str>,
    /// What it takes the place of.
    pub old: Option<Rc<str>>,
    /// The strings of its tuple or its call. In `edit("a.ts", "old", "new")`, the text is for `a.ts` alone.
    beside: Vec<Rc<str>>,
}

/// What may be secret.
#[derive(Clone, PartialEq, Eq, PartialOrd, Ord)]
pub enum Data {
    /// Its standard input, and the files that it reads.
    Input,
    Environment,
    Variable(Rc<str>),
    /// The settings in this file, as `dotenv_values()` loads them.
    Settings(Rc<str>),
}

/// What a source does when this command runs it.
pub fn effects(command: &Command, source: &str) -> Vec<Effect> {
    match command.usage().language {
        Some(Language::Jq) => jq::shown(source).into_iter().map(Effect::Shows).collect(),
        Some(Language::Sed) => Vec::new(),
        language => reader::read(command, source, language.unwrap_or_default()),
    }
}

/// Whether a source names any way to start a process. Only then is it more than data to a rule's pattern.
pub fn may_spawn(source: &str) -> bool {
    let bare = |(at, _): (usize, &str)| !source[..at].ends_with(|c: char| is_in_name(c) || c == '.');
    listed::SPAWN_SIGNS.iter().any(|sign| source.contains(sign))
        || listed::BARE_SPAWN_SIGNS.iter().any(|sign| source.match_indices(sign).any(bare))
}
