//! A whole command line: its statements, its commands, and how they depend on each other.

use std::collections::BTreeMap;
use std::ops::Range;

use super::command::{Command, Output};
use super::marks::Marks;
use super::programs::{Role, Trait};
use super::word::Word;

/// How many commands an output is followed through.
const MAX_STEPS: usize = 64;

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
    /// A loop enters several folders, so its commands are listed once for each.
    pub has_repeated_loop: bool,
    /// Some text did not parse, so `commands` is a best effort.
    pub incomplete: bool,
    /// A value is spliced into text that a shell will run, and could add commands to it.
    pub spliced: bool,
    /// Parts that nest too deeply were not looked into.
    pub too_deep: bool,
    pub(super) successes: Vec<Success>,
    /// The parts of the line that stand for other text, by their first offset.
    pub(super) fills: BTreeMap<usize, Fill>,
}

/// What could be written in the place of an expansion or of a cmdlet, with the same effect.
#[derive(Debug)]
pub(super) struct Fill {
    pub end: usize,
    pub values: Vec<String>,
}

/// A link in a list of commands that are known to have succeeded. The lists share their earlier links, so that a chain
/// of a thousand `&&` takes a thousand links and not half a million.
#[derive(Debug)]
pub(super) struct Success {
    pub command: usize,
    earlier: Successes,
}

/// Such a list, by the place of its last link in the line.
pub(super) type Successes = Option<usize>;

impl Line {
    /// The commands that do the work, without the wrappers around them.
    pub fn peeled(&self) -> impl Iterator<Item = (usize, &Command)> {
        self.commands.iter().enumerate().filter(|(_, command)| !command.is_wrapper)
    }

    /// A statement as written, with its heredocs.
    pub fn statement_text(&self, statement: usize) -> String {
        let parts: Vec<&str> = self.statements[statement].ranges().map(|range| &self.text[range]).collect();
        parts.join("\n")
    }

    /// The statement in which `range` of the line begins, separators aside.
    pub fn statement_of(&self, range: Range<usize>) -> Option<usize> {
        let text = self.text.as_bytes().get(range.clone()).unwrap_or_default();
        let first = text.iter().position(|byte| !b" \t\n;&|('\"`".contains(byte));
        self.marks.statement_at(range.start + first.unwrap_or(0))
    }

    /// The commands that must have succeeded for this one to run, the latest first: `a` and `b` in `a && b && c`.
    pub fn succeeded_before(&self, command: usize) -> impl Iterator<Item = usize> {
        self.links(self.commands[command].after).map(|link| link.command)
    }

    /// The list `earlier`, with one more command that has succeeded.
    pub(super) fn succeeded(&mut self, command: usize, earlier: Successes) -> Successes {
        self.successes.push(Success { command, earlier });
        Some(self.successes.len() - 1)
    }

    /// The command that is all that the list `now` has gained since `before`. One that only prints its words after
    /// that does not count, as it does not fail: in `test -f a && echo yes || b`, it is `test` that decides.
    pub(super) fn only_success_since(&self, before: Successes, now: Successes) -> Option<usize> {
        let may_fail = |command: &Command| {
            let is_plain =
                |format: &Word| !format.computed && !format.value.starts_with('-') && only_inserts(&format.value);
            let may_reject = command.program == "printf" && !command.args.first().is_some_and(is_plain);
            !command.usage.has(Trait::Prints) || may_reject || !command.redirects.is_empty()
        };
        let last = self.links(now).find(|link| link.earlier == before || may_fail(&self.commands[link.command]))?;
        (last.earlier == before).then_some(last.command)
    }

    pub(super) fn links(&self, list: Successes) -> impl Iterator<Item = &Success> {
        let link = |list: Successes| Some(&self.successes[list?]);
        std::iter::successors(link(list), move |later| link(later.earlier))
    }

    /// The commands whose output is piped into this one: `a` and `b` in `{ a; b; } | c`.
    pub fn feeders(&self, command: usize) -> impl Iterator<Item = usize> {
        let feeds = move |writer: &usize| matches!(self.commands[*writer].output, Output::Piped(to) if to == command);
        let from = self.commands[command].piped_from;
        // Most pipes have one writer, and then the line need not be searched.
        let several = if from.is_none() && self.commands[command].reads_pipe { self.commands.len() } else { 0 };
        from.into_iter().chain((0..several).filter(feeds))
    }

    /// The command that takes this one's output as code, as `sh` does in `curl … | gunzip | sh` and `sh -c "$(curl …)"`.
    pub fn run_by(&self, command: usize) -> Option<usize> {
        let mut writer = command;
        for _ in 0..MAX_STEPS {
            writer = match self.commands[writer].output {
                Output::Piped(reader) if runs_its_input(&self.commands[reader]) => return Some(reader),
                Output::Piped(reader) => reader,
                Output::Captured => {
                    let takes = |word: &Word| word.sources.contains(&writer);
                    let uses = |user: &Command| user.args.iter().chain([&user.path]).chain(inputs(user)).any(takes);
                    let users = || self.peeled().filter(|(_, user)| uses(user));
                    if let Some((runner, _)) = users().find(|(_, user)| runs_word(user, takes)) {
                        return Some(runner);
                    }
                    // As in `echo "$(curl …)" | sh`.
                    users().find(|(_, user)| user.usage.has(Trait::Prints))?.0
                }
                _ => return None,
            };
        }
        None
    }
}

/// Whether a format of `printf` has no conversion but `%s`. Any other may change a value, or fail on it.
pub(super) fn only_inserts(format: &str) -> bool {
    format.split('%').skip(1).all(|rest| rest.starts_with('s'))
}

/// The heredocs, here-strings and files that a command is given as input.
fn inputs(command: &Command) -> impl Iterator<Item = &Word> {
    let inputs = command.redirects.iter().filter(|redirect| redirect.operator.starts_with('<'));
    inputs.map(|input| input.body.as_ref().unwrap_or(&input.target))
}

fn is_code(role: Role) -> bool {
    matches!(role, Role::Script | Role::Source | Role::Line | Role::File | Role::Module)
}

fn runs_its_input(command: &Command) -> bool {
    let arguments = command.arguments();
    let is_input = |text: &str| matches!(text, "-" | "/dev/stdin");
    let has_other_code = arguments.values().any(|value| is_code(value.role) && !is_input(arguments.text(value)));
    arguments.usage.stdin.is_some_and(is_code) && !has_other_code && !command.fed && !command.only_checks_syntax()
}

/// Whether a word that `takes` picks out is run as a whole, and is not merely a value in some code.
fn runs_word(command: &Command, takes: impl Fn(&Word) -> bool) -> bool {
    let arguments = command.arguments();
    // PowerShell gives such a script its arguments as `iex "& { $(irm …) } -Quiet"`.
    let is_whole = |word: &Word| {
        takes(word) && word.value.trim_start_matches([' ', '\t', '\n', '&', '{']).starts_with(['$', '`', '<', '('])
    };
    let is_run = |role: Role, word: &Word| match role {
        Role::File => takes(word) && word.value.starts_with("<("),
        role => is_code(role) && is_whole(word),
    };
    let in_argument = arguments.values().any(|value| is_run(value.role, &command.args[value.word]));
    in_argument && !command.only_checks_syntax() || inputs(command).any(is_whole) && runs_its_input(command)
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
