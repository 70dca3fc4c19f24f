//! What a command inherits from the commands around it: its shell, its input and its output.

use std::rc::Rc;

use super::stream::Printout;
use crate::shell::Dialect;
use crate::shell::command::{Output, Redirect};
use crate::shell::line::Successes;

#[derive(Clone, Default)]
pub struct Scope {
    pub dialect: Dialect,
    pub statement: usize,
    pub wrappers: Vec<String>,
    pub wrapped_by: Option<usize>,
    pub env: Vec<(String, String)>,
    pub redirects: Vec<Rc<Redirect>>,
    pub stdin: Printout,
    pub piped_from: Option<usize>,
    /// The channel that standard input comes from.
    pub input: Option<usize>,
    pub stdout: Sink,
    pub stderr: Sink,
    /// The commands that must have succeeded for the line to get here.
    pub after: Successes,
    pub after_failure: Option<usize>,
    pub repeats_while: Option<Rc<[usize]>>,
    /// How many shells deep this is. Only exported variables cross into another shell.
    pub shell: usize,
    /// The outermost of those shells that is on the same machine.
    pub first_local_shell: usize,
    /// This is a trap, or a function whose calls are not known. It runs at some later time.
    pub runs_later: bool,
    /// 0, unless this text may be walked again. Then each walk has a number of its own.
    pub round: usize,
    pub remote: bool,
    pub fed: bool,
    /// An outer shell has removed quotes from this text, and those are the ones that the views show.
    pub requoted: bool,
    /// This text did not parse as a whole, so none of it is data.
    pub all_code: bool,
}

/// Where output goes.
#[derive(Clone)]
pub enum Sink {
    Channel(usize),
    Other(Output),
}

impl Default for Sink {
    fn default() -> Sink {
        Sink::Other(Output::Shown)
    }
}

/// A pipe, or what a substitution captures.
#[derive(Default)]
pub struct Channel {
    pub is_pipe: bool,
    pub writers: Vec<usize>,
    /// The first command that has the pipe as its input.
    pub reader: Option<usize>,
}
