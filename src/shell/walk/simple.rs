//! A simple command as the shell prepares it: its words, its assignments, its redirections and its heredocs.

use std::rc::Rc;

use super::command::Written;
use super::printout::{Printout, Walked};
use super::scanned::Scanned;
use super::state::{Sink, Source, Walk};
use crate::shell::marks::DECORATION;
use crate::shell::programs::{Role, Trait};
use crate::shell::syntax::powershell::terms;
use crate::shell::syntax::{self, Span, Stage};
use crate::shell::{Command, Dialect, MAX_NESTING, Opened, Output, Redirect, Word, listed};

/// Each script block reads all the words of its command again, so only so many are.
const MAX_RUNNER_WORDS: usize = 64;

impl Walk<'_> {
    /// The words that these stand for, with braces expanded and known values split at their blanks.
    pub fn words(&mut self, source: Source<'_>, spans: &[Span]) -> Vec<Scanned> {
        let mut words = Vec::with_capacity(spans.len());
        let text = |span: &Span| &source.text.as_str()[span.clone()];
        let is_powershell = self.scope.dialect == Dialect::PowerShell;
        // The arguments of a call into .NET are expressions.
        let is_call = is_powershell && spans.first().map(text).is_some_and(terms::names_call);
        for span in spans {
            let is_block = is_powershell && text(span).starts_with('{') && spans.len() <= MAX_RUNNER_WORDS;
            let read = || self.setting.programs.read(text(&spans[0]), spans[1..].iter().map(text).collect());
            let word = match is_block.then(read).filter(|runner| runner.usage.has(Trait::Remote)) {
                // The block runs on another machine.
                Some(runner) => self.nested_subshell(|walk| {
                    walk.enter(&runner);
                    walk.word(source, span.clone())
                }),
                None if is_call && *span != spans[0] => self.expressions(source).value(span.clone()),
                None => self.word(source, span.clone()),
            };
            let takes_lists = |name| self.is_cmdlet(name) || self.function(name).is_some();
            if let Some(parameters) = self.splatted(&word).filter(|_| !words.is_empty()) {
                words.extend(parameters);
            } else if !word.splits.is_empty() {
                words.extend(word.split());
            } else if word.is_list && !words.first().is_some_and(takes_lists) {
                words.extend(word.items());
            } else if word.braces.len() > 1 {
                words.extend(word.expand_braces());
            } else {
                words.push(word);
            }
        }
        words
    }

    /// Leaves its redirections and variables in the scope, which the pipeline restores after each stage.
    pub fn simple(
        &mut self,
        source: Source<'_>,
        assignments: &[Span],
        spans: &[Span],
        redirects: &[syntax::Redirect],
    ) -> Walked {
        if spans.is_empty() {
            return self.assignments(source, assignments, redirects);
        }
        let assignments: Vec<Scanned> = assignments.iter().map(|span| self.word(source, span.clone())).collect();
        let words = self.words(source, spans);
        if words.is_empty() {
            return self.assignments(source, &[], redirects);
        }
        self.refuse_deep_wrappers(&words);
        let own = self.redirects(source, redirects);
        let place = self.place.clone();

        let follows_redirect = redirects.first().is_some_and(|first| first.span.end <= spans[0].start);
        let comes_first = assignments.is_empty() && !follows_redirect && words[0].span == spans[0];
        if !comes_first || self.scope.dialect != Dialect::Posix {
            self.start_at(&words[0]);
        }
        // The plain spelling reads `git 2>/dev/null reset` as `git reset`.
        let inside = spans[0].end..spans[spans.len() - 1].start;
        for redirect in redirects.iter().filter(|redirect| inside.contains(&redirect.span.start)) {
            self.mark(source.text, redirect.span.clone(), 0, DECORATION);
        }
        let written = Written::of(source.text, assignments.iter().chain(&words));
        let (mut output, command) = self.with_env(&assignments, |walk| walk.invoke(source, &words, written));
        if let Some(command) = command {
            // Redirections are opened by this shell, before any wrapper or `cd` has its way.
            let moved = std::mem::replace(&mut self.place, place);
            output = self.open(command, &own, output);
            self.place = moved;
        }
        (output, command)
    }

    /// A command with no program. Each assignment sees those before it.
    fn assignments(&mut self, source: Source<'_>, spans: &[Span], redirects: &[syntax::Redirect]) -> Walked {
        self.proved = self.scope.after;
        for span in spans {
            let word = self.word(source, span.clone());
            self.classify(&word, None);
            self.assign_word(&word);
        }
        // Its status is that of its last substitution.
        if spans.len() > 1 {
            self.proved = self.scope.after;
        }
        let own = self.redirects(source, redirects);
        self.redirected(self.line.commands.len(), &own, Printout::default());
        (Printout::empty(), None)
    }

    /// Each level reads all the words again, so wrappers that nest too deeply are refused at the start.
    fn refuse_deep_wrappers(&mut self, words: &[Scanned]) {
        let wraps = |word: &&Scanned| {
            matches!(self.setting.programs.usage(word.value()).operands[..], [(Role::Command | Role::Line, _)])
        };
        if words.len() > 4 * MAX_NESTING && wraps(&&words[0]) && words.iter().filter(wraps).nth(MAX_NESTING).is_some() {
            self.give_up();
        }
    }

    /// Runs `inner` with assignments that hold for one command only, as in `CI=1 make`.
    pub fn with_env<T>(&mut self, words: &[Scanned], inner: impl FnOnce(&mut Self) -> T) -> T {
        let moment = self.variables.moment();
        for word in words {
            self.classify(word, None);
            let (name, offset) = word.assignment().unwrap_or((word.value(), word.value().len()));
            let value = self.to_word(word).value;
            self.scope.env.push((name.to_owned(), value.get(offset..).unwrap_or_default().to_owned()));
            self.texts_given.insert(name.to_owned(), word.printout_from(offset));
            self.set(name, self.meaning(&word.tail(offset)));
            self.export(name);
        }
        let result = inner(self);
        // What a builtin has assigned lasts, as in `IFS= read -r line`.
        self.variables.restore(moment, words.iter().filter_map(Scanned::assignment).map(|(name, _)| name));
        result
    }

    /// `[[ … ]]` and `(( … ))` are commands named after their bracket.
    pub fn test(&mut self, source: Source<'_>, stage: &Stage, name: &Span, words: &[Span], opaque: &[Span]) -> Walked {
        self.opaque(source, opaque);
        let words: Vec<Scanned> = words.iter().map(|span| self.word(source, span.clone())).collect();
        words.iter().for_each(|word| self.classify(word, None));
        let own = self.redirects(source, &stage.redirects);
        let text = source.text.as_str();
        let program = text[name.clone()].to_owned();
        let command = Command {
            path: Word::literal(&program),
            usage: self.setting.programs.usage(&program),
            args: words.iter().map(|word| self.to_word(word)).collect(),
            text: text[stage.span.clone()].into(),
            word_ends: [program.len(), stage.span.len()].into(),
            program,
            ..self.blank_command()
        };
        let index = self.add(command);
        self.proved = self.line.succeeded(index, self.scope.after);
        self.open(index, &own, Printout::default());
        (Printout::empty(), Some(index))
    }

    /// Walks redirections and puts them in force for the current scope. Returns them.
    pub fn redirects(&mut self, source: Source<'_>, redirects: &[syntax::Redirect]) -> Vec<Rc<Redirect>> {
        let own: Vec<_> = redirects.iter().map(|redirect| Rc::new(self.redirect(source, redirect))).collect();
        for redirect in own.iter().filter(|redirect| redirect.operator.contains('>') && !redirect.reads()) {
            let sink = self.sink(redirect);
            if redirect.takes(2) {
                self.scope.stderr = sink.clone();
            }
            if redirect.takes(1) {
                self.scope.stdout = sink;
            }
        }
        self.scope.redirects.extend(own.iter().cloned());
        own
    }

    fn redirect(&mut self, source: Source<'_>, redirect: &syntax::Redirect) -> Redirect {
        let target = self.word(source, redirect.target.clone());
        let mut body = None;
        if let Some(heredoc) = &redirect.heredoc {
            self.statement().heredocs.extend(source.text.extent(heredoc.body.clone()));
            self.own(source.text, heredoc.body.clone());
            let text = self.heredoc(source, heredoc);
            body = Some(self.to_word(&text));
            self.scope.stdin = text.printout();
        } else if redirect.operator == "<<<" {
            self.classify(&target, Some(Role::Text));
            self.scope.stdin = target.printout();
        } else {
            self.classify(&target, Some(Role::File));
            if redirect.operator == "<" {
                self.scope.stdin = target.carries.clone().inexact();
            }
        }
        if redirect.operator.starts_with('<') && redirect.descriptor.unwrap_or(0) == 0 {
            self.scope.input = None;
        }
        let mut target = self.to_path(&target);
        let is_nowhere = ["$null", "nul"].iter().any(|name| target.value.eq_ignore_ascii_case(name));
        if is_nowhere && self.scope.dialect != Dialect::Posix {
            target = Word::literal("/dev/null");
        }
        Redirect { operator: redirect.operator, descriptor: redirect.descriptor, target, body }
    }

    /// Where an output redirection leads.
    fn sink(&mut self, redirect: &Rc<Redirect>) -> Sink {
        let target = &redirect.target;
        match (target.value.as_str(), redirect.duplicates()) {
            ("1", true) => self.scope.stdout.clone(),
            (name, _) if listed::standard_outputs(name) => self.scope.stdout.clone(),
            ("2", true) | ("/dev/stderr", _) => self.scope.stderr.clone(),
            ("-", true) | ("/dev/null", _) => Sink::NOWHERE,
            (name, duplicates) if duplicates || listed::terminals(name) => Sink::default(),
            (name, _) if name.starts_with(">(") => {
                let channel = self.open_channel();
                self.channels[channel].reader = target.sources.first().copied();
                Sink::pipe(channel)
            }
            _ => Sink { output: Output::File(redirect.clone()), channel: None },
        }
    }

    /// Lists a compound's redirections on its first command, which is at `first` or later. With no command, as in
    /// `> file`, one without a name takes its place. Returns what is left of the output.
    pub fn redirected(&mut self, first: usize, own: &[Rc<Redirect>], output: Printout) -> Printout {
        let Some(redirect) = own.first() else { return output };
        let is_inside = |command: &Command| {
            !command.is_wrapper && command.redirects.iter().rev().any(|other| Rc::ptr_eq(other, redirect))
        };
        let holder = match self.line.commands[first..].iter().position(is_inside) {
            Some(found) => first + found,
            None => self.add(self.blank_command()),
        };
        self.open(holder, own, output)
    }

    /// Lists redirections on their command. Returns what is left of its output.
    pub fn open(&mut self, command: usize, own: &[Rc<Redirect>], output: Printout) -> Printout {
        let last_for_stdout = own.iter().rposition(|redirect| redirect.takes(1));
        for (number, redirect) in own.iter().enumerate() {
            let printed = if last_for_stdout == Some(number) { output.printed() } else { None };
            let (cwd, remote) = (self.place.cwd.clone(), self.scope.remote);
            self.line.commands[command].opens.push(Opened { redirect: redirect.clone(), cwd, remote, printed });
        }
        if last_for_stdout.is_some() { output.inexact() } else { output }
    }
}
