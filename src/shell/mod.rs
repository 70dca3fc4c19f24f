//! A command line as the shell would run it: statements, commands, and which bytes are code or data.
//!
//! Patterns, Lua, approval and explanations all read this one model. Nothing is executed and the disk is
//! not consulted, so what a variable, an alias or a script file holds is unknown.

mod glance;
mod marks;
pub mod spelling;
mod syntax;
mod text;
mod walk;

use std::ops::Range;
use std::rc::Rc;

use crate::programs::{Arguments, Programs};

pub use glance::{may_nest_too_deep, may_write};
pub use marks::{Marks, View};
pub use text::Text;

/// How deep substitutions, compound commands, wrappers and nested scripts may go.
pub const MAX_NESTING: usize = 32;

/// The line nests deeper than [`MAX_NESTING`].
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub struct TooDeep;

impl std::fmt::Display for TooDeep {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        write!(f, "the command nests deeper than the limit of {MAX_NESTING} levels")
    }
}

/// A word that a shell reads as this text.
pub fn quote(text: &str) -> String {
    let quoted = shell_words::quote(text);
    // The library leaves braces bare, as POSIX does not expand them.
    if quoted == text && text.contains('{') { format!("'{text}'") } else { quoted.into_owned() }
}

/// The language of a command line.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Default)]
pub enum Dialect {
    /// bash, or else zsh.
    #[default]
    Posix,
    PowerShell,
    Cmd,
}

/// Where a line starts out.
#[derive(Debug, Clone, Copy)]
pub struct Setting<'a> {
    pub cwd: &'a str,
    pub home: Option<&'a str>,
    pub programs: &'a Programs,
}

#[derive(Debug, Default)]
pub struct Line {
    pub text: String,
    pub marks: Marks,
    /// Outer statements come before those nested in them.
    pub statements: Vec<Statement>,
    /// In the order written. A wrapper comes before the command that it runs.
    pub commands: Vec<Command>,
    /// Variables that outlast a command: plain assignments, loop variables and `${name:=value}`.
    pub assigned: Vec<String>,
    pub defines_function: bool,
    /// Some text did not parse, so `commands` is a best effort.
    pub incomplete: bool,
    /// A value is spliced into text that a shell will run, and could add commands to it.
    pub spliced: bool,
    /// Parts that nest too deeply were not looked into.
    pub too_deep: bool,
}

impl Line {
    pub fn parse(text: &str, setting: Setting<'_>) -> Line {
        walk::line(text, setting)
    }

    /// A line in another language: all of it is code, and it has no commands.
    pub fn plain(text: &str) -> Line {
        Line { text: text.to_owned(), marks: Marks::new(text.len()), incomplete: true, ..Line::default() }
    }

    /// The commands that do the work, without the wrappers around them.
    pub fn peeled(&self) -> impl Iterator<Item = (usize, &Command)> {
        self.commands.iter().enumerate().filter(|(_, command)| !command.is_wrapper)
    }

    /// A statement as written, with its heredocs.
    pub fn statement_text(&self, statement: usize) -> String {
        let parts: Vec<&str> = self.statements[statement].ranges().map(|range| &self.text[range]).collect();
        parts.join("\n")
    }
}

/// A pipeline with its heredocs and substitutions. Positions are byte offsets in the whole line.
#[derive(Debug, Default)]
pub struct Statement {
    pub span: Range<usize>,
    pub heredocs: Vec<Range<usize>>,
    /// Loops, groups and the like in the pipeline. Their data belongs to the statements inside them.
    pub compounds: Vec<Range<usize>>,
    /// Where else `^` matches: after assignments and plain prefixes.
    pub starts: Vec<usize>,
    /// Where else `$` matches: before `2>&1`, `| head` and the like.
    pub ends: Vec<usize>,
    /// It stands in the quotes of an outer shell.
    pub requoted: bool,
}

impl Statement {
    pub fn ranges(&self) -> impl Iterator<Item = Range<usize>> {
        let outside = self.heredocs.iter().filter(|body| !self.span.contains(&body.start));
        std::iter::once(&self.span).chain(outside).cloned()
    }
}

/// A word after quote removal. `~` and `$HOME` are expanded; other expansions stay as written.
#[derive(Debug, Clone, Default)]
pub struct Word {
    pub value: String,
    pub computed: bool,
    /// It holds an unquoted `*`, `?` or `[…]`.
    pub glob: bool,
    /// A substitution in `value`, with what it is known to print.
    printed: Option<(std::ops::Range<usize>, Rc<Text>)>,
}

#[derive(Debug, Default)]
pub struct Command {
    /// The base name. Empty for a redirection that has no command.
    pub program: String,
    /// The program word, folder included.
    pub path: Word,
    pub args: Vec<Word>,
    /// As written in its own script, from its assignments and wrappers to its last word.
    pub text: Rc<str>,
    /// Where each word of `text` ends.
    pub word_ends: Rc<[usize]>,
    /// Where each command that a plain prefix runs begins in `text`.
    pub prefixed: Vec<usize>,
    pub statement: usize,
    /// Where its program stands in the line.
    pub at: usize,
    pub env: Vec<(String, String)>,
    /// `None` if unknown or remote.
    pub cwd: Option<Rc<str>>,
    pub remote: bool,
    /// What runs it, outermost first: `sudo`, `uv run`, `bash`.
    pub wrappers: Vec<String>,
    /// It only runs the command that follows it in [`Line::commands`].
    pub is_wrapper: bool,
    /// The command that runs it: a wrapper, a shell, or `find`.
    pub wrapped_by: Option<usize>,
    /// `xargs`, `find -exec` or the like adds arguments.
    pub fed: bool,
    /// Its own, and those of the compound commands around it.
    pub redirects: Vec<Rc<Redirect>>,
    pub stdin: Option<Rc<Text>>,
    pub piped_from: Option<usize>,
    pub files: Vec<Touch>,
}

impl Command {
    pub fn is_dynamic(&self) -> bool {
        self.fed || self.path.computed || self.args.iter().any(|arg| arg.computed)
    }

    /// An option's value. For `"$(cat <<'EOF' … EOF)"` and the like, that is the text which it prints.
    pub fn spelt_out<'a>(&'a self, value: &'a str) -> &'a str {
        let printed = self.args.iter().find_map(|word| {
            let (span, text) = word.printed.as_ref()?;
            (word.value.get(span.clone()) == Some(value) && !text.is_computed(text.all())).then_some(text)
        });
        printed.map_or(value, |text| text.as_str().trim_end_matches('\n'))
    }

    pub fn arguments(&self) -> Arguments<'_> {
        Arguments::read(&self.program, self.args.iter().map(|arg| arg.value.as_str()).collect())
    }
}

#[derive(Debug, Clone)]
pub struct Redirect {
    /// `>`, `>>`, `<`, `<>`, `&>`, `>&`, `<&`, `<<` or `<<<`.
    pub operator: &'static str,
    pub descriptor: Option<i32>,
    /// A file, a descriptor, a here-string, or a heredoc's delimiter.
    pub target: Word,
}

impl Redirect {
    fn duplicates(&self) -> bool {
        self.operator.ends_with('&') && self.target.value.bytes().all(|byte| byte.is_ascii_digit() || byte == b'-')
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

/// A file that a command plainly reads or writes.
#[derive(Debug, Clone)]
pub struct Touch {
    /// Absolute but not normalized, so that `..` behind a link and a closing `/` survive.
    pub path: String,
    pub writes: bool,
    pub new_text: Option<Rc<Text>>,
    /// The names that `cp` or `mv` would create if `path` is a folder.
    pub entries: Vec<String>,
}
