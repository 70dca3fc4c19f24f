//! Walks the syntax tree in the order the shell would, and fills in the [`Line`].
//!
//! Every nested script, from `$(…)` to a heredoc fed to `ssh`, takes the same road as the line itself: its
//! text is parsed and walked in turn. Text is code until something shows that it is data.

mod command;
mod escapes;
mod expansion;
mod files;
mod output;
mod place;
mod recover;
mod redirect;
mod runs;
mod scanned;
mod spawns;
mod word;

use std::collections::{BTreeMap, BTreeSet};
use std::rc::Rc;

use super::marks::{DATA, FOREIGN, OUTER, PROSE, QUOTING};
use super::syntax::{self, Compound, Flow, Kind, Pipeline, Span, Stage};
use super::{Command, Line, MAX_NESTING, Marks, Redirect, Setting, Statement, Text};
use output::Stream;
use place::Place;

pub fn line(text: &str, setting: Setting<'_>) -> Line {
    let line = Line { text: text.to_owned(), marks: Marks::new(text.len()), ..Line::default() };
    let place = Place::at(setting.cwd);
    let (scope, variables, scripts_run) = Default::default();
    let mut walk = Walk { line, setting, place, scope, depth: 0, variables, scripts_run };
    walk.script(&Text::whole(text));
    sort_as_written(&mut walk.line.commands);
    walk.line
}

/// The walk meets a substitution's commands before the command that holds them.
fn sort_as_written(commands: &mut [Command]) {
    if commands.is_sorted_by_key(|command| command.at) {
        return;
    }
    let mut order: Vec<usize> = (0..commands.len()).collect();
    order.sort_by_key(|old| commands[*old].at);
    let mut moved_to = vec![0; order.len()];
    order.iter().enumerate().for_each(|(new, old)| moved_to[*old] = new);
    for link in commands.iter_mut().flat_map(|command| [&mut command.piped_from, &mut command.wrapped_by]).flatten() {
        *link = moved_to[*link];
    }
    commands.sort_by_key(|command| command.at);
}

struct Walk<'a> {
    line: Line,
    setting: Setting<'a>,
    place: Place,
    scope: Scope,
    depth: usize,
    /// What each variable was last given, in case it is run.
    variables: BTreeMap<String, Stream>,
    /// A text that several commands would run is walked once.
    scripts_run: BTreeSet<(usize, usize)>,
}

/// What a command inherits from the commands around it.
#[derive(Clone, Default)]
struct Scope {
    statement: usize,
    wrappers: Vec<String>,
    wrapped_by: Option<usize>,
    env: Vec<(String, String)>,
    redirects: Vec<Rc<Redirect>>,
    stdin: Stream,
    piped_from: Option<usize>,
    remote: bool,
    fed: bool,
    /// An outer shell has removed quotes from this text, and those are the ones that the views show.
    requoted: bool,
    /// This text did not parse as a whole, so none of it is data.
    all_code: bool,
}

/// A script's text, and where the parser saw expansions in it.
#[derive(Clone, Copy)]
struct Source<'a> {
    text: &'a Text,
    expansions: &'a [Span],
}

impl Walk<'_> {
    /// Runs `inner` one level deeper, and then restores the scope.
    fn nested<T: Default>(&mut self, inner: impl FnOnce(&mut Self) -> T) -> T {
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

    fn give_up(&mut self) {
        self.line.too_deep = true;
        self.line.incomplete = true;
    }

    /// Runs `inner` in another process, whose `cd` does not last.
    fn subshell<T>(&mut self, inner: impl FnOnce(&mut Self) -> T) -> T {
        let place = self.place.clone();
        let result = inner(self);
        self.place = place;
        result
    }

    fn mark(&mut self, text: &Text, range: Span, clear: u8, set: u8) {
        for part in text.written(range) {
            self.line.marks.change(part, clear, set);
        }
    }

    fn mark_data(&mut self, text: &Text, range: Span) {
        if !self.scope.all_code {
            self.mark(text, range, 0, DATA);
        }
    }

    /// Takes back any mark as data, and drops the quoting that stands between the pieces of `text`.
    fn mark_code(&mut self, text: &Text) {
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

    /// Walks text that some command hands to a shell.
    fn run(&mut self, text: &Text) {
        let Some(extent) = text.extent(text.all()) else { return };
        if self.scripts_run.insert((extent.start, extent.end)) {
            self.line.spliced |= text.is_computed(text.all());
            self.mark_code(text);
            self.nested(|walk| {
                walk.scope.requoted = true;
                walk.script(text);
            });
        }
    }

    fn script(&mut self, text: &Text) -> Stream {
        match syntax::parse(text.as_str()) {
            Ok(script) => self.parsed(text, &script),
            Err(error) => self.recover(text, error),
        }
    }

    fn parsed(&mut self, text: &Text, script: &syntax::Script) -> Stream {
        for comment in &script.comments {
            self.mark_data(text, comment.start + 1..comment.end);
        }
        self.sequence(Source { text, expansions: &script.expansions }, &script.body)
    }

    fn sequence(&mut self, source: Source<'_>, pipelines: &[Pipeline]) -> Stream {
        let mut output = Stream::empty();
        let mut before_previous = self.place.clone();
        for pipeline in pipelines {
            let before = self.place.clone();
            if pipeline.on_failure {
                // In `cd a || b`, `b` runs only where the `cd` began.
                self.place = before_previous.clone();
            }
            output.append(self.pipeline(source, pipeline));
            if pipeline.background || pipeline.on_failure && self.place == before_previous {
                self.place = before.clone();
            } else if pipeline.on_failure {
                self.place.forget();
            }
            before_previous = before;
        }
        output
    }

    fn pipeline(&mut self, source: Source<'_>, pipeline: &Pipeline) -> Stream {
        let Some(span) = source.text.extent(pipeline.span.clone()) else { return Stream::default() };
        let statement = self.line.statements.len();
        self.line.statements.push(Statement { span, requoted: self.scope.requoted, ..Statement::default() });
        self.own(source.text, pipeline.span.clone(), statement);
        let outer = (self.scope.statement, self.scope.stdin.clone(), self.scope.piped_from);
        self.scope.statement = statement;

        let mut programs = Vec::new();
        for stage in &pipeline.stages {
            let (output, command) = match pipeline.stages.len() {
                1 => self.stage(source, stage),
                _ => self.subshell(|walk| walk.stage(source, stage)),
            };
            (self.scope.stdin, self.scope.piped_from) = (output, command);
            programs.push(command);
        }
        self.anchor(source, pipeline, &programs);

        let output = std::mem::take(&mut self.scope.stdin);
        (self.scope.statement, self.scope.stdin, self.scope.piped_from) = outer;
        output
    }

    fn own(&mut self, text: &Text, range: Span, statement: usize) {
        for part in text.written(range) {
            self.line.marks.own(part, statement);
        }
    }

    fn statement(&mut self) -> &mut Statement {
        &mut self.line.statements[self.scope.statement]
    }

    /// Notes where else `^` and `$` match: past `time`, `!` and `yes |`, and before a closing `2>&1 | tail`.
    fn anchor(&mut self, source: Source<'_>, pipeline: &Pipeline, commands: &[Option<usize>]) {
        let program = |stage: usize| commands[stage].map_or("", |command| self.line.commands[command].program.as_str());
        let stages = &pipeline.stages;
        let first = usize::from(stages.len() > 1 && program(0) == "yes");
        let last = (1..stages.len()).rfind(|stage| !matches!(program(*stage), "head" | "tail")).unwrap_or(0);

        let text = source.text.as_str();
        let mut ends = vec![stages[last].span.end];
        for redirect in stages[last].redirects.iter().rev() {
            let silences = matches!(&text[redirect.target.clone()], "/dev/null" | "1" | "2");
            if silences && ends.last() == Some(&redirect.span.end) {
                ends.push(text[..redirect.span.start].trim_end_matches([' ', '\t', '\\', '\n']).len());
            }
        }
        ends.retain(|end| (pipeline.span.start + 1..pipeline.span.end).contains(end));
        let statement = self.statement();
        statement.ends.extend(ends.iter().filter_map(|end| source.text.extent(end - 1..*end)).map(|last| last.end));
        if stages[first].span.start > pipeline.span.start {
            statement.starts.extend(source.text.extent(stages[first].span.clone()).map(|stage| stage.start));
        }
    }

    /// Returns what the stage prints, and its command if it is a single one.
    fn stage(&mut self, source: Source<'_>, stage: &Stage) -> (Stream, Option<usize>) {
        match &stage.kind {
            Kind::Simple { assignments, words } => self.simple(source, assignments, words, &stage.redirects),
            Kind::Test { name, words, opaque } => {
                self.opaque(source, opaque);
                self.test(source, stage, name, words)
            }
            Kind::Compound(compound) => {
                self.statement().compounds.extend(source.text.extent(stage.span.clone()));
                (self.nested(|walk| walk.compound(source, compound, &stage.redirects)), None)
            }
        }
    }

    fn compound(&mut self, source: Source<'_>, compound: &Compound, redirects: &[syntax::Redirect]) -> Stream {
        let commands_before = self.line.commands.len();
        let mut values = Stream::default();
        for span in &compound.words {
            let word = self.word(source, span.clone());
            self.classify(&word, None);
            values.append(word.stream());
        }
        self.opaque(source, &compound.opaque);
        for variable in &compound.variables {
            self.assign(&source.text.as_str()[variable.clone()], values.clone());
        }
        self.line.defines_function |= compound.flow == Flow::Function;
        let own = self.redirects(source, redirects);

        let before = self.place.clone();
        let mut output = Stream::empty();
        for body in &compound.bodies {
            output.append(self.sequence(source, body));
        }
        let moved = std::mem::replace(&mut self.place, before);
        if !own.is_empty() {
            self.redirected(commands_before, &own, &output);
        }
        match compound.flow {
            Flow::Group => self.place = moved,
            Flow::Branch | Flow::Function if moved != self.place => self.place.forget(),
            _ => {}
        }
        if matches!(compound.flow, Flow::Group | Flow::Subshell) { output } else { output.blurred() }
    }

    fn assign(&mut self, name: &str, value: Stream) {
        if name == "HOME" {
            self.setting.home = None;
        }
        self.line.assigned.push(name.to_owned());
        self.variables.insert(name.to_owned(), value);
    }
}
