//! What the walk knows at one point of a line, and the small steps that all its parts share.

use std::cell::OnceCell;
use std::collections::{BTreeMap, BTreeSet};
use std::rc::Rc;

use super::functions::Functions;
use super::git_alias::GitAliases;
use super::place::Place;
use super::printout::Printout;
use super::scanned::Scanned;
use super::variables::{Meaning, Variables};
use crate::bounds::{MAX_CHOICES, MAX_FILLED_BYTES};
use crate::shell::line::{Fill, Line, Statement, Successes};
use crate::shell::marks::{DATA, FOREIGN, Flags, Marks, OUTER, PROSE, QUOTING};
use crate::shell::syntax::Span;
use crate::shell::text::Text;
use crate::shell::{Command, Dialect, MAX_NESTING, Output, Redirect, Setting};

/// The bounds on [`Repeats`].
const MAX_ROUNDS: usize = 256;
const MAX_REPEATED_BYTES: usize = 64 << 10;

pub struct Walk<'a> {
    pub line: Line,
    pub setting: Setting<'a>,
    pub place: Place,
    pub scope: Scope,
    pub depth: usize,
    pub variables: Variables,
    /// How often the line may assign each name. They are counted when a trap first needs to know.
    pub assignments: OnceCell<BTreeMap<String, usize>>,
    /// The text that each variable was last given, in any scope, in case it is run.
    pub texts_given: BTreeMap<String, Printout>,
    /// Each expansion so far, by where it begins in the line.
    pub expansions: BTreeMap<usize, Expansion>,
    pub bytes_to_fill: usize,
    pub choices_to_fill: usize,
    /// A text that several commands would run is walked once. It is known by its round, its start and itself.
    pub scripts_run: BTreeSet<(usize, usize, String)>,
    /// The pipes and substitutions so far.
    pub channels: Vec<Channel>,
    /// The commands that have succeeded if the last thing walked has.
    pub proved: Successes,
    /// An `exit` may end the line with success before its end.
    pub may_exit_early: bool,
    pub pipefail: bool,
    pub repeats: Repeats,
    pub git_aliases: GitAliases,
    pub functions: Functions,
    /// In PowerShell, the parameters that each variable with a hashtable stands for.
    pub tables: BTreeMap<String, Vec<Scanned>>,
}

/// What a command inherits from the commands around it: its shell, its input and its output.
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

/// Where output goes. The reader of a pipe is filled in when the walk ends, and until then it counts as discarded.
#[derive(Clone, Default)]
pub struct Sink {
    pub output: Output,
    pub channel: Option<usize>,
}

impl Sink {
    pub const NOWHERE: Sink = Sink { output: Output::Discarded, channel: None };

    pub fn pipe(channel: usize) -> Sink {
        Sink { channel: Some(channel), ..Sink::NOWHERE }
    }
}

/// A pipe, or what a substitution captures.
#[derive(Default)]
pub struct Channel {
    pub writers: Vec<usize>,
    /// The first command that has the pipe as its input.
    pub reader: Option<usize>,
}

pub struct Expansion {
    /// Its length as written.
    pub len: usize,
    pub meaning: Rc<Meaning>,
}

/// Text that is walked more than once: a function's body at each call, and a loop's for each folder that it enters.
/// Each round has commands of its own. The statements are shared, since they are parts of the text.
#[derive(Default)]
pub struct Repeats {
    rounds: usize,
    bytes: usize,
    /// The number of each statement that a round has met, by its start and end in the line.
    pub statements: BTreeMap<(usize, usize), usize>,
}

/// A script's text, and where the parser saw expansions in it.
#[derive(Clone, Copy)]
pub struct Source<'a> {
    pub text: &'a Text,
    pub expansions: &'a [Span],
}

impl<'a> Walk<'a> {
    pub fn new(text: &str, setting: Setting<'a>) -> Walk<'a> {
        Walk {
            line: Line { text: text.to_owned(), marks: Marks::new(text.len()), ..Line::default() },
            setting,
            place: Place::at(setting.cwd),
            scope: Scope { dialect: setting.dialect, ..Scope::default() },
            depth: 0,
            variables: Variables::default(),
            assignments: OnceCell::new(),
            texts_given: BTreeMap::new(),
            expansions: BTreeMap::new(),
            bytes_to_fill: MAX_FILLED_BYTES,
            choices_to_fill: MAX_CHOICES,
            scripts_run: BTreeSet::new(),
            channels: Vec::new(),
            proved: None,
            may_exit_early: false,
            pipefail: false,
            repeats: Repeats::default(),
            git_aliases: GitAliases::default(),
            functions: Functions::default(),
            tables: BTreeMap::new(),
        }
    }

    /// Runs `inner` one level deeper, and then restores the scope.
    pub fn nested<T: Default>(&mut self, inner: impl FnOnce(&mut Self) -> T) -> T {
        if self.depth >= MAX_NESTING {
            self.give_up();
        }
        if self.line.too_deep {
            return T::default();
        }
        let outer = self.scope.clone();
        self.depth += 1;
        let result = inner(self);
        self.depth -= 1;
        self.scope = outer;
        result
    }

    pub fn give_up(&mut self) {
        self.line.too_deep = true;
        self.line.incomplete = true;
    }

    /// Runs `inner` in another process, whose `cd`, variables and options do not last.
    pub fn subshell<T>(&mut self, inner: impl FnOnce(&mut Self) -> T) -> T {
        let (place, moment, pipefail) = (self.place.clone(), self.variables.moment(), self.pipefail);
        let result = inner(self);
        self.place = place;
        self.variables.undo(moment);
        self.pipefail = pipefail;
        result
    }

    pub fn nested_subshell<T: Default>(&mut self, inner: impl FnOnce(&mut Self) -> T) -> T {
        self.nested(|walk| walk.subshell(inner))
    }

    /// Runs a body that may stop at any point. It gives the names of the variables that end with it.
    pub fn uncertain(&mut self, body: impl FnOnce(&mut Self) -> BTreeSet<String>) {
        let (moment, place) = (self.variables.moment(), self.place.clone());
        let locals = body(self);
        self.variables.restore(moment, locals.iter().map(String::as_str));
        self.variables.make_optional(moment);
        if self.place != place {
            self.place = Place::default();
        }
    }

    /// Whether so many more bytes may be walked again.
    pub fn may_repeat(&mut self, bytes: usize) -> bool {
        self.repeats.bytes += bytes;
        self.repeats.rounds < MAX_ROUNDS && self.repeats.bytes <= MAX_REPEATED_BYTES
    }

    pub fn begin_round(&mut self) {
        self.repeats.rounds += 1;
        self.scope.round = self.repeats.rounds;
    }

    pub fn statement(&mut self) -> &mut Statement {
        &mut self.line.statements[self.scope.statement]
    }

    /// Lets `^` match at this word too.
    pub fn start_at(&mut self, word: &Scanned) {
        self.statement().starts.extend(word.extent.as_ref().map(|extent| extent.start));
    }

    /// Lets patterns see these values in the place of `span`, beside those of earlier rounds.
    pub fn fill(&mut self, span: Span, mut values: Vec<String>) {
        let earlier = self.line.fills.remove(&span.start);
        if let Some(earlier) = earlier.filter(|fill| self.scope.round > 0 && fill.end == span.end) {
            values.retain(|value| !earlier.values.contains(value));
            values.splice(0..0, earlier.values);
        }
        self.line.fills.insert(span.start, Fill { end: span.end, values });
    }

    pub fn open_channel(&mut self) -> usize {
        self.channels.push(Channel::default());
        self.channels.len() - 1
    }

    /// The commands that write to a channel, without their wrappers.
    pub fn writers(&self, channel: usize) -> Vec<usize> {
        let writers = self.channels[channel].writers.iter().copied();
        writers.filter(|writer| !self.line.commands[*writer].is_wrapper).collect()
    }

    /// A command with no words, in the present scope.
    pub fn blank_command(&self) -> Command {
        let scope = &self.scope;
        let statement = &self.line.statements[scope.statement];
        Command {
            dialect: scope.dialect,
            statement: scope.statement,
            at: statement.span.start,
            span: statement.span.clone(),
            order: self.line.commands.len(),
            env: scope.env.clone(),
            cwd: self.place.cwd.clone(),
            remote: scope.remote,
            wrappers: scope.wrappers.clone(),
            wrapped_by: scope.wrapped_by,
            fed: scope.fed,
            redirects: scope.redirects.clone(),
            output: scope.stdout.output.clone(),
            stdin: scope.stdin.exactly(),
            piped_from: scope.piped_from,
            reads_pipe: scope.input.is_some(),
            after: scope.after,
            programs: Some(self.setting.programs.clone()),
            after_failure: scope.after_failure,
            repeats_while: scope.repeats_while.clone(),
            ..Command::default()
        }
    }

    /// Adds a command to the line, and connects its input and output.
    pub fn add(&mut self, command: Command) -> usize {
        let index = self.line.commands.len();
        if let Some(channel) = self.scope.stdout.channel {
            self.channels[channel].writers.push(index);
        }
        if let Some(channel) = self.scope.input.filter(|_| !command.is_wrapper) {
            self.channels[channel].reader.get_or_insert(index);
        }
        self.line.commands.push(command);
        index
    }

    pub fn mark(&mut self, text: &Text, range: Span, clear: Flags, set: Flags) {
        for part in text.written(range) {
            self.line.marks.change(part, clear, set);
        }
    }

    /// Takes back any mark as data, and drops the quoting that stands between the pieces of `text`.
    pub fn mark_code(&mut self, text: &Text) {
        let mut previous_end = None;
        for part in text.written(text.all()) {
            let gap = self.line.marks.flags.get_mut(previous_end.unwrap_or(part.start)..part.start);
            for flags in gap.unwrap_or_default().iter_mut().filter(|flags| **flags & QUOTING != 0) {
                *flags = *flags & !DATA | OUTER;
            }
            previous_end = Some(part.end);
            self.line.marks.change(part, DATA | PROSE | FOREIGN, 0);
        }
    }

    /// Makes a range of a text part of the present statement.
    pub fn own(&mut self, text: &Text, range: Span) {
        text.written(range).for_each(|part| self.line.marks.own(part, self.scope.statement));
    }
}
