//! One command that a line runs: its words, where it runs, and where its input and output are.

use std::borrow::Cow;
use std::cell::OnceCell;
use std::ops::Range;
use std::rc::Rc;
use std::sync::Arc;

use super::Dialect;
use super::filled::combinations;
use super::line::Successes;
use super::text::Text;
use super::word::Word;
use crate::bounds::MAX_VALUES;
use crate::shell::programs::{Arguments, Layout, Programs, Role, Trait, Usage};
use crate::text::paths;

#[derive(Debug, Default)]
pub struct Command {
    /// Its one name, whatever its folder, `.exe` or letter case. Empty for a redirection that has no command.
    pub program: String,
    /// The program word, folder included.
    pub path: Word,
    pub args: Vec<Word>,
    /// The file that it runs, if it is a shell or an interpreter.
    pub script: Option<ScriptFile>,
    pub dialect: Dialect,
    /// As written in its own script, from its assignments and wrappers to its last word.
    pub text: Rc<str>,
    /// Where each word of `text` ends.
    pub word_ends: Rc<[usize]>,
    /// Where each command that a plain prefix runs begins in `text`.
    pub prefixed: Vec<usize>,
    pub statement: usize,
    /// Where its program stands in the line.
    pub at: usize,
    /// The part of the line from its program to its last word.
    pub span: Range<usize>,
    /// Its turn among the line's commands. In `rm $(ls)`, `rm` is written first and `ls` runs first.
    pub order: usize,
    pub env: Vec<(String, String)>,
    /// `None` if unknown or remote.
    pub cwd: Option<Rc<str>>,
    pub remote: bool,
    /// What runs it, outermost first: `sudo`, `uv run`, `bash`.
    pub wrappers: Vec<String>,
    /// It only runs the command that follows it in the line's commands.
    pub is_wrapper: bool,
    /// The command that runs it: a wrapper, a shell, or `find`.
    pub wrapped_by: Option<usize>,
    /// `xargs`, `find -exec` or the like adds arguments.
    pub fed: bool,
    /// Its own, and those of the compound commands around it.
    pub redirects: Vec<Rc<Redirect>>,
    /// The redirections that are opened for it. Each of the line's is listed on one command only.
    pub opens: Vec<Opened>,
    pub stdin: Option<Rc<Text>>,
    pub piped_from: Option<usize>,
    /// Its standard input is a pipe, from one command or from several.
    pub reads_pipe: bool,
    pub output: Output,
    pub printed: Option<Printed>,
    /// If the line succeeds, this command has run and succeeded. Not so in `test | tail` or `test || true`.
    pub proven: bool,
    pub(super) after: Successes,
    /// It runs only if this command has failed, as in `test -f a || cp b a`, or after `else`.
    pub after_failure: Option<usize>,
    /// The innermost `while` or `until` loop around it, as the commands of that loop's condition.
    pub repeats_while: Option<Rc<[usize]>>,
    /// The queries and the source text in another language that it is given, by argument or on standard input.
    pub texts: Vec<(Role, Rc<Text>)>,
    pub(super) usage: Usage,
    /// The table that its arguments are read by.
    pub(super) programs: Option<Arc<Programs>>,
    pub(super) layout: OnceCell<Layout>,
}

/// `deploy.sh` in `bash scripts/deploy.sh prod`.
#[derive(Debug)]
pub struct ScriptFile {
    /// The `program` that it would be if it were run by itself.
    pub name: String,
    /// Its place in the command's `args`.
    pub(super) word: usize,
}

/// Where a command's standard output goes.
#[derive(Debug, Clone, Default)]
pub enum Output {
    /// To the agent.
    #[default]
    Shown,
    /// To this command.
    Piped(usize),
    File(Rc<Redirect>),
    /// Into a word, by a substitution.
    Captured,
    Discarded,
}

/// Text from the line that a command prints, as `echo` does, or `cat` with a heredoc.
#[derive(Debug, Clone)]
pub struct Printed {
    pub text: Rc<Text>,
    /// That is all of it, unchanged and with no unknown value in it.
    pub exact: bool,
}

/// A redirection as the shell opens it, which is before any wrapper changes the folder or the machine.
#[derive(Debug, Clone)]
pub struct Opened {
    pub redirect: Rc<Redirect>,
    pub cwd: Option<Rc<str>>,
    pub remote: bool,
    /// What is known to be written to it.
    pub printed: Option<Printed>,
}

impl Command {
    pub fn is_dynamic(&self) -> bool {
        self.fed || self.path.computed || self.args.iter().any(|arg| arg.computed)
    }

    /// What its program does before any argument is read.
    pub fn usage(&self) -> &Usage {
        &self.usage
    }

    /// Whether a name such as `h:/etc` begins with a drive. Outside Windows, that is the name of a machine.
    pub fn is_on_drive(&self, name: &str) -> bool {
        let is_on_windows = self.dialect != Dialect::Posix || paths::is_windows(self.cwd.as_deref().unwrap_or("/"));
        is_on_windows && paths::is_absolute(name)
    }

    /// It is a shell that reads its script and does not run it: `bash -n`.
    pub fn only_checks_syntax(&self) -> bool {
        self.usage.has(Trait::Shell) && self.arguments().has_flag(&["-n"])
    }

    /// It puts its input in variables. The words that expand those have it as their source.
    pub fn stores_input(&self) -> bool {
        matches!(self.program.as_str(), "read" | "mapfile" | "readarray")
    }

    /// It prints what it reads, unchanged. `$(<file)` does so with no program.
    pub fn passes_input_on(&self) -> bool {
        self.program.is_empty() || self.arguments().usage.has(Trait::Copies)
    }

    /// Its options and operands. Their word numbers are places in `args`.
    pub fn arguments(&self) -> Arguments<'_> {
        let words = || self.args.iter().map(|arg| arg.value.as_str()).collect();
        let layout = self.layout.get_or_init(|| self.read(words()).layout.into_owned());
        Arguments { words: words(), layout: Cow::Borrowed(layout) }
    }

    /// Its arguments as they stand, and then with each of the values that its computed words may have.
    pub fn variants(&self) -> Vec<Arguments<'_>> {
        let mut variants = vec![self.arguments()];
        if self.args.iter().all(|arg| arg.choices.is_empty()) {
            return variants;
        }
        let counts: Vec<usize> = self.args.iter().map(|arg| arg.choices.len()).collect();
        for picks in combinations(&counts, MAX_VALUES) {
            let mut words = Vec::new();
            for (arg, pick) in self.args.iter().zip(picks) {
                match arg.choices.get(pick) {
                    Some(choice) if arg.splits_choices => words.extend(choice.split_whitespace()),
                    choice => words.push(choice.unwrap_or(&arg.value).as_str()),
                }
            }
            variants.push(self.read(words));
        }
        variants
    }

    /// The words after its script's file, as that script gets them.
    pub fn script_arguments(&self) -> Option<Arguments<'_>> {
        let script = self.script.as_ref().filter(|_| !self.only_checks_syntax())?;
        let words = self.args[script.word + 1..].iter().map(|arg| arg.value.as_str()).collect();
        Some(self.programs.as_deref()?.read(&script.name, words))
    }

    fn read<'a>(&'a self, words: Vec<&'a str>) -> Arguments<'a> {
        self.programs.as_deref().unwrap_or(&Programs::default()).read_as(self.usage.clone(), &self.program, words)
    }
}

#[derive(Debug, Clone)]
pub struct Redirect {
    /// `>`, `>>`, `<`, `<>`, `&>`, `>&`, `<&`, `<<` or `<<<`.
    pub operator: &'static str,
    pub descriptor: Option<i32>,
    /// A file, a descriptor, a here-string, or a heredoc's delimiter.
    pub target: Word,
    /// The text of a heredoc.
    pub body: Option<Word>,
}

impl Redirect {
    pub(super) fn duplicates(&self) -> bool {
        self.operator.ends_with('&') && self.target.value.bytes().all(|byte| byte.is_ascii_digit() || byte == b'-')
    }

    /// It sends this descriptor somewhere else: 1 for standard output, 2 for errors.
    pub(super) fn takes(&self, descriptor: i32) -> bool {
        let takes_both = self.operator == "&>" || self.operator == ">&" && !self.duplicates();
        self.operator.starts_with(['>', '&']) && (takes_both || self.descriptor.unwrap_or(1) == descriptor)
    }

    pub fn reads(&self) -> bool {
        matches!(self.operator, "<" | "<>")
    }

    /// It sends output somewhere that lasts: a file, a device or a socket.
    pub fn writes(&self) -> bool {
        let discards = matches!(self.target.value.as_str(), "/dev/null" | "/dev/stdout" | "/dev/stderr");
        self.operator.contains('>') && !self.duplicates() && !discards
    }

    /// It changes nothing, and cannot open a connection as `< /dev/tcp/…` does.
    pub fn is_harmless(&self) -> bool {
        let target = &self.target;
        let may_connect = target.computed || ["/dev/tcp/", "/dev/udp/"].iter().any(|dev| target.value.starts_with(dev));
        !(self.writes() || self.reads() && may_connect)
    }
}
